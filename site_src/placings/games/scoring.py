"""Scores worked out from a seat's stats or history, by the `scoring` setting."""

from collections.abc import Mapping
from math import fsum
from typing import Literal

import numpy as np

from placings.errors import PlacingsError, Problem
from placings.games.table import Games
from placings.games.types import Turn, worth
from placings.settings.types import Scoring
from placings.support.arrays import Floats, Ints
from placings.support.report import Report
from placings.support.wording import listed

# 30 × 0.1 must tie with 3 × 1, which binary fractions alone would not give.
_DECIMALS = 9


def with_scores(games: Games, scoring: Literal["civ3"] | Scoring | None, report: Report) -> Games:
    """Fill in the scores that the input leaves out. A score that is given stands."""
    if scoring is None:
        return games
    rule = Scoring(bonus_per_turn=1) if scoring == "civ3" else scoring
    field = "history" if rule.weights is None else "stats"
    source, scores = games.column(field), games.column("score").copy()
    # Engines leave out counts of zero, so empty stats are a score; an empty history is none.
    given = source.astype(bool) if rule.weights is None else source != None  # noqa: E711
    seats = np.flatnonzero(np.isnan(scores) & given)
    if len(seats) == 0:
        if len(scores) and np.isnan(scores).all():
            report.warn(f"scoring: no seat has `{field}` to work a score out from.")
        return games
    if rule.weights is not None:
        scores[seats] = _weighted(source[seats].tolist(), rule.weights, report)
    else:
        bonus = _turns_spared(games, seats) * (rule.bonus_per_turn or 0)
        scores[seats] = [_mean_worth(history) for history in source[seats]] + bonus
    overflowed = games.per_game(np.logical_or, np.isinf(scores))
    games.refuse(overflowed, "score", "is too large to work out", "Check the seat's numbers.")
    return games.with_columns(score=scores)


def _weighted(
    stats: list[dict[str, float]], weights: Mapping[str, float], report: Report
) -> list[float]:
    known = set().union(*stats)
    if unused := sorted(weights.keys() - known):
        message = f"no seat has {listed(unused)} in its stats, which are {listed(sorted(known))}"
        if known and len(unused) == len(weights):
            fix = "Name the stats as the games do."
            raise PlacingsError(Problem(message, field="scoring.weights", fix=fix))
        report.warn(f"scoring.weights: {message}.")
    terms = sorted(weights.items())
    return [round(sum(w * seat.get(name, 0) for name, w in terms), _DECIMALS) for seat in stats]


def _mean_worth(history: list[Turn | float]) -> float:
    return fsum(map(worth, history)) / len(history)


def _turns_spared(games: Games, seats: Ints) -> Floats:
    """How many turns before the cap each seat won; 0 for the others."""
    spared = (games.column("turn_cap") - games.column("turns"))[games.game_of_seat[seats]]
    return np.where(games.column("won")[seats].astype(bool), np.fmax(spared, 0), 0)
