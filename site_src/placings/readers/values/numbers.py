"""Cells that hold a number or a place, as people write them."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from typing import Any

from placings.readers.file import BadCellError
from placings.readers.values.text import is_nothing
from placings.support import limits
from placings.support.wording import quoted

LARGEST = 1e100
UNPLACED = frozenset({"dnf", "dq", "dsq", "ret", "retired", "nc"})
_ABSENCES = frozenset({"dnp", "dnr", "dns", "absent", "away", "did not play"})

_WRITTEN = {
    ".": re.compile(r"[-+]?(([1-9]\d{0,2}(,\d\d\d?)*,\d{3}|\d+)(\.\d*)?|\.\d+)(e[-+]?\d+)?"),
    ",": re.compile(r"[-+]?(([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d+)?|,\d+)(e[-+]?\d+)?"),
}
_SIGNS = str.maketrans("−–", "--", "$€£¥%")
_GROUPING = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_PLACE = re.compile(r"(?:t-?|=|#|p)? ?(\d+) ?(?:st|nd|rd|th|[.º°])?(?: place)? ?(?:=|t|\(tied?\))?")
_ONES = str.maketrans("23456789", "11111111")
_MEDALS = {"🥇": 1.0, "🥈": 2.0, "🥉": 3.0}
DURATION = re.compile(r"\d+(:[0-5]\d){1,2}([.,]\d+)?")


def _bare(cell: str) -> str:
    """A number's text without currency signs and grouping spaces; an accountant's `(5)` is `-5`."""
    cell = _GROUPING.sub("", cell.lower().translate(_SIGNS)).strip().lstrip("'")
    return f"-{cell[1:-1]}" if cell.startswith("(") and cell.endswith(")") else cell


def _readings(cell: str) -> dict[str, float]:
    """What the text is worth with each decimal mark that it allows."""
    return {
        mark: float(cell.replace("," if mark == "." else ".", "").replace(",", "."))
        for mark, pattern in _WRITTEN.items()
        if pattern.fullmatch(cell)
    }


def decimal_marks(cells: Iterable[Any]) -> set[str]:
    """The marks that some cell proves: `9,75` proves the comma, but `1,234` proves nothing."""
    marked = (cell for cell in cells if isinstance(cell, str) and ("," in cell or "." in cell))
    forms = {cell.translate(_ONES) for cell in marked}
    readings = (_readings(_bare(form)) for form in forms)
    return {mark for found in readings if len(found) == 1 for mark in found}


def number(value: Any, mark: str | None) -> float | None:
    """`mark` is the file's decimal mark. With none, `1.234` is a fraction and `1,234` an error."""
    if isinstance(value, str):
        found = _from_text(value, mark)
    elif isinstance(value, Real | Decimal) and not isinstance(value, bool):
        found = float(value) if not isinstance(value, int) or abs(value) < LARGEST else math.inf
    elif hasattr(value, "total_seconds"):
        found = value.total_seconds()
    elif value is None:
        return None
    else:
        raise _not_a_number(value)
    if found is not None and not abs(found) < LARGEST:
        fix = "Write a finite number, or leave it empty (null in JSON)."
        raise BadCellError(f"{quoted(value)} is not a finite number", fix)
    return found


def _from_text(cell: str, mark: str | None) -> float | None:
    if mark != "," and cell.replace(".", "", 1).removeprefix("-").isdecimal():
        return float(cell)
    if is_nothing(cell):
        return None
    if cell.strip() in ("½", "1/2"):
        return 0.5
    bare = _bare(cell)
    if bare.lstrip("+-") in ("nan", "inf", "infinity"):
        return math.inf
    if DURATION.fullmatch(bare):
        parts = reversed(bare.replace(",", ".").split(":"))
        return sum(float(part) * 60.0**power for power, part in enumerate(parts))
    readings = _readings(bare)
    if not readings:
        raise _not_a_number(cell)
    if len(set(readings.values())) == 1:
        return next(iter(readings.values()))
    if mark is None and "," not in bare:
        return readings["."]
    if mark is None:
        marks = sorted(readings, key=lambda mark: readings[mark] % 1)
        message = f"{quoted(cell)} could be {readings['.']:g} or {readings[',']:g}"
        raise BadCellError(message, "Set `decimal`.", *({"decimal": mark} for mark in marks))
    return readings[mark]


def _not_a_number(value: Any) -> BadCellError:
    if type(value).__name__ == "CellError":
        return BadCellError(f"the cell holds the error {value.value}", "Mend its formula.")
    fix = "Write a number. If it means that the player did not play, list it under `absent`."
    is_absence = isinstance(value, str) and value.strip().lower() in _ABSENCES
    remedies = [{"absent": [value.strip()]}] if is_absence else []
    return BadCellError(f"expected a number, found {quoted(value)}", fix, *remedies)


def amount(value: Any, mark: str | None) -> float | None:
    found = number(value, mark)
    if found is not None and found < 0:
        raise BadCellError(f"{quoted(value)} is negative", "Write 0 or more, or leave it empty.")
    return found


def count(value: Any, mark: str | None) -> float | None:
    found = amount(value, mark)
    if found and found % 1:
        raise BadCellError(f"{quoted(value)} is not a number of games", "Write a whole number.")
    return found


def tokens(value: Any, mark: str | None) -> float | None:
    """Tokens come whole, so `1,234` and `1.234` are both thousands."""
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", value.strip()):
        value = re.sub("[.,]", "", value)
    return amount(value, mark)


def weight(value: Any, mark: str | None) -> float | None:
    found = amount(value, mark)
    if found and found > limits.WEIGHT:
        message = f"{quoted(value)} is past the limit of {limits.WEIGHT:,}"
        raise BadCellError(message, "Scale the weights so that a usual game has 1.")
    return found


def is_unfinished(value: Any) -> bool:
    return isinstance(value, str) and value.strip().lower() in UNPLACED


def is_time(value: Any) -> bool:
    return isinstance(value, str) and ":" in value and bool(DURATION.fullmatch(value.strip()))


def score(value: Any, mark: str | None) -> float | None:
    return None if is_unfinished(value) else number(value, mark)


def place(value: Any, mark: str | None) -> float | None:
    if isinstance(value, str):
        cell = value.strip().lower()
        if cell in UNPLACED or cell in _MEDALS:
            return _MEDALS.get(cell)
        if written := _PLACE.fullmatch(cell):
            return amount(written[1], mark)
    return amount(value, mark)
