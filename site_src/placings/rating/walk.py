"""Strength that changes: each player's is a random walk, over its days of play or its versions.

Coulom (2008), "Whole-History Rating", Computers and Games, LNCS 5131.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from placings.rating.design import PLAYERS, Block
from placings.rating.forecast import POINTS
from placings.rating.results import Results
from placings.support.arrays import Bools, Floats, Ints, distinct_rows, offsets_of
from placings.support.sparse import Sparse, incidence

YEAR = 365.25
USUAL_STEP = 100.0  # points: the spread of the steps between versions, and of their mean
_VERSIONS_A_KNOT = 25
_ERAS = 12


class Timeline(NamedTuple):
    """When each game was played, and in which version each seat's player was."""

    day: Ints | None = None  # (games,) rising, if every game has a date
    version: Ints | None = None  # (seats,) from 1 in its player's lineage; 0 if it has none


@dataclass(frozen=True, eq=False)
class Walk:
    """The nodes of every player's walk. A *node* is a player on one day, or in one version.

    They sort by player. A player's days, from its seats that give no version, come before its
    versions. So its first version changes nothing about the games that it played until then.
    """

    node: Ints  # (seats,)
    owner: Ints  # (nodes,) its player
    version: Ints  # (nodes,) from 1, or 0 for a day
    day: Ints  # (nodes,) from the arena's first, or 0 for a version
    drifts: Bools  # (players,) whose last node is on the arena's last day, played or not
    drift: float = 0  # the standard deviation of a year's change, in points
    step: float = USUAL_STEP

    @classmethod
    def of(cls, results: Results, timeline: Timeline, anchor: int | None) -> "Walk":
        day, seats = timeline.day, len(results.player)
        version = np.zeros(seats, np.int64) if timeline.version is None else timeline.version
        has_days = (np.arange(results.players) != anchor) & (day is not None)
        drifts = has_days & (np.bincount(results.player, version) == 0)
        rows = np.column_stack([results.player, version, 0 * version])
        if day is not None:
            by_day = has_days[results.player] & (version == 0)
            rows[:, 2] = by_day * (day - day[0])[results.game]
            today = np.broadcast_arrays(np.flatnonzero(drifts), 0, day[-1] - day[0])
            rows = np.vstack([rows, np.column_stack(today)])
        example, node = distinct_rows(rows)
        return cls(node[:seats], rows[example, 0], rows[example, 1], rows[example, 2], drifts)

    @cached_property
    def versions(self) -> Ints:
        """How many versions each player has."""
        return self.version[self.offsets[1:] - 1]

    @cached_property
    def offsets(self) -> Ints:
        """Player `p` has the nodes `offsets[p]:offsets[p + 1]`."""
        return offsets_of(np.bincount(self.owner))

    @cached_property
    def era_shifts(self) -> Sparse:
        """(nodes, eras): moves in which everyone rises together around one date.

        No game resists those, so the iterative solver treats them apart.
        """
        drifts = self.drifts[self.owner]
        along = drifts * self.day * (_ERAS / (self.day[drifts].max(initial=0) + 1))
        eras = along.astype(np.int32)[:, None] + np.arange(2, dtype=np.int32)
        heights = drifts[:, None] * (1 - np.abs(along[:, None] - eras))
        offsets = np.arange(0, eras.size + 1, 2, dtype=np.int32)
        return sparse.csr_array((heights.ravel(), eras.ravel(), offsets), (len(eras), _ERAS + 1))

    @cached_property
    def aged(self) -> Ints:
        """The nodes that follow another by some days."""
        return self._followers(self.version == 0)

    @cached_property
    def years(self) -> Floats:
        """For each of the `aged` nodes, the time since the node before."""
        return (self.day[self.aged] - self.day[self.aged - 1]) / YEAR

    @cached_property
    def upgraded(self) -> Ints:
        """The nodes that are a version, and follow another node of their player."""
        return self._followers(self.version > 0)

    @cached_property
    def trend(self) -> Sparse:
        """(upgraded, trend parameters): the mean of each step between versions.

        All lineages share one mean. A long one, such as a training run that levels off, adds its
        own, which changes linearly between knots.
        """
        owner, steps = self.owner[self.upgraded], np.arange(len(self.upgraded))
        parts = self.versions // _VERSIONS_A_KNOT
        first_knot = 1 + offsets_of(parts + (parts > 0))
        shape = len(steps), first_knot[-1] if len(steps) else 0
        shared, long = incidence(steps, 0 * steps, shape), np.flatnonzero(parts[owner])
        along = (self.version[self.upgraded] - 1) * parts[owner] / self.versions[owner]
        knot, beyond = first_knot[owner[long]] + along[long].astype(np.int64), along[long] % 1
        return (
            shared
            + incidence(long, knot, shape, 1 - beyond)
            + incidence(long, knot + 1, shape, beyond)
        )

    @property
    def parameters(self) -> int:
        """How many there are: one for each node, and then those of the trend."""
        return len(self.owner) + int(self.trend.shape[1])

    def played_span(self, played: Ints) -> tuple[Ints, Ints]:
        """By player, its oldest and newest version among the `played` nodes; else its last node."""
        last = self.offsets[1:] - 1
        oldest, newest = last.copy(), last.copy()
        versions = np.unique(played[self.versions[self.owner[played]] > 0])
        oldest[self.owner[versions[::-1]]] = versions[::-1]
        newest[self.owner[versions]] = versions
        return oldest, newest

    def picked(self, nodes: Ints, parameters: int | None = None) -> Sparse:
        """(nodes, parameters): the readout of those nodes."""
        shape = (len(nodes), parameters or self.parameters)
        return incidence(np.arange(len(nodes)), nodes, shape)

    def changes(self, nodes: Ints, parameters: int | None = None) -> Sparse:
        """The readout of each of these nodes less the one before it."""
        return self.picked(nodes, parameters) - self.picked(nodes - 1, parameters)

    def surprises(self, parameters: int | None = None) -> Sparse:
        """The readout of each step between versions less its mean."""
        means = self.picked(np.arange(len(self.owner), self.parameters), parameters)
        return self.changes(self.upgraded, parameters) - self.trend @ means

    def block(self, names: Sequence[str]) -> Block:
        """The players' block of the design. A player's rating is that of its last node."""
        spreads = self.drift * np.sqrt(self.years)
        mean = self.picked(np.arange(len(self.owner), self.parameters))
        roots = [sparse.diags_array(1 / spreads) @ self.changes(self.aged)]
        roots += [self.surprises() / self.step, mean / USUAL_STEP]
        nodes, last = self.picked(np.arange(len(self.owner))), self.picked(self.offsets[1:] - 1)
        return Block(PLAYERS, names, nodes, last, POINTS * sparse.vstack(roots, "csr"), False)

    def _followers(self, nodes: Bools) -> Ints:
        return 1 + np.flatnonzero((np.diff(self.owner) == 0) & nodes[1:])
