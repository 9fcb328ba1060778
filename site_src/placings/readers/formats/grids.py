"""A grid of cells as people keep it: titles above the header, blank rows, rows of uneven length."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, count
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec
import numpy as np

from placings.readers.cells import Cells
from placings.readers.fields import plain
from placings.readers.file import File
from placings.readers.table import Table
from placings.readers.vocabulary import is_heading
from placings.support import limits
from placings.support.arrays import Ints
from placings.support.wording import counted, listed, quoted

Row = list[Any]
HEADER_WITHIN = 50  # rows from the top
_SAMPLED_CELLS = 50  # of a column, to tell whether it holds decimals
_DECIMAL = re.compile(r"-?\d*\.\d+")
# How the first cell of a row that is not data may start: see `_is_aside` and `_are_all_data`.
_ASIDE_STARTS = frozenset(["", "#", "`", "\ufeff"])
_ODD_STARTS = _ASIDE_STARTS | {"-", ":"}  # with those of a Markdown rule


class Header(NamedTuple):
    """The row that most likely names a grid's columns."""

    row: int  # its index
    known_names: int  # how many of its cells are usual names, or names from the settings
    width: int  # how many of its cells are not blank

    @property
    def certainty(self) -> tuple[int, int]:
        """A key by which the likelier of two headers is the greater."""
        return self.known_names, self.width


def _count_filled(row: Row) -> int:
    """How many of a row's cells are not blank."""
    return sum(cell is not None and bool(str(cell).strip()) for cell in row)


def _has_number(row: Row) -> bool:
    return any(str(cell).replace(".", "").isdecimal() for cell in row)


def find_header(top: Sequence[Row], file: File) -> Header:
    """Find the header among a grid's first rows, passing over any titles above it."""

    def known(row: Row) -> int:
        names = {str(cell) for cell in row if plain(str(cell)) in file.spoken_for}
        if file.settings.guess:
            names.update(str(cell) for cell in row if is_heading(cell))
        return len(names)

    if not top:
        return Header(row=0, known_names=0, width=0)
    top = top[:HEADER_WITHIN]
    widths = list(map(_count_filled, top))
    # A title such as `Game:, Catan` is narrower than the table; a row of data is not wider.
    wide = [n for n, width in enumerate(widths) if width > 1 and 2 * width > max(widths)]
    named = [n for n, row in enumerate(top) if n <= (wide or [n])[0] + 3 and known(row) > 1]
    named = [n for n in named if n in wide] or named
    # A row of data may hold such words too, below a row that is as wide and could be the header.
    if named and wide and widths[wide[0]] >= widths[named[0]]:
        above, below = top[wide[0]], top[named[0]]
        if not _has_number(above) and (_has_number(below) or known(above)):
            named = wide
    index = (named or wide or [n for n, width in enumerate(widths) if width] or [0])[0]
    return Header(index, known(top[index]), widths[index])


def results_sheet(tops: Mapping[str, Sequence[Row]], noun: str, file: File) -> str:
    """The one sheet or table whose header is that of results; "" if all are empty."""
    filled = [name for name, rows in tops.items() if rows]
    likely = [name for name in filled if find_header(tops[name], file).known_names > 1] or filled
    if len(likely) > 1:
        message = f"the {noun}s {listed(likely)} could each hold the games"
        example = f"{file.faults.name}#{likely[0]}"
        fix = f"Name the {noun} after the file, as in `games: {example}`; list several."
        file.faults.stop(None, None, message, fix)
    if len(filled) > 1:
        file.report.note(f"{file.faults.name}: read only the {noun} {listed(likely)}.")
    return likely[0] if likely else ""


def check_length(rows: int, limit: int, file: File) -> None:
    if rows > limit:
        message = f"is past the limit of {limits.GAMES:,} games or {limits.SEATS:,} seats"
        file.faults.stop(None, None, message, "Rate a part of the games, such as a season.")


def grid_table(
    batches: Iterable[tuple[Sequence[Row], Ints]],
    file: File,
    is_text: bool = False,
    has_titles: bool = True,
) -> list[Table]:
    """Make a table of the rows below the header. The list is empty if there are none.

    Each of `batches` is some rows, and the line of the file that each row is on.
    """
    batches = ((rows, lines) for rows, lines in batches if any(map(_count_filled, rows)))
    if (first := next(batches, None)) is None:
        return []
    first_rows, first_lines = first
    start, known_names, _ = find_header(first_rows if has_titles else [first_rows[0]], file)
    header = first_rows[start]
    if titles := sum(bool(_count_filled(row)) for row in first_rows[:start]):
        rows_above = "the row" if titles == 1 else f"the {titles} rows"
        line = file.faults.where(first_lines[start])
        file.report.note(f"{line} is the header: passed over {rows_above} above it.")
    body = chain([(first_rows[start + 1 :], first_lines[start + 1 :])], batches)
    index_of = column_keys(header)
    tidy = (_tidied(rows, lines, header, file) for rows, lines in body)
    measures: dict[str, list[Any]] = {}
    if is_text:
        load, lines = _text_columns(tidy, index_of, measures, file)
    else:
        load, lines = _columns(tidy, index_of, file)
    if not len(lines) and known_names < 2:
        message = f"holds no games, only {quoted(' '.join(map(str, header)))}"
        file.faults.stop(first_lines[start], None, message, "Check that it is the right file.")
    keys = [
        key
        for key, index in index_of.items()
        if _count_filled([header[index]]) or _count_filled(load(key).values)
    ]
    return [Table(keys, load, lines, measures=measures)] if len(lines) else []


