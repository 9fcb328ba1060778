"""Building sparse matrices."""

from typing import Any

import numpy as np
from scipy import sparse

from placings.support.arrays import Floats, Ints

Sparse = Any  # scipy.sparse publishes no types

_FEW_CELLS = 40_000


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int], values: Any = None) -> Sparse:
    """A sparse matrix with `values`, by default ones, summed at the given positions."""
    values = np.ones(len(rows)) if values is None else values
    return sparse.csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape)


def presence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    """A single-precision matrix with 1 at the given positions, however often they are given."""
    matrix = incidence(rows, columns, shape, np.ones(len(rows), np.float32))
    matrix.data[:] = 1
    return matrix


def adder(target: Ints, targets: int) -> Sparse:
    """A matrix that sums rows into their targets. It leaves single precision single."""
    ones = np.ones(target.size, np.float32)
    return incidence(target.ravel(), np.arange(target.size), (targets, target.size), ones)


def means(offsets: Ints) -> Sparse:
    """A matrix, rows by entries, that averages each row's entries."""
    sizes = np.diff(offsets)
    parts = np.repeat(1 / sizes, sizes), np.arange(offsets[-1]), offsets
    return sparse.csr_array(parts, (len(sizes), offsets[-1]))


def gram(root: Sparse) -> Sparse | Floats:
    """rootᵀroot; an array if the root is so small that sparse bookkeeping costs more than zeros."""
    if max(root.shape[0], root.shape[1]) * root.shape[1] > _FEW_CELLS:
        return sparse.csr_array(root.T @ root)
    whole = root.toarray()
    return whole.T @ whole


def diagonal(values: Floats, columns: int) -> Sparse:
    """A matrix with `values` on its diagonal. This is several times faster than scipy's own."""
    ends = np.arange(len(values) + 1, dtype=np.int32)
    return sparse.csr_array((values, ends[:-1], ends), (len(values), columns))


def dense(matrix: Sparse | Floats) -> Floats:
    """A copy as an array, in LAPACK's order."""
    copy: Floats = matrix.copy("F") if isinstance(matrix, np.ndarray) else matrix.toarray("F")
    return copy
