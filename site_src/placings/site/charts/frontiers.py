"""Rating against cost or against release date, with the Pareto frontier."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from string import ascii_letters
from typing import NamedTuple

from markupsafe import Markup

from placings.board.schema import Standing
from placings.site.charts.axes import Axis, chart, dot, line, linear_axis, log_axis, path
from placings.site.charts.dates import date_axis
from placings.site.charts.labels import Labels, Spot
from placings.site.formats import day, money, points
from placings.site.names import DisplayNames
from placings.support.times import from_timestamp

# The plot's least size in pixels, and the letters of a name.
_SCREENS = {"roomy": (540, 372, 22), "narrow": (230, 308, 14)}
_MOST_NAMED = len(ascii_letters)


class Mark(NamedTuple):
    standing: Standing
    across: float  # dollars, or a POSIX timestamp
    height: float  # the rating or the Elo, whichever ranks the board


def frontier(marks: Sequence[Mark]) -> list[Mark]:
    """From the left, those above all that are no further right."""
    best: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: (mark.across, -mark.height)):
        if not best or mark.height > best[-1].height:
            best.append(mark)
    return best


def value_chart(marks: Sequence[Mark], by_elo: bool, name_of: DisplayNames) -> Markup:
    costs = [mark.across for mark in marks]
    if min(costs) > 0 and max(costs) > 4 * min(costs):
        x = log_axis(costs, "Cost per game (log scale)", money)
    else:
        x = linear_axis([0, max(costs) * 1.1 or 1], "Cost per game", money)
    corners = [(mark.across, mark.height) for mark in frontier(marks)]
    return _plot(marks, list(map(money, costs)), corners, x, "cost per game", by_elo, name_of)


def release_chart(marks: Sequence[Mark], by_elo: bool, name_of: DisplayNames) -> Markup:
    """The frontier climbs in steps, since the best stays the best until the next comes out."""
    dates = [from_timestamp(mark.across) for mark in marks]
    first = min(dates)  # a span of days at least, so that the ticks are never hours
    x = date_axis(first, max(*dates, first + timedelta(3)), None, most=5)
    spare = (x.stop - x.start) / 20
    x = replace(x, start=x.start - spare, stop=x.stop + spare, label="Release date")
    tops = [(mark.across, mark.height) for mark in frontier(marks)]
    steps = pairwise([*tops, (x.stop, 0)])
    corners = [(across, height) for (start, height), (stop, _) in steps for across in (start, stop)]
    return _plot(marks, list(map(day, dates)), corners, x, "release date", by_elo, name_of)


def _plot(
    marks: Sequence[Mark],
    figures: Sequence[str],
    corners: Sequence[tuple[float, float]],
    x: Axis,
    against: str,
    by_elo: bool,
    name_of: DisplayNames,
) -> Markup:
    ranges = [(m.height,) * 2 if by_elo else (m.standing.low, m.standing.high) for m in marks]
    ends, label = [end for own in ranges for end in own], "Elo" if by_elo else "Rating"
    y = linear_axis(ends, label, points, ticks=8, margin=0.06, least_step=1)
    best = {mark.standing.player for mark in frontier(marks)}
    drawn = [path([(x.at(across), y.down(height)) for across, height in corners], "trace thin")]
    spots = []
    for mark, figure, (low, high) in zip(marks, figures, ranges, strict=True):
        player, across, down = mark.standing.player, x.at(mark.across), y.down(mark.height)
        tone = "" if player in best else " quiet"
        if low < high:
            drawn.append(line(across, y.down(low), across, y.down(high), f"whisker{tone}"))
        tip = f"{name_of(player, 60)}: {points(mark.height)}, {figure}"
        drawn.append(dot(across, down, f"point{tone}", tip, 5))
        spots.append((player, across, down, player in best))
    spots.sort(key=lambda spot: (not spot[3], spot[2]))
    keys = Markup()
    for screen, (width, height, letters) in _SCREENS.items():
        labels, key = _named(spots, Labels(spots, width, height), name_of, letters)
        drawn += [f'<g class="{screen}">', *labels, "</g>"]
        if key:
            keys += Markup('<p class="note chart-key {}">{}</p>').format(screen, key)
    return Markup("<div>{}{}</div>").format(
        chart(f"{label} against {against}", x, y, drawn, "tall"), keys
    )


def _named(
    spots: Sequence[Spot], labels: Labels, name_of: DisplayNames, letters: int
) -> tuple[list[str], Markup]:
    """A point with no room beside it for its name gets a letter, and an entry in a key."""
    names = {
        spot: labels.place(spot, name_of(spot[0], letters), reach=40 if spot[3] else 12)
        for spot in spots[:_MOST_NAMED]
    }
    placed, key = list(filter(None, names.values())), []
    for letter, spot in zip(ascii_letters, (s for s in names if not names[s]), strict=False):
        if mark := labels.place(spot, letter, reach=200):
            placed.append(mark)
            entry = Markup("<span><b>{}</b>&nbsp;<bdi>{}</bdi></span>")
            key.append(entry.format(letter, name_of(spot[0], 40)))
    return placed, Markup(" ").join(key)
