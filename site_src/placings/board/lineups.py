"""Dividing a planned table into sides."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from placings.board.fitted import FittedBoard
from placings.rating.forecast import POINTS
from placings.support.arrays import Floats, Ints, distinct_ragged_rows, distinct_rows, sorted_within
from placings.support.sparse import incidence

_SPLITS_TRIED = 500
_AS_EVEN = 30 / POINTS


class Slot(NamedTuple):
    """A side to fill. In some arenas one player takes several of its seats."""

    team: str | None
    seats: int
    players: int


def usual_shape(
    board: FittedBoard, available: int, seats: int | None, sizes: list[int] | None
) -> list[Slot]:
    """The commonest shape of game that has these `seats` or `sizes`, or else an even one."""
    shapes = [shape for shape, _ in _shapes(board).most_common()]
    if sizes:
        fitting = [usual for usual in shapes if sorted(s.seats for s in usual) == sorted(sizes)]
    else:
        fitting = [usual for usual in shapes if seats in (None, sum(s.seats for s in usual))]
    if fitting:
        shape = list(fitting[0])
    elif sizes:
        shape = [Slot(None, size, size) for size in sizes]
    else:
        assert seats
        has_teams = shapes and any(slot.seats > 1 for slot in shapes[0])
        parts = np.array_split(range(seats), min(len(shapes[0]), seats) if has_teams else seats)
        shape = [Slot(None, len(part), len(part)) for part in parts]

    # With too few players for it, the largest side gives up a player at a time.
    can_repeat = any(s.players < s.seats for usual in shapes for s in usual)
    while sum(slot.players for slot in shape) > max(available, 2):
        largest = max(range(len(shape)), key=lambda side: shape[side].players)
        team, size, players = shape[largest]
        if (seats or sizes) and not (can_repeat and players > 1):
            break
        if players > 1:
            shape[largest] = Slot(team, size if can_repeat else size - 1, players - 1)
        else:
            del shape[largest]
    return shape


def _shapes(board: FittedBoard) -> Counter[tuple[Slot, ...]]:
    """How many rated games have each shape."""
    results = board.rated.results
    if not results.has_teams:
        sizes = enumerate(np.bincount(results.sizes).tolist())
        return Counter({(Slot(None, 1, 1),) * size: games for size, games in sizes if games})
    codes, labels = _fixed_sides(board)
    starts, offsets = results.side_offsets[:-1], results.sides.offsets
    players = np.add.reduceat(results.first_on_side.astype(np.int64), starts)
    rows = np.column_stack([codes[starts], np.diff(results.side_offsets), players])
    example, slot = distinct_rows(rows)
    slots = [Slot(labels[code], *sizes) for code, *sizes in rows[example].tolist()]
    slot = sorted_within(slot, offsets)
    games, shape = distinct_ragged_rows(slot, offsets)
    found = (tuple(slots[n] for n in slot[offsets[game] : offsets[game + 1]]) for game in games)
    return Counter(dict(zip(found, np.bincount(shape).tolist(), strict=True)))


def _fixed_sides(board: FittedBoard) -> tuple[Ints, list[str | None]]:
    """A code for each rated seat, and the label of each code. Code 0 has none."""
    sides = board.fixed_sides
    return sides.codes, [None, *sides.labels]


class Splitter:
    """Of the most even splits, takes the one that least repeats partners and sides."""

    def __init__(self, board: FittedBoard, field: Ints, shape: list[Slot]) -> None:
        """Players are known by their positions in the `field`."""
        results, self._shape = board.rated.results, shape
        players = max(results.players, int(field.max()) + 1)
        self.side = np.repeat(np.arange(len(shape)), [slot.players for slot in shape])
        a, b = (results.player[seats] for seats in results.partners)
        together = incidence(np.append(a, b), np.append(b, a), (players, players))
        self._together = together[field][:, field].toarray().astype(np.float32)

        codes, labels = _fixed_sides(board)
        size, once = np.diff(results.side_offsets)[results.side], results.first_on_side
        self._held = np.zeros((len(field), len(shape)))
        for side, slot in enumerate(shape):
            alike = codes == labels.index(slot.team) if slot.team else size == slot.seats
            self._held[:, side] = np.bincount(results.player[alike & once], minlength=players)[
                field
            ]
        self._games = np.bincount(results.player[once], minlength=players)[field] + 1.0
        self._alike = np.array([[one == other for other in shape] for one in shape])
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
