"""Strength that changes: each player's is a random walk, over its days of play or its versions.

Coulom (2008), "Whole-History Rating", Computers and Games, LNCS 5131.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from placings.rating.data import Results
from placings.rating.design import PLAYERS, Block
from placings.rating.forecast import POINTS
from placings.support.arrays import Bools, Floats, Ints, distinct_rows, offsets_of
from placings.support.sparse import Sparse, incidence

YEAR = 365.25
USUAL_STEP = 100.0  # points: the spread of the steps between versions, and of their mean
_VERSIONS_A_KNOT = 25
_ERAS = 12


class Timeline(NamedTuple):
    day: Ints | None = None  # (games,) rising, if every game has a date
    version: Ints | None = None  # (seats,) from 1 in each player's lineage; 0 if it has none


@dataclass(frozen=True, eq=False)
class Walk:
    """A *node* is a player on one day, or in one version. They sort by player, then by time."""

    node: Ints  # (seats,)
    owner: Ints  # (nodes,) its player
    time: Ints  # (nodes,) a day or a version
    versioned: Bools  # (players,)
    drifts: Bools  # (players,) whose last node is on the arena's last day, played or not
    drift: float = 0  # the standard deviation of a year's change, in points
    step: float = USUAL_STEP

    @classmethod
    def of(cls, results: Results, timeline: Timeline, anchor: int | None) -> "Walk":
        day, version = timeline
        time = np.zeros_like(results.player) if version is None else version
        versioned = np.bincount(results.player, time) > 0
        drifts = ~versioned & (np.arange(results.players) != anchor) & (day is not None)
        rows = np.column_stack([results.player, time])
        if day is not None:
            rows[:, 1] += drifts[results.player] * (day - day[0])[results.game]
            today = np.broadcast_arrays(np.flatnonzero(drifts), day[-1] - day[0])
            rows = np.vstack([rows, np.column_stack(today)])
        example, node = distinct_rows(rows)
        return cls(node[: len(time)], rows[example, 0], rows[example, 1], versioned, drifts)

    @cached_property
    def offsets(self) -> Ints:
        """Player `p` has the nodes `offsets[p]:offsets[p + 1]`."""
        return offsets_of(np.bincount(self.owner))

    @cached_property
    def tides(self) -> Sparse:
        """(nodes, few): everyone rising together around some date, which no game resists."""
        drifts = self.drifts[self.owner]
        along = drifts * self.time * (_ERAS / (self.time[drifts].max(initial=0) + 1))
        eras = along.astype(np.int32)[:, None] + np.arange(2, dtype=np.int32)
        heights = drifts[:, None] * (1 - np.abs(along[:, None] - eras))
        offsets = np.arange(0, eras.size + 1, 2, dtype=np.int32)
        return sparse.csr_array((heights.ravel(), eras.ravel(), offsets), (len(eras), _ERAS + 1))

    @cached_property
    def aged(self) -> Ints:
        """The nodes that follow another by some days."""
        return self._followers(self.drifts)

    @cached_property
    def years(self) -> Floats:
        """For each of `aged`."""
        return (self.time[self.aged] - self.time[self.aged - 1]) / YEAR

    @cached_property
    def rebuilt(self) -> Ints:
        """The nodes that follow another version."""
        return self._followers(self.versioned)

    @cached_property
    def trend(self) -> Sparse:
        """(rebuilt, trend parameters): the mean of each step between versions.

        All lineages share one mean. A long one, such as a training run that levels off, adds its
        own, which changes linearly between knots.
        """
        owner, steps = self.owner[self.rebuilt], np.arange(len(self.rebuilt))
        parts = np.diff(self.offsets) * self.versioned // _VERSIONS_A_KNOT
        first_knot = 1 + offsets_of(parts + (parts > 0))
        shape = len(steps), first_knot[-1] * bool(len(steps))
        shared, long = incidence(steps, 0 * steps, shape), np.flatnonzero(parts[owner])
        along = (self.rebuilt - self.offsets[owner]) * parts[owner] / np.diff(self.offsets)[owner]
        knot, beyond = first_knot[owner[long]] + along[long].astype(np.int64), along[long] % 1
        return (
            shared
            + incidence(long, knot, shape, 1 - beyond)
            + incidence(long, knot + 1, shape, beyond)
        )

    @property
    def parameters(self) -> int:
        """The nodes, and then those of the trend."""
        return len(self.owner) + int(self.trend.shape[1])

    def picked(self, nodes: Ints, parameters: int | None = None) -> Sparse:
        shape = (len(nodes), parameters or self.parameters)
        return incidence(np.arange(len(nodes)), nodes, shape)

    def changes(self, nodes: Ints, parameters: int | None = None) -> Sparse:
        """Each of these nodes less the one before it."""
        return self.picked(nodes, parameters) - self.picked(nodes - 1, parameters)

    def surprises(self, parameters: int | None = None) -> Sparse:
        """Each step between versions less its mean."""
        means = self.picked(np.arange(len(self.owner), self.parameters), parameters)
        return self.changes(self.rebuilt, parameters) - self.trend @ means

    def block(self, names: Sequence[str]) -> Block:
        """It publishes each player's last node."""
        spreads = self.drift * np.sqrt(self.years)
        mean = self.picked(np.arange(len(self.owner), self.parameters))
        roots = [sparse.diags_array(1 / spreads) @ self.changes(self.aged)]
        roots += [self.surprises() / self.step, mean / USUAL_STEP]
        nodes, last = self.picked(np.arange(len(self.owner))), self.picked(self.offsets[1:] - 1)
        return Block(PLAYERS, names, nodes, last, POINTS * sparse.vstack(roots, "csr"), False)

    def _followers(self, players: Bools) -> Ints:
        return 1 + np.flatnonzero((np.diff(self.owner) == 0) & players[self.owner[1:]])
