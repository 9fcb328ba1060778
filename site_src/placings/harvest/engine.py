"""The engine's folder, and the matches in its `matches.jsonl`."""

import json
import re
from codecs import BOM_UTF16_LE
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from placings.errors import PlacingsError, Problem
from placings.games.ids import with_ids
from placings.games.table import Games
from placings.readers import games_from_bytes
from placings.readers.file import Batch
from placings.readers.values.names import gives_versions
from placings.settings import Settings
from placings.support.files import decode, may_read
from placings.support.report import Report

MATCHES_FILE = "matches.jsonl"
canonical = json.JSONEncoder(sort_keys=True, check_circular=False).encode


@dataclass(frozen=True)
class Engine:
    """The engine's folder. Files are found through here, so that none outside it is read."""

    folder: Path
    report: Report

    def file(self, path: Path) -> Path | None:
        """`path`, if it is an ordinary file of the engine's."""
        return path if self._holds(path) and path.is_file() else None

    def files(self, folder: Path, suffix: str) -> list[Path]:
        listed = (path for path in self._children(folder) if path.suffix.lower() == suffix)
        return [path for path in listed if self.file(path)]

    def folders(self, folder: Path) -> list[Path]:
        return [path for path in self._children(folder) if self._holds(path) and path.is_dir()]

    def _children(self, folder: Path) -> list[Path]:
        if not (self._holds(folder) and folder.is_dir()):
            return []
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))

    def _holds(self, path: Path) -> bool:
        return may_read(path, self.folder, self.report)


@dataclass(frozen=True, eq=False)
class Matches:
    """The rows of the engine's `matches.jsonl`."""

    name: str  # the file's, for messages
    text: str
    settings: Settings
    batch: Batch
    games: Games  # every row, oldest first; with no id where the engine gave none

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def ids(self) -> list[str]:
        """Each row's id, or a hash of its content if it has none."""
        return list(with_ids(self.games).column("id").tolist())

    def row(self, index: int) -> dict[str, Any]:
        """A match as the engine wrote it."""
        line = int(self.games.line[index])
        row = _object(self.lines[line - 1]) if line else None
        if row is None:
            fix = "Write each match as one JSON object on a line of its own."
            raise PlacingsError(Problem("is not JSON Lines", self.name, line, fix=fix))
        return row

    @cached_property
    def marks(self) -> list[str]:
        """A hash of each row, which identifies it even after `fields` has changed its id."""
        seen: Counter[bytes] = Counter()
        marks = []
        for index in range(len(self.games)):
            digest = sha256(canonical(self.row(index)).encode()).digest()
            seen[digest] += 1
            marks.append(sha256(b"%b%d" % (digest, seen[digest])).hexdigest()[:16])
        return marks

    def as_spelled(self, indices: list[int]) -> Games:
        """These rows with the engine's spelling of names: each build applies `player_pattern`."""
        games, settings = self.games, self.settings
        if settings.player_pattern:
            if not gives_versions(settings.player_pattern):
                settings = replace(settings, player_pattern=None)
            data, batch = self.text.encode(), self.batch._replace(keeps_names=True)
            games = games_from_bytes(data, self.name, settings, Report(), batch=batch)
        return games.take(np.array(indices, np.int64))


def read_matches(engine: Engine, settings: Settings, batch: Batch) -> Matches:
    """Read `matches.jsonl`, except for a last line that the engine is still writing."""
    if (path := engine.file(engine.folder / MATCHES_FILE)) is None:
        fix = f"Give the folder in which the engine writes {MATCHES_FILE}."
        raise PlacingsError(Problem(f"holds no {MATCHES_FILE}", str(engine.folder), fix=fix))
    data = path.read_bytes()
    # Cut before decoding: half a character would pass the whole file off as another encoding.
    cut = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
    whole, last = data[:cut], data[cut:]
    if last.strip(b"\0 \t\r") and _object(last.replace(b"\0", b"")) is None:
        engine.report.note(f"The last line of {path} is half written: it waits for the next run.")
        # In little-endian UTF-16 a line break has a second byte.
        data = whole + b"\0" if data.startswith(BOM_UTF16_LE) else whole
    text = re.sub(r"\r\n?", "\n", decode(data, str(path)))
    games = games_from_bytes(text.encode(), str(path), settings, engine.report, batch=batch)
    return Matches(str(path), text, settings, batch, games)


def _object(line: str | bytes) -> dict[str, Any] | None:
    """The JSON object on a line, or None if it holds anything else."""
    text = line if isinstance(line, str) else line.decode("utf-8-sig", "replace")
    try:
        try:
            value = msgspec.json.decode(text)
        except ValueError:  # the standard parser takes four times as long, but allows NaN
            value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
