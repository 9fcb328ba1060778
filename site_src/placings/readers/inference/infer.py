"""From a table to the one mapping that its headers and shape point to, or to a question."""

import re
from collections.abc import Callable

import numpy as np

from placings.readers.cells import Cells
from placings.readers.fields import RECOMPUTED, as_list, placeholders_in, plain
from placings.readers.file import File, naming
from placings.readers.inference import doubts, guesses, records, results, tables, teams
from placings.readers.inference import naming as names
from placings.readers.inference.ids import find_id
from placings.readers.inference.partners import find_joined_names
from placings.readers.inference.proposal import Column, Layout, Proposal, parses
from placings.readers.inference.trial import Trial
from placings.readers.inference.unread import check_unread
from placings.readers.mapping.apply import apply
from placings.readers.mapping.paths import Paths
from placings.readers.mapping.rows import chosen_rows, repeats
from placings.readers.mapping.seats import refuse_missing
from placings.readers.table import Table
from placings.readers.values import text
from placings.readers.vocabulary import (
    EVENT,
    STATUS,
    SUMS,
    UNPLAYED,
    USUAL,
    is_final_event,
    misspelled,
)
from placings.support.arrays import distinct_rows
from placings.support.wording import as_yaml, listed


def infer(table: Table, file: File) -> tuple[Proposal, Trial | None]:
    """The mapping, and what it makes of the table if any row is left. `file` has the hints."""
    proposal = Proposal(_hinted_rows(table, file), file)
    _choose_rows(proposal)
    if not len(proposal.table):
        return proposal, None
    _find_layout(proposal)
    _name_fields(proposal)
    while True:
        on_trial = file.on_trial(proposal.settings)
        on_trial.faults = file.faults
        trial = Trial(proposal, apply(proposal.written, on_trial), on_trial)
        if not len(trial.draft):
            if proposal.hints.absent:
                proposal.ask(
                    None, None, "holds no games: nobody played in any row", "Check `absent`."
                )
            return proposal, trial
        if proposal.is_published or not any(check(trial) for check in _checks(proposal)):
            break
    check_unread(trial)
    if proposal.layout is not Layout.SEAT_ROWS:
        doubts.check_ids(trial)
    doubts.hide_false_seats(trial)
    return proposal, trial


def _checks(proposal: Proposal) -> list[Callable[[Trial], bool]]:
    """Each may ask a question, or change the mapping and say so."""
    checks = [doubts.check_players]
    if proposal.layout is Layout.SEAT_ROWS:
        checks += [doubts.check_grouping]
    if proposal.layout is Layout.SEAT_COLUMNS:
        checks.append(doubts.check_mirrors)
    return [*checks, teams.check_teams, doubts.check_results]


def _hinted_rows(table: Table, file: File) -> Table:
    for name, wanted in file.settings.rows.items():
        # One arena may mix a log that needs the setting with a file in our own format.
        if table.resolve(name) is None and not isinstance(wanted, dict):
            if "seats" in table.keys:
                return table
            message = f"the file has no {listed([name])}"
            file.faults.stop(None, "rows", message, f"It has {listed(table.keys, 40)}.")
    rest = chosen_rows(table, file)
    if not len(rest):
        for name in file.settings.rows:
            values = listed(table.first_values(table.resolve(name) or name))
            fix = "Name the values of the rows to read."
            file.faults.stop(None, "rows", f"no row matches: `{name}` is {values}", fix)
    return rest


def _choose_rows(proposal: Proposal) -> None:
    """Leave out the other records of an event log, and fixtures that are yet to be played."""
    table = proposal.table
    if not proposal.hints.rows:
        for key in table.named(EVENT - proposal.file.spoken_for):
            kinds = [kind for kind in table.column(key).values if isinstance(kind, str)]
            finals = [kind for kind in kinds if is_final_event(kind)]
            may_end_games = any(
                plain(k) in text.TIES or re.search(text.BROKEN, plain(k)) for k in kinds
            )
            if len(finals) == 1 and len(kinds) > 1:
                is_final = table.column(key).equal_to(finals[0])
                blanks = (table.column(other).where(text.is_nothing) for other in table.keys)
                if not may_end_games and any(np.array_equal(blank, ~is_final) for blank in blanks):
                    proposal.keep_only(key, finals[0])
    for key in proposal.table.named(STATUS - proposal.file.spoken_for):
        words = [str(cell) for cell in proposal.table.column(key).values]
        if unplayed := [word for word in words if plain(word) in UNPLAYED]:
            proposal.leave_out(key, unplayed)


