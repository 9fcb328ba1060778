"""Appending one checked game to a JSON Lines file, which other processes may append to as well.

A game is written in our own format, with a mark. The readers take marked lines apart from a file's
others and infer nothing about them, so only its id can make a line clash with another.
"""

import json
import os
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from io import FileIO
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from placings.errors import PlacingsError, Problem
from placings.games.chronology import refuse_future
from placings.games.rules import outcomes_of
from placings.games.table import Games
from placings.games.transcripts import FaultyTranscriptError, safe_steps
from placings.games.types import Game
from placings.readers.bad_rows import screened
from placings.readers.fields import RECORDED, plain
from placings.readers.file import Batch
from placings.readers.formats.harvested import parted
from placings.readers.formats.json_text import unwrapped
from placings.readers.read import games_from_bytes, one_game
from placings.readers.values.text import is_list, is_nothing
from placings.settings import Settings
from placings.support import limits
from placings.support.arguments import unexpected
from placings.support.files import locked
from placings.support.report import Report
from placings.support.wording import listed

JSON_LINES = (".jsonl", ".ndjson")
_NO_GAME = (b"#", b"//")
_BLOCK = 4096
_ELSEWHERE = "Record to a new .jsonl file, and list both under `games`."


class _Id(msgspec.Struct, gc=False):
    id: str | None = None


class Recorded(NamedTuple):
    line: bytes
    files: dict[str, bytes]  # its transcript, by its path from the games file's folder


def stored_forms(games: Games, report: Report) -> Iterator[tuple[dict[str, Any], dict[str, bytes]]]:
    """Each game as a line's fields, and its transcript as a file that the line names."""
    viewers, transcripts = games.column("replay"), games.column("transcript")
    for index, game in enumerate(games):
        record, files = msgspec.to_builtins(game), {}
        if viewers[index]:
            record["replay"] = viewers[index]
        if transcripts[index]:
            try:
                steps = safe_steps(transcripts[index].steps(game.seats))
            except FaultyTranscriptError as error:
                report.warn(f"{games.problem(index, None, '', '').location}: transcript: {error}.")
            else:
                content = msgspec.json.encode(steps) + b"\n"
                record["transcript"] = f"replays/{sha256(content).hexdigest()[:20]}.steps.json"
                files[record["transcript"]] = content
        yield record, files


def checked_line(game: Any, settings: Settings, report: Report) -> Recorded:
    """What to write for a game, if a board could be made of it and nothing is left out."""
    if isinstance(game, Game):
        game = msgspec.structs.asdict(game)
    if not (isinstance(game, Mapping) or is_list(game)):
        raise unexpected("game", "a game", game, "Give a dict with its seats, or a list of names.")
    settings = _as_stated(game, settings)
    games = one_game(game, settings, report, Batch(frozenset()))
    if len(games) != 1:
        message = f"stands for {len(games):,} games"
        raise PlacingsError(Problem(message, field="game", fix="Record one game at a time."))
    ignored = set(map(plain, settings.ignore))
    if unread := sorted(name for name in report.unpublished if plain(name) not in ignored):
        fix = "Put it in `tags` or a seat's `stats`, name it in `fields`, or list it in `ignore`."
        raise PlacingsError(Problem(f"{listed(unread)} would be lost", field="game", fix=fix))
    date = game.get("finished_at") if isinstance(game, Mapping) else None
    if not (is_nothing(date) or games.has("finished_at")):
        raise unexpected("finished_at", "a date", date, "Write it as 2026-10-01T12:00:00Z.")
    refuse_future(games, outcomes_of(games, settings).rated)
    screened(games, replace(settings, bad_rows="stop"), report, earlier=0)

    record, files = next(stored_forms(games, report))
    if settings.timezone is None and _has_local_date(game, games, settings):
        record["finished_at"] = record["finished_at"].removesuffix("Z")
    if len(line := msgspec.json.encode({**record, RECORDED: 1}) + b"\n") > limits.LINE:
        message = f"is past the limit of {limits.LINE:,} characters a line"
        raise PlacingsError(Problem(message, field="game", fix="Leave out fields such as logs."))
    return Recorded(line, files)


