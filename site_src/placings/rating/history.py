"""How ratings came to be: refits up to a series of points in time, and what each game added."""

from typing import NamedTuple

import numpy as np

from placings.rating.forecast import POINTS
from placings.rating.scale import origins, zero_weights
from placings.rating.solvers.batch import Refitter
from placings.rating.solvers.linalg import NotConverged
from placings.rating.solvers.newton import Estimate, estimate
from placings.rating.uncertainty import Ranges, ranges
from placings.support.arrays import Floats, Ints, spans
from placings.support.parallel import in_parallel

MOST_POINTS = 30

# Newton's last step is taken, and leaves about its square: this only limits the ranges' error.
_LAST_STEP = 0.03 / POINTS
_REFIT_POINTS = 0.1
_PRODUCTS_AT_ONCE = 2_000_000


class Snapshot(NamedTuple):
    """A refit on the first `games`. All but the `parameters` are by player."""

    games: int
    played: Floats
    group: Ints
    ratings: Ranges
    parameters: Floats


def snapshots(refitter: Refitter) -> list[Snapshot]:
    """Oldest first. A point that has no finite fit, as can happen with no prior, is left out."""
    full = refitter.full
    earlier = _points(full)[:-1]

    def guess(batch: range) -> Floats:
        return refitter.guess(np.column_stack([_counts_up_to(full, earlier[n]) for n in batch]))

    def refit(point: int) -> Snapshot | None:
        counts, start = _counts_up_to(full, earlier[point]), starts[:, point]
        try:
            return _snapshot(estimate(full.posterior, full.prior, counts, start, _LAST_STEP))
        except NotConverged:
            return None

    if not earlier:
        return [_snapshot(full)]
    starts = refitter.in_batches(guess, len(earlier), "Estimating the history")
    # A small fit spends its time in Python, where threads only get in each other's way.
    cells = len(full.posterior.terms.members) + full.posterior.players**2
    memory = 60 * cells if cells > 100_000 else None
    found = in_parallel(refit, range(len(earlier)), "Refitting the history", memory)
    return [*filter(None, found), _snapshot(full)]


def own_moves(refitter: Refitter, previous: Snapshot) -> Floats:
    """(players,) the points that each moves from `previous` when only its own games are added."""
    full, posterior = refitter.full, refitter.posterior
    old = _counts_up_to(full, previous.games)
    recent = np.flatnonzero(full.counts > old)
    seated = posterior.attendance[:, recent]
    added = (full.counts - old)[recent, None]
    active = np.flatnonzero((full.scale.played > previous.played) & (previous.played > 0))

    def solve(batch: range) -> Floats:
        players, refits = active[batch.start : batch.stop], np.arange(len(batch))
        own_games = added * seated[players].T.toarray()
        counts = np.repeat(old[:, None].astype(np.float32), len(players), axis=1)
        counts[recent] += own_games
        parameters = refitter.solve(counts, _REFIT_POINTS, near=previous.parameters)
        strengths, new_games = full.scale.readout.matrix @ parameters, seated @ own_games
        # The player's new games join the groups of all who were in them.
        joined = np.zeros((previous.group.max() + 1, len(players)), bool)
        player, refit = np.nonzero(new_games)
        joined[previous.group[player], refit] = True
        group = joined[previous.group] * (refits + 1)
        zero = zero_weights(previous.played[:, None] + new_games, group, posterior.anchor)
        own: Floats = strengths[players, refits] - (zero * strengths).sum(axis=0, where=group > 0)
        return own

    moves = np.zeros(posterior.players)
    if len(active):
        before = previous.ratings.value - origins(posterior, previous.group)
        refitted = refitter.in_batches(solve, len(active), "Explaining changes")
        moves[active] = POINTS * refitted - before[active]
    return moves


def influences(full: Estimate) -> tuple[Ints, Ints, Floats]:
    """A player, the newest game like one that it played, and the points that this game adds.

    This is the first-order estimate of a refit without the game.
    """
    posterior, games = full.posterior, full.posterior.games
    gradients, game = full.game_gradients, games.game[games.first_seats]
    player = posterior.owner[games.player[games.first_seats]]
    sizes = np.diff(gradients.indptr)[game]

    covariance = full.optimum.hessian.inverse.entries(full.scale.readout)
    influence = np.empty(len(player))
    pieces = 1 + int(sizes.sum()) // _PRODUCTS_AT_ONCE
    for part in np.array_split(np.arange(len(player)), pieces):
        entry = spans(gradients.indptr[game[part]], sizes[part])
        seat = np.repeat(np.arange(len(part)), sizes[part])
        moved = covariance(player[part][seat], gradients.indices[entry]) * gradients.data[entry]
        influence[part] = np.bincount(seat, moved, len(part))
    newest = np.empty(len(games), np.int64)
    newest[posterior.tally.which] = np.arange(len(posterior.tally.which))
    return player, newest[game], POINTS * influence


def _counts_up_to(full: Estimate, games: int) -> Floats:
    tally = full.posterior.tally
    return np.bincount(tally.which[:games], minlength=len(tally.count)).astype(float)


def _points(full: Estimate) -> list[int]:
    posterior, first = full.posterior, 0
    if posterior.anchor is not None:
        with_anchor = posterior.attendance[[posterior.anchor]].toarray()[0] > 0
        first = int(np.argmax(with_anchor[posterior.tally.which]))
    spread = np.linspace(first + 1, len(posterior.tally.which), MOST_POINTS)
    return sorted(set(np.rint(spread).astype(int).tolist()))


def _snapshot(fit: Estimate) -> Snapshot:
    games, ratings = round(fit.counts.sum()), ranges(fit.ratings, fit.errors)
    return Snapshot(games, fit.scale.played, fit.scale.group, ratings, fit.optimum.parameters)
