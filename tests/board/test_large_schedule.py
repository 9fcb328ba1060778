"""Planning games in a field too large for the matchmaker to hold."""

import numpy as np
import pytest

import placings
from benchmarks import simulation as sim
from placings.board import schedule


@pytest.fixture(autouse=True)
def _few_candidates(monkeypatch):
    monkeypatch.setattr(schedule, "MOST_CANDIDATES", 16)


def arena(teams):
    rng = np.random.default_rng(1)
    tables, ratings = sim.random_tables(rng, 80, 600, 4), sim.true_ratings(rng, 80)
    if teams:
        return sim.as_team_games(rng, tables, ratings[tables], ["a", "a", "b", "b"])
    return sim.as_games(tables, place=sim.finish(rng, ratings[tables]))


@pytest.mark.parametrize("teams", [False, True])
def test_those_who_must_play_are_seated(teams):
    strays = [["far", "away"], ["p00001", "rare"]]
    games = [{"seats": [{"player": a, "place": 1}, {"player": b, "place": 2}]} for a, b in strays]
    board = placings.rate(arena(teams) + games, anchor="p00040", bootstrap=0)
    leader = board.players[0].player
    tables = board.next(30, add=["new"], without=[leader])
    seated = {name for table in tables for name in table["players"]}
    assert {"far", "away", "rare", "new", "p00040"} <= seated
    assert leader not in seated
    assert len(seated) <= 16
    assert all(len(set(table["players"])) == 4 for table in tables)


def test_a_few_of_a_large_field_are_planned_for_by_their_own_ratings():
    board = placings.rate(arena(teams=False), bootstrap=0)
    first, second, *_, last = (row.player for row in board.players)
    gap = board.players[0].rating - board.players[1].rating
    tables = board.next(4, 2, only=[first, second, last])
    assert set(tables[0]["players"]) == {first, second}
    assert float(tables[0]["why"].split()[-3]) == pytest.approx(gap, abs=1)
