"""The iterative linear algebra against the dense, and what happens when a solver gives up."""

import numpy as np
import pytest

import placings
from benchmarks import simulation as sim
from placings.rating.linalg import curvature, hessian, iterative
from placings.rating.solvers import batch, newton
from tests.rating.strategies import ratings

PLAYERS = 160


def arena(kind):
    rng = np.random.default_rng(9)
    tables = sim.random_tables(rng, PLAYERS, 1200, 4)
    if kind in ("unlinked", "weak link"):
        tables = sim.random_tables(rng, PLAYERS // 2, 1200, 4)
        tables[700:] += PLAYERS // 2
        tables[0, 0] = PLAYERS - 1 if kind == "weak link" else tables[0, 0]
    if kind == "small groups":
        tables = sim.random_tables(rng, 8, 1200, 4) + 8 * (np.arange(1200) % 20)[:, None]
    places = sim.finish(rng, sim.true_ratings(rng, PLAYERS)[tables] + [60, 0, 0, 0])
    if kind == "ties":
        places[::2], places[1::4] = np.where(places[::2] < 4, 1, 4), (places[1::4] + 1) // 2
    seats = np.broadcast_to(list("nesw"), tables.shape)
    games = sim.as_games(tables, place=places, seat=seats)
    settings = {"anchor": {"anchor": sim.name(0)}, "effects": {"adjust_for": ["seat"]}}
    return [game | {"id": f"g{n}"} for n, game in enumerate(games)], settings.get(kind, {})


@pytest.fixture
def go_iterative(monkeypatch):
    """From then on, a field of any size is large. By default, a factorisation fails the test."""

    def switch(may_factorise=False):
        monkeypatch.setattr(curvature, "ITERATE_SOLVES_FROM", 0)
        monkeypatch.setattr(hessian, "ITERATE_SOLVES_FROM", 0)
        monkeypatch.setattr(hessian, "ITERATE_VARIANCES_FROM", 0)
        monkeypatch.setattr(hessian, "ITERATIVE_COST", 0)
        # As in a large field, most directions are left to the perturbations.
        monkeypatch.setattr(iterative, "LOOSE_DIRECTIONS", 24)
        if not may_factorise:
            monkeypatch.setattr(hessian, "Cholesky", lambda _: pytest.fail("factorised"))

    return switch


def figures(games, **settings):
    """By name, with the board's history and movements worked out now."""
    board = placings.rate(games, **settings)
    rows = sorted(board.players, key=lambda row: row.player)
    everyone = np.arange(len(rows))
    return {
        "board": board,
        "rating": np.array([row.rating for row in rows]),
        "width": np.array([row.high - row.low for row in rows]),
        "gaps": board.fit.gaps.errors(everyone, everyone),
        "deviations": board.fit.gaps.deviations,
        "history": np.array([board.history[row.player][-5].rating for row in rows]),
        "moves": {
            (name, swing.game): swing.points
            for name, movement in board.movements.items()
            for swing in movement.lifted + movement.lowered
        },
    }


@pytest.mark.statistical
@pytest.mark.parametrize(
    "kind", ["plain", "anchor", "effects", "ties", "unlinked", "small groups", "weak link"]
)
def test_the_iterative_solver_agrees_with_the_dense_one(kind, go_iterative):
    games, settings = arena(kind)
    exact, resampled = (figures(games, bootstrap=n, **settings) for n in (0, 40))
    go_iterative()
    found, found_resampled = (figures(games, bootstrap=n, **settings) for n in (0, 40))

    for name, points in (("rating", 0.11), ("history", 0.11), ("moves", 0.31)):
        assert found[name] == pytest.approx(exact[name], abs=points)
    assert found_resampled["deviations"] == pytest.approx(resampled["deviations"], abs=0.6)
    assert found["width"] == pytest.approx(exact["width"], rel=0.02)
    assert found["gaps"] == pytest.approx(exact["gaps"], rel=0.02, nan_ok=True)
    effects = (side["board"].document.effects.get("seat", {}) for side in (found, exact))
    for one, other in zip(*(side.values() for side in effects), strict=True):
        assert (one.effect, one.high) == pytest.approx((other.effect, other.high), abs=0.11)


def test_conjugate_gradients_that_do_not_converge_give_way_to_a_factorisation(
    go_iterative, monkeypatch
):
    games, _ = arena("plain")
    exact = placings.rate(games, bootstrap=20).players
    go_iterative(may_factorise=True)
    monkeypatch.setattr(iterative, "MOST_ITERATIONS", 2)
    assert placings.rate(games, bootstrap=20).players == exact


def test_refits_that_do_not_converge_are_finished_by_newton(monkeypatch):
    games, _ = arena("ties")
    usual = placings.rate(games, bootstrap=8)
    monkeypatch.setattr(batch, "MOST_STEPS", 1)
    cut_short = placings.rate(games, bootstrap=8)
    assert not np.array_equal(cut_short.fit.gaps.deviations, usual.fit.gaps.deviations)
    assert cut_short.fit.gaps.deviations == pytest.approx(usual.fit.gaps.deviations, abs=0.5)
    assert ratings(cut_short) == ratings(usual)


def test_a_fit_that_does_not_converge_is_an_error_and_not_a_board(monkeypatch):
    monkeypatch.setattr(newton, "MOST_STEPS", 2)
    with pytest.raises(placings.PlacingsError, match="did not converge"):
        placings.rate(arena("plain")[0])