def _find_layout(proposal: Proposal) -> None:
    hints = proposal.hints.fields
    records.find_lists_in_cells(proposal)
    if not (_follow_hinted_layout(proposal) or records.find_players_inside(proposal)):
        _find_players_in_columns(proposal)
    table = tables.with_paths(proposal.table)
    proposal.per_game = [Column(key, key) for key in table.keys if key not in RECOMPUTED]
    if proposal.layout in (Layout.NESTED, Layout.LISTS, Layout.ORDER):
        records.list_columns_inside(proposal)
        proposal.per_seat = [c for c in proposal.per_seat if c.word not in RECOMPUTED]
    paths = [*proposal.fields.values(), *proposal.seat_objects]
    is_keyed = any("player" in placeholders_in(theirs) for theirs in paths)
    if proposal.layout and (proposal.seating or is_keyed):
        return
    for field in ("seats", "player", "order", "place", "score"):
        if hints.get(field) and not proposal.matches(hints[field]) and not proposal.per_seat:
            refuse_missing(field, Paths(proposal.table, proposal.file), proposal.file)
    guesses.refuse_other_tables(proposal)
    guesses.ask_for_players(proposal)


def _find_players_in_columns(proposal: Proposal) -> None:
    hinted = as_list(proposal.hints.fields.get("player"))
    if hinted and proposal.table.resolve(hinted[0]):
        tables.find_player_column(proposal)
        return
    is_found = tables.find_player_headers(proposal) or tables.find_seat_columns(proposal)
    if not is_found and not tables.opposing_rows(proposal.table):
        tables.find_player_column(proposal)


def _follow_hinted_layout(proposal: Proposal) -> bool:
    """Hints that say where the players are: a list of columns, or a path with a placeholder."""
    table, hints = proposal.table, proposal.hints.fields
    for field in ("wins", "winner"):
        if hints.get(field) == "{player}" and (key := tables.opposing_rows(table)):
            proposal.layout = Layout.CROSS_TABLE
            proposal.fields.update({"player": key, field: "{player}"})
            named = [name for name in table.named(USUAL["player"][1] | {"player"}) if name != key]
            if named:
                proposal.fields.update({"player": named[0], "seat": key})
            sums = [cell for cell in table.first_values(key) if plain(cell) in SUMS]
            if sums:
                proposal.leave_out(key, sums)
            return True
    for field in ("player", "order"):
        theirs = hints.get(field)
        if placeholders_in(theirs) and proposal.matches(theirs):
            proposal.map(field, theirs)
            proposal.layout = Layout.LISTS
            return True
        keys = list(filter(None, map(table.resolve, as_list(theirs))))
        if len(keys) > 1 and len(keys) == len(as_list(theirs)):
            return tables.as_seat_columns(field, keys, proposal)
    templates = {f: t for f, t in hints.items() if isinstance(t, str) and t.count("{player}") == 1}
    templates = {field: theirs for field, theirs in templates.items() if proposal.matches(theirs)}
    if not templates or hints.get("player") or "seats" in table.keys:
        return False
    if any(
        ".{player}" in theirs and table.resolve(theirs.partition(".{")[0])
        for theirs in templates.values()
    ):
        proposal.fields.update(templates)
        proposal.layout = Layout.LISTS
        return True
    return tables.as_player_columns(templates, proposal)


def _name_fields(proposal: Proposal) -> None:
    _refuse_misspellings(proposal)
    names.follow_hints(proposal)
    if proposal.layout is Layout.CROSS_TABLE:
        return
    names.name_usual_fields(proposal)
    if proposal.layout is Layout.SEAT_ROWS and not proposal.fields.get("id"):
        guesses.refuse_other_tables(proposal)
    find_id(proposal)
    _find_versions(proposal)
    results.drop_constant_results(proposal)
    results.name_results(proposal)
    if proposal.layout in (Layout.SEAT_COLUMNS, Layout.SEAT_ROWS):
        find_joined_names(proposal)
    teams.name_team(proposal)
    names.keep_ids_of_stats_and_tags(proposal)
    results.require_result(proposal)
    results.label_winners(proposal)
    if not proposal.is_published:
        results.read_never_as_empty(proposal)
    names.find_date_order(proposal)
    names.find_decimal_mark(proposal)
    _find_rows_of_totals(proposal)
    if others := [key for key in proposal.no_players if key not in proposal.fields.values()]:
        proposal.adopt(ignore=others)


