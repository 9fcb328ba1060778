"""Linear algebra for walks. A player's nodes are a chain, whose own block of H is tridiagonal."""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from placings.rating.linalg.curvature import Inverse, NotConverged, column_products
from placings.rating.linalg.hessian import Hessian
from placings.rating.linalg.iterative import Iterative, loosest
from placings.support.arrays import Floats, Ints, offsets_of, row_of_entry, spans
from placings.support.parallel import cached_property
from placings.support.sparse import Sparse, adder, dense, incidence

# In parameters. Chains precondition well, so iterating pays sooner than it does without them.
ITERATE_SOLVES_FROM = 300
ITERATE_VARIANCES_FROM = 1_200


class ChainedHessian(Hessian):
    """The Hessian of a model with a drift."""

    def __init__(self, hessian: Hessian, offsets: Ints, coarse: "Coarse") -> None:
        """Chain `c` has the parameters `offsets[c]:offsets[c + 1]`. Those after stand alone."""
        super().__init__(hessian.matrix, hessian.group, hessian.root)
        self.offsets = np.append(offsets, np.arange(offsets[-1], len(self.diagonal)) + 1)
        self.coarse = coarse

    @property
    def is_small(self) -> bool:
        return len(self.diagonal) < ITERATE_SOLVES_FROM

    def solve(self, right: Floats, tolerance: float | None = None) -> Floats:
        if self.is_small:
            return self._cholesky.solve(right)
        return _ChainedIterative(self).solve(right, tolerance)

    @cached_property
    def inverse(self) -> Inverse:
        return (
            self._cholesky
            if len(self.diagonal) < ITERATE_VARIANCES_FROM
            else _ChainedIterative(self)
        )

    def conditional_variances(self) -> Floats:
        return self.chains.diagonal()

    @cached_property
    def chains(self) -> "Chains":
        return Chains(self)


class Chains:
    """The inverse of every chain's own block: its covariance, were all the others known."""

    def __init__(self, hessian: ChainedHessian) -> None:
        self._offsets, self._diagonal = hessian.offsets, hessian.diagonal.copy()
        self._link = hessian.matrix.diagonal(1).copy()
        self._link[self._offsets[1:-1] - 1] = 0
        # A chain that has played nobody else could slide as one.
        alone = (
            np.add.reduceat(self._diagonal + 2 * np.append(self._link, 0), self._offsets[:-1])
            < 1e-6
        )
        self._diagonal[self._offsets[:-1][alone]] += 1
        self._pivots, self._factor, failure = lapack.dpttrf(self._diagonal, self._link)
        if failure:
            raise NotConverged

    def __matmul__(self, right: Floats) -> Floats:
        solved: Floats = lapack.dpttrs(self._pivots, self._factor, right)[0]
        return np.ascontiguousarray(solved)

    def diagonal(self) -> Floats:
        """The inverse's diagonal, from the pivots of a factorisation in each direction."""
        backward = lapack.dpttrf(self._diagonal[::-1], self._link[::-1])[0][::-1]
        variances: Floats = 1 / (self._pivots + backward - self._diagonal)
        return variances

    def after(self, matrix: Sparse) -> Sparse:
        """`matrix` times the inverse. One solve serves a column in each chain."""
        columns = np.unique(matrix.indices)
        chain = np.searchsorted(self._offsets, columns, "right") - 1
        turn = np.arange(len(columns)) - np.searchsorted(chain, chain)
        solved = self @ incidence(columns, turn, (len(self._diagonal), turn.max() + 1)).toarray()
        sizes = np.diff(self._offsets)[chain]
        nodes = spans(self._offsets[chain], sizes)
        rows = solved[nodes, np.repeat(turn, sizes)], nodes, offsets_of(sizes)
        return matrix[:, columns] @ sparse.csr_array(rows, (len(columns), len(self._diagonal)))


class Coarse:
    """An exact solve within a few `moves` of the nodes, which no chain can see alone.

    It is the second level of the preconditioner: Nicolaides (1987), SIAM J. Numer. Anal. 24(2).
    """

    def __init__(self, hessian: Hessian, moves: Sparse) -> None:
        self._matrix, self._moves, self._sums = hessian.matrix, moves, moves.T

    def add(self, right: Floats, to: Floats) -> None:
        """Add the coarse solution for `right` to the array `to`."""
        nodes = self._moves.shape[0]
        to[:nodes] += self._moves @ (self._inverse @ (self._sums @ right[:nodes]))

    @cached_property
    def _inverse(self) -> Floats:
        nodes = self._moves.shape[0]
        of_nodes = self._matrix if self._matrix.shape[0] == nodes else self._matrix[:nodes, :nodes]
        matrix = dense(self._sums @ (of_nodes @ self._moves))
        # Together they may make a slide, and an era may have no games.
        return np.linalg.pinv(matrix, 1e-6, hermitian=True)


class _ChainedIterative(Iterative):
    """An iterative solver whose preconditioner, P, is `Chains`.

    That is dense within each chain, and so is applied but never formed.
    """

    # There is no factorisation to fall back on.
    patience = 20
    _factorising_cost = np.inf
    tolerance = 1e-4
    draws = 96
    at_once = 8

    def __init__(self, hessian: ChainedHessian) -> None:
        super().__init__(hessian)
        self._preconditioner, self._coarse = hessian.chains, hessian.coarse
        self._offsets = hessian.offsets

    def _preconditioned(self, right: Floats) -> Floats:
        solved: Floats = self._preconditioner @ right
        self._coarse.add(right, solved)
        return solved

    def looseness(self) -> Floats:
        return self.parameter_variances()

    def parameter_variances(self) -> Floats:
        rest = self.low_rank.T
        variances: Floats = self._preconditioner.diagonal() + column_products(rest, rest)
        return variances

    def times(self, right: Floats) -> Floats:
        near = self._preconditioner @ right
        local = 2 * near - self._preconditioner @ (self._matrix @ near)
        product: Floats = local + self.low_rank @ (self.low_rank.T @ right)
        return product

    def local(self, left: Sparse, right: Sparse) -> Sparse:
        after_left, after_right = (
            self._preconditioner.after(left),
            self._preconditioner.after(right),
        )
        return 2 * (left @ after_right.T) - after_left @ self._matrix @ after_right.T

    def _solve_less_preconditioned(self, noise: Floats) -> Floats:
        """One at a time, since a single column stays in the cache."""
        solve = super()._solve_less_preconditioned
        return np.hstack([solve(column[:, None]) for column in noise.T.copy()])

    @cached_property
    def _loosest(self) -> Floats:
        """Sought only among moves of whole chains, which are far quicker to solve for."""
        chain, group = row_of_entry(self._offsets), self._hessian.group
        sums, firsts = adder(chain, len(self._offsets) - 1), self._offsets[:-1]
        whole = Hessian(sums @ self._matrix @ sums.T, group[firsts[firsts < len(group)]])
        found: Floats = loosest(whole, whole.solve, sums @ self._loose_noise())[chain]
        return found
