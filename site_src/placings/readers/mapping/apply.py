"""From a table and its mapping to games. A game's reading depends on its own rows alone."""

import re
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from placings.games.ids import ID_IGNORES, SEAT_AS_WRITTEN
from placings.games.table import GAME_FIELDS, NUMBER_FIELDS, SEAT_FIELDS, Column, Games
from placings.readers.cells import Cells, occurrences
from placings.readers.fields import (
    DECIDING,
    OR,
    RESULTS,
    as_list,
    is_of_members,
    is_per_game,
    paths_in,
    placeholders_in,
    plain,
)
from placings.readers.file import File
from placings.readers.mapping import pairs, rows, sides
from placings.readers.mapping.columns import labelled, parse_columns
from placings.readers.mapping.draft import HEADER, IN_LINEUP, POSITION, Draft
from placings.readers.mapping.paths import Paths
from placings.readers.mapping.seats import (
    Seats,
    find_seats,
    places_by_order,
    refuse_missing,
    seating_field,
)
from placings.readers.mapping.winners import apply_winners, is_by_row
from placings.readers.table import Table
from placings.readers.transcripts.seats import with_transcripts
from placings.readers.values import numbers, text
from placings.readers.values.names import gives_versions, name_splitter, seat_labels
from placings.support import limits
from placings.support.arrays import places_within
from placings.support.wording import counted, listed, quoted


class Applied(NamedTuple):
    draft: Draft
    seats: Seats  # as they were first found
    unread: list[str]  # the columns and keys that no field names
    missing: list[str]  # the fields whose columns the table does not have


def apply(table: Table, file: File) -> Applied:
    """The games of a table whose rows `rows.chosen_rows` has chosen."""
    written, table = table, rows.with_cells_prepared(table, file)
    if pairs.is_cross_table(file):
        written, file = pairs.cross_table_as_pairs(table, file)
        table = written
    seats = find_seats(Paths(table, file), file)
    draft, missing = _looked_up(seats, file)
    unread = seats.paths.unread
    draft = _without_empty_seats(_without_empty_rows(draft, table, file), file)
    draft = _without_absent(draft, file)
    _keep_what_parsing_loses(draft, written, file)
    parse_columns(draft, file)
    if is_by_row(file) and len(draft):
        draft = rows.gathered(draft, rows.marked_starts(written, file), file)
    _check_size(draft, file)
    if len(draft):
        sides.label_sides(draft, file)
        apply_winners(draft, file)
        sides.part_free_for_alls(draft)
    if file.settings.mirrored and len(draft) and not is_by_row(file):
        draft = pairs.without_mirror_rows(draft, file)
    if "wins" in draft.columns and len(draft):
        draft = pairs.from_totals(draft, file)
    has_sides = "team" in file.settings.fields or file.is_own
    if file.settings.teams and not has_sides and len(draft):
        sides.join_by_result(draft, file)
    sides.drop_seats_of_partners(draft, file)
    file.faults.stop_if_any()
    return Applied(draft, seats, unread, missing)


def _looked_up(seats: Seats, file: File) -> tuple[Draft, list[str]]:
    """A game for each row, with its cells as they are written."""
    table, fields = seats.paths.table, file.settings.fields
    sizes = np.bincount(seats.rows, minlength=len(table))
    draft = Draft(sizes, table.lines, {}, seats.rows, np.arange(len(seats.rows)))
    known = seats.known = _set_by_layout(seats, draft, file)
    missing = []
    # A path may hold `{team}` or `{seat}`, so those fields come first.
    for field in sorted(fields, key=lambda field: field not in ("team", "seat", "role")):
        theirs = fields[field]
        if theirs is None:
            continue
        if field == "player" or (field == "order" and not fields.get("player")):
            continue
        if field == "order":
            field, cells = "place", places_by_order(seats, file)
        elif is_per_game(field):
            cells = _of_games(field, seats.paths, file)
        else:
            cells = seats.look_up(theirs, file)
            if cells and field != "score":
                cells = seats.shared_out(cells)
            elif cells and is_of_members(theirs):
                cells = seats.joined_by_side(cells)
        if cells is None:
            missing.append(field if field in fields else "order")
        else:
            known[field] = cells if field == "seat" else labelled(field, cells, file)
    deciding = [field for field in fields if field in DECIDING and fields[field]]
    if is_by_row(file) and not fields.get("id"):
        file.faults.lacking = "id"
        fix = "Name the column that a game's rows share. For a list of players, write `LIST.{n}`."
        file.faults.stop(None, "fields.id", "is needed where each row is a seat", fix)
    if is_by_row(file) and "id" in missing:
        refuse_missing("id", seats.paths, file)
    if table.is_grid and deciding and set(deciding) <= set(missing):
        refuse_missing(deciding[0], seats.paths, file)
    draft.columns = {"player": labelled("player", seats.players, file), **known, **seats.bound}
    return draft, missing


