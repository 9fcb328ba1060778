"""In arenas whose true ratings are known, the figures mean what they say."""

import numpy as np
import pytest

import placings
from benchmarks import simulation as sim
from benchmarks.coverage import HARD_ARENAS, TEAM_ARENAS, effect_coverage, rating_coverage

pytestmark = pytest.mark.statistical


@pytest.mark.parametrize("matchmaking", ["random", "skill"])
def test_ranges_hold_the_true_rating(matchmaking):
    for record, hits in rating_coverage(matchmaking, arenas=100, seed=7).items():
        assert len(hits) > 500, record
        assert 0.94 <= np.mean(hits) < 0.995, record


def test_ranges_hold_the_true_effects():
    for kind, hits in effect_coverage(arenas=200, seed=7).items():
        assert len(hits) >= 800, kind
        assert 0.94 <= np.mean(hits) < 0.99, kind


@pytest.mark.parametrize("kind", TEAM_ARENAS)
def test_ranges_hold_the_truth_in_team_games(kind):
    hits = np.concatenate(list(TEAM_ARENAS[kind](50, 7).values()))
    assert len(hits) > 500
    assert np.mean(hits) >= 0.93
    # Partners who never part have a mean that the games fix, and a gap that they cannot.
    assert np.mean(hits) < 0.99 or kind in ("habitual partners", "partners who never part")


@pytest.mark.filterwarnings("ignore:The anchor")
@pytest.mark.parametrize(
    ("kind", "arenas", "least"),
    [
        ("19 four-seat games", 100, 0.93),
        ("skill matchmaking, `prior: 64`", 20, 0.93),
        ("skill matchmaking, `prior: 0.01`", 10, 0.93),
        ("one far ahead, `prior: auto`", 40, 0.93),
        ("40 seeds", 30, 0.9),
        ("3 prompts, with `resample_by`", 30, 0.88),
        ("groups joined by one game", 100, 0.93),
    ],
)
def test_ranges_hold_the_truth_in_hard_cases(kind, arenas, least):
    (hits,) = HARD_ARENAS[kind](arenas, 3).values()
    assert least <= np.mean(hits) < 1


def eight_seat_games(games):
    rng = np.random.default_rng(7)
    truth = sim.true_ratings(rng, 20)
    tables = sim.random_tables(rng, 20, games, 8)
    return truth, tables, sim.finish(rng, truth[tables])


def estimates(games):
    rows = sorted(placings.rate(games, bootstrap=0).players, key=lambda row: row.player)
    return np.array([row.rating for row in rows])


@pytest.mark.parametrize(
    "reported",
    [[1, 2, 2, 2, 2, 2, 2, 2], [1, 1, 1, 1, 5, 5, 5, 5], [1, 1, 3, 3, 3, 6, 6, 8], [1] * 7 + [8]],
    ids=["winner only", "two halves", "mixed ties", "loser only"],
)
def test_tied_arenas_recover_the_true_spread(reported):
    truth, tables, places = eight_seat_games(6000)
    found = estimates(sim.as_games(tables, place=np.array(reported)[places - 1]))
    assert np.polyfit(truth, found, 1)[0] == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize("turn", [0, 30, 90])
def test_quitting_when_last_gains_nothing(turn):
    _, tables, places = eight_seat_games(600)
    games = sim.as_games(tables, place=places)
    honest = estimates(games)
    quitters = [3, 8, 15]
    for game in games:
        game["turns"] = 100
        for seat in game["seats"]:
            if seat["place"] == 8 and int(seat["player"][1:]) in quitters:
                seat |= {"dropped_turn": turn, "place": 1}
    assert (estimates(games)[quitters] < honest[quitters]).all()


def test_a_true_model_is_calibrated_and_a_memorised_one_makes_no_bold_forecast():
    _, tables, places = eight_seat_games(1500)
    for bucket in placings.rate(sim.as_games(tables, place=places)).document.calibration:
        assert bucket.held_out.actual == pytest.approx(bucket.held_out.predicted, abs=0.015)

    rng = np.random.default_rng(7)
    coin_flips = sim.as_orders(sim.random_tables(rng, 200, 1000, 2))
    level, _, memorised, _ = placings.rate(coin_flips).document.calibration
    assert memorised.actual > 0.7
    assert (memorised.held_out.pairs, level.held_out.verdict) == (0, "inside")
    assert level.held_out.low < 0.5 < level.held_out.high


def test_about_ten_four_seat_games_separate_two_players():
    rng = np.random.default_rng(7)
    truth = sim.true_ratings(rng, 12, spread=50)
    orders = sim.play(rng, truth, sim.random_tables(rng, 12, 500, 4))
    assert placings.rate(sim.as_orders(orders), bootstrap=0).games_to_separate == 10


@pytest.mark.parametrize(("spread", "least", "most"), [(0, 16, 64), (600, 0.25, 1)])
def test_auto_prior_is_strong_for_a_level_field_and_weak_for_a_wide_one(spread, least, most):
    rng = np.random.default_rng(7)
    truth = sim.true_ratings(rng, 60, spread)
    orders = sim.as_orders(sim.play(rng, truth, sim.random_tables(rng, 60, 300, 3)))
    board = placings.rate(orders, prior="auto")
    chosen = board.document.run.settings.prior
    assert least <= chosen <= most
    assert placings.rate(orders, prior=chosen).players == board.players


def test_two_equal_players_are_rarely_called_miscalibrated():
    rng = np.random.default_rng(7)
    arenas = (sim.as_orders(sim.random_tables(rng, 2, 300, 2)) for _ in range(60))
    tables = (placings.rate(games, bootstrap=0).document.calibration for games in arenas)
    assert np.mean([table[0].held_out.verdict == "outside" for table in tables]) <= 0.1
