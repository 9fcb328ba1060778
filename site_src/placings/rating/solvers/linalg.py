"""Solves and variances from a Hessian: by Cholesky for small fields, iteratively for large ones.

A linked group can slide as one, so the Hessian is singular. Right-hand sides must sum to zero over
each group, and only figures that such a slide leaves alone have a variance.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Protocol

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.csgraph import reverse_cuthill_mckee

from placings.support.arrays import Floats, Ints
from placings.support.parallel import in_parallel
from placings.support.sparse import Sparse, adder, dense, gram, incidence

# From this many parameters, conjugate gradients are tried first: for one solve, and for variances.
ITERATE_SOLVES_FROM, ITERATE_VARIANCES_FROM = 600, 1_500
MOST_DENSE = 8_000  # parameters: half a gigabyte for each copy
# Variances cost about this much for each entry of H, where a factorisation costs its size cubed.
ITERATIVE_COST = 30_000
MOST_ITERATIONS = 150
LOOSE_DIRECTIONS = 32
_SMALL_GROUP, _PROBES = 64, 8
LOOSE_TOLERANCE, ROUGH_TOLERANCE = 1e-5, 3e-3


class NotConverged(Exception):
    """There is no optimum, or it was not reached."""


@dataclass(frozen=True, eq=False)
class Readout:
    """Published figures from the parameters: `matrix @ β`, each less the `zero` of its `group`."""

    matrix: Sparse  # (figures, parameters)
    zero: Sparse = None  # (groups, parameters)
    group: Ints | None = None

    def __matmul__(self, parameters: Floats) -> Floats:
        figures: Floats = self.matrix @ parameters
        if self.zero is not None:
            figures -= (self.zero @ parameters)[self.group]
        return figures


@dataclass(frozen=True, eq=False)
class SumOfSquares:
    """Of the figures `root @ β`."""

    root: Sparse

    @cached_property
    def matrix(self) -> Sparse | Floats:
        square = gram(self.root)
        return dense(square) if square.shape[0] < ITERATE_SOLVES_FROM else square

    @cached_property
    def probes(self) -> Floats:
        """The more parameters a probe sums over, the fewer probes it takes."""
        return random_sums(self.root.T, range(min(_PROBES, 1 + 8_000 // self.root.shape[1])))


class Inverse(Protocol):
    """H⁻¹: the covariance of the parameters."""

    def solve(self, right: Floats, tolerance: float | None = None) -> Floats:
        """For one right-hand side, or a column of each of many."""

    def preconditioner(self, dtype: type) -> Callable[[Floats], Floats]:
        """A cheap solve, which need not be exact."""

    def diagonal(self) -> Floats:
        """Roughly how loose each parameter is, against the best-measured of its group."""

    def own_variances(self) -> Floats:
        """The diagonal. With `times`, it gives the variance of a parameter less another figure."""

    def times(self, right: Floats) -> Floats: ...

    def variances(self, readout: Readout) -> Floats: ...

    def covariances(self, left: Sparse, right: Sparse) -> Floats:
        """left H⁻¹ rightᵀ."""


class Hessian:
    """Of a negative log posterior.

    `group` is the linked group of each of the leading parameters, which are those that slide.
    `root` gives a sparse R with RᵀR = H, which only large fields need.
    """

    def __init__(
        self, matrix: Sparse | Floats, group: Ints, root: Callable[[], Sparse] | None = None
    ) -> None:
        self.matrix, self.group, self.root = matrix, group, root
        self.diagonal: Floats = matrix.diagonal()

    def solve(self, right: Floats, tolerance: float | None = None) -> Floats:
        # One factorisation serves any number of right-hand sides.
        if len(right) >= min(ITERATE_SOLVES_FROM * (right.size // len(right)) ** 0.5, MOST_DENSE):
            with suppress(NotConverged):
                return self._iterative.solve(right, tolerance)
        return self._factorised.solve(right)

    @cached_property
    def inverse(self) -> Inverse:
        """A long chain of players defeats conjugate gradients, and is factorised at any size."""
        size = len(self.diagonal)
        is_cheaper = size >= ITERATE_VARIANCES_FROM and ITERATIVE_COST * self.matrix.size < size**3
        if is_cheaper or size > MOST_DENSE:
            with suppress(NotConverged):
                self._iterative.solve(self._iterative.perturbations(range(1)), LOOSE_TOLERANCE)
                _ = self._iterative.low_rank  # the one solve fails soonest, if this is to fail
                return self._iterative
        return self._factorised

    def borrow_directions(self, alike: "Hessian") -> None:
        """The loosest ones, which take as long to find as all the rest of an inverse."""
        if type(inverse := alike.inverse) is Iterative:
            self._iterative._loosest = _orthonormal(self.matrix, inverse._loosest)

    @property
    def is_small(self) -> bool:
        """Whether every solve is exact."""
        return len(self.diagonal) < ITERATE_SOLVES_FROM

    @property
    def is_large_and_pinned(self) -> bool:
        """With every player pulled toward zero, the diagonal serves well for the inverse."""
        return not self.is_small and not len(self.group)

    def preconditioner(self, dtype: type) -> Callable[[Floats], Floats]:
        if self.is_large_and_pinned:
            return partial(np.multiply, self.conditional_variances()[:, None].astype(dtype))
        return self.inverse.preconditioner(dtype)

    @cached_property
    def looseness(self) -> Floats:
        """Roughly each parameter's variance."""
        return self.conditional_variances() if self.is_large_and_pinned else self.inverse.diagonal()

    def total_variances(self, sums: Sequence[SumOfSquares]) -> Floats:
        """For each root R, the trace of R H⁻¹ Rᵀ. In a large field, by Hutchinson's estimate."""
        if len(self.diagonal) < ITERATE_SOLVES_FROM:
            return np.array([np.vdot(own.matrix, self._dense.whole) for own in sums])
        probes = np.hstack([own.probes for own in sums])
        traces = column_products(probes, self.solve(probes, ROUGH_TOLERANCE))
        means: Floats = traces.reshape(len(sums), -1).mean(axis=1)
        return means

    def scaling(self) -> Floats:
        """The diagonal as a column, with 1 for a player who has not played yet and has no row."""
        return np.where(self.diagonal > 0, self.diagonal, 1)[:, None]

    def conditional_variances(self) -> Floats:
        """Of each parameter, were the other players' known."""
        return 1 / np.maximum(self.diagonal, 1e-9)

    @cached_property
    def best_measured(self) -> Ints:
        """One parameter of each group."""
        own, groups = self.diagonal[: len(self.group)], self.group.max(initial=-1) + 1
        highest, best = np.full(groups, -np.inf), np.zeros(groups, np.int64)
        np.maximum.at(highest, self.group, own)
        found = np.flatnonzero(own == highest[self.group])
        best[self.group[found]] = found
        return best

    def remove_slide(self, right: Floats, weights: Floats) -> None:
        """Make each group's entries sum to zero, as they do but for rounding, which would stall."""
        if not len(sliding := right[: len(self.group)]):
            return
        weights = weights[: len(sliding)]
        excess = (self._group_sums @ sliding) / (self._group_sums @ weights + 1e-30)
        sliding -= weights * (excess[self.group] if len(excess) > 1 else excess)

    @cached_property
    def _group_sums(self) -> Sparse | Floats:
        if self.group.any():
            return adder(self.group, self.group.max() + 1)
        return np.ones((1, len(self.group)), np.float32)

    @cached_property
    def _dense(self) -> "Dense":
        return Dense(self)

    @cached_property
    def _iterative(self) -> "Iterative":
        return Iterative(self)

    @cached_property
    def _factorised(self) -> Inverse:
        return self._dense if len(self.diagonal) <= MOST_DENSE else _SparselyFactorised(self)


