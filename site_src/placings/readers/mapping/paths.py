"""The cells that a path of the mapping names. A placeholder in it matches many at once."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from placings.readers.cells import Cells
from placings.readers.fields import PLACEHOLDER, RECOMPUTED, Theirs, as_list, paths_in, plain
from placings.readers.file import File
from placings.readers.mapping.draft import HEADER, POSITION
from placings.readers.table import ITSELF, Table
from placings.support.arrays import Ints
from placings.support.wording import quoted

# The steps before the first placeholder, the step that holds it, and the steps after.
_AROUND_PLACEHOLDER = re.compile(r"(?s)(?:([^{]*)\.)?((?:[^.{]|\{[^{}]*\})*)(?:\.(.*))?")


class Matches(NamedTuple):
    """The cells that a path names, in the order of their rows."""

    rows: Ints
    cells: Cells
    bound: dict[str, Cells]  # what each placeholder, such as `{n}`, stood for
    are_items: bool = False  # of a list or an object, as against columns or fields of such items

    def take(self, which: Ints) -> "Matches":
        bound = {name: cells.take(which) for name, cells in self.bound.items()}
        return Matches(self.rows[which], self.cells.take(which), bound, self.are_items)


class Paths:
    """Follows a mapping's paths through a table, and remembers what they pass by."""

    def __init__(self, table: Table, file: File) -> None:
        self.table, self._file = table, file
        # Each column or key, by the path that leads to it, with what messages call it.
        self._seen = {f".{key}": key for key in table.keys}
        self._used: set[str] = set()

    @property
    def unread(self) -> list[str]:
        names = (name for path, name in self._seen.items() if path not in self._used)
        return [name for name in dict.fromkeys(names) if name not in (ITSELF, *RECOMPUTED)]

    def matches(self, theirs: Theirs) -> Matches | None:
        """What a path, or a list of paths, finds in the table; None if it has no such path.

        The entries of a list are told apart by position.
        """
        if isinstance(theirs, str):
            return self._follow(self.table, theirs, "")
        parts = [self._follow(self.table, path, "") for path in theirs]
        if self.table.is_grid and not all(parts):
            return None
        bound = [{POSITION: number, HEADER: path} for number, path in enumerate(theirs)]
        return _together([pair for pair in zip(parts, bound, strict=True) if pair[0]])

    def _follow(self, table: Table, path: str, scope: str) -> Matches | None:
        steps = _AROUND_PLACEHOLDER.fullmatch(path)
        if not (steps and PLACEHOLDER.search(path)):
            if (key := table.resolve(path)) is None:
                return None
            self._use(table, key, scope)
            return Matches(np.arange(len(table)), table.column(key), {})
        before, step, after = steps.groups(ITSELF)
        # A path that starts with a placeholder goes by the columns, or through an item's own items.
        key = table.resolve(before) if before or scope else None
        if key is not None:
            return self._through_items(table, key, step, after, scope)
        if found := self._through_columns(table, path, ITSELF, scope):
            return found
        return self._through_columns(table, step, after, scope) if after and not before else None

    def _through_items(
        self, table: Table, key: str, step: str, after: str, scope: str
    ) -> Matches | None:
        self._use(table, key, scope)
        items = table.items(key)
        for row in items.misfits:
            message = f"expected a list or an object, found {quoted(table.column(key)[row])}"
            fix = "Correct it. If the cell holds several values, name the column under `split`."
            self._file.faults.add(table.lines[row], key, message, fix)
        scope = f"{scope}.{key}.*"
        if (found := self._follow(items.table, after, scope)) is None:
            return None
        if after and not PLACEHOLDER.match(after):
            self._seen |= {f"{scope}.{name}": name for name in items.table.keys}
        item, bound = found.rows, {}
        if whole := PLACEHOLDER.fullmatch(step):
            names = items.keys
            if whole[2]:
                if (own_key := items.table.resolve(whole[2])) is None:
                    return None
                self._use(items.table, own_key, scope)
                names = items.table.column(own_key).map(lambda name: f"{name}")
            bound[f"{{{whole[1]}}}"] = names.take(item)
        else:
            parts = items.keys.map(lambda name: _parts(step, str(name)))
            found = found.take(np.flatnonzero(parts.given()[item]))
            item = found.rows
            for name in (f"{{{one[1]}}}" for one in PLACEHOLDER.finditer(step)):
                values = [part and part[name] for part in parts.values]
                bound[name] = Cells(parts.codes[item], values)
        are_items = found.are_items or not after
        return Matches(items.rows[item], found.cells, bound | found.bound, are_items)

    def _through_columns(
        self, table: Table, pattern: str, after: str, scope: str
    ) -> Matches | None:
        parts: list[tuple[Matches | None, dict[str, object]]] = []
        for key in table.keys:
            bound = _parts(pattern, key)
            if bound is None or self._is_claimed(key, pattern):
                continue
            if not after:
                found: Matches | None = Matches(np.arange(len(table)), table.column(key), {})
            else:
                inside = Table.of_items(table.column(key).tolist(), table.lines)
                if found := self._follow(inside, after, f"{scope}.{key}"):
                    self._seen |= {f"{scope}.{key}.{k}": f"{key}.{k}" for k in inside.keys if k}
            if found:
                self._use(table, key, scope)
                parts.append((found, {**bound, HEADER: key}))
        if "{player}" not in pattern:
            parts.sort(key=lambda part: _numbers_among(part[1]))
        return _together(parts)

    def _is_claimed(self, key: str, pattern: str) -> bool:
        """Whether the settings name a column, or match it with a pattern that says more."""

        def fixed(path: str) -> int:
            return len(PLACEHOLDER.sub("", path))

        settings = self._file.settings
        paths = [path for theirs in settings.fields.values() for path in as_list(theirs)]
        patterns = [path for path in paths if PLACEHOLDER.search(path)]
        if any(fixed(other) > fixed(pattern) and _parts(other, key) for other in patterns):
            return True
        literal = paths_in([path for path in paths if path not in patterns])
        return plain(key) in map(plain, [*literal, *settings.ignore, *settings.rows])

    def _use(self, table: Table, key: str, scope: str) -> None:
        """Record that a path is read. Beside `result.players`, the rest of `result` is not."""
        for path in [key] if key in table.keys else paths_in(key):
            self._used.add(f"{scope}.{path}")
            while path not in table.keys and (path := path.rpartition(".")[0]):
                self._used.add(f"{scope}.{path}")
                objects = (one for one in table.column(path).values if isinstance(one, Mapping))
                names = dict.fromkeys(chain.from_iterable(objects))
                self._seen |= {f"{scope}.{path}.{name}": f"{path}.{name}" for name in names}


