"""The drift, and the spread of the steps between versions, that make the games likeliest.

For the drift, each player's walk is integrated out with its opponents' held still. That is a
tridiagonal problem, so a drift can be tried without a fit.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from placings.rating.data import Results
from placings.rating.forecast import POINTS, damping
from placings.rating.solvers.linalg import SumOfSquares
from placings.rating.solvers.newton import Estimate
from placings.rating.walk import USUAL_STEP, YEAR, Walk
from placings.support import limits
from placings.support.arrays import Floats, Ints, distinct_ragged_rows, distinct_rows, sorted_within

# Nats of marginal likelihood: to be used, and to be worth a fit.
STRONG_EVIDENCE, _WORTH_A_FIT = 3.0, 2.0
_TRIED = 1500 / 2.0 ** np.arange(8)  # points of change over the arena's whole span
_LEAST_PRECISION = 1e-6  # so that a player whose games have no weight still has a level
_MOST_ROUNDS, _SETTLED = 30, 0.003
_USUAL_WEIGHT = 2  # in steps known exactly, so that a few games cannot set their spread to zero

Refit = Callable[[Walk, Estimate], Estimate]  # the walk to fit, and a fit to start from


class _Chains(NamedTuple):
    """Each node's games as one normal observation, with this precision and precision × value."""

    walk: Walk
    precision: Floats
    weighted: Floats
    dispersion: float = 1  # the residuals' variance, over what the precision implies

    def solved(self, drift: float) -> tuple[Floats, float]:
        """The likeliest nodes, and the log of the Occam factor by which the evidence is divided."""
        walk, stiffness = self.walk, (POINTS / drift) ** 2 / self.walk.years
        link = np.zeros(len(self.precision) + 1)
        link[walk.aged] = stiffness
        diagonal = self.precision + link[:-1] + link[1:]
        pivots, _, nodes, _ = lapack.dptsv(diagonal, -link[1:-1], self.weighted)
        return nodes, (np.log(pivots).sum() - np.log(stiffness).sum()) / 2

    def evidence(self, drift: float) -> float:
        nodes, occam = self.solved(drift)
        return float(self.weighted @ nodes / 2 / self.dispersion - occam)


def with_drift(fixed: Estimate, walk: Walk, results: Results, refit: Refit) -> Estimate:
    """The fit at the likeliest drift, or `fixed` unless the evidence for that is strong."""
    if not len(walk.aged):
        return fixed
    chains = _chains_at_fixed_fit(fixed, walk, results)
    tried = _TRIED / sqrt(walk.time[walk.aged].max() / YEAR)
    roughly = [chains.evidence(drift) for drift in tried]
    if max(roughly) - chains.evidence(tried[-1] / 4) < _WORTH_A_FIT:
        return fixed
    latest, of_fixed = fixed, fixed.log_posterior
    dispersion = chains.dispersion * _clustering(fixed, walk, results)

    @cache
    def evidence(drift: float) -> float:
        nonlocal latest
        latest = refit(replace(walk, drift=drift), latest)
        precision = _precision(latest)
        occam = _Chains(walk, precision, precision).solved(drift)[1]
        return (latest.log_posterior - of_fixed) / dispersion - occam

    likeliest, error, best = _peak(evidence, tried[np.argmax(roughly)], tried[-1], tried[0])
    if best + np.log(_precision(fixed)).sum() / 2 < STRONG_EVIDENCE:
        return fixed
    # Too small a drift makes the ranges too narrow. Laplace's method also sees every gap damped.
    variances = latest.optimum.hessian.conditional_variances()
    variance = np.average(variances[: len(walk.owner)], weights=_precision(latest))
    drift = min(likeliest * error / float(damping(2 * float(variance))), limits.DRIFT)
    return refit(replace(walk, drift=max(float(f"{drift:.2g}"), 1)), latest)


