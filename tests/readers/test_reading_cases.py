"""Each kind of file in tests/cases/reading, mapping and teams, against its expected.json."""

import json
from collections import Counter

import pytest
import yaml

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
    "one-name-two-ids.jsonl": "several values of `uid`",
    "training-log.csv": "cannot tell which field names the players",
    "seat-weights.csv": "`weight` differs among a game's seats",
    "windows-1250.csv": "`encoding",
}
TOLD = yaml.safe_load("""
ids-for-players.csv: {fields: {player: crewId, id: [cupId, heatNum]}}
own-result-words.csv:
  labels:
    winner: {win_first: 1, win_second: 2, fouled_first: 2, fouled_second: 1, level: draw}
both-names-in-one-cell.csv:
  fields: {player: "pairing.{n}"}
  split: {pairing: _vs_}
  labels: {winner: {agent1: 1, agent2: 2}}
seat-labels-with-a-key.jsonl:
  fields: {player: "participants.{seat}", won: "scores.{seat=player_name}.won"}
win-flag-per-player.csv: {fields: {won: "{player}_Win", draw: Tie}}
deck-under-each-name.csv: {fields: {faction: "{player}", winner: winner}, ignore: [players]}
record-in-one-cell.csv:
  guess: false
  fields: {player: [engine1, engine2], wins: [result.0, result.1], draws: result.2}
  split: {result: "-"}
winner-and-eliminated.jsonl: {labels: {won: {eliminated: loss}}}
""")


def cases(folder, *outcomes):
    expected = json.loads((ROOT / "tests/cases" / folder / "expected.json").read_text())
    return [
        pytest.param(ROOT / "tests/cases" / folder / name, case, id=name)
        for name, case in expected.items()
        if case["does"] in outcomes
    ]


@pytest.mark.parametrize(
    ("path", "case"),
    cases("reading", "reads", "reads or asks")
    + cases("mapping", "reads", "reads or asks", "is told"),
)
def test_it_gives_the_answer(path, case):
    board, settings = answered(path, TOLD[path.name] if case["does"] == "is told" else None)
    assert not settings or case["does"] != "reads"
    played = {player.player: player.games for player in board.players}
    found = {
        "games": board.document.run.games,
        "wins": {player.player: player.wins for player in board.players if player.wins},
        "days": [game.finished_at and f"{game.finished_at:%F}" for game in board.games],
        "places": {seat.player: seat.place for seat in board.games[0].seats},
        "first": board.players[0].player,
        "played": {name: played[name] for name in case.get("played", ())},
        "solo": not any(seat.team for game in board.games for seat in game.seats),
        "does": case["does"],
        "why": case.get("why"),
    }
    assert {key: found[key] for key in case} == case


@pytest.mark.parametrize(
    ("path", "case"),
    cases("reading", "stops", "warns or stops") + cases("mapping", "stops", "warns or stops"),
)
def test_it_names_the_cause(path, case):
    document = checked(path)
    said = [problem["message"] for problem in document["problems"]]
    said += document["warnings"] if case["does"] == "warns or stops" else []
    assert CAUSES[path.name] in said[0]
    if "suggestions" in case:
        assert len(document["suggestions"]) == case["suggestions"]


@pytest.mark.parametrize(("path", "case"), cases("teams", "reads", "reads or asks"))
def test_every_seat_of_a_winning_side_has_a_win(path, case):
    games, settings = read_or_advised(path.read_bytes())
    assert not settings or case["does"] == "reads or asks"
    outcomes = outcomes_of(games, Settings())
    wins = Counter(games.names[player] for player in games.player[outcomes.winner])
    assert (outcomes.rated.sum(), wins) == (case["games"], case["wins"])
