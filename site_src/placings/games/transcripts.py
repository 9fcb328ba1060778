"""What happened in a game, as a list of steps."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from placings.games.types import Seat, Usage
from placings.support.secrets import Secrets, without_keys

TEXT_FIELDS = ("saw", "thought", "said", "did", "error", "turn", "speaker")
# Where `record` stores one, from the games file's folder.
STORED_FILES = "replays/*.steps.json"
STORED_NAME = re.compile(r"replays/[0-9a-f]{20}\.steps\.json")

Index = Annotated[int, Meta(ge=0, le=10**9)]


class Board(Struct, omit_defaults=True, gc=False):
    """A position that is not plain text. It has one of these."""

    fen: str | None = None
    svg: str | None = None
    image: str | None = None  # a path in the arena; once published, a `data:` address
    frame: Index | None = None  # an index into the replay's `frames`


class Step(Struct, omit_defaults=True, gc=False):
    """`by`, `to` and `scores` go by the index of a seat. With no `by`, the game itself speaks."""

    by: Index | None = None
    speaker: str | None = None  # of a chat message that is no seat's: its role or name
    saw: str | None = None
    thought: str | None = None
    said: str | None = None
    to: list[Index] | None = None  # None is everyone
    did: str | None = None
    error: str | None = None
    board: str | Board | None = None
    turn: str | None = None
    scores: list[float | None] | None = None
    seconds: float | None = None
    usage: Usage | None = None


class FaultyTranscriptError(ValueError):
    """Raised with what is wrong. The game itself is still rated."""


class Transcript(ABC):
    """A game's steps, kept small until they are needed: all of them may not fit in memory."""

    __slots__ = ()

    @abstractmethod
    def steps(self, seats: Sequence[Seat]) -> list[Step]:
        """The steps of the game that has these seats. May raise `FaultyTranscriptError`."""


class WithoutSecrets(Transcript):
    """Another transcript, less the secrets of the pull that brought it."""

    def __init__(self, transcript: Transcript, secrets: Secrets) -> None:
        self._transcript, self._secrets = transcript, secrets

    def steps(self, seats: Sequence[Seat]) -> list[Step]:
        return [with_texts(step, self._secrets.hidden) for step in self._transcript.steps(seats)]


def with_texts(step: Step, change: Callable[[str], str]) -> Step:
    """A copy of the step in which every text, its board's too, has been changed."""
    texts = {field: change(text) for field in TEXT_FIELDS if (text := getattr(step, field))}
    board = step.board
    if isinstance(board, str):
        board = change(board)
    elif board and board.svg:
        board = Board(svg=change(board.svg))
    return replace(step, board=board, **texts)


def safe_steps(steps: Sequence[Step]) -> list[Step]:
    """The steps with every key taken out, as they may be stored or published."""
    return [with_texts(step, without_keys) for step in steps]
