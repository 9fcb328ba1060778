"""A table with a row per seat: each row is read as a game of one, and then gathered by id."""

from collections.abc import Mapping
from typing import Any
from unicodedata import normalize

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells, occurrences
from placings.readers.draft import Draft
from placings.readers.file import BadCellError, naming
from placings.readers.layouts.game_fields import game_fields, holds_titles, joined
from placings.readers.layouts.partners import players_of_row, with_partners
from placings.readers.reading import Layout, Reading
from placings.readers.values import text
from placings.readers.values.versions import player_codes
from placings.readers.vocabulary import (
    AND,
    GAME_OF_ROW,
    RESULTS,
    USUAL,
    is_per_game,
    is_side,
    is_usual,
    plain,
)
from placings.support.arrays import Bools, Ints, distinct_rows, factorize, offsets_of
from placings.support.wording import counted, listed

_DITTO = ('"', "''", "”", "〃", "ditto")
_NUMBER_THE_GAMES = "Add a column that numbers the games, and name it as `id` under `fields`."


def seat_rows(reading: Reading) -> Draft | None:
    table = reading.table
    is_joined = AND in "".join(reading.mapping("player", table))
    players = reading.candidates("player", table, None if is_joined else _is_scalar)
    players = [key for key in players if key != "seats"]
    if members := players_of_row(table, reading):
        players = [members]
    if not players or reading.mapping("order", table):
        return None
    reading.layout = Layout.SEAT_ROWS
    # `team` or `model` names the player only if nothing else claims to.
    if "player" not in reading.mapped and plain(players[0]) in USUAL["player"][-1]:
        free = (key for key in table.keys if plain(key) not in reading.spoken_for)
        players = [*(key for key in free if plain(key).startswith("player")), *players]
    player = with_partners(reading.choose("player", players), table, reading)
    columns = {"player": reading.cells("player", table, player)}
    for field in reading.seat_fields(table):
        key = reading.find(field, table)
        # A `winner` column may hold names or flags: only the whole table tells which.
        undecided = field == "won" and field not in reading.mapped and is_usual("winner", key)
        if key and not undecided and (key != player or field in reading.mapped or field == "model"):
            columns[field] = reading.cells(field, table, key)
    columns |= game_fields(reading, skip=["id"])
    keys = _id_columns(reading)
    reading.use("id", keys)
    columns["id"] = _ids(keys, reading)
    if (dates := reading.sources.get("finished_at", []))[:1] == dates and {*dates} & {*keys}:
        columns["finished_at"] = _filled_down(columns["finished_at"])
    _fill_down_sides(columns, reading)
    return Draft.of(np.ones(len(table), np.int64), table.lines, columns)


def _fill_down_sides(columns: dict[str, Cells], reading: Reading) -> None:
    """A side's label or its result may be on its first row only, as in a merged cell."""
    table, field = reading.table, "place" if "place" in columns else "score"
    free = (key for key in table.keys if is_side(key) and plain(key) not in reading.spoken_for)
    keys = reading.sources.get("team") or [key for key in free if key not in reading.used][:1]
    results = [f for f in ("place", "score", "won", "winner") if f in columns]
    if not keys or not results or reading.settings.teams is False:
        return
    labels = table.column(keys[0])
    given = ~labels.where(_is_as_above)
    labels, is_new = labels.filled_down(given), np.diff(columns["id"].codes, prepend=-1) != 0
    starts = is_new | (np.diff(labels.codes, prepend=-1) != 0)
    if starts.all() or not given[starts].all():
        return
    has_result = ~columns[results[0]].where(_is_as_above)
    is_once = np.array_equal(has_result, starts) and (field in results or not given[~starts].any())
    is_shared = not np.diff(columns[results[0]].codes, prepend=0)[~starts].any()
    if is_once or (is_shared and not given[~starts].any()):
        columns[results[0]] = columns[results[0]].filled_down(starts)
        columns["team"] = labels
        reading.use("team", keys)
        reading.report.note(
            f"{reading.faults.name}: an empty cell has its side's value from above."
        )


def _is_scalar(value: Any) -> bool:
    return not (text.is_list(value) or isinstance(value, Mapping))


def _id_columns(reading: Reading) -> list[str]:
    """In a club's sheet, `Game` is what was played: a game is a `Play`, or a title on a date."""

    def cuts(key: str) -> bool:
        cells = _filled_down(table.column(key))
        if _is_within(first, cells):
            return False
        given = ~cells.where(text.is_nothing)
        parts = Cells.zipped([first.take(given), cells.take(given)])
        return len(first.take(given).compact().values) < len(parts.values) < given.sum()

    table = reading.table
    if keys := reading.mapping("id", table):
        return keys
    if not (usual := reading.candidates("id", table, usual=GAME_OF_ROW)):
        reading.lacks("id", "cannot tell which rows belong to the same game", _NUMBER_THE_GAMES)
    options, first = [[key] for key in usual], _filled_down(table.column(usual[0]))
    if "id" not in reading.settings.fields and not plain(usual[0]).endswith("id"):
        others = table.named(frozenset().union(*GAME_OF_ROW) - reading.spoken_for)
        finer = list(filter(cuts, others)) if holds_titles(first) else []
        finer = [key for key in finer if _is_within(_filled_down(table.column(key)), first)]
        dates = filter(cuts, reading.sources.get("finished_at", [])[:1])
        options += [[key] for key in finer] or [[date, usual[0]] for date in dates]
    return reading.choose("id", options)


