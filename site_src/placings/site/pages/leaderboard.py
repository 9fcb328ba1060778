"""The landing page, and the further pages of a long table."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from math import ceil
from typing import Any

from markupsafe import Markup

from placings.board.board import Board
from placings.board.leaders import leaders_over_time
from placings.board.schema import Result, Standing
from placings.site.api import File
from placings.site.charts.careers import lineage_chart
from placings.site.charts.costs import frontier, value_chart
from placings.site.charts.leaders import leaders_chart
from placings.site.charts.ratings import RangeAxis
from placings.site.formats import money_column
from placings.site.pages.context import Pages, page_name, pager

PLAYERS_PER_PAGE = 200
FORM_GAMES = 5
_PLAYERS_CHARTED = 20
_LATEST_GAMES = 6


def leaderboard_pages(pages: Pages) -> Iterator[File]:
    players = pages.board.players
    count = max(1, ceil(len(players) / PLAYERS_PER_PAGE))
    costs = money_column([standing.cost_per_game for standing in players])
    priced = any(standing.cost is not None for standing in players)
    shared = {
        "form": cache(lambda name: form(pages.cards.recent(name, FORM_GAMES), pages.facts.duels)),
        "costs": dict(zip(pages.board.standing_of, costs, strict=True)) if priced else None,
        "models": pages.models,
        "letters": _name_width(pages),
        "latest": pages.archive[:_LATEST_GAMES],
        "value": _value(pages.facts.ranked),
        **_over_time(pages),
    }

    def page(address: str, rows: list[Standing], number: int | None) -> File:
        return pages.page(
            address,
            "leaderboard.html",
            tables=[(status, list(group)) for status, group in groupby(rows, lambda s: s.status)],
            axis=_axis(pages.board, rows),
            page_number=number,
            pager=pager(number, count) if number else [],
            **shared,
        )

    for number in range(1, count + 1):
        rows = players[(number - 1) * PLAYERS_PER_PAGE : number * PLAYERS_PER_PAGE]
        yield page(page_name(number), rows, number)
    if count > 1:
        yield page("all.html", players, None)


def form(newest_first: Sequence[Result], duels: bool) -> Markup:
    """Oldest first: places, or W, D and L on a board of duels. A win is bold."""
    marks = []
    for result in reversed(newest_first):
        letter = "D" if result.draw else "W" if result.won else "L"
        mark = letter if result.draw or duels else result.place
        marks.append(f"<b>{mark}</b>" if result.won else f"<i>{mark}</i>")
    return Markup("".join(marks))


def anchor_rating(board: Board) -> float | None:
    settings = board.document.run.settings
    return None if settings.anchor is None else settings.anchor_rating


def _axis(board: Board, rows: list[Standing]) -> RangeAxis:
    """A newcomer's vast range may run off the axis; it must not squeeze everyone else's."""
    linked = [standing for standing in rows if standing.status in ("ranked", "provisional")]
    ranked = [standing for standing in linked if standing.rank]
    spanned = ranked if len(ranked) > 1 else linked
    widths = sorted(standing.high - standing.low for standing in spanned)
    usual = widths[len(widths) // 2] if widths else 0
    reach = 1.5 * usual
    ends = [
        e for s in spanned for e in (max(s.low, s.rating - reach), min(s.high, s.rating + reach))
    ]
    return RangeAxis(ends + [s.rating for s in linked], anchor_rating(board), usual_width=usual)


def _name_width(pages: Pages) -> int:
    """The name column's width in characters. Unusually long names wrap."""

    def tags(standing: Standing) -> int:
        is_anchor = standing.player == pages.board.document.run.settings.anchor
        return 8 * is_anchor + (min(len(standing.version), 16) + 2 if standing.version else 0)

    lengths = sorted(
        max(len(s.player) + tags(s), len(pages.models.get(s.player, "")) * 3 // 4)
        for s in pages.board.players
    )
    return min(lengths[-1], lengths[len(lengths) * 9 // 10] + 6) if lengths else 0


def _over_time(pages: Pages) -> dict[str, Any]:
    """The leaders' chart, and a progress curve if one lineage is all the history there is."""
    board, leaders = pages.board, leaders_over_time(pages.board)
    names = [s.player for s in pages.facts.active if s.player in pages.facts.lineages]
    progress = None
    if names and (len(names) == 1 or not leaders):
        chart = lineage_chart(board.versions[names[0]], anchor_rating(board))
        progress = {"player": board.standing_of[names[0]], "chart": chart}
    return {
        "leaders": leaders,
        "leaders_chart": leaders and leaders_chart(leaders, board.settings.timezone),
        "progress": progress,
    }


def _value(ranked: list[Standing]) -> dict[str, Any] | None:
    """The leaders that have a cost, and the whole board's frontier."""
    priced = [standing for standing in ranked if standing.cost_per_game is not None]
    if len(priced) < 2:
        return None
    best = frontier(priced)
    charted = list({s.player: s for s in priced[:_PLAYERS_CHARTED] + best}.values())
    return {
        "chart": value_chart(charted),
        "frontier": best,
        "charted": len(charted),
        "priced": len(priced),
    }
