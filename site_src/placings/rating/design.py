"""The linear model: log-strengths Xβ and a penalty ½βᵀΛβ, both built from named blocks.

An entrant has one level in each block: its player, its seat, its faction. Its row of X is the sum
of what those levels load on the parameters. The row of a side is the mean of its entrants'.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from placings.rating.data import Contestants
from placings.support.arrays import Floats, Ints, offsets_of
from placings.support.sparse import Sparse, dense, incidence, means

PLAYERS, PER_UNIT = "players", "per_unit"
_DENSE_BELOW = 200_000  # cells: in a smaller product, sparse bookkeeping costs more than zeros


class Block(NamedTuple):
    name: str
    labels: Sequence[str]  # of the figures that it publishes
    loadings: Sparse  # (levels, parameters): the block's columns of X
    readout: Sparse  # (labels, parameters)
    penalty_root: Sparse  # (any, parameters): at a prior of 1, its part of Λ is rootᵀroot


def player_block(names: Sequence[str]) -> Block:
    """One fixed strength each. Its prior is the virtual draws, which are in the likelihood."""
    identity = sparse.eye_array(len(names), format="csr")
    return Block(PLAYERS, names, identity, identity, sparse.csr_array((0, len(names))))


def category_block(name: str, labels: Sequence[str], classes: Ints) -> Block:
    """An effect for each label, which sum to zero within each class. Level 0 has no effect."""
    last = np.zeros(classes.max() + 1, np.int64)
    last[classes] = np.arange(len(classes))
    free = np.flatnonzero(last[classes] != np.arange(len(classes)))
    label, parameter = np.concatenate([free, last[classes[free]]]), np.tile(np.arange(len(free)), 2)
    signs = np.repeat([1.0, -1.0], len(free))
    loadings = incidence(label + 1, parameter, (len(labels) + 1, len(free)), signs)
    contrasts = loadings[1:]
    return Block(name, labels, loadings, contrasts, contrasts)


def number_block(name: str, values: Floats, spread: float) -> Block:
    """A linear effect, with a level for each value. Its parameter is the effect of one `spread`."""
    one = sparse.eye_array(1, format="csr")
    return Block(name, [PER_UNIT], sparse.csr_array(values[:, None] / spread), one / spread, one)


def deviation_block(name: str, cells: int) -> Block:
    """A parameter for each level but 0. Its penalty is for `shrinkage.py` to choose."""
    identity = sparse.eye_array(cells, format="csr")
    return Block(
        name, [], sparse.eye_array(cells + 1, cells, k=-1, format="csr"), identity, identity
    )


class Design:
    """The players' block comes first."""

    def __init__(self, blocks: Sequence[Block], contestants: Contestants) -> None:
        self.blocks, self.contestants = blocks, contestants
        starts = offsets_of([block.loadings.shape[1] for block in blocks]).tolist()
        self.parameters: int = starts[-1]
        self.span = {block.name: slice(*starts[n : n + 2]) for n, block in enumerate(blocks)}
        # Where X is the identity and Λ is zero, no product is ever formed.
        is_penalised = any(block.penalty_root.shape[0] for block in blocks)
        self.is_plain = contestants.total == self.parameters and not is_penalised

    @cached_property
    def matrix(self) -> Sparse:
        """X: (contestants, parameters)."""
        levels, offsets, members = self.contestants
        columns = [b.loadings[level] for b, level in zip(self.blocks, levels.T, strict=True)]
        entrants = sparse.hstack(columns, format="csr")
        return entrants if len(members) == len(levels) else means(offsets) @ entrants[members]

    @cached_property
    def penalty_root(self) -> Sparse:
        return sparse.block_diag([block.penalty_root for block in self.blocks], format="csr")

    @cached_property
    def penalty(self) -> Sparse:
        """Λ, at a prior of 1."""
        return sparse.csr_array(self.penalty_root.T @ self.penalty_root)

    @cached_property
    def readouts(self) -> dict[str, Sparse]:
        """By block, (labels, parameters): its published figures from all of β."""
        return {
            name: sparse.csr_array(
                (own.data, own.indices + self.span[name].start, own.indptr),
                (own.shape[0], self.parameters),
            )
            for name, _, _, own, _ in self.blocks
        }

    def strengths(self, parameters: Floats) -> Floats:
        """Xβ, for one column of parameters or many."""
        return parameters if self.is_plain else self.matrix @ parameters

    def transposed(self, per_contestant: Sparse) -> Sparse:
        """Xᵀ times (contestants, ...), sparse or dense."""
        return per_contestant if self.is_plain else self._transpose @ per_contestant

    def penalty_at(self, parameters: Floats, prior: float) -> float:
        return 0 if self.is_plain else prior * float(parameters @ (self.penalty @ parameters)) / 2

    def gradient(self, of_strengths: Floats, parameters: Floats, prior: float) -> Floats:
        """Of the penalised log-likelihood, from the gradient by the contestants' log-strengths."""
        if self.is_plain:
            return of_strengths
        gradient: Floats = self._transpose @ of_strengths - prior * (self.penalty @ parameters)
        return gradient

    def hessian(self, of_strengths: Sparse | Floats, prior: float) -> Sparse | Floats:
        """XᵀHX + Λ."""
        if self.is_plain:
            return of_strengths
        half = self._transpose @ of_strengths
        if half.shape[0] * half.shape[1] < _DENSE_BELOW:
            return self._transpose @ dense(half).T + prior * dense(self.penalty)
        return self._transpose @ half.T + prior * self.penalty

    @cached_property
    def _transpose(self) -> Sparse:
        return self.matrix.T.tocsr()
