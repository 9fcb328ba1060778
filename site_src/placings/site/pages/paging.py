"""Long tables, split over several pages."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

Row = TypeVar("Row")

PLAYERS_PER_PAGE = 40  # keeps a usual front page, with its charts and styles, under 100 KB
# To sort or filter a whole table, a browser loads `all.html`. Past this many rows that page would
# be too heavy, so the table gets an index file instead.
MOST_ON_ONE_PAGE = 10_000
INDEX_FILE = "rows.json"


class TablePage(NamedTuple, Generic[Row]):
    name: str  # its address within the table's folder
    rows: list[Row]
    variables: dict[str, Any]  # for its template


class IndexEntry(NamedTuple):
    """What the filter needs to find one row."""

    words: Iterable[str | None]
    choices: Mapping[str, str]  # by menu, the value that picks the row


def split_into_pages(rows: list[Row], per_page: int) -> Iterator[TablePage[Row]]:
    """The numbered pages of a table. An empty table still has its first page."""
    starts = range(0, max(len(rows), 1), per_page)
    for number, start in enumerate(starts, 1):
        variables = {"page_number": number, "pager": _pager(number, len(starts))}
        yield TablePage(_page_name(number), rows[start : start + per_page], variables)


def player_table_pages(rows: list[Row]) -> Iterator[TablePage[Row]]:
    """The numbered pages of a table of players, and then `all.html` if it has one."""
    index_file = INDEX_FILE if needs_index(rows) else None
    for page in split_into_pages(rows, PLAYERS_PER_PAGE):
        yield page._replace(variables={**page.variables, "row_index": index_file})
    if len(rows) > PLAYERS_PER_PAGE and not index_file:
        yield TablePage("all.html", rows, {"page_number": None, "pager": [], "row_index": None})


def needs_index(rows: Sequence[object]) -> bool:
    return len(rows) > MOST_ON_ONE_PAGE


def index_json(entries: Iterable[IndexEntry]) -> bytes:
    """A list of rows for each page. A row is its words, one to a line, and then any choices."""
    rows: list[list[object]] = []
    for words, choices in entries:
        text = "\n".join(dict.fromkeys(filter(None, words)))
        rows.append([text, choices] if choices else [text])
    return msgspec.json.encode([page.rows for page in split_into_pages(rows, PLAYERS_PER_PAGE)])


def _page_name(number: int) -> str:
    """A table's pages share a folder, so that one page's links are right on any other."""
    return "" if number == 1 else f"page-{number}.html"


def _pager(current: int, count: int) -> list[tuple[int | None, str]]:
    """The first, last and nearby pages with their links, and None where some are skipped."""
    if count == 1:
        return []
    links: list[tuple[int | None, str]] = []
    nearby = range(max(1, current - 2), min(count, current + 2) + 1)
    for before, number in pairwise([0, *sorted({1, *nearby, count})]):
        if number > before + 1:
            links.append((None, ""))
        links.append((number, _page_name(number) or "./"))
    return links
