"""Games as pairs of rival sides, which is how forecasts are scored and match-ups are counted."""

from typing import NamedTuple

import numpy as np

from placings.rating.forecast import Beliefs
from placings.rating.results import Results
from placings.support.arrays import Bools, Floats, Ints


class Pairs(NamedTuple):
    """Rival sides of which one finished above the other, or which drew."""

    above: Ints
    below: Ints
    game: Ints
    drawn: Bools

    @classmethod
    def of(cls, results: Results) -> "Pairs":
        sides = results.sides
        first, second = sides.rivals
        game, lead = sides.game[first], sides.place[second] - sides.place[first]
        pairs = cls(
            np.where(lead < 0, second, first),
            np.where(lead < 0, first, second),
            game,
            sides.draw[game],
        )
        return pairs.where((lead != 0) | pairs.drawn)

    def where(self, kept: Bools) -> "Pairs":
        if kept.all():
            return self
        return Pairs(self.above[kept], self.below[kept], self.game[kept], self.drawn[kept])

    def gaps(self, by_side: Floats) -> Floats:
        gaps: Floats = by_side[self.above] - by_side[self.below]
        return gaps

    def log_odds(self, beliefs: Beliefs) -> Floats:
        return beliefs.log_odds(self.above, self.below)

    def losses(self, log_odds: Floats) -> Floats:
        """The log-loss of each. A draw is half a win."""
        losses: Floats = np.logaddexp(0, -log_odds) + self.drawn * log_odds / 2
        return losses
