"""Writing a site into its folder, so that a build which fails leaves the old site.

The new site is staged in a work folder inside the output folder. Then the old site is renamed out
of the way, and the new one into its place. A manifest lists what a build wrote, and nothing else
in the output folder is ever moved, replaced or deleted.
"""

import errno
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from stat import S_IRWXU

import msgspec

from placings.errors import PlacingsError, Problem
from placings.support import limits
from placings.support.files import is_inside, locked
from placings.support.wording import listed

Files = Iterable[tuple[str, bytes | Iterable[bytes]]]  # relative POSIX paths and their content

_MANIFEST = ".placings-site.json"
_LOCK = ".placings-lock"
_WORK = ".placings-work"
# What a folder that was set up for GitHub Pages, or by an operating system, holds while "empty".
_NOT_CONTENT = {".git", ".gitkeep", ".nojekyll", "CNAME", ".DS_Store", "lost+found"}


class Manifest(msgspec.Struct):
    """The files that a build wrote, and a digest of where its games came from."""

    files: list[str]
    source: str = ""


def as_bytes(content: bytes | Iterable[bytes]) -> bytes:
    """A file's whole content, which may have come in chunks."""
    return content if isinstance(content, bytes) else b"".join(content)


def read_manifest(folder: Path) -> Manifest | None:
    try:
        return msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=Manifest)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
        return None


@contextmanager
def claim(out: Path, inputs: Iterable[Path]) -> Iterator[Callable[[Files, str], None]]:
    """Keep other builds away from `out`, and give a function that writes a site and its `source`.

    A build takes the lock before it reads the games, so the last to finish has the newest games.
    """
    folder = Path(os.path.realpath(out))
    work = folder / _WORK

    def write(files: Files, source: str) -> None:
        try:
            with _write_errors(out):
                _stage(files, work, source)
                _swap(work, folder)
        finally:
            with suppress(OSError):  # the outcome is settled, and the next build tries again
                _clear_up(work, folder)

    with ExitStack() as stack:
        with _write_errors(out):
            _refuse_unusable(out, folder, inputs)
            stack.enter_context(_created(folder))
            fix = "Let it end, or stop it."
            busy = Problem("another build is still writing", str(out), fix=fix)
            stack.enter_context(locked(folder / _LOCK, busy))
            _clear_up(work, folder)
            _refuse_foreign_folder(out, folder)
        yield write


def _refuse_unusable(out: Path, folder: Path, inputs: Iterable[Path]) -> None:
    fix = "Give the site a folder of its own, such as `-o _site`."
    if not folder.exists():
        return
    if not folder.is_dir():
        raise PlacingsError(Problem("is a file, not a folder", str(out), fix=fix))
    for path in inputs:
        if is_inside(path, folder):
            what = "the arena" if path.is_dir() else str(path)
            raise PlacingsError(Problem(f"holds an input of the build, {what}", str(out), fix=fix))


def _refuse_foreign_folder(out: Path, folder: Path) -> None:
    if read_manifest(folder):
        return
    if found := sorted({path.name for path in folder.iterdir()} - _NOT_CONTENT - {_LOCK, _WORK}):
        message = f"is not empty, and placings did not make it: it holds {listed(found, 4)}"
        fix = "Choose another folder with -o, or empty this one yourself."
        raise PlacingsError(Problem(message, str(out), fix=fix))


