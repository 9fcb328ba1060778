"""Profiles from the engine's `commanders/<name>/`. A part that is held back is not even read."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import msgspec

from placings.errors import PlacingsError, Problem
from placings.games.names import name_slug
from placings.harvest.engine import Engine
from placings.harvest.writing import Saver
from placings.profiles import FOLDER, PARTS, Evolution, Harvested, Skill, split_front_matter
from placings.support.files import read_stored, read_text

LARGEST_FILE = 2**20
LONGEST_EXTRACT = 600
# These parts of a profile are one file, such as `SOUL.md`. Each other part is a folder of files.
_SINGLE_FILE_PARTS = ("soul", "core")
_DAY = re.compile(
    r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[T_ ]?\d\d[-:]?\d\d(?:[-:]?\d\d)?Z?)?"
)
_DATE_KEY = re.compile(r"^date:.*", re.MULTILINE)
_HEADING = re.compile(r"#{1,6}[ \t]+(.*)")


@dataclass
class ProfileChanges:
    files: dict[Path, Harvested] = field(default_factory=dict)
    held_back: Counter[str] = field(default_factory=Counter)  # commanders, by part
    withdrawn: int = 0  # stored profiles that lost a part which is no longer published

    def save(self, saver: Saver) -> None:
        for path, profile in self.files.items():
            if any(getattr(profile, part) for part in PARTS):
                saver.write(path, msgspec.json.format(msgspec.json.encode(profile)) + b"\n")
            else:
                saver.delete(path)


def assemble_profiles(engine: Engine, data: Path, published: frozenset[str]) -> ProfileChanges:
    """Work out each commander's profile file, with only the `published` parts.

    One that has left the engine keeps its profile, less the parts that are now held back.
    """
    changes = ProfileChanges()
    for path in sorted((data / FOLDER).glob("[!.]*.json")):
        stored = read_stored(path, Harvested)
        kept = {part: getattr(stored, part) for part in published.intersection(PARTS)}
        narrowed = Harvested(version=1, player=stored.player, **kept)
        if narrowed != stored:
            changes.files[path] = narrowed
            changes.withdrawn += 1
    homes: dict[str, Path] = {}
    for home in engine.folders(engine.folder / "commanders"):
        name = home.name.encode(errors="replace").decode()
        first = homes.setdefault(name_slug(name), home)
        if first != home:
            engine.report.warn(f"{first} and {home} are the same commander: used the first.")
            continue
        files = {part: paths for part in PARTS if (paths := _files(engine, home, part))}
        changes.held_back.update(files.keys() - published)
        wanted = {part: paths for part, paths in files.items() if part in published}
        try:
            changes.files[data / FOLDER / f"{name_slug(name)}.json"] = _profile(name, wanted)
        except PlacingsError as error:
            engine.report.warn(f"Skipped a commander's profile. {error}")
    return changes


def _files(engine: Engine, home: Path, part: str) -> list[Path]:
    """The Markdown files in a commander's folder, `home`, that hold one part of its profile."""
    if part in _SINGLE_FILE_PARTS:
        return [path for path in engine.files(home, ".md") if path.stem.lower() == part]
    return engine.files(home / part, ".md")


def _profile(name: str, files: dict[str, list[Path]]) -> Harvested:
    def text(part: str) -> str | None:
        if part not in files:
            return None
        _, markdown = _read(files[part][0])
        return markdown or None

    notes = [_evolution(path) for path in files.get("evolution", [])]
    return Harvested(
        version=1,
        player=name,
        soul=text("soul"),
        core=text("core"),
        skills=[_skill(path) for path in files.get("skills", [])],
        evolution=sorted(notes, key=lambda note: note.date or date.max),
    )


def _read(path: Path) -> tuple[str, str]:
    """A file's front matter, and its Markdown."""
    if path.stat().st_size > LARGEST_FILE:
        raise PlacingsError(Problem("is past the limit of 1 MiB", str(path), fix="Shorten it."))
    return split_front_matter(read_text(path))


def _split_title(path: Path, markdown: str) -> tuple[str, str]:
    """Split Markdown into a title and the text after it.

    The title is the opening heading, or else the file's name without its date.
    """
    if heading := _HEADING.match(markdown):
        return heading[1].strip(), markdown[heading.end() :].strip()
    stem = path.stem.encode(errors="replace").decode()
    words = re.sub(r"[-_\s]+", " ", _DAY.sub("", stem)).strip()
    return words[:1].upper() + words[1:], markdown


def _skill(path: Path) -> Skill:
    _, markdown = _read(path)
    title, text = _split_title(path, markdown)
    return Skill(title, text)


def _evolution(path: Path) -> Evolution:
    front, markdown = _read(path)
    title, text = _split_title(path, markdown)
    day = _first_day(" ".join([*_DATE_KEY.findall(front), path.stem, title]))
    return Evolution(_DAY.sub("", title).strip(" :-–—") or "Revision", _shortened(text), day)


def _first_day(text: str) -> date | None:
    for parts in _DAY.findall(text):
        with suppress(ValueError):
            return date(*map(int, parts))
    return None


def _shortened(text: str) -> str:
    """Cut a text down to `LONGEST_EXTRACT`: after a paragraph if some fit, or else a word."""
    if len(text) <= LONGEST_EXTRACT:
        return text
    opening = text[:LONGEST_EXTRACT]
    paragraphs = opening.rpartition("\n\n")[0]
    if len(paragraphs) > LONGEST_EXTRACT / 4:
        return paragraphs.rstrip()
    return f"{opening.rsplit(maxsplit=1)[0]} …"
