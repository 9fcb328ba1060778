"""Files that a guess once read wrongly, and what a mapping says of them."""

import json

import pytest

from tests.readers.files import advice, read, refusal, sides


def test_keys_that_many_models_pass_through_may_be_seats():
    games = [
        {"agents": {"red": {"model": a}, "yellow": {"model": b}}, "winner": "red"}
        for a, b in ("xy", "yz", "zx")
    ]
    text = "\n".join(map(json.dumps, games))
    assert sides(read(text, **advice(refusal(text)))) == ["x > y", "y > z", "z > x"]


@pytest.mark.parametrize(
    "text",
    [
        'Who played?,Who won?\n"Ann, Bob, Cy",Ann\n"Ann, Bob",Bob\n"Bob, Cy",Cy\n',
        'Chief,Rebels,Guards,Winner\nAnn,Bob,"Cy, Di",Rebels\nCy,Ann,"Bob, Di",Guards\n',
        "game,player,Total\n1,Ann,55\n1,Bob,40\n",
    ],
)
def test_nothing_is_suggested_that_only_the_owner_can_know(text):
    assert advice(refusal(text)) is None


def test_the_parts_of_one_game_are_not_games():
    seats = [{"name": "x", "win": True}, {"name": "y", "win": False}]
    text = json.dumps({"metadata": {"matchId": "m1"}, "info": {"participants": seats}})
    fields = {"player": "info.participants.{n}.name", "won": "info.participants.{n}.win"}
    assert sides(read(text, guess=False, fields=fields)) == ["x > y"]


def test_labels_name_the_seats_that_a_result_refers_to():
    fields, labels = {"player": ["PB", "PW"], "winner": "RE"}, {"PB": "black", "PW": "white"}
    text = "PB,PW,RE\nx,y,B+R\nx,y,W+3.5\n"
    games = read(text, guess=False, fields=fields, labels={"seat": labels})
    assert sides(games) == ["x > y", "y > x"]


def test_numbered_columns_may_stand_in_any_order():
    fields = {"player": "bot{seat}", "winner": "how"}
    assert sides(read("bot2,how,bot1\ny,1-0,x\n", guess=False, fields=fields)) == ["x > y"]


def test_one_cell_cannot_be_every_seats_result():
    fields = {"player": ["a", "b"], "won": "how"}
    assert "fields.won" in refusal("a,b,how\nx,y,W\n", guess=False, fields=fields)


def test_a_title_may_be_typed_with_another_kind_of_space():
    text = "Date,Game,Player,Score\n2026-01-13,Tin Mines,x,9\n2026-01-13,Tin\u00a0Mines,y,7\n"
    fields = {"id": "Game", "player": "Player", "score": "Score", "tags.game": "Game"}
    assert sides(read(text, guess=False, fields=fields, ignore="Date")) == ["x > y"]


def test_many_games_among_many_players_need_no_table_of_both():
    rows = (f"{n},p{n},1\n{n},q{n},2\n" for n in range(100_000))
    assert len(read("game,player,place\n" + "".join(rows))) == 100_000
