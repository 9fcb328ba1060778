"""A table's rows: those that are read, and how several of them make one game."""

from functools import partial
from itertools import pairwise
from typing import Any
from unicodedata import normalize

import numpy as np

from placings.games.names import name_key
from placings.games.selection import matching
from placings.readers.cells import Cells, occurrences
from placings.readers.fields import RESULTS, as_list, is_per_game
from placings.readers.file import File, naming
from placings.readers.mapping.draft import POSITION, Draft
from placings.readers.table import Table
from placings.readers.values import text
from placings.readers.values.lists import splitter
from placings.support.arrays import Bools, Floats, Ints, distinct_rows, factorize, offsets_of, spans
from placings.support.wording import counted, listed, quoted

NUMBER_THE_GAMES = "Add a column that numbers the games, and name it as `id` under `fields`."
_DITTO = ('"', "''", "”", "〃", "ditto")


def chosen_rows(table: Table, file: File) -> Table:
    """The rows that the `rows` setting keeps. A column that is not there is empty."""
    for name, wanted in file.settings.rows.items():
        key = table.resolve(name) or name
        cells = table.column(key)
        if (kept := matching(cells.values, wanted)[0][cells.codes]).all():
            continue
        where = file.faults.where(table.lines[kept.argmin()])
        rows = counted(int((~kept).sum()), "row")
        file.report.note(f"Passed over {rows} that `rows` leaves out by `{key}`, first at {where}.")
        rest = table.take(np.flatnonzero(kept))
        file.report.unpublished |= {key, *table.keys} - {*rest.keys} | {key}
        table = rest
    return table


def with_cells_prepared(table: Table, file: File) -> Table:
    """The table with the columns of `fill_down` filled, and those of `split` as lists."""
    settings = file.settings
    keys = filter(None, map(table.resolve, settings.fill_down))
    table = table.with_columns({key: filled_down(table.column(key)) for key in keys})
    marks = {key: mark for name, mark in settings.split.items() if (key := table.resolve(name))}
    lists = {key: table.column(key).map(splitter(as_list(mark))) for key, mark in marks.items()}
    return table.with_columns(lists)


def is_as_above(cell: Any) -> bool:
    return text.is_blank(cell) or (isinstance(cell, str) and cell.strip() in _DITTO)


def filled_down(cells: Cells) -> Cells:
    return cells.filled_down(~cells.where(is_as_above)).compact()


def numbered(ids: Cells, nth: Ints) -> Cells:
    """`7`, `7/2`, `7/3` for the games under one id, where `nth` counts from 0."""
    if not nth.any():
        return ids

    def with_number(game_id: str | None, earlier: int) -> str | None:
        return f"{game_id}/{earlier + 1}" if earlier and game_id is not None else game_id

    return Cells.zipped([ids, Cells.counting(nth)]).map(lambda pair: with_number(*pair))


def marked_starts(table: Table, file: File) -> Bools:
    """The rows after a blank one, and those that write the id anew below rows that left it out."""
    starts = np.isin(table.lines - 1, list(file.blank_lines))
    last = as_list(file.settings.fields["id"])[-1]
    if last in file.settings.fill_down and (key := table.resolve(last)):
        is_left_out = table.column(key).where(is_as_above)
        starts[1:] |= is_left_out[:-1] & ~is_left_out[1:]
    return starts


def gathered(rows: Draft, starts: Bools, file: File) -> Draft:
    """Join the rows that share an id into one game. `starts` is by row of the table."""
    ids = _spelled_alike(rows.columns["id"]).merged()
    problem = ("the row names no game", "Give every row the id of its game.")
    file.faults.add_where(~ids.given(), rows.lines, file.label("id"), lambda _: problem)
    file.faults.stop_if_any()
    if file.settings.rematches:
        starts = starts[rows.row[rows.offsets[:-1]]]
        ids = numbered(ids, _rematch_numbers(rows, ids.codes, starts, file))
    rows.columns["id"] = ids
    game = factorize(ids.codes.tolist())[0]
    if file.settings.rematches:
        _warn_of_two_tables(rows, game, file)
    order = np.argsort(game, kind="stable")
    order = order[_first_copies(rows, game, file)[order]]
    seats = spans(rows.offsets[order], rows.sizes[order])
    columns = {
        field: _shared(field, rows, game, file) if is_per_game(field) else cells.take(seats)
        for field, cells in rows.columns.items()
    }
    counts = np.bincount(game[order])
    columns[POSITION] = Cells.counting(
        np.repeat(spans(np.zeros_like(counts), counts), rows.sizes[order])
    )
    _refuse_repeated_seats(rows, game, order, file)
    file.faults.stop_if_any()
    sizes = np.bincount(game[order], rows.sizes[order]).astype(np.int64)
    lines = rows.lines[order[offsets_of(counts)[:-1]]]
    return Draft(sizes, lines, columns, rows.row[seats], rows.slot[seats])


