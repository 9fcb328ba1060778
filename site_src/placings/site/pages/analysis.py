"""The compare, calibration, balance, strengths, data and share pages."""

from collections.abc import Iterator
from math import ceil, log10
from typing import NamedTuple

import numpy as np

from placings.board.covariates import STATS
from placings.board.effects import Finding
from placings.board.forecasts import FEWEST_GAMES_FOR_A_VERDICT
from placings.board.schema import Effect
from placings.site.api import SCHEMAS, File
from placings.site.charts.ranges import RangeAxis
from placings.site.charts.scatter import gap_name, reliability_chart
from placings.site.formats import number, signed
from placings.site.pages.context import Pages
from placings.site.pages.strengths import strength_pages
from placings.support.latex import latex

_LEADERS_COMPARED = 14


class EffectTable(NamedTuple):
    """One attribute on the Balance page."""

    finding: Finding
    rows: list[tuple[str, Effect]]
    units: float | None  # for a number, the amount whose effect is shown
    axis: RangeAxis


def analysis_pages(pages: Pages) -> Iterator[File]:
    yield pages.page("data/", "data.html", schemas=list(SCHEMAS), latex=latex)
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


def _balance(pages: Pages) -> File:
    clear_first = sorted(pages.board.balance, key=lambda finding: not finding.clear)
    return pages.page("balance/", "balance.html", tables=list(map(_effect_table, clear_first)))


def _effect_table(finding: Finding) -> EffectTable:
    rows = [(value, finding.effects[value]) for group in finding.groups for value in group]
    ends, units = [], None
    if rows and finding.attribute.startswith(STATS):
        ((_, per_unit),) = rows
        units = _round_amount(per_unit)
        effect, low, high = units * per_unit.effect, units * per_unit.low, units * per_unit.high
        rows = [(f"Each extra {number(units)}", Effect(effect, low, high, per_unit.seats))]
        ends.append(0.0)
    ends += [end for _, row in rows for end in (row.low, row.high)]
    return EffectTable(finding, rows, units, RangeAxis(ends, 0, _range_end))


def _round_amount(per_unit: Effect) -> float:
    """A power of ten of a number's units, whose effect reaches tens of points."""
    reach = max(abs(per_unit.low), abs(per_unit.high))
    return 1.0 if 20 <= reach < 2000 else 10.0 ** ceil(log10(20 / reach))


def _range_end(value: float) -> str:
    """An end just short of zero must not read as zero: the verdict turns on it."""
    return f"{value:+.1g}".replace("-", "−") if 0 < abs(value) <= 0.5 else signed(value)
