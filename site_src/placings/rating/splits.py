"""Each player's rating at each value of an attribute: its strength plus a shrunk deviation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from placings.rating.data import Results
from placings.rating.design import PLAYERS, Block, deviation_block
from placings.rating.forecast import POINTS
from placings.rating.posterior import Posterior
from placings.rating.shrinkage import Penalty, shrunk
from placings.rating.solvers.linalg import Readout
from placings.rating.solvers.newton import Estimate, Objective
from placings.rating.uncertainty import Ranges, ranges
from placings.support.arrays import Floats, Ints, distinct_rows
from placings.support.sparse import incidence

_DEVIATIONS = "deviations"
_USUAL_SPREAD = 150  # points, between a player's ratings


class SplitRatings(NamedTuple):
    """A cell for each player and each code that it has had, by player and then by code."""

    player: Ints
    code: Ints
    games: Ints
    ratings: Ranges


def split_ratings(
    results: Results, blocks: Sequence[Block], codes: Ints, overall: Estimate
) -> SplitRatings:
    """On the scale of `overall`, where a player is the mean of its cells, weighted by games."""
    example, cell = distinct_rows(np.column_stack([results.player, codes]))
    player, cells, scale = results.player[example], len(example), overall.scale
    games = np.bincount(cell[distinct_rows(np.column_stack([cell, results.game]))[0]])

    results = replace(results, levels=np.column_stack([results.levels, cell + 1]))
    deviations = deviation_block(_DEVIATIONS, cells)
    posterior = Posterior(results, [*blocks, deviations], None, 0)
    design, counts, prior = posterior.design, posterior.counts, overall.prior or 1.0
    coefficients = posterior.coefficients(counts, posterior.virtual_draws(counts, prior))
    start = np.zeros(design.parameters)
    start[design.span[PLAYERS]] = overall.optimum.parameters[design.span[PLAYERS]]
    objective = Objective(posterior, coefficients, prior, scale.group)
    optimum = shrunk(
        objective, _DEVIATIONS, [Penalty(deviations.penalty_root, _USUAL_SPREAD)], start
    ).optimum

    share: Floats = games / np.bincount(player, games)[player]
    zero = scale.readout.zero @ incidence(player, np.arange(cells), (results.players, cells), share)
    strengths = design.readouts[PLAYERS][player] + design.readouts[_DEVIATIONS]
    readout = Readout(strengths, zero, scale.group[player])
    ratings = scale.origin[player] + POINTS * (readout @ optimum.parameters)
    errors = POINTS * np.sqrt(optimum.hessian.inverse.variances(readout))
    return SplitRatings(player, codes[example], games, ranges(ratings, errors))
