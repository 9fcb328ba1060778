"""A board's games as pages show them: in finishing order, by side, and how surprising each was."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np

from placings.board.board import Board
from placings.board.schema import SCHEMA, Finish, GameView, Lineup, Side, Surprise
from placings.games.names import coded_labels, name_key, slug
from placings.games.table import Column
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

Item = TypeVar("Item")

_GAMES_AT_ONCE = 500
# Labels of a side that tell a reader nothing: `winners` or `2nd`, and `team2` or `b`.
_RESULT = re.compile(r"[wl]|w[io]n(ners?|ning)?|los(s|t|e|ers?|ing)|\d+(st|nd|rd|th)|place ?\d+")
_NUMBERED = re.compile(r"(?:(?:team|side|pair|squad|t)[ _]?)?(\d+|[a-d])")
_BETWEEN_NAMES = re.compile(r"\band\b|[\W_]+")


def lineups(board: Board, games: Ints, most: int) -> list[Lineup]:
    """Those games as a list shows them, each with its first `most` seats and sides."""
    table = board.games
    side_counts = board.sides.sizes[games]
    by_side = (side_counts < table.sizes[games]) | board.rated.results.has_teams
    sides = iter(_Sides(board).in_order(games[by_side], most))
    orders = _orders(board, games, most)
    ids, dates, reasons = (
        table.column(field)[games].tolist() for field in ("id", "finished_at", "excluded")
    )
    return [
        Lineup(
            index=game,
            id=ids[row],
            slug=slug(ids[row]),
            finished_at=dates[row] and dates[row].replace(tzinfo=UTC),
            excluded=reasons[row],
            draw=bool(board.outcomes.draw[game]),
            seats=int(table.sizes[game]),
            order=orders[row],
            side_count=int(side_counts[row]),
            sides=next(sides) if by_side[row] else [],
        )
        for row, game in enumerate(games.tolist())
    ]


def game_views(board: Board, games: Ints) -> Iterator[GameView]:
    """Those games in full, as their own pages show them."""
    all_sides = _Sides(board)
    for start in range(0, len(games), _GAMES_AT_ONCE):
        batch = games[start : start + _GAMES_AT_ONCE]
        weights = np.round(board.outcomes.share_played[batch], 4).tolist()
        most = int(board.games.sizes[batch].max())
        orders, sides = _orders(board, batch, most), all_sides.in_order(batch, most)
        surprises = _surprises(all_sides, batch[board.outcomes.rated[batch]])
        for row, game in enumerate(board.games.take(batch)):
            yield GameView(
                schema=SCHEMA,
                slug=slug(game.id or ""),
                record=game,
                weight=None if game.excluded else weights[row],
                order=orders[row],
                surprise=None if game.excluded else next(surprises),
                sides=sides[row],
            )


def places_held(board: Board, game: int, name: str) -> list[int]:
    """The place of each side that a player was on in a rated game and that finished, best first."""
    seats = slice(board.games.offsets[game], board.games.offsets[game + 1])
    columns = (board.games.player, board.outcomes.side, board.outcomes.place, board.unfinished)
    rows = zip(*(column[seats].tolist() for column in columns), strict=True)
    names = board.games.names
    place_of_side = {
        side: place for player, side, place, dnf in rows if names[player] == name and not dnf
    }
    return sorted(place_of_side.values())


def unfinished_seats(board: Board, game: int) -> set[int]:
    """The seats of that game whose side did not finish."""
    if "dnf" not in board.games.columns:
        return set()
    seats = slice(board.games.offsets[game], board.games.offsets[game + 1])
    return set(np.flatnonzero(board.unfinished[seats]).tolist())


def versions_met(board: Board, game: int) -> dict[int, str | None]:
    """By seat, the versions of each player that has more than one in that game."""
    if not board.versions:
        return {}
    seats = slice(board.games.offsets[game], board.games.offsets[game + 1])
    players, versions = board.games.player[seats].tolist(), board.games.column("version")[seats]
    counts = Counter(player for player, _ in set(zip(players, versions, strict=True)))
    return {seat: versions[seat] for seat, player in enumerate(players) if counts[player] > 1}


def player_ratings(board: Board) -> Floats:
    """By seat, its player's rating at the time, with no effects; NaN if the game is not rated."""
    fit, rated = board.fit, board.rated
    ratings = np.full(len(board.games.player), np.nan)
    if fit and fit.changes:
        ratings[rated.seats] = tenths(fit.paths.seat_ratings)
    elif fit:
        ratings[rated.seats] = tenths(fit.ratings.value)[rated.results.player]
    return ratings


