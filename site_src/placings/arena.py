"""An arena: a folder with its settings, and the boards that its games make."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike, fspath
from os.path import isdir
from pathlib import Path
from typing import Any

import msgspec

from placings.board.board import Board
from placings.board.build import make_board, make_boards
from placings.board.stats import check_columns
from placings.games.pricing import read_pricing
from placings.games.selection import check_where
from placings.games.table import Games
from placings.profiles import profiled_names
from placings.readers import read_games
from placings.readers.reading import Reading
from placings.readers.sources import IN_MEMORY
from placings.settings import Settings, read_settings, with_overrides
from placings.settings.types import source_of
from placings.support.report import Report

SETTINGS_FILE = "placings.yml"
GAMES_FILE = "games.jsonl"
PRICING_FILE = "pricing.json"


@dataclass(frozen=True)
class Arena:
    """Where an arena's files are, and its settings. `open` makes one."""

    folder: Path
    settings_file: Path | None
    settings: Settings
    games_folder: Path  # what relative paths in `source` start from
    in_memory: Any = None  # games from Python, which stand in for the `games` setting

    @classmethod
    def open(
        cls,
        config: Path | None = None,
        games: Sequence[str] = (),
        overrides: Mapping[str, Any] | None = None,
    ) -> "Arena":
        """Open `config`, a settings file or an arena's folder; by default, the current folder.

        `games` replaces the setting, and is relative to the current folder.
        """
        config = config or Path()
        is_folder = isdir(config)  # noqa: PTH112 (never raises)
        folder = config if is_folder else config.parent
        file = config / SETTINGS_FILE if is_folder else config
        found = not is_folder or file.exists()
        replaced = dict(overrides or {})
        if games:
            replaced["games"] = list(games)
        settings = with_overrides(read_settings(file) if found else Settings(), replaced)
        if settings.read_with:
            settings = with_overrides(settings, {"read_with": folder / settings.read_with})
        return cls(folder, file if found else None, settings, Path() if games else folder)

    @property
    def data(self) -> Path:
        """The folder of `pricing.json`, `players/`, `replays/` and, by default, the games."""
        return self.folder / self.settings.data

    @property
    def source(self) -> str | list[str]:
        """The `games` setting, or its default. With games in memory, any paths among them."""
        if self.in_memory is not None:
            parts = self.in_memory if isinstance(self.in_memory, list) else []
            return [IN_MEMORY, *(fspath(one) for one in parts if isinstance(one, str | PathLike))]
        entries = self.settings.games
        sources = list(map(source_of, entries)) if isinstance(entries, list) else entries
        return sources or str(Path(self.settings.data, GAMES_FILE))

    @property
    def sources(self) -> list[str]:
        """`source`, always as a list."""
        return [self.source] if isinstance(self.source, str) else self.source

    @property
    def settings_path(self) -> Path:
        """The settings file, or where it would be."""
        return self.settings_file or self.folder / SETTINGS_FILE

    @property
    def input_folders(self) -> list[Path]:
        """The folders that a build reads, if they are there."""
        theme = [self.folder / "content", self.folder / "templates"]
        return [*theme, self.data / "players", self.data / "replays"]

    @property
    def owns_folder(self) -> bool:
        """Whether the folder is an arena: it has a settings file, or its games.jsonl is read."""
        default = (self.data / GAMES_FILE).absolute()
        named = [(self.games_folder / source).absolute() for source in self.sources]
        return self.settings_file is not None or default in named

    def with_games(self, games: Any) -> "Arena":
        """The arena with games from Python in place of the `games` setting."""
        return replace(self, in_memory=games, games_folder=Path())

    def with_settings(self, **changes: Any) -> "Arena":
        return replace(self, settings=with_overrides(self.settings, changes))

    def reading_settings(self, report: Report) -> Settings:
        """The settings, with the names themselves in place of `roster: profiles`."""
        if self.settings.roster != "profiles":
            return self.settings
        names = profiled_names(self.data, self.folder, self.settings, report)
        return msgspec.structs.replace(self.settings, roster=names)

    def read_games(self, report: Report, readings: list[Reading] | None = None) -> Games:
        source = self.source if self.in_memory is None else self.in_memory
        return read_games(
            source, self.reading_settings(report), self.games_folder, report, readings
        )

    def board(self, games: Games, report: Report) -> Board:
        """The main board alone."""
        board = make_board(games, self.settings, report, read_pricing(self.data / PRICING_FILE))
        check_where(games, self.settings)
        return board

    def boards(self, games: Games, report: Report) -> list[Board]:
        """The main board, then each season and category, ready to publish: games have ids."""
        boards = make_boards(games, self.settings, report, read_pricing(self.data / PRICING_FILE))
        check_where(games, self.settings)
        check_columns(boards[0].entries, self.settings)
        return boards
