"""Small random arenas with every kind of result."""

import pytest
from hypothesis import strategies as st

NAMES = ["ash", "birch", "cedar", "elm", "fir", "oak"]

_turn = st.integers(0, 4).map(lambda step: step * 25)
_rare_turn = st.one_of(st.none(), st.none(), st.none(), _turn)


@st.composite
def _game(draw, number):
    # Everyone meets ash, so the arena is one linked group.
    others = [draw(st.sampled_from(NAMES[1:])), *draw(st.lists(st.sampled_from(NAMES), max_size=4))]
    measures = draw(st.sets(st.sampled_from(["place", "score", "round_wins"]), min_size=1))
    seats = []
    for player in ["ash", *others]:
        seat = {measure: draw(st.sampled_from([1, 2, 3, None])) for measure in sorted(measures)}
        seat |= {"eliminated_turn": draw(_rare_turn), "dropped_turn": draw(_rare_turn)}
        seat |= {"won": draw(st.sampled_from([None, None, None, True])), "player": player}
        seats.append({field: value for field, value in seat.items() if value is not None})
    # One seat plays on and has a result, so the game is rated.
    seats[1].pop("dropped_turn", None)
    seats[1].setdefault(min(measures), 2)
    # Someone is first: the readers refuse a game in which the first place seems to be missing.
    placed = [seat for seat in seats if "place" in seat]
    best = min((seat["place"] for seat in placed), default=1)
    for seat in placed:
        seat["place"] -= best - 1
    game = {"id": f"g{number}", "turns": draw(st.sampled_from([50, 100])), "seats": seats}
    return game | draw(st.sampled_from([{}, {}, {}, {"weight": 0.25}, {"weight": 3}]))


@st.composite
def arenas(draw, most=8):
    return [draw(_game(number)) for number in range(draw(st.integers(1, most)))]


@st.composite
def _team_game(draw, number):
    """Sides of one size, with labels of their own, so that no effect is fitted."""
    size = draw(st.integers(1, 3))
    lineups = [["ash", *draw(_names(NAMES, size - 1))], draw(_names(NAMES[1:], size))]
    lineups += draw(st.lists(_names(NAMES, size), max_size=2))
    seats = []
    for side, lineup in enumerate(lineups):
        score = draw(st.integers(1, 3))
        for player in lineup:
            seat = {"player": player, "team": f"{number}-{side}", "score": score}
            if side and (turn := draw(st.one_of(st.none(), _turn))) is not None:
                seat[draw(st.sampled_from(["dropped_turn", "eliminated_turn"]))] = turn
            seats.append(seat)
    game = {"id": f"g{number}", "turns": 100, "seats": draw(st.permutations(seats))}
    return game | draw(st.sampled_from([{}, {}, {"weight": 0.5}]))


def _names(names, count):
    return st.lists(st.sampled_from(names), min_size=count, max_size=count)


@st.composite
def team_arenas(draw, most=6):
    return [draw(_team_game(number)) for number in range(draw(st.integers(1, most)))]


def team_games(*lines, labels=None):
    """Games from lines such as "a+b c+d", winners first. `labels` names each side in turn."""
    return [
        {
            "seats": [
                {"player": player, "team": labels[place - 1] if labels else side, "place": place}
                for place, side in enumerate(line.split(), 1)
                for player in side.split("+")
            ]
        }
        for line in lines
    ]


def orders(*lines):
    """Games from lines such as "a b=c d", where `=` ties."""
    return [
        {
            "seats": [
                {"player": player, "place": place}
                for place, group in enumerate(line.split(), 1)
                for player in group.split("=")
            ]
        }
        for line in lines
    ]


def ratings(board):
    return {row.player: row.rating for row in board.players}


def assert_ranges(board, expected):
    for row in board.players:
        assert (row.low, row.high) == pytest.approx(expected[row.player], abs=0.12)
