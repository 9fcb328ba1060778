"""The git commit of a harvest."""

import os
from hashlib import sha256
from pathlib import Path

from placings.support.git import run_git

_DUE = b"due"


class Commit:
    """Lists each file in a journal, kept in git's own folder, before the file is written.

    If a run is killed or has no new match, the next run that commits includes its files.
    """

    def __init__(self, data: Path) -> None:
        fix = "Run `git init` in the arena, or leave out --commit."
        self._root = _path(run_git(data, "rev-parse", "--show-toplevel", fix=fix)).resolve()
        run_git(data, "var", "GIT_COMMITTER_IDENT", fix="Set git's user.name and user.email.")
        arena = sha256(os.fsencode(data.resolve())).hexdigest()[:12]
        git_folder = _path(run_git(data, "rev-parse", "--absolute-git-dir", fix=fix))
        self._journal = git_folder / f"placings-harvest-{arena}"

    def include(self, path: Path) -> None:
        self._note(os.fsencode(path))

    def call_for(self) -> None:
        self._note(_DUE)

    def is_due(self) -> bool:
        return _DUE in self._noted()

    def make(self, subject: str) -> int:
        """Commit the journal's files if `call_for` was called, and return how many there were."""
        if not self.is_due():
            return 0
        ours = set(map(_path, self._noted()))
        fix = "The files are written. Put that right, then harvest with --commit again."
        status = run_git(
            self._root, "status", "--porcelain", "-z", "-uall", "--no-renames", fix=fix
        )
        changed = [entry for entry in status.split(b"\0") if self._root / _path(entry[3:]) in ours]
        if changed:
            paths = ("--pathspec-from-file=-", "--pathspec-file-nul")
            # A deletion that is already staged is no longer a path that `git add` knows.
            if unstaged := [entry for entry in changed if not entry.startswith(b"D ")]:
                run_git(self._root, "add", *paths, stdin=_pathspec(unstaged), fix=fix)
            commit = ("commit", "--only", "--message", subject, *paths)
            run_git(self._root, *commit, stdin=_pathspec(changed), fix=fix)
        self._journal.unlink()
        return len(changed)

    def _noted(self) -> list[bytes]:
        return self._journal.read_bytes().split(b"\0") if self._journal.exists() else []

    def _note(self, entry: bytes) -> None:
        with self._journal.open("ab") as journal:
            journal.write(b"\0" + entry)


def _pathspec(status_entries: list[bytes]) -> bytes:
    return b"\0".join(b":(literal)" + entry[3:] for entry in status_entries)


def _path(output: bytes) -> Path:
    return Path(os.fsdecode(output.removesuffix(b"\n")))
