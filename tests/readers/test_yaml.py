"""YAML holds what JSON would."""

import json

import pytest
import yaml

import placings
from tests.folders import fill
from tests.readers.files import ROOT, orders, read, refusal, sides
from tests.readers.test_manual import EXPECTED, RECIPES, blocks

IN_JSON = sorted(title for title, recipe in RECIPES.items() if "```jsonl" in recipe)


@pytest.mark.parametrize("dump", [yaml.safe_dump, yaml.safe_dump_all], ids=["list", "documents"])
@pytest.mark.parametrize("title", IN_JSON)
def test_each_recipe_of_the_manual_reads_the_same(title, dump):
    file, *rest = blocks(RECIPES[title])
    settings = yaml.safe_load(rest[0]) if rest else {}
    text = dump(list(map(json.loads, file.splitlines())), sort_keys=False)
    games = read(text, name="games.yml", **settings)
    assert sides(games, settings.get("lower_is_better", False)) == EXPECTED[title]


@pytest.mark.parametrize("example", ["civ", "tanks", "werewolf"])
def test_the_placings_format_loses_nothing(example):
    lines = (ROOT / "examples" / example / "games.jsonl").read_text("utf-8").splitlines()[:12]
    text = yaml.safe_dump(list(map(json.loads, lines)), sort_keys=False)
    assert list(read(text, name="games.yml")) == list(read("\n".join(lines)))


def test_a_folder_with_a_file_for_each_match(tmp_path):
    matches = {
        "2026-03-02.yaml": "players: [elm, oak]\nwinner: oak\n",
        "2026-03-01.yml": "# The opener\nplayers:\n  - ash\n  - elm\nwinner: ash\n",
        "placings.yml": "title: Ladder\n",
    }
    games = placings.load(fill(tmp_path, matches))
    assert orders(games) == ["ash > elm", "oak > elm"]
    assert [game.finished_at.day for game in games] == [1, 2]


def test_yaml_beside_other_results_is_passed_over(tmp_path):
    fill(tmp_path, {"results.csv": "winner,loser\nash,elm\n", "engine.yml": "threads: 4\n"})
    assert orders(placings.load(tmp_path)) == ["ash > elm"]


def test_names_and_versions_stay_as_they_were_typed():
    text = "seats:\n- {player: no, version: 1.10, place: 1}\n- {player: 007, place: 2}\n"
    (game,) = read(text, name="game.yml")
    assert [(seat.player, seat.version) for seat in game.seats] == [("no", "1.10"), ("007", None)]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("- {players: [ash, elm], winner: ash}\n- {players: [ash, elm], winner: oak}\n", 2),
        ("players: [ash, elm]\nwinner: ash\nwinner: elm\n", 3),
        ("players: [ash, elm]\n\twinner: ash\n", 2),
    ],
)
def test_a_fault_names_its_line(text, line):
    assert f"games.yml, line {line}:" in refusal(text, name="games.yml")


def test_anchors_that_stand_for_billions_of_values_are_refused():
    levels = (f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12))
    assert "too large" in refusal("\n".join(["l0: &l0 [a]", *levels]), name="games.yml")
