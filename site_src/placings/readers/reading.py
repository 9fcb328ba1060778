"""One table to its games: by the saved mapping, or else by the one that inference proposes."""

import re
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from placings.errors import PlacingsError
from placings.games.table import Games, concatenate
from placings.readers.fields import (
    DECIDING,
    OWN_PLAYER,
    PER_GAME,
    PER_SEAT,
    Theirs,
    paths_in,
    placeholders_in,
    plain,
)
from placings.readers.file import Change, File, Suggestion
from placings.readers.mapping.apply import Applied, apply, games_of
from placings.readers.mapping.paths import Paths
from placings.readers.mapping.rows import chosen_rows
from placings.readers.mapping.seats import refuse_missing, seating_field
from placings.readers.table import Table, is_written_by_placings
from placings.readers.validate import validate, warn_of_disagreements
from placings.readers.values.text import is_nothing
from placings.settings import Settings
from placings.settings.types import MAPPING, without_layout
from placings.support.report import Report
from placings.support.wording import as_yaml, listed

Fields = dict[str, Theirs | None]
_NUMBER = re.compile(r"\d+(st|nd|rd|th)?")


@dataclass(eq=False)
class Reading:
    """How a table was understood."""

    table: Table
    file: File
    source: str | None = None  # the entry of `games` that it came from
    layout: str | None = None
    mapping: Settings | None = None  # all that is needed to read it again, with no guess
    is_guessed: bool = False  # it depends on guesses, which another row could change
    is_fixed: bool = False  # no settings apply to its layout, as with the lines that we wrote
    missing: list[str] = field(default_factory=list)  # fields whose columns the table lacks
    suggestions: list[Suggestion] = field(default_factory=list)
    stopped: File | None = None  # with the faults that stopped it


def read_table(reading: Reading) -> Games:
    """The games, or an error. `reading` learns the mapping."""
    file = reading.file.on_trial(reading.file.settings)
    try:
        games = _guessed(reading, file) if file.settings.guess else _as_saved(reading, file)
    except PlacingsError:
        reading.stopped = file
        raise
    reading.file.report.include(file.report)
    return games


def _as_saved(reading: Reading, file: File) -> Games:
    table, mapping = reading.table, file.settings
    if ours := _own_mapping(table, file):
        mapping = ours
    reading.mapping = file.settings = mapping
    reading.layout = "the placings format" if ours else "by the saved mapping"
    if not len(table := chosen_rows(table, file)):
        return concatenate([])
    applied = apply(table, file)
    reading.missing = applied.missing
    if len(applied.draft) and not is_published(table, file):
        validate(applied.draft, file)
        warn_of_disagreements(applied.draft, file)
    if unread := _unread(applied, file):
        _refuse_further_seats(unread, table, file)
        file.report.warn(
            f"{file.faults.name}: {listed(unread, 20)} is in neither `fields` nor `ignore`, and is"
            " not read."
        )
    return games_of(applied.draft, file)


def _refuse_further_seats(unread: list[str], table: Table, file: File) -> None:
    """Stop if `Player 5` is unread where `Player 4` is a seat: results would be wrong."""
    field = seating_field(file) or "player"
    forms = {_NUMBER.sub("#", path) for path in paths_in(file.settings.fields[field])}
    fix = f"Add it to `{field}` under `fields`, with its seat's other columns, or to `ignore`."
    problem = "may name a further player, and is not read", fix
    for key in unread:
        if _NUMBER.search(key) and _NUMBER.sub("#", key) in forms:
            filled = ~table.column(key).where(is_nothing)
            file.faults.add_where(filled, table.lines, key, lambda _: problem)
    file.faults.stop_if_any()


def is_published(table: Table, file: File) -> bool:
    """Whether a site, a harvest or `record` wrote it, so its results have passed the checks."""
    return file.is_own and is_written_by_placings(table)


