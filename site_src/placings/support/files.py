"""Local files: reading text, gzip and JSON, refusing links that leave a folder, and locking."""

import gzip
import os
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import TypeVar

import msgspec

from placings.errors import PlacingsError, Problem
from placings.support import limits
from placings.support.report import Report

T = TypeVar("T")

RESTORE_OR_HARVEST = "Restore it, or delete it and harvest again."
WAIT_SECONDS = 600  # for a lock
USUAL_ENCODING = "cp1252"  # of a file that is not Unicode


def read_text(path: Path) -> str:
    return decode(_read_bytes(path, fix="Check the path."), str(path))


def decode(data: bytes, name: str) -> str:
    return data.decode(encoding_of(data, name))


def encoding_of(data: bytes, name: str, other: str | None = None) -> str:
    """The codec that reads `data` and drops its byte-order mark: Unicode, or else the `other`."""
    from charset_normalizer import from_bytes

    # The first that fits is taken: the library's own ranking reads some valid UTF-8 as another.
    codecs = ["utf_8", "utf_16", other or USUAL_ENCODING]
    matches = from_bytes(data, cp_isolation=codecs, threshold=10, preemptive_behaviour=False)
    fitting = [codec for match in matches for codec in match.could_be_from_charset]
    if not fitting:
        message = "is not text, or is damaged, cut off or in more than one encoding"
        raise PlacingsError(Problem(message, name, fix="Save it as UTF-8."))
    return min(fitting, key=codecs.index).replace("utf_8", "utf_8_sig")


def read_stored(path: Path, kind: type[T]) -> T:
    """Read a JSON file that a harvest wrote."""
    data = _read_bytes(path, RESTORE_OR_HARVEST).removeprefix(BOM_UTF8)
    with json_errors(str(path), "cannot be read", RESTORE_OR_HARVEST):
        try:
            return msgspec.json.decode(data, type=kind)
        except msgspec.ValidationError as error:
            if "`$.version`" not in str(error):
                raise
            problem = Problem("was written by a newer release", str(path), fix="Upgrade placings.")
            raise PlacingsError(problem) from None


@contextmanager
def json_errors(name: str, message: str, fix: str | None = None) -> Iterator[None]:
    """Report a failure to decode the JSON file `name` as `message`, with the parser's reason."""
    try:
        yield
    except (ValueError, RecursionError) as error:
        reason, line = getattr(error, "msg", error), getattr(error, "lineno", None)
        raise PlacingsError(Problem(f"{message} ({reason})", name, line, fix=fix)) from None


def _read_bytes(path: Path, fix: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        problem = Problem(f"cannot be read ({error.strerror})", str(path), fix=fix)
        raise PlacingsError(problem) from None


def is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def path_from(folder: Path, path: Path) -> Path:
    """`path` relative to `folder`, or absolute if it is on another of Windows' drives."""
    try:
        return Path(os.path.relpath(path, folder))
    except ValueError:
        return path.absolute()


def may_read(path: Path, folder: Path, report: Report) -> bool:
    """Whether `path` is inside `folder`. Warns if it is a link to somewhere outside."""
    inside = is_inside(path, folder)
    if not inside:
        report.warn(f"Did not read {path}: it links to outside {folder}. Copy it in to use it.")
    return inside


@contextmanager
def locked(path: Path, still_held: Problem) -> Iterator[None]:
    """Hold the lock file `path`. `still_held` is the error if the wait for it runs out."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(path).acquire(WAIT_SECONDS)
    except Timeout:
        raise PlacingsError(still_held) from None
    with held:
        try:
            yield
        finally:
            # Before the release: a process that waits then sees that its file is gone, and retries.
            with suppress(OSError):
                path.unlink()


def unpacked(data: bytes, name: str) -> bytes:
    """Unpack `data` if it is gzip, within the limits on size."""
    if len(data) > limits.BYTES:
        raise limits.too_large(name)
    if not data.startswith(b"\x1f\x8b"):
        return data
    packed, whole = BytesIO(data), BytesIO()
    try:
        with gzip.GzipFile(fileobj=packed) as file:
            while block := file.read(1024**2):
                if whole.tell() + len(block) > limits.BYTES:
                    raise limits.too_large(name)
                if whole.tell() + len(block) > max(limits.SMALL, limits.SWELLING * packed.tell()):
                    message = f"unpacks past the limit of {limits.SWELLING} times its size"
                    fix = "If it does hold games, unpack it first."
                    raise PlacingsError(Problem(message, name, fix=fix))
                whole.write(block)
    except (OSError, EOFError, zlib.error):
        problem = Problem("the gzip data is cut off or damaged", name, fix="Get the whole file.")
        raise PlacingsError(problem) from None
    return whole.getvalue()
