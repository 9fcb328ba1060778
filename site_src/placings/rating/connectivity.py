"""Well-knit groups of players, and the weak links between them.

Two players are in one group if it takes at least `k` games' removal to part them. That is a
k-edge-connected component, where a game is an edge between all its players.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, connected_components, maximum_flow

from placings.support.arrays import Bools, Floats, Ints, distinct_rows, scrambled
from placings.support.sparse import Sparse, adder, incidence


class WeakLinks(NamedTuple):
    """A link is all the meetings between two groups that are each well knit."""

    pairs: Ints  # the pairs of opponents that are part of one
    link: Ints  # for each of those
    seats: Floats  # by link: in a game of it

    def shares(self, shared: Floats) -> Floats:
        """(its pairs, ...): a draw for each of a link's seats, spread by the games `shared`."""
        own = shared[self.pairs]
        meetings = np.maximum(adder(self.link, len(self.seats)) @ own, 1)
        shares: Floats = own * (self.seats / meetings.T).T[self.link]
        return shares


def weak_links(
    group: Ints, is_knit: Bools, pairs: Ints, shared: Floats, seats: Floats
) -> WeakLinks | None:
    """By pair: its two players, the games that they shared, and all those games' seats."""
    ends = np.sort(group[pairs], axis=1)
    across = np.flatnonzero((ends[:, 0] != ends[:, 1]) & is_knit[pairs].all(axis=1) & (shared > 0))
    if not len(across):
        return None
    link = np.unique(ends[across] @ [len(group), 1], return_inverse=True)[1]
    return WeakLinks(
        across, link, np.bincount(link, seats[across]) / np.bincount(link, shared[across])
    )


def knit_groups(attendance: Sparse, counts: Floats, k: int, tighter: Ints | None = None) -> Ints:
    """(players,) a label for each one's group. `attendance` is (players, games), with 1 for a seat.

    The busiest player's group is found first. The rest are sought within each piece that it cut
    off, and so on. `tighter`, the groups for a greater `k`, only saves time.
    """
    played, players = attendance @ counts, attendance.shape[0]
    label, free, waiting = np.arange(players), np.ones(players, bool), played >= k
    # Scattered among equals, so that a long chain is halved and not walked from one end.
    order = np.lexsort((scrambled(label), -played))
    part = np.zeros(players, np.int64)
    while waiting.sum() > 1:
        if not free.all():
            attendance, counts = _apart(attendance, counts, free, part)
            part = _parts(attendance)[:players].astype(np.int64)
        candidates = order[waiting[order]]
        parts, first = np.unique(part[candidates], return_index=True)
        core = np.zeros(players, bool)
        core[candidates[first]] = True
        if tighter is not None and free.all():
            core = tighter == tighter[candidates[0]]
        free &= np.isin(part, parts)
        piece = _grow(core, waiting & ~core, free, attendance, counts, k)
        label[core] = candidates[first][np.searchsorted(parts, part[core])]
        free, waiting, part = free & ~core, waiting & ~core, piece
    return label


def _apart(attendance: Sparse, counts: Floats, free: Bools, piece: Ints) -> tuple[Sparse, Floats]:
    """For the `free` players alone, with a copy of a game for each piece that has seats in it."""
    player, game = attendance.nonzero()
    kept = free[player] & (counts[game] > 0)
    player, game = player[kept], game[kept]
    example, copy = distinct_rows(np.column_stack([game, piece[player]]))
    return incidence(player, copy, (len(free), len(example))), counts[game[example]]


def _grow(
    core: Bools, undecided: Bools, free: Bools, attendance: Sparse, counts: Floats, k: int
) -> Ints:
    """Add to `core` each undecided player that `k` chains with no game in common join to it.

    Gives a number for each piece that fewer games cut off, and 0 for the other players.
    """
    piece = np.zeros(len(core), np.int64)
    caution = 2
    while undecided.any():
        touching = (core @ attendance > 0) * counts
        joined = undecided & (attendance @ touching >= k)
        # Most players have that many games with the core itself. Only the rest need a flow.
        if joined.sum() < min(core.sum(), undecided.sum()) / 4:
            rest = np.flatnonzero(free & ~core)
            seats = attendance[rest]
            games = np.flatnonzero(seats.sum(axis=0) * counts)
            network = _Network(seats[:, games], counts[games], touching[games], k)
            targets = network.targets(undecided[rest], caution)
            reached, beyond = network.tried(targets)
            cut_off = beyond > 0
            piece[rest[cut_off]] = piece.max() + beyond[cut_off]
            joined[rest[reached]], undecided[rest[cut_off]] = True, False
            is_crowded = 2 * (reached | cut_off)[targets].sum() < len(targets)
            caution = 4 * caution if is_crowded else max(caution // 2, 2)
        core |= joined
        undecided &= ~joined
    return piece


class _Network(NamedTuple):
    """The players outside the core and their games, each of which carries one unit of flow."""

    seats: Sparse  # (players, games)
    counts: Floats
    from_core: Floats  # by game: its count, if a player of the core is in it
    k: int

    def targets(self, undecided: Bools, caution: int) -> Ints:
        """As many of each separate part as the core is likely to supply at once."""
        part, players = _parts(self.seats), len(undecided)
        supply = np.bincount(part[players:], self.from_core, part.max() + 1)
        found = np.flatnonzero(undecided)
        found = found[np.lexsort((scrambled(found), part[found]))]
        turn = np.arange(len(found)) - np.searchsorted(part[found], part[found])
        return found[turn < np.maximum(supply[part[found]] // (self.k * caution), 1)]

    def tried(self, targets: Ints) -> tuple[Bools, Ints]:
        """By player: whether it got `k` units, and its piece beyond a cut of fewer, or else 0."""
        (players, games), k = self.seats.shape, self.k
        player, game = self.seats.nonzero()
        way_in, way_out = players + np.arange(games), players + games + np.arange(games)
        source, sink = players + 2 * games, players + 2 * games + 1
        edges: list[tuple[Any, ...]] = [
            (player, way_in[game], k),
            (way_in, way_out, np.minimum(self.counts, k)),
            (way_out[game], player, k),
            (source, way_in[self.from_core > 0], k),
            (targets, sink, k),
        ]
        tails, heads, room = np.hstack(
            [np.broadcast_arrays(*edge) for edge in edges], dtype=np.int32, casting="unsafe"
        )
        capacity = incidence(tails, heads, (sink + 1, sink + 1), room)
        flow = maximum_flow(capacity, source, sink).flow
        taken = -flow[[sink]].toarray()[0]
        beyond = np.arange(sink + 1) < source
        beyond[breadth_first_order(capacity - flow > 0, source, return_predecessors=False)] = False
        part = connected_components(capacity[beyond][:, beyond], directed=False)[1]
        piece = np.zeros(len(beyond), np.int64)
        piece[beyond] = (np.bincount(part, taken[beyond]) < k)[part] * (part + 1)
        return taken[:players] == k, piece[:players]


def _parts(seats: Sparse) -> Ints:
    """For each player and then each game, a label for all that is linked to it."""
    (player, game), nodes = seats.nonzero(), sum(seats.shape)
    graph = incidence(player, seats.shape[0] + game, (nodes, nodes))
    label: Ints = connected_components(graph, directed=False)[1]
    return label
