"""Cells that hold several values: `ash, elm and oak`, or a list as a program prints it."""

import csv
import json
import re
from ast import literal_eval
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from placings.readers.values.text import is_nothing
from placings.support import limits

_BRACKETED = re.compile(r"\{[^][{}:]*\}|\[[^][{}:]*\]")
# A quoted string or the end of a list, and the space that NumPy writes in place of a comma.
_ITEM = re.compile(r"""('(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|\])(\s+(?=['"[]))?""")


def splitter(marks: Sequence[str]) -> Callable[[Any], Any]:
    """From a cell to the list of its values. Any of the marks parts them."""
    ways = (re.escape(mark).replace(r"\ ", r"\s") for mark in sorted(marks, key=len, reverse=True))
    pattern = re.compile("|".join(ways), re.IGNORECASE)

    def split(cell: Any) -> Any:
        if isinstance(cell, int | float):
            return [cell]
        if not isinstance(cell, str) or is_nothing(cell):
            return cell
        if (found := printed(cell.strip())) is not None:
            return found
        return [part.strip() for part in pattern.split(cell) if part.strip()]

    return split


def printed(cell: str) -> Any:
    """The list or object that JSON, Python, NumPy or PostgreSQL prints so; else None."""
    if cell[:1] + cell[-1:] not in ("[]", "{}", "()") or len(cell) > 100 * limits.TEXT:
        return None
    if re.search("[,'\"]", cell):
        for parse in (json.loads, _python):
            with suppress(ValueError, SyntaxError, TypeError, MemoryError):
                found = parse(cell)
                return list(found) if isinstance(found, tuple | set) else found
    if _BRACKETED.fullmatch(cell):
        with suppress(csv.Error):
            names = next(csv.reader([cell[1:-1]], skipinitialspace=True, escapechar="\\"))
            return [None if name == "NULL" else name.strip() for name in names]
    return None


def _python(cell: str) -> Any:
    """Python would read NumPy's `['ash' 'elm']` as one string."""
    return literal_eval(_ITEM.sub(lambda item: f"{item[1]}," if item[2] else item[1], cell))
