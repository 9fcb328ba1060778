"""Players' profiles: `players/*.md`, which people write, and `players/*.json`, from a harvest.

Keeping the two in separate files means that a harvest never has to touch hand-written text.
The table that the `profiles` setting names gives the facts that a player's own file does not.
"""

import datetime
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, get_args

from msgspec import Struct

from placings.errors import PlacingsError, Problem
from placings.games.names import alias_targets, name_key, name_slug, tidy
from placings.readers.fields import plain
from placings.readers.players import FACTS, fact_rows
from placings.settings import Settings
from placings.settings.types import PrivatePart
from placings.settings.yaml_file import parse_yaml
from placings.support.files import may_read, read_stored, read_text
from placings.support.report import Report
from placings.support.wording import listed, quoted

FOLDER = "players"
PARTS = ("soul", "core", "skills", "evolution")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|\Z)")
_KEYS = ("name", "model", "owner", "link", "avatar", "organisation", "licence", "released")
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f]")  # a feed cannot hold these
_FACT_OF = {word: fact for fact, words in FACTS.items() for word in words}


class Skill(Struct, omit_defaults=True):
    title: str
    text: str


class Evolution(Struct, omit_defaults=True):
    """The opening of a note on how a commander changed."""

    title: str
    text: str
    date: datetime.date | None = None


class Harvested(Struct, omit_defaults=True, kw_only=True):
    """The format of `players/<slug>.json`. Every later release must read this version."""

    version: Literal[1]
    player: str
    soul: str | None = None
    core: str | None = None
    skills: list[Skill] = []
    evolution: list[Evolution] = []  # oldest first, undated last


class Profile(Struct, omit_defaults=True):
    """All of it is untrusted text. `about`, `soul`, `core` and each `text` are raw Markdown."""

    name: str | None = None  # to display; addresses follow the name in the games
    model: str | None = None
    owner: str | None = None
    link: str | None = None
    avatar: str | None = None
    organisation: str | None = None
    licence: str | None = None
    released: datetime.date | None = None
    about: str | None = None
    soul: str | None = None
    core: str | None = None
    skills: list[Skill] = []
    evolution: list[Evolution] = []
    facts: dict[str, str] = {}  # the arena's own, under their names in `filters`


def fact_field(name: str) -> str | None:
    """The field of a profile that a name in `filters` means; None for a fact of the arena's own."""
    return _FACT_OF.get(plain(name)) or (plain(name) if plain(name) in _KEYS else None)


def published_parts(settings: Settings) -> frozenset[str]:
    """The private parts that `harvest.publish` lets out."""
    publish = settings.harvest.publish
    if isinstance(publish, list):
        return frozenset(publish)
    return frozenset(part for part in get_args(PrivatePart) if publish in ("all", part))


def read_profiles(
    data: Path, players: Iterable[str], settings: Settings, report: Report
) -> dict[str, Profile]:
    """The profiles of those `players` (final names) that have one."""
    if not (folder := data / FOLDER).is_dir():
        return {}
    known = _by_key(players, settings)
    profiles = _hand_written(folder, known, _own_facts(settings), report)
    parts = published_parts(settings)
    # A player's own file comes last, so that it wins over those of its aliases.
    stored = [read_stored(path, Harvested) for path in _files(folder, "json", report)]
    for harvested in sorted(stored, key=lambda h: known.get(name_key(h.player)) == h.player):
        if player := known.get(name_key(harvested.player)):
            for part in parts.intersection(PARTS):
                if value := getattr(harvested, part):
                    setattr(profiles.setdefault(player, Profile()), part, value)
    return profiles


def add_facts(
    profiles: dict[str, Profile],
    folder: Path,
    players: Iterable[str],
    settings: Settings,
    report: Report,
) -> None:
    """Fill the profiles' gaps from the table that the settings name, from `folder`."""
    if not settings.profiles:
        return
    known, unmatched = _by_key(players, settings), []
    given: dict[tuple[str, str], tuple[Any, int]] = {}
    own = _own_facts(settings)
    for row in fact_rows(settings.profiles, folder, settings, own, report):
        if (player := known.get(name_key(row.player))) is None:
            unmatched.append(row.player)
            continue
        lines = dict.fromkeys(row.facts, row.line)
        for fact, value in _checked(row.facts, row.file, lines).items():
            first, line = given.setdefault((player, fact), (value, row.line))
            if first != value:
                message = f"differs from what line {line} gives for {quoted(player)}"
                raise PlacingsError(Problem(message, row.file, row.line, fact, "Keep one."))
            profile = profiles.setdefault(player, Profile())
            if fact in own:
                profile.facts.setdefault(fact, value)
            elif getattr(profile, fact) is None:
                setattr(profile, fact, value)
    if unmatched:
        report.note(f"No player matches {listed(unmatched)} in {settings.profiles}.")


