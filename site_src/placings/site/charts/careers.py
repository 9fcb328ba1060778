"""One player's rating over time: by refit, by date, by game (for Elo) or by version."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

from markupsafe import Markup

from placings.board.leaders import seconds, until_last_game
from placings.board.schema import EloPoint, HistoryPoint, Version
from placings.site.charts.axes import (
    LETTER_WIDTH,
    Axis,
    chart,
    date_axis,
    dot,
    line,
    linear_axis,
    path,
    text,
)
from placings.site.formats import day, period, points, signed, version_name
from placings.site.names import abridged, shorten
from placings.support.wording import counted

Point = tuple[float, float]  # in percent from the top left

_VERSIONS_DRAWN_SINGLY = 12
_MOST_VERSIONS_DRAWN = 250
_PLOT_WIDTHS = {"roomy": 740, "narrow": 285}  # pixels, on wide and on narrow screens


def history_chart(
    history: Sequence[HistoryPoint], anchor_rating: float | None, zone: str | None
) -> Markup:
    """The rating at each refit, against the number of games on the board."""
    began, ended = history[0].finished_at, history[-1].finished_at
    label = "Games on the board"
    if began and ended:
        label += f", {period((began, ended), zone)}"
    x = linear_axis([point.games for point in history], label, least_step=1)
    # The first few ranges are vast, and would flatten the line: the band may run off the chart.
    settled = history[len(history) // 4 :]
    heights = [point.rating for point in history] + _range_ends(settled)
    y = linear_axis(heights, "Rating", points, ticks=7, margin=0.1, least_step=1)
    trace, band = _trace_and_band(history, [x.at(point.games) for point in history], y)
    first, last = points(history[0].rating), points(history[-1].rating)
    marks = [
        path(band, "band"),
        *_anchor_guide(y, anchor_rating),
        path(trace, "trace"),
        dot(*trace[-1], "point", radius=5),
        text(*trace[-1], last, "name strong end", dx=4, dy=-11),
        *_tooltips(history, trace, zone),
    ]
    return chart(f"Rating history, from {first} to {last}", x, y, marks)


def path_chart(
    history: Sequence[HistoryPoint],
    peak: HistoryPoint | None,
    anchor_rating: float | None,
    zone: str | None,
) -> Markup:
    """A drifting rating against the date. The part after the player's last game is dashed."""
    began, ended = history[0].finished_at, history[-1].finished_at
    assert began and ended
    x = replace(date_axis(began, ended, zone), label=period((began, ended), zone))
    played = until_last_game(history)
    y = _rating_axis(_range_ends(played))
    trace, band = _trace_and_band(history, [x.at(seconds(point)) for point in history], y)
    marks = [
        path(band, "band"),
        *_anchor_guide(y, anchor_rating),
        path(trace[: len(played)], "trace"),
        path(trace[len(played) - 1 :], "trace away"),
        dot(*trace[-1], "point", radius=5),
    ]
    first, last = points(history[0].rating), points(history[-1].rating)
    peak_is_near_end = False
    if peak:
        across, down = x.at(seconds(peak)), _within_chart(y.down(peak.rating))
        peak_is_near_end = across >= 60
        words, kind = f"Peak rating {points(peak.rating)}", f"name strong {_alignment(across)}"
        marks.append(dot(across, down, "hollow peak", radius=5))
        marks.append(text(across, down, words, kind.strip(), dy=-12))
    if not peak_is_near_end:
        marks.append(text(*trace[-1], last, "name strong end", dx=4, dy=-11))
    elif peak and points(peak.rating) != last:  # below the line, clear of the peak's label
        marks.append(text(*trace[-1], last, "name strong end", dx=4, dy=20))
    marks += _tooltips(history, trace, zone)
    title = f"Rating history, from {first} on {day(began, zone)} to {last} on {day(ended, zone)}"
    return chart(title, x, y, marks)


