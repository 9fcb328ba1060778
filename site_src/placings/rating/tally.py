"""The distinct games, in an order that the order of lines and seats cannot affect."""

from dataclasses import dataclass, replace

import numpy as np

from placings.arrays import Ints, distinct_ragged_rows, distinct_rows, sorted_within, spans
from placings.rating.design import Design, design_of
from placings.rating.results import Results


@dataclass(frozen=True, eq=False)
class Tally:
    """Seats sort by place, forfeit, values and player; games by size, seats and weight."""

    design: Design
    games: Results
    unit: Ints  # of each seat in `games`
    count: Ints  # how often each of `games` occurs
    which: Ints  # for each game of the input, its index in `games`
    input_unit: Ints  # of each seat of the input


def tally_of(results: Results) -> Tally:
    design, input_unit = design_of(results)
    seats = (results.place * 2 + results.forfeited) * design.units + input_unit
    seats = sorted_within(seats, results.offsets)
    example, which = distinct_ragged_rows(seats, results.offsets)
    if (results.weight != 1).any():
        weights = np.unique(results.weight, return_inverse=True)[1]
        example, which = distinct_rows(np.column_stack([which, weights]))

    finish, unit = np.divmod(
        seats[spans(results.offsets[example], results.sizes[example])], design.units
    )
    games = replace(
        results.take(example),
        player=design.player[unit],
        values=design.values[unit],
        place=finish // 2,
        forfeited=finish % 2 == 1,
    )
    return Tally(design, games, unit, np.bincount(which), which, input_unit)
