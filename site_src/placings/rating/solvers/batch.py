"""Many refits under other counts of the games, solved a batch at a time from the full fit.

The method is limited-memory BFGS (Nocedal 1980), preconditioned by the full fit's Hessian. Arrays
have a column for each refit, and parameters are held as moves from the full fit's.
"""

from collections.abc import Callable
from functools import cached_property
from math import log, sqrt
from typing import Any, NamedTuple

import numpy as np

from placings.rating.design import PLAYERS
from placings.rating.forecast import POINTS
from placings.rating.likelihood.evaluate import fold_ties
from placings.rating.likelihood.ties import MovedTies, moved_ties
from placings.rating.linalg.curvature import column_products
from placings.rating.scale import scale_of
from placings.rating.solvers.newton import FOR_VALUES, Estimate, Objective, estimate
from placings.support.arrays import Bools, Floats
from placings.support.parallel import in_parallel

# Leaving games out can leave a player unbeaten or unseen, so a refit needs some prior.
LEAST_PRIOR = 0.01
MOST_STEPS = 400
BATCH_CELLS = 2_000_000  # terms times refits
_NARROWEST_BATCH, _WIDEST_BATCH = 32, 500
_GUESS_POINTS, _GUESS_STEPS = 0.03, 25
_REMEMBERED_STEPS = 6
_LONGEST_STEP = 2.0
_TIE_TOLERANCE = 5e-5
# With a standard error above this, a refit's Hessian can be far from the full fit's.
_FRAGILE_FROM = 0.35


def refits(full: Estimate, counts: Floats, points: float) -> tuple[Floats, Floats | None]:
    """Fit each column of `counts`, which lacks a few of the games, to within `points`.

    Returns (parameters, columns). Walks are refitted one by one, which also gives their
    conditional variances in the same shape. Without a walk those are None.
    """
    near = full.optimum.parameters
    if not full.posterior.walk:
        refitter = Refitter(full)

        def solve(batch: range) -> Floats:
            return refitter.solve(counts[:, batch.start : batch.stop], points, near)

        return refitter.in_batches(solve, counts.shape[1], "Holding games out"), None

    def newton(column: Floats) -> tuple[Floats, Floats]:
        prior = max(full.prior, LEAST_PRIOR)
        last_step = 2 * FOR_VALUES  # their strengths are only used to the nearest point
        fit = estimate(full.posterior, prior, column, near, last_step).optimum
        return fit.parameters, fit.hessian.conditional_variances()

    # A small fit spends its time in Python, where threads only get in each other's way.
    cells = len(full.posterior.terms.members)
    memory = 60 * cells if cells > 30_000 else None
    found = in_parallel(newton, list(counts.T), "Holding games out", memory)
    parameters, variances = map(np.column_stack, zip(*found, strict=True))
    return parameters, variances


