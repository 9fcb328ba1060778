"""The spelling of column names, in files and in the settings."""

import re
from functools import lru_cache

Theirs = str | list[str]  # the right-hand side of an entry of `fields`
AND = " + "  # between the columns of one side's players
OR = " | "  # before a column that stands in where the first is empty
PLACEHOLDER = re.compile(r"\{(\w+)(?:=([^{}]+))?\}")
_REPEAT_MARK = re.compile(r" \[\d+\]$")


@lru_cache(maxsize=4096)
def plain(name: object) -> str:
    """A column's name without case, spacing, punctuation, or the mark of a repeated header."""
    text = _REPEAT_MARK.sub("", str(name)).casefold()
    return re.sub(r"[\W_]+", "", text) or text.strip()


def words_in(name: str) -> list[str]:
    """`homeTeam_2` has the words `home`, `Team` and `2`."""
    return re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+", name)


def as_list(theirs: Theirs | None) -> list[str]:
    return [theirs] if isinstance(theirs, str) else theirs or []


def paths_in(theirs: Theirs | None) -> list[str]:
    """`[a + b, c]` names the paths `a`, `b` and `c`."""
    return [path for entry in as_list(theirs) for path in entry.replace(OR, AND).split(AND)]


def placeholders_in(theirs: Theirs | None) -> list[str]:
    return [found[1] for entry in as_list(theirs) for found in PLACEHOLDER.finditer(entry)]


def is_of_members(theirs: Theirs | None) -> bool:
    """Whether a path leads through a side to one of its players."""
    return "team" in placeholders_in(theirs) and len(placeholders_in(theirs)) > 1


def short_name(theirs: Theirs) -> str:
    """For messages: `rank` for `players.{n}.rank`, and `laps` for `laps.{player}`."""
    parts = (re.split(r"\.\{[^{}]*\}\.?", entry) for entry in as_list(theirs))
    return ", ".join([part for part in entry if part][-1] if any(entry) else "" for entry in parts)
