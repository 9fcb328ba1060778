import json
from pathlib import Path

import pytest

import placings
from tests.rating import plain

CASES = json.loads((Path(__file__).parents[1] / "cases" / "ratings.json").read_text())
each_case = pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])


@each_case
def test_worked_case(case):
    board = placings.rate(case["games"], bootstrap=0, **case["settings"])
    expect = case["expect"]
    assert [[seat.place for seat in game.seats] for game in board.games] == expect["places"]
    assert {row.player: row.elo for row in board.players} == expect["elo"]
    for row in board.players:
        rating, reach = expect["rating"][row.player], 1.96 * expect["curvature_error"][row.player]
        published = (row.low, row.rating, row.high)
        assert published == pytest.approx((rating - reach, rating, rating + reach), abs=0.07)


@each_case
def test_unrounded_ratings_converge_to_a_hundredth(case):
    board = placings.rate(case["games"], bootstrap=0, **case["settings"])
    seats = [seat["player"] for game in case["games"] for seat in game["seats"]]
    expected = [case["expect"]["rating"][player] for player in seats]
    assert board.seat_ratings.tolist() == pytest.approx(expected, abs=0.01)


@each_case
def test_the_plain_method_gives_the_same_answers(case):
    ratings, errors, _ = plain.fit(case["games"], **case["settings"])
    assert ratings == pytest.approx(case["expect"]["rating"], abs=0.01)
    assert errors == pytest.approx(case["expect"]["curvature_error"], abs=0.01)
