"""An arena's log posterior, ready for any counts of its games: all, a resample, or the earliest."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property

import numpy as np

from placings.rating.data import Results, drawn_pairs, tally_of
from placings.rating.design import Block, Design
from placings.rating.likelihood.terms import Choices, terms_of
from placings.support.arrays import Floats, Ints, distinct_rows
from placings.support.sparse import Sparse, incidence


class Posterior:
    """The real games' terms, and those of a virtual draw between every two who were opponents.

    `counts` are (distinct games, ...) throughout, and `coefficients` are (terms, ...).
    """

    def __init__(
        self, results: Results, blocks: Sequence[Block], anchor: int | None, anchor_rating: float
    ) -> None:
        self.anchor, self.anchor_rating, self.players = anchor, anchor_rating, results.players
        self.tally = tally_of(results)
        self.design, self.games = Design(blocks, self.tally.contestants), self.tally.games
        self.counts: Floats = self.tally.count.astype(float)
        self.pairs, self._meetings = _meetings(self.games)

        choices = Choices(self.tally.contestants.total)
        choices.add(self.games.sides, self.tally.contestant, 0)
        virtual = drawn_pairs(self.players, self.pairs)
        choices.add(virtual, virtual.player, len(self.games))
        self.terms, by_game = terms_of(choices, len(self.games) + len(virtual))
        self.by_game: Sparse = by_game[:, : len(self.games)]  # (terms, distinct games)
        self.by_game.data *= self.games.weight[self.by_game.indices]
        # Sets sort by size, so the virtual games touch only the first terms.
        first_terms = self.terms.contestants + int((np.diff(self.terms.offsets) <= 2).sum())
        self._virtual = by_game[:first_terms, len(self.games) :].astype(np.float32)

    def with_block(self, block: Block) -> "Posterior":
        """With `block` in place of the one of its name, which has the same levels."""
        other = copy(self)
        blocks = [block if own.name == block.name else own for own in self.design.blocks]
        other.design = Design(blocks, self.tally.contestants)
        return other

    @cached_property
    def attendance(self) -> Sparse:
        """(players, distinct games): 1 where the player had a seat."""
        seats = self.games.first_seats
        shape = (self.players, len(self.games))
        return incidence(self.games.player[seats], self.games.game[seats], shape).astype(np.float32)

    def shared_games(self, counts: Floats) -> Floats:
        """(pairs, ...)."""
        shared: Floats = self._meetings @ counts
        return shared

    def draws_by_pair(self, counts: Floats, prior: float) -> Floats:
        """(pairs, ...): `prior` draws for each player, spread by the games shared."""
        shared = self.shared_games(counts)
        per_meeting = prior / np.maximum(self._pair_members.T @ shared, 1)
        draws: Floats = shared * (self._pair_members @ per_meeting)
        return draws

    def virtual_draws(self, counts: Floats, prior: float) -> Floats:
        """The coefficients of those draws."""
        coefficients: Floats = self._virtual @ self.draws_by_pair(counts, prior)
        return coefficients

    def coefficients(self, counts: Floats, virtual: Floats) -> Floats:
        """Of every term, in the precision of `counts`."""
        by_game = self._by_game_in_single if counts.dtype == np.float32 else self.by_game
        coefficients: Floats = by_game @ counts
        coefficients[: len(virtual)] += virtual.astype(coefficients.dtype, copy=False)
        return coefficients

    @cached_property
    def _by_game_in_single(self) -> Sparse:
        return self.by_game.astype(np.float32)

    @cached_property
    def _pair_members(self) -> Sparse:
        pair, shape = np.repeat(np.arange(len(self.pairs)), 2), (len(self.pairs), self.players)
        return incidence(pair, self.pairs.ravel(), shape).astype(np.float32)


def _meetings(games: Results) -> tuple[Ints, Sparse]:
    """The pairs of players who were opponents, and (pairs, games) with 1 where they did."""
    first, second = games.rivals
    a, b = games.player[first], games.player[second]
    pairs = np.array([np.minimum(a, b), np.maximum(a, b)]).T
    example, pair = distinct_rows(pairs)
    meetings = incidence(pair, games.game[first], (len(example), len(games)))
    meetings.data[:] = 1  # players with several seats meet once a game
    return pairs[example], meetings.astype(np.float32)
