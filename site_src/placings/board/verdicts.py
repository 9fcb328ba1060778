"""What there is to say of each game's result, for all of a board's games at once."""

from enum import IntFlag, auto
from typing import NamedTuple

import numpy as np

from placings.board.board import Board
from placings.board.games import first_seats, seat_forecasts, side_lineups
from placings.games.rules import marked_won
from placings.support.arrays import Bools, Floats, Ints


class Trait(IntFlag):
    """Of a game. Its `first` side is the first listed of those in first place."""

    PLACED = auto()
    TWO_SIDES = auto()
    DRAW = auto()
    SHARED_FIRST = auto()
    WINNER = auto()
    WINNER_IS_FIRST = auto()  # and alone there
    WON_BY_ROUNDS = auto()
    ROUNDS_TIED = auto()
    SEVERAL_MARKED = auto()  # as winners
    EVEN = auto()  # every side has the same chance
    FIRST_WAS_FAVOURITE = auto()
    OTHER_FAVOURITE = auto()
    UPSET = auto()
    REPEATED_PLAYER = auto()
    FORFEIT = auto()
    FORFEIT_NOT_LAST = auto()
    WEIGHTED = auto()


class Verdicts(NamedTuple):
    """A side is given by its first seat, as an index into the board's seats."""

    traits: Ints  # per game, as are the next four
    first: Ints
    winner: Ints  # or the first, where there is none
    favourite: Ints
    most_rounds: Floats
    ratings: Floats  # per seat, as is the next; NaN in games that are not rated
    chances: Floats


def verdicts(board: Board) -> Verdicts:
    """Chances are compared in whole percent, as pages show them."""
    sides, outcomes, seat = board.sides, board.outcomes, first_seats(board)
    game, (ratings, chances) = sides.game_of_seat, seat_forecasts(board)

    def count(chosen: Bools) -> Ints:
        return np.bincount(game[chosen], minlength=len(sides))

    def best(figure: Floats | Ints | Bools) -> Ints:
        is_best = figure == sides.per_game(np.maximum, figure)[game]
        return sides.per_game(np.minimum, np.where(is_best, np.arange(len(game)), len(game)))

    place, won, forfeited = outcomes.place[seat], outcomes.winner[seat], outcomes.forfeited[seat]
    chance, lineup = np.nan_to_num(chances[seat]), side_lineups(board)
    shown, first, favourite = np.rint(chance * 100), best(-place), best(chance)
    has_winner, shared = count(won) > 0, count(place == 1) > 1
    winner = np.where(has_winner, best(won), first)
    on_top = shown == shown[favourite][game]
    is_even, rival_on_top = count(~on_top) == 0, count(on_top & (lineup != lineup[first][game])) > 0
    rounds = np.where(forfeited, np.nan, sides.column("round_wins"))
    most_rounds = sides.per_game(np.fmax, rounds)
    with_most, marked = count(rounds == most_rounds[game]), count(marked_won(sides) & ~forfeited)
    last_to_stay = sides.per_game(np.maximum, np.where(forfeited, 0, place))
    repeated = np.zeros(len(sides), bool)
    repeated[board.games.game_of_seat[board.rated.seats[~board.rated.results.first_seats]]] = True
    found = {
        Trait.PLACED: place[first] > 0,
        Trait.TWO_SIDES: sides.sizes == 2,
        Trait.DRAW: outcomes.draw,
        Trait.SHARED_FIRST: shared,
        Trait.WINNER: has_winner,
        Trait.WINNER_IS_FIRST: won[first] & ~shared,
        Trait.WON_BY_ROUNDS: (with_most == 1) & (marked == 0),
        Trait.ROUNDS_TIED: (with_most > 1) & (marked == 0),
        Trait.SEVERAL_MARKED: marked > 1,
        Trait.EVEN: is_even,
        Trait.FIRST_WAS_FAVOURITE: on_top[first] & ~rival_on_top & ~is_even,
        Trait.OTHER_FAVOURITE: ~on_top[first] & (lineup[favourite] != lineup[first]),
        Trait.UPSET: ~on_top[first] & (chance[first] * sides.sizes < 0.5),
        Trait.REPEATED_PLAYER: repeated & (len(board.players) > 1),
        Trait.FORFEIT: count(forfeited) > 0,
        Trait.FORFEIT_NOT_LAST: count(forfeited & (place < last_to_stay[game])) > 0,
        Trait.WEIGHTED: ~np.isnan(sides.column("weight")),
    }
    traits = np.zeros(len(sides), np.int64)
    for trait, holds in found.items():
        traits[holds] |= trait.value
    return Verdicts(
        traits, seat[first], seat[winner], seat[favourite], most_rounds, ratings, chances
    )
