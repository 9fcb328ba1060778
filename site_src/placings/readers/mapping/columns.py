"""Each column of a draft, parsed as its field's type. Every bad cell is named with its line."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from placings.games.table import NUMBER_FIELDS
from placings.readers.cells import Cells
from placings.readers.fields import TOKENS
from placings.readers.file import BadCellError, File
from placings.readers.mapping.draft import Draft
from placings.readers.table import Joined
from placings.readers.transcripts.steps import transcript
from placings.readers.values import dates, details, numbers, text
from placings.readers.values.names import name_parser
from placings.support import limits
from placings.support.files import USUAL_ENCODING
from placings.support.wording import counted, listed, quoted

Parser = Callable[[Any], Any]

_PARSERS: dict[str, Parser] = {
    "won": text.outcome,
    "draw": text.draw,
    "dnf": text.flag,
    "neutral": text.neutral,
    "scores_are_times": text.flag,
    "version": text.version,
    "url": text.web_address,
    "tags": details.tags,
    "stats": details.stats,
    "history": details.history,
    "usage": details.usage,
    "rates": details.rates,
    "transcript": transcript,
    "replay": text.viewer_path,
}
_NUMBER_PARSERS: dict[str, Callable[[Any, str | None], float | None]] = {
    "place": numbers.place,
    "score": numbers.score,
    "weight": numbers.weight,
    **dict.fromkeys(["count", "wins", "draws"], numbers.count),
    **dict.fromkeys(TOKENS, numbers.tokens),
}
# A value that cannot be read is left out of these, with a warning.
_FORGIVEN = {
    "finished_at": "cannot be read",
    "url": "is not http(s)",
    "replay": "is not the path of an HTML file",
}


def labelled(field: str, cells: Cells, file: File) -> Cells:
    """The cells, with the meanings that `labels` gives in place of the owner's words."""
    if not (labels := file.settings.labels.get(field)):
        return cells
    meanings = {text.word_of(word): meaning for word, meaning in labels.items()}
    if field == "winner":
        meanings = {word: _as_winner(meaning) for word, meaning in meanings.items()}

    def meaning(cell: Any) -> Any:
        # `split` makes a list of every cell, even of one word.
        word = cell[0] if text.is_list(cell) and len(cell) == 1 else cell
        return meanings.get(text.word_of(word), cell)

    return cells.map(meaning)


def _as_winner(meaning: str | None) -> Any:
    return Nth(meaning) if meaning and meaning.isdecimal() else meaning


class Nth(str):
    """A winner that `labels` gives by number: the first seat or side is 1."""


def parse_columns(draft: Draft, file: File) -> None:
    for field, written in list(draft.columns.items()):
        if field.startswith("{"):
            continue
        cells = draft.columns[field] = _parsed(field, written, draft, file)
        if field in _FORGIVEN and None in cells.values:
            lost = written.take(~cells.given() & ~written.where(text.is_nothing))
            if len(lost.codes):
                file.report.warn(
                    f"{file.faults.name}: `{file.label(field)}` {_FORGIVEN[field]} in"
                    f" {counted(len(lost.codes), 'row')}, and counts as missing there:"
                    f" {listed(lost.compact().values, 3)}."
                )
    file.faults.stop_if_any()
    details.fold_details(draft.columns)


def _parsed(field: str, written: Cells, draft: Draft, file: File) -> Cells:
    def attempt(cell: Any) -> Any:
        try:
            return parser(cell)
        except BadCellError as error:
            return error.with_traceback(None)

    if at_once := _parsed_at_once(field, written, file):
        return at_once
    parser = _parser(field, file)
    written = details.distinct_objects(written) if field == "rates" else written
    cells = written.map(attempt)
    if BadCellError not in set(map(type, cells.values)):
        return cells
    faulty = cells.where(lambda cell: isinstance(cell, BadCellError))
    file.faults.add_where(faulty, draft.lines_of(field), file.label(field), lambda n: cells[n].args)
    if field in ("won", "place", "score") and faulty.any():
        file.faults.unknown_words[field] = list(map(str, written.take(faulty).compact().values))
    return cells.map(lambda cell: None if isinstance(cell, BadCellError) else cell)


