"""A file gives its arena's own results, or stops with a first suggestion that does."""

import pytest

from placings.games.rules import outcomes_of
from placings.settings import Settings
from tests.readers.files import read_or_advised
from tests.readers.random_files import LAYOUTS, TABLES, Writer
from tests.readers.random_team_files import TEAM_LAYOUTS, TEAM_TABLES, TeamWriter

SEEDS = range(25)


def is_read_unaided(layout, seed):
    writer = (TeamWriter if layout in TEAM_LAYOUTS else Writer)(f"{layout}{seed}")
    text = writer.written(layout, layout in TABLES + TEAM_TABLES)
    games, settings = read_or_advised(text, writer.told)
    outcomes = outcomes_of(games, Settings(lower_is_better=settings.get("lower_is_better", False)))
    seats = iter(zip(outcomes.place.tolist(), outcomes.side.tolist(), strict=True))
    found = []
    for game in games:
        sides = {}
        for seat in game.seats:
            sides.setdefault(next(seats), []).append(seat.player)
        found.append(sorted((place, sorted(players)) for (place, _), players in sides.items()))
    is_right = sorted(found) == sorted(writer.results)
    assert is_right and outcomes.rated.all(), f"seed {seed}, with {settings}:\n{text[:400]}"
    return not settings


@pytest.mark.parametrize("layout", LAYOUTS + TEAM_LAYOUTS)
def test_it_gives_the_arenas_own_results(layout):
    unaided = [is_read_unaided(layout, seed) for seed in SEEDS]
    # A cross-table always asks, because its cells need not be wins.
    assert any(unaided) != (layout == "cross_table")
