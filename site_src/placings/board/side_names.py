"""What to call a side: its label if that tells a reader something, or else its players."""

import re
from collections.abc import Collection, Sequence

from placings.board.schema import Side
from placings.games.names import name_key
from placings.support.wording import in_words

_RESULT = re.compile(r"[wl]|w[io]n(ners?|ning)?|los(s|t|e|ers?|ing)|\d+(st|nd|rd|th)|place ?\d+")
_NUMBERED = re.compile(r"(?:(?:team|side|pair|squad|t)[ _]?)?(\d+|[a-d])")
_BETWEEN_NAMES = re.compile(r"\band\b|[\W_]+")


def side_name(label: str | None, players: Sequence[str], fitted: Collection[str]) -> str | None:
    """None for a label that gives the result, lists the players, or only numbers the sides.

    The `fitted` labels have an effect on the Balance page, so a reader needs to see them.
    """
    if label is None:
        return None
    key = name_key(label)
    if label in fitted:
        bare = re.fullmatch(r"(?:team|t)?(\d+|[a-d])", key)
        return f"Team {bare[1].upper()}" if bare else label
    is_roster = _words(key) == _words(" ".join(map(name_key, players)))
    return None if is_roster or _RESULT.fullmatch(key) or _NUMBERED.fullmatch(key) else label


def roster(side: Side, most: int = 3) -> list[str]:
    """Its players, each once, with a count in place of those that do not fit."""
    players = list(dict.fromkeys(side.players))
    if len(players) <= most:
        return players
    return [*players[: most - 1], f"{len(players) - most + 1:,} others"]


def joined(names: Sequence[str]) -> str:
    """`ash`, `ash & elm`, `ash, elm & oak`."""
    return in_words(names, "&")


def _words(text: str) -> set[str]:
    return set(_BETWEEN_NAMES.sub(" ", text).split()) or {text}
