"""The sides of each game, and each side's result from those of its seats."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from placings.games.names import coded_labels
from placings.games.table import GAME_FIELDS, Column, Games
from placings.settings import Settings
from placings.support.arrays import (
    Bools,
    Floats,
    Ints,
    distinct_ragged_rows,
    distinct_rows,
    offsets_of,
)

_DECIMALS = 9  # of a sum, so that the order of its seats cannot break a tie


@dataclass(frozen=True, eq=False)
class Sides:
    """Seats with the same `team` in a game are one side. A seat with none is a side by itself."""

    games: Games
    of_seat: Ints  # numbered through the games, and within each in order of appearance

    @classmethod
    def of(cls, games: Games) -> "Sides":
        seats = np.arange(len(games.player))
        if "team" not in games.columns:
            return cls(games, seats)
        team, labels = coded_labels(games.column("team"))
        team = np.where(team > 0, team, len(labels) + 1 + seats - games.offsets[games.game_of_seat])
        side = distinct_rows(np.column_stack([games.game_of_seat, team])).which
        _, first_seat = np.unique(side, return_index=True)
        return cls(games, np.argsort(np.argsort(first_seat))[side])

    @cached_property
    def are_solo(self) -> bool:
        return len(self.of_seat) == int(self.of_seat.max(initial=-1)) + 1

    @cached_property
    def have_individual_scores(self) -> Bools:
        """By game: whether some side's seats differ in score, so that they cannot be its own."""
        differ = self._differ(self.games.column("score"))[self.of_seat]
        return self.games.per_game(np.logical_or, differ)

    def table(self, forfeited: Bools, settings: Settings) -> Games:
        """The games with one seat for each side, whose `player` is a number for its line-up."""
        games = self.games
        if self.are_solo:
            return games
        columns = {field: c for field, c in games.columns.items() if field in GAME_FIELDS}
        stayed = self._speaking_for_their_side(forfeited)
        columns["place"] = self._each(np.fmin, np.where(stayed, games.column("place"), np.nan))
        columns["won"] = self._each(np.logical_or, games.column("won").astype(bool))
        columns |= {f: self._each(np.fmax, games.column(f)) for f in ("score", "round_wins")}
        is_summed = self.have_individual_scores | (settings.team_score == "sum")
        if is_summed.any():
            totals = self._totals(forfeited, settings.lower_is_better)
            of_sides = self._each(np.logical_or, is_summed[games.game_of_seat])
            columns["score"] = np.where(of_sides, totals, columns["score"])
        # A side is out when its last seat is, and has forfeited only if they all have.
        left = np.where(forfeited, games.column("dropped_turn"), games.column("eliminated_turn"))
        last_out, all_quit = self._each(np.maximum, left), self._each(np.logical_and, forfeited)
        columns["dropped_turn"] = np.where(all_quit, last_out, np.nan)
        columns["eliminated_turn"] = np.where(all_quit, np.nan, last_out)

        lineup = distinct_ragged_rows(games.player[self._seats], self._offsets).which
        offsets = np.append(self.of_seat[games.offsets[:-1]], len(lineup))
        return replace(games, offsets=offsets, player=lineup, columns=columns)

    def refuse_mixed_results(self, forfeited: Bools, rated: Bools) -> None:
        games = self.games
        if self.are_solo:
            return
        stayed = self._speaking_for_their_side(forfeited)
        for field in ("place", "won"):
            differ = self._differ(np.where(stayed, games.column(field).astype(float), np.nan))
            games.refuse(
                games.per_game(np.logical_or, differ[self.of_seat]) & rated,
                field,
                "differs between seats of one `team`",
                "Give every seat its side's result. If these are not sides, set `teams: false`.",
            )

    def _speaking_for_their_side(self, forfeited: Bools) -> Bools:
        """An engine may mark a seat that quit as a loser, whatever became of its side."""
        speaking: Bools = ~forfeited | self._each(np.logical_and, forfeited)[self.of_seat]
        return speaking

    def _totals(self, forfeited: Bools, lower_is_better: bool) -> Floats:
        """Where adding nothing would help a side, a seat that did not finish leaves it unscored."""
        games, score = self.games, self.games.column("score")
        zero_is_worst = ~games.per_game(np.logical_or, score < 0) & (not lower_is_better)
        counted = np.where(zero_is_worst[games.game_of_seat], np.nan_to_num(score), score)
        counted[forfeited & lower_is_better] = np.nan
        is_scored = self._each(np.logical_or, ~np.isnan(score))
        return np.where(is_scored, np.round(self._each(np.add, counted), _DECIMALS), np.nan)

    def _differ(self, values: Floats) -> Bools:
        return self._each(np.fmin, values) < self._each(np.fmax, values)

    def _each(self, reduce: np.ufunc, per_seat: Column) -> Column:
        return reduce.reduceat(per_seat[self._seats], self._offsets[:-1])

    @cached_property
    def _seats(self) -> Ints:
        return np.lexsort((self.games.player, self.of_seat))

    @cached_property
    def _offsets(self) -> Ints:
        return offsets_of(np.bincount(self.of_seat))
