"""The leaders over time: a named line for each, over a ribbon that shows who was ahead."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
from markupsafe import Markup

from placings.board.leaders import Leaders
from placings.site.charts.axes import (
    Labels,
    Spot,
    chart,
    date_axis,
    dot,
    line,
    linear_axis,
    path,
    text,
)
from placings.site.formats import points
from placings.site.names import DisplayNames
from placings.support.wording import in_words

# The plot's size in pixels, and the letters that fit in the margin to its right.
_SCREENS = {"roomy": (576, 380, 20), "narrow": (219, 315, 11)}
_LINE_HEIGHT = 15  # pixels


def leaders_chart(
    leaders: Leaders, zone: str | None, by_elo: bool, name_of: DisplayNames
) -> Markup:
    x = date_axis(*leaders.dates, zone, most=5)
    heights = np.concatenate([career.ratings for career in leaders.shown])
    label, figures = ("Elo", "Elo") if by_elo else ("Rating", "ratings")
    y = linear_axis(heights.tolist(), label, points, ticks=7, margin=0.07, least_step=1)
    colour = {career.player: f"series-{n}" for n, career in enumerate(leaders.shown, 1)}
    reigns = list(_reigns(leaders.ahead))
    marks = [
        line(left, 100, right, 100, f"reign {colour.get(player, 'quiet')}", name_of(player, 60))
        for player, left, right in reigns
    ]
    line_ends = []
    for career in reversed(leaders.shown):
        player = career.player
        across, down = map(x.at, career.times.tolist()), map(y.down, career.ratings.tolist())
        trace = list(zip(across, down, strict=True))
        marks += [f'<g class="{colour[player]}">', path(trace, "trace")]
        for leader, left, right in reigns:
            if leader == player:
                marks.append(path(_between(trace, left, right), "trace lead"))
        tip = f"{name_of(player, 60)}: {points(career.ratings[-1])}"
        marks += [dot(*trace[-1], "point", tip), "</g>"]
        line_ends.append(Spot(player, *trace[-1], is_strong=True))
    for screen, (width, height, letters) in _SCREENS.items():
        names = {player: name_of(player, letters) for player in colour}
        marks.append(f'<g class="{screen}">')
        marks += _in_margin([end for end in line_ends if end.across == 100], names, colour, height)
        labels = Labels(line_ends, width, height)
        for end in line_ends:
            if end.across < 100:
                marks.append(labels.place(end, names[end.player], colour[end.player], height) or "")
        marks.append("</g>")
    shown = in_words([name_of(player, 40) for player in colour])
    return chart(f"The {figures} over time of {shown}", x, y, marks, "tall race")


def _reigns(ahead: list[str | None]) -> Iterator[tuple[str, float, float]]:
    """Each unbroken time in the lead: the player, and its start and end in percent."""
    start = 0
    for player, run in groupby(ahead):
        stop = start + len(list(run))
        if player is not None:
            yield player, round(100 * start / len(ahead), 1), round(100 * stop / len(ahead), 1)
        start = stop


def _between(
    trace: list[tuple[float, float]], left: float, right: float
) -> list[tuple[float, float]]:
    """The part of a line from `left` to `right`."""
    across, down = zip(*trace, strict=True)
    left, right = max(left, across[0]), min(right, across[-1])
    first, last = np.interp([left, right], across, down).round(1).tolist()
    return [(left, first), *(at for at in trace if left < at[0] < right), (right, last)]


def _in_margin(
    ends: list[Spot], names: dict[str, str], colour: dict[str, str], height: int
) -> Iterator[str]:
    """The names in the right margin, each as near to its line's end as the others allow."""
    ends = sorted(ends, key=lambda end: end.down)
    # With a line's height taken off for each name above, names are apart if they are in order.
    spacing = 100 * _LINE_HEIGHT / height * np.arange(len(ends))
    wanted = np.array([end.down for end in ends]) - spacing
    pushed_down = np.maximum.accumulate(wanted)
    pushed_up = np.minimum.accumulate(wanted[::-1])[::-1]
    for end, down in zip(ends, ((pushed_down + pushed_up) / 2 + spacing).tolist(), strict=True):
        yield text(100, round(down, 1), names[end.player], f"name strong {colour[end.player]}", 9)
