"""Records, from JSON or from Python: objects, `Game`s or plain finishing orders."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain, islice, repeat
from typing import Any

import msgspec
import numpy as np

from placings.games.types import Game
from placings.readers.cells import Cells
from placings.readers.fields import RECOMPUTED, paths_in, plain
from placings.readers.file import File
from placings.readers.formats import kaggle
from placings.readers.formats.grids import check_length, grid_table
from placings.readers.table import AT_ONCE, Table
from placings.readers.transcripts.steps import transcript
from placings.readers.values.text import is_list
from placings.readers.vocabulary import is_heading, is_usual
from placings.support import limits
from placings.support.arrays import Ints
from placings.support.wording import quoted

Batch = tuple[Sequence[Any], Ints]
_SEATING = ("player", "seats", "order")  # with one of these, the settings read an episode
_BULKY = 10_000  # bytes of JSON in one value: a log or a transcript, and no result


def batched(items: Iterable[Any], first: int = 1, size: int = AT_ONCE) -> Iterator[Batch]:
    """Runs of items, with their positions as lines."""
    items = iter(items)
    while batch := list(islice(items, size)):
        yield batch, np.arange(first, first + len(batch))
        first += len(batch)


def compacted(record: Any, file: File) -> Any:
    """The record with its transcript packed, and as one of our games if it is a Kaggle episode."""
    if type(record) is not dict:
        return record
    fields = file.settings.fields
    if "steps" in record and fields.keys().isdisjoint(_SEATING) and kaggle.is_episode(record):
        record = kaggle.as_game(record)
        if not record["seats"]:
            file.report.warn(
                f"{file.faults.name}: an episode names no players in `info.TeamNames`."
            )
    key = fields.get("transcript", "transcript")
    if isinstance(key, str) and key in record:
        return {**record, key: transcript(record[key])}
    return record


def record_tables(batches: Iterable[Batch], file: File) -> list[Table]:
    """A table of the objects and one of the plain orders, if there are any of each."""
    batches = (batch for batch in batches if len(batch[0]))
    if (first := next(batches, None)) is None:
        return []
    batches = chain([first], batches)
    if _is_header(first[0][0]):
        return grid_table(map(_as_cells, batches), file)
    objects: list[Table] = []
    orders: list[Table] = []
    count = 0
    for items, lines in batches:
        kinds = set(map(type, items))
        if kinds == {dict}:
            objects.append(_game_columns(items, lines, file))
        elif kinds == {Game}:
            objects.append(_columns(_as_dicts(items), lines, file))
        elif kinds <= {list, tuple} and not _has_seats(items[0]):
            orders.append(_orders(items, lines))
        else:
            _sort_out(items, lines, objects, orders, file)
        count += len(items)
        is_game_each = orders or (objects and objects[0].inner)
        check_length(count, limits.GAMES if is_game_each else limits.SEATS, file)
    return [Table.joined(parts) for parts in (objects, orders) if parts]


def _orders(items: Sequence[Any], lines: Ints) -> Table:
    return Table(["order"], lambda _: Cells.uncoded(items), lines)


def _game_columns(records: Sequence[dict[Any, Any]], lines: Ints, file: File) -> Table:
    keys = set().union(*records)
    if file.settings.fields.get("transcript") or not keys.isdisjoint(("steps", "transcript")):
        records = [compacted(record, file) for record in records]
    return _columns(records, lines, file)


def _columns(records: Sequence[dict[Any, Any]], lines: Ints, file: File) -> Table:
    """The records as columns, so that they need not all be held at once."""
    columns: dict[str, Cells] = {}
    table = Table(Table.of_records(records, lines).keys, columns.__getitem__, lines, False)
    mapped = [name for theirs in file.settings.fields.values() for name in paths_in(theirs)]
    wanted = {plain(name.partition(".")[0]) for name in mapped} | set(map(plain, mapped))
    for key in table.keys:
        cells: list[Any] = list(map(dict.get, records, repeat(key)))
        if is_usual("seats", key) and (seats := _all_seats(cells)):
            sizes = np.fromiter(map(len, cells), np.int64, len(cells))
            table.inner[key] = sizes, _columns(seats, np.repeat(lines, sizes), file)
        elif key in RECOMPUTED:  # never parsed, so not worth coding
            columns[key] = Cells.uncoded(cells)
        elif not is_heading(key) and plain(key) not in wanted and _is_bulky(cells[0]):
            columns[key] = Cells.filled(None, len(cells))
        else:
            columns[key] = Cells.of(cells)
    return table


def _all_seats(cells: list[Any]) -> list[dict[Any, Any]] | None:
    """The objects in these lists, if that is all that the cells hold."""
    if set(map(type, cells)) != {list} or not all(cells):
        return None
    seats = list(chain.from_iterable(cells))
    is_sound = set(map(type, seats)) == {dict} and any(isinstance(key, str) for key in seats[0])
    return seats if is_sound else None


def _is_bulky(value: Any) -> bool:
    with suppress(TypeError, ValueError):
        return isinstance(value, str | list) and len(msgspec.json.encode(value)) > _BULKY
    return False


def _as_dicts(games: Sequence[Game]) -> list[dict[str, Any]]:
    """Without the fields that are not set. Values of odd types are left for the parsers."""
    try:
        return list(msgspec.to_builtins(games, builtin_types=[datetime]))
    except (TypeError, ValueError):
        return list(map(msgspec.structs.asdict, games))


def _is_header(item: Any) -> bool:
    """A list of lists is a table if it starts with the names of columns, such as `winner`."""
    words = {"winner", "place", "rank", "score", "result", "game", "loser", "home_score"}
    if not is_list(item) or sum(map(is_heading, item)) < 2:
        return False
    return any(str(cell).lower() in words for cell in item)


def _as_cells(batch: Batch) -> Batch:
    return [list(row) if is_list(row) else [row] for row in batch[0]], batch[1]


def _has_seats(item: Any) -> bool:
    return any(isinstance(seat, Mapping | msgspec.Struct) for seat in item)


def _sort_out(
    items: Sequence[Any], lines: Ints, objects: list[Table], orders: list[Table], file: File
) -> None:
    records: dict[int, dict[Any, Any]] = {}
    lists: dict[int, list[Any]] = {}
    for index, item in enumerate(items):
        if isinstance(item, msgspec.Struct):
            records[index] = msgspec.structs.asdict(item)
        elif isinstance(item, Mapping):
            records[index] = dict(item)
        elif is_list(item) and _has_seats(item):
            records[index] = {"seats": list(item)}
        elif is_list(item):
            lists[index] = list(item)
        else:
            fix = "Write each game as an object with its seats, or as a list of names."
            file.faults.add(lines[index], None, f"expected a game, found {quoted(item)}", fix)
    if records:
        objects.append(_game_columns([*records.values()], lines[[*records]], file))
    if lists:
        orders.append(_orders([*lists.values()], lines[[*lists]]))
