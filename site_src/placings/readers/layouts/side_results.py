"""Results that a game gives by side: `red_score`, `scores: {red: 3}`, `good_wins`, `winning_team`.

They decide only if nothing else does. Beside places, a winning team may be a racing constructor.
"""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from placings.readers.cells import Cells
from placings.readers.draft import Draft
from placings.readers.file import BadCellError
from placings.readers.reading import Reading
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
    elif column := next(side_columns(draft, reading), None):
        labels = column.labels.compact()
        draft.columns |= _scores(labels, draft, reading) or _flag(labels, rows, reading)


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