@contextmanager
def _created(folder: Path) -> Iterator[None]:
    """Create the folder and its missing parents, and take them away again if they stay empty."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        with suppress(OSError):
            for path in missing:
                path.rmdir()


def _stage(files: Files, work: Path, source: str) -> None:
    """Write the site and its manifest to `work/new`."""
    new = work / "new"
    new.mkdir(parents=True)
    (work / ".gitignore").write_text("*\n")
    written, folders, size = set(), {""}, 0
    # Paths stay text in this loop: pathlib would take as long as the writing.
    for path, content in files:
        has_bad_part = any(part in ("", ".", "..", _MANIFEST) for part in path.split("/"))
        if has_bad_part or "\\" in path or ":" in path:
            raise PlacingsError(Problem(f"{path!r} cannot be a file of a site", fix="Rename it."))
        parent = path.rpartition("/")[0]
        if parent not in folders:
            os.makedirs(f"{new}/{parent}", exist_ok=True)  # noqa: PTH103
            folders.add(parent)
        with open(f"{new}/{path}", "wb") as file:  # noqa: PTH123
            for chunk in [content] if isinstance(content, bytes) else content:
                size += len(chunk)
                if size > limits.SITE_BYTES:
                    raise PlacingsError(_too_large(path))
                file.write(chunk)
        written.add(path)
    (new / _MANIFEST).write_bytes(msgspec.json.encode(Manifest(sorted(written), source)))


def _too_large(path: str) -> Problem:
    message = f"The site would pass GitHub Pages' limit of 1 GB; it got as far as {path}"
    fix = "Lower `cards` or `game_pages`, or publish fewer replays or boards."
    return Problem(message, fix=fix)


def _swap(work: Path, out: Path) -> None:
    """Replace the site in `out` by the staged one. While `work/old` exists, this can be undone."""
    new, old = work / "new", work / "old"
    old.mkdir()
    _take_site(out, old)
    if clashes := sorted(_clashes(new, out)):
        names = listed(path.relative_to(out).as_posix() for path in clashes)
        message = f"holds files that placings did not write, in its way: {names}"
        raise PlacingsError(Problem(message, str(out), fix="Move or delete them."))
    _put_site(new, out)
    _discard(old)


def _clear_up(work: Path, out: Path) -> None:
    """Put the old site back if a swap was cut short, and delete the work folder."""
    new, old = work / "new", work / "old"
    if old.exists():
        if not (new / _MANIFEST).exists():  # then the new site has started to move in
            _take_site(out, new)
        _put_site(old, out)
        _discard(old)
    shutil.rmtree(work, ignore_errors=True)


def _discard(folder: Path) -> None:
    """Mark it for deletion in one step. An earlier one may still be there, if it was in use."""
    folder.rename(folder.with_name(f"discarded-{token_hex(4)}"))


def _take_site(out: Path, target: Path) -> None:
    """Move what the manifest lists out of `out`. The manifest goes last, to list what is left."""
    if (manifest := read_manifest(out)) is None:
        return
    files, folders = set(manifest.files), set[str]()
    for path in files:
        parts = path.split("/")
        folders.update("/".join(parts[:depth]) for depth in range(1, len(parts)))
    for path in _site_parts(out, "", files, folders):
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        _merge(out / path, target / path)
    _merge(out / _MANIFEST, target / _MANIFEST)


def _put_site(source: Path, out: Path) -> None:
    """Move a site into `out`. The manifest goes first, to list whatever has arrived."""
    for entry in sorted(source.iterdir(), key=lambda entry: entry.name != _MANIFEST):
        _merge(entry, out / entry.name)


def _site_parts(out: Path, prefix: str, files: set[str], folders: set[str]) -> list[str]:
    """The site's files below `prefix`. A folder that holds nothing else stands for all it holds.

    They are found by walking, since the paths of an edited manifest could lead out of the folder.
    """
    parts, is_all_ours = [], True
    for entry in list(os.scandir(out / prefix)):
        path = prefix + entry.name
        if path in folders and entry.is_dir(follow_symlinks=False):
            _make_writable(out / path)
            inner = _site_parts(out, f"{path}/", files, folders)
            parts += inner
            is_all_ours &= inner == [path]
        elif path in files and entry.is_file(follow_symlinks=False):
            parts.append(path)
        else:
            is_all_ours = False
    return [prefix.removesuffix("/")] if prefix and is_all_ours else parts


def _make_writable(folder: Path) -> None:
    """A read-only folder can be neither emptied nor moved. Only its owner can change that."""
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        folder.chmod(folder.stat().st_mode | S_IRWXU)


def _clashes(source: Path, target: Path) -> Iterator[Path]:
    """The paths that `_merge` would overwrite."""
    if _is_folder(source) and _is_folder(target):
        for entry in source.iterdir():
            yield from _clashes(entry, target / entry.name)
    elif os.path.lexists(target):
        yield target


def _merge(source: Path, target: Path) -> None:
    """Rename `source` to `target`; or, if both are folders, move what it holds."""
    if _is_folder(source) and _is_folder(target):
        for entry in list(source.iterdir()):
            _merge(entry, target / entry.name)
        source.rmdir()
        return
    try:
        source.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        shutil.move(source, target)  # a container cannot rename a folder of its image


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


@contextmanager
def _write_errors(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = ": ".join(filter(None, [error.strerror or str(error), str(error.filename or "")]))
        fix = "Check the free space and permissions, or choose another folder with -o."
        raise PlacingsError(Problem(f"cannot be written ({cause})", str(out), fix=fix)) from None
