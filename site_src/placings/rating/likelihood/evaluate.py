"""The log-likelihood and its derivatives around one set of log-strengths."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from placings.rating.likelihood.terms import Memberships, Terms, TieBatch
from placings.rating.likelihood.ties import integrate
from placings.support.arrays import Floats, Ints
from placings.support.sparse import Sparse, diagonal, incidence

_CACHED_CELLS = 140_000
_SAFE_SPAN = 500  # of log-strengths that one reference can serve without underflow


class Likelihood:
    """The methods take `coefficients`, a value for each row of the terms."""

    def __init__(self, terms: Terms, log_strength: Floats) -> None:
        self.terms, self.log_strength = terms, log_strength
        self._sets: Shares | _FactoredShares
        if np.ptp(log_strength) < _SAFE_SPAN / 2 and terms.memberships:
            self._sets = _FactoredShares(terms.memberships, log_strength)
            self.log_totals = self._sets.log_totals
        else:
            self._sets, self.log_totals = shares_of(terms, log_strength)
        self.ties = [
            (batch, integrate(log_strength[batch.members.T] - self.log_totals[batch.below]))
            for batch in terms.ties
        ]

    def shares(self) -> "Shares":
        """The shares as a matrix. It is large, and so is not kept if they are factored."""
        if isinstance(self._sets, Shares):
            return self._sets
        return shares_of(self.terms, self.log_strength)[0]

    @cached_property
    def values(self) -> Floats:
        """(rows,) the value of each term."""
        chances = [integrals.log_chance for _, integrals in self.ties]
        return np.concatenate([self.log_strength, -self.log_totals, *chances])

    def gradient(self, coefficients: Floats) -> Floats:
        """The gradient of the log-likelihood, by each contestant's log-strength."""
        chosen, expected, sets = self._folded(coefficients)
        gradient: Floats = chosen - expected - self._sets.back(sets)
        return gradient

    def term_gradients(self) -> Sparse:
        """(rows, contestants): the gradient of each term by itself."""
        shares = self.shares().whole()
        blocks = [sparse.eye_array(self.terms.contestants, format="csr"), -shares]
        for batch, integrals in self.ties:
            ties, size = batch.members.shape
            tie, slopes = np.repeat(np.arange(ties), size), integrals.slopes.T
            of_members = incidence(
                tie, batch.members.ravel(), (ties, self.terms.contestants), slopes.ravel()
            )
            blocks.append(of_members - shares[batch.below] * slopes.sum(axis=1)[:, None])
        return sparse.vstack(blocks, format="csr")

    def hessian(self, coefficients: Floats) -> Sparse | Floats:
        """(contestants, contestants): of minus the log-likelihood, as sparse as the terms."""
        terms, shape = self.terms, (self.terms.contestants, self.terms.contestants)
        *_, sets = self._folded(coefficients)
        expected = self._sets.back(sets)
        parts: list[Sparse] = [
            np.diag(expected) if terms.has_dense_hessian else diagonal(expected, len(expected))
        ]
        shares = cache(self.shares)
        for batch, integrals in self.ties:
            second = integrals.second_derivatives() * coefficients[batch.rows, None, None]
            size, by_member = batch.members.shape[1], second.sum(axis=2)
            sets = sets + np.bincount(batch.below, by_member.sum(axis=1), terms.sets)
            member, below = batch.members.ravel(), np.repeat(batch.below, size)
            mixed = incidence(below, member, (terms.sets, terms.contestants), by_member.ravel())
            mixed = shares().back(mixed)
            rows, columns = np.repeat(member, size), np.tile(batch.members, size).ravel()
            parts.append(mixed + mixed.T - incidence(rows, columns, shape, second.ravel()))
        return sum(parts, self._sets.squared(-sets))

    def _folded(self, coefficients: Floats) -> tuple[Floats, Floats | int, Floats]:
        slopes = ((batch, integrals.slopes) for batch, integrals in self.ties)
        return fold_ties(self.terms, coefficients, slopes)


def fold_ties(
    terms: Terms, coefficients: Floats, slopes: Iterable[tuple[TieBatch, Floats]]
) -> tuple[Floats, Floats | int, Floats]:
    """The gradient's three parts, for one column of coefficients or many.

    It is how often each contestant was chosen, less how often that is expected: within its ties,
    and by its share of the sets. The last part is the sets' weights.
    """
    chosen, sets = coefficients[: terms.contestants], coefficients[terms.set_rows]
    expected: Floats | int = 0
    for batch, slope in slopes:
        weight, by_member = coefficients[batch.rows], (-1, *coefficients.shape[1:])
        pulls = slope * weight
        sets = sets + batch.to_sets @ pulls.sum(axis=0)
        chosen = chosen + batch.to_contestants @ np.concatenate([weight] * len(pulls))
        expected += batch.to_contestants @ np.subtract(weight, pulls, out=pulls).reshape(by_member)
    return chosen, expected, sets


def laplacian_root(hessian: Sparse | Floats) -> Sparse:
    """An R with RᵀR = `hessian`: a row for each two contestants whose gap the games measure."""
    edges = sparse.triu(hessian, 1, format="coo")
    edge, root = np.arange(edges.nnz), np.sqrt(np.maximum(-edges.data, 0))
    shape = (edges.nnz, edges.shape[0])
    return incidence(edge, edges.row, shape, root) - incidence(edge, edges.col, shape, root)


