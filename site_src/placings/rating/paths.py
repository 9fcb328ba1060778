"""What a fitted walk shows: each player's path, and the steps between its versions."""

from typing import NamedTuple

import numpy as np

from placings.rating.forecast import POINTS
from placings.rating.solvers.linalg import Readout
from placings.rating.solvers.newton import Estimate
from placings.rating.uncertainty import Allowance, Ranges, ranges
from placings.rating.walk import Walk
from placings.support.arrays import Floats


class Paths(NamedTuple):
    ratings: Ranges  # of each node, on the scale of today's ratings
    steps: Ranges  # to each of the walk's `rebuilt` nodes, from the one before


def paths(fit: Estimate, walk: Walk, resamples: Floats, allowance: Allowance) -> Paths:
    """`resamples` are (parameters, refits), as moves from the fit."""
    (parameters, _, hessian), zero = fit.optimum, fit.scale.readout.zero
    nodes, group = slice(len(walk.owner)), fit.scale.group[walk.owner]
    # Groups share no game, so one product gives each node's covariance with its own group's zero.
    with_zero: Floats = hessian.inverse.times(zero.sum(axis=0)[:, None])[:, 0]
    variances = (hessian.inverse.own_variances() - 2 * with_zero)[nodes] + (zero @ with_zero)[group]
    errors = POINTS * np.sqrt(np.maximum(variances, 0))
    errors[walk.offsets[1:] - 1] = fit.errors

    step_errors = np.zeros(0)
    steps = POINTS * walk.changes(walk.rebuilt, len(parameters))
    if len(walk.rebuilt):
        step_errors = np.sqrt(hessian.inverse.variances(Readout(steps)))
    ratings = fit.shift[walk.owner] + POINTS * parameters[nodes]
    deviations = POINTS * (resamples[nodes] - (zero @ resamples)[group])
    return Paths(
        ranges(ratings, errors, deviations, allowance.take(walk.owner)),
        ranges(steps @ parameters, step_errors),
    )
