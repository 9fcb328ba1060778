"""The front page with its charts, and the further pages of a long table."""

from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime, time
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from placings.board.leaders import Leaders, leaders_over_time
from placings.board.schema import Standing
from placings.board.standings import headline
from placings.site.api import File
from placings.site.charts.careers import lineage_chart
from placings.site.charts.leaders import leaders_chart
from placings.site.charts.ranges import RangeAxis
from placings.site.charts.scatter import Mark, frontier, release_chart, value_chart
from placings.site.names import DisplayNames
from placings.site.pages.context import Pages
from placings.site.pages.filters import Filters
from placings.site.pages.paging import (
    INDEX_FILE,
    IndexEntry,
    index_json,
    needs_index,
    player_table_pages,
)
from placings.site.pages.standings import Columns

_PLAYERS_CHARTED = 20
_LATEST_GAMES = 6


class FrontierPlot(NamedTuple):
    """A chart of rating against another figure, such as cost."""

    chart: Markup
    charted: int  # players on the chart


class Progress(NamedTuple):
    """A chart of one player's versions."""

    player: Standing
    chart: Markup


def leaderboard_pages(pages: Pages) -> Iterator[File]:
    players, filters = pages.board.players, Filters(pages)
    leaders = leaders_over_time(pages.board)
    zone, by_elo = pages.board.settings.timezone, pages.facts.by_elo
    shared = {
        "columns": Columns(pages),
        "filters": filters,
        "letters": _name_width(pages, filters),
        "latest": pages.newest_games(_LATEST_GAMES),
        "value": _value_plot(pages),
        "releases": _release_plot(pages),
        "leaders": leaders,
        "leaders_chart": leaders and leaders_chart(leaders, zone, by_elo, pages.name_of),
        "progress": _progress(pages, leaders),
    }
    # With an index, the filter puts rows of several pages in one table, so they share an axis.
    common_axis = _axis(pages, players) if needs_index(players) else None
    for page in player_table_pages(players):
        by_status = groupby(page.rows, lambda standing: standing.status)
        yield pages.page(
            page.name,
            "leaderboard.html",
            tables=[(status, list(rows)) for status, rows in by_status],
            axis=common_axis or _axis(pages, page.rows),
            **page.variables,
            **shared,
        )
    if needs_index(players):
        yield INDEX_FILE, index_json(_index_entry(pages, filters, row) for row in players)


def _index_entry(pages: Pages, filters: Filters, standing: Standing) -> IndexEntry:
    name = standing.player
    words = pages.name_of(name), name, standing.version, filters.byline(name)
    return IndexEntry(words, filters.choices(name))


def _axis(pages: Pages, rows: list[Standing]) -> RangeAxis:
    """The axis on which those rows' ratings and ranges are drawn, or their Elo."""
    active = [row for row in rows if row.status in ("ranked", "provisional")]
    if pages.facts.by_elo:
        return RangeAxis([headline(row, True) for row in active], pages.board.settings.elo.start)
    # A newcomer's vast range may run off the axis; it must not squeeze everyone else's.
    ranked = [row for row in active if row.rank]
    spanned = ranked if len(ranked) > 1 else active
    widths = sorted(row.high - row.low for row in spanned)
    usual_width = widths[len(widths) // 2] if widths else 0
    values = [row.rating for row in active]
    for row in spanned:
        values.append(max(row.low, row.rating - 1.5 * usual_width))
        values.append(min(row.high, row.rating + 1.5 * usual_width))
    return RangeAxis(values, pages.facts.anchor_rating, usual_width=usual_width)


def _name_width(pages: Pages, filters: Filters) -> int:
    """The name column's width in letters. Nine names in ten fit, and much longer ones wrap."""

    def width(standing: Standing) -> int:
        letters = len(pages.name_of(standing.player))
        if standing.player == pages.board.document.run.settings.anchor:
            letters += 8  # for its tag
        if standing.version:
            letters += min(len(standing.version), 16) + 2
        byline_letters = len(filters.byline(standing.player)) * 3 // 4  # in smaller type
        return max(letters, byline_letters)

    widths = sorted(map(width, pages.board.players))
    if not widths:
        return 0
    return min(widths[-1], max(widths[len(widths) * 9 // 10] + 6, 16))


def _progress(pages: Pages, leaders: Leaders | None) -> Progress | None:
    """A chart of one player's versions.

    It is the only player with versions, or the best-placed if the leaders have no chart.
    """
    board, facts = pages.board, pages.facts
    versioned = [
        standing
        for standing in facts.active
        if standing.player in facts.lineages and standing.player in board.with_card
    ]
    if not versioned or (leaders and len(versioned) > 1):
        return None
    if facts.by_elo and facts.shows_elo:  # versions are on another scale than Elo
        return None
    best = versioned[0]
    return Progress(best, lineage_chart(board.versions[best.player], facts.anchor_rating))


def _value_plot(pages: Pages) -> FrontierPlot | None:
    costs = {
        standing.player: standing.cost_per_game
        for standing in pages.facts.ranked
        if standing.cost_per_game is not None
    }
    return _frontier_plot(pages, costs, value_chart) if len(costs) > 1 else None


def _release_plot(pages: Pages) -> FrontierPlot | None:
    dates = {}
    for standing in pages.facts.ranked:
        profile = pages.people.profiles.get(standing.player)
        if profile and profile.released:
            dates[standing.player] = datetime.combine(profile.released, time(), UTC).timestamp()
    return _frontier_plot(pages, dates, release_chart) if len(set(dates.values())) > 1 else None


def _frontier_plot(
    pages: Pages,
    figures: Mapping[str, float],
    draw: Callable[[list[Mark], bool, DisplayNames], Markup],
) -> FrontierPlot:
    """Plots the leaders that have a figure, and everyone on the whole board's frontier."""
    by_elo = pages.facts.by_elo
    marks = [
        Mark(standing, figures[standing.player], headline(standing, by_elo))
        for standing in pages.facts.ranked
        if standing.player in figures
    ]
    charted = {mark.standing.player: mark for mark in marks[:_PLAYERS_CHARTED] + frontier(marks)}
    return FrontierPlot(draw(list(charted.values()), by_elo, pages.name_of), len(charted))