def elo_chart(history: Sequence[EloPoint], start: float, zone: str | None) -> Markup:
    """A player's Elo over its own games, from the start that everyone has."""
    x = linear_axis([0, history[-1].played], "Games played", least_step=1)
    y = replace(_rating_axis([start, *(point.elo for point in history)]), label="Elo")
    trace = [(x.at(point.played), y.down(point.elo)) for point in history]
    last = points(history[-1].elo)
    marks = [
        line(0, y.down(start), 100, y.down(start), "guide"),
        path([(0, y.down(start)), *trace], "trace"),
        dot(*trace[-1], "point", radius=5),
        text(*trace[-1], last, "name strong end", dx=4, dy=-11),
    ]
    for at, point in zip(trace, history, strict=True):
        date = f", {day(point.finished_at, zone)}" if point.finished_at else ""
        tip = f"{points(point.elo)} after {counted(point.played, 'game')}{date}"
        marks.append(dot(*at, "target", tip, 6))
    return chart(f"Elo history, from {points(start)} to {last}", x, y, marks)


def lineage_chart(versions: Sequence[Version], anchor_rating: float | None) -> Markup:
    """The rating by version. A few are drawn singly, and a long run as a curve in a band."""
    are_few = len(versions) <= _VERSIONS_DRAWN_SINGLY
    margin = 0.5 if are_few else 0
    x = Axis(-margin, len(versions) - 1 + margin, [], "Version")
    y = _rating_axis(_range_ends(versions))
    trace = [(x.at(index), y.down(version.rating)) for index, version in enumerate(versions)]
    marks = _anchor_guide(y, anchor_rating)
    marks += _single_versions(versions, trace, y) if are_few else _version_curve(versions, trace, y)
    for screen, width in _PLOT_WIDTHS.items():
        marks += [f'<g class="{screen}">', *_version_names(versions, trace, width)]
        if are_few and width / len(versions) > 50:
            marks += _step_sizes(versions, trace)
        marks.append("</g>")
    first, last = (
        f"{points(version.rating)} for {version_name(version.version)}"
        for version in (versions[0], versions[-1])
    )
    return chart(f"Rating by version, from {first} to {last}", x, y, marks)


def _single_versions(versions: Sequence[Version], trace: list[Point], y: Axis) -> Iterator[str]:
    """Each version's range and dot, and the step to it."""
    for index, version in enumerate(versions):
        across = trace[index][0]
        yield line(across, y.down(version.low), across, y.down(version.high), "whisker broad")
        if version.step:
            yield line(*trace[index - 1], *trace[index], f"step {_tone(version)}")
    for at, version in zip(trace, versions, strict=True):
        yield dot(*at, "point", _version_in_words(version), 6)


