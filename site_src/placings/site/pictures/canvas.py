"""Two surfaces that take the same drawing: pixels for a PNG, and shapes for an SVG.

A colour is an index into a palette, so one drawing serves both themes. Text blends from PAPER down
to INK or up to ACCENT, and a palette has a ramp for each.
"""

import re
from functools import cache
from html import escape
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from anyascii import anyascii
from PIL import Image, ImageDraw, ImageFont

from placings.site.colours import mixed, rgb

INK, MUTED, FAINT, RULE, PAPER, BAND, ACCENT = 0, 20, 34, 54, 63, 80, 126
FIRST_FREE = ACCENT + 1  # the first index that a drawing may give a colour of its own
# Adobe's own files, unchanged, from version 4.5.1 of its `source-serif` package.
_FONTS = Path(__file__).parents[1] / "fonts"
_SERIF = "'Source Serif 4','Iowan Old Style',Charter,Cambria,'Noto Serif',Georgia,serif"
_OUTSIDE_FONT = re.compile(
    r"[^\x20-\u017f\u0218-\u021b\u0386-\u03ce\u0400-\u045f\u1ea0-\u1ef9–—‘’“”…−]+"
)
_NOT_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_EMS = {
    **dict.fromkeys("ijlI.,:;!|'’· ", 0.3),
    **dict.fromkeys("frt()[]/-", 0.38),
    **dict.fromkeys("mwMW@%…", 0.9),
}


def palette(ink: str, paper: str, accent: str) -> bytes:
    """Red, green and blue for each index: from ink to paper, and on from paper to accent."""
    ramps = [mixed(rgb(ink), rgb(paper), step / PAPER) for step in range(PAPER)]
    ramps += [mixed(rgb(paper), rgb(accent), step / PAPER) for step in range(PAPER + 1)]
    return b"".join(map(bytes, ramps))


def ems(words: str) -> float:
    """Roughly how wide text is in a font that the reader's machine chooses."""
    return sum(map(_em, words))


@cache
def _em(letter: str) -> float:
    if east_asian_width(letter) in "WF":
        return 1.1
    if combining(letter):
        return 0
    return _EMS.get(letter, 0.68 if letter.isupper() else 0.55)


def xml_text(words: str) -> str:
    return escape(_NOT_XML.sub(" ", words))


class Vector:
    """Collects shapes for an SVG."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self._shapes: list[tuple[int, str, str]] = []  # a colour, a tag, and the rest of it
        self.box(0, 0, width, height, PAPER)

    def width(self, words: str, size: int, bold: bool = False) -> float:
        return ems(words) * size

    def box(self, left: float, top: float, right: float, bottom: float, colour: int) -> None:
        size = f'width="{right - left + 1:.0f}" height="{bottom - top + 1:.0f}"'
        self._shapes.append((colour, "rect", f'x="{left:.0f}" y="{top:.0f}" {size}/>'))

    def write(
        self,
        x: int,
        y: int,
        words: str,
        size: int,
        colour: int,
        bold: bool = False,
        right: bool = False,
    ) -> None:
        style = ' font-weight="600"' if bold else ""
        if right:
            style += ' text-anchor="end"'
        width = self.width(words, size)
        if width > 300:  # in a wider font, long text would run into its neighbour
            style += f' textLength="{width:.0f}" lengthAdjust="spacingAndGlyphs"'
        text = f'x="{x}" y="{y}" font-size="{size}"{style}>{xml_text(words)}</text>'
        self._shapes.append((colour, "text", text))

    def svg(self, colours: bytes, title: str) -> bytes:
        width, height = self._size
        shapes = "".join(
            f'<{tag} fill="#{colours[3 * colour : 3 * colour + 3].hex()}" {rest}'
            for colour, tag, rest in self._shapes
        )
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width // 2}" height="{height // 2}" '
            f'viewBox="0 0 {width} {height}" role="img" font-family="{_SERIF}">'
            f"<title>{xml_text(title)}</title>{shapes}</svg>"
        ).encode()


class Raster:
    """Draws pixels for a PNG."""

    def __init__(self, image: Image.Image) -> None:
        """`image` is grey, and holds palette indices."""
        self.image, self.draw = image, ImageDraw.Draw(image)

    @classmethod
    def blank(cls, width: int, height: int) -> "Raster":
        return cls(Image.new("L", (width, height), PAPER))

    def width(self, words: str, size: int, bold: bool = False) -> float:
        return sum(glyph.advance for glyph in _glyphs(words, size, bold))

    def box(self, left: float, top: float, right: float, bottom: float, colour: int) -> None:
        self.draw.rectangle((left, top, right, bottom), colour)

    def write(
        self,
        x: int,
        y: int,
        words: str,
        size: int,
        colour: int,
        bold: bool = False,
        right: bool = False,
    ) -> None:
        pen = x - self.width(words, size, bold) if right else x
        for mask, left, top, advance in _glyphs(words, size, bold):
            self.draw.bitmap((round(pen) + left, y + top), mask, colour)
            pen += advance

    def png(self, colours: bytes) -> bytes:
        image, file = self.image.copy(), BytesIO()
        image.putpalette(colours)
        image.save(file, "PNG", bits=8, compress_level=3)  # the default takes 2.5 times as long
        return file.getvalue()


Canvas = Vector | Raster


class _Glyph(NamedTuple):
    mask: Image.Image
    left: int
    top: int
    advance: float


def _glyphs(words: str, size: int, bold: bool) -> list[_Glyph]:
    """Scripts that the font lacks are spelled out in Latin letters, not left as empty boxes."""
    words = _OUTSIDE_FONT.sub(lambda match: anyascii(match[0]), words)
    return [_glyph(letter, size, bold) for letter in words]


@cache
def _glyph(letter: str, size: int, bold: bool) -> _Glyph:
    """A letter's shape. Finding it is most of the cost of drawing text, so it is done once."""
    font = _font(size, bold)
    left, top, right, bottom = map(int, font.getbbox(letter, anchor="ls"))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), letter, 255, font, anchor="ls")
    return _Glyph(mask, left, top, font.getlength(letter))


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    name = "SourceSerif4Subhead-Semibold.ttf" if bold else "SourceSerif4-Regular.ttf"
    return ImageFont.truetype(_FONTS / name, size, layout_engine=ImageFont.Layout.BASIC)
