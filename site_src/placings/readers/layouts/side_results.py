"""Results that a game gives by side: `red_score`, `scores: {red: 3}`, `good_wins`, `winning_team`.

They decide only if nothing else does. Beside places, a winning team may be a racing constructor.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from placings.readers.cells import Cells
from placings.readers.draft import Draft
from placings.readers.file import BadCellError
from placings.readers.reading import Reading
from placings.readers.table import Table
from placings.readers.values import text
from placings.readers.values.sides import side_columns
from placings.readers.vocabulary import RESULTS, USUAL, plain
from placings.support.arrays import Ints

_SCORES = USUAL["score"][0] | USUAL["score"][1]
_WINNING_SIDE = frozenset(
    form.format(side)
    for side in ("team", "side", "faction", "role", "camp", "pair")
    for form in ("winning{}", "winner{}", "{}won", "{}winner", "winning{}id")
)


def add_side_results(draft: Draft, reading: Reading) -> None:
    if not draft.columns.keys().isdisjoint([*RESULTS, "winner", "wins"]) or not len(draft.row):
        return
    rows = np.zeros(len(draft.sizes), np.int64)
    rows[draft.game_of_seat] = draft.row
    if keys := reading.candidates("winner", reading.table, usual=[_WINNING_SIDE]):
        draft.columns["winner"] = reading.cells("winner", reading.table, keys[0]).take(rows)
    elif found := _of_members(draft.columns["player"], reading):
        draft.columns |= found
    elif column := next(side_columns(draft, reading), None):
        labels = column.labels.compact()
        draft.columns |= _scores(labels, draft, reading) or _flag(labels, rows, reading)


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
    for key in [key for key in keys if named or plain(key) in _SCORES]:
        if isinstance(table.sample(key), Mapping):
            keys = [f"{key}.{label}" for label in labels.values]
            keys = [path for path in keys if table.sample(path) is not None]
    columns = []
    for label in map(plain, labels.values):
        rests = {key: _beside(label, plain(key)) for key in keys}
        found = [key for key, rest in rests.items() if rest in _SCORES or (named and rest)]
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


def _beside(label: str, name: str) -> str | None:
    """`score`, for the label `1` in `team1score` or `scoreteam1`."""
    for mark in (f"team{label}", label):
        if name.startswith(mark) or name.endswith(mark):
            return name.removeprefix(mark) if name.startswith(mark) else name.removesuffix(mark)
    return None
