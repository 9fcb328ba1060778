"""What an arena keeps between releases: stored replays, profiles and harvested lines."""

import json

import pytest

from tests.folders import contents, fill
from tests.harvest.yards import lines, match

# Written by the first release. Never edit these to make a test pass: arenas hold files like them.
VERSION_1 = {
    "games.jsonl": '{"id":"first","seats":[{"player":"ann","place":1,"model":"m","usage":'
    '{"input_tokens":1000000},"cost":2.0,"rates":{"input":2.0,"output":1.0},"elo_before":1000.0,'
    '"elo_after":1012.0},{"player":"bob","place":2,"elo_before":1000.0,"elo_after":988.0}],'
    '"harvested":"a38cd8fc9205ba36"}\n',
    "replays/first.json": '{"version":1,"game":"first","source":"0123456789abcdef","players":'
    '["ann","bob"],"map":{"width":2,"height":1},"objectives":[{"id":"hill","kind":"depot","x":0,'
    '"y":0}],"totals":{"turns":1,"log":1,"war_room":1},"frames":[{"round":1,"turn":1,"elapsed":1,'
    '"units":[["a",0,0,0,9,null]],"owners":[0],"shots":[["a","b"]]}],"series":{"units":[[1],[0]]},'
    '"log":[{"round":1,"turn":1,"kind":"capture","seat":0,"target":"hill"}],"war_room":[{"round":1,'
    '"turn":1,"kind":"message","seat":1,"text":"Well played","to":0}]}',
    "players/ann.json": '{"version":1,"player":"ann","soul":"Be bold","core":"Hold hills","skills":'
    '[{"title":"Aim","text":"Low"}],"evolution":[{"title":"Calmer","text":"Now","date":'
    '"2026-10-02"}]}',
    "pricing.json": '{"m": {"input": 5, "output": 5}}',
    "placings.yml": "harvest: {publish: all}",
}
ITS_ROW = '{"seats": [{"player": "ann", "place": 1}, {"player": "bob", "place": 2}]}\n'


def page(site, path):
    return (site / path / "index.html").read_text("utf-8")


def test_version_1_still_harvests_and_builds(yard):
    fill(yard.arena, VERSION_1)
    fill(yard.engine, {"matches.jsonl": ITS_ROW})
    before = contents(yard.arena)
    assert "0 new, 1 already" in yard.harvest().stderr
    assert contents(yard.arena) == before
    site = yard.build()
    assert all(text in page(site, "games/first") for text in ("Well played", "hill", "$2.00"))
    assert all(text in page(site, "players/ann") for text in ("Be bold", "Aim", "Calmer"))
    assert "source" not in json.loads((site / "api/replays/first.json").read_bytes())


def test_a_damaged_replay_is_named(yard):
    damaged = VERSION_1["replays/first.json"].replace('"owners":[0]', '"owners":[7]')
    fill(yard.arena, {**VERSION_1, "replays/first.json": damaged})
    assert "first.json" in yard.run("build", status=1).stderr


def test_a_profile_finds_its_player_by_file_name_alias_or_name(yard):
    profiles = {
        "players/ANN.md": "\ufeff---\r\nowner: Zoë\r\ncolour: red\r\n---\r\n",
        "players/bobby.md": "About Bob.",
        "players/cpp.md": "---\nname: C++\nowner: 007\n---\n".encode("utf-16"),
        "players/nobody.md": "About nobody.",
    }
    fill(yard.arena, {**profiles, "games.jsonl": lines(match("m1", "ann", "bob", "C++"))})
    yard.settings("aliases: {bob: [bobby]}")
    said = yard.run("build").stderr
    assert "No player matches 'nobody.md'" in said
    assert "Left out 'colour'" in said
    site = yard.arena / "_site"
    assert "Zoë" in page(site, "players/ann")
    assert "About Bob." in page(site, "players/bob")
    assert "007" in page(site, next((site / "players").glob("c--*")))


@pytest.mark.parametrize("front", ["owner: [a, b]", "owner: a: b", "model: m"])
def test_bad_front_matter_is_named_with_its_line(yard, front):
    profile = f"---\nmodel: m\n{front}\n---\n"
    fill(yard.arena, {"players/a.md": profile, "games.jsonl": lines(match("m1", "a", "b"))})
    assert "a.md, line 3" in yard.run("build", status=1).stderr
