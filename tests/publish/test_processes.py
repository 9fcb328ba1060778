"""A build shares its pages out among processes, and must come out as it does in one."""

import os
import subprocess
import sys

import pytest

from tests.arenas import PLACINGS, lines
from tests.folders import contents, fill
from tests.site.built import simulated

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs Linux and two cores"
)


def build(folder, *arguments, one_core=False):
    pinned = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))] if one_core else []
    return subprocess.run(
        [*pinned, *PLACINGS, "build", *arguments],
        cwd=folder,
        env=os.environ | {"SOURCE_DATE_EPOCH": "1800000000"},
        capture_output=True,
        text=True,
        check=False,
    )


def card_that(does):
    return f'{{% extends "placings/player.html" %}}\n{{% block head %}}{does}{{% endblock %}}'


def test_the_site_and_the_messages_are_those_of_one_core(tmp_path):
    games = simulated(510, 8)
    games[3]["replay"] = "missing.html"
    files = {
        "games.jsonl": lines(games),
        "placings.yml": "bootstrap: 0\ntranscripts: all\nurl: https://arena.invalid/",
        "templates/player.html": card_that('{{ asset("card.txt") if player.rank == 5 }}'),
        "templates/card.txt": "Only one card asks for this.",
    }
    alone, shared = (fill(tmp_path / name, files) for name in ("alone", "shared"))
    one, several = build(alone, one_core=True), build(shared)
    assert (several.returncode, several.stderr) == (0, one.stderr)
    assert "'g3'" in several.stderr
    assert contents(shared / "_site") == contents(alone / "_site")
    assert len(list(shared.glob("_site/assets/card-*.txt"))) == 1
    assert len(list(shared.glob("_site/games/g*/index.html"))) == 510


def test_an_error_on_a_card_names_its_line_and_leaves_no_site(tmp_path):
    files = {"games.jsonl": lines(simulated(9)), "templates/player.html": card_that("{{ nope }}")}
    failed = build(fill(tmp_path, files))
    assert failed.returncode == 1
    assert "player.html, line 2" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert not (tmp_path / "_site").exists()


def test_a_process_that_is_killed_stops_the_build(tmp_path):
    dying = (
        "import os, placings.site.build as site\n"
        "site.game_pages = lambda *arguments: (os.kill(os.getpid(), 9) for _ in [0])\n"
        "from placings.cli import main; main()"
    )
    fill(tmp_path, {"games.jsonl": lines(simulated(9))})
    command = [sys.executable, "-c", dying, "build"]
    failed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert failed.returncode == 1
    assert "memory" in failed.stderr
    assert not (tmp_path / "_site").exists()
