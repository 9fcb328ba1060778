"""What a reading must account for, and what it keeps of the file's own."""

import json
import sqlite3
from contextlib import closing

import pytest

import placings
from placings.support.report import Report
from tests.folders import fill
from tests.readers.files import advice, orders, read, refusal


def table(text):
    return text.replace(" / ", "\n") + "\n"


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("1st,2nd,other / a,b,c / c,a,b", {"fields": {"order": ["1st", "2nd", "other"]}}),
        ("p1,p2,winner,status / a,b,a,done / a,b,b,timeout", {"fields": {"void": "status"}}),
        (
            "p1,p2,winner,state / a,b,a,mate / a,b,b,aborted",
            {"rows": {"state": {"not": ["aborted"]}}},
        ),
        ("p1,p2,winner,completed / a,b,a,yes / a,b,b,no", {"rows": {"completed": {"not": ["no"]}}}),
        ("winner,loser,walkover / a,b, / b,a,x", {"fields": {"void": "walkover"}}),
        ("winner,loser,times / a,b,5 / b,a,1", {"fields": {"count": "times"}}),
        (
            "winner,loser,logged / a,b,2026-01-02 / b,a,2026-01-01",
            {"fields": {"finished_at": "logged"}},
        ),
        (
            "game,player,score,lane / 1,a,5,x / 1,b,4,x / 1,c,9,y / 1,d,2,y / 2,a,1,z / 2,b,2,z",
            {"fields": {"id": ["game", "lane"]}},
        ),
        ("game,player,score,reward / 1,a,5,0 / 1,b,4,1", {"fields": {"score": "score"}}),
        ("white,black,result / a,?,1-0 / a,b,0-1", {"without": ["?"]}),
        ("game,player,score / 1,a,1 / 1,b,2 / 1,a,5 / 1,b,3", {"rematches": True}),
        ("player,opponent,result / a,b,W / b,a,L / a,c,W / b,c,L", {"mirrored": True}),
    ],
)
def test_what_could_change_the_results_raises_the_question(text, first):
    assert advice(refusal(table(text))) == first


def test_naming_a_field_leaves_the_other_checks_on():
    text = table(
        "g,who,rank,score,status / 1,a,1,3,done / 1,b,2,5,done / 2,a,1,4,error / 2,b,2,1,error"
    )
    fields = {"id": "g", "player": "who", "score": "score"}
    assert "rank: disagrees with `score`" in refusal(text, fields=fields)
    assert "status: is not read" in refusal(text, fields=fields | {"place": "rank"})


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("home,away,result / a,b,2-1", "winner"),
        ("home,away,score / a,b,2-1", "score"),
        ("home,away,home_win / a,b,1", "winner"),
        ("game,player,winner / 1,a,yes / 1,b,no", "won"),
        ("p1,p2,wins1,wins2 / a,b,2,1", "wins"),
    ],
)
def test_null_takes_effect(text, field):
    assert len(read(table(text)))
    assert "which field holds the result" in refusal(table(text), fields={field: None})


def test_columns_with_the_winner_first_give_no_seats():
    rows = " / a,b,3,1 / c,a,2,0"
    assert read(table("p1,p2,score1,score2" + rows))[0].seats[0].seat == "1"
    assert read(table("p1,p2,score1,score2" + rows * 6))[0].seats[0].seat is None
    fields = {"player": ["winner", "loser"], "score": ["won_by", "lost_by"]}
    assert read(table("winner,loser,won_by,lost_by" + rows), fields=fields)[0].seats[0].seat is None


@pytest.mark.parametrize(
    ("text", "settings", "note"),
    [
        (
            "k,winner,loser / x,a,b / y,b,a / y,c,a",
            {"rows": {"k": "x"}},
            "2 rows that `rows` leaves",
        ),
        ("winner,loser,status / a,b,final / b,a,Scheduled", {}, "leaves out by `status`"),
        ("team,opponent,result / a,b,W / b,a,L", {}, "1 game listed from both sides"),
        ("winner,loser / a,b / # c, / winner,loser", {}, "2 comments or repeated headers"),
        ("p1,p2,wins1,wins2 / a,b,1,0 / a,c,0,0", {}, "1 pair with no games"),
    ],
)
def test_rows_that_are_no_game_are_counted(text, settings, note):
    assert orders(read(table(text), report := Report(), **settings)) == ["a > b"]
    assert note in "\n".join(report.notes)


def test_input_with_no_game_is_an_error(tmp_path):
    assert "no row matches" in refusal(table("k,winner,loser / x,a,b"), rows={"k": "y"})
    assert "holds no games" in refusal(table("game,player,place / 1,a,- / 1,b,-"), absent=["-"])
    fill(tmp_path, {"README.md": "Results go here."})
    assert len(placings.load(tmp_path)) == 0
    with pytest.raises(placings.PlacingsError, match="holds no games"):
        placings.load(fill(tmp_path, {"night.txt": "rained off"}))


