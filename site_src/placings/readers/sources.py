"""Each kind of source, to games: files, folders, URLs, standard input and Python objects."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import numpy as np

from placings.errors import PlacingsError, Problem
from placings.games.chronology import oldest_first
from placings.games.ids import ID_IGNORES
from placings.games.table import Games, concatenate
from placings.readers import paths
from placings.readers.bad_rows import read_sound_rows, screened
from placings.readers.cells import Cells
from placings.readers.file import Batch, Faults, File
from placings.readers.formats import sqlite, tables_in
from placings.readers.formats.frames import frame_tables, is_frame
from placings.readers.formats.harvested import parted
from placings.readers.formats.json_text import unwrapped
from placings.readers.formats.records import batched, compacted, record_tables
from placings.readers.formats.yaml_text import YAML_FILE
from placings.readers.paging import check_saved, paging_of
from placings.readers.reading import Reading, check_missing, read_table
from placings.readers.remote import pull
from placings.readers.repeats import refuse_copies
from placings.readers.script import Script
from placings.readers.table import Table
from placings.readers.values.dates import date_in_name
from placings.settings import Settings
from placings.settings.types import settings_of, without_layout
from placings.settings.yaml_file import parse_yaml
from placings.support import arguments, limits, progress, urls
from placings.support.files import USUAL_ENCODING, unpacked
from placings.support.report import Report
from placings.support.wording import counted, listed, quoted

IN_MEMORY = "<games>"
_COUNT = re.compile(r"\b\d[\d,]*( \w+)?")  # with its noun, which may be plural


@dataclass
class Reader:
    settings: Settings
    folder: Path
    report: Report
    batch: Batch | None = None
    readings: list[Reading] = field(default_factory=list)  # how each table was understood
    files: list[File] = field(default_factory=list)
    _opened: set[tuple[str, str | None]] = field(default_factory=set)
    _scripts: dict[str, Script] = field(default_factory=dict)
    _source: str | None = None  # the entry of `games` that is being read
    _stopped: tuple[Reading, PlacingsError] | None = None

    def whole(self, read: Callable[[], Games]) -> Games:
        """Run `read`, which goes on past a table that stops it: a suggestion must suit them all."""
        try:
            games = read()
        except PlacingsError:
            if not self._stopped:
                raise
        if not self._stopped:
            check_missing(self.readings, self.report)
            return games
        from placings.readers.suggestions import suggestions_for, with_suggestions

        stopped, error = self._stopped
        others = [r for r in self.readings if r.file.settings == stopped.file.settings]
        stopped.suggestions = suggestions_for(stopped, [r for r in others if r is not stopped])
        raise with_suggestions(error, stopped.suggestions)

    def read(self, source: Any) -> Games:
        screen = partial(
            screened, settings=self.settings, report=self.report, earlier=len(self.report.set_aside)
        )
        if isinstance(source, Games):
            return screen(source)
        if isinstance(source, str | os.PathLike):
            return screen(self._entry(arguments.path("source", source)))
        if is_frame(source):
            file = self._new_file(IN_MEMORY)
            return screen(self._in_order(self._games(frame_tables(source, file), file)))
        if isinstance(source, Mapping | msgspec.Struct):
            if (games := unwrapped(source, self.report.unpublished)) and isinstance(source, dict):
                check_saved([paging_of(source, games, IN_MEMORY)])
            source = games or [source]
        source = source.tolist() if isinstance(source, np.ndarray) else source
        if not isinstance(source, Iterable) or isinstance(source, bytes):
            fix = "Pass a path, a URL, a list of games or a data frame."
            raise PlacingsError(Problem(f"{quoted(source)} is not a source of games", fix=fix))
        items = iter(source)
        first = list(islice(items, 1))
        if first and (isinstance(first[0], str | os.PathLike | Games) or is_frame(first[0])):
            parts = [self.read(one) for one in chain(first, items)]
            refuse_copies(parts)
            return concatenate(_by_date(parts))
        return screen(self.from_objects(chain(first, items)))

    def from_objects(self, items: Iterable[Any], name: str = IN_MEMORY) -> Games:
        file = self._new_file(name, "Python objects")
        items = (compacted(item, file) for item in items)  # before many are held at once
        tables = record_tables(batched(items, size=16_384), file)
        return self._in_order(self._games(tables, file))

    def from_bytes(self, data: bytes, name: str, sheet: str | None = None) -> Games:
        name = f"{name}#{sheet}" if sheet else name
        harvested, rest = parted(unpacked(data, name))
        parts = []
        for _ in progress.track([None], f"Reading {name}", 0):
            if rest or not harvested:
                file = self._new_file(name)
                parts += self._games(tables_in(rest, file, sheet), file)
            if harvested:
                file = self._new_file(name)
                file.settings = without_layout(self.settings)
                parts += self._games(tables_in(harvested, file), file)
        return self._in_order(parts)

    def _new_file(self, name: str, format: str = "") -> File:
        file = File(Faults(name), self.settings, self.report, format, batch=self.batch)
        self.files.append(file)
        return file

    def _games(self, tables: list[Table], file: File) -> list[Games]:
        is_fixed = file.settings is not self.settings
        readings = [Reading(table, file, self._source, is_fixed=is_fixed) for table in tables]
        self.readings += readings
        # A harvest or `record` stores what it reads, and so must never drop a row.
        skips = self.settings.bad_rows == "skip" and not self.batch
        read = read_sound_rows if skips else read_table
        parts = []
        if not self._stopped:
            for reading in readings:
                try:
                    parts.append(read(reading))
                except PlacingsError as error:
                    self._stopped = reading, error
                    return []
                self.report.is_guessed |= reading.is_guessed
                self._show_guessed_letters(parts[-1], file)
        file.faults.stop_if_any()
        return parts

    def _show_guessed_letters(self, games: Games, file: File) -> None:
        """Warn of names that are not ASCII in a file whose encoding had to be guessed."""
        if file.encoding != USUAL_ENCODING or self.settings.encoding:
            return
        if names := [name for name in games.names if not name.isascii()]:
            self.report.warn(
                f"{file.faults.name} is not Unicode, so it was read as Windows-1252:"
                f" {listed(names)}. If those are right, set `encoding: windows-1252`. If not, set"
                " the file's own, or save it as UTF-8."
            )

    def _in_order(self, parts: list[Games]) -> Games:
        """One file's games, from tables whose lines may alternate."""
        games = concatenate(parts)
        if len(parts) > 1:
            games = replace(games, files=games.files[:1], file=np.zeros_like(games.file))
            games = games.take(np.argsort(games.line, kind="stable"))
        return oldest_first(games, self.report)

    def _entry(self, source: str) -> Games:
        """An entry of `games` may have a mapping of its own."""
        shared, self._source = self.settings, source
        self.settings = settings_of(source, shared)
        if (script := self.settings.read_with) and script != shared.read_with:
            self.settings = msgspec.structs.replace(
                self.settings, read_with=str(self.folder / script)
            )
        try:
            return self._named(source)
        finally:
            self.settings, self._source = shared, None

    def _named(self, source: str) -> Games:
        if source == paths.STANDARD_INPUT:
            return self._received(sys.stdin.buffer.read(limits.BYTES + 1), "standard input")
        if urls.is_url(source):
            return self._pulled(source)
        if "://" in source:
            fix = "Use a path, or an address that starts with https:// or http://."
            raise PlacingsError(Problem("cannot be pulled", urls.shown(source), fix=fix))
        if self._script:
            return self._by_script(self._script, source)
        source, sheet = paths.split_sheet(source)
        found = paths.expand(source, self.folder)
        if not found and paths.is_pattern(source, self.folder):
            raise PlacingsError(Problem("no file matches", source, fix="Check the pattern."))
        if not found and (names := paths.names_inside(paths.located(source, self.folder))):
            fix = "Save the games in a format that docs/reading.md lists, or set `read_with`."
            message = f"holds no file that can be read as games, among {listed(names)}"
            raise PlacingsError(Problem(message, source, fix=fix))
        files = [path for path in found if self._is_new(path, sheet)]
        if found == [paths.located(source, self.folder)] and files:
            # `export-2026-03-13.csv` by itself is dated by its export, not by its games.
            return self._file(files[0], sheet, is_dated=files[0].name[:1].isdigit())
        if others := paths.other_files(paths.located(source, self.folder)):
            self.report.note(f"{source}: passed over files of other kinds: {listed(others)}.")
        return self._files(files, source, sheet)

    def _is_new(self, path: Path, sheet: str | None) -> bool:
        """Sources can overlap, and games with no id would then count twice."""
        count = len(self._opened)
        self._opened.add((os.path.realpath(path), sheet))
        return len(self._opened) > count

    def _file(self, path: Path, sheet: str | None, is_dated: bool = True) -> Games:
        data = paths.read_bytes(path)
        data = sqlite.committed(path, data) if data.startswith(sqlite.MAGIC) else data
        games = self.from_bytes(data, str(path), sheet)
        return self._dated_by_name(games) if is_dated else games

    def _dated_by_name(self, games: Games) -> Games:
        """Where no game has a date, a file's name may give one."""
        if "finished_at" in games.columns or "finished_at" in self.settings.fields:
            return games
        days = [date_in_name(Path(name).name, self.settings.timezone) for name in games.files]
        if not any(days):
            return games
        self.report.note("Games with no date have the one in their file's name.")
        ignored = Cells.of(games.column(ID_IGNORES).tolist())
        ignored = ignored.map(lambda fields: (*(fields or ()), "finished_at"))
        dates = np.array(days, "M8[us]")[games.file]
        return games.with_columns(finished_at=dates, **{ID_IGNORES: ignored.array()})

    def _pulled(self, url: str) -> Games:
        data, sheet = pull(url, self.settings, self.report)
        return self._received(data, urls.shown(url), sheet)

    def _received(self, data: bytes, name: str, sheet: str | None = None) -> Games:
        if not self._script:
            return self.from_bytes(data, name, sheet)
        with TemporaryDirectory() as folder:
            (path := Path(folder, "games")).write_bytes(data)
            return self._from_script(self._script, path, name)

    @property
    def _script(self) -> Script | None:
        if file := self.settings.read_with:
            return self._scripts.setdefault(file, Script(file))
        return None

    def _by_script(self, script: Script, source: str) -> Games:
        """A folder goes to the script whole, so that it can join the files."""
        found = paths.matches(source, self.folder)
        if not (found and os.path.lexists(found[0])):
            raise PlacingsError(Problem("no such file or folder", source, fix="Check the path."))
        new = (path for path in found if self._is_new(path, None))
        parts = self._each(new, lambda path: self._from_script(script, path, str(path)))
        return concatenate(_by_date(parts))

    def _from_script(self, script: Script, path: Path, name: str) -> Games:
        """A file that only a harvest or `record` has written to is in our format already."""
        if path.suffix == ".jsonl":
            _, unmarked = parted(paths.read_bytes(path))
            if not unmarked.strip():
                return self._file(path, None)
        return self.from_objects(script.games(path, name), f"{name} (counting its games as lines)")

    def _files(self, files: list[Path], source: str, sheet: str | None) -> Games:
        """One-game JSON and YAML files are read as one, so that guesses are checked on them all."""
        pooled: list[str] = []
        others: list[Path] = []

        def single_games() -> Iterator[dict[str, Any]]:
            for path in progress.track(files, f"Reading {source}", len(files)):
                if (game := _single_game(path)) is None:
                    others.append(path)
                else:
                    pooled.append(str(path))
                    yield compacted(game, file)

        file = self._new_file(source, "one-game JSON or YAML files")
        file.faults.pooled = pooled
        singles = self._games(record_tables(batched(single_games(), 0, 256), file), file)
        parts = self._each(others, lambda path: self._file(path, sheet))
        return _by_date_then_path(concatenate([*map(self._dated_by_name, singles), *parts]))

    def _each(self, files: Iterable[Path], read: Callable[[Path], Games]) -> list[Games]:
        """Of the notes that differ only in their file and counts, the first stands for all."""
        parts, notes = [], self.report.notes
        alike: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for path in files:
            earlier = len(notes)
            parts.append(read(path))
            for note in notes[earlier:]:
                alike[_COUNT.sub("", note.replace(str(path), ""))][note] = None
            del notes[earlier:]
        for first, *rest in alike.values():
            more = f" Likewise in {counted(len(rest), 'more file')}." if rest else ""
            self.report.note(first + more)
        refuse_copies(parts)
        return parts