class Dense:
    """Exact, with each group's best-measured parameter held still."""

    def __init__(self, hessian: Hessian) -> None:
        matrix = dense(hessian.matrix)
        if len(hessian.group):
            held = hessian.best_measured
            matrix[held, held] += np.maximum(hessian.diagonal[held], 1)
        self._factor, failure = lapack.dpotrf(matrix, lower=True, overwrite_a=True)
        if failure:
            raise NotConverged

    def solve(self, right: Floats, tolerance: float | None = None) -> Floats:
        solution: Floats = lapack.dpotrs(self._factor, right, lower=True)[0]
        return solution

    def preconditioner(self, dtype: type) -> Callable[[Floats], Floats]:
        return self.whole.astype(dtype, copy=False).__matmul__

    def diagonal(self) -> Floats:
        return column_products(self._root, self._root)

    own_variances = diagonal

    def times(self, right: Floats) -> Floats:
        return self.solve(right)

    def variances(self, readout: Readout) -> Floats:
        root = readout @ self._root.T
        return _row_products(root, root)

    def covariances(self, left: Sparse, right: Sparse) -> Floats:
        product: Floats = (right @ (left @ self.whole).T).T
        return product

    @cached_property
    def _root(self) -> Floats:
        """The inverse of the factor, which takes half as long as the whole inverse."""
        root: Floats = lapack.dtrtri(self._factor, lower=True)[0]
        return root

    @cached_property
    def whole(self) -> Floats:
        lower = lapack.dlauum(self._root, lower=True)[0]
        inverse: Floats = np.add(lower, lower.T, order="C")
        np.fill_diagonal(inverse, lower.diagonal())
        return inverse


