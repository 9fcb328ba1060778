"""Ratings with their ranges: row by row, among the whole field, and over time."""

import math
from collections.abc import Callable, Iterable, Sequence

from markupsafe import Markup

from placings.board.schema import HistoryPoint, Standing, Strength
from placings.board.standings import headline
from placings.site.charts.axes import Axis, chart, dot, line, linear_axis, path, text
from placings.site.formats import day, period, points
from placings.support.wording import counted

_EDGE = 9.5  # percent of the width, kept at each end for a range's figures


class RangeAxis:
    """Values with their ranges, row by row on one shared axis."""

    def __init__(
        self,
        values: Iterable[float],
        mark: float | None,
        write: Callable[..., str] = points,
        usual_width: float = math.inf,
    ) -> None:
        """`mark` is a value that gets a line of its own, such as the anchor's rating."""
        self._axis = linear_axis(values, ticks=8, margin=0.125, least_step=1)
        self._radius = 5 if usual_width > (self._axis.stop - self._axis.start) / 14 else 3
        self._mark, self._write = mark, write
        self.marked = mark is not None and 0 < self._axis.at(mark) < 100
        self._ticks = [tick for tick in self._axis.ticks if 3 < self._axis.at(tick) < 97]

    def heading(self) -> Markup:
        labels = (text(self._axis.at(t), 50, self._write(t), "tick") for t in self._ticks)
        return Markup(f'<svg aria-hidden="true">{"".join(labels)}</svg>')

    def grid(self) -> str:
        """CSS backgrounds that draw the rules down a column of cells."""
        rules = [(tick, "rule") for tick in self._ticks]
        marked = [(self._mark or 0, "muted")] * self.marked
        return ",".join(
            f"linear-gradient(var(--{colour}) 0 0) {self._axis.at(value)}%/1px 100% no-repeat"
            for value, colour in marked + rules
        )

    def row(self, value: float, low: float, high: float) -> Markup:
        """A range that runs off the axis is cut short, with an arrow by its figure."""
        point = self._dot(value)
        if low == high:
            return Markup(f'<svg>{point}</svg><span class="sr">fixed</span>')
        start, stop = self._axis.at(low), self._axis.at(high)
        left, right = "‹" * (start < _EDGE), "›" * (stop > 100 - _EDGE)
        start, stop = max(start, _EDGE), min(stop, 100 - _EDGE)
        return Markup(
            f'<svg><line x1="{start}%" x2="{stop}%" y1="12" y2="12"/>{point}'
            f'<text x="{start}%" y="16" dx="-7">{left}{self._write(low)}</text>'
            f'<text x="{stop}%" y="16" dx="7">{self._write(high)}{right}</text></svg>'
        )

    def point(self, value: float) -> Markup:
        """For a figure that has no range."""
        return Markup(f"<svg>{self._dot(value)}</svg>")

    def rows(self, strengths: Sequence[Strength | None]) -> Markup:
        """Several ranges above each other, each in its series' colour, without their figures."""
        marks, step = [], 9
        for index, own in enumerate(strengths):
            if own:
                values = (own.low, own.rating, own.high)
                start, at, stop = (min(max(self._axis.at(value), 0), 100) for value in values)
                y = step * index + 6
                marks.append(
                    f'<g class="series-{index + 1}">'
                    f'<line x1="{start}%" x2="{stop}%" y1="{y}" y2="{y}"/>'
                    f'<circle cx="{at}%" cy="{y}" r="4"/></g>'
                )
        height = step * len(strengths) + 3
        return Markup(f'<svg style="height:{height}px" aria-hidden="true">{"".join(marks)}</svg>')

    def _dot(self, value: float) -> str:
        return f'<circle cx="{self._axis.at(value)}%" cy="12" r="{self._radius}"/>'


class FieldStrip:
    """One player's range, or its Elo, against a tick for each of its peers."""

    def __init__(self, peers: Sequence[Standing], nouns: str, by_elo: bool) -> None:
        step, self._by_elo = 1 + len(peers) // 120, by_elo
        self._ratings = [headline(peer, by_elo) for peer in (*peers[::step], peers[-1])]
        self._caption = f"Among {'a sample of ' * (step > 1)}the {len(peers):,} ranked {nouns}"

    def draw(self, standing: Standing) -> Markup:
        own = headline(standing, self._by_elo)
        if self._by_elo:
            low, high, title = own, own, "This Elo, among those on the board"
        else:
            low, high = standing.low, standing.high
            title = "This rating and its 95% range, among the ratings on the board"
        axis = linear_axis([*self._ratings, low, high], ticks=7, least_step=1)
        ticks = "".join(f"M{axis.at(rating)} 0v1" for rating in self._ratings)
        marks = [
            '<svg viewBox="0 0 100 1" preserveAspectRatio="none" y="20%">'
            f'<path class="peer" d="{ticks}"/></svg>',
            text(0, 0, self._caption, "axis-title", dy=-6),
            line(0, 120, 100, 120, "baseline"),
            *(text(axis.at(t), 120, points(t), "tick middle", dy=15) for t in axis.ticks),
            line(axis.at(low), 70, axis.at(high), 70, "whisker"),
            dot(axis.at(own), 70, "point", radius=8),
        ]
        return Markup(
            f'<div class="chart strip"><svg role="img" aria-label="{title}">'
            f"<title>{title}</title>{''.join(marks)}</svg></div>"
        )


def history_chart(
    history: Sequence[HistoryPoint], anchor_rating: float | None, zone: str | None
) -> Markup:
    """A player's rating over the arena's games, with its range as a band."""
    began, ended = history[0].finished_at, history[-1].finished_at
    label = "Games on the board" + (f", {period((began, ended), zone)}" if began and ended else "")
    x = linear_axis([point.games for point in history], label, least_step=1)
    # The first few ranges are vast, and would flatten the line: the band may run off the chart.
    settled = history[len(history) // 4 :]
    heights = [p.rating for p in history] + [v for p in settled for v in (p.low, p.high)]
    y = linear_axis(heights, "Rating", points, ticks=7, margin=0.1, least_step=1)

    def corner(point: HistoryPoint, value: float) -> tuple[float, float]:
        return x.at(point.games), min(max(y.down(value), 0), 100)

    band = [corner(p, p.high) for p in history] + [corner(p, p.low) for p in reversed(history)]
    trace = [corner(point, point.rating) for point in history]
    marks = [
        path(band, "band"),
        *anchor_guide(y, anchor_rating),
        path(trace, "trace"),
        dot(*trace[-1], "point", radius=5),
        text(*trace[-1], points(history[-1].rating), "name strong end", dx=4, dy=-11),
        *(
            dot(*at, "target", point_in_words(point, zone), 6)
            for at, point in zip(trace, history, strict=True)
        ),
    ]
    first, last = points(history[0].rating), points(history[-1].rating)
    return chart(f"Rating history, from {first} to {last}", x, y, marks)


def anchor_guide(y: Axis, rating: float | None) -> list[str]:
    if rating is None or not y.start < rating < y.stop:
        return []
    height = y.down(rating)
    return [line(0, height, 100, height, "guide"), text(0, height, "Anchor", "faint", dx=6, dy=-6)]


def point_in_words(point: HistoryPoint, zone: str | None) -> str:
    date = f", {day(point.finished_at, zone)}" if point.finished_at else ""
    interval = f"{points(point.low)} to {points(point.high)}"
    return (
        f"{points(point.rating)} ({interval}) after playing {counted(point.played, 'game')}{date}"
    )
