"""A team's label may be held back, and its side must stay as it was. Every secret is invented."""

import json

import pytest

from tests.arenas import lines, run
from tests.folders import contents, fill
from tests.team_games import game, hunts, relabelled, sides

SETTINGS = "bootstrap: 0\ngame_pages: 2\n"


def published(folder, records, settings="", env=None):
    fill(folder, {"placings.yml": SETTINGS + settings, "games.jsonl": lines(records)})
    result = run(folder, "build", env=env)
    assert result.exit_code == 0, result.stderr
    return list(map(json.loads, (folder / "_site/api/games.jsonl").read_text().splitlines()))


def has_secret(folder):
    return any(b"xyzzy" in data for data in contents(folder / "_site").values())


@pytest.mark.parametrize(
    "teams",
    [
        ["xyzzy@a.example", "xyzzy@a.example", "xyzzy@b.example", "xyzzy@b.example"],
        ["xyzzy@a.example", "XYZZY@a.example ", "blue", "blue"],
        ["/xyzzy/a/team.yml", "/xyzzy/a/team.yml", "/xyzzy/b/team.yml", "/xyzzy/b/team.yml"],
        ["xyzzy@a.example", "xyzzy@a.example", "unnamed team 1", "unnamed team 1"],
        ["c:/red/team", "c:/red/team", "blue", "blue"],
        ["key: AKIA0123456789ABCDEF", "key: akia0123456789abcdef", "blue", "blue"],
    ],
)
def test_sides_neither_merge_nor_split(tmp_path, teams):
    record = game("g1", "ann bob", "cy dee")
    for seat, team in zip(record["seats"], teams, strict=True):
        seat["team"] = team
    (shown,) = published(tmp_path, [record])
    assert sides(shown) == [["ann", "bob"], ["cy", "dee"]]
    assert [seat.get("elo_after") for seat in shown["seats"]] == [1012, 1012, 988, 988]
    assert shown["seats"][0]["team"] != teams[0]
    assert not has_secret(tmp_path)


def test_the_ratings_are_those_of_the_labels_in_any_order_of_games(tmp_path):
    records = relabelled(hunts(30), wolves="xyzzy@wolves.example", village="xyzzy@village.example")
    records[-1]["seats"].reverse()
    documents = []
    for name, given in {"open": hunts(30), "held": records, "reversed": records[::-1]}.items():
        published(tmp_path / name, given)
        documents.append(json.loads((tmp_path / name / "_site/api/ratings.json").read_bytes()))
    ratings = [{p["player"]: p["rating"] for p in document["players"]} for document in documents]
    assert ratings[0] == ratings[1] == ratings[2]
    assert documents[1]["effects"] == documents[2]["effects"] != {}
    assert run(tmp_path, "verify", "held/_site").exit_code == 0


@pytest.mark.parametrize("field", ["team", "role"])
def test_a_label_is_held_back_until_the_settings_name_it(tmp_path, field):
    records = hunts(3)
    for seat in records[0]["seats"][:2]:
        seat[field] = "xyzzy@a.example"
    published(tmp_path, records)
    assert not has_secret(tmp_path)
    assert published(tmp_path, records, f"publish: [{field}]")[0]["seats"][0][field].startswith("x")


def test_secrets_of_a_pull_do_not_merge_sides(tmp_path, host):
    record = game("g1", "ann bob", "cy dee", teams=["xyzzy-one", "xyzzy-two"])
    fill(host.folder, {"g.jsonl": lines([record])})
    settings = f"games: {host.url}/g.jsonl?token=xyzzy-one&password=xyzzy-two\npublish: [team]"
    assert sides(*published(tmp_path, [], settings)) == [["ann", "bob"], ["cy", "dee"]]
    assert not has_secret(tmp_path)
