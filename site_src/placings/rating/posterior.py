"""An arena's log posterior, ready for any counts of its games: all, a resample, or the earliest."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse

from placings.rating.connectivity import components, excess_resistance, merged_groups
from placings.rating.design import Block, Design
from placings.rating.likelihood.evaluate import Likelihood
from placings.rating.likelihood.terms import Choices, terms_of
from placings.rating.results import Results, drawn_pairs, tally_of
from placings.rating.walk import Walk
from placings.support.arrays import Floats, Ints, distinct_rows
from placings.support.sparse import Sparse, presence

# Players: in a larger field, finding the weak links again costs more than a refit.
_MOST_RELINKED = 1_000


class Posterior:
    """The real games' terms, and those of a virtual draw between every two who were opponents.

    `counts` are (distinct games, ...) throughout, and `coefficients` are (terms, ...). With a
    walk, the players of `games` and `pairs` are its nodes, and `owner` gives each one's player.
    """

    def __init__(
        self,
        results: Results,
        blocks: Sequence[Block],
        anchor: int | None,
        anchor_rating: float,
        walk: Walk | None = None,
    ) -> None:
        self.anchor, self.anchor_rating = anchor, anchor_rating
        self.players = results.players
        self.walk = walk
        self.owner = walk.owner if walk else np.arange(results.players)
        if walk:
            results = replace(results, players=len(walk.owner), player=walk.node)
        self.tally = tally_of(results)
        self.design, self.games = Design(blocks, self.tally.contestants), self.tally.games
        self.counts: Floats = self.tally.count.astype(float)
        self.pairs, self._meetings = _meetings(self.games)

        choices = Choices(self.tally.contestants.total)
        choices.add(self.games.sides, self.tally.contestant, 0)
        virtual = drawn_pairs(results.players, self.pairs)
        choices.add(virtual, virtual.player, len(self.games))
        self.terms, by_game = terms_of(choices, len(self.games) + len(virtual))
        self.by_game: Sparse = by_game[:, : len(self.games)]  # (terms, distinct games)
        self.by_game.data *= self.games.weight[self.by_game.indices]
        # Sets sort by size, so the virtual games touch only the first terms.
        first_terms = self.terms.contestants + int((np.diff(self.terms.offsets) <= 2).sum())
        self._virtual = by_game[:first_terms, len(self.games) :].astype(np.float32)

    def with_walk(self, walk: Walk) -> "Posterior":
        """A copy for a walk that has the same nodes, but another drift or step."""
        players, *effects = self.design.blocks
        other = self.with_penalties([walk.block(players.labels), *effects])
        other.walk = walk
        return other

    def with_penalties(self, blocks: Sequence[Block]) -> "Posterior":
        other = copy(self)
        other.design = self.design.with_penalties(blocks)
        return other

    @cached_property
    def attendance(self) -> Sparse:
        """(players, distinct games): 1 where the player had a seat."""
        seats = self.games.first_seats
        shape = (self.players, len(self.games))
        # Two versions of one player may meet.
        return presence(self.owner[self.games.player[seats]], self.games.game[seats], shape)

    def shared_games(self, counts: Floats) -> Floats:
        """(pairs, ...): how many games each pair met in."""
        shared: Floats = self._meetings @ counts
        return shared

    def draws_by_pair(self, counts: Floats, prior: float) -> Floats:
        """(pairs, ...): the virtual draws. Each player has `prior` of them, spread over its games.

        Almost none of those reach a weak link, so such a link gets up to twice `prior` by itself.
        The weak links are those of all the games, unless `counts` is one column of a small field.
        """
        shared = self.shared_games(counts)
        is_one_part = counts.ndim == 1 and counts is not self.counts
        finds_links = is_one_part and self.players <= _MOST_RELINKED
        excess = self._excess_under(shared) if finds_links else self._excess
        per_game = self._spread(shared)
        np.maximum(per_game.T, 2 * excess.astype(per_game.dtype), out=per_game.T)
        draws: Floats = prior * shared * per_game
        return draws

    def tied_groups(self, games: int) -> Ints:
        """By player: equal for those who are not parted by weak links of fewer than that many."""
        is_strong = 2 * self._excess <= self._spread(self.shared_games(self.counts))
        group = components(self.owner[self.pairs[is_strong]], self.players)
        return merged_groups(group, self.attendance, self.counts, games)

    def virtual_draws(self, counts: Floats, prior: float) -> Floats:
        """The terms' coefficients from the virtual draws alone."""
        coefficients: Floats = self._virtual @ self.draws_by_pair(counts, prior)
        return coefficients

    def coefficients(self, counts: Floats, virtual: Floats) -> Floats:
        """Every term's coefficient, in the precision of `counts`."""
        by_game = self._by_game_in_single if counts.dtype == np.float32 else self.by_game
        coefficients: Floats = by_game @ counts
        coefficients[: len(virtual)] += virtual.astype(coefficients.dtype, copy=False)
        return coefficients

    def precisions(self, likelihood: Likelihood, coefficients: Floats) -> Floats:
        """The precision that those terms give each player, or each node of a walk."""
        return self.design.information(likelihood.hessian(coefficients))[: len(self.owner)]

    def precisions_of_draws(self, prior: float) -> Floats:
        """The precision that the virtual draws alone would give, if all players were level."""
        draws = np.repeat(self.draws_by_pair(self.counts, prior), 2)
        return np.bincount(self.pairs.ravel(), draws, len(self.owner)) / 4

    def _spread(self, shared: Floats) -> Floats:
        """(pairs, ...): one over each of the two players' meetings, added up."""
        meetings = np.maximum(self._pairs_of_player @ shared, 1)
        spread: Floats = self._pair_members @ (1 / meetings)
        return spread

    @cached_property
    def _excess(self) -> Floats:
        return self._excess_under(self.shared_games(self.counts))

    def _excess_under(self, shared: Floats) -> Floats:
        return excess_resistance(self.owner[self.pairs], shared, self.design.blocks[0].labels)

    @cached_property
    def _by_game_in_single(self) -> Sparse:
        return self.by_game.astype(np.float32)

    @cached_property
    def _pair_members(self) -> Sparse:
        ends = self.owner[self.pairs.ravel()]
        parts = np.ones(len(ends), np.float32), ends, np.arange(0, len(ends) + 1, 2)
        return sparse.csr_array(parts, (len(self.pairs), self.players))

    @cached_property
    def _pairs_of_player(self) -> Sparse:
        return self._pair_members.T


def _meetings(games: Results) -> tuple[Ints, Sparse]:
    """The pairs of players who were opponents, and (pairs, games) with 1 where they did."""
    first, second = games.rivals
    a, b = games.player[first], games.player[second]
    pairs = np.array([np.minimum(a, b), np.maximum(a, b)]).T
    example, pair = distinct_rows(pairs)
    # Players with several seats meet once a game.
    return pairs[example], presence(pair, games.game[first], (len(example), len(games)))