class Iterative:
    """Conjugate gradients with a sparse preconditioner P, and variances from perturbed solves.

    If b has covariance H, then H⁻¹ is 2P − PHP plus the covariance of (H⁻¹ − P)b. The first part
    is sparse, exact and most of a variance, so that few solves estimate the rest well enough.
    """

    patience, tolerance = 1, 1e-8
    draws, at_once = 128, 32

    def __init__(self, hessian: Hessian) -> None:
        # Not the Hessian itself, which holds this: the cycle would keep both in memory.
        self._hessian, self._matrix = copy(hessian), sparse.csr_array(hessian.matrix)
        self._diagonal = hessian.scaling()

    def solve(self, right: Floats, tolerance: float | None = None) -> Floats:
        residual = right.reshape(len(right), -1).astype(float)
        self._hessian.remove_slide(residual, self._diagonal)
        solution, direction = np.zeros_like(residual), self._roughly(residual)
        size = column_products(residual, direction)
        goal = (tolerance or self.tolerance) ** 2 * size
        usual = self.patience * MOST_ITERATIONS
        for done in range(most := usual * (1 if len(right) <= MOST_DENSE else 8)):
            if not (going := ~(size <= goal)).any():
                return solution.reshape(right.shape)
            if done == usual and self._factorising_cost < most * self._matrix.nnz * len(size):
                break
            image = self._matrix @ direction
            length = size / np.where(going, column_products(direction, image), np.inf)
            solution += length * direction
            residual -= length * image
            scaled, last_size = self._roughly(residual), np.where(going, size, np.inf)
            size = column_products(residual, scaled)
            direction = scaled + size / last_size * direction
        raise NotConverged

    def preconditioner(self, dtype: type) -> Callable[[Floats], Floats]:
        """P, and an exact solve in the loosest directions."""
        loose: Floats = self._loosest.astype(dtype)
        near = self._near.astype(dtype)
        return lambda right: near @ right + loose @ (loose.T @ right)

    def diagonal(self) -> Floats:
        own = self.own_variances()
        against_best: Floats = own + own[self._hessian.best_measured[:1]].sum()
        return against_best

    def own_variances(self) -> Floats:
        return self.variances(Readout(sparse.eye_array(len(self._diagonal), format="csr")))

    def times(self, right: Floats) -> Floats:
        product: Floats = self._local @ right + self.low_rank @ (self.low_rank.T @ right)
        return product

    def local(self, left: Sparse, right: Sparse) -> Sparse:
        """left (2P − PHP) rightᵀ."""
        return left @ self._local @ right.T

    def variances(self, readout: Readout) -> Floats:
        exact, rest = self.local(readout.matrix, readout.matrix).diagonal(), readout @ self.low_rank
        if readout.zero is not None:
            assert readout.group is not None
            with_zero = sparse.coo_array(self.local(readout.zero, readout.matrix))
            is_own = with_zero.row == readout.group[with_zero.col]
            exact -= 2 * np.bincount(with_zero.col, with_zero.data * is_own, len(exact))
            exact += self.local(readout.zero, readout.zero).diagonal()[readout.group]
        variances: Floats = np.maximum(exact + _row_products(rest, rest), 0)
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
        """Times its own transpose, the part of H⁻¹ that is not sparse."""
        loose = self._loosest
        image, found = self._matrix @ loose, np.empty((len(loose), self.draws + loose.shape[1]))
        found[:, self.draws :] = loose - self._near @ image

        def draw(first: int) -> None:
            noise = self.perturbations(range(first, first + self.at_once)) / self.draws**0.5
            # The loosest directions are taken exactly, and out of the noise that they swamp.
            noise -= image @ (loose.T @ noise)
            found[:, first : first + self.at_once] = self._beyond_near(noise)

        batches, memory = range(0, self.draws, self.at_once), 64 * self.at_once * len(loose)
        in_parallel(draw, batches, "Finding the ranges", memory)
        return found

    def _beyond_near(self, noise: Floats) -> Floats:
        rest: Floats = self.solve(noise, ROUGH_TOLERANCE) - self._near @ noise
        return rest

    def _roughly(self, right: Floats) -> Floats:
        solved: Floats = self._near @ right
        return solved

    @cached_property
    def _factorising_cost(self) -> float:
        """At most: in products, once it is reordered into a band."""
        order = reverse_cuthill_mckee(self._matrix, symmetric_mode=True)
        position, entries = np.argsort(order), self._matrix.tocoo()
        widths = np.zeros(len(order))
        np.maximum.at(widths, entries.row, (position[entries.row] - position[entries.col]) * 1.0)
        return float(widths @ widths)

    @cached_property
    def _local(self) -> Sparse:
        return sparse.csr_array(2 * self._near - self._near @ self._matrix @ self._near)

    @cached_property
    def _near(self) -> Sparse:
        """P: the inverse of the diagonal, and within each small group the whole inverse."""
        group, scaling = self._hessian.group, 1 / self._diagonal[:, 0]
        sizes, by_group, blocks = np.bincount(group)[group], np.argsort(group, kind="stable"), []
        for size in np.unique(sizes[(sizes > 1) & (sizes <= _SMALL_GROUP)]).tolist():
            members = by_group[sizes[by_group] == size].reshape(-1, size)
            rows, columns = np.repeat(members, size), np.tile(members, size).ravel()
            own = self._matrix[rows, columns].reshape(-1, size, size)
            inverse = np.linalg.pinv(own, 1e-10, hermitian=True).ravel()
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


