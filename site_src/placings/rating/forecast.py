"""Chances from strengths, on the scale where a gap of 400 points is odds of ten to one."""

from collections.abc import Callable
from math import log, pi
from typing import NamedTuple

import numpy as np

from placings.support.arrays import Floats, Ints, pairs_within, row_of_entry

POINTS = 400 / log(10)  # rating points in one unit of log-strength
Z95 = 1.96  # standard errors on each side of a 95% range

LogOdds = Callable[[Ints, Ints], Floats]  # that each first side finishes above the second


def tenths(points: Floats) -> Floats:
    """Round to one decimal, as ratings are published. Equals stay equal, and none is -0."""
    return np.round(np.round(points, 6), 1) + 0.0


def win_chance(gap: Floats | float) -> Floats:
    """The chance that a seat finishes above one that is rated `gap` points lower."""
    chance: Floats = 1 / (1 + np.exp(np.minimum(-gap / POINTS, 600)))
    return chance


def damping(variance: Floats | float) -> Floats:
    """The mean of σ(gap) is about σ(damping × the gap's mean): MacKay (1992), Neural Comp. 4(5)."""
    factor: Floats = 1 / np.sqrt(1 + pi / 8 * variance)
    return factor


class Beliefs(NamedTuple):
    """What is known of some sides' log-strengths, each apart from the others."""

    mean: Floats
    variance: Floats

    def take(self, sides: Ints | tuple[Ints, Ints]) -> "Beliefs":
        return Beliefs(self.mean[sides], self.variance[sides])

    def log_odds(self, first: Ints, second: Ints) -> Floats:
        """The log-odds that each first side finishes above the second."""
        gap: Floats = self.mean[first] - self.mean[second]
        return gap * damping(self.variance[first] + self.variance[second])


def first_place_chances(log_odds: LogOdds, offsets: Ints) -> Floats:
    """Each side's chance. Game `g` has the sides `offsets[g]:offsets[g + 1]`."""
    (first, second), game = pairs_within(offsets), row_of_entry(offsets)
    odds = np.exp(np.clip(log_odds(first, second), -600, 600))
    against = np.bincount(first, 1 / odds, len(game)) + np.bincount(second, odds, len(game))
    shares: Floats = 1 / (1 + against)
    return shares / np.bincount(game, shares)[game]
