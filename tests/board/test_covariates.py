import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

import placings
from benchmarks import simulation as sim
from tests.rating import plain
from tests.rating.strategies import ratings


def judged(games=400, unit=1.0):
    """Simulated pairs, where a word is worth 0.2 points, and the weak write more."""
    rng = np.random.default_rng(4)
    truth, tables = sim.true_ratings(rng, 6), sim.random_tables(rng, 6, games, 2)
    length = np.rint(rng.normal(2500 - truth[tables], 300))
    places = sim.finish(rng, truth[tables] + 0.2 * length)
    stats = np.vectorize(lambda words: {"length": words * unit})(length)
    return sim.as_games(tables, place=places, stats=stats), tables, length, places


def per_unit(board):
    return board.document.effects["stats.length"]["per_unit"]


def test_a_numeric_effect_agrees_with_a_plain_logistic_regression():
    games, tables, length, places = judged()
    players = np.eye(6)[tables[:, 0]] - np.eye(6)[tables[:, 1]]
    x = np.column_stack([players[:, 1:], (length[:, 0] - length[:, 1]) / 1000])
    sign = 3 - 2 * places[:, 0]
    beta = minimize(lambda b: np.logaddexp(0, -sign * (x @ b)).sum(), np.zeros(6), tol=1e-7).x
    chance = expit(x @ beta)
    error = np.sqrt(np.linalg.inv(x.T * chance * (1 - chance) @ x)[-1, -1])

    board = placings.rate(games, adjust_for="stats.length", prior=0, bootstrap=0, anchor="p00000")
    expected = {sim.name(n): 1500 + sim.POINTS * own for n, own in enumerate([0, *beta[:-1]])}
    assert ratings(board) == pytest.approx(expected, abs=0.06)
    found = per_unit(board)
    figures = sim.POINTS / 1000 * (beta[-1] + 1.96 * error * np.array([-1, 0, 1]))
    assert (found.low, found.effect, found.high) == pytest.approx(figures, abs=0.0006)
    assert found.seats == 800


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_the_unit_of_a_number_changes_only_its_effect(unit):
    plain_, scaled = (
        placings.rate(judged(unit=own)[0], adjust_for="stats.length") for own in (1, unit)
    )
    assert ratings(scaled) == ratings(plain_)
    assert per_unit(scaled).effect * unit == pytest.approx(per_unit(plain_).effect, rel=0.005)


def test_a_game_with_a_missing_number_is_rated_without_the_effect():
    gapped, level = judged()[0], judged()[0]
    for number in range(3):
        del gapped[number]["seats"][0]["stats"]
        level[number]["seats"][0]["stats"] = level[number]["seats"][1]["stats"]
    with pytest.warns(UserWarning, match="stats.length in 3 games, where only some seats have it"):
        board = placings.rate(gapped, adjust_for="stats.length")
    assert board.players == placings.rate(level, adjust_for="stats.length").players
    assert per_unit(board).seats == 794


@pytest.mark.parametrize(
    ("stats", "cause"),
    [
        (lambda seat: {"length": int(seat["player"][1:]) ** 2}, "confounded with who plays"),
        (lambda seat: {"length": 7}, "never differs between the sides of a game"),
        (lambda seat: {"size": 7}, "no rated seat has it"),
    ],
)
def test_a_number_that_cannot_be_fitted_leaves_the_ratings_alone(stats, cause):
    games = judged(50)[0]
    for seat in (seat for game in games for seat in game["seats"]):
        seat["stats"] = stats(seat)
    with pytest.warns(UserWarning, match=cause):
        board = placings.rate(games, adjust_for="stats.length")
    assert (board.players, board.document.effects) == (placings.rate(games).players, {})


def doubles_with_roles(deal):
    rng = np.random.default_rng(5)
    tables = sim.random_tables(rng, 6, 60, 4)
    games = sim.as_team_games(rng, tables, np.zeros(tables.shape), list("aabb"))
    for number, game in enumerate(games):
        for seat, role in zip(game["seats"], deal(rng), strict=True):
            seat |= {"team": f"{number}{seat['team']}", "role": role}
    return games


def test_a_roles_effect_is_averaged_over_its_side():
    games = doubles_with_roles(lambda rng: rng.choice(["tank", "healer", "scout"], 4).tolist())
    board = placings.rate(games, adjust_for="role", bootstrap=0)
    expected, _, effects = plain.fit(games, attribute="role")
    assert ratings(board) == pytest.approx(expected, abs=0.06)
    found = {role: own.effect for role, own in board.document.effects["role"].items()}
    assert found == pytest.approx(effects, abs=0.06)


def test_roles_that_every_side_has_get_no_effect_and_no_blame():
    games = doubles_with_roles(lambda rng: ["keeper", "striker"] * 2)
    (balance,) = placings.rate(games, bootstrap=0).balance
    assert (balance.attribute, balance.effects, balance.redundant) == ("role", {}, True)


def test_a_neutral_game_has_no_seat_effect():
    rng = np.random.default_rng(6)
    tables = sim.random_tables(rng, 5, 80, 2)
    places = sim.finish(rng, np.broadcast_to([80, 0], tables.shape))
    games = sim.as_games(tables, place=places, seat=np.broadcast_to(["home", "away"], tables.shape))
    neutral = [game | {"neutral": number % 3 == 0} for number, game in enumerate(games)]
    board = placings.rate(neutral, adjust_for="seat", bootstrap=0)
    for game in games[::3]:
        game["seats"] = [{"player": s["player"], "place": s["place"]} for s in game["seats"]]
    expected, _, effects = plain.fit(games, attribute="seat")
    assert ratings(board) == pytest.approx(expected, abs=0.06)
    assert board.document.effects["seat"]["home"].effect == pytest.approx(effects["home"], abs=0.06)


def test_footballs_home_advantage_leaves_out_neutral_ground(real_data):
    board = placings.rate(real_data / "football/results.csv", adjust_for="seat", drift=0)
    home, away = (board.document.effects["seat"][seat] for seat in ("home", "away"))
    assert home.seats == board.document.run.games - 13_156
    assert home.effect - away.effect == pytest.approx(99, abs=1)
