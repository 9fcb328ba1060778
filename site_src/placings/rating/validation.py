"""Forecasts of an arena's own games, each made without that game, and how well they did."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from placings.rating.forecast import POINTS, Z95, first_place_chances, win_chance
from placings.rating.forecaster import Forecaster
from placings.rating.pairs import Pairs
from placings.rating.resampling import FOLDS, Clusters, Split, folds, latest_blocks
from placings.rating.solvers.newton import Estimate
from placings.support.arrays import Bools, Floats, Ints
from placings.support.parallel import single_threaded_blas
from placings.support.sparse import Sparse, incidence

GAP_EDGES = (0, 50, 150, 300)
# Closer than this, neither side is the higher-rated one: only rounding tells them apart.
_LEVEL = 0.005 / POINTS

_SEATS_REFIT = 2_000_000  # over all the folds, when each game is left out
_FEW_GAMES, _FEW_SEATS = 300, 3_000
_PAIRS_REPLAYED = 2_000_000  # by Elo, over all the folds


@dataclass(frozen=True)
class Reliability:
    """One row of a calibration table: how often the favourite was to win, and did."""

    pairs: int
    games: int
    predicted: float
    actual: float
    low: float
    high: float


Table = list[Reliability | None]  # a row for each bucket of gap; None where it is empty


def reliability(pairs: Pairs, log_odds: Floats, by_all: Floats, members: Sparse) -> Table:
    """A row for each bucket of the odds, as a rating gap; None where it is empty.

    `by_all` are the log-odds of a fit that had every game. `members` is (players, sides).
    """
    distance = np.abs(log_odds)
    bucket = np.digitize(distance, np.array(GAP_EDGES[1:]) / POINTS)
    actual, actual_by_all = (
        np.where(pairs.drawn | (np.abs(g) < _LEVEL), 0.5, g > 0) for g in (log_odds, by_all)
    )
    predicted, flipped = win_chance(POINTS * distance), actual_by_all - actual
    table: Table = []
    for index in range(len(GAP_EDGES)):
        rows = np.flatnonzero(bucket == index)
        if len(rows):
            flips = rows[flipped[rows] != 0]
            sides = np.concatenate([pairs.above[flips], pairs.below[flips]])
            shared = _shared_variance(sides, np.tile(flipped[flips], 2), members)
            table.append(_row(pairs.game[rows], predicted[rows], actual[rows], shared))
        else:
            table.append(None)
    return table


def _shared_variance(sides: Ints, flipped: Floats, members: Sparse) -> float:
    """What the folds add to the variance of the favourites' wins, by training on each other.

    Between near-equals, holding out a player's wins makes it the underdog in those very games.
    Such `flipped` results come together, so each player's are squared as one. Each is given for
    both of its `sides`.
    """
    by_side = np.bincount(sides, flipped, members.shape[1])
    return float(np.square(members @ by_side).sum()) / 2


def _row(game: Ints, predicted: Floats, actual: Floats, shared_variance: float) -> Reliability:
    """One bucket's row. Each array has a value for each pair, in order of game."""
    total, games = len(game), int(np.count_nonzero(np.diff(game, prepend=-1)))
    share = float(actual.sum()) / total
    # Pairs from one game rise and fall together, so the variance is taken between games.
    between = float(np.square(np.bincount(game, actual - share)).sum()) * games / max(games - 1, 1)
    variance = (between + shared_variance) / total**2
    effective = share * (1 - share) / variance if between > 1e-9 else games
    low, high = _wilson(share, effective)
    return Reliability(total, games, float(predicted.sum()) / total, share, low, high)


def _wilson(share: float, trials: float) -> tuple[float, float]:
    """Wilson's (1927) score interval, which keeps its width near 0 and 1."""
    pull = Z95**2 / trials
    middle, half = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max(0, (middle - half) / (1 + pull)), min(1, (middle + half) / (1 + pull))


