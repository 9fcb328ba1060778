"""Each player's rating at each value of an attribute: its strength plus a shrunk deviation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from placings.rating.design import PLAYERS, Block, deviation_block
from placings.rating.forecast import POINTS
from placings.rating.linalg.curvature import Readout, SumOfSquares
from placings.rating.posterior import Posterior
from placings.rating.results import Results
from placings.rating.shrinkage import Penalty, Quadratic, shrunk
from placings.rating.solvers.newton import Estimate, Objective, Optimum
from placings.rating.uncertainty import Ranges, Widening, ranges
from placings.support.arrays import Floats, Ints, distinct_rows
from placings.support.sparse import incidence

_DEVIATIONS = "deviations"
_USUAL_SPREAD = 150, 2  # points between a player's ratings, and their weight
_ROUNDS = 2


class SplitRatings(NamedTuple):
    """A cell for each player and each code that it has had, by player and then by code."""

    player: Ints
    code: Ints
    games: Ints
    ratings: Ranges


def split_ratings(
    results: Results, blocks: Sequence[Block], codes: Ints, overall: Estimate, widening: Widening
) -> SplitRatings:
    """A rating for each player at each of the seats' `codes`.

    They are on the scale of `overall`, where a player is the mean of its cells, weighted by games.
    """
    example, cell = distinct_rows(np.column_stack([results.player, codes]))
    player, cells, scale = results.player[example], len(example), overall.scale
    games = np.bincount(cell[distinct_rows(np.column_stack([cell, results.game])).example])

    results = replace(results, levels=np.column_stack([results.levels, cell + 1]))
    deviations = deviation_block(_DEVIATIONS, cells)
    posterior = Posterior(results, [*blocks, deviations], None, 0, overall.posterior.walk)
    design, counts, prior = posterior.design, posterior.counts, overall.prior or 1.0
    coefficients = posterior.coefficients(counts, posterior.virtual_draws(counts, prior))
    start = np.zeros(design.parameters)
    start[design.span[PLAYERS]] = overall.optimum.parameters[design.span[PLAYERS]]
    optimum = _shrunk(Objective.of(posterior, coefficients, prior, scale), start)

    share: Floats = games / np.bincount(player, games)[player]
    zero = scale.readout.zero.copy()
    zero.resize((zero.shape[0], design.parameters))
    weights = share * scale.weights[player]
    by_group = incidence(scale.group[player], np.arange(cells), (zero.shape[0], cells), weights)
    zero += by_group @ design.readouts[_DEVIATIONS]
    strengths = design.readouts[PLAYERS][player] + design.readouts[_DEVIATIONS]
    readout = Readout(strengths, zero, scale.group[player])
    ratings = scale.origin[player] + POINTS * (readout @ optimum.parameters)
    errors = POINTS * np.sqrt(optimum.hessian.inverse.variances(readout))
    return SplitRatings(
        player, codes[example], games, ranges(ratings, errors, widening=widening.take(player))
    )


def _shrunk(objective: Objective, start: Floats) -> Optimum:
    """The fit in which the deviations, the last block, have their likeliest spread."""
    posterior, *_ = objective
    *blocks, deviations = posterior.design.blocks
    penalty = Penalty(SumOfSquares(posterior.design.readouts[_DEVIATIONS]), *_USUAL_SPREAD)

    def weighted(weight: float) -> Objective:
        root = deviations.penalty_root * weight**0.5
        reweighted = [*blocks, deviations._replace(penalty_root=root, scales=False)]
        return objective._replace(posterior=posterior.with_penalties(reweighted))

    rest, found = weighted(0), None
    optimum = weighted((POINTS / penalty.usual_spread) ** 2).maximise(start)
    for _ in range(_ROUNDS):
        matrix, gradient, information = rest.expansion(optimum)
        pull = matrix @ optimum.parameters + gradient
        found = shrunk(Quadratic(matrix, pull, objective.group, information), [penalty], found)
        optimum = weighted(found.weights[0]).maximise(found.mode)
    return optimum
