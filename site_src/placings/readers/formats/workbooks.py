"""Spreadsheet files: xlsx, xls and ods."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain
from typing import Any, NamedTuple
from xml.etree import ElementTree

from placings.readers.fields import plain
from placings.readers.file import File
from placings.readers.formats.grids import Row, column_keys, find_header, grid_table, results_sheet
from placings.readers.formats.records import batched
from placings.readers.table import Table
from placings.support import limits
from placings.support.wording import listed

WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FORMULA = re.compile(rb"f(?<=[<:]f)[ />]")  # a literal comes first, which is far quicker to find
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_DAMAGED = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, EOFError, KeyError, ValueError)

_Position = tuple[int, int]  # a row and a column, from 0
_Merge = tuple[_Position, _Position]  # its first and last cells


class _OdsSheet(NamedTuple):
    """What calamine does not tell of a sheet."""

    merges: list[_Merge]
    unsaved: list[_Position]  # formulas with no saved value


def workbook_tables(data: bytes, sheet: str | None, file: File) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            _check_size(data, file)
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        if sheet is not None and sheet not in book.sheet_names:
            fix = f"Name one of {listed(book.sheet_names)}."
            file.faults.stop(None, None, "the workbook has no such sheet", fix)
        ods = _ods_sheets(data)
        sheets = {}
        for name in [sheet] if sheet else book.sheet_names:
            cells = book.get_sheet_by_name(name, load_merged_cells=False)
            sheets[name] = rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
            _fill_merges(rows, ods[name].merges if ods else _excel_merges(book, name, rows, data))
        if name := results_sheet(sheets, "sheet", file):
            unsaved = ods[name].unsaved if ods else _xlsx_unsaved(data, name)
            _refuse_unsaved(unsaved, sheets[name], file)
    except (CalamineError, RuntimeError, *_DAMAGED):
        fix = "Save it again as .xlsx or .csv. A zip archive has to be unpacked first."
        file.faults.stop(None, None, "not a spreadsheet that can be read", fix)
    unread = (one for one in book.sheet_names if one != name and sheets.get(one, True))
    file.report.unpublished.update(unread)
    file.format = f"a spreadsheet (sheet {listed([name])})"
    return grid_table(batched(sheets.get(name, [])), file)


def _fill_merges(rows: list[Row], merges: list[_Merge]) -> None:
    """A cell that is merged down over several rows is in each. Across, it is a title."""
    for (top, left), (bottom, _) in merges:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]


def _refuse_unsaved(unsaved: Iterable[_Position], rows: list[Row], file: File) -> None:
    """A program that writes a formula may not work it out, and calamine then gives a blank."""
    header = find_header(rows, file).row
    keys = list(column_keys(rows[header]))
    ignored = set(map(plain, file.settings.ignore))
    for row, column in unsaved:
        key = keys[column] if column < len(keys) else f"column {column + 1}"
        if row > header and plain(key) not in ignored:
            fix = "Open the file in a spreadsheet program and save it, or `ignore` the column."
            file.faults.stop(row + 1, key, "the cell holds a formula with no saved value", fix)


def _part(data: bytes, name: str) -> bytes:
    """One file of a zipped workbook. Empty if it has none of that name."""
    if not data.startswith(b"PK"):
        return b""
    with zipfile.ZipFile(BytesIO(data)) as archive:
        return archive.read(name) if name in archive.namelist() else b""


def _ods_sheets(data: bytes) -> dict[str, _OdsSheet]:
    """Each sheet by its name. Empty for a workbook in another format."""
    sheets: dict[str, _OdsSheet] = {}
    if not (content := _part(data, "content.xml")):
        return sheets
    sheet, row = _OdsSheet([], []), 0
    for _, element in ElementTree.iterparse(BytesIO(content)):
        if element.tag == f"{_ODS_TABLE}table-row":
            _scan_ods_row(element, row, sheet)
            row += _ods_count(element, "rows-repeated")
            element.clear()
        elif element.tag == f"{_ODS_TABLE}table":
            sheets.setdefault(element.get(f"{_ODS_TABLE}name", ""), sheet)
            sheet, row = _OdsSheet([], []), 0
    return sheets


def _scan_ods_row(cells: ElementTree.Element, row: int, sheet: _OdsSheet) -> None:
    column = 0
    for cell in cells:
        if (height := _ods_count(cell, "rows-spanned")) > 1:
            sheet.merges.append(((row, column), (row + height - 1, column)))
        # LibreOffice saves a result of "" as a paragraph with no type.
        has_value = _ODS_VALUE_TYPE in cell.attrib or cell.find("{*}p") is not None
        if f"{_ODS_TABLE}formula" in cell.attrib and not has_value:
            sheet.unsaved.append((row, column))
        column += _ods_count(cell, "columns-repeated")


def _ods_count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_ODS_TABLE}number-{what}", 1))


def _xlsx_unsaved(data: bytes, name: str) -> Iterator[_Position]:
    """The formulas with no saved value. The binary formats always save one."""
    content = _xlsx_sheet(data, name)
    if not _FORMULA.search(content):
        return
    row = 0
    for _, element in ElementTree.iterparse(BytesIO(content)):
        if not element.tag.endswith("}row"):
            continue
        # A row or cell that does not give its position follows the one before.
        row, column = int(element.get("r", row + 1)), 0
        for cell in element:
            letters = cell.get("r", "").rstrip("0123456789")
            column = _column_number(letters.encode()) if letters else column + 1
            is_text = cell.get("t") in ("str", "inlineStr") and len(cell) > 1  # which may be ""
            if cell.find("{*}f") is not None and not (is_text or cell.findtext("{*}v")):
                yield row - 1, column - 1
        element.clear()


def _xlsx_sheet(data: bytes, name: str) -> bytes:
    """A sheet's XML. Empty for a workbook in another format."""
    if not (workbook := _part(data, "xl/workbook.xml")):
        return b""
    links = ElementTree.fromstring(_part(data, "xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    sheets = ElementTree.fromstring(workbook).iterfind("{*}sheets/{*}sheet")
    sheet = {one.get("name"): one for one in sheets}[name]
    (link_id,) = (value for key, value in sheet.items() if key.endswith("}id"))
    return _part(data, "xl/" + targets[link_id].removeprefix("/").removeprefix("xl/"))


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _excel_merges(book: Any, name: str, rows: list[Row], data: bytes) -> list[_Merge]:
    # Asking for merged cells reads the sheet again, so first see whether there can be any.
    if "" in chain.from_iterable(rows) and _may_have_merges(data):
        return list(book.get_sheet_by_name(name, load_merged_cells=True).merged_cell_ranges)
    return []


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
            if corner and _column_number(corner[1]) * int(corner[2]) > limits.SHEET_CELLS:
                message = f"a sheet is past the limit of {limits.SHEET_CELLS:,} cells"
                file.faults.stop(None, None, message, "Delete stray cells, or save it as CSV.")
