"""What is held back from the published games: credentials, personal details and free text."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial
from hashlib import sha256
from itertools import count
from typing import Any

import numpy as np

from placings.errors import PlacingsError, Problem
from placings.games.names import alias_targets, name_key
from placings.games.table import Column, Games
from placings.games.transcripts import WithoutSecrets
from placings.settings import Settings
from placings.settings.types import Scoring, columns_of
from placings.support.report import Report
from placings.support.secrets import (
    API_KEY,
    EMAIL,
    Secrets,
    names_a_credential,
    random_runs,
    without_credentials,
    words,
)
from placings.support.urls import has_local_address
from placings.support.wording import counted, listed

LONGEST_TAG, LONGEST_FIELD = 80, 200
_LARGEST_COUNT = 1000  # below this, a number is no phone number or key, whatever its name
STAND_IN = "Unnamed team"
_LABEL_FIELDS = ("map", "victory", "seed", "seat", "faction", "role", "model")
_CODE_LETTERS = "bcdfghjkmnpqrstv"
_GROUP_CODE = re.compile(f"held-[{_CODE_LETTERS}]{{11}}")
_PERSONAL_NAME = re.compile(r"e ?mail|phone|system ?prompt|\b(mobile|tel|address|ip|contact|dob)\b")
_PROSE_NAME = re.compile(
    r"prompt|instruction|system|(note|comment|message|error|traceback|transcript|response)s?$"
)
_ONE_WORD = re.compile(r"\S{1,16}")
_PATH_START = r"(?:file://|~[/\\]|[A-Za-z]:[/\\]|\\\\|/(?=[^/\s]+/))"
_PATH = re.compile(rf"{_PATH_START}[^\n]*")
_PRIVATE = re.compile(
    "|".join(
        [
            r"[\r\n]|Traceback \(most recent",
            rf"(?<![\w/:.]){_PATH_START}|/(?:home|Users)/",
            r"\b\d+(?:\.\d+){3}:\d",
            r"(?i:secret=|(?:passw\w*|token|api.?key)\s*[=:])\s*\S",
            r"://[^/\s]*@",
            EMAIL.pattern,
            API_KEY.pattern,
        ]
    )
)


def label(text: str, longest: int = LONGEST_FIELD) -> str | None:
    """The part of `text` that is safe to publish: of a path, the file's name."""
    if len(text) > 10 * LONGEST_FIELD:
        return None
    if re.fullmatch(r"(?i)https?://\S+", text):
        text, longest = without_credentials(text), LONGEST_FIELD
    elif _PATH.fullmatch(text):
        *folders, text = re.split(r"[/\\]+", text.rstrip("/\\"))
        if folders[-1:] in (["home"], ["Users"]):
            return None
    # Hashes, which are labels, have one case.
    has_key = any(run.lower() != run != run.upper() for run in random_runs(text, 32))
    is_private = has_key or _PRIVATE.search(text) or has_local_address(text)
    return None if len(text) > longest or is_private else text


def public_link(url: str) -> str | None:
    return None if has_local_address(url) else without_credentials(url)


def public_version(version: str) -> str:
    """A version that is held back gets a code for the part that is, so that it stays apart.

    The code depends on nothing else, since a harvest sees versions a few at a time. It has no
    digits, which would be taken for the version's number.
    """
    kept = label(version)
    if kept == version:
        return version

    def coded(shown: str) -> str:
        return f"{shown or 'Unnamed'} ({_code(version.removesuffix(shown), 7)})"

    if kept and label(coded(kept)) == coded(kept):
        return coded(kept)
    return coded("")


def _code(text: str, letters: int) -> str:
    digest = sha256(name_key(text).encode()).digest()
    return "".join(_CODE_LETTERS[byte % len(_CODE_LETTERS)] for byte in digest[:letters])


def named_fields(settings: Settings) -> set[str]:
    """The fields, tags and stats that the settings ask for, which are published as they are."""
    selected = [*settings.where, *(name for board in settings.boards for name in board.where)]
    selected += filter(None, [*settings.ratings_by, settings.equal_weight])
    extras = [name for name in settings.fields if name.startswith(("tags.", "stats."))]
    extras += [f"tags.{name}" for name in selected]
    extras += [name for name in columns_of(settings) if name.startswith(("stats.", "tags."))]
    if isinstance(settings.scoring, Scoring):
        extras += [f"stats.{name}" for name in settings.scoring.weights or ()]
    return {*settings.publish, *settings.adjust_for, *selected, *extras}


