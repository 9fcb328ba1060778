"""A harvest is not run again until something that it read, or wrote, has changed.

Nothing here imports numpy, which takes longer than all the rest.
"""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from placings.harvest.atomic_writes import Change, saving
from placings.harvest.commit import Commit
from placings.harvest.trees import Status, Tree
from placings.support.files import cache_folder
from placings.support.report import Report

# An entry that cannot be read or written only means a full harvest. RuntimeError: there is no home.
_UNUSABLE = (OSError, ValueError, RuntimeError)


class Entry(msgspec.Struct):
    program: str
    data: str
    digests: list[tuple[Tree, str]]
    notes: list[str]
    warnings: list[str]
    summary: str


class Cache:
    """One entry for each command line and folder that it runs in, kept outside the arena."""

    def __init__(self, config: Path | None, engine: Path, reprice: bool, commit: bool) -> None:
        self._commit = commit
        self._file: Path | None = None
        self._trees: list[Tree] = []
        self._watched: set[Status | None] = set()
        with suppress(*_UNUSABLE):
            self._program = _program()
            key = Path.cwd(), os.environ.get("HOME"), config, engine, reprice, commit
            self._file = cache_folder() / f"harvest-{_hash(*key)}"

    def repeat(self, report: Report) -> str | None:
        """The cached harvest's summary, with its messages in `report`, if it still holds."""
        if (entry := self._current_entry()) is None:
            return None
        data = Path(entry.data)
        with saving(data):
            if self._commit and Commit(data).is_due():
                return None
        report.include(Report(entry.notes, entry.warnings))
        return entry.summary

    def watch(self, inputs: Callable[[], list[Tree] | None]) -> None:
        """Call before the harvest, so that `store` can tell if its inputs changed as it ran."""
        with suppress(*_UNUSABLE):
            trees = inputs() or []
            self._trees, self._watched = trees, _statuses(trees)

    def store(self, data: Path, changes: list[Change], report: Report, summary: str) -> None:
        """`changes` are the harvest's own. The messages are those of a repeat."""
        if not (self._file and self._trees):
            return
        expected = self._watched.copy()
        for before, after in changes:
            if before not in expected:
                return
            expected.discard(before)
            expected |= {after, None}
        with suppress(*_UNUSABLE):
            digests = [(tree, tree.digest()) for tree in self._trees]
            if _statuses(self._trees) == expected:
                said = report.notes, report.warnings, summary
                entry = Entry(self._program, str(data), digests, *said)
                self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
                # msgspec's own encoder refuses a file's name that is not UTF-8.
                self._file.write_text(json.dumps(msgspec.to_builtins(entry)))

    def _current_entry(self) -> Entry | None:
        with suppress(*_UNUSABLE):
            entry = self._file and msgspec.convert(json.loads(self._file.read_bytes()), Entry)
            if entry and entry.program == self._program:
                return entry if all(tree.digest() == d for tree, d in entry.digests) else None
        return None


def _statuses(trees: list[Tree]) -> set[Status | None]:
    """With None, which stands for the files that do not exist yet."""
    return {None, *(status for tree in trees for status in tree.statuses())}


def _program() -> str:
    """Our source, since many commits share a version number, and the libraries' versions."""
    package = Path(__file__).parents[1]
    source = [sha256(path.read_bytes()).digest() for path in sorted(package.rglob("*.py"))]
    libraries = sorted(path.name for home in sys.path for path in Path(home).glob("*.dist-info"))
    return _hash(sys.version, source, libraries)


def _hash(*values: object) -> str:
    return sha256(ascii(values).encode()).hexdigest()
