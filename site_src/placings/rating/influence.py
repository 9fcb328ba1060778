"""What some games add to a rating: the rating now, less that of a refit without them.

Where the games are a small part of what is known, the refit's first-order change is close enough.
The rest are really refit, as many as an arena of that size can afford.
"""

from collections.abc import Sequence

import numpy as np

from placings.rating.forecast import POINTS
from placings.rating.scale import linked_groups, zero_weights
from placings.rating.solvers.batch import refits
from placings.rating.solvers.linalg import NotConverged
from placings.rating.solvers.newton import Estimate, estimate
from placings.support.arrays import (
    Floats,
    Ints,
    distinct_ragged_rows,
    offsets_of,
    row_of_entry,
    sorted_within,
    spans,
)
from placings.support.parallel import in_parallel
from placings.support.progress import track
from placings.support.sparse import incidence

# A first-order figure is kept if a bound on its error is within one of these.
_SHARE, _POINTS = 0.08, 1.2
_MOST_LEVERAGE = 0.4
_MOST_SOLVED, _SOLVED_AT_ONCE = 1_000, 16  # players
_SOLVE_BUDGET, _TOLERANCE = 10_000_000, 0.01  # parameters, over all the solves
# Seats, over all the refits: in batches, and by Newton, where each also counts for a fixed cost.
_BATCH_BUDGET, _NEWTON_BUDGET, _NEWTON_OVERHEAD = 10_000_000, 2_000_000, 2_000
_REFIT_POINTS = 0.1
_LAST_STEP = 2 / POINTS  # Newton's is taken, and leaves about its square


def added_by(full: Estimate, asked: Sequence[tuple[int, Ints]]) -> Floats:
    """For each player and some of its games. NaN if that is unknown, or would change its scale."""
    if not asked:
        return np.zeros(0)
    tally, player = full.posterior.tally, np.array([player for player, _ in asked])
    offsets = offsets_of([len(games) for _, games in asked])
    games = sorted_within(tally.which[np.concatenate([games for _, games in asked])], offsets)
    points = _first_order(full, player, games, offsets)

    wanted = np.flatnonzero(np.isnan(points))
    example, removal = distinct_ragged_rows(games, offsets)
    by_newton, seats = _needs_newton(full), len(tally.games.player)
    most = _NEWTON_BUDGET // (seats + _NEWTON_OVERHEAD) if by_newton else _BATCH_BUDGET // seats
    chosen = np.array(list(dict.fromkeys(removal[wanted].tolist()))[:most], np.int64)
    if len(chosen):
        removed = incidence(row_of_entry(offsets), games, (len(asked), len(tally.count)))
        counts = full.counts[:, None] - removed[example[chosen]].T.toarray()
        parameters = (
            _one_by_one(full, counts) if by_newton else refits(full, counts, _REFIT_POINTS)[0]
        )
        column = np.full(len(example), -1)
        column[chosen] = np.arange(len(chosen))
        done = wanted[column[removal[wanted]] >= 0]
        without = _ratings(full, counts, parameters)[player[done], column[removal[done]]]
        points[done] = full.ratings[player[done]] - without
    return points


def ratings_without(full: Estimate, games: Ints) -> Floats:
    counts = (full.counts - full.posterior.tally.counts_of(games))[:, None]
    return _ratings(full, counts, _one_by_one(full, counts))[:, 0]


def _needs_newton(full: Estimate) -> bool:
    """A batch has one strength for each player, some prior, and the weak links of all the games."""
    posterior = full.posterior
    if posterior.walk or not full.prior:
        return True
    return posterior.seeks_links and bool(posterior.links or posterior.weak_links(full.counts, 1))


def _one_by_one(full: Estimate, counts: Floats) -> Floats:
    """(parameters, columns): NaN where there is no finite fit."""
    parameters = np.full((len(full.optimum.parameters), counts.shape[1]), np.nan)
    for column, own in enumerate(track(counts.T, "Explaining changes", counts.shape[1])):
        try:
            fit = estimate(full.posterior, full.prior, own, full.optimum.parameters, _LAST_STEP)
        except NotConverged:
            continue
        parameters[:, column] = fit.optimum.parameters
    return parameters


