"""Dividing a planned table into sides."""

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from placings.rating.forecast import POINTS
from placings.support.arrays import Floats, Ints, distinct_ragged_rows, distinct_rows, sorted_within
from placings.support.sparse import incidence

if TYPE_CHECKING:
    from placings.board.board import Board

_SPLITS_TRIED = 500
_AS_EVEN = 30 / POINTS


class Slot(NamedTuple):
    """A side to fill. In some arenas one player takes several of its seats."""

    team: str | None
    seats: int
    players: int


def usual_shape(
    board: "Board", available: int, seats: int | None, sizes: list[int] | None
) -> list[Slot]:
    """The commonest shape of game that has these `seats` or `sizes`, or else an even one."""
    shapes = [shape for shape, _ in _shapes(board).most_common()]
    if sizes:
        fitting = [own for own in shapes if sorted(s.seats for s in own) == sorted(sizes)]
        shape = fitting[0] if fitting else [Slot(None, size, size) for size in sizes]
    elif fitting := [own for own in shapes if seats in (None, sum(s.seats for s in own))]:
        shape = fitting[0]
    else:
        assert seats
        has_teams = shapes and any(slot.seats > 1 for slot in shapes[0])
        parts = np.array_split(range(seats), min(len(shapes[0]), seats) if has_teams else seats)
        shape = [Slot(None, len(part), len(part)) for part in parts]

    shape, can_repeat = list(shape), any(s.players < s.seats for own in shapes for s in own)
    while sum(slot.players for slot in shape) > max(available, 2):
        largest = max(range(len(shape)), key=lambda side: shape[side].players)
        team, size, players = shape[largest]
        if (seats or sizes) and not (can_repeat and players > 1):
            break
        kept = Slot(team, size if can_repeat else size - 1, players - 1)
        shape[largest : largest + 1] = [kept] * (players > 1)
    return shape


def _shapes(board: "Board") -> Counter[tuple[Slot, ...]]:
    results = board.rated.results
    if not results.has_teams:
        sizes = enumerate(np.bincount(results.sizes).tolist())
        return Counter({(Slot(None, 1, 1),) * size: games for size, games in sizes if games})
    codes, labels = _standing_sides(board)
    starts, offsets = results.side_offsets[:-1], results.sides.offsets
    players = np.add.reduceat(results.first_on_side.astype(np.int64), starts)
    rows = np.column_stack([codes[starts], np.diff(results.side_offsets), players])
    example, slot = distinct_rows(rows)
    slots = [Slot(labels[code], *sizes) for code, *sizes in rows[example].tolist()]
    games, shape = distinct_ragged_rows(slot := sorted_within(slot, offsets), offsets)
    found = (tuple(slots[n] for n in slot[offsets[game] : offsets[game + 1]]) for game in games)
    return Counter(dict(zip(found, np.bincount(shape).tolist(), strict=True)))


def _standing_sides(board: "Board") -> tuple[Ints, list[str | None]]:
    """A code for each rated seat, and the label of each code. Code 0 has none."""
    sides = board.standing_sides
    return sides.codes, [None, *sides.labels]


class Splitter:
    """Of the most even splits, takes the one that least repeats partners and sides."""

    def __init__(self, board: "Board", field: Ints, shape: list[Slot]) -> None:
        """Players are known by their positions in the `field`."""
        results, self._shape = board.rated.results, shape
        players = max(results.players, int(field.max()) + 1)
        self.side = np.repeat(np.arange(len(shape)), [slot.players for slot in shape])
        a, b = (results.player[seats] for seats in results.partners)
        together = incidence(np.append(a, b), np.append(b, a), (players, players))
        self._together = together[field][:, field].toarray().astype(np.float32)

        codes, labels = _standing_sides(board)
        size, once = np.diff(results.side_offsets)[results.side], results.first_on_side
        self._held = np.zeros((len(field), len(shape)))
        for side, slot in enumerate(shape):
            alike = codes == labels.index(slot.team) if slot.team else size == slot.seats
            self._held[:, side] = np.bincount(results.player[alike & once], minlength=players)[
                field
            ]
        self._games = np.bincount(results.player[once], minlength=players)[field] + 1.0
        self._alike = np.array([[own == other for other in shape] for own in shape])
        self._random = np.random.default_rng(len(results))

    def split(self, table: Ints, strength: Floats | None) -> Ints:
        """The table in order of `side`. With no `strength`, the sides need not be even."""
        sides = self._random.permuted(np.tile(self.side, (_SPLITS_TRIED, 1)), axis=1)
        members = sides[:, None, :] == np.arange(len(self._shape))[:, None]
        # As shares of each player's games, so that a newcomer counts as much as a regular.
        games, sizes = self._games[table], np.bincount(self.side)
        together = self._together[np.ix_(table, table)] / np.minimum.outer(games, games)
        held = self._held[table] / games[:, None] / (sizes / len(table))
        repeats = ((members @ together) * members).sum(axis=(1, 2)) / 2
        repeats += held[np.arange(len(table)), sides].sum(axis=1)
        if strength is not None:
            lead = np.ptp(members @ strength[table] / sizes, axis=1)
            repeats[lead > lead.min() + _AS_EVEN] = np.inf
        chosen = sides[np.argmin(repeats)]
        partners = (chosen[:, None] == chosen) & ~np.eye(len(table), dtype=bool)
        self._together[np.ix_(table, table)] += partners
        self._held[table] += self._alike[chosen]
        self._games[table] += 1
        return table[np.argsort(chosen, kind="stable")]
