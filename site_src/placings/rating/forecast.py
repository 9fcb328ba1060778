"""Chances from ratings, on the scale where a gap of 400 points is odds of ten to one."""

from math import log, pi

import numpy as np

from placings.support.arrays import Floats, Ints, row_of_entry

POINTS = 400 / log(10)  # rating points in one unit of log-strength


def win_chance(gap: Floats | float) -> Floats:
    """That a seat finishes above one that is rated `gap` points lower."""
    chance: Floats = (1 + np.tanh(gap / (2 * POINTS))) / 2
    return chance


def damping(variance: Floats | float) -> Floats:
    """The mean of σ(gap) is about σ(damping × the gap's mean): MacKay (1992), Neural Comp. 4(5)."""
    factor: Floats = 1 / np.sqrt(1 + pi / 8 * variance)
    return factor


def first_place_chances(ratings: Floats, offsets: Ints) -> Floats:
    """For each seat. Game `g` has the seats `offsets[g]:offsets[g + 1]`."""
    game = row_of_entry(offsets)
    strength = np.exp((ratings - np.maximum.reduceat(ratings, offsets[:-1])[game]) / POINTS)
    chances: Floats = strength / np.bincount(game, strength)[game]
    return chances
