"""Shrinking some parameters by as much as the games support (empirical Bayes).

They get a normal prior made of one or more penalties. The weights maximise the marginal
likelihood, by the fixed point of Wood and Fasiolo (2017), Biometrics 73(4).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from placings.rating.forecast import POINTS, damping
from placings.rating.linalg.curvature import SumOfSquares
from placings.rating.linalg.hessian import Hessian
from placings.support.arrays import Floats, Ints
from placings.support.sparse import Sparse, dense, diagonal

_MOST_ROUNDS, _SETTLED = 50, 0.02
_TOLERANCE = 1e-4  # of a mode, which only steers the weights and starts a fit


class Penalty(NamedTuple):
    """One part of the prior.

    A few games cannot show a spread, and would make it zero. So it starts from a usual one.
    """

    squares: SumOfSquares
    usual_spread: float  # of each square's root, in points
    usual_weight: float  # as that many parameters, known exactly


class Quadratic(NamedTuple):
    """The rest of the log posterior, near some point: pullᵀβ − ½ βᵀ matrix β."""

    matrix: Sparse | Floats
    pull: Floats
    group: Ints  # as in `Hessian`
    information: float  # that the games give, summed over their gaps


class Shrunk(NamedTuple):
    """The weights that were chosen, and the posterior under them.

    The mode's odds already allow for the uncertainty of an ordinary game, by a factor `damping`.
    The posterior's mean and covariance are the mode's, each divided by it.
    """

    weights: Floats
    damping: float
    mode: Floats
    prior_variances: Floats  # by penalty: the sum of its squares that the prior expects
    variances: Floats  # the same of their errors, after the games
    precisions: Floats  # by parameter, after the games


def shrunk(rest: Quadratic, penalties: Sequence[Penalty], start: Shrunk | None = None) -> Shrunk:
    """The likeliest weight of each penalty, and the posterior under those weights."""
    sums, spreads, known = zip(*penalties, strict=True)
    usual = (np.array(spreads) / POINTS) ** 2
    weights, factor = (start.weights, start.damping) if start else (1 / usual, 1.0)
    # With ones for the parameters that it leaves alone, the prior's precision has an inverse.
    alone = 1.0 * (sums[0].matrix.diagonal() == 0)
    matrix, others = rest.matrix, diagonal(alone, len(alone))
    if isinstance(sums[0].matrix, np.ndarray):
        matrix, others = dense(matrix), np.diag(alone)
    last = None
    for _ in range(_MOST_ROUNDS):
        precision = sum(part.matrix * weight for part, weight in zip(sums, weights, strict=True))
        hessian = Hessian(matrix + precision, rest.group)
        before = Hessian(precision + others, rest.group[:0]).total_variances(sums)
        after = hessian.total_variances(sums)
        mode = hessian.solve(rest.pull, _TOLERANCE)
        found = Shrunk(weights, factor, mode, before, after, hessian.diagonal)
        measured = np.maximum(weights * (before - after), 0)
        squares = np.array([found.mode @ (part.matrix @ found.mode) for part in sums]) / factor**2
        # Weighted by their information, the variances of the games' gaps add up to `measured`.
        factor = float(damping(measured.sum() / max(rest.information, 1e-9) / factor))
        step = np.log((measured + known) / (squares + known * usual) / factor / weights)
        if np.abs(step).max() < _SETTLED:
            break
        # The steps shrink geometrically, so every other one goes to where they lead (Aitken).
        ratio = 0 if last is None else np.clip(step / np.where(last, last, 1), 0, 0.75)
        weights = weights * np.exp(step / (1 - ratio))
        last = step if last is None else None
    return found
