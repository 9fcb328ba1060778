"""Public results, read as they stand."""

import csv
import json
import re
from collections import Counter

import pytest

import placings
from placings.games.rules import outcomes_of
from placings.settings import Settings, read_settings
from tests.readers.files import ROOT, answered, checked, orders, sides

pytestmark = pytest.mark.large


def example(name):
    return read_settings(ROOT / f"examples/public/{name}.yml")


def test_step_game_equals_its_converted_copy(real_data):
    folder, settings = real_data / "step-game", example("step-game")
    with pytest.raises(placings.PlacingsError, match=r"fields: \{score: positions\}"):
        placings.load(folder / "global_scores.jsonl")
    original = placings.load(folder / "global_scores.jsonl", fields=settings.fields)
    converted = placings.load(folder / "games.derived.jsonl")
    assert list(original) == list(converted)
    boards = [placings.rate(g, anchor=settings.anchor, bootstrap=0) for g in (original, converted)]
    assert boards[0].players == boards[1].players
    assert (len(boards[0].players), boards[0].document.excluded) == (67, {"void": 255})


@pytest.mark.parametrize(
    ("name", "file", "counts"),
    [
        ("football", "results.csv", (49_520, 337, 11_258)),
        ("llmfao", "llmfao.csv", (8931, 59, 3471)),
    ],
)
def test_pairs(real_data, name, file, counts):
    board = placings.rate(real_data / name / file, fields=example(name).fields, bootstrap=0)
    assert (board.document.run.games, len(board.players), board.outcomes.draw.sum()) == counts


def test_liars_bar(real_data):
    board = placings.rate(real_data / "liars-bar/placements.derived.csv", bootstrap=0)
    wins = {player.player: player.wins for player in board.players}
    assert wins == {"DeepSeek": 22, "Claude": 13, "ChatGPT": 11, "Gemini": 4}


def test_nascar(real_data):
    games = placings.load(real_data / "nascar-2002/nascar.derived.csv")
    assert (games.sizes.tolist(), len(games.names)) == ([43] * 36, 87)


def test_riichi(real_data):
    fields = {"id": ["SID", "GID"], "player": list("ESWN"), "place": [f"Rk-{s}" for s in "ESWN"]}
    with pytest.raises(placings.PlacingsError, match="date_order: ymd"):
        placings.load(real_data / "riichi/games.csv", fields=fields)
    with pytest.warns(UserWarning, match="13 rows.*Unknown"):
        games = placings.load(real_data / "riichi/games.csv", fields=fields, date_order="ymd")
    last = games[-1]
    assert (len(games), last.id, str(last.finished_at.date())) == (223, "4/167", "2026-06-13")
    assert [(seat.seat, seat.place) for seat in last.seats] == [
        *zip("ESWN", [2, 1, 3, 4], strict=True)
    ]
    assert sum("=" in order for order in orders(games)) == 2


def test_civilization(real_data):
    file = real_data / "civ5-vox-deorum/player_strength_panel.csv"
    with pytest.raises(placings.PlacingsError, match="player: player_type"):
        placings.load(file)
    games = placings.load(
        file, fields={"player": "player_type", "seat": "player_id", "won": "is_winner"}
    )
    assert (games.sizes.tolist(), len(games.names)) == ([8] * 280, 15)
    with file.open() as text:
        winners = {
            r["game_id"]: r["player_type"] for r in csv.DictReader(text) if r["is_winner"] == "1"
        }
    board = placings.rate(games, bootstrap=0)
    assert {p.player: p.wins for p in board.players if p.wins} == Counter(winners.values())


def test_poker(real_data):
    fields = {"player": "seat_assignment", "score": "chip_pnl", "usage": "total_tokens"}
    games = placings.load(real_data / "poker-costs", fields=fields)
    game = games[
        games.file.tolist().index([f.endswith("6llm.meta.json") for f in games.files].index(True))
    ]
    seat = game.seats[0]
    assert games.sizes.tolist() == [6, 6]
    assert (seat.seat, seat.score, seat.usage.input_tokens) == ("0", -13_750, 209_273)


def test_chess(real_data):
    (file,) = real_data.glob("tcec/*.pgn")
    board = placings.rate(file, bootstrap=0)
    assert (board.document.run.games, len(board.players)) == (56, 8)
    assert board.outcomes.draw.sum() == file.read_bytes().count(b'[Result "1/2-1/2"]')


def test_arrays_of_indices_are_not_taken_for_games(real_data):
    document = checked(real_data / "chatbot-arena/chatbotarena_20240814.json")
    assert "cannot tell which field holds the result" in document["problems"][0]["message"]
    assert document["suggestions"] == []


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def by_row(players, scores):
    """Each game as its players and a number for each, of which the largest wins."""
    return lambda path: [[*zip(players(row), scores(row), strict=True)] for row in rows_of(path)]


def by_seat(game, seat, player, score):
    def games(path):
        found = {}
        for row in rows_of(path):
            found.setdefault(row[game], {})[row[seat]] = row[player], score(row)
        return [list(seats.values()) for seats in found.values()]

    return games


