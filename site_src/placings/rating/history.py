"""How ratings came to be: refits up to a series of points in time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from placings.rating.forecast import POINTS
from placings.rating.solvers.batch import Refitter
from placings.rating.solvers.linalg import NotConverged
from placings.rating.solvers.newton import Estimate, estimate
from placings.rating.uncertainty import Allowance, Ranges, allowance, ranges
from placings.support.arrays import Bools, Floats, Ints, spans
from placings.support.parallel import in_parallel
from placings.support.progress import track

MOST_POINTS = 30
_MOST_RATINGS = 30_000  # over all the points

# Newton's last step is taken, and leaves about its square: this only limits the ranges' error.
_LAST_STEP = 0.03 / POINTS
_LAST_STEP_WITHOUT_RANGES = 2 / POINTS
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


def snapshots(refitter: Refitter, design_effect: Floats, today: Allowance) -> list[Snapshot]:
    """Oldest first. A point that has no finite fit, as can happen with no prior, is left out."""
    full, tally = refitter.full, refitter.posterior.tally
    earlier = _points(full)[:-1]

    def guess(batch: range) -> Floats:
        return refitter.guess(np.column_stack([tally.counts_of(slice(earlier[n])) for n in batch]))

    def refit(point: int) -> Snapshot | None:
        counts, start = tally.counts_of(slice(earlier[point])), starts[:, point]
        try:
            fit = estimate(full.posterior, full.prior, counts, start, _LAST_STEP)
            return _snapshot(fit, allowance(fit, design_effect))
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
    """Each starts from the one after it. One with no finite fit gives way to that of no games."""
    posterior, fit = full.posterior, full
    yield len(order), full
    for games in track(cuts[-2::-1].tolist(), "Explaining changes", len(cuts) - 1):
        counts, start = posterior.tally.counts_of(order[:games]), fit.optimum.parameters
        try:
            fit = estimate(posterior, full.prior, counts, start, _LAST_STEP_WITHOUT_RANGES)
        except NotConverged:
            yield 0, estimate(posterior, 1, 0 * counts)
            return
        yield games, fit


def _points(full: Estimate) -> list[int]:
    posterior, first = full.posterior, 0
    if posterior.anchor is not None:
        with_anchor = posterior.attendance[[posterior.anchor]].toarray()[0] > 0
        first = int(np.argmax(with_anchor[posterior.tally.which]))
    points = min(MOST_POINTS, max(_MOST_RATINGS // posterior.players, 1))
    # From the end, and in a large field not from the first game, when hardly anyone has played.
    spread = np.linspace(len(posterior.tally.which), first + 1, points, points == MOST_POINTS)
    return sorted(set(np.rint(spread).astype(int).tolist()))


def _snapshot(fit: Estimate, widening: Allowance) -> Snapshot:
    games, ratings = (
        round(fit.counts.sum()),
        ranges(fit.ratings, fit.errors, allowance=widening),
    )
    return Snapshot(games, fit.scale.played, fit.scale.group, ratings)
