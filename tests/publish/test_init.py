import json
import os
import re
import subprocess
from importlib import metadata
from types import SimpleNamespace

import pytest
import yaml

from placings.settings import read_settings
from tests.arenas import PLACINGS, commit_all, games, lines, run, shell
from tests.folders import contents, fill
from tests.platforms import posix

WORKFLOW = ".github/workflows/leaderboard.yml"
SECRET = "s3cr3t"


def source_in(arena):
    return yaml.safe_load((arena / WORKFLOW).read_text())["env"]["PLACINGS_SOURCE"]


@pytest.fixture
def installed_from(monkeypatch):
    def record(direct_url):
        text = direct_url and json.dumps(direct_url)
        placings = SimpleNamespace(read_text={"direct_url.json": text}.get)
        monkeypatch.setattr(metadata, "distribution", lambda name: placings)

    return record


@posix
def test_the_samples_build_cleanly_and_can_be_replaced(tmp_path):
    arena = tmp_path / "no: #1 arena"
    result = run(tmp_path, "init", arena.name)
    assert "Settings > Pages" in result.stderr
    assert set(contents(arena)) == {"placings.yml", "games.jsonl", ".gitignore", WORKFLOW}
    assert read_settings(arena / "placings.yml").title == "No: #1 arena"
    assert "5 players, 5 ranked" in run(arena, "build", "--strict").stderr
    assert run(fill(arena, {"games.jsonl": lines(games(2))}), "build").exit_code == 0


def test_with_no_terminal_the_players_are_taken_not_to_change(tmp_path):
    run(tmp_path, "init")
    assert yaml.safe_load((tmp_path / "placings.yml").read_text())["drift"] == 0


@posix
@pytest.mark.parametrize(("answer", "drift"), [(b"y\n", "auto"), (b"\n", 0)])
def test_in_a_terminal_it_asks_whether_they_can_change(tmp_path, answer, drift):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    subprocess.run([*PLACINGS, "init", tmp_path], check=True, timeout=60, **streams)
    os.close(keyboard)
    os.close(terminal)
    assert read_settings(tmp_path / "placings.yml").drift == drift
    assert run(tmp_path, "rate").exit_code == 0


def test_every_commented_setting_is_valid(tmp_path):
    run(tmp_path, "init")
    text, count = re.subn(r"(?m)^# (\w+: )", r"\1", (tmp_path / "placings.yml").read_text())
    assert count > 10
    assert read_settings(fill(tmp_path, {"all.yml": text}) / "all.yml").anchor == "baseline"


def test_nothing_is_overwritten(tmp_path):
    mine = {"games.jsonl": b"mine", ".gitignore": b"mine"}
    result = run(fill(tmp_path, mine), "init")
    assert "Kept games.jsonl" in result.stderr
    assert "Add _site/ and /games.jsonl to .gitignore" in result.stderr
    after = contents(tmp_path)
    assert after.items() > mine.items()
    assert run(tmp_path, "init", "--from", "elsewhere").exit_code == 0
    assert run(tmp_path, "init", "--games", ".gitignore").exit_code == 1
    assert contents(tmp_path) == after


@pytest.mark.parametrize(
    "source", ["my games.jsonl", "arena/in/a.jsonl", "arena/in", "arena/*/a.*"]
)
def test_the_operators_games_are_in_the_arena(tmp_path, source):
    fill(tmp_path, dict.fromkeys(["my games.jsonl", "arena/in/a.jsonl"], lines(games(4))))
    assert run(tmp_path, "init", "arena", "--games", source).exit_code == 0
    (tmp_path / "my games.jsonl").unlink()
    assert "Read 4 games" in run(tmp_path / "arena", "build").stderr


def test_a_failed_init_writes_nothing(tmp_path):
    fill(tmp_path, {".github": "a file"})
    assert "not found" in run(tmp_path, "init", "--games", "missing.csv").stderr
    assert "cannot be written" in run(tmp_path, "init").stderr
    assert list(contents(tmp_path)) == [".github"]


