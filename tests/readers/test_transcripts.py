"""Transcripts as they are written: steps, chat messages, PGN and Kaggle episodes."""

import csv
import json
import sys

import pytest

import placings
from tests.arenas import run
from tests.folders import fill
from tests.transcripts import STEPS, arena, built, duel, replay, replays, steps_of


def test_names_and_indices_become_seats(tmp_path):
    steps = steps_of(tmp_path, STEPS)
    assert [step.get("by") for step in steps] == [None, 0, 1, 1, 1]
    assert [step.get("to") for step in steps] == [None, None, None, [0], None]
    assert [step["scores"] for step in steps if "scores" in step] == [[1, 0], [2, 4]]


def test_a_board_loses_its_terminal_colours(tmp_path):
    assert steps_of(tmp_path, [{"board": "\x1b[1;31mX\x1b[0m."}]) == [{"board": "X."}]


def test_steps_add_up_to_a_seat_that_has_no_total():
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    game = duel([step | {"usage": usage} for step in STEPS])
    game["seats"][0] |= {"usage": {"input_tokens": 7}, "stats": {"errors": 9}}
    ash, elm = placings.load([game])[0].seats
    assert (ash.usage.input_tokens, ash.stats["errors"]) == (7, 9)
    assert (elm.usage.input_tokens, elm.usage.output_tokens) == (300, 30)
    assert elm.stats == {"errors": 1, "error_rate": 0.5, "seconds_per_move": 4}


def test_a_transcript_moves_no_address(tmp_path):
    game = duel(game_id=None)
    told = built(arena(tmp_path / "told", game))
    bare = built(arena(tmp_path / "bare", {"seats": game["seats"]}))
    ids = [json.loads((site / "api/games.jsonl").read_bytes())["id"] for site in (told, bare)]
    assert ids[0] == ids[1]


def test_a_column_of_json_under_another_name(tmp_path):
    with (tmp_path / "games.csv").open("w", newline="") as file:
        rows = [["id", "winner", "loser", "log"], ["g", "ash", "elm", json.dumps(STEPS)]]
        csv.writer(file).writerows(rows)
    fill(tmp_path, {"placings.yml": "games: games.csv\nfields: {transcript: log}"})
    site = built(tmp_path, transcripts="all")
    assert replay(site)["steps"] == steps_of(tmp_path / "plain", STEPS)


@pytest.mark.parametrize(
    ("steps", "named"),
    [
        ([{"by": "oak", "did": "x"}], "oak"),
        ([{"by": 2, "did": "x"}], "index"),
        ([{"did": "x"}, {"seconds": "soon"}], "step 2"),
        ([{"board": {"fen": "rubbish"}}], "FEN"),
        ([{"board": {"image": "../outside.png"}}], "outside.png"),
        ([{"move": "x"}], "move"),
        ('[{"did": "cut sho', "JSON"),
        ("replays/" + "0" * 20 + ".steps.json", "steps.json"),
        ("logs/7.json", "file"),
        (7, "list"),
    ],
)
def test_a_faulty_transcript_is_a_warning_and_its_game_is_rated(tmp_path, steps, named):
    result = run(arena(tmp_path, duel(steps), duel(game_id="sound")), "build")
    (warning,) = [line for line in result.stderr.splitlines() if line.startswith("Warning")]
    assert result.exit_code == 0
    assert named in warning
    board = json.loads((tmp_path / "_site/api/ratings.json").read_bytes())
    assert [row["games"] for row in board["players"]] == [2, 2]
    assert len(replay(tmp_path / "_site", "sound")["steps"]) == len(STEPS)
    assert run(tmp_path, "verify", "_site").exit_code == 0


CALL = {"name": "move", "arguments": '{"to":3}'}


@pytest.mark.parametrize(
    "message",
    [
        {"role": "assistant", "content": "Go.", "reasoning_content": "Hm."}
        | {"tool_calls": [{"type": "function", "function": CALL}]},
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"},
                {"type": "text", "text": "Go."},
                {"type": "tool_use", "name": "move", "input": {"to": 3}},
            ],
        },
        {
            "role": "model",
            "parts": [
                {"text": "Hm.", "thought": True},
                {"text": "Go."},
                {"function_call": {"name": "move", "args": {"to": 3}}},
            ],
        },
    ],
    ids=["OpenAI", "Anthropic", "Gemini"],
)
def test_chat_messages(tmp_path, message):
    prompt = {"role": "system", "content": "Win."}
    assert steps_of(tmp_path, [prompt, message | {"by": "elm"}]) == [
        {"speaker": "System", "saw": "Win."},
        {"by": 1, "thought": "Hm.", "said": "Go.", "did": 'move({"to":3})'},
    ]


@pytest.mark.parametrize(
    ("message", "step"),
    [
        (
            {"name": "ash", "role": "user", "content": [{"type": "tool_result", "content": "x"}]},
            "saw",
        ),
        ({"role": "user", "parts": [{"functionResponse": {"response": "x"}}]}, "saw"),
        ({"type": "function_call_output", "output": "x"}, "saw"),
        ({"type": "reasoning", "summary": [{"type": "summary_text", "text": "x"}]}, "thought"),
        ({"role": "assistant", "content": None, "refusal": "x"}, "said"),
        ({"said": "<think>x</think>"}, "thought"),
        ({"did": "<thinking>x"}, "thought"),
        ({"did": "x", "error": "false"}, "did"),
    ],
)
def test_a_text_goes_to_the_part_that_it_belongs_in(tmp_path, message, step):
    (found,) = steps_of(tmp_path, [message | {"by": 0}])
    assert found == {"by": 0, step: "x"}


