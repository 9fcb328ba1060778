"""The chance that a tied group, in any order, finishes ahead of everyone below it.

With r the members' strengths over the total strength below, the chance is the integral over
t > 0 of exp(-t) × Π (1 - exp(-t r)). In log t that is smooth and single-peaked, so the trapezoid
rule converges geometrically (Trefethen and Weideman 2014, SIAM Review 56(3)).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from math import log, pi, sqrt
from typing import Any, NamedTuple

import numpy as np

from placings.rating.likelihood.terms import TieBatch
from placings.support.arrays import Floats, Ints

# Past this a member is certain to be ahead or behind, and exp() would only overflow.
_LARGEST_LOG_RATIO = 200.0
_TAIL = 17.0
_CELLS_AT_ONCE = 50_000

# The rest are for refits, which need only the slopes, and take the quickest rule that is accurate.
Rule = Callable[[Floats, slice], Floats]  # from a run of ties' ratios to their slopes
_ERRORS_MOVED = 2  # how far a refit is taken to be from the full fit, in standard errors
_PEAKED_FROM = 40  # members
_PEAK_STEPS, _NEAR_PEAK = 30, 0.1
# Multiplied out, the integral has a term for each subset, and they cancel down to the chance.
_MOST_MULTIPLIED_OUT, _LEAST_LOG_CHANCE = 6, -22.0


@dataclass(frozen=True, eq=False)
class TieIntegrals:
    """Ties of one size. Derivatives are by the members' log ratios."""

    log_ratios: Floats  # (members, ties)
    log_t: Floats  # (nodes,)
    mass: Floats  # (nodes, ties): each node's share of the integral
    log_chance: Floats  # (ties,)
    slopes: Floats  # (members, ties)

    def second_derivatives(self) -> Floats:
        """(ties, members, members)."""
        members, ties = self.slopes.shape
        second, diagonal = np.empty((ties, members, members)), np.arange(members)
        for part in in_parts(ties, members * len(self.log_t)):
            exposure = np.exp(self.log_t)[:, None, None] * np.exp(self.log_ratios[:, part])
            _, slopes = factors(exposure)
            mass = self.mass[:, part]
            spread = (slopes - self.slopes[:, part]) * np.sqrt(mass)[:, None]
            spread = np.ascontiguousarray(spread.transpose(2, 1, 0))
            second[part] = spread @ spread.transpose(0, 2, 1)
            second[part, diagonal, diagonal] += np.einsum(
                "kt,kit->ti", mass, slopes * (1 - exposure - slopes)
            )
        return second


def integrate(log_ratios: Floats) -> TieIntegrals:
    """The chances of ties of one size, and their slopes. `log_ratios` is (members, ties)."""
    log_ratios = np.clip(log_ratios, -_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO)
    members, ties = log_ratios.shape
    log_t, _ = grid(log_ratios, _TAIL)
    step = log_t[0] - log_t[1]
    mass, log_chance = np.empty((len(log_t), ties)), np.empty(ties)
    slopes = np.empty_like(log_ratios)
    for part in in_parts(ties, members * len(log_t)):
        ahead, node_slopes = factors(np.exp(log_t)[:, None, None] * np.exp(log_ratios[:, part]))
        log_height = np.log(ahead).sum(axis=1) + (log_t - np.exp(log_t))[:, None]
        peak = log_height.max(axis=0)
        height = np.exp(log_height - peak)
        total = height.sum(axis=0)
        mass[:, part], log_chance[part] = height / total, peak + np.log(total * step)
        slopes[:, part] = np.einsum("kt,kit->it", mass[:, part], node_slopes)
    return TieIntegrals(log_ratios, log_t, mass, log_chance, slopes)


def factors(exposure: Floats) -> tuple[Floats, Floats]:
    """1 - exp(-x), and the slope of its log by log x. Through tanh, which numpy vectorises."""
    half = exposure * 0.5
    tanh = np.tanh(half)
    slopes = half / tanh
    slopes -= half
    tanh /= np.multiply(np.add(tanh, 1, out=half), 0.5, out=half)
    return tanh, slopes


