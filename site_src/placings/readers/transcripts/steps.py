"""From a transcript as it is written to one that is checked and packed small.

A record is packed as soon as it is read, before its seats are known. So its steps number their
*speakers*, which are the names and indices that they use, and `seats.py` later matches those.
"""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import msgspec

from placings.games.transcripts import STORED_NAME, Board, FaultyTranscriptError, Step, Transcript
from placings.games.types import Seat, Usage
from placings.games.usage import fields_of, read_usage
from placings.readers.transcripts import chat
from placings.readers.values.text import is_list, is_nothing
from placings.support.wording import listed, quoted

_FIELDS = frozenset(Step.__struct_fields__)
_FEN = re.compile(r"([1-8pnbrqkPNBRQK]{1,8}/){7}[1-8pnbrqkPNBRQK]{1,8}( [-\w ]{1,40})?")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_INLINE_REASONING = re.compile(r"<think(?:ing)?>(.*?)(?:</think(?:ing)?>|\Z)", re.DOTALL)
_FILE_NAME = re.compile(r"\S+\.[a-z]{2,5}")
_LARGEST = 1e15
_DECODER = msgspec.json.Decoder(list[Step])


@dataclass(frozen=True, slots=True)
class Speaker:
    name: str | int  # a player's name, or an index into `seats`
    must_be_seated: bool = True  # a chat message's `name` need not be a player's


@dataclass(slots=True)
class Tally:
    """What one speaker's steps add up to."""

    moves: int = 0
    awaits_outcome: bool = False  # its last move had no error yet: a tool may still answer with one
    errors: int = 0
    timed: int = 0
    seconds: float = 0
    usages: list[Usage] = field(default_factory=list)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Packed(Transcript):
    compressed: bytes
    speakers: list[Speaker]
    tallies: dict[int, Tally]  # by speaker
    unread: frozenset[str]  # fields of its steps that are none of ours
    seat_of: Sequence[int | None] = ()  # by speaker, once they are matched

    def steps(self, seats: Sequence[Seat]) -> list[Step]:
        steps = _DECODER.decode(zlib.decompress(self.compressed))
        for step in steps:
            step.by = None if step.by is None else self.seat_of[step.by]
            if step.by is not None:
                step.speaker = None
            if step.to is not None:
                step.to = [seat for one in step.to if (seat := self.seat_of[one]) is not None]
            if step.scores is not None:
                pairs = zip(self.seat_of, step.scores, strict=False)
                by_seat = {seat: score for seat, score in pairs if score is not None}
                step.scores = [by_seat.get(seat) for seat in range(len(seats))]
        return steps


@dataclass(frozen=True, slots=True, eq=False)
class Stored(Transcript):
    """The file that `record` wrote. It is opened only to be published."""

    path: Path

    def steps(self, seats: Sequence[Seat]) -> list[Step]:
        if self.path.is_symlink() or self.path.parent.is_symlink():
            raise FaultyTranscriptError(f"{self.path} is a link")
        try:
            steps = _DECODER.decode(self.path.read_bytes())
        except (OSError, ValueError) as error:
            why = getattr(error, "strerror", error)
            raise FaultyTranscriptError(f"{self.path} cannot be read ({why})") from None
        return steps


@dataclass(frozen=True, slots=True, eq=False)
class Faulty(Transcript):
    why: str

    def steps(self, seats: Sequence[Seat]) -> list[Step]:
        raise FaultyTranscriptError(self.why)


def transcript(cell: Any) -> Transcript | None:
    """A cell's transcript: a list of steps, their JSON, or the name of a stored file."""
    if isinstance(cell, Transcript):
        return cell
    if isinstance(cell, str):
        if is_nothing(cell):
            return None
        if STORED_NAME.fullmatch(cell):
            return Stored(Path(cell))
        if _FILE_NAME.fullmatch(cell):
            return Faulty("names a file: give the steps themselves, or let `record` store them")
        try:
            cell = json.loads(cell) if re.match(r"\s*\[\s*[{\]]", cell) else [cell]
        except (ValueError, RecursionError):
            return Faulty("is not valid JSON")
    if is_list(cell):
        return _packed(cell) if len(cell) else None
    return None if is_nothing(cell) else Faulty(f"is {quoted(cell)}, not a list of steps")


def _packed(written: Sequence[Any]) -> Transcript:
    reader = _StepReader()
    steps = []
    for number, item in enumerate(written, 1):
        try:
            steps.append(reader.step(item))
        except (ValueError, OverflowError, RecursionError) as error:
            return Faulty(f"step {number}: {error}")
    compressed = zlib.compress(msgspec.json.encode(steps), level=1)
    return Packed(compressed, [*reader.speakers], dict(reader.tallies), frozenset(reader.unread))


