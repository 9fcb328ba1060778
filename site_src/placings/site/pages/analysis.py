"""The compare, calibration, balance, strengths and data pages."""

from collections.abc import Iterator
from math import ceil, log10
from typing import NamedTuple

import numpy as np

from placings.board.calibration import FEWEST_GAMES_FOR_A_VERDICT
from placings.board.covariates import STATS
from placings.board.schema import Balance, Effect
from placings.games.slugs import slug
from placings.site.api import SCHEMAS, File
from placings.site.charts.calibration import gap_name, reliability_chart
from placings.site.charts.ratings import RangeAxis
from placings.site.formats import number, signed
from placings.site.pages.context import Pages
from placings.site.pages.strengths import strength_pages

_LEADERS_COMPARED = 14


def analysis_pages(pages: Pages) -> Iterator[File]:
    yield pages.page("data/", "data.html", schemas=list(SCHEMAS))
    if not pages.board.players:
        return
    yield _compare(pages)
    buckets = pages.board.document.calibration
    yield pages.page(
        "calibration/",
        "calibration.html",
        buckets=buckets,
        chart=reliability_chart(buckets),
        gap_name=gap_name,
        fewest_games=FEWEST_GAMES_FOR_A_VERDICT,
    )
    if pages.board.balance:
        yield _balance(pages)
    yield from strength_pages(pages)


def _compare(pages: Pages) -> File:
    board = pages.board
    leaders = pages.facts.active[:_LEADERS_COMPARED]
    indices = np.array([board.rated.index_of[standing.player] for standing in leaders])
    meetings = [
        {meeting.opponent: meeting for meeting in pages.cards.meetings.among(index, indices)}
        for index in indices
    ]
    return pages.page("compare/", "compare.html", leaders=leaders, meetings=meetings)


class EffectTable(NamedTuple):
    """A number's effect is shown for a round number of `units`, so that it is in whole points."""

    balance: Balance
    anchor: str
    effects: list[tuple[str, Effect]]
    axis: RangeAxis
    units: float | None


def _balance(pages: Pages) -> File:
    tables = list(map(_effect_table, sorted(pages.board.balance, key=lambda b: not b.clear)))
    return pages.page("balance/", "balance.html", tables=tables)


def _effect_table(balance: Balance) -> EffectTable:
    name, units = balance.attribute, None
    effects = sorted(balance.effects.items(), key=lambda item: -item[1].effect)
    if name.startswith(STATS):
        units = 1.0
        for _, own in effects:
            reach = max(abs(own.low), abs(own.high))
            units = 1.0 if 20 <= reach < 2000 else 10.0 ** ceil(log10(20 / reach))
            scaled = Effect(units * own.effect, units * own.low, units * own.high, own.seats)
            effects = [(number(units), scaled)]
    ends = [end for _, effect in effects for end in (effect.low, effect.high)]
    axis = RangeAxis(ends + [0] * bool(units), 0, signed)
    return EffectTable(balance, slug(name), effects, axis, units)
