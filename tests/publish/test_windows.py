"""Ways in which Windows differs, imitated so that they are tested everywhere."""

import os
import platform
import sys
from datetime import datetime
from pathlib import Path

import pytest

from placings.settings import read_settings
from tests.arenas import games, lines, run
from tests.folders import fill
from tests.site.built import Page, build


@pytest.fixture
def other_drive(tmp_path, monkeypatch):
    """A folder with games, to which no relative path leads from outside it."""
    drive, relpath = tmp_path / "D", os.path.relpath

    def within_a_drive(path, start=os.curdir):
        if len({Path(one).resolve().is_relative_to(drive) for one in (path, start)}) > 1:
            raise ValueError("path is on mount 'D:', start on mount 'C:'")
        return relpath(path, start)

    monkeypatch.setattr(os.path, "relpath", within_a_drive)
    return fill(drive, {"in/games.jsonl": lines(games(4))})


def test_games_on_another_drive_are_built(tmp_path, other_drive):
    assert run(tmp_path, "build", other_drive / "in/games.jsonl").exit_code == 0


def test_init_copies_a_file_from_another_drive(tmp_path, other_drive):
    run(tmp_path, "init", "arena", "--games", other_drive / "in/games.jsonl")
    assert read_settings(tmp_path / "arena/placings.yml").games == "games.jsonl"
    assert (tmp_path / "arena/games.jsonl").read_text() == lines(games(4))


def test_init_warns_of_a_folder_on_another_drive(tmp_path, other_drive):
    said = run(tmp_path, "init", "arena", "--games", other_drive / "in").stderr
    assert "outside the arena" in " ".join(said.split())
    assert Path(read_settings(tmp_path / "arena/placings.yml").games) == other_drive / "in"


def test_charts_reach_back_before_1970(tmp_path):
    """There `fromtimestamp` raises. It is written in C, so it can be watched but not replaced."""

    def note_calls(frame, event, function):
        if event == "c_call" and function == datetime.fromtimestamp:
            calls.append(frame.f_code.co_filename)

    orders = [["ash", "elm"]] * 10 + [["elm", "ash"]] * 30
    played = [
        {"finished_at": f"{1920 + n}-06-01", "order": order} for n, order in enumerate(orders)
    ]
    facts = "player,released\nash,1910-01-01\nelm,1915-01-01\n"
    fill(tmp_path, {"facts.csv": facts})
    calls = []
    sys.setprofile(note_calls)
    try:
        site = build(tmp_path, played, rating="elo", profiles=str(tmp_path / "facts.csv"))
    finally:
        sys.setprofile(None)
    assert [Path(file).name for file in calls if "placings" in Path(file).parts] == []
    assert "Release date" in Page(site).text


def test_init_prints_commands_that_windows_shells_take(tmp_path, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    fill(tmp_path, {"ann's games.jsonl": lines(games(4))})
    said = run(tmp_path, "init", "my arena", "--games", "ann's games.jsonl").stderr
    assert 'cd "my arena"\n' in said
    assert """ "ann's games.jsonl" """ in said
    assert "&&" not in said


def test_the_data_page_has_commands_for_windows(tmp_path):
    assert r".venv\Scripts\placings verify" in Page(build(tmp_path, games(4)) / "data").text