class Refitter:
    """Solves in single precision first, then what is left in double, then the rest by Newton."""

    def __init__(self, full: Estimate) -> None:
        self.full, self.posterior = full, full.posterior
        self.prior = max(full.prior, LEAST_PRIOR)

    def in_batches(self, solve: Callable[[range], Floats], refits: int, label: str) -> Floats:
        """Join the columns that `solve` gives for each batch of refits."""
        terms = len(self.full.coefficients)
        width = min(max(BATCH_CELLS // terms // 8 * 8, _NARROWEST_BATCH), _WIDEST_BATCH)
        width = width // 2 if terms > BATCH_CELLS else width
        batches = [range(start, min(start + width, refits)) for start in range(0, refits, width)]
        return np.hstack(in_parallel(solve, batches, label, bytes_each=12 * terms * width))

    def guess(self, counts: Floats) -> Floats:
        """(parameters, refits): good starts for Newton, for any part of the games."""
        counts = counts.astype(np.float32, copy=False)
        weights = self._weights(counts, with_new_prior=True)
        # Scaling the likelihood leaves its optimum alone, and keeps the preconditioner apt.
        weights *= np.float32(self.full.counts.sum()) / counts.sum(axis=0)
        moves, _ = self._single.solve(weights, _GUESS_POINTS / POINTS, None, _GUESS_STEPS)
        return self.full.optimum.parameters[:, None] + moves

    def solve(self, counts: Floats, points: float, near: Floats | None = None) -> Floats:
        """(parameters, refits) to within `points`, for `counts` of (distinct games, refits).

        These are resamples, which keep the full data's prior. With `near`, parameters close to
        them all, they are arenas of their own, each with its own prior.
        """
        full, with_new_prior = self.full.optimum.parameters, near is not None
        shortest = _last_step(self.full, points / POINTS, self.prior)
        start = None if near is None else (near - full)[:, None]
        parameters = np.empty((len(full), counts.shape[1]))
        again = np.arange(counts.shape[1])  # the refits that are not done yet
        # This is about the shortest step that single precision can tell from rounding.
        if shortest > 5e-7 * max(1, _largest_error(self.full) ** 2):
            weights = self._weights(counts.astype(np.float32, copy=False), with_new_prior)
            moves, converged = self._single.solve(weights, shortest, start, MOST_STEPS)
            parameters, again = full[:, None] + moves, again[~converged]
        if len(again) == 0:
            return parameters

        weights = self._weights(counts[:, again].astype(float), with_new_prior)
        moves, converged = self._double.solve(weights, shortest, start, MOST_STEPS)
        parameters[:, again] = full[:, None] + moves
        for refit, coefficients in zip(again[~converged], weights.T[~converged], strict=True):
            scale = (
                scale_of(self.posterior, counts[:, refit]) if with_new_prior else self.full.scale
            )
            objective = Objective.of(self.posterior, coefficients, self.prior, scale)
            parameters[:, refit] = objective.maximise(full).parameters
        return parameters

    def _weights(self, counts: Floats, with_new_prior: bool) -> Floats:
        virtual = (
            self.posterior.virtual_draws(counts, self.prior) if with_new_prior else self._virtual
        )
        return self.posterior.coefficients(counts, virtual)

    @cached_property
    def _virtual(self) -> Floats:
        return self.posterior.virtual_draws(self.full.counts[:, None], self.prior)

    @cached_property
    def _coefficients(self) -> Floats:
        return self.posterior.coefficients(self.full.counts[:, None], self._virtual)

    @cached_property
    def _single(self) -> "_Lbfgs":
        return _Lbfgs(self.full, self._coefficients.astype(np.float32), self.prior)

    @cached_property
    def _double(self) -> "_Lbfgs":
        return _Lbfgs(self.full, self._coefficients, self.prior)


class _Pair(NamedTuple):
    s: Floats  # a step
    y: Floats  # how far the gradient fell over it
    rho: Floats  # 1 / sᵀy


class _Lbfgs:
    """L-BFGS on many refits at once, in the precision of the full fit's `coefficients`."""

    def __init__(self, full: Estimate, coefficients: Floats, prior: float) -> None:
        dtype, hessian = coefficients.dtype.type, full.optimum.hessian
        self._gradients = _Gradients(full, dtype, prior)
        self._precondition = hessian.preconditioner(dtype)
        self._players = full.posterior.design.span[PLAYERS]
        self._player_variance = 1 / hessian.diagonal[self._players, None].astype(dtype)
        self._origin = np.zeros((len(hessian.diagonal), 1), dtype)
        _, expected = self._gradients.at(self._origin, coefficients)
        self._penalty = (
            full.posterior.design.penalty(prior).diagonal()[self._players, None].astype(dtype)
        )
        self._information = self._penalty + _information(
            expected, self._gradients.choices(coefficients)
        )
        self._is_fragile = _largest_error(full) > _FRAGILE_FROM

    @np.errstate(all="ignore")
    def solve(
        self, weights: Floats, shortest: float, start: Floats | None, steps: int
    ) -> tuple[Floats, Bools]:
        """The moves for each column of the terms' `weights`, and which of them converged."""
        refits = weights.shape[1]
        result = np.zeros((len(self._origin), refits), weights.dtype)
        converged, live = np.zeros(refits, bool), np.arange(refits)
        choices = self._gradients.choices(weights) if self._is_fragile else np.zeros((0, refits))
        moves = self._origin if start is None else start.astype(weights.dtype)
        pairs: list[_Pair] = []
        gradient, expected = self._gradients.at(moves, weights)
        for _ in range(steps):
            step = self._step(gradient, expected, choices, pairs)
            length = np.ptp(step, axis=0)
            step *= np.minimum(1, _LONGEST_STEP / length)
            moves = moves + step

            going = ~converged[live] & np.isfinite(length)
            result[:, live[going]] = moves[:, going]
            converged[live] |= length < shortest
            going &= ~converged[live]
            if not going.any():
                break
            if going.mean() < 0.6:  # enough have finished to pay for copying the rest
                live, weights, choices, moves, step, gradient = _kept(
                    going, live, weights, choices, moves, step, gradient
                )
                pairs = [_Pair(*_kept(going, *pair)) for pair in pairs]
            previous = gradient
            gradient, expected = self._gradients.at(moves, weights)
            fall = previous - gradient
            curving = column_products(step, fall)
            pair = _Pair(step, fall, np.where(curving > 0, 1 / curving, 0))
            pairs = [*pairs[1 - _REMEMBERED_STEPS :], pair]
        return result, converged

    def _step(
        self, gradient: Floats, expected: Floats, choices: Floats, pairs: list[_Pair]
    ) -> Floats:
        """The two-loop recursion."""
        residual, alphas = gradient.copy(), []
        for s, y, rho in reversed(pairs):
            alphas.append(rho * column_products(s, residual))
            residual -= alphas[-1] * y
        step = self._precondition(residual)
        if self._is_fragile:
            # A player with a short record can be far less pinned down than in the full fit.
            looseness = np.clip(
                self._information / (self._penalty + _information(expected, choices)) - 1, -0.4, 1e4
            )
            step[self._players] += looseness * self._player_variance * residual[self._players]
        for (s, y, rho), alpha in zip(pairs, reversed(alphas), strict=True):
            step += (alpha - rho * column_products(y, step)) * s
        return step


class _Gradients:
    """Gradients near the full fit. They scale its shares, so no set needs an exponential."""

    def __init__(self, full: Estimate, dtype: type, prior: float) -> None:
        self._design, self._terms = full.posterior.design, full.posterior.terms
        parameters, likelihood, self._hessian = full.optimum
        self._optimum: Floats = parameters[:, None].astype(dtype)
        self._prior = prior
        shares = likelihood.shares()
        self._shares = shares.converted(dtype)
        self._present = shares.converted(dtype, presence=True)
        self._ties: list[MovedTies] = []
        if not likelihood.ties:
            return
        variances = abs(self._design.matrix) @ self._hessian.looseness
        # A record that a refit makes perfect runs on until the prior holds it.
        errors = np.sqrt(variances) * (1 - log(min(1, prior)) / 2)
        set_errors = shares.of(errors)
        tail = -log(_last_step(full, _TIE_TOLERANCE, prior))
        for batch, integrals in likelihood.ties:
            reach = np.maximum(errors[batch.members].max(axis=1), set_errors[batch.below])
            self._ties += moved_ties(batch, integrals, reach, dtype, tail)

    def at(self, moves: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The gradient, and how often each player is expected to be chosen from sets and in ties.

        One column of `moves` serves all refits, which spares most of the first step's work.
        """
        factor = np.exp(self._design.strengths(moves)).astype(moves.dtype, copy=False)
        totals = self._shares.of(factor) if self._ties else factor[:0]
        slopes = ((ties.batch, ties.slopes(factor, totals)) for ties in self._ties)
        chosen, in_ties, sets = fold_ties(self._terms, weights, slopes)
        expected = self._shares.back_over(sets, factor) if moves.any() else self._shares.back(sets)
        expected *= factor
        total = expected + in_ties if self._ties else expected
        gradient = self._design.gradient(chosen - total, self._optimum + moves, self._prior)
        gradient = gradient.astype(moves.dtype, copy=False)
        parts = self._per_player(expected, in_ties)
        self._hessian.remove_slide(gradient, parts.sum(axis=0) if self._ties else parts[0])
        return gradient, parts

    def choices(self, weights: Floats) -> Floats:
        """How often each player would be chosen, were it infinitely strong."""
        ones = (
            (t.batch, np.ones((*t.batch.members.T.shape, 1), weights.dtype)) for t in self._ties
        )
        chosen, _, sets = fold_ties(self._terms, weights, ones)
        in_ties = chosen - weights[: self._terms.contestants]
        return self._per_player(self._present.back(sets), in_ties)

    def _per_player(self, of_sets: Floats, of_ties: Any) -> Floats:
        """(1, players, refits), or 2 with ties."""
        both = np.broadcast_arrays(of_sets, of_ties) if self._ties else [of_sets]
        summed = [self._design.transposed(part)[self._design.span[PLAYERS]] for part in both]
        stacked: Floats = np.stack(summed) if self._ties else summed[0][None]
        return stacked.astype(self._optimum.dtype, copy=False)


def _last_step(full: Estimate, tolerance: float, prior: float) -> float:
    """The length of step at which a refit can stop, and be within `tolerance`.

    Where every gap is well measured, a refit has much the same Hessian as the full fit, and a step
    leaves a small part of itself undone. Elsewhere only the prior may hold a refit, and a short
    step can be far from the end.
    """
    error = _largest_error(full)
    if error <= _FRAGILE_FROM:
        return tolerance * min(4, 0.4 / error)
    return tolerance * 0.3 / error * min(1, prior)


def _largest_error(full: Estimate) -> float:
    return sqrt(full.optimum.hessian.looseness.max())


def _information(expected: Floats, choices: Floats) -> Floats:
    """A binomial variance that rises and falls with a player's entry of the Hessian."""
    variances = expected * (1 - expected / np.maximum(choices, 1e-9))
    information: Floats = np.maximum(variances.sum(axis=0), 1e-9)
    return information


def _kept(refits: Bools, *arrays: Any) -> list[Any]:
    """Each array with only the columns of those `refits`."""
    return [array.compress(refits, axis=-1) for array in arrays]
