"""How ratings came to be: refits on the earlier games, or the paths of a fitted walk."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from placings.rating.forecast import POINTS, tenths
from placings.rating.linalg.curvature import NotConverged, Readout
from placings.rating.results import Results
from placings.rating.solvers.batch import Refitter
from placings.rating.solvers.newton import FOR_RANGES, FOR_VALUES, Estimate, estimate
from placings.rating.uncertainty import Ranges, Widening, ranges, widening_of
from placings.rating.walk import Walk
from placings.support.arrays import Bools, Floats, Ints, distinct_rows, spans
from placings.support.parallel import in_parallel
from placings.support.progress import track

_MOST_SNAPSHOTS = 30
_MOST_RATINGS = 30_000  # over all the snapshots, so a large field has fewer
_MOST_PATH_POINTS = 120  # for each player

# The work that an account's refits may do, in seats, and what each costs besides its own seats.
_ACCOUNT_WORK, _WORK_TO_SET_UP, _WORK_A_PLAYER = 2_000_000, 2_000, 10


class Snapshot(NamedTuple):
    """A refit on the first `games`. The rest are by player."""

    games: int
    played: Floats
    group: Ints
    ratings: Ranges


class Stage(NamedTuple):
    """The board after the first `games` of some order, on which each group has today's origin."""

    games: int
    ratings: Floats  # by player: the origin for one who has not played
    on_scale: Bools  # by player: whether it has played, and is linked as it is today
    seats: Ints  # of the games from here to the next stage
    seat_ratings: Floats  # for each of those: its side's, with the effects


def snapshots(refitter: Refitter, design_effect: Floats, today: Widening) -> list[Snapshot]:
    """Refits at evenly spread points in time, oldest first and ending with today's.

    A point that has no finite fit, as can happen with no prior, is left out.
    """
    full, tally = refitter.full, refitter.posterior.tally
    earlier = _points(full)[:-1]

    def guess(batch: range) -> Floats:
        return refitter.guess(np.column_stack([tally.counts_of(slice(earlier[n])) for n in batch]))

    def refit(point: int) -> Snapshot | None:
        counts, start = tally.counts_of(slice(earlier[point])), starts[:, point]
        try:
            fit = estimate(full.posterior, full.prior, counts, start, FOR_RANGES)
            return _snapshot(fit, widening_of(fit, design_effect))
        except NotConverged:
            return None

    if not earlier:
        return [_snapshot(full, today)]
    starts = refitter.in_batches(guess, len(earlier), "Estimating the history")
    # A small fit spends its time in Python, where threads only get in each other's way.
    cells = len(full.posterior.terms.members) + full.posterior.players**2
    memory = 60 * cells if cells > 100_000 else None
    found = in_parallel(refit, range(len(earlier)), "Refitting the history", memory)
    return [*filter(None, found), _snapshot(full, today)]