def columns(*names, kind=str):
    return lambda row: [kind(row[name]) for name in names]


def baseball(path):
    return [
        [(row[f"{winner}.team"], 1), (row[f"{loser}.team"], 0)]
        for row in rows_of(path)
        for winner, loser in (("home", "away"), ("away", "home"))
        for _ in range(int(row[f"{winner}.wins"]))
    ]


def steps(path):
    games = (json.loads(line) for line in path.read_text().splitlines())
    return [list(game["positions"].items()) for game in games if not game.get("aborted")]


def poker(path):
    games = (json.loads(file.read_text()) for file in path.glob("*.json"))
    return [
        [
            (game["agent_config_per_seat"][seat]["model"], won)
            for seat, won in game["chip_pnl"].items()
        ]
        for game in games
    ]


def chess(path):
    tags = (
        re.findall(rf'\[{tag} "(.*)"', path.read_text()) for tag in ("White", "Black", "Result")
    )
    return [[(a, r == "1-0"), (b, r == "0-1")] for a, b, r in zip(*tags, strict=True)]


PLAIN_READERS = {
    "baseball-1987/baseball.derived.csv": baseball,
    "civ5-vox-deorum/player_strength_panel.csv": by_seat(
        "game_id", "player_id", "player_type", lambda row: int(row["is_winner"])
    ),
    "football/results.csv": by_row(
        columns("home_team", "away_team"), columns("home_score", "away_score", kind=int)
    ),
    "liars-bar/placements.derived.csv": by_seat(
        "game_id", "seat", "player", lambda row: -int(row["place"])
    ),
    "llmfao/llmfao.csv": by_row(
        columns("left", "right"), lambda row: [row["winner"] == s for s in ("left", "right")]
    ),
    "nascar-2002/nascar.derived.csv": by_seat(
        "race", "driver", "driver", lambda row: -int(row["place"])
    ),
    "nba-playoffs/play_off_totals_2010_2024.csv": by_seat(
        "GAME_ID", "TEAM_ID", "TEAM_NAME", lambda row: row["WL"] == "W"
    ),
    "nfl/nfl_games.csv": by_row(
        columns("team1", "team2"), lambda row: [float(row["result1"]), 0.5]
    ),
    "poker-costs": poker,
    "riichi/games.csv": by_row(
        columns(*"ESWN"), lambda row: [-int(row[f"Rk-{wind}"]) for wind in "ESWN"]
    ),
    "step-game/global_scores.jsonl": steps,
    "tcec/TCEC_Season_1_-_Division_1.pgn": chess,
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", PLAIN_READERS)
def test_it_reads_as_it_is_or_with_the_first_suggestion(real_data, name):
    games = PLAIN_READERS[name](real_data / name)
    played = Counter(player for game in games for player in {player for player, _ in game})
    firsts = ([p for p, own in game if own == max(s for _, s in game)] for game in games)
    wins = Counter(first[0] for first in firsts if len(first) == 1)
    board, _ = answered(real_data / name)
    assert board.document.run.games == len(games)
    assert {p.player: (p.games, p.wins) for p in board.players} == {
        player: (count, wins[player]) for player, count in played.items()
    }


def volleyball(path):
    """Each game as its winners and its losers, each with the side's label."""
    return [
        [(label, [row[f"{label[0]}_player{n}"] for n in "12"]) for label in ("winners", "losers")]
        for row in rows_of(path)
    ]


def foosball(path):
    return [
        [
            (colour, [row[f"{colour}_{n}"] for n in "12"])
            for colour in sorted(["red", "yellow"], key=lambda c: -int(row[f"{c}_score"]))
        ]
        for row in rows_of(path)
    ]


def avalon(path):
    return [
        [
            (side, [one["name"] for one in game["players"] if one["is_good"] == (side == "good")])
            for side in sorted(["good", "evil"], key=game["winner"].__ne__)
        ]
        for game in json.loads(path.read_text())["games"]
    ]


@pytest.mark.parametrize(
    ("name", "plain_reader", "rated"),
    [
        ("avalon-llm/all_games.derived.json", avalon, 50),
        ("beach-volleyball/matches_2019.derived.csv", volleyball, 6075),  # one pair met itself
        ("foosball/foosball.derived.csv", foosball, 195),
    ],
)
def test_team_games_are_read_with_no_settings(real_data, name, plain_reader, rated):
    games = placings.load(real_data / name)
    expected = plain_reader(real_data / name)
    assert outcomes_of(games, Settings()).rated.sum() == rated
    assert Counter(sides(games)) == Counter(
        " > ".join(" & ".join(sorted(names)) for _, names in game) for game in expected
    )
    assert Counter(
        (seat.player, seat.team, seat.seat) for g in games for seat in g.seats
    ) == Counter(
        (name, label, None) for game in expected for label, names in game for name in names
    )


def test_neutral_grounds(real_data):
    path = real_data / "football/results.csv"
    neutral = Counter(game.neutral for game in placings.load(path))
    assert neutral == Counter(row["neutral"] == "TRUE" for row in rows_of(path))
