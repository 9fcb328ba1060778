import json
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import correlation, fmean

import pytest
from click.testing import CliRunner

from examples.simulate import werewolf
from examples.simulate.civ import AGENTS
from placings.cli import main
from tests.folders import contents

ROOT = Path(__file__).parents[2]


def test_the_examples_are_what_the_script_and_a_harvest_write(tmp_path):
    made = tmp_path / "examples"
    subprocess.run([sys.executable, "-m", "examples.simulate", made], cwd=ROOT, check=True)
    shutil.copy(ROOT / "placings.yml", tmp_path)
    result = CliRunner().invoke(main, ["harvest", str(made / "tanks/engine"), "-c", str(tmp_path)])
    assert result.exit_code == 0
    assert "standings.json agrees for 13 players" in result.stderr
    fresh = contents(made)
    kept = {name: (ROOT / "examples" / name).read_bytes().replace(b"\r\n", b"\n") for name in fresh}
    assert [name for name in fresh if fresh[name] != kept[name]] == []
    assert len(fresh.pop("werewolf/games.jsonl")) < 700_000
    assert sum(map(len, fresh.values())) < 2_800_000


@pytest.mark.statistical
@pytest.mark.smoke
def test_the_civ_board_finds_the_simulation_s_true_ratings():
    result = CliRunner().invoke(main, ["rate", "--json", "-c", str(ROOT / "examples/civ")])
    board = json.loads(result.stdout)
    assert set(board["excluded"]) == {"void", "before_since"}
    missed = [
        p for p in board["players"] if not p["low"] <= AGENTS[p["player"]].rating <= p["high"]
    ]
    assert len(board["players"]) == len(AGENTS)
    assert len(missed) <= 2


@pytest.fixture(scope="module")
def wolves():
    result = CliRunner().invoke(main, ["rate", "--json", "-c", str(ROOT / "examples/werewolf")])
    assert "Warning" not in result.stderr
    return json.loads(result.stdout)


def test_the_werewolf_board_finds_the_true_order(wolves):
    assert set(wolves["excluded"]) == {"void"}
    players = {p["player"]: p for p in wolves["players"]}
    assert players.keys() == werewolf.AGENTS.keys()
    truth = {name: (agent.wolves + agent.village) / 2 for name, agent in werewolf.AGENTS.items()}
    ratings = [players[name]["rating"] for name in truth]
    assert correlation(ratings, list(truth.values())) > 0.9
    # An agent that differs by side has no one true rating.
    even = [name for name, agent in werewolf.AGENTS.items() if agent.wolves == agent.village]
    shift = 1500 - fmean(truth.values())
    missed = [n for n in even if not players[n]["low"] <= truth[n] + shift <= players[n]["high"]]
    assert len(missed) <= 1


def test_the_werewolf_board_finds_the_effects_of_side_and_size(wolves):
    side, size, edge = wolves["effects"]["team"], wolves["effects"]["size"], werewolf.WOLVES_EDGE
    # Each is one of two effects that add up to 0, so it is half of their gap.
    assert 0 < side["wolves"]["low"] < fmean(edge.values()) / 2 < side["wolves"]["high"]
    assert size["6"]["low"] < (edge[5] - edge[6]) / 2 < size["6"]["high"]


def test_the_werewolf_board_finds_who_is_better_as_a_wolf(wolves):
    shift = 1500 - fmean((a.wolves + a.village) / 2 for a in werewolf.AGENTS.values())
    missed, found, true = [], {}, {}
    for player in wolves["players"]:
        name, by = player["player"], player["by"]["team"]
        agent = werewolf.AGENTS[name]
        for side in ("wolves", "village"):
            if not by[side]["low"] <= getattr(agent, side) + shift <= by[side]["high"]:
                missed.append((name, side))
        found[name] = by["wolves"]["rating"] - by["village"]["rating"]
        true[name] = agent.wolves - agent.village
    assert len(missed) <= 3
    assert all(found[name] * true[name] > 0 for name in true if true[name])
    assert sorted(found, key=found.get)[-2:] == ["Mimic", "Vixen"]
