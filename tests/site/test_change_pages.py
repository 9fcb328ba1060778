"""Pages of arenas with a drift, versions and inactive players, against the simulated truth."""

import re
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest

from benchmarks import simulation as sim
from tests.site import careers
from tests.site.built import Page, build, read_json


@pytest.fixture(scope="module")
def drifting(tmp_path_factory):
    return careers.build_drifting(tmp_path_factory.mktemp("drifting"), anchor="level")


@pytest.fixture(scope="module")
def versioned(tmp_path_factory):
    return careers.build_versioned(tmp_path_factory.mktemp("versioned"), drift=0)


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    return careers.build_checkpoints(tmp_path_factory.mktemp("checkpoints"))


@pytest.mark.parametrize("arena", ["drifting", "versioned", "checkpoints"])
def test_the_site_verifies(request, arena):
    command = [sys.executable, "-m", "placings", "verify", request.getfixturevalue(arena)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_card_states_a_peak_near_the_true_one(drifting):
    text = Page(drifting / "players/hill").text
    assert 2014 <= int(re.search(r"The peak was \d+ points, on \d+ \w+ (\d+)", text)[1]) <= 2017


def test_a_player_who_left_is_apart_and_its_chart_stops_there(drifting):
    card = Page(drifting / "players/comet")
    assert "has stopped playing" in card.text
    assert "Inactive after 2 years" in Page(drifting / "method").text
    (title,) = (t for t in card.values("aria-label") if t.startswith("Rating history"))
    assert title.endswith("2012")
    assert "../players/comet/" not in Page(drifting / "compare").values("href")
    assert read_json(drifting / "api/badges/comet.json")["message"].endswith("inactive")
    assert "riser leads" in Page(drifting).text


def test_the_leaders_chart_has_past_leaders_and_todays(drifting):
    (title,) = (t for t in Page(drifting).values("aria-label") if "over time" in t)
    assert all(name in title for name in ("comet", "hill", "riser"))


def test_the_method_is_true_of_the_arena(drifting, versioned, full):
    drift = read_json(drifting / "api/ratings.json")["run"]["settings"]["drift"]
    assert f"points a year {drift:g}, estimated" in Page(drifting / "method").text
    for site, sections in [(drifting, {"the-drift"}), (versioned, {"versions"}), (full, set())]:
        assert {"the-drift", "versions"} & set(
            Page(site / "method/change").values("id")
        ) == sections
    for address, of_fixed in [
        ("method/ranges", "comes from the bootstrap"),
        ("method/limitations", "taken as fixed"),
        ("calibration", "ten parts"),
    ]:
        assert of_fixed in Page(full / address).text
        assert of_fixed not in Page(drifting / address).text


def test_only_the_real_step_is_clear(versioned):
    versions = read_json(versioned / "api/players/atlas.json")["versions"]
    ((before, after),) = [pair for pair in pairwise(versions) if pair[1]["step"]["clear"]]
    named = f"{after['step']['points']:+.0f}, from {before['version']} to {after['version']}."
    assert named in Page(versioned / "players/atlas").text
    assert re.search(r"is −\d+ points, which is clear", Page(versioned / "players/borealis").text)


def test_checkpoints_are_named_where_they_meet(checkpoints):
    front = Page(checkpoints).text
    assert "each of the 200 versions" in front
    assert "p00000 ckpt-198" in front
    assert re.search(r"p00000 ckpt-19[89] wins", Page(checkpoints / "games/g3979").text)


@pytest.mark.large
def test_a_drifting_landing_page_is_under_100_kb_at_50_players(tmp_path):
    rng = np.random.default_rng(1)
    games = sim.dated_games(rng, sim.wandering(rng, sim.true_ratings(rng, 50), 300), 3000, 4)
    for seat in (seat for game in games for seat in game["seats"]):
        seat["cost"] = 1 + int(seat["player"][-1])
        seat["player"] = f"vendor/a-typical-model-name-{seat['player'][-2:]}"
    site = build(tmp_path, games, game_pages=6, drift="auto")
    assert "Leaders over time" in Page(site).text
    assets = [link for link in Page(site).values("href", "src") if link.endswith((".css", ".js"))]
    assert sum((site / path).stat().st_size for path in ["index.html", *assets]) < 100_000
