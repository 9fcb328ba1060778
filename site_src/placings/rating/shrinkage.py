"""Shrinking a block by as much as the games support (empirical Bayes).

The block gets a normal prior made of one or more penalties. Their weights maximise the marginal
likelihood, by the fixed point of Wood and Fasiolo (2017), Biometrics 73(4).
"""

from collections.abc import Sequence
from math import pi, sqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse

from placings.rating.forecast import POINTS
from placings.rating.solvers.linalg import Hessian
from placings.rating.solvers.newton import Objective, Optimum
from placings.support.arrays import Floats
from placings.support.sparse import Sparse

# A few games cannot show a spread, and would set it to zero. So each starts from a usual one,
# which counts for as much as this many parameters that are known exactly.
_USUAL_WEIGHT = 2
_MOST_ROUNDS, _SETTLED = 50, 0.01


class Penalty(NamedTuple):
    root: Sparse  # (any, the block's parameters)
    usual_spread: float  # of `root @ β`, in points


class Shrunk(NamedTuple):
    """The mode's odds already allow for the uncertainty of an ordinary game, by a factor `damping`.

    The posterior's mean and covariance are the optimum's, each divided by it.
    """

    optimum: Optimum
    prior: Hessian  # of the block
    damping: float


def damping(variance: Floats | float) -> Floats:
    """The mean of σ(gap) is about σ(damping × the gap's mean): MacKay (1992), Neural Comp. 4(5)."""
    factor: Floats = 1 / np.sqrt(1 + pi / 8 * variance)
    return factor


def shrunk(objective: Objective, name: str, penalties: Sequence[Penalty], start: Floats) -> Shrunk:
    posterior, design = objective.posterior, objective.posterior.design
    block, span = next(b for b in design.blocks if b.name == name), design.span[name]
    roots, of_all = [p.root for p in penalties], sparse.eye_array(design.parameters, format="csr")
    usual = np.array([penalty.usual_spread / POINTS for penalty in penalties]) ** 2
    variances, factor = usual, 1.0
    for _ in range(_MOST_ROUNDS):
        weights = 1 / (variances * factor)
        root = sparse.vstack([r * sqrt(w) for r, w in zip(roots, weights, strict=True)], "csr")
        penalised = posterior.with_block(block._replace(penalty_root=root / sqrt(objective.prior)))
        optimum = objective._replace(posterior=penalised).maximise(start)
        start, found = optimum.parameters, Shrunk(optimum, _precision(root), factor)

        left = optimum.hessian.total_variances([root @ of_all[span] for root in roots])
        measured = np.maximum(weights * (found.prior.total_variances(roots) - left), 0)
        squares = np.array([np.square(root @ start[span]).sum() for root in roots]) / factor**2
        variances = (squares + _USUAL_WEIGHT * usual) / (measured + _USUAL_WEIGHT)
        # Weighted by their information, the variances of the games' gaps add up to `measured`.
        information = optimum.likelihood.hessian(objective.coefficients).diagonal().sum() / 2
        factor = float(damping(measured.sum() / max(information, 1e-9) / factor))
        if np.abs(np.log(weights * variances * factor)).max() < _SETTLED:
            break
    return found


def _precision(root: Sparse) -> Hessian:
    return Hessian(sparse.csr_array(root.T @ root), np.zeros(0, np.int64), lambda: root)
