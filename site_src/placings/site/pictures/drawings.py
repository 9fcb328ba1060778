"""What the pictures show: the leaders of a board, one player, and a badge."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from os.path import commonprefix
from typing import NamedTuple

from PIL import Image

from placings.board.board import Board
from placings.board.schema import Standing
from placings.site.api import Badge
from placings.site.avatars import SIDE, flag
from placings.site.charts.axes import linear_axis
from placings.site.colours import on_dark, on_light, rgb
from placings.site.formats import points
from placings.site.pictures.canvas import (
    ACCENT,
    BAND,
    FAINT,
    FIRST_FREE,
    INK,
    MUTED,
    RULE,
    Canvas,
    Raster,
    Vector,
    ems,
    palette,
    xml_text,
)
from placings.support.wording import counted

AVATAR = 144  # pixels a side
_WIDTH, _LEFT, _RIGHT = 1200, 72, 1128
_PREVIEW_ROWS, _BOARD_ROWS = 5, 10
_MOST_LETTERS = 120


class _Figures(NamedTuple):
    low: float
    headline: float
    high: float


class Drawings:
    """The pictures of one board. Positions and sizes are in pixels."""

    def __init__(self, board: Board, title: str, name_of: Callable[[str], str]) -> None:
        settings, players = board.settings, board.players
        self._title, self._simulated = title, settings.simulated
        self._games, self._name_of = board.document.run.games, name_of
        self._by_elo = settings.rating == "elo"
        self._names = [name_of(standing.player) for standing in players]
        self._ranked = [standing for standing in players if standing.rank]
        self._light = palette("#14171d", "#fdfdfb", on_light(settings.accent))
        self._dark = palette("#eeeeea", "#111318", on_dark(settings.accent))
        self._blank_preview = Raster.blank(_WIDTH, _height(_PREVIEW_ROWS))
        self._draw_title(self._blank_preview)

    def board_files(self) -> Iterator[tuple[str, bytes]]:
        """The board's link preview, and its leaders in both themes as PNG and SVG."""
        preview = Raster(self._blank_preview.image.copy())
        self._draw_leaders(preview, _PREVIEW_ROWS)
        yield "preview.png", preview.png(self._light)
        rows = min(max(len(self._ranked), 2), _BOARD_ROWS)
        raster, vector = Raster.blank(_WIDTH, _height(rows)), Vector(_WIDTH, _height(rows))
        for canvas in (raster, vector):
            self._draw_title(canvas)
            self._draw_leaders(canvas, rows)
        for name, colours in (("board", self._light), ("board-dark", self._dark)):
            yield f"{name}.png", raster.png(colours)
            yield f"{name}.svg", vector.svg(colours, self._title)

    def player(self, standing: Standing, avatar: Image.Image | None) -> bytes:
        """A card's link preview, as a PNG."""
        canvas, room = Raster(self._blank_preview.image.copy()), _RIGHT - 252
        if avatar:
            extra_colours = _draw_avatar(canvas, avatar)
        else:
            extra_colours = _draw_emblem(canvas, standing.player)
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

        canvas.write(_LEFT, 508, points(self._figures(standing).headline), 150, ACCENT, bold=True)
        canvas.write(_LEFT, 560, "Elo" if self._by_elo else "Rating", 28, MUTED)
        self._draw_among_peers(canvas, standing)
        if not self._by_elo:
            interval = f"95% range {points(standing.low)} to {points(standing.high)}"
            if standing.low == standing.high:
                interval = "Fixed by definition: it sets the scale"
            canvas.write(_RIGHT, 560, interval, 28, MUTED, right=True)
        return canvas.png(self._light + extra_colours)

    def _figures(self, standing: Standing) -> _Figures:
        """The headline figure between the ends of its range. Elo has no range."""
        if self._by_elo and standing.elo is not None:
            return _Figures(standing.elo, standing.elo, standing.elo)
        return _Figures(standing.low, standing.rating, standing.high)

    def _draw_title(self, canvas: Canvas) -> None:
        title = _abridged(self._title, [], lambda words: canvas.width(words, 38, True) <= 780)
        canvas.write(_LEFT, 88, title, 38, INK, bold=True)
        if self._simulated:
            canvas.write(_RIGHT, 88, "Simulated games", 28, MUTED, right=True)
        canvas.box(_LEFT, 112, _RIGHT, 117, INK)

    def _draw_leaders(self, canvas: Canvas, rows: int) -> None:
        leaders, room = self._ranked[:rows], 430
        spanned = [figure for standing in leaders for figure in self._figures(standing)]
        axis = linear_axis(spanned, margin=0.03)
        names = [self._name_of(standing.player) for standing in leaders]
        size = 38 if all(canvas.width(name, 38) <= room for name in names) else 28
        for row, standing in enumerate(leaders):
            y, figures = 180 + 80 * row, self._figures(standing)
            name = _abridged(names[row], self._names, lambda text: canvas.width(text, size) <= room)
            canvas.write(_LEFT, y, str(standing.rank), 38, MUTED, bold=True)
            canvas.write(140, y, name, size, INK)
            canvas.write(700, y, points(figures.headline), 38, INK, bold=True, right=True)
            if self._by_elo:
                canvas.box(740, y - 13, _RIGHT, y - 11, RULE)
            _draw_range(canvas, y - 12, *(740 + axis.at(value) * 3.88 for value in figures))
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

    def _draw_among_peers(self, canvas: Canvas, standing: Standing) -> None:
        is_apart = standing.status in ("inactive", "unlinked")
        sample = [] if is_apart else self._ranked[:: 1 + len(self._ranked) // 80]
        figures, peers = self._figures(standing), [self._figures(peer).headline for peer in sample]
        axis = linear_axis([*figures, *peers], margin=0.03)

        def across(figure: float) -> float:
            return 520 + axis.at(figure) * (_RIGHT - 520) / 100

        canvas.box(520, 508, _RIGHT, 509, RULE)
        for x in map(across, peers):
            canvas.box(x, 476, x + 1, 508, FAINT)
        _draw_range(canvas, 440, *map(across, figures))


def badge_svg(badge: Badge) -> bytes:
    """A badge that needs no outside service. It is white on dark, which suits both themes."""
    colour = "5d626b" if badge.color == "lightgrey" else badge.color
    parts, left = [], 0
    for words, fill in ((badge.label, "33373f"), (badge.message, colour)):
        width = round(12.5 * ems(words))
        parts.append(
            f'<rect x="{left}" width="{width + 14}" height="20" fill="#{fill}"/>'
            f'<text x="{left + 7}" y="14" textLength="{width}" lengthAdjust="spacingAndGlyphs">'
            f"{xml_text(words)}</text>"
        )
        left += width + 14
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left}" height="20" role="img" '
        'fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">'
        f"<title>{xml_text(f'{badge.label}: {badge.message}')}</title>{''.join(parts)}</svg>"
    ).encode()


