"""Calibration, and the choice of a prior: how well the ratings predict pairs of sides."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np

from placings.rating.data import Contestants
from placings.rating.forecast import POINTS, damping, win_chance
from placings.rating.posterior import Posterior
from placings.rating.resampling import FOLDS, folds
from placings.rating.scale import linked_groups
from placings.rating.solvers.batch import LEAST_PRIOR, Refitter
from placings.rating.solvers.chains import ChainedHessian
from placings.rating.solvers.newton import Estimate, Optimum, estimate
from placings.rating.uncertainty import Z95
from placings.support.arrays import Floats, Ints, offsets_of, spans
from placings.support.progress import track

GAP_EDGES = (0, 50, 150, 300)
PRIORS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0)

_FOLD_POINTS = 0.1
_LAST_STEP = 4 / POINTS  # Newton's is taken, and leaves about its square
_LARGEST_BLOCK = 200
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


class Forecasts(NamedTuple):
    """Pairs of sides, by case: a distinct game under one column of parameters."""

    repeats: Floats  # (cases,)
    case: Ints  # (pairs,)
    gap: Floats  # (pairs,) log-strength of the side that finished above, less the other's
    drawn: Floats  # (pairs,) 1 in a draw
    full_gap: Floats  # (pairs,) `gap` by the fit of all the games

    def loss(self) -> float:
        """A game's log-loss, summed over its pairs, on average."""
        loss = np.logaddexp(0, -self.gap) + self.drawn * self.gap / 2
        return float(self.repeats[self.case] @ loss / self.repeats.sum())


def _forecasts(
    full: Estimate,
    parameters: Floats,
    counts: Floats,
    groups: Ints | None = None,
    variances: Floats | None = None,
) -> Forecasts:
    """Each column of `parameters`, put to the games in the same column of `counts`.

    With `groups`, of (players, columns), only players in the same group are compared. With
    the parameters' `variances`, the columns are of earlier games, and allow for their uncertainty.
    """
    posterior = full.posterior
    games, contestant = posterior.games.sides, posterior.tally.contestant
    upper, lower = games.rivals
    compared = (games.place[upper] != games.place[lower]) | games.draw[games.game[upper]]
    upper, lower = upper[compared], lower[compared]
    sizes = np.bincount(games.game[upper], minlength=len(games))

    game, column = np.nonzero(counts)
    repeats = counts[game, column]
    pair = spans(offsets_of(sizes)[game], sizes[game])
    case = np.repeat(np.arange(len(game)), sizes[game])
    above, below, column = contestant[upper[pair]], contestant[lower[pair]], column[case]
    if groups is not None:
        group = _contestants_groups(posterior.tally.contestants, groups[posterior.owner])
        linked = group[above, column] == group[below, column]
        above, below, column, case = above[linked], below[linked], column[linked], case[linked]
    strength = posterior.design.strengths(parameters)
    gap = strength[above, column] - strength[below, column]
    fitted = posterior.design.strengths(full.optimum.parameters)
    drawn = games.draw[game][case].astype(float)
    if variances is not None:
        own = posterior.design.matrix.power(2) @ variances
        gap *= damping(own[above, column] + own[below, column])
        return Forecasts(repeats, case, gap, drawn, gap)
    return Forecasts(repeats, case, gap, drawn, fitted[above] - fitted[below])


def _contestants_groups(contestants: Contestants, groups: Ints) -> Floats:
    """(contestants, columns): NaN for a side whose players are not all in one group."""
    of_members: Floats = groups.astype(float)[contestants.levels[contestants.members, 0]]
    if len(of_members) == contestants.total:
        return of_members
    low, high = (end.reduceat(of_members, contestants.offsets[:-1]) for end in (np.fmin, np.fmax))
    return np.where(low == high, low, np.nan)


def own_forecasts(full: Estimate) -> Forecasts:
    return _forecasts(full, full.optimum.parameters[:, None], full.counts[:, None])


def held_out(full: Estimate, refitter: Refitter | None) -> Forecasts:
    """Each fold's games, from a fit on the other folds, where those link the two players.

    Each fit has its own prior. The full data's would hold a virtual draw between the very players
    to be predicted, which flatters a sparse arena.
    """
    tally, optimum = full.posterior.tally, full.optimum.parameters
    unseen = folds(tally.count, tally.nameless_order)
    seen = full.counts[:, None] - unseen
    if refitter:
        parameters = refitter.solve(seen, _FOLD_POINTS, near=optimum)
    else:
        parameters = np.column_stack([own.parameters for own in _refits(full, seen)])
    return _forecasts(full, parameters, unseen, linked_groups(full.posterior, seen))


