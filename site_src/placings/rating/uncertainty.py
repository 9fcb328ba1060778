"""95% ranges and rank ranges: from the bootstrap, and never narrower than the Hessian gives."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse

from placings.rating.forecast import POINTS, Z95
from placings.rating.linalg.curvature import Readout
from placings.rating.resampling import Resampler, Sandwich
from placings.rating.solvers.batch import Refitter
from placings.rating.solvers.newton import FOR_RANGES, Estimate
from placings.support.arrays import Bools, Floats, Ints
from placings.support.parallel import single_threaded_blas

_REFIT_POINTS = 0.5  # how close each refit of the bootstrap gets to its optimum
_PLAYERS_AT_ONCE = 500
MOST_COMPARED = 5_000  # players: past this, rank ranges do not compare every pair
_BANDS = 100
_MOST_GAMES_REFIT, _MOST_PLAYERS_REFIT = 10_000, 1_000
USUAL_REFITS = 1_000
_WEAK_PRIOR = 0.5
_FIXED_BELOW = 0.01  # points of standard error: such a figure sets the scale


class Ranges(NamedTuple):
    """Some figures, each with its 95% range."""

    value: Floats
    low: Floats
    high: Floats

    def take(self, figures: Ints) -> "Ranges":
        return Ranges(self.value[figures], self.low[figures], self.high[figures])


def is_large(full: Estimate) -> bool:
    """Whether the games' dispersion stands in for a bootstrap, unless one is asked for."""
    strengths = len(full.posterior.owner)  # one for each player, or version
    return full.counts.sum() > _MOST_GAMES_REFIT or strengths > _MOST_PLAYERS_REFIT


def bootstrap(refitter: Refitter, refits: int) -> Floats:
    """(parameters, refits): how far each resample's fit is from the full one."""
    tally, optimum = refitter.posterior.tally, refitter.full.optimum.parameters[:, None]
    if refits == 0:
        return optimum[:, :0]
    resampler = Resampler(tally.count, tally.nameless_order)

    def solve(batch: range) -> Floats:
        return refitter.solve(resampler.bootstrap(batch), _REFIT_POINTS) - optimum

    return refitter.in_batches(solve, refits, "Resampling")


class Widening(NamedTuple):
    """What a fit's own errors leave out: that its prior may be too strong, and clusters."""

    shift: Floats  # to where a weaker prior puts each figure
    variance: Floats  # to add to each figure's

    def take(self, figures: Ints) -> "Widening":
        return Widening(self.shift[figures], self.variance[figures])


def widening_of(full: Estimate, design_effect: Floats) -> Widening:
    """The widening of each rating. Clusters multiply a variance by `design_effect`."""
    loose = full.with_prior(_WEAK_PRIOR, FOR_RANGES) if full.prior > _WEAK_PRIOR else full
    if loose is full or not full.posterior.walk or full.optimum.hessian.has_exact_inverse:
        variance = loose.errors**2
    else:  # in proportion to the player's own, which spares a long walk a second inversion
        before, after = (fit.optimum.hessian.conditional_variances() for fit in (full, loose))
        variance = full.errors**2 * (full.scale.readout.matrix @ (after / before))
    variance = np.maximum(variance, design_effect * full.errors**2)
    return Widening(loose.ratings - full.ratings, np.maximum(variance - full.errors**2, 0))


def ranges(
    value: Floats,
    errors: Floats,
    deviations: Floats | None = None,
    widening: Widening | None = None,
) -> Ranges:
    """The range of each figure: the widest that its errors, refits and widening give.

    `deviations` are (figures, refits). No side comes out over twice as long as the other.
    """
    down = up = Z95 * errors
    if deviations is not None and deviations.size:
        # Sorting first is faster than the partitions of `percentile` alone.
        low, high = np.percentile(np.sort(deviations), [2.5, 97.5], axis=1)
        down, up = np.maximum(down, -low), np.maximum(up, high)
        down, up = np.minimum(down, 2 * up), np.minimum(up, 2 * down)
    if widening:
        is_free = errors > _FIXED_BELOW
        reach = Z95 * np.sqrt(errors**2 + widening.variance)
        down = np.maximum(down, is_free * (reach - widening.shift))
        up = np.maximum(up, is_free * (reach + widening.shift))
        down, up = np.maximum(down, up / 2), np.maximum(up, down / 2)
    return Ranges(value, value - down, value + up)


