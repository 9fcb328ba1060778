"""The chance that a tied group, in any order, finishes ahead of everyone below it.

With r the members' strengths over the total strength below, the chance is the integral over
t > 0 of exp(-t) × Π (1 - exp(-t r)). In log t that is smooth and single-peaked, so the trapezoid
rule converges geometrically (Trefethen and Weideman 2014, SIAM Review 56(3)).
"""

from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt

import numpy as np

from placings.arrays import Floats

# Past this a member is certain to be ahead or behind, and exp() would only overflow.
_LARGEST_LOG_RATIO = 200.0


@dataclass(frozen=True, eq=False)
class TieIntegrals:
    """Ties of one size. Derivatives are by the members' log ratios."""

    log_chance: Floats  # (ties,)
    mass: Floats  # (nodes, ties): each node's share of the integral
    exposure: Floats  # (nodes, members, ties): t r

    @cached_property
    def _node_slopes(self) -> Floats:
        return self.exposure * np.exp(-self.exposure) / -np.expm1(-self.exposure)

    @cached_property
    def slopes(self) -> Floats:
        """(members, ties)."""
        slopes: Floats = np.einsum("kt,kit->it", self.mass, self._node_slopes)
        return slopes

    def second_derivatives(self) -> Floats:
        """(ties, members, members)."""
        slopes = self._node_slopes
        spread = ((slopes - self.slopes) * np.sqrt(self.mass)[:, None]).transpose(2, 1, 0)
        second: Floats = spread @ spread.transpose(0, 2, 1)
        member = np.arange(slopes.shape[1])
        own = slopes * (1 - self.exposure - slopes)
        second[:, member, member] += np.einsum("kt,kit->ti", self.mass, own)
        return second


def integrate(log_ratios: Floats) -> TieIntegrals:
    """`log_ratios` is (members, ties)."""
    log_ratios = np.clip(log_ratios, -_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO)
    log_t, step = _nodes(log_ratios)
    exposure = np.exp(log_t[:, None, None] + log_ratios)
    log_height = np.log(-np.expm1(-exposure)).sum(axis=1) + (log_t - np.exp(log_t))[:, None]
    peak = log_height.max(axis=0)
    height = np.exp(log_height - peak)
    total = height.sum(axis=0)
    return TieIntegrals(peak + np.log(total * step), height / total, exposure)


def moved_slopes(integrals: TieIntegrals, factor: Floats) -> Floats:
    """`slopes` once each ratio is multiplied by `factor`: (members, ties, columns)."""
    dtype = factor.dtype
    total, weighted = np.zeros(factor.shape[1:], dtype), np.zeros_like(factor)
    for mass, exposure in zip(integrals.mass, integrals.exposure, strict=True):
        moved = factor * -exposure.astype(dtype)[:, :, None]
        behind = np.expm1(moved)
        height = (behind * (1 / np.expm1(-exposure)).astype(dtype)[:, :, None]).prod(axis=0)
        height *= mass.astype(dtype)[:, None]
        total += height
        weighted += moved * (1 + behind) / behind * height
    return weighted / total


def _nodes(log_ratios: Floats) -> tuple[Floats, float]:
    """Points in log t that hold all but about 1e-7 of every tie's integral."""
    shape = len(log_ratios) + 1
    step = min(0.4, 0.85 / sqrt(shape))
    # Below t = 1/r a member's factor falls like t, so the left tail is short unless r is large.
    lowest = max(-17.0, -(17 + float(np.maximum(log_ratios, 0).sum(axis=0).max())) / shape)
    lowest = min(lowest, -min(17.0, 17 / shape + float(np.median(log_ratios, axis=0).max())))
    highest = log(shape + 6 * sqrt(shape) + 12)
    return np.arange(highest, lowest - step, -step), step
