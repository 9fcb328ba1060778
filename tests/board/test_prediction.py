import numpy as np
import pytest

import placings
from benchmarks import simulation as sim
from tests.board.test_covariates import judged
from tests.rating.strategies import orders
from tests.rating.test_teams import hidden_roles


def test_with_many_games_the_chances_are_the_true_ones():
    rng = np.random.default_rng(1)
    truth = sim.true_ratings(rng, 6)
    board = placings.rate(
        sim.as_orders(sim.play(rng, truth, sim.random_tables(rng, 6, 8000, 3))), bootstrap=0
    )
    names, strength = list(map(sim.name, range(4))), np.exp(truth[:4] / sim.POINTS)
    assert board.predict(names) == pytest.approx(strength / strength.sum(), abs=0.015)
    sides = np.sqrt(strength[::2] * strength[1::2])
    assert board.predict([names[:2], names[2:]]) == pytest.approx(sides / sides.sum(), abs=0.015)


@pytest.mark.parametrize(
    ("players", "games", "spread"), [(12, 20, 40), (12, 30, 200), (700, 1500, 200)]
)
def test_with_few_games_it_beats_the_ratings_own_odds(players, games, spread):
    rng, ours, own_odds = np.random.default_rng(2), [], []
    for _ in range(1 + 300 // players):
        truth = sim.true_ratings(rng, players, spread)
        played = sim.play(rng, truth, sim.random_tables(rng, players, games, 2))
        board = placings.rate(sim.as_orders(played), bootstrap=0)
        for pair in sim.random_tables(
            rng, len(board.players), 3000 // (1 + 300 // players) // 4, 2
        ):
            a, b = (board.players[n] for n in pair)
            true_gap = truth[int(a.player[1:])] - truth[int(b.player[1:])]
            true, odds = (1 / (1 + 10 ** (-gap / 400)) for gap in (true_gap, a.rating - b.rating))
            ours.append((board.predict([a.player, b.player])[0] - true) ** 2)
            own_odds.append((odds - true) ** 2)
    assert np.mean(ours) < 0.85 * np.mean(own_odds)


def test_names_are_matched_as_in_the_games_and_strangers_are_newcomers():
    board = placings.rate(orders(*["ash elm"] * 5), aliases={"ash": ["ash-v2"]})
    sure, _ = board.predict(["ash", "elm"])
    assert board.predict(["ASH-v2", " Elm"])[0] == sure
    assert 0.5 < board.predict(["ash", "stranger"])[0] < sure < 0.9
    assert board.predict(["one", "other", "third"]) == pytest.approx([1 / 3] * 3)
    assert board.predict(board.games[0])[0] == sure
    assert placings.rate([]).predict(["ash", "elm"]) == [0.5, 0.5]


def test_a_game_brings_its_effects():
    board = placings.rate(hidden_roles(400, wolves_win=0.75), bootstrap=0, adjust_for="team")
    teams = ["village", "Wolves", "village", "wolves", "village"]
    game = {"seats": [{"player": "ash", "team": team} for team in teams]}
    assert board.predict(game) == pytest.approx([0.25, 0.75], abs=0.04)
    assert board.predict(game | {"neutral": True}) == pytest.approx([0.5, 0.5])

    board = placings.rate(judged(4000)[0], adjust_for="stats.length", bootstrap=0)
    seats = [{"player": "p00001", "stats": {"length": words}} for words in (1500, 500)]
    assert board.predict({"seats": seats})[0] == pytest.approx(1 / (1 + 10**-0.5), abs=0.03)


@pytest.mark.parametrize("game", ["ash", ["ash"], [["ash"], []], [1, 2], {"seats": ["a", "b"]}, {}])
def test_what_is_no_game_is_refused(game):
    with pytest.raises(placings.PlacingsError, match="not two or more sides"):
        placings.rate(orders("ash elm")).predict(game)
