"""Array types, and operations on rows that are stored end to end with offsets."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Label = TypeVar("Label", bound=Hashable)

_SHORT_ROW = 4  # equal rows up to this long are several times faster to reduce as columns
_TABLE_PER_ROW = 4  # possible keys: up to here, marking them off is faster than sorting


def offsets_of(sizes: NDArray[Any] | Sequence[int]) -> Ints:
    """Where each row starts, and then where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def spans(starts: Ints, sizes: Ints) -> Ints:
    """`range(start, start + size)` for each row, end to end."""
    offsets = offsets_of(sizes)
    return np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])


def row_of_entry(offsets: Ints) -> Ints:
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def pairs_within(offsets: Ints) -> tuple[Ints, Ints]:
    """Every two entries that share a row, the earlier one first."""
    entries = np.arange(offsets[-1])
    later = np.repeat(offsets[1:], np.diff(offsets)) - entries - 1
    return np.repeat(entries, later), spans(entries + 1, later)


def reduced_within(reduce: np.ufunc, values: NDArray[Any], offsets: Ints) -> NDArray[Any]:
    """Reduce each row to one value, as by `np.maximum`. No row may be empty."""
    rows, size = len(offsets) - 1, int(offsets[:2][-1])
    if 0 < size <= _SHORT_ROW and rows * size == len(values) and (np.diff(offsets) == size).all():
        reduced: NDArray[Any] = reduce.reduce(values.reshape(rows, size).T.copy())
        return reduced
    return reduce.reduceat(values, offsets[:-1])


def sorted_within(values: Ints, offsets: Ints) -> Ints:
    """Each row's values, which must not be negative, in rising order."""
    row_starts = row_of_entry(offsets) * (int(values.max(initial=0)) + 1)
    return np.sort(row_starts + values) - row_starts


def places_within(keys: Sequence[NDArray[Any]], offsets: Ints) -> Ints:
    """Each entry's place in its row (1, 1, 3 for a tie), lowest keys first, first key foremost."""
    row = row_of_entry(offsets)
    codes = [np.unique(key, return_inverse=True)[1] for key in keys if (key != key[:1]).any()]
    _, which = distinct_rows(np.column_stack([row, *codes]))
    return offsets_of(np.bincount(which))[which] - offsets[row] + 1


def scrambled(values: Ints) -> Ints:
    """A hash of each value, by multiplying with wrap-around and folding the high bits down."""
    mixed = (values + 1) * 0x2545F4914F6CDD1D
    mixed ^= mixed >> 29
    return mixed * 0x2545F4914F6CDD1D


def nulled(values: NDArray[Any]) -> list[float | None]:
    """The values as a list, with None for NaN."""
    found: list[float | None] = values.tolist()
    for index in np.flatnonzero(np.isnan(values)).tolist():
        found[index] = None
    return found


def factorize(values: Sequence[Label]) -> tuple[Ints, list[Label]]:
    """A code for each value, and the distinct values in order of first appearance."""
    code_of: dict[Label, int] = defaultdict(count().__next__)
    return np.fromiter(map(code_of.__getitem__, values), np.int64, len(values)), list(code_of)


class Distinct(NamedTuple):
    """The distinct rows of an array, numbered in sorted order."""

    example: Ints  # for each distinct row: the index of one row that equals it
    which: Ints  # for each row: the number of the distinct row that it equals


def distinct_rows(rows: Ints) -> Distinct:
    """Find which rows of a two-dimensional array are equal.

    Entries must not be negative. Packing rows into integers is many times faster than
    `np.unique(axis=0)`.
    """
    keys, bound = np.zeros(len(rows), np.int64), 1
    for column in rows.T:
        lowest = int(column.min(initial=2**62))
        base = int(column.max(initial=lowest)) - lowest + 1
        if bound * base >= 2**63:
            keys, bound = np.unique(keys, return_inverse=True)[1], len(rows)
        keys, bound = keys * base + (column - lowest), bound * base
    if bound <= _TABLE_PER_ROW * len(rows):
        seen = np.zeros(bound, bool)
        seen[keys] = True
        distinct, rank = np.flatnonzero(seen), np.empty(bound, np.int64)
        rank[distinct] = np.arange(len(distinct))
        which = rank[keys]
    else:
        distinct, which = np.unique(keys, return_inverse=True)
    example = np.empty(len(distinct), np.int64)
    example[which] = np.arange(len(rows))
    return Distinct(example, which)


def distinct_ragged_rows(values: Ints, offsets: Ints) -> Distinct:
    """`distinct_rows` for rows of different lengths, which sort by length first."""
    sizes = np.diff(offsets)
    examples, which = [np.zeros(0, np.int64)], np.empty(len(sizes), np.int64)
    for size in np.flatnonzero(np.bincount(sizes)):
        rows = np.flatnonzero(sizes == size)
        example, local = distinct_rows(values[offsets[rows] + np.arange(size)[:, None]].T)
        which[rows] = local + sum(map(len, examples))
        examples.append(rows[example])
    return Distinct(np.concatenate(examples), which)
