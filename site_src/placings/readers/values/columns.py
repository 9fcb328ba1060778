"""Each column of a draft, parsed as its field's type. Every bad cell is named with its line."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from placings.games.table import NUMBER_FIELDS
from placings.readers.cells import Cells
from placings.readers.draft import Draft
from placings.readers.file import BadCellError, naming
from placings.readers.reading import Reading
from placings.readers.values import details, numbers, text
from placings.readers.values.dates import parsed_dates
from placings.readers.values.sides import side_label
from placings.readers.values.versions import gives_versions, name_splitter, version_label
from placings.readers.vocabulary import TOKENS
from placings.support import limits
from placings.support.files import USUAL_ENCODING
from placings.support.wording import quoted

Parser = Callable[[Any], Any]

_PARSERS: dict[str, Parser] = {
    "won": text.outcome,
    "draw": text.flag,
    "neutral": text.neutral,
    "scores_are_times": text.flag,
    "version": version_label,
    "void": text.void,
    "url": text.web_address,
    "tags": details.tags,
    "stats": details.stats,
    "history": details.history,
    "usage": details.usage,
    "rates": details.rates,
}


def parse_columns(draft: Draft, reading: Reading) -> None:
    for field, cells in draft.columns.items():
        if field == "finished_at":
            draft.columns[field] = parsed_dates(draft, reading)
        elif field == "usage" and (plain := details.plain_usage(cells)):
            draft.columns[field] = plain
        elif parser := _parser(field, cells, reading):
            if field == "rates":
                draft.columns[field] = details.distinct_objects(cells)
            draft.columns[field] = _parsed(field, parser, draft, reading)
        if field == "url":
            dropped = ~draft.columns[field].given() & ~cells.where(text.is_nothing)
            if dropped.any():
                reading.report.warn(
                    f"{reading.faults.name}: a `url` that is not http(s) is left out."
                )
    reading.faults.stop_if_any()


def _parser(field: str, cells: Cells, reading: Reading) -> Parser | None:
    """None if the cells are right as they are."""
    if field in NUMBER_FIELDS or field in (*TOKENS, "wins", "draws") or field.startswith("stats."):
        return _number_parser(field, cells, reading)
    if field == "stats" and details.are_clean_stats(cells.values):
        return None
    if field == "player":
        one = player = player_parser(reading.settings.player_pattern)
        if reading.encoding == USUAL_ENCODING:
            one = partial(_ungarbled, player)
        absent = {word.strip().casefold() for word in reading.settings.absent}
        return lambda cell: _lineup(one, absent, cell) if text.is_list(cell) else one(cell)
    if field == "team" and not reading.is_own:
        return partial(side_label, reading.label(field))
    if field == "role" and not reading.is_named(field):
        return lambda cell: text.label(cell) if isinstance(cell, str) else None
    if field == "winner":
        return partial(_winner, player_parser(reading.settings.player_pattern))
    if field.startswith("tags."):
        return lambda cell: details.tag(text.label(cell) if isinstance(cell, str) else cell)
    if field == "void" and (column := reading.label(field)).lower() != field:
        return partial(_void_from, column)
    if field == "draw" and not text.TIES.isdisjoint(str(c).lower() for c in cells.values):
        return lambda status: str(status).lower() in text.TIES
    if field in _PARSERS:
        return _PARSERS[field]
    if text.is_plain_text(cells.values):
        return None
    return text.text if reading.is_own else text.identifier if field == "id" else text.label


def _number_parser(field: str, cells: Cells, reading: Reading) -> Parser | None:
    if field in ("count", "wins", "draws", "weight"):
        mark = reading.settings.decimal or _decimal_mark(field, cells, reading)
        return partial(numbers.weight if field == "weight" else numbers.count, mark=mark)
    if field == "score" and not reading.is_own and tuple in set(map(type, cells.values)):
        return _sum_parser(cells, reading)
    signed = field == "score" or field.startswith("stats.")
    if _are_clean_numbers(cells.values, -numbers.LARGEST if signed else 0):
        return None
    mark = reading.settings.decimal or _decimal_mark(field, cells, reading)
    if mark == "." and _are_plain_digits(cells.values, signed):
        return lambda cell: float(cell) if cell else None
    if field == "score" and any(numbers.DURATION.fullmatch(str(c)) for c in cells.values[:100]):
        reading.has_times = True
        best = "shortest" if reading.settings.lower_is_better else "longest (see `lower_is_better`)"
        reading.report.note(f"`{reading.label(field)}` holds times, and the best is the {best}.")
    parse = numbers.score if signed else numbers.place if field == "place" else numbers.amount
    return partial(parse, mark=mark)


def _sum_parser(cells: Cells, reading: Reading) -> Parser:
    """A side's score, from those of its players."""

    def terms(cell: Any) -> tuple[Any, ...]:
        return cell if isinstance(cell, tuple) else (cell,)

    def total(cell: Any) -> float | None:
        found = [n for term in terms(cell) if (n := numbers.score(term, mark)) is not None]
        is_helped = reading.settings.lower_is_better and len(found) < len(terms(cell))
        return round(sum(found), 9) if found and not is_helped else None

    every = Cells.of([term for cell in cells.values for term in terms(cell)])
    mark = reading.settings.decimal or _decimal_mark("score", every, reading)
    return total


