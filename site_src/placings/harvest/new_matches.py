"""Which of the engine's matches are new, which complete a stored game, and which are known."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import time
from enum import Enum, auto

import numpy as np
from msgspec.structs import astuple

from placings.games.names import alias_targets, final_key, name_key
from placings.games.privacy import STAND_IN, label, public_version
from placings.games.table import Games
from placings.games.types import Game, Seat, may_coincide
from placings.harvest.engine import Matches
from placings.harvest.games_file import GamesFile
from placings.support.report import Report
from placings.support.wording import counted, listed

_RESULT = ("place", "score", "won", "round_wins", "eliminated_turn", "dropped_turn")
# The arena's id for the second and later matches to which an engine gave one id.
_REUSED = re.compile(r"(.+) \((\d{1,9})\)")


class _Relation(Enum):
    """Of a row to the last game that had its id."""

    SAME = auto()
    ALIKE = auto()  # the same players and result, and nothing else to go by
    COMPLETES = auto()
    CORRECTS = auto()
    ANOTHER_RESULT = auto()  # a correction, or another match between the same players
    RECASTS = auto()  # corrects only sides, roles, versions, weight or neutral ground
    ANOTHER_CAST = auto()  # that, or another match with the same players and result
    ANOTHER_MATCH = auto()


_MAY_BE_ANOTHER = (_Relation.ALIKE, _Relation.ANOTHER_CAST, _Relation.ANOTHER_RESULT)


class _Restart(Enum):
    """How far the file shows that the engine has started its ids again."""

    NO = auto()
    SOME = auto()  # an undated row with a known id is another match, unless it was harvested
    ALL = auto()  # it is another even then: it is identical by chance


@dataclass
class Triage:
    ids: list[str] = field(default_factory=list)  # each row's id in the arena
    new: dict[str, int] = field(default_factory=dict)  # by id, the rows that the arena lacks
    completed: dict[str, int] = field(default_factory=dict)  # likewise, results for stored games
    reused: list[str] = field(default_factory=list)  # the new ids that the engine had used before
    recast: list[str] = field(default_factory=list)
    conflicting: list[str] = field(default_factory=list)
    undecided: int = 0  # of the conflicting ones, those that may be other matches
    lookalike_lines: list[int] = field(default_factory=list)


def triage(matches: Matches, file: GamesFile, report: Report) -> Triage:
    sorter = _Sorter(matches, file)
    found = sorter.sort(_Restart.NO)
    if (restart := sorter.restart_shown_by(found)) is not _Restart.NO:
        found = sorter.sort(restart)
    if found.reused:
        report.warn(
            f"{matches.name} uses ids again for other matches, which were added as "
            f"{listed(found.reused)}. If one only corrects the earlier game, void that game."
        )
    casting = "`team`, `role`, `version`, `neutral` or `weight`"
    changes = {"result": found.conflicting, casting: found.recast}
    for what, ids in changes.items():
        if ids:
            report.warn(
                f"{matches.name} now gives another {what} for {listed(ids, 20)}. The arena keeps "
                f"the one it has: to take the new one, delete the game's line from {file.path}. "
                "If these are other matches, give every match a `finished_at`."
            )
    if lines := found.lookalike_lines:
        report.warn(
            f"Skipped {counted(len(lines), 'match', 'matches')} with no id that the arena "
            f"seems to have ({matches.name}, line {listed(lines)}). If new, give each an id."
        )
    return found


class _Sorter:
    def __init__(self, matches: Matches, file: GamesFile) -> None:
        self.matches, self.stored = matches, file.sources.joined()
        self.index_of = {i: index for index, i in enumerate(self.stored.column("id").tolist())}
        self.id_of_mark = {line.harvested: line.id.strip() for line in file.marked.values()}
        self.marked = set(self.id_of_mark.values())
        self.aliases = alias_targets(matches.settings.aliases)
        self.playing = {final_key(name, self.aliases) for name in matches.games.names}

    def restart_shown_by(self, found: Triage) -> _Restart:
        ids, differing = self.matches.ids, len(found.reused) + found.undecided
        known = len(self.index_of.keys() & set(ids))
        if differing > max(1, known / 2) and len(set(ids)) == len(ids):
            return _Restart.ALL
        # An engine that prunes its file keeps the newest match. One that starts again does not.
        newest = max(self.marked, key=self.index_of.__getitem__, default=None)
        is_gone = newest is not None and newest not in found.ids
        has_reused = any(map(_REUSED.fullmatch, set(found.ids) - set(ids)))
        is_shown = found.undecided and (is_gone or has_reused or differing > max(1, known / 4))
        return _Restart.SOME if is_shown else _Restart.NO

    def sort(self, restart: _Restart) -> Triage:
        found, uses, matches = Triage(), self._uses(), self.matches
        rows, games = self._records(uses)
        has_id = matches.games.column("id").astype(bool).tolist()
        dates = matches.games.column("finished_at")
        is_timed = (dates > dates.astype("M8[D]")).tolist()
        run = 0  # of rows just above this one whose ids were used before
        for index, (given, mark) in enumerate(zip(matches.ids, matches.marks, strict=True)):
            game_id, relation = self.id_of_mark.get(mark, given), _Relation.SAME
            if mark in self.id_of_mark:
                follows = run == index > 1 and self._is_older(game_id, found.ids[-1])
                all_anew = restart is _Restart.ALL or follows
                if all_anew and game_id == given and has_id[index] and not is_timed[index]:
                    relation = _Relation.ANOTHER_MATCH
            elif not uses[given]:
                relation = _Relation.ANOTHER_MATCH
            elif not has_id[index] and given in self.marked:
                earlier = (games.get(_id(given, use + 1)) for use in range(uses[given]))
                if all(game and self._is_dealt_otherwise(game, rows[index]) for game in earlier):
                    relation = _Relation.ANOTHER_MATCH
                else:
                    found.lookalike_lines.append(int(matches.games.line[index]))
            else:
                ids = [_id(given, use) for use in range(uses[given], 0, -1)]
                timed = (i for i in ids if i in games and _same_moment(games[i], rows[index]))
                relation = self._relation(games[game_id := next(timed, ids[0])], rows[index])
                is_anew = restart is not _Restart.NO or (run and found.ids[-1] != game_id)
                if is_anew and relation in _MAY_BE_ANOTHER:
                    relation = _Relation.ANOTHER_MATCH

            if relation is _Relation.ANOTHER_MATCH:
                uses[given] += 1
                game_id = _id(given, uses[given])
            self._record(found, index, game_id, relation)
            if index in rows and index in (found.new.get(game_id), found.completed.get(game_id)):
                games[game_id] = rows[index]
            run = run + 1 if game_id != given and _REUSED.fullmatch(game_id) else 0
        return found

    def _record(self, found: Triage, row: int, game_id: str, relation: _Relation) -> None:
        found.ids.append(game_id)
        if relation is _Relation.ANOTHER_MATCH:
            found.new[game_id] = row
            given = self.matches.games.column("id")[row]
            found.reused += [game_id] * (given not in (None, game_id))
        elif relation is _Relation.COMPLETES and game_id in found.new:
            found.new[game_id] = row
        elif relation is _Relation.COMPLETES and game_id in self.marked:
            found.completed[game_id] = row
        elif relation in (_Relation.RECASTS, _Relation.ANOTHER_CAST):
            found.recast.append(game_id)
        elif relation not in (_Relation.SAME, _Relation.ALIKE):
            found.conflicting.append(game_id)
            found.undecided += relation is _Relation.ANOTHER_RESULT

    def _is_older(self, one: str, other: str) -> bool:
        return self.index_of[one] < self.index_of.get(other, len(self.index_of))

    def _uses(self) -> Counter[str]:
        """How many of the arena's games the engine gave each id."""
        uses = Counter(dict.fromkeys(self.index_of, 1))
        for reused in filter(None, map(_REUSED.fullmatch, self.index_of)):
            uses[reused[1]] = max(uses[reused[1]], int(reused[2]))
        return uses

    def _records(self, uses: Counter[str]) -> tuple[dict[int, Game], dict[str, Game]]:
        """Only the rows and the stored games that share an id: most harvests have none."""
        ids, repeats = self.matches.ids, Counter(self.matches.ids)
        rows = [
            index
            for index, (given, mark) in enumerate(zip(ids, self.matches.marks, strict=True))
            if repeats[given] > 1 or (uses[given] and mark not in self.id_of_mark)
        ]
        stored = {_id(ids[row], use + 1) for row in rows for use in range(uses[ids[row]])}
        stored &= self.index_of.keys()
        earlier = _records_at(self.stored, [self.index_of[game_id] for game_id in stored])
        return (
            dict(zip(rows, _records_at(self.matches.games, rows), strict=True)),
            dict(zip(stored, earlier, strict=True)),
        )

    def _relation(self, before: Game, row: Game) -> _Relation:
        seated, now = (Counter(map(self._player, game.seats)) for game in (before, row))
        facts = ((label(game.seed or ""), label(game.map or "")) for game in (before, row))
        is_elsewhere = any(a and b and a != b for a, b in zip(*facts, strict=True))
        # An engine may log a match's start too, and may keep that row.
        if not is_elsewhere and _has_result(before) != _has_result(row):
            if _has_result(before) and now <= seated:
                return _Relation.SAME
            if _has_result(row) and (seated <= now or now <= seated):
                return _Relation.COMPLETES
        same = self._result(before) == self._result(row)
        # No sign of a restart, since an engine may add sides or roles to all its rows at once.
        is_recast = same and self._casting(before) != self._casting(row)
        if _same_moment(before, row):
            if is_recast:
                return _Relation.RECASTS
            return _Relation.SAME if same else _Relation.CORRECTS
        if is_elsewhere or not may_coincide(before.finished_at, row.finished_at):
            return _Relation.ANOTHER_MATCH
        if is_recast:
            return _Relation.ANOTHER_CAST
        if seated == now:
            return _Relation.ALIKE if same else _Relation.ANOTHER_RESULT
        # On the same day, a name that the engine no longer has anywhere was changed.
        is_renamed = row.finished_at and seated & now and self.playing.isdisjoint(seated - now)
        return _Relation.CORRECTS if is_renamed else _Relation.ANOTHER_MATCH

    def _player(self, seat: Seat) -> str:
        return final_key(seat.player, self.aliases)

    def _casting(self, game: Game) -> tuple[object, ...]:
        weight = 1 if game.weight is None else game.weight
        versions = Counter(
            (self._player(seat), version, *(getattr(seat, name) for name in _RESULT))
            for seat, version in zip(game.seats, _versions(game), strict=True)
        )
        return self._sides(game), self._roles(game), versions, bool(game.neutral), weight

    def _is_dealt_otherwise(self, one: Game, other: Game) -> bool:
        """An id from a match's content leaves out its sides, roles and versions."""
        deals = {"team": self._sides, "role": self._roles, "version": _versions}
        return any(
            all(any(getattr(seat, name) for seat in game.seats) for game in (one, other))
            and deal(one) != deal(other)
            for name, deal in deals.items()
        )

    def _sides(self, game: Game) -> Counter[Hashable]:
        """Each side's label, unless that is held back, and its players."""
        sides: defaultdict[str | int, list[Seat]] = defaultdict(list)
        for index, seat in enumerate(game.seats):
            sides[name_key(seat.team) if seat.team else index].append(seat)
        return Counter(
            (_public(seats[0].team), *sorted(map(self._player, seats))) for seats in sides.values()
        )

    def _roles(self, game: Game) -> Counter[Hashable]:
        return Counter((self._player(seat), _public(label(seat.role or ""))) for seat in game.seats)

    def _result(self, game: Game) -> tuple[bool, Counter[Hashable]]:
        """Equal for games that differ only in the order of seats, or in what decides no result."""
        return bool(game.void), Counter(
            (
                self._player(seat),
                *(getattr(seat, name) for name in _RESULT),
                frozenset((seat.stats or {}).items()),
                tuple(map(astuple, seat.history or [])),
            )
            for seat in game.seats
        )


def _id(given: str, use: int) -> str:
    return given if use < 2 else f"{given} ({use})"


def _public(text: str | None) -> str:
    """Equal for a row's label and for what the arena stored of it."""
    is_held = not text or text.startswith(STAND_IN) or label(text) != text
    return "" if is_held else name_key(text or "")


def _versions(game: Game) -> list[str]:
    """Equal for a row's and for what the arena stored of them."""
    return [name_key(public_version(seat.version or "")) for seat in game.seats]


def _has_result(game: Game) -> bool:
    """A match that is running may already have a score of 0 for everyone."""
    given = (getattr(seat, name) for seat in game.seats for name in (*_RESULT, "history"))
    return any(given) or any(any((seat.stats or {}).values()) for seat in game.seats)


def _same_moment(one: Game, other: Game) -> bool:
    """A day alone, which reads as midnight, is shared by many matches."""
    moment = one.finished_at
    return bool(moment and moment == other.finished_at and moment.time() != time())


def _records_at(games: Games, indices: list[int]) -> list[Game]:
    return games.take(np.array(indices, np.int64)).records()
