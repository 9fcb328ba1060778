"""The Python functions: `load`, `rate`, `build`, `verify` and `record`."""

import logging
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from placings.board.board import Board
from placings.board.build import make_board
from placings.games.selection import check_where
from placings.games.table import Games
from placings.readers import read_games
from placings.readers.formats.frames import is_frame
from placings.readers.paths import located
from placings.settings import Settings, with_overrides
from placings.support import arguments
from placings.support.report import Report

if TYPE_CHECKING:
    from placings.publish.build import Built

PathText = str | PathLike[str]


def load(source: Any, **settings: Any) -> Games:
    """Read games from a path, glob, folder or URL, or from dicts, orders or a data frame.

    Keywords are settings, such as `fields`. Those that shape results, such as `aliases`, take
    effect in `rate`.
    """
    with _reporting() as report:
        return read_games(source, with_overrides(Settings(), settings), Path(), report)


def rate(games: Any, **settings: Any) -> Board:
    """Rate what `load` returns, or anything that it takes. Keywords are settings."""
    chosen = with_overrides(Settings(), settings)
    with _reporting() as report:
        read = read_games(games, chosen, Path(), report)
        board = make_board(read, chosen, report)
        check_where(read, chosen)
        return board


def build(
    config: PathText | None = None,
    out: PathText | None = None,
    *,
    games: Any = (),
    strict: bool = False,
    allow_shrink: bool = False,
    previous: PathText | None = None,
    **settings: Any,
) -> "Built":
    """Do what `placings build` does. `config` is a settings file or an arena's folder.

    `games` is what `load` returns, or anything that it takes, and replaces the setting.
    """
    from placings.arena import Arena
    from placings.publish.build import build_arena

    config = _optional_path("config", config, "Give games as `games=`.")
    out, previous = _optional_path("out", out), _optional_path("previous", previous)
    games = _as_source(games)
    is_named = isinstance(games, list) and all(isinstance(one, str | PathLike) for one in games)
    named = [arguments.path("games", one) for one in games] if is_named else []
    arena = Arena.open(Path(config) if config else None, named, settings)
    with _reporting() as report:
        return build_arena(
            arena if is_named else arena.with_games(games),
            Path(out) if out else None,
            report,
            strict=arguments.flag("strict", strict),
            allow_shrink=arguments.flag("allow_shrink", allow_shrink),
            previous=previous,
        )


@dataclass(frozen=True)
class Verification:
    """A site that passed. One that fails raises an error instead."""

    summary: str
    unchecked: list[str]  # what could not be compared, and why
    boards: list[Board]  # the main board first

    def __str__(self) -> str:
        return "\n".join([self.summary, *self.unchecked])


def verify(site: "PathText | Built") -> Verification:
    """Do what `placings verify` does. It raises unless the site follows from its own games."""
    from placings.publish.build import Built
    from placings.publish.verify import refit

    address = arguments.path("site", site.out if isinstance(site, Built) else site)
    with _reporting() as report:
        verified = refit.verify(address, report)
        boards = [one.files.board for one in verified]
        return Verification("\n".join(map(str, verified)), report.warnings, boards)


def record(path: PathText, game: Any, **settings: Any) -> bool:
    """Check one game and append it to a JSON Lines file, safely beside other processes.

    False if the file has it already, under its id. Keywords are settings, as in `load`.
    """
    from placings.readers.recording import append, checked_line

    file = located(arguments.path("path", path), Path())
    chosen = with_overrides(Settings(), settings)
    with _reporting() as report:  # before the write, since warnings may be set to raise
        line = checked_line(game, chosen, report)
    return append(file, line, chosen)


def _optional_path(name: str, value: Any, fix: str | None = None) -> str | None:
    return None if value is None else arguments.path(name, value, fix) or None


def _as_source(games: Any) -> Any:
    """Turn a path or an iterable into a list, which can be looked through before it is read."""
    if games is None:
        return []
    if isinstance(games, str | PathLike):
        return [games]
    if hasattr(games, "tolist"):
        return games.tolist()
    is_whole = isinstance(games, Games | Mapping | bytes) or is_frame(games)
    return list(games) if isinstance(games, Iterable) and not is_whole else games


@contextmanager
def _reporting() -> Iterator[Report]:
    """Give a report whose warnings become Python warnings, and whose notes are logged."""
    report = Report()
    with arguments.options_as_keywords():
        yield report
    for note in report.notes:
        logging.getLogger("placings").info("%s", note)
    for warning in report.warnings:
        warnings.warn(warning, stacklevel=4)
