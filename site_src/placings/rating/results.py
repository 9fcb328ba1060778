"""The fit's input: rated games as arrays, and the distinct games among them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from placings.support.arrays import (
    Bools,
    Floats,
    Ints,
    distinct_ragged_rows,
    distinct_rows,
    offsets_of,
    pairs_within,
    reduced_within,
    row_of_entry,
    scrambled,
    sorted_within,
    spans,
)

_REFINEMENTS = 3


@dataclass(frozen=True, eq=False)
class Results:
    """Rated games. Game `g` has the seats `offsets[g]:offsets[g + 1]`.

    A seat has the place of its side.
    """

    players: int
    offsets: Ints
    weight: Floats  # (games,) of all that the game says
    share_played: Floats  # (games,) before its first forfeit: a further weight on the played order
    player: Ints  # (seats,)
    place: Ints  # (seats,) in the full order: 1, 1, 3 for a tie
    forfeited: Bools  # (seats,)
    levels: Ints  # (seats, blocks other than the players'): 0 for none
    side_offsets: Ints  # side `s` has the seats `side_offsets[s]:side_offsets[s + 1]`

    def __len__(self) -> int:
        return len(self.weight)

    @property
    def has_teams(self) -> bool:
        return len(self.side_offsets) <= len(self.player)

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def game(self) -> Ints:
        """The game of each seat."""
        return row_of_entry(self.offsets)

    @cached_property
    def side(self) -> Ints:
        """The side of each seat."""
        return row_of_entry(self.side_offsets)

    @property
    def sides(self) -> "Results":
        """The games with one seat for each side, whose `player` is a number for its line-up."""
        return self._sides if self.has_teams else self

    @cached_property
    def draw(self) -> Bools:
        """The games in which every side tied."""
        all_first: Bools = reduced_within(np.maximum, self.place, self.offsets) == 1
        return all_first

    @cached_property
    def rivals(self) -> tuple[Ints, Ints]:
        """Every two players on different sides of one game, as seats, the earlier one first."""
        first, second = pairs_within(self.offsets)
        kept = self.player[first] != self.player[second]
        if self.has_teams:
            once = self.first_on_side
            kept &= (self.side[first] != self.side[second]) & once[first] & once[second]
        return (first, second) if kept.all() else (first[kept], second[kept])

    @cached_property
    def partners(self) -> tuple[Ints, Ints]:
        """Every two players on one side, as seats."""
        first, second = pairs_within(self.side_offsets)
        kept = self.first_on_side[first] & self.first_on_side[second]
        return first[kept], second[kept]

    @cached_property
    def first_seats(self) -> Bools:
        """One seat for each player in each game."""
        return self._first_within(self.offsets)

    @cached_property
    def first_on_side(self) -> Bools:
        """One seat for each player on each side."""
        if not self.has_teams:
            return np.ones(len(self.player), bool)
        return self._first_within(self.side_offsets)

    def side_means(self, per_seat: Floats) -> Floats:
        """For each side, the mean of its seats' values."""
        means: Floats = np.add.reduceat(per_seat, self.side_offsets[:-1])
        return means / np.diff(self.side_offsets)

    def take(self, games: Ints) -> tuple["Results", Ints]:
        """Those games in that order, and the indices of their seats."""
        if len(games) == len(self) and (np.diff(games) > 0).all():
            return self, np.arange(len(self.player))
        seats, sides = spans(self.offsets[games], self.sizes[games]), self.sides
        side_sizes = np.diff(self.side_offsets)[spans(sides.offsets[games], sides.sizes[games])]
        part = Results(
            self.players,
            offsets=offsets_of(self.sizes[games]),
            weight=self.weight[games],
            share_played=self.share_played[games],
            player=self.player[seats],
            place=self.place[seats],
            forfeited=self.forfeited[seats],
            levels=self.levels[seats],
            side_offsets=offsets_of(side_sizes),
        )
        return part, seats

    def _first_within(self, offsets: Ints) -> Bools:
        first, second = pairs_within(offsets)
        seats = np.ones(len(self.player), bool)
        seats[second[self.player[first] == self.player[second]]] = False
        return seats

    @cached_property
    def _sides(self) -> "Results":
        first, members = self.side_offsets[:-1], sorted_within(self.player, self.side_offsets)
        lineups, lineup = distinct_ragged_rows(members, self.side_offsets)
        return replace(
            self,
            players=len(lineups),
            offsets=np.searchsorted(self.side_offsets, self.offsets),
            player=lineup,
            place=self.place[first],
            forfeited=self.forfeited[first],
            levels=self.levels[first, :0],
            side_offsets=np.arange(len(first) + 1),
        )


def drawn_pairs(players: int, pairs: Ints) -> Results:
    """A drawn two-player game for each row of `pairs`."""
    seats = pairs.size
    return Results(
        players,
        offsets=np.arange(0, seats + 1, 2),
        weight=np.ones(len(pairs)),
        share_played=np.ones(len(pairs)),
        player=pairs.ravel(),
        place=np.ones(seats, np.int64),
        forfeited=np.zeros(seats, bool),
        levels=np.zeros((seats, 0), np.int64),
        side_offsets=np.arange(seats + 1),
    )


