"""An arena's own reader."""

import json
import re

import pytest

import placings
from tests.arenas import run
from tests.folders import contents, fill
from tests.readers.files import ROOT, orders

MANUAL = (ROOT / "docs/reading.md").read_text(encoding="utf-8")
READER = re.search(r"(?s)```python\n(.*?)```", MANUAL)[1]
LOG = "Server started\nash defeated elm\nelm defeated oak\n"
JOIN = """
import csv

def games(folder):
    names = dict(csv.reader((folder / "names.txt").read_text().splitlines()))
    for numbers in csv.reader((folder / "games.txt").read_text().splitlines()):
        yield {"seats": [{"player": names[n], "place": p} for p, n in enumerate(numbers, 1)]}
"""


def arena(folder, games="server.log", reader=READER, **files):
    settings = f"games: {games}\nread_with: reader.py\nbootstrap: 0\n"
    return fill(folder, {"placings.yml": settings, "reader.py": reader, "server.log": LOG} | files)


def wins(result):
    assert result.exit_code == 0, result.stderr
    return {row["player"]: row["wins"] for row in json.loads(result.stdout)["players"]}


def test_it_is_found_from_the_arena_wherever_the_command_runs(tmp_path):
    arena(tmp_path / "arena")
    fill(tmp_path, {"other.log": "oak defeated ash\n"})
    before = contents(tmp_path)
    assert wins(run(tmp_path, "rate", "-c", "arena", "--json")) == {"ash": 1, "elm": 1, "oak": 0}
    assert wins(run(tmp_path, "rate", "other.log", "-c", "arena", "--json")) == {"oak": 1, "ash": 0}
    assert contents(tmp_path) == before


def test_a_folder_is_given_whole_and_a_glob_by_its_matches(tmp_path):
    fill(tmp_path, {"join.py": JOIN, "a/names.txt": "1,ash\n2,elm\n", "a/games.txt": "2,1\n"})
    assert orders(placings.load(tmp_path / "a", read_with=tmp_path / "join.py")) == ["elm > ash"]
    arena(tmp_path, **{"second.log": "oak defeated ash\n"})
    games = placings.load(tmp_path / "*.log", read_with=tmp_path / "reader.py")
    assert orders(games) == ["oak > ash", "ash > elm", "elm > oak"]


def test_a_url_is_pulled_first(tmp_path, host):
    fill(host.folder, {"server.log": "oak defeated ash\n"})
    arena(tmp_path, f"{host.url}/server.log")
    assert wins(run(tmp_path, "rate", "--json")) == {"oak": 1, "ash": 0}


def test_recorded_games_are_read_beside_it(tmp_path):
    placings.record(tmp_path / "games.jsonl", ["oak", "ash"])
    arena(tmp_path, "[server.log, games.jsonl]")
    assert wins(run(tmp_path, "rate", "--json")) == {"ash": 1, "elm": 1, "oak": 1}


@pytest.mark.parametrize(
    ("reader", "named"),
    [
        ("def games(path):\n    yield ['a', 'b']\n    yield {}['x']\n", "line 3: KeyError"),
        ("def games(path):\n    yield ['a', 'b']\n    raise SystemExit(0)\n", "line 3: SystemExit"),
        ("def games(path)\n", "SyntaxError"),
        ("def games(path):\n    pass\n", "TypeError"),
        ("def read(path): ...\n", "`games`"),
        ("def games(path):\n    yield ['a', 'b']\n    yield 7\n", "line 2"),
    ],
)
def test_a_fault_in_it_stops_the_build_and_is_named(tmp_path, reader, named):
    result = run(arena(tmp_path, reader=reader), "build")
    assert result.exit_code == 1 and named in result.stderr
    assert not (tmp_path / "_site").exists()


@pytest.mark.parametrize("missing", ["reader.py", "server.log"])
def test_a_missing_file_is_named(tmp_path, missing):
    (arena(tmp_path) / missing).unlink()
    result = run(tmp_path, "rate")
    assert result.exit_code == 1 and missing in result.stderr


def test_verify_never_runs_it_and_the_site_does_not_name_it(tmp_path):
    assert run(arena(tmp_path), "build").exit_code == 0
    assert not any(b"reader.py" in data for data in contents(tmp_path / "_site").values() if data)
    fill(tmp_path, {"reader.py": "raise SystemExit('ran')"})
    assert run(tmp_path, "verify", "_site").exit_code == 0
