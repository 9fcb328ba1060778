"""What the pictures show: the leaders of a board, and one player."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from os.path import commonprefix
from typing import NamedTuple

from PIL import Image

from placings.board.board import Board
from placings.board.schema import Standing
from placings.site.avatars import SIDE, flag
from placings.site.charts.axes import linear_axis
from placings.site.colours import on_dark, on_light, rgb
from placings.site.formats import points
from placings.site.pictures.canvas import (
    ACCENT,
    BAND,
    FAINT,
    INK,
    MUTED,
    RULE,
    SPARE,
    Canvas,
    Raster,
    Vector,
    palette,
)
from placings.support.wording import counted

AVATAR = 144  # pixels a side
_WIDTH, _LEFT, _RIGHT = 1200, 72, 1128
_PREVIEW_ROWS, _BOARD_ROWS = 5, 10
_MOST_LETTERS = 120


class Preview(NamedTuple):
    """Drawn, but not yet compressed: that part can run on several threads."""

    canvas: Raster
    colours: bytes

    def png(self) -> bytes:
        return self.canvas.pngs([self.colours])[0]


class Drawings:
    def __init__(self, board: Board, title: str, name_of: Callable[[str], str]) -> None:
        settings, players = board.settings, board.players
        self._title, self._simulated = title, settings.simulated
        self._games, self._name_of = board.document.run.games, name_of
        self._by_elo = settings.rating == "elo"
        self._names = [name_of(standing.player) for standing in players]
        self._ranked = [standing for standing in players if standing.rank]
        self._light = palette("#14171d", "#fdfdfb", on_light(settings.accent))
        self._dark = palette("#eeeeea", "#111318", on_dark(settings.accent))
        self._headed = Raster.blank(_WIDTH, _height(_PREVIEW_ROWS))
        self._head(self._headed)

    def board_files(self) -> Iterator[tuple[str, bytes]]:
        preview = Raster(self._headed.image.copy())
        self._leaders(preview, _PREVIEW_ROWS)
        yield "preview.png", Preview(preview, self._light).png()
        rows = min(max(len(self._ranked), 2), _BOARD_ROWS)
        raster, vector = Raster.blank(_WIDTH, _height(rows)), Vector(_WIDTH, _height(rows))
        for canvas in (raster, vector):
            self._head(canvas)
            self._leaders(canvas, rows)
        themes = {"board": self._light, "board-dark": self._dark}
        pngs = raster.pngs(list(themes.values()))
        for (name, colours), png in zip(themes.items(), pngs, strict=True):
            yield f"{name}.png", png
            yield f"{name}.svg", vector.svg(colours, self._title)

    def player(self, standing: Standing, avatar: Image.Image | None) -> Preview:
        canvas, room = Raster(self._headed.image.copy()), _RIGHT - 252
        own_colours = _avatar(canvas, avatar) if avatar else _emblem(canvas, standing.player)
        name = self._name_of(standing.player)
        size = 84 if len(name) <= 18 and canvas.width(name, 84) <= room else 56
        name = _abridged(name, self._names, lambda words: canvas.width(words, size) <= room)
        canvas.write(252, 244, name, size, INK)
        rank = (
            f"Rank {standing.rank} of {len(self._ranked):,}" if standing.rank else standing.status
        )
        record = f"{counted(standing.games, 'game')}  ·  {counted(standing.wins, 'win')}"
        line = "  ·  ".join(filter(None, [rank.capitalize(), record, standing.version]))
        line = _abridged(line, [], lambda words: canvas.width(words, 34) <= room)
        canvas.write(252, 306, line, 34, MUTED)

        canvas.write(_LEFT, 508, points(self._figures(standing)[1]), 150, ACCENT, bold=True)
        canvas.write(_LEFT, 560, "Elo" if self._by_elo else "Rating", 28, MUTED)
        self._among_peers(canvas, standing)
        if not self._by_elo:
            interval = f"95% range {points(standing.low)} to {points(standing.high)}"
            if standing.low == standing.high:
                interval = "Fixed by definition: it sets the scale"
            canvas.write(_RIGHT, 560, interval, 28, MUTED, right=True)
        return Preview(canvas, self._light + own_colours)

    def _figures(self, standing: Standing) -> tuple[float, float, float]:
        """The headline figure between the ends of its range. Elo has no range."""
        if self._by_elo and standing.elo is not None:
            return standing.elo, standing.elo, standing.elo
        return standing.low, standing.rating, standing.high

    def _head(self, canvas: Canvas) -> None:
        title = _abridged(self._title, [], lambda words: canvas.width(words, 38, True) <= 780)
        canvas.write(_LEFT, 88, title, 38, INK, bold=True)
        if self._simulated:
            canvas.write(_RIGHT, 88, "Simulated games", 28, MUTED, right=True)
        canvas.box(_LEFT, 112, _RIGHT, 117, INK)

    def _leaders(self, canvas: Canvas, rows: int) -> None:
        leaders, room = self._ranked[:rows], 430
        axis = linear_axis([v for s in leaders for v in self._figures(s)], margin=0.03)
        names = [self._name_of(standing.player) for standing in leaders]
        size = 38 if all(canvas.width(name, 38) <= room for name in names) else 28
        for row, standing in enumerate(leaders):
            y, figures = 180 + 80 * row, self._figures(standing)
            name = _abridged(names[row], self._names, lambda w: canvas.width(w, size) <= room)
            canvas.write(_LEFT, y, str(standing.rank), 38, MUTED, bold=True)
            canvas.write(140, y, name, size, INK)
            canvas.write(700, y, points(figures[1]), 38, INK, bold=True, right=True)
            if self._by_elo:
                canvas.box(740, y - 13, _RIGHT, y - 11, RULE)
            _bar(canvas, y - 12, *(740 + axis.at(value) * 3.88 for value in figures))
            canvas.box(_LEFT, y + 26, _RIGHT, y + 26, RULE)
        foot, counts = _height(rows) - 48, counted(self._games, "rated game")
        if len(self._ranked) > rows:
            counts += f"  ·  Top {rows} of {len(self._ranked):,}"
        canvas.write(_LEFT, foot, counts, 28, MUTED)
        if leaders:
            key = "Elo" if self._by_elo else "Rating with its 95% range"
            canvas.write(_RIGHT, foot, key, 28, MUTED, right=True)
        else:
            canvas.write(_LEFT, 140 + 40 * rows, "Nobody is ranked yet", 84, INK)

    def _among_peers(self, canvas: Canvas, standing: Standing) -> None:
        is_apart = standing.status in ("inactive", "unlinked")
        sample = [] if is_apart else self._ranked[:: 1 + len(self._ranked) // 80]
        own, peers = self._figures(standing), [self._figures(peer)[1] for peer in sample]
        axis = linear_axis([*own, *peers], margin=0.03)

        def across(figure: float) -> float:
            return 520 + axis.at(figure) * (_RIGHT - 520) / 100

        canvas.box(520, 508, _RIGHT, 509, RULE)
        for x in map(across, peers):
            canvas.box(x, 476, x + 1, 508, FAINT)
        _bar(canvas, 440, *map(across, own))


def _height(rows: int) -> int:
    return 230 + 80 * rows


def _bar(canvas: Canvas, y: int, low: float, value: float, high: float) -> None:
    canvas.box(low, y - 11, high, y + 11, BAND)
    canvas.box(value - 4, y - 21, value + 4, y + 21, ACCENT)


def _emblem(canvas: Raster, name: str) -> bytes:
    """Gives the colours that it adds to the palette."""
    background, foreground, polygons = flag(name)
    top, cell = 168, AVATAR // SIDE
    canvas.box(_LEFT, top, _LEFT + AVATAR, top + AVATAR, SPARE)
    for polygon in polygons:
        corners = zip(polygon[::2], polygon[1::2], strict=True)
        canvas.draw.polygon([(_LEFT + x * cell, top + y * cell) for x, y in corners], SPARE + 1)
    return bytes(rgb(background) + rgb(foreground))


def _avatar(canvas: Raster, avatar: Image.Image) -> bytes:
    """Gives the colours that it adds to the palette."""
    on_paper = Image.alpha_composite(Image.new("RGBA", avatar.size, "#fdfdfb"), avatar)
    reduced = on_paper.convert("RGB").quantize(256 - SPARE, Image.Quantize.FASTOCTREE)
    indices = Image.frombytes("L", reduced.size, reduced.tobytes())
    canvas.image.paste(indices.point(lambda index: index + SPARE), (_LEFT, 168))
    return bytes(reduced.getpalette() or [])[: 3 * (256 - SPARE)]


def _abridged(name: str, others: Sequence[str], fits: Callable[[str], bool]) -> str:
    """As much as fits: both ends, and each place where a name that would look the same differs."""
    if len(name) <= _MOST_LETTERS and fits(name):
        return name
    anchors = {0, len(name) - 1}
    while True:
        pieces = _around(name, anchors, fits)
        alike = (o for o in others if o.startswith(pieces[0]) and o.endswith(pieces[-1]))
        forks = {len(commonprefix([name, other])) for other in alike if other != name}  # noqa: RUF071
        if forks <= anchors:
            return "…".join(pieces)
        anchors |= forks


def _around(name: str, anchors: set[int], fits: Callable[[str], bool]) -> list[str]:
    """The longest pieces of `name` around those places that fit, with an ellipsis between."""
    places = range(len(name))
    order = sorted(places, key=lambda at: min(abs(at - anchor) for anchor in anchors))

    def pieces(letters: int) -> list[str]:
        runs = groupby(places, set(order[:letters]).__contains__)
        return ["".join(name[at] for at in run) for is_kept, run in runs if is_kept]

    counts = range(2, min(len(name), _MOST_LETTERS))
    return pieces(2 + bisect_left(counts[1:], True, key=lambda n: not fits("…".join(pieces(n)))))
