"""The tables that most reduce the expected number of pairs of players in the wrong order.

A greedy Bayesian design (Chaloner and Verdinelli 1995, Statistical Science 10(3)): each pair's
variance is weighted by how likely its order is to be wrong, and each table is chosen to remove
the most of that weighted sum, given the tables before it.
"""

import numpy as np
from scipy.linalg import inv

from placings.rating.forecast import POINTS
from placings.rating.solvers.newton import Estimate
from placings.rating.uncertainty import gap_variances
from placings.support.arrays import Bools, Floats, Ints
from placings.support.sparse import dense, incidence

# What is assumed of a player's distance from the field when the games say nothing about it.
_LEAST_SPREAD = 200 / POINTS
_OPENERS = 8


class Matchmaker:
    """Chooses tables one at a time. Players numbered after those of the fit are newcomers.

    With a `field`, which must be sorted, it knows only those players, by their positions in it.
    """

    def __init__(
        self, fit: Estimate | None, available: Bools, seats: int, field: Ints | None = None
    ) -> None:
        self.available, self.seats = available, seats
        field = np.arange(len(available)) if field is None else field
        known = field[field < (fit.posterior.players if fit else 0)]
        self.strength, self.covariance = _beliefs(fit, known, len(field))
        self.met = _meetings(fit, known, len(field))
        variance = _gaps(self.covariance)
        np.fill_diagonal(variance, 1)
        gap = self.strength[:, None] - self.strength
        self.doubt = np.exp(-(gap**2) / variance / 2) / variance
        np.fill_diagonal(self.doubt, 0)
        self._stakes = np.diag(self.doubt.sum(axis=1)) - self.doubt
        self._leverage = self.covariance @ self._stakes @ self.covariance

    def best_table(self, seated: list[int], partners: Bools | None) -> Ints:
        """A table that has the `seated` players and, if given, at least one of `partners`."""
        saturation = 1 + _per_rival(self.seats) * _gaps(self.covariance) * self.seats / 2
        worth = self._allowed(_gaps(self._leverage) / saturation)
        openers = np.argsort(-worth.max(axis=1), kind="stable")[: self.available.sum()]
        starts = [seated] if seated else [[player] for player in openers[:_OPENERS].tolist()]
        return max((self._filled(start, partners, worth) for start in starts), key=self._gain)

    def mixing_table(self, seated: list[int], partners: Bools | None) -> Ints:
        """As `best_table`, but of those who have met least, whatever their ratings.

        Matching by rating alone never retests a gap that luck has widened, so it stretches the
        scale, and the ranges stop covering.
        """
        played = np.where(self.available, np.diag(self.met), np.inf)
        worth = self._allowed(-self.met - played / (2 * self.seats * (1 + self.met.max())))
        return self._filled(seated or [int(np.argmin(played))], partners, worth)

    def assume_played(self, table: Ints, side: Ints) -> None:
        """Shrink the covariance by what the table, on these sides, is expected to show."""
        reach = self.covariance[:, table]
        update = reach @ self._precision(table, side)
        staked = self._stakes @ reach
        cross = self.covariance @ staked - update @ (reach.T @ staked) / 2
        self._leverage -= update @ cross.T + cross @ update.T
        self.covariance -= update @ reach.T
        self.met[np.ix_(table, table)] += 1

    def _allowed(self, worth: Floats) -> Floats:
        worth[~self.available] = worth[:, ~self.available] = -np.inf
        np.fill_diagonal(worth, -np.inf)
        return worth

    def _filled(self, seated: list[int], partners: Bools | None, worth: Floats) -> Ints:
        table = list(seated)
        while len(table) < self.seats:
            added = worth[table].sum(axis=0)
            if partners is not None and not partners[table].any():
                added[~partners] = -np.inf
            table.append(int(np.argmax(added)))
        return np.array(table)

    def _gain(self, table: Ints) -> float:
        precision = self._precision(table, np.arange(len(table)))
        return float((self._leverage[np.ix_(table, table)] * precision).sum())

    def _precision(self, table: Ints, side: Ints) -> Floats:
        sizes = np.bincount(side)
        of_sides = _per_rival(len(sizes)) * (len(sizes) * np.eye(len(sizes)) - 1)
        information = (of_sides / np.outer(sizes, sizes))[np.ix_(side, side)]
        known = self.covariance[np.ix_(table, table)]
        return np.linalg.solve(np.eye(len(table)) + information @ known, information)


def _per_rival(n: int) -> float:
    """The information that a game of `n` equal sides gives on the gap between two of them.

    Every table counts as one of equals: favouring close ones stops lucky gaps being retested.
    """
    return float(n - (1 / np.arange(1, n + 1)).sum()) / (n * (n - 1))


def _gaps(covariance: Floats) -> Floats:
    return gap_variances(covariance, np.diag(covariance), np.diag(covariance))


def _beliefs(fit: Estimate | None, known: Ints, players: int) -> tuple[Floats, Floats]:
    """Log-strengths and their covariance, on one scale for the linked, unlinked and new alike."""
    strength, hessian = np.zeros(players), np.zeros((players, players))
    if fit is not None and len(known):
        fitted, group = fit.ratings / POINTS, fit.scale.group
        centred = fitted - (np.bincount(group, fitted) / np.bincount(group))[group]
        strength[: len(known)] = centred[known]
        hessian[: len(known), : len(known)] = _precision_of_ratings(fit, known)
    spread = max(_LEAST_SPREAD, float(strength.std()))
    return strength, inv(hessian + np.eye(players) / spread**2)


def _precision_of_ratings(fit: Estimate, known: Ints) -> Floats:
    hessian, players = fit.optimum.hessian, len(known)
    if fit.posterior.walk is None and players == fit.posterior.players:
        return dense(hessian.matrix)[:players, :players]
    today, group = fit.scale.readout.matrix[known], fit.scale.group[known]
    centring = np.eye(players) - (group[:, None] == group) / np.bincount(group)[group]
    size, direction = np.linalg.eigh(
        centring @ hessian.inverse.covariances(today, today) @ centring
    )
    kept = size > 1e-9
    precision: Floats = direction[:, kept] / size[kept] @ direction[:, kept].T
    return precision


def _meetings(fit: Estimate | None, known: Ints, players: int) -> Floats:
    """The games that each two have shared, with each one's games on the diagonal."""
    met = np.zeros((players, players))
    if fit is not None:
        a, b = fit.posterior.owner[fit.posterior.pairs].T
        everyone = (fit.posterior.players,) * 2
        shared = incidence(a, b, everyone, fit.posterior.shared_games(fit.counts))
        among_known = met[: len(known), : len(known)]
        among_known += dense((shared + shared.T)[known][:, known])
        np.fill_diagonal(among_known, fit.scale.played[known])
    return met
