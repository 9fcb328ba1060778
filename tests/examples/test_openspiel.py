import json
import os
import sys
from importlib.util import find_spec
from itertools import pairwise

import pytest

from tests.arenas import ROOT, shell

SCRIPT = ROOT / "examples/openspiel/tournament.py"


@pytest.mark.statistical
@pytest.mark.skipif(
    not find_spec("pyspiel") and os.environ.get("PLACINGS_REQUIRE_TOOLS") != "1",
    reason="open-spiel is not installed",
)
def test_the_loop_recovers_the_bots_order(tmp_path):
    assert "Verified the board: 1,500 rated games" in shell(tmp_path, sys.executable, SCRIPT, "pig")
    rows = json.loads((tmp_path / "pig/_site/api/ratings.json").read_text())["players"]
    assert [row["player"] for row in rows] == [f"noise-{n}" for n in (0, 25, 50, 75, 100)]
    assert all(better["low"] > worse["high"] for better, worse in pairwise(rows))
    assert len(SCRIPT.read_text().splitlines()) < 60
