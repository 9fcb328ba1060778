"""Finding and opening the stored replays, and matching their seats to players."""

from collections.abc import Iterator
from pathlib import Path

from placings.errors import PlacingsError, Problem
from placings.games.names import name_key, slug
from placings.games.transcripts import Board
from placings.readers.file import BadCellError
from placings.readers.values.names import name_splitter
from placings.replays.types import Replay
from placings.settings import Settings
from placings.support.files import RESTORE_OR_HARVEST, read_stored

FOLDER = "replays"


def replay_path(data: Path, game_id: str) -> Path:
    return data / FOLDER / f"{slug(game_id)}.json"


def read_replay(path: Path) -> Replay:
    replay = read_stored(path, Replay)
    if not is_consistent(replay):
        message = "its seats, objectives and series do not agree"
        raise PlacingsError(Problem(message, str(path), fix=RESTORE_OR_HARVEST))
    return replay


def player_key(name: str, settings: Settings) -> str:
    """Empty for what cannot be a player's name."""
    try:
        return name_key(name_splitter(settings.player_pattern)(name)[0])
    except BadCellError:
        return ""


def is_consistent(replay: Replay) -> bool:
    seats = len(replay.players)
    return (
        all(seat is None or seat < seats for seat in _seats_named(replay))
        and all(len(step.scores) == seats for step in replay.steps if step.scores)
        and all(index < len(replay.frames) for index in _frames_named(replay))
        and all(len(frame.owners) == len(replay.objectives) for frame in replay.frames)
        and all(
            [len(line) for line in lines] == [len(replay.frames)] * seats
            for lines in replay.series.values()
        )
    )


def _frames_named(replay: Replay) -> Iterator[int]:
    for step in replay.steps:
        if isinstance(step.board, Board) and step.board.frame is not None:
            yield step.board.frame


def _seats_named(replay: Replay) -> Iterator[int | None]:
    for step in replay.steps:
        yield from (step.by, *(step.to or ()))
    for frame in replay.frames:
        yield from frame.owners
        yield from (unit.seat for unit in frame.units)
        yield from (seat for pair in frame.shot_seats for seat in pair)
    for entry in replay.log:
        yield from (entry.seat, entry.target_seat)
    for note in replay.war_room or []:
        yield from (note.seat, note.to)
