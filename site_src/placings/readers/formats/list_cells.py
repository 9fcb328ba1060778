"""Tables whose cells hold lists: `"['ash', 'elm']"` as pandas writes them, or `ash, elm`."""

import csv
import json
import re
from ast import literal_eval
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from placings.readers.cells import Cells
from placings.readers.file import File
from placings.readers.table import Table
from placings.readers.values import text
from placings.readers.vocabulary import LOSERS, USUAL, is_sided, mentions, plain
from placings.support import limits

_FIELDS = ("seats", "player", "order", "place", "score")
_LISTING = LOSERS.union(*(tier for field in _FIELDS for tier in USUAL[field]))
_SIDE = "teams?|side|winn(ers?|ing)|los(ers?|ing)|players|members"
_BRACKETED = re.compile(r"\{[^][{}:]*\}|\[[^][{}:]*\]")
# A quoted string or the end of a list, and the space that NumPy writes in place of a comma.
_ITEM = re.compile(r"""('(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|\])(\s+(?=['"[]))?""")
_COMMA = re.compile(r"[,;|]")


def with_lists(table: Table, file: File) -> Table:
    """The same table, with such cells as lists."""
    parsers: dict[str, Callable[[Any], Any]] = {}
    sides = {plain(key) for key in table.keys if is_sided(key) or mentions(key, _SIDE)}
    for key in table.named(_LISTING | file.spoken_for | sides) if table.is_grid else ():
        if not isinstance(first := table.column(key)[0], str):
            continue
        if _literal(first) is not first:
            parsers[key] = _literal
        elif _BRACKETED.fullmatch(first) and _are_arrays(table.glimpse(key)):
            parsers[key] = _array
        elif (plain(key) in LOSERS and table.named({"winner"})) or _lists_winner(table, key):
            parsers[key] = _names

    def load(key: str) -> Cells:
        return table.column(key).map(parsers[key]) if key in parsers else table.column(key)

    return Table(table.keys, load, table.lines) if parsers else table


def _literal(cell: Any) -> Any:
    is_enclosed = isinstance(cell, str) and cell[:1] + cell[-1:] in ("[]", "{}", "()")
    if is_enclosed and re.search("[,'\"]", cell):
        for parse in (json.loads, _python) if len(cell) < 100 * limits.TEXT else ():
            with suppress(ValueError, SyntaxError, TypeError, MemoryError):
                return parse(cell)
    return cell


def _python(cell: str) -> Any:
    """Python would read NumPy's `['ash' 'elm']` as one string."""
    return literal_eval(_ITEM.sub(lambda item: item[1] + "," * bool(item[2]), cell))


def _are_arrays(cells: list[Any]) -> bool:
    cells = [str(cell) for cell in cells if not text.is_nothing(cell)]
    return all(map(_BRACKETED.fullmatch, cells)) and any("," in cell for cell in cells)


def _array(cell: Any) -> Any:
    """`{ash,"elm tree"}` as PostgreSQL writes it, or `[ash, elm]`."""
    if isinstance(cell, str) and _BRACKETED.fullmatch(cell):
        with suppress(csv.Error):
            names = next(csv.reader([cell[1:-1]], skipinitialspace=True, escapechar="\\"))
            return [None if name == "NULL" else name.strip() for name in names]
    return cell


def _names(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    return [name.strip() for name in _COMMA.split(cell) if name.strip()]


def _lists_winner(table: Table, key: str) -> bool:
    """`Lee, Ann` can be one name, but not if the winner is `Ann`."""
    rosters, winners = table.named({"players", "participants"}), table.named({"winner", "winners"})
    if not (rosters and winners) or key not in (rosters[0], *table.named({"winners"})):
        return False
    pairs = Cells.zipped([table.column(keys[0]).map(_names) for keys in (rosters, winners)]).values
    lists = (pair for pair in pairs if all(map(text.is_list, pair)))
    return any(set() < {*won} < {*names} for names, won in lists)
