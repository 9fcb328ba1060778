"""Settings from a YAML file or from keywords, with errors that name the key and its line."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from placings.errors import PlacingsError, Problem
from placings.settings.types import MAPPING, TAB_NAMES, Settings
from placings.settings.yaml_file import parse_yaml
from placings.support.files import read_text
from placings.support.wording import nearest, quoted

KeyPath = tuple[str | int, ...]

_SETTINGS = inspect.type_info(Settings)
_TYPES = {field.name: field.type for field in msgspec.structs.fields(Settings)}
_MAY_HOLD_TOKENS = ("games", "headers", "next_page", "url", "install_from", "profiles")
_LISTS_OF_WORDS = ("adjust_for", "ratings_by", "columns", "nav", "filters")
_LEAST_ABOVE_ZERO = {"prior": 0.001, "drift": 1}
_FIXES = {
    "scoring": "Write civ3, or weights for stats: scoring: {weights: {kills: 25}}.",
    "adjust_for": "Use seat, faction, team, role, or a number in the seats' stats, as stats.NAME.",
    "ratings_by": "Use team, role, faction, seat, map, or a tag, as tags.NAME.",
    "columns": "Use games, wins, win_rate, mean_place, mean_score, form, elo, rating, "
    "cost_per_game, cost_per_win, turns, stats.NAME or tags.NAME. To word one yourself, write "
    "{name: stats.seconds, label: Time, format: 0.0 s}.",
    "columns.format": "Give an example of a figure, in zeros: 0, 0.00, 0%, $0.00 or 0.0 s.",
    "submit_url": "Write the form's whole address, starting with https://.",
    "nav": f"List any of {', '.join(TAB_NAMES)}, and your own links: "
    "nav: [board, games, Rules: method/rules/, Chat: https://example.org/chat].",
    "equal_weight": "Use map, or a tag, as tags.NAME.",
    "words": "Give your word for faction, map, role or seat: words: {map: scenario}.",
    "accent": 'Write a hex colour in quotes, such as "#0b6e4f".',
    "url": "Write the site's whole address, such as https://example.github.io/arena/.",
    "publish": "List tags, stats and text fields: publish: [tags.prompt, void, model].",
    "install_from": "Write an address with no login: git+https://HOST/PATH@COMMIT.",
    "next_page": 'Write the next address in quotes, with a field in braces: "?after={cursor}".',
    "prior": "Write 0, a number from 0.001 to 1000, or auto.",
    "drift": "Write auto, 0, or the points that a strength may change in a year, from 1 up.",
    "inactive_after": "Write days, weeks, months or years, as in 90d, 6m or 2y; or never.",
    "where": "Write each field with the values to keep: where: {map: [a, b], seed: {not: 0}}.",
    "rows": "Write each column with the values to keep: rows: {type: result, mode: {not: test}}.",
    "labels": "Write each field with its words: labels: {winner: {first_won: 1, level: draw}}.",
    "split": 'Write each column with what parts its values: split: {players: [",", " and "]}.',
    "void": "Write each id with its reason: void: {g-17: provider outage}.",
    "aliases": "Write each name with its other spellings: aliases: {gpt-5: [gpt5]}.",
}


def read_settings(path: Path) -> Settings:
    values, lines = parse_yaml(read_text(path), str(path))
    if not isinstance(values, dict | None):
        fix = "Write one `key: value` a line. A games file goes on the command line instead."
        raise PlacingsError(Problem("not a settings file", str(path), fix=fix))
    return _checked(Settings(), values or {}, str(path), lines)


def with_overrides(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    """`settings` with some replaced, as by command-line options or Python keywords."""
    return _checked(settings, overrides, None, {})


class _Checker:
    """Converts the values of settings to their types, and collects the problems with them."""

    def __init__(self, file: str | None, lines: Mapping[KeyPath, int]) -> None:
        self.file, self.lines = file, lines
        self.problems: list[Problem] = []

    def complain(self, path: KeyPath, message: str, fix: str) -> None:
        enclosing = (path[:length] for length in range(len(path), 0, -1))
        line = next((self.lines[key] for key in enclosing if key in self.lines), None)
        self.problems.append(Problem(message, self.file, line, ".".join(map(str, path)), fix))

    def shaped(self, value: Any, kind: inspect.Type, path: KeyPath) -> Any:
        """Complain of unknown keys, and turn what people type, such as `yes`, into `kind`."""
        if isinstance(value, msgspec.Struct):
            value = msgspec.structs.asdict(value)
        elif hasattr(value, "tolist"):
            value = value.tolist()
        options = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
        match value, _option_for(value, options):
            case Mapping(), inspect.StructType(fields=fields):
                known = {field.name: field.type for field in fields}
                for key in (key for key in value if key not in known):
                    guess = nearest(str(key), known)
                    fix = f"Did you mean `{guess[0]}`?" if guess else f"Use: {', '.join(known)}."
                    self.complain((*path, key), "unknown setting", fix)
                return {
                    key: self.shaped(item, known[key], (*path, key))
                    for key, item in value.items()
                    if key in known and (item is not None or _takes_none(known[key]))
                }
            case Mapping(), inspect.DictType(value_type=inner):
                return {str(k): self.shaped(item, inner, (*path, k)) for k, item in value.items()}
            case ((list() | tuple() | set()), inspect.ListType(item_type=inner)):
                return [self.shaped(item, inner, (*path, n)) for n, item in enumerate(value)]
            case str(), inspect.ListType(item_type=inner) if path[-1] in _LISTS_OF_WORDS:
                return [self.shaped(word.strip(), inner, path) for word in value.split(",")]
            case str(), inspect.StrType(pattern=str(form)) if path[0] in _LISTS_OF_WORDS:
                return value if re.search(form, value) else value.lower()
            case str(), inspect.ListType(item_type=inner):
                return [self.shaped(value, inner, path)]
            case str(), inspect.LiteralType(values=words) if value.lower() in words:
                return value.lower()
            case str(), inspect.BoolType():
                return {"yes": True, "no": False}.get(value.lower(), value)
            case str(), _ if isinstance(options[0], inspect.FloatType | inspect.IntType):
                with suppress(ValueError):
                    return float(value)
            case ((int() | float() | Path()), inspect.StrType()):
                return str(value)
        return value

    def converted(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The settings that are valid, each converted to its type. The others are complained of."""
        converted = {}
        for key, value in self.shaped(values, _SETTINGS, ()).items():
            try:
                converted[key] = msgspec.convert(
                    value, _TYPES[key], strict=False, dec_hook=lambda kind, text: kind.parse(text)
                )
            except (msgspec.ValidationError, UnicodeError) as error:
                message, _, location = str(error).partition(" - at `$")
                steps = re.findall(r"\.(\w+)|\[(\d+)\]", location)
                path = (key, *(name or int(index) for name, index in steps))
                if "matching regex" in message:  # the fix says in words what it would match
                    message = "is not a value that this setting takes"
                shown = "" if key in _MAY_HOLD_TOKENS else f" (in {quoted(value)})"
                fix = _FIXES.get(f"{key}.{path[-1]}") or _FIXES.get(key) or _choices(key)
                self.complain(path, message + shown, fix)
        return converted


