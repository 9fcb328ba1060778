"""Seats that hold several players. Each is judged as one side, before its players get seats."""

from collections.abc import Mapping
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells, occurrences
from placings.readers.draft import Draft
from placings.readers.reading import Reading, Spare
from placings.readers.table import Table
from placings.readers.values import text
from placings.readers.values.columns import parse_columns, player_parser
from placings.readers.values.details import fold_details
from placings.readers.values.joined import splitter
from placings.readers.values.versions import take_versions
from placings.readers.vocabulary import RESULTS, SEAT_ID, is_per_game, plain
from placings.support.arrays import Ints, distinct_rows, offsets_of, spans
from placings.support.wording import listed, ordinal

MEMBERS = "members:"  # a column with each side's names
_RECORDS = "records:"  # and one with the objects that it had for them
WORKING_COLUMNS = (MEMBERS, _RECORDS)
_SPENT = ("usage", "cost", "rates", "reported_cost")


def name_sides(draft: Draft, written: Cells, reading: Reading) -> None:
    """Give each line-up one name, in any order of its players, as a player and as a winner."""
    players, split = draft.columns["player"], None
    if tuple not in set(map(type, players.values)) and not (split := splitter(draft, reading)):
        return
    players = players.compact()
    if split:
        name = player_parser(reading.settings.player_pattern)
        players = players.map(lambda cell: tuple(map(name, split(cell))))
    lineups = players.map(lambda cell: cell if isinstance(cell, tuple) else (cell,))
    draft.columns |= {MEMBERS: lineups, "player": lineups.map(_as_one)}
    if any(
        isinstance(one, Mapping) for cell in filter(text.is_list, written.values) for one in cell
    ):
        draft.columns[_RECORDS] = written
    known = set(map(name_key, draft.columns["player"].values))

    def winner(label: tuple[str, ...] | None) -> tuple[str, ...] | None:
        side = label and _as_one(split(label[0]) if split and not label[1:] else label)
        return (side,) if side and name_key(side) in known else label

    if "winner" in draft.columns:
        winners = draft.columns["winner"] = draft.columns["winner"].map(winner)
        # One of its players may stand for a side.
        named = {label[0] for label in winners.values if label and name_key(label[0]) not in known}
        if named.intersection(chain.from_iterable(lineups.values)):
            captains = lineups.map(lambda names: next(filter(named.__contains__, names), None))
            draft.columns[SEAT_ID + "captain"] = captains


def _as_one(names: tuple[str, ...]) -> str:
    return " & ".join(sorted(names, key=name_key))


def seated(sides: Draft, reading: Reading) -> Draft:
    """A seat for each player, with its side's result, and its side's label as its `team`."""
    if MEMBERS not in sides.columns:
        return sides
    columns = dict(sides.columns)
    lineups, records = columns.pop(MEMBERS), columns.pop(_RECORDS, None)
    counts = lineups.map(len).array(np.int64)
    if counts.max() > 1 and reading.settings.teams is False:
        message, fix = "has several players in one seat", "Give each one name, or unset `teams`."
        line = sides.lines_of("player")[np.argmax(counts > 1)]
        reading.reject(line, reading.label("player"), message, fix)
    if counts.max() > 1:
        columns["team"] = _labels(sides, reading)
        if "seat" not in reading.sources:
            columns.pop("seat", None)
        if spent := [field for field in _SPENT if columns.pop(field, None)]:
            reading.report.warn(
                f"{reading.faults.name}: {listed(spent)} of a whole side is left out."
                " Give each player its own."
            )
    side = np.repeat(np.arange(len(counts)), counts)
    columns = {f: cells if is_per_game(f) else cells.take(side) for f, cells in columns.items()}
    columns["player"] = _flattened(lineups, counts).compact().merged()
    sizes = np.bincount(sides.game_of_seat[side])
    draft = Draft(sizes, sides.lines, columns, sides.row[side], sides.slot[side])
    if records:
        _add_own_fields(draft, _flattened(records.map(_as_records), counts), reading)
    return draft


def _flattened(lists: Cells, counts: Ints) -> Cells:
    starts = offsets_of(list(map(len, lists.values)))
    return Cells(spans(starts[lists.codes], counts), list(chain.from_iterable(lists.values)))


def _as_records(cell: Any) -> list[dict[Any, Any]]:
    members = text.members(cell) if text.is_list(cell) else [cell]
    return [dict(one) if isinstance(one, Mapping) else {} for one in members]


def _add_own_fields(draft: Draft, records: Cells, reading: Reading) -> None:
    """What each player's object holds, such as its `role`. Its result is its side's."""
    table = Table.of_records(records.tolist(), draft.lines_of("player"))
    reading.see(table)
    reading.used.update(text.name_field(one) or "" for one in records.values)
    own = Draft(draft.sizes, draft.lines, {}, draft.row, draft.slot)
    for field in reading.seat_fields(table):
        is_sides = field in (*RESULTS, "team") and field != "dropped_turn"
        if not is_sides and (key := reading.find(field, table)):
            own.columns[field] = reading.cells(field, table, key)
    if "version" not in reading.settings.fields:
        free = (key for key in table.keys if plain(key) not in reading.spoken_for)
        spares = [Spare([key], key, partial(table.column, key)) for key in free]
        take_versions(spares, lambda *_: True, own, reading)
    parse_columns(own, reading)
    fold_details(own)
    draft.columns |= {f: cells.otherwise(draft.column(f)) for f, cells in own.columns.items()}


def _labels(sides: Draft, reading: Reading) -> Cells:
    """The file's own labels. Failing those, the sides' places or their order as written."""
    nth = Cells.of(spans(np.ones_like(sides.sizes), sides.sizes).tolist())
    made = labels_by_place(nth) if "order" in reading.sources else nth.map("team{}".format)
    labels = sides.column("team").otherwise(sides.column("seat").map(_as_side)).otherwise(made)
    # Two pairs of one club are still two sides.
    keys = labels.map(lambda label: label and name_key(label)).merged().codes
    again = occurrences(distinct_rows(np.column_stack([sides.game_of_seat, keys]))[1])
    pairs = Cells.zipped([labels, Cells.of(again.tolist())])
    return pairs.map(lambda pair: f"{pair[0]} ({pair[1] + 1})" if pair[1] else pair[0])


def _as_side(seat: str | None) -> str | None:
    """A bare `1` or `a` is `team1` or `team A`."""
    if seat is None or not (seat.isdecimal() or len(seat) == 1):
        return seat
    return f"team{seat}" if seat.isdecimal() else f"team {seat.upper()}"


def labels_by_place(places: Cells) -> Cells:
    if {*places.values} <= {1, 2}:
        return places.map({1: "winners", 2: "losers"}.get)
    return places.map(ordinal)
