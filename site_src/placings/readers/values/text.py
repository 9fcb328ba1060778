"""Cells that hold text or a yes or no, as people write them."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from typing import Any

import numpy as np

from placings.games.types import NO, NOTHING, YES
from placings.readers.file import BadCellError
from placings.support import limits
from placings.support.wording import quoted

LISTS = (list, tuple, np.ndarray)
DRAW = "draw"
TIES = frozenset(
    {"tie", "tied", "draw", "drawn", "drew", "tie (bothbad)", "tie (both bad)", "both_bad"}
    | {"bothbad", "both bad", "stalemate"}
)
HALVES = frozenset({"0.5", "0,5", ".5", "½", "1/2"})
CHESS_DRAWS = frozenset({"1/2-1/2", "½-½", "0.5-0.5"})
# Statuses of a game that was played out, and of a game or a seat that went wrong.
SOUND = "ok|finished|completed?|done|success|valid|confirmed|verified|approved|played"
_EXTENDED = r"\d?ot|so|aet|ap|pens?|(after)?(extratime|overtime|penalties)"
_PLAYED_OUT = re.compile(rf"({SOUND}|final|ft|fulltime)({_EXTENDED}|\d*)|{_EXTENDED}")
BROKEN = "abort|abandon|error|crash|fail|void|invalid|nostart|suspend|walkover|forfeit|default"
BROKEN += "|incomplete|unfinished|interrupt|disconnect|disqualif|dnf|dq|timedout|timeout"
ERRORS = frozenset({"#div/0!", "#n/a", "#name?", "#null!", "#num!", "#ref!", "#value!", "#error!"})
_WHOLE = re.compile(r"(-?\d+)[.,]0+")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_PLAIN = re.compile(r"[\w:/-]*")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and value.strip() in ("", "\\N"))


def is_nothing(value: Any) -> bool:
    """Blank, or a mark such as `N/A`. A name can be such a mark, so names use `is_blank`."""
    return value is None or (isinstance(value, str) and value.strip().lower() in NOTHING)


def is_sound(status: object) -> bool:
    """Whether a status, such as `finished` or `Final/OT`, is that of a game that was played out."""
    return bool(_PLAYED_OUT.fullmatch(re.sub(r"[\W_]", "", str(status).lower())))


def text(value: Any) -> str | None:
    """Text stays exactly as it is."""
    if isinstance(value, str):
        if len(value) > limits.TEXT:
            message = f"{quoted(value)} is past the limit of {limits.TEXT:,} characters"
            raise BadCellError(message, "Shorten it.")
        return str(encodable(value)) if value.strip() else None
    if isinstance(value, np.generic):
        return text(value.item())
    if isinstance(value, float) and abs(value) < 2**53:
        return str(int(value) if value.is_integer() else value)
    if isinstance(value, float) and np.isfinite(value):
        raise _rounded(value)
    if isinstance(value, bool) or not isinstance(value, int | Decimal | date | time | None):
        raise BadCellError(f"expected text, found {quoted(value)}", "Write text or a whole number.")
    return None if value is None else text(str(value))


def is_plain_text(cells: list[Any]) -> bool:
    """Whether every cell is a short word that each parser of text would leave as it is."""
    if set(map(type, cells)) != {str} or not all(cells) or max(map(len, cells)) > limits.TEXT:
        return False
    return _PLAIN.fullmatch("".join(cells)) is not None


def as_text(value: Any) -> str | None:
    """Any cell as a short label that no parser refuses, for columns that are only compared."""
    return None if is_nothing(value) else str(value)[:100].encode(errors="replace").decode()


def encodable(value: str) -> str:
    try:
        value.encode()
    except UnicodeEncodeError:
        fix = "Remove it, or write the whole character."
        raise BadCellError(f"{quoted(value)} holds half of a Unicode character", fix) from None
    return value


def label(value: Any) -> str | None:
    """Text from a file that may have been through a spreadsheet: ` 1.0` is `1`."""
    if is_blank(value) or (found := text(value)) is None:
        return None
    whole = _WHOLE.fullmatch(found := found.strip())
    return whole[1] if whole else found


def identifier(value: Any) -> str | None:
    found = label(value)
    if found and "+" in found and _ROUNDED.fullmatch(found):
        raise _rounded(found)
    if found and found.lower() in ERRORS:
        raise BadCellError(f"the cell holds the error {found}", "Mend its formula.")
    return found


def _rounded(value: Any) -> BadCellError:
    message = f"{quoted(value)} is a long number that has lost its last digits"
    return BadCellError(message, "Export the column as text.")


def joined_text(cells: Sequence[Any], glue: str) -> Any:
    """Several cells as one. A cell that is not text is passed on, for its parser to name."""
    parts = []
    for cell in cells:
        try:
            parts.append(identifier(cell) or "")
        except BadCellError:
            return cell
    return glue.join(parts) if any(parts) else None


def name(value: Any) -> str:
    if type(value) is str and value[:1].isalpha() and value.isprintable():
        return text(value) or value
    if isinstance(value, Mapping) and "name" in value:
        value = value["name"]
    found = None if is_blank(value) else text(value)
    if found is None or not any(c.isprintable() and not c.isspace() for c in found):
        fix = "Give every seat its player's name."
        raise BadCellError("a seat has no player", fix)
    if _CONTROL.search(found.strip()):
        message = f"{quoted(found)} holds a line break or control character"
        raise BadCellError(message, "Remove it, and look for a quote that is not closed.")
    return found


def version(value: Any) -> str | None:
    """Parse a version, keeping it as written, since `1.0` is not `1`."""
    found = None if is_nothing(value) else text(value)
    return found and found.strip()


def web_address(value: Any) -> str | None:
    """Parse a link; None unless it is http(s), as no other is safe."""
    found = label(value)
    return found if found and re.fullmatch(r"(?i)https?://[^\x00-\x1f\x7f]+", found) else None


def viewer_path(value: Any) -> str | None:
    """The path of a game's own HTML viewer, or None for any other value."""
    is_page = isinstance(value, str) and re.fullmatch(r"(?i)[^:\0\n]+\.html?", value.strip())
    return encodable(value.strip().replace("\\", "/")) if is_page else None