def _set_by_layout(seats: Seats, draft: Draft, file: File) -> dict[str, Cells]:
    """A placeholder that is named for a field sets it. So does a list of columns."""
    fields, known = file.settings.fields, {}
    for field in SEAT_FIELDS:
        if (cells := seats.bound.get(f"{{{field}}}")) and fields.get(field, "") is not None:
            known[field] = cells.map(partial(_counted_from_one, "team" if field == "team" else ""))
            if field != "seat":
                known[field] = labelled(field, known[field], file)
    position = seats.bound[POSITION]
    if "{place}" in seats.bound and HEADER not in seats.bound:  # after two firsts comes a third
        known["place"] = Cells.counting(places_within([position.codes], draft.offsets))
    if not fields.get("player") and isinstance(fields.get("order"), list):
        known["place"] = position.map(lambda number: number + 1)
    elif isinstance(columns := fields.get("player"), list):
        labels = position.map(seat_labels(columns).__getitem__)
        if placeholders_in(columns):
            seats.bound[IN_LINEUP] = Cells.filled(True, len(seats.rows))
        if not file.settings.mirrored and ("seat" not in fields or IN_LINEUP in seats.bound):
            known["seat"] = labels
    return known


def _counted_from_one(prefix: str, key: object) -> object:
    """An index of a list becomes `1` or `team1`. An object's key stays as it is."""
    return f"{prefix}{key + 1}" if type(key) is int else key


def _of_games(field: str, paths: Paths, file: File) -> Cells | None:
    """Several columns are joined."""
    theirs = file.settings.fields[field]
    if placeholders_in(theirs):
        fix = "Name a column or a path with no placeholder."
        file.faults.stop(None, f"fields.{field}", "is a field of the whole game", fix)
    parts = [found.cells for found in map(paths.matches, as_list(theirs)) if found]
    if len(parts) < len(as_list(theirs)):
        return None
    if len(parts) == 1:
        return parts[0]
    glue = "/" if field == "id" else " "
    return Cells.zipped(parts).map(partial(text.joined_text, glue=glue)).merged()


def _without_empty_rows(draft: Draft, table: Table, file: File) -> Draft:
    """An empty list of players is a game that never started. No list at all is a fault."""
    if draft.sizes.all():
        return draft
    path = paths_in(file.settings.fields[seating_field(file) or "player"])[0]
    key = table.resolve(path.partition(".{")[0])
    is_lost = draft.sizes == 0
    if key and not table.is_grid:
        cells = table.column(key)
        problem = "expected a list of seats, found nothing", "Give every game its seats."
        file.faults.add_where(is_lost & ~cells.given(), draft.lines, key, lambda _: problem)
    where = file.faults.where(draft.lines[is_lost.argmax()])
    games = counted(int(is_lost.sum()), "game")
    file.report.note(f"Passed over {games} with no players, first at {where}.")
    return draft.take(np.flatnonzero(~is_lost))


