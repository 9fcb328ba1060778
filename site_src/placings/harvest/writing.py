"""Writing an arena's data, each file whole or not at all, and committing what was written."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from placings.errors import PlacingsError, Problem
from placings.support.files import locked
from placings.support.git import run_git

_LOCK = ".placings-harvest-lock"
_PARTIAL = ".placings-partial"
_DUE = b"due"


@dataclass
class Saver:
    """Writes and deletes files, and counts those that it changed."""

    before_change: Callable[[Path], None] = lambda path: None
    files_changed: int = 0

    def write(self, path: Path, content: bytes) -> None:
        if path.is_file() and path.read_bytes() == content:
            return
        target = path.resolve()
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
        self.files_changed += 1

    def delete(self, path: Path) -> None:
        if path.is_file():
            self.before_change(path.parent.resolve() / path.name)
            path.unlink()
            self.files_changed += 1


@contextmanager
def saving(data: Path) -> Iterator[Saver]:
    """Lock the arena's data folder against other harvests, and give a `Saver` for its files."""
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


class Commit:
    """The git commit of the files that harvests wrote, and of nothing else.

    Each file is listed in a journal, in git's folder, before it is written. So if a run is killed
    or has no new match, the next run that commits still includes its files.
    """

    def __init__(self, data: Path) -> None:
        fix = "Run `git init` in the arena, or leave out --commit."
        self._root = _path(run_git(data, "rev-parse", "--show-toplevel", fix=fix)).resolve()
        run_git(data, "var", "GIT_COMMITTER_IDENT", fix="Set git's user.name and user.email.")
        arena = sha256(os.fsencode(data.resolve())).hexdigest()[:12]
        git_folder = _path(run_git(data, "rev-parse", "--absolute-git-dir", fix=fix))
        self._journal = git_folder / f"placings-harvest-{arena}"

    def include(self, path: Path) -> None:
        self._add_to_journal(os.fsencode(path))

    def mark_due(self) -> None:
        """Record that a commit is wanted, so that the next run makes it if this one cannot."""
        self._add_to_journal(_DUE)

    def make_if_due(self, subject: str) -> int:
        """Commit the journal's files that git sees as changed, and return how many there were."""
        entries = self._journal.read_bytes().split(b"\0") if self._journal.exists() else []
        if _DUE not in entries:
            return 0
        written = set(map(_path, entries))
        fix = "The files are written. Put that right, then harvest with --commit again."
        status = run_git(
            self._root, "status", "--porcelain", "-z", "-uall", "--no-renames", fix=fix
        )
        # Each line is two letters of status, a space and a path.
        changed = [line for line in status.split(b"\0") if self._root / _path(line[3:]) in written]
        if changed:
            paths = ("--pathspec-from-file=-", "--pathspec-file-nul")
            # A deletion that is already staged is no longer a path that `git add` knows.
            if unstaged := [line for line in changed if not line.startswith(b"D ")]:
                run_git(self._root, "add", *paths, stdin=_pathspec(unstaged), fix=fix)
            commit = ("commit", "--only", "--message", subject, *paths)
            run_git(self._root, *commit, stdin=_pathspec(changed), fix=fix)
        self._journal.unlink()
        return len(changed)

    def _add_to_journal(self, entry: bytes) -> None:
        with self._journal.open("ab") as journal:
            journal.write(b"\0" + entry)


def _pathspec(status_lines: list[bytes]) -> bytes:
    return b"\0".join(b":(literal)" + line[3:] for line in status_lines)


def _path(output: bytes) -> Path:
    return Path(os.fsdecode(output.removesuffix(b"\n")))
