"""The landing page, and the further pages of a long table."""

from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime, time
from functools import cache
from itertools import accumulate, groupby, pairwise
from typing import Any

from markupsafe import Markup

from placings.board.board import Board
from placings.board.doubt import doubt
from placings.board.leaders import leaders_over_time
from placings.board.schema import Standing
from placings.board.standings import headline
from placings.site.api import File
from placings.site.avatars import emblem
from placings.site.charts.careers import lineage_chart
from placings.site.charts.frontiers import Mark, frontier, release_chart, value_chart
from placings.site.charts.leaders import leaders_chart
from placings.site.charts.ratings import RangeAxis
from placings.site.formats import money_column
from placings.site.names import IN_A_TABLE, DisplayNames
from placings.site.pages.columns import FORM_GAMES, Columns, form
from placings.site.pages.context import Listed, Pages, page_name, pager
from placings.site.pages.filters import Filters
from placings.site.pages.long_tables import INDEX, is_indexed, row_index

PLAYERS_PER_PAGE = 200
_PLAYERS_CHARTED = 20
_LATEST_GAMES = 6
# In bytes: the landing page with its styles and script, and what those and its frame take of it.
_LANDING, _FRAME = 100_000, 40_000
# The markup around the words: of a row with its range drawn or not, and of a game in a list.
_DRAWN_ROW, _PLAIN_ROW, _LISTED_GAME, _LISTED_SEAT = 375, 240, 300, 59


def leaderboard_pages(pages: Pages) -> Iterator[File]:
    board, players, facts = pages.board, pages.board.players, pages.facts
    costs = {s.player: s.cost_per_game for s in facts.ranked if s.cost_per_game is not None}
    filters = Filters(pages)
    shared = {
        "columns": Columns(pages),
        "filters": filters,
        "doubt": doubt(facts),
        "has_rank_ranges": any(s.rank_low != s.rank_high for s in facts.ranked),
        "letters": _name_width(pages, filters),
        "latest": pages.archive[:_LATEST_GAMES],
        "value": _against(pages, costs, value_chart) if len(costs) > 1 else None,
        "releases": _releases(pages),
        **_over_time(pages),
        **_for_own_tables(pages),
    }

    def axes(rows: list[Standing]) -> dict[str, RangeAxis | None]:
        elo_axis = _elo_axis(board, rows) if facts.by_elo else None
        return {"axis": _axis(board, rows), "elo_axis": elo_axis}

    # The filter of an indexed board puts rows of several pages in one table.
    common_axes = axes(players) if (indexed := is_indexed(len(players))) else None

    def page(address: str, rows: list[Standing], number: int | None) -> File:
        return pages.page(
            address,
            "leaderboard.html",
            tables=[(status, list(group)) for status, group in groupby(rows, lambda s: s.status)],
            page_number=number,
            row_index=INDEX if indexed else None,
            pager=pager(number, len(stops)) if number else [],
            **(common_axes or axes(rows)),
            **shared,
        )

    stops = [*range(_landing_rows(pages, shared), len(players), PLAYERS_PER_PAGE), len(players)]
    for number, (start, stop) in enumerate(pairwise([0, *stops]), 1):
        yield page(page_name(number), players[start:stop], number)
    if indexed:
        name_of = pages.people.names(board)
        words = ((name_of(s.player), s.player, s.version, filters.words(s.player)) for s in players)
        choices = map(filters.choices, board.standing_of)
        yield INDEX, row_index(list(zip(words, choices, strict=True)), stops)
    elif len(stops) > 1:
        yield page("all.html", players, None)


def anchor_rating(board: Board) -> float | None:
    settings = board.document.run.settings
    return None if settings.anchor is None else settings.anchor_rating


def _landing_rows(pages: Pages, shared: Mapping[str, Any]) -> int:
    """All that fit, or a round number of them.

    Sizes are worked out rather than measured, since `verify` must arrive at the same page without
    the arena's pictures and styles.
    """
    name_of = pages.people.names(pages.board)
    charts = (shared[name] for name in ("value", "releases", "progress"))
    rest = [
        shared["leaders_chart"] or "",
        *(chart["chart"] for chart in charts if chart),
        shared["filters"].menus,
        pages.board.settings.description * 3,
        *(f'<a href="boards/{own.name}/">{own.name}</a>' for own in pages.board.settings.boards),
    ]

    def size(row: Standing) -> int:
        name, filters = row.player, shared["filters"]
        texts = {name, name_of(name), name_of(name, IN_A_TABLE)}
        own = [emblem(name), shared["columns"].cells[name], filters.marks(name), filters.line(name)]
        version = f'<bdi class="version">{row.version}</bdi>' if row.version else ""
        markup = (
            _DRAWN_ROW
            if row.status in ("ranked", "provisional") or pages.facts.by_elo
            else _PLAIN_ROW
        )
        return markup + len("".join([*own, *texts, row.slug, version]).encode())

    room = _LANDING - _FRAME - len("".join(rest).encode()) - sum(map(_listed, shared["latest"]))
    sizes = accumulate(map(size, pages.board.players[:PLAYERS_PER_PAGE]))
    fit = sum(total <= room for total in sizes)
    if fit == len(pages.board.players):
        return fit
    return min(max(10, fit - fit % 10), PLAYERS_PER_PAGE)