def _columns(
    batches: Iterable[tuple[Sequence[Row], Ints]], index_of: dict[str, int], file: File
) -> tuple[Callable[[str], Cells], Ints]:
    parts, lines = zip(*batches, strict=True)
    rows = list(chain.from_iterable(parts))
    check_length(len(rows), limits.SEATS, file)
    return lambda key: Cells.of(list(map(itemgetter(index_of[key]), rows))), np.concatenate(lines)


def _text_columns(
    batches: Iterable[tuple[Sequence[Row], Ints]],
    index_of: dict[str, int],
    measures: dict[str, list[Any]],
    file: File,
) -> tuple[Callable[[str], Cells], Ints]:
    """Cells are coded as they come, so that the rows of a large file are never all in memory.

    Columns of decimals are slow to code and seldom read, so they are only packed. `measures`
    receives their first cells.
    """

    def load(key: str) -> Cells:
        if key in measures:
            return Cells.of(list(chain.from_iterable(map(msgspec.msgpack.decode, packed[key]))))
        return columns[key]

    packed: dict[str, list[bytes]] = defaultdict(list)
    code_of = {key: defaultdict[Any, int](count().__next__) for key in index_of}
    codes: dict[str, list[Ints]] = {key: [] for key in index_of}
    all_lines: list[Ints] = []
    length = 0
    for rows, lines in batches:
        for key, index in index_of.items():
            if not all_lines:  # the first batch
                sample = list(map(itemgetter(index), rows[:_SAMPLED_CELLS]))
                if _are_decimals(sample):
                    measures[key] = sample
            if key in measures:
                packed[key].append(msgspec.msgpack.encode(list(map(itemgetter(index), rows))))
            else:
                coded = map(code_of[key].__getitem__, map(itemgetter(index), rows))
                codes[key].append(np.fromiter(coded, np.int64, len(rows)))
        all_lines.append(lines)
        length += len(rows)
        check_length(length, limits.SEATS, file)
    coded_keys = index_of.keys() - measures.keys()
    columns = {key: Cells(np.concatenate(codes.pop(key)), [*code_of[key]]) for key in coded_keys}
    return load, np.concatenate(all_lines)


def _are_decimals(sample: list[Any]) -> bool:
    """Whether a column's first cells are all decimals, and mostly differ."""
    mostly_differ = 2 * len(set(sample)) > _SAMPLED_CELLS
    return mostly_differ and all(_DECIMAL.fullmatch(str(cell)) for cell in sample)


def column_keys(header: Row) -> dict[str, int]:
    """Each column's index. The second `Score` is `Score [2]`, and one with no name `column 3`."""
    keys, seen = {}, Counter[str]()
    for index, cell in enumerate(header):
        name = " ".join(str("" if cell is None else cell).split()) or f"column {index + 1}"
        seen[name] += 1
        keys[name if seen[name] == 1 else f"{name} [{seen[name]}]"] = index
    return keys


def _tidied(
    rows: Sequence[Row], lines: Ints, header: Row, file: File
) -> tuple[Sequence[Row], Ints]:
    """Drop blank rows, comments and repeats of the header, and pad short rows to its width."""
    width = len(header)
    if _are_all_data(rows, header):
        return rows, lines
    kept, tidy, asides = [], [], []
    for index, row in enumerate(rows):
        first = str(row[0]).lstrip("\ufeff") if row else ""
        if not any(row) and not _count_filled(row):
            file.blank_lines.add(int(lines[index]))
            continue
        if (first == header[0] and row[1:] == header[1:]) or _is_aside(first, row):
            if _count_filled(row):
                asides.append(lines[index])
            continue
        if len(row) > width and _count_filled(row[width:]):
            message = f"has {len(row)} cells, but the header has {width}"
            fix = "Put quotes around a cell that holds the separator, or name the extra column."
            file.faults.add(lines[index], None, message, fix)
            continue
        kept.append(index)
        tidy.append(row if len(row) >= width else row + [None] * (width - len(row)))
    if asides:
        passed = counted(len(asides), "comment or repeated header", "comments or repeated headers")
        file.report.note(f"{file.faults.where(asides[0])}: passed over {passed}.")
    return tidy, lines[np.array(kept, np.int64)]


def _are_all_data(rows: Sequence[Row], header: Row) -> bool:
    """Whether `_tidied` can keep these rows as they are, judging by widths and first cells alone.

    This is a fast path, to be kept in step with `_tidied` and `_is_aside`: a new kind of row that
    they drop must make this false, or it will be dropped only when an odd row is in its batch.
    """
    if set(map(len, rows)) != {len(header)}:
        return False
    try:
        firsts = set(map(str, set(map(itemgetter(0), rows))))
        starts = map(itemgetter(slice(1)), map(str.lstrip, firsts))
        return firsts.isdisjoint([header[0], "None"]) and _ODD_STARTS.isdisjoint(starts)
    except TypeError:  # a cell that cannot be hashed, such as a list
        return False


def _is_aside(first: str, row: Row) -> bool:
    """Whether a row is only spaces, a comment, or the rule under a Markdown table's header.

    `first` is its first cell. The fast path, `_are_all_data`, must notice the same rows.
    """
    first = first.strip()
    if len(row) > 1 and "---" in str(row[1]) and not "".join(map(str, row)).strip("-: "):
        return True
    if not first:
        return _count_filled(row) == 0
    return first[0] in _ASIDE_STARTS and _count_filled(row) == 1
