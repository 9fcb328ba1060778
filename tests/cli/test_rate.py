import json

import pytest
from click.testing import CliRunner

import placings
from placings.cli import main


@pytest.fixture
def games(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [
        f"{n},{p},{place},{n == 0 or ''}"
        for n in range(7)
        for place, p in enumerate(["Zoë", "kit"], 1)
    ]
    (tmp_path / "r.csv").write_text("\n".join(["game,player,place,void", *rows]), encoding="utf-8")
    return "r.csv"


def test_the_board_goes_to_stdout_and_the_counts_to_stderr(games):
    result = CliRunner().invoke(main, ["rate", games, "--anchor", "kit"])
    _, first, second = (line.split() for line in result.stdout.splitlines())
    # Six wins and two virtual draws are odds of 7 to 1.
    assert first[:4] == ["1", "1-2", "Zoë", "1838.0"]
    assert second[2:9] == ["kit", "1500.0", "1500", "to", "1500", "6", "0"]
    assert "6 rated" in result.stderr
    assert "1 void" in result.stderr


def test_json_is_the_document_and_nothing_else(games, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1790000000")
    document = json.loads(CliRunner().invoke(main, ["rate", games, "--json"]).stdout)
    assert document == placings.rate(placings.load(games)).to_dict()
    assert document["run"]["refit_at"] == "2026-09-21T14:13:20Z"


def test_an_unknown_anchor_is_an_error_without_a_traceback(games):
    result = CliRunner().invoke(main, ["rate", games, "--anchor", "kitt"], catch_exceptions=False)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "Did you mean 'kit'?" in result.stderr


def test_a_name_cannot_reorder_the_terminals_text():
    lines = json.dumps(["\u202ex", "b"])
    result = CliRunner().invoke(main, ["rate", "-"], input=lines, color=True)
    assert "\u202e" not in result.stdout
    assert "\\u202ex" in result.stdout


def test_a_tiny_cost_is_written_out():
    game = {"seats": [{"player": "a", "won": True, "cost": 0.000012}, {"player": "b"}]}
    result = CliRunner().invoke(main, ["rate", "-"], input=json.dumps(game))
    assert result.stdout.splitlines()[1].endswith("$0.000012")
