"""What the games say of the prior, the drift and the steps between versions (empirical Bayes).

To weigh a value, each player's strength or walk is integrated out with its opponents' held still.
That is at most a tridiagonal problem, so the evidence needs no inverse.
"""

from collections.abc import Callable
from dataclasses import replace
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from placings.rating.forecast import POINTS, damping
from placings.rating.linalg.curvature import SumOfSquares
from placings.rating.posterior import Posterior
from placings.rating.results import Results
from placings.rating.solvers.newton import FOR_RANGES, FOR_THE_BOARD, Estimate, estimate
from placings.rating.walk import USUAL_STEP, Walk
from placings.support.arrays import Floats, Ints, distinct_ragged_rows, distinct_rows, sorted_within

PRIORS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0)

# In points a year. Neither depends on the dates, so that no game can change them.
_DRIFTS = np.geomspace(5, 2000, 7)
_PRIOR_SPREAD = 400  # of a half-normal
_WORTH_A_NOTE = 3.0  # nats of evidence
_LEAST_PRECISION = 1e-6  # so that a player whose games have no weight still has a level
_MOST_ROUNDS, _SETTLED = 30, 0.003
_USUAL_WEIGHT = 2  # in steps known exactly, so that a few games cannot set their spread to zero

# Fits a walk, given an earlier fit of the same games, parameters of that fit to start from, and
# the step at which to stop.
Refit = Callable[[Walk, Estimate, Floats, float], Estimate]


def estimated_prior(posterior: Posterior) -> float:
    """For `prior: auto`: the geometric mean of `PRIORS`, each weighed by its Laplace evidence."""
    start, evidence = None, []
    for prior in PRIORS:
        fit = estimate(posterior, prior, start=start)
        start, likelihood, _ = fit.optimum
        # A virtual draw is likeliest between level players, where its chance is a half.
        draws = posterior.draws_by_pair(posterior.counts, prior).sum()
        height = fit.coefficients @ likelihood.values + draws * np.log(2)
        after = np.bincount(posterior.owner, posterior.precisions(likelihood, fit.coefficients))
        before = np.bincount(posterior.owner, posterior.precisions_of_draws(prior))
        evidence.append(height - np.log(after / before).sum() / 2)
    weights = np.exp(np.array(evidence) - max(evidence))
    return float(f"{np.exp(np.average(np.log(PRIORS), weights=weights)):.3g}")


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
    """Whether the residuals of a fit with no drift go with time. A quick screen, with no refit."""
    chains = _chains_at_fixed_fit(fixed, walk, results)
    return max(map(chains.evidence, _DRIFTS)) - chains.evidence(_DRIFTS[0] / 10) > _WORTH_A_NOTE


def with_estimated_drift(fixed: Estimate, walk: Walk, results: Results, refit: Refit) -> Estimate:
    """For `drift: auto`: the fit at the root mean square of the drift's posterior."""
    dispersion = _dispersion(fixed, results) * _clustering(fixed, walk, results)
    fit = fixed
    evidence, dampings, starts = [], [], []
    for drift in _DRIFTS:
        fit = refit(replace(walk, drift=drift), fit, fit.optimum.parameters, FOR_RANGES)
        of_penalty = fit.posterior.design.penalty(fit.prior).diagonal()
        precision = (fit.optimum.hessian.diagonal - of_penalty)[: len(walk.owner)]
        of_draws = fit.posterior.precisions_of_draws(fit.prior)
        # The virtual draws are part of the prior, and must not count as evidence against a drift.
        occam = _log_occam(walk, precision, drift) - _log_occam(walk, of_draws, drift)
        evidence.append(fit.log_posterior / dispersion - occam)
        variances = fit.optimum.hessian.conditional_variances()[: len(walk.owner)]
        dampings.append(float(damping(2 * float(np.average(variances, weights=precision)))))
        starts.append(fit.optimum.parameters)
    drift = _root_mean_square(evidence)
    # Laplace's method sees every gap damped, and so finds too small a drift.
    drift /= np.interp(log(drift), np.log(_DRIFTS), dampings)
    nearest = starts[np.abs(np.log(_DRIFTS / drift)).argmin()]
    return refit(replace(walk, drift=float(f"{drift:.3g}")), fit, nearest, FOR_THE_BOARD)