def _without_empty_seats(draft: Draft, file: File) -> Draft:
    """Spare columns are empty, and so is the cell of a player who sat a game out."""
    columns, fields = draft.columns, file.settings.fields
    if len(draft) and not is_by_row(file):
        if _is_one_cell("seat", draft, file) and len(as_list(fields.get("player"))) == 2:
            pairs.share_colours(draft, file.label("seat"))
        if _is_one_cell("score", draft, file):
            pairs.share_scores(draft, file)
        for result in ("place", "won"):
            if _is_one_cell(result, draft, file):
                file.faults.lacking = "result"
                fix = "List a column for each seat. One cell that says who won is the `winner`."
                file.faults.stop(None, f"fields.{result}", "is one cell for all the seats", fix)
    _mark_crashes(draft)
    field = seating_field(file) or "player"
    theirs = fields[field]
    results = [name for name in RESULTS if name in columns and fields.get(name)]
    if field not in ("player", "order"):
        if "}." in str(theirs).partition("{player")[2] and HEADER not in columns:
            return draft  # each player has an object of its own
        deciding = [name for name in results if "player" in placeholders_in(fields[name])]
        deciding = deciding or [field]
    elif HEADER in columns and (isinstance(theirs, str) or len(theirs or ()) > 2):
        deciding = ["player"] if "{team}" in columns else ["player", *results]
    else:
        return draft
    is_seated = np.logical_or.reduce([~columns[name].where(text.is_nothing) for name in deciding])
    if HEADER not in columns and not is_seated.all():
        file.report.note(
            f"{file.faults.name}: a player with no `{file.label(field)}` did not play."
        )
    if (is_lost := ~draft.any_seat(is_seated)).any():
        where = file.faults.where(draft.lines[is_lost.argmax()])
        rows_lost = counted(int(is_lost.sum()), "row")
        file.report.warn(f"Passed over {rows_lost} with no players, first at {where}.")
    return draft.with_seats(is_seated)


def _is_one_cell(field: str, draft: Draft, file: File) -> bool:
    """Whether one cell of a row is given for a field that each seat has."""
    theirs = file.settings.fields.get(field)
    return field in draft.columns and isinstance(theirs, str) and not placeholders_in(theirs)


def _mark_crashes(draft: Draft) -> None:
    """A seat with no score, whose own status says that it crashed or timed out, has lost."""
    statuses = draft.columns.pop("status", None)
    if statuses is None:
        return
    has_crashed = statuses.where(lambda status: re.search(text.BROKEN, plain(text.word_of(status))))
    for field in draft.columns.keys() & {"place", "score"}:
        cells = draft.columns[field]
        is_lost = has_crashed & cells.where(text.is_nothing)
        draft.columns[field] = Cells.filled("DNF", len(is_lost)).without(~is_lost).otherwise(cells)


def _without_absent(draft: Draft, file: File) -> Draft:
    words = {word.strip().casefold() for word in file.settings.absent}
    if HEADER in draft.columns:
        names = (name.strip() for name in draft.columns["player"].values if isinstance(name, str))
        words |= {name.casefold() for name in names if name.strip("()[]*-: ").lower() == "bye"}
    if not words:
        return draft
    fields = draft.columns.keys() & {"player", "place", "score", "won"}
    # A number such as 0 can mark an absence among places and still be a fair score.
    if "place" in fields and any(word.lstrip("-").isdecimal() for word in words):
        fields &= {"player", "place"}
    # Nothing under `won` is a loss, and a seat with a place needs no score.
    if "" in words:
        fields -= {"won", "score"} if "place" in fields else {"won"}
    marks = [draft.columns[f].where(lambda c: text.word_of(c).casefold() in words) for f in fields]
    if not (absent := np.logical_or.reduce(marks)).any():
        return draft
    seats = counted(int(absent.sum()), "seat")
    file.report.note(f"{file.faults.name}: left out {seats} marked {listed(sorted(words))}.")
    return draft.with_seats(~absent)


