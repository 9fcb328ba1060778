"""The pictures that chat and social sites show for a link."""

import io
import re
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from anyascii import anyascii
from PIL import Image, ImageDraw, ImageFont

from placings.board.schema import Standing
from placings.site.avatars import SIDE, flag
from placings.site.charts.axes import linear_axis
from placings.site.colours import mixed, on_light, rgb
from placings.site.formats import points
from placings.support.wording import counted

SIZE = (1200, 630)
# Adobe's own files, unchanged, from version 4.5.1 of its `source-serif` package.
_FONTS = Path(__file__).with_name("fonts")
_LEFT, _RIGHT = 72, 1128
# Drawn in grey and then given a palette, which is far quicker to encode than full colour. Text
# blends from PAPER down to INK or up to ACCENT, and the palette has a ramp for each.
_INK, _MUTED, _RULE, _PAPER, _BAND, _ACCENT, _EMBLEM_BACK, _EMBLEM_FRONT = (
    0,
    20,
    54,
    63,
    80,
    126,
    127,
    128,
)
_OUTSIDE_FONT = re.compile(
    r"[^\x20-\u017f\u0218-\u021b\u0386-\u03ce\u0400-\u045f\u1ea0-\u1ef9–—‘’“”…−]+"
)


class _Glyph(NamedTuple):
    mask: Image.Image
    left: int
    top: int
    advance: float


