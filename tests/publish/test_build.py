import json
import signal
import subprocess
import time

import pytest

import placings
from tests.arenas import PLACINGS, games, lines, refused, run
from tests.folders import contents, fill
from tests.platforms import posix

SETTINGS = "bootstrap: 20\ngame_pages: 2\n"


@pytest.fixture
def arena(tmp_path):
    """Twelve games, and their site."""
    fill(tmp_path, {"placings.yml": SETTINGS, "games.jsonl": lines(games(12))})
    assert run(tmp_path, "build").exit_code == 0
    return tmp_path


def published(site):
    return len((site / "api/games.jsonl").read_text().splitlines())


def test_the_closing_summary(tmp_path):
    extra = [{**games(1)[0], "id": "v", "void": True}, {"seats": [{"player": "atlas", "place": 1}]}]
    fill(tmp_path, {"results.jsonl": lines(games(30) + extra)})
    result = run(tmp_path, "build", "results.jsonl", "--anchor", "DUNE", "-o", "a/b")
    assert (result.exit_code, result.stdout) == (0, "")
    assert result.stderr.splitlines()[-3:] == [
        "Read 32 games: 30 rated, 2 left out (1 void, 1 with one player).",
        "5 players, 5 ranked; the anchor is 'dune' at 1500.",
        "The site is in a/b",
    ]
    assert published(tmp_path / "a/b") == 32


def test_an_empty_file_builds_a_site_that_says_so(tmp_path):
    assert run(fill(tmp_path, {"games.jsonl": ""}), "build").exit_code == 0
    assert "no games" in (tmp_path / "_site/index.html").read_text().lower()
    assert run(tmp_path, "verify", "_site").exit_code == 0


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ('{"seats": [{"player": "a"', []),
        ('{"seats": [{"player": "a", "place": []}, {"player": "b"}]}', ["place"]),
        ('{"seats": [{"player": "a", "score": 1e999}, {"player": "b"}]}', ["score"]),
        (json.dumps({**games(2)[1], "id": "g1"}), ["g1", "line 1"]),
    ],
)
def test_bad_games_are_named_and_change_nothing(arena, line, named):
    fill(arena, {"games.jsonl": f"{lines(games(12))}{line}\n"})
    message = refused(arena)
    assert all(part in message for part in ["games.jsonl, line 13", "Fix: ", *named]), message


def test_an_unknown_anchor_gets_a_suggestion(arena):
    assert "Did you mean 'atlas'" in refused(arena, "--anchor", "altas")


@pytest.mark.parametrize("out", [".", "..", "content", "templates/site", "players"])
def test_the_site_stays_clear_of_the_inputs(arena, out):
    assert "a folder of its own" in refused(arena, "-o", out)


def test_a_site_is_not_built_over_its_own_games(arena):
    assert "holds an input" in refused(arena, "_site/api/games.jsonl")


def test_a_folder_of_games_does_not_take_in_the_site(tmp_path):
    fill(tmp_path, {"games.jsonl": lines({"seats": game["seats"]} for game in games(5))})
    for _ in range(2):
        result = run(tmp_path, "build", ".", "-o", "public")
        assert result.stderr.startswith("Read 5 games"), result.stderr


def test_strict_turns_warnings_into_errors(arena):
    fill(arena, {"placings.yml": f"{SETTINGS}retired: [nobody]"})
    assert refused(arena, "--strict").count("'nobody'") == 1
    with pytest.raises(placings.PlacingsError, match="nobody"):
        placings.build(arena, strict=True)
    result = run(arena, "build")
    assert result.exit_code == 0
    assert "Warning: retired: " in result.stderr


def test_the_markdown_summary_shows_rank_changes(tmp_path):
    name = "x | @team [a](http://b.test) <img> `y` :tada:"
    fill(tmp_path, {"games.jsonl": lines([["a", "b", "c"]] * 5 + [["c", "old"]]), "s.md": "Kept\n"})
    run(tmp_path, "build")
    fill(tmp_path, {"games.jsonl": lines([["b", "a", "c"]] * 5 + [["c", name]])})
    assert run(tmp_path, "build", "--summary", "s.md").exit_code == 0
    summary = (tmp_path / "s.md").read_text(encoding="utf-8")
    assert summary.startswith("Kept\n## ")
    for row in [
        "| 1 | <code>b<",
        "| 2 → 1 ▲ | <code>b</code> | +",
        "| 1 → 2 ▼ | <code>a<",
        "→ gone",
    ]:
        assert row in summary
    assert "| 3 | <code>c<" in summary.partition("Rank changes")[2]  # it played, and kept its rank
    assert not any(markup in summary for markup in ["x |", "@", "[a]", "<img", "`y", ":tada"])


@posix
def test_a_killed_build_leaves_the_old_site(arena):
    before = contents(arena / "_site")
    fill(arena, {"placings.yml": "bootstrap: 0", "games.jsonl": lines(games(1000))})
    with subprocess.Popen([*PLACINGS, "build"], cwd=arena) as build:
        while build.poll() is None and not any(arena.glob("_site/.placings-work/new/*/*")):
            time.sleep(0.005)
        build.kill()
    assert build.returncode == -signal.SIGKILL
    left, debris = contents(arena / "_site"), (".placings-work", ".placings-lock")
    assert {p: left[p] for p in left if not p.startswith(debris)} == before
    assert run(fill(arena, {"games.jsonl": lines(games(13))}), "build").exit_code == 0
    assert [path.name for path in arena.glob("_site/.placings-*")] == [".placings-site.json"]
    assert sorted(path.name for path in arena.iterdir()) == ["_site", "games.jsonl", "placings.yml"]