def labels_only(games: Games, settings: Settings) -> tuple[Games, Counter[str]]:
    """The games as they may be published, and how many values each field lost."""
    named, held = named_fields(settings), Counter[str]()
    operators_reasons = set(settings.void.values())

    def void(reason: Any) -> Any:
        is_safe = reason is True or reason in operators_reasons
        return reason if is_safe or label(reason) == reason else True

    def grouped(field: str, value: Any, kept: Any) -> Any:
        """What the ranges are resampled by must still tell its values apart."""
        is_needed = kept != value and field == (settings.resample_by or "seed")
        return f"held-{_code(str(value), 11)}" if is_needed else kept

    def public(field: str, value: str) -> Any:
        return grouped(field, value, label(value))

    @lru_cache(maxsize=65_536, typed=True)
    def tag(name: str, value: Any) -> Any:
        return grouped(f"tags.{name}", value, safe_tag(name, value))

    def safe_tag(name: str, value: Any) -> Any:
        if f"tags.{name}" in named:
            return value
        if label(name, LONGEST_TAG) != name:
            return None
        is_text = isinstance(value, str)
        if _is_sensitive(name):
            return value if not is_text and abs(value) < _LARGEST_COUNT else None
        if is_text and _PROSE_NAME.search(words(name)) and not _ONE_WORD.fullmatch(value):
            return None
        return label(value, LONGEST_TAG) if is_text else value

    def tags(given: dict[str, Any]) -> dict[str, Any] | None:
        kept = {name: tag(name, value) for name, value in given.items()}
        if kept == given:
            return given
        lost = (name for name in given if kept[name] != given[name])
        held.update(_field_name("tags", name) for name in lost)
        return {name: value for name, value in kept.items() if value is not None} or None

    rules: dict[str, Callable[[Any], Any]] = {f: cache(partial(public, f)) for f in _LABEL_FIELDS}
    rules |= {
        "team": _safe_teams(games, lambda team: label(team) == team),
        "version": cache(public_version),
        "void": cache(void),
        "url": public_link,
        "tags": tags,
    }
    columns = {}
    for field in rules.keys() & games.columns.keys() - named:
        columns[field] = _mapped(games.columns[field], rules[field])
        if field != "tags":
            held[field] = int((columns[field] != games.columns[field]).sum())
    if private := _private_stats(games, named):

        def stats(given: dict[str, float]) -> dict[str, float] | None:
            held.update(_field_name("stats", name) for name in private & given.keys())
            return {name: value for name, value in given.items() if name not in private} or None

        columns["stats"] = _mapped(games.columns["stats"], stats)
    return games.with_columns(**columns), +held


def _is_sensitive(name: str) -> bool:
    return names_a_credential(name) or bool(_PERSONAL_NAME.search(words(name)))


def _field_name(field: str, name: str) -> str:
    """A field's name for a message, without the part after the dot if that is private."""
    return f"{field}.{name}" if label(name) == name else field


def _private_stats(games: Games, named: set[str]) -> set[str]:
    """The stats to hold back. Each goes from every seat: a mean of only some would mislead."""
    seats = list(filter(None, games.columns.get("stats", ())))
    names = {name for name in set().union(*seats) if f"stats.{name}" not in named}
    return {
        name
        for name in names
        if label(name, LONGEST_TAG) != name
        or (
            _is_sensitive(name)
            and any(abs(stats.get(name) or 0) >= _LARGEST_COUNT for stats in seats)
        )
    }


def refuse_addresses_as_names(games: Games, settings: Settings) -> None:
    """Stop at a player whose name is an address: only the operator can say what to show."""
    if "player" in settings.publish:
        return
    holds_address = np.array(list(map(is_address, games.names)), bool)
    if holds_address.any():
        games.refuse(
            games.per_game(np.logical_or, holds_address[games.player]),
            "player",
            "holds an e-mail address or a local link, which would be published",
            "Keep only a part of each with `player_pattern: '(.+)@.*'`, give each a name under"
            " `aliases`, or show them as they are with `publish: [player]`.",
        )
    targets = alias_targets(settings.aliases)
    for setting in ("retired", "without"):  # which the site repeats
        if any(is_address(targets.get(name_key(n), n)) for n in getattr(settings, setting)):
            fix = "Write the player's name as the site shows it."
            message = "holds an address, which would be published"
            raise PlacingsError(Problem(message, field=setting, fix=fix))


