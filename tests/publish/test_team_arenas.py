"""Team games through the commands that build, guard, verify and start an arena."""

import json
import re
import shutil
from copy import deepcopy

import pytest

from tests.arenas import ROOT, edit, lines, refused, run
from tests.folders import fill
from tests.team_games import game, hunts, relabelled, sides, without

QUICK = "bootstrap: 0\ngame_pages: 0\n"
SETTINGS = """
bootstrap: 50
game_pages: 2
adjust_for: [team, stats.tokens]
ratings_by: [team]
boards: [{name: A, where: {map: a}}]
"""


def publish(folder, records, settings=QUICK):
    fill(folder, {"placings.yml": settings, "games.jsonl": lines(records)})
    result = run(folder, "build")
    assert result.exit_code == 0, result.stderr
    return list(map(json.loads, (folder / "_site/api/games.jsonl").read_text().splitlines()))


def loss(folder, records):
    return refused(fill(folder, {"games.jsonl": lines(records)}))


def ratings(folder):
    return json.loads((folder / "api/ratings.json").read_bytes())


def test_check_proposes_adjusting_for_fixed_sides_and_writes_it_once(tmp_path):
    fill(
        tmp_path, {"placings.yml": "adjust_for: [stats.tokens]\n", "games.jsonl": lines(hunts(40))}
    )
    found = json.loads(run(tmp_path, "check", "--json").stdout)
    assert found["ok"] and [own["settings"] for own in found["suggestions"]] == [
        {"adjust_for": ["team"]}
    ]
    for _ in range(2):
        assert run(tmp_path, "check", "--write").exit_code == 0
        assert (tmp_path / "placings.yml").read_text() == "adjust_for: [stats.tokens, team]\n"
    assert "team" in json.loads(run(tmp_path, "rate", "--json").stdout)["effects"]


def test_sides_and_roles_move_no_address_and_lose_no_game(tmp_path):
    records = hunts(30, ids=False)
    before = publish(tmp_path, without(records, "team", "role", "stats"), QUICK + "teams: false")
    after = publish(tmp_path, [g | {"neutral": True} for g in without(records, "stats")])
    assert [g["id"] for g in after] == [g["id"] for g in before]
    assert list(map(sides, after)) == list(map(sides, records))
    publish(tmp_path, relabelled(without(records, "stats", "role"), wolves="pack")[::-1])


def test_games_that_differ_only_in_sides_are_each_kept(tmp_path):
    first = game(None, "ann bob", "cy dee", draw=True)
    second = deepcopy(first)
    second["seats"][1]["team"], second["seats"][2]["team"] = "blue", "red"
    records = [first, second, *hunts(3, ids=False)]
    assert len({g["id"] for g in publish(tmp_path, records)}) == 5
    for kept in (first, second):
        assert "lacks 1 game of the 5" in loss(tmp_path, [kept, *records[2:]])
    publish(tmp_path, [second, first, *records[2:]])


def test_games_that_differ_only_in_roles_are_each_kept(tmp_path):
    records = hunts(1, ids=False) + hunts(3, ids=False)
    records[0]["seats"][2]["role"], records[0]["seats"][3]["role"] = "villager", "seer"
    publish(tmp_path, records)
    assert "lacks 1 game of the 4" in loss(tmp_path, records[1:])


@pytest.mark.parametrize("ids", [True, False])
def test_a_source_that_drops_its_teams_is_a_loss(tmp_path, ids):
    publish(tmp_path, hunts(8, ids))
    message = loss(tmp_path, without(hunts(8, ids), "team", "role"))
    assert "lacks 8 games of the 8" in message
    assert "Its sides are gone" in message


def test_a_few_games_may_have_their_sides_corrected(tmp_path):
    records = hunts(40)
    publish(tmp_path, records)
    for record in records:
        wolf, seer = record["seats"][1:3]
        for field in ("team", "role", "won"):
            wolf[field], seer[field] = seer[field], wolf[field]
    assert "Changed: game 'h1'" in loss(tmp_path, records)
    publish(tmp_path, records[:2] + hunts(40)[2:])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    publish(folder := tmp_path_factory.mktemp("teams"), hunts(80), SETTINGS)
    return folder / "_site"


@pytest.fixture
def site(built, tmp_path):
    return shutil.copytree(built, tmp_path / "site", ignore=shutil.ignore_patterns("*.html"))


def failure(site):
    result = run(site, "verify", ".")
    assert (result.exit_code, result.stdout) == (1, "")
    return result.stderr


def test_a_site_and_its_boards_verify(built):
    result = run(built, "verify", ".")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "'A': 40 rated games" in result.stdout


def test_a_board_is_the_fit_of_its_own_team_games(built, tmp_path):
    publish(tmp_path, hunts(80)[1::2], SETTINGS)
    board, alone = ratings(built / "boards/a"), ratings(tmp_path / "_site")
    assert (board["players"], board["effects"]) == (alone["players"], alone["effects"])
    assert board["effects"].keys() == {"team", "stats.tokens"}


