"""Drift, versions and inactive players, in the terminal, the guard and `verify`."""

import json
import random
import re
import shutil
from datetime import date, timedelta

import pytest

from tests.arenas import edit, lines, refused, run
from tests.folders import fill
from tests.version_games import game


def seasons(swing=0.45):
    """Simulated: over four years `riser` overtakes `base`, `bot` is rebuilt, and `old` stops."""
    chance, made = random.Random(3), []
    for number in range(300):
        late = number >= 150
        pair = ["riser", "base"] if number % 3 else [f"bot@1.{9 + number // 100}", "base"]
        if number < 60 and number % 5 == 0:
            pair = ["old", "base"]
        if chance.random() > 0.5 + (swing if late else -swing):
            pair.reverse()
        day = date(2020, 1, 1) + timedelta(5 * number)
        made.append(game(f"g{number}", *pair, finished_at=str(day)))
    return made


def arena(folder, records, settings=""):
    fill(folder, {"games.jsonl": lines(records), "placings.yml": f"bootstrap: 20\n{settings}"})
    return folder


@pytest.mark.parametrize("command", ["build", "rate", "check"])
def test_the_terminal_gives_the_drift_and_the_inactive(tmp_path, command):
    said = run(arena(tmp_path, seasons(), "game_pages: 0\ndrift: auto"), command).output
    assert re.search(r"(?m)^Strengths drift by [\d.]+ points a year, as estimated", said)
    assert "1 inactive, and so not ranked: 'old'." in said


def test_each_reason_has_its_line(tmp_path):
    def said(records, settings=""):
        return run(arena(tmp_path, records, settings), "rate").stderr

    steady, changing = said(seasons(0)), said(seasons())
    assert "No drift" in steady and "drift: auto" not in steady
    assert "No drift" in changing and "drift: auto" in changing
    assert "drift by 50 points a year, as `drift` is set." in said(seasons(), "drift: 50")
    for settings in ("", "drift: 0"):
        assert "drift" not in said([game("g", "a", "b")], settings)


def test_rate_lists_the_inactive_and_the_versions_apart(tmp_path):
    active, inactive, versions = run(arena(tmp_path, seasons()), "rate").stdout.split("\n\n")
    assert "old" not in active and re.search(r"bot +1\.11 ", active)
    assert re.fullmatch(r"Inactive:\nPlayer .* Last played\nold .* 2 Oct 2020", inactive)
    assert [row.split()[1] for row in versions.splitlines()] == ["Version", "1.9", "1.10", "1.11"]


def test_check_says_which_version_won(tmp_path):
    said = run(arena(tmp_path, [game("g", "bot@2", "bot@1")]), "check").stdout
    assert "1st: 'bot' version '2'\n  2nd: 'bot' version '1'" in said


def test_the_summary_shows_who_left_and_who_came_back(tmp_path):
    records = [game(f"g{n}", "a", "b") for n in range(5)] + [game("g", "c", "a")]

    def summary(settings):
        (tmp_path / "summary.md").unlink(missing_ok=True)
        run(arena(tmp_path, records, settings), "build", "--summary", "summary.md")
        return re.sub("</?code>", "", (tmp_path / "summary.md").read_text("utf-8"))

    summary("")
    left = summary("retired: [b, c]")
    assert "Inactive: c, b." in left
    assert "| 2 → inactive | b |" in left and "| unranked → inactive | c |" in left
    assert "| inactive → 2 | b |" in summary("")


def checkpoints(*versions, ids=False):
    return [game(ids and f"g{n}", f"bot{v}", "base") for n, v in enumerate(versions)]


def test_games_that_differ_only_in_versions_keep_their_addresses(tmp_path):
    def ids(records):
        assert run(arena(tmp_path, records), "build").exit_code == 0
        published = (tmp_path / "_site/api/games.jsonl").read_text().splitlines()
        return [json.loads(line)["id"] for line in published]

    before = ids(checkpoints("", "", ""))
    assert ids(checkpoints("@1", "@2", "@3")) == before and len(set(before)) == 3


@pytest.mark.parametrize(
    ("now", "fate"),
    [
        (["@2"] * 3 + ["@3"] * 3, "Missing"),
        (["@3"] * 6, "Rewritten"),
        ([""] * 6, "versions are gone"),
    ],
)
def test_later_checkpoints_do_not_stand_for_lost_ones(tmp_path, now, fate):
    run(arena(tmp_path, checkpoints(*["@1"] * 3, *["@2"] * 3)), "build")
    assert fate in refused(arena(tmp_path, checkpoints(*now)))


def test_versions_of_games_with_ids_may_be_renamed(tmp_path):
    for version in ("@1", "@first"):
        assert run(arena(tmp_path, checkpoints(*[version] * 20, ids=True)), "build").exit_code == 0


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    boards = "boards: [{name: Early, until: 2021-01-01}, {name: Late, since: 2021-01-01}]"
    folder = arena(
        tmp_path_factory.mktemp("built"), seasons(), f"game_pages: 3\ndrift: auto\n{boards}"
    )
    assert run(folder, "build").exit_code == 0
    return folder / "_site"


def test_a_changing_site_verifies(built):
    result = run(built, "verify", ".")
    assert result.exit_code == 0 and result.output.count("Verified") == 3, result.output
    assert "Warning" not in result.output


def row(document, name):
    return next(one for one in document["players"] if one["player"] == name)


def set_version(record, version):
    next(seat for seat in record["seats"] if "version" in seat)["version"] = version


EDITS = {
    "date": (
        "games.jsonl",
        lambda games: games[200].update(finished_at=games[199]["finished_at"]),
        "run.input_hash",
    ),
    "last date": (
        "games.jsonl",
        lambda games: games[-1].update(finished_at=games[-1]["finished_at"].replace("T00", "T09")),
        ".last_played",
    ),
    "version": ("games.jsonl", lambda games: set_version(games[3], "1.10"), "run.input_hash"),
    "drift": (
        "ratings.json",
        lambda document: document["run"]["settings"].update(drift=10),
        "players.riser.rating",
    ),
    "reason": (
        "ratings.json",
        lambda document: document["run"].update(drift_reason="no_evidence"),
        "run.drift_reason",
    ),
    "last_played": (
        "ratings.json",
        lambda document: row(document, "old").update(last_played="2024-01-01T00:00:00Z"),
        "players.old.last_played",
    ),
    "newest": (
        "ratings.json",
        lambda document: row(document, "bot").update(version="2"),
        "players.bot.version",
    ),
    "status": (
        "ratings.json",
        lambda document: row(document, "old").update(status="ranked"),
        "players.old.status",
    ),
    "step": (
        "players/bot.json",
        lambda card: card["versions"][1]["step"].update(points=999),
        "versions[1].step.points",
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_caught(built, tmp_path, name):
    file, change, named = EDITS[name]
    site = shutil.copytree(built, tmp_path / "site")
    edit(site / "api" / file, change)
    result = run(site, "verify", ".")
    assert result.exit_code == 1 and named in result.stderr, result.stderr