def side_names(board: Board) -> Column:
    """What to call each side of the board's games, or None for one that goes by its players.

    Whether a label only lists the players is judged once for each size of side that has it.
    """
    games, side = board.games, board.outcomes.side
    sizes = np.bincount(side)
    if "team" not in games.columns:
        return np.full(len(sizes), None)
    seats_by_side, starts = np.argsort(side, kind="stable"), offsets_of(sizes)
    labels = games.column("team")[seats_by_side[starts[:-1]]]
    examples, example_of_side = distinct_rows(np.column_stack([coded_labels(labels)[0], sizes]))
    names = []
    for example in examples.tolist():
        seats = seats_by_side[starts[example] : starts[example + 1]]
        players = [games.names[player] for player in games.player[seats]]
        names.append(_side_name(labels[example], players, board.fixed_sides.labels))
    return np.array(names, object)[example_of_side]


def _side_name(
    label: str | None, players: Sequence[str], with_effect: Collection[str]
) -> str | None:
    """A side's label, or None if that only gives the result, lists the players or numbers it.

    Labels `with_effect` are on the Balance page, so a reader always needs to see them.
    """
    if not label:
        return None
    key = name_key(label)
    if label in with_effect:
        number = re.fullmatch(r"(?:team|t)?(\d+|[a-d])", key)
        return f"Team {number[1].upper()}" if number else label
    lists_players = _words(key) == _words(" ".join(map(name_key, players)))
    return None if lists_players or _RESULT.fullmatch(key) or _NUMBERED.fullmatch(key) else label


def _words(text: str) -> set[str]:
    return set(_BETWEEN_NAMES.sub(" ", text).split()) or {text}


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
        """For each of those games, its `most` best-placed sides."""
        if not len(games):
            return []
        table, outcomes = self.board.games, self.board.outcomes
        seats, offsets = self.members(games)
        places = outcomes.place[seats[offsets[:-1]]]
        shown, counts = _best_placed(places, self.table.sizes[games], most)
        first_seats, sizes = seats[offsets[shown]], np.diff(offsets)[shown]
        seats = seats[spans(offsets[shown], sizes)]
        players = _grouped([table.names[code] for code in table.player[seats].tolist()], sizes)
        in_game = _grouped((seats - table.offsets[table.game_of_seat[seats]]).tolist(), sizes)
        labels = self._labels[first_seats]
        scores = nulled(self.table.column("score")[outcomes.side[first_seats]])
        sides = [
            Side(
                team=labels[row],
                name=_side_name(labels[row], players[row], self.board.fixed_sides.labels),
                seats=in_game[row],
                players=players[row],
                place=int(outcomes.place[seat]) or None,
                score=scores[row],
                won=bool(outcomes.winner[seat]),
                forfeited=bool(outcomes.forfeited[seat]),
            )
            for row, seat in enumerate(first_seats.tolist())
        ]
        return _grouped(sides, counts)

    @cached_property
    def lineup(self) -> Ints:
        """By side, a number that two in a game share if their players and versions match."""
        board = self.board
        if not board.versions:
            return self.table.player
        version = coded_labels(board.games.column("version"))[0]
        rows = np.column_stack([board.outcomes.side, board.games.player, version])
        side, players_and_versions = np.hsplit(np.unique(rows, axis=0), [1])
        offsets = 2 * offsets_of(np.bincount(side.ravel()))
        return distinct_ragged_rows(players_and_versions.ravel(), offsets).which

    @cached_property
    def _labels(self) -> Column:
        """By seat, its `team` in the spelling that the whole board uses."""
        games = self.board.games
        if "team" not in games.columns:
            return games.column("team")
        codes, labels = coded_labels(games.column("team"))
        return np.array([None, *labels], object)[codes]


