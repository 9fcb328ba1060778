"""The exact inverse of a Hessian that is small enough to hold densely."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from placings.rating.linalg.curvature import (
    Curvature,
    NotConverged,
    Readout,
    column_products,
    row_products,
)
from placings.support.arrays import Floats
from placings.support.parallel import cached_property
from placings.support.sparse import Sparse, dense


class Cholesky:
    """An `Inverse`. Holding each group's best-measured parameter still stops its slide."""

    def __init__(self, hessian: Curvature) -> None:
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

    def looseness(self) -> Floats:
        return column_products(self._root, self._root)

    parameter_variances = looseness

    def times(self, right: Floats) -> Floats:
        return self.solve(right)

    def variances(self, readout: Readout) -> Floats:
        root = readout @ self._root.T
        return row_products(root, root)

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
        """The whole inverse, as an array."""
        lower = lapack.dlauum(self._root, lower=True)[0]
        inverse: Floats = np.add(lower, lower.T, order="C")
        np.fill_diagonal(inverse, lower.diagonal())
        return inverse