def _ratings(full: Estimate, counts: Floats, parameters: Floats) -> Floats:
    """(players, columns). NaN for a player cut off from the anchor, or from most of its group."""
    posterior, scale = full.posterior, full.scale
    played, label = posterior.attendance @ counts, linked_groups(posterior, counts)
    strengths = zero = parameters[: posterior.players]
    if walk := posterior.walk:
        # A version whose games are all gone is not there to be shown.
        games, nodes = posterior.games, np.arange(len(walk.owner))[:, None]
        seen = incidence(games.player, games.game, (len(nodes), len(games))) @ counts > 0
        last = np.maximum.reduceat(nodes * seen, walk.offsets[:-1])
        strengths = np.take_along_axis(parameters, last, axis=0)
        zero = strengths.copy()
        if posterior.anchor is not None:
            zero[posterior.anchor] = parameters[walk.offsets[posterior.anchor]]
    weights = zero_weights(played, label, posterior.anchor)
    above = strengths - np.bincount(label.ravel(), (weights * zero).ravel())[label]

    kept = np.bincount(label.ravel(), played.ravel())[label]
    is_comparable = (
        2 * kept
        > (
            incidence(scale.group, np.arange(len(played)), (scale.group.max() + 1, len(played)))
            @ played
        )[scale.group]
    )
    if (anchor := posterior.anchor) is not None:
        is_comparable[scale.group == 0] = (label == label[anchor])[scale.group == 0]
    return np.where(is_comparable & (played > 0), scale.origin[:, None] + POINTS * above, np.nan)


def _first_order(full: Estimate, player: Ints, games: Ints, offsets: Ints) -> Floats:
    """NaN where it may be too far out. The error grows with the games' share of what is known."""
    posterior, scale, row = full.posterior, full.scale, row_of_entry(offsets)
    information, leverage = (own[games] for own in _leverages(full))
    effect, spread = np.full((2, len(games)), np.nan)
    hopeful = np.maximum.reduceat(leverage, offsets[:-1]) < _MOST_LEVERAGE / 2
    most = min(_MOST_SOLVED, _SOLVE_BUDGET // posterior.design.parameters)
    inverse, gradients, loads = (
        full.optimum.hessian.inverse,
        full.game_gradients,
        posterior.design.matrix,
    )
    solved = np.array(list(dict.fromkeys(player[hopeful].tolist()))[:most], np.int64)

    def solve(first: int) -> None:
        own = np.sort(solved[first : first + _SOLVED_AT_ONCE])
        rows = scale.readout.matrix[own] - scale.readout.zero[scale.group[own]]
        response = inverse.solve(rows.T.toarray(), _TOLERANCE)
        entry = np.flatnonzero(np.isin(player[row], own))
        game, column = games[entry], np.searchsorted(own, player[row[entry]])
        effect[entry] = (gradients[game] @ response)[np.arange(len(game)), column]
        # Across a weak link, a game pulls far harder than its players' own variances suggest.
        starts, sizes = posterior.games.sides.offsets[game], posterior.games.sides.sizes[game]
        sides = loads[posterior.tally.contestant[spans(starts, sizes)]]
        pulled = (sides @ response)[np.arange(sizes.sum()), np.repeat(column, sizes)]
        high, low = (end.reduceat(pulled, offsets_of(sizes)[:-1]) for end in (np.fmax, np.fmin))
        spread[entry] = high - low

    in_parallel(
        solve,
        range(0, len(solved), _SOLVED_AT_ONCE),
        "Explaining changes",
        64 * _SOLVED_AT_ONCE * loads.shape[1],
    )
    share = np.bincount(row, np.maximum(leverage, information * spread))
    error = POINTS * share * np.bincount(row, np.abs(effect) + spread / 4)
    # With no anchor, the zero is a mean that is weighted by games.
    off_centre = ((full.ratings - scale.origin) @ posterior.attendance)[games]
    group = scale.group[player]
    recentred = np.bincount(row, off_centre) / np.bincount(scale.group, scale.played)[group]
    # A first-order figure falls short by up to the share, so it is raised by half of that.
    points = POINTS * np.bincount(row, effect) * (1 + share / 2) - recentred * (
        group + (posterior.anchor is None) > 0
    )
    is_close = (share < _MOST_LEVERAGE) & (error <= np.maximum(_POINTS, _SHARE * np.abs(points)))
    return np.where(is_close, points, np.nan)


def _leverages(full: Estimate) -> tuple[Floats, Floats]:
    """By distinct game, at most: the information that it gives a side, and its share of all."""
    posterior, games, sides = full.posterior, full.posterior.games, full.posterior.games.sides
    information = games.weight * np.where(sides.sizes == 2, 0.25, np.log(sides.sizes))
    variances = posterior.design.variances(full.optimum.hessian.conditional_variances())
    loosest = np.maximum.reduceat(variances[posterior.tally.contestant], sides.offsets[:-1])
    # Without it, the virtual draws are spread anew, and a version may have no game left.
    played = full.scale.played[posterior.owner]
    if walk := posterior.walk:
        own = np.bincount(games.player, full.counts[games.game], len(played))
        played = np.where(walk.versioned[walk.owner], own, played)
    fewest = np.minimum.reduceat(played[games.player], games.offsets[:-1])
    return information, np.maximum(information * loosest, max(full.prior, 1) / fewest)
