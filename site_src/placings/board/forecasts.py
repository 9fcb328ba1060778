"""Forecasts: the chances in a game that has not been played, and how well past ones held."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any, NoReturn

import msgspec
import numpy as np
from msgspec.structs import asdict

from placings.board.careers import Careers
from placings.board.covariates import STATS
from placings.board.rated import Rated
from placings.board.schema import Bucket, Check, ForecastScores, Rival, Verdict
from placings.errors import PlacingsError, Problem
from placings.games.names import alias_targets, by_pattern, final_key, name_key
from placings.games.types import Game
from placings.rating import GAP_EDGES, PER_UNIT, PLAYERS, Fit, Reliability
from placings.settings import Settings
from placings.settings.types import EloSettings, Moment
from placings.support.arguments import unexpected
from placings.support.arrays import Bools, Floats, Ints
from placings.support.wording import quoted

Seat = Mapping[str, Any]
Upcoming = Mapping[str, Any] | Sequence[str | Sequence[str]]

FEWEST_GAMES_FOR_A_VERDICT = 20


class Predictor:
    """Gives each side's chance of first place, in a game as people write one."""

    def __init__(self, fit: Fit | None, rated: Rated, careers: Careers, settings: Settings) -> None:
        self._fit = fit
        self._days = careers.timeline.day
        self._pattern = settings.player_pattern
        self._targets = alias_targets(settings.aliases)
        self._newest = {
            name_key(name): versions[-1]
            for name, versions in zip(rated.names, careers.versions, strict=True)
            if versions
        }
        # For the players and for each effect: its labels, by the key that names are matched on.
        self._labels = {PLAYERS: {name_key(name): name for name in rated.names}}
        if fit:
            for name, effects in fit.effects.items():
                if effects.labels:
                    self._labels[name] = {name_key(label): label for label in effects.labels}

    def __call__(self, game: Upcoming | Game) -> list[float]:
        game = msgspec.to_builtins(game) if isinstance(game, Game) else game
        sides = [list(map(self._as_rated, side)) for side in _sides(game)]
        if self._fit is None:
            return [1 / len(sides)] * len(sides)
        unused = set()
        if isinstance(game, Mapping) and game.get("neutral"):
            unused |= {"seat", "team"}
        if len({len(side) for side in sides}) == 1:
            unused.add("size")
        seats = [seat for side in sides for seat in side]
        numbers = (name for name in self._labels if name.startswith(STATS))
        unused |= {name for name in numbers if None in (_number(seat, name) for seat in seats)}
        blocks = [name for name in self._labels if name not in unused]
        loads = [self._loads(side, blocks) for side in sides]
        return list(self._fit.forecaster.first_place_chances(loads, self._day(game)).tolist())

    def _as_rated(self, seat: Seat) -> Seat:
        """The seat with its player's name as the board has it."""
        name, version = seat["player"], None
        if self._pattern:
            name, version = by_pattern(name, re.compile(self._pattern))
        version = seat.get("version", version)
        newest = self._newest.get(final_key(name, self._targets))
        if newest and version is not None and name_key(str(version)) != name_key(newest):
            message = (
                f"{quoted(name)} can be predicted only in its newest version, {quoted(newest)}"
            )
            raise PlacingsError(Problem(message, fix="Leave out the version."))
        return {**seat, "player": name}

    def _day(self, game: Upcoming) -> float | None:
        """The game's date in days from the first rated game, if both have one."""
        date = game.get("finished_at") if isinstance(game, Mapping) else None
        if date is None or self._days is None:
            return None
        try:
            day = np.datetime64(Moment.parse(date).utc(), "D").astype(int)
        except ValueError as error:
            raise PlacingsError(Problem(str(error), field="finished_at")) from None
        return float(day - self._days[0])

    def _loads(self, side: list[Seat], blocks: list[str]) -> dict[tuple[str, str], float]:
        """How much a side has of each player and effect. A side is the mean of its seats."""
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


def calibration_table(fit: Fit | None) -> list[Bucket]:
    """For each bucket of rating gap: the odds beside the results, fitted and held out."""
    empty: list[Reliability | None] = [None] * len(GAP_EDGES)
    fitted, held_out = fit.validation.calibration() if fit else (empty, empty)
    gaps = zip(GAP_EDGES, (*GAP_EDGES[1:], None), strict=True)
    return [
        Bucket(**asdict(_check(row)), gap=gap, held_out=_check(unseen))
        for gap, row, unseen in zip(gaps, fitted, held_out, strict=True)
    ]


def forecast_scores(
    fit: Fit | None, rated: Rated, rule: EloSettings, position: Ints
) -> ForecastScores | None:
    """How the forecaster did on held-out games, beside a coin and Elo.

    Elo is left out if some results have no order of play.
    """

    def elo_from(seen: Bools) -> Floats:
        final = rated.elo(rule, position, seen).run.final
        return rated.results.side_means(final[rated.results.player])

    has_elo = rated.in_sequence.all() and len(rated.names) > 1
    scores = fit.validation.scores(elo_from if has_elo else None) if fit else None
    if scores is None:
        return None
    coin, elo = _rival(scores.coin), _rival(scores.elo) if scores.elo else None
    return ForecastScores(scores.games, scores.pairs, round(scores.forecaster, 4), coin, elo)


def _rival(score: Sequence[float]) -> Rival:
    return Rival(*(round(figure, 4) + 0.0 for figure in score))


def _check(row: Reliability | None) -> Check:
    if row is None:
        return Check(0, 0, None, None, None, None, "too_few")
    predicted, actual, low, high = (
        round(float(share), 4) for share in (row.predicted, row.actual, row.low, row.high)
    )
    verdict: Verdict = "inside" if low <= predicted <= high else "outside"
    if row.games < FEWEST_GAMES_FOR_A_VERDICT:
        verdict = "too_few"
    return Check(row.pairs, row.games, predicted, actual, low, high, verdict)