class Previews:
    def __init__(self, title: str, accent: str | None, simulated: bool, by_elo: bool) -> None:
        ink, paper, colour = rgb("#14171d"), rgb("#fdfdfb"), rgb(on_light(accent))
        ramps = [mixed(ink, paper, step / _PAPER) for step in range(_PAPER)]
        ramps += [mixed(paper, colour, step / _PAPER) for step in range(_PAPER + 1)]
        self._palette = b"".join(map(bytes, ramps))
        self._by_elo = by_elo
        self._blank = Image.new("L", SIZE, _PAPER)
        draw = ImageDraw.Draw(self._blank)
        _write(draw, _LEFT, 88, title, 38, _INK, bold=True, width=800)
        if simulated:
            _write(draw, _RIGHT, 88, "Simulated games", 28, _MUTED, right=True)
        draw.rectangle((_LEFT, 112, _RIGHT, 117), _INK)

    def player(self, standing: Standing, ranked: Sequence[Standing]) -> bytes:
        image = self._blank.copy()
        draw = ImageDraw.Draw(image)
        background, foreground, polygons = flag(standing.player)
        top, cell = 168, 24
        draw.rectangle((_LEFT, top, _LEFT + SIDE * cell, top + SIDE * cell), _EMBLEM_BACK)
        for polygon in polygons:
            corners = zip(polygon[::2], polygon[1::2], strict=True)
            draw.polygon([(_LEFT + x * cell, top + y * cell) for x, y in corners], _EMBLEM_FRONT)
        size = 84 if len(standing.player) <= 18 else 56
        _write(draw, 252, 244, standing.player, size, _INK, width=_RIGHT - 252)
        rank = f"Rank {standing.rank} of {len(ranked):,}" if standing.rank else standing.status
        record = f"{counted(standing.games, 'game')}  ·  {counted(standing.wins, 'win')}"
        parts = filter(None, [rank.capitalize(), record, standing.version])
        _write(draw, 252, 306, "  ·  ".join(parts), 34, _MUTED, width=_RIGHT - 252)

        figure = standing.elo if self._by_elo else standing.rating
        _write(draw, _LEFT, 508, points(figure), 150, _ACCENT, bold=True)
        _write(draw, _LEFT, 560, "Elo" if self._by_elo else "Rating", 28, _MUTED)
        is_apart = standing.status in ("inactive", "unlinked")
        _range(draw, standing, [] if is_apart else ranked[:: 1 + len(ranked) // 80])
        interval = f"95% range {points(standing.low)} to {points(standing.high)}"
        if standing.low == standing.high:
            interval = "Fixed by definition: it sets the scale"
        prefix = f"Rating {points(standing.rating)}  ·  " * self._by_elo
        _write(draw, _RIGHT, 560, prefix + interval, 28, _MUTED, right=True)
        return self._png(image, bytes(rgb(background) + rgb(foreground)))

    def board(self, ranked: Sequence[Standing], games: int) -> bytes:
        image = self._blank.copy()
        draw = ImageDraw.Draw(image)
        leaders = ranked[:5]
        axis = linear_axis([v for s in leaders for v in (s.low, s.high)], margin=0.03)
        for row, standing in enumerate(leaders):
            y = 180 + 80 * row
            figure = points(standing.elo if self._by_elo else standing.rating)
            _write(draw, _LEFT, y, str(standing.rank), 38, _MUTED, bold=True)
            _write(draw, 124, y, standing.player, 38, _INK, width=440)
            _write(draw, 690, y, figure, 38, _INK, bold=True, right=True)
            values = (standing.low, standing.rating, standing.high)
            _bar(draw, y - 12, *(740 + axis.at(value) * 3.88 for value in values))
            draw.line((_LEFT, y + 26, _RIGHT, y + 26), _RULE)
        if not leaders:
            _write(draw, _LEFT, 340, "Nobody is ranked yet", 84, _INK)
        _write(draw, _LEFT, 582, counted(games, "rated game"), 28, _MUTED)
        if leaders:
            key = "Elo, then the refit rating" if self._by_elo else "Rating"
            _write(draw, _RIGHT, 582, f"{key} with its 95% range", 28, _MUTED, right=True)
        return self._png(image, b"")

    def _png(self, image: Image.Image, flag_colours: bytes) -> bytes:
        image.putpalette(self._palette + flag_colours)
        file = io.BytesIO()
        image.save(file, "PNG", compress_type=zlib.Z_RLE)
        return file.getvalue()


def _range(draw: ImageDraw.ImageDraw, standing: Standing, peers: Sequence[Standing]) -> None:
    axis = linear_axis([standing.low, standing.high, *(p.rating for p in peers)], margin=0.03)

    def across(rating: float) -> float:
        return 520 + axis.at(rating) * (_RIGHT - 520) / 100

    draw.line((520, 508, _RIGHT, 508), _RULE, 2)
    for peer in peers:
        draw.line((across(peer.rating), 476, across(peer.rating), 508), _MUTED + 14, 2)
    _bar(draw, 440, across(standing.low), across(standing.rating), across(standing.high))


def _bar(draw: ImageDraw.ImageDraw, y: int, low: float, value: float, high: float) -> None:
    draw.rectangle((low, y - 11, high, y + 11), _BAND)
    draw.rectangle((value - 4, y - 21, value + 4, y + 21), _ACCENT)


def _write(
    draw: ImageDraw.ImageDraw,
    x: int,
    y: int,
    words: str,
    size: int,
    colour: int,
    *,
    bold: bool = False,
    right: bool = False,
    width: int | None = None,
) -> None:
    """Scripts that the font lacks are spelled out in Latin letters, not left as empty boxes."""
    words = _OUTSIDE_FONT.sub(lambda match: anyascii(match[0]), words[:120])
    glyphs = [_glyph(letter, size, bold) for letter in words]
    while width and sum(glyph.advance for glyph in glyphs) > width:
        glyphs[-2:] = [_glyph("…", size, bold)]
    pen = x - right * sum(glyph.advance for glyph in glyphs)
    for mask, left, top, advance in glyphs:
        draw.bitmap((round(pen) + left, y + top), mask, colour)
        pen += advance


@cache
def _glyph(letter: str, size: int, bold: bool) -> _Glyph:
    """Each letter is shaped once: that is most of the cost of drawing text."""
    font = _font(size, bold)
    left, top, right, bottom = map(int, font.getbbox(letter, anchor="ls"))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), letter, 255, font, "ls")
    return _Glyph(mask, left, top, font.getlength(letter))


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    name = "SourceSerif4Subhead-Semibold.ttf" if bold else "SourceSerif4-Regular.ttf"
    return ImageFont.truetype(_FONTS / name, size, layout_engine=ImageFont.Layout.BASIC)