def _spelled_alike(ids: Cells) -> Cells:
    """Ids that differ only in their Unicode form, as a full-width digit does, as the first."""
    if all(one.isascii() for one in ids.values if one):
        return ids
    first: dict[str, str] = {}
    return ids.map(lambda one: one and first.setdefault(normalize("NFKC", one), one))


def repeats(game: Ints, codes: Ints) -> Bools:
    """True for each entry whose code an earlier one of its game has."""
    repeated = np.ones(len(game), np.bool_)
    repeated[np.unique(game * (codes.max(initial=0) + 1) + codes, return_index=True)[1]] = False
    return repeated


def _rematch_numbers(rows: Draft, ids: Ints, starts: Bools, file: File) -> Ints:
    """For each row, how many games under its id came before its own."""
    firsts = rows.offsets[:-1]
    players, places = rows.contestants()[firsts], rows.numbers("place")[firsts]
    if "team" in rows.columns:  # whose players share a place
        places = np.full(len(rows), np.nan)
    is_later = repeats(ids, np.zeros_like(ids))
    is_first_again = (places == 1) & repeats(ids, (places == 1).astype(np.int64))
    doubtful = np.unique(ids[(starts & is_later) | repeats(ids, players) | is_first_again])
    order = np.argsort(ids, kind="stable")
    offsets, nth = offsets_of(np.bincount(ids)), np.zeros(len(ids), np.int64)
    for code in doubtful.tolist():
        its_rows = order[offsets[code] : offsets[code + 1]]
        cuts = np.flatnonzero(starts[its_rows][1:]) + 1
        parts = np.split(its_rows, cuts) if _are_games(np.split(its_rows, cuts)) else [its_rows]
        games = [game for part in parts for game in _games_among(part, players, places)]
        if not all(map(len, games)):
            message = "cannot tell where the next game starts, as its players are not the same"
            fix = f"Put a blank row between the games. Or: {NUMBER_THE_GAMES}"
            file.faults.add(rows.lines[its_rows[0]], "rematches", message, fix)
        for number, game in enumerate(games):
            nth[game] = number
    return nth


def _warn_of_two_tables(rows: Draft, game: Ints, file: File) -> None:
    """Winners with different scores may share a win, or have sat at two tables."""
    if "team" in rows.columns or not {"won", "score"} <= rows.columns.keys():
        return
    firsts = rows.offsets[:-1]
    scores = rows.numbers("score")[firsts]
    winners = np.flatnonzero(rows.columns["won"].where(lambda won: won is True)[firsts])
    winners = winners[~np.isnan(scores[winners])]
    _, score_codes = np.unique(scores[winners], return_inverse=True)
    is_later = repeats(game[winners], np.zeros_like(winners))
    doubtful = winners[is_later & ~repeats(game[winners], score_codes)]
    if len(doubtful):
        file.report.warn(
            f"{file.faults.where(rows.lines[doubtful[0]])}: a second winner has another score,"
            " and is read as sharing the win. If it won a second table, put a blank row between"
            " the tables."
        )


def _are_games(parts: list[Ints]) -> bool:
    return all(len(part) > 1 for part in parts)


def _games_among(rows: Ints, players: Ints, places: Floats) -> list[Ints]:
    """Rows part where the places start again, or else the players. [[]] if neither will do."""
    where_places_fall = np.flatnonzero(np.diff(places[rows]) < 0) + 1
    for cuts in (where_places_fall, _where_one_repeats(places[rows].tolist())):
        parts = np.split(rows, cuts)
        if len(parts) > 1 and all(_is_a_ranking(players[part], places[part]) for part in parts):
            return parts
    parts = np.split(rows, _where_one_repeats(players[rows].tolist()))
    are_the_same = all({*players[a]} == {*players[b]} for a, b in pairwise(parts))
    return parts if are_the_same and (len(parts) == 1 or _are_games(parts)) else [rows[:0]]


