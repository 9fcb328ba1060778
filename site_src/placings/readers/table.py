"""What every format gives: a file's rows or records, to be read a column at a time."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple

import msgspec
import numpy as np

from placings.readers.cells import Cells
from placings.readers.fields import AND, OR, RECOMPUTED, plain
from placings.readers.values.text import is_list, is_nothing
from placings.support.arrays import Ints, offsets_of, spans

AT_ONCE = 4096
ITSELF = ""  # the key under which a table of items has each item as a whole


class Items(NamedTuple):
    """What the lists or objects of one column hold."""

    rows: Ints  # the row that each item is in
    keys: Cells  # its key in an object, or its index in a list
    table: "Table"
    misfits: list[int]  # the rows that hold something else


@dataclass(eq=False)
class Table:
    """A file's rows or records, under the file's own column names, before any mapping.

    `keys` are those names, and `column(key)` gives the cells of one, loading them when they are
    first asked for. A column of lists or objects can be opened as a table of its own with `items`.
    """

    keys: Sequence[str]
    load: Callable[[str], Cells]  # called at most once for each key
    lines: Ints  # per row: its line in the file, for messages
    is_grid: bool = True  # every row has every key, so a key that is not here is not in the file
    # Lists of objects as each row's count and one table of them all, which takes far less memory.
    inner: dict[str, tuple[Ints, "Table"]] = field(default_factory=dict)
    # The first cells of columns that hold decimals, which are costly to load.
    measures: Mapping[str, list[Any]] = field(default_factory=dict)
    _columns: dict[str, Cells] = field(default_factory=dict)
    _items: dict[str, Items] = field(default_factory=dict)

    @classmethod
    def of_records(cls, records: Sequence[dict[Any, Any]], lines: Ints) -> "Table":
        keys = [key for key in dict.fromkeys(chain.from_iterable(records)) if isinstance(key, str)]

        def load(key: str) -> Cells:
            return Cells.of(list(map(dict.get, records, repeat(key))))

        return cls(keys, load, lines, is_grid=False)

    @classmethod
    def of_items(cls, items: list[Any], lines: Ints) -> "Table":
        """The items under `ITSELF`, and the fields of any that are objects under their keys."""
        kinds = set(map(type, items))
        records = items
        if kinds != {dict}:
            has_objects = any(issubclass(kind, Mapping | msgspec.Struct) for kind in kinds)
            records = list(map(_as_record, items)) if has_objects else []
        objects = cls.of_records(records, lines)

        def load(key: str) -> Cells:
            return Cells.of(items) if key == ITSELF else objects.load(key)

        return cls([ITSELF, *objects.keys], load, lines, is_grid=False)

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

    @property
    def has_fields(self) -> bool:
        """Whether a table of items holds objects."""
        return any(key != ITSELF for key in self.keys)

    def take(self, rows: Ints) -> "Table":
        """A table of only these rows. Records keep only the keys that some of these rows have."""
        inner = {
            key: (sizes[rows], items.take(spans(offsets_of(sizes)[rows], sizes[rows])))
            for key, (sizes, items) in self.inner.items()
        }

        def load(key: str) -> Cells:
            return self.column(key).take(rows).compact()

        part = Table([*self.keys], load, self.lines[rows], self.is_grid, inner)
        if not self.is_grid:
            # `sample` reads only the keys that a table has, so `part` had to start with them all.
            keys_with_values = [key for key in self.keys if part.sample(key) is not None]
            part.keys = keys_with_values
        return part

    def with_columns(self, columns: Mapping[str, Cells]) -> "Table":
        """A copy of the table, with these columns in place of those that have the same keys."""
        if not columns:
            return self
        inner = {key: items for key, items in self.inner.items() if key not in columns}
        measures = {key: top for key, top in self.measures.items() if key not in columns}
        return Table(self.keys, self.column, self.lines, self.is_grid, inner, measures, {**columns})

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
        """The key, dotted path, `a + b` or `a | b` that a name from the settings stands for."""
        if name in self.keys:
            return name
        if OR in name:
            return OR.join(filter(None, map(self.resolve, name.split(OR)))) or None
        if AND in name:
            members = list(map(self.resolve, name.split(AND)))
            if None not in members:
                return AND.join(filter(None, members))
        outer, dot, step = name.rpartition(".")
        key = self.resolve(outer) if outer and AND not in name else None
        if key and self.sample(key + dot + step) is not None:
            return key + dot + step
        keys = self.named([plain(name)])
        return keys[0] if len(keys) == 1 else None

    def column(self, key: str) -> Cells:
        """The cells under what `resolve` gives; all None if there is no such key."""
        if key not in self._columns:
            self._columns[key] = self._column(key)
        return self._columns[key]

    def items(self, key: str) -> Items:
        if key not in self._items:
            self._items[key] = self._flattened(key)
        return self._items[key]

    def first_values(self, key: str) -> list[Any]:
        """A column's first distinct values that are not empty."""
        if key in self.inner:
            return [self.sample(key)]
        values = self.measures.get(key) or self.column(key).values[:200]
        return [value for value in values if not is_nothing(value)]

    def sample(self, key: str) -> Any:
        """A column's first value that is not null. For a key of `inner`, the first row's list."""
        if key in self.inner:
            sizes, items = self.inner[key]
            if len(sizes) == 0 or sizes[0] == 0:
                return None
            return [
                {name: items.column(name)[index] for name in items.keys}
                for index in range(sizes[0])
            ]
        if key in self.measures:
            return self.measures[key][0]
        return next((value for value in self.column(key).values if value is not None), None)

    def _column(self, key: str) -> Cells:
        if key in self.inner:
            sizes, items = self.inner[key]
            rows = zip(*(items.column(name).tolist() for name in items.keys), strict=True)
            objects = [dict(zip(items.keys, row, strict=True)) for row in rows]
            return Cells.of([objects[a:b] for a, b in pairwise(offsets_of(sizes).tolist())])
        if key in self.keys:
            return self.load(key)
        if OR in key:
            columns = map(self.column, key.split(OR))
            return reduce(Cells.otherwise, (one.without(one.where(is_nothing)) for one in columns))
        if AND in key:
            return Cells.zipped(list(map(self.column, key.split(AND)))).map(_unless_empty)
        outer, dot, step = key.rpartition(".")
        if not dot:
            return Cells.filled(None, len(self))
        return self.column(outer).map(lambda value: _inside(value, step)).merged()

    def _flattened(self, key: str) -> Items:
        misfits, keys = [], None
        if key in self.inner:
            sizes, table = self.inner[key]
        else:
            cells = self.column(key).tolist()
            if set(map(type, cells)) == {list}:
                items = list(chain.from_iterable(cells))
            else:
                if set(map(type, cells)) != {dict}:
                    for row, cell in enumerate(cells):
                        if not isinstance(cell, Mapping):
                            if not (is_list(cell) or is_nothing(cell)):
                                misfits.append(row)
                            cells[row] = dict(enumerate(cell)) if is_list(cell) else {}
                items = [item for cell in cells for item in cell.values()]
                keys = Cells.of(list(chain.from_iterable(cells)))
            sizes = np.fromiter(map(len, cells), np.int64, len(cells))
            table = Table.of_items(items, np.repeat(self.lines, sizes))
        keys = keys or Cells.counting(spans(np.zeros_like(sizes), sizes))
        return Items(np.repeat(np.arange(len(self)), sizes), keys, table, misfits)


def is_written_by_placings(table: Table) -> bool:
    """Whether the table has a field that only a site, a harvest or `record` writes.

    Such games have already passed the checks.
    """
    keys = {*table.keys, *table.items("seats").table.keys}
    return not keys.isdisjoint([*RECOMPUTED, "count"])


def _as_record(item: Any) -> dict[Any, Any]:
    if isinstance(item, msgspec.Struct):
        return msgspec.structs.asdict(item)
    return dict(item) if isinstance(item, Mapping) else {}


def _unless_empty(cells: tuple[Any, ...]) -> "Joined | None":
    return Joined(cells) if any(c is not None and str(c).strip() for c in cells) else None


class Joined(tuple[Any, ...]):
    """The cells of the columns in `a + b`."""


def _inside(value: Any, step: str) -> Any:
    if isinstance(value, Mapping):
        return value.get(step)
    if is_list(value) and step.isdecimal() and int(step) < len(value):
        return value[int(step)]
    return None