def _keep_what_parsing_loses(draft: Draft, written: Table, file: File) -> None:
    """Add columns for what parsing the cells would lose.

    That is: that a seat did not finish, that scores are times, and what a game's id is not made of.
    """
    columns, settings = draft.columns, file.settings
    for field in ("place", "score"):
        if field in columns and str in set(map(type, columns[field].values)):
            if (is_out := columns[field].where(numbers.is_unfinished)).any():
                columns["dnf"] = Cells(is_out * 1, [None, True]).otherwise(draft.column("dnf"))
            if field == "score" and (is_time := columns[field].where(numbers.is_time)).any():
                columns["scores_are_times"] = Cells(draft.any_seat(is_time) * 1, [None, True])
    ignored = Cells.filled(tuple(settings.id_ignores), len(draft.row))
    date = as_list(settings.fields.get("finished_at"))
    if date and (OR in date[0] or date[0] in settings.fill_down):  # a date from elsewhere
        key = written.resolve(date[0].partition(OR)[0]) or ""
        is_borrowed = written.column(key).where(rows.is_as_above)[draft.row]
        ignored = Cells(is_borrowed * 1, [*ignored.values, (*settings.id_ignores, "finished_at")])
    if any(ignored.values):
        columns[f"{{{ID_IGNORES}#}}"] = ignored


def _check_size(draft: Draft, file: File) -> None:
    if (crowded := draft.sizes > limits.SEATS_PER_GAME).any():
        game = np.argmax(crowded)
        message = f"{draft.sizes[game]:,} seats is past the limit of {limits.SEATS_PER_GAME} a game"
        fix = "Check that this is one game, and that `id` tells games apart."
        file.faults.stop(draft.lines[game], "seats", message, fix)


def games_of(draft: Draft, file: File) -> Games:
    players = draft.columns["player"].merged()
    fields = {field: c for field, c in draft.columns.items() if field in GAME_FIELDS + SEAT_FIELDS}
    if gives_versions(file.settings.player_pattern) and not (file.batch and file.batch.keeps_names):
        parts = players.compact().map(name_splitter(file.settings.player_pattern))
        bare_names, versions = parts.map(itemgetter(0)), parts.map(itemgetter(1))
        players = bare_names.merged()
        fields["version"] = draft.column("version").otherwise(versions)
    if "seat" in fields and "seat" in file.settings.labels:
        written, fields["seat"] = fields["seat"], labelled("seat", fields["seat"], file)
        fields[SEAT_AS_WRITTEN] = written.without(fields["seat"].given())
    if ignored := draft.columns.get(f"{{{ID_IGNORES}#}}"):
        fields[ID_IGNORES] = ignored
    columns: dict[str, Column] = {}
    for field, cells in fields.items():
        if cells.given().any() if None in cells.values else len(cells.codes):
            kind = float if field in NUMBER_FIELDS else object
            columns[field] = cells.array("datetime64[us]" if field == "finished_at" else kind)
    names, zeros = [name or "" for name in players.values], np.zeros(len(draft), np.int64)
    if (pooled := file.faults.pooled) is not None:
        games = Games(draft.offsets, players.codes, names, columns, draft.lines, pooled, zeros)
    else:
        files = [file.faults.name]
        games = Games(draft.offsets, players.codes, names, columns, zeros, files, draft.lines)
    if "transcript" in columns:
        names, positions = draft.columns["player"].tolist(), draft.columns[POSITION].tolist()
        games = with_transcripts(games, names, positions, file)
    return _with_counts_expanded(games, draft, file)


def _with_counts_expanded(games: Games, draft: Draft, file: File) -> Games:
    """Each copy keeps a `count` of 1, which marks it as having no place in the order of play."""
    if "count" not in games.columns:
        return games
    counts = np.nan_to_num(games.columns["count"], nan=1)
    if counts.sum() > limits.GAMES or counts @ games.sizes > limits.SEATS:
        message = f"is past the limit of {limits.GAMES:,} games or {limits.SEATS:,} seats"
        file.faults.stop(None, None, message, "Rate a part of the games, such as a season.")
    copied = np.repeat(np.arange(len(games)), counts.astype(np.int64))
    if (counts != 1).any():
        results, total = counted(len(games), "result"), counted(len(copied), "game")
        column = quoted(file.label("wins" if file.settings.fields.get("wins") else "count"))
        file.report.note(f"{file.faults.name}: by {column}, {results} stand for {total}.")
    games = games.take(copied)
    columns = {**games.columns, "count": np.minimum(games.columns["count"], 1)}
    if "id" in columns:
        nth = occurrences(draft.row[draft.offsets[:-1]][copied])
        columns["id"] = rows.numbered(Cells.of(columns["id"].tolist()), nth).array()
    return replace(games, columns=columns)
