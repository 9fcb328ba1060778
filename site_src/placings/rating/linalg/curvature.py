"""What every linear solver shares: a Hessian's matrix, and what is asked of its inverse.

All the players of a linked group can *slide* up or down as one without changing any chance, so the
Hessian is singular. Right-hand sides must sum to zero over each group, and only figures that such
a slide leaves alone have a variance. `hessian.py` chooses the solver.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from placings.support.arrays import Floats, Ints
from placings.support.sparse import Sparse, adder, dense, gram

ITERATE_SOLVES_FROM = 600  # parameters: from here, conjugate gradients are tried first
MOST_DENSE = 8_000  # parameters: half a gigabyte for each copy of a dense matrix
# For an iterative solve: the size of the residual that is left, over that of the right-hand side.
LOOSE_TOLERANCE = 1e-5
ROUGH_TOLERANCE = 3e-3
_MOST_PROBES = 8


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
    """The sum of the squares of the figures `root @ β`."""

    root: Sparse

    @cached_property
    def matrix(self) -> Sparse | Floats:
        """The M for which the sum is βᵀMβ."""
        square = gram(self.root)
        return dense(square) if square.shape[0] < ITERATE_SOLVES_FROM else square

    @cached_property
    def probes(self) -> Floats:
        """Random vectors with covariance M. The more parameters there are, the fewer it takes."""
        return random_sums(self.root.T, range(min(_MOST_PROBES, 1 + 8_000 // self.root.shape[1])))


class Inverse(Protocol):
    """H⁻¹: the covariance of the parameters."""

    def solve(self, right: Floats, tolerance: float | None = None) -> Floats:
        """Solve for one right-hand side, or for many, given as columns."""

    def preconditioner(self, dtype: type) -> Callable[[Floats], Floats]:
        """A cheap solve, which need not be exact."""

    def looseness(self) -> Floats:
        """Roughly how loose each parameter is, against the best-measured of its group."""

    def parameter_variances(self) -> Floats:
        """The diagonal. With `times`, it gives the variance of a parameter less another figure."""

    def times(self, right: Floats) -> Floats:
        """The product with the same estimate of H⁻¹ as the variances come from."""

    def variances(self, readout: Readout) -> Floats:
        """The variance of each of the readout's figures."""

    def covariances(self, left: Sparse, right: Sparse) -> Floats:
        """left H⁻¹ rightᵀ."""


class Curvature:
    """A Hessian H of a negative log posterior, as the solvers take it.

    `group` is the linked group of each of the leading parameters, which are those that slide.
    `root` gives a sparse R with RᵀR = H, which only large fields need.
    """

    def __init__(
        self, matrix: Sparse | Floats, group: Ints, root: Callable[[], Sparse] | None = None
    ) -> None:
        self.matrix = matrix
        self.group = group
        self.root = root
        self.diagonal: Floats = matrix.diagonal()

    def scaling(self) -> Floats:
        """The diagonal as a column, with 1 for a player who has not played yet and has no row."""
        return np.where(self.diagonal > 0, self.diagonal, 1)[:, None]

    @cached_property
    def best_measured(self) -> Ints:
        """For each group, the parameter that has the largest entry on the diagonal."""
        sliding = self.diagonal[: len(self.group)]
        groups = self.group.max(initial=-1) + 1
        highest = np.full(groups, -np.inf)
        np.maximum.at(highest, self.group, sliding)
        found = np.flatnonzero(sliding == highest[self.group])
        best = np.zeros(groups, np.int64)
        best[self.group[found]] = found
        return best

    def remove_slide(self, right: Floats, weights: Floats) -> None:
        """Change `right` in place, so that each group's entries sum to exactly zero.

        They already do but for rounding, and what rounding leaves would stall a solver.
        """
        sliding = right[: len(self.group)]
        if len(sliding) == 0:
            return
        weights = weights[: len(sliding)]
        excess = (self._group_sums @ sliding) / (self._group_sums @ weights + 1e-30)
        sliding -= weights * (excess[self.group] if len(excess) > 1 else excess)

    @cached_property
    def _group_sums(self) -> Sparse | Floats:
        if self.group.any():
            return adder(self.group, self.group.max() + 1)
        return np.ones((1, len(self.group)), np.float32)


def random_sums(matrix: Sparse, draws: range) -> Floats:
    """For each draw, a sum of the matrix's columns with random signs that the draw fixes."""
    count, sums = matrix.shape[1], []
    for draw in draws:
        words = np.random.PCG64(draw).random_raw(-(-count // 64))
        sums.append(matrix @ (2.0 * np.unpackbits(words.view(np.uint8))[:count] - 1))
    return np.column_stack(sums)


def column_products(a: Floats, b: Floats) -> Floats:
    """The dot product of each column of `a` with the same column of `b`."""
    products: Floats = np.einsum("ij,ij->j", a, b)
    return products


def row_products(a: Floats, b: Floats) -> Floats:
    """The dot product of each row of `a` with the same row of `b`."""
    return column_products(a.T, b.T)