def _refuse_misspellings(proposal: Proposal) -> None:
    """A misspelled field, left unread, would change results and nobody would notice."""
    keys = [*proposal.table.keys, *(c.word for c in proposal.per_seat if proposal.seat_objects)]
    for key in dict.fromkeys(keys):
        if plain(key) not in proposal.file.spoken_for and (meant := misspelled(key)):
            paths = [c.theirs for c in proposal.per_seat if c.word == key] or [key]
            found = proposal.matches(paths[0])
            line = proposal.table.lines[found.rows[found.cells.given().argmax()]] if found else None
            fix = f"Did you mean `{meant}`? If not, list it under `ignore`."
            proposal.ask(
                line, as_yaml(key), "unknown field", fix, naming(meant, key), {"ignore": [key]}
            )


def _find_rows_of_totals(proposal: Proposal) -> None:
    """Among the rows of a side's players, one with no player may hold the side's totals."""
    has_sides = proposal.layout is Layout.SEAT_ROWS and proposal.fields.get("team")
    if not has_sides or proposal.hints.absent:
        return
    player = str(proposal.fields["player"])
    blank = proposal.table.column(player).where(text.is_blank)
    if blank.any():
        line, fix = proposal.table.lines[blank.argmax()], "Give every seat its player's name."
        proposal.ask(line, player, "a seat has no player", fix, {"absent": [""]})


def _version_columns(proposal: Proposal) -> list[Column]:
    """The columns whose names say that they may hold versions.

    A `build` may also be what a player chose to play, such as `rush`.
    """
    if "version" in proposal.fields or "version" in proposal.hints.fields:
        return []
    found = []
    for tier in USUAL["version"]:
        for column in (c for c in proposal.free(proposal.per_seat) if plain(c.word) in tier):
            values = proposal.values(column.theirs)
            numbered = sum(any(map(str.isdigit, str(value))) for value in values)
            is_loadout = plain(column.word).startswith("build") and 2 * numbered <= len(values)
            if values and parses(text.version, values) and not is_loadout:
                found.append(column)
    return found


def _find_versions(proposal: Proposal) -> None:
    """A `version` is as likely to be the game's, so it is read only where it is a seat's own."""
    seats = as_list(proposal.seating)
    for column in _version_columns(proposal):
        if proposal.layout is Layout.SEAT_ROWS:
            is_of_seats = _tells_sides_apart(column, proposal)
        elif isinstance(column.theirs, list):
            is_of_seats = len(column.theirs) == len(seats)
        else:  # `"version": [1, 4]` has an entry for each of two players only by chance
            is_of_seats = not column.theirs.endswith(".{n}") or plain(column.word).endswith("s")
        if is_of_seats:
            proposal.map("version", column.theirs)
            if not plain(column.word).startswith("version"):
                proposal.remarks.append(f"`{column}` is read as each player's version")
            return


def _tells_sides_apart(column: Column, proposal: Proposal) -> bool:
    """Whether games, and not just a slip in a few, have a version that only one seat or side has.

    Games of two patches that share an id have none. Nor has one with its patch on its first row.
    """
    table = proposal.table
    game = Cells.zipped([table.column(key) for key in as_list(proposal.fields["id"])]).codes
    labels = table.column(column.word).map(text.version).merged()
    if not (labels.given() & repeats(game, np.zeros_like(game))).any():
        return False
    side_columns = teams.side_columns(proposal)
    if side_columns and side_columns[0].word in table.keys:
        side = table.column(side_columns[0].word).codes
    else:
        side = np.arange(len(game))
    example, part = distinct_rows(np.column_stack([game, labels.codes]))
    holders = np.bincount(part[distinct_rows(np.column_stack([part, side])).example])
    is_one_of_several = np.bincount(game[example])[game[example]] > 1
    apart = np.unique(game[example][labels.given()[example] & is_one_of_several & (holders == 1)])
    return 10 * len(apart) > len(np.unique(game[labels.given()]))