def _listed(game: Listed) -> int:
    """Roughly its size in a list."""
    players = [name for side in game.sides for name in side.players[:7]]
    players = players or [finish.player for finish in game.order]
    return _LISTED_GAME + sum(
        _LISTED_SEAT + len(game.name_of.html(name).encode()) for name in players
    )


def _for_own_tables(pages: Pages) -> dict[str, Any]:
    """For an arena whose own `parts/standings.html` writes each cell itself."""
    players = pages.board.players
    costs = money_column([standing.cost_per_game for standing in players])
    priced = any(standing.cost is not None for standing in players)
    return {
        "form": cache(lambda name: form(pages.cards.recent(name, FORM_GAMES), pages.facts.duels)),
        "costs": dict(zip(pages.board.standing_of, costs, strict=True)) if priced else None,
        "models": pages.models,
    }


def _elo_axis(board: Board, rows: list[Standing]) -> RangeAxis:
    linked = (standing for standing in rows if standing.status in ("ranked", "provisional"))
    return RangeAxis([headline(s, True) for s in linked], board.settings.elo.start)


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


def _name_width(pages: Pages, filters: Filters) -> int:
    """The name column's width in characters. Unusually long names wrap."""
    name_of = pages.people.names(pages.board)

    def tags(standing: Standing) -> int:
        is_anchor = standing.player == pages.board.document.run.settings.anchor
        return 8 * is_anchor + (min(len(standing.version), 16) + 2 if standing.version else 0)

    lengths = sorted(
        max(len(name_of(s.player)) + tags(s), len(filters.words(s.player)) * 3 // 4)
        for s in pages.board.players
    )
    return min(lengths[-1], max(lengths[len(lengths) * 9 // 10] + 6, 16)) if lengths else 0


def _over_time(pages: Pages) -> dict[str, Any]:
    """The leaders' chart, and a progress curve if one lineage is all the history there is."""
    board, leaders = pages.board, leaders_over_time(pages.board)
    names = [s.player for s in pages.facts.active if s.player in pages.facts.lineages]
    names = [name for name in names if name in board.with_card]
    progress, by_elo, zone = None, pages.facts.by_elo, board.settings.timezone
    if names and not (by_elo and pages.facts.shows_elo) and (len(names) == 1 or not leaders):
        chart = lineage_chart(board.versions[names[0]], anchor_rating(board))
        progress = {"player": board.standing_of[names[0]], "chart": chart}
    return {
        "leaders": leaders,
        "leaders_chart": leaders
        and leaders_chart(leaders, zone, by_elo, pages.people.names(board)),
        "progress": progress,
    }


def _releases(pages: Pages) -> dict[str, Any] | None:
    profiles = ((s.player, pages.people.profiles.get(s.player)) for s in pages.facts.ranked)
    dates = {
        name: datetime.combine(profile.released, time(), UTC).timestamp()
        for name, profile in profiles
        if profile and profile.released
    }
    return _against(pages, dates, release_chart) if len(set(dates.values())) > 1 else None


def _against(
    pages: Pages,
    figures: Mapping[str, float],
    draw: Callable[[list[Mark], bool, DisplayNames], Markup],
) -> dict[str, Any]:
    """A chart of the leaders that have a figure, and of the whole board's frontier."""
    ranked, by_elo = pages.facts.ranked, pages.facts.by_elo
    marks = [Mark(s, figures[s.player], headline(s, by_elo)) for s in ranked if s.player in figures]
    best = frontier(marks)
    charted = list({m.standing.player: m for m in marks[:_PLAYERS_CHARTED] + best}.values())
    return {
        "chart": draw(charted, by_elo, pages.people.names(pages.board)),
        "frontier": [mark.standing for mark in best],
        "charted": len(charted),
        "priced": len(marks),
        "missing": [standing for standing in ranked if standing.player not in figures],
    }
