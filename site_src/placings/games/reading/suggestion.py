"""When a file cannot be read: what it holds, and a `fields` block to start from."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NoReturn

import numpy as np

from placings.errors import listed, nearest
from placings.games.reading import numbers, values, vocabulary
from placings.games.reading.faults import BadCellError
from placings.games.reading.layout import Layout, as_list, as_yaml
from placings.games.reading.rows import Rows

Samples = dict[str, list[Any]]
_SAMPLES = 200
_ORDERING = ("place", "score", "winner")


def refuse_unknown_mapping(field: str, layout: Layout) -> NoReturn:
    names = as_list(layout.settings.fields[field])
    known = set(map(vocabulary.plain, layout.seen))
    lost = [name for name in names if vocabulary.plain(name) not in known]
    if not lost:
        message = f"{listed(names)} does not have the form that `{field}` needs in this file"
        layout.faults.stop(None, f"fields.{field}", message, "See docs/reading.md for each shape.")
    near = nearest(lost[0], layout.seen)
    fix = f"Did you mean `{as_yaml(near[0])}`?" if near else f"It has {listed(layout.seen, 40)}."
    layout.faults.stop(None, f"fields.{field}", f"the file has no {listed(lost)}", fix)


def stop_with_suggestion(missing: str, message: str, layout: Layout) -> NoReturn:
    for field in ("seats", "player", missing, *vocabulary.RESULTS):
        if layout.settings.fields.get(field) and field not in layout.mapped:
            refuse_unknown_mapping(field, layout)
    assert layout.first_rows is not None
    proposal = {**layout.settings.fields, **_proposal(_samples(layout.first_rows), layout)}
    block = "".join(f"\n      {field}: {as_yaml(theirs)}" for field, theirs in proposal.items())
    fix = "Name them in placings.yml. This is a guess to correct (docs/reading.md has each shape):"
    message = f"{message}, among {listed(layout.seen, 40)}"
    layout.faults.stop(None, None, message, f"{fix}\n    fields:{block}")


def _samples(rows: Rows) -> Samples:
    samples: Samples = {}
    for key in rows.keys[:_SAMPLES]:
        for cell in rows.column(key)[:_SAMPLES]:
            for path, value in _leaves(key, cell, depth=3):
                samples.setdefault(path, []).append(value)
    return samples


def _leaves(path: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
    """Objects are opened, except those that hold only numbers: they may be keyed by player."""
    if isinstance(value, Mapping) and depth and not all(map(_is_number, value.values())):
        for key, item in islice(value.items(), _SAMPLES):
            yield from _leaves(f"{path}.{key}", item, depth - 1)
    elif not values.is_nothing(value):
        yield path, value


def _is_number(value: Any) -> bool:
    try:
        return (numbers.place if str(value)[:1] != "-" else numbers.score)(value, ".") is not None
    except BadCellError:
        return False


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and not _is_number(value) and not value[:4].isdigit()


def _names_a_player(key: str) -> bool:
    return any(word in key.lower() for word in vocabulary.PLAYER_WORDS.split())


def _items(cells: list[Any]) -> list[Any]:
    lists = (
        c.values() if isinstance(c, Mapping) else c if values.is_list(c) else [c] for c in cells
    )
    return [item for items in lists for item in items]


def _proposal(samples: Samples, layout: Layout) -> dict[str, Any]:
    for path, cells in samples.items():
        if (
            values.is_list(cells[0])
            and (seats := _items(cells))
            and set(map(type, seats)) == {dict}
        ):
            inner = _samples(Rows.of_records(seats, np.zeros(len(seats), np.int64)))
            return {"seats": path, **_fields_in(inner, layout, is_flat=False)}
    lists = {k: v for k, v in samples.items() if values.is_list(v[0]) or isinstance(v[0], Mapping)}
    return _fields_in({k: _items(v) for k, v in (lists or samples).items()}, layout, not lists)


def _fields_in(samples: Samples, layout: Layout, is_flat: bool) -> dict[str, Any]:
    names = {k: set(v) for k, v in samples.items() if v and all(map(_is_name, v))}
    counts = [k for k, v in samples.items() if v and all(map(_is_number, v))]
    if is_flat and not names and len(counts) > 1 and "player" not in layout.sources:
        return {"score": "{player}"}
    # Columns that draw on the same names are the seats of one game.
    likeliest = sorted(names, key=lambda key: not _names_a_player(key))
    groups = [[other for other in names if names[key] & names[other]] for key in likeliest]
    groups = groups[:1] if groups and _names_a_player(likeliest[0]) else groups
    groups = [group for group in groups if is_flat or len(group) == 1] or [[key] for key in names]
    players = layout.sources.get("player") or max(groups, key=len, default=["COLUMN"])
    proposal: dict[str, Any] = {"player": players} if names or is_flat else {}
    if is_flat and len(players) == 1:
        runs = (k for k, v in samples.items() if k not in players and len(v) > 1 and v[0] == v[1])
        proposal["id"] = layout.sources.get("id") or next(runs, "COLUMN")
    taken = [name for theirs in proposal.values() for name in as_list(theirs)]
    counts = [key for key in counts if key not in taken and not vocabulary.is_usual("id", key)]
    if known := [field for field in (*vocabulary.RESULTS, "winner") if field in layout.sources]:
        return proposal | {field: layout.sources[field] for field in known}
    usual = {
        field: [key for key in samples if vocabulary.is_usual(field, key)] for field in _ORDERING
    }
    if field := next((field for field in usual if len(usual[field]) == 1), None):
        return proposal | {field: usual[field]}
    if len(counts) < len(players):
        labels = [key for key in names if key not in players]
        if len(players) > 2 and not labels:
            return {"player": players[:-1], "winner": players[-1]}
        return proposal | ({"winner": labels[-1]} if labels else {"place": "COLUMN"})
    result = counts[-len(players) :]
    places = {str(n) for n in range(1, 13)}
    found = {str(cell) for key in result for cell in samples[key]}
    return proposal | {"place" if "1" in found and found <= places else "score": result}
