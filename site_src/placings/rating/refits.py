"""Many refits under other game weights, solved a block at a time from the full fit.

The steps are limited-memory BFGS (Nocedal 1980), preconditioned by the full fit's curvature. A
refit that single precision cannot settle is tried in double, and then handed to Newton.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from placings.arrays import Bools, Floats, Ints
from placings.rating.fit import Fit, Objective, maximise
from placings.rating.results import POINTS
from placings.rating.scale import scale_of
from placings.rating.slopes import Slopes
from placings.rating.threads import in_parallel

# Leaving games out can leave a player unbeaten or unseen, so a refit needs some prior.
LEAST_PRIOR = 0.01

_MOST_STEPS = 60
_REMEMBERED_STEPS = 6
_LONGEST_STEP = 2.0
_BLOCK_CELLS = 2_000_000
_NARROWEST_BLOCK, _WIDEST_BLOCK = 16, 250


class Refitter:
    def __init__(self, fit: Fit) -> None:
        self.fit, self.model = fit, fit.model
        self.prior = max(fit.prior, LEAST_PRIOR)
        self._real = self.model.real.astype(np.float32)
        self._prior_rows = self.prior * self.model.prior_coefficients(fit.counts)[:, None]
        self._single = _Solver(fit, np.float32, self.prior)

    @cached_property
    def _double(self) -> "_Solver":
        return _Solver(self.fit, np.float64, self.prior)

    def in_blocks(self, solve: Callable[[range], Floats], refits: int, label: str) -> Floats:
        """Join the columns that `solve` gives for each block of refits."""
        width = _BLOCK_CELLS // self._real.shape[0]
        width = min(max(width // 8 * 8, _NARROWEST_BLOCK), _WIDEST_BLOCK)
        blocks = [range(start, min(start + width, refits)) for start in range(0, refits, width)]
        return np.hstack(in_parallel(solve, blocks, label))

    def solve(self, counts: Floats, points: float, own_prior: bool = False) -> Floats:
        """(parameters, refits) to within `points`, for `counts` of (distinct games, refits).

        The prior is the full data's, unless `own_prior`. No scale is applied.
        """
        prior_rows = self._prior_rows
        if own_prior:
            prior_rows = self.prior * self.model.prior_coefficients(counts)
        coefficients = self._real @ counts.astype(np.float32, copy=False)
        coefficients += prior_rows.astype(np.float32)
        moves, settled = self._single.solve(coefficients, points / POINTS)
        parameters = self.fit.peak.parameters[:, None] + moves
        if len(again := np.flatnonzero(~settled)):
            prior_rows = prior_rows[:, again] if own_prior else prior_rows
            exact = self.model.real @ counts[:, again] + prior_rows

            def groups(refit: int) -> Ints:
                linking = counts[:, again[refit]] if own_prior else self.fit.counts
                return scale_of(self.model, linking).group

            parameters[:, again] = self._solve_carefully(exact, points, groups)
        return parameters

    def _solve_carefully(
        self, coefficients: Floats, points: float, groups: Callable[[int], Ints]
    ) -> Floats:
        moves, settled = self._double.solve(coefficients, points / POINTS)
        start = self.fit.peak.parameters
        parameters = start[:, None] + moves
        for refit in np.flatnonzero(~settled).tolist():
            objective = Objective(self.model, coefficients[:, refit], self.prior, groups(refit))
            parameters[:, refit] = maximise(objective, start).parameters
        return parameters


class _Solver:
    def __init__(self, fit: Fit, dtype: Any, prior: float) -> None:
        self.slopes, self.players, self.shrinkage = Slopes(fit, dtype), fit.model.players, prior
        self.inverse = fit.peak.inverse.astype(dtype)
        self.variance = 1 / fit.peak.diagonal[: self.players, None].astype(dtype)
        model = fit.model
        rows = model.real @ fit.counts + prior * model.prior_coefficients(fit.counts)
        rows = rows[:, None].astype(dtype)
        _, expected = self.slopes.at(np.zeros((len(self.inverse), 1), dtype), rows, prior)
        self.evidence = _evidence(expected, self.slopes.chances(rows))

    @np.errstate(all="ignore")
    def solve(self, coefficients: Floats, tolerance: float) -> tuple[Floats, Bools]:
        """The moves from the full fit, and which refits settled."""
        refits = coefficients.shape[1]
        result = np.zeros((len(self.inverse), refits), coefficients.dtype)
        settled, live = np.zeros(refits, bool), np.arange(refits)
        chances, moves = self.slopes.chances(coefficients), result.copy()
        memory: list[tuple[Floats, Floats, Floats]] = []
        last: tuple[Floats, Floats] | None = None
        for _ in range(_MOST_STEPS):
            gradient, expected = self.slopes.at(moves, coefficients, self.shrinkage)
            if last:
                bend = last[1] - gradient
                curving = _dot(last[0], bend)
                remembered = (last[0], bend, np.where(curving > 0, 1 / curving, 0))
                memory = [*memory[1 - _REMEMBERED_STEPS :], remembered]
            step = self._step(gradient, _evidence(expected, chances), memory)
            length = np.ptp(step, axis=0)
            step *= np.minimum(1, _LONGEST_STEP / length)
            moves += step

            done = (length < tolerance / 4) & ~settled[live]
            result[:, live[done]], settled[live[done]] = moves[:, done], True
            last = step, gradient
            going = ~settled[live] & np.isfinite(length)
            if not going.any():
                break
            if going.mean() < 0.6:
                live, coefficients, chances, moves = (
                    array.compress(going, axis=-1) for array in (live, coefficients, chances, moves)
                )
                last = step.compress(going, axis=1), gradient.compress(going, axis=1)
                memory = [tuple(a.compress(going, axis=-1) for a in entry) for entry in memory]  # type: ignore[misc]
        return result, settled

    def _step(
        self, gradient: Floats, evidence: Floats, memory: list[tuple[Floats, Floats, Floats]]
    ) -> Floats:
        residual, amounts = gradient.copy(), []
        for moved, bend, scale in reversed(memory):
            amounts.append(scale * _dot(moved, residual))
            residual -= amounts[-1] * bend
        step: Floats = self.inverse @ residual
        # A player with a short record can be far less pinned down in a refit than in the full fit.
        looseness = np.clip(self.evidence / evidence - 1, -0.4, 1e4)
        step[: self.players] += looseness * self.variance * residual[: self.players]
        for (moved, bend, scale), amount in zip(memory, reversed(amounts), strict=True):
            step += (amount - scale * _dot(bend, step)) * moved
        return step


def _evidence(expected: Floats, chances: Floats) -> Floats:
    """A binomial variance that rises and falls with a player's own curvature."""
    return np.maximum(expected * (1 - expected / np.maximum(chances, 1e-9)), 1e-9)


def _dot(a: Floats, b: Floats) -> Floats:
    by_column: Floats = np.einsum("ij,ij->j", a, b)
    return by_column
