"""Saving how the games are read in the settings file, so that it is decided once."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from placings.arena import GAMES_FILE, SETTINGS_FILE, Arena
from placings.board.board import Board
from placings.cli import terminal
from placings.cli.check_report import Check, checked, overview
from placings.cli.questions import ask_until_read
from placings.errors import PlacingsError, Problem
from placings.publish.build import OUT
from placings.publish.built_site import GAMES, BuiltSite
from placings.publish.previous import agreeing_reading
from placings.readers.file import Change, changed, merged
from placings.readers.saving import mapping_to_save
from placings.settings import Settings
from placings.settings.editing import with_settings
from placings.settings.types import MAPPING
from placings.support.files import read_text
from placings.support.report import Report
from placings.support.urls import is_url


class Saved(NamedTuple):
    path: Path
    settings: Change
    board: Board | None  # to show, unless the questions have just shown it

    def __str__(self) -> str:
        lines = (f"  {line}" for line in with_settings("", self.settings).splitlines())
        shown = [overview(self.board)] if self.board else []
        return "\n".join([f"Added to {self.path}:", *lines, *shown])


def save_reading(check: Check, number: int | None) -> Saved | None:
    """Save the settings of the suggestion that has this `number`.

    With no number, take the one that agrees with the published games, or else the likeliest.
    """
    assert check.arena
    options = [suggestion.settings for suggestion in check.suggestions]
    if number and options:
        if number > len(options):
            fix = f"Give a number up to {len(options)}."
            problem = Problem(f"there is no suggestion {number}", field="--write", fix=fix)
            raise PlacingsError(problem)
        return _save(check.arena, options[number - 1])
    if not (options or check.error):
        options = [{}]
    published = _published_games(check.arena)
    agreeing = agreeing_reading(check.arena, published, options) if published else None
    if agreeing is not None:
        return _save(check.arena, agreeing)
    return _save(check.arena, options[0]) if options else None


def save_answers(check: Check) -> Saved | None:
    assert check.arena
    if not any(reading.stopped for reading in check.readings):
        return None
    answers = ask_until_read(check.arena)
    if answers is None or not terminal.confirm(f"Save it in {check.arena.settings_path}?", True):
        return None
    saved = _save(check.arena, answers)
    return saved and saved._replace(board=None)


def first_reading(folder: Path, games: str | None) -> Change:
    """The settings for a new arena's games, as far as they can be told or asked for."""
    games = games or str(folder / GAMES_FILE)
    if is_url(games) or (folder / SETTINGS_FILE).exists():
        return {}
    return _first_reading(Settings(games=games))


def form_reading(address: str) -> Change:
    """The settings for the sheet of a form's responses. It is pulled to find them."""
    if not is_url(address):
        raise PlacingsError(Problem("is not a link", field="--form", fix="Give the sheet's link."))
    return _first_reading(Settings(games=address, bad_rows="skip")) | {"bad_rows": "skip"}


def _first_reading(settings: Settings) -> Change:
    arena = Arena(Path(), None, settings, Path())
    answers: Change | None = {}
    if any(reading.stopped for reading in checked(arena, Report()).readings):
        answers = ask_until_read(arena) if terminal.can_ask() else None
    if answers is None:
        return {}
    try:
        reading = _whole(arena, answers)[0]
    except PlacingsError:  # `init` goes on, and says that the games cannot be read yet
        return {}
    reading.pop("id_ignores", None)  # a new arena has no earlier addresses to keep
    return reading


def _published_games(arena: Arena) -> bytes | None:
    """The games file of the last build in the arena's folder, or else of the site at `url`."""
    for address in filter(None, [str(arena.folder / OUT), arena.settings.url]):
        with suppress(PlacingsError):
            if games := BuiltSite.at(address).find(GAMES):
                return games
    return None


def _whole(arena: Arena, change: Change) -> tuple[Change, Board]:
    """The change, with the whole mapping that it leads to."""
    check = checked(replace(arena, settings=changed(arena.settings, change)), Report())
    if check.board is None:
        raise check.error or AssertionError
    if change.get("guess") is False:  # it is whole already
        return change, check.board
    others = {
        key: value
        for key, value in change.items()
        if key not in (*MAPPING, "games") and value != getattr(arena.settings, key)
    }
    mapping = mapping_to_save(check.readings, arena.settings)
    return merged(mapping or change, others), check.board


def _save(arena: Arena, change: Change) -> Saved | None:
    settings, board = _whole(arena, change)
    if not settings:
        return None
    # A URL may hold a secret, and a path starts from the current folder.
    is_plain = not any(one == "-" or is_url(one) for one in arena.sources)
    if not arena.settings_file and arena.settings.games and is_plain and arena.folder == Path():
        games = arena.sources if len(arena.sources) > 1 else arena.sources[0]
        settings = {"games": games} | settings
    path = arena.settings_path
    text = read_text(path) if path.exists() else ""
    ending = "\r\n" if "\r\n" in text else "\n"
    text = with_settings(text.replace("\r\n", "\n"), settings)
    path.write_text(text, encoding="utf-8", newline=ending)
    return Saved(path, settings, board)