def _numbers_among(bound: dict[str, object]) -> list[int]:
    """`bot1` comes before `bot2`, wherever their columns stand."""
    values = [str(value) for name, value in bound.items() if name != HEADER]
    return list(map(int, values)) if all(map(str.isdecimal, values)) else []


def _together(parts: list[tuple[Matches | None, dict[str, object]]]) -> Matches | None:
    """Matches from several columns, each with what its column stands for."""
    found = [
        part._replace(
            bound={n: Cells.filled(v, len(part.rows)) for n, v in bound.items()} | part.bound
        )
        for part, bound in parts
        if part
    ]
    if not found:
        return None
    names = [name for name in found[0].bound if all(name in part.bound for part in found)]
    bound = {name: Cells.joined([part.bound[name] for part in found]) for name in names}
    rows = np.concatenate([part.rows for part in found])
    joined = Matches(rows, Cells.joined([part.cells for part in found]), bound)
    return joined.take(np.argsort(rows, kind="stable"))


def _parts(pattern: str, key: str) -> dict[str, str] | None:
    """What each placeholder of `{player} Rank` stands for in a column's name, if that fits."""
    if not (found := _compiled(pattern).fullmatch(key)):
        return None
    names = (f"{{{one[1]}}}" for one in PLACEHOLDER.finditer(pattern))
    return {name: part.strip() for name, part in zip(names, found.groups(), strict=True)}


@lru_cache
def _compiled(pattern: str) -> re.Pattern[str]:
    texts = PLACEHOLDER.split(pattern)[::3]
    loosely_spaced = (r"\s*".join(map(re.escape, text.split(" "))) for text in texts)
    return re.compile("(.+?)".join(loosely_spaced), re.IGNORECASE | re.DOTALL)
