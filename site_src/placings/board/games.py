"""Games in finishing order, side by side, and how surprising each was."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np

from placings.board.board import Board
from placings.board.schema import SCHEMA, Finish, GameView, Lineup, Side, Surprise
from placings.board.side_names import side_name
from placings.games.names import coded_labels, slug
from placings.rating.forecast import tenths
from placings.support.arrays import (
    Floats,
    Ints,
    distinct_ragged_rows,
    distinct_rows,
    nulled,
    offsets_of,
    pairs_within,
    row_of_entry,
    spans,
)

_GAMES_AT_ONCE = 500
Item = TypeVar("Item")


def lineups(board: Board, games: Ints, most: int) -> list[Lineup]:
    """With up to `most` seats and sides each."""
    table, sides = board.games, _Sides(board)
    ids = table.column("id")[games].tolist()
    dates = [d and d.replace(tzinfo=UTC) for d in table.column("finished_at")[games].tolist()]
    columns = (table.column("excluded"), board.outcomes.draw, table.sizes)
    figures = (column[games].tolist() for column in columns)
    counts = sides.table.sizes[games]
    by_side = (counts < table.sizes[games]) | board.rated.results.has_teams
    found = iter(sides.in_order(games[by_side], most))
    listed = [next(found) if has_sides else [] for has_sides in by_side.tolist()]
    parts = (_orders(board, games, most), counts.tolist(), listed)
    return list(map(Lineup, games.tolist(), ids, map(slug, ids), dates, *figures, *parts))


def places_held(board: Board, game: Lineup, name: str) -> list[int]:
    """Of each side that a player was on in a rated game, the best first."""
    seats = slice(*board.games.offsets[game.index : game.index + 2])
    columns = (board.games.player, board.outcomes.side, board.outcomes.place)
    rows = zip(*(column[seats].tolist() for column in columns), strict=True)
    own = {side: place for player, side, place in rows if board.games.names[player] == name}
    return sorted(own.values())


def versions_met(board: Board, game: Lineup) -> dict[int, str | None]:
    """By seat, the versions of each player that has more than one in a game."""
    if not board.versions:
        return {}
    seats = slice(*board.games.offsets[game.index : game.index + 2])
    columns = (board.games.player, board.games.column("version"))
    builds = list(zip(*(column[seats].tolist() for column in columns), strict=True))
    held = Counter(player for player, _ in set(builds))
    return {seat: version for seat, (player, version) in enumerate(builds) if held[player] > 1}


def seat_forecasts(board: Board) -> tuple[Floats, Floats]:
    """By seat, its side's rating and chance of first place; NaN in games that are not rated.

    They are the `ratings` and `chances` of a `Surprise`, for every game at once.
    """
    return tenths(board.seat_ratings), np.maximum(np.round(board.seat_chances, 6), 1e-6)


def first_seats(board: Board) -> Ints:
    """Of each side."""
    # Sides are numbered in order of appearance.
    return np.flatnonzero(np.diff(np.maximum.accumulate(board.outcomes.side), prepend=-1))


def side_lineups(board: Board) -> Ints:
    """By side: equal for two of one game with the same players in the same versions."""
    return _Sides(board).lineup


def side_names(board: Board) -> tuple[Ints, list[str]]:
    """By side, 0 or else 1 + the index of its name.

    Whether a label only lists the players is judged once for each size of side that has it.
    """
    games, side, first = board.games, board.outcomes.side, first_seats(board)
    if "team" not in games.columns:
        return np.zeros(len(first), np.int64), []
    codes, labels = coded_labels(games.column("team")[first])
    sizes, fitted = np.bincount(side), board.standing_sides.labels
    examples, which = distinct_rows(np.column_stack([codes, sizes]))
    seats = np.argsort(side, kind="stable")[spans(offsets_of(sizes)[examples], sizes[examples])]
    rosters = _grouped([games.names[code] for code in games.player[seats]], sizes[examples])
    teams = np.array([None, *labels], object)[codes[examples]]
    names = [side_name(team, own, fitted) for team, own in zip(teams, rosters, strict=True)]
    named, distinct = coded_labels(np.array(names, object))
    return named[which], distinct


def game_views(board: Board, games: Ints) -> Iterator[GameView]:
    sides = _Sides(board)
    for start in range(0, len(games), _GAMES_AT_ONCE):
        part = games[start : start + _GAMES_AT_ONCE]
        weights = np.round(board.outcomes.share_played[part], 4).tolist()
        most = int(board.games.sizes[part].max())
        orders, by_side = _orders(board, part, most), sides.in_order(part, most)
        surprises = _surprises(sides, part[board.outcomes.rated[part]])
        rows = zip(board.games.take(part), weights, orders, by_side, strict=True)
        for game, weight, order, own in rows:
            weighed, surprise = (None, None) if game.excluded else (weight, next(surprises))
            yield GameView(SCHEMA, slug(game.id or ""), game, weighed, order, surprise, own)


class _Sides:
    """The sides of all a board's games, as `outcomes.side` numbers them."""

    def __init__(self, board: Board) -> None:
        self.board, self.table = board, board.sides

    def members(self, games: Ints) -> tuple[Ints, Ints]:
        """The games' seats with each side's together, and the offsets of the sides among them."""
        seats = self.board.games.seats_of(games)
        game = row_of_entry(offsets_of(self.board.games.sizes[games]))
        seats = seats[np.lexsort((self.board.outcomes.side[seats], game))]
        side = self.board.outcomes.side[seats]
        return seats, np.flatnonzero(np.diff(side, prepend=-1, append=-1))

    def in_order(self, games: Ints, most: int) -> list[list[Side]]:
        if not len(games):
            return []
        table, outcomes = self.board.games, self.board.outcomes
        seats, offsets = self.members(games)
        shown, counts = _leading(outcomes.place[seats[offsets[:-1]]], self.table.sizes[games], most)
        first, sizes = seats[offsets[shown]], np.diff(offsets)[shown]
        seats = seats[spans(offsets[shown], sizes)]
        players = _grouped([table.names[code] for code in table.player[seats].tolist()], sizes)
        codes, labels = self._labels
        teams = [labels[code - 1] if code else None for code in codes[first].tolist()]
        fitted = self.board.standing_sides.labels
        sides = map(
            Side,
            teams,
            (side_name(team, own, fitted) for team, own in zip(teams, players, strict=True)),
            _grouped((seats - table.offsets[table.game_of_seat[seats]]).tolist(), sizes),
            players,
            [place or None for place in outcomes.place[first].tolist()],
            nulled(self.table.column("score")[outcomes.side[first]]),
            outcomes.winner[first].tolist(),
            outcomes.forfeited[first].tolist(),
        )
        return _grouped(list(sides), counts)

    @cached_property
    def lineup(self) -> Ints:
        """By side: equal for two of one game with the same players in the same versions."""
        board, side = self.board, self.board.outcomes.side
        if not board.versions:
            return self.table.player
        versions = coded_labels(board.games.column("version"))[0]
        builds = np.unique(np.column_stack([side, board.games.player, versions]), axis=0)
        return distinct_ragged_rows(
            builds[:, 1:].ravel(), 2 * offsets_of(np.bincount(builds[:, 0]))
        )[1]

    @cached_property
    def _labels(self) -> tuple[Ints, list[str]]:
        games = self.board.games
        if "team" not in games.columns:
            return np.zeros(len(games.player), np.int64), []
        return coded_labels(games.column("team"))


