import numpy as np
import pytest

import placings
from benchmarks import simulation as sim
from tests.rating.strategies import orders


def numbered(games):
    return [game | {"id": f"g{n}"} for n, game in enumerate(games)]


@pytest.fixture(scope="module")
def games():
    rng = np.random.default_rng(5)
    tables = sim.random_tables(rng, 12, 200, 4, activity=np.linspace(0.3, 1, 12))
    places = sim.finish(rng, sim.true_ratings(rng, 12)[tables])
    places[::5] = np.where(places[::5] < 4, 1, 4)
    seats = np.broadcast_to(list("nesw"), tables.shape)
    return numbered(sim.as_games(tables, place=places, seat=seats))


each_scale = pytest.mark.parametrize(
    "settings", [{}, {"anchor": sim.name(0)}, {"adjust_for": ["seat"], "prior": 2}], ids=str
)


def has(game, player):
    return any(seat["player"] == player for seat in game["seats"])


@each_scale
def test_each_history_point_is_a_refit_on_the_games_up_to_then(games, settings):
    history = placings.rate(games, **settings).history
    cuts = sorted({point.games for points in history.values() for point in points})
    first = next(n for n, game in enumerate(games, 1) if has(game, sim.name(0)))
    assert (len(cuts), cuts[0], cuts[-1]) == (30, first if "anchor" in settings else 1, 200)
    assert np.ptp(np.diff(cuts)) <= 1
    for cut in cuts[1::4]:
        for row in placings.rate(games[:cut], bootstrap=0, **settings).players:
            (point,) = (point for point in history[row.player] if point.games == cut)
            found = (point.played, point.rating, point.low, point.high)
            assert found == pytest.approx((row.games, row.rating, row.low, row.high), abs=0.11)


def test_history_leaves_out_the_time_before_a_player_was_linked():
    history = placings.rate(orders("a b", "x y", "a b", "x a"), anchor="a").history
    assert [point.games for point in history["b"]] == [1, 2, 3, 4]
    assert [point.games for point in history["y"]] == [4]


def test_with_no_prior_history_starts_at_the_first_finite_fit():
    history = placings.rate(orders("a b", "a b", "b a", "a b"), prior=0).history
    assert [point.games for point in history["a"]] == [3, 4]
