"""Sequential Elo: each game moves its players, in the order that the games were played."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import fsum

import numpy as np

from placings.rating.results import Results
from placings.support.arrays import Floats, Ints, pairs_within

_PAIRS_AT_ONCE = 400_000
# Adding this and taking it away rounds a float to a whole number, far faster than a call does.
_ROUNDER = 1.5 * 2**52


@dataclass(frozen=True, eq=False)
class Elo:
    """Each seat's Elo after its game, and each player's after them all."""

    start: float
    player: Ints  # (seats,)
    game: Ints  # (seats,)
    after: Floats  # (seats,)
    final: Floats  # (players,)

    @cached_property
    def before(self) -> Floats:
        """(seats,) what each player had after its previous game."""
        by_player = np.argsort(self.player, kind="stable")
        player, game = self.player[by_player], self.game[by_player]
        debut = np.diff(player, prepend=-1) != 0
        new_game = debut | (np.diff(game, prepend=-1) != 0)
        carried = np.where(debut, self.start, np.roll(self.after[by_player], 1))
        before = np.empty(len(player))
        before[by_player] = carried[new_game][np.cumsum(new_game) - 1]
        return before


def sequential_elo(games: Results, start: float, k: float) -> Elo:
    """Play through the games in their order. Ratings are rounded to a tenth after each."""
    rating, after = [float(start)] * games.players, np.empty(len(games.player))
    # After the players come places for the sides of the game in hand.
    rating += [0.0] * int(games.sides.sizes.max(initial=0))
    games_at_once = max(1, 2 * _PAIRS_AT_ONCE // int(games.sizes.max(initial=2)) ** 2)
    for first in range(0, len(games), games_at_once):
        part, seats = games.take(np.arange(first, min(first + games_at_once, len(games))))
        after[seats] = _play(rating, part, k)
    return Elo(start, games.player, games.game, after, np.array(rating[: games.players]))


def _play(rating: list[float], games: Results, k: float) -> Floats:
    """Update `rating`, and return each seat's after its game.

    The one loop that cannot be vectorised, so it is flat: a pair of sides at a time, where a
    game's last pair says where its seats stop.
    """
    sides, has_teams = games.sides, games.has_teams
    first, second = pairs_within(sides.offsets)
    game, rated_as = sides.game[first], sides.player
    if has_teams:
        rated_as = games.players + np.arange(len(sides.player)) - sides.offsets[sides.game]
    results = (1 + np.sign(sides.place[second] - sides.place[first])) / 2
    closing = np.where(np.diff(game, append=-1) != 0, games.offsets[game + 1], 0)
    shares = (sides.player[first] != sides.player[second]) * k / (sides.sizes - 1)[game]
    if has_teams:
        # A duel is worth a change for each player of the smaller side. Each side shares that out.
        players = np.bincount(games.side, games.first_on_side)
        shares *= np.minimum(players[first], players[second])
    columns = (rated_as[first], rated_as[second], shares, results, closing)

    change, done = [0.0] * len(rating), 0
    seats = games.player.tolist()  # each one's player, and once it is done its rating
    lineups = _lineups(games, rating, change)
    if has_teams:
        next(lineups)
    for a, b, share, result, stop in zip(*(column.data for column in columns), strict=True):
        gain = share * (result - 1.0 / (1.0 + 10.0 ** ((rating[b] - rating[a]) / 400.0)))
        change[a] += gain
        change[b] -= gain
        if stop:
            if has_teams:
                next(lineups)
            while done < stop:
                player = seats[done]
                exact = rating[player] + change[player]
                scaled = exact * 10.0
                tenths = scaled + _ROUNDER - _ROUNDER
                # Near a half, the product's own rounding could tip it the wrong way.
                rating[player] = seats[done] = (
                    tenths / 10.0 if -0.499 < scaled - tenths < 0.499 else round(exact, 1)
                )
                change[player] = 0.0
                done += 1
            if has_teams:
                next(lineups, None)
    return np.fromiter(seats, float, len(seats))


def _lineups(games: Results, rating: list[float], change: list[float]) -> Iterator[None]:
    """In turn: gives a game's sides their seats' mean, and shares out the sides' changes."""
    seated = games.player.tolist()
    members = [seated[start:stop] for start, stop in pairwise(games.side_offsets.tolist())]
    for first, last in pairwise(games.sides.offsets.tolist()):
        sides = list(enumerate(members[first:last], games.players))
        for side, players in sides:
            rating[side], change[side] = fsum(map(rating.__getitem__, players)) / len(players), 0.0
        yield
        for side, players in sides:
            distinct = set(players)
            for player in distinct:
                change[player] += change[side] / len(distinct)
        yield