class _StepReader:
    def __init__(self) -> None:
        self.speakers: dict[Speaker, int] = {}
        self.tallies: defaultdict[int, Tally] = defaultdict(Tally)
        self.unread: set[str] = set()

    def step(self, item: Any) -> Step:
        """Raises ValueError, with a message for the user."""
        fields = {"said": item} if isinstance(item, str) else fields_of(item)
        if fields is None:
            raise ValueError(f"expected an object, found {quoted(item)}")
        if chat.is_message(fields):
            stated = {
                key: fields[key] for key in fields.keys() & _FIELDS if fields[key] is not None
            }
            fields = chat.as_step(fields) | stated
        elif fields and _FIELDS.isdisjoint(fields):
            raise ValueError(f"has none of a step's fields, only {listed(map(str, fields))}")
        self.unread.update(map(str, fields.keys() - _FIELDS))

        step = Step(
            by=self._by(fields),
            speaker=_text(fields.get("speaker")),
            saw=_text(fields.get("saw")),
            thought=_text(fields.get("thought")),
            said=_text(fields.get("said")),
            to=self._listeners(fields.get("to")),
            did=_text(fields.get("did")),
            error=_error(fields.get("error")),
            board=_board(fields.get("board")),
            turn=_text(fields.get("turn")),
            scores=self._scores(fields.get("scores")),
            seconds=_number(fields.get("seconds"), "seconds", least=0),
            usage=_usage(fields.get("usage")),
        )
        _move_inline_reasoning(step)
        if step.by is not None:
            _add(step, self.tallies[step.by])
        return step

    def _by(self, fields: Mapping[str, Any]) -> int | None:
        if fields.get("by") not in (None, ""):
            return self._speaker(fields["by"], "by")
        if isinstance(fields.get("speaker"), str):
            return self._numbered(Speaker(fields["speaker"], must_be_seated=False))
        return None

    def _listeners(self, to: Any) -> list[int] | None:
        if to is None:
            return None
        return [self._speaker(one, "to") for one in (to if is_list(to) else [to])]

    def _scores(self, scores: Any) -> list[float | None] | None:
        """By speaker, from a list in the seats' order or an object that is keyed by player."""
        if scores is None:
            return None
        if not (is_list(scores) or isinstance(scores, Mapping)):
            raise ValueError(f"expected a number for each seat as `scores`, found {quoted(scores)}")
        pairs = scores.items() if isinstance(scores, Mapping) else enumerate(scores)
        found = {self._speaker(who, "scores"): _number(score, "scores") for who, score in pairs}
        return [found.get(speaker) for speaker in range(len(self.speakers))]

    def _speaker(self, name: Any, field: str) -> int:
        if isinstance(name, bool) or not isinstance(name, str | Integral):
            raise ValueError(f"expected a name or an index for `{field}`, found {quoted(name)}")
        return self._numbered(Speaker(name if isinstance(name, str) else int(name)))

    def _numbered(self, speaker: Speaker) -> int:
        return self.speakers.setdefault(speaker, len(self.speakers))


def _move_inline_reasoning(step: Step) -> None:
    """Many models write their reasoning into their answer. It must stay as private as the rest."""
    for part in ("said", "did"):
        text = getattr(step, part) or ""
        if thoughts := _INLINE_REASONING.findall(text):
            step.thought = _text("\n\n".join([step.thought or "", *thoughts]).strip())
            setattr(step, part, _text(_INLINE_REASONING.sub("", text).strip()))


def _add(step: Step, tally: Tally) -> None:
    if step.did or step.error:
        tally.moves += bool(step.did) or not (step.speaker and tally.awaits_outcome)
        tally.awaits_outcome = not step.error
    tally.errors += bool(step.error)
    if step.seconds is not None:
        tally.timed += 1
        tally.seconds += step.seconds
    if step.usage:
        tally.usages.append(step.usage)


def _text(value: Any) -> str | None:
    """Any other value is shown as its JSON."""
    if value is None:
        return None
    if isinstance(value, Real):
        return str(value)
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False, default=_plain)
    # A model's text may have been cut through an emoji.
    text = str(value) if value.isascii() else value.encode(errors="replace").decode()
    text = _TERMINAL_COLOUR.sub("", text)
    return text if text.strip() else None


def _plain(value: Any) -> Any:
    """What JSON can write of an array or an SDK's object."""
    if hasattr(value, "tolist"):
        return value.tolist()
    fields = fields_of(value)
    return str(value) if fields is None else dict(fields)


def _error(value: Any) -> str | None:
    if fields := fields_of(value):  # an SDK's own error
        value = fields.get("message") or value
    # YAML and tables give true and false as text.
    word = str(value).strip().lower()
    if word in ("true", "false", "0"):
        return "The move failed." if word == "true" else None
    return _text(value)


def _number(value: Any, field: str, least: float = -_LARGEST) -> float | None:
    if value is None:
        return None
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = float("inf")
    if number != number:  # NaN, which is how a data frame writes nothing
        return None
    if not (isfinite(number) and least <= number <= _LARGEST):
        raise ValueError(f"expected a number for `{field}`, found {quoted(value)}")
    return number


def _board(value: Any) -> str | Board | None:
    if is_list(value):  # of rows
        return grid_text(value) or None
    if not isinstance(value, Mapping):
        return _text(value)
    kinds = [kind for kind in ("fen", "svg", "image") if isinstance(value.get(kind), str)]
    if len(kinds) != 1:
        raise ValueError("expected text, or one of `fen`, `svg` and `image`, as `board`")
    kind, given = kinds[0], (_text(value[kinds[0]]) or "").strip()
    if kind == "fen" and not is_fen(given):
        raise ValueError(f"{quoted(given)} is not a position in FEN")
    return msgspec.convert({kind: given}, Board)


def is_fen(text: str) -> bool:
    return bool(_FEN.fullmatch(text))


def grid_text(rows: Sequence[Any]) -> str:
    """Rows of cells as lines of text, in columns that line up."""
    table = [[_text(cell) or "" for cell in (row if is_list(row) else [row])] for row in rows]
    width = max((len(cell) for row in table for cell in row if len(row) > 1), default=0)
    return "\n".join(" ".join(cell.rjust(width) for cell in row) for row in table)


def _usage(value: Any) -> Usage | None:
    if value is None:
        return None
    fields = fields_of(value)
    if fields is None:
        raise ValueError(f"expected an object for `usage`, found {quoted(value)}")
    return read_usage(fields)[0]
