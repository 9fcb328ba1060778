"""The files that the search and the viewer read."""

import json

import pytest
from click.testing import CliRunner

import placings
from placings.cli import main
from tests.site.built import Page, build, finish, read_json, simulated


def verify(site):
    return CliRunner().invoke(main, ["verify", str(site)])


def test_the_archive_has_the_order_of_the_games_json(tmp_path):
    site = build(tmp_path, simulated(80, 8, 3))
    shard = read_json(site / "archive/games-0.json")["shard"]
    names = read_json(site / "archive/index.json")["names"]
    assert len(shard["games"]["id"]) == 80
    for number, game_id in enumerate(shard["games"]["id"]):
        order = read_json(site / f"api/games/{game_id}.json")["order"]
        seats = slice(3 * number, 3 * number + 3)
        players = [names[player] for player in shard["seats"]["player"][seats]]
        assert players == [seat["player"] for seat in order]
        assert shard["seats"]["place"][seats] == [seat["place"] for seat in order]


def test_a_page_calls_a_win_an_upset_when_its_json_does(tmp_path):
    site = build(tmp_path, simulated(80, 8, 3))
    games = [read_json(path) for path in site.glob("api/games/*.json")]
    upsets = [game["slug"] for game in games if game["surprise"]["verdict"] == "upset"]
    told = [game["slug"] for game in games if "upset" in Page(site / "games" / game["slug"]).text]
    assert told == upsets != []


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("games-0", '"place":[1,2', '"place":[2,1'),
        ("games-0", '"won":[1', '"won":[0'),
        ("player-0", '"gaps":[', '"gaps":[1,'),
        ("index", '"names":["p0"', '"names":["p9"'),
    ],
)
def test_verify_finds_an_altered_archive(tmp_path, file, old, new):
    site = build(tmp_path, simulated(12), game_pages=0)
    assert verify(site).exit_code == 0
    path = site / f"archive/{file}.json"
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")
    result = verify(site)
    assert result.exit_code == 1
    assert f"archive/{file}.json" in result.stderr


def test_what_is_held_back_is_not_in_the_archive(tmp_path):
    private = "ada@example.org"
    game = finish("a", "b", map=private, void=private, tags={"email": private}, notes=private)
    game["seats"][0] |= {"faction": private, "team": private, "version": private}
    site = build(tmp_path, [game | {"id": "public-id"}, finish("a", "b")])
    text = "".join(path.read_text("utf-8") for path in (site / "archive").iterdir())
    assert "public-id" in text
    assert private not in text


def test_times_survive_a_refit_and_move_no_id_or_hash(tmp_path):
    def built(name, first, second):
        seats = [{"player": "a", "score": first}, {"player": "b", "score": second}]
        return build(tmp_path / name, [{"seats": seats}], lower_is_better=True)

    timed, plain = built("timed", "1:48.5", "2:00"), built("plain", 108.5, 120)
    assert "1:48.5 – 2:00.0" in Page(timed / "games").text
    assert "108.5 – 120" in Page(plain / "games").text
    lines = [json.loads((site / "api/games.jsonl").read_bytes()) for site in (timed, plain)]
    assert lines[0] == lines[1] | {"scores_are_times": True}
    runs = [read_json(site / "api/ratings.json")["run"] for site in (timed, plain)]
    assert runs[0]["input_hash"] == runs[1]["input_hash"]
    assert placings.load(timed / "api/games.jsonl")[0].scores_are_times
    result = verify(timed)
    assert (result.exit_code, result.stderr) == (0, "")


def test_an_arenas_own_lists_need_only_the_macros_of_the_first_release(tmp_path):
    own = (
        "{% macro game_cells(game, link, facts) %}{{ game.id }} at {{ link }}{% endmacro %}"
        "{% macro game_table(games, cells, facts, reasons) %}{{ cells(games[0].id) }}{% endmacro %}"
        "{% macro page_links(pager, current, whole=none) %}{% endmacro %}"
    )
    files = {"templates/parts/lists.html": own}
    site = build(tmp_path, simulated(3), files, game_pages=0)
    assert "g2 at ../game/?id=g2" in Page(site / "games").text
