"""A reading with the games that it gives, and what several checks need to know of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import numpy as np

from placings.games.names import name_key
from placings.games.rules import forfeits
from placings.games.sides import Sides
from placings.games.table import Games
from placings.readers.cells import Cells
from placings.readers.draft import Draft
from placings.readers.file import Change
from placings.readers.reading import Reading, Spare
from placings.readers.values.versions import player_codes
from placings.support.arrays import Bools, Floats, Ints


@dataclass
class Trial:
    reading: Reading
    draft: Draft
    games: Games  # the draft's, in the same order

    @cached_property
    def spares(self) -> list[Spare]:
        return self.reading.spares(self.draft)

    @cached_property
    def player_keys(self) -> dict[str, int]:
        """A code for each name's key, which is the same however the name is spelled."""
        return {name_key(name): code for code, name in enumerate(self.games.names)}

    @cached_property
    def player(self) -> Ints:
        codes = [self.player_keys[name_key(name)] for name in self.games.names]
        return np.array(codes, np.int64)[self.games.player]

    @cached_property
    def contestant(self) -> Ints:
        """As `player`, with a code for each version."""
        return player_codes(self.draft)

    @cached_property
    def is_out(self) -> Bools:
        """The seats that left early, and so are not placed by their scores."""
        turns = map(self.games.column, ("eliminated_turn", "dropped_turn"))
        return np.logical_or(*(~np.isnan(turn) for turn in turns))

    @cached_property
    def score(self) -> Floats:
        """With the best highest. A seat has its side's."""
        sign = -1 if self.reading.settings.lower_is_better else 1
        if "team" not in self.games.columns:
            return np.where(self.is_out, np.nan, sign * self.games.column("score"))
        sides = self.sides.table(forfeits(self.games), self.reading.settings)
        return np.asarray(sign * sides.column("score")[self.sides.of_seat])

    @cached_property
    def sides(self) -> Sides:
        return Sides.of(self.games)

    def is_personal(self, values: Floats) -> bool:
        """Whether team-mates differ in a measure, which then is not their side's result."""
        side = self.sides.of_seat
        seats = np.argsort(side, kind="stable")
        return bool((np.abs(np.diff(values[seats]))[np.diff(side[seats]) == 0] > 0).any())

    def with_sides(self, labels: Cells | None) -> "Trial":
        if labels is None or not labels.given().any():
            return self
        return Trial(self.reading, self.draft, self.games.with_columns(team=labels.array()))

    @cached_property
    def won(self) -> Floats:
        """1 and 0 in the games that mark a winner."""
        won = self.draft.column("won").where(bool)
        return np.where(self.in_game(won), won, np.nan)

    @cached_property
    def standing(self) -> Floats:
        """Each seat's result, with the best highest, by the field that decides its game."""
        place = self.games.column("place")
        others = np.where(np.isnan(self.won), self.score, self.won)
        return np.where(self.in_game(~np.isnan(place)), -place, others)

    @cached_property
    def is_first(self) -> Bools:
        best = self.games.per_game(np.fmax, self.standing)
        return np.equal(self.standing, best[self.games.game_of_seat])

    @cached_property
    def is_played(self) -> Bools:
        """The games that have a result and are not void."""
        return self.any_seat(self.is_first) & ~self.draft.column("void").where(bool)

    @cached_property
    def is_decided(self) -> Bools:
        return self.is_played & self.any_seat(~self.is_first)

    def head(self, count: int) -> "Trial":
        games = np.arange(min(count, len(self.games)))
        return Trial(self.reading, self.draft.take(games), self.games.take(games))

    def any_seat(self, seats: Bools) -> Bools:
        return self.games.per_game(np.logical_or, seats)

    def in_game(self, seats: Bools) -> Bools:
        return self.any_seat(seats)[self.games.game_of_seat]

    def varies(self, values: Floats | Ints, among: Bools) -> Bools:
        """The games in which those seats do not all have one value."""
        chosen = np.where(among, values, np.nan)
        return self.games.per_game(np.fmin, chosen) < self.games.per_game(np.fmax, chosen)

    def is_per_game(self, cells: Cells) -> bool:
        """Whether the seats of each game share a value."""
        return not np.diff(cells.codes)[np.diff(self.games.game_of_seat) == 0].any()

    def contradictions(self, merit: Floats, other: Floats) -> tuple[Bools, Bools]:
        """The games where two measures put seats in opposite orders, and where both order some."""
        games = self.games
        seats = np.flatnonzero(~np.isnan(merit) & ~np.isnan(other))
        seats = seats[np.lexsort((other[seats], merit[seats], games.game_of_seat[seats]))]
        game, rise = games.game_of_seat[seats], np.diff(other[seats])
        steps = (np.diff(game) == 0) & (np.diff(merit[seats]) > 0)
        wrong, compared = (
            (np.bincount(game[1:][steps & which], minlength=len(games)) > 0) & self.is_played
            for which in (rise < 0, rise != 0)
        )
        return wrong, compared

    def reject(
        self, faulty: Bools, column: str, message: str, fix: str, *remedies: Change
    ) -> NoReturn:
        """Rule the reading out, at the first of the `faulty` games."""
        self.reading.reject(self.draft.lines[faulty.argmax()], column, message, fix, *remedies)

    def where(self, games: Bools) -> str:
        return self.reading.faults.where(self.draft.lines[games.argmax()])

    def share(self, games: Bools) -> str:
        return f"{games.sum():,} of {len(games):,} games"
