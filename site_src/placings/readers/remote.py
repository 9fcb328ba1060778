"""Pulling a URL's games. An API's pages are joined into one file before any game is read."""

import csv
import json
import re
from dataclasses import dataclass, field
from io import StringIO
from itertools import chain, pairwise
from typing import Any
from urllib.parse import urldefrag, urljoin

from placings.errors import PlacingsError, Problem
from placings.readers.file import Faults, File
from placings.readers.formats.frames import PARQUET
from placings.readers.formats.grids import HEADER_WITHIN
from placings.readers.formats.json_text import json_batches
from placings.readers.formats.pgn import TAG
from placings.readers.formats.workbooks import WORKBOOK
from placings.readers.paging import Paging, paging_of, shortfall, unaccounted, with_headers
from placings.readers.vocabulary import is_heading, is_usual
from placings.settings import Settings
from placings.support import limits, urls
from placings.support.files import decode, unpacked
from placings.support.http import download
from placings.support.report import Report
from placings.support.wording import as_yaml, listed

_READINGS = 3  # of pages that keep shifting
_MOST_PAGES = 100_000
_MOST_IDLE_PAGES = 20  # in a row that are empty, or the same as the one before
_ONE_ANSWER = "Use an address that gives all the games at once, or save them to a file."


@dataclass
class _Page:
    body: bytes
    paging: Paging
    kind: str = ""  # JSON, PGN or a table; nothing if the page is empty or was not parsed
    items: list[str] = field(default_factory=list)  # the text of each game or row
    ids: list[str | None] = field(default_factory=list)
    head: str = ""  # a table's text down to its header
    columns: list[str] = field(default_factory=list)
    file: File | None = None


def pull(url: str, settings: Settings, report: Report) -> tuple[bytes, str | None]:
    """All the games at `url` as one file, and the sheet of it that the address names."""
    source = _Source(url, settings)
    for _ in range(_READINGS):
        pages = source.pages()
        if (items := source.steady_items(pages)) is not None:
            break
    else:
        raise source.error("the games keep changing while their pages are read", "Run again.")
    if reason := shortfall([page.paging for page in pages], len(items)):
        fix = "Say how to reach the rest with `next_page`, or use an address that gives them all."
        raise source.error(f"gave only a part of the games: {reason}", fix)
    if unknown := unaccounted([page.paging for page in pages], settings.ignore):
        raise source.doubt(unknown)
    if len(pages) == 1:
        body = pages[0].body
        return body, urls.sheet_of(source.address) if body.startswith(WORKBOOK) else None
    report.note(f"{source.name}: read {len(pages):,} pages as one file.")
    first = next((page for page in pages if page.kind), pages[0])
    if first.kind == "JSON" and len(items) == 1:
        return f"[{items[0]}]".encode(), None
    return (first.head + "".join(items)).encode(), None


