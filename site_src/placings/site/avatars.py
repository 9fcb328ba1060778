"""A player's link, and its picture: the avatar in its profile, or an emblem drawn from its name."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from placings.arena import Arena
from placings.board.board import Board
from placings.board.schema import Standing
from placings.games.names import name_key
from placings.profiles import FOLDER, Profile, add_facts, read_profiles
from placings.site.names import IN_A_TABLE, DisplayNames, breakable, tip
from placings.support.files import is_inside
from placings.support.report import Report
from placings.support.wording import quoted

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

# No SVG: opened on its own, an untrusted SVG could run scripts on the site's origin.
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif")
_LARGEST_AVATAR = 1_000_000


@dataclass(frozen=True)
class People:
    """The players' profiles and avatars, by name."""

    profiles: dict[str, Profile]
    avatars: dict[str, str] = field(default_factory=dict)  # paths from the site's root
    _names: dict[Board, DisplayNames] = field(default_factory=dict)

    def names(self, board: Board) -> DisplayNames:
        """What a board's pages call each player. Templates have it as `name_of`."""
        if board not in self._names:
            self._names[board] = DisplayNames(board.standing_of, self.profiles)
        return self._names[board]

    def picture(self, name: str, root: str) -> Markup:
        if name in self.avatars:
            return Markup(f'<img class="emblem" src="{root}{self.avatars[name]}" alt="">')
        return emblem(name)

    def links(self, board: Board, root: str, base: str) -> Callable[[str], Markup]:
        """A function from a name to its link, for pages at one depth."""
        name_of = self.names(board)

        @cache
        def who(name: str) -> Markup:
            shown = name_of(name, IN_A_TABLE)
            label = Markup("<bdi{}>{}</bdi>").format(
                tip(shown, name_of(name), name), breakable(shown)
            )
            inside = self.picture(name, root) + label
            if standing := board.standing_of.get(name):
                address = base + player_address(board, standing)
                return Markup(f'<a class="who" href="{address}">{inside}</a>')
            return Markup(f'<span class="who">{inside}</span>')

        return who


def player_address(board: Board, standing: Standing) -> str:
    """From the board's root: its card, or else its games in the search."""
    slug = standing.slug
    return f"players/{slug}/" if standing.player in board.with_card else f"games/?player={slug}"


def read_people(
    arena: Arena, board: Board, publish: Callable[[str, bytes], str], report: Report
) -> People:
    """`publish` adds a named file to the site, and gives its path."""
    names, settings = board.games.names, arena.settings
    people = People(read_profiles(arena.data, names, settings, report) if arena.owns_folder else {})
    add_facts(people.profiles, arena.folder, names, settings, report)
    for name, profile in people.profiles.items():
        if profile.avatar and (file := _avatar_file(arena.data / FOLDER, profile.avatar)):
            people.avatars[name] = publish(f"avatar{file.suffix}", file.read_bytes())
        elif profile.avatar:
            report.note(
                f"Left out the avatar {quoted(profile.avatar)} of {quoted(name)}: use a PNG, "
                f"JPEG, GIF, WebP or AVIF file of up to 1 MB inside {FOLDER}/."
            )
    return people


def _avatar_file(folder: Path, name: str) -> Path | None:
    try:
        file = (folder / name).resolve()
        usable = (
            is_inside(file, folder.parent)
            and is_inside(file, folder)
            and file.suffix.lower() in _PICTURES
        )
        return (
            file if usable and file.is_file() and file.stat().st_size <= _LARGEST_AVATAR else None
        )
    except (OSError, ValueError):
        return None


class Flag(NamedTuple):
    """An emblem's design, in the style of a signal flag."""

    background: str
    foreground: str
    polygons: tuple[Polygon, ...]


def flag(name: str) -> Flag:
    dark, light, pattern, swap = sha256(name_key(name).encode()).digest()[:4]
    colours = _DARK[dark % len(_DARK)], _LIGHT[light % len(_LIGHT)]
    return Flag(colours[swap % 2], colours[1 - swap % 2], _PATTERNS[pattern % len(_PATTERNS)])


@lru_cache(maxsize=16_384)
def emblem(name: str) -> Markup:
    background, foreground, polygons = flag(name)
    path = "".join(f"M{' '.join(map(str, polygon))}z" for polygon in polygons)
    return Markup(
        f'<svg class="emblem" viewBox="0 0 {SIDE} {SIDE}" aria-hidden="true" '
        f'style="background:{background}"><path fill="{foreground}" d="{path}"/></svg>'
    )
