"""The scripts in examples/transcripts, run as their README says."""

import json
import os
import shutil
import sys

import pytest
from uv import find_uv_bin

import placings
from tests.arenas import ROOT, shell
from tests.folders import fill
from tests.transcripts import built, replays

EXAMPLES = ROOT / "examples/transcripts"


def played(folder, script, library):
    """The site that the script builds. Its library gets an environment apart from our pins."""
    env = {name: value for name, value in os.environ.items() if "_CONSTRAINT" not in name}
    uv = [find_uv_bin(), "run", "--no-project", f"--python={sys._base_executable}"]
    shell(folder, *uv, f"--with-editable={ROOT}", f"--with={library}", script, "arena", env=env)
    return folder / "arena/_site"


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_an_example_is_short(script):
    assert len(script.read_text("utf-8").splitlines()) < 40


@pytest.mark.packaging
def test_textarena(tmp_path):
    site = played(tmp_path, EXAMPLES / "textarena_games.py", "textarena==0.7.4")
    steps = [step for game in replays(site) for step in game["steps"]]
    games = map(json.loads, (site / "api/games.jsonl").read_bytes().splitlines())
    errors = sum(seat["stats"]["errors"] for game in games for seat in game["seats"])
    assert len(replays(site)) == 24
    assert all(step["saw"] and step["did"] and step["board"] for step in steps)
    assert errors == sum("error" in step for step in steps) > 0


@pytest.mark.packaging
def test_inspect(tmp_path):
    games = replays(played(tmp_path, EXAMPLES / "inspect_games.py", "inspect-ai==0.3.299"))
    assert len(games) == 10
    for game in games:
        prompts, answers = game["steps"][::2], game["steps"][1::2]
        assert prompts[0]["saw"].startswith("10 stones")
        assert 10 <= sum(int(answer["said"]) for answer in answers) <= 12
        assert {answer["thought"] for answer in answers} == {"Any will do."}


def test_avalon(tmp_path, real_data):
    dialogues = shutil.copytree(real_data / "avalon-llm/dialogue", tmp_path / "dialogue")
    shutil.copy(EXAMPLES / "avalon.py", tmp_path)
    fill(tmp_path, {"placings.yml": "games: dialogue\nread_with: avalon.py\ntranscripts: all"})
    site = built(tmp_path)
    assert len(replays(site)) == 2
    for path in dialogues.glob("*.json"):
        game = json.loads(path.read_bytes())
        (found,) = [one for one in replays(site) if one["game"] == game["game_id"]]
        first, line = found["steps"][0], game["missions"][0]["discussion"][0]
        assert (found["players"][first["by"]], first["said"]) == (line["player"], line["content"])
    assert placings.verify(site)
