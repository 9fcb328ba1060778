"""What lets a browser sort and filter a table that runs over several pages."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import msgspec

MOST_ON_ONE_PAGE = 10_000  # rows; a longer table has an index in place of `all.html`
INDEX = "rows.json"

Entry = tuple[Iterable[str | None], Mapping[str, str]]


def is_indexed(rows: int) -> bool:
    return rows > MOST_ON_ONE_PAGE


def row_index(entries: Sequence[Entry], stops: Iterable[int]) -> bytes:
    """By page, each row's words, a line each, and then its choices in the menus if it has any."""
    rows = [
        ["\n".join(dict.fromkeys(filter(None, words))), *([marks] if marks else [])]
        for words, marks in entries
    ]
    return msgspec.json.encode([rows[start:stop] for start, stop in pairwise([0, *stops])])
