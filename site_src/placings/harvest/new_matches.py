"""Which of the engine's matches are new, which complete a stored game, and which are known."""

import re
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial

import numpy as np

from placings.games.diff import RESULT_FIELDS, changed_fields, has_time_of_day, players
from placings.games.names import alias_targets, final_key
from placings.games.privacy import label
from placings.games.table import Games
from placings.games.types import Game, may_coincide
from placings.harvest.engine import Matches
from placings.harvest.games_file import GamesFile
from placings.support.report import Report
from placings.support.wording import counted, listed

_RESULT = {"players", "void", *RESULT_FIELDS}
_LINE_UP = {"sides", "team", "role", "version", "neutral", "weight"}
# The arena's id for the second and later matches to which an engine gave one id.
_REUSED = re.compile(r"(.+) \((\d{1,9})\)")


class _Verdict(Enum):
    """What a row is, beside the stored game that has its id."""

    NEW = auto()
    KNOWN = auto()
    COMPLETES = auto()  # gives a result to a game that had none
    OTHER_RESULT = auto()
    OTHER_LINE_UP = auto()  # the same result, with other sides, roles, versions or weight


class _Restart(Enum):
    """Which rows with known ids are new matches, because the engine has started its ids again."""

    NONE = auto()
    DOUBTFUL = auto()  # those that could be either a correction or another match
    ALL = auto()  # even those that are identical to a harvested row, unless they have a time


@dataclass
class Triage:
    ids: list[str] = field(default_factory=list)  # each row's id in the arena
    new: dict[str, int] = field(default_factory=dict)  # by id, the rows that the arena lacks
    completed: dict[str, int] = field(default_factory=dict)  # likewise, results for stored games
    reused: list[str] = field(default_factory=list)  # the new ids that the engine had used before
    other_line_up: list[str] = field(default_factory=list)
    other_result: list[str] = field(default_factory=list)
    doubtful: int = 0  # how many of the other results may be other matches
    lookalike_lines: list[int] = field(default_factory=list)  # rows with no id that were skipped


