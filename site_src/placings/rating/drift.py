"""The drift, and the spread of the steps between versions, as the games show them.

For the drift, each player's walk is integrated out with its opponents' held still. That is a
tridiagonal problem, so the evidence for a drift needs no inverse.
"""

from collections.abc import Callable
from dataclasses import replace
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from placings.rating.data import Results
from placings.rating.forecast import POINTS, damping
from placings.rating.solvers.linalg import SumOfSquares
from placings.rating.solvers.newton import Estimate
from placings.rating.walk import USUAL_STEP, Walk
from placings.support.arrays import Floats, Ints, distinct_ragged_rows, distinct_rows, sorted_within

# In points a year. Neither depends on the dates, so that no game can change them.
_TRIED = np.geomspace(5, 2000, 7)
_PRIOR_SPREAD = 400  # of a half-normal
_WORTH_A_NOTE = 3.0  # nats of evidence
_LEAST_PRECISION = 1e-6  # so that a player whose games have no weight still has a level
_MOST_ROUNDS, _SETTLED = 30, 0.003
_USUAL_WEIGHT = 2  # in steps known exactly, so that a few games cannot set their spread to zero

# From a walk, a fit of the same games, and parameters of that fit to start from.
Refit = Callable[[Walk, Estimate, Floats], Estimate]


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


def shows_change(fixed: Estimate, walk: Walk, results: Results) -> bool:
    """A quick screen of a fit's residuals, for results that go with time."""
    chains = _chains_at_fixed_fit(fixed, walk, results)
    return max(map(chains.evidence, _TRIED)) - chains.evidence(_TRIED[0] / 10) > _WORTH_A_NOTE


def with_estimated_drift(fixed: Estimate, walk: Walk, results: Results, refit: Refit) -> Estimate:
    """The fit at the drift's root mean square, with each weighed by its evidence and prior."""
    dispersion = _dispersion(fixed, results) * _clustering(fixed, walk, results)
    fit, evidence, dampings, starts = fixed, [], [], []
    for drift in _TRIED:
        fit = refit(replace(walk, drift=drift), fit, fit.optimum.parameters)
        precision = fit.posterior.precisions(fit.optimum.likelihood, fit.coefficients)
        of_draws = fit.posterior.precisions_of_draws(fit.prior)
        # The virtual draws are part of the prior, and must not count as evidence against a drift.
        occam = _log_occam(walk, precision, drift) - _log_occam(walk, of_draws, drift)
        evidence.append(fit.log_posterior / dispersion - occam)
        variances = fit.optimum.hessian.conditional_variances()[: len(walk.owner)]
        dampings.append(float(damping(2 * float(np.average(variances, weights=precision)))))
        starts.append(fit.optimum.parameters)
    drift = _root_mean_square(evidence)
    # Laplace's method sees every gap damped, and so finds too small a drift.
    drift /= np.interp(log(drift), np.log(_TRIED), dampings)
    nearest = starts[np.abs(np.log(_TRIED / drift)).argmin()]
    return refit(replace(walk, drift=float(f"{drift:.3g}")), fit, nearest)


def _root_mean_square(evidence: list[float]) -> float:
    """Of the drift's posterior, from a spline through the log-evidence of those tried."""
    from scipy.interpolate import CubicSpline  # slow to import, and only `auto` needs it

    drifts = np.geomspace(_TRIED[0], _TRIED[-1], 1000)
    heights = CubicSpline(np.log(_TRIED), evidence)(np.log(drifts))
    heights -= (drifts / _PRIOR_SPREAD) ** 2 / 2
    # Each of these drifts stands for a stretch that is in proportion to it.
    return sqrt(np.average(drifts**2, weights=drifts * np.exp(heights - heights.max())))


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
        walk = replace(walk, step=step)
        fit = refit(walk, fit, fit.optimum.parameters)
    return fit


def _log_occam(walk: Walk, precision: Floats, drift: float) -> float:
    precision = np.maximum(precision, _LEAST_PRECISION)
    return _Chains(walk, precision, precision).solved(drift)[1]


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

    Both sides of a game get its whole residual to explain, so this errs toward finding change.
    """
    seats, own, residual = _residuals(fixed, results)
    game, node = results.game[seats], walk.node[seats]
    weight = results.weight[game]
    share = weight / np.maximum(np.bincount(own, weight), 1e-12)[own]
    precision = np.bincount(node, share * fixed.optimum.hessian.diagonal[own], len(walk.owner))
    weighted = np.bincount(node, residual, len(walk.owner)).astype(float)
    return _Chains(
        walk, np.maximum(precision, _LEAST_PRECISION), weighted, _dispersion(fixed, results)
    )


def _dispersion(fixed: Estimate, results: Results) -> float:
    """The residuals' variance, over what it would be with no draws and no weights.

    A draw leaves less residual than a win or a loss would, and a weight more or less than one
    game. Taken at face value, the first would hide a drift and the second could feign one.
    """
    seats, _, residual = _residuals(fixed, results)
    game, size = results.game[seats], np.diff(results.side_offsets)[results.side[seats]]
    weight = results.weight[game]
    of_draws = weight * results.draw[game] / (2 * size) ** 2
    implied = residual**2 / np.maximum(weight, 1e-12) + of_draws
    return float((residual @ residual + 1) / (implied.sum() + 1))
