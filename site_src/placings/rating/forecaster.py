"""Chances for games not yet played.

A rating is shrunk little, so that an outstanding newcomer shows. A forecast should be shrunk as far
as the games support, and allow for what is still unknown. So it has a fit of its own.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from placings.rating.design import PLAYERS
from placings.rating.forecast import POINTS, damping
from placings.rating.posterior import Posterior
from placings.rating.shrinkage import Penalty, shrunk
from placings.rating.solvers.newton import Estimate, Objective, Optimum
from placings.rating.uncertainty import gap_variances
from placings.support.arrays import Floats
from placings.support.sparse import Sparse

# Points: between the players of an arena, and between a player and its usual opponents.
_FROM_FIELD, _FROM_OPPONENTS = 170, 120

Side = Mapping[tuple[str, str], float]  # how much it has of each block's label


class _Beliefs(NamedTuple):
    optimum: Optimum
    damping: float  # as in `Shrunk`
    newcomer: Sparse  # (1, parameters): its expected strength
    of_newcomer: float  # the variance about that


class Forecaster:
    def __init__(self, full: Estimate) -> None:
        design, walk = full.posterior.design, full.posterior.walk
        labels = [(block.name, label) for block in design.blocks for label in block.labels]
        self._row = {label: row for row, label in enumerate(labels)}
        self._readout = sparse.vstack(list(design.readouts.values()), format="csr")
        self._beliefs = _of_a_walk(full) if walk else _shrunk_twice(full.posterior)
        self._yearly = np.zeros(len(labels))
        if walk:
            self._yearly[: len(walk.drifts)] = walk.drifts * (walk.drift / POINTS) ** 2

    def first_place_chances(self, sides: Sequence[Side], years_ahead: float = 0) -> Floats:
        """An unknown player is a newcomer from the field. Another unknown label has no effect."""
        keys = list(dict.fromkeys(key for side in sides for key in side))
        amounts = np.array([[side.get(key, 0.0) for key in keys] for side in sides])
        rows = np.array([self._row.get(key, -1) for key in keys])
        is_new = (rows < 0) & np.array([block == PLAYERS for block, _ in keys])
        optimum, damped, newcomer, of_newcomer = self._beliefs
        loads = sparse.csr_array(amounts[:, rows >= 0]) @ self._readout[rows[rows >= 0]]
        loads += sparse.csr_array(amounts[:, is_new].sum(axis=1)[:, None]) @ newcomer

        unseen = is_new * of_newcomer + (rows >= 0) * self._yearly[rows] * years_ahead
        covariance = optimum.hessian.inverse.covariances(loads, loads)
        covariance = (covariance + amounts * unseen @ amounts.T) / damped
        variance = gap_variances(covariance, np.diag(covariance), np.diag(covariance))
        strength = loads @ optimum.parameters / damped
        behind = (strength - strength[:, None]) * damping(variance)
        chances: Floats = np.exp(-np.logaddexp.reduce(behind, axis=1))
        chances /= chances.sum()
        return chances


def _shrunk_twice(posterior: Posterior) -> _Beliefs:
    """Players are pulled toward the middle of the field and toward their opponents.

    The first suits an arena where anyone meets anyone, and the second one with tiers or regions.
    """
    design, games = posterior.design, posterior.games
    # The penalties hold every player, so there are no virtual draws, and no group can slide.
    coefficients = posterior.coefficients(posterior.counts, np.zeros(0))
    objective = Objective(posterior, coefficients, 1, np.zeros(0, np.int64))
    # A side is a mean, so a player who is to matter as much there needs a wider rating.
    size = np.average(games.sizes / games.sides.sizes, weights=posterior.counts)
    everyone = sparse.eye_array(posterior.players, format="csr")
    one, other = (everyone[players] for players in posterior.pairs.T)
    gaps = (one - other) * np.sqrt(posterior.draws_by_pair(posterior.counts, 1) / 4)[:, None]
    penalties = Penalty(everyone, _FROM_FIELD * size), Penalty(gaps.tocsr(), _FROM_OPPONENTS * size)
    optimum, prior, damped = shrunk(objective, PLAYERS, penalties, np.zeros(design.parameters))
    of_newcomer = prior.total_variances([everyone])[0] / posterior.players
    return _Beliefs(optimum, damped, sparse.csr_array((1, design.parameters)), of_newcomer)


def _of_a_walk(full: Estimate) -> _Beliefs:
    """A walk is already shrunk by a drift that the games chose."""
    main = full.scale.group == 0
    spread = np.var(full.ratings[main] / POINTS) + (_FROM_FIELD / POINTS) ** 2 / main.sum()
    middle = sparse.csr_array(main[None] / main.sum()) @ full.scale.readout.matrix
    return _Beliefs(full.optimum, 1, middle, float(spread))
