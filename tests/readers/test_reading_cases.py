"""Each kind of file in tests/cases/reading and tests/cases/teams, against its expected.json."""

import json
from collections import Counter

import pytest

from placings.games.rules import outcomes_of
from placings.settings import Settings
from tests.readers.files import ROOT, answered, checked, read_or_advised

pytestmark = pytest.mark.filterwarnings("ignore")
CAUSES = {
    "no-header.csv": "there is no header row",
    "error-cell.xlsx": "score: the cell holds the error #",
    "one-seat-placed.jsonl": "place: some seats have none, and none is first",
    "won-against-place.jsonl": "the winner is not in first place",
    "one-score-missing.csv": "one of the two scores is empty",
    "winner-with-equal-scores.csv": "the scores are equal",
    "stray-quote.csv": "a quoted cell runs on over 3 lines",
    "copied-file": "holds the same 3 games as",
}


def cases(folder, *outcomes):
    expected = json.loads((ROOT / "tests/cases" / folder / "expected.json").read_text())
    return [
        pytest.param(ROOT / "tests/cases" / folder / name, case, id=name)
        for name, case in expected.items()
        if case["does"] in outcomes
    ]


@pytest.mark.parametrize(("path", "case"), cases("reading", "reads", "reads or asks"))
def test_it_gives_the_answer(path, case):
    board, settings = answered(path)
    assert not settings or case["does"] == "reads or asks"
    found = {
        "games": board.document.run.games,
        "wins": {player.player: player.wins for player in board.players if player.wins},
        "days": [game.finished_at and f"{game.finished_at:%F}" for game in board.games],
        "places": {seat.player: seat.place for seat in board.games[0].seats},
        "first": board.players[0].player,
        "does": case["does"],
    }
    assert {key: found[key] for key in case} == case


@pytest.mark.parametrize(("path", "case"), cases("reading", "stops", "warns or stops"))
def test_it_names_the_cause(path, case):
    document = checked(path)
    said = [problem["message"] for problem in document["problems"]]
    said += document["warnings"] if case["does"] == "warns or stops" else []
    assert CAUSES[path.name] in said[0]


@pytest.mark.parametrize(("path", "case"), cases("teams", "reads", "reads or asks"))
def test_every_seat_of_a_winning_side_has_a_win(path, case):
    games, settings = read_or_advised(path.read_bytes())
    assert not settings or case["does"] == "reads or asks"
    outcomes = outcomes_of(games, Settings())
    wins = Counter(games.names[player] for player in games.player[outcomes.winner])
    assert (outcomes.rated.sum(), wins) == (case["games"], case["wins"])
