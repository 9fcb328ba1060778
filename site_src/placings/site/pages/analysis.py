"""The compare, calibration, balance, strengths, data and share pages."""

from collections.abc import Iterator
from math import ceil, log10
from typing import NamedTuple

import numpy as np

from placings.board.covariates import STATS
from placings.board.effects import Finding
from placings.board.forecasts import FEWEST_GAMES_FOR_A_VERDICT
from placings.board.schema import Effect
from placings.games.names import slug
from placings.site.api import SCHEMAS, File
from placings.site.charts.calibration import gap_name, reliability_chart
from placings.site.charts.ratings import RangeAxis
from placings.site.formats import number, signed
from placings.site.pages.context import Pages
from placings.site.pages.strengths import strength_pages
from placings.support.wording import as_yaml

_LEADERS_COMPARED = 14


def analysis_pages(pages: Pages) -> Iterator[File]:
    yield pages.page("data/", "data.html", schemas=list(SCHEMAS))
    yield pages.page("share/", "share.html")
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
    return pages.page(
        "compare/", "compare.html", leaders=leaders, meetings=meetings, models=pages.models
    )


class EffectTable(NamedTuple):
    balance: Finding
    effects: list[tuple[str, Effect]]
    axis: RangeAxis


def _balance(pages: Pages) -> File:
    balances = sorted(pages.board.balance, key=lambda balance: not balance.clear)
    units = {own.attribute: _units(own) for own in balances if own.attribute.startswith(STATS)}
    tables = [_effect_table(balance, units.get(balance.attribute)) for balance in balances]
    return pages.page(
        "balance/",
        "balance.html",
        tables=tables,
        units_of=units,
        slug=slug,
        as_yaml=as_yaml,
    )


def _units(balance: Finding) -> float:
    """A round amount of a number, whose effect is in whole points."""
    reach = max(
        (abs(e) for own in balance.effects.values() for e in (own.low, own.high)), default=20
    )
    return 1.0 if 20 <= reach < 2000 else 10.0 ** ceil(log10(20 / reach))


def _effect_table(balance: Finding, units: float | None) -> EffectTable:
    effects = [(value, balance.effects[value]) for group in balance.groups for value in group]
    if units:
        effects = [
            (
                number(units),
                Effect(units * own.effect, units * own.low, units * own.high, own.seats),
            )
            for _, own in effects
        ]
    ends = [end for _, effect in effects for end in (effect.low, effect.high)]
    return EffectTable(balance, effects, RangeAxis(ends + [0] * bool(units), 0, _range_end))


def _range_end(value: float) -> str:
    """An end just short of zero must not read as zero: the verdict turns on it."""
    return f"{value:+.1g}".replace("-", "−") if 0 < abs(value) <= 0.5 else signed(value)