def _checked(
    base: Settings, values: Mapping[str, Any], file: str | None, lines: Mapping[KeyPath, int]
) -> Settings:
    """`base` with `values` in place of its own. Raises with every problem that they have."""
    checker = _Checker(file, lines)
    converted = checker.converted(values)
    entries: Any = converted.get("games")
    if isinstance(entries, list):
        for index, entry in enumerate(entries):
            if isinstance(entry, dict):
                inner = {
                    path[2:]: line for path, line in lines.items() if path[:2] == ("games", index)
                }
                entries[index] = _checked_entry(entry, file, inner)
    for key, least in _LEAST_ABOVE_ZERO.items():
        number = converted.get(key)
        if isinstance(number, float) and 0 < number < least:
            checker.complain((key,), f"{number:g} is too faint to hold a fit", _FIXES[key])
    if checker.problems:
        raise PlacingsError(*sorted(checker.problems, key=lambda problem: problem.line or 0))
    return msgspec.structs.replace(base, **converted)


def _checked_entry(
    entry: dict[str, Any], file: str | None, lines: Mapping[KeyPath, int]
) -> dict[str, Any]:
    """Check an entry of `games` that has a mapping of its own."""
    mapping = {key: value for key, value in entry.items() if key != "source"}
    if not isinstance(entry.get("source"), str | Path) or mapping.keys() - MAPPING:
        fix = f"Give it a `source`, and any of: {', '.join(MAPPING)}."
        raise PlacingsError(
            Problem("is not a source with its mapping", file, lines.get(()), "games", fix)
        )
    checked = _checked(Settings(), mapping, file, lines)
    return {"source": str(entry["source"])} | {key: getattr(checked, key) for key in mapping}


def _option_for(value: Any, options: tuple[inspect.Type, ...]) -> inspect.Type:
    """The member of a union that has the shape of `value`."""
    wanted: tuple[type, ...] = (inspect.StrType, inspect.LiteralType)
    if isinstance(value, Mapping):
        wanted = (inspect.StructType, inspect.DictType)
    elif isinstance(value, list | tuple | set):
        wanted = (inspect.ListType,)
    return next((option for option in options if isinstance(option, wanted)), options[0])


def _takes_none(kind: inspect.Type) -> bool:
    """Whether a setting can be None. Any other keeps its default when it is left empty."""
    return isinstance(kind, inspect.UnionType) and kind.includes_none


def _choices(key: str) -> str:
    """A fix that lists the words which a setting takes."""
    words = re.findall(r"'(.*?)'", "".join(re.findall(r"Literal\[.*?\]", str(_TYPES[key]))))
    return f"Use one of: {', '.join(words)}." if words else "See docs/settings.md for its form."
