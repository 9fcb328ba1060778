"""The Python functions: `load`, `rate` and `build`."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from placings.board.board import Board
from placings.board.build import make_board
from placings.games.selection import check_where
from placings.games.table import Games
from placings.readers import read_games
from placings.settings import Settings, with_overrides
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
    games: PathText | Sequence[PathText] = (),
    strict: bool = False,
    allow_shrink: bool = False,
    previous: PathText | None = None,
    **settings: Any,
) -> "Built":
    """Do what `placings build` does. `config` is a settings file or an arena's folder."""
    from placings.arena import Arena
    from placings.publish.build import build_arena

    sources = [games] if isinstance(games, str | PathLike) else games
    arena = Arena.open(Path(config) if config else None, [fspath(s) for s in sources], settings)
    with _reporting() as report:
        return build_arena(
            arena,
            Path(out) if out else None,
            report,
            strict=strict,
            allow_shrink=allow_shrink,
            previous=fspath(previous) if previous else None,
        )


@contextmanager
def _reporting() -> Iterator[Report]:
    """Warnings become Python warnings, and notes go to the `placings` logger."""
    import logging

    report = Report()
    yield report
    for note in report.notes:
        logging.getLogger("placings").info("%s", note)
    for warning in report.warnings:
        warnings.warn(warning, stacklevel=4)
