"""A repeated harvest is skipped, and nobody can tell but by the time that it takes."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

import placings
from placings.cli import main
from placings.harvest import run
from tests.folders import contents, fill
from tests.harvest.yards import COMMANDER, SECRET, lines, match, paid_match, skirmish

# Says on its last line whether the command needed numpy, as any full harvest does.
SPY = """
import atexit, sys
from placings.cli import main
atexit.register(lambda: print("numpy" in sys.modules))
main()
"""


def in_a_process(yard, *options, **environment):
    """Whether it was a full harvest, and its messages."""
    command = [sys.executable, "-c", SPY, "harvest", yard.engine, "-c", yard.arena, *options]
    done = subprocess.run(
        command, capture_output=True, text=True, check=True, env=os.environ | environment
    )
    return json.loads(done.stdout.lower()), done.stderr


def outcome(yard, *options):
    result = CliRunner().invoke(
        main, ["harvest", str(yard.engine), "-c", str(yard.arena), *options], catch_exceptions=False
    )
    return result.exit_code, result.stdout, result.stderr, contents(yard.arena)


def said(yard, *options, status=0):
    """By a harvest that may use the cache."""
    return yard.run("harvest", yard.engine, *options, status=status).stderr


def settle(yard, *options):
    yard.harvest(*options)
    assert "No file changed." in said(yard, *options)


def swap(path, old, new):
    """An edit that keeps the file's size and date."""
    status, text = path.stat(), path.read_text()
    assert old in text
    assert len(old) == len(new)
    path.write_text(text.replace(old, new))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def link_out(yard, name):
    """The same content, but outside the engine's folder."""
    (yard.engine / name).rename(yard.folder / "outside")
    (yard.engine / name).symlink_to(yard.folder / "outside")


@pytest.fixture
def busy(yard):
    """With every kind of input, a note and a warning."""
    yard.stocked().matches(paid_match("m1"), paid_match("m2", "vendor/new"))
    yard.settings("games: [old.jsonl, games.jsonl]\nharvest: {publish: [soul, skills]}\n")
    fill(yard.arena, {"old.jsonl": lines(match("m0", "ann", "bob"))})
    fill(yard.engine, {"standings.json": '{"ann": {"elo": 1111}}'})
    return yard


