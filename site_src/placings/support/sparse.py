"""Building sparse matrices."""

from typing import Any

import numpy as np
from scipy import sparse

from placings.support.arrays import Floats, Ints

Sparse = Any  # scipy.sparse publishes no types


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int], values: Any = None) -> Sparse:
    """A sparse matrix with `values`, by default ones, summed at the given positions."""
    values = np.ones(len(rows)) if values is None else values
    return sparse.csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape)


def adder(target: Ints, targets: int) -> Sparse:
    """Sums rows into their targets, and leaves single precision single."""
    ones = np.ones(target.size, np.float32)
    return incidence(target.ravel(), np.arange(target.size), (targets, target.size), ones)


def means(offsets: Ints) -> Sparse:
    """(rows, entries): averages each row's entries."""
    sizes = np.diff(offsets)
    parts = np.repeat(1 / sizes, sizes), np.arange(offsets[-1]), offsets
    return sparse.csr_array(parts, (len(sizes), offsets[-1]))


def dense(matrix: Sparse | Floats) -> Floats:
    """A copy as an array, in LAPACK's order."""
    copy: Floats = matrix.copy("F") if isinstance(matrix, np.ndarray) else matrix.toarray("F")
    return copy
