"""Shrinking a block toward zero by as much as the games support (empirical Bayes).

The block's parameters get a normal prior, whose spread maximises the marginal likelihood by the
fixed point of MacKay (1992), "Bayesian interpolation", Neural Computation 4(3).
"""

from math import log, sqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse

from placings.rating.forecast import POINTS
from placings.rating.solvers.linalg import Readout
from placings.rating.solvers.newton import Objective, Optimum
from placings.support.arrays import Floats

# A few games cannot show a spread, and would set it to zero. So it starts from a usual one, which
# counts for as much as this many parameters that are known exactly.
_USUAL_WEIGHT = 2
_MOST_ROUNDS, _SETTLED = 50, 0.003


class Shrunk(NamedTuple):
    optimum: Optimum
    spread: float  # in log-strength


def shrunk(objective: Objective, name: str, usual_points: float, start: Floats) -> Shrunk:
    posterior, design = objective.posterior, objective.posterior.design
    block, span = next(b for b in design.blocks if b.name == name), design.span[name]
    own = Readout(sparse.eye_array(design.parameters, format="csr")[span])
    size, usual = span.stop - span.start, usual_points / POINTS
    spread, last = usual, None
    for _ in range(_MOST_ROUNDS):
        root = sparse.eye_array(size, format="csr") / (spread * sqrt(objective.prior))
        penalised = posterior.with_block(block._replace(penalty_root=root))
        optimum = objective._replace(posterior=penalised).maximise(start)
        start, found = optimum.parameters, Shrunk(optimum, spread)
        measured = size - optimum.hessian.inverse.variances(own).sum() / spread**2
        squares = start[span] @ start[span] + _USUAL_WEIGHT * usual**2
        step = log(squares / (max(measured, 0) + _USUAL_WEIGHT) / spread**2) / 2
        if abs(step) < _SETTLED:
            break
        # Each round leaves much the same share undone, which the secant makes up at once.
        stretch = 1 if last is None or last[0] == step else last[1] / (last[0] - step)
        last = step, step * float(np.clip(stretch, 0.5, 4))
        spread *= np.exp(last[1])
    return found
