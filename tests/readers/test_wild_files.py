"""Files as people and engines write them, whose first reading would be the wrong one."""

import json

import pytest

from placings.support.report import Report
from tests.readers.files import advice, orders, read, refusal


def table(text):
    return text.replace(" / ", "\n") + "\n"


def log(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def named(*names, **columns):
    rows = zip(names, *columns.values(), strict=True)
    return [dict(zip(["name", *columns], row, strict=True)) for row in rows]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (table("winner,loser,result / a,b,draw / b,c,mate"), ["a = b", "b > c"]),
        (table("white,black,result / a,b,1 / b,c,0 / a,c,0.5"), ["a > b", "c > b", "a = c"]),
        (table("Player 1,Score,Player 2,Score / a,2,b,1 / a,1,b,2"), ["a > b", "b > a"]),
        (table("Player,Score,Player,Score / a,1,b,2"), ["b > a"]),
        (table("player,opponent,result / a,b,win / b,c,loss"), ["a > b", "c > b"]),
        (table("First,Second,Last / a,b,c"), ["a > b > c"]),
        (table("Winner,Runner-up,Third / a,b,c"), ["a > b > c"]),
        (table("p1,p2,p4,score1,score2,score4 / a,b,c,1,2,3"), ["c > b > a"]),
        (table("p1,p2,winner / a,BYE,a / a,b,b"), ["a", "b > a"]),
        (table('players,winner / "a, b, c",b / "a, c",c'), ["b > a = c", "c > a"]),
        (table('game,players,score / 1,"Lee, A",1 / 1,"Ray, B",2'), ["Ray, B > Lee, A"]),
        (table("players,scores / \"['a', 'b']\",\"[1, 2]\""), ["b > a"]),
        (table("game,player,score / 1,a,1 / 1,b,3 / 1,Total,4"), ["b > a"]),
        (table("home,away,home_win / a,b,True / a,b,False"), ["a > b", "b > a"]),
        (log({"home": "a", "away": "b", "score": {"away": 2, "home": 1}}), ["b > a"]),
        (log({"home": {"team": "a", "goals": 1}, "away": {"team": "b", "goals": 2}}), ["b > a"]),
        (log({"player1": "a", "player2": "b", "scores": [1, 2]}), ["b > a"]),
        (log({"scores": {"Redwood": 1, "Bluebell": 2}}), ["Bluebell > Redwood"]),
        (log({"players": {"black": "a", "white": "b"}, "result": "1-0"}), ["b > a"]),
        (log({"players": named("a", "b", color=["black", "white"]), "result": "1-0"}), ["b > a"]),
        (log({"players": named("a", "b", color=["black", "white"]), "winner": "white"}), ["b > a"]),
        (log({"order": ["b", "a", "c"], "winner": "b"}), ["b > a > c"]),
        (log({"agents": {"0": "a", "1": "b"}, "rewards": {"1": 1, "0": -1}}), ["b > a"]),
        (log(*({"players": ["a", "b"], "winner": n} for n in (1, 0))), ["b > a", "a > b"]),
        (log({"players": named("a", "b", id=[1, 0]), "winner": 0}), ["b > a"]),
        (log({"players": named("a", "b"), "winner": {"name": "b"}}), ["b > a"]),
        (log({"white": {"name": "a"}, "black": {"name": "b"}, "winner": "black"}), ["b > a"]),
        (log({"ranking": named("a", "b", rank=[2, 1]), "match": {"n": 1}}), ["b > a"]),
        (
            log({"players": {"a": {"team": "x", "score": 1}, "b": {"team": "y", "score": 2}}}),
            ["b > a"],
        ),
        (
            log({"players": {"0": {"model": "a", "score": 1}, "1": {"model": "b", "score": 2}}}),
            ["b > a"],
        ),
        (log({"seats": named("a", "b", player="ab", result=["loss", "win"])}), ["b > a"]),
        (
            log({"seats": named("a", "b", place=[1, 2])}, {"seats": named("a", "b", rank=[2, 1])}),
            ["a > b", "b > a"],
        ),
    ],
)
def test_it_is_read_with_no_settings(text, expected):
    assert orders(read(text)) == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1,a,1 / 1,b,1 / 1,z,2 / 1,z,2 / 2,z,1 / 2,a,2", ["a = b > z = z", "z > a"]),
        ("1,a,1 / 2,a,2 / 1,z,2 / 2,z,1 / 1,z,3 / 2,z,3", ["a > z > z", "z > a > z"]),
        ("1,a,1 / 1,b,2 / 1,a,3 / 1,b,4 / 2,b,1 / 2,b,2 / 2,a,3 / 2,a,4", None),
    ],
)
def test_a_player_may_hold_several_seats(rows, expected):
    games = read(table(f"game,player,place / {rows}"), report := Report())
    assert report == Report()
    assert orders(games) == (expected or ["a > b > a > b", "b > b > a > a"])