class _Source:
    def __init__(self, url: str, settings: Settings) -> None:
        self.url, self.settings, self.name = url, settings, urls.shown(url)
        self.headers = {k: urls.filled_in(text, self.name) for k, text in settings.headers.items()}
        self.address = urls.as_download(urls.filled_in(url, self.name))

    def error(self, message: str, fix: str = _ONE_ANSWER) -> PlacingsError:
        return PlacingsError(Problem(message, self.name, fix=fix))

    def doubt(self, fields: list[str]) -> PlacingsError:
        """The error for an answer that may be only a part of the games.

        It names the fields, and never quotes them: a cursor may be secret.
        """
        message = f"may have given only a part of the games: it also sent {listed(fields, 20)}"
        fix = (
            "If one of those leads to the next page, set `next_page`, as docs/pulling.md shows."
            f" If none leads there and none reports a failure, set `ignore: {as_yaml(fields)}`."
        )
        return self.error(message, fix)

    def pages(self, most: int | None = None) -> list[_Page]:
        pages: list[_Page] = []
        address, is_home, seen, size, idle = self.address, True, set[str](), 0, 0
        first = None  # the first page that holds anything
        while len(pages) < _MOST_PAGES and idle < _MOST_IDLE_PAGES:
            name = f"{self.name} (page {len(pages) + 1})" if pages else self.name
            accepted = (200, 203, 206, 204) if pages else (200, 203, 206)
            body, response = download(address, self.headers if is_home else {}, name, accepted)
            body = unpacked(body, name)
            if pages and response.status_code != 204 and not body.strip():
                raise PlacingsError(
                    Problem("is empty, though it was linked to", name, fix="Run again.")
                )
            if (size := size + len(body)) > limits.BYTES:
                raise limits.too_large(self.name)
            page = _Page(body, with_headers(Paging(0), response.headers, response.status_code))
            if pages or page.paging != Paging(0) or _is_one_object(body):
                _parse(page, first, File(Faults(name), self.settings, Report()))
                page.paging = with_headers(page.paging, response.headers, response.status_code)
            first = first or (page if page.kind else None)
            idle = idle + 1 if pages and page.items in ([], pages[-1].items) else 0
            pages.append(page)
            is_in_the_middle = len(pages) > 1 and page.paging.link
            unknown = unaccounted([pages[0].paging, page.paging], self.settings.ignore)
            if is_in_the_middle and unknown:
                raise self.doubt(unknown)
            if page.paging.link is None or len(pages) == most:
                return pages
            hops = [hop.url for hop in (*response.history, response)]
            is_home = is_home and all(urls.is_same_host(hops[0], hop) for hop in hops)
            here = {urldefrag(one).url for one in (address, *hops)}
            address = self._next(response.url, page.paging.link, is_home)
            if address in here and not page.items:  # where to poll for the games to come
                page.paging.more = None
                return pages
            seen |= here
            if address in seen:
                raise self.error(f"page {len(pages):,} links back to a page that was read")
        raise self.error(f"the pages do not end: gave up after {len(pages):,}")

    def _next(self, here: str, link: str, is_home: bool) -> str:
        try:
            address = urldefrag(urljoin(here, link)).url
            if (self.settings.next_page or "").startswith("?"):
                address = urls.with_query_of(here, address)
            if urls.is_downgrade(here, address):
                raise self.error("the link to its next page goes from https to http")
            if not urls.is_same_host(here, address):
                raise self.error("its next page is on another host")
        except ValueError:
            raise self.error("the link to its next page is not a valid address") from None
        return urls.with_credentials(address, self.address, self.url) if is_home else address

    def steady_items(self, pages: list[_Page]) -> list[str] | None:
        """Each item once; None if the pages shifted so that one may be missing or doubled."""
        items = [item for page in pages for item in page.items]
        if len(pages) == 1:
            return items
        # A count that is no more than its page holds is that page's own.
        totals = [max(page.paging.totals.values(), default=0) for page in pages]
        totals = [
            total for total, page in zip(totals, pages, strict=True) if total > len(page.items)
        ]
        if any(later < earlier for earlier, later in pairwise(totals)):
            return None
        ids, distinct = {id for page in pages for id in page.ids}, list(dict.fromkeys(items))
        if None not in ids and len(ids) == len(distinct):
            return distinct
        # With no id for each, equal items may be a rematch, or one item pushed on by a new one.
        lists = [page.items for page in pages]
        overlaps = [0, *(_overlap(before, after) for before, after in pairwise(lists))]
        if len(set(totals)) > 1 or any(overlaps):
            if self.pages(most=1)[0].items != lists[0]:
                return None
            if any(overlaps) and totals and len(items) > totals[-1]:
                if len(items) - sum(overlaps) != totals[-1]:
                    return None
                return [
                    item
                    for page_items, n in zip(lists, overlaps, strict=True)
                    for item in page_items[n:]
                ]
        return items


def _overlap(before: list[str], after: list[str]) -> int:
    """How many items end one page and also start the next."""
    if not after:
        return 0
    starts = (n for n, item in enumerate(before) if item == after[0])
    return next((len(before) - n for n in starts if before[n:] == after[: len(before) - n]), 0)


def _is_one_object(body: bytes) -> bool:
    """A quick test that spares other files a second parsing."""
    return bool(re.match(rb"(\xef\xbb\xbf)?\s*\{", body)) and not re.search(rb"\}\r?\n\{", body)


