"""Each figure under "Why the rating moved", against a real refit."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import placings
from benchmarks import simulation as sim
from placings.rating import influence
from tests.rating.strategies import orders, ratings


def numbered(games):
    return [game | {"id": f"g{n}"} for n, game in enumerate(games)]


def simulated(players, games, seats, seed=5):
    rng = np.random.default_rng(seed)
    tables = sim.random_tables(rng, players, games, seats, rng.lognormal(0, 1, players))
    places = sim.finish(rng, sim.true_ratings(rng, players, 300)[tables])
    places[::5] = np.where(places[::5] < seats, 1, seats)
    labels = np.broadcast_to(list("nesw")[:seats], tables.shape)
    return numbered(sim.as_games(tables, place=places, seat=labels))


def drifting():
    rng = np.random.default_rng(1)
    return numbered(sim.dated_games(rng, sim.wandering(rng, sim.true_ratings(rng, 5), 100), 700))


def doubles():
    rng = np.random.default_rng(1)
    tables = sim.random_tables(rng, 8, 40, 4)
    return numbered(sim.as_team_games(rng, tables, sim.true_ratings(rng, 8)[tables], list("aabb")))


CLUBS = ["a b", "b a", "x y", "y x"] * 6
ARENAS = {
    "short records": (simulated(10, 19, 4), {}),
    "pairs": (simulated(10, 60, 2), {}),
    "an anchor": (simulated(8, 120, 4), {"anchor": sim.name(3)}),
    "effects": (simulated(6, 50, 4), {"adjust_for": ["seat"], "prior": 4}),
    "long records": (simulated(6, 900, 2), {}),
    "no prior": (simulated(4, 40, 4), {"prior": 0}),
    "a weak link": (numbered(orders(*CLUBS, "a x", "b y")), {}),
    "a link that one game less makes weak": (numbered(orders(*CLUBS, *["a x"] * 5)), {}),
    "doubles": (doubles(), {}),
    "a drift": (drifting(), {"drift": 100}),
}


def checked(board, games, settings):
    """How many figures there are, each of which is near that of a refit."""

    @cache
    def without(ids):
        rest = [game for game in games if game["id"] not in ids]
        return ratings(placings.rate(rest, bootstrap=0, **settings))

    figures = [
        (player, ids, points)
        for player, movement in board.movements.items()
        for ids, points in [
            *(((swing.game,), swing.points) for swing in movement.lifted + movement.lowered),
            *([(tuple(movement.games), movement.change.own)] if movement.change else []),
        ]
    ]
    for player, ids, points in figures:
        real = board.standing_of[player].rating - without(ids)[player]
        assert points == pytest.approx(real, rel=0.1, abs=1.5), (player, ids)
    return len(figures)


@pytest.mark.filterwarnings("ignore:The anchor")
@pytest.mark.parametrize("kind", ARENAS)
def test_every_figure_is_near_a_real_refit(kind):
    games, settings = ARENAS[kind]
    board = placings.rate(games, bootstrap=0, **settings)
    asked = sum(len(m.games) + 1 for m in board.movements.values() if m.games)
    assert checked(board, games, settings) > 0.85 * asked


def test_a_board_too_large_to_refit_shows_only_the_figures_that_it_is_sure_of(monkeypatch):
    monkeypatch.setattr(influence, "_BATCH_BUDGET", 0)
    games = simulated(12, 500, 4)
    assert 10 < checked(placings.rate(games, bootstrap=0), games, {}) < 72


def test_it_names_the_latest_games_and_keeps_the_first_to_compare_with():
    movements = placings.rate(numbered(orders(*["a b"] * 7, "a c", "c d"))).movements
    assert movements["a"].games == ["g7", "g6", "g5", "g4", "g3"]
    assert (movements["c"].games, movements["c"].change.own_games) == (["g8"], 1)
    assert (movements["d"].games, movements["d"].change) == ([], None)


def test_since_the_previous_site(tmp_path):
    games = simulated(8, 60, 4)
    old = games[:30] + games[33:55]
    before = ratings(placings.build(tmp_path, games=old).boards[0])
    built = placings.build(tmp_path, games=games)
    now = ratings(built.boards[0])
    for player in before:
        card = json.loads(Path(built.out, f"api/players/{player}.json").read_text())
        change = card["movement"]["change"]
        own = [g for g in games if g not in old and player in (s["player"] for s in g["seats"])]
        assert card["movement"]["games"] == [game["id"] for game in own[::-1][:5]]
        assert (change["own_games"], change["other_games"]) == (len(own), 8 - len(own))
        assert change["total"] == pytest.approx(now[player] - before[player], abs=0.11)
        others = ratings(placings.rate([game for game in games if game not in own]))
        assert change["own"] == pytest.approx(now[player] - others[player], abs=0.25)
        assert change["own"] + change["others"] == pytest.approx(change["total"])
        page = Path(built.out, f"players/{player}/index.html").read_text()
        assert "With the 8 rated games since the last update" in page
    placings.verify(built)
    # A rebuild with nothing new still explains the move that its readers last saw.
    again = placings.build(tmp_path, games=games)
    assert again.boards[0].movements == built.boards[0].movements


def test_one_game_has_one_figure_and_a_newcomer_none():
    board = placings.rate(numbered(orders("a b", "b c", "c a", "a b", "a d", "b c")))
    movements = replace(board, new_games=frozenset({"g4", "g5"})).movements
    assert movements["a"].change.own == movements["a"].lifted[0].points
    assert (movements["d"].change, movements["d"].games) == (None, [])