def _orders(board: Board, games: Ints, most: int) -> list[list[Finish]]:
    """For each of those games, its `most` best-placed seats."""
    table, outcomes = board.games, board.outcomes
    seats = table.seats_of(games)
    shown, counts = _best_placed(outcomes.place[seats], table.sizes[games], most)
    seats = seats[shown]
    finishes = map(
        Finish,
        (seats - np.repeat(table.offsets[games], counts)).tolist(),
        [table.names[player] for player in table.player[seats].tolist()],
        [place or None for place in outcomes.place[seats].tolist()],
        nulled(table.column("score")[seats]),
        outcomes.winner[seats].tolist(),
        outcomes.forfeited[seats].tolist(),
    )
    return _grouped(list(finishes), counts)


def _best_placed(place: Ints, sizes: Ints, most: int) -> tuple[Ints, Ints]:
    """The indices of each game's `most` best-placed entries, and how many that is in each game."""
    offsets, counts = offsets_of(sizes), np.minimum(sizes, most)
    return np.lexsort((place, row_of_entry(offsets)))[spans(offsets[:-1], counts)], counts


def _grouped(items: list[Item], sizes: Ints) -> list[list[Item]]:
    """`items`, cut into runs of those sizes."""
    return [items[start:stop] for start, stop in pairwise(offsets_of(sizes).tolist())]


def _surprises(sides: _Sides, games: Ints) -> Iterator[Surprise]:
    """How each of those rated games compares with its forecast and with the ratings."""
    board = sides.board
    seats, side_offsets = sides.members(games)
    # These arrays have an entry for each side of the games.
    first_seat, offsets = seats[side_offsets[:-1]], offsets_of(sides.table.sizes[games])
    game, lineup = row_of_entry(offsets), sides.lineup[board.outcomes.side[first_seat]]
    rating, place = tenths(board.seat_ratings[first_seat]), board.outcomes.place[first_seat]
    chance = np.maximum(np.round(board.seat_chances[first_seat], 6), 1e-6)

    winners_chance = np.maximum.reduceat(chance * (place == 1), offsets[:-1])
    favourite_won = winners_chance == np.maximum.reduceat(chance, offsets[:-1])
    under_half_of_even = winners_chance * np.diff(offsets) < 0.5
    verdicts = np.select(
        [board.outcomes.draw[games], favourite_won, under_half_of_even],
        ["draw", "expected", "upset"],
        "mild",
    ).tolist()

    a, b = pairs_within(offsets)
    is_compared = (lineup[a] != lineup[b]) & (place[a] != place[b])
    is_reversed = is_compared & ((place[a] - place[b]) * (rating[a] - rating[b]) > 0)
    pairs = np.bincount(game[a][is_compared], minlength=len(games)).tolist()
    reversals = np.bincount(game[a][is_reversed], minlength=len(games)).tolist()

    # Each seat gets its side's rating and chance.
    sizes = board.games.sizes[games]
    side_of_seat = board.outcomes.side[board.games.seats_of(games)]
    side_of_seat += np.repeat(offsets[:-1] - sides.table.offsets[games], sizes)
    ratings = _grouped(rating[side_of_seat].tolist(), sizes)
    for row, chances in enumerate(_grouped(chance[side_of_seat].tolist(), sizes)):
        favourite = chances.index(max(chances))
        yield Surprise(verdicts[row], favourite, ratings[row], chances, pairs[row], reversals[row])