def _as_stated(game: Any, settings: Settings) -> Settings:
    """One game cannot prove what its labels mean, so `team` is a side and nothing else is."""
    seats: Any = game.get("seats") if isinstance(game, Mapping) else game
    keys = {
        key
        for seat in (seats if is_list(seats) else ())
        for key in (seat if isinstance(seat, Mapping) else getattr(seat, "__struct_fields__", ()))
    }
    stated: dict[str, Any] = {key: key for key in ("team", "version") if key in keys}
    if keys and settings.teams is None:
        stated = {"team": None} | stated
        settings = replace(settings, teams=True if (stated | settings.fields)["team"] else None)
    return replace(settings, fields=stated | settings.fields)


def _has_local_date(game: Any, games: Games, settings: Settings) -> bool:
    """A date with no offset moves with `timezone`, and must still do so when the file is read."""
    if not games.has("finished_at"):
        return False
    moved = one_game(game, replace(settings, timezone="Etc/GMT+1"), Report(), Batch(frozenset()))
    return moved[0].finished_at != games[0].finished_at


def lock_of(path: Path) -> Path:
    real = Path(os.path.realpath(path))
    return real.with_name(f".{real.name}.lock")


def appending(path: Path) -> AbstractContextManager[None]:
    """The lock that every writer of a games file holds."""
    busy = Problem("another process is still recording", str(path), fix="Let it end, or stop it.")
    return locked(lock_of(path), busy)


def append(path: Path, recorded: Recorded, settings: Settings) -> bool:
    """False if the file has that game already, under its id."""
    line, name, real = recorded.line, str(path), Path(os.path.realpath(path))
    if path.suffix.lower() not in JSON_LINES:
        raise PlacingsError(Problem("is not named as JSON Lines", name, fix=_ELSEWHERE))
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        with appending(path), FileIO(real, "a+") as file:
            gap = _gap(file, name)
            if (game_id := msgspec.json.decode(line, type=_Id).id) is None:
                _store(recorded.files, path.parent)
                _write(file, gap + line)
                return True
            ids = _ids_of(real)
            ids.catch_up(file, name, settings)
            if ids.lines.get(game_id) == hash(line.strip()) or (
                game_id in ids.lines and _is_repeat(_from(file, 0) + gap, line, name, settings)
            ):
                return False
            _store(recorded.files, path.parent)
            _write(file, gap + line)
            ids.catch_up(file, name, settings)
            return True
    except OSError as error:
        fix = "Check the path, its permissions and the free space."
        problem = Problem(f"cannot be written ({error.strerror})", name, fix=fix)
        raise PlacingsError(problem) from None


def _is_repeat(content: bytes, line: bytes, name: str, settings: Settings) -> bool:
    """Whether the readers would pass over the line. They raise if its id is another game's."""
    games = games_from_bytes(content + line, name, settings, Report())
    return bool(games.line.max() <= len(content.splitlines()))


def _store(files: dict[str, bytes], folder: Path) -> None:
    """Written before their line, so that no line names a file that is not whole."""
    for name, content in files.items():
        path = folder / name
        if not (path.is_file() and path.read_bytes() == content):
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)


def _write(file: FileIO, data: bytes) -> None:
    """All of it, or none."""
    size = file.seek(0, os.SEEK_END)
    try:
        while data:
            data = data[file.write(data) :]
        os.fsync(file.fileno())
    except BaseException:
        file.truncate(size)
        raise


def _from(file: FileIO, start: int) -> bytes:
    file.seek(start)
    return file.readall()


