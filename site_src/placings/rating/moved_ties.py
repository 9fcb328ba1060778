"""The slopes of large ties in a block of refits, on a coarser grid than the full fit needs."""

from typing import Any

import numpy as np

from placings.arrays import Floats, Ints
from placings.rating.design import Sparse, incidence
from placings.rating.terms import Terms, TieBatch
from placings.rating.ties import TieIntegrals, factors, grid, in_parts

_ERRORS_MOVED = 2


class MovedTies:
    """`errors` says how far each tie's log ratios tend to move in a refit."""

    def __init__(
        self,
        terms: Terms,
        batch: TieBatch,
        integrals: TieIntegrals,
        errors: Floats,
        dtype: Any,
        tail: float,
    ) -> None:
        log_t, nodes = grid(integrals.log_ratios + _ERRORS_MOVED * errors, tail)
        order = np.argsort(nodes, kind="stable")
        self.units, self.below = batch.units[order].T, batch.below[order]
        self.rows, self._nodes = batch.rows.start + order, nodes[order]
        self.to_units = _adder(self.units, terms.units, dtype)
        self.to_sets = _adder(self.below, terms.sets, dtype)
        self._t = np.exp(log_t).tolist()
        self._ratios = np.exp(integrals.log_ratios[:, order, None]).astype(dtype)
        # A node's weight is shared among the members, to keep their product near 1.
        log_weight = (log_t - np.exp(log_t))[:, None] - integrals.log_chance[order]
        self._root_weight = np.exp(log_weight / len(self.units))[..., None].astype(dtype)

    def slopes(self, factor: Floats, totals: Floats) -> Floats:
        """(members, ties, refits), given how far the units and the sets' totals have moved."""
        slopes = np.empty((*self.units.shape, factor.shape[1]), factor.dtype)
        for part in in_parts(len(self.below), len(self.units) * factor.shape[1]):
            ratios = self._ratios[:, part] * factor[self.units[:, part]] / totals[self.below[part]]
            total, weighted = np.zeros_like(ratios[0]), np.zeros_like(ratios)
            for node in range(self._nodes[part][-1]):
                ahead, node_slopes = factors(ratios * self._t[node])
                ahead *= self._root_weight[node, part]
                height = ahead.prod(axis=0)
                total += height
                node_slopes *= height
                weighted += node_slopes
            slopes[:, part] = weighted / total
        return slopes


def _adder(target: Ints, targets: int, dtype: Any) -> Sparse:
    """Sums rows into their targets."""
    sources = np.arange(target.size)
    return incidence(target.ravel(), sources, (targets, target.size), np.ones(target.size, dtype))
