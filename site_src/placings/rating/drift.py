"""The drift, and the spread of the steps between versions, that make the games likeliest.

For the drift, each player's walk is integrated out with its opponents' held still. That is a
tridiagonal problem, so a drift can be tried without a fit.
"""

from collections.abc import Callable
from dataclasses import replace
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from placings.rating.data import Results
from placings.rating.forecast import POINTS
from placings.rating.solvers.newton import Estimate
from placings.rating.walk import USUAL_STEP, YEAR, Walk
from placings.support.arrays import Floats, Ints

# Nats of marginal likelihood: to be used, and to be worth a fit.
STRONG_EVIDENCE, _WORTH_A_FIT = 3.0, 2.0
_TRIED = 1500 / 2.0 ** np.arange(8)  # points of change over the arena's whole span
_MOST_ROUNDS, _SETTLED = 30, 0.03
_USUAL_WEIGHT = 2  # in steps known exactly, so that a few games cannot set their spread to zero

Refit = Callable[[Walk, Estimate], Estimate]  # the walk to fit, and a fit to start from


class _Chains(NamedTuple):
    """Each node's games as one normal observation, with this precision and precision × value."""

    walk: Walk
    precision: Floats
    weighted: Floats

    def evidence(self, drift: float) -> tuple[float, float]:
        """Against fixed strengths: what the drift gains in fit, and what its freedom costs."""
        walk, stiffness = self.walk, (POINTS / drift) ** 2 / self.walk.years
        link = np.zeros(len(self.precision) + 1)
        link[walk.aged] = stiffness
        diagonal = self.precision + link[:-1] + link[1:]
        pivots, _, solved, _ = lapack.dptsv(diagonal, -link[1:-1], self.weighted)
        fixed = np.cumsum(link[:-1] == 0) - 1
        precision, weighted = (np.bincount(fixed, own) for own in (self.precision, self.weighted))
        gain = self.weighted @ solved - weighted @ (weighted / precision)
        cost = np.log(pivots).sum() - np.log(stiffness).sum() - np.log(precision).sum()
        return gain / 2, cost / 2

    def net(self, drift: float) -> float:
        gain, cost = self.evidence(drift)
        return gain - cost

    def likeliest(self, near: float) -> float:
        """Climbs in steps of √2, and ends at the top of a parabola."""
        net = [self.net(near * 2**power) for power in (-0.5, 0, 0.5)]
        for _ in range(_MOST_ROUNDS):
            if net[1] >= max(net[0], net[2]):
                bend = min(net[0] - 2 * net[1] + net[2], -1e-12)
                return float(near * 2 ** ((net[0] - net[2]) / bend / 4))
            is_up = net[2] > net[0]
            near *= sqrt(2 if is_up else 0.5)
            further = self.net(near * sqrt(2 if is_up else 0.5))
            net = [*net[1:], further] if is_up else [further, *net[:2]]
        return near


def with_drift(fixed: Estimate, walk: Walk, results: Results, refit: Refit) -> Estimate:
    """The fit at the likeliest drift, or `fixed` unless the evidence for that is strong."""
    if not len(walk.aged):
        return fixed
    chains = _chains_at_fixed_fit(fixed, walk, results)
    tried = _TRIED / sqrt(walk.time[walk.aged].max() / YEAR)
    net = [chains.net(drift) for drift in tried]
    if max(net) < _WORTH_A_FIT:
        return fixed
    drift, fit = float(tried[np.argmax(net)]), fixed
    for _ in range(_MOST_ROUNDS):
        last, drift = drift, float(f"{min(chains.likeliest(drift), tried[0]):.2g}")
        if drift < tried[-1]:
            return fixed
        if fit is not fixed and abs(log(drift / last)) < _SETTLED:
            drift = last
            break
        chains = _chains(fit := refit(replace(walk, drift=drift), fit), walk)
    gain = fit.log_posterior - fixed.log_posterior
    return fit if gain - chains.evidence(drift)[1] >= STRONG_EVIDENCE else fixed


def with_likeliest_step(fit: Estimate, refit: Refit) -> Estimate:
    """By the fixed point of MacKay (1992), "Bayesian interpolation", Neural Computation 4(3)."""
    walk = fit.posterior.walk
    assert walk
    surprises = POINTS * walk.surprises(fit.posterior.design.parameters)
    for _ in range(_MOST_ROUNDS * bool(len(walk.rebuilt))):
        (left,) = fit.optimum.hessian.total_variances([surprises])
        measured = max(len(walk.rebuilt) - left / walk.step**2, 0)
        squares = np.square(surprises @ fit.optimum.parameters).sum()
        step = sqrt((squares + _USUAL_WEIGHT * USUAL_STEP**2) / (measured + _USUAL_WEIGHT))
        if abs(log(step / walk.step)) < _SETTLED / 10:
            break
        fit = refit(walk := replace(walk, step=step), fit)
    return fit


def _chains(fit: Estimate, walk: Walk) -> _Chains:
    design, (parameters, likelihood, _) = fit.posterior.design, fit.optimum
    nodes = slice(len(walk.owner))
    precision = design.information(likelihood.hessian(fit.coefficients))[nodes]
    gradient = design.transposed(likelihood.gradient(fit.coefficients))[nodes]
    precision = np.maximum(precision, 1e-12)
    return _Chains(walk, precision, gradient + precision * parameters[nodes])


def _chains_at_fixed_fit(fixed: Estimate, walk: Walk, results: Results) -> _Chains:
    """Without the walk's own terms: each seat's residual, and its share of its player's precision.

    Both sides of a game get its whole residual to explain, so this errs toward trying a fit.
    """
    posterior, seats = fixed.posterior, np.flatnonzero(results.first_seats)
    own: Ints = (posterior.walk.node if posterior.walk else results.player)[seats]
    game, node = results.game[seats], walk.node[seats]
    residual = fixed.game_gradients[posterior.tally.which[game], own]
    weight = results.weight[game]
    share = weight / np.maximum(np.bincount(own, weight), 1e-12)[own]
    precision = np.bincount(node, share * fixed.optimum.hessian.diagonal[own], len(walk.owner))
    return _Chains(walk, np.maximum(precision, 1e-12), np.bincount(node, residual, len(walk.owner)))
