"""Many games held as columns, so that the rules are array operations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from functools import cached_property
from itertools import pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from placings.errors import MOST_PROBLEMS, PlacingsError, Problem
from placings.games.types import Game, Seat
from placings.support.arrays import (
    Bools,
    Ints,
    factorize,
    offsets_of,
    reduced_within,
    row_of_entry,
    spans,
)

Column = NDArray[Any]

_OF_A_RECORD = tuple(name for name in Game.__struct_fields__ if name != "seats")
# A `Game` record lacks the last two, so that no id, games file or page can have them by accident.
GAME_FIELDS = (*_OF_A_RECORD, "transcript", "replay")
SEAT_FIELDS = tuple(name for name in Seat.__struct_fields__ if name != "player")
NUMBER_FIELDS = frozenset(
    {"turns", "turn_cap", "place", "score", "round_wins", "eliminated_turn", "dropped_turn"}
    | {"weight", "count", "cost", "reported_cost", "elo_before", "elo_after"}
)
_RECORDS_AT_ONCE = 10_000


def missing(field: str, length: int) -> Column:
    """A read-only column with no values: NaN for numbers, NaT for the date, None for the rest."""
    if field == "finished_at":
        return np.broadcast_to(np.datetime64("NaT", "us"), length)
    return np.broadcast_to(np.array(np.nan if field in NUMBER_FIELDS else None), length)


@dataclass(frozen=True, eq=False, repr=False)
class Games:
    """Valid games, in order. Indexing or iterating gives `Game` records.

    Game `g` has the seats `offsets[g]:offsets[g + 1]`, at least one. `columns` holds the fields
    that occur, a value per game or per seat, in the types that `missing` gives. Dates are UTC.
    """

    offsets: Ints
    player: Ints  # per seat, an index into `names`
    names: list[str]
    columns: Mapping[str, Column]
    file: Ints  # per game, an index into `files`
    files: list[str]  # as messages name them: never with a URL's token
    line: Ints  # per game; 0 where the source has no lines

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"<Games: {len(self):,}>"

    def __getitem__(self, index: int) -> Game:
        return self.take(np.array([range(len(self))[index]])).records()[0]

    def __iter__(self) -> Iterator[Game]:
        for start in range(0, len(self), _RECORDS_AT_ONCE):
            stop = min(start + _RECORDS_AT_ONCE, len(self))
            yield from self.take(np.arange(start, stop)).records()

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def game_of_seat(self) -> Ints:
        return row_of_entry(self.offsets)

    def column(self, field: str) -> Column:
        if field in self.columns:
            return self.columns[field]
        return missing(field, len(self) if field in GAME_FIELDS else len(self.player))

    def has(self, field: str) -> bool:
        """Whether any game or seat has a value for it."""
        column = self.columns.get(field)
        if column is None:
            return False
        if column.dtype == object:
            return any(value is not None for value in column)
        return not np.isnan(column).all()

    def with_columns(self, **columns: Column) -> "Games":
        return replace(self, columns={**self.columns, **columns})

    def per_game(self, reduce: np.ufunc, per_seat: Column) -> Column:
        """Each game's seats reduced to one value, such as their `np.maximum`."""
        return reduced_within(reduce, per_seat, self.offsets)

    def seats_of(self, games: Ints) -> Ints:
        return spans(self.offsets[games], self.sizes[games])

    def take(self, games: Ints) -> "Games":
        """The games at these indices, in that order. `names` stays whole."""
        seats = self.seats_of(games)
        return replace(
            self,
            offsets=offsets_of(self.sizes[games]),
            player=self.player[seats],
            columns={
                field: column[games if field in GAME_FIELDS else seats]
                for field, column in self.columns.items()
            },
            file=self.file[games],
            line=self.line[games],
        )

    def records(self) -> list[Game]:
        players = map(self.names.__getitem__, self.player.tolist())
        seats = list(map(Seat, players, *map(self._values, SEAT_FIELDS)))
        tables = [seats[start:stop] for start, stop in pairwise(self.offsets.tolist())]
        return list(map(Game, *map(self._values, _OF_A_RECORD), tables))

    def problem(self, game: int, field: str | None, message: str, fix: str) -> Problem:
        return Problem(message, self.files[self.file[game]], int(self.line[game]), field, fix)

    def refuse(self, faulty: Bools, field: str | None, message: str, fix: str) -> None:
        """Stop, naming their lines, if any games are `faulty`."""
        games = np.flatnonzero(faulty)
        if len(games):
            first = games[:MOST_PROBLEMS].tolist()
            problems = [self.problem(game, field, message, fix) for game in first]
            raise PlacingsError(*problems, total=len(games))

    def _values(self, field: str) -> Any:
        if field not in self.columns:
            return repeat(None)
        column = self.columns[field]
        if field == "finished_at":
            return [time and time.replace(tzinfo=UTC) for time in column.tolist()]
        if field not in NUMBER_FIELDS:
            return column.tolist()
        whole = (column == np.rint(column)) & (np.abs(column) < 2**53)
        if whole.all():
            return column.astype(np.int64).tolist()
        values = column.astype(object)
        values[whole] = column[whole].astype(np.int64)
        values[np.isnan(column)] = None
        return values.tolist()


def concatenate(parts: Sequence[Games]) -> Games:
    """The games of all the parts, in order. No parts make an empty table."""

    def joined(arrays: list[Ints]) -> Ints:
        return np.concatenate([np.zeros(0, np.int64), *arrays])

    def relabelled(codes: list[Ints], labels: list[list[str]]) -> tuple[Ints, list[str]]:
        new_code, distinct = factorize([label for part in labels for label in part])
        starts = offsets_of([len(part) for part in labels])[:-1]
        return new_code[joined([c + s for c, s in zip(codes, starts, strict=True)])], distinct

    if len(parts) == 1:
        return parts[0]
    player, names = relabelled([p.player for p in parts], [p.names for p in parts])
    file, files = relabelled([p.file for p in parts], [p.files for p in parts])
    fields = dict.fromkeys(field for part in parts for field in part.columns)
    columns = {field: np.concatenate([part.column(field) for part in parts]) for field in fields}
    offsets = offsets_of(joined([part.sizes for part in parts]))
    return Games(offsets, player, names, columns, file, files, joined([p.line for p in parts]))
