"""A Hessian that chooses its solver: Cholesky for small fields, iterative for large ones."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from placings.rating.linalg.cholesky import Cholesky
from placings.rating.linalg.curvature import (
    ITERATE_SOLVES_FROM,
    LOOSE_TOLERANCE,
    MOST_DENSE,
    ROUGH_TOLERANCE,
    Curvature,
    Inverse,
    NotConverged,
    SumOfSquares,
    column_products,
)
from placings.rating.linalg.iterative import Iterative, SparselyFactorised
from placings.support.arrays import Floats
from placings.support.parallel import cached_property

ITERATE_VARIANCES_FROM = 1_500  # parameters
# Variances cost about this much for each entry of H, where a factorisation costs its size cubed.
ITERATIVE_COST = 30_000


class Hessian(Curvature):
    def solve(self, right: Floats, tolerance: float | None = None) -> Floats:
        """H⁻¹ times one right-hand side, or times a column of each of many."""
        # One factorisation serves any number of columns, so more of them favour it.
        columns = right.size // len(right)
        if len(right) >= min(ITERATE_SOLVES_FROM * columns**0.5, MOST_DENSE):
            with suppress(NotConverged):
                return self._iterative.solve(right, tolerance)
        return self._factorised.solve(right)

    @cached_property
    def inverse(self) -> Inverse:
        """The cheapest that works: a long chain of players defeats conjugate gradients."""
        size = len(self.diagonal)
        is_cheaper = size >= ITERATE_VARIANCES_FROM and ITERATIVE_COST * self.matrix.size < size**3
        if is_cheaper or size > MOST_DENSE:
            with suppress(NotConverged):
                # If it is going to fail, a single solve shows that soonest.
                self._iterative.solve(self._iterative.perturbations(range(1)), LOOSE_TOLERANCE)
                _ = self._iterative.low_rank
                return self._iterative
        return self._factorised

    @property
    def has_exact_inverse(self) -> bool:
        return isinstance(self.inverse, Cholesky)

    def borrow_directions(self, similar: "Hessian") -> None:
        """Reuse what the iterative solver of a nearly equal Hessian has found."""
        if type(similar.inverse) is Iterative:
            self._iterative.borrow_directions(similar.inverse)

    @property
    def is_small(self) -> bool:
        """Whether every solve is exact."""
        return len(self.diagonal) < ITERATE_SOLVES_FROM

    def preconditioner(self, dtype: type) -> Callable[[Floats], Floats]:
        """A cheap solve in that precision, which need not be exact."""
        if self._is_nearly_diagonal:
            return partial(np.multiply, self.conditional_variances()[:, None].astype(dtype))
        return self.inverse.preconditioner(dtype)

    @cached_property
    def looseness(self) -> Floats:
        """Roughly each parameter's variance."""
        if self._is_nearly_diagonal:
            return self.conditional_variances()
        return self.inverse.looseness()

    def total_variances(self, sums: Sequence[SumOfSquares]) -> Floats:
        """For each root R, the trace of R H⁻¹ Rᵀ. In a large field, by Hutchinson's estimate."""
        if len(self.diagonal) < ITERATE_SOLVES_FROM:
            return np.array([np.vdot(squares.matrix, self._cholesky.whole) for squares in sums])
        probes = np.hstack([squares.probes for squares in sums])
        traces = column_products(probes, self.solve(probes, ROUGH_TOLERANCE))
        means: Floats = traces.reshape(len(sums), -1).mean(axis=1)
        return means

    def conditional_variances(self) -> Floats:
        """Each parameter's variance, if the other players' strengths were known."""
        return 1 / np.maximum(self.diagonal, 1e-9)

    @property
    def _is_nearly_diagonal(self) -> bool:
        """Whether the diagonal serves well, as in a large field where a prior stops every slide."""
        return not self.is_small and len(self.group) == 0

    @cached_property
    def _cholesky(self) -> Cholesky:
        return Cholesky(self)

    @cached_property
    def _iterative(self) -> Iterative:
        return Iterative(self)

    @cached_property
    def _factorised(self) -> Inverse:
        return self._cholesky if len(self.diagonal) <= MOST_DENSE else SparselyFactorised(self)
