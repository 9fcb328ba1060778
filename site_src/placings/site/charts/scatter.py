"""Scatter plots: rating against cost or release date, and predicted against actual results."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from string import ascii_letters
from typing import NamedTuple

from markupsafe import Markup

from placings.board.schema import Bucket, Standing
from placings.site.charts.axes import (
    Axis,
    Labels,
    Spot,
    chart,
    date_axis,
    dot,
    line,
    linear_axis,
    log_axis,
    path,
    text,
)
from placings.site.formats import day, money, percent, points
from placings.site.names import DisplayNames
from placings.support.times import from_timestamp

# For wide and narrow screens: the plot's least width and height in pixels, and a name's letters.
_SCREENS = {"roomy": (540, 372, 22), "narrow": (230, 308, 14)}
_MOST_NAMED = len(ascii_letters)


class Mark(NamedTuple):
    standing: Standing
    across: float  # dollars, or a POSIX timestamp
    height: float  # the rating or the Elo, whichever ranks the board


def frontier(marks: Sequence[Mark]) -> list[Mark]:
    """The Pareto frontier: from the left, each mark that is higher than all before it."""
    best: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: (mark.across, -mark.height)):
        if not best or mark.height > best[-1].height:
            best.append(mark)
    return best


def value_chart(marks: Sequence[Mark], by_elo: bool, name_of: DisplayNames) -> Markup:
    """Rating against cost per game, on a log scale if the costs differ a lot."""
    costs = [mark.across for mark in marks]
    if min(costs) > 0 and max(costs) > 4 * min(costs):
        x = log_axis(costs, "Cost per game (log scale)", money)
    else:
        x = linear_axis([0, max(costs) * 1.1 or 1], "Cost per game", money)
    corners = [(mark.across, mark.height) for mark in frontier(marks)]
    figures = list(map(money, costs))
    return _frontier_chart(marks, figures, corners, x, "cost per game", by_elo, name_of)


def release_chart(marks: Sequence[Mark], by_elo: bool, name_of: DisplayNames) -> Markup:
    """Rating against release date. The frontier goes in steps: the best stays so until beaten."""
    dates = [from_timestamp(mark.across) for mark in marks]
    first = min(dates)  # a span of days at least, so that the ticks are never hours
    x = date_axis(first, max(*dates, first + timedelta(3)), None, most=5)
    spare = (x.stop - x.start) / 20
    x = replace(x, start=x.start - spare, stop=x.stop + spare, label="Release date")
    best, corners = frontier(marks), []
    for mark, until in zip(best, [*(mark.across for mark in best[1:]), x.stop], strict=True):
        corners += [(mark.across, mark.height), (until, mark.height)]
    figures = list(map(day, dates))
    return _frontier_chart(marks, figures, corners, x, "release date", by_elo, name_of)


def _frontier_chart(
    marks: Sequence[Mark],
    figures: Sequence[str],
    corners: Sequence[tuple[float, float]],
    x: Axis,
    against: str,
    by_elo: bool,
    name_of: DisplayNames,
) -> Markup:
    """`figures` has each mark's place on `x` in words, and `corners` are those of the line."""
    if by_elo:
        label, ranges = "Elo", [(mark.height, mark.height) for mark in marks]
    else:
        label, ranges = "Rating", [(mark.standing.low, mark.standing.high) for mark in marks]
    ends = [end for low_and_high in ranges for end in low_and_high]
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
        spots.append(Spot(player, across, down, player in best))
    spots.sort(key=lambda spot: (not spot.is_strong, spot.down))  # the order of choosing room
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
    """The spots' labels, and a key. A spot with no room for its name gets a letter in the key."""
    names = {
        spot: labels.place(spot, name_of(spot.player, letters), reach=40 if spot.is_strong else 26)
        for spot in spots[:_MOST_NAMED]
    }
    placed, key = list(filter(None, names.values())), []
    unnamed = [spot for spot, label in names.items() if label is None]
    for letter, spot in zip(ascii_letters, unnamed, strict=False):
        if mark := labels.place(spot, letter, reach=200):
            placed.append(mark)
            entry = Markup("<span><b>{}</b>&nbsp;<bdi>{}</bdi></span>")
            key.append(entry.format(letter, name_of(spot.player, 40)))
    return placed, Markup(" ").join(key)


def gap_name(bucket: Bucket) -> str:
    low, high = bucket.gap
    return f"{low} and up" if high is None else f"{low}–{high}"


def reliability_chart(buckets: Sequence[Bucket]) -> Markup:
    """Predicted against actual results. Perfect forecasts put every point on the diagonal."""
    checks = [check for bucket in buckets for check in (bucket, bucket.held_out)]
    lowest = min(0.45, *(check.low for check in checks if check.low is not None))
    x = linear_axis([0.48, 1], "Predicted to finish above", percent, ticks=6)
    y = linear_axis([lowest, 1], "Actually finished above", percent, ticks=6)
    marks = [line(x.at(0.5), y.down(0.5), 100, 0, "guide")]
    for bucket in buckets:
        if bucket.predicted is not None and bucket.actual is not None:
            tip = f"Gap {gap_name(bucket)}, same games: {percent(bucket.actual, 1)}"
            marks.append(dot(x.at(bucket.predicted), y.down(bucket.actual), "hollow", tip))
    for bucket in buckets:
        check = bucket.held_out
        if check.predicted is None or check.actual is None:
            continue
        across, down = x.at(check.predicted), y.down(check.actual)
        foot = y.down(check.low or 0)
        tip = f"Gap {gap_name(bucket)}, held out: {percent(check.actual, 1)}"
        marks += [
            line(across, foot, across, y.down(check.high or 0), "whisker"),
            dot(across, down, "point", tip, 6),
        ]
        if across > 40:
            marks.append(text(across, down, gap_name(bucket), "name end", dx=-12, dy=-8))
        else:
            marks.append(text(across, down, gap_name(bucket), "name", dx=12, dy=14))
    return chart("Predicted against actual results, by rating gap", x, y, marks, "tall")
