"""Every reading of a table that a layout proposes goes through the same checks."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from placings.errors import PlacingsError
from placings.games.ids import DATE_IS_INFERRED
from placings.games.rules import forfeits, full_order
from placings.games.table import NUMBER_FIELDS, Column, Games, concatenate
from placings.readers.cells import Cells, occurrences
from placings.readers.checks import results, sides
from placings.readers.checks.grouping import checked_games
from placings.readers.checks.players import check_players
from placings.readers.checks.repeats import check_ids, fingerprints
from placings.readers.checks.trial import Trial
from placings.readers.checks.unread import check_unread
from placings.readers.draft import Draft
from placings.readers.file import BadCellError, Columns, File, naming
from placings.readers.formats.grids import check_length
from placings.readers.formats.list_cells import with_lists
from placings.readers.layouts import LAYOUTS, Proposer
from placings.readers.layouts.listed_seats import NO_PLAYERS
from placings.readers.layouts.pairs import from_totals, without_mirror_rows
from placings.readers.layouts.seat_rows import numbered
from placings.readers.layouts.side_results import add_side_results
from placings.readers.reading import Fork, Layout, Reading
from placings.readers.rows import chosen_rows
from placings.readers.table import Table
from placings.readers.values import lineups, text
from placings.readers.values.columns import parse_columns
from placings.readers.values.crashes import mark_crashed_seats
from placings.readers.values.details import fold_details
from placings.readers.values.joined import stated_marks
from placings.readers.values.sides import find_winning_side, stated_roles
from placings.readers.values.versions import find_versions, with_versions_of_names
from placings.readers.values.winners import apply_winners
from placings.readers.vocabulary import plain
from placings.support import limits
from placings.support.arrays import Ints, offsets_of
from placings.support.report import Report
from placings.support.wording import as_yaml, counted, listed

_MOST_READINGS = 64  # of one layout
# Two columns for one of these can still give the same games.
_OF_THE_RESULT = {"id", "player", "order", "place", "score", "won", "winner"}


@dataclass(eq=False)
class Verdict:
    reading: Reading
    outcome: Games | PlacingsError


def judged(table: Table, file: File, on_trial: frozenset[str] = frozenset()) -> Verdict:
    """The one reading that survives, or else the failure that says most about the file."""
    base = Reading.of(file, table, on_trial, Report())
    try:
        base.table = chosen_rows(with_lists(table, base), base)
        if not len(base.table):
            return Verdict(base, concatenate([]))
        verdicts: list[Verdict] = []
        for layout in LAYOUTS:
            verdicts += islice(_readings(layout, base, {}), _MOST_READINGS)
            if any(verdict.reading.is_own for verdict in verdicts):
                break
        if not verdicts:
            base.see(base.table)
            base.lacks("player", *NO_PLAYERS)
    except PlacingsError as error:
        return Verdict(base, error)
    return _sole_survivor(verdicts)


def _readings(layout: Proposer, base: Reading, choices: Mapping[str, Columns]) -> Iterator[Verdict]:
    reading = Reading.of(base, base.table, base.on_trial, deepcopy(base.report))
    reading.choices = choices
    try:
        reading.see(reading.table)
        if (games := _tried(layout, reading)) is not None:
            yield Verdict(reading, games)
    except Fork as fork:
        for option in fork.options:
            yield from _readings(layout, base, {**choices, fork.field: option})
    except PlacingsError as error:
        yield Verdict(reading, error)


def _sole_survivor(verdicts: list[Verdict]) -> Verdict:
    survivors = [verdict for verdict in verdicts if isinstance(verdict.outcome, Games)]
    teams = [verdict for verdict in verdicts if verdict.reading.is_of_teams]
    if not survivors:
        return max(teams or verdicts, key=lambda v: _progress(v.reading))
    first = survivors[0]
    for verdict in verdicts[: verdicts.index(first)]:
        # A slip in a cell must not hand the file to a reading that passes that column over.
        is_slip = not verdict.reading.is_ruled_out and verdict.reading.used - first.reading.used
        if is_slip or verdict.reading.is_of_teams:
            return verdict
    rivals = [first, *(other for other in survivors[1:] if _differ(first, other))]
    if not rivals[1:]:
        return first
    sources = [rival.reading.sources for rival in rivals]
    fields = ("player", "order", "id", *sources[0], *sources[1])
    field = next((f for f in fields if sources[0].get(f) != sources[1].get(f)), "player")
    names = " and ".join(f"`{rival.reading.label(field)}`" for rival in rivals)
    remedies = (naming(field, source.get(field)) for source in sources)
    try:
        first.reading.reject(None, field, f"{names} could each be it", "Name one.", *remedies)
    except PlacingsError as error:
        return Verdict(first.reading, error)


def _progress(reading: Reading) -> tuple[bool, int, bool]:
    return reading.lacking not in ("player", "id"), len(reading.used), reading.has_games


def _differ(one: Verdict, other: Verdict) -> bool:
    assert isinstance(one.outcome, Games) and isinstance(other.outcome, Games)
    choices = one.reading.choices, other.reading.choices
    if any(choices[1].get(f, c) != c for f, c in choices[0].items() if f not in _OF_THE_RESULT):
        return True
    ours, theirs = _results(one.outcome, one.reading), _results(other.outcome, other.reading)
    return not np.array_equal(ours, theirs)


def _results(games: Games, reading: Reading) -> Ints:
    places = full_order(games, forfeits(games), reading.settings.lower_is_better)
    return fingerprints(games, places)


def _tried(layout: Proposer, reading: Reading) -> Games | None:
    """The one road from a table to valid games. None if the layout does not fit at all."""
    try:
        draft = layout(reading)
    except PlacingsError:
        sides.check_columns(reading)  # which explains more than a missing column does
        raise
    if draft is None:
        return None
    add_side_results(draft, reading)
    sides.check_columns(reading)
    _check_size(draft, reading)
    _check_mapping(reading)
    mark_crashed_seats(draft, reading)
    draft = _without_absent(draft, reading)
    written = draft.columns["player"]
    find_versions(draft, reading)
    parse_columns(draft, reading)
    if not len(draft.sizes):
        reading.reject(None, None, "holds no games: nobody played in any row", "Check `absent`.")
    fold_details(draft)
    lineups.name_sides(draft, written, reading)
    if reading.layout is Layout.SEAT_ROWS:
        draft = checked_games(draft, reading)
        _check_size(draft, reading)
    reading.has_games = True
    results.clear_never(draft, reading)
    results.require_results(draft, reading)
    find_winning_side(draft, reading)
    apply_winners(draft, reading)
    draft = without_mirror_rows(draft, reading)
    if "wins" in draft.columns:
        draft = from_totals(draft, reading)
    if not len(draft.sizes):
        reading.reject(None, None, "holds no games: every total is 0", "Check the file.")
    return _proved(Trial(reading, draft, _as_games(draft, reading)))


def _proved(written: Trial) -> Games:
    """Results are checked seat by seat as written, where a seat may be a side, and names singly."""
    reading = written.reading
    trial = written = written.with_sides(sides.settled(written))
    if (draft := lineups.seated(written.draft, reading)) is not written.draft:
        _check_size(draft, reading)
        trial = Trial(reading, draft, _as_games(draft, reading))
        trial = trial.with_sides(draft.columns.get("team"))
    if not reading.is_published:
        check_players(trial)
        results.check_results(written)
    check_unread(written, trial)
    if not reading.batch:
        check_ids(trial)
    _report_unread(reading)
    games = results.without_false_seats(trial)
    if not (reading.batch and reading.batch.keeps_names):
        games = with_versions_of_names(games, reading.settings.player_pattern)
    return _with_counts_expanded(games, reading)


def _check_size(draft: Draft, reading: Reading) -> None:
    check_length(len(draft.row), limits.SEATS, reading)
    if (crowded := draft.sizes > limits.SEATS_PER_GAME).any():
        game = np.argmax(crowded)
        message = f"{draft.sizes[game]:,} seats is past the limit of {limits.SEATS_PER_GAME} a game"
        fix = "Check that this is one game, and that `id` tells games apart."
        reading.reject(draft.lines[game], "seats", message, fix)


def _check_mapping(reading: Reading) -> None:
    """An entry of `fields` that found nothing is a slip, unless the file uses our own names."""
    for field, theirs in reading.settings.fields.items():
        is_described = field == "team" and (stated_marks(theirs) or stated_roles(theirs))
        if theirs is None or field in reading.sources or reading.is_own or is_described:
            continue
        is_needed = field in ("seats", "player", "order", "winner", "place", "score")
        if is_needed or reading.table.is_grid or field in reading.on_trial:
            reading.reject_mapping(field)
        reading.report.warn(
            f"{reading.faults.name}: no game has `{as_yaml(theirs)}` for `{field}`."
        )


def _without_absent(draft: Draft, reading: Reading) -> Draft:
    words = {word.strip().casefold() for word in reading.settings.absent}
    words |= _placeholders(draft, reading)
    if not words:
        return draft

    def is_absent(cell: object) -> bool:
        try:
            return (text.label(cell) or "").casefold() in words
        except BadCellError:
            return False

    fields = draft.columns.keys() & {"player", "place", "score", "won"}
    # A number such as 0 can mark an absence among places and still be a fair score.
    if "place" in fields and any(word.lstrip("-").isdecimal() for word in words):
        fields &= {"player", "place"}
    # Nothing under `won` is a loss, and a seat with a place needs no score.
    if "" in words:
        fields -= {"won", "score"} if "place" in fields else {"won"}
    absent = np.logical_or.reduce([draft.columns[field].where(is_absent) for field in fields])
    if not absent.any():
        return draft
    seats = counted(int(absent.sum()), "seat")
    reading.report.note(f"{reading.faults.name}: left out {seats} marked {listed(sorted(words))}.")
    draft = draft.with_seats(~absent)
    draft.columns["player"] = draft.columns["player"].compact()
    return draft


def _placeholders(draft: Draft, reading: Reading) -> set[str]:
    """Names that are no player's: a bye in a pairing, or the total under a game's scores."""
    if reading.layout is Layout.SEAT_COLUMNS:
        word = "bye"
    elif reading.layout is Layout.SEAT_ROWS and "place" not in draft.columns:
        word = "total"
    else:
        return set()
    names = (name.strip() for name in draft.columns["player"].values if isinstance(name, str))
    return {name.casefold() for name in names if name.strip("()[]*-: ").lower() == word}


def _as_games(draft: Draft, reading: Reading) -> Games:
    players = draft.columns["player"].merged()
    columns: dict[str, Column] = {}
    for field, cells in draft.columns.items():
        is_field = field not in ("player", "team", *lineups.WORKING_COLUMNS)
        if is_field and any(value is not None for value in cells.values):
            kind = float if field in NUMBER_FIELDS else object
            columns[field] = cells.array("datetime64[us]" if field == "finished_at" else kind)
    if reading.has_times:
        columns.setdefault("scores_are_times", np.full(len(draft.sizes), True, object))
    if reading.inferred_dates is not None:
        columns[DATE_IS_INFERRED] = reading.inferred_dates[draft.row]
    names = [name or "" for name in players.values]
    offsets, zeros = offsets_of(draft.sizes), np.zeros(len(draft.sizes), np.int64)
    if (pooled := reading.faults.pooled) is not None:
        return Games(offsets, players.codes, names, columns, draft.lines, pooled, zeros)
    return Games(offsets, players.codes, names, columns, zeros, [reading.faults.name], draft.lines)


def _with_counts_expanded(games: Games, reading: Reading) -> Games:
    """Each copy keeps a `count` of 1, which marks it as having no place in the order of play."""
    counts = np.nan_to_num(games.column("count"), nan=1)
    if (counts == 1).all():
        return games
    check_length(counts.sum(), limits.GAMES, reading)
    check_length(counts @ games.sizes, limits.SEATS, reading)
    copied = np.repeat(np.arange(len(games)), counts.astype(np.int64))
    rows, total = counted(len(games), "result"), counted(len(copied), "game")
    reading.report.note(
        f"{reading.faults.name}: by `{reading.label('count')}`, {rows} stand for {total}."
    )
    games = games.take(copied)
    columns = {**games.columns, "count": np.minimum(games.columns["count"], 1)}
    if "id" in columns:
        columns["id"] = numbered(Cells.of(columns["id"].tolist()), occurrences(copied)).array()
    return replace(games, columns=columns)


def _report_unread(reading: Reading) -> None:
    """Beside a path that is read, such as `result.players`, the rest of `result` is not."""
    unread = reading.unread
    paths = [key for keys in reading.sources.values() for key in keys if key not in reading.seen]
    for path in paths:
        while path := path.rpartition(".")[0]:
            for table in filter(None, [reading.table, reading.seat_table]):
                inner = table.sample(path)
                beside = [f"{path}.{key}" for key in inner] if isinstance(inner, Mapping) else []
                unread += [
                    key for key in beside if not any(f"{p}.".startswith(f"{key}.") for p in paths)
                ]
    reading.report.unpublished.update(unread)
    if unread := [key for key in dict.fromkeys(unread) if plain(key) not in reading.settled]:
        reading.report.note(f"Not read, and not published: {listed(unread, 60)}.")
