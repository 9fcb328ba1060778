"""A board's games, their fit and the standings: what every further figure is worked out from."""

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
from placings.rating.forecast import Beliefs
from placings.settings import Settings
from placings.support.arrays import Ints


@dataclass(frozen=True, eq=False, repr=False)
class FittedBoard:
    """The games, the fit and the standings of one board.

    `Board` extends this with further figures, such as histories. The modules that work those out
    take a `FittedBoard`, because `Board` imports them and they cannot import it back.
    """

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
    def forecasts(self) -> Beliefs:
        """By rated side, with all that is known: its strength at the time, with its effects."""
        return self.fit.forecaster.fitted() if self.fit else Beliefs(*np.zeros((2, 0)))

    @cached_property
    def fixed_sides(self) -> Category:
        """The `team` labels that are sides of the game itself, such as wolves and village.

        It has no labels if `team` only names clubs or line-ups.
        """
        is_named = "team" in self.settings.adjust_for
        found = covariates(self.entries, self.rated, ["team"], is_named) if self.fit else []
        none = Category("team", [], np.zeros(len(self.rated.seats), np.int64))
        return next((covariate for covariate in found if isinstance(covariate, Category)), none)
