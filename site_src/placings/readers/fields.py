"""The fields that a mapping can give, and how it spells the columns that hold them."""

import re
from functools import lru_cache

from placings.games.table import GAME_FIELDS, SEAT_FIELDS
from placings.games.usage import COUNTS

RECORDED = "placings_record"
MARKS = ("harvested", RECORDED)  # of the lines that we checked and wrote
RECOMPUTED = ("excluded", "places_stated", "elo_before", "elo_after", *MARKS)
TOKENS = COUNTS
PER_GAME = (*(name for name in GAME_FIELDS if name not in RECOMPUTED), "winner", "draw")
PER_SEAT = (*(name for name in SEAT_FIELDS if name not in RECOMPUTED), *TOKENS)
MAPPABLE = ("seats", "player", "order", *PER_GAME, *PER_SEAT, "status", "wins", "draws")
RESULTS = ("place", "score", "won", "round_wins", "eliminated_turn", "dropped_turn")
DECIDING = (*RESULTS, "order", "winner", "wins")
OWN_PLAYER = "seats.{n}.player"  # where the placings format has its players

Theirs = str | list[str]  # the right-hand side of an entry of `fields`
AND = " + "  # between the columns of one side's players
OR = " | "  # before a column that stands in where the first is empty
PLACEHOLDER = re.compile(r"\{(\w+)(?:=([^{}]+))?\}")
_REPEAT_MARK = re.compile(r" \[\d+\]$")


def is_per_game(field: str) -> bool:
    return field in PER_GAME or field == "draws" or field.startswith("tags.")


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
    """A path as messages name it: `rank` for `players.{n}.rank`, `laps` for `laps.{player}`."""
    parts = (re.split(r"\.\{[^{}]*\}\.?", entry) for entry in as_list(theirs))
    return ", ".join([part for part in entry if part][-1] if any(entry) else "" for entry in parts)
