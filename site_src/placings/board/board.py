"""One leaderboard: its games, their ratings, and the figures that only the pages need."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from placings.board.comparisons import compare
from placings.board.effects import Finding, adjusted_balance, unadjusted_balance
from placings.board.fitted import FittedBoard
from placings.board.forecasts import Predictor, Upcoming, forecast_scores
from placings.board.frames import frame, html_table
from placings.board.history import histories, lineages
from placings.board.movement import movements
from placings.board.plot import plot
from placings.board.schedule import plain_tables
from placings.board.schema import (
    Card,
    Comparison,
    ForecastScores,
    HistoryPoint,
    Movement,
    Previous,
    Standing,
    Version,
)
from placings.games.rules import forfeits, stated_places
from placings.games.sides import Sides
from placings.games.table import Games
from placings.games.types import Game
from placings.settings import Settings
from placings.support.arrays import Bools, Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Board(FittedBoard):
    previous: Previous = Previous()  # noqa: RUF009

    def __repr__(self) -> str:
        return f"<Board: {len(self.players):,} players, {self.document.run.games:,} rated games>"

    @cached_property
    def with_card(self) -> dict[str, Standing]:
        """The players who have a card: the first on the board."""
        return {standing.player: standing for standing in self.players[: self.settings.cards]}

    def to_dict(self) -> dict[str, Any]:
        """The `ratings.json` document."""
        document: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self.document))
        return document

    def to_frame(self) -> "DataFrame":
        """The players as a pandas frame."""
        return frame(self.players)

    def _repr_html_(self) -> str:
        return html_table(self.document)

    def next(
        self,
        n: int = 10,
        seats: int | None = None,
        *,
        sides: str | Iterable[int] | None = None,
        only: Iterable[str] | None = None,
        without: Iterable[str] = (),
        add: Iterable[str] = (),
    ) -> list[dict[str, Any]]:
        """The games that would teach the board most, as `placings next --json` gives them."""
        return plain_tables(self, n, seats, sides, only, without, add)

    def predict(self, game: Upcoming | Game) -> list[float]:
        """Each side's chance of first place, given names, lists of names, or a game's seats."""
        return self._predictor(game)

    def compare(self, a: str, b: str) -> Comparison:
        """Is `a` better than `b`? The gap with its confidence interval and p-value, and more."""
        return compare(self, a, b)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the leaders' ratings and ranges, by default on a figure one column wide."""
        return plot(self.players, ax)

    def as_published(self, settings: Settings, cards: Mapping[str, Card]) -> "Board":
        """A copy with a built site's histories, which another processor may round otherwise."""
        board = copy(self)
        vars(board).update(
            settings=settings,
            history=self.history | {name: card.history for name, card in cards.items()},
            versions=self.versions | {name: c.versions for name, c in cards.items() if c.versions},
            movements=self.movements | {name: card.movement for name, card in cards.items()},
        )
        return board

    def adopt(self, figures: Mapping[str, Any]) -> None:
        """Take figures that another process has worked out, by the names of their properties."""
        vars(self).update(figures)

    @cached_property
    def games(self) -> Games:
        """The games as they are published: with places, exclusions and Elo stamps."""
        _, overrule_results = self.stated_places
        return self.entries.with_columns(
            place=np.where(self.outcomes.place > 0, self.outcomes.place, np.nan),
            excluded=self.outcomes.excluded_column(),
            places_stated=np.where(overrule_results, np.array(True, object), np.array(None)),
            elo_before=self._on_all_seats(self.elo.before),
            elo_after=self._on_all_seats(self.elo.after),
        )

    @cached_property
    def download(self) -> Games:
        """`games` in the order in which Elo takes them, so that a refit gives the same Elo."""
        is_by_date = self.settings.elo.order == "date"
        return self.games if is_by_date else self.games.take(np.argsort(self.position))

    @cached_property
    def stated_places(self) -> tuple[Bools, Bools]:
        return stated_places(self.entries, self.outcomes, self.settings)

    @cached_property
    def sides(self) -> Games:
        """The games with one seat for each side, as `outcomes.side` numbers them."""
        sides = Sides(self.entries, self.outcomes.side)
        return sides.table(forfeits(self.entries), self.settings)

    @cached_property
    def unfinished(self) -> Bools:
        """By seat, whether its whole side is marked DNF, and so has no place of its own."""
        side, finished = self.outcomes.side, ~self.entries.column("dnf").astype(bool)
        unfinished: Bools = np.bincount(side, finished)[side] == 0
        return unfinished

    @cached_property
    def seat_ratings(self) -> Floats:
        """The rating of each seat's side, with its effects; NaN in games that are not rated."""
        return self._on_all_seats(self.fit.seat_ratings if self.fit else np.zeros(0))

    @cached_property
    def games_to_separate(self) -> int | None:
        """How many games each put players 150 points apart in order, nine times in ten."""
        return self.fit.games_to_separate() if self.fit else None

    @cached_property
    def history(self) -> dict[str, list[HistoryPoint]]:
        return histories(self.entries, self.rated, self.fit) if self.fit else {}

    @cached_property
    def versions(self) -> dict[str, list[Version]]:
        """For each player that has any, oldest first. Empty if none has two."""
        if not (self.fit and self.fit.has_versions):
            return {}
        return lineages(self.entries, self.rated, self.fit, self.careers)

    @cached_property
    def movements(self) -> dict[str, Movement]:
        """Why each player's rating moved."""
        if self.fit is None:
            return {}
        ids = self.entries.column("id")[self.rated.games]
        elo = self.elo if self.settings.rating == "elo" else None
        return movements(self.with_card.values(), ids, self.rated, self.fit, elo, self.previous)

    @cached_property
    def seat_chances(self) -> Floats:
        """Each seat's side's chance of first place, without that game; NaN if it is not rated."""
        results = self.rated.results
        chances: Floats = np.zeros(0)
        if self.fit:
            chances = self.fit.validation.left_out_chances()
        return self._on_all_seats(chances[results.side])

    @cached_property
    def forecast_scores(self) -> ForecastScores | None:
        return forecast_scores(self.fit, self.rated, self.settings.elo, self.position)

    @cached_property
    def balance(self) -> list[Finding]:
        """Each attribute that takes two or more values in the rated games."""
        if self.fit is None:
            return []
        return adjusted_balance(self.fit) + unadjusted_balance(self.entries, self.rated, self.fit)

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.fit, self.rated, self.careers, self.settings)

    def _on_all_seats(self, per_rated_seat: Floats) -> Floats:
        column = np.full(len(self.entries.player), np.nan)
        column[self.rated.seats] = per_rated_seat
        return column
