"""Results that a game gives by side: `red_score`, `scores: {red: 3}`, `good_wins`, `winning_team`.

They decide only if nothing else does. Beside places, a winning team may be a racing constructor,
so `checks/side_results.py` asks.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.draft import Draft
from placings.readers.file import BadCellError
from placings.readers.reading import Reading
from placings.readers.table import Table
from placings.readers.values import text
from placings.readers.values.sides import side_columns
from placings.readers.vocabulary import RESULTS, is_side, is_usual, plain
from placings.support.arrays import Ints

WINNING_SIDES = frozenset(
    form.format(side)
    for side in ("team", "side", "faction", "role", "camp", "pair")
    for form in ("winning{}", "winner{}", "{}won", "{}winner", "winning{}id")
)


def add_side_results(draft: Draft, reading: Reading) -> None:
    if not draft.columns.keys().isdisjoint([*RESULTS, "winner", "wins"]) or not len(draft.row):
        return
    rows = np.zeros(len(draft.sizes), np.int64)
    rows[draft.game_of_seat] = draft.row
    if keys := reading.candidates("winner", reading.table, usual=[WINNING_SIDES]):
        draft.columns["winner"] = reading.cells("winner", reading.table, keys[0]).take(rows)
        return
    found = {}
    if column := next(side_columns(draft, reading), None):
        labels = column.labels.compact()
        found = _of_objects(labels, draft, reading) or _scores(labels, draft, reading)
        found = found or _flag(labels, rows, reading)
    draft.columns |= found or _of_members(draft.columns["player"], reading)


def result_named(name: str) -> str | None:
    """The field that a side's `rank`, `win` or `goals` is."""
    name = re.sub("^(team|side)|(team|side)$", "", plain(name))
    return next((field for field in ("place", "won", "score") if is_usual(field, name)), None)


def result_within(sides: Any) -> str | None:
    """The key of the result in objects for sides, such as `[{"teamId": 1, "win": true}]`."""
    objects = [*sides.values(), sides] if isinstance(sides, Mapping) else sides
    objects = [one for one in objects if isinstance(one, Mapping)] if text.is_list(objects) else []
    keys = {result_named(key): key for one in objects for key in one}
    return keys.get("won") or keys.get("place") or keys.get("score")


def _of_objects(labels: Cells, draft: Draft, reading: Reading) -> dict[str, Cells]:
    """From an object for each side, which holds its label or is keyed by it."""

    def by_label(sides: Any, result: str) -> dict[str, Any]:
        pairs = [*sides.items()] if isinstance(sides, Mapping) else []
        for one in sides if text.is_list(sides) else ():
            keys = one if isinstance(one, Mapping) else ()
            pairs += [(one[k], one) for k in keys if is_side(k) or plain(k) in ("id", "name")]
        return {name_key(str(k)): one.get(result) for k, one in pairs if isinstance(one, Mapping)}

    table = reading.table
    for key in (key for key in table.keys if is_side(key) and plain(key) not in reading.spoken_for):
        if (result := result_within(table.sample(key))) and (field := result_named(result)):
            games = table.column(key).map(partial(by_label, result=result)).take(draft.row).tolist()
            own = labels.map(lambda label: label and name_key(label)).tolist()
            if any(map(dict.__contains__, games, own)):
                reading.use(field, [f"{key}.{result}"])
                return {field: Cells.of(list(map(dict.get, games, own)))}
    return {}


def _of_members(sides: Cells, reading: Reading) -> dict[str, Cells]:
    """A side's result from its players' objects: the one that they share, or their scores."""
    lists = (side if text.is_list(side) else () for side in sides.values)
    members = Cells(sides.codes, [[one for one in side if isinstance(one, dict)] for side in lists])
    table = Table.of_records(
        [one for side in members.values for one in side], np.zeros(0, np.int64)
    )
    for field in ("place", "won", "score"):
        for key in reading.candidates(field, table)[:1]:
            each = members.map(partial(_values, key))
            are_shared = all(one == side[0] for side in each.values for one in side)
            if are_shared or field == "score":
                reading.use(field, [key])
                return {
                    field: each.map(lambda side: side[0] if side else None) if are_shared else each
                }
    return {}


def _values(key: str, members: list[dict[str, Any]]) -> tuple[Any, ...]:
    return tuple(one.get(key) for one in members)


def _scores(labels: Cells, draft: Draft, reading: Reading) -> dict[str, Cells]:
    table = reading.table
    if None in labels.values or reading.settings.fields.get("score", "") is None:
        return {}
    named = reading.mapping("score", table)
    keys = named or [key for key in table.keys if plain(key) not in reading.spoken_for]
    for key in [key for key in keys if named or result_named(key) == "score"]:
        if isinstance(table.sample(key), Mapping):
            keys = [f"{key}.{label}" for label in labels.values]
            keys = [path for path in keys if table.sample(path) is not None]
    columns = []
    for label in map(plain, labels.values):
        rests = {key: beside(label, plain(key)) for key in keys}
        found = [
            k for k, rest in rests.items() if rest and (named or result_named(rest) == "score")
        ]
        if len(found) != 1:
            return {}
        columns += found
    reading.use("score", columns)
    scores = Cells.joined(list(map(table.column, columns)))
    return {"score": scores.take(labels.codes * len(table) + draft.row)}


def _flag(labels: Cells, rows: Ints, reading: Reading) -> dict[str, Cells]:
    if len(labels.values) != 2 or "winner" in reading.settings.fields:
        return {}
    for one, other in (labels.values, labels.values[::-1]):
        flags = {plain(one) + word for word in ("won", "win", "wins")} - reading.spoken_for
        for key in reading.table.named(flags):
            with suppress(BadCellError):
                won = reading.table.column(key).map(text.flag)
                reading.use("winner", [key])
                return {"winner": won.map({True: one, False: other}.get).take(rows)}
    return {}


def beside(label: str, name: str) -> str | None:
    """`score`, for the label `1` in `team1score` or `scoreteam1`."""
    for mark in (f"team{label}", label):
        if name.startswith(mark) or name.endswith(mark):
            return name.removeprefix(mark) if name.startswith(mark) else name.removesuffix(mark)
    return None