def is_address(name: str) -> bool:
    return bool(EMAIL.search(name)) or ("://" in name and has_local_address(name))


def with_numbered_groups(games: Games, settings: Settings) -> Games:
    """Replace the codes of held-back `resample_by` values with numbers.

    A harvest needs codes that stay the same from run to run. But a reader could test a guess
    against a code, and cannot against a number.
    """
    field, _, tag = (settings.resample_by or "seed").partition(".")
    if field not in games.columns:
        return games
    column = games.column(field).copy()
    values: list[Any] = [(cell or {}).get(tag) if tag else cell for cell in column.tolist()]
    codes = sorted(v for v in set(values) if isinstance(v, str) and _GROUP_CODE.fullmatch(v))
    number_of = {code: f"held-{number}" for number, code in enumerate(codes, 1)}
    if codes:
        for index, value in enumerate(values):
            if number := number_of.get(value):
                column[index] = column[index] | {tag: number} if tag else number
    return games.with_columns(**{field: column})


def _safe_teams(games: Games, is_safe: Callable[[str], bool]) -> Callable[[str], str]:
    """A function from a team's label to the one to publish.

    A label also says who played together, so one that is held back gets a stand-in. They are
    numbered in order of label, so that the order of the games does not change which is which.
    """
    teams = sorted(filter(None, set(games.columns.get("team", ()))))
    public = {team: team for team in teams if is_safe(team)}
    by_key = {name_key(team): team for team in public}
    stand_ins = (f"{STAND_IN} {number}" for number in count(1))
    unused = (name for name in stand_ins if name_key(name) not in by_key)
    held = {team: name_key(team) for team in teams if team not in public}
    by_key |= dict(zip(sorted(set(held.values()) - by_key.keys()), unused, strict=False))
    return (public | {team: by_key[key] for team, key in held.items()}).__getitem__


def report_held_back(held: Counter[str], report: Report) -> None:
    if held:
        report.unpublished.update(held)
        fields = sorted(held)
        report.note(
            f"Held back {counted(held.total(), 'value')} that may be private, "
            f"in {listed(fields, 30)}. To publish a field as it is, "
            f"list it in the settings, as in `publish: [{fields[0]}]`."
        )


def without_secrets(games: Games, secrets: Secrets, report: Report) -> Games:
    """The games with every secret that the pull used taken out, whatever the settings say."""

    def link(url: str) -> str | None:
        cleaned = without_credentials(url, secrets)
        return None if secrets.are_in(cleaned) else cleaned

    def hidden(value: Any) -> Any:
        if isinstance(value, dict):
            return {hidden(name): hidden(item) for name, item in value.items()}
        is_text = isinstance(value, str | int) and secrets.are_in(str(value))
        return secrets.hidden(str(value)) if is_text else value

    rules = {"url": link, "team": _safe_teams(games, lambda team: not secrets.are_in(team))}
    columns = {
        field: _mapped(column, rules.get(field, hidden))
        for field, column in games.columns.items()
        if column.dtype == object and field != "transcript" and secrets.are_in(_all_text(column))
    }
    names = list(map(secrets.hidden, games.names))
    fields = sorted(columns)
    if names != games.names:
        fields.append("player")
    if fields:
        report.note(
            f"Removed a secret of the pull from the games' {listed(fields)}. "
            "See docs/privacy.md for what counts as one."
        )
    if "transcript" in games.columns:
        hide = partial(WithoutSecrets, secrets=secrets)
        columns["transcript"] = _mapped(games.columns["transcript"], hide)
    return replace(games.with_columns(**columns), names=names)


def _all_text(column: Column) -> str:
    values = (v.items() if isinstance(v, dict) else [(v, "")] for v in column.tolist() if v)
    return "\n".join(f"{name}\n{value}" for items in values for name, value in items)


def _mapped(column: Column, change: Callable[[Any], Any]) -> Column:
    values = (value and change(value) for value in column.tolist())
    return np.fromiter(values, object, len(column))
