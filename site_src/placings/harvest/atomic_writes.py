"""Writes to an arena's data: one process at a time, and each file whole or not at all."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from placings.errors import PlacingsError, Problem
from placings.harvest.trees import Status, status_of
from placings.support.files import locked

_LOCK = ".placings-harvest-lock"
_PARTIAL = ".placings-partial"


class Change(NamedTuple):
    """Of one file."""

    before: Status | None
    after: Status | None


@dataclass
class Saver:
    before_change: Callable[[Path], None] = lambda path: None
    changes: list[Change] = field(default_factory=list)

    def write(self, path: Path, content: bytes) -> None:
        if path.is_file() and path.read_bytes() == content:
            return
        target, before = path.resolve(), status_of(path)
        self.before_change(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(_PARTIAL)
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
        self.changes.append(Change(before, status_of(target)))

    def delete(self, path: Path) -> None:
        if before := status_of(path):
            self.before_change(path.parent.resolve() / path.name)
            path.unlink()
            self.changes.append(Change(before, None))


@contextmanager
def saving(data: Path) -> Iterator[Saver]:
    """Hold the arena's data folder, from the first read to the last write."""
    fix = "Let it finish or stop it, then run this again."
    try:
        data.mkdir(parents=True, exist_ok=True)
        with locked(data / _LOCK, Problem("another harvest is still running", str(data), fix=fix)):
            # A run that was killed may have left text there that is private by now.
            for partial in (data / _PARTIAL, *data.glob(f"*/{_PARTIAL}")):
                partial.unlink(missing_ok=True)
            yield Saver()
    except OSError as error:
        fix = "Check its permissions and the free space, then run this again: nothing is lost."
        problem = Problem(error.strerror or str(error), str(error.filename or data), fix=fix)
        raise PlacingsError(problem) from None