def _root_mean_square(evidence: list[float]) -> float:
    """The posterior's root mean square, from a spline through the log-evidence of `_DRIFTS`."""
    from scipy.interpolate import CubicSpline  # slow to import, and only `auto` needs it

    drifts = np.geomspace(_DRIFTS[0], _DRIFTS[-1], 1000)
    heights = CubicSpline(np.log(_DRIFTS), evidence)(np.log(drifts))
    heights -= (drifts / _PRIOR_SPREAD) ** 2 / 2
    # Each of these drifts stands for a stretch that is in proportion to it.
    return sqrt(np.average(drifts**2, weights=drifts * np.exp(heights - heights.max())))


def with_likeliest_step(fit: Estimate, refit: Refit) -> Estimate:
    """The fit in which the steps between versions have their likeliest spread.

    It uses the fixed point of MacKay (1992), "Bayesian interpolation", Neural Computation 4(3).
    """
    walk = fit.posterior.walk
    assert walk
    surprises = POINTS * walk.surprises(fit.posterior.design.parameters)
    squares = SumOfSquares(surprises)
    for _ in range(_MOST_ROUNDS):
        (left,) = fit.optimum.hessian.total_variances([squares])
        measured = max(len(walk.upgraded) - left / walk.step**2, 0)
        found = np.square(surprises @ fit.optimum.parameters).sum()
        step = sqrt((found + _USUAL_WEIGHT * USUAL_STEP**2) / (measured + _USUAL_WEIGHT))
        if abs(log(step / walk.step)) < _SETTLED:
            break
        walk = replace(walk, step=step)
        fit = refit(walk, fit, fit.optimum.parameters, FOR_THE_BOARD)
    return fit


def _log_occam(walk: Walk, precision: Floats, drift: float) -> float:
    precision = np.maximum(precision, _LEAST_PRECISION)
    _, log_occam = _Chains(walk, precision, precision).solved(drift)
    return log_occam


def _clustering(fixed: Estimate, walk: Walk, results: Results) -> float:
    """How much more a day's games between the same players vary together than they would apart.

    An edge that one has over another is no change in either, though a day of it looks like one.
    """
    seats, _, residual = _residuals(fixed, results)
    lineup = distinct_ragged_rows(sorted_within(walk.node, results.offsets), results.offsets).which
    run = distinct_rows(np.column_stack([lineup[results.game[seats]], walk.node[seats]])).which
    together = np.square(np.bincount(run, residual)).sum()
    return max(1, float((together + 1) / (residual @ residual + 1)))


def _residuals(fixed: Estimate, results: Results) -> tuple[Ints, Ints, Floats]:
    """A seat for each player in each game, its parameter, and the game's gradient by that."""
    posterior, seats = fixed.posterior, np.flatnonzero(results.first_seats)
    parameter: Ints = (posterior.walk.node if posterior.walk else results.player)[seats]
    return (
        seats,
        parameter,
        fixed.game_gradients[posterior.tally.which[results.game[seats]], parameter],
    )


def _chains_at_fixed_fit(fixed: Estimate, walk: Walk, results: Results) -> _Chains:
    """Chains from each seat's residual, and from its share of its player's precision.

    Both sides of a game get its whole residual to explain, so this errs toward finding change.
    """
    seats, parameter, residual = _residuals(fixed, results)
    game, node = results.game[seats], walk.node[seats]
    weight = results.weight[game]
    share = weight / np.maximum(np.bincount(parameter, weight), 1e-12)[parameter]
    precision = np.bincount(
        node, share * fixed.optimum.hessian.diagonal[parameter], len(walk.owner)
    )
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
