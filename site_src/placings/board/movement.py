"""Why each rating moved, as a statement of account whose rows add up.

The period is the games since the previous site, or else each player's latest. Games are counted in
the account's order, which puts those since the previous site last.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from placings.board.rated import EloStamps, Rated
from placings.board.schema import Change, Expectation, Movement, Previous, Row, Standing, Swing
from placings.board.standings import headline
from placings.games.table import Column
from placings.rating import Fit, Results
from placings.rating.forecast import tenths, win_chance
from placings.support.arrays import Bools, Floats, Ints, distinct_rows, offsets_of, pairs_within

LATEST_GAMES = 5  # the period, with no previous site
GAMES_NAMED = 10  # a player's earlier games in the period share one row
_SAME_POINTS = 1  # a difference from the previous site that needs no other cause
_NO_MOVEMENT = Movement(None, [], [], [], [])


class _Played(NamedTuple):
    """Some of a player's games."""

    numbers: Ints  # in the account's order, from 0
    seats: Ints

    def since(self, start: int) -> "_Played":
        first = np.searchsorted(self.numbers, start)
        return _Played(self.numbers[first:], self.seats[first:])


class _Opening(NamedTuple):
    """A player after the games before its period."""

    games: int
    rating: float
    on_scale: bool  # whether it had played, and was linked as it is today


class _Steps(NamedTuple):
    """For each of some games of a player: the step that has it, and what that did to the rating."""

    start: Ints
    length: Ints
    points: Floats
    joins: Bools


class _RefitLedger:
    """One run of refits, which serves all the players."""

    def __init__(self, fit: Fit, results: Results, order: Ints, wanted: Ints) -> None:
        stages = fit.stages(order, wanted)
        self._cuts = np.array([stage.games for stage in stages])
        self._ratings = tenths(np.column_stack([stage.ratings for stage in stages]))
        self._on_scale = np.column_stack([stage.on_scale for stage in stages])
        self.seat_ratings = np.zeros(len(results.player))
        for stage in stages:
            self.seat_ratings[stage.seats] = stage.seat_ratings

    def opening(self, player: int, start: int, played: _Played) -> _Opening:
        """A player's rating at the last refit at or before `start`."""
        stage = np.searchsorted(self._cuts, start, "right") - 1
        rating, on_scale = self._ratings[player, stage], self._on_scale[player, stage]
        return _Opening(int(self._cuts[stage]), float(rating), bool(on_scale))

    def steps(self, player: int, played: _Played) -> _Steps:
        stage = np.searchsorted(self._cuts, played.numbers, "right") - 1
        ratings, on_scale = self._ratings[player], self._on_scale[player]
        return _Steps(
            start=self._cuts[stage],
            length=self._cuts[stage + 1] - self._cuts[stage],
            points=ratings[stage + 1] - ratings[stage],
            joins=on_scale[stage + 1] & ~on_scale[stage],
        )


class _EloLedger:
    """Each game is a step, and nobody else's moves a player."""

    def __init__(self, elo: EloStamps, results: Results) -> None:
        self._changes, self._final = elo.after - elo.before, elo.final
        self.seat_ratings = results.side_means(elo.before)[results.side]

    def opening(self, player: int, start: int, played: _Played) -> _Opening:
        rating = self._final[player] - self._changes[played.since(start).seats].sum()
        return _Opening(start, float(rating), on_scale=True)

    def steps(self, player: int, played: _Played) -> _Steps:
        ones = np.ones(len(played.seats), np.int64)
        return _Steps(played.numbers, ones, self._changes[played.seats], joins=ones < 0)


