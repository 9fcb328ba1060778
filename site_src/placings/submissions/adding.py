"""Adding one result to an arena: checking it beside the other games, and saving it."""

from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex

import msgspec
from msgspec.structs import replace

from placings.arena import Arena
from placings.board.board import Board
from placings.errors import PlacingsError, Problem
from placings.games.diff import Diff
from placings.games.table import Games, concatenate
from placings.games.types import EXCLUSION_WORDS, Game
from placings.readers.fields import RECORDED
from placings.readers.read import games_from_bytes
from placings.readers.recording import JSON_LINES, Recorded, append, checked_line
from placings.settings.types import without_layout
from placings.submissions.result import Result
from placings.support.report import Report
from placings.support.urls import is_url

_NEW_GAME = "the new game"


@dataclass(frozen=True)
class Addition:
    """A result that has passed every check, and the board that it would make."""

    recorded: Recorded
    game: Game  # as it would be published
    board: Board

    @property
    def changes(self) -> Diff:
        return Diff(added=[self.game], changed=[], removed=[])

    @property
    def own_file(self) -> bytes:
        """The game alone, laid out for people to edit. With no mark, it is checked at each read."""
        record = msgspec.json.decode(self.recorded.line)
        del record[RECORDED]
        return msgspec.json.format(msgspec.json.encode(record)) + b"\n"


def new_id(day: str) -> str:
    """One that nobody else will pick, so that two pull requests never add the same file."""
    return f"{day}-{token_hex(4)}"


def destination(arena: Arena, game_id: str) -> Path:
    """A new file in the first folder among `games`, or else the first JSON Lines file."""
    paths = [arena.games_folder / source for source in arena.sources if not is_url(source)]
    for path in paths:
        if path.is_dir():
            return path / f"{game_id}.json"
    for path in paths:
        if path.suffix.lower() in JSON_LINES and "*" not in str(path):
            return path
    fix = (
        "Make a folder for new games, and have it in the list, as in `games: [results.csv, games]`."
    )
    raise PlacingsError(Problem("names no folder or .jsonl file", field="games", fix=fix))


def games_so_far(arena: Arena, path: Path) -> Games:
    """The arena's games. There are none if its only source is `path`, still to be made."""
    if [arena.games_folder / source for source in arena.sources] == [path] and not path.exists():
        return concatenate([])
    return arena.read_games(Report())


def checked(arena: Arena, games: Games, result: Result, game_id: str) -> Addition:
    """Raise unless a board can be made of `games` and the result, with the result rated."""
    settings = replace(without_layout(arena.reading_settings(Report())), guess=True)
    try:
        game = result.as_game(game_id, settings.lower_is_better)
        recorded = checked_line(game, settings, Report())
        new = games_from_bytes(recorded.line, _NEW_GAME, settings, Report())
        board = arena.boards(concatenate([games, new]), Report())[0]
    except PlacingsError as error:
        problems = [_for_a_player(p) if p.file not in games.files else p for p in error.problems]
        raise PlacingsError(*([p for p in problems if p.field] or problems)) from None
    published = board.games[board.games.column("id").tolist().index(game_id)]
    if published.excluded:
        why = EXCLUSION_WORDS[published.excluded].sentence
        raise PlacingsError(f"The game would not be rated. {why}.")
    return Addition(recorded, published, board)


def _for_a_player(problem: Problem) -> Problem:
    """The result came from no file, and whoever gave it may not be able to change a setting."""
    problem = problem._replace(file=None, line=None)
    if problem.field in ("finished_at", "date_order"):
        return problem._replace(field="date", fix="Write the day that it was played as 2026-10-01.")
    if "`publish" in (problem.fix or ""):
        return problem._replace(fix="Write the player's name.")
    return problem


def save(addition: Addition, path: Path, arena: Arena) -> None:
    """Write the game to its `destination`, or change nothing."""
    if path.suffix.lower() in JSON_LINES:
        append(path, addition.recorded, arena.settings)
        return
    try:
        with path.open("xb") as file:
            file.write(addition.own_file)
    except OSError as error:
        raise PlacingsError(Problem(f"cannot be written ({error.strerror})", str(path))) from None
    try:
        is_read = addition.game.id in arena.read_games(Report()).column("id").tolist()
    except PlacingsError:
        is_read = False
    if not is_read:
        path.unlink()
        fix = "Make a folder for new games alone, and list it first under `games`."
        message = "holds files of another layout, beside which the new game cannot be read"
        raise PlacingsError(Problem(message, str(path.parent), fix=fix))
