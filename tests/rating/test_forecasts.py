"""One forecaster is behind every chance, and a game has no say in its own."""

from collections import defaultdict
from math import log

import numpy as np
import pytest
from hypothesis import given

import placings
from benchmarks import simulation as sim
from tests.rating import plain
from tests.rating.strategies import arenas, orders, ratings


def played(seed, players, games, seats, spread=200):
    rng = np.random.default_rng(seed)
    truth = sim.true_ratings(rng, players, spread)
    return sim.as_orders(sim.play(rng, truth, sim.random_tables(rng, players, games, seats)))


@given(arenas(1))
def test_a_lone_game_has_no_favourite(games):
    seats = len(games[0]["seats"])
    assert placings.rate(games[:1]).seat_chances == pytest.approx([1 / seats] * seats, abs=1e-9)


@pytest.mark.parametrize("seats", [2, 4])
def test_a_games_chances_are_those_predicted_from_the_other_games(seats):
    games = played(1, 10, 40, seats)
    board = placings.rate(games)
    chances = board.seat_chances.reshape(-1, seats)
    without = [placings.rate(games[:n] + games[n + 1 :]).predict(games[n]) for n in range(40)]
    # The strength of the shrinkage is chosen once, from all the games.
    assert np.abs(chances - without).mean() < 0.01
    in_hindsight = np.array([board.predict(game) for game in games])
    flattered, left = (np.mean((own - without)[:, 0]) for own in (in_hindsight, chances))
    assert abs(left) < 0.2 * flattered


@pytest.mark.parametrize("prior", [0.01, 64])
def test_the_ratings_prior_leaves_the_chances_alone(prior):
    games = played(2, 12, 60, 2)
    usual, other = (placings.rate(games, prior=p, bootstrap=0) for p in (1, prior))
    assert other.seat_chances == pytest.approx(usual.seat_chances, abs=0.01)


@pytest.mark.parametrize(("spread", "over_a_coin"), [(0, -0.02), (200, 0.02)])
def test_small_arenas_are_predicted_better_than_by_the_ratings(spread, over_a_coin):
    """Among equals nothing beats a coin, and all that can be done is to lose little."""
    ours, by_ratings = [], []
    for seed in range(25):
        games = played(seed, 12, 80, 2, spread)
        board = placings.rate(games[:40], bootstrap=0)
        rating = defaultdict(lambda: 1500, ratings(board))
        ours += [-log(board.predict(game)[0]) for game in games[40:]]
        by_ratings += [log(1 + 10 ** ((rating[b] - rating[a]) / 400)) for a, b in games[40:]]
    assert log(2) - np.mean(ours) > over_a_coin
    assert np.mean(by_ratings) > np.mean(ours)


def test_the_scores_against_elo_and_a_coin():
    games = orders("a b", "a c", "b c", "c=a", "b a", "a b", "c b")
    board, ours, by_elo = placings.rate(games), [], []
    for n, game in enumerate(games):  # so few games make folds of one
        others = games[:n] + games[n + 1 :]
        elo = plain.elo(others)
        first, second = (elo[seat["player"]] for seat in game["seats"])
        won = 0.5 if n == 3 else 1
        for losses, chance in (
            (ours, placings.rate(others).predict(game)[0]),
            (by_elo, 1 / (1 + 10 ** ((second - first) / 400))),
        ):
            losses.append(-won * log(chance) - (1 - won) * log(1 - chance))
    scores = board.forecast_scores
    assert (scores.games, scores.pairs, scores.coin.log_loss) == (7, 7, 0.6931)
    found = scores.log_loss, scores.elo.log_loss, scores.elo.behind, scores.elo.margin
    lead = np.subtract(by_elo, ours)
    expected = np.mean(ours), np.mean(by_elo), lead.mean(), 1.96 * lead.std() / 7**0.5
    assert found == pytest.approx(expected, abs=1e-3)


def test_a_prompt_is_held_out_whole():
    # Each prompt has one winner every time, and the two win half the prompts each.
    games = [
        game | {"tags": {"prompt": f"p{prompt}"}}
        for prompt in range(4)
        for game in orders(*["a b" if prompt % 2 else "b a"] * 10)
    ]
    by_game, by_prompt = (placings.rate(games, resample_by=by) for by in (None, "tags.prompt"))
    assert by_game.seat_chances[0] > 0.47
    assert 10 / 30 < by_prompt.seat_chances[0] == by_prompt.seat_chances[18] < 0.4


def test_a_game_is_forecast_for_its_own_day():
    days = [str(np.datetime64("2020-01-01") + 3 * n) for n in range(240)]
    results = orders(*["a b", "a b", "a b", "b a"] * 30, *["b a", "b a", "b a", "a b"] * 30)
    games = [game | {"finished_at": day} for game, day in zip(results, days, strict=True)]
    board = placings.rate(games, drift="auto")
    early, last, later = (
        board.predict({"finished_at": day, "seats": [{"player": "a"}, {"player": "b"}]})[0]
        for day in (days[40], days[-1], "2040-01-01")
    )
    assert (early, last) == pytest.approx((0.75, 0.25), abs=0.07)
    assert board.predict(["a", "b"])[0] == pytest.approx(last)
    assert last + 0.05 < later < 0.5
