"""Well-knit groups of players, and the weak links between them.

Two players are in one group if it takes at least `k` games' removal to part them. That is a
k-edge-connected component, where a game is an edge between all its players.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, connected_components, maximum_flow

from placings.support.arrays import Bools, Floats, Ints, scrambled
from placings.support.sparse import Sparse, adder, incidence


class WeakLinks(NamedTuple):
    """A link is all the meetings between two groups of several players."""

    pairs: Ints  # the pairs of opponents that are part of one
    link: Ints  # for each of those
    seats: Floats  # by link: in a game of it

    def shares(self, shared: Floats) -> Floats:
        """(its pairs, ...): a draw for each of a link's seats, spread by the games `shared`."""
        own = shared[self.pairs]
        meetings = np.maximum(adder(self.link, len(self.seats)) @ own, 1)
        shares: Floats = own * (self.seats / meetings.T).T[self.link]
        return shares


def weak_links(group: Ints, pairs: Ints, shared: Floats, seats: Floats) -> WeakLinks | None:
    """By pair: its two players, the games that they shared, and all those games' seats."""
    several = np.bincount(group)[group] > 1
    ends = np.sort(group[pairs], axis=1)
    across = np.flatnonzero((ends[:, 0] != ends[:, 1]) & several[pairs].all(axis=1) & (shared > 0))
    if not len(across):
        return None
    link = np.unique(ends[across] @ [len(group), 1], return_inverse=True)[1]
    return WeakLinks(
        across, link, np.bincount(link, seats[across]) / np.bincount(link, shared[across])
    )


def knit_groups(attendance: Sparse, counts: Floats, k: int) -> Ints:
    """(players,) a label for each one's group. `attendance` is (players, games), with 1 for a seat.

    A group that has been found does not help to join the players outside it.
    """
    played, players = attendance @ counts, attendance.shape[0]
    label, free, waiting = np.arange(players), np.ones(players, bool), played >= k
    # Scattered among equals, so that a long chain is halved and not walked from one end.
    order = np.lexsort((scrambled(label), -played))
    part = np.zeros(players, np.int64)
    while waiting.sum() > 1:
        if not free.all():
            part[free] = _parts(attendance[free][:, counts > 0])[: free.sum()]
        candidates = order[waiting[order]]
        parts, first = np.unique(part[candidates], return_index=True)
        core = np.zeros(players, bool)
        core[candidates[first]] = True
        _grow(core, waiting & ~core, free, attendance, counts, k)
        label[core] = candidates[first][np.searchsorted(parts, part[core])]
        free, waiting = free & ~core, waiting & ~core
    return label


def _grow(
    core: Bools, undecided: Bools, free: Bools, attendance: Sparse, counts: Floats, k: int
) -> None:
    """Add to `core` each undecided player that `k` chains with no game in common join to it."""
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
            reached, cut_off = network.tried(targets)
            joined[rest[reached]], undecided[rest[cut_off]] = True, False
            is_crowded = 2 * (reached | cut_off)[targets].sum() < len(targets)
            caution = 4 * caution if is_crowded else max(caution // 2, 2)
        core |= joined
        undecided &= ~joined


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

    def tried(self, targets: Ints) -> tuple[Bools, Bools]:
        """By player: whether it got `k` units, and whether it lies beyond a cut of fewer."""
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
        beyond[beyond] = (np.bincount(part, taken[beyond]) < k)[part]
        return taken[:players] == k, beyond[:players]


def _parts(seats: Sparse) -> Ints:
    """For each player and then each game, a label for all that is linked to it."""
    (player, game), nodes = seats.nonzero(), sum(seats.shape)
    graph = incidence(player, seats.shape[0] + game, (nodes, nodes))
    label: Ints = connected_components(graph, directed=False)[1]
    return label