def _is_within(inner: Cells, outer: Cells) -> bool:
    """Whether the rows that share a value of one column also share one of the other."""
    one = np.zeros(len(inner.values), np.int64)
    one[inner.codes] = outer.codes
    return np.array_equal(one[inner.codes], outer.codes)


def _is_as_above(cell: Any) -> bool:
    return text.is_blank(cell) or (isinstance(cell, str) and cell.strip() in _DITTO)


def _is_written_once(cells: Cells) -> Bools | None:
    """The cells that are given, if each stands for the empty ones below it as a merged one does."""
    repeated = cells.codes[1:][np.diff(cells.codes) == 0]
    if not all(_is_as_above(cells.values[code]) for code in repeated):
        return None
    given = ~cells.where(_is_as_above)
    return given if given[0] and not given.all() else None


def _filled_down(cells: Cells) -> Cells:
    given = _is_written_once(cells)
    return cells if given is None else cells.filled_down(given).compact()


def _ids(keys: list[str], reading: Reading) -> Cells:
    parts = [_filled_down(reading.table.column(key)) for key in keys]
    ids = joined(parts, "/").merged() if keys[1:] else parts[0]
    if (written := _is_written_once(reading.table.column(keys[-1]))) is not None:
        reading.report.note(f"{reading.faults.name}: a row with no id belongs to the game above.")
        ids = _numbered_from(written, ids, reading)
    if (
        1
        < len(ids.codes)
        == len(ids.values)
        == len({str(one).removesuffix(".0") for one in ids.values})
    ):
        message = "no two rows have the same value, so every game would have one seat"
        reading.lacking = "id"
        reading.reject(None, reading.label("id"), message, _NUMBER_THE_GAMES)
    return ids


def _numbered_from(starts: Bools, ids: Cells, reading: Reading) -> Cells:
    """A further game under one id, at each of the rows that start one."""
    nth = occurrences(ids.codes[starts])[np.cumsum(starts) - 1]
    if nth.any() and not reading.settings.rematches:
        line, message = reading.table.lines[np.argmax(nth > 0)], "starts a game for the second time"
        reading.reject(line, reading.label("id"), message, _NUMBER_THE_GAMES, {"rematches": True})
    return numbered(ids, nth)


def numbered(ids: Cells, nth: Ints) -> Cells:
    """`7`, `7/2`, `7/3` for the games under one id, where `nth` counts from 0."""
    if not nth.any():
        return ids
    pairs = Cells.zipped([ids, Cells(nth, list(range(nth.max() + 1)))])
    return pairs.map(lambda p: f"{p[0]}/{p[1] + 1}" if p[1] and p[0] is not None else p[0])


def game_of_row(rows: Draft, reading: Reading) -> Ints:
    """Games are numbered in the order of their first rows."""
    ids = rows.columns["id"] = _spelled_alike(rows.columns["id"]).merged()
    problem = ("the row names no game", "Give every row the id of its game.")
    reading.faults.add_where(~ids.given(), rows.lines, reading.label("id"), lambda _: problem)
    reading.faults.stop_if_any()
    if reading.settings.rematches:
        ids = rows.columns["id"] = _numbered_from(_rematch_starts(rows, ids, reading), ids, reading)
    return factorize(ids.codes.tolist())[0]


def _spelled_alike(ids: Cells) -> Cells:
    """Ids that differ only in their Unicode form, as a full-width digit does, as the first."""
    if all(one.isascii() for one in ids.values if one):
        return ids
    first: dict[str, str] = {}
    return ids.map(lambda one: one and first.setdefault(normalize("NFKC", one), one))


def after_blank_rows(rows: Draft, ids: Ints, reading: Reading) -> Bools:
    """The rows after a blank one, in a sheet that has those between its games."""
    steps, is_new = np.diff(rows.lines), np.diff(ids) != 0
    gaps = (steps > steps.min(initial=2**31)) & reading.table.is_grid
    return np.append(False, gaps & (2 * gaps[is_new].sum() >= is_new.sum()))


