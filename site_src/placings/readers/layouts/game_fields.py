"""The fields that belong to a whole game, which every layout finds in the same way."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from placings.readers import vocabulary
from placings.readers.cells import Cells
from placings.readers.file import BadCellError
from placings.readers.reading import Layout, Reading
from placings.readers.values import text
from placings.readers.values.dates import looks_like_date
from placings.readers.vocabulary import plain


def game_fields(reading: Reading, skip: Sequence[str] = ()) -> dict[str, Cells]:
    table, columns = reading.table, {}
    for field in (*vocabulary.PER_GAME, *reading.extras("tags", table)):
        if field in skip:
            continue
        if len(keys := reading.mapping(field, table)) > 1:
            reading.use(field, keys)
            columns[field] = joined(list(map(table.column, keys)), "/" if field == "id" else " ")
        elif keys or _may_guess(field, reading):
            fits = _FITS.get(field) if field == "winner" or not keys else None
            key = reading.find(field, table, fits)
            if key and (keys or field not in _MAY_BE or _MAY_BE[field](key, reading)):
                columns[field] = reading.cells(field, table, key)
    if "finished_at" not in reading.settings.fields:
        _infer_dates(columns, reading)
    return columns


def joined(parts: Sequence[Cells], glue: str) -> Cells:
    return Cells.zipped(parts).map(partial(text.joined_text, glue=glue))


def holds_titles(ids: Cells) -> bool:
    """`Game` may be `Catan`, and not the number of a game."""
    return any(isinstance(one, str) and plain(one).isalpha() for one in ids.values[:100])


def _may_guess(field: str, reading: Reading) -> bool:
    """`weight` may be a boxer's, and `count` the players'. The checks ask about them."""
    if field == "count" and reading.layout is Layout.SEAT_COLUMNS:
        return "id" not in reading.sources
    return reading.is_own or field not in ("weight", "count")


def _may_be_id(key: str, reading: Reading) -> bool:
    """`match` may hold the match's details, and `game` what was played."""
    if key == "id":
        return True
    if isinstance(reading.table.sample(key), Mapping | list):
        return False
    ids = reading.table.column(key)
    return plain(key) != "game" or 2 * len(ids.values) > len(ids.codes) or not holds_titles(ids)


def _may_be_neutral(key: str, reading: Reading) -> bool:
    """`neutral` may also count a game's neutral units."""
    try:
        reading.table.column(key).map(text.neutral)
    except BadCellError:
        return reading.is_own
    return True


def _is_verdict(value: Any) -> bool:
    """A `result` that holds objects is the seats or their scores, unless it is one player."""
    if isinstance(value, Mapping):
        return isinstance(value.get("name"), str)
    return not (isinstance(value, list) and any(isinstance(item, Mapping) for item in value))


def _is_no_flag(value: Any) -> bool:
    return str(value).lower() not in ("true", "false", "yes", "no", "0", "1")


_MAY_BE = {"id": _may_be_id, "neutral": _may_be_neutral}
_FITS = {"winner": _is_verdict, "finished_at": _is_no_flag}


def _infer_dates(columns: dict[str, Cells], reading: Reading) -> None:
    """Where the usual column has no date, take it from one such as `tourney_date` or `UTCDate`."""
    table = reading.table
    dates = columns.get("finished_at") or Cells.filled(None, len(table))
    others = [key for key in table.keys if vocabulary.DATE_OF_PLAY.fullmatch(plain(key))]
    others = [
        key for key in others if key not in reading.used and plain(key) not in reading.spoken_for
    ]
    for key in sorted(others, key=lambda key: plain(key) != "utcdate"):
        is_stand_in = "finished_at" not in columns or plain(key) == "utcdate"
        if is_stand_in and looks_like_date(table.sample(key), key) and not dates.given().all():
            reading.inferred_dates = np.logical_not(dates.given())
            columns["finished_at"] = dates.otherwise(reading.cells("finished_at", table, key))
            return
