"""What charts are made of: axes with round ticks, marks, labels, and the frame around them."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from html import escape
from itertools import count
from typing import NamedTuple

from markupsafe import Markup

from placings.site.formats import MONTHS, local, number

LETTER_WIDTH = 6.6  # pixels, in a chart's type
_MOST_DATE_TICKS = 6  # as many as a phone has room for
_NEAR = 12  # pixels; a label that is further above or below its point gets a line to it
_CLEAR_MARGIN = 4  # pixels, by which a label with no line is nearer its own point than any other

_DateTicks = list[tuple[datetime, str]]
_Box = tuple[float, float, float, float]  # left, top, right and bottom, in pixels


@dataclass(frozen=True)
class Axis:
    start: float
    stop: float
    ticks: Sequence[float]
    label: str = ""
    write: Callable[[float], str] = number
    logarithmic: bool = False

    def at(self, value: float) -> float:
        """How far along the axis, in percent."""
        if self.logarithmic:
            return round(100 * math.log(value / self.start, self.stop / self.start), 1)
        return round(100 * (value - self.start) / (self.stop - self.start), 1)

    def down(self, value: float) -> float:
        """How far from the top, when the axis is upright."""
        return round(100 - self.at(value), 1)


def linear_axis(
    values: Iterable[float],
    label: str = "",
    write: Callable[[float], str] = number,
    *,
    ticks: int = 5,
    margin: float = 0.0,
    least_step: float = 0.0,
) -> Axis:
    """An axis over `values`, with `margin` of their span spare at each end."""
    known = list(values)
    low, high = min(known, default=0.0), max(known, default=1.0)
    spare = (high - low) * margin if high > low else max(1.0, least_step, abs(low) * 1e-6)
    start, stop = low - spare, high + spare
    rough = max((stop - start) / ticks, least_step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple >= rough)
    steps = range(math.ceil(start / step), math.floor(stop / step) + 1)
    return Axis(start, stop, [round(index * step, 12) for index in steps], label, write)


def log_axis(values: Sequence[float], label: str, write: Callable[[float], str]) -> Axis:
    """A logarithmic axis over positive `values`, with up to six ticks if it can."""
    start, stop = min(values) / 1.6, max(values) * 1.6
    powers = range(math.floor(math.log10(start)), math.ceil(math.log10(stop)) + 1)
    for multiples in ((1, 2, 5), (1, 3), (1,)):
        ticks = [multiple * 10.0**power for power in powers for multiple in multiples]
        ticks = [tick for tick in ticks if start <= tick <= stop]
        if len(ticks) <= 6:
            break
    return Axis(start, stop, ticks, label, write, logarithmic=True)


def date_axis(
    first: datetime, last: datetime, zone: str | None, most: int = _MOST_DATE_TICKS
) -> Axis:
    """An axis of POSIX timestamps, with up to `most` ticks on the calendar's round dates."""
    first, last = local(first, zone), local(last, zone)
    for candidates in _ever_coarser_ticks(first, last):
        ticks = [(moment, label) for moment, label in candidates if first <= moment <= last]
        if len(ticks) <= most:
            break
    labels = {moment.timestamp(): label for moment, label in ticks or [(first, _day(first))]}
    return Axis(first.timestamp(), last.timestamp(), list(labels), "", labels.__getitem__)


def _ever_coarser_ticks(first: datetime, last: datetime) -> Iterator[_DateTicks]:
    """Sets of ticks around that time: by hours, by days, by months, and then by years."""
    midnight = first.replace(hour=0, minute=0, second=0, microsecond=0)
    days, years = (last.date() - first.date()).days + 1, range(first.year, last.year + 1)
    if days <= 3:
        for step in (1, 3, 6, 12):
            ticks = [midnight + timedelta(hours=hour) for hour in range(0, 24 * days, step)]
            yield [(tick, f"{tick:%H:%M}" if tick.hour else _day(tick)) for tick in ticks]
    if days <= 100:
        for step in (1, 2, 7, 14):
            ticks = [midnight + timedelta(day) for day in range(1, days, step)]
            yield [(tick, _day(tick)) for tick in ticks]
    if len(years) <= 4:
        for step in (1, 2, 3, 6):
            months = range(1, 13, step)
            ticks = [midnight.replace(year, month, 1) for year in years for month in months]
            yield [(tick, _month(tick)) for tick in ticks]
    for step in (int(multiple * 10**power) for power in count() for multiple in (1, 2, 2.5, 5)):
        yield [(midnight.replace(year, 1, 1), str(year)) for year in years if year % step == 0]


def _day(moment: datetime) -> str:
    return f"{moment.day} {MONTHS[moment.month - 1]}"


def _month(moment: datetime) -> str:
    """January goes by its year."""
    return MONTHS[moment.month - 1] if moment.month > 1 else str(moment.year)


# The marks. `x` and `y` are in percent from the top left, `dx` and `dy` in pixels, and `kind` is
# the CSS class.


