"""Writing a site atomically: the output folder holds the whole old site or the whole new one.

The site is written into a work folder first, and put in place only once it is complete. A manifest
lists what a build wrote; nothing else in the output folder is ever deleted or replaced.
"""

import errno
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from secrets import token_hex

import msgspec

from placings.errors import PlacingsError, Problem
from placings.publish.atomic_swap import (
    MANIFEST,
    WORK,
    Manifest,
    finish_swap,
    make_writable,
    read_manifest,
    swap_in,
)
from placings.support import limits
from placings.support.files import is_inside, locked
from placings.support.wording import listed

Files = Iterable[tuple[str, bytes | Iterable[bytes]]]  # relative POSIX paths and their content

# What a folder that was set up for GitHub Pages, or by an operating system, holds while "empty".
_NOT_CONTENT = {".git", ".gitkeep", ".nojekyll", "CNAME", ".DS_Store", "lost+found"}
_LOCK = ".placings-lock"


@contextmanager
def claim(out: Path, inputs: Iterable[Path]) -> Iterator[Callable[[Files, str], None]]:
    """Keep other builds away from `out`, and give a function that writes a site and its `source`.

    A build takes the lock before it reads the games, so the last to finish has the newest games.
    """
    folder = Path(os.path.realpath(out))

    def write(files: Files, source: str) -> None:
        with _write_errors(out):
            _tidy(work, folder)
            _stage(files, work / "new", source)
            if clashes := swap_in(work / "new", folder):
                message = f"holds files that placings did not write, in its way: {listed(clashes)}"
                raise PlacingsError(Problem(message, str(out), fix="Move or delete them."))

    with ExitStack() as stack:
        with _write_errors(out):
            _refuse_unusable(out, folder, inputs)
            stack.enter_context(_parents_of(folder))
            work = _beside(folder, WORK)
            busy = Problem(
                "another build is still writing", str(out), fix="Let it end, or stop it."
            )
            stack.enter_context(locked(_beside(folder, _LOCK), busy))
            _tidy(work, folder)
        try:
            with _write_errors(out):
                _refuse_foreign_files(out, folder)
            yield write
        finally:
            with suppress(OSError):  # the outcome is settled, and the next build tidies too
                _tidy(work, folder)


def _beside(folder: Path, name: str) -> Path:
    """A hidden path on the same file system as `folder`; inside it only if it must be."""
    if folder.is_dir() and (os.path.ismount(folder) or not os.access(folder.parent, os.W_OK)):
        return folder / name
    return folder.with_name(f".{folder.name}{name}")


def _refuse_unusable(out: Path, folder: Path, inputs: Iterable[Path]) -> None:
    fix = "Give the site a folder of its own, such as `-o _site`."
    if not folder.exists():
        return
    if not folder.is_dir():
        raise PlacingsError(Problem("is a file, not a folder", str(out), fix=fix))
    if not os.access(folder, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    for path in inputs:
        if is_inside(path, folder):
            what = "the arena" if path.is_dir() else str(path)
            raise PlacingsError(Problem(f"holds an input of the build, {what}", str(out), fix=fix))


def _refuse_foreign_files(out: Path, folder: Path) -> None:
    if not folder.exists() or read_manifest(folder):
        return
    if found := sorted({path.name for path in folder.iterdir()} - _NOT_CONTENT - {_LOCK}):
        message = f"is not empty, and placings did not make it: it holds {listed(found, 4)}"
        fix = "Choose another folder with -o, or empty this one yourself."
        raise PlacingsError(Problem(message, str(out), fix=fix))


@contextmanager
def _parents_of(folder: Path) -> Iterator[None]:
    """Create the missing parents, and take them away again if they stay empty."""
    missing = [parent for parent in folder.parents if not parent.exists()]
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        with suppress(OSError):
            for parent in missing:
                parent.rmdir()


def _tidy(work: Path, folder: Path) -> None:
    """Clear up after this build, or after one that was killed."""
    finish_swap(work, folder)
    shutil.rmtree(work, ignore_errors=True)
    for parent, inner, _ in os.walk(work):  # what is left may be read-only
        for path in (f"{parent}/{name}" for name in inner):
            with suppress(OSError):
                if not Path(path).is_symlink():
                    make_writable(path)
    shutil.rmtree(work, ignore_errors=True)
    # What only another user can delete is moved out of the next build's way.
    for left in list(work.glob("[!.]*")):
        left.rename(work / f"left-{token_hex(4)}")


def _stage(files: Files, new: Path, source: str) -> None:
    new.mkdir(parents=True)
    (new.parent / ".gitignore").write_text("*\n")
    written, folders, size = set(), {""}, 0
    # Paths stay text in this loop: pathlib would take as long as the writing.
    for path, content in files:
        if "\\" in path or ":" in path or not {"", ".", "..", MANIFEST}.isdisjoint(path.split("/")):
            raise PlacingsError(Problem(f"{path!r} cannot be a file of a site", fix="Rename it."))
        if (parent := path.rpartition("/")[0]) not in folders:
            os.makedirs(f"{new}/{parent}", exist_ok=True)  # noqa: PTH103
            folders.add(parent)
        with open(f"{new}/{path}", "wb") as file:  # noqa: PTH123
            for chunk in [content] if isinstance(content, bytes) else content:
                if (size := size + len(chunk)) > limits.SITE_BYTES:
                    raise PlacingsError(_too_large(path))
                file.write(chunk)
        written.add(path)
    (new / MANIFEST).write_bytes(msgspec.json.encode(Manifest(sorted(written), source)))


def _too_large(path: str) -> Problem:
    message = f"The site would pass GitHub Pages' limit of 1 GB; it got as far as {path}"
    fix = "Lower `cards` or `game_pages`, or publish fewer replays or boards."
    return Problem(message, fix=fix)


@contextmanager
def _write_errors(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = ": ".join(filter(None, [error.strerror or str(error), str(error.filename or "")]))
        fix = "Check the free space and permissions, or choose another folder with -o."
        raise PlacingsError(Problem(f"cannot be written ({cause})", str(out), fix=fix)) from None
