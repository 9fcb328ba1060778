"""Chances for games not yet played.

A rating is shrunk little, so that an outstanding newcomer shows. A forecast should be shrunk as far
as the games support, and allow for what is still unknown. So it has a fit of its own.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from placings.rating.design import PLAYERS
from placings.rating.posterior import Posterior
from placings.rating.shrinkage import Penalty, damping, shrunk
from placings.rating.solvers.newton import Objective
from placings.rating.uncertainty import gap_variances
from placings.support.arrays import Floats
from placings.support.sparse import incidence

# Points: between the players of an arena, and between a player and its usual opponents.
_FROM_FIELD, _FROM_OPPONENTS = 170, 120

Side = Mapping[tuple[str, str], float]  # how much it has of each block's label


class Forecaster:
    """Players are pulled toward the middle of the field and toward their opponents.

    The first suits an arena where anyone meets anyone, and the second one with tiers or regions.
    """

    def __init__(self, posterior: Posterior) -> None:
        design, games = posterior.design, posterior.games
        # The penalties hold every player, so there are no virtual draws, and no group can slide.
        coefficients = posterior.coefficients(posterior.counts, np.zeros(0))
        objective = Objective(posterior, coefficients, 1, np.zeros(0, np.int64))
        # A side is a mean, so a player who is to matter as much there needs a wider rating.
        size = np.average(games.sizes / games.sides.sizes, weights=posterior.counts)
        everyone = sparse.eye_array(posterior.players, format="csr")
        one, other = (everyone[players] for players in posterior.pairs.T)
        gaps = (one - other) * np.sqrt(posterior.draws_by_pair(posterior.counts, 1) / 4)[:, None]
        penalties = (
            Penalty(everyone, _FROM_FIELD * size),
            Penalty(gaps.tocsr(), _FROM_OPPONENTS * size),
        )
        self._fit = shrunk(objective, PLAYERS, penalties, np.zeros(design.parameters))
        self._of_newcomer = self._fit.prior.total_variances([everyone])[0] / posterior.players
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

        optimum, _, damped = self._fit
        covariance = optimum.hessian.inverse.covariances(loads, loads)
        covariance = (covariance + self._of_newcomer * new @ new.T) / damped
        variance = gap_variances(covariance, np.diag(covariance), np.diag(covariance))
        strength = loads @ optimum.parameters / damped
        behind = (strength - strength[:, None]) * damping(variance)
        chances: Floats = np.exp(-np.logaddexp.reduce(behind, axis=1))
        chances /= chances.sum()
        return chances
