"""The linear model: log-strengths Xβ and a penalty ½βᵀΛβ, both built from named blocks.

An entrant has one level in each block: its player, its seat, its faction. Its row of X is the sum
of what those levels load on the parameters. The row of a side is the mean of its entrants'.
"""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from placings.rating.results import Contestants
from placings.support.arrays import Floats, Ints, offsets_of
from placings.support.sparse import Sparse, dense, diagonal, gram, incidence, means

PLAYERS, PER_UNIT = "players", "per_unit"
_DENSE_BELOW = 200_000  # cells: in a smaller product, sparse bookkeeping costs more than zeros


class Block(NamedTuple):
    """The parameters of the players, or of one effect."""

    name: str
    labels: Sequence[str]  # of the figures that it publishes
    loadings: Sparse  # (levels, parameters): the block's columns of X
    readout: Sparse  # (labels, parameters)
    penalty_root: Sparse  # (any, parameters): its part of Λ is rootᵀroot
    scales: bool = True  # whether that part is in proportion to the prior
    slides: bool = True  # for the players: whether that part lets a linked group move as one


def player_block(names: Sequence[str]) -> Block:
    """One fixed strength each. Its prior is the virtual draws, which are in the likelihood."""
    identity = diagonal(np.ones(len(names)), len(names))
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
    """X and Λ for some blocks, of which the players' comes first."""

    def __init__(self, blocks: Sequence[Block], contestants: Contestants) -> None:
        self.blocks, self.contestants = blocks, contestants
        starts = offsets_of([block.loadings.shape[1] for block in blocks]).tolist()
        self.parameters: int = starts[-1]
        self.span = {block.name: slice(*starts[n : n + 2]) for n, block in enumerate(blocks)}
        self._penalties: dict[float, Sparse] = {}
        # Where X is the identity and Λ is zero, no product is ever formed.
        self._is_identity = len(blocks) == 1 and contestants.total == self.parameters
        self._is_identity &= len(contestants.levels) == contestants.total

    @property
    def is_plain(self) -> bool:
        """Whether X is the identity and Λ is zero, as with solo players and no effects."""
        return self._is_identity and self.blocks[0].penalty_root.shape[0] == 0

    def with_penalties(self, blocks: Sequence[Block]) -> "Design":
        """A copy for `blocks` that differ from these only in their penalties."""
        other = copy(self)
        other.blocks, other._penalties = blocks, {}
        return other

    @cached_property
    def matrix(self) -> Sparse:
        """X: (contestants, parameters)."""
        levels, offsets, members = self.contestants
        columns = [b.loadings[level] for b, level in zip(self.blocks, levels.T, strict=True)]
        entrants = sparse.hstack(columns, format="csr")
        return entrants if len(members) == len(levels) else means(offsets) @ entrants[members]

    def penalty_root(self, prior: float) -> Sparse:
        roots = [b.penalty_root * prior**0.5 if b.scales else b.penalty_root for b in self.blocks]
        return sparse.block_diag(roots, format="csr") if len(roots) > 1 else roots[0]

    def penalty(self, prior: float) -> Sparse | Floats:
        """Λ."""
        if self.is_plain:
            return sparse.csr_array((self.parameters, self.parameters))
        if prior not in self._penalties:
            self._penalties[prior] = gram(self.penalty_root(prior))
        return self._penalties[prior]

    @cached_property
    def readouts(self) -> dict[str, Sparse]:
        """Each block's readout, widened to take all of β: (labels, parameters)."""
        widened = {}
        for block in self.blocks:
            readout = block.readout
            columns = readout.indices + self.span[block.name].start
            shape = (readout.shape[0], self.parameters)
            widened[block.name] = sparse.csr_array((readout.data, columns, readout.indptr), shape)
        return widened

    def strengths(self, parameters: Floats) -> Floats:
        """Xβ, for one column of parameters or many."""
        return parameters if self._is_identity else self.matrix @ parameters

    def variances(self, of_parameters: Floats) -> Floats:
        """The contestants' variances, if the parameters were independent."""
        return of_parameters if self._is_identity else self.matrix.power(2) @ of_parameters

    def transposed(self, per_contestant: Sparse) -> Sparse:
        """Xᵀ times (contestants, ...), sparse or dense."""
        return per_contestant if self._is_identity else self._transpose @ per_contestant

    def penalty_at(self, parameters: Floats, prior: float) -> float:
        return 0 if self.is_plain else float(parameters @ (self.penalty(prior) @ parameters)) / 2

    def gradient(self, of_strengths: Floats, parameters: Floats, prior: float) -> Floats:
        """The penalised gradient by the parameters, from that by the contestants' strengths."""
        if self.is_plain:
            return of_strengths
        gradient: Floats = self.transposed(of_strengths) - self.penalty(prior) @ parameters
        return gradient

    def hessian(self, of_strengths: Sparse | Floats, prior: float) -> Sparse | Floats:
        """XᵀHX + Λ."""
        if self.is_plain:
            return of_strengths
        if self._is_identity:
            return of_strengths + self.penalty(prior)
        half = self._transpose @ of_strengths
        if half.shape[0] * half.shape[1] < _DENSE_BELOW:
            return self._transpose @ dense(half).T + dense(self.penalty(prior))
        return half @ self.matrix + self.penalty(prior)

    def information(self, of_strengths: Sparse | Floats) -> Floats:
        """The diagonal of XᵀHX."""
        diagonal: Floats = self.transposed(self.transposed(of_strengths).T).diagonal()
        return diagonal

    @cached_property
    def _transpose(self) -> Sparse:
        return self.matrix.T.tocsr()