def test_a_tools_error_is_that_of_the_call_before_it():
    call = {"by": 0, "type": "function_call", **CALL}
    answer = {"by": 0, "role": "tool", "content": "", "error": {"message": "Off the board."}}
    assert placings.load([duel([call, answer, call])])[0].seats[0].stats["error_rate"] == 0.5


def test_a_step_may_name_a_player_by_an_alias(tmp_path):
    site = built(arena(tmp_path, duel([{"by": "Elmer", "did": "x"}])), aliases={"Elmer": ["elm"]})
    assert replay(site)["steps"] == [{"by": 1, "did": "x"}]


def test_a_transcript_for_each_seats_row_stops_nothing(tmp_path):
    fill(tmp_path, {"g.csv": "game,player,place,transcript\n1,ash,1,I won\n1,elm,2,I lost\n"})
    with pytest.warns(UserWarning, match="transcript"):
        assert len(placings.load(tmp_path / "g.csv")) == 1


def test_an_illegal_move_in_pgn_is_marked(tmp_path):
    pgn = PGN.replace("g4??", "Ke5")
    fill(tmp_path, {"g.pgn": pgn, "placings.yml": "games: g.pgn\ntranscripts: all"})
    *_, illegal, last = replays(built(tmp_path))[0]["steps"]
    assert (illegal["did"], "error" in illegal, last["did"]) == ("Ke5", True, "Qh4#")


PGN = """[White "ash"]
[Black "elm"]
[GameId "g"]
[Result "0-1"]

1. f3 {Bold. [%emt 0:01:02]} e5 $1 (1... d5 {aside} 2. e4) 2. g4?? Qh4# {Mate.} 0-1
"""


@pytest.mark.parametrize("has_chess", [True, False])
def test_pgn_gives_its_main_line(tmp_path, monkeypatch, has_chess):
    if not has_chess:
        monkeypatch.setitem(sys.modules, "chess", None)
    fill(tmp_path, {"g.pgn": PGN, "placings.yml": "games: g.pgn\ntranscripts: all"})
    (found,) = replays(built(tmp_path))
    moves = [step for step in found["steps"] if "did" in step]
    assert [(step["by"], step["did"], step.get("thought")) for step in moves] == [
        (0, "f3", "Bold."),
        (1, "e5", None),
        (0, "g4", None),
        (1, "Qh4#", "Mate."),
    ]
    assert moves[0]["seconds"] == 62
    fools_mate = "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3"
    assert moves[-1].get("board") == ({"fen": fools_mate} if has_chess else None)


def agent(status, board, action=None):
    return {"status": status, "action": action, "observation": {"board": board}}


def test_an_episode_that_ends_in_a_timeout(tmp_path):
    episode = {
        "id": "g",
        "name": "strip",
        "configuration": {"columns": 2},
        "info": {"TeamNames": ["ash", "elm"]},
        "rewards": [0, None],
        "statuses": ["DONE", "TIMEOUT"],
        "steps": [
            [agent("ACTIVE", [0, 0, 0, 0]), agent("INACTIVE", [0, 0, 0, 0])],
            [agent("INACTIVE", [0, 0, 0, 1], 3), agent("ACTIVE", [0, 0, 0, 1], 0)],
            [agent("DONE", [0, 0, 0, 1], 0), agent("TIMEOUT", [0, 0, 0, 1])],
        ],
    }
    site = built(arena(tmp_path, episode))
    game = json.loads((site / "api/games.jsonl").read_bytes())
    assert [seat["place"] for seat in game["seats"]] == [1, 2]
    _, move, timeout = replay(site)["steps"]
    assert (move["by"], move["did"], move["board"]) == (0, "3", "0 0\n0 1")
    assert (timeout["by"], timeout["error"]) == (1, "Timeout")

    episode["steps"][1].pop()
    with pytest.warns(UserWarning, match="transcript"):
        assert [row.wins for row in placings.rate([episode]).players] == [1, 0]


@pytest.fixture(scope="module")
def kaggle(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kaggle")
    site = built(arena(folder), games=str(real_data / "kaggle-episodes"))
    games = map(json.loads, (site / "api/games.jsonl").read_bytes().splitlines())
    by_id = {game["id"]: game for game in games}

    def read(name):
        episode = json.loads((real_data / f"kaggle-episodes/{name}.json").read_bytes())
        return episode, by_id[episode["id"]], replay(site, episode["id"])["steps"]

    assert placings.verify(site)
    return read


@pytest.mark.parametrize("name", ["chess", "chess-forfeit", "mancala-forfeit"])
def test_a_real_episodes_result(kaggle, name):
    episode, game, steps = kaggle(name)
    rewards = dict(zip(episode["info"]["TeamNames"], episode["rewards"], strict=True))
    winner, loser = sorted(game["seats"], key=lambda seat: seat["place"])
    assert rewards[winner["player"]] > rewards[loser["player"]]
    assert "dropped_turn" not in winner
    assert ("dropped_turn" in loser) == ("error" in steps[-1]) == ("forfeit" in name)


def test_a_real_chess_episodes_moves_lead_to_its_boards(kaggle):
    import chess

    _, game, steps = kaggle("chess")
    position = chess.Board()
    moves = [step for step in steps if "did" in step]
    for step in moves:
        assert game["seats"][step["by"]]["seat"] == chess.COLOR_NAMES[position.turn]
        position.push_san(step["did"])
        assert step["board"]["fen"].split()[0] == position.board_fen()
        assert step["thought"]
    assert position.is_checkmate()
    assert all(seat["usage"]["output_tokens"] > len(moves) for seat in game["seats"])
