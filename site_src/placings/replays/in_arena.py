"""The replays of an arena's games: those that a harvest stored, and those from transcripts."""

from typing import Any, Protocol

from placings.arena import Arena
from placings.games.names import alias_targets, final_key, name_key, slug
from placings.games.table import Games
from placings.games.transcripts import FaultyTranscriptError, Transcript
from placings.games.types import Game
from placings.profiles import published_parts as harvested_parts
from placings.replays.publishing import PARTS, published_parts, published_steps, viewer_page
from placings.replays.stored import FOLDER, is_consistent, player_key, read_replay, replay_path
from placings.replays.types import Replay, Totals
from placings.support.files import may_read
from placings.support.report import Report
from placings.support.wording import as_yaml, counted, in_words, quoted


class Replays(Protocol):
    def has(self, game_id: str) -> bool: ...

    def find(self, game: Game) -> Replay | None:
        """The replay as it is published. `game` has its id and its final names."""


class ArenaReplays:
    def __init__(self, arena: Arena, games: Games, report: Report) -> None:
        """`games` are all of the arena's, with their ids."""
        self._arena, self._report = arena, report
        found = (arena.data / FOLDER).glob("[!.]*.json") if arena.owns_folder else ()
        self._slugs = {path.stem for path in found if may_read(path, arena.data, report)}
        self._aliases = alias_targets(arena.settings.aliases)
        self._parts = published_parts(arena.settings)
        self._transcripts: dict[str, Transcript] = _by_id(games, "transcript")
        self._viewers: dict[str, str] = _by_id(games, "replay")
        self._faults = report.faulty_replays
        self._hold_back()

    def has(self, game_id: str) -> bool:
        is_given = game_id in self._transcripts or game_id in self._viewers
        return is_given or self._is_stored(game_id)

    def find(self, game: Game) -> Replay | None:
        if game.id is None or not self.has(game.id):
            return None
        players = [seat.player for seat in game.seats]
        replay = Replay(version=1, game=game.id, players=players, totals=Totals())
        if self._is_stored(game.id):
            replay = self._stored(game.id, players)
        elif game.id in self._transcripts:
            try:
                self._add_steps(replay, game)
            except FaultyTranscriptError as error:
                replay.steps, replay.totals = [], Totals()
                self._faults[game.id] = f"transcript: {error}"
        if game.id in self._viewers:
            try:
                replay.viewer = viewer_page(self._viewers[game.id], self._arena.folder)
            except FaultyTranscriptError as error:
                self._faults[game.id] = f"replay: {error}"
        return replay

    def report_faults(self) -> None:
        """Call it once the pages are drawn, since a transcript is opened only for its page."""
        if self._faults:
            game_id, why = min(self._faults.items())
            self._report.warn(
                f"Game {quoted(game_id)}: {why}. {counted(len(self._faults), 'game')} with such a"
                " fault kept the result, and lost only that."
            )

    def _hold_back(self) -> None:
        held = [part for part in PARTS if part not in self._parts]
        if self._transcripts and not self._parts:
            self._report.note(
                f"Held back {counted(len(self._transcripts), 'transcript')}. To publish, set"
                f" `transcripts: all`, or some of {as_yaml(list(PARTS))}."
            )
            self._transcripts = {}
        elif self._transcripts and held:
            self._report.note(
                f"Held back any {in_words([f'`{part}`' for part in held])} in the transcripts."
                " To publish one, add it to `transcripts`."
            )
        if self._viewers and held:  # an engine's viewer may show anything
            self._report.note(
                f"Held back the `replay` of {counted(len(self._viewers), 'game')}."
                " To publish it, set `transcripts: all`."
            )
            self._viewers = {}

    def _is_stored(self, game_id: str) -> bool:
        return bool(self._slugs) and slug(game_id) in self._slugs

    def _stored(self, game_id: str, players: list[str]) -> Replay:
        settings = self._arena.settings
        replay = read_replay(replay_path(self._arena.data, game_id))
        final = {name_key(player): player for player in players}
        keys = (final_key(player_key(name, settings), self._aliases) for name in replay.players)
        replay.players = list(map(final.get, keys, replay.players))
        replay.source, replay.steps, replay.viewer = None, [], None
        if "war_room" not in harvested_parts(settings):  # as it may have been at the last harvest
            replay.war_room = None
        return replay

    def _add_steps(self, replay: Replay, game: Game) -> None:
        steps = self._transcripts[replay.game].steps(game.seats)
        replay.steps, replay.totals = published_steps(steps, self._parts, self._arena.folder)
        if not is_consistent(replay):
            raise FaultyTranscriptError("its steps do not fit the game's seats")


def _by_id(games: Games, field: str) -> dict[str, Any]:
    if field not in games.columns:
        return {}
    pairs = zip(games.column("id").tolist(), games.column(field).tolist(), strict=True)
    return {game_id: value for game_id, value in pairs if value}
