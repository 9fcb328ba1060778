"""Spreadsheet files: xlsx, xls and ods."""

import re
import zipfile
import zlib
from io import BytesIO
from itertools import chain
from typing import Any

from placings.readers.file import File
from placings.readers.formats.grids import Row, grid_table, results_sheet
from placings.readers.formats.records import batched
from placings.readers.table import Table
from placings.support import limits
from placings.support.wording import listed

WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')


def workbook_tables(data: bytes, sheet: str | None, file: File) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            _check_size(data, file)
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        if sheet is not None and sheet not in book.sheet_names:
            fix = f"Name one of {listed(book.sheet_names)}."
            file.faults.stop(None, None, "the workbook has no such sheet", fix)
        sheets = {
            name: _rows(book, name, data) for name in ([sheet] if sheet else book.sheet_names)
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError):
        fix = "Save it again as .xlsx or .csv. A zip archive has to be unpacked first."
        file.faults.stop(None, None, "not a spreadsheet that can be read", fix)
    name = results_sheet(sheets, "sheet", file)
    unread = (one for one in book.sheet_names if one != name and sheets.get(one, True))
    file.report.unpublished.update(unread)
    file.format = f"a spreadsheet (sheet {listed([name])})"
    return grid_table(batched(sheets.get(name, [])), file)


def _rows(book: Any, name: str, data: bytes) -> list[Row]:
    """A cell that is merged down over several rows is in each. Across, it is a title."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows: list[Row] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # Asking for merged cells reads the sheet again, so first see whether there can be any.
    if "" in chain.from_iterable(rows) and _may_have_merges(data):
        merges = book.get_sheet_by_name(name, load_merged_cells=True).merged_cell_ranges
        for (top, left), (bottom, _) in merges:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _may_have_merges(data: bytes) -> bool:
    if not data.startswith(b"PK"):
        return True
    with zipfile.ZipFile(BytesIO(data)) as archive:
        parts = (name for name in archive.namelist() if "worksheets/" in name)
        return any(name.endswith(".bin") or b"mergeCell" in archive.read(name) for name in parts)


def _check_size(data: bytes, file: File) -> None:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limits.BYTES:
            raise limits.too_large(file.faults.name)
        for name in filter(lambda name: "worksheets/" in name, archive.namelist()):
            with archive.open(name) as part:
                corner = _DIMENSION.search(part.read(4096))
            width = sum((c - 64) * 26**n for n, c in enumerate(corner[1][::-1])) if corner else 0
            if corner and width * int(corner[2]) > limits.SHEET_CELLS:
                message = f"a sheet is past the limit of {limits.SHEET_CELLS:,} cells"
                file.faults.stop(None, None, message, "Delete stray cells, or save it as CSV.")
