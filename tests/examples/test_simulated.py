import json
import shutil
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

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
    assert sum(map(len, fresh.values())) < 2_800_000


def test_the_civ_board_finds_the_simulation_s_true_ratings():
    result = CliRunner().invoke(main, ["rate", "--json", "-c", str(ROOT / "examples/civ")])
    board = json.loads(result.stdout)
    assert set(board["excluded"]) == {"void", "before_since"}
    missed = [
        p for p in board["players"] if not p["low"] <= AGENTS[p["player"]].rating <= p["high"]
    ]
    assert len(board["players"]) == len(AGENTS)
    assert len(missed) <= 2