def _parse(page: _Page, first: _Page | None, file: File) -> None:
    page.file, faults = file, file.faults
    if page.body.startswith((*WORKBOOK, PARQUET)):
        if page.paging.more or page.paging.totals or first:
            faults.stop(None, None, "is a page in a format that cannot be joined", _ONE_ANSWER)
        return
    text = decode(page.body, faults.name) if page.body else ""
    top = re.sub(r"(\s*(#|//).*+)*+\s*", "", text[:16_384], count=1)
    page.paging = Paging(0)
    if top.startswith("<"):
        fix = "Use the address of the raw file, and check that it needs no signing in."
        faults.stop(None, None, "is a web page (HTML or XML), not a file of games", fix)
    if not top:
        return
    page.kind = "PGN" if re.match(TAG, top) else "JSON" if top[0] in "{[" else "a table"
    if first and page.kind != first.kind:
        faults.stop(None, None, f"is not {first.kind}, as the first page is", _ONE_ANSWER)
    if page.kind == "PGN":
        games = re.split(r'(?<=[^\]\s])\s*\n(?=\[\w+ +")', text.strip())
        page.items = [f"{game}\n\n" for game in games]
    else:
        (_parse_json if page.kind == "JSON" else _parse_table)(page, text, first, file)
    page.paging.items = len(page.items)


def _parse_json(page: _Page, text: str, first: _Page | None, file: File) -> None:
    before = first.file if first else None
    if before and before.format == "JSON Lines" and "\n" not in text.strip():
        text = f"[{text}]"  # or a finishing order would pass for a list of games
    values = list(chain.from_iterable(batch for batch, _ in json_batches(StringIO(text), file)))
    file.faults.stop_if_any()
    page.paging = file.paging or page.paging
    if before and before.paging and not file.paging:
        # Some APIs leave out an empty list. An error in its place must not pass for that.
        envelope = values[0] if len(values) == 1 else None
        if not isinstance(envelope, dict) or not _is_bare(envelope, before.paging.keys):
            file.faults.stop(None, None, "holds no list of games", "Run again.")
        page.paging, values = paging_of(envelope, [], next_page=file.settings.next_page), []
    page.items = [f"{json.dumps(value)}\n" for value in values]
    page.ids = [_id(value, file.settings) for value in values]


def _is_bare(envelope: dict[str, Any], known: frozenset[str]) -> bool:
    return envelope.keys() <= known and not any(envelope.get(key) for key in ("error", "errors"))


def _parse_table(page: _Page, text: str, first: _Page | None, file: File) -> None:
    faults = file.faults
    lines = StringIO(text if text.endswith("\n") else f"{text}\n", newline="").readlines()
    delimiter = max(",\t;|", key=((first.head if first else "") or "".join(lines[:5])).count)
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, texts, start = [], [], 0
    try:
        for row in reader:
            if any(row) and not (row[0].startswith("#") and not any(row[1:])):
                rows.append(row)
                texts.append("".join(lines[start : reader.line_num]))
            start = reader.line_num
    except csv.Error as error:
        faults.stop(start + 1, None, f"broken quoting ({error})", "Close the quote.")
    top = list(enumerate(rows[:HEADER_WITHIN]))
    if first is None:
        header = next((n for n, row in top if sum(map(is_heading, row)) > 1), 0)
        page.columns = rows[header] if rows else []
    else:
        page.columns = first.columns
        header = next((n for n, row in top if len({*row} & {*first.columns} - {""}) > 1), -1)
        if header >= 0:
            differs = rows[header] != first.columns
        else:
            differs = len(rows) > 0 and len(rows[0]) != len(first.columns)
        if differs:
            faults.stop(None, None, "does not have the first page's columns", _ONE_ANSWER)
    page.head, page.items = "".join(texts[: header + 1]), texts[header + 1 :]
    records = (dict(zip(page.columns, row, strict=False)) for row in rows[header + 1 :])
    page.ids = [_id(record, file.settings) for record in records]


def _id(record: Any, settings: Settings) -> str | None:
    if not isinstance(record, dict):
        return None
    mapped = settings.fields.get("id", "")
    keys = [key for key in record if key == mapped or (mapped == "" and is_usual("id", key))]
    values = [record[key] for key in keys if record[key] not in (None, "")]
    return json.dumps(values) if values else None
