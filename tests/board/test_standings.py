import hashlib
import json

import pytest

import placings
from tests.rating.strategies import orders, ratings


def test_statuses_and_the_scale_of_an_unlinked_group():
    games = orders(*["a b"] * 5, "c a", *["x y"] * 9)
    anchored = placings.rate(games, anchor="b", anchor_rating=1000)
    assert [(p.player, p.status, p.rank, p.group) for p in anchored.players] == [
        ("a", "ranked", 1, 0),
        ("b", "ranked", 2, 0),
        ("c", "provisional", None, 0),
        ("x", "unlinked", None, 1),
        ("y", "unlinked", None, 1),
    ]
    apart = ratings(placings.rate(orders(*["x y"] * 9)))
    assert ratings(anchored).items() > (apart | {"b": 1000}).items()
    assert [p.player for p in placings.rate(games).players if p.rank] == ["x", "y"]


def test_an_anchor_with_no_rated_game_leaves_the_board_unanchored():
    games = [orders("z a")[0] | {"void": True}, *orders("a b")]
    board = placings.rate(games, anchor="z")
    assert board.document.run.settings.anchor is None
    assert board.players == placings.rate(games).players


def test_no_games():
    document = placings.rate([], anchor="baseline").to_dict()
    assert (document["players"], document["excluded"], document["run"]["games"]) == ([], {}, 0)


def test_an_elo_headline_ranks_by_elo_and_keeps_the_fitted_rating():
    games = orders(*["a b"] * 12, *["b a"] * 10)
    fitted, by_elo = (
        placings.rate(games),
        placings.rate(games, rating="elo", elo={"start": 1200, "k": 32}),
    )
    assert [p.player for p in fitted.players] == ["a", "b"]
    assert [(p.player, p.rank, p.rank_low) for p in by_elo.players] == [
        ("b", 1, None),
        ("a", 2, None),
    ]
    assert ratings(by_elo) == ratings(fitted)
    assert sum(p.elo for p in by_elo.players) == pytest.approx(2400)


def test_costs_use_only_the_priced_games():
    games = orders("a b", "a b", "b a", "a b a")
    for game, costs in zip(
        games, [(1.5, None), (None, None), (None, 0.5), (9, None, None)], strict=True
    ):
        for seat, cost in zip(game["seats"], costs, strict=True):
            seat["cost"] = cost
    a, b = placings.rate(games).players
    assert (a.priced_games, a.cost, a.cost_per_game, a.cost_per_win) == (2, 2, 1, 2)
    assert (b.priced_games, b.cost, b.cost_per_game, b.cost_per_win) == (0, None, None, None)


def test_no_prior_and_no_finite_fit_names_the_players():
    with pytest.raises(placings.PlacingsError, match="no finite rating for 'z':"):
        placings.rate(orders("a b", "b c", "c a", "z a"), prior=0)


def test_the_input_hash_is_of_the_documented_form():
    quit_early = {"turns": 8, "seats": [{"player": "b", "dropped_turn": 2}, {"player": "é"}]}
    games = [*orders("b a é", "b a", "b a"), quit_early]
    form = [
        ["a", "b", "é"],
        {},
        [2, 2, 3],
        [2, 1, 1],
        [1_000_000, 250_000, 1_000_000],
        [1, 2, 1, 2, 1, 2, 3],
        [0, 0, 0, 1, 0, 0, 0],
        [1, 0, 2, 1, 1, 0, 2],
    ]
    text = json.dumps(form, separators=(",", ":"), ensure_ascii=False)
    expected = hashlib.sha256(text.encode()).hexdigest()[:16]
    assert placings.rate(games).document.run.input_hash == expected