def _version_curve(versions: Sequence[Version], trace: list[Point], y: Axis) -> Iterator[str]:
    """A line through an even sample of the versions, with a dot at the clear steps."""
    last = len(versions) - 1
    sample = [*range(0, last, ceil(last / _MOST_VERSIONS_DRAWN)), last]
    highs = [(trace[index][0], y.down(versions[index].high)) for index in sample]
    lows = [(trace[index][0], y.down(versions[index].low)) for index in sample]
    yield path(highs + lows[::-1], "band")
    yield path([trace[index] for index in sample], "trace")
    clear = [index for index, version in enumerate(versions) if version.step and version.step.clear]
    for index in clear[:: 1 + len(clear) // _MOST_VERSIONS_DRAWN]:
        version = versions[index]
        yield dot(*trace[index], f"point {_tone(version)}", _version_in_words(version))
    yield text(*trace[-1], points(versions[-1].rating), "name strong end", dx=4, dy=-11)


def _version_names(versions: Sequence[Version], trace: list[Point], width: int) -> Iterator[str]:
    """As many names as fit along an axis of `width` pixels."""
    last, room_each = len(versions) - 1, width / len(versions)
    labels = [version_name(version.version) for version in versions]
    short = shorten(labels, max(10, int(room_each / LETTER_WIDTH) - 2))
    names = [short[label] for label in labels]
    needed = (max(map(len, names)) + 2) * LETTER_WIDTH
    shown = list(range(last + 1))
    if needed > room_each:
        # A name at either end lies wholly inward, so it takes half as much room again.
        gaps = max(1, min(last // ceil(1.5 * needed / room_each), 5))
        shown = [round(last * gap / gaps) for gap in range(gaps + 1)]
    for index in shown:
        across, half_width = trace[index][0], 50 * len(names[index]) * LETTER_WIDTH / width
        kind = f"tick {_alignment(across, half_width - 4, 101 - half_width)}"
        yield text(across, 100, names[index], kind.strip(), dy=18)


def _step_sizes(versions: Sequence[Version], trace: list[Point]) -> Iterator[str]:
    """Each step's points, halfway along it: beside a steep line, and above a level one."""
    for index, version in enumerate(versions):
        if not version.step:
            continue
        (x1, y1), (x2, y2) = trace[index - 1], trace[index]
        alignment = "middle"
        if abs(y1 - y2) >= 20:
            alignment = "end" if y1 > y2 else "start"
        across, down = round((x1 + x2) / 2, 1), round((y1 + y2) / 2, 1)
        kind = f"name {alignment} change {_tone(version)}"
        yield text(across, down, signed(version.step.points), kind, dy=-10)


def _trace_and_band(
    history: Sequence[HistoryPoint], across: Sequence[float], y: Axis
) -> tuple[list[Point], list[Point]]:
    """The corners of the rating's line, and of the band around it."""
    trace, highs, lows = [], [], []
    for x, point in zip(across, history, strict=True):
        trace.append((x, _within_chart(y.down(point.rating))))
        highs.append((x, _within_chart(y.down(point.high))))
        lows.append((x, _within_chart(y.down(point.low))))
    return trace, highs + lows[::-1]


def _tooltips(
    history: Sequence[HistoryPoint], trace: list[Point], zone: str | None
) -> Iterator[str]:
    for at, point in zip(trace, history, strict=True):
        date = f", {day(point.finished_at, zone)}" if point.finished_at else ""
        tip = f"{_with_range(point)} after playing {counted(point.played, 'game')}{date}"
        yield dot(*at, "target", tip, 6)


def _anchor_guide(y: Axis, rating: float | None) -> list[str]:
    """A line at the anchor's rating, if that is on the chart."""
    if rating is None or not y.start < rating < y.stop:
        return []
    height = y.down(rating)
    return [line(0, height, 100, height, "guide"), text(0, height, "Anchor", "faint", dx=6, dy=-6)]


def _rating_axis(values: Sequence[float]) -> Axis:
    return linear_axis(values, "Rating", points, ticks=7, margin=0.08, least_step=1)


def _range_ends(ratings: Sequence[HistoryPoint | Version]) -> list[float]:
    return [end for rating in ratings for end in (rating.low, rating.high)]


def _within_chart(percent: float) -> float:
    return min(max(percent, 0), 100)


def _alignment(across: float, left: float = 20, right: float = 80) -> str:
    """The CSS class that centres a label between `left` and `right`, and else turns it inward."""
    if across < left:
        return ""
    return "end" if across > right else "middle"


def _tone(version: Version) -> str:
    """The CSS class that colours the step to a version."""
    if not (version.step and version.step.clear):
        return "still"
    return "up" if version.step.points > 0 else "down"


def _with_range(rating: HistoryPoint | Version) -> str:
    return f"{points(rating.rating)} ({points(rating.low)} to {points(rating.high)})"


def _version_in_words(version: Version) -> str:
    step = f", a step of {signed(version.step.points)}" if version.step else ""
    return f"{abridged(version_name(version.version), 40)}: {_with_range(version)}{step}"