def test_a_rare_second_row_is_doubted_and_a_stray_one_refused():
    text = "game,player,score\n0,a,3\n" + "".join(f"{n},a,1\n{n},b,2\n" for n in range(20))
    assert orders(read(text, report := Report()))[0] == "a > b > a"
    assert "line 3: 'a' has more than one row in game '0'" in report.warnings[0]
    assert "more than one game" in refusal(text + "1,a,5\n1,b,7\n")
    read(text, report := Report(), fields={"id": "game"})
    assert report == Report()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            table("Round,Table,Player,Points / 1,1,a,9 / 1,1,b,8 / 1,2,c,1 / 1,2,d,3"),
            ["a > b", "d > c"],
        ),
        (
            table("season,game,player,place / 1,1,a,1 / 1,1,b,2 / 2,1,c,1 / 2,1,d,2"),
            ["a > b", "c > d"],
        ),
        (table("game,player,name,score / 1,1,a,3 / 1,2,b,5"), ["b > a"]),
        (table("game,agent,model,score / 1,Player 1,a,3 / 1,Player 2,b,5"), ["b > a"]),
        (table("game,player,position,profit / 1,a,1,-30 / 1,b,2,30"), ["b > a"]),
        (table("HomeTeam,AwayTeam,FTHG,FTAG,FTR,HTR / elm,oak,0,2,A,D"), ["oak > elm"]),
        (table("Date,ash,elm,oak / 2026-01-01,2,1,3"), ["elm > ash > oak"]),
        (table("ash,elm,oak,Winner / 10,8,30,oak"), ["oak > ash > elm"]),
        (table("event,golfer,strokes / Open,a,75 / Open,b,70"), ["b > a"]),
        (table("Game,a Score,a Rank,b Score,b Rank / 1,20,2,30,1"), ["b > a"]),
        (table("game,player,eliminated / 1,a, / 1,b,30 / 1,c,50"), ["a > c > b"]),
        (log({"players": ["a", "b", "c"], "order": ["c", "a", "b"], "winner": "b"}), ["b > a = c"]),
        (log({"ranking": named("b", "a")}), ["b > a"]),
        (log({"seats": [{"player": "a", "gain": 20}, {"player": "b", "gain": 30}]}), ["b > a"]),
    ],
)
def test_the_advice_in_its_refusal_reads_it(text, expected):
    settings = advice(refusal(text))
    lower = settings.get("lower_is_better", False)
    assert orders(read(text, **settings), lower_is_better=lower) == expected


def test_a_status_voids_only_the_games_that_went_wrong():
    text = table("p1,p2,winner,status / a,b,a,timeout / a,b,b,Finished")
    assert [game.void for game in read(text, fields={"void": "status"})] == ["timeout", None]


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-04T10-15-30",
        "2026-03-04_10-15-30",
        "2026年3月4日 10:15:30",
        "2026-03-04T11:15:30+01:00[Europe/Paris]",
    ],
)
def test_times_as_programs_write_them(written):
    [game] = read(table(f"date,p1,p2,winner / {written},a,b,a"))
    assert f"{game.finished_at:%F %T}" == "2026-03-04 10:15:30"


def test_a_column_can_be_the_id_and_the_date_or_the_player_and_the_model():
    text = table("date,model,score / 2026-01-03,a,1 / 2026-01-03,b,2")
    [game] = read(text, fields={"id": "date", "player": "model"})
    assert f"{game.finished_at:%Y-%m-%d}" == game.id == "2026-01-03"
    assert [seat.model for seat in game.seats] == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table("player0,player1,winner / a,b,0 / a,b,-1"), "'-1' is not a player"),
        (table("game,player,rank / 1,a,1500 / 1,b,1720"), "larger number than there are seats"),
        (log({"players": ["a", "b"], "winner": 1}), "'1' is not a player"),
        (log(*({"players": ["a", "b"], "winner": n} for n in (0, 2))), "'2' is not a player"),
    ],
)
def test_it_is_refused(text, message):
    assert message in refusal(text)