def _single_game(path: Path) -> dict[str, Any] | None:
    """The one game that a JSON or YAML file holds.

    None if the file holds anything else, or has a fault that reading it alone will name.
    """
    game = None
    with suppress(ValueError, msgspec.DecodeError, RecursionError, PlacingsError):
        if path.suffix.lower() == ".json":
            game = msgspec.json.decode(paths.read_bytes(path))
        elif YAML_FILE.fullmatch(path.name):
            game = parse_yaml(paths.read_bytes(path).decode("utf-8-sig"), str(path))[0]
    return game if isinstance(game, dict) and unwrapped(game, set()) is None else None


def _by_date(sources: list[Games]) -> list[Games]:
    """Whole sources by their earliest date, if each has one; else as they were listed."""
    parts = [games for games in sources if len(games)]
    earliest = np.array([np.fmin.reduce(games.column("finished_at")) for games in parts], "M8[us]")
    if np.isnat(earliest).any():
        return parts
    return [parts[index] for index in np.argsort(earliest, kind="stable")]


def _by_date_then_path(games: Games) -> Games:
    """Whole files, by their earliest date. Files with no date come last."""
    earliest = np.full(len(games.files), np.datetime64("NaT", "us"))
    np.fmin.at(earliest, games.file, games.column("finished_at"))
    by_path = np.argsort(np.argsort(games.files))
    return games.take(np.lexsort((by_path[games.file], earliest[games.file])))
