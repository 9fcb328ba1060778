"""A replay's charts over time, and the map that its playback is drawn on."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from placings.replays.types import Map, Objective
from placings.site.charts.axes import Axis, chart, line, linear_axis, path, text
from placings.site.formats import number

_COLOURS = 8
_LABEL_HEIGHT = 8.0  # percent of the plot

_LANE_FILLED = 0.74  # of a lane's height

_TERRAIN = {"~": "water", "^": "forest", "#": "rock"}
# Each is drawn round the middle of its tile.
_SIGNS = {
    "victory_point": "M0-.3 .08-.1.29-.09.12.05.18.25 0 .14-.18.25-.12.05-.29-.09-.08-.1z",
    "income": "M0-.27.21 0 0 .27-.21 0z",
    "factory": "M-.24.22v-.3l.16.1v-.1l.16.1v-.26h.16v.46z",
    "depot": "M-.08-.23h.16v.15h.15v.16h-.15v.15h-.16v-.15h-.15v-.16h.15z",
}
_OTHER_SIGN = "M-.15-.15h.3v.3h-.3z"
_NAMES = {
    "victory_point": ("Victory point", "Victory points"),
    "income": ("Income", "Income sites"),
    "factory": ("Factory", "Factories"),
    "depot": ("Depot", "Depots"),
}


class Series(NamedTuple):
    name: str
    xs: Sequence[float]
    ys: Sequence[float]


def line_chart(title: str, x_label: str, y_label: str, series: Sequence[Series]) -> Markup:
    """Several series over one axis, each named where it ends."""
    xs, ys = [v for s in series for v in s.xs], [v for s in series for v in s.ys]
    x = linear_axis(xs, x_label, least_step=_least_step(xs))
    y = linear_axis(ys, y_label, _compact, ticks=4, margin=0.04, least_step=_least_step(ys))
    drawn = [(f"series-{i % _COLOURS + 1}", s) for i, s in enumerate(series) if len(s.xs)]
    marks = [
        path(zip(map(x.at, s.xs), map(y.down, s.ys), strict=True), f"trace {colour}")
        for colour, s in drawn
    ]
    heights = _spread_labels([y.down(s.ys[-1]) for _, s in drawn])
    for (colour, s), height in zip(drawn, heights, strict=True):
        marks.append(text(100, height, "■", f"key {colour}", dx=5))
        marks.append(text(100, height, s.name, "name", dx=17))
    return chart(title, x, y, marks, "named")


def _least_step(values: Sequence[float]) -> float:
    return 1.0 if all(value == int(value) for value in values) else 0.0


def _compact(value: float) -> str:
    for size, suffix in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if abs(value) >= size * 10:
            return number(value / size) + suffix
    return number(value)


def _spread_labels(wanted: Sequence[float]) -> list[float]:
    """Heights near the wanted ones, in the same order, that leave each label room."""
    gap = min(_LABEL_HEIGHT, 100 / max(1, len(wanted)))
    heights, floor = list(wanted), 0.0
    for rank, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        ceiling = 100 - gap * (len(wanted) - 1 - rank)
        heights[index] = round(min(max(wanted[index], floor), ceiling), 1)
        floor = heights[index] + gap
    return heights


def lane_chart(title: str, x_label: str, series: Sequence[Series]) -> Markup:
    """Small counts, whose lines would overlap, in a lane for each seat. Lanes share one scale."""
    x = linear_axis((turn for lane in series for turn in lane.xs), x_label, least_step=1)
    most = max(1, *(max(lane.ys) for lane in series))
    height = 100 / len(series)
    marks = []
    for index, lane in enumerate(series):
        floor, colour = round(height * (index + 1), 1), f"series-{index + 1}"
        top, middle = (round(floor - height * _LANE_FILLED * share, 1) for share in (1, 0.5))
        ys = [round(floor + (top - floor) * count / most, 1) for count in lane.ys]
        outline = [(0.0, floor), *_steps([x.at(turn) for turn in lane.xs], ys), (100.0, floor)]
        marks += [
            line(0, top, 100, top, "grid"),
            text(0, top, number(most), "tick end", dx=-8),
            path(outline, f"lane {colour}"),
            text(100, middle, "■", f"key {colour}", dx=5),
            text(100, middle, lane.name, "name", dx=17),
        ]
    return chart(title, x, Axis(0, 1, []), marks, "named")


def _steps(xs: list[float], ys: list[float]) -> Iterator[tuple[float, float]]:
    """Each count spans the turn that led to it, so the last one shows too."""
    level = ys[0]
    yield 0, level
    for start, y in zip(xs, ys[1:], strict=False):
        if y != level:
            yield from ((start, level), (start, y))
            level = y
    yield 100, level


class Ground(NamedTuple):
    """The still part of a playback, as SVG path data in which a tile is one unit wide."""

    terrain: dict[str, str]  # by name
    signs: dict[str, str]  # by kind of objective
    names: dict[str, str]  # by kind of objective


def ground(grid: Map, objectives: list[Objective]) -> Ground:
    terrain = {name: tiles for mark, name in _TERRAIN.items() if (tiles := _runs(grid, mark))}
    signs = {o.kind: _SIGNS.get(o.kind, _OTHER_SIGN) for o in objectives}
    return Ground(terrain, signs, {kind: kind_name(kind) for kind in signs})


def kind_name(kind: str, plural: bool = False) -> str:
    return _NAMES[kind][plural] if kind in _NAMES else kind.replace("_", " ").capitalize()


def _runs(grid: Map, mark: str) -> str:
    return "".join(
        f"M{run.start()} {y}h{len(run[0])}v1h-{len(run[0])}z"
        for y, row in enumerate(grid.terrain)
        for run in re.finditer(f"{re.escape(mark)}+", row)
    )
