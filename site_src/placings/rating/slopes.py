"""The gradient for many game weights at once, near a fit. Arrays have a column for each refit."""

from typing import Any

import numpy as np

from placings.arrays import Floats
from placings.rating.design import Sparse, incidence
from placings.rating.fit import Fit
from placings.rating.ties import moved_slopes

# BLAS multiplies a matrix this full faster than a sparse routine does.
_DENSE_FROM = 0.07


class Slopes:
    def __init__(self, fit: Fit, dtype: Any) -> None:
        self.dtype, self.design, self.terms = dtype, fit.model.design, fit.model.terms
        likelihood = fit.peak.likelihood
        self._effects = fit.peak.parameters[self.design.players :, None]
        self._shares = self._fastest(likelihood.shares)
        present = likelihood.shares.copy()
        present.sum_duplicates()
        present.data[:] = 1
        self._present = self._fastest(present)
        self._ties = [
            (
                batch,
                integrals,
                self._adder(batch.units.T, self.terms.units),
                self._adder(batch.below, self.terms.sets),
            )
            for batch, integrals in likelihood.ties
        ]

    def chances(self, coefficients: Floats) -> Floats:
        """(players, columns): how often each would be chosen, were it infinitely strong."""
        sets, own = coefficients[self.terms.set_rows], 0
        for batch, _, to_units, to_sets in self._ties:
            size = batch.units.shape[1]
            sets = sets + to_sets @ (size * coefficients[batch.rows])
            own += to_units @ np.tile(coefficients[batch.rows], (size, 1))
        return self._per_player(self._present.T @ sets + own)

    def at(self, moves: Floats, coefficients: Floats, shrinkage: float) -> tuple[Floats, Floats]:
        """The gradient after `moves` from the fit, and each player's expected times chosen."""
        design = self.design
        factor = np.exp(design.spread(moves)).astype(self.dtype, copy=False)
        totals, sets = self._shares @ factor, coefficients[self.terms.set_rows]
        chosen, expected = coefficients[: self.terms.units], np.zeros_like(factor)
        for batch, integrals, to_units, to_sets in self._ties:
            weight = coefficients[batch.rows]
            slopes = moved_slopes(integrals, factor[batch.units.T] / totals[batch.below])
            sets = sets + to_sets @ (slopes.sum(axis=0) * weight)
            chosen = chosen + to_units @ np.tile(weight, (len(slopes), 1))
            expected += to_units @ ((1 - slopes) * weight).reshape(-1, factor.shape[1])
        expected += factor * (self._shares.T @ np.divide(sets, totals, out=totals))

        gradient = design.gather(chosen - expected).astype(self.dtype, copy=False)
        if design.matrix is not None:
            effects = self._effects + moves[design.players :]
            gradient[design.players :] -= shrinkage * design.shrinkage @ effects
        return gradient, self._per_player(expected)

    def _per_player(self, per_unit: Floats) -> Floats:
        summed: Floats = self.design.gather(per_unit)[: self.design.players]
        return summed.astype(self.dtype, copy=False)

    def _fastest(self, matrix: Sparse) -> Any:
        matrix = matrix.astype(self.dtype)
        full = matrix.nnz > _DENSE_FROM * matrix.shape[0] * matrix.shape[1]
        return matrix.toarray() if full else matrix

    def _adder(self, target: Any, targets: int) -> Sparse:
        """Sums rows into their targets."""
        ones = np.ones(target.size, self.dtype)
        return incidence(target.ravel(), np.arange(target.size), (targets, target.size), ones)
