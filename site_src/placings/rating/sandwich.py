"""Variances where games come in clusters, such as those of one prompt, that go the same way.

This is resampling whole clusters, to first order: the sandwich of Liang and Zeger (1986). A few
clusters show one figure's variance only roughly, so it is moderated by what they show of all the
players, as in Smyth (2004), Statistical Applications in Genetics and Molecular Biology 3(1).
"""

from math import sqrt
from typing import NamedTuple

import numpy as np

from placings.rating.forecast import Z95
from placings.rating.solvers.linalg import random_sums
from placings.rating.solvers.newton import Estimate
from placings.support.arrays import Floats, Ints
from placings.support.sparse import Sparse, adder, incidence

_MOST_COLUMNS = 400  # more clusters than this are mixed at random into this many
# In degrees of freedom: what all the players count for in one figure's variance, and what
# "clusters do not matter" counts for in theirs.
_POOLED_WEIGHT, _INDEPENDENT_WEIGHT = 10, 4


class Sandwich(NamedTuple):
    """The covariance is `root` times its transpose, plus a `share` of the Hessian's."""

    root: Floats  # (figures, any)
    share: float

    def of(self, readout: Sparse) -> "Sandwich":
        return Sandwich(readout @ self.root, self.share)

    def variances(self, by_hessian: Floats) -> Floats:
        variances: Floats = self.share * by_hessian + np.square(self.root).sum(axis=1)
        return variances


def sandwich(full: Estimate, clusters: Ints | None) -> Sandwich:
    """Of the parameters. `clusters` numbers each game's from 0."""
    if clusters is None:
        return Sandwich(full.optimum.parameters[:, None][:, :0], 0)
    from scipy.special import stdtrit  # slow to import, and only clusters need it

    shares = np.bincount(clusters) / len(clusters)
    pulls = _pulls(full, clusters, shares)
    # Kish's effective number, to which a cluster with one game adds next to nothing.
    count, gaps = 1 / float(shares @ shares), max(full.posterior.players - 1, 1)
    pooled_freedom = gaps * (count - 1) + _INDEPENDENT_WEIGHT
    pooled = (gaps * count * _design_effect(full, pulls) + _INDEPENDENT_WEIGHT) / pooled_freedom
    freedom = count - 1 + _POOLED_WEIGHT
    # Student's t widens only what the clusters add, so that one cluster changes nothing.
    widening = (float(stdtrit(min(freedom, pooled_freedom), 0.975)) / Z95) ** 2
    root = sqrt(widening * count / freedom) * full.optimum.hessian.solve(pulls)
    return Sandwich(root, 1 + widening * (pooled * _POOLED_WEIGHT / freedom - 1))


def _pulls(full: Estimate, clusters: Ints, shares: Floats) -> Floats:
    """(parameters, columns): each cluster's gradient, less its share of that of all the games."""
    tally = full.posterior.tally
    members = incidence(tally.which, clusters, (len(tally.count), len(shares)))
    pulls: Sparse = full.game_gradients.T @ members
    total = pulls.sum(axis=1)[:, None]
    if len(shares) <= _MOST_COLUMNS:
        centred: Floats = pulls.toarray() - total * shares
        return centred
    columns = range(_MOST_COLUMNS)
    mixed: Floats = random_sums(pulls, columns) - total * random_sums(shares[None], columns)
    return mixed / sqrt(len(columns))


def _design_effect(full: Estimate, pulls: Floats) -> float:
    """How much the clusters pull on the players, over what independent games would."""
    posterior, owner = full.posterior, full.posterior.owner
    by_player = adder(owner, posterior.players) @ pulls[: len(owner)]
    information = posterior.precisions(full.optimum.likelihood, full.coefficients)
    return float(np.square(by_player).sum() / information.sum())