CHANGES = {
    "new match": lambda y: swap(y.engine / "matches.jsonl", '"m2"', '"m3"'),
    "bad match": lambda y: swap(y.engine / "matches.jsonl", '"id": "m1",', '"id": "m1";'),
    "no matches": lambda y: (y.engine / "matches.jsonl").unlink(),
    "standings": lambda y: swap(y.engine / "standings.json", "1111", "1112"),
    "replay": lambda y: swap(y.engine / "replays/m1.jsonl", '"damage": 3', '"damage": 1'),
    "new replay": lambda y: y.replay("m2", skirmish("m2")),
    "renamed replay": lambda y: (y.engine / "replays/m1.jsonl").rename(
        y.engine / "replays/x.JSONL"
    ),
    "soul": lambda y: swap(y.engine / "commanders/ann/soul.md", "soul", "SOUL"),
    "skill": lambda y: swap(y.engine / "commanders/ann/skills/focus-fire.md", "skills", "SKILLS"),
    "held-back part": lambda y: shutil.rmtree(y.engine / "commanders/ann/evolution"),
    "new commander": lambda y: fill(y.engine, {"commanders/bob/core.md": "Wait."}),
    "linked file": lambda y: link_out(y, "replays/m1.jsonl"),
    "linked folder": lambda y: link_out(y, "commanders"),
    "stored game": lambda y: swap(y.arena / "games.jsonl", '"elo_after":1', '"elo_after":2'),
    "no games": lambda y: (y.arena / "games.jsonl").unlink(),
    "other source": lambda y: swap(y.arena / "old.jsonl", "ann", "cid"),
    "prices": lambda y: y.prices({"vendor/new": {"input": 1, "output": 2}}),
    "stored profile": lambda y: swap(y.arena / "players/ann.json", SECRET, SECRET.upper()),
    "stored replay": lambda y: swap(y.arena / "replays/m1.json", '"version":1', '"version":9'),
    "no stored replays": lambda y: shutil.rmtree(y.arena / "replays"),
    "settings": lambda y: swap(y.arena / "placings.yml", "soul", "core"),
    "bad settings": lambda y: swap(y.arena / "placings.yml", "harvest", "harvets"),
    "no settings": lambda y: (y.arena / "placings.yml").unlink(),
    "stale lock": lambda y: fill(y.arena, {".games.jsonl.lock": ""}),
    "killed run": lambda y: fill(y.arena, {"players/.placings-partial": SECRET}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_gives_what_a_full_harvest_gives(busy, cache, change):
    settle(busy)
    assert contents(cache)
    CHANGES[change](busy)
    changed = contents(busy.arena)
    with_cache = outcome(busy)
    shutil.rmtree(cache)
    shutil.rmtree(busy.arena)
    fill(busy.arena, changed)
    assert with_cache == outcome(busy)


def test_a_repeat_says_the_same_without_the_rating_code_even_in_a_fresh_clone(busy):
    busy.under_git().harvest("--commit")
    full = busy.harvest("--commit").stderr
    assert "Note:" in full
    assert "Warning:" in full
    for folder in (busy.arena, busy.engine):
        old = folder.rename(busy.folder / f"old-{folder.name}")
        shutil.copytree(old, folder, copy_function=shutil.copy)
    assert in_a_process(busy, "--commit") == (False, full)
    assert busy.git("status", "--porcelain", "--ignored") == ""


def test_the_first_harvest_with_nothing_new_is_quick_and_drops_what_was_news(busy):
    busy.harvest()
    busy.matches(paid_match("m1"), match("m2", "cid", "dee", seed="/home/me/x", tags={"a": "/b/c"}))
    first = busy.harvest().stderr
    assert "uses ids again" in first
    assert "Held back 2 values" in first
    was_full, repeat = in_a_process(busy)
    assert not was_full
    assert repeat == busy.harvest().stderr


@pytest.mark.parametrize("step", ["read_index", "_subject"], ids=["before a write", "after it"])
@pytest.mark.parametrize("name", ["games.jsonl", "pricing.json"])
def test_an_edit_to_a_file_that_the_harvest_also_writes_is_seen(yard, monkeypatch, step, name):
    def edit(*arguments):
        if name == "pricing.json":
            yard.prices({"vendor/new": {"input": 1, "output": 2}})
        else:
            (yard.arena / name).unlink()
        return real(*arguments)

    yard.stocked().under_git().harvest("--commit")
    yard.matches(paid_match("m1"), paid_match("m2", "vendor/new"), paid_match("m3", "vendor/odd"))
    with monkeypatch.context() as patch:
        real = getattr(run, step)
        patch.setattr(run, step, edit)
        outcome(yard, "--commit")
    assert "No file changed." not in said(yard, "--commit")


def test_other_code_with_the_same_version_number_harvests_in_full(yard):
    settle(yard.stocked())
    code = yard.folder / "code"
    shutil.copytree(Path(placings.__file__).parent, code / "placings")
    settle_with = {"PYTHONPATH": str(code)}
    in_a_process(yard, **settle_with)
    assert not in_a_process(yard, **settle_with)[0]
    summary = code / "placings/harvest/summary.py"
    summary.write_text(summary.read_text().replace("No file changed", "All is as it was"))
    assert "All is as it was" in in_a_process(yard, **settle_with)[1]


def test_options_are_not_answered_from_a_harvest_without_them(yard):
    yard.stocked().harvest()
    yard.prices({"vendor/big": {"input": 1, "output": 1}})
    settle(yard)
    assert "$4.500000 -> $1.100000" in outcome(yard, "--reprice")[1]


def test_a_commit_that_is_owed_is_made(yard):
    yard.stocked().under_git().harvest()
    settle(yard, "--commit")
    # This leaves the very files that the cached harvest saw, and a commit that failed.
    (yard.arena / "games.jsonl").unlink()
    hook = fill(yard.arena, {".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n"}) / ".git/hooks"
    (hook / "pre-commit").chmod(0o755)
    said(yard, "--commit", status=1)
    shutil.rmtree(hook)
    assert "Committed 1 file." in said(yard, "--commit")


def test_commit_still_needs_a_repository(yard, monkeypatch):
    settle(yard.stocked().under_git(), "--commit")
    shutil.rmtree(yard.arena / ".git")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(yard.folder))
    assert "git init" in said(yard, "--commit", status=1)


def test_a_match_that_arrives_during_a_harvest_is_taken_by_the_next(yard, monkeypatch):
    yard.stocked().harvest()
    with monkeypatch.context() as patch:
        real, both = run.read_index, (paid_match("m1"), paid_match("m2"))
        patch.setattr(run, "read_index", lambda data: yard.matches(*both) or real(data))
        assert "0 new" in yard.harvest().stderr
    assert "1 new" in said(yard)


@pytest.mark.parametrize("source", ["old", "old/*.jsonl", "{url}/a.jsonl"])
def test_games_from_a_folder_a_glob_or_a_url_are_always_read(yard, host, source):
    def earlier(name, *ids):
        for folder in (yard.arena / "old", host.folder):
            fill(folder, {name: lines(*(match(i, "ann", "bob") for i in ids))})

    yard.stocked().settings(f"games: ['{source.format(url=host.url)}', games.jsonl]")
    earlier("a.jsonl", "a")
    settle(yard)
    earlier("a.jsonl", "a", "b")
    assert "Changed 1 file." in said(yard)


def test_a_row_in_a_databases_log_is_seen(yard):
    yard.stocked().settings("games: ['old.db#games', games.jsonl]")
    with closing(sqlite3.connect(yard.arena / "old.db", isolation_level=None)) as database:
        database.execute("pragma journal_mode = wal")
        database.execute("create table games (winner, loser)")
        database.execute("insert into games values ('ann', 'bob')")
        settle(yard)
        database.execute("insert into games values ('bob', 'ann')")
        assert "Changed 1 file." in said(yard)


@pytest.mark.parametrize("damage", [b"", b"[]", b'{"program": 1}', b"\xff"])
def test_a_damaged_cache_only_means_a_full_harvest(busy, cache, damage):
    settle(busy)
    before = outcome(busy)
    fill(cache, dict.fromkeys(contents(cache), damage))
    assert outcome(busy) == before


def test_a_cache_that_cannot_be_written_is_no_error(yard, cache):
    fill(cache, {"placings": "a file"})
    settle(yard.stocked())


def test_the_cache_holds_no_private_text_or_name(yard, cache):
    assert any("focus-fire" in name for name in COMMANDER)
    settle(yard.stocked())
    (entry,) = contents(cache).values()
    assert SECRET.encode() not in entry
    assert b"focus-fire" not in entry
