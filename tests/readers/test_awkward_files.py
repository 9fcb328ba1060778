"""The invented files in tests/cases/awkward, however they are saved, never give a wrong board."""

import csv
import io
import json
import zlib

import pytest
import yaml

from tests.readers.files import ROOT, advice, read_or_advised, refusal, sides

pytestmark = pytest.mark.filterwarnings("ignore")
FOLDER = ROOT / "tests/cases/awkward"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
STOPS = {
    "standings-not-games.csv": "holds standings",
    "season-totals-per-player.csv": "holds standings",
    "winner-is-one-or-two.csv": "'0' is not a player, a side or a tie",
    "winner-is-nought-or-one.csv": "'0' is not a player, a side or a tie",
    "byes-and-walkovers.csv": "expected a number, found 'W/O'",
    "a-column-for-each-game.csv": "cannot tell which rows belong to the same game",
    "only-the-loser.csv": "cannot tell which field holds the result",
    "scores-turn-by-turn.csv": "Keep only the rows of each game's end",
    "tie-break.csv": "would break a tie",
    "error-for-an-id.csv": "the cell holds the error #REF!",
    "every-player-logs-doubles.csv": "has a row for the same game",
}
# What the owner answers, where the headers point to no suggestion.
TOLD = yaml.safe_load("""
a-role-that-names-one-side.jsonl:
  {fields: {team: role}, labels: {team: {assassin: evil, merlin: good}}}
a-score-for-each-partner.csv:
  fields: {score: [red1_goals + red2_goals, blue1_goals + blue2_goals]}
avalon-roles-only.csv:
  fields: {team: role}
  labels: {team: {Merlin: good, Percival: good, Servant: good, Assassin: evil, Morgana: evil}}
bridge-rubbers.csv: {fields: {score: [NS, EW]}}
buy-in-and-net.csv: {fields: {score: net}}
each-names-a-partner.csv: {guess: false, fields: {id: game, player: player, won: won}, teams: true}
goals-for-and-against.csv: {fields: {score: [GF, GA]}}
parts-before-the-total.csv: {fields: {score: Total}}
pickleball-export.csv: {fields: {score: [teamAGame1, teamBGame1]}}
repeated-partner-headers.csv:
  fields: {player: [Player + Partner, "Player [2] + Partner [2]"], score: [Score, "Score [2]"]}
roles-by-name.jsonl:
  {fields: {team: roles}, labels: {team: {Mafia: Mafia, Doctor: Town, Citizen: Town}}}
table-football-positions.csv: {fields: {score: [Red, Blue]}}
two-players-then-a-score.csv:
  fields:
    player: ["Player + Player [2]", "Player [3] + Player [4]"]
    score: [Score, "Score [2]"]
""")
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
ENDINGS = ["\n", "\r\n", "\r"]


def ways(name, text):
    """Encodings and line endings, in turn by the file's name. Accents get every encoding."""
    first = zlib.crc32(name.encode())
    turns = [first] if text.isascii() else range(first, first + len(ENCODINGS))
    return [(ENCODINGS[turn % len(ENCODINGS)], ENDINGS[turn % len(ENDINGS)]) for turn in turns]


def saved(name):
    """The file as it is, with each separator, and in its own encodings and line endings."""
    text = (FOLDER / name).read_text(encoding="utf-8")
    yield text.encode()
    for mark in ";\t|" if name.endswith(".csv") else "":
        csv.writer(other := io.StringIO(), delimiter=mark).writerows(csv.reader(text.splitlines()))
        yield other.getvalue().encode()
    for encoding, ending in ways(name, text):
        yield text.replace("\n", ending).encode(encoding)


def test_the_files_take_every_way_of_saving_between_them():
    taken = {way for name in EXPECTED for way in ways(name, "")}
    assert len(taken) == len(ENCODINGS) * len(ENDINGS)


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - STOPS.keys()))
def test_it_is_read_as_it_is_or_with_the_first_suggestion_or_as_told(name):
    readings = [read_or_advised(content, TOLD.get(name)) for content in saved(name)]
    games, settings = readings[0]
    assert all(([*other], its) == ([*games], settings) for other, its in readings)
    found = zip(games, sides(games, settings.get("lower_is_better", False)), strict=True)
    rated = [order for game, order in found if game.seats[1:] and not game.void]
    assert sorted(rated) == sorted(EXPECTED[name])


@pytest.mark.parametrize("name", STOPS)
def test_it_stops_and_suggests_nothing_wrong(name):
    for message in map(refusal, saved(name)):
        assert STOPS[name] in message
        assert advice(message) is None
