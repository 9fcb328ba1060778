"""The moves and comments of a PGN game as steps, with positions if python-chess is installed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from placings.games.transcripts import Board, FaultyTranscriptError, Step, Transcript
from placings.games.types import Seat

_TOKEN = re.compile(
    r"\{(?P<comment>[^}]*)\}?|;(?P<remark>.*)|^%.*|(?P<bracket>[()])"
    r"|(?P<move>(?:[a-hKQRBNP@][-a-h1-8x=QRBN@]*[1-8QRBN]|[O0]-[O0](?:-[O0])?|--)[+#]?)[!?]*",
    re.MULTILINE,
)
_COMMAND = re.compile(r"\[%[^\]]*\]")  # such as a clock's reading
_ELAPSED = re.compile(r"\[%emt (\d+):(\d+):(\d+(?:\.\d+)?)\]")


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class PgnMoves(Transcript):
    """The text after a game's tags, which is parsed only to be published."""

    text: str
    fen: str | None = None  # of the start, if that is not the usual one
    variant: str | None = None

    @property
    def has_comments(self) -> bool:
        return any(token["comment"] or token["remark"] for token in _TOKEN.finditer(self.text))

    def steps(self, seats: Sequence[Seat]) -> list[Step]:
        white = next((n for n, seat in enumerate(seats) if seat.seat == "white"), 0)
        position = self._start()
        steps = [Step(board=Board(fen=position.fen()))] if position else []
        for ply, move, comment in self._main_line():
            thought = " ".join(_COMMAND.sub("", comment).split()) or None
            if move is None:
                if thought:
                    steps.append(Step(thought=thought))
                continue
            step = Step(by=(white + ply) % 2, did=move, thought=thought, turn=str(ply // 2 + 1))
            elapsed = _ELAPSED.search(comment)
            if elapsed:
                step.seconds = 3600 * int(elapsed[1]) + 60 * int(elapsed[2]) + float(elapsed[3])
            if position:
                try:
                    position.push_san(move)
                    step.board = Board(fen=position.fen())
                except ValueError:
                    step.error, position = "That is no legal move, so the board stops here.", None
            steps.append(step)
        return steps

    def _start(self) -> Any:
        """python-chess's board, or None if it is not installed or does not know the rules."""
        try:
            import chess
        except ImportError:
            return None
        variant = (self.variant or "standard").lower()
        if variant not in ("standard", "normal", "from position", "chess960", "fischerandom"):
            return None
        try:
            return chess.Board(
                self.fen or chess.STARTING_FEN, chess960="960" in variant or "random" in variant
            )
        except ValueError:
            raise FaultyTranscriptError("its FEN tag is not a position") from None

    def _main_line(self) -> Iterator[tuple[int, str | None, str]]:
        """Each ply from 0, its move and its comments. First comes any comment before a move."""
        start = re.search(r" ([wb]) \S+ \S+ \d+ (\d{1,4})\s*$", self.fen or "")
        ply = 2 * (max(int(start[2]), 1) - 1) + (start[1] == "b") if start else 0
        move, depth = None, 0
        comments: list[str] = []
        for token in _TOKEN.finditer(self.text):
            if token["bracket"]:
                depth += 1 if token["bracket"] == "(" else -1
            elif depth > 0:  # in a variation
                continue
            elif token["move"]:
                yield ply, move, " ".join(comments)
                ply += move is not None
                move, comments = token["move"], []
            else:
                comments.append(token["comment"] or token["remark"] or "")
        yield ply, move, " ".join(comments)
