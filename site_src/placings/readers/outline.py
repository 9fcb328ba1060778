"""Every path that a mapping could name in a table, with some of its values, for a person to see."""

from collections.abc import Iterator, Mapping
from typing import Any

from placings.readers.table import ITSELF, Table
from placings.readers.values.text import is_list

_DEEPEST = 4


def outline(table: Table, path: str = "", depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    for key in (key for key in table.keys if key != ITSELF):
        yield from _inside(table, key, f"{path}.{key}" if path else key, depth)


def _inside(table: Table, key: str, path: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    values = table.first_values(key)
    if (
        not values
        or depth == _DEEPEST
        or not (is_list(values[0]) or isinstance(values[0], Mapping))
    ):
        yield path, values
        return
    if isinstance(values[0], Mapping):
        objects = [one for one in values if isinstance(one, Mapping)]
        if all(one.keys() == objects[0].keys() for one in objects):
            fields = Table.of_items(table.column(key).tolist(), table.lines)
            yield from outline(fields, path, depth + 1)
            if len(set(map(type, objects[0].values()))) > 1:
                return
    items = table.items(key).table
    first = (items.first_values(ITSELF) or [None])[0]
    if is_list(first) or (items.has_fields and any(is_list(items.sample(k)) for k in items.keys)):
        placeholder = "k" if "{team}" in path else "team"
    elif is_list(values[0]) or all(str(name).isdecimal() for name in values[0]):
        placeholder = "k" if "{n}" in path else "n"
    else:
        placeholder = "seat" if isinstance(first, str) else "player"
    path += f".{{{placeholder}}}"
    if items.has_fields:
        yield from outline(items, path, depth + 1)
    else:
        yield from _inside(items, ITSELF, path, depth + 1)
