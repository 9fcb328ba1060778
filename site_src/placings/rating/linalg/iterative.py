"""Solves and variances from a Hessian that is too large to invert."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from placings.rating.linalg.curvature import (
    LOOSE_TOLERANCE,
    MOST_DENSE,
    ROUGH_TOLERANCE,
    Curvature,
    NotConverged,
    Readout,
    column_products,
    random_sums,
    row_products,
)
from placings.support.arrays import Floats
from placings.support.parallel import in_parallel
from placings.support.sparse import Sparse, incidence

MOST_ITERATIONS = 150
LOOSE_DIRECTIONS = 32
_SMALL_GROUP = 64  # parameters: up to here, a linked group is inverted exactly


class Iterative:
    """Conjugate gradients with a sparse preconditioner P, and variances from perturbed solves.

    If b has covariance H, then H⁻¹ is 2P − PHP plus the covariance of (H⁻¹ − P)b. The first part
    is sparse, exact and most of a variance, so that few solves estimate the rest well enough.
    """

    patience = 1  # the iterations allowed, as a multiple of the usual number
    tolerance = 1e-8
    draws = 128  # perturbed solves behind the variances
    at_once = 32

    def __init__(self, hessian: Curvature) -> None:
        # A copy, since a `Hessian` holds its solver, and the cycle would keep both in memory.
        self._hessian = Curvature(hessian.matrix, hessian.group, hessian.root)
        self._matrix = sparse.csr_array(hessian.matrix)
        self._diagonal = hessian.scaling()

    def borrow_directions(self, similar: "Iterative") -> None:
        """Reuse another's loosest directions, which are half the work of finding variances."""
        self._loosest = _orthonormal(self._hessian.matrix, similar._loosest)

    def solve(self, right: Floats, tolerance: float | None = None) -> Floats:
        residual = right.reshape(len(right), -1).astype(float)
        self._hessian.remove_slide(residual, self._diagonal)
        solution, direction = np.zeros_like(residual), self._preconditioned(residual)
        size = column_products(residual, direction)
        goal = (tolerance or self.tolerance) ** 2 * size
        usual = self.patience * MOST_ITERATIONS
        # With no dense factorisation to fall back on, it is worth going on for longer.
        most = usual if len(right) <= MOST_DENSE else 8 * usual
        for done in range(most):
            going = ~(size <= goal)
            if not going.any():
                return solution.reshape(right.shape)
            if done == usual and self._factorising_cost < most * self._matrix.nnz * len(size):
                break
            image = self._matrix @ direction
            length = size / np.where(going, column_products(direction, image), np.inf)
            solution += length * direction
            residual -= length * image
            scaled, last_size = self._preconditioned(residual), np.where(going, size, np.inf)
            size = column_products(residual, scaled)
            direction = scaled + size / last_size * direction
        raise NotConverged

    def preconditioner(self, dtype: type) -> Callable[[Floats], Floats]:
        """P, and an exact solve in the loosest directions."""
        loose: Floats = self._loosest.astype(dtype)
        near = self._preconditioner.astype(dtype)
        return lambda right: near @ right + loose @ (loose.T @ right)

    def looseness(self) -> Floats:
        variances = self.parameter_variances()
        best_measured = self._hessian.best_measured
        if len(best_measured) == 0:
            return variances
        against_best: Floats = variances + variances[best_measured[0]]
        return against_best

    def parameter_variances(self) -> Floats:
        return self.variances(Readout(sparse.eye_array(len(self._diagonal), format="csr")))

    def times(self, right: Floats) -> Floats:
        product: Floats = self._local @ right + self.low_rank @ (self.low_rank.T @ right)
        return product

    def local(self, left: Sparse, right: Sparse) -> Sparse:
        """left (2P − PHP) rightᵀ."""
        return left @ self._local @ right.T

    def variances(self, readout: Readout) -> Floats:
        exact = self.local(readout.matrix, readout.matrix).diagonal()
        rest = readout @ self.low_rank
        if readout.zero is not None:
            assert readout.group is not None
            with_zero = sparse.coo_array(self.local(readout.zero, readout.matrix))
            is_its_group = with_zero.row == readout.group[with_zero.col]
            exact -= 2 * np.bincount(with_zero.col, with_zero.data * is_its_group, len(exact))
            exact += self.local(readout.zero, readout.zero).diagonal()[readout.group]
        variances: Floats = np.maximum(exact + row_products(rest, rest), 0)
        return variances

    def covariances(self, left: Sparse, right: Sparse) -> Floats:
        product: Floats = (left @ self.low_rank) @ (right @ self.low_rank).T
        product += self.local(left, right).toarray()
        return product

    def perturbations(self, columns: range) -> Floats:
        """Vectors with covariance H."""
        return random_sums(self._root_transposed, columns)

    @cached_property
    def low_rank(self) -> Floats:
        """The part of H⁻¹ that is not sparse is this times its own transpose."""
        loose = self._loosest
        image = self._matrix @ loose
        found = np.empty((len(loose), self.draws + loose.shape[1]))
        found[:, self.draws :] = loose - self._preconditioner @ image

        def draw(first: int) -> None:
            noise = self.perturbations(range(first, first + self.at_once)) / self.draws**0.5
            # The loosest directions are taken exactly, and out of the noise that they swamp.
            noise -= image @ (loose.T @ noise)
            found[:, first : first + self.at_once] = self._solve_less_preconditioned(noise)

        batches, memory = range(0, self.draws, self.at_once), 64 * self.at_once * len(loose)
        in_parallel(draw, batches, "Finding the ranges", memory)
        return found

    def _solve_less_preconditioned(self, noise: Floats) -> Floats:
        """(H⁻¹ − P) times `noise`."""
        rest: Floats = self.solve(noise, ROUGH_TOLERANCE) - self._preconditioner @ noise
        return rest

    def _preconditioned(self, right: Floats) -> Floats:
        solved: Floats = self._preconditioner @ right
        return solved

    @cached_property
    def _factorising_cost(self) -> float:
        """A bound on the multiplications in a sparse factorisation, from the matrix's band."""
        order = reverse_cuthill_mckee(self._matrix, symmetric_mode=True)
        position, entries = np.argsort(order), self._matrix.tocoo()
        widths = np.zeros(len(order))
        np.maximum.at(widths, entries.row, (position[entries.row] - position[entries.col]) * 1.0)
        return float(widths @ widths)

    @cached_property
    def _local(self) -> Sparse:
        return sparse.csr_array(
            2 * self._preconditioner - self._preconditioner @ self._matrix @ self._preconditioner
        )

    @cached_property
    def _preconditioner(self) -> Sparse:
        """P: the inverse of the diagonal, and within each small group the whole inverse."""
        group, scaling = self._hessian.group, 1 / self._diagonal[:, 0]
        sizes = np.bincount(group)[group]
        by_group = np.argsort(group, kind="stable")
        blocks = []
        for size in np.unique(sizes[(sizes > 1) & (sizes <= _SMALL_GROUP)]).tolist():
            members = by_group[sizes[by_group] == size].reshape(-1, size)
            rows, columns = np.repeat(members, size), np.tile(members, size).ravel()
            block = self._matrix[rows, columns].reshape(-1, size, size)
            inverse = np.linalg.pinv(block, 1e-10, hermitian=True).ravel()
            blocks.append(incidence(rows, columns, self._matrix.shape, inverse))
            scaling[members] = 0
        return sum(blocks, sparse.diags_array(scaling, format="csr"))

    @cached_property
    def _loosest(self) -> Floats:
        return loosest(self._hessian, self.solve, self._loose_noise())

    def _loose_noise(self) -> Floats:
        return self.perturbations(range(self.draws, self.draws + LOOSE_DIRECTIONS))

    @cached_property
    def _root_transposed(self) -> Sparse:
        assert self._hessian.root
        return sparse.csr_array(self._hessian.root().T)


