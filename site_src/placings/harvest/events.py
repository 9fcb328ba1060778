"""An engine's replay file, read as a stream of events."""

import os
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Generator
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import get_args

import msgspec

from placings.errors import PlacingsError, Problem
from placings.replays.events import Event

LONGEST_LINE = 16 * 2**20
_SAMPLE = 4096
_END = 2**20  # how near the end of the file `match_end` is looked for
_MOST_UNKNOWN_TYPES = 100
_TYPES = frozenset(kind.__struct_config__.tag for kind in get_args(Event))
_EVENT = msgspec.json.Decoder(Event)
_FIX = "The events are described in docs/harvest.md."


class AnyEvent(msgspec.Struct):
    type: str


def fingerprint(path: Path) -> str:
    """From the name, the size and both ends. A file's date would change with every checkout."""
    with path.open("rb") as file:
        head, size = file.read(_SAMPLE), file.seek(0, os.SEEK_END)
    parts = (os.fsencode(path.name), size, head, _tail(path, _SAMPLE))
    return sha256(b"%b/%d/%b%b" % parts).hexdigest()[:16]


def may_be_complete(path: Path) -> bool:
    """False for a match that is running or has crashed, without reading it all."""
    return b'"match_end"' in _tail(path, _END).replace(b"\0", b"")


def read_events(path: Path, unknown: Counter[str]) -> Generator[tuple[int, Event], None, None]:
    """Each known event with its line. The others are counted in `unknown`, by type."""
    with path.open("rb") as file:
        for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE), b""), 1):
            try:
                event = _EVENT.decode(line.removeprefix(BOM_UTF8))
            except (ValueError, RecursionError) as error:
                if len(line) == LONGEST_LINE:
                    raise faulty(path, number, "is longer than the limit of 16 MiB") from None
                if b"\0" in line[:4]:
                    raise faulty(path, number, "is not UTF-8") from None
                if not line.endswith(b"\n") and _type_of(line) is None:
                    return  # still being written
                if line.strip():
                    if (kind := _type_of(line)) is None or kind in _TYPES:
                        raise faulty(path, number, str(error)) from None
                    if kind not in unknown and len(unknown) >= _MOST_UNKNOWN_TYPES:
                        kind = "others"
                    unknown[kind[:80]] += 1
            else:
                yield number, event


def faulty(path: Path, line: int | None, message: str) -> PlacingsError:
    return PlacingsError(Problem(message, str(path), line, fix=_FIX))


def _type_of(line: bytes) -> str | None:
    try:
        return msgspec.json.decode(line.removeprefix(BOM_UTF8), type=AnyEvent).type
    except (ValueError, RecursionError):
        return None


def _tail(path: Path, length: int) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - length))
        return file.read(length)
