"""The arena's games file, which a harvest adds to.

Each added line has a mark: a hash of the engine's row. No other line is ever changed.
"""

from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Raw

from placings.arena import GAMES_FILE, Arena
from placings.errors import PlacingsError, Problem
from placings.games.ids import with_ids
from placings.games.names import name_key
from placings.games.sides import Sides
from placings.games.table import Games, concatenate
from placings.games.types import Game
from placings.harvest.writing import Saver
from placings.readers import games_from_bytes, local_files, read_games
from placings.readers.formats.harvested import MARKED
from placings.readers.paths import is_pattern, located
from placings.readers.recording import appending, lock_of
from placings.readers.repeats import without_repeats
from placings.settings import Settings
from placings.support.report import Report
from placings.support.urls import is_url

MARK = "harvested"
Edit = Mapping[str, Any]  # the fields of a game to set; None removes one
SeatUpdates = Sequence[Mapping[str, Any]]  # for each seat, the fields to set; None removes one


class KeptFields(msgspec.Struct, gc=False):
    """What a harvest keeps up to date on a seat."""

    elo_before: Any = None
    elo_after: Any = None
    cost: Any = None
    rates: Any = None
    usage: Any = None

    def lacks(self, updates: Mapping[str, Any]) -> bool:
        """Whether the updates would change anything."""
        return bool(msgspec.structs.replace(self, **updates) != self)


class Marked(msgspec.Struct, gc=False):
    """A line that a harvest wrote."""

    id: str
    harvested: str
    seats: list[KeptFields]


class Sources(NamedTuple):
    """The arena's games: those in the file, and those that `games` lists on either side of it."""

    earlier: list[Games]
    in_file: Games
    later: list[Games]

    def side_labels(self) -> frozenset[str]:
        """The name keys of the labels that team-mates have."""
        labels: set[str] = set()
        for games in (*self.earlier, self.in_file, *self.later):
            side = Sides.of(games).of_seat
            labels.update(games.column("team")[np.bincount(side)[side] > 1])
        return frozenset(map(name_key, labels))

    def joined(self, *new: Games) -> Games:
        """All the games as a build would read them. A `new` game replaces one that has its id."""
        in_file = concatenate([self.in_file, *new])
        if new:
            ids = in_file.column("id").tolist()
            latest = {game_id or index: index for index, game_id in enumerate(ids)}
            in_file = in_file.take(np.fromiter(latest.values(), np.int64, len(latest)))
        games = concatenate([*self.earlier, in_file, *self.later])
        return with_ids(without_repeats(games, Report()))


@dataclass(frozen=True, eq=False)
class GamesFile:
    path: Path
    content: bytes
    sources: Sources

    @cached_property
    def lines(self) -> list[bytes]:
        return self.content.removeprefix(BOM_UTF8).splitlines(keepends=True)

    @cached_property
    def marked(self) -> dict[int, Marked]:
        """The lines that have a mark, by their index in `lines`."""
        lines = enumerate(self.lines)
        return {index: self._marked(index) for index, line in lines if MARKED.search(line)}

    @cached_property
    def id_of_mark(self) -> dict[str, str]:
        return {line.harvested: line.id.strip() for line in self.marked.values()}

    @cached_property
    def mark_of_id(self) -> dict[str, str]:
        return {line.id.strip(): line.harvested for line in self.marked.values()}

    def save(
        self,
        new: Sequence[tuple[Game, str]],
        edits: Mapping[str, Edit],
        updates: Mapping[str, SeatUpdates],
        saver: Saver,
    ) -> None:
        """Add the `new` games with their marks, and bring marked lines up to date, by id."""
        lines = self.lines.copy()
        for index, line in self.marked.items():
            game_id = line.id.strip()
            if edit := edits.get(game_id):
                lines[index] = _edited(lines[index], edit)
            if edit or any(map(KeptFields.lacks, line.seats, updates[game_id])):
                lines[index] = _updated(lines[index], updates[game_id])
        ending = b"\r\n" if self.content.endswith(b"\r\n") else b"\n"
        added = [_updated(_line(game, mark), updates[str(game.id)]) + ending for game, mark in new]
        if added and self._is_newest_first():
            lines = added[::-1] + lines
        elif added:
            if lines and not lines[-1].endswith(b"\n"):
                lines.append(ending)
            lines += added
        # A run that was killed may have left its lock, which goes once it has been taken.
        if lines == self.lines and not lock_of(self.path).exists():
            return
        with appending(self.path):
            if lines == self.lines:
                return
            if _content(self.path) != self.content:
                fix = "Harvest again: nothing was overwritten."
                raise PlacingsError(Problem("changed during the harvest", str(self.path), fix=fix))
            start = BOM_UTF8 if self.content.startswith(BOM_UTF8) else b""
            saver.write(self.path, start + b"".join(lines))

    def _is_newest_first(self) -> bool:
        line = self.sources.in_file.line
        return len(line) > 1 and bool(line[0] > line[-1])

    def _marked(self, index: int) -> Marked:
        try:
            return msgspec.json.decode(self.lines[index], type=Marked)
        except msgspec.DecodeError as error:
            fix = "Restore the line as the harvest wrote it."
            raise PlacingsError(Problem(str(error), str(self.path), index + 1, fix=fix)) from None