class _SparselyFactorised(Iterative):
    """For a field too large to hold densely, and so drawn out that its factors are sparse."""

    def __init__(self, hessian: Hessian) -> None:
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


def loosest(hessian: Hessian, solve: Callable[[Floats, float], Floats], noise: Floats) -> Floats:
    """Directions such as those across a weak link, by inverse iteration, with UᵀHU = I."""
    weights = hessian.scaling()
    again = weights * solve(noise, LOOSE_TOLERANCE)
    hessian.remove_slide(again, weights)
    return _orthonormal(hessian.matrix, solve(again, LOOSE_TOLERANCE))


def _orthonormal(matrix: Sparse | Floats, basis: Floats) -> Floats:
    size, direction = np.linalg.eigh(basis.T @ (matrix @ basis))
    kept = size > 1e-10 * size.max()
    orthonormal: Floats = basis @ (direction[:, kept] / np.sqrt(size[kept]))
    return orthonormal


def random_sums(matrix: Sparse, draws: range) -> Floats:
    """Sums of its columns with random signs. Each draw has a stream of its own."""
    count, sums = matrix.shape[1], []
    for draw in draws:
        words = np.random.PCG64(draw).random_raw(-(-count // 64))
        sums.append(matrix @ (2.0 * np.unpackbits(words.view(np.uint8))[:count] - 1))
    return np.column_stack(sums)


def column_products(a: Floats, b: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->j", a, b)
    return products


def _row_products(a: Floats, b: Floats) -> Floats:
    return column_products(a.T, b.T)
