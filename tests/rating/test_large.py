"""The short cuts that large arenas and large ties take, against the long way."""

import numpy as np
import pytest

import placings
from benchmarks import shapes
from benchmarks import simulation as sim
from placings.rating import uncertainty
from placings.rating.likelihood import ties
from placings.rating.linalg import hessian, iterative
from placings.rating.solvers import batch
from tests.rating import plain
from tests.rating.strategies import orders, ratings


def widths(board):
    return np.array([row.high - row.low for row in sorted(board.players, key=lambda r: r.player)])


@pytest.mark.parametrize(("seats", "first"), [(80, 1), (90, 21)])
def test_refits_of_a_large_tie_agree_with_newtons(seats, first, monkeypatch):
    rng = np.random.default_rng(2)
    tables = sim.random_tables(rng, seats, 8, seats)
    places = sim.finish(rng, sim.true_ratings(rng, seats)[tables])
    tied = (places >= first) & (places < first + ties._PEAKED_FROM)
    games = sim.as_games(tables, place=np.where(tied, first, places))
    quick = placings.rate(games, bootstrap=12).fit.gaps.deviations
    monkeypatch.setattr(batch, "MOST_STEPS", 1)
    assert quick == pytest.approx(placings.rate(games, bootstrap=12).fit.gaps.deviations, abs=0.5)


@pytest.mark.parametrize("weight", [1, 9])
def test_past_ten_thousand_games_the_dispersion_gives_the_bootstraps_ranges(weight):
    games = [game | {"weight": weight} for game in orders(*["a b"] * 6006, *["b a"] * 4004)]
    board = placings.rate(games, anchor="b")
    assert board.document.run.settings.bootstrap == 0
    binomial = 2 * 1.96 * plain.POINTS * (1 / 6006 + 1 / 4004) ** 0.5
    assert widths(board)[0] == pytest.approx(binomial, abs=0.15)
    asked = placings.rate(games, anchor="b", bootstrap=1000)
    assert asked.document.run.settings.bootstrap == 1000
    assert widths(asked)[0] == pytest.approx(binomial, rel=0.1)


def test_a_ladder_too_large_to_hold_densely(monkeypatch):
    games, settings = shapes.ladder(np.random.default_rng(1), 700, 7000)
    exact = placings.rate(games, bootstrap=0, **settings)
    monkeypatch.setattr(hessian, "MOST_DENSE", 650)
    monkeypatch.setattr(iterative, "MOST_DENSE", 650)
    monkeypatch.setattr(iterative, "MOST_ITERATIONS", 10)
    monkeypatch.setattr(hessian, "Cholesky", lambda _: pytest.fail("factorised densely"))
    found = placings.rate(games, bootstrap=0, **settings)
    assert ratings(found) == pytest.approx(ratings(exact), abs=0.11)
    assert np.median(np.abs(widths(found)[1:] / widths(exact)[1:] - 1)) < 0.01


def test_rank_ranges_of_a_huge_field_are_near_those_from_every_pair(monkeypatch):
    games = shapes.field(np.random.default_rng(1), 400, 2000, 4)[0]

    def ranks():
        rows = placings.rate(games, anchor=sim.name(0), bootstrap=0).players
        return np.array([(row.rank_low, row.rank_high) for row in rows])

    exact = ranks()
    monkeypatch.setattr(uncertainty, "MOST_COMPARED", 100)
    assert 0 < np.abs(ranks() - exact).max() <= 4


def test_a_field_of_thousands_has_fewer_points_of_history():
    games = shapes.field(np.random.default_rng(1), 3000, 9000, 4)[0]
    board = placings.rate(games)
    cuts = sorted({point.games for points in board.history.values() for point in points})
    assert (len(cuts), cuts[-1]) == (10, 9000)
    earlier = placings.rate(games[: cuts[-3]]).players[0]
    (point,) = (point for point in board.history[earlier.player] if point.games == cuts[-3])
    assert point.rating == pytest.approx(earlier.rating, abs=0.11)
