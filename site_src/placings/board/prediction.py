"""A game that has not been played, as people write one, and each side's chance of first place."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any, NoReturn

import msgspec
import numpy as np

from placings.board.covariates import STATS
from placings.board.schema import Standing
from placings.errors import PlacingsError, Problem
from placings.games.names import alias_targets, by_pattern, final_key, name_key
from placings.games.types import Game
from placings.rating import PER_UNIT, PLAYERS, Fit
from placings.settings import Settings
from placings.settings.types import Moment
from placings.support.arguments import unexpected
from placings.support.wording import quoted

Seat = Mapping[str, Any]
Upcoming = Mapping[str, Any] | Sequence[str | Sequence[str]]


class Predictor:
    def __init__(self, fit: Fit | None, settings: Settings, players: list[Standing]) -> None:
        self._pattern = settings.player_pattern
        self._newest = {name_key(row.player): row.version for row in players if row.version}
        self._fit, self._targets = fit, alias_targets(settings.aliases)
        blocks = fit.model.blocks() if fit else []
        self._labels = {b.name: {name_key(label): label for label in b.labels} for b in blocks}

    def __call__(self, game: Upcoming | Game) -> list[float]:
        game = msgspec.to_builtins(game) if isinstance(game, Game) else game
        sides = [list(map(self._as_rated, side)) for side in _sides(game)]
        if self._fit is None:
            return [1 / len(sides)] * len(sides)
        unused = {"seat", "team"} if isinstance(game, Mapping) and game.get("neutral") else set()
        unused |= {"size"} if len({len(side) for side in sides}) == 1 else set()
        seats = [seat for side in sides for seat in side]
        numbers = (name for name in self._labels if name.startswith(STATS))
        unused |= {name for name in numbers if None in (_number(seat, name) for seat in seats)}
        blocks = [name for name in self._labels if name not in unused]
        loads = [self._loads(side, blocks) for side in sides]
        return list(self._fit.forecaster.first_place_chances(loads, self._day(game)).tolist())

    def _as_rated(self, seat: Seat) -> Seat:
        name, version = seat["player"], None
        if self._pattern:
            name, version = by_pattern(name, re.compile(self._pattern))
        version, newest = (
            seat.get("version", version),
            self._newest.get(final_key(name, self._targets)),
        )
        if newest and version is not None and name_key(str(version)) != name_key(newest):
            message = (
                f"{quoted(name)} can be predicted only in its newest version, {quoted(newest)}"
            )
            raise PlacingsError(Problem(message, fix="Leave out the version."))
        return {**seat, "player": name}

    def _day(self, game: Upcoming) -> float | None:
        date = game.get("finished_at") if isinstance(game, Mapping) else None
        if date is None or self._fit is None or (days := self._fit.model.timeline.day) is None:
            return None
        try:
            day = np.datetime64(Moment.parse(date).utc(), "D").astype(int)
        except ValueError as error:
            raise PlacingsError(Problem(str(error), field="finished_at")) from None
        return float(day - days[0])

    def _loads(self, side: list[Seat], blocks: list[str]) -> dict[tuple[str, str], float]:
        """A side is the mean of its seats."""
        loads: dict[tuple[str, str], float] = defaultdict(float)
        for block in blocks:
            for seat in side:
                if block.startswith(STATS):
                    loads[block, PER_UNIT] += (_number(seat, block) or 0) / len(side)
                    continue
                value = {PLAYERS: seat["player"], "size": len(side)}.get(block, seat.get(block))
                if value is not None:
                    key = final_key(str(value), self._targets if block == PLAYERS else {})
                    loads[block, self._labels[block].get(key, key)] += 1 / len(side)
        return loads


def _sides(game: Upcoming) -> list[list[Seat]]:
    if isinstance(game, Mapping):
        by_team: dict[str | int, list[Seat]] = {}
        for index, seat in enumerate(_listed(game.get("seats"))):
            if not isinstance(seat, Mapping):
                _refuse(game)
            team = "" if seat.get("team") is None else name_key(str(seat["team"]))
            by_team.setdefault(team or index, []).append(seat)
        sides = list(by_team.values())
    else:
        members = ([side] if isinstance(side, str) else _listed(side) for side in _listed(game))
        sides = [[{"player": name} for name in names] for names in members]
    names = [seat.get("player") for side in sides for seat in side]
    if len(sides) < 2 or not all(sides) or not all(isinstance(n, str) and n for n in names):
        _refuse(game)
    return sides


def _listed(items: Any) -> list[Any]:
    items = items.tolist() if hasattr(items, "tolist") else items
    return list(items) if isinstance(items, list | tuple) else []


def _number(seat: Seat, name: str) -> float | None:
    try:
        value = (seat.get("stats") or {}).get(name.removeprefix(STATS))
        return float(value) if value is not None and isfinite(float(value)) else None
    except (AttributeError, TypeError, ValueError):
        raise unexpected(
            name, "a number", seat["stats"], 'Write it as {"stats": {"NAME": 3}}.'
        ) from None


def _refuse(game: Upcoming) -> NoReturn:
    fix = 'Give names, as ["ash", "elm"]; sides, as [["ash", "elm"], ["oak", "yew"]]; or a game.'
    raise PlacingsError(
        Problem(f"{quoted(game)} is not two or more sides of named players", fix=fix)
    )
