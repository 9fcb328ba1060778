"""Chances for games not yet played.

A rating is shrunk little, so that an outstanding newcomer shows. A forecast should be shrunk as far
as the games support, and allow for what is still unknown. So it has a fit of its own.
"""

from collections.abc import Mapping, Sequence
from math import pi

import numpy as np
from scipy import sparse

from placings.rating.design import PLAYERS
from placings.rating.posterior import Posterior
from placings.rating.shrinkage import shrunk
from placings.rating.solvers.newton import Objective
from placings.rating.uncertainty import gap_variances
from placings.support.arrays import Floats
from placings.support.sparse import incidence

_USUAL_SPREAD = 120  # points, between the players of an arena

Side = Mapping[tuple[str, str], float]  # how much it has of each block's label


class Forecaster:
    """Players are drawn from one normal field, whose spread the games show."""

    def __init__(self, posterior: Posterior) -> None:
        design = posterior.design
        # The field holds every player, so there are no virtual draws, and no group can slide.
        coefficients = posterior.coefficients(posterior.counts, np.zeros(0))
        objective = Objective(posterior, coefficients, 1, np.zeros(0, np.int64))
        fit = shrunk(objective, PLAYERS, _USUAL_SPREAD, np.zeros(design.parameters))
        self._optimum, self._spread = fit
        labels = [(block.name, label) for block in design.blocks for label in block.labels]
        self._row = {label: row for row, label in enumerate(labels)}
        self._readout = sparse.vstack(list(design.readouts.values()), format="csr")

    def first_place_chances(self, sides: Sequence[Side]) -> Floats:
        """An unknown player is a newcomer from the field. Another unknown label has no effect."""
        row = dict.fromkeys(key for side in sides for key in side)
        amounts = np.array([[side.get(key, 0.0) for key in row] for side in sides])
        known = np.array([key in self._row for key in row])
        new = amounts[:, ~known & np.array([block == PLAYERS for block, _ in row])]
        rows = np.array([self._row[key] for key in row if key in self._row], np.int64)
        picked = incidence(np.arange(len(rows)), rows, (len(rows), len(self._row))) @ self._readout
        loads = sparse.csr_array(amounts[:, known]) @ picked

        strength = loads @ self._optimum.parameters
        covariance = self._optimum.hessian.inverse.covariances(loads, loads)
        covariance += self._spread**2 * new @ new.T
        variance = gap_variances(covariance, np.diag(covariance), np.diag(covariance))
        # For two sides this is MacKay's (1992) approximation to the mean of a logistic curve.
        behind = (strength - strength[:, None]) / np.sqrt(1 + pi / 8 * variance)
        chances: Floats = np.exp(-np.logaddexp.reduce(behind, axis=1))
        chances /= chances.sum()
        return chances
