"""A column as its distinct values and a code for each cell, so that a value is parsed only once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from placings.support.arrays import Bools, Ints, distinct_rows, factorize, offsets_of, spans


@dataclass(frozen=True)
class Cells:
    codes: Ints
    values: list[Any]

    @classmethod
    def of(cls, cells: Sequence[Any]) -> "Cells":
        try:
            codes, values = factorize(cells)
        except TypeError:
            return cls.uncoded(cells)
        # True equals 1, but only one of them is a number.
        if not {0, 1}.isdisjoint(values):
            kinds = set(map(type, cells))
            if bool in kinds and not kinds <= {bool, str, type(None)}:
                return cls.uncoded(cells)
        return cls(codes, values)

    @classmethod
    def uncoded(cls, cells: Sequence[Any]) -> "Cells":
        return cls(np.arange(len(cells)), list(cells))

    @classmethod
    def filled(cls, value: Any, length: int) -> "Cells":
        return cls(np.zeros(length, np.int64), [value])

    @classmethod
    def counting(cls, numbers: Ints) -> "Cells":
        """Whole numbers from 0 up."""
        return cls(numbers, list(range(numbers.max(initial=-1) + 1)))

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        if len(parts) == 1:
            return parts[0]
        starts = offsets_of([len(part.values) for part in parts])
        codes = np.concatenate([p.codes + start for p, start in zip(parts, starts, strict=False)])
        cells = cls(codes, list(chain.from_iterable(part.values for part in parts)))
        # Ids and scores hardly repeat, and merging them would cost more than it saves.
        return cells.merged() if 2 * len(cells.values) < len(codes) else cells

    @classmethod
    def interleaved(cls, columns: Sequence["Cells"]) -> "Cells":
        """One cell from each column in turn."""
        cells = cls.joined(columns)
        return cls(cells.codes.reshape(len(columns), -1).T.ravel(), cells.values)

    @classmethod
    def zipped(cls, columns: Sequence["Cells"]) -> "Cells":
        """A tuple for each row."""
        rows, codes = distinct_rows(np.column_stack([cells.codes for cells in columns]))
        return cls(codes, list(zip(*(cells.take(rows).tolist() for cells in columns), strict=True)))

    def __getitem__(self, index: int | np.integer[Any]) -> Any:
        return self.values[self.codes[index]]

    def merged(self) -> "Cells":
        """The same cells, with one code for equal values."""
        distinct = Cells.of(self.values)
        return Cells(distinct.codes[self.codes], distinct.values)

    def compact(self) -> "Cells":
        """The same cells, without the values that none of them has."""
        used, codes = np.unique(self.codes, return_inverse=True)
        return Cells(codes, [self.values[code] for code in used.tolist()])

    def take(self, indices: Ints | Bools) -> "Cells":
        return Cells(self.codes[indices], self.values)

    def map(self, function: Callable[[Any], Any]) -> "Cells":
        return Cells(self.codes, list(map(function, self.values)))

    def where(self, test: Callable[[Any], Any]) -> Bools:
        return self.map(test).array(np.bool_)

    def equal_to(self, text: str) -> Bools:
        return self.where(lambda cell: isinstance(cell, str) and cell == text)

    def given(self) -> Bools:
        return self.where(lambda value: value is not None)

    def otherwise(self, other: "Cells") -> "Cells":
        """These cells, and the other's where these have no value."""
        codes = np.where(self.given(), self.codes, other.codes + len(self.values))
        return Cells(codes, self.values + other.values)

    def without(self, emptied: Bools) -> "Cells":
        return Cells(np.where(emptied, len(self.values), self.codes), [*self.values, None])

    def filled_down(self, given: Bools) -> "Cells":
        """Each cell that is not `given` repeats the last one above it that is."""
        return self.take(np.maximum.accumulate(np.where(given, np.arange(len(given)), 0)))

    def tolist(self) -> list[Any]:
        cells: list[Any] = self.array().tolist()
        return cells

    def array(self, dtype: DTypeLike = object) -> NDArray[Any]:
        if dtype is object:
            return np.fromiter(self.values, object, len(self.values))[self.codes]
        return np.array(self.values, dtype)[self.codes]


def occurrences(codes: Ints) -> Ints:
    """For each code, how many times it has come before."""
    counts, nth = np.bincount(codes), np.empty(len(codes), np.int64)
    nth[np.argsort(codes, kind="stable")] = spans(np.zeros_like(counts), counts)
    return nth