class Score(NamedTuple):
    log_loss: float  # of a pair, on average
    behind: float  # how much more that is than the forecaster's
    margin: float  # of that difference, at 95%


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
        posterior = self.full.posterior
        pairs, log_odds = self._held_out
        strengths = posterior.design.strengths(self.full.optimum.parameters)
        gaps = self._pairs.gaps(strengths[posterior.tally.input_contestant])
        by_all = log_odds if self._split.is_forward else gaps
        games = posterior.tally.input
        # Scaled so that a side's squares add up to those of one player.
        sizes = np.diff(games.side_offsets)
        shape, share = (posterior.players, len(sizes)), sizes[games.side] ** -0.5
        members = incidence(posterior.owner[games.player], games.side, shape, share)
        fitted = reliability(self._pairs, gaps, gaps, members)
        return fitted, reliability(pairs, log_odds, by_all, members)

    @single_threaded_blas()
    def scores(self, elo_from: Callable[[Bools], Floats] | None) -> Scores | None:
        """The log-loss of held-out forecasts, beside a coin's and Elo's.

        `elo_from` gives each side's Elo, from some of the games. A large arena skips folds.
        """
        pairs, log_odds = self._held_out
        split = self._split
        columns = split.seen.shape[1]
        first = max(columns - 1 - _PAIRS_REPLAYED // max(len(self._pairs.game), 1), 0)
        seats = len(self.full.posterior.tally.input.player)
        if len(split.column) <= _FEW_GAMES and seats <= _FEW_SEATS:
            log_odds = self._strictly_held_out(pairs)
        kept = split.column[pairs.game] >= first
        if not kept.any():
            return None
        pairs = pairs.where(kept)
        ours = pairs.losses(log_odds[kept])

        def score(losses: Floats) -> Score:
            # Pairs from one game, or one cluster, rise and fall together.
            unit = pairs.game
            if self.clusters:
                unit = self.clusters.numbered(self.full.posterior.tally)[pairs.game]
            behind = float(np.mean(losses - ours))
            spread = sqrt(np.square(np.bincount(unit, losses - ours - behind)).sum()) / len(ours)
            return Score(float(losses.mean()), behind, Z95 * spread)

        elo = None
        if elo_from:
            by_elo = np.zeros(len(ours))
            for column in range(first, columns):
                held_out = split.column[pairs.game] == column
                by_elo[held_out] = pairs.where(held_out).gaps(elo_from(split.sees(column))) / POINTS
            elo = score(pairs.losses(by_elo))
        coin = score(np.full(len(ours), log(2)))
        games = int(np.count_nonzero(np.bincount(pairs.game)))
        return Scores(games, len(ours), float(ours.mean()), coin, elo)

    @single_threaded_blas()
    def left_out_chances(self) -> Floats:
        """Each side's chance of first place, by all other games; in a large arena, nearly all."""
        posterior = self.full.posterior
        parts = FOLDS
        if not posterior.walk:
            parts = max(FOLDS, _SEATS_REFIT // len(posterior.tally.input.player))
        split = folds(posterior.tally, parts, self.clusters)
        log_odds = self.forecaster.held_out(split.seen, split.column)
        return first_place_chances(log_odds, posterior.tally.input.sides.offsets)

    def _strictly_held_out(self, pairs: Pairs) -> Floats:
        """Log-odds from a forecaster that is built afresh for each fold.

        Among few games, even a shrinkage that was chosen with a game flatters its forecast.
        """
        seen, column, _ = self._split
        log_odds = np.zeros(len(pairs.game))
        for index, counts in enumerate(seen.T):
            if counts.any():
                held_out = column[pairs.game] == index
                forecaster = Forecaster(
                    replace(self.forecaster.estimate, posterior=self.full.posterior, counts=counts)
                )
                log_odds[held_out] = forecaster.of_games()(
                    pairs.above[held_out], pairs.below[held_out]
                )
        return log_odds

    @cached_property
    def _pairs(self) -> Pairs:
        return Pairs.of(self.full.posterior.tally.input)

    @cached_property
    def _split(self) -> Split:
        tally = self.full.posterior.tally
        if self.day is None:
            return folds(tally, FOLDS, self.clusters)
        return latest_blocks(tally, self.day)

    @cached_property
    def _held_out(self) -> tuple[Pairs, Floats]:
        seen, column, _ = self._split
        pairs = self._pairs.where(column[self._pairs.game] >= 0)
        return pairs, self.forecaster.held_out(seen, column)(pairs.above, pairs.below)
