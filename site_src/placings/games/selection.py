"""The games that the settings choose: for a season or category, or to be rated at all."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from placings.errors import PlacingsError, Problem
from placings.games.chronology import dates_of
from placings.games.names import alias_targets, final_key, name_key
from placings.games.table import Games
from placings.settings import BoardSettings, Settings
from placings.settings.types import Wanted
from placings.support.arrays import Bools, factorize
from placings.support.report import Report
from placings.support.wording import listed, quoted

_FIELDS = ("map", "victory", "seed", "turn_cap", "seats")


def select(
    games: Games, board: BoardSettings, settings: Settings, report: Report | None = None
) -> Games:
    """The games of one of the `boards` setting."""
    kept = _meeting(games, board.where, "boards.where", f"Board {quoted(board.name)}", report)
    needed, zone = kept & ~games.column("void").astype(bool), settings.timezone
    if board.since:
        kept &= dates_of(games, needed, "since") >= np.datetime64(board.since.utc(zone))
    if board.until:
        kept &= dates_of(games, needed, "until") < np.datetime64(board.until.utc(zone))
    return games.take(np.flatnonzero(kept))


def filtered_out(games: Games, settings: Settings, report: Report | None = None) -> Bools:
    """The games that `where` or `without` leaves out."""
    unread = {f"tags.{name}".casefold(): name for name in report.unpublished} if report else {}
    for field in settings.where.keys() & unread.keys():
        if not any(value is not None for value in _values(games, field, "where")):
            message = f"no game has {quoted(field)}, because that column is not read"
            raise PlacingsError(Problem(message, field="where", fix=_as_tag(field, unread[field])))
    out = ~_meeting(games, settings.where, "where", "where", report)
    if settings.without:
        keys, targets = list(map(name_key, games.names)), alias_targets(settings.aliases)
        unwanted = {final_key(name, targets): name for name in settings.without}
        seats = np.array([key in unwanted for key in keys], bool)[games.player]
        out |= games.per_game(np.logical_or, seats)
        unseen = [name for key, name in unwanted.items() if key not in keys]
        if report and unseen:
            report.note(f"without: no game has {listed(unseen)}.")
    return out


def check_where(games: Games, settings: Settings) -> None:
    """Stop if `where` needs a tag that no game in the whole arena has."""
    for field, wanted in explicit(settings.where).items():
        is_needed = field not in _FIELDS and len(games) and not matching([None], wanted)[0][0]
        if not is_needed:
            continue
        tag, known = field.removeprefix("tags."), _tags(games)
        if tag not in known:
            message = f"no game has the tag {quoted(tag)}, so none would be rated"
            fix = f"Use one of {listed([*_FIELDS, *known], 12)}, or remove the rule for now."
            raise PlacingsError(Problem(message, field="where", fix=fix))


def explicit(rules: Mapping[str, Wanted]) -> dict[str, Wanted]:
    """The rules with each tag written as `tags.NAME`, which some of the games may lack."""
    return {
        field if field in _FIELDS else f"tags.{field.removeprefix('tags.')}": wanted
        for field, wanted in rules.items()
    }


def _as_tag(field: str, column: str) -> str:
    return f"To select on a column, make it a tag: `fields: {{{field}: {column}}}`."


def matching(values: Sequence[Any], wanted: Wanted) -> tuple[Bools, list[str]]:
    """Which values a rule keeps, and the values that it names which none equals."""
    named = next(iter(wanted.values()), []) if isinstance(wanted, dict) else wanted
    texts = {_key(text): text for text in ([named] if isinstance(named, str) else named)}
    keys = [_key(_text(value)) for value in values]
    kept = np.array([key in texts for key in keys], bool) ^ isinstance(wanted, dict)
    return kept, [text for key, text in texts.items() if key not in keys]


def _meeting(
    games: Games, rules: Mapping[str, Wanted], setting: str, label: str, report: Report | None
) -> Bools:
    kept = np.ones(len(games), bool)
    for field, wanted in rules.items():
        codes, values = factorize([_text(value) for value in _values(games, field, setting)])
        matches, unseen = matching(values, wanted)
        kept &= matches[codes]
        if report and unseen and any(values):
            there = listed(filter(None, values))
            report.warn(f"{label}: no game's {field} is {listed(unseen)}; there is {there}.")
    return kept


def _values(games: Games, field: str, setting: str) -> list[Any]:
    if field == "seats":
        return list(games.sizes.tolist())
    if field in _FIELDS:
        return list(games.column(field).tolist())
    tag = field.removeprefix("tags.")
    if tag == field and len(games) and tag not in _tags(games):
        message = f"{quoted(field)} is neither a game field nor a tag that any game has"
        fix = f"Use one of {listed([*_FIELDS, *_tags(games)], 12)}, or tags.{tag} for a new tag."
        fix += f" {_as_tag(f'tags.{tag}', tag)}"
        raise PlacingsError(Problem(message, field=setting, fix=fix))
    return [game.get(tag) if game else None for game in games.column("tags").tolist()]


def _tags(games: Games) -> list[str]:
    return sorted(set().union(*filter(None, games.column("tags").tolist())))


def _key(text: str) -> str | Decimal:
    """Equal for the ways that people spell one value."""
    key = name_key(text)
    if re.fullmatch(r"-?\d+(\.\d+)?", key):
        return Decimal(key)
    return {"yes": "true", "no": "false"}.get(key, key)


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
