"""Players' profiles and pictures: the avatar in a profile, or an emblem drawn from the name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from placings.arena import Arena
from placings.board.board import Board
from placings.games.names import name_key
from placings.profiles import FOLDER, Profile, add_facts, fact_field, read_profiles
from placings.site.safe_markdown import dropped_links, web_link
from placings.support.files import is_inside
from placings.support.report import Report
from placings.support.wording import listed, quoted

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

    def picture(self, name: str, root: str) -> Markup:
        if name in self.avatars:
            return Markup(f'<img class="emblem" src="{root}{self.avatars[name]}" alt="">')
        return emblem(name)


def read_people(
    arena: Arena, board: Board, publish: Callable[[str, bytes], str], report: Report
) -> People:
    """Read the profiles, and publish their avatars. `publish` adds a file and gives its path."""
    names, settings = board.games.names, arena.settings
    people = People(read_profiles(arena.data, names, settings, report) if arena.owns_folder else {})
    add_facts(people.profiles, arena.folder, names, settings, report)
    _note_unknown_filters(settings.filters, people.profiles.values(), report)
    for name, profile in people.profiles.items():
        _note_dropped_links(name, profile, report)
        if not profile.avatar:
            continue
        if file := _avatar_file(arena.data / FOLDER, profile.avatar):
            people.avatars[name] = publish(f"avatar{file.suffix}", file.read_bytes())
        else:
            report.note(
                f"Left out the avatar {quoted(profile.avatar)} of {quoted(name)}: use a PNG, "
                f"JPEG, GIF, WebP or AVIF file of up to 1 MB inside {FOLDER}/."
            )
    return people


def _note_unknown_filters(filters: list[str], profiles: Iterable[Profile], report: Report) -> None:
    given = {fact for profile in profiles for fact in profile.facts}
    if unknown := [fact for fact in filters if not fact_field(fact) and fact not in given]:
        report.note(
            f"filters: no profile gives {listed(unknown)}. Add it to the table that `profiles` "
            f"names, or to the front matter of the files in {FOLDER}/."
        )


def _note_dropped_links(name: str, profile: Profile, report: Report) -> None:
    """Report the links and pictures that were left out of a profile.

    These are notes, not warnings, since an entrant's profile must not stop a strict build.
    """
    links, pictures = dropped_links(profile.about or "")
    if profile.link and not web_link(profile.link):
        links.insert(0, profile.link)
    where = f"from the profile of {quoted(name)}"
    if links:
        report.note(f"Left out {listed(links)} {where}: start a link with https://.")
    if pictures:
        report.note(f"Left out {listed(pictures)} {where}: its only picture is its `avatar`.")


def _avatar_file(folder: Path, name: str) -> Path | None:
    """The file of that name, if it is a small picture inside `folder` and inside the arena."""
    try:
        file = (folder / name).resolve()
        is_usable = (
            is_inside(file, folder.parent)
            and is_inside(file, folder)
            and file.suffix.lower() in _PICTURES
            and file.is_file()
            and file.stat().st_size <= _LARGEST_AVATAR
        )
        return file if is_usable else None
    except (OSError, ValueError):
        return None


class Flag(NamedTuple):
    """An emblem's design, in the style of a signal flag."""

    background: str
    foreground: str
    polygons: tuple[Polygon, ...]


def flag(name: str) -> Flag:
    """The design that a hash of the name picks, so a player has the same one everywhere."""
    dark, light, pattern, swap = sha256(name_key(name).encode()).digest()[:4]
    colours = _DARK[dark % len(_DARK)], _LIGHT[light % len(_LIGHT)]
    return Flag(colours[swap % 2], colours[1 - swap % 2], _PATTERNS[pattern % len(_PATTERNS)])


@lru_cache(maxsize=16_384)
def emblem(name: str) -> Markup:
    """The name's flag, as inline SVG."""
    background, foreground, polygons = flag(name)
    path = "".join(f"M{' '.join(map(str, polygon))}z" for polygon in polygons)
    return Markup(
        f'<svg class="emblem" viewBox="0 0 {SIDE} {SIDE}" aria-hidden="true" '
        f'style="background:{background}"><path fill="{foreground}" d="{path}"/></svg>'
    )