def read_games_file(arena: Arena, report: Report) -> GamesFile:
    earlier, path, later = _split_sources(arena)
    content = _content(path)
    in_file = _games_in(path, content, arena.settings, report)

    def read(sources: list[str]) -> list[Games]:
        return [read_games(sources, arena.settings, arena.games_folder, report)] if sources else []

    return GamesFile(path, content, Sources(read(earlier), in_file, read(later)))


def _split_sources(arena: Arena) -> tuple[list[str], Path, list[str]]:
    """The sources before the file that a harvest adds to, that file, and the sources after it.

    The file is games.jsonl, or else the only local JSON Lines file.
    """
    sources, folder = arena.sources, arena.games_folder
    local = [
        s for s in sources if s.endswith(".jsonl") and not (is_url(s) or is_pattern(s, folder))
    ]
    local = [source for source in local if Path(source).name == GAMES_FILE] or local
    if len(local) == 1:
        at, path = sources.index(local[0]), located(local[0], folder)
        earlier, later = sources[:at], sources[at + 1 :]
        if path.resolve() not in map(Path.resolve, local_files(earlier + later, folder)):
            return earlier, path, later
    message = "names no single .jsonl file that a harvest could add to"
    fix = f"Remove the setting, or list {GAMES_FILE} in it once, outside any glob or folder."
    raise PlacingsError(Problem(message, str(arena.settings_file), field="games", fix=fix))


def _games_in(path: Path, content: bytes, settings: Settings, report: Report) -> Games:
    if _is_json_lines(content):
        return games_from_bytes(content, str(path), settings, report)
    message = "a harvest can add only to UTF-8 JSON Lines"
    fix = f"Give this file another name, and list both it and {GAMES_FILE} under `games`."
    raise PlacingsError(Problem(message, str(path), fix=fix))


def _is_json_lines(content: bytes) -> bool:
    try:
        lines = filter(None, map(str.strip, content.decode("utf-8-sig").split("\n")))
    except UnicodeDecodeError:
        return False
    return all(line.startswith(("{", '["', "#", "//")) and line != "{" for line in lines)


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _line(game: Game, mark: str) -> bytes:
    return msgspec.json.encode({**msgspec.to_builtins(game), MARK: mark})


def _edited(line: bytes, edit: Edit) -> bytes:
    """The line with its game's fields set, and the same line ending."""
    game = {**msgspec.json.decode(line, type=dict[str, Raw]), **edit}
    kept = {name: value for name, value in game.items() if value is not None}
    return msgspec.json.encode(kept) + line[len(line.rstrip()) :]


def _updated(line: bytes, updates: SeatUpdates) -> bytes:
    """The line with its seats' fields set. Every other value is kept byte for byte."""
    game = msgspec.json.decode(line, type=dict[str, Raw])
    seats = msgspec.json.decode(game["seats"], type=list[dict[str, Raw]])
    for seat, fields in zip(seats, updates, strict=True):
        for name, value in fields.items():
            old = seat.get(name)
            if value == (None if old is None else msgspec.json.decode(old)):
                continue
            if value is None:
                del seat[name]
            else:
                seat[name] = Raw(msgspec.json.encode(value))
    return msgspec.json.encode({**game, "seats": seats}) + line[len(line.rstrip()) :]