@pytest.mark.large
def test_the_werewolf_example_verifies(tmp_path):
    options = ["-c", "examples/werewolf", "-o", tmp_path, "--bootstrap", "50", "--strict"]
    assert run(ROOT, "build", *options).exit_code == 0
    result = run(tmp_path, "verify", ".")
    assert (result.exit_code, result.stderr) == (0, "")


def swap_sides(record):
    record.update(*relabelled([record], wolves="village", village="wolves"))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (swap_sides, "run.input_hash"),
        (lambda g: g.update(neutral=True), "run.input_hash"),
        (lambda g: g.update(weight=2), "run.input_hash"),
        (lambda g: g["seats"][0]["stats"].update(tokens=7), "run.input_hash"),
        (lambda g: g["seats"][0].update(team="village"), "line 9"),
        (lambda g: g["seats"][0].pop("team"), "game 'h9'"),
        (lambda g: g["seats"][2].update(role="doctor"), "roles"),
    ],
)
def test_an_altered_game_is_caught(site, change, named):
    edit(site / "api/games.jsonl", lambda played: change(played[8]))
    assert named in failure(site)


@pytest.mark.parametrize("field", ["rating", "low", "games"])
def test_an_altered_rating_by_side_is_named(site, field):
    def change(document):
        document["players"][0]["by"]["team"]["wolves"][field] += 1

    edit(site / "api/ratings.json", change)
    message = failure(site)
    assert f".by.team.wolves.{field}: is " in message


@pytest.mark.parametrize("unit", [1, 10**-8])
@pytest.mark.parametrize("field", ["effect", "low", "high"])
def test_a_number_s_effect_is_held_to_the_width_of_its_range(tmp_path, unit, field):
    records = hunts(80)
    for seat in (seat for record in records for seat in record["seats"]):
        seat["stats"]["tokens"] *= unit
    publish(tmp_path, records, QUICK + "adjust_for: [stats.tokens]")
    (site := tmp_path / "_site").joinpath("index.html").unlink()
    was = ratings(site)["effects"]["stats.tokens"]["per_unit"]

    def move(share):
        value = was[field] + share * (was["high"] - was["low"])
        edit(
            site / "api/ratings.json",
            lambda document: document["effects"]["stats.tokens"]["per_unit"].update({field: value}),
        )

    move(0.0009)
    assert "Off by rounding alone: 1 figure." in run(site, "verify", ".").stdout
    move(0.1)
    assert f"effects['stats.tokens'].per_unit.{field}: is " in failure(site)


def test_the_terminal_shows_ratings_by_side_and_a_tiny_effect(built):
    document, text = ratings(built), run(built.parent, "rate").stdout
    for player in document["players"]:
        for side, own in player["by"]["team"].items():
            assert re.search(rf"^{side} +{player['player']} +{own['rating']} ", text, re.M)
    shown = re.search(r"^stats\.tokens +(\S+) +(\S+) to (\S+)$", text, re.M).groups()
    effect = document["effects"]["stats.tokens"]["per_unit"]
    assert list(map(float, shown)) == [effect["effect"], effect["low"], effect["high"]]
    assert 0 < effect["low"] < 0.01


def test_the_summary_says_how_the_sides_were_read(tmp_path):
    records = [*hunts(3), game("d", "ann bob", "cy dee"), game("s", "ann", "bob")]
    fill(tmp_path, {"games.jsonl": lines([*records, game("c", "ann bob", teams=["crew"])])})
    said = run(tmp_path, "build", "--bootstrap", "0", "--summary", "summary.md").stderr
    line = (
        "Read 6 games: 5 rated, 1 left out (1 with one side). "
        "Teams played in 4 games: most often 2 against 3."
    )
    assert line in said
    assert line in (tmp_path / "summary.md").read_text("utf-8")


@pytest.mark.parametrize("extra", ["", "email"])
@pytest.mark.parametrize("layout", ["a side column", "joined names"])
def test_init_keeps_the_sides_of_a_team_file(tmp_path, layout, extra):
    records, private = hunts(12), ",xyzzy@a.example" * bool(extra)
    if layout == "a side column":
        head = "game,player,team,role,won"
        rows = [
            f"{g['id']},{s['player']},{s['team']},{s['role']},{s['won']}"
            for g in records
            for s in g["seats"]
        ]
    else:
        head = "winners,losers"
        rows = [
            ",".join(
                " & ".join(s["player"] for s in g["seats"] if s["won"] is won)
                for won in (True, False)
            )
            for g in records
        ]
    text = "".join(f"{row}{private}\n" for row in rows)
    fill(tmp_path, {"teams.csv": f"{head}{f',{extra}' * bool(extra)}\n{text}"})
    assert run(tmp_path, "init", "arena", "--games", "teams.csv").exit_code == 0
    assert (tmp_path / "arena/teams.csv").exists() != bool(extra)
    assert run(tmp_path / "arena", "build", "--bootstrap", "0").exit_code == 0
    shown = (tmp_path / "arena/_site/api/games.jsonl").read_text().splitlines()
    assert [sides(json.loads(line)) for line in shown] == list(map(sides, records))