def forward(full: Estimate, day: Ints) -> Forecasts:
    """Blocks of the latest games, each from a fit on the days before it."""
    tally, size = full.posterior.tally, min(len(day) / 2 / FOLDS, _LARGEST_BLOCK)
    starts = len(day) - np.ceil(size * np.arange(FOLDS, 0, -1)).astype(np.int64)
    cuts = np.unique(np.searchsorted(day, day[starts]))
    up_to = [np.bincount(tally.which[:cut], minlength=len(tally.count)) for cut in cuts if cut]
    counts = np.column_stack([*up_to, full.counts])
    seen, unseen = counts[:, :-1], np.diff(counts)
    if not up_to:
        return Forecasts(*np.zeros((5, 0), np.int64))
    parameters, variances = np.empty((2, len(full.optimum.parameters), len(up_to)))
    for column, (fitted, _, hessian) in enumerate(_refits(full, seen)):
        assert isinstance(hessian, ChainedHessian)
        parameters[:, column], variances[:, column] = fitted, hessian.chains.diagonal()
    return _forecasts(full, parameters, unseen, linked_groups(full.posterior, seen), variances)


def _refits(full: Estimate, counts: Floats) -> Iterator[Optimum]:
    start, prior = full.optimum.parameters, max(full.prior, LEAST_PRIOR)
    for own in track(counts.T, "Checking the forecasts", counts.shape[1]):
        yield estimate(full.posterior, prior, own, start, _LAST_STEP).optimum


def best_prior(posterior: Posterior) -> float:
    """The one with the lowest held-out log-loss; among equals, the nearest to 1."""
    start, losses = None, {}
    for prior in PRIORS:
        full = estimate(posterior, prior, start=start)
        unseen = held_out(full, None if posterior.walk else Refitter(full))
        start, losses[prior] = full.optimum.parameters, round(unseen.loss(), 6)
    return min(PRIORS, key=lambda prior: (losses[prior], abs(np.log(prior))))


def reliability(pairs: Forecasts) -> list[Reliability | None]:
    """A row for each bucket of rating gap; None where it is empty."""
    distance = np.abs(pairs.gap)
    bucket = sum(distance >= edge / POINTS for edge in GAP_EDGES[1:])
    results = [
        np.where((pairs.drawn > 0) | (np.abs(gap) < _LEVEL), 0.5, gap > 0)
        for gap in (pairs.gap, pairs.full_gap)
    ]
    cases = len(pairs.repeats)
    cell = bucket * cases + pairs.case
    sums = [
        np.bincount(cell, values, len(GAP_EDGES) * cases).reshape(len(GAP_EDGES), cases)
        for values in (None, win_chance(POINTS * distance), *results)
    ]
    return [_row(pairs.repeats, *row) for row in zip(*sums, strict=True)]


def _row(
    repeats: Floats, pairs: Floats, predicted: Floats, actual: Floats, by_full_fit: Floats
) -> Reliability | None:
    total, games = float(repeats @ pairs), float(repeats @ (pairs > 0))
    if total == 0:
        return None
    share = float(repeats @ actual) / total
    # Pairs from one game rise and fall together, so the variance is taken between games.
    between = float(repeats @ (actual - share * pairs) ** 2) / total**2
    between *= games / max(games - 1, 1)
    effective = share * (1 - share) / between if between > 1e-15 else games
    low, high = _wilson(share, effective)
    # Between near-equals, holding out a player's wins makes it the underdog in that very fold.
    high = max(high, _wilson(float(repeats @ by_full_fit) / total, effective)[1])
    return Reliability(
        round(total), round(games), float(repeats @ predicted) / total, share, low, high
    )


def _wilson(share: float, trials: float) -> tuple[float, float]:
    """Wilson's (1927) score interval, which keeps its width near 0 and 1."""
    pull = Z95**2 / trials
    middle, half = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max(0, (middle - half) / (1 + pull)), min(1, (middle + half) / (1 + pull))