def _are_clean_numbers(cells: list[Any], least: float) -> bool:
    if not set(map(type, cells)) <= {int, float, type(None)}:
        return False
    try:
        found = np.array(cells, float)
    except OverflowError:
        return False
    return bool(
        ((found >= least) & (found < numbers.LARGEST)).sum() + cells.count(None) == len(cells)
    )


def _are_plain_digits(cells: list[Any], signed: bool) -> bool:
    plain = re.compile(rf"({'-?' * signed}[0-9]{{1,30}}(\.[0-9]+)?)?")
    return set(map(type, cells)) == {str} and all(map(plain.fullmatch, cells))


def _decimal_mark(field: str, cells: Cells, reading: Reading) -> str | None:
    has_comma = any("," in cell for cell in cells.values if isinstance(cell, str))
    if not has_comma and not reading.prefers_comma:
        return "."
    marks = numbers.decimal_marks(cells.values)
    if not marks and field in TOKENS:
        return "." if has_comma else ","
    return marks.pop() if len(marks) == 1 else None


def player_parser(player_pattern: str | None) -> Callable[[Any], str]:
    """From a cell to the player's name in it. A name with a version stays whole until the end."""
    if player_pattern is None or gives_versions(player_pattern):
        return text.name
    split = name_splitter(player_pattern)
    return lambda cell: split(cell)[0]


def _void_from(column: str, cell: Any) -> Any:
    """The reason is the column's name or the cell, unless that is a status such as `finished`."""
    why = text.void(cell)
    return column if why is True else None if text.is_sound(why) else why


def _ungarbled(player: Callable[[Any], str], cell: Any) -> str:
    """A UTF-8 line among Windows-1252 ones would make two players of one."""
    name = player(cell)
    with suppress(UnicodeError):
        if (meant := name.encode(USUAL_ENCODING).decode()) != name:
            message = f"{quoted(meant)} is garbled: the file is in more than one encoding"
            raise BadCellError(message, "Save all of it as UTF-8.")
    return name


def _lineup(player: Callable[[Any], str], absent: set[str], cell: Any) -> tuple[str, ...]:
    """The names of a side's players."""
    members = [one for one in text.members(cell) if str(one).strip().casefold() not in absent]
    names = [one.get(text.name_field(one)) if isinstance(one, Mapping) else one for one in members]
    return tuple(map(player, names or [None]))


def _winner(player: Callable[[Any], str], cell: Any) -> tuple[str, ...] | None:
    """The names or labels in a winner cell, which can be a list."""
    found = cell if text.is_list(cell) else [str(cell) if isinstance(cell, bool) else cell]
    if len(found) > limits.SEATS_PER_GAME:
        raise BadCellError("lists more winners than a game can have seats", "Check the field.")
    return tuple(player(one) for one in found if not text.is_blank(one)) or None


def _parsed(field: str, parser: Parser, draft: Draft, reading: Reading) -> Cells:
    def attempt(cell: Any) -> Any:
        try:
            return parser(cell)
        except BadCellError as error:
            return error.with_traceback(None)

    cells = draft.columns[field].map(attempt)
    if BadCellError not in set(map(type, cells.values)):
        return cells
    faulty = cells.where(lambda cell: isinstance(cell, BadCellError))
    # A few bad cells are slips. Most of them suggest that the column is something else.
    is_doubted = reading.is_guess(field) and field != "player" and 2 * faulty.sum() > len(faulty)
    unmap = [naming(field, None)] if is_doubted else []

    def describe(index: int) -> tuple[Any, ...]:
        message, fix, *remedies = cells[index].args
        is_ambiguous = any("decimal" in remedy for remedy in remedies)
        return message, fix, *(remedies if is_ambiguous else unmap or remedies)

    reading.faults.add_where(faulty, draft.lines_of(field), reading.label(field), describe)
    return cells.map(lambda cell: None if isinstance(cell, BadCellError) else cell)