def _gap(file: FileIO, name: str) -> bytes:
    """The line break that the file lacks, if its first and last lines show it to be sound."""
    first, last = (next(filter(_is_filled, _lines(file, end)), None) for end in (False, True))
    if first is not None and not _is_game(first):
        is_torn = first == last and first.startswith(b'{"') and not first.endswith(b"}")
        if not is_torn:
            raise PlacingsError(Problem("is not UTF-8 JSON Lines", name, fix=_ELSEWHERE))
    if last is not None and not _is_game(last):
        number = _from(file, 0).rpartition(last)[0].count(b"\n") + 1
        fix = "Complete that line or remove it. Nothing was written."
        raise PlacingsError(Problem("the last line is not a whole game", name, number, fix=fix))
    ending = _from(file, max(0, file.seek(0, os.SEEK_END) - len(BOM_UTF8) - 1))
    return b"" if ending in (b"", BOM_UTF8) or ending.endswith(b"\n") else b"\n"


def _lines(file: FileIO, from_end: bool) -> Iterator[bytes]:
    """Whole lines from one end, in blocks that grow, so each may come more than once."""
    size, block = file.seek(0, os.SEEK_END), _BLOCK
    while True:
        file.seek(max(0, size - block) if from_end else 0)
        lines = file.read(min(block, size)).split(b"\n")[:: -1 if from_end else 1]
        is_all = block >= min(size, 4 * limits.LINE)
        yield from (one.removeprefix(BOM_UTF8).strip() for one in lines[: None if is_all else -1])
        if is_all:
            return
        block *= 4


def _is_filled(line: bytes) -> bool:
    return bool(line) and not line.startswith(_NO_GAME)


def _is_game(line: bytes) -> bool:
    """As against a part of one, or a whole JSON document on one line."""
    with suppress(ValueError, RecursionError):
        value = json.loads(line.decode())
        if isinstance(value, list):
            return any(isinstance(item, str | int) for item in value)
        return isinstance(value, dict) and unwrapped(value, set()) is None
    return False


@dataclass
class _Ids:
    """A file's ids as far as it has been read, so that the next game costs only what is new."""

    lines: dict[str | None, int | None] = field(default_factory=dict)  # hashes, if marked
    settings: Settings | None = None
    stat: os.stat_result | None = None
    ending: bytes = b""

    def catch_up(self, file: FileIO, name: str, settings: Settings) -> None:
        stat, added = os.fstat(file.fileno()), self._added(file, settings)
        marked, others = parted(added or b"")
        if added is None or others.strip():
            # Lines of another hand mean what they do only as a part of the whole.
            self.stat, self.ending, self.lines = None, b"", {}
            marked, others = parted(added := _from(file, 0))
            if others.strip():
                ids = games_from_bytes(others, name, settings, Report()).column("id")
                self.lines = dict.fromkeys(ids.tolist())
        decode = msgspec.json.Decoder(_Id).decode
        try:
            for line in filter(None, map(bytes.strip, marked.removeprefix(BOM_UTF8).splitlines())):
                self.lines[decode(line).id] = hash(line)
        except ValueError:  # edited by hand: the readers make sense of it, or say where it is
            ids = games_from_bytes(_from(file, 0), name, settings, Report()).column("id")
            self.lines = dict.fromkeys(ids.tolist())
        self.settings, self.stat, self.ending = settings, stat, (self.ending + added)[-_BLOCK:]

    def _added(self, file: FileIO, settings: Settings) -> bytes | None:
        """None if the file has done more than grow."""
        old, new = self.stat, os.fstat(file.fileno())
        if old is None or settings != self.settings or not os.path.samestat(old, new):
            return None
        if new.st_size == old.st_size and new.st_mtime_ns != old.st_mtime_ns:
            return None
        data = _from(file, old.st_size - len(self.ending))
        return data.removeprefix(self.ending) if data.startswith(self.ending) else None


@lru_cache(maxsize=8)
def _ids_of(path: Path) -> _Ids:
    return _Ids()
