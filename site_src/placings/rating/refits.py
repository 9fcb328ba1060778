"""Many refits under other game weights, solved a block at a time from the full fit."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from placings.arrays import Floats
from placings.rating.fit import Fit, Objective, maximise
from placings.rating.quasi_newton import QuasiNewton, last_step, single_precision_noise
from placings.rating.results import POINTS
from placings.rating.scale import scale_of
from placings.rating.threads import in_parallel

# Leaving games out can leave a player unbeaten or unseen, so a refit needs some prior.
LEAST_PRIOR = 0.01

_GUESS_POINTS, _GUESS_STEPS = 0.03, 25
_BLOCK_CELLS = 2_000_000
_NARROWEST_BLOCK, _WIDEST_BLOCK = 32, 250


class Refitter:
    """A refit that single precision cannot settle is tried in double, then handed to Newton."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self.model = fit, fit.model
        self.prior = max(fit.prior, LEAST_PRIOR)
        self._real = self.model.real.astype(np.float32)
        self._prior_rows = self.prior * self.model.prior_coefficients(fit.counts)[:, None]
        self._full_rows = self.model.real @ fit.counts[:, None] + self._prior_rows

    @cached_property
    def _single(self) -> QuasiNewton:
        return QuasiNewton(self.fit, self._full_rows.astype(np.float32), self.prior)

    @cached_property
    def _double(self) -> QuasiNewton:
        return QuasiNewton(self.fit, self._full_rows, self.prior)

    def in_blocks(self, solve: Callable[[range], Floats], refits: int, label: str) -> Floats:
        """Join the columns that `solve` gives for each block of refits."""
        width = _BLOCK_CELLS // self._real.shape[0]
        width = min(max(width // 8 * 8, _NARROWEST_BLOCK), _WIDEST_BLOCK)
        blocks = [range(start, min(start + width, refits)) for start in range(0, refits, width)]
        return np.hstack(in_parallel(solve, blocks, label))

    def guess(self, counts: Floats) -> Floats:
        """(parameters, refits): good starts for Newton, for any part of the games."""
        rows = self._real @ counts.astype(np.float32)
        rows += self.prior * self.model.prior_coefficients(counts.astype(np.float32))
        # Scaling the likelihood leaves its peak alone, and keeps the preconditioner apt.
        rows *= self.fit.counts.sum() / counts.sum(axis=0)
        moves, _ = self._single.solve(rows, _GUESS_POINTS / POINTS, _GUESS_STEPS)
        return self.fit.peak.parameters[:, None] + moves

    def solve(self, counts: Floats, points: float, own_prior: bool = False) -> Floats:
        """(parameters, refits) to within `points`, for `counts` of (distinct games, refits).

        The prior is the full data's, unless `own_prior`. No scale is applied.
        """
        start, prior_rows = self.fit.peak.parameters, self._prior_rows
        if own_prior:
            prior_rows = self.prior * self.model.prior_coefficients(counts)
        shortest = last_step(self.fit, points / POINTS, self.prior)
        parameters, again = np.empty((len(start), counts.shape[1])), np.arange(counts.shape[1])
        if shortest > single_precision_noise(self.fit):
            rows = self._real @ counts.astype(np.float32, copy=False)
            rows += prior_rows.astype(np.float32)
            moves, settled = self._single.solve(rows, shortest)
            parameters, again = start[:, None] + moves, again[~settled]
        if len(again) == 0:
            return parameters

        prior_rows = prior_rows[:, again] if own_prior else prior_rows
        rows = self.model.real @ counts[:, again] + prior_rows
        moves, settled = self._double.solve(rows, shortest)
        parameters[:, again] = start[:, None] + moves
        for refit, own_rows in zip(again[~settled], rows.T[~settled], strict=True):
            scale = scale_of(self.model, counts[:, refit]) if own_prior else self.fit.scale
            objective = Objective(self.model, own_rows, self.prior, scale.group)
            parameters[:, refit] = maximise(objective, start).parameters
        return parameters
