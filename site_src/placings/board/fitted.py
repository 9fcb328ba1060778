"""A board's games with their fit: what a refit gives, before anything is derived from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from placings.board.careers import Careers
from placings.board.covariates import covariates
from placings.board.rated import EloStamps, Rated
from placings.board.schema import RatingsDocument, Standing
from placings.games.rules import Outcomes
from placings.games.table import Games
from placings.rating import Category, Fit
from placings.settings import Settings
from placings.support.arrays import Ints


@dataclass(frozen=True, eq=False, repr=False)
class FittedBoard:
    """The base of `Board`, for the modules that `Board` itself calls."""

    name: str | None  # None for the main board
    settings: Settings  # as given; `document.run.settings` has the anchor and prior in effect
    document: RatingsDocument
    entries: Games  # every game, in time order, with final names, scores and costs
    outcomes: Outcomes
    rated: Rated
    fit: Fit | None  # None when no game is rated
    elo: EloStamps
    careers: Careers
    position: Ints  # per game: its index in the files' order

    @property
    def players(self) -> list[Standing]:
        return self.document.players

    @cached_property
    def standing_of(self) -> dict[str, Standing]:
        return {standing.player: standing for standing in self.players}

    @cached_property
    def standing_sides(self) -> Category:
        """The labels of `team` that are sides of the game itself, as wolves and village are."""
        is_named = "team" in self.settings.adjust_for
        found = covariates(self.entries, self.rated, ["team"], is_named) if self.fit else []
        none = Category("team", [], np.zeros(len(self.rated.seats), np.int64))
        return next((covariate for covariate in found if isinstance(covariate, Category)), none)
