"""Bringing the engine's complete replays into the arena, and keeping the stored ones in step."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec

from placings.errors import PlacingsError
from placings.games.names import name_key
from placings.games.table import Games
from placings.games.transcripts import STORED_FILES
from placings.harvest.engine import Engine, Matches, canonical
from placings.harvest.writing import Saver
from placings.replays.distil import BadEvent, Distiller
from placings.replays.events import (
    MatchEnd,
    MatchStart,
    faulty,
    fingerprint,
    may_be_complete,
    read_events,
)
from placings.replays.stored import FOLDER, player_key, read_replay, replay_path
from placings.replays.types import Replay, Totals
from placings.support import progress
from placings.support.files import read_stored
from placings.support.wording import counted, listed, quoted


class Stored(msgspec.Struct):
    """The fields of a stored replay that show whether it is up to date."""

    version: Literal[1]
    game: str
    totals: Totals
    source: str | None = None
    war_room: list[msgspec.Raw] | bool | None = None


@dataclass
class ReplayCounts:
    distilled: int = 0
    unfinished: int = 0
    waiting: int = 0  # for their match
    faulty: int = 0
    held_back: int = 0  # with a war room that is not published
    withdrawn: int = 0
    unknown_events: Counter[str] = field(default_factory=Counter)


def read_index(data: Path) -> dict[Path, Stored]:
    index = {}
    for path in sorted((data / FOLDER).glob("[!.]*.json")):
        if path.match(STORED_FILES):  # a transcript, from `record`
            continue
        index[path] = stored = read_stored(path, Stored)
        stored.war_room = isinstance(stored.war_room, list)  # lets go of the file's bytes
    return index


@dataclass
class ReplayHarvest:
    engine: Engine
    data: Path
    index: dict[Path, Stored]
    matches: Matches
    match_ids: list[str]
    games: Games  # all of the arena's, with ids
    with_war_room: bool
    saver: Saver
    counts: ReplayCounts = field(default_factory=ReplayCounts)
    _taken: dict[str, Path] = field(default_factory=dict)  # by game id
    _rows_by: dict[tuple[str, ...], dict[str, list[int]]] = field(default_factory=dict)

    def run(self) -> ReplayCounts:
        if not self.with_war_room:
            self._withdraw_war_rooms()
        for path, source in progress.track(self._changed_files(), "Distilling replays"):
            try:
                self._take(path, source)
            except PlacingsError as error:
                self.counts.faulty += 1
                self.engine.report.warn(f"Skipped a replay. {error}")
        held = [s for s in self.index.values() if s.totals.war_room and not s.war_room]
        if not self.with_war_room:
            self.counts.held_back = len(held)
        elif held:
            self.engine.report.note(
                f"No war room for {listed(stored.game for stored in held)}: "
                "it was held back, and the engine no longer has a replay to take it from."
            )
        return self.counts

    def _withdraw_war_rooms(self) -> None:
        for path, stored in self.index.items():
            if stored.war_room:
                self._store(path, msgspec.structs.replace(read_replay(path), war_room=None))
                self.counts.withdrawn += bool(stored.totals.war_room)

    def _changed_files(self) -> list[tuple[Path, str]]:
        current = {s.source: s.game for s in self.index.values() if self._is_current(s)}
        changed = []
        for path in self.engine.files(self.engine.folder / FOLDER, ".jsonl"):
            if (source := fingerprint(path)) in current:
                self._taken[current[source]] = path
            else:
                changed.append((path, source))
        return changed

    def _take(self, path: Path, source: str) -> None:
        if not may_be_complete(path):
            self.counts.unfinished += 1
            return
        unknown: Counter[str] = Counter()
        with closing(read_events(path, unknown)) as stream:
            line, start = next(stream, (None, None))
            if not isinstance(start, MatchStart):
                raise faulty(path, line, "does not begin with match_start")
            try:
                if (game_id := self._game_of(start, path)) is None:
                    self.counts.waiting += 1
                    return
                distiller = Distiller(start, self.with_war_room)
                for line, event in stream:  # noqa: B007 (an error names the line)
                    if isinstance(event, MatchEnd):
                        break
                    distiller.add(event)
                else:
                    self.counts.unfinished += 1
                    return
            except BadEvent as error:
                raise faulty(path, line, str(error)) from None
        self._store(replay_path(self.data, game_id), distiller.finish(game_id, source))
        self._taken[game_id] = path
        self.counts.distilled += 1
        self.counts.unknown_events += unknown

    def _store(self, path: Path, replay: Replay) -> None:
        self.saver.write(path, msgspec.json.encode(replay) + b"\n")
        has_war_room = replay.war_room is not None
        self.index[path] = Stored(1, replay.game, replay.totals, replay.source, has_war_room)

    def _game_of(self, start: MatchStart, path: Path) -> str | None:
        """The id of the game that this is a replay of, or None if the arena lacks it."""
        if start.match_id is None and start.match:
            game_id = self._with_content(start.match)
        else:
            given = path.stem if start.match_id is None else str(start.match_id)
            game_id = self._latest.get(given)
            # With no row yet, this may be a later match under an old id: keep the stored replay.
            if game_id is None and not self._has_replay(given):
                game_id = given
        if game_id is None or game_id not in self._index_of:
            return None
        if game_id in self._taken:
            raise BadEvent(f"{self._taken[game_id].name} is the replay of {quoted(game_id)} too")
        index = self._index_of[game_id]
        seats = self.games.player[self.games.offsets[index] : self.games.offsets[index + 1]]
        players = [self.games.names[player] for player in seats.tolist()]
        seated = (player_key(name, self.matches.settings) for name in start.seats)
        if sorted(seated) != sorted(map(name_key, players)):
            raise BadEvent(
                f"`seats` differs from the players of {quoted(game_id)}, {listed(players)}"
            )
        return game_id

    def _with_content(self, content: dict[str, Any]) -> str | None:
        keys = tuple(sorted(content))
        if keys not in self._rows_by:
            self._rows_by[keys] = {}
            for index in range(len(self.match_ids)):
                values = _values(self.matches.row(index), keys)
                self._rows_by[keys].setdefault(values, []).append(index)
        rows = self._rows_by[keys].get(_values(content, keys), [])
        if len(rows) > 1:
            fits = counted(len(rows), "match", "matches")
            raise BadEvent(f"`match` fits {fits}: add a field that tells them apart, or a match_id")
        return self.match_ids[rows[0]] if rows else None

    def _has_replay(self, game_id: str) -> bool:
        stored = self.index.get(replay_path(self.data, game_id))
        return stored is not None and self._is_current(stored)

    def _is_current(self, stored: Stored) -> bool:
        return stored.war_room == self.with_war_room or not stored.totals.war_room

    @cached_property
    def _latest(self) -> dict[str, str]:
        """The arena's id for the last match to which the engine gave each of its own."""
        return dict(zip(self.matches.ids, self.match_ids, strict=True))

    @cached_property
    def _index_of(self) -> dict[str, int]:
        return {game_id: index for index, game_id in enumerate(self.games.column("id").tolist())}


def _values(row: dict[str, Any], keys: tuple[str, ...]) -> str:
    return canonical([row.get(key) for key in keys])
