"""Finishing orders, ties, draws and forfeits, written as choices from sets of seats.

A game's log-likelihood is a sum of three kinds of term, each with a coefficient:

    + log-strength of a seat        (it was chosen)
    - log of a set's total strength (a choice was made from it)
    + log of a tie's integral       (three or more seats finished ahead of a set)

Plackett (1975), "The analysis of permutations", Applied Statistics 24(2).
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from placings.rating.results import Results
from placings.support.arrays import (
    Floats,
    Ints,
    distinct_ragged_rows,
    distinct_rows,
    offsets_of,
    pairs_within,
    row_of_entry,
    sorted_within,
    spans,
)
from placings.support.sparse import Sparse, adder, incidence

# In a draw, each seat counts as chosen from the whole game this many times.
DRAW_WEIGHT = 0.5
# In a large field, runs of seats are summed once and shared by all the sets that hold them.
_BUNDLE, _BUNDLED_FROM = 8, 24
# BLAS multiplies a matrix this small or this full faster than a sparse routine does.
_ALWAYS_DENSE, _DENSE_FROM = 5_000, 0.07
_SMALL_FIELD = 500
_PAIRS_A_MEMBER = 4  # as in games of up to 13 seats


class Chosen(NamedTuple):
    game: Ints
    coefficient: Floats
    contestant: Ints


class Sets(NamedTuple):
    game: Ints
    coefficient: Floats
    size: Ints
    contestants: Ints  # the sets' members, end to end


class Ties(NamedTuple):
    game: Ints
    coefficient: Floats
    contestants: Ints  # (ties, seats in each)
    below: Ints  # an index into all the sets of the `Choices`


@dataclass
class Choices:
    """The terms of some games as they are collected, before equal ones are merged."""

    contestants: int
    bundles: Ints = field(default_factory=lambda: np.zeros((0, _BUNDLE), np.int64))
    chosen: list[Chosen] = field(default_factory=list)
    sets: list[Sets] = field(default_factory=list)
    ties: list[Ties] = field(default_factory=list)

    def add(self, games: Results, contestant: Ints, first_game: int) -> None:
        """Add games with a seat for each side, sorted by place. Number them from `first_game`."""
        played = _Played(games, contestant, self.contestants + len(self.bundles))
        self.bundles = np.vstack([self.bundles, played.bundles])
        for term in (
            *_orders(played),
            *_draws(games, contestant),
            *_forfeits(games, played, contestant),
        ):
            if isinstance(term, Chosen):
                self.chosen.append(term._replace(game=term.game + first_game))
            else:
                self.sets.append(term._replace(game=term.game + first_game))
        for size in np.unique(played.group_size[played.group_size > 2]).tolist():
            start, game, weight = played.groups(size)
            below = sum(len(sets.game) for sets in self.sets) + np.arange(len(start))
            # The set that finished behind a tie is no term itself: the tie only needs its total.
            coefficient = np.zeros_like(weight)
            self.sets.append(played.sets(game + first_game, coefficient, played.tail(start + size)))
            members = played.contestant[start[:, None] + np.arange(size)]
            self.ties.append(Ties(game + first_game, weight, members, below))


Span = tuple[Ints, Ints]  # starts and sizes


class _Played:
    """The seats that did not forfeit, and their groups of equal place other than the last."""

    def __init__(self, games: Results, contestant: Ints, first_bundle: int) -> None:
        kept = ~games.forfeited
        self.contestant = contestant[kept]
        self.game = games.game[kept]
        self.weight = games.share_played
        self.before = offsets_of(kept)  # for each seat of `games`, the played seats before it
        self.end = self.before[games.offsets[1:]]
        changes = np.diff(games.place[kept], prepend=0) | np.diff(self.game, prepend=-1)
        start = np.flatnonzero(changes)
        size = np.diff(start, append=len(self.contestant))
        ahead = start + size < self.end[self.game[start]]
        self.group_start, self.group_size = start[ahead], size[ahead]

        # Games sort by size, so the large ones are at the end.
        large = np.flatnonzero(games.sizes[self.game] >= _BUNDLED_FROM)
        self._bundled_from = int(large[0]) if len(large) else len(self.contestant)
        bundles = len(large) // _BUNDLE
        self.bundles = self.contestant[self._bundled_from :][: bundles * _BUNDLE].reshape(
            -1, _BUNDLE
        )
        self._members = np.concatenate([self.contestant, first_bundle + np.arange(bundles)])

    def groups(self, size: int) -> tuple[Ints, Ints, Floats]:
        """For each group of that size: its first seat, its game and its weight."""
        start = self.group_start[self.group_size == size]
        return start, self.game[start], self.weight[self.game[start]]

    def tail(self, start: Ints) -> Span:
        """The span from each of these seats to the end of its game."""
        return start, self.end[self.game[start]] - start

    def sets(self, game: Ints, coefficient: Floats, *parts: Span) -> Sets:
        if len(self.bundles):
            parts = tuple(piece for part in parts for piece in self._bundled(*part))
        return _sets(self._members, game, coefficient, *parts)

    def _bundled(self, start: Ints, size: Ints) -> tuple[Span, Span, Span]:
        """A span as its seats before its first whole bundle, those bundles, and the seats after."""
        first = -((self._bundled_from - start) // _BUNDLE)
        whole = np.maximum((start + size - self._bundled_from) // _BUNDLE - first, 0) * (first >= 0)
        before = np.where(whole > 0, self._bundled_from + first * _BUNDLE - start, size)
        done = before + whole * _BUNDLE
        return (start, before), (len(self.contestant) + first, whole), (start + done, size - done)


def _sets(contestants: Ints, game: Ints, coefficient: Floats, *parts: Span) -> Sets:
    """One set for each game, made of a span of `contestants` from each part."""
    starts, sizes = (np.column_stack(columns).ravel() for columns in zip(*parts, strict=True))
    size = np.sum([part_size for _, part_size in parts], axis=0)
    return Sets(game, coefficient, size, contestants[spans(starts, sizes)])


def _one(seat: Ints) -> Span:
    return seat, np.ones_like(seat)


def _orders(played: _Played) -> Iterator[Chosen | Sets]:
    """The terms of each place that one seat holds, or that two share."""
    seat, game, weight = played.groups(1)
    yield Chosen(game, weight, played.contestant[seat])
    yield played.sets(game, weight, played.tail(seat))

    # Two tied seats have strengths a and b, and the seats behind them a total strength of R.
    # The chance that both finish ahead of those, in either order, is
    # ab(a + b + 2R) / ((a + b + R)(a + R)(b + R)).
    a, game, weight = played.groups(2)
    if len(a):
        b, rest = a + 1, played.tail(a + 2)
        yield Chosen(game, weight, played.contestant[a])
        yield Chosen(game, weight, played.contestant[b])
        yield played.sets(game, -weight, played.tail(a), rest)
        yield played.sets(game, weight, played.tail(a))
        yield played.sets(game, weight, _one(a), rest)
        yield played.sets(game, weight, played.tail(b))


def _draws(games: Results, contestant: Ints) -> Iterator[Chosen | Sets]:
    """The terms of drawn games: each seat is chosen from its whole game, with `DRAW_WEIGHT`."""
    game = np.flatnonzero(games.draw)
    if len(game):
        whole_game = games.offsets[game], games.sizes[game]
        sets = _sets(contestant, game, games.sizes[game] * DRAW_WEIGHT, whole_game)
        coefficient = np.full(len(sets.contestants), DRAW_WEIGHT)
        yield Chosen(np.repeat(game, sets.size), coefficient, sets.contestants)
        yield sets


def _forfeits(games: Results, played: _Played, contestant: Ints) -> Iterator[Chosen | Sets]:
    """The terms of forfeits: such a seat lost to each seat above, and led the played ones below."""
    quitter = np.flatnonzero(games.forfeited)
    if len(quitter) == 0:
        return
    game, above = games.game[quitter], games.place[quitter] - 1

    winner, loser = spans(games.offsets[game], above), np.repeat(quitter, above)
    yield Chosen(games.game[winner], np.ones(len(winner)), contestant[winner])
    yield _sets(contestant, games.game[winner], np.ones(len(winner)), _one(winner), _one(loser))

    below = played.end[game] - played.before[quitter]
    quitter, game, below = quitter[below > 0], game[below > 0], below[below > 0]
    yield Chosen(game, np.ones(len(game)), contestant[quitter])
    parts = (played.before[quitter], below), _one(len(played.contestant) + quitter)
    yield _sets(np.concatenate([played.contestant, contestant]), game, np.ones(len(game)), *parts)


@dataclass(frozen=True, eq=False)
class TieBatch:
    """Distinct ties of one size."""

    members: Ints  # (ties, seats in each)
    below: Ints  # (ties,) the set that finished behind
    rows: Ints  # (ties,) where their coefficients are
    contestants: int
    sets: int

    def take(self, ties: Ints) -> "TieBatch":
        return replace(
            self, members=self.members[ties], below=self.below[ties], rows=self.rows[ties]
        )

    @cached_property
    def to_contestants(self) -> Sparse:
        return adder(self.members.T, self.contestants)

    @cached_property
    def to_sets(self) -> Sparse:
        return adder(self.below, self.sets)


class Memberships(NamedTuple):
    """Who is in each set, as matrices of ones. Pairs sort by `first`, and then by `second`."""

    members: Sparse  # (sets, contestants)
    pairs: Sparse  # (pairs of contestants, sets)
    first: Ints
    second: Ints


@dataclass(frozen=True, eq=False)
class Terms:
    """The distinct terms. They come in rows: one for each contestant, each set and each tie."""

    contestants: int
    offsets: Ints  # of each set's members
    members: Ints  # a contestant, or after the contestants a bundle
    bundles: Ints  # (bundles, contestants in each)
    ties: list[TieBatch]

    @property
    def sets(self) -> int:
        return len(self.offsets) - 1

    @property
    def set_rows(self) -> slice:
        return slice(self.contestants, self.contestants + self.sets)

    @cached_property
    def dense(self) -> bool:
        cells = self.sets * self.contestants
        full = cells < _ALWAYS_DENSE or len(self.members) > _DENSE_FROM * cells
        return full and len(self.bundles) == 0

    @cached_property
    def has_dense_hessian(self) -> bool:
        """Whether the Hessian is held as a dense array, and not as a sparse matrix."""
        pairs = np.square(np.diff(self.offsets)).sum() / 2
        is_full = self.contestants <= _SMALL_FIELD and self.contestants**2 < 4 * pairs
        return self.dense or (bool(is_full) and len(self.bundles) == 0)

    @cached_property
    def set_of_member(self) -> Ints:
        return row_of_entry(self.offsets)

    @cached_property
    def memberships(self) -> Memberships | None:
        """None if the sets are dense, or so large that their pairs would take too much room."""
        sizes = np.diff(self.offsets)
        pairs = sizes * (sizes - 1) // 2
        if self.dense or len(self.bundles) or pairs.sum() > _PAIRS_A_MEMBER * len(self.members):
            return None
        first, second = (self.members[entry] for entry in pairs_within(self.offsets))
        example, cell = distinct_rows(np.column_stack([first, second]))
        ones = np.ones(max(len(cell), len(self.members)))
        by_cell = ones[: len(cell)], cell.astype(np.int32), offsets_of(pairs).astype(np.int32)
        by_set = ones[: len(self.members)], *self._indices
        return Memberships(
            members=sparse.csr_array(by_set, (self.sets, self.contestants)),
            pairs=sparse.csc_array(by_cell, (len(example), self.sets)),
            first=first[example],
            second=second[example],
        )

    @cached_property
    def _cells(self) -> Ints:
        return self.set_of_member * self.contestants + self.members

    @cached_property
    def _indices(self) -> tuple[Ints, Ints]:
        return self.members.astype(np.int32), self.offsets.astype(np.int32)

    def matrix(self, per_member: Floats) -> Sparse:
        """(sets, contestants and bundles), with a value for each member. An array if `dense`."""
        shape = (self.sets, self.contestants + len(self.bundles))
        if self.dense:
            return np.bincount(self._cells, per_member, self.sets * self.contestants).reshape(shape)
        # A copy, since scipy merges a set's repeated members in place.
        return sparse.csr_array((per_member, *self._indices), shape, copy=True)


def terms_of(choices: Choices, games: int) -> tuple[Terms, Sparse]:
    """Merge equal terms. Also gives (rows, games): each game's coefficient on each term."""
    contestants = choices.contestants
    game, coefficient, contestant = map(np.concatenate, zip(*choices.chosen, strict=True))
    entries = [(contestant, game, coefficient)]

    game, coefficient, size, members = map(np.concatenate, zip(*choices.sets, strict=True))
    offsets = offsets_of(size)
    members = sorted_within(members, offsets)
    example, set_of = distinct_ragged_rows(members, offsets)
    entries.append((contestants + set_of, game, coefficient))

    rows, batches = contestants + len(example), []
    for ties in choices.ties:
        below = set_of[ties.below]
        distinct, tie_of = distinct_rows(np.column_stack([below, ties.contestants]))
        entries.append((rows + tie_of, ties.game, ties.coefficient))
        tied, tie_rows = ties.contestants[distinct], rows + np.arange(len(distinct))
        batches.append(TieBatch(tied, below[distinct], tie_rows, contestants, len(example)))
        rows += len(distinct)

    row, game, coefficient = map(np.concatenate, zip(*entries, strict=True))
    kept = members[spans(offsets[example], size[example])]
    terms = Terms(contestants, offsets_of(size[example]), kept, choices.bundles, batches)
    return terms, incidence(row, game, (rows, games), coefficient)