def _parsed_at_once(field: str, cells: Cells, file: File) -> Cells | None:
    """Most columns are clean, and need not be parsed a cell at a time."""
    if field == "finished_at":
        return None if file.settings.timezone else dates.plain_days(cells)
    if field == "usage":
        return details.plain_usage(cells)
    if field == "stats":
        return cells if details.are_clean_stats(cells.values) else None
    if field in ("id", "map", "seed", "victory", "model", "faction"):
        return cells if text.is_plain_text(cells.values) else None
    if _is_number(field) and field not in ("count", "wins", "draws", "weight"):
        is_signed = field == "score" or field.startswith("stats.")
        if _are_clean_numbers(cells.values, -numbers.LARGEST if is_signed else 0):
            return cells
        has_point = field not in TOKENS and file.settings.decimal != ","
        if has_point and _are_plain_digits(cells.values, is_signed):
            return cells.map(lambda cell: float(cell) if cell else None)
    return None


def _is_number(field: str) -> bool:
    return field in NUMBER_FIELDS or field in _NUMBER_PARSERS or field.startswith("stats.")


def _parser(field: str, file: File) -> Parser:
    settings = file.settings
    if field == "score":
        return partial(_score, settings.decimal, settings.lower_is_better)
    if _is_number(field):
        other = numbers.score if field.startswith("stats.") else numbers.amount
        return lambda cell: _NUMBER_PARSERS.get(field, other)(cell, settings.decimal)
    if field == "finished_at":
        zone = ZoneInfo(settings.timezone) if settings.timezone else None
        return lambda cell: dates.moment(cell, settings.date_order, zone)
    if field == "player":
        name = name_parser(settings.player_pattern)
        return partial(_ungarbled, name) if file.encoding == USUAL_ENCODING else name
    if field == "winner":
        return partial(_winner, name_parser(settings.player_pattern))
    if field == "void":
        return partial(_void, file.label(field))
    if field.startswith("tags."):
        return lambda cell: details.tag(text.label(cell) if isinstance(cell, str) else cell)
    if field == "team" and not file.is_own:
        return _team
    if field in _PARSERS:
        return _PARSERS[field]
    if file.is_own:
        return text.text
    return text.identifier if field == "id" else text.label


def _are_clean_numbers(cells: list[Any], least: float) -> bool:
    if not set(map(type, cells)) <= {int, float, type(None)}:
        return False
    try:
        found = np.array(cells, float)
    except OverflowError:
        return False
    in_range = (found >= least) & (found < numbers.LARGEST)
    return bool(in_range.sum() + cells.count(None) == len(cells))


def _are_plain_digits(cells: list[Any], signed: bool) -> bool:
    plain = re.compile(rf"({'-?' * signed}[0-9]{{1,30}}(\.[0-9]+)?)?")
    return set(map(type, cells)) == {str} and all(map(plain.fullmatch, cells))


def _score(mark: str | None, lower_is_better: bool, cell: Any) -> float | None:
    """Parse a score. Under `a + b` it is the sum, unless a missing term would help the side."""
    if not isinstance(cell, Joined):
        return numbers.score(cell, mark)
    terms = [term for one in cell if (term := numbers.score(one, mark)) is not None]
    is_helped = lower_is_better and len(terms) < len(cell)
    return round(sum(terms), 9) if terms and not is_helped else None


def _team(cell: Any) -> str | None:
    if text.is_nothing(cell):
        return None
    return text.word_of(cell) if isinstance(cell, bool) else text.label(cell)


def _void(column: str, cell: Any) -> Any:
    """The reason is the column's name or the cell, unless that is a status such as `finished`."""
    why = text.void(cell)
    if column.lower() == "void":
        return why
    if why is True:
        return column
    return None if text.is_sound(why) else why


def _ungarbled(player: Callable[[Any], str], cell: Any) -> str:
    """A UTF-8 line among Windows-1252 ones would make two players of one."""
    name = player(cell)
    with suppress(UnicodeError):
        if (meant := name.encode(USUAL_ENCODING).decode()) != name:
            message = f"{quoted(meant)} is garbled: the file is in more than one encoding"
            raise BadCellError(message, "Save all of it as UTF-8.")
    return name


def _winner(player: Callable[[Any], str], cell: Any) -> tuple[str, ...] | None:
    """The names or words in a winner cell, which can be a list."""
    if isinstance(cell, Nth):
        return (cell,)
    found = cell if text.is_list(cell) else [str(cell) if isinstance(cell, bool) else cell]
    if len(found) > limits.SEATS_PER_GAME:
        raise BadCellError("lists more winners than a game can have seats", "Check the field.")
    return tuple(player(one) for one in found if not text.is_blank(one)) or None
