"""Weak links between groups of players, found by effective resistance.

Take each game between two players as a wire of one ohm. The resistance R between two who met is
about L = 1/d₁ + 1/d₂, where d counts a player's meetings, if many other chains of games join them.
Across a weak link it is far more: about one over the games that make the link.
"""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from placings.rating.linalg.cholesky import Cholesky
from placings.rating.linalg.curvature import LOOSE_TOLERANCE
from placings.rating.linalg.hessian import ITERATE_VARIANCES_FROM, Hessian
from placings.support.arrays import Floats, Ints, scrambled
from placings.support.sparse import Sparse, incidence

_RANDOM_SOLVES = 32


def components(pairs: Ints, nodes: int) -> Ints:
    """A label for each node, equal for those that some chain of the `pairs` joins."""
    graph = incidence(pairs[:, 0], pairs[:, 1], (nodes, nodes))
    label: Ints = connected_components(graph, directed=False)[1].astype(np.int64)
    return label


def excess_resistance(pairs: Ints, shared: Floats, names: Sequence[str]) -> Floats:
    """R − L for each of the pairs of players, who shared that many games; 0 if they shared none."""
    excess = np.zeros(len(pairs))
    met = (shared > 0) & (pairs[:, 0] != pairs[:, 1])
    if not met.any():
        return excess
    a, b = pairs[met].T
    games, players = shared[met], len(names)
    between = incidence(np.append(a, b), np.append(b, a), (players, players), np.tile(games, 2))
    meetings = between.sum(axis=1)
    _, group = connected_components(between, directed=False)
    if players < ITERATE_VARIANCES_FROM:
        inverse = Cholesky(Hessian(np.diag(meetings) - between.toarray(), group)).whole
        resistance = inverse[a, a] + inverse[b, b] - 2 * inverse[a, b]
    else:
        resistance = _estimated_resistances(between, group, names)[a, b]
    excess[met] = resistance - 1 / meetings[a] - 1 / meetings[b]
    return excess


def _estimated_resistances(between: Sparse, group: Ints, names: Sequence[str]) -> Sparse:
    """Estimate resistances from the voltages of random currents (Spielman and Srivastava 2011).

    A wire's n × R is the mean square of the part of its current that flows back through it, and
    the mean square of the rest is 1 − n × R. Their ratio is exact for a wire that is a group's only
    link (Kline, Saggio and Sølvsten 2020).
    """
    wires, meetings = sparse.triu(between, format="coo"), between.sum(axis=1)
    a, b, games = wires.row, wires.col, wires.data
    # A wire's directions come from its two names, so that other games do not change them.
    keys = scrambled(np.array([crc32(name.encode(errors="replace")) for name in names], np.int64))
    bits, size = scrambled(keys[a] ^ keys[b]), np.sqrt(games)

    def flows(solve: int) -> Floats:
        signed: Floats = np.where(bits >> (63 - solve) & 1, size, -size)
        return signed

    currents = np.empty((len(names), _RANDOM_SOLVES))
    for solve, column in enumerate(currents.T):
        flow = flows(solve)
        column[:] = np.bincount(a, flow, len(names)) - np.bincount(b, flow, len(names))
    laplacian = Hessian(sparse.diags_array(meetings, format="csr") - between, group)
    voltages = laplacian.solve(currents, LOOSE_TOLERANCE)

    # What a player's own wires explain is known exactly, so only the rest is left to chance.
    remainders = voltages - currents / laplacian.scaling()
    through = 1 / meetings[a] + 1 / meetings[b] - 2 * games / (meetings[a] * meetings[b])
    around = np.zeros(len(games))
    for solve in range(_RANDOM_SOLVES):
        voltage, remainder = voltages[:, solve].copy(), remainders[:, solve].copy()
        through += np.square(remainder[a] - remainder[b]) / _RANDOM_SOLVES
        around += np.square(flows(solve) / games - voltage[a] + voltage[b]) / _RANDOM_SOLVES
    resistances = incidence(a, b, between.shape, through / (through + around) / games)
    return resistances + resistances.T


def merged_groups(group: Ints, attendance: Sparse, counts: Floats, enough: int) -> Ints:
    """The players' groups, once any two that share `enough` games have become one.

    `attendance` is (players, games), with 1 for a seat, and each game occurs `counts` times.
    """
    while group.any():
        groups = int(group.max()) + 1
        members = incidence(group, np.arange(len(group)), (groups, len(group)))
        present = (members @ attendance > 0).astype(float)
        shared = (present * counts) @ present.T
        remaining, merged = connected_components(shared >= enough, directed=False)
        if remaining == groups:
            break
        group = merged.astype(np.int64)[group]
    return group
