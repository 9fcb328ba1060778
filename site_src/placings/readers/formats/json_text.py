"""JSON Lines, a JSON array, or an object that wraps one."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, TextIO

import msgspec
import numpy as np

from placings.readers.fields import plain
from placings.readers.file import Faults, File
from placings.readers.formats import bgstats
from placings.readers.formats.records import Batch, batched
from placings.readers.paging import paging_of
from placings.readers.table import AT_ONCE
from placings.readers.vocabulary import GAME_OF_ROW, is_heading, is_usual
from placings.support import limits

_decode = msgspec.json.Decoder().decode
_CHARACTERS_AT_ONCE = 1024**2
_WRAPPERS = (
    "games",
    "matches",
    "battles",
    "plays",
    "data",
    "results",
    "records",
    "rows",
    "items",
    "values",
)
# Of OData, Spring and HAL. These could be a field of one game, so they must hold games.
_FRAMEWORK_WRAPPERS = ("value", "content", "_embedded")
_GAP = re.compile(r"(?:[\s,\ufeff\x1a]++|(?:#|//|```).*+)*+")
_OPENING = re.compile(rf"{_GAP.pattern}\[(?={_GAP.pattern}[\[{{\]])")
_TOO_DEEP = f"is nested past the limit of {limits.NESTING} levels"


def json_batches(text: TextIO, file: File) -> Iterator[Batch]:
    top = list(islice((line for line in text if not _GAP.fullmatch(line)), 3))
    text.seek(0)
    whole = [len(top) > 1 and _is_whole(line) for line in top]
    # With a broken first line, the lines after it tell: in an array they would end in commas.
    if len(top) > 1 and (whole[0] or (all(whole[1:]) and top[0].strip()[-1] not in "[{,")):
        file.format = "JSON Lines"
        return _lines(text, file.faults)
    file.format = "JSON"
    return _document(text.read(), file)


def _is_too_long(line: str) -> bool:
    return len(line.rstrip("\r\n")) > limits.LINE


def _is_whole(line: str) -> bool:
    try:
        return not _is_too_long(line) and isinstance(json.loads(line), dict | list)
    except (ValueError, RecursionError):
        return False


def _lines(text: TextIO, faults: Faults) -> Iterator[Batch]:
    first = 1
    while lines := text.readlines(_CHARACTERS_AT_ONCE):
        if _is_too_long(longest := max(lines, key=len)):
            message = f"is past the limit of {limits.LINE:,} characters a line"
            faults.stop(
                first + lines.index(longest), None, message, "Leave out fields such as logs."
            )
        try:
            yield list(map(_decode, lines)), np.arange(first, first + len(lines))
        except (msgspec.DecodeError, RecursionError):
            yield _line_by_line(lines, first, faults)
        first += len(lines)


def _line_by_line(lines: list[str], first: int, faults: Faults) -> Batch:
    """The standard parser lets `NaN` through, so that its parser can name its field."""
    found = {}
    for number, line in enumerate(lines, first):
        if not _GAP.fullmatch(line):
            try:
                found[number] = json.loads(line.rstrip().strip("\ufeff\x1a"))
            except (ValueError, RecursionError) as error:
                faults.add(number, None, *_explained(error))
    return list(found.values()), np.array(list(found), np.int64)


def _explained(error: Exception) -> tuple[str, str]:
    if isinstance(error, RecursionError):
        return _TOO_DEEP, "Leave out the nested field."
    if not isinstance(error, json.JSONDecodeError):
        return "holds a number with too many digits", "Put quotes around it."
    rest = error.doc[error.pos :].strip()
    if error.msg.startswith("Unterminated") or re.fullmatch(r"[\w.\\+-]*", rest):
        return "incomplete JSON: it stops in mid-game", "Get the whole file, or remove this game."
    message = f"not valid JSON at column {error.colno} ({error.msg.removesuffix(' at')})"
    return message, "Correct it: JSON needs double quotes, and no comma before a closing bracket."


def _document(text: str, file: File) -> Iterator[Batch]:
    values = _values(text, file.faults)
    top = list(islice(values, AT_ONCE))
    if len(top) == 1 and (games := games_inside(top[0][0], file)) is not None:
        yield from batched(games)
        return
    while top:
        yield [value for value, _ in top], np.array([line for _, line in top])
        top = list(islice(values, AT_ONCE))


def _values(text: str, faults: Faults) -> Iterator[tuple[Any, int]]:
    """The items of an array of games, or values that follow each other, each with its line."""
    decode = json.JSONDecoder().raw_decode
    opening = _OPENING.match(text)
    is_open, position, line, counted = bool(opening), opening.end() if opening else 0, 1, 0
    while (position := _skip(text, position)) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        if is_open and text[position] == "]":
            is_open, position = False, position + 1
            continue
        try:
            value, position = decode(text, position)
        except (ValueError, RecursionError) as error:
            faults.stop(getattr(error, "lineno", line), None, *_explained(error))
        yield value, line
    if is_open:
        faults.stop(line, None, "incomplete JSON: the list is not closed", "Get the whole file.")


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def games_inside(value: Any, file: File) -> list[Any] | None:
    """As `unwrapped`, and the file learns what the fields around them say of other pages."""
    around: set[str] = set()
    if (games := unwrapped(value, around)) is None:
        return None
    file.report.unpublished |= around
    file.paging = paging_of(value, games, file.faults.name, file.settings.next_page)
    # An export is whole, and so is an object that holds nothing but games.
    file.paging.is_explained |= bgstats.is_export(value) or not around
    file.faults.name += " (counting its games as lines)"
    return games


def unwrapped(value: Any, unread: set[str]) -> list[Any] | None:
    """The games in `{"games": [...]}` or in an object keyed by game id; None for a single game.

    `unread` receives the names of the fields around them.
    """
    if not isinstance(value, dict) or "seats" in value:
        return None
    if bgstats.is_export(value):
        return bgstats.plays(value, unread)
    listings = [
        key
        for key in _WRAPPERS
        if isinstance(items := value.get(key), list)
        and set(map(type, items)) <= {dict, list}
        and not (key == "results" and _starts_with_seat(items))
    ]
    if listings:
        # `games` may be a catalogue of titles, each with a name, beside the results.
        key = min(listings, key=lambda key: _starts_with_seat(value[key]))
        unread.update(map(str, value.keys() - {key}))
        return list(value[key])
    for key in _FRAMEWORK_WRAPPERS:
        inner = value.get(key)
        held = list(inner.values()) if key == "_embedded" and isinstance(inner, dict) else [inner]
        lists = [
            part for part in held if isinstance(part, list) and (not part or _is_game(part[0]))
        ]
        if len(lists) == 1 and not any(is_usual("seats", other) for other in value):
            unread.update(map(str, value.keys() - {key}))
            return list(lists[0])
    games = value.values()
    is_keyed = len(value) > 1 and not any(map(is_heading, value)) and all(map(_is_game, games))
    if is_keyed and set.intersection(*map(set, games)):  # games have fields in common
        return [{"id": key, **game} for key, game in value.items()]
    return None


def _starts_with_seat(items: list[Any]) -> bool:
    return len(items) > 0 and _is_seat(items[0])


def _is_seat(item: Any) -> bool:
    if not isinstance(item, dict) or any(plain(key) in GAME_OF_ROW[0] for key in item):
        return False
    return any(is_usual("player", key) and isinstance(name, str) for key, name in item.items())


def _is_game(item: Any) -> bool:
    return isinstance(item, dict) and any(map(is_heading, item)) and not _is_seat(item)
