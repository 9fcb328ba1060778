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
from placings.support.sparse import dense

# What is assumed of a player's distance from the field when the games say nothing about it.
_LEAST_SPREAD = 200 / POINTS
_OPENERS = 8


class Matchmaker:
    """Players after those of the fit are newcomers."""

    def __init__(self, fit: Estimate | None, available: Bools, seats: int) -> None:
        self.available, self.seats = available, seats
        self.strength, self.covariance = _beliefs(fit, len(available))
        self.met = _meetings(fit, len(available))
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
    """An order of n equals tells each n - (1 + 1/2 + ... + 1/n) over n, shared among its rivals.

    Every table counts as one of equals: favouring close ones stops lucky gaps being retested.
    """
    return float(n - (1 / np.arange(1, n + 1)).sum()) / (n * (n - 1))


def _gaps(covariance: Floats) -> Floats:
    return gap_variances(covariance, np.diag(covariance), np.diag(covariance))


def _beliefs(fit: Estimate | None, players: int) -> tuple[Floats, Floats]:
    """Log-strengths and their covariance, on one scale for the linked, unlinked and new alike."""
    strength, hessian = np.zeros(players), np.zeros((players, players))
    if fit is not None:
        known, group = fit.posterior.players, fit.scale.group
        fitted = fit.ratings / POINTS
        strength[:known] = fitted - (np.bincount(group, fitted) / np.bincount(group))[group]
        hessian[:known, :known] = dense(fit.optimum.hessian.matrix)[:known, :known]
    spread = max(_LEAST_SPREAD, float(strength.std()))
    return strength, inv(hessian + np.eye(players) / spread**2)


def _meetings(fit: Estimate | None, players: int) -> Floats:
    """The games that each two have shared, with each one's games on the diagonal."""
    met = np.zeros((players, players))
    if fit is not None:
        a, b = fit.posterior.pairs.T
        met[a, b] = met[b, a] = fit.posterior.shared_games(fit.counts)
        known = np.arange(fit.posterior.players)
        met[known, known] = fit.scale.played
    return met