class Contestants(NamedTuple):
    """What takes a place in a game: an entrant, which is a player with its effects, or several.

    The first entrants are the players with no effects, and the first contestants are the entrants.
    """

    levels: Ints  # (entrants, blocks), the players' block first
    offsets: Ints  # contestant `c` is made of the entrants `members[offsets[c]:offsets[c + 1]]`
    members: Ints

    @property
    def total(self) -> int:
        return len(self.offsets) - 1


@dataclass(frozen=True, eq=False)
class Tally:
    """The distinct games. Sides sort by place, forfeit and contestant; games by their sides."""

    games: Results
    count: Ints  # how often each of `games` occurs
    which: Ints  # for each game of the input, its index in `games`
    contestants: Contestants
    contestant: Ints  # of each side in `games`
    input: Results
    input_entrant: Ints  # of each seat of the input
    input_contestant: Ints  # of each side of the input

    def counts_of(self, games: Ints | Bools | slice) -> Floats:
        """How often each distinct game occurs among some games of the input."""
        return np.bincount(self.which[games], minlength=len(self.count)).astype(float)

    @cached_property
    def nameless_order(self) -> Ints:
        """The distinct games, in an order that renaming the players does not change.

        They sort by a fingerprint of their results and their players' records, found by colour
        refinement (Weisfeiler and Leman 1968). Only games that it cannot tell apart go by names.
        """
        games, starts = self.games, self.games.offsets[:-1]
        finish = scrambled(games.place * 2 + games.forfeited)
        for levels in games.levels.T:
            finish = scrambled(finish + levels)
        of_game = scrambled(self.count) + games.share_played.view(np.int64)
        of_game += (games.weight - 1).view(np.int64)
        record = np.zeros(games.players, np.int64)
        for _ in range(_REFINEMENTS):
            game = of_game + np.add.reduceat(scrambled(finish + record[games.player]), starts)
            np.add.at(record, games.player, scrambled(finish + game[games.game]))
        return np.argsort(game, kind="stable")

    @cached_property
    def nameless_rank(self) -> Ints:
        """Each game of the input's position in that order, with identical ones side by side."""
        position, rank = np.empty_like(self.count), np.empty_like(self.which)
        position[self.nameless_order] = np.arange(len(position))
        # Sorting values is many times faster than a stable sort of indices.
        keys = np.sort(position[self.which] * len(rank) + np.arange(len(rank)))
        rank[keys % len(rank)] = np.arange(len(rank))
        return rank


def tally_of(results: Results) -> Tally:
    """Merge the games that are identical, so that the fit handles each only once."""
    levels, input_entrant = _entrants(results)
    contestants, of_input = _contestants(results, levels, input_entrant)
    sides = results.sides
    keys = (sides.place * 2 + sides.forfeited) * contestants.total + of_input
    keys = sorted_within(keys, sides.offsets)
    example, which = distinct_ragged_rows(keys, sides.offsets)
    for weight in (results.share_played, results.weight):
        if (weight != 1).any():
            _, codes = np.unique(weight, return_inverse=True)
            example, which = distinct_rows(np.column_stack([which, codes]))

    keys = keys[spans(sides.offsets[example], sides.sizes[example])]
    finish, contestant = np.divmod(keys, contestants.total)
    entrant, side_offsets = contestant, np.arange(len(keys) + 1)
    if results.has_teams:
        size = np.diff(contestants.offsets)[contestant]
        entrant = contestants.members[spans(contestants.offsets[contestant], size)]
        finish, side_offsets = np.repeat(finish, size), offsets_of(size)
    games = Results(
        results.players,
        offsets=offsets_of(results.sizes[example]),
        weight=results.weight[example],
        share_played=results.share_played[example],
        player=levels[entrant, 0],
        place=finish // 2,
        forfeited=finish % 2 == 1,
        levels=levels[entrant, 1:],
        side_offsets=side_offsets,
    )
    return Tally(
        games, np.bincount(which), which, contestants, contestant, results, input_entrant, of_input
    )


def _entrants(results: Results) -> tuple[Ints, Ints]:
    """Each distinct player-and-levels, and which of them each seat is."""
    players, blocks = results.players, results.levels.shape[1]
    bare = np.column_stack([np.zeros((players, blocks), np.int64), np.arange(players)])
    if blocks == 0:
        return bare, results.player
    rows = np.vstack([bare, np.column_stack([results.levels, results.player])])
    example, entrant = distinct_rows(rows)
    return np.roll(rows[example], 1, axis=1), entrant[players:]


def _contestants(results: Results, levels: Ints, entrant: Ints) -> tuple[Contestants, Ints]:
    """The distinct contestants, and which of them each side is."""
    alone = np.arange(len(levels))
    if not results.has_teams:
        return Contestants(levels, np.arange(len(levels) + 1), alone), entrant
    members = np.concatenate([alone, sorted_within(entrant, results.side_offsets)])
    offsets = np.concatenate([alone, len(levels) + results.side_offsets])
    example, contestant = distinct_ragged_rows(members, offsets)
    sizes = np.diff(offsets)[example]
    members = members[spans(offsets[example], sizes)]
    return Contestants(levels, offsets_of(sizes), members), contestant[len(levels) :]