@pytest.mark.parametrize(
    ("given", "written"),
    [
        (f"h.test/g?format=csv&key={SECRET}", "h.test/g?format=csv&key=${GAMES_KEY}"),
        (f"{SECRET}@h.test/g?{SECRET}", "${GAMES_USER}@h.test/g?${GAMES_QUERY}"),
        (f"${{ME}}:{SECRET}@h.test/g", "${ME}:${GAMES_PASSWORD}@h.test/g"),
    ],
)
def test_a_token_in_the_games_url_becomes_a_secret(tmp_path, given, written):
    result = run(tmp_path, "init", "--games", f"https://{given}")
    assert read_settings(tmp_path / "placings.yml").games == f"https://{written}"
    assert SECRET not in f"{result.output}{contents(tmp_path)}"
    for name in re.findall(r"\{(\w+)\}", written):
        assert f"{name}: ${{{{ secrets.{name} }}}}" in (tmp_path / WORKFLOW).read_text()


@pytest.mark.parametrize(
    "remote",
    [
        "https://git.test/a/placings.git",
        f"https://me:{SECRET}@git.test/a/placings.git",
        f"https://git.test/a/placings.git?token={SECRET}",
        "git@git.test:a/placings.git",
        "ssh://git@git.test:2222/a/placings.git",
    ],
)
def test_the_workflow_installs_from_where_this_copy_came(tmp_path, installed_from, remote):
    clone = fill(tmp_path / "clone", {"file": ""})
    commit = commit_all(clone)
    shell(clone, "git", "remote", "add", "origin", remote)
    routes = {
        "git": ({"url": remote, "vcs_info": {"vcs": "git", "commit_id": commit}}, []),
        "editable": ({"url": clone.as_uri(), "dir_info": {"editable": True}}, []),
        "from": (None, ["--from", remote.replace(".git", f".git@{commit}")]),
    }
    for name, (record, options) in routes.items():
        installed_from(record)
        result = run(tmp_path, "init", name, *options)
        assert source_in(tmp_path / name) == f"git+https://git.test/a/placings.git@{commit}"
        assert SECRET not in f"{result.output}{contents(tmp_path / name)}"


def test_a_source_can_be_a_requirement(tmp_path):
    run(tmp_path, "init", "--from", f"placings @ git+https://{SECRET}@git.test/p@v1")
    assert source_in(tmp_path) == "git+https://git.test/p@v1"


@pytest.mark.parametrize("games", ["in/g.parquet", "in", "https://example.org/export"])
def test_the_workflow_can_read_parquet_whatever_the_games_are_called(tmp_path, games):
    run(fill(tmp_path, {"in/g.parquet": ""}), "init", "--games", games)
    assert "--with polars" in (tmp_path / WORKFLOW).read_text()


def test_the_steps_say_what_pages_needs_and_how_to_mend_a_first_run(tmp_path):
    said = " ".join(run(tmp_path, "init").stderr.split())
    assert "paid plan" in said
    assert "re-run" in said


@pytest.mark.parametrize("option", ["--from", "--games"])
def test_a_password_that_breaks_the_url_is_refused(tmp_path, option):
    result = run(tmp_path, "init", option, f"https://me:{SECRET}/x@h.test/p")
    assert result.exit_code == 1
    assert SECRET not in result.output
    assert not contents(tmp_path)


def test_an_unknown_source_is_a_placeholder_and_a_warning(tmp_path, installed_from):
    installed_from(None)
    assert "Set PLACINGS_SOURCE" in run(tmp_path, "init").stderr
    assert "example.invalid" in source_in(tmp_path)


def test_an_arena_inside_a_repository_is_told_where_workflows_go(tmp_path):
    commit_all(fill(tmp_path, {"file": ""}))
    assert "set ARENA in it to a/b" in run(tmp_path, "init", "a/b").stderr


def test_a_table_of_profiles_is_not_committed_unread(tmp_path):
    (tmp_path / "placings.yml").write_text("profiles: facts.csv\n")
    (tmp_path / "facts.csv").write_text("player,name,email\natlas,Atlas,ada@example.org\n")
    result = run(tmp_path, "init", "--from", "git+https://example.org/placings@abc")
    (command,) = (line for line in result.stderr.splitlines() if "git add " in line)
    assert "placings.yml" in command
    assert "facts.csv" not in command
    assert "facts.csv may have columns" in result.stderr
