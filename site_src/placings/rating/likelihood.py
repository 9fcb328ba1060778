"""The log-likelihood and its derivatives around one set of log-strengths."""

from functools import cached_property

import numpy as np
from scipy import sparse

from placings.arrays import Floats
from placings.rating.design import Sparse, incidence
from placings.rating.terms import Terms
from placings.rating.ties import integrate

_SAFE_SPAN = 500  # of log-strengths that one reference can serve without underflow


class Likelihood:
    """Holds each member's share of its set, so that no strength is ever large enough to overflow.

    The methods take `coefficients`, a value for each row of the terms.
    """

    def __init__(self, terms: Terms, log_strength: Floats) -> None:
        self.terms, self.log_strength = terms, log_strength
        per_member, self.log_totals = _relative_strengths(terms, log_strength)
        totals = np.add.reduceat(per_member, terms.offsets[:-1])
        self.log_totals += np.log(totals)
        self._member_shares = per_member / np.repeat(totals, terms.sizes)
        self.shares = terms.matrix(self._member_shares)
        self.ties = [
            (batch, integrate(log_strength[batch.units.T] - self.log_totals[batch.below]))
            for batch in terms.ties
        ]

    @cached_property
    def values(self) -> Floats:
        """(rows,) the value of each term."""
        chances = [integrals.log_chance for _, integrals in self.ties]
        return np.concatenate([self.log_strength, -self.log_totals, *chances])

    def gradient(self, coefficients: Floats) -> Floats:
        """(units,)."""
        chosen, sets = self._pulls(coefficients)
        gradient: Floats = chosen - sets @ self.shares
        return gradient

    def term_gradients(self) -> Sparse:
        """(rows, units): the gradient of each term by itself."""
        shares = sparse.csr_array(self.shares)
        blocks = [sparse.eye_array(self.terms.units, format="csr"), -shares]
        for batch, integrals in self.ties:
            ties, size = batch.units.shape
            tie, slopes = np.repeat(np.arange(ties), size), integrals.slopes.T
            own = incidence(tie, batch.units.ravel(), (ties, self.terms.units), slopes.ravel())
            blocks.append(own - shares[batch.below] * slopes.sum(axis=1)[:, None])
        return sparse.vstack(blocks, format="csr")

    def curvature(self, coefficients: Floats) -> Sparse | Floats:
        """(units, units): minus the second derivatives, as dense or sparse as the shares."""
        terms, shape = self.terms, (self.terms.units, self.terms.units)
        _, sets = self._pulls(coefficients)
        diagonal = sets @ self.shares
        parts: list[Sparse] = [np.diag(diagonal) if terms.dense else sparse.diags_array(diagonal)]
        for batch, integrals in self.ties:
            second = integrals.second_derivatives() * coefficients[batch.rows, None, None]
            size, by_member = batch.units.shape[1], second.sum(axis=2)
            sets = sets + np.bincount(batch.below, by_member.sum(axis=1), terms.sets)
            member, below = batch.units.ravel(), np.repeat(batch.below, size)
            mixed = incidence(member, below, self.shares.shape[::-1], by_member.ravel())
            mixed = mixed @ self.shares
            rows, columns = np.repeat(member, size), np.tile(batch.units, size).ravel()
            parts.append(mixed + mixed.T - incidence(rows, columns, shape, second.ravel()))
        if terms.dense:
            return sum(parts, self.shares.T @ (self.shares * -sets[:, None]))
        weighted = terms.matrix(self._member_shares * np.repeat(-sets, terms.sizes))
        return sum(parts, self.shares.T.tocsr() @ weighted)

    def _pulls(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The coefficients of units and sets, with each tie's slopes folded into them."""
        terms = self.terms
        chosen, sets = coefficients[: terms.units], coefficients[terms.set_rows]
        for batch, integrals in self.ties:
            slopes = integrals.slopes * coefficients[batch.rows]
            chosen = chosen + np.bincount(batch.units.T.ravel(), slopes.ravel(), terms.units)
            sets = sets + np.bincount(batch.below, slopes.sum(axis=0), terms.sets)
        return chosen, sets


def _relative_strengths(terms: Terms, log_strength: Floats) -> tuple[Floats, Floats]:
    """Each member's strength over a reference for its set, and the references' logs."""
    if np.ptp(log_strength) < _SAFE_SPAN:
        largest = log_strength.max()
        return np.exp(log_strength - largest)[terms.members], np.full(terms.sets, largest)
    per_member = log_strength[terms.members]
    largest = np.maximum.reduceat(per_member, terms.offsets[:-1])
    return np.exp(per_member - np.repeat(largest, terms.sizes)), largest