def profiled_names(data: Path, folder: Path, settings: Settings, report: Report) -> list[str]:
    """Every name that a profile would match: in `data`'s files, and in the table from `folder`."""
    names: list[str] = []
    own = _own_facts(settings)
    for path in _files(data / FOLDER, "[mM][dD]", report):
        names += filter(None, [path.stem, _read_markdown(path, own, report).name])
    names += [read_stored(path, Harvested).player for path in _files(data / FOLDER, "json", report)]
    if settings.profiles:
        names += [row.player for row in fact_rows(settings.profiles, folder, settings, own, report)]
    return names


def split_front_matter(text: str) -> tuple[str, str]:
    """The YAML between the opening `---` lines, if any, and the Markdown after it."""
    text = re.sub(r"\r\n?", "\n", text)
    match = _FRONT_MATTER.match(text)
    return (match[1], text[match.end() :].strip()) if match else ("", text.strip())


def _own_facts(settings: Settings) -> list[str]:
    return [name for name in settings.filters if fact_field(name) is None]


def _by_key(players: Iterable[str], settings: Settings) -> dict[str, str]:
    """Each player's final name, by the key of that name and of each of its aliases."""
    known = {name_key(player): player for player in players}
    return known | {
        key: known[name_key(target)]
        for key, target in alias_targets(settings.aliases).items()
        if name_key(target) in known
    }


def _files(folder: Path, extension: str, report: Report) -> list[Path]:
    found = sorted(folder.glob(f"[!.]*.{extension}"))
    return [path for path in found if may_read(path, folder.parent, report)]


def _hand_written(
    folder: Path, known: dict[str, str], own_facts: list[str], report: Report
) -> dict[str, Profile]:
    """Read each Markdown file, and find its player by the file's name or its `name` key."""
    by_slug = {name_slug(player): player for player in known.values()}
    profiles: dict[str, Profile] = {}
    files: dict[str, Path] = {}
    unmatched = []
    for path in _files(folder, "[mM][dD]", report):
        profile = _read_markdown(path, own_facts, report)
        player = (
            known.get(name_key(path.stem))
            or by_slug.get(path.stem)
            or known.get(name_key(profile.name or ""))
        )
        if player is None:
            unmatched.append(path.name)
        elif player in files:
            first = files[player]
            report.warn(f"{first} and {path} both describe {quoted(player)}: used the first.")
        else:
            files[player], profiles[player] = path, profile
    if unmatched:
        report.note(
            f"No player matches {listed(unmatched)} in {folder}. "
            "Name the file after the player, or set `name` in its front matter."
        )
    return profiles


def _read_markdown(path: Path, own_facts: list[str], report: Report) -> Profile:
    front, about = split_front_matter(read_text(path))
    # The blank line stands for the opening `---`, so that errors give the file's own line.
    fields, lines = parse_yaml(f"\n{front}", str(path))
    fields = fields or {}
    fix = f"Between the `---` lines, give any of {', '.join(_KEYS)}, as in `owner: Ada`."
    if not isinstance(fields, dict):
        raise PlacingsError(Problem("expected `key: value` lines", str(path), 2, fix=fix))
    meanings = _FACT_OF | {plain(fact): fact for fact in own_facts}
    field_of = {key: meanings.get(plain(key)) or str(key) for key in fields}
    if unknown := [key for key in fields if field_of[key] not in (*_KEYS, *own_facts)]:
        report.note(f"Left out {listed(unknown)} in the front matter of {path}.")
    values = {field_of[key]: value for key, value in fields.items() if key not in unknown}
    checked = _checked(values, str(path), {field_of[key]: lines[key,] for key in fields})
    facts = {fact: checked.pop(fact) for fact in own_facts if fact in checked}
    return Profile(**checked, about=about or None, facts=facts)


def _checked(values: Mapping[str, Any], file: str, lines: Mapping[str, int]) -> dict[str, Any]:
    """Check a profile's values, and convert those that are not blank to the types it holds."""
    checked: dict[str, Any] = {}
    for key, value in values.items():
        if value is None or not tidy(str(value)):
            continue
        if key == "released":
            with suppress(ValueError):
                checked[key] = datetime.datetime.fromisoformat(str(value).strip()).date()
            if key not in checked:
                message = f"{quoted(value)} is not a date"
                fix = "Write a day as 2026-09-23. In a table, `date_order` reads other forms."
                raise PlacingsError(Problem(message, file, lines[key], key, fix))
        elif isinstance(value, str):
            is_fact = key in FACTS or key not in _KEYS
            checked[key] = _CONTROL.sub("", tidy(value)) if is_fact else value
        else:
            fix = "Give one value, and put it in quotes if it has brackets."
            raise PlacingsError(Problem("expected text", file, lines[key], key, fix))
    return checked
