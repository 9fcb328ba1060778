"""The leaders over time: a named line for each, over a ribbon that shows who was ahead."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

import numpy as np
from markupsafe import Markup

from placings.board.leaders import Leaders
from placings.site.charts.axes import chart, dot, line, linear_axis, path, text
from placings.site.charts.dates import date_axis
from placings.site.charts.labels import Labels, Spot
from placings.site.formats import points
from placings.site.names import DisplayNames
from placings.support.wording import in_words

# The plot's size in pixels, and the letters that fit in the margin to its right.
_SCREENS = {"roomy": (576, 380, 20), "narrow": (219, 315, 11)}
_LINE = 15  # pixels


def leaders_chart(
    leaders: Leaders, zone: str | None, by_elo: bool, name_of: DisplayNames
) -> Markup:
    x = date_axis(*leaders.dates, zone, most=5)
    heights = np.concatenate([own.ratings for own in leaders.shown])
    label, figures = ("Elo", "Elo") if by_elo else ("Rating", "ratings")
    y = linear_axis(heights.tolist(), label, points, ticks=7, margin=0.07, least_step=1)
    series = {own.player: f"series-{n}" for n, own in enumerate(leaders.shown, 1)}
    marks, ends, start = [], [], 0
    reigns = defaultdict(list)
    for name, run in groupby(leaders.ahead):
        stop = start + len(list(run))
        if name is not None:
            left, right = (round(100 * n / len(leaders.ahead), 1) for n in (start, stop))
            reigns[name].append((left, right))
            marks.append(line(left, 100, right, 100, f"reign {series.get(name, 'quiet')}"))
        start = stop
    for own in reversed(leaders.shown):
        across, down = map(x.at, own.times.tolist()), map(y.down, own.ratings.tolist())
        trace = list(zip(across, down, strict=True))
        tip = f"{name_of(own.player, 60)}: {points(own.ratings[-1])}"
        end = dot(*trace[-1], "point", tip)
        ahead = "".join(path(_between(trace, *reign), "trace lead") for reign in reigns[own.player])
        marks.append(f'<g class="{series[own.player]}">{path(trace, "trace")}{ahead}{end}</g>')
        ends.append((own.player, *trace[-1], True))
    for screen, (width, height, letters) in _SCREENS.items():
        marks.append(f'<g class="{screen}">')
        names = {player: name_of(player, letters) for player in series}
        marks += _in_margin([end for end in ends if end[1] == 100], names, series, height)
        labels = Labels(ends, width, height)
        for spot in (end for end in ends if end[1] < 100):
            marks.append(labels.place(spot, names[spot[0]], series[spot[0]], height) or "")
        marks.append("</g>")
    shown = in_words([name_of(player, 40) for player in series])
    return chart(f"The {figures} over time of {shown}", x, y, marks, "tall race")


def _between(
    trace: list[tuple[float, float]], left: float, right: float
) -> list[tuple[float, float]]:
    across, down = zip(*trace, strict=True)
    left, right = max(left, across[0]), min(right, across[-1])
    first, last = np.interp([left, right], across, down).round(1).tolist()
    return [(left, first), *(at for at in trace if left < at[0] < right), (right, last)]


def _in_margin(
    ends: list[Spot], names: dict[str, str], series: dict[str, str], height: int
) -> Iterator[str]:
    """Each name as near to its line's end as the others allow."""
    ends = sorted(ends, key=lambda end: end[2])
    wanted, gaps = np.array([end[2] for end in ends]), 100 * _LINE / height * np.arange(len(ends))
    downward = np.maximum.accumulate(wanted - gaps)
    upward = np.minimum.accumulate((wanted - gaps)[::-1])[::-1]
    for (name, *_), down in zip(ends, ((downward + upward) / 2 + gaps).tolist(), strict=True):
        yield text(100, round(down, 1), names[name], f"name strong {series[name]}", 9)
