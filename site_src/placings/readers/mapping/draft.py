"""Games on their way from a table: columns of cells under our field names."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.fields import is_per_game
from placings.support.arrays import (
    Bools,
    Floats,
    Ints,
    distinct_rows,
    offsets_of,
    reduced_within,
    row_of_entry,
    spans,
)

# Columns that only the reading needs. A placeholder's column is named with its braces.
POSITION = "{#}"  # of the seat in its game, or of its side, from 0
HEADER = "{#header}"  # the column that names its player
IN_LINEUP = "{#lineup}"  # whether its name came from a list of a side's players


@dataclass
class Draft:
    sizes: Ints
    lines: Ints
    columns: dict[str, Cells]  # a cell per game or per seat, as `is_per_game` says
    # Seats get dropped and moved. These say where each came from.
    row: Ints  # its row of the table
    slot: Ints  # its index among the seats as they were first found

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def offsets(self) -> Ints:
        return offsets_of(self.sizes)

    @cached_property
    def game_of_seat(self) -> Ints:
        return row_of_entry(self.offsets)

    def column(self, field: str) -> Cells:
        length = len(self) if is_per_game(field) else len(self.row)
        return self.columns.get(field) or Cells.filled(None, length)

    def numbers(self, field: str) -> Floats:
        return self.column(field).array(float)

    def lines_of(self, field: str) -> Ints:
        return self.lines if is_per_game(field) else self.lines[self.game_of_seat]

    def count(self, seats: Bools) -> Ints:
        """How many of these seats each game has."""
        return np.bincount(self.game_of_seat[seats], minlength=len(self))

    def any_seat(self, seats: Bools) -> Bools:
        return self.count(seats) > 0

    def in_game(self, seats: Bools) -> Bools:
        """For each seat, whether its game has any of these."""
        return self.any_seat(seats)[self.game_of_seat]

    def per_game(self, reduce: np.ufunc, per_seat: Floats | Ints) -> Floats:
        return reduced_within(reduce, per_seat, self.offsets)

    def keys(self, field: str) -> Ints:
        """A code for each label, which is the same however it is spelled."""
        return self.column(field).map(lambda label: label and name_key(label)).merged().codes

    def contestants(self) -> Ints:
        """A code for each player, and one for each of its versions, which can be opponents."""
        if "version" not in self.columns:
            return self.keys("player")
        return distinct_rows(np.column_stack([self.keys("player"), self.keys("version")])).which

    def sides(self) -> Ints:
        """A code for each side of each game. A seat with no `team` is a side by itself."""
        seats = np.arange(len(self.row))
        if "team" not in self.columns:
            return seats
        team = np.where(self.columns["team"].given(), self.keys("team") + len(seats), seats)
        return distinct_rows(np.column_stack([self.game_of_seat, team])).which

    def take(self, games: Ints) -> "Draft":
        sizes = self.sizes[games]
        return self._part(sizes, games, spans(self.offsets[games], sizes))

    def with_seats(self, kept: Bools) -> "Draft":
        """A draft of only these seats, and only the games that still have one."""
        sizes = self.count(kept)
        if kept.all() and sizes.all():
            return self
        part = self._part(sizes[sizes > 0], sizes > 0, kept)
        part.columns["player"] = part.columns["player"].compact()
        return part

    def _part(self, sizes: Ints, games: Ints | Bools, seats: Ints | Bools) -> "Draft":
        columns = {f: c.take(games if is_per_game(f) else seats) for f, c in self.columns.items()}
        return Draft(sizes, self.lines[games], columns, self.row[seats], self.slot[seats])
