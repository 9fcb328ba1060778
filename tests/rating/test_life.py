"""Arenas grown a game at a time: one game does only what one game can."""

import numpy as np
import pytest

from benchmarks import life


@pytest.mark.statistical
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("kind", "first", "last"),
    [
        ("Two seats, `prior: auto`", 100, 130),
        ("Repeated seeds", 175, 205),
        ("Hidden roles", 58, 85),
        ("Dated, true drift 300, `drift: auto`", 190, 230),
        ("A long opening day, `drift: auto`", 125, 140),
        ("Versions, `drift: auto`", 150, 190),
        ("Two clubs", 148, 175),
    ],
)
def test_no_game_throws_a_switch(kind, first, last):
    simulate, settings = life.KINDS[kind]
    games = simulate(np.random.default_rng(0))[:last]
    found = list(life.shifts(games, first, **settings))
    assert len(found) >= 10
    assert not any(is_switch or shift.rewritten for shift, is_switch in found)