def _peak(
    height: Callable[[float], float], near: float, lowest: float, highest: float
) -> tuple[float, float, float]:
    """Where a log-likelihood is highest, its standard error as a factor, and its height there.

    Climbs by doubling and halving, and ends at the top of a parabola.
    """
    while lowest <= near <= highest:
        here, above = height(near), height(near * 2)
        if above > here:
            near *= 2
        elif (below := height(near / 2)) > here:
            near /= 2
        else:
            slope, bend = (above - below) / 2, max(2 * here - below - above, 1)
            return near * 2 ** (slope / bend), 2 ** (bend**-0.5), here + slope**2 / bend / 2
    return near, 1, height(near)


def with_likeliest_step(fit: Estimate, refit: Refit) -> Estimate:
    """By the fixed point of MacKay (1992), "Bayesian interpolation", Neural Computation 4(3)."""
    walk = fit.posterior.walk
    assert walk
    surprises = POINTS * walk.surprises(fit.posterior.design.parameters)
    squares = SumOfSquares(surprises)
    for _ in range(_MOST_ROUNDS * bool(len(walk.rebuilt))):
        (left,) = fit.optimum.hessian.total_variances([squares])
        measured = max(len(walk.rebuilt) - left / walk.step**2, 0)
        found = np.square(surprises @ fit.optimum.parameters).sum()
        step = sqrt((found + _USUAL_WEIGHT * USUAL_STEP**2) / (measured + _USUAL_WEIGHT))
        if abs(log(step / walk.step)) < _SETTLED:
            break
        fit = refit(walk := replace(walk, step=step), fit)
    return fit


def _precision(fit: Estimate) -> Floats:
    """That the games give each node."""
    of_strengths = fit.optimum.likelihood.hessian(fit.coefficients)
    return np.maximum(
        fit.posterior.design.information(of_strengths)[: len(fit.posterior.owner)], _LEAST_PRECISION
    )


def _clustering(fixed: Estimate, walk: Walk, results: Results) -> float:
    """How much more a day's games between the same players vary together than they would apart.

    An edge that one has over another is no change in either, though a day of it looks like one.
    """
    seats, _, residual = _residuals(fixed, results)
    lineup = distinct_ragged_rows(sorted_within(walk.node, results.offsets), results.offsets)[1]
    run = distinct_rows(np.column_stack([lineup[results.game[seats]], walk.node[seats]]))[1]
    together = np.square(np.bincount(run, residual)).sum()
    return max(1, float((together + 1) / (residual @ residual + 1)))


def _residuals(fixed: Estimate, results: Results) -> tuple[Ints, Ints, Floats]:
    """A seat for each player in each game, its parameter, and the game's gradient by that."""
    posterior, seats = fixed.posterior, np.flatnonzero(results.first_seats)
    own: Ints = (posterior.walk.node if posterior.walk else results.player)[seats]
    return seats, own, fixed.game_gradients[posterior.tally.which[results.game[seats]], own]


def _chains_at_fixed_fit(fixed: Estimate, walk: Walk, results: Results) -> _Chains:
    """Without the walk's own terms: each seat's residual, and its share of its player's precision.

    Both sides of a game get its whole residual to explain, so this errs toward trying a fit.
    """
    seats, own, residual = _residuals(fixed, results)
    game, node = results.game[seats], walk.node[seats]
    weight = results.weight[game]
    share = weight / np.maximum(np.bincount(own, weight), 1e-12)[own]
    precision = np.bincount(node, share * fixed.optimum.hessian.diagonal[own], len(walk.owner))
    weighted = np.bincount(node, residual, len(walk.owner)).astype(float)
    # A draw leaves less residual than a win or a loss would, and a weight more or less than one
    # game. Taken at face value, the first would hide a drift and the second could feign one.
    size = np.diff(results.side_offsets)[results.side[seats]]
    implied = (
        residual**2 / np.maximum(weight, 1e-12) + weight * results.draw[game] / (2 * size) ** 2
    )
    dispersion = (residual @ residual + 1) / (implied.sum() + 1)
    return _Chains(walk, np.maximum(precision, _LEAST_PRECISION), weighted, dispersion)
