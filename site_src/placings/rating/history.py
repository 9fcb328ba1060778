"""How ratings came to be: refits up to a series of points in time."""

from typing import NamedTuple

import numpy as np

from placings.rating.forecast import POINTS
from placings.rating.solvers.batch import Refitter
from placings.rating.solvers.linalg import NotConverged
from placings.rating.solvers.newton import Estimate, estimate
from placings.rating.uncertainty import Allowance, Ranges, allowance, ranges
from placings.support.arrays import Floats, Ints
from placings.support.parallel import in_parallel

MOST_POINTS = 30
_MOST_RATINGS = 30_000  # over all the points

# Newton's last step is taken, and leaves about its square: this only limits the ranges' error.
_LAST_STEP = 0.03 / POINTS


class Snapshot(NamedTuple):
    """A refit on the first `games`. The rest are by player."""

    games: int
    played: Floats
    group: Ints
    ratings: Ranges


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
