"""`ratings_by`: the table of players by values, and a card's own ratings."""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import ceil
from typing import NamedTuple

from markupsafe import Markup

from placings.board.schema import Standing, Strength
from placings.games.names import slug
from placings.site.api import File
from placings.site.charts.ratings import RangeAxis
from placings.site.formats import MISSING, number, points
from placings.site.pages.context import Pages, page_name, pager
from placings.site.pages.leaderboard import PLAYERS_PER_PAGE
from placings.site.pages.long_tables import INDEX, is_indexed, row_index

_VALUES_PLOTTED = 4
_VALUES_ON_A_CARD = 8


class Contrast(NamedTuple):
    """The two of a player's values whose ranges are furthest apart."""

    stronger: str
    weaker: str


class Row(NamedTuple):
    standing: Standing
    by: Mapping[str, Strength]
    contrast: Contrast | None

    def strengths(self, values: list[str]) -> list[Strength | None]:
        return list(map(self.by.get, values))

    def cells(self, values: list[str]) -> Markup:
        return Markup("".join(map(self._cell, values)))

    def _cell(self, value: str) -> str:
        if (own := self.by.get(value)) is None:
            return f'<td class="n still">{MISSING}</td>'
        mark = ""
        if self.contrast and value in self.contrast:
            mark = "stronger" if value == self.contrast.stronger else "weaker"
        unit = "game" if own.games == 1 else "games"
        return (
            f'<td class="{f"n {mark}".strip()}" data-v="{own.rating}">'
            f"<b>{points(own.rating)}</b> "
            + f'<span class="sr">clearly {mark}</span> '
            * bool(mark)
            + f"<small>{points(own.low)} to {points(own.high)}</small> "
            f"<small>{number(own.games)} {unit}</small></td>"
        )


class CardTable(NamedTuple):
    attribute: str
    rows: list[tuple[str, Strength]]
    values: int
    contrast: Contrast | None
    axis: RangeAxis


def strength_pages(pages: Pages) -> Iterator[File]:
    """A table for each attribute. The first is at `strengths/`."""
    names = pages.facts.split_by
    folders = {name: "strengths/" + f"{slug(name)}/" * (name != names[0]) for name in names}
    for name in names:
        yield from _table_pages(pages, name, folders)


def card_strengths(standing: Standing) -> list[CardTable]:
    tables = []
    for name, by in (standing.by or {}).items():
        contrast = _contrast(by)
        rows = sorted(by.items(), key=lambda row: (row[0] not in (contrast or ()), -row[1].games))
        rows = sorted(rows[:_VALUES_ON_A_CARD], key=lambda row: -row[1].rating)
        ends = [end for _, own in rows for end in (own.low, own.high)]
        tables.append(CardTable(name, rows, len(by), contrast, RangeAxis(ends, standing.rating)))
    return tables


def _table_pages(pages: Pages, name: str, folders: dict[str, str]) -> Iterator[File]:
    """Inactive players are left out, and so are unlinked ones, who are on other scales."""
    own = ((s, s.by[name]) for s in pages.facts.active if s.by and name in s.by)
    rows = [Row(standing, by, _contrast(by)) for standing, by in own]
    played = Counter[str]()
    for row in rows:
        played.update({value: strength.games for value, strength in row.by.items()})
    values = sorted(played, key=lambda value: (-played[value], value))
    count = ceil(len(rows) / PLAYERS_PER_PAGE)
    differing, compared = [row for row in rows if row.contrast], sum(len(r.by) > 1 for r in rows)
    indexed, is_plotted = is_indexed(len(rows)), len(values) <= _VALUES_PLOTTED
    common_axis = _axis(rows) if indexed and is_plotted else None

    def page(address: str, shown: list[Row], page_number: int | None) -> File:
        return pages.page(
            folders[name] + address,
            "strengths.html",
            attribute=name,
            folders=folders,
            values=values,
            rows=shown,
            differing=differing,
            compared=compared,
            axis=(common_axis or _axis(shown)) if is_plotted else None,
            row_index=INDEX if indexed else None,
            page_number=page_number,
            pager=pager(page_number, count) if page_number else [],
        )

    for index in range(count):
        shown = rows[index * PLAYERS_PER_PAGE : (index + 1) * PLAYERS_PER_PAGE]
        yield page(page_name(index + 1), shown, index + 1)
    if indexed:
        name_of, players = pages.people.names(pages.board), [row.standing.player for row in rows]
        stops = range(PLAYERS_PER_PAGE, len(rows) + PLAYERS_PER_PAGE, PLAYERS_PER_PAGE)
        yield folders[name] + INDEX, row_index([((name_of(p), p), {}) for p in players], stops)
    elif count > 1:
        yield page("all.html", rows, None)


def _contrast(by: Mapping[str, Strength]) -> Contrast | None:
    """None if all the ranges overlap."""
    stronger, weaker = max(by, key=lambda v: by[v].low), min(by, key=lambda v: by[v].high)
    # As they are printed, so that a reader sees the gap.
    return Contrast(stronger, weaker) if round(by[stronger].low) > round(by[weaker].high) else None


def _axis(rows: list[Row]) -> RangeAxis:
    """A newcomer's vast range may run off the axis."""
    ranked = [row for row in rows if row.standing.rank] or rows
    ends = [end for row in ranked for own in row.by.values() for end in (own.low, own.high)]
    return RangeAxis(ends + [own.rating for row in rows for own in row.by.values()], None)