def stages(full: Estimate, order: Ints, wanted: Ints) -> list[Stage]:
    """Refits after each `wanted` number of games, oldest first and ending with all of them.

    An arena too large to refit that often gets an even spread of them, starting with the first.
    """
    results, tally = full.posterior.tally.input, full.posterior.tally
    cuts = np.union1d(wanted, [len(order)])
    work = len(tally.games.player) + _WORK_TO_SET_UP + _WORK_A_PLAYER * full.posterior.players
    most = max(_ACCOUNT_WORK // work, 1)
    cuts = cuts[np.unique(np.linspace(0, len(cuts) - 1, most + 1).round().astype(np.int64))]
    found: list[Stage] = []
    for games, fit in _refits_backward(full, order, cuts):
        following = order[games : found[-1].games if found else games]
        seats = spans(results.offsets[following], results.sizes[following])
        origins = full.scale.origin - fit.scale.origin
        linked = (fit.scale.group == 0) | (full.scale.group != 0)
        on_scale = linked & (fit.scale.played > 0)
        seat_ratings = fit.seat_ratings(fit.shift + origins)[seats]
        found.append(Stage(games, fit.ratings + origins, on_scale, seats, seat_ratings))
    return found[::-1]


def _refits_backward(full: Estimate, order: Ints, cuts: Ints) -> Iterator[tuple[int, Estimate]]:
    """A fit at each cut, newest first. If one is not finite, that of no games ends the run."""
    posterior, fit = full.posterior, full
    yield len(order), full
    for games in track(cuts[-2::-1].tolist(), "Explaining changes", len(cuts) - 1):
        counts, start = posterior.tally.counts_of(order[:games]), fit.optimum.parameters
        try:
            fit = estimate(posterior, full.prior, counts, start, FOR_VALUES)
        except NotConverged:
            yield 0, estimate(posterior, 1, 0 * counts)
            return
        yield games, fit


def _points(full: Estimate) -> list[int]:
    """How many games each snapshot has. The first is no earlier than the anchor's first game."""
    posterior, first = full.posterior, 0
    if posterior.anchor is not None:
        with_anchor = posterior.attendance[[posterior.anchor]].toarray()[0] > 0
        first = int(np.argmax(with_anchor[posterior.tally.which]))
    points = min(_MOST_SNAPSHOTS, max(_MOST_RATINGS // posterior.players, 1))
    # From the end, and in a large field not from the first game, when hardly anyone has played.
    spread = np.linspace(len(posterior.tally.which), first + 1, points, points == _MOST_SNAPSHOTS)
    return sorted(set(np.rint(spread).astype(int).tolist()))


def _snapshot(fit: Estimate, widening: Widening) -> Snapshot:
    ratings = ranges(fit.ratings, fit.errors, widening=widening)
    return Snapshot(round(fit.counts.sum()), fit.scale.played, fit.scale.group, ratings)


class PathPoints(NamedTuple):
    """The points worth drawing on all the players' paths, by player and then by time."""

    player: Ints
    game: Ints
    played: Ints  # the player's games, up to and including that one
    ratings: Ranges


class Versions(NamedTuple):
    """The versions of all the players that have any, by player and then oldest first.

    A player's seats that give no version count as one more, which comes first.
    """

    player: Ints
    first_game: Ints
    games: Ints
    ratings: Ranges
    steps: Ranges  # from the version before; NaN for a player's first


class Paths:
    """What a fitted walk shows, on the scale of today's ratings."""

    def __init__(
        self, fit: Estimate, results: Results, resamples: Floats, widening: Widening
    ) -> None:
        """`resamples` are (parameters, refits), as moves from the fit."""
        assert fit.posterior.walk
        self._fit, self._results = fit, results
        self._walk = walk = fit.posterior.walk
        self._ratings = _node_ratings(fit, walk, resamples, widening)

        # The days before a player's first version are shown as one node: the last of them.
        last_day = np.where(walk.versions > 0, walk.offsets[1:] - 1 - walk.versions, 0)
        node, game = np.maximum(walk.node, last_day[results.player]), results.game
        appearances = distinct_rows(np.column_stack([node, game])).example
        self._games = np.bincount(node[appearances], minlength=len(walk.owner))
        # A node with no game is placed at the arena's last.
        self._first_game, self._last_game = np.full((2, len(walk.owner)), game[-1])
        self._first_game[node[::-1]] = game[::-1]
        self._last_game[node] = game

    @property
    def seat_ratings(self) -> Floats:
        """For each seat: its player's rating at the time, with no effects."""
        return self._ratings.value[self._walk.node]

    def points(self) -> PathPoints:
        """A point after a player's days of play, or at each version's first game; and today's."""
        walk, results = self._walk, self._results
        shown, today = np.flatnonzero(self._worth_showing()), walk.offsets[1:] - 1
        game_of_node = np.where(walk.drifts[walk.owner], self._last_game, self._first_game)
        node = np.append(shown, today)
        game = np.append(game_of_node[shown], np.full(len(today), len(results) - 1))

        # Where a player has several nodes at one game, keep the last.
        key = walk.owner[node] * len(results) + game
        order = np.lexsort((node, key))
        order = order[np.diff(key[order], append=-1) != 0]
        node, game, key = node[order], game[order], key[order]

        appearances = np.sort((results.player * len(results) + results.game)[results.first_seats])
        first_key = key - game
        played = np.searchsorted(appearances, key, "right")
        played -= np.searchsorted(appearances, first_key)
        return PathPoints(walk.owner[node], game, played, self._ratings.take(node))

    def versions(self) -> Versions:
        """Each version's rating and step. Only for a walk in which some player has two."""
        walk = self._walk
        parameters, _, hessian = self._fit.optimum
        readout = POINTS * walk.changes(walk.upgraded, len(parameters))
        errors = np.sqrt(hessian.inverse.variances(Readout(readout)))
        steps = np.full((3, len(walk.owner)), np.nan)
        steps[:, walk.upgraded] = ranges(readout @ parameters, errors)
        node = np.flatnonzero((self._games > 0) & (walk.versions[walk.owner] > 0))
        return Versions(
            player=walk.owner[node],
            first_game=self._first_game[node],
            games=self._games[node],
            ratings=self._ratings.take(node),
            steps=Ranges(*steps[:, node]),
        )

    def _worth_showing(self) -> Bools:
        """By node: the first in each of some equal parts of a career, the last, and the peak."""
        walk, played = self._walk, self._games > 0
        starts = walk.offsets[:-1]
        time = np.where(walk.drifts[walk.owner], walk.day, walk.version)
        time -= time[starts][walk.owner]
        length = np.maximum.reduceat(time * played, starts)[walk.owner]
        parts = _MOST_PATH_POINTS - 4  # which leaves room for the ends, the peak and today
        part = walk.owner * _MOST_PATH_POINTS + time * parts // np.maximum(length, 1)
        part[~played] = -2  # so that the first played node of a part counts as its first
        opens_part = np.diff(part, prepend=-1) != 0

        rating = np.where(played, tenths(self._ratings.value), -np.inf)
        is_peak = np.zeros(len(rating), bool)
        is_peak[np.lexsort((-rating, walk.owner))[starts]] = True  # the earliest of equals
        shown: Bools = played & (opens_part | (time == length) | is_peak)
        return shown


def _node_ratings(fit: Estimate, walk: Walk, resamples: Floats, widening: Widening) -> Ranges:
    parameters, _, hessian = fit.optimum
    zero, group = fit.scale.readout.zero, fit.scale.group[walk.owner]
    nodes = slice(len(walk.owner))
    # Groups share no game, so one product gives each node's covariance with its group's zero.
    with_zero: Floats = hessian.inverse.times(zero.sum(axis=0)[:, None])[:, 0]
    variances = (hessian.inverse.parameter_variances() - 2 * with_zero)[nodes]
    errors = POINTS * np.sqrt(np.maximum(variances + (zero @ with_zero)[group], 0))
    errors[walk.offsets[1:] - 1] = fit.errors
    ratings = fit.shift[walk.owner] + POINTS * parameters[nodes]
    deviations = POINTS * (resamples[nodes] - (zero @ resamples)[group])
    return ranges(ratings, errors, deviations, widening.take(walk.owner))