def _orders(board: Board, games: Ints, most_seats: int) -> list[list[Finish]]:
    table, outcomes = board.games, board.outcomes
    seats = table.seats_of(games)
    shown, counts = _leading(outcomes.place[seats], table.sizes[games], most_seats)
    seats = seats[shown]
    finishes = map(
        Finish,
        (seats - np.repeat(table.offsets[games], counts)).tolist(),
        map(table.names.__getitem__, table.player[seats].tolist()),
        [place or None for place in outcomes.place[seats].tolist()],
        nulled(table.column("score")[seats]),
        outcomes.winner[seats].tolist(),
        outcomes.forfeited[seats].tolist(),
    )
    return _grouped(list(finishes), counts)


def _leading(place: Ints, sizes: Ints, most: int) -> tuple[Ints, Ints]:
    """The indices of each game's best-placed entries, and how many each game has."""
    offsets, counts = offsets_of(sizes), np.minimum(sizes, most)
    return np.lexsort((place, row_of_entry(offsets)))[spans(offsets[:-1], counts)], counts


def _grouped(items: list[Item], sizes: Ints) -> list[list[Item]]:
    return [items[start:stop] for start, stop in pairwise(offsets_of(sizes).tolist())]


def _surprises(sides: _Sides, games: Ints) -> Iterator[Surprise]:
    board, (seats, side_offsets) = sides.board, sides.members(games)
    first, offsets = seats[side_offsets[:-1]], offsets_of(sides.table.sizes[games])
    game, lineup = row_of_entry(offsets), sides.lineup[board.outcomes.side[first]]
    rating, place = tenths(board.seat_ratings[first]), board.outcomes.place[first]
    chance = board.seat_chances[first]
    chance = np.maximum(np.round(chance, 6), 1e-6)
    winning_chance = np.maximum.reduceat(chance * (place == 1), offsets[:-1])
    verdicts = np.select(
        [
            board.outcomes.draw[games],
            winning_chance == np.maximum.reduceat(chance, offsets[:-1]),
            winning_chance * np.diff(offsets) < 0.5,
        ],
        ["draw", "expected", "upset"],
        "mild",
    )
    a, b = pairs_within(offsets)
    compared = (lineup[a] != lineup[b]) & (place[a] != place[b])
    against = compared & ((place[a] - place[b]) * (rating[a] - rating[b]) > 0)
    counts = (
        np.bincount(game[a][kept], minlength=len(games)).tolist() for kept in (compared, against)
    )
    sizes = board.games.sizes[games]
    side = board.outcomes.side[board.games.seats_of(games)]
    side += np.repeat(offsets[:-1] - sides.table.offsets[games], sizes)
    ratings, chances = (_grouped(figure[side].tolist(), sizes) for figure in (rating, chance))
    for verdict, own, odds, *pairs in zip(
        verdicts.tolist(), ratings, chances, *counts, strict=True
    ):
        yield Surprise(verdict, odds.index(max(odds)), own, odds, *pairs)
