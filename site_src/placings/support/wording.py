"""English for messages and pages."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

_LONGEST_QUOTE = 80
_IRREGULAR = {
    "person": "people",
    "child": "children",
    "hero": "heroes",
    "species": "species",
    "human": "humans",
    "Human": "Humans",
    "shaman": "shamans",
    "man": "men",
}


def plural(noun: str) -> str:
    for ending, irregular in _IRREGULAR.items():
        if noun.endswith(ending):
            return noun.removesuffix(ending) + irregular
    if noun.endswith(("s", "x", "ch", "sh")):
        return f"{noun}es"
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    return f"{noun}s"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 game`, `1,204 games`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def ordinal(number: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{'th' if 11 <= number % 100 <= 13 else ending}"


def in_words(items: Sequence[str], last: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def quoted(value: object) -> str:
    """A user's value for a message: short, and with control characters spelled out."""
    text = repr(value)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."


def listed(values: Iterable[object], most: int = 8) -> str:
    """The first few of a user's values, and how many more there are."""
    items = list(values)
    shown = ", ".join(map(quoted, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def nearest(word: str, known: Iterable[str], count: int = 1) -> list[str]:
    """The known words that are most like `word`, best first; none if nothing is close."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    return [by_folded[match] for match in get_close_matches(word.casefold(), by_folded, count, 0.5)]


def as_yaml(value: Any) -> str:
    """A value as the settings file would have it, on one line."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{as_yaml(k)}: {as_yaml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_yaml, value))}]"
    if isinstance(value, str) and re.fullmatch(r"[^\W\d]([\w .-]*\w)?", value):
        is_keyword = value.lower() in ("null", "true", "false", "yes", "no", "on", "off")
        return json.dumps(value) if is_keyword else value
    return json.dumps(value, ensure_ascii=not str(value).isprintable())