def test_everything_that_is_not_read_is_named_as_unpublished():
    game = {
        "r": {"all": [{"name": n, "rank": p, "key": 1} for p, n in enumerate("ab", 1)], "ip": 1}
    }
    text = json.dumps({"owner": "x", "games": [game | {"host": "h", "log": "." * 20_000}]})
    read(text, report := Report(), fields={"seats": "r.all"}, ignore=["host"])
    assert report.unpublished == {"owner", "host", "log", "key", "r.ip"}


@pytest.mark.parametrize(
    ("text", "settings", "released"),
    [
        ("tourney_date,winner,loser / 20260301,ash,elm", {}, "55d45ae0cd08d5"),
        (
            "left,right,winner,weight / ash,elm,left,2",
            {"fields": {"weight": "weight"}},
            "857e1e1104df3f",
        ),
        ("p1,p2,winner" + " / ash,elm,ash / oak,elm,oak" * 6, {}, "1c5beb834b0abc"),
        ("winner,loser / ash,elm", {}, "55d45ae0cd08d5"),
    ],
)
def test_what_is_inferred_moves_no_page_address(tmp_path, text, settings, released):
    file = fill(tmp_path, {"2026-03-01.csv": table(text)}) / "2026-03-01.csv"
    game = placings.build(tmp_path, games=file, bootstrap=0, **settings).boards[0].games[0]
    assert (game.id, f"{game.finished_at:%F}") == (released, "2026-03-01")


def test_a_date_in_a_files_name(tmp_path):
    fill(
        tmp_path,
        {"b_20260102.csv": "winner,loser\na,b\n", "a-2026-03-04.csv": "winner,loser\nb,a\n"},
    )
    assert [f"{game.finished_at:%F}" for game in placings.load(tmp_path)] == [
        "2026-01-02",
        "2026-03-04",
    ]
    assert placings.load(tmp_path / "b_20260102.csv")[0].finished_at is None
    assert placings.load(tmp_path, fields={"finished_at": None})[0].finished_at is None


def test_weekday_dates_follow_date_order():
    text = table("date,winner,loser / Thu 08/01/2026,a,b / 19:30 08/01/2026,a,b")
    assert [game.finished_at.month for game in read(text, date_order="dmy")] == [1, 1]
    assert [game.finished_at.month for game in read(text, date_order="mdy")] == [8, 8]


def test_a_database_that_is_still_being_written(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "arena.db")) as database:
        database.executescript(
            """
            PRAGMA journal_mode = WAL;
            CREATE TABLE people (id, name); INSERT INTO people VALUES (1, 'ash'), (2, 'elm');
            CREATE TABLE games (winner, loser); INSERT INTO games VALUES (2, 1);
            CREATE VIEW named AS SELECT w.name AS winner, l.name AS loser
                FROM games JOIN people w ON w.id = winner JOIN people l ON l.id = loser;
            """
        )
        assert orders(f"{file}#named") == ["elm > ash"]
        with pytest.raises(placings.PlacingsError, match="'people', 'games' could each"):
            placings.load(file)
    assert orders(f"{file}#games") == ["2 > 1"]
    assert "not a database that can be read" in refusal(file.read_bytes()[:200])


def test_a_bg_stats_export():
    def play(title, *scores, **more):
        seats = [{"playerRefId": n, "score": s, "rank": 0} for n, s in enumerate(scores, 1)]
        return {"gameRefId": title, "playerScores": seats, "comments": "private", **more}

    export = {
        "players": [{"id": 1, "name": "ash"}, {"id": 2, "name": "elm"}],
        "games": [{"id": 1, "name": "Fen"}, {"id": 2, "name": "Golf", "highestWins": False}],
        "plays": [play(1, "10+5", "12"), play(2, "70", "68"), play(1, "1", "2", ignored=True)],
    }
    games = read(json.dumps(export), report := Report())
    assert orders(games)[:2] == ["ash > elm", "elm > ash"]
    assert [(game.tags["game"], game.void) for game in games][1:] == [
        ("Golf", None),
        ("Fen", "ignored"),
    ]
    assert report.unpublished == {"comments"}


def test_rematches_whose_rows_are_not_in_order_of_place(tmp_path):
    rows = "1,ash,1 1,elm,2 1,oak,3 1,ash,3 1,elm,1 1,oak,2"
    (tmp_path / "games.csv").write_text("\n".join(["game,player,place", *rows.split()]))
    games = placings.load(tmp_path / "games.csv", rematches=True)
    assert [[seat.place for seat in game.seats] for game in games] == [[1, 2, 3], [3, 1, 2]]