def in_parts(ties: int, cells_each: int) -> list[slice]:
    """Runs of ties whose working arrays stay in the processor's cache."""
    step = max(1, _CELLS_AT_ONCE // cells_each)
    return [slice(start, start + step) for start in range(0, ties, step)]


def grid(log_ratios: Floats, tail: float) -> tuple[Floats, Ints]:
    """Evenly falling points in log t, and how many of them each tie needs.

    The error of the spacing, and what lies beyond either end, are each about exp(-tail).
    """
    shape = len(log_ratios) + 1
    step = pi * sqrt(2 / (shape * tail)) / (1 + tail / shape / 10)
    highest = log(shape + sqrt(2 * tail * shape) + tail / 2)
    # Towards 0 the integrand falls like t, and like t again for each member with t r below 1.
    weakest_first = np.sort(np.maximum(log_ratios + 0.5, 0), axis=0).cumsum(axis=0)
    reach = ((tail + weakest_first) / np.arange(2, shape + 1)[:, None]).min(axis=0)
    nodes = np.ceil((highest + np.minimum(reach, tail)) / step).astype(np.int64) + 1
    return highest - step * np.arange(nodes.max()), nodes


class MovedTies(NamedTuple):
    """Some ties, with the rule that gives their slopes in refits."""

    batch: TieBatch
    ratios: Floats  # (members, ties, 1) at the full fit
    rule: Rule

    def slopes(self, factor: Floats, totals: Floats) -> Floats:
        """(members, ties, refits), given how far the strengths and the sets' totals have moved."""
        members, below = self.batch.members.T, self.batch.below
        slopes = np.empty((*members.shape, factor.shape[1]), factor.dtype)
        for part in in_parts(len(below), 2 * len(members) * factor.shape[1]):
            ratios = self.ratios[:, part] * factor[members[:, part]] / totals[below[part]]
            slopes[:, part] = self.rule(ratios, part)
        return slopes


class _MultipliedOut:
    """Exactly: the chance is the sum, over the subsets of members, of ±1 / (1 + their ratios)."""

    def __init__(self, members: int) -> None:
        self._subsets = np.array(list(product([0.0, 1.0], repeat=members)))
        self._signs = 1 - 2 * (self._subsets.sum(axis=1) % 2)

    def __call__(self, ratios: Floats, part: slice) -> Floats:
        flat = ratios.reshape(len(ratios), -1).astype(float)
        terms = self._subsets @ flat
        terms += 1
        np.reciprocal(terms, out=terms)
        flat /= self._signs @ terms
        flat *= (self._subsets.T * -self._signs) @ np.square(terms, out=terms)
        return flat.reshape(ratios.shape)


class _OnAGrid:
    """Works out ties' integrals by the trapezoid rule, as in `integrate`."""

    def __init__(self, log_t: Floats, nodes: Ints, log_chance: Floats, members: int) -> None:
        self._t, self._nodes = np.exp(log_t).tolist(), nodes
        # A node's weight is shared among the members, to keep their product near 1.
        log_weight = (log_t - np.exp(log_t))[:, None, None] - log_chance[:, None]
        self._root_weight = np.exp(log_weight / members)

    def __call__(self, ratios: Floats, part: slice) -> Floats:
        total, weighted = np.zeros_like(ratios[0]), np.zeros_like(ratios)
        for node in range(self._nodes[part].max()):
            ahead, node_slopes = factors(ratios * self._t[node])
            ahead *= self._root_weight[node, part].astype(ratios.dtype)
            height = ahead.prod(axis=0)
            total += height
            node_slopes *= height
            weighted += node_slopes
        slopes: Floats = weighted / total
        return slopes


class _AtThePeak:
    """Works out a large tie's integral, a narrow peak, by Laplace's method to second order."""

    def __init__(self, peaks: Floats) -> None:
        self._peaks = peaks  # (ties, 1) in t, at the full fit

    def __call__(self, ratios: Floats, part: slice) -> Floats:
        # At the peak, t is 1 plus the sum of the slopes.
        t = self._peaks[part]
        for _ in range(_PEAK_STEPS):
            exposure = ratios * t
            slopes = _slopes(exposure)
            rest = 1 - exposure - slopes
            first = slopes * rest
            bend = t - first.sum(axis=0)
            shift = (1 + slopes.sum(axis=0) - t) / bend
            if np.abs(shift).max() < _NEAR_PEAK:
                break
            t = t * np.exp(np.clip(shift, -1, 1))
        second = first * (rest - slopes) - slopes * exposure
        shift += (second.sum(axis=0) - t) / (2 * bend) * (1 / bend + shift**2)  # to the mean
        found: Floats = slopes + first * shift + second * ((1 / bend + shift**2) / 2)
        return found


def _slopes(exposure: Floats) -> Floats:
    half = exposure * 0.5
    slopes: Floats = half / np.tanh(half) - half
    return slopes


def moved_ties(
    batch: TieBatch, integrals: TieIntegrals, errors: Floats, dtype: Any, tail: float
) -> Iterator[MovedTies]:
    """Divide a batch of ties among the rules.

    `errors` says how far each tie's log ratios tend to move; exp(-tail) is the error allowed.
    """
    size, ratios = batch.members.shape[1], np.exp(integrals.log_ratios).astype(dtype)
    if size >= _PEAKED_FROM:
        peaks = (1 + integrals.slopes.sum(axis=0))[:, None].astype(dtype)
        yield MovedTies(batch, ratios[:, :, None], _AtThePeak(peaks))
        return
    least_log_chance = integrals.log_chance - size * _ERRORS_MOVED * errors
    exact = (least_log_chance > _LEAST_LOG_CHANCE) & (size <= _MOST_MULTIPLIED_OUT)
    if exact.any():
        ties = np.flatnonzero(exact)
        yield MovedTies(batch.take(ties), ratios[:, ties, None], _MultipliedOut(size))
    if not exact.all():
        ties = np.flatnonzero(~exact)
        log_t, nodes = grid(integrals.log_ratios[:, ties] + _ERRORS_MOVED * errors[ties], tail)
        ties = ties[np.argsort(nodes, kind="stable")]
        rule = _OnAGrid(log_t, np.sort(nodes), integrals.log_chance[ties], size)
        yield MovedTies(batch.take(ties), ratios[:, ties, None], rule)
