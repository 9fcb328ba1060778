from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import placings
from benchmarks import simulation as sim
from tests.rating import plain
from tests.rating.strategies import arenas, assert_ranges, ratings


def seated(*lines):
    """Games in finishing order from lines such as "a:home b:away"."""
    return [
        {
            "seats": [
                {"player": player, "faction": faction, "place": place}
                for place, (player, faction) in enumerate((s.split(":") for s in line.split()), 1)
            ]
        }
        for line in lines
    ]


def arena(first_seat_bonus):
    rng = np.random.default_rng(2)
    tables = sim.random_tables(rng, 10, 400, 3)
    places = sim.finish(rng, sim.true_ratings(rng, 10)[tables] + [first_seat_bonus, 0, 0])
    return sim.as_games(tables, place=places, seat=np.broadcast_to(list("123"), tables.shape))


@settings(max_examples=20)
@given(arenas(), st.randoms(use_true_random=False))
def test_effects_agree_with_the_plain_fit(games, random):
    for seat in (seat for game in games for seat in game["seats"]):
        if faction := random.choice(["red", "green", "blue", None]):
            seat["faction"] = faction
    games += seated(
        "ash:red elm:green", "ash:green elm:blue", "elm:red ash:blue", "elm:red ash:red"
    )
    board = placings.rate(games, adjust_for=["faction"], prior=2, bootstrap=0)
    fitted = cache(lambda prior: plain.fit(games, prior, attribute="faction"))
    expected, _, effects = fitted(2)
    assert ratings(board) == pytest.approx(expected, abs=0.06)
    assert_ranges(board, plain.ranges(fitted, 2))
    found = {value: effect.effect for value, effect in board.document.effects["faction"].items()}
    assert found == pytest.approx(effects, abs=0.06)


@pytest.mark.parametrize(("bonus", "clear"), [(0, False), (90, True)])
def test_a_clear_effect_is_found_without_being_asked_for(bonus, clear):
    board = placings.rate(arena(bonus))
    (balance,) = board.balance
    assert (balance.attribute, balance.adjusted, balance.clear) == ("seat", False, clear)
    assert balance.effects["1"].low < bonus * 2 / 3 < balance.effects["1"].high
    assert board.document.effects == {}


def test_adjusting_sharpens_calibration_and_changes_the_hash():
    plain_board, adjusted = (placings.rate(arena(400), adjust_for=a) for a in ([], ["seat"]))
    assert adjusted.document.calibration[3].pairs > 1.5 * plain_board.document.calibration[3].pairs
    assert adjusted.document.run.input_hash != plain_board.document.run.input_hash


def test_the_position_in_a_list_is_not_a_seat():
    with pytest.warns(UserWarning, match="fewer than two values"):
        board = placings.rate([["a", "b"], ["b", "a"]], adjust_for=["seat"])
    assert board.document.effects == {}


def test_a_faction_that_only_its_one_player_has_gets_no_effect():
    games = seated("a:Rome b:Gaul", "b:ROME a:Gaul", "c:Maya a:Rome", "b:Gaul c:Maya")
    (balance,) = placings.rate(games, adjust_for=["faction"]).balance
    assert (list(balance.effects), balance.inseparable) == (["Gaul", "Rome"], ["Maya"])
    assert balance.effects["Rome"].seats == 3


def test_a_faction_that_follows_the_seat_is_not_counted_twice():
    games = arena(90)
    for seat in (seat for game in games for seat in game["seats"]):
        seat["faction"] = f"colour {seat['seat']}"
    with pytest.warns(UserWarning, match="Not adjusted for faction"):
        both = placings.rate(games, adjust_for=["faction", "seat"])
    assert both.document.effects == placings.rate(games, adjust_for=["seat"]).document.effects


def test_an_unbeaten_faction_has_no_fit_without_a_prior():
    games = seated("a:red b:blue", "b:red a:blue")
    with pytest.raises(placings.PlacingsError, match="did not converge"):
        placings.rate(games, adjust_for=["faction"], prior=0)


def test_two_sets_of_seats_are_each_adjusted_for():
    duels = [("a", "white", "b")] * 27 + [("b", "white", "a")] * 9 + [("b", "black", "a")] * 9
    duels += [("a", "black", "b")] * 3
    other = {"white": "black", "black": "white"}
    games = seated(*(f"{won}:{side} {lost}:{other[side]}" for won, side, lost in duels))
    games += seated(
        *["a:n b:e c:s", "b:s c:n a:e", "c:e a:s b:n"] * 2, "b:e a:n c:s", "c:n b:e a:s"
    )
    effects = placings.rate(games, adjust_for=["faction"], prior=0).document.effects["faction"]
    assert effects["white"].effect == -effects["black"].effect == pytest.approx(95.4, abs=3)
    assert sum(effects[wind].effect for wind in "nes") == pytest.approx(0, abs=0.15)
