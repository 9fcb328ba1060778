"""Everything about an arena's fit that does not depend on how often each game is counted."""

from functools import cached_property

import numpy as np

from placings.arrays import Floats, Ints, distinct_rows
from placings.rating.choices import Choices
from placings.rating.design import Sparse, incidence
from placings.rating.results import Results, drawn_pairs
from placings.rating.tally import tally_of
from placings.rating.terms import terms_of


class Model:
    """The real games' terms, and those of a virtual draw between every two players who met.

    `counts` are (distinct games, ...) throughout: all the games, a resample, or those up to a date.
    """

    def __init__(self, results: Results, anchor: int | None) -> None:
        self.anchor, self.players = anchor, results.players
        self.tally = tally_of(results)
        self.design, self.games = self.tally.design, self.tally.games
        self.counts: Floats = self.tally.count.astype(float)
        self.pairs, self._meetings = _meetings(self.games)

        choices = Choices(self.design.units)
        choices.add(self.games, self.tally.unit, 0)
        virtual = drawn_pairs(self.players, self.pairs, results.values.shape[1])
        choices.add(virtual, virtual.player, len(self.games))
        self.terms = terms_of(choices, len(self.games) + len(virtual))
        self.real: Sparse = self.terms.coefficients[:, : len(self.games)]
        self.virtual: Sparse = self.terms.coefficients[:, len(self.games) :]

    @property
    def is_large(self) -> bool:
        """Whether one fit spends its time in array operations, which threads can share."""
        return len(self.terms.members) + self.players**2 > 100_000

    @cached_property
    def attendance(self) -> Sparse:
        """(players, distinct games): 1 where the player had a seat."""
        seats = self.games.first_seats
        shape = (self.players, len(self.games))
        return incidence(self.games.player[seats], self.games.game[seats], shape)

    @cached_property
    def _pair_members(self) -> Sparse:
        pair = np.repeat(np.arange(len(self.pairs)), 2)
        return incidence(pair, self.pairs.ravel(), (len(self.pairs), self.players))

    def shared_games(self, counts: Floats) -> Floats:
        """(pairs, ...)."""
        shared: Floats = self._meetings @ counts
        return shared

    def prior_coefficients(self, counts: Floats) -> Floats:
        """(rows, ...) for one virtual draw each, spread over opponents by the games shared."""
        shared = self.shared_games(counts)
        per_meeting = 1 / np.maximum(self._pair_members.T @ shared, 1)
        coefficients: Floats = self.virtual @ (shared * (self._pair_members @ per_meeting))
        return coefficients


def _meetings(games: Results) -> tuple[Ints, Sparse]:
    """The pairs of players who met, and (pairs, games) with 1 where they did."""
    first, second = games.rivals
    if not (once := games.first_seats).all():
        first, second = (seats[once[first] & once[second]] for seats in games.rivals)
    a, b = games.player[first], games.player[second]
    pairs = np.array([np.minimum(a, b), np.maximum(a, b)]).T
    example, pair = distinct_rows(pairs)
    return pairs[example], incidence(pair, games.game[first], (len(example), len(games)))
