"""CSV and its kin: cells parted by commas, semicolons, tabs or bars."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice
from typing import TextIO

import numpy as np

from placings.readers.file import File
from placings.readers.formats.grids import HEADER_WITHIN, Row, find_header, grid_table
from placings.readers.table import AT_ONCE, Table
from placings.support import limits
from placings.support.arrays import Ints, offsets_of
from placings.support.wording import counted

_NAMES = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "text with bars"}
_LINE_BREAK = re.compile(r"\r\n?|\n")


def delimited_tables(text: TextIO, ends_mid_line: bool, file: File) -> list[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))
    top = text.read(64 * 1024)
    text.seek(0)
    marks = [mark for mark in _NAMES if mark in top] or [","]
    delimiter = max(marks, key=lambda mark: find_header(_top_rows(top, mark), file).certainty)
    file.format, file.prefers_comma = _NAMES[delimiter], delimiter == ";"
    return grid_table(_batches(text, delimiter, ends_mid_line, file), file, is_text=True)


def _top_rows(top: str, delimiter: str) -> list[Row]:
    reader = csv.reader(StringIO(top, newline=""), delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):
        return list(islice(reader, HEADER_WITHIN))
    return []


def _batches(
    text: TextIO, delimiter: str, ends_mid_line: bool, file: File
) -> Iterator[tuple[list[Row], Ints]]:
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
    widths: list[int] = []
    while True:
        first = reader.line_num + 1
        rows: list[Row] = []
        try:
            rows.extend(islice(reader, AT_ONCE))
        except csv.Error as error:
            message, fix = f"broken quoting ({error})", 'Close the quote; write "" for one inside.'
            if "limit" in str(error):
                message = f"a cell is past the limit of {limits.LINE:,} characters"
            file.faults.stop(_starts(rows, first)[-1], None, message, fix)
        if not rows:
            break
        widths = [*widths, *map(len, rows[-3:])][-3:]
        if reader.line_num + 1 - first == len(rows):
            yield rows, np.arange(first, first + len(rows))
        else:
            starts = _starts(rows, first)
            _refuse_swallowed_rows(rows, starts, delimiter, file)
            yield rows, starts[:-1]
    if ends_mid_line and len(widths) > 1 and widths[-1] < min(widths[:-1]):
        fix = "Get the whole file. If the row is whole, end it with a line break."
        file.faults.add(reader.line_num, None, "the last row is incomplete", fix)


def _refuse_swallowed_rows(rows: list[Row], starts: Ints, delimiter: str, file: File) -> None:
    """Two stray quotes make one cell of all the rows between them."""
    seen = {cell for row in rows for cell in row if cell}
    for index in np.flatnonzero(np.diff(starts) > 1).tolist():
        for cell in rows[index]:
            inner = [line.split(delimiter) for line in _LINE_BREAK.split(cell)[1:] if line]
            whole = [row for row in inner if len(row) == len(rows[index]) > 1]
            # The closing quote cuts the last of them short.
            if inner and len(whole) >= len(inner) - 1 and any(seen & set(row) for row in whole):
                message = f"a quoted cell runs on over {counted(len(inner), 'line')} of other rows"
                fix = 'Remove the stray quote, or write "" for one inside a quoted cell.'
                file.faults.stop(starts[index], None, message, fix)


def _starts(rows: list[Row], first: int) -> Ints:
    """The line of each row and of the next one, where cells may hold line breaks."""
    return first + offsets_of([1 + len(_LINE_BREAK.findall(",".join(row))) for row in rows])