def text(x: float, y: float, words: str, kind: str, dx: int = 0, dy: int = 4) -> str:
    return f'<text class="{kind}" x="{x}%" y="{y}%" dx="{dx}" dy="{dy}">{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, kind: str, tip: str = "") -> str:
    tag = f'<line class="{kind}" x1="{x1}%" y1="{y1}%" x2="{x2}%" y2="{y2}%"'
    return f"{tag}><title>{escape(tip)}</title></line>" if tip else f"{tag}/>"


def dot(x: float, y: float, kind: str, tip: str = "", radius: int = 4) -> str:
    title = f"<title>{escape(tip)}</title>" if tip else ""
    return f'<circle class="{kind}" cx="{x}%" cy="{y}%" r="{radius}">{title}</circle>'


def path(corners: Iterable[tuple[float, float]], kind: str) -> str:
    """Paths cannot take percentages, so each sits in a box that stretches with the chart."""
    data = " ".join(f"{x} {y}" for x, y in corners)
    box = '<svg viewBox="0 0 100 100" preserveAspectRatio="none">'
    return f'{box}<path class="{kind}" d="M{data}"/></svg>'


def chart(title: str, x: Axis, y: Axis, marks: Iterable[str], kind: str = "") -> Markup:
    """The marks, framed by two axes and a grid."""
    parts = [text(0, 0, y.label, "axis-title", dx=-44, dy=-16)]
    for tick in y.ticks:
        parts.append(line(0, y.down(tick), 100, y.down(tick), "grid"))
        parts.append(text(0, y.down(tick), y.write(tick), "tick end", dx=-8))
    parts.append(line(0, 100, 100, 100, "baseline"))
    parts += [text(x.at(tick), 100, x.write(tick), "tick middle", dy=18) for tick in x.ticks]
    parts.append(text(100, 100, x.label, "axis-title end", dy=38))
    return Markup(
        f'<div class="chart {kind}"><svg role="img" aria-label="{escape(title)}">'
        f"<title>{escape(title)}</title>{''.join(parts)}{''.join(marks)}</svg></div>"
    )


class Spot(NamedTuple):
    """A player's point on a chart, in percent from the top left."""

    player: str
    across: float
    down: float
    is_strong: bool


class Labels:
    """Places names beside the spots of a plot of that size in pixels, so that none overlap."""

    def __init__(self, spots: Iterable[Spot], width: int, height: int) -> None:
        self._width, self._height = width, height
        self._points = list(map(self._pixels, spots))
        self._taken: list[_Box] = [(x - 5, y - 5, x + 5, y + 5) for x, y in self._points]

    def place(self, spot: Spot, words: str, kind: str = "", reach: int = _NEAR) -> str | None:
        """A label as near to the spot as there is room; None if there is none within `reach`."""
        x, y = self._pixels(spot)
        length = len(words) * LETTER_WIDTH * (1.12 if spot.is_strong else 1) + 2
        offsets = [(9, 0), (-9, 0)]
        if spot.is_strong and not kind:  # a frontier climbs to the right, so these are clear of it
            offsets = [(-8, -8), (9, 8), *offsets]
        for rise in range(_NEAR, reach + 1, 7):
            offsets += [(5, -rise), (-5, -rise), (5, rise), (-5, rise)]
        for dx, dy in offsets:
            left = x + dx - length if dx < 0 else x + dx
            right = left + length
            box = (left, y + dy - 7, right, y + dy + 7)
            fits = left >= 0 and right <= self._width + 12 and -3 <= y + dy <= self._height - 7
            if not fits or any(_overlap(box, other) for other in self._taken):
                continue
            if abs(dy) > _NEAR or self._is_nearest((x, y), box):
                self._taken.append(box)
                return _label(spot, words, kind, dx, dy)
        return None

    def _is_nearest(self, point: tuple[float, float], box: _Box) -> bool:
        """Whether a reader would take a label there for this point's, with no line to say so."""
        left, top, right, bottom = box

        def distance(x: float, y: float) -> float:
            return math.hypot(max(left - x, 0, x - right), max(top - y, 0, y - bottom))

        near = distance(*point) + _CLEAR_MARGIN
        return all(distance(*other) > near for other in self._points if other != point)

    def _pixels(self, spot: Spot) -> tuple[float, float]:
        return spot.across * self._width / 100, spot.down * self._height / 100


def _label(spot: Spot, words: str, kind: str, dx: int, dy: int) -> str:
    classes = ["name", "strong" if spot.is_strong else "faint", "end" if dx < 0 else "", kind]
    label = text(spot.across, spot.down, words, " ".join(filter(None, classes)), dx, dy + 4)
    if abs(dy) <= _NEAR:
        return label
    tie = f'<path class="tie" d="M0 0 {dx} {dy}"/>'
    return f'<svg x="{spot.across}%" y="{spot.down}%">{tie}</svg>{label}'


def _overlap(a: _Box, b: _Box) -> bool:
    a_left, a_top, a_right, a_bottom = a
    b_left, b_top, b_right, b_bottom = b
    return a_left < b_right and b_left < a_right and a_top < b_bottom and b_top < a_bottom
