"""An engine's `replays/*.jsonl`: its events, one to a line, and reading them as a stream."""

import json
import os
from collections import Counter
from collections.abc import Generator
from functools import partial
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from placings.errors import PlacingsError, Problem
from placings.games.transcripts import Index
from placings.replays.types import Label, Map, Number
from placings.support import limits

MOST_UNITS = 5_000
MOST_OBJECTIVES = 1_000
LONGEST_LINE = 16 * 2**20
_END = 2**20  # how near the end of the file `match_end` is looked for
_MOST_UNKNOWN = 100
_FIX = "The events are described in docs/harvest.md."

Id = Label | int
SeatName = Annotated[int | str, Meta(description="An index into `seats`, or a name in it.")]


class Tagged(Struct, tag_field="type", gc=False):
    pass


class Place(Struct, gc=False):
    """An objective. The usual kinds are victory_point, income, factory and depot."""

    id: Id
    x: Number
    y: Number
    kind: Label = "victory_point"


class UnitState(Struct, gc=False):
    id: Id
    seat: SeatName
    x: Number
    y: Number
    hp: Number | None = None
    kind: Label | None = None


class MatchStart(Tagged, tag="match_start"):
    """Names its match by `match_id`, or by `match`: any fields of its row in matches.jsonl."""

    seats: Annotated[list[str], Meta(min_length=1, max_length=limits.SEATS_PER_GAME)]
    match_id: str | int | None = None
    match: dict[str, Any] | None = None
    map: Map | None = None
    objectives: Annotated[list[Place], Meta(max_length=MOST_OBJECTIVES)] = []


class RoundStart(Tagged, tag="round_start"):
    """Every objective becomes neutral again."""

    round: Index


class Turn(Tagged, tag="turn"):
    """The position after a turn. The events since the previous `turn` happened in this one."""

    turn: Index
    units: Annotated[list[UnitState], Meta(max_length=MOST_UNITS)] = []
    owners: dict[str, SeatName | None] | None = None
    scores: list[Number] | None = None


class Attack(Tagged, tag="attack"):
    seat: SeatName
    target_seat: SeatName
    unit: Id | None = None
    target: Id | None = None
    damage: Number | None = None


class Kill(Tagged, tag="kill"):
    seat: SeatName
    target_seat: SeatName
    target: Id | None = None


class Capture(Tagged, tag="capture"):
    seat: SeatName
    objective: Id


class Plan(Tagged, tag="plan"):
    """Private, unless `harvest.publish` names the war room."""

    seat: SeatName
    text: str


class Message(Tagged, tag="message"):
    """Private, unless `harvest.publish` names the war room. With no `to`, it went to everyone."""

    seat: SeatName
    text: str
    to: SeatName | None = None


class RoundEnd(Tagged, tag="round_end"):
    winner: SeatName | None = None


class MatchEnd(Tagged, tag="match_end"):
    """Ends the file, and marks the replay as complete."""


Event = (
    MatchStart | RoundStart | Turn | Attack | Kill | Capture | Plan | Message | RoundEnd | MatchEnd
)
_TYPES = frozenset(kind.__struct_config__.tag for kind in get_args(Event))
_EVENT = msgspec.json.Decoder(Event)
_LENIENT = msgspec.json.Decoder(Event, strict=False)


def fingerprint(path: Path) -> str:
    """From the name and all the content. A file's date would change with every checkout."""
    with path.open("rb") as file:
        return file_digest(file, lambda: sha256(os.fsencode(path.name))).hexdigest()[:16]


def may_be_complete(path: Path) -> bool:
    """False for a match that is running or has crashed, without reading it all."""
    return b'"match_end"' in _tail(path, _END).replace(b"\0", b"")


def read_events(path: Path, unknown: Counter[str]) -> Generator[tuple[int, Event], None, None]:
    """Each known event with its line. The others are counted in `unknown`, by type."""
    with path.open("rb") as file:
        for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE), b""), 1):
            try:
                event: Event | None = _EVENT.decode(line)
            except (ValueError, RecursionError):
                try:
                    event = _decode_leniently(line, unknown)
                except (ValueError, RecursionError) as error:
                    raise faulty(path, number, str(error)) from None
            if event is not None:
                yield number, event


def faulty(path: Path, line: int | None, message: str) -> PlacingsError:
    return PlacingsError(Problem(message, str(path), line, fix=_FIX))


def _decode_leniently(line: bytes, unknown: Counter[str]) -> Event | None:
    """Engines also write NaN, 3.0 for 3, and a model's text cut through an emoji."""
    if len(line) == LONGEST_LINE:
        raise ValueError("is longer than the limit of 16 MiB")
    if b"\0" in line[:4]:
        raise ValueError("is not UTF-8")
    try:
        raw = json.loads(line.decode("utf-8-sig", "replace"), parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        if line.isspace() or not line.endswith(b"\n"):  # blank, or still being written
            return None
        raise ValueError(f"not valid JSON ({error.msg})") from None
    kind = raw.get("type") if isinstance(raw, dict) else None
    if isinstance(kind, str) and kind not in _TYPES:
        unknown[kind[:80] if kind in unknown or len(unknown) < _MOST_UNKNOWN else "others"] += 1
        return None
    mended = json.dumps(raw, ensure_ascii=False).encode(errors="replace")
    event: Event = _LENIENT.decode(mended)
    return event


def _tail(path: Path, length: int) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - length))
        return file.read(length)