class Shares:
    """Each member's share of each set's strength: a matrix of (sets, contestants), in two factors.

    A member is a contestant or a bundle. `direct` is (sets, members), and `unbundle`, if there are
    bundles, is (members, contestants).
    """

    def __init__(self, direct: Sparse | Floats, unbundle: Sparse | None) -> None:
        self.direct, self.unbundle = direct, unbundle

    @cached_property
    def _transposed(self) -> Any:
        return self.direct.T

    def of(self, per_contestant: Floats) -> Floats:
        """Each set's mean of some values, by the shares: (contestants, ...) to (sets, ...)."""
        totals: Floats = self.direct @ (
            per_contestant if self.unbundle is None else self.unbundle @ per_contestant
        )
        return totals

    def back(self, per_set: Any) -> Any:
        """(sets, ...) to (contestants, ...): the transpose of `of`."""
        return self._to_contestants(self._transposed @ per_set)

    def back_over(self, per_set: Floats, per_contestant: Floats) -> Floats:
        """`back(per_set / of(per_contestant))`, for columns of each."""
        blocks: list[tuple[Shares, Floats]] = [(self, per_set)]
        if isinstance(self.direct, np.ndarray):  # by as many sets as stay in the cache
            rows = _CACHED_CELLS // per_set.shape[1]
            parts = (slice(start, start + rows) for start in range(0, len(per_set), rows))
            blocks = [(Shares(self.direct[part], None), per_set[part]) for part in parts]
        found = np.zeros((len(per_contestant), per_set.shape[1]), per_set.dtype)
        for shares, weights in blocks:
            totals = shares.of(per_contestant)
            in_place = totals if totals.shape == weights.shape else None
            found += shares.back(np.divide(weights, totals, out=in_place))
        return found

    def squared(self, per_set: Floats) -> Sparse | Floats:
        """The weighted sum of each set's shares times their transpose."""
        if isinstance(self.direct, np.ndarray):
            product = self._transposed @ (self.direct * per_set[:, None])
        else:
            product = self._transposed.tocsr() @ (sparse.diags_array(per_set) @ self.direct)
        return self._to_contestants(self._to_contestants(product).T)

    def whole(self) -> Sparse:
        direct = sparse.csr_array(self.direct)
        return direct if self.unbundle is None else direct @ self.unbundle

    def converted(self, dtype: Any, presence: bool = False) -> "Shares":
        """A copy in another precision. With `presence`, every share counts as 1."""

        def convert(factor: Sparse | Floats) -> Sparse | Floats:
            return (factor > 0 if presence else factor).astype(dtype)

        unbundle = None if self.unbundle is None else convert(self.unbundle)
        return Shares(convert(self.direct), unbundle)

    def _to_contestants(self, per_member: Any) -> Any:
        return per_member if self.unbundle is None else self.unbundle.T @ per_member


class _FactoredShares:
    """The same shares, each as its member's strength over its set's total.

    No share is ever formed, so each sum is one product with a fixed matrix. The totals are squared,
    so the strengths must be within half of `_SAFE_SPAN`.
    """

    def __init__(self, sets: Memberships, log_strength: Floats) -> None:
        largest = log_strength.max()
        self._sets, self._strength = sets, np.exp(log_strength - largest)
        self._totals: Floats = sets.members @ self._strength
        self.log_totals: Floats = largest + np.log(self._totals)

    def back(self, per_set: Floats) -> Floats:
        summed: Floats = self._strength * (self._sets.members.T @ (per_set / self._totals))
        return summed

    def squared(self, per_set: Floats) -> Sparse:
        members, pairs, first, second = self._sets
        strength, weights = self._strength, per_set / self._totals**2
        starts = np.searchsorted(first, np.arange(len(strength) + 1))
        products = strength[first] * strength[second] * (pairs @ weights)
        upper = sparse.csr_array((products, second, starts), (len(strength), len(strength)))
        return upper + upper.T + diagonal(strength**2 * (members.T @ weights), len(strength))


def shares_of(terms: Terms, log_strength: Floats) -> tuple[Shares, Floats]:
    """The shares, and the log of each set's strength. No strength is large enough to overflow."""
    unbundle = None
    if terms.bundles.size:
        bundles, size = terms.bundles.shape
        members = terms.bundles.ravel()
        within = _softmax(log_strength, members, np.arange(bundles).repeat(size))
        parts = incidence(
            np.repeat(np.arange(bundles), size),
            members,
            (bundles, terms.contestants),
            within.shares,
        )
        unbundle = sparse.vstack(
            [sparse.eye_array(terms.contestants, format="csr"), parts], format="csr"
        )
        log_strength = np.concatenate([log_strength, within.log_totals])
    sets = _softmax(log_strength, terms.members, terms.set_of_member)
    return Shares(terms.matrix(sets.shares), unbundle), sets.log_totals


class _Softmax(NamedTuple):
    shares: Floats
    log_totals: Floats


def _softmax(log_strength: Floats, members: Ints, row: Ints) -> _Softmax:
    """Each member's share of its `row`. The members of a row are side by side."""
    if np.ptp(log_strength) < _SAFE_SPAN:
        largest = log_strength.max()
        relative = np.exp(log_strength - largest)[members]
    else:
        largest = np.maximum.reduceat(
            log_strength[members], np.flatnonzero(np.diff(row, prepend=-1))
        )
        relative = np.exp(log_strength[members] - largest[row])
    totals = np.bincount(row, relative)
    return _Softmax(relative / totals[row], largest + np.log(totals))
