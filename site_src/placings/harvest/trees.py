"""Telling whether files and folders have changed."""

import os
from collections.abc import Iterator
from fnmatch import fnmatch
from hashlib import file_digest, sha256
from pathlib import Path
from stat import S_IFMT, S_ISDIR, S_ISREG

import msgspec

from placings.support.files import is_inside

Status = tuple[int, ...]


def status_of(path: Path) -> Status | None:
    """None if there is no such file."""
    return _status(path.stat()) if path.is_file() else None


def _status(of_file: os.stat_result) -> Status:
    return of_file.st_ino, of_file.st_size, of_file.st_mtime_ns, of_file.st_ctime_ns


class Tree(msgspec.Struct, frozen=True):
    """A path, which need not exist, and what is not hidden below it, to `depth` levels."""

    root: str
    depth: int = 0
    opened: tuple[str, ...] = ("*",)  # the files whose content counts; of others, only the name
    within: str | None = None  # a link that leads out of this folder is not followed

    def digest(self) -> str:
        """From names, links and content. Dates can be set back, and are new in every checkout."""
        digest = sha256()
        for path, link, status in self._walk(Path(self.root), self.depth):
            kind, content = status and S_IFMT(status.st_mode), None
            if status and S_ISREG(status.st_mode) and self._opens(path):
                with path.open("rb") as file:
                    content = file_digest(file, sha256).digest()
            digest.update(ascii((str(path), link, kind, content)).encode())
        return digest.hexdigest()

    def statuses(self) -> set[Status]:
        """Of its files. These show a write even if it was undone, and need no file to be read."""
        found = (status for *_, status in self._walk(Path(self.root), self.depth))
        return {_status(own) for own in found if own and S_ISREG(own.st_mode)}

    def _opens(self, path: Path) -> bool:
        return any(fnmatch(str(path).lower(), pattern) for pattern in self.opened)

    def _walk(
        self, path: Path, depth: int
    ) -> Iterator[tuple[Path, str | None, os.stat_result | None]]:
        # Any folder above the root may be a link too.
        link = os.path.realpath(path) if depth == self.depth or path.is_symlink() else None
        is_outside = link and self.within and not is_inside(path, Path(self.within))
        try:
            status = None if is_outside else path.stat()
        except FileNotFoundError:
            status = None
        yield path, link, status
        if depth and status and S_ISDIR(status.st_mode):
            for name in sorted(child.name for child in path.iterdir()):
                if not name.startswith("."):
                    yield from self._walk(path / name, depth - 1)