class SparselyFactorised(Iterative):
    """Solves by sparse LU, for a large field in chains so long that its factors are sparse."""

    def __init__(self, hessian: Curvature) -> None:
        from scipy.sparse.linalg import splu

        super().__init__(hessian)
        held = np.zeros(len(hessian.diagonal))
        held[hessian.best_measured] = np.maximum(hessian.diagonal[hessian.best_measured], 1)
        matrix = sparse.csc_array(self._matrix + sparse.diags_array(held))
        try:
            self._factors = splu(matrix, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
        except RuntimeError:
            raise NotConverged from None

    def solve(self, right: Floats, tolerance: float | None = None) -> Floats:
        balanced = right.reshape(len(right), -1).astype(float)
        self._hessian.remove_slide(balanced, self._diagonal)
        solution: Floats = self._factors.solve(balanced)
        return solution.reshape(right.shape)


def loosest(hessian: Curvature, solve: Callable[[Floats, float], Floats], noise: Floats) -> Floats:
    """The directions U that the games fix least, such as across a weak link, with UᵀHU = I.

    They are found by two rounds of inverse iteration from `noise`.
    """
    weights = hessian.scaling()
    again = weights * solve(noise, LOOSE_TOLERANCE)
    hessian.remove_slide(again, weights)
    return _orthonormal(hessian.matrix, solve(again, LOOSE_TOLERANCE))


def _orthonormal(matrix: Sparse | Floats, basis: Floats) -> Floats:
    size, direction = np.linalg.eigh(basis.T @ (matrix @ basis))
    kept = size > 1e-10 * size.max()
    orthonormal: Floats = basis @ (direction[:, kept] / np.sqrt(size[kept]))
    return orthonormal
