"""Forecasts of an arena's own games, each made without that game, and how well they did."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from placings.rating.calibration import Pairs, Reliability, reliability
from placings.rating.forecast import POINTS, Z95, Beliefs
from placings.rating.forecaster import Forecaster
from placings.rating.resampling import FOLDS, Clusters, Split, folds, latest_blocks
from placings.rating.solvers.newton import Estimate
from placings.support.arrays import Bools, Floats, Ints
from placings.support.parallel import single_threaded_blas

_SEATS_REFIT = 2_000_000  # over all the folds, when each game is left out
_FEW_GAMES, _FEW_SEATS = 300, 3_000
_PAIRS_REPLAYED = 2_000_000  # by Elo, over all the folds

Table = list[Reliability | None]


class Score(NamedTuple):
    log_loss: float  # of a pair, on average
    behind: float  # the forecaster
    margin: float  # of that, at 95%


class Scores(NamedTuple):
    games: int
    pairs: int
    forecaster: float
    coin: Score
    elo: Score | None


@dataclass(frozen=True, eq=False)
class Validation:
    full: Estimate
    forecaster: Forecaster
    clusters: Clusters | None
    day: Ints | None  # of each game, to go forward in time

    @single_threaded_blas()
    def calibration(self) -> tuple[Table, Table]:
        """By bucket of gap: the ratings' own odds of their games, and the held-out forecasts."""
        posterior, (pairs, log_odds) = self.full.posterior, self._held_out
        strengths = posterior.design.strengths(self.full.optimum.parameters)
        gaps = self._pairs.gaps(strengths[posterior.tally.input_contestant])
        by_all = log_odds if self._split.is_forward else gaps
        return reliability(self._pairs, gaps, gaps), reliability(pairs, log_odds, by_all)

    @single_threaded_blas()
    def scores(self, elo_from: Callable[[Bools], Floats] | None) -> Scores | None:
        """`elo_from` gives each side's Elo, from some of the games. A large arena skips folds."""
        (pairs, log_odds), split = self._held_out, self._split
        first = max(split.seen.shape[1] - 1 - _PAIRS_REPLAYED // max(len(self._pairs.game), 1), 0)
        seats = len(self.full.posterior.tally.input.player)
        if len(split.column) <= _FEW_GAMES and seats <= _FEW_SEATS:
            log_odds = self._strictly_held_out(pairs)
        kept = split.column[pairs.game] >= first
        if not kept.any():
            return None
        pairs, by_elo = pairs.where(kept), np.zeros(kept.sum())
        ours, played = pairs.losses(log_odds[kept]), np.bincount(pairs.game)
        for column in range(first, split.seen.shape[1]) if elo_from else ():
            assert elo_from
            own = split.column[pairs.game] == column
            by_elo[own] = pairs.where(own).gaps(elo_from(split.sees(column))) / POINTS

        def score(losses: Floats) -> Score:
            # Pairs from one game, or one cluster, rise and fall together.
            unit = (
                self.clusters.numbered(self.full.posterior.tally)[pairs.game]
                if self.clusters
                else pairs.game
            )
            behind = float(np.mean(losses - ours))
            spread = sqrt(np.square(np.bincount(unit, losses - ours - behind)).sum()) / len(ours)
            return Score(float(losses.mean()), behind, Z95 * spread)

        coin, elo = score(np.full(len(ours), log(2))), elo_from and score(pairs.losses(by_elo))
        return Scores(int(np.count_nonzero(played)), len(ours), float(ours.mean()), coin, elo)

    @single_threaded_blas()
    def left_out(self) -> Beliefs:
        """For each side, from all the other games; in a large arena, from nearly all."""
        posterior = self.full.posterior
        parts = (
            FOLDS
            if posterior.walk
            else max(FOLDS, _SEATS_REFIT // len(posterior.tally.input.player))
        )
        return self.forecaster.held_out(*folds(posterior.tally, parts, self.clusters)[:2])

    def _strictly_held_out(self, pairs: Pairs) -> Floats:
        """Among few games, even weights that were chosen with a game flatter its forecast."""
        log_odds, (seen, column, _) = np.zeros(len(pairs.game)), self._split
        for index, counts in enumerate(seen.T):
            if counts.any():
                own = column[pairs.game] == index
                forecaster = Forecaster(
                    replace(self.forecaster.estimate, posterior=self.full.posterior, counts=counts)
                )
                log_odds[own] = pairs.where(own).log_odds(forecaster.fitted())
        return log_odds

    @cached_property
    def _pairs(self) -> Pairs:
        return Pairs.of(self.full.posterior.tally.input)

    @cached_property
    def _split(self) -> Split:
        tally = self.full.posterior.tally
        return (
            folds(tally, FOLDS, self.clusters)
            if self.day is None
            else latest_blocks(tally, self.day)
        )

    @cached_property
    def _held_out(self) -> tuple[Pairs, Floats]:
        seen, column, _ = self._split
        pairs = self._pairs.where(column[self._pairs.game] >= 0)
        return pairs, pairs.log_odds(self.forecaster.held_out(seen, column))
