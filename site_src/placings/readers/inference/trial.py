"""What a proposed mapping makes of its table, for the checks to look at."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from placings.errors import PlacingsError
from placings.readers.cells import Cells
from placings.readers.fields import paths_in
from placings.readers.file import BadCellError, Change, File
from placings.readers.inference.proposal import Column, Layout, Proposal
from placings.readers.mapping.apply import Applied
from placings.readers.mapping.draft import Draft
from placings.readers.mapping.paths import Paths
from placings.readers.mapping.sides import standing
from placings.readers.validate import is_played
from placings.support.arrays import Bools, Floats, Ints


@dataclass
class Trial:
    proposal: Proposal
    applied: Applied
    file: File  # with the proposed mapping as its settings
    _cells: dict[str, Cells] = field(default_factory=dict)

    @property
    def draft(self) -> Draft:
        return self.applied.draft

    @cached_property
    def unread(self) -> list[Column]:
        """The columns that are neither read nor settled."""
        proposal = self.proposal
        extras = paths_in(
            [p for f, theirs in proposal.fields.items() if "." in f for p in paths_in(theirs)]
        )
        seats = [
            c for c in proposal.free(proposal.per_seat) if {*extras}.isdisjoint(paths_in(c.theirs))
        ]
        if proposal.layout is Layout.SEAT_ROWS:
            return seats
        grouped = {
            path.partition(".{")[0] for c in proposal.per_seat for path in paths_in(c.theirs)
        }
        games = proposal.free(proposal.per_game)
        return seats + [c for c in games if c.theirs not in grouped and c.theirs not in extras]

    def cells(self, column: Column) -> Cells:
        """An unread column, with a cell for each seat. Empty, if it does not fit the seats."""
        if (key := str(column.theirs)) not in self._cells:
            aside, seats = self.file.on_trial(self.file.settings), self.applied.seats
            seats = replace(seats, paths=Paths(seats.paths.table, aside))
            try:
                found = seats.look_up(column.theirs, aside)
                aside.faults.stop_if_any()
            except PlacingsError:
                found = None
            empty = Cells.filled(None, len(self.draft.row))
            self._cells[key] = found.take(self.draft.slot) if found else empty
        return self._cells[key]

    def parsed(self, column: Column, parser: Callable[[Any], Any]) -> Floats | None:
        """The column as numbers, if all of it can be."""
        try:
            return self.cells(column).map(parser).array(float)
        except BadCellError:
            return None

    @cached_property
    def standing(self) -> Floats:
        return standing(self.draft, self.file.settings.lower_is_better)

    @cached_property
    def is_first(self) -> Bools:
        best = self.draft.per_game(np.fmax, self.standing)
        return np.equal(self.standing, best[self.draft.game_of_seat])

    @cached_property
    def is_played(self) -> Bools:
        return is_played(self.draft)

    @cached_property
    def is_decided(self) -> Bools:
        return self.is_played & self.draft.any_seat(~self.is_first)

    def varies(self, values: Floats | Ints, among: Bools) -> Bools:
        """The games in which those seats do not all have one value."""
        chosen = np.where(among, values, np.nan)
        return self.draft.per_game(np.fmin, chosen) < self.draft.per_game(np.fmax, chosen)

    def is_per_game(self, cells: Cells) -> bool:
        """Whether the seats of each game share a value."""
        return not np.diff(cells.codes)[np.diff(self.draft.game_of_seat) == 0].any()

    def ask(self, games: Bools, label: str, message: str, fix: str, *answers: Change) -> NoReturn:
        """Stop with a question, at the first of these games."""
        self.proposal.ask(self.draft.lines[games.argmax()], label, message, fix, *answers)

    def warn(self, games: Bools, message: str) -> None:
        self.file.report.warn(
            f"{self.file.faults.where(self.draft.lines[games.argmax()])}: {message}"
        )

    def share(self, games: Bools) -> str:
        return f"{games.sum():,} of {len(games):,} games"
