"""Calibration, and the choice of a prior: how well some strengths predict pairs of sides."""

from dataclasses import dataclass
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from placings.rating.data import Results
from placings.rating.forecast import POINTS, Beliefs, win_chance
from placings.rating.posterior import Posterior
from placings.rating.resampling import FOLDS, Clusters, Split, folds
from placings.rating.scale import linked_groups
from placings.rating.solvers.batch import refits
from placings.rating.solvers.newton import estimate
from placings.rating.uncertainty import Z95
from placings.support.arrays import Bools, Floats, Ints

GAP_EDGES = (0, 50, 150, 300)
PRIORS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0)

_FOLD_POINTS = 0.1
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


def best_prior(posterior: Posterior, clusters: Clusters | None) -> float:
    """The one whose ratings' own odds lose least on held-out games; among equals, the nearest to 1.

    Each fold has its own prior, and only players whom it links are compared. The full data's prior
    would hold a virtual draw between the very players to be predicted.
    """
    tally, start, losses = posterior.tally, None, {}
    split = folds(tally, FOLDS, clusters)
    pairs = _linked(Pairs.of(tally.input), posterior, split)
    for prior in PRIORS:
        full = estimate(posterior, prior, start=start)
        strengths = posterior.design.strengths(refits(full, split.seen, _FOLD_POINTS)[0])
        gaps = pairs.gaps(strengths[tally.input_contestant, split.column[tally.input.sides.game]])
        start, losses[prior] = (
            full.optimum.parameters,
            round(pairs.losses(gaps).sum() / len(tally.which), 6),
        )
    return min(PRIORS, key=lambda prior: (losses[prior], abs(np.log(prior))))


def _linked(pairs: Pairs, posterior: Posterior, split: Split) -> Pairs:
    results = posterior.tally.input
    group = linked_groups(posterior, split.seen)[
        posterior.owner[results.player], split.column[results.game]
    ]
    low, high = (end.reduceat(group, results.side_offsets[:-1]) for end in (np.minimum, np.maximum))
    return pairs.where(
        (low[pairs.above] == high[pairs.below]) & (high[pairs.above] == low[pairs.below])
    )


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
