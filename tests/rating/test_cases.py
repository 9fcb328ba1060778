import json
from pathlib import Path

import pytest

import placings
from tests.rating import plain
from tests.rating.strategies import assert_ranges, orders, ratings

CASES = json.loads((Path(__file__).parents[1] / "cases" / "ratings.json").read_text())
each_case = pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])


@each_case
def test_worked_case(case):
    board = placings.rate(case["games"], bootstrap=0, **case["settings"])
    expect = case["expect"]
    assert [[seat.place for seat in game.seats] for game in board.games] == expect["places"]
    assert {row.player: row.elo for row in board.players} == expect["elo"]
    assert ratings(board) == pytest.approx(expect["rating"], abs=0.06)
    prior = case["settings"].get("prior", 1)
    fitted = {
        min(prior, 0.5): plain.fit(case["games"], **case["settings"] | {"prior": min(prior, 0.5)}),
        prior: (expect["rating"], expect["curvature_error"]),
    }
    assert_ranges(board, plain.ranges(fitted.get, prior))


@each_case
def test_unrounded_ratings_converge_to_a_hundredth(case):
    board = placings.rate(case["games"], bootstrap=0, **case["settings"])
    seats = [seat["player"] for game in case["games"] for seat in game["seats"]]
    expected = [case["expect"]["rating"][player] for player in seats]
    assert board.seat_ratings.tolist() == pytest.approx(expected, abs=0.01)


@each_case
def test_the_plain_method_gives_the_same_answers(case):
    fitted, errors, _ = plain.fit(case["games"], **case["settings"])
    assert fitted == pytest.approx(case["expect"]["rating"], abs=0.01)
    assert errors == pytest.approx(case["expect"]["curvature_error"], abs=0.01)


def test_weights_and_counts():
    games = orders("a b", "b a", "b c", "c a")
    extras = [{"count": 9}, {}, {"weight": 0.25}, {"weight": 2}]
    board = placings.rate(list(map(dict.__or__, games, extras)), anchor="a", bootstrap=0)
    assert ratings(board) == pytest.approx({"a": 1500, "b": 1260.21, "c": 1652.34}, abs=0.06)


def test_only_players_with_games_in_sequence_have_an_elo():
    games = [orders("a b")[0] | {"count": 9}, *orders("b c")]
    assert {row.player: row.elo for row in placings.rate(games).players} == {
        "a": None,
        "b": 1012,
        "c": 988,
    }


def test_a_weight_too_large_to_fit_is_refused():
    with pytest.raises(
        placings.PlacingsError, match=r"line 2: weight: .* past the limit of 1,000,000"
    ):
        placings.rate([*orders("a b"), orders("b a")[0] | {"weight": 1e9}])
