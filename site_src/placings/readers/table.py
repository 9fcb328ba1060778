"""What every format gives: a file's rows or records, to be read a column at a time."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise, repeat
from typing import Any

import numpy as np

from placings.readers.cells import Cells
from placings.readers.vocabulary import AND, members_of, plain
from placings.support.arrays import Ints, offsets_of, spans

AT_ONCE = 4096


@dataclass(eq=False)
class Table:
    keys: Sequence[str]
    load: Callable[[str], Cells]  # called at most once for each key
    lines: Ints
    is_grid: bool = True  # every row has every key, so a key that is not here is not in the file
    # Lists of objects as each row's count and one table of them all, which takes far less memory.
    inner: dict[str, tuple[Ints, "Table"]] = field(default_factory=dict)
    # The first cells of columns that hold decimals, which are costly to load.
    measures: Mapping[str, list[Any]] = field(default_factory=dict)
    _columns: dict[str, Cells] = field(default_factory=dict)

    @classmethod
    def of_records(cls, records: Sequence[dict[Any, Any]], lines: Ints) -> "Table":
        keys = [key for key in dict.fromkeys(chain.from_iterable(records)) if isinstance(key, str)]
        return cls(keys, lambda k: Cells.of(list(map(dict.get, records, repeat(k)))), lines, False)

    @classmethod
    def joined(cls, parts: Sequence["Table"]) -> "Table":
        if len(parts) == 1:
            return parts[0]

        def load(key: str) -> Cells:
            return Cells.joined([part.column(key) for part in parts])

        inner = {}
        for key in set.intersection(*(set(part.inner) for part in parts)):
            sizes, tables = zip(*(part.inner[key] for part in parts), strict=True)
            inner[key] = np.concatenate(sizes), cls.joined(tables)
        keys = list(dict.fromkeys(key for part in parts for key in part.keys))
        return cls(keys, load, np.concatenate([p.lines for p in parts]), parts[0].is_grid, inner)

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Ints) -> "Table":
        """Only these rows. Records keep only the keys that some of these have."""
        inner = {
            key: (sizes[rows], items.take(spans(offsets_of(sizes)[rows], sizes[rows])))
            for key, (sizes, items) in self.inner.items()
        }
        lines = self.lines[rows]
        part = Table([], lambda k: self.column(k).take(rows).compact(), lines, self.is_grid, inner)
        part.keys = [*self.keys]
        part.keys = [k for k in self.keys if self.is_grid or part.sample(k) is not None]
        return part

    @cached_property
    def by_plain_name(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key in self.keys:
            keys.setdefault(plain(key), []).append(key)
        return keys

    def named(self, names: Iterable[str]) -> list[str]:
        """The keys that have one of these plain names."""
        found = self.by_plain_name.keys() & names
        return sorted(key for name in found for key in self.by_plain_name[name])

    def resolve(self, name: str) -> str | None:
        """The key, dotted path or `a + b` that a name from the settings stands for."""
        if name in self.keys:
            return name
        if len(keys := self.named([plain(name)])) == 1:
            return keys[0]
        if AND in name:
            members = list(map(self.resolve, members_of(name)))
            return None if None in members else AND.join(filter(None, members))
        is_path = name.partition(".")[0] in self.keys
        return name if is_path and self.sample(name) is not None else None

    def column(self, key: str) -> Cells:
        """The cells under a key or a dotted path; all None if there is no such key."""
        if key not in self._columns:
            self._columns[key] = self._column(key)
        return self._columns[key]

    def glimpse(self, key: str) -> list[Any]:
        """A column's first values."""
        return self.measures.get(key) or self.column(key).values[:1000]

    def sample(self, key: str) -> Any:
        """The first value that is not null."""
        if key in self.inner:
            sizes, items = self.inner[key]
            return [
                {name: items.column(name)[index] for name in items.keys}
                for index in range(sizes[0])
            ]
        return next((value for value in self.column(key).values if value is not None), None)

    def _column(self, key: str) -> Cells:
        if key in self.inner:
            sizes, items = self.inner[key]
            rows = zip(*(items.column(name).tolist() for name in items.keys), strict=True)
            objects = [dict(zip(items.keys, row, strict=True)) for row in rows]
            return Cells.of([objects[a:b] for a, b in pairwise(offsets_of(sizes).tolist())])
        if key in self.keys:
            return self.load(key)
        if AND in key:
            return Cells.zipped(list(map(self.column, members_of(key)))).map(_unless_empty)
        outer, dot, step = key.rpartition(".")
        if not dot:
            return Cells.filled(None, len(self))
        return self.column(outer).map(lambda value: _inside(value, step)).merged()


def _unless_empty(cells: tuple[Any, ...]) -> tuple[Any, ...] | None:
    return cells if any(cell is not None and str(cell).strip() for cell in cells) else None


def _inside(value: Any, step: str) -> Any:
    if isinstance(value, Mapping):
        return value.get(step)
    if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
        return value[int(step)]
    return None
