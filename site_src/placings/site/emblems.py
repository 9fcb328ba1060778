"""A signal flag for each player, drawn from its name alone."""

from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from markupsafe import Markup

from placings.games.names import name_key

SIDE = 6
Polygon = tuple[int, ...]  # x, y, x, y, ... on a square of SIDE

_DARK = ("#1d3a8a", "#b3312b", "#17654f", "#23272f", "#6a3480", "#0f6f8f", "#8a4b1d")
_LIGHT = ("#f2c230", "#efe9dc", "#9ccbee", "#f0a183", "#a8d5a2")
_PATTERNS: tuple[tuple[Polygon, ...], ...] = (
    ((0, 0, 3, 0, 3, 6, 0, 6),),
    ((0, 2, 6, 2, 6, 4, 0, 4),),
    ((2, 0, 4, 0, 4, 6, 2, 6),),
    ((0, 0, 6, 0, 0, 6),),
    ((0, 0, 3, 0, 3, 6, 6, 6, 6, 3, 0, 3),),
    ((3, 0, 6, 3, 3, 6, 0, 3),),
    ((2, 2, 4, 2, 4, 4, 2, 4),),
    ((0, 0, 6, 6, 6, 0, 0, 6),),
    ((0, 0, 4, 3, 0, 6),),
    ((0, 4, 3, 1, 6, 4, 6, 6, 3, 3, 0, 6),),
    ((0, 4, 4, 0, 6, 0, 6, 2, 2, 6, 0, 6),),
    ((0, 6, 0, 4, 2, 4, 2, 2, 4, 2, 4, 0, 6, 0, 6, 6),),
    ((0, 2, 6, 2, 6, 4, 0, 4), (2, 0, 4, 0, 4, 6, 2, 6)),
    ((0, 1, 6, 1, 6, 2, 0, 2), (0, 4, 6, 4, 6, 5, 0, 5)),
    ((0, 0, 3, 0, 3, 3, 0, 3),),
    ((0, 6, 3, 1, 6, 6),),
)


class Flag(NamedTuple):
    field: str
    charge: str
    polygons: tuple[Polygon, ...]


def flag(name: str) -> Flag:
    dark, light, pattern, swap = sha256(name_key(name).encode()).digest()[:4]
    colours = _DARK[dark % len(_DARK)], _LIGHT[light % len(_LIGHT)]
    return Flag(colours[swap % 2], colours[1 - swap % 2], _PATTERNS[pattern % len(_PATTERNS)])


@lru_cache(maxsize=16_384)
def emblem(name: str) -> Markup:
    field, charge, polygons = flag(name)
    path = "".join(f"M{' '.join(map(str, polygon))}z" for polygon in polygons)
    return Markup(
        f'<svg class="emblem" viewBox="0 0 {SIDE} {SIDE}" aria-hidden="true" '
        f'style="background:{field}"><path fill="{charge}" d="{path}"/></svg>'
    )
