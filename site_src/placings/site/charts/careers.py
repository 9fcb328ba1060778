"""One player's strength as it changed: over the calendar, or from version to version."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

from markupsafe import Markup

from placings.board.leaders import seconds
from placings.board.schema import EloPoint, HistoryPoint, Version
from placings.site.charts.axes import Axis, chart, dot, line, linear_axis, path, text
from placings.site.charts.dates import date_axis
from placings.site.charts.labels import LETTER, SCREENS
from placings.site.charts.ratings import anchor_guide, point_in_words
from placings.site.formats import day, period, points, signed, version_name
from placings.site.names import abridged, shorten
from placings.support.wording import counted

_DRAWN_SINGLY, _MOST_DRAWN = 12, 250  # versions


def path_chart(
    history: Sequence[HistoryPoint],
    peak: HistoryPoint | None,
    anchor_rating: float | None,
    zone: str | None,
) -> Markup:
    """The fitted path with its band. The part after the player's last game is dashed."""
    began, ended = history[0].finished_at, history[-1].finished_at
    assert began and ended
    x = replace(date_axis(began, ended, zone), label=period((began, ended), zone))
    played = history[: 1 + [point.played for point in history].index(history[-1].played)]
    y = _rating_axis([end for point in played for end in (point.low, point.high)])

    def corner(point: HistoryPoint, value: float) -> tuple[float, float]:
        return x.at(seconds(point)), min(max(y.down(value), 0), 100)

    band = [corner(p, p.high) for p in history] + [corner(p, p.low) for p in reversed(history)]
    trace = [corner(point, point.rating) for point in history]
    marks = [
        path(band, "band"),
        *anchor_guide(y, anchor_rating),
        path(trace[: len(played)], "trace"),
        path(trace[len(played) - 1 :], "trace away"),
        dot(*trace[-1], "point", radius=5),
    ]
    top = corner(peak or history[0], (peak or history[0]).rating)
    if peak:
        marks.append(dot(*top, "hollow peak", radius=5))
        marks.append(text(*top, f"Peak rating {points(peak.rating)}", _named(top[0]), dy=-12))
    if not peak or points(peak.rating) != points(history[-1].rating) or top[0] < 60:
        dy = 20 if top[0] >= 60 else -11
        marks.append(text(*trace[-1], points(history[-1].rating), "name strong end", 4, dy))
    marks += (
        dot(*at, "target", point_in_words(point, zone), 6)
        for at, point in zip(trace, history, strict=True)
    )
    ends = (f"{points(p.rating)} on {day(p.finished_at, zone)}" for p in (history[0], history[-1]))
    return chart(f"Rating history, from {' to '.join(ends)}", x, y, marks)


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
    """A few versions are drawn singly, with each step's size; a long run is a curve in a band."""
    last, singly = len(versions) - 1, len(versions) <= _DRAWN_SINGLY
    x = Axis(-0.5 * singly, last + 0.5 * singly, [], "Version")
    y = _rating_axis([end for own in versions for end in (own.low, own.high)])
    at = [(x.at(index), y.down(own.rating)) for index, own in enumerate(versions)]
    drawn = [*range(0, last, ceil(last / _MOST_DRAWN)), last]
    marks = anchor_guide(y, anchor_rating)
    if singly:
        for index, own in enumerate(versions):
            across = at[index][0]
            marks.append(line(across, y.down(own.low), across, y.down(own.high), "whisker broad"))
            if own.step:
                marks.append(line(*at[index - 1], *at[index], f"step {_tone(own)}"))
        marks += (dot(*at[n], "point", _in_words(versions[n]), 6) for n in drawn)
    else:
        highs = [(at[n][0], y.down(versions[n].high)) for n in drawn]
        lows = [(at[n][0], y.down(versions[n].low)) for n in reversed(drawn)]
        marks += [path(highs + lows, "band"), path([at[n] for n in drawn], "trace")]
        clear = [n for n, own in enumerate(versions) if own.step and own.step.clear]
        marks += (
            dot(*at[n], f"point {_tone(versions[n])}", _in_words(versions[n]))
            for n in clear[:: 1 + len(clear) // _MOST_DRAWN]
        )
        marks.append(text(*at[-1], points(versions[-1].rating), "name strong end", 4, -11))
    for screen, (width, _) in SCREENS.items():
        marks += [f'<g class="{screen}">', *_version_labels(versions, at, width), "</g>"]
    ends = (
        f"{points(v.rating)} for {version_name(v.version)}" for v in (versions[0], versions[-1])
    )
    return chart(f"Rating by version, from {' to '.join(ends)}", x, y, marks)


def _version_labels(
    versions: Sequence[Version], at: Sequence[tuple[float, float]], width: int
) -> Iterator[str]:
    """As many names as fit along the axis, and each step's size if there is room."""
    last, room = len(versions) - 1, width / len(versions)
    labels = [version_name(own.version) for own in versions]
    names = list(map(shorten(labels, max(10, int(room / LETTER) - 2)).__getitem__, labels))
    needed = (max(map(len, names)) + 2) * LETTER
    if needed <= room:
        shown: Sequence[int] = range(last + 1)
    else:
        # A name at either end lies wholly inward, so it takes half as much room again.
        gaps = max(1, min(int(last // ceil(1.5 * needed / room)), 5))
        shown = [round(last * n / gaps) for n in range(gaps + 1)]
    for index in shown:
        across, half = at[index][0], 50 * len(names[index]) * LETTER / width
        side = "" if across < half - 4 else " end" if across > 101 - half else " middle"
        yield text(across, 100, names[index], f"tick{side}", dy=18)
    for index, own in enumerate(versions):
        if own.step and room > 50 and len(versions) <= _DRAWN_SINGLY:
            across, down = (
                round((a + b) / 2, 1) for a, b in zip(*at[index - 1 : index + 1], strict=True)
            )
            # Beside a steep line, and above a level one.
            rise = at[index - 1][1] - at[index][1]
            side = "middle" if abs(rise) < 20 else "end" if rise > 0 else "start"
            kind = f"name {side} change {_tone(own)}"
            yield text(across, down, signed(own.step.points), kind, dy=-10)


def _rating_axis(values: Sequence[float]) -> Axis:
    return linear_axis(values, "Rating", points, ticks=7, margin=0.08, least_step=1)


def _named(across: float) -> str:
    return "name strong" + ("" if across < 20 else " end" if across > 80 else " middle")


def _tone(version: Version) -> str:
    if not (version.step and version.step.clear):
        return "still"
    return "up" if version.step.points > 0 else "down"


def _in_words(version: Version) -> str:
    figures = f"{points(version.rating)} ({points(version.low)} to {points(version.high)})"
    step = f", a step of {signed(version.step.points)}" if version.step else ""
    return f"{abridged(version_name(version.version), 40)}: {figures}{step}"
