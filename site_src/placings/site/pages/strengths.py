"""Ratings by side, role, map and so on (`ratings_by`): the Strengths pages, and a card's tables."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from placings.board.schema import Standing, Strength
from placings.games.names import slug
from placings.site.api import File
from placings.site.charts.ranges import RangeAxis
from placings.site.pages.context import Pages
from placings.site.pages.paging import (
    INDEX_FILE,
    IndexEntry,
    index_json,
    needs_index,
    player_table_pages,
)

_VALUES_PLOTTED = 4
_VALUES_ON_A_CARD = 8


class Contrast(NamedTuple):
    """The two of a player's values whose ranges are furthest apart."""

    stronger: str
    weaker: str


class Row(NamedTuple):
    """A player on a Strengths page."""

    standing: Standing
    by_value: Mapping[str, Strength]
    contrast: Contrast | None


class CardTable(NamedTuple):
    """A player's ratings by one attribute."""

    attribute: str
    rows: list[tuple[str, Strength]]
    value_count: int  # there may be more values than rows
    contrast: Contrast | None
    axis: RangeAxis


def strength_pages(pages: Pages) -> Iterator[File]:
    """A table for each attribute. The first is at `strengths/`, and the others are below it."""
    folders = {
        attribute: f"strengths/{slug(attribute)}/" if index else "strengths/"
        for index, attribute in enumerate(pages.facts.split_by)
    }
    for attribute in folders:
        yield from _table_pages(pages, attribute, folders)


def card_strengths(standing: Standing) -> list[CardTable]:
    tables = []
    for attribute, by_value in (standing.by or {}).items():
        contrast = _contrast(by_value)
        # Keep the two that contrast, and then the most played.
        values = sorted(by_value, key=lambda value: -by_value[value].games)
        values.sort(key=lambda value: value not in (contrast or ()))
        values = sorted(values[:_VALUES_ON_A_CARD], key=lambda value: -by_value[value].rating)
        rows = [(value, by_value[value]) for value in values]
        ends = [end for _, strength in rows for end in (strength.low, strength.high)]
        axis = RangeAxis(ends, standing.rating)
        tables.append(CardTable(attribute, rows, len(by_value), contrast, axis))
    return tables


def _table_pages(pages: Pages, attribute: str, folders: dict[str, str]) -> Iterator[File]:
    """Inactive players are left out, and so are unlinked ones, who are on other scales."""
    rows = [
        Row(standing, standing.by[attribute], _contrast(standing.by[attribute]))
        for standing in pages.facts.active
        if standing.by and attribute in standing.by
    ]
    games = Counter[str]()
    for row in rows:
        games.update({value: strength.games for value, strength in row.by_value.items()})
    values = sorted(games, key=lambda value: (-games[value], value))
    differing = sum(row.contrast is not None for row in rows)
    # With an index, the filter puts rows of several pages in one table, so they share an axis.
    common_axis = _axis(rows) if needs_index(rows) else None
    for page in player_table_pages(rows):
        yield pages.page(
            folders[attribute] + page.name,
            "strengths.html",
            attribute=attribute,
            folders=folders,
            values=values,
            rows=page.rows,
            differing=differing,
            axis=(common_axis or _axis(page.rows)) if len(values) <= _VALUES_PLOTTED else None,
            **page.variables,
        )
    if needs_index(rows):
        players = [row.standing.player for row in rows]
        entries = (IndexEntry((pages.name_of(player), player), {}) for player in players)
        yield folders[attribute] + INDEX_FILE, index_json(entries)


def _contrast(by_value: Mapping[str, Strength]) -> Contrast | None:
    """A value at which a player is clearly stronger than at another; None if all ranges overlap."""
    stronger = max(by_value, key=lambda value: by_value[value].low)
    weaker = min(by_value, key=lambda value: by_value[value].high)
    # Compared as they are printed, so that a reader sees the gap.
    are_apart = round(by_value[stronger].low) > round(by_value[weaker].high)
    return Contrast(stronger, weaker) if are_apart else None


def _axis(rows: list[Row]) -> RangeAxis:
    """It spans every rating, and the ranked players' ranges. A newcomer's may run off it."""
    values = [strength.rating for row in rows for strength in row.by_value.values()]
    for row in [row for row in rows if row.standing.rank] or rows:
        for strength in row.by_value.values():
            values += [strength.low, strength.high]
    return RangeAxis(values, None)
