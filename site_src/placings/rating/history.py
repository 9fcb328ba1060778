"""How ratings came to be: refits up to a series of points in time."""

from typing import NamedTuple

import numpy as np

from placings.rating.forecast import POINTS
from placings.rating.solvers.batch import Refitter
from placings.rating.solvers.linalg import NotConverged
from placings.rating.solvers.newton import Estimate, estimate
from placings.rating.uncertainty import Ranges, allowance, ranges
from placings.support.arrays import Floats, Ints
from placings.support.parallel import in_parallel

MOST_POINTS = 30

# Newton's last step is taken, and leaves about its square: this only limits the ranges' error.
_LAST_STEP = 0.03 / POINTS


class Snapshot(NamedTuple):
    """A refit on the first `games`. The rest are by player."""

    games: int
    played: Floats
    group: Ints
    ratings: Ranges


def snapshots(refitter: Refitter, design_effect: Floats) -> list[Snapshot]:
    """Oldest first. A point that has no finite fit, as can happen with no prior, is left out."""
    full, tally = refitter.full, refitter.posterior.tally
    earlier = _points(full)[:-1]

    def guess(batch: range) -> Floats:
        return refitter.guess(np.column_stack([tally.counts_of(slice(earlier[n])) for n in batch]))

    def refit(point: int) -> Snapshot | None:
        counts, start = tally.counts_of(slice(earlier[point])), starts[:, point]
        try:
            return _snapshot(
                estimate(full.posterior, full.prior, counts, start, _LAST_STEP), design_effect
            )
        except NotConverged:
            return None

    if not earlier:
        return [_snapshot(full, design_effect)]
    starts = refitter.in_batches(guess, len(earlier), "Estimating the history")
    # A small fit spends its time in Python, where threads only get in each other's way.
    cells = len(full.posterior.terms.members) + full.posterior.players**2
    memory = 60 * cells if cells > 100_000 else None
    found = in_parallel(refit, range(len(earlier)), "Refitting the history", memory)
    return [*filter(None, found), _snapshot(full, design_effect)]


def _points(full: Estimate) -> list[int]:
    posterior, first = full.posterior, 0
    if posterior.anchor is not None:
        with_anchor = posterior.attendance[[posterior.anchor]].toarray()[0] > 0
        first = int(np.argmax(with_anchor[posterior.tally.which]))
    spread = np.linspace(first + 1, len(posterior.tally.which), MOST_POINTS)
    return sorted(set(np.rint(spread).astype(int).tolist()))


def _snapshot(fit: Estimate, design_effect: Floats) -> Snapshot:
    games, ratings = (
        round(fit.counts.sum()),
        ranges(fit.ratings, fit.errors, allowance=allowance(fit, design_effect)),
    )
    return Snapshot(games, fit.scale.played, fit.scale.group, ratings)
