"""Array types, and operations on rows that are stored end to end with offsets."""

from collections.abc import Hashable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Label = TypeVar("Label", bound=Hashable)


def offsets_of(sizes: Ints | Sequence[int]) -> Ints:
    """Where each row starts, and then where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def spans(starts: Ints, sizes: Ints) -> Ints:
    """`range(start, start + size)` for each row, end to end."""
    offsets = offsets_of(sizes)
    return np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])


def factorize(values: Sequence[Label]) -> tuple[Ints, list[Label]]:
    """A code for each value, and the distinct values in order of first appearance."""
    code_of = {value: code for code, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(code_of.__getitem__, values), np.int64, len(values)), list(code_of)


def distinct_rows(rows: Ints) -> tuple[Ints, Ints]:
    """One index of each distinct row, in sorted order, and which of those each row equals.

    Entries must not be negative. Packing rows into integers is many times faster than
    `np.unique(axis=0)`.
    """
    keys, bound = np.zeros(len(rows), np.int64), 1
    for column in rows.T:
        base = int(column.max(initial=0)) + 1
        if bound * base >= 2**63:
            keys, bound = np.unique(keys, return_inverse=True)[1], len(rows)
        keys, bound = keys * base + column, bound * base
    distinct, which = np.unique(keys, return_inverse=True)
    example = np.empty(len(distinct), np.int64)
    example[which] = np.arange(len(rows))
    return example, which