def movements(
    standings: Collection[Standing],
    ids: Column,
    rated: Rated,
    fit: Fit,
    elo: EloStamps | None,
    previous: Previous,
) -> dict[str, Movement]:
    """`ids` are those of the rated games. With `elo`, the rows are Elo's."""
    found = dict.fromkeys(rated.names, _NO_MOVEMENT)
    if not rated.in_sequence.any():
        return found
    results, shown = rated.results, previous.elo if elo else previous.ratings
    is_new = np.fromiter(map(set(previous.new_games).__contains__, ids), bool, len(ids))
    # Counted results have no place in the order of play, so they come first.
    order = elo.order if elo else np.argsort(rated.in_sequence, kind="stable")
    counted = len(ids) - int(rated.in_sequence.sum())
    if shown:
        order = order[np.argsort(is_new[order], kind="stable")]
    played = _played_by_player(results, order)

    starts = {}
    for standing in standings:
        player = rated.index_of[standing.player]
        if shown:
            starts[player] = len(ids) - int(is_new.sum())
        elif standing.status != "inactive" and played[player].numbers[-1] >= counted:
            starts[player] = int(played[player].since(counted).numbers[-LATEST_GAMES:][0])
    if not starts:
        return found
    numbers = np.concatenate([played[p].since(start).numbers for p, start in starts.items()])
    wanted = np.concatenate([list(starts.values()), numbers, numbers + 1])
    ledger = _EloLedger(elo, results) if elo else _RefitLedger(fit, results, order, wanted)
    expected = _expected_places(results, ledger.seat_ratings)

    for standing in standings:
        player = rated.index_of[standing.player]
        if player not in starts:
            continue
        start, opening, on_scale = ledger.opening(player, starts[player], played[player])
        in_period = played[player].since(start)
        games = ids[order[in_period.numbers]]
        rows, swings = _rows(ledger.steps(player, in_period), games, expected[in_period.seats])
        is_since_previous = bool(shown) and start == starts[player]
        before = shown.get(standing.player, opening) if is_since_previous else opening
        total = _tenth(headline(standing, by_elo=elo is not None) - before)
        of_rows = _tenth(sum(row.points for row in rows))
        is_revised = abs(before - opening) >= _SAME_POINTS
        change = Change(
            total=total,
            own=of_rows,
            own_games=len(games),
            others=_tenth(total - of_rows),
            other_games=len(ids) - start - len(games),
            since_previous_site=is_since_previous,
            revised=is_revised,
            before=_tenth(before),
            revision=_tenth(opening - before) if is_revised else 0.0,
            rescaled=not on_scale and len(games) < standing.games,
        )
        swings.sort(key=lambda swing: -abs(swing.points))
        lifted = [swing for swing in swings if swing.points >= 0]
        lowered = [swing for swing in swings if swing.points < 0]
        named = [result.game for row in rows for result in row.results]
        found[standing.player] = Movement(change, lifted, lowered, named[::-1], rows)
    return found


def _rows(steps: _Steps, games: Column, expected: Floats) -> tuple[list[Row], list[Swing]]:
    """A row for each step that has one of the latest games, and one for all the steps before."""
    count = len(games)
    first_named = max(count - GAMES_NAMED, 0)
    opens_step = np.diff(steps.start, prepend=-1) != 0
    firsts = np.flatnonzero(opens_step)
    ends = np.append(firsts[1:], count)[: len(firsts)]
    is_earlier = ends <= first_named
    parts = [[step] for step in np.flatnonzero(~is_earlier).tolist()]
    if is_earlier.any():
        parts.insert(0, np.flatnonzero(is_earlier).tolist())

    rows, swings = [], []
    for part in parts:
        its_firsts, first, end = firsts[part], int(firsts[part[0]]), int(ends[part[-1]])
        named = slice(max(first, first_named), end)
        row = Row(
            points=_tenth(steps.points[its_firsts].sum()),
            own_games=end - first,
            other_games=int(steps.length[its_firsts].sum()) - (end - first),
            joins=bool(steps.joins[its_firsts].any()),
            results=list(map(Expectation, games[named], expected[named].tolist())),
        )
        rows.append(row)
        swings.append(Swing(games[end - 1], row.points))
    return rows, swings


def _played_by_player(results: Results, order: Ints) -> list[_Played]:
    number = np.argsort(order)[results.game]
    seats = distinct_rows(np.column_stack([results.player, number])).example
    ends = offsets_of(np.bincount(results.player[seats]))[1:-1]
    return list(map(_Played, np.split(number[seats], ends), np.split(seats, ends)))


def _expected_places(results: Results, seat_ratings: Floats) -> Floats:
    """By seat: one, plus the chance of each other side that it finishes above the seat's."""
    ratings = seat_ratings[results.side_offsets[:-1]]
    first, second = pairs_within(results.sides.offsets)
    chance = win_chance(ratings[first] - ratings[second])
    above = np.bincount(second, chance, len(ratings)) + np.bincount(first, 1 - chance, len(ratings))
    places: Floats = np.round(1 + above, 2)[results.side]
    return places


def _tenth(points: float) -> float:
    return round(float(points), 1) + 0.0
