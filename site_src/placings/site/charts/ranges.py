"""Ratings with their ranges: row by row in a table, and one among the whole field."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

from markupsafe import Markup

from placings.board.schema import Standing, Strength
from placings.board.standings import headline
from placings.site.charts.axes import dot, line, linear_axis, text
from placings.site.formats import points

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
        """The axis spans `values`. `mark` gets a bold line, as the anchor's rating does.

        Dots are smaller if the `usual_width` of a range is narrow, so as not to hide it.
        """
        self._axis = linear_axis(values, ticks=8, margin=0.125, least_step=1)
        self._radius = 5 if usual_width > (self._axis.stop - self._axis.start) / 14 else 3
        self._mark, self._write = mark, write
        self.marked = mark is not None and 0 < self._axis.at(mark) < 100
        self._ticks = [tick for tick in self._axis.ticks if 3 < self._axis.at(tick) < 97]

    def heading(self) -> Markup:
        """The ticks' figures, for the top of the column."""
        labels = (text(self._axis.at(tick), 50, self._write(tick), "tick") for tick in self._ticks)
        return Markup(f'<svg aria-hidden="true">{"".join(labels)}</svg>')

    def grid(self) -> str:
        """CSS backgrounds that draw the rules down a column of cells."""
        rules = [(tick, "rule") for tick in self._ticks]
        if self.marked:
            rules.insert(0, (self._mark or 0, "muted"))
        return ",".join(
            f"linear-gradient(var(--{colour}) 0 0) {self._axis.at(value)}%/1px 100% no-repeat"
            for value, colour in rules
        )

    def row(self, value: float, low: float, high: float) -> Markup:
        """A value with its range. An end that runs off the axis gets an arrow by its figure."""
        point = self._dot(value)
        if low == high:
            return Markup(f'<svg>{point}</svg><span class="sr">fixed</span>')
        start, stop = self._axis.at(low), self._axis.at(high)
        left = "‹" if start < _EDGE else ""
        right = "›" if stop > 100 - _EDGE else ""
        start, stop = max(start, _EDGE), min(stop, 100 - _EDGE)
        return Markup(
            f'<svg><line x1="{start}%" x2="{stop}%" y1="12" y2="12"/>{point}'
            f'<text x="{start}%" y="16" dx="-7">{left}{self._write(low)}</text>'
            f'<text x="{stop}%" y="16" dx="7">{self._write(high)}{right}</text></svg>'
        )

    def point(self, value: float) -> Markup:
        """Draw a lone dot, for a figure that has no range."""
        return Markup(f"<svg>{self._dot(value)}</svg>")

    def rows(self, values: Sequence[str], by_value: Mapping[str, Strength]) -> Markup:
        """A player's range at each of `values`, one above another, each in its own colour."""
        marks, step = [], 9
        for index, value in enumerate(values):
            if strength := by_value.get(value):
                figures = (strength.low, strength.rating, strength.high)
                start, at, stop = (min(max(self._axis.at(figure), 0), 100) for figure in figures)
                y = step * index + 6
                marks.append(
                    f'<g class="series-{index + 1}">'
                    f'<line x1="{start}%" x2="{stop}%" y1="{y}" y2="{y}"/>'
                    f'<circle cx="{at}%" cy="{y}" r="4"/></g>'
                )
        height = step * len(values) + 3
        return Markup(f'<svg style="height:{height}px" aria-hidden="true">{"".join(marks)}</svg>')

    def _dot(self, value: float) -> str:
        return f'<circle cx="{self._axis.at(value)}%" cy="12" r="{self._radius}"/>'


class FieldStrip:
    """One player's range, or its Elo, against a tick for each of its peers."""

    def __init__(self, peers: Sequence[Standing], nouns: str, by_elo: bool) -> None:
        step, self._by_elo = 1 + len(peers) // 120, by_elo
        self._ratings = [headline(peer, by_elo) for peer in (*peers[::step], peers[-1])]
        among = "Among a sample of" if step > 1 else "Among"
        self._caption = f"{among} the {len(peers):,} ranked {nouns}"

    def draw(self, standing: Standing) -> Markup:
        figure = headline(standing, self._by_elo)
        if self._by_elo:
            low, high, title = figure, figure, "This Elo, among those on the board"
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
            *(text(axis.at(tick), 120, points(tick), "tick middle", dy=15) for tick in axis.ticks),
            line(axis.at(low), 70, axis.at(high), 70, "whisker"),
            dot(axis.at(figure), 70, "point", radius=8),
        ]
        return Markup(
            f'<div class="chart strip"><svg role="img" aria-label="{title}">'
            f"<title>{title}</title>{''.join(marks)}</svg></div>"
        )
