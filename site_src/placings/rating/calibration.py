"""Calibration: how well some strengths predict pairs of sides."""

from dataclasses import dataclass
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from placings.rating.data import Results
from placings.rating.forecast import POINTS, Z95, Beliefs, win_chance
from placings.support.arrays import Bools, Floats, Ints

GAP_EDGES = (0, 50, 150, 300)
# Closer than this, neither side is the higher-rated one: only rounding tells them apart.
_LEVEL = 0.005 / POINTS


@dataclass(frozen=True)
class Reliability:
    pairs: int
    games: int
    predicted: float
    actual: float
    low: float
    high: float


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
        return (
            self
            if kept.all()
            else Pairs(self.above[kept], self.below[kept], self.game[kept], self.drawn[kept])
        )

    def gaps(self, by_side: Floats) -> Floats:
        gaps: Floats = by_side[self.above] - by_side[self.below]
        return gaps

    def log_odds(self, beliefs: Beliefs) -> Floats:
        return beliefs.log_odds(self.above, self.below)

    def losses(self, log_odds: Floats) -> Floats:
        """The log-loss of each. A draw is half a win."""
        losses: Floats = np.logaddexp(0, -log_odds) + self.drawn * log_odds / 2
        return losses


def reliability(pairs: Pairs, log_odds: Floats, by_all: Floats) -> list[Reliability | None]:
    """A row for each bucket of the odds, as a rating gap; None where it is empty.

    `by_all` are the log-odds of a fit that had every game.
    """
    distance = np.abs(log_odds)
    bucket = sum(distance >= edge / POINTS for edge in GAP_EDGES[1:])
    actual, by_all = (
        np.where(pairs.drawn | (np.abs(g) < _LEVEL), 0.5, g > 0) for g in (log_odds, by_all)
    )
    columns: tuple[Any, ...] = pairs.game, win_chance(POINTS * distance), actual, by_all
    buckets = (np.flatnonzero(bucket == index) for index in range(len(GAP_EDGES)))
    return [_row(*(column[own] for column in columns)) for own in buckets]


def _row(game: Ints, predicted: Floats, actual: Floats, by_all: Floats) -> Reliability | None:
    """Each has a value for each pair, in order of game."""
    total, games = len(game), int(np.count_nonzero(np.diff(game, prepend=-1)))
    if total == 0:
        return None
    share = float(actual.sum()) / total
    # Pairs from one game rise and fall together, so the variance is taken between games.
    between = float(np.square(np.bincount(game, actual - share)).sum()) / total**2
    between *= games / max(games - 1, 1)
    effective = share * (1 - share) / between if between > 1e-15 else games
    low, high = _wilson(share, effective)
    # Between near-equals, holding out a player's wins makes it the underdog in that very fold.
    high = max(high, _wilson(float(by_all.sum()) / total, effective)[1])
    return Reliability(total, games, float(predicted.sum()) / total, share, low, high)


def _wilson(share: float, trials: float) -> tuple[float, float]:
    """Wilson's (1927) score interval, which keeps its width near 0 and 1."""
    pull = Z95**2 / trials
    middle, half = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max(0, (middle - half) / (1 + pull)), min(1, (middle + half) / (1 + pull))
