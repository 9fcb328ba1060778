"""An axis of time, from hours to centuries, with its ticks on the calendar's round dates."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count

from placings.site.charts.axes import Axis
from placings.site.formats import MONTHS, local

_MOST_TICKS = 6  # as many as a phone has room for
Ticks = list[tuple[datetime, str]]


def date_axis(first: datetime, last: datetime, zone: str | None, most: int = _MOST_TICKS) -> Axis:
    """Its values are POSIX timestamps."""
    first, last = local(first, zone), local(last, zone)
    within = ([t for t in ticks if first <= t[0] <= last] for ticks in _ever_coarser(first, last))
    found = next(ticks for ticks in within if len(ticks) <= most) or [(first, _day(first))]
    labels = {moment.timestamp(): label for moment, label in found}
    return Axis(first.timestamp(), last.timestamp(), list(labels), "", labels.__getitem__)


def _ever_coarser(first: datetime, last: datetime) -> Iterator[Ticks]:
    midnight = first.replace(hour=0, minute=0, second=0, microsecond=0)
    days, years = (last.date() - first.date()).days + 1, range(first.year, last.year + 1)
    if days <= 3:
        for hours in (1, 3, 6, 12):
            moments = (midnight + timedelta(hours=n) for n in range(0, 24 * days, hours))
            yield [(m, f"{m:%H:%M}" if m.hour else _day(m)) for m in moments]
    if days <= 100:
        for step in (1, 2, 7, 14):
            moments = (midnight + timedelta(n) for n in range(1, days, step))
            yield [(moment, _day(moment)) for moment in moments]
    if len(years) <= 4:
        for step in (1, 2, 3, 6):
            moments = (midnight.replace(y, m, 1) for y in years for m in range(1, 13, step))
            yield [(m, MONTHS[m.month - 1] if m.month > 1 else str(m.year)) for m in moments]
    for step in (int(multiple * 10**power) for power in count() for multiple in (1, 2, 2.5, 5)):
        yield [(midnight.replace(year, 1, 1), str(year)) for year in years if year % step == 0]


def _day(moment: datetime) -> str:
    return f"{moment.day} {MONTHS[moment.month - 1]}"
