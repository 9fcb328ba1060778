"""Match-ups: how much better a player does against one opponent than their two strengths say.

Each pair of players who have met alone, not in teams, has a term in its log-odds. The terms are
fitted after the strengths, under a normal prior whose spread the games choose. Ratings ignore them.
"""

from math import comb, erfc, log1p, sqrt
from typing import NamedTuple

import numpy as np
from scipy import sparse

from placings.rating.forecast import POINTS, Beliefs
from placings.rating.pairs import Pairs
from placings.rating.results import Results
from placings.support.arrays import Bools, Floats, Ints, distinct_rows
from placings.support.sparse import Sparse, incidence

_SPREADS = np.arange(0, 404, 4) / POINTS  # those that are tried
_USUAL_SPREAD = 40 / POINTS  # the scale of the spread's prior, whose tail is heavy (Lomax)
_NEWTON_STEPS = 8
# An arena with no cycle is told that it has one at most this often.
_FALSE_CYCLES = 0.01
_CLEAR_SURPRISE = 3  # standard errors, by which a cycle's wins must pass what strengths explain


class Beat(NamedTuple):
    """One link of a cycle."""

    winner: int
    loser: int


class Matchups:
    """Each pair's record is kept for the player with the lower index."""

    def __init__(self, games: Results, player: Ints, strengths: Beliefs, counts: Floats) -> None:
        """`player` and `strengths` are by side of `games`, as `lone_players` gives the first."""
        self._players = int(player.max()) + 1
        pairs = Pairs.of(games)
        keys, is_first = self._keys(player[pairs.above], player[pairs.below])
        pairs, is_first = pairs.where(keys >= 0), is_first[keys >= 0]
        keys = keys[keys >= 0]
        example, pair = distinct_rows(keys[:, None])
        self._known = keys[example]
        won = np.where(pairs.drawn, 0.5, is_first)
        expected = _chance(np.where(is_first, 1, -1) * pairs.log_odds(strengths))
        weight, times = games.weight[pairs.game], counts[pairs.game]
        quantities: tuple[Floats, ...] = weight, weight * won, weight * expected
        self._met, self._won, self._expected = (
            np.bincount(pair, times * values, len(self._known)).astype(float)
            for values in quantities
        )
        # A weight makes a game count for more or less, but not occur more or less often.
        self._meetings = np.bincount(pair, times, len(self._known))
        self.spread = self._likeliest_spread()
        # (pairs, games): the same quantities, so that any counts of the games give their totals.
        self._by_game: list[Sparse] = []
        if self.spread:
            shape = len(self._known), len(games)
            self._by_game = [incidence(pair, pairs.game, shape, values) for values in quantities]

    def between(self, first: Ints, second: Ints) -> Floats:
        """What to add to the log-odds that each first player finishes above the second."""
        terms = np.zeros(len(first))
        if self.spread:
            has_met, pair, sign = self._find(first, second)
            totals = self._met[pair], self._won[pair], self._expected[pair]
            terms[has_met] = sign * self._term(*totals)
        return terms

    def held_out(
        self, first: Ints, second: Ints, seen: Floats, column: Ints, moved: Floats
    ) -> Floats:
        """As `between`, from only the counts in each one's `column` of `seen`.

        `moved` is how far the strengths from those counts have moved each one's log-odds.
        """
        terms = np.zeros(len(first))
        has_met, pair, sign = self._find(first, second)
        met, won, expected = ((matrix @ seen)[pair, column[has_met]] for matrix in self._by_game)
        terms[has_met] = sign * self._term(met, won, expected, sign * moved[has_met])
        return terms

    def strongest_cycle(self, design_effect: Floats) -> list[Beat]:
        """Three players who each clearly beat the next, beyond what their strengths explain.

        Empty if there are none. `design_effect` is by player: how much clusters add to a variance.
        """
        if not self.spread:
            return []
        one, other = np.divmod(self._known, self._players)
        games = self._meetings / np.maximum(design_effect[one], design_effect[other])
        won, expected = (
            total / np.maximum(self._met, 1e-9) for total in (self._won, self._expected)
        )
        # The lead in standard errors, with a correction for continuity.
        lead = (games * np.abs(2 * won - 1) - 1) / np.sqrt(np.maximum(games, 1))
        # Among equals, any three form a cycle with every lead past z at a chance of 2 Q(z)³.
        most = (_FALSE_CYCLES / (2 * max(comb(self._players, 3), 1))) ** (1 / 3)
        clear = np.array([n for n in np.flatnonzero(lead > 0) if _upper_tail(lead[n]) < most], int)
        is_first = won > 0.5
        winner, loser = np.where(is_first, one, other)[clear], np.where(is_first, other, one)[clear]
        surprise = np.where(is_first, won - expected, expected - won)
        variance = expected * (1 - expected) / np.maximum(games, 1e-9)

        def is_surprising(links: Ints) -> bool:
            pair = clear[links]
            return bool(surprise[pair].sum() > _CLEAR_SURPRISE * sqrt(variance[pair].sum()))

        cycles = filter(is_surprising, _triangles(winner, loser, self._players))
        best = max(cycles, key=lambda links: lead[clear[links]].min(), default=())
        return [Beat(int(winner[link]), int(loser[link])) for link in best]

    def _keys(self, first: Ints, second: Ints) -> tuple[Ints, Bools]:
        """Each pair's key, or -1 unless both play alone; and whether the first has its record."""
        low, high = np.minimum(first, second), np.maximum(first, second)
        is_pair = (low >= 0) & (low != high) & (high < self._players)
        return np.where(is_pair, low * self._players + high, -1), first < second

    def _find(self, first: Ints, second: Ints) -> tuple[Ints, Ints, Floats]:
        """Which of these pairs have met; and for those, their index and their sign."""
        keys, is_first = self._keys(first, second)
        pair = np.minimum(np.searchsorted(self._known, keys), len(self._known) - 1)
        has_met = np.flatnonzero(self._known[pair] == keys)
        return has_met, pair[has_met], np.where(is_first[has_met], 1.0, -1.0)

    def _likeliest_spread(self) -> float:
        """By the marginal likelihood of the pairs' surprises, each taken as normal."""
        repeats = (self._meetings > 1) & (self._met > 0)  # one game cannot show a habit
        games, met = self._meetings[repeats], self._met[repeats]
        expected = self._expected[repeats] / met
        squared_surprise = (games * (self._won[repeats] / met - expected)) ** 2
        information = np.maximum(games * expected * (1 - expected), 1e-9)

        def log_posterior(spread: float) -> float:
            variance = information * (1 + spread**2 * information)
            misfit = float((squared_surprise / variance + np.log(variance)).sum())
            return -misfit / 2 - 2 * log1p(spread / _USUAL_SPREAD)

        return float(max(_SPREADS, key=log_posterior))

    def _term(
        self, met: Floats, won: Floats, expected: Floats, moved: Floats | float = 0
    ) -> Floats:
        """The posterior mode of each pair's term, by Newton's method."""
        share = np.clip(expected / np.maximum(met, 1e-9), 1e-6, 1 - 1e-6)
        offset, term = np.log(share / (1 - share)) + moved, np.zeros(len(met))
        for _ in range(_NEWTON_STEPS):
            chance = _chance(offset + term)
            slope = won - met * chance - term / self.spread**2
            term += np.clip(slope / (met * chance * (1 - chance) + 1 / self.spread**2), -1, 1)
        return term


def lone_players(games: Results, owner: Ints) -> Ints:
    """For each side: its player if it has one seat, and otherwise -1."""
    starts = games.side_offsets[:-1]
    return np.where(np.diff(games.side_offsets) == 1, owner[games.player[starts]], -1)


def _triangles(winner: Ints, loser: Ints, players: int) -> list[Ints]:
    """Every three links that form a cycle, each in order from its lowest player."""
    link = sparse.csr_array((np.arange(1, len(winner) + 1), (winner, loser)), (players, players))
    back, found = link.T.tocsr(), []
    closing = (link @ link).multiply(back).tocoo()  # a beats b, b beats c, and c beats a
    for a, c in zip(closing.row.tolist(), closing.col.tolist(), strict=True):
        for b in np.intersect1d(link[[a]].indices, back[[c]].indices).tolist():
            if a < min(b, c):
                found.append(np.array([link[a, b], link[b, c], link[c, a]]) - 1)
    return found


def _chance(log_odds: Floats) -> Floats:
    chance: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return chance


def _upper_tail(z: float) -> float:
    return erfc(z / sqrt(2)) / 2