def word_of(value: Any) -> str:
    """A cell as it is compared with words, such as those of `labels`."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    try:
        return (label(value) or "").lower()
    except BadCellError:
        return repr(value)[:100]


def flag(value: Any) -> bool | None:
    if is_nothing(value):
        return None
    if (word := word_of(value)) in YES or word in NO:
        return word in YES
    raise BadCellError(f"expected true or false, found {quoted(value)}", "Write true or false.")


def draw(value: Any) -> bool:
    """A flag, or a column of results in which some are ties."""
    word = word_of(value)
    return word in YES or word in TIES or word in CHESS_DRAWS or word == "d"


def neutral(value: Any) -> bool | None:
    """A flag, or where the game was played: `neutral`, `home` or `away`."""
    word = word_of(value)
    return word == "neutral" if word in ("neutral", "home", "away") else flag(value)


def outcome(value: Any) -> bool | str | None:
    """Whether a seat won, or `DRAW`."""
    word = word_of(value)
    if word in TIES or word in HALVES or word == "d":
        return DRAW
    if word in ("w", "win", "won", "winner", "victory"):
        return True
    if word in ("l", "loss", "lose", "lost", "loser", "defeat"):
        return False
    if is_nothing(value) or word in YES or word in NO:
        return flag(value)
    fix = "Write true or false, or give the word's meaning: labels: {won: {WORD: loss}}."
    raise BadCellError(f"expected true or false, found {quoted(value)}", fix)


def void(value: Any) -> bool | str | None:
    """Parse a cell that may void a game: True or the reason if it does, and else None."""
    if is_nothing(value) or (word := word_of(value)) in NO:
        return None
    return True if word in YES else text(value)
