import numpy as np
import pytest

import placings
from benchmarks import simulation as sim
from tests.rating.strategies import orders, team_games


def two_games(spread, games=3000):
    """Simulated: eight players, whose ratings at chess and at poker differ by `spread`."""
    rng = np.random.default_rng(8)
    truth = sim.true_ratings(rng, 8) + rng.normal(0, spread, (2, 8))
    tables, kind = sim.random_tables(rng, 8, games, 2), rng.integers(2, size=games)
    played = sim.as_games(tables, place=sim.finish(rng, truth[kind[:, None], tables]))
    tags = ({"tags": {"game": ("chess", "poker")[own]}} for own in kind)
    return list(map(dict.__or__, played, tags)), truth


def by_game(board):
    rows = sorted(board.players, key=lambda row: row.player)
    return np.array([[r.by["tags.game"][game].rating for r in rows] for game in ("chess", "poker")])


def test_real_differences_are_found_and_the_headline_is_left_alone():
    games, truth = two_games(spread=200)
    board, unsplit = (placings.rate(games, bootstrap=0, ratings_by=by) for by in ("tags.game", []))
    found, expected = (own - own.mean(axis=1, keepdims=True) for own in (by_game(board), truth))
    assert found == pytest.approx(expected, abs=50)
    rows = [row | {"by": None} for row in board.to_dict()["players"]]
    assert rows == [row | {"by": None} for row in unsplit.to_dict()["players"]]
    assert "by" not in unsplit.to_dict()["players"][0]
    for row in board.players:
        assert sum(own.games for own in row.by["tags.game"].values()) == row.games


def test_chance_differences_are_shrunk():
    games, _ = two_games(spread=0, games=200)
    chess, poker = by_game(placings.rate(games, bootstrap=0, ratings_by="tags.game"))
    apart = [
        {p.player: p.rating for p in placings.rate(games, where={"tags.game": game}).players}
        for game in ("chess", "poker")
    ]
    assert np.std(chess - poker) < 0.8 * np.std([apart[0][p] - apart[1][p] for p in apart[0]])


def test_a_player_has_only_the_values_that_it_played():
    maps = ("hill", "Hill", "lake", None)
    games = [
        game | {"map": own}
        for game, own in zip(orders("a b", "b c", "a b", "a d"), maps, strict=True)
    ]
    board = placings.rate(games, ratings_by="map")
    found = {r.player: r.by and {m: s.games for m, s in r.by["map"].items()} for r in board.players}
    assert found == {
        "a": {"Hill": 1, "lake": 1},
        "b": {"Hill": 2, "lake": 1},
        "c": {"Hill": 1},
        "d": None,
    }


def test_named_sides_give_ratings_before_anyone_has_changed_side():
    games = team_games("a+b c+d", "a+b c+d", labels=("red", "blue"))
    board = placings.rate(games, ratings_by="team")
    assert {row.player: list(row.by["team"]) for row in board.players} == {
        "a": ["red"],
        "b": ["red"],
        "c": ["blue"],
        "d": ["blue"],
    }


def test_a_value_that_a_player_always_has_leaves_it_near_its_rating():
    games = orders(*["a c", "b d", "a d", "b c", "a b", "c d"] * 10, "d a", "c b", "b a", "d c")
    for seat in (seat for game in games for seat in game["seats"]):
        seat["faction"] = "humans" if seat["player"] in "ab" else "bots"
    for row in placings.rate(games, ratings_by="faction").players:
        (own,) = row.by["faction"].values()
        assert own.rating == pytest.approx(row.rating, abs=0.15 * abs(row.rating - 1500))


def test_too_few_or_too_many_values_are_named():
    with pytest.warns(UserWarning, match="No ratings by role"):
        placings.rate(orders("a b"), ratings_by="role")
    games = [orders("a b")[0] | {"map": f"m{number}"} for number in range(101)]
    with pytest.raises(placings.PlacingsError, match="map has 101 values, past the limit of 100"):
        placings.rate(games, ratings_by="map")
    with pytest.raises(placings.PlacingsError, match="Use team, role, faction, seat, map"):
        placings.rate(games, ratings_by="colour")