def triage(matches: Matches, file: GamesFile, report: Report) -> Triage:
    """Decide what each of the engine's rows is, and warn of those that need a look."""
    sorter = _Sorter(matches, file)
    found = sorter.sort(_Restart.NONE)
    restart = sorter.restart_shown_by(found)
    if restart is not _Restart.NONE:
        found = sorter.sort(restart)
    if found.reused:
        report.warn(
            f"{matches.name} uses ids again for other matches, which were added as "
            f"{listed(found.reused)}. If one only corrects the earlier game, void that game."
        )
    line_up = "`team`, `role`, `version`, `neutral` or `weight`"
    changes = {"result": found.other_result, line_up: found.other_line_up}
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
    """Compares the engine's rows, from the top, with the arena's games."""

    def __init__(self, matches: Matches, file: GamesFile) -> None:
        self.matches, self.stored = matches, file.sources.joined()
        self.index_of = {i: index for index, i in enumerate(self.stored.column("id").tolist())}
        self.id_of_mark = file.id_of_mark
        self.harvested_ids = set(self.id_of_mark.values())
        self.player_key = partial(final_key, targets=alias_targets(matches.settings.aliases))
        self.engine_players = set(map(self.player_key, matches.games.names))

    def restart_shown_by(self, found: Triage) -> _Restart:
        """Judge from a first sorting of the whole file whether the engine restarted its ids."""
        ids, differing = self.matches.ids, len(found.reused) + found.doubtful
        known = len(self.index_of.keys() & set(ids))
        if differing > max(1, known / 2) and len(set(ids)) == len(ids):
            return _Restart.ALL
        # An engine that prunes its file keeps the newest match. One that starts again does not.
        newest = max(self.harvested_ids, key=self.index_of.__getitem__, default=None)
        newest_is_gone = newest is not None and newest not in found.ids
        has_reused = any(map(_REUSED.fullmatch, set(found.ids) - set(ids)))
        if found.doubtful and (newest_is_gone or has_reused or differing > max(1, known / 4)):
            return _Restart.DOUBTFUL
        return _Restart.NONE

    def sort(self, restart: _Restart) -> Triage:
        found, uses, matches = Triage(), self._uses(), self.matches
        rows, games = self._sharing_an_id(uses)
        has_id = matches.games.column("id").astype(bool).tolist()
        dates = matches.games.column("finished_at")
        is_timed = (dates > dates.astype("M8[D]")).tolist()
        reused_above = 0  # how many rows just above this one have ids that were used before
        for index, (given, mark) in enumerate(zip(matches.ids, matches.marks, strict=True)):
            game_id, verdict = self.id_of_mark.get(mark, given), _Verdict.KNOWN
            if mark in self.id_of_mark:
                # Below nothing but reused ids, an old game's row is a new match, alike by chance.
                is_in_new_run = (
                    index > 1 and reused_above == index and self._is_older(game_id, found.ids[-1])
                )
                could_be_new = game_id == given and has_id[index] and not is_timed[index]
                if could_be_new and (restart is _Restart.ALL or is_in_new_run):
                    verdict = _Verdict.NEW
            elif not uses[given]:
                verdict = _Verdict.NEW
            elif not has_id[index] and given in self.harvested_ids:
                alike = (games.get(other) for other in _ids(given, uses[given]))
                if all(game and self._has_other_line_up(game, rows[index]) for game in alike):
                    verdict = _Verdict.NEW
                else:
                    found.lookalike_lines.append(int(matches.games.line[index]))
            else:
                ids = _ids(given, uses[given])[::-1]
                timed = (i for i in ids if i in games and _same_moment(games[i], rows[index]))
                game_id = next(timed, ids[0])
                verdict, is_doubtful = self._judge(games[game_id], rows[index])
                is_in_new_run = reused_above > 0 and found.ids[-1] != game_id
                if is_doubtful and (restart is not _Restart.NONE or is_in_new_run):
                    verdict = _Verdict.NEW
                if is_doubtful and verdict is _Verdict.OTHER_RESULT:
                    found.doubtful += 1

            if verdict is _Verdict.NEW:
                uses[given] += 1
                game_id = _id(given, uses[given])
                if has_id[index] and game_id != given:
                    found.reused.append(game_id)
            self._record(found, index, game_id, verdict)
            if index in rows and index in (found.new.get(game_id), found.completed.get(game_id)):
                games[game_id] = rows[index]
            is_reused = game_id != given and _REUSED.fullmatch(game_id)
            reused_above = reused_above + 1 if is_reused else 0
        return found

    def _record(self, found: Triage, row: int, game_id: str, verdict: _Verdict) -> None:
        found.ids.append(game_id)
        if verdict is _Verdict.NEW or (verdict is _Verdict.COMPLETES and game_id in found.new):
            found.new[game_id] = row
        elif verdict is _Verdict.COMPLETES and game_id in self.harvested_ids:
            found.completed[game_id] = row
        elif verdict is _Verdict.OTHER_LINE_UP:
            found.other_line_up.append(game_id)
        elif verdict is not _Verdict.KNOWN:
            found.other_result.append(game_id)

    def _judge(self, stored: Game, row: Game) -> tuple[_Verdict, bool]:
        """What the row is, and whether it could just as well be another match."""
        before, now = players(stored, self.player_key), players(row, self.player_key)
        is_elsewhere = _is_elsewhere(stored, row)
        # An engine may log a match's start too, and may keep that row.
        if not is_elsewhere and _has_result(stored) != _has_result(row):
            if _has_result(stored) and now <= before:
                return _Verdict.KNOWN, False
            if _has_result(row) and (before <= now or now <= before):
                return _Verdict.COMPLETES, False

        changed = changed_fields(stored, row, self.player_key)
        verdict = _Verdict.KNOWN
        if _RESULT.intersection(changed):
            verdict = _Verdict.OTHER_RESULT
        elif _LINE_UP.intersection(changed):
            verdict = _Verdict.OTHER_LINE_UP
        if _same_moment(stored, row):
            return verdict, False
        if is_elsewhere or not may_coincide(stored.finished_at, row.finished_at):
            return _Verdict.NEW, False
        if before == now:
            return verdict, True
        # On the same day, a name that the engine no longer has anywhere was changed.
        if row.finished_at and before & now and self.engine_players.isdisjoint(before - now):
            return _Verdict.OTHER_RESULT, False
        return _Verdict.NEW, False

    def _has_other_line_up(self, stored: Game, row: Game) -> bool:
        """Whether both give teams, roles or versions, and those differ. A hash leaves them out."""
        changed = changed_fields(stored, row, self.player_key)
        if "sides" in changed:
            changed.append("team")
        return any(
            all(any(getattr(seat, name) for seat in game.seats) for game in (stored, row))
            for name in ("team", "role", "version")
            if name in changed
        )

    def _is_older(self, one: str, other: str) -> bool:
        return self.index_of[one] < self.index_of.get(other, len(self.index_of))

    def _uses(self) -> Counter[str]:
        """How many of the arena's games the engine gave each id."""
        uses = Counter(dict.fromkeys(self.index_of, 1))
        for reused in filter(None, map(_REUSED.fullmatch, self.index_of)):
            uses[reused[1]] = max(uses[reused[1]], int(reused[2]))
        return uses

    def _sharing_an_id(self, uses: Counter[str]) -> tuple[dict[int, Game], dict[str, Game]]:
        """The rows that need comparing, by index, and the stored games with their ids, by id."""
        ids, repeats = self.matches.ids, Counter(self.matches.ids)
        rows = [
            index
            for index, (given, mark) in enumerate(zip(ids, self.matches.marks, strict=True))
            if repeats[given] > 1 or (uses[given] and mark not in self.id_of_mark)
        ]
        stored = {game_id for row in rows for game_id in _ids(ids[row], uses[ids[row]])}
        stored &= self.index_of.keys()
        games = _records_at(self.stored, [self.index_of[game_id] for game_id in stored])
        return (
            dict(zip(rows, _records_at(self.matches.games, rows), strict=True)),
            dict(zip(stored, games, strict=True)),
        )


def _id(given: str, use: int) -> str:
    """The arena's id for the match that was the `use`th to be given this id."""
    return given if use == 1 else f"{given} ({use})"


def _ids(given: str, uses: int) -> list[str]:
    return [_id(given, use) for use in range(1, uses + 1)]


def _has_result(game: Game) -> bool:
    """A match that is running may already have a score, or stats, of 0 for everyone."""
    fields = [name for name in RESULT_FIELDS if name != "stats"]
    return any(
        any(getattr(seat, name) for name in fields) or any((seat.stats or {}).values())
        for seat in game.seats
    )


def _is_elsewhere(one: Game, other: Game) -> bool:
    """Whether both give a seed, or both a map, and those differ."""
    for name in ("seed", "map"):
        first, second = (label(getattr(game, name) or "") for game in (one, other))
        if first and second and first != second:
            return True
    return False


def _same_moment(one: Game, other: Game) -> bool:
    return has_time_of_day(one) and one.finished_at == other.finished_at


def _records_at(games: Games, indices: list[int]) -> list[Game]:
    return games.take(np.array(indices, np.int64)).records()
