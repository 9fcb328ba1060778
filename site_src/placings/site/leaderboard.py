"""The landing page, and the further pages of a long table."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil
from typing import Any

from markupsafe import Markup

from placings.board.board import Board
from placings.board.documents import Standing
from placings.board.views import Result
from placings.site.charts.ranges import RangeAxis
from placings.site.charts.value import frontier, value_chart
from placings.site.flat import File
from placings.site.pages import Pages, page_name, pager

PLAYERS_PER_PAGE = 200
FORM_GAMES = 5
_PLAYERS_CHARTED = 20
_LATEST_GAMES = 6


def leaderboard_pages(pages: Pages) -> Iterator[File]:
    board = pages.board
    count = max(1, ceil(len(board.players) / PLAYERS_PER_PAGE))
    shared = {
        "axis": _axis(board, pages.facts.ranked),
        "form": lambda name: form(pages.cards.recent(name, FORM_GAMES), pages.facts.seats[1]),
        "priced": any(standing.cost is not None for standing in board.players),
        "letters": max((len(s.player) + 8 * (s.low == s.high) for s in board.players), default=0),
        "page_count": count,
        "latest": pages.archive[:_LATEST_GAMES],
        "value": _value(pages.facts.ranked),
    }
    for number in range(1, count + 1):
        rows = board.players[(number - 1) * PLAYERS_PER_PAGE :][:PLAYERS_PER_PAGE]
        tables = [(status, list(group)) for status, group in groupby(rows, lambda s: s.status)]
        own = {"tables": tables, "page_number": number, "pager": pager(number, count)}
        yield pages.page(page_name(number), "leaderboard.html", **shared, **own)


def form(newest_first: Sequence[Result], most_seats: int) -> Markup:
    """Oldest first: places, or W, D and L where every game has two seats. A win is bold."""
    marks = []
    for result in reversed(newest_first):
        letter = "D" if result.draw else "W" if result.won else "L"
        mark = letter if result.draw or most_seats == 2 else result.place
        marks.append(f"<b>{mark}</b>" if result.won else f"<i>{mark}</i>")
    return Markup("".join(marks))


def anchor_rating(board: Board) -> float | None:
    settings = board.document.run.settings
    return None if settings.anchor is None else settings.anchor_rating


def _axis(board: Board, ranked: list[Standing]) -> RangeAxis:
    """A newcomer's vast range may run off the axis; it must not squeeze everyone else's."""
    linked = [standing for standing in board.players if standing.group == 0]
    spanned = ranked if len(ranked) > 1 else linked
    widths = sorted(standing.high - standing.low for standing in spanned)
    most = widths[len(widths) // 2] if widths else 0
    ends = [e for s in spanned for e in (max(s.low, s.rating - most), min(s.high, s.rating + most))]
    return RangeAxis(ends + [standing.rating for standing in linked], anchor_rating(board))


def _value(ranked: list[Standing]) -> dict[str, Any] | None:
    """The leaders that have a cost, and the whole board's frontier."""
    priced = [standing for standing in ranked if standing.cost_per_game is not None]
    if len(priced) < 2:
        return None
    best = frontier(priced)
    charted = list(dict.fromkeys(priced[:_PLAYERS_CHARTED] + best))
    return {
        "chart": value_chart(charted),
        "frontier": best,
        "charted": len(charted),
        "priced": len(priced),
    }