def _own_mapping(table: Table, file: File) -> Settings | None:
    """A file in the placings format needs no mapping, and any that fits it adds to ours."""
    settings, paths = file.settings, Paths(table, file.on_trial(file.settings))
    if "seats" not in table.keys or "player" not in table.items("seats").table.keys:
        return None
    seating = settings.fields.get(seating_field(file) or "")
    if seating and seating != OWN_PLAYER and paths.matches(seating):
        return None
    seat_keys = table.items("seats").table.keys
    fields: dict[str, Any] = {"player": OWN_PLAYER}
    fields |= {k: k for k in table.keys if k in PER_GAME or k.startswith("tags.")}
    fields |= {k: f"seats.{{n}}.{k}" for k in seat_keys if k in PER_SEAT or k.startswith("stats.")}
    ignored = set(map(plain, settings.ignore))
    fields = {
        name: path
        for name, path in fields.items()
        if name == "player" or plain(name) not in ignored
    }
    if seating and seating != OWN_PLAYER:
        return replace(without_layout(settings), fields=fields, teams=None)
    given = {f: t for f, t in settings.fields.items() if t is None or paths.matches(t)}
    return replace(settings, fields=fields | given)


def _guessed(reading: Reading, file: File) -> Games:
    from placings.readers.inference.infer import infer

    proposal, trial = infer(reading.table, file)
    reading.layout = "the placings format" if proposal.is_own else proposal.layout
    if trial is None:
        return concatenate([])
    file.settings = proposal.settings
    file.report.include(trial.file.report)
    if len(trial.draft) and not proposal.is_published:
        validate(trial.draft, file)
    for remark in dict.fromkeys(proposal.remarks):
        file.report.note(f"{file.faults.name}: {remark}.")
    if unread := _unread(trial.applied, file):
        file.report.note(f"Not read, and not published: {listed(unread, 60)}.")

    ignored = list(dict.fromkeys([*proposal.settings.ignore, *unread]))
    reading.mapping = replace(proposal.settings, guess=False, ignore=ignored)
    reading.missing = trial.applied.missing
    added = differences(reading, reading.file.settings).keys() - {"guess", "ignore"}
    reading.is_guessed = not proposal.is_own or bool(added or proposal.set_aside)
    return games_of(trial.draft, file)


def _unread(applied: Applied, file: File) -> list[str]:
    """The columns that the settings do not account for. No unread one is published."""
    file.report.unpublished.update(applied.unread)
    known = set(map(plain, [*file.settings.ignore, *file.settings.rows]))
    return [name for name in applied.unread if plain(name) not in known]


def differences(reading: Reading, settings: Settings) -> Change:
    """What the settings must gain, to read the table this way with no guess."""
    assert reading.mapping
    change = {}
    for key in MAPPING:
        value, given = getattr(reading.mapping, key), getattr(settings, key)
        if key == "fields":
            value = _new_fields(value, given)
        elif isinstance(value, list):
            value = [item for item in value if item not in given]
        if value not in (given, [], {}):
            change[key] = value
    return change


def _new_fields(mapped: Fields, hints: Fields) -> Fields:
    if mapped.get("player") == OWN_PLAYER:  # whose own names need no mapping
        fields = {f: t for f, t in mapped.items() if t not in (f, f"seats.{{n}}.{f}")}
    else:  # with no guess, a player or a result that is left out is not read
        unsaid = {"player", *DECIDING} - hints.keys() - {*placeholders_in(mapped.get("player"))}
        fields = {f: t for f, t in mapped.items() if t or f not in unsaid}
    # A hint that the mapping has spelled out in another way becomes null.
    fields = {field: None for field in hints if field not in mapped} | fields
    return {f: t for f, t in fields.items() if f not in hints or hints[f] != t}


def check_missing(readings: list[Reading], report: Report) -> None:
    """A field whose column no file has is a slip, though records may be yet to have it."""
    theirs = [r for r in readings if r.mapping and r.mapping.fields.get("player") != OWN_PLAYER]
    for reading in theirs:
        assert reading.mapping
        for name in reading.missing:
            if any(
                name not in r.missing and r.mapping and name in r.mapping.fields for r in theirs
            ):
                continue
            file = reading.file.on_trial(reading.mapping)
            if reading.table.is_grid:
                refuse_missing(name, Paths(reading.table, file), file)
            report.warn(f"No game has `{as_yaml(reading.mapping.fields[name])}` for `{name}`.")
