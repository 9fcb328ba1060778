"""A stored replay as its game's page shows it, and as it is published."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, Protocol, TypeVar

import msgspec
from markupsafe import Markup

from placings.arena import Arena
from placings.board.schema import GameView
from placings.games.names import alias_targets, final_key, name_key, slug
from placings.games.types import Game
from placings.profiles import published_parts
from placings.replays.stored import FOLDER, player_key, read_replay, replay_path
from placings.replays.types import LogEntry, Note, Replay
from placings.site.charts.replay import Ground, Series, ground, kind_name, lane_chart, line_chart
from placings.site.names import DisplayNames
from placings.site.sides import Subject
from placings.support.files import may_read
from placings.support.report import Report

Item = TypeVar("Item", LogEntry, Note)
_TITLES = {
    "score": "Points in play",
    "damage": "Damage dealt so far",
    "held_victory_point": "Victory points held",
    "units": "Units in the field",
    "kills": "Kills so far",
}
_CHART_POINTS = 250
_CHART_SEATS = 8
_CHART_LETTERS = 13


class Chart(NamedTuple):
    title: str
    svg: Markup


@dataclass(frozen=True)
class Round(Generic[Item]):
    number: int
    turns: dict[int, list[Item]]


@dataclass(frozen=True)
class ReplayView:
    record: Replay
    game: GameView
    name_of: DisplayNames

    @cached_property
    def json(self) -> bytes:
        return msgspec.json.encode(self.record)

    @cached_property
    def ground(self) -> Ground | None:
        """None when there is nothing to play back."""
        replay = self.record
        return ground(replay.map, replay.objectives) if replay.map and replay.frames else None

    @cached_property
    def has_rounds(self) -> bool:
        parts = (self.record.frames, self.record.log, self.record.war_room or [])
        return len({item.round for part in parts for item in part}) > 1

    @cached_property
    def letters(self) -> list[str]:
        """What marks each seat's pieces, so that colour is never the only sign."""
        seats = range(len(self.record.players))
        return [chr(ord("A") + seat) if len(seats) <= 26 else str(seat + 1) for seat in seats]

    @cached_property
    def sides(self) -> list[Subject | None]:
        """Each seat's side, if it has partners and its player is on no other side."""
        sides = self.game.sides
        found = ([side for side in sides if name in side.players] for name in self.record.players)
        return [
            Subject.of(own[0], sides, self.name_of) if len(own) == 1 and own[0].seats[1:] else None
            for own in found
        ]

    @cached_property
    def winners(self) -> dict[int, int]:
        """The seat that won each round."""
        return {entry.round: entry.seat for entry in self.record.log if entry.kind == "round_won"}

    @cached_property
    def log(self) -> list[Round[LogEntry]]:
        return _by_round(self.record.log)

    @cached_property
    def war_room(self) -> list[Round[Note]]:
        return _by_round(self.record.war_room or [])

    @cached_property
    def charts(self) -> list[Chart]:
        series = self.record.series
        if len(self.record.frames) < 2:
            return []
        names = [name for name in _TITLES if name in series]
        return [self._chart(name) for name in dict.fromkeys([*names, *series])]

    def _chart(self, name: str) -> Chart:
        title = _TITLES.get(name) or f"{kind_name(name.removeprefix('held_'), plural=True)} held"
        turns = [frame.elapsed for frame in self.record.frames]
        shown = [*range(0, len(turns) - 1, 1 + len(turns) // _CHART_POINTS), len(turns) - 1]
        lines = [
            Series(
                self.name_of(player, _CHART_LETTERS),
                [turns[at] for at in shown],
                [values[at] for at in shown],
            )
            for player, values in zip(self.record.players, self.record.series[name], strict=True)
        ]
        x_label = "Turns played" if self.has_rounds else "Turn"
        if name == "units" or name.startswith("held_"):
            return Chart(title, lane_chart(f"{title}, by turn", x_label, lines[:_CHART_SEATS]))
        return Chart(title, line_chart(f"{title}, by turn", x_label, "", lines[:_CHART_SEATS]))


class Replays(Protocol):
    def has(self, game_id: str) -> bool: ...

    def find(self, game: Game) -> Replay | None: ...


class StoredReplays:
    def __init__(self, arena: Arena, report: Report) -> None:
        self._data, self._settings = arena.data, arena.settings
        found = (arena.data / FOLDER).glob("[!.]*.json") if arena.owns_folder else ()
        self._slugs = {path.stem for path in found if may_read(path, arena.data, report)}
        self._aliases = alias_targets(arena.settings.aliases)
        self._with_war_room = "war_room" in published_parts(arena.settings)

    def has(self, game_id: str) -> bool:
        return bool(self._slugs) and slug(game_id) in self._slugs

    def find(self, game: Game) -> Replay | None:
        """`game` has its id and its final names."""
        if game.id is None or not self.has(game.id):
            return None
        replay = read_replay(replay_path(self._data, game.id))
        final = {name_key(seat.player): seat.player for seat in game.seats}
        replay.players = [final.get(self._final_key(name), name) for name in replay.players]
        replay.source = None
        # The setting may have been narrowed since the last harvest.
        replay.war_room = replay.war_room if self._with_war_room else None
        return replay

    def _final_key(self, name: str) -> str:
        return final_key(player_key(name, self._settings), self._aliases)


def _by_round(items: Iterable[Item]) -> list[Round[Item]]:
    rounds: dict[int, dict[int, list[Item]]] = {}
    for item in items:
        rounds.setdefault(item.round, {}).setdefault(item.turn, []).append(item)
    return [Round(number, turns) for number, turns in rounds.items()]