def _rematch_starts(rows: Draft, ids: Cells, reading: Reading) -> Bools:
    """A game starts with a new id or after a blank row, or where places or players start again."""
    starts = (np.diff(ids.codes, prepend=-1) != 0) | after_blank_rows(rows, ids.codes, reading)
    place = rows.column("place").array(float)
    restarts: Bools = starts | (np.diff(place, prepend=0) < 0)
    by_player = np.column_stack([np.cumsum(restarts), player_codes(rows)])
    if (place[restarts] == 1).all() and len(distinct_rows(by_player)[0]) == len(place):
        return restarts
    run = np.cumsum(starts) - 1
    nth = occurrences(distinct_rows(np.column_stack([run, rows.column("place").merged().codes]))[1])
    retaken: Bools = starts | (np.diff(nth, prepend=0) != 0)
    game = np.cumsum(retaken) - 1
    if (np.bincount(game, place == 1) == 1).all() and (np.bincount(game) > 1).all():
        return retaken
    nth = occurrences(distinct_rows(np.column_stack([run, player_codes(rows)]))[1])
    again: Bools = starts | (np.diff(nth, prepend=0) != 0)
    game = np.cumsum(again) - 1
    sizes = np.bincount(game)[game]
    is_unclear = ~starts & ((np.diff(sizes, prepend=0) != 0) | (np.diff(nth, prepend=0) < 0))
    if (is_unclear := is_unclear | (again & ~starts & (sizes == 1))).any():
        message = "cannot tell where the next game starts, as its players are not the same"
        reading.reject(rows.lines[is_unclear.argmax()], "rematches", message, _NUMBER_THE_GAMES)
    return again


def settle_winner_column(rows: Draft, game: Ints, reading: Reading) -> None:
    """Read `winner` as each seat's `won` if it holds flags that vary within games."""
    if "winner" not in rows.columns or "won" in rows.columns:
        return
    cells = rows.columns["winner"]
    try:
        flags = cells.map(lambda cell: cell and text.outcome(cell[0])).merged()
    except BadCellError:
        return
    names = {name_key(name) for name in rows.columns["player"].values if name}
    if all(name_key(cell[0]) in names for cell in cells.values if cell):
        return
    if len(distinct_rows(np.column_stack([game, flags.codes]))[0]) > game.max() + 1:
        del rows.columns["winner"]
        keys = reading.sources.pop("winner")
        if reading.settings.fields.get("won", keys) is None:
            reading.used -= set(keys)
        else:
            rows.columns["won"], reading.sources["won"] = flags, keys
            reading.mapped |= {"won"} if "winner" in reading.mapped else set()


def first_copies(rows: Draft, game: Ints, reading: Reading) -> Bools:
    """False for the extra rows of a game whose every row repeats."""
    fields = [field for field in (*RESULTS, "seat", "faction") if field in rows.columns]
    codes = [rows.columns[field].merged().codes for field in fields]
    example, kind = distinct_rows(np.column_stack([game, player_codes(rows), *codes]))
    if len(example) == len(game):
        return np.ones(len(game), np.bool_)
    counts = np.bincount(kind)
    copies = np.zeros(game.max() + 1, np.int64)
    np.gcd.at(copies, game[example], counts)
    kept: Bools = occurrences(kind) < counts[kind] // copies[game]
    if ids := list(dict.fromkeys(rows.columns["id"].take(~kept).array())):
        reading.report.note(
            f"{reading.faults.name}: {counted(len(ids), 'game')} with every row repeated,"
            f" counted once from the first rows: {listed(ids)}."
        )
    return kept


def gathered(rows: Draft, game: Ints, order: Ints, reading: Reading) -> Draft:
    """`order` lists the rows that count, game by game."""
    sizes = np.bincount(game[order])
    columns = {
        field: _shared(field, rows, game, reading) if is_per_game(field) else cells.take(order)
        for field, cells in rows.columns.items()
    }
    reading.faults.stop_if_any()
    lines = rows.lines[order[offsets_of(sizes)[:-1]]]
    return Draft(sizes, lines, columns, rows.row[order], rows.slot[order])


def _shared(field: str, rows: Draft, game: Ints, reading: Reading) -> Cells:
    """A game's value: the one that its rows give, on any or all of them."""
    cells = rows.columns[field]
    if field == "winner":
        same = cells.map(lambda cell: cell and tuple(map(name_key, cell))).merged().codes
    else:
        same = (cells.map(repr) if field == "tags" else cells).merged().codes
    given = cells.given()
    chosen = np.empty(game.max() + 1, np.int64)
    chosen[game] = np.arange(len(game))
    backwards = np.flatnonzero(given)[::-1]
    chosen[game[backwards]] = backwards
    wider = list(dict.fromkeys([*reading.sources.get(field, []), *reading.sources["id"]]))
    reading.faults.add_where(
        given & (same != same[chosen[game]]),
        rows.lines,
        reading.label(field),
        lambda n: (
            f"differs from line {rows.lines[chosen[game[n]]]}, a row of the same game",
            f"Correct it, unless these are different games or the column is not the {field}.",
            *([] if field == "winner" else [naming("id", wider), naming(field, None)]),
        ),
    )
    return cells.take(chosen)