@dataclass(frozen=True, eq=False)
class Gaps:
    """The differences between players' ratings, which do not depend on the anchor."""

    estimate: Estimate
    deviations: Floats  # (players, refits)
    by_cluster: Sandwich  # of the ratings
    dispersion: Floats  # (players,) at least 1

    @single_threaded_blas()
    def errors(self, players: Ints, others: Ints) -> Floats:
        """(players, others): the largest of the standard errors; NaN if they are not linked."""
        scale, inverse = self.estimate.scale, self.estimate.optimum.hessian.inverse
        shared = inverse.covariances(scale.readout.matrix[players], scale.readout.matrix[others])
        variance = gap_variances(shared, self._variances[players], self._variances[others])
        variance *= POINTS**2
        root, share = self.by_cluster
        by_cluster = share * variance + _gap_variances_of(root, players, others) if root.size else 0
        variance *= np.maximum.outer(self.dispersion[players], self.dispersion[others])
        np.maximum(variance, by_cluster, out=variance)
        if self.deviations.shape[1] > 1:
            np.maximum(variance, _gap_variances_of(self._centred, players, others), out=variance)
        variance[players[:, None] == others] = 0
        variance[scale.group[players, None] != scale.group[others]] = np.nan
        return np.sqrt(np.maximum(variance, 0, out=variance), out=variance)

    @cached_property
    def design_effect(self) -> Floats:
        """(players,): a rating's variance by cluster or by dispersion, over the Hessian's."""
        variance = np.maximum(self.estimate.errors, _FIXED_BELOW) ** 2
        effect: Floats = self.by_cluster.variances(variance) / variance
        return np.maximum(effect, self.dispersion)

    def clearly_ahead(self, players: Ints, others: Ints) -> Bools:
        """(players, others): whether the gap is above zero at 95%."""
        ratings = self.estimate.ratings
        return ratings[players, None] - ratings[others] > Z95 * self.errors(players, others)

    def rank_ranges(self, ranked: Ints) -> tuple[Ints, Ints]:
        """The best and the worst rank that each of the `ranked` players could hold."""
        if len(ranked) > MOST_COMPARED:
            return _banded_rank_ranges(self.estimate.ratings[ranked], self._from_mean(ranked))
        best, worst = np.ones(len(ranked), np.int64), np.full(len(ranked), len(ranked))
        order = np.argsort(-self.estimate.ratings[ranked])
        for start in range(0, len(ranked), _PLAYERS_AT_ONCE):
            upper, lower = order[start : start + _PLAYERS_AT_ONCE], order[start:]
            ahead = self.clearly_ahead(ranked[upper], ranked[lower])
            best[lower] += ahead.sum(axis=0)
            worst[upper] -= ahead.sum(axis=1)
        return best, worst

    def _from_mean(self, players: Ints) -> Floats:
        """The variance of each one's distance from their mean, which no loose anchor widens."""
        readout = self.estimate.scale.readout.matrix[players]
        inverse = self.estimate.optimum.hessian.inverse
        mean = sparse.csr_array(readout.mean(axis=0)[None])
        variances = inverse.variances(Readout(readout, mean, np.zeros_like(players)))
        widened: Floats = POINTS**2 * variances * self.design_effect[players]
        return widened

    @cached_property
    def _variances(self) -> Floats:
        uncentred = Readout(self.estimate.scale.readout.matrix)
        return self.estimate.optimum.hessian.inverse.variances(uncentred)

    @cached_property
    def _centred(self) -> Floats:
        """The ratings' covariance over the refits is this times its transpose."""
        centred: Floats = self.deviations - self.deviations.mean(axis=1)[:, None]
        return centred / sqrt(centred.shape[1] - 1)


def _banded_rank_ranges(ratings: Floats, variances: Floats) -> tuple[Ints, Ints]:
    """Rank ranges for a very large field, as if the ratings were independent.

    Each rival's variance is rounded up to that of its band, so a band can be searched at once.
    """
    best, worst = np.ones(len(ratings), np.int64), np.full(len(ratings), len(ratings))
    for band in np.array_split(np.argsort(variances), _BANDS):
        rivals, reach = np.sort(ratings[band]), Z95 * np.sqrt(variances + variances[band[-1]])
        best += len(rivals) - np.searchsorted(rivals, ratings + reach, "right")
        worst -= np.searchsorted(rivals, ratings - reach)
    return best, worst


def _gap_variances_of(root: Floats, rows: Ints, columns: Ints) -> Floats:
    """`gap_variances` for a covariance that is `root` times its transpose."""
    left, right = root[rows], root[columns]
    variances = (np.einsum("ij,ij->i", side, side) for side in (left, right))
    return gap_variances(left @ right.T, *variances)


def gap_variances(covariances: Floats, of_rows: Floats, of_columns: Floats) -> Floats:
    """The variance of each row's figure less each column's."""
    variances = -2 * covariances
    variances += of_rows[:, None]
    variances += of_columns
    return variances
