"""Scales with round ticks, and the frame that every two-axis chart shares."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape

from markupsafe import Markup

from placings.site.formats import number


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
    return Axis(start, stop, [round(count * step, 12) for count in steps], label, write)


def log_axis(values: Sequence[float], label: str, write: Callable[[float], str]) -> Axis:
    start, stop = min(values) / 1.6, max(values) * 1.6
    powers = range(math.floor(math.log10(start)), math.ceil(math.log10(stop)) + 1)
    for multiples in ((1, 2, 5), (1, 3), (1,)):
        ticks = [t for p in powers for m in multiples if start <= (t := m * 10.0**p) <= stop]
        if len(ticks) <= 6:
            break
    return Axis(start, stop, ticks, label, write, logarithmic=True)


def text(x: float, y: float, words: str, kind: str, dx: int = 0, dy: int = 4) -> str:
    return f'<text class="{kind}" x="{x}%" y="{y}%" dx="{dx}" dy="{dy}">{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, kind: str) -> str:
    return f'<line class="{kind}" x1="{x1}%" y1="{y1}%" x2="{x2}%" y2="{y2}%"/>'


def dot(x: float, y: float, kind: str, tip: str = "", radius: int = 4) -> str:
    title = f"<title>{escape(tip)}</title>" if tip else ""
    return f'<circle class="{kind}" cx="{x}%" cy="{y}%" r="{radius}">{title}</circle>'


def path(corners: Iterable[tuple[float, float]], kind: str) -> str:
    """Paths cannot take percentages, so each sits in a box that stretches with the chart."""
    data = " ".join(f"{x} {y}" for x, y in corners)
    box = '<svg viewBox="0 0 100 100" preserveAspectRatio="none">'
    return f'{box}<path class="{kind}" d="M{data}"/></svg>'


def chart(title: str, x: Axis, y: Axis, marks: Iterable[str], kind: str = "") -> Markup:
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
