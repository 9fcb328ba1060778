import json
import random
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from placings.cli import main
from tests.folders import contents, fill
from tests.readers.files import CASES


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *options):
        before = contents(fill(tmp_path, {"results": text}))
        result = CliRunner().invoke(main, ["check", "results", *options], catch_exceptions=False)
        assert contents(tmp_path) == before
        return result

    return run


def test_the_mapping_the_counts_and_a_game(check):
    result = check("Match,Name,Points,aborted\n1,a,1,yes\n1,b,2,\n2,a,3,\n2,b,9,\n2,c,3,\n3,a,1,\n")
    assert result.exit_code == 0
    for words in (
        "results: CSV, a row per seat.",
        "score: Points  (a usual name)",
        "Read 3 games: 1 rated, 2 left out (1 void, 1 with one player).",
        "line 4",
        "1st: 'b' (score 9)\n  2nd, tied: 'a' (score 3) and 'c' (score 3)",
    ):
        assert words in result.stdout


def test_merged_and_look_alike_names(check):
    names = [
        "gpt-4o",
        "openai/GPT4o",
        "Zoë",
        "Zoe",
        "Gemini",
        "gemini",
        "Gemnii",
        "gpt-4.1",
        "gpt-41",
    ]
    games = [[name, "base"] for name in [*names, "llama-2", "llama-3"]] + [["Martin", "Martina"]]
    result = check(json.dumps(games))
    pairs = result.stdout.partition("look alike:\n")[2].partition("\nIf two")[0].splitlines()
    assert pairs == [
        "  'Gemini' and 'Gemnii'",
        "  'Zoe' and 'Zoë'",
        "  'gpt-4o' and 'openai/GPT4o'",
    ]
    assert "Merged 'Gemini', 'gemini'" in result.stderr


def test_unlinked_groups(check):
    output = check((CASES / "two-groups.jsonl").read_text()).stdout
    assert "1 unlinked group, with no chain of games to the rest:\n  'oak', 'yew'" in output


def test_seat_effects(check, tmp_path):
    rng = random.Random(1)
    rows = [[*rng.sample("wxyz", 2), rng.choice(["home"] * 4 + ["away"])] for _ in range(200)]
    lopsided = "home,away,winner\n" + "".join(",".join(row) + "\n" for row in rows)
    assert "clear effect that the ratings do not adjust for: 'home'" in check(lopsided).stdout
    assert "seat is confounded" in check("home,away,winner\nx,y,x\nx,y,y\n").stdout
    fill(tmp_path, {"placings.yml": "adjust_for: [seat]"})
    assert "clear effect" not in check(lopsided).stdout


def test_a_file_that_cannot_be_read_gets_a_suggestion(check):
    result = check("match,who,frags\n7,ash,10\n7,elm,30\n")
    assert result.exit_code == 1
    assert "1. 1 game, 2 players; elm beat ash 30–10\n" in result.stderr
    assert "fields: {player: who, score: frags}" in result.stderr


def test_an_empty_file(check):
    assert "Read 0 games" in check("").stdout


SEEDED = "p1,p2,rank1,rank2,score1,score2\nash,elm,1,2,3,0\nelm,oak,2,3,0,3\n"


def test_json_whether_or_not_the_file_can_be_read(check):
    document = json.loads(check(SEEDED, "--json").stdout)
    assert (document["ok"], document["problems"][0]["line"]) == (False, 3)
    assert [(one["settings"], one["example"]) for one in document["suggestions"]] == [
        ({"fields": {"place": None}}, "oak beat elm 3–0"),
        ({"fields": {"place": ["rank1", "rank2"]}}, "elm beat oak 0–3"),
    ]
    document = json.loads(check("winner,loser\nash,elm\n", "--json").stdout)
    assert (document["ok"], document["games"], document["problems"]) == (True, 1, [])
    fill(Path(), {"placings.yml": "titel: Cup"})
    assert json.loads(check(SEEDED, "--json").stdout)["problems"][0]["file"] == "placings.yml"


SCORES = "player: [p1, p2]", "score: [score1, score2]"
BLOCK = "fields:\n  {}\n  {}\n".format(*SCORES)
IGNORED = "ignore: [rank1, rank2]"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, f"games: r.csv\nguess: false\n{BLOCK}{IGNORED}\n"),
        (
            "# Ours\ntitle: Cup  # short",
            f"# Ours\ntitle: Cup  # short\nguess: false\n{BLOCK}{IGNORED}\n",
        ),
        (
            "fields: {id: null}  # none\n",
            f"fields: {{id: null, {', '.join(SCORES)}}}  # none\nguess: false\n{IGNORED}\n",
        ),
        (
            "fields:\ntitle: Cup\n",
            f"fields: {{{', '.join(SCORES)}}}\ntitle: Cup\nguess: false\n{IGNORED}\n",
        ),
        (
            "fields:\r\n    id: null  # none\r\n\r\n# Next\r\ntitle: Cup\r\n",
            "fields:\r\n    id: null  # none\r\n    {}\r\n    {}\r\n\r\n".format(*SCORES)
            + f"# Next\r\ntitle: Cup\r\nguess: false\r\n{IGNORED}\r\n",
        ),
    ],
)
def test_write_keeps_the_other_lines(tmp_path, monkeypatch, before, after):
    monkeypatch.chdir(fill(tmp_path, {"r.csv": SEEDED}))
    if before:
        Path("placings.yml").write_bytes(before.encode())
    for _ in range(2):  # the second time there is nothing to add
        assert CliRunner().invoke(main, ["check", "--write", "r.csv"]).exit_code == 0
        assert Path("placings.yml").read_bytes().decode() == after


@pytest.mark.parametrize(
    "before", ["ignore: x", "ignore: [x]", "ignore:\n- x\n", "ignore:\n  - x # y\n"]
)
def test_write_takes_a_number_and_adds_to_a_list(tmp_path, monkeypatch, before):
    files = {"r.csv": "winner,loser,times\nash,elm,3\n", "placings.yml": before}
    monkeypatch.chdir(fill(tmp_path, files))
    assert "no suggestion 3" in CliRunner().invoke(main, ["check", "r.csv", "--write", "3"]).stderr
    assert CliRunner().invoke(main, ["check", "r.csv", "--write", "2"]).exit_code == 0
    assert yaml.safe_load(Path("placings.yml").read_text())["ignore"] == ["x", "times"]