def _is_a_ranking(players: Ints, places: Floats) -> bool:
    """Whether rows could be a whole game. A tie for first, listed apart, leaves a gap in each."""
    best, worst = np.fmin.reduce(places), np.fmax.reduce(places)
    return bool(best == 1 < worst <= len(places) == len(set(players)))


def _where_one_repeats(values: list[Any]) -> Ints:
    cuts = []
    seen: set[Any] = set()
    for index, value in enumerate(values):
        if value in seen:
            cuts.append(index)
            seen.clear()
        seen.add(value)
    return np.array(cuts, np.int64)


def _first_copies(rows: Draft, game: Ints, file: File) -> Bools:
    """Which rows to keep: all but the extra copies in a game whose every row repeats."""
    fields = [field for field in (*RESULTS, "seat", "faction") if field in rows.columns]
    codes = [rows.contestants(), *(rows.columns[field].merged().codes for field in fields)]
    example, kind = distinct_rows(np.column_stack([game, *(c[rows.offsets[:-1]] for c in codes)]))
    if len(example) == len(game):
        return np.ones(len(game), np.bool_)
    counts = np.bincount(kind)
    copies = np.zeros(game.max() + 1, np.int64)
    np.gcd.at(copies, game[example], counts)
    kept: Bools = occurrences(kind) < counts[kind] // copies[game]
    if ids := list(dict.fromkeys(rows.columns["id"].take(~kept).array())):
        file.report.note(
            f"{file.faults.name}: {counted(len(ids), 'game')} with every row repeated,"
            f" counted once from the first rows: {listed(ids)}."
        )
    return kept


def _refuse_repeated_seats(rows: Draft, game: Ints, kept: Ints, file: File) -> None:
    if "seat" not in rows.columns:
        return
    ids, seats = rows.columns["id"].take(kept), rows.columns["seat"].merged()
    seats = seats.take(rows.offsets[kept])
    fix = "Remove the extra row. If these are different games, give each its own id."
    file.faults.add_where(
        repeats(game[kept], seats.codes) & seats.given(),
        rows.lines[kept],
        file.label("seat"),
        lambda n: (f"seat {quoted(seats[n])} is repeated in game {quoted(ids[n])}", fix),
    )


def _spelling_aside(field: str, cell: Any) -> Any:
    """Equal for two cells that differ only in how their names or labels are typed."""
    if cell and field == "winner":
        return tuple(map(name_key, cell))
    if field == "tags":
        return tuple((name, name_key(str(tag))) for name, tag in (cell or {}).items())
    return cell


def _told_once(field: str, cells: Cells, has_several: Bools, file: File) -> Cells:
    if has_several.any():
        file.report.warn(
            f"{file.faults.name}: `{file.label(field)}` differs between the rows of"
            f" {counted(int(has_several.sum()), 'game')}, and is left out there."
        )
    return cells.without(has_several)


def _shared(field: str, rows: Draft, game: Ints, file: File) -> Cells:
    """A game's value: the one that its rows give, on any or all of them."""
    cells = rows.columns[field]
    same = cells.map(partial(_spelling_aside, field)).merged().codes
    given = cells.where(bool) if field in ("draw", "scores_are_times") else cells.given()
    chosen = np.empty(game.max() + 1, np.int64)
    chosen[game] = np.arange(len(game))
    backwards = np.flatnonzero(given)[::-1]
    chosen[game[backwards]] = backwards
    differs = given & (same != same[chosen[game]])
    if field in ("transcript", "replay"):  # a fault in these never stops a build
        return _told_once(field, cells.take(chosen), np.bincount(game, differs) > 0, file)
    fields = file.settings.fields
    wider = naming("id", [*as_list(fields.get(field)), *as_list(fields["id"])])
    file.faults.add_where(
        differs,
        rows.lines,
        file.label(field),
        lambda n: (
            f"differs from line {rows.lines[chosen[game[n]]]}, a row of the same game",
            f"Correct it, unless these are different games or the column is not the {field}.",
            *([wider, naming(field, None)] if field == "finished_at" else []),
        ),
    )
    return cells.take(chosen)