def _height(rows: int) -> int:
    """The height of a picture with that many leaders."""
    return 230 + 80 * rows


def _draw_range(canvas: Canvas, y: int, low: float, value: float, high: float) -> None:
    canvas.box(low, y - 11, high, y + 11, BAND)
    canvas.box(value - 4, y - 21, value + 4, y + 21, ACCENT)


def _draw_emblem(canvas: Raster, name: str) -> bytes:
    """Draws it, and gives the colours that it adds to the palette."""
    background, foreground, polygons = flag(name)
    top, cell = 168, AVATAR // SIDE
    canvas.box(_LEFT, top, _LEFT + AVATAR, top + AVATAR, FIRST_FREE)
    for polygon in polygons:
        corners = zip(polygon[::2], polygon[1::2], strict=True)
        canvas.draw.polygon(
            [(_LEFT + x * cell, top + y * cell) for x, y in corners], FIRST_FREE + 1
        )
    return bytes(rgb(background) + rgb(foreground))


def _draw_avatar(canvas: Raster, avatar: Image.Image) -> bytes:
    """Draws it, and gives the colours that it adds to the palette."""
    on_paper = Image.alpha_composite(Image.new("RGBA", avatar.size, "#fdfdfb"), avatar)
    reduced = on_paper.convert("RGB").quantize(256 - FIRST_FREE, Image.Quantize.FASTOCTREE)
    indices = Image.frombytes("L", reduced.size, reduced.tobytes())
    canvas.image.paste(indices.point(lambda index: index + FIRST_FREE), (_LEFT, 168))
    return bytes(reduced.getpalette() or [])[: 3 * (256 - FIRST_FREE)]


def _abridged(name: str, others: Sequence[str], fits: Callable[[str], bool]) -> str:
    """As much of a name as fits: both ends, and where it differs from `others` that look alike."""
    if len(name) <= _MOST_LETTERS and fits(name):
        return name
    kept = {0, len(name) - 1}
    while True:
        pieces = _around(name, kept, fits)
        alike = [
            other for other in others if other.startswith(pieces[0]) and other.endswith(pieces[-1])
        ]
        differences = {len(commonprefix([name, other])) for other in alike if other != name}  # noqa: RUF071
        if differences <= kept:
            return "…".join(pieces)
        kept |= differences


def _around(name: str, kept: set[int], fits: Callable[[str], bool]) -> list[str]:
    """The longest pieces of `name` around those places that fit, with an ellipsis between."""
    places = range(len(name))
    order = sorted(places, key=lambda at: min(abs(at - place) for place in kept))

    def pieces(letters: int) -> list[str]:
        runs = groupby(places, set(order[:letters]).__contains__)
        return ["".join(name[at] for at in run) for is_kept, run in runs if is_kept]

    def overflows(letters: int) -> bool:
        return not fits("…".join(pieces(letters)))

    # Two letters are always shown. Search for how many more fit.
    more = bisect_left(range(3, min(len(name), _MOST_LETTERS)), True, key=overflows)
    return pieces(2 + more)
