"""Bad input gets a clear error, and a doubtful guess gets a question."""

import gzip
import json

import pytest

import placings
from placings.support import limits
from placings.support.report import Report
from tests.readers.files import advice, orders, read, refusal


def line(seat='"place": 1', game=""):
    return f'{{{game}"seats": [{{"player": "ash", {seat}}}, {{"player": "elm", "place": 2}}]}}\n'


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("{'seats': []}\n", "not valid JSON at column 2"),
        ('{"seats": [{"player": "a\n', "incomplete"),
        ("42\n", "expected a game, found 42"),
        ('{"id": 1}\n', "seats: expected a list of seats, found nothing"),
        ('{"seats": ["ash"]}\n', "player: a seat has no player"),
        ('{"seats": [{"place": 1}]}\n', "player: a seat has no player"),
        ('{"seats": [{"player": "\\ud800"}]}\n', "player: '\\ud800' holds half of a Unicode"),
        ('{"seats": [{"player": ["a", ["b"]]}]}\n', "expected text"),
        (line('"place": true'), "place: expected a number, found True"),
        (line('"place": -1'), "place: -1 is negative"),
        (line('"score": "high"'), "score: expected a number, found 'high'"),
        (line('"score": NaN'), "score: nan is not a finite number"),
        (line('"score": 1e999'), "score: inf is not a finite number"),
        (line('"won": "maybe"'), "won: expected true or false"),
        (line('"stats": {"kills": Infinity}'), "stats: 'kills': inf is not a finite number"),
        (line('"history": [{"land": NaN}]'), "history: holds a number that is not finite"),
        (line('"history": [{"hapy": 1}]'), "history: unknown field 'hapy'"),
        (line('"rates": {"input": 1, "output": -1}'), "rates: -1.0 is negative"),
        (line('"usage": {"input_tokens": -1}'), "usage: expected a number of 0 or more"),
        (line('"droped_turn": 4'), "Did you mean `dropped_turn`"),
        (line(game='"tags": {"a": "\\udc00"}, '), "tags: 'a'"),
        (line(game=f'"id": "{"x" * 1001}", '), "past the limit of 1,000 characters"),
        (line(game=f'"log": {"[" * 10**6}{"]" * 10**6}, '), "nested past the limit"),
    ],
)
def test_a_bad_line_is_named_with_its_field_and_a_fix(bad, message):
    error = refusal(line() + "\n" + bad + line())
    assert error.startswith("results, line 3: ")
    assert message in error
    assert "\n  Fix: " in error


def test_twenty_problems_of_all_kinds_come_at_once():
    error = refusal(line() + "{oops}\n" + line('"score": "x"') * 30)
    assert (error.count("results, line "), error.count("Fix:")) == (20, 2)
    assert error.startswith("results, line 2: not valid JSON")
    assert error.endswith("and 11 more")


def test_lines_are_counted_past_the_first_run_of_rows():
    rows = 'left,right,winner,note\na,b,left,"two\nlines"\n' + "a,b,tie,\n" * 9000 + "a,b,c,\n"
    assert "line 9004: winner: 'c'" in refusal(rows)
    assert "line 20001: score" in refusal(line() * 20_000 + line('"score": []'))


def test_repeated_ids():
    first = line(game='"id": "g", ')
    assert len(read(first + line() + line() + first, report := Report())) == 3
    assert "counted once: 'g'" in report.notes[0]
    error = refusal(first + line() + line('"place": 3', '"id": "g", '))
    assert "line 3: id: 'g' is also a different game, at line 1" in error


@pytest.mark.parametrize(
    "empty", ["", "\n\n", "\ufeff", "[]", '{"games": []}', "game,player,place\n"]
)
def test_an_empty_file_has_no_games(empty):
    assert len(read(empty, name="games.csv" if "," in empty else "games.jsonl")) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("game,player,place\n1,a,1\n1,b,2\n1,c", "line 4: the last row is incomplete"),
        ("game,player,score\n1,a,1,5\n1,b,2\n", "line 2: has 4 cells"),
        ('game,player,place\n1,a,1\n1,"b,2\n1,c,3\n', "line 3: broken quoting"),
        ("game,player,place\n1,a,1\n1,b,2\n,c,1\n", "line 4: game: the row names no game"),
        ("game,player,seat,place\n1,a,1,1\n1,b,1,2\n", "line 3: seat: seat '1' is repeated"),
        ("game,player,place\n1,a,1\n1,b,2\n1,b,1\n1,a,2\n", "look like more than one game"),
        ("game,date,player,place\n1,2026-01-01,a,1\n1,2026-01-02,b,2\n", "differs from line 2"),
        ("id,player,place\n1,a,1\n2,b,2\n", "every game would have one seat"),
        ("game,player,rank,position\n1,a,1,2\n1,b,2,1\n", "both `position` and `rank`"),
        ("game,player,score,score\n1,a,1,2\n1,b,2,1\n", "both `score` and `score [2]`"),
        ("left,right,model_a,model_b,winner\na,b,c,d,tie\n", "both `left, right` and `model_a"),
        ("game,player,rank\n1,a,1\n1,b,1\n2,a,1\n2,b,1\n", "`rank` is always 1"),
        ("game,player,rank\n1,a,1\n1,b,2\n2,a,0\n2,b,1\n", "line 4: rank: a place of 0"),
        ("game,team,player_tag,place\n1,x,a,1\n1,y,b,2\n", "both `player_tag` and `team`"),
        ("p1,p2,result\nash,elm,1\nash,elm,0\n", "'1' is not a player, a side or a tie"),
        ("model_a,model_b,winner\nb,a,a\n", "could be a player or a side"),
        ("home,away,winner\nash,elm,oak\noak,elm,oak\n", "line 2: winner: 'oak'"),
        ("home,away,winner\nash,,ash\n", "a seat has no player"),
        ("p1,p2,p3,score1,score2\na,b,c,1,2\n", "lacks a column"),
        ('{"players": ["a", "b"], "ranks": [1]}', "ranks: expected 2 values"),
        ('{"players": ["a", "b"], "ranks": {"a": 1, "c": 2}}', "'c' is not among the players"),
        ('{"players": ["a", "b", "c"], "ranking": [2, 0, 1]}', "or the players' indices"),
        ('{"players": ["a", "b"]}', "cannot tell which field holds the result"),
        ('[["a", "b", 1], ["a", "c", 0]]', "is not just names"),
        ('[["a", "b", "tie"], ["a", "c", "left"]]', "is not just names"),
        ('[[["a", 3], ["b", 2]]]', "is not just names"),
        ('[{"order": ["a", "b"]},\n{"order": ["a", "b"]}', "line 2: incomplete"),
        ("<!DOCTYPE html><title>Oops</title>", "is a web page"),
        ("Service unavailable", "holds no games"),
        ('[White "a"]\n[Black "b"]\n', "Result: the game has no such tag"),
        (gzip.compress(line().encode(), mtime=0)[:-6], "cut off"),
        (b"PK\x03\x04 not a workbook", "not a spreadsheet"),
    ],
)
def test_what_could_be_misread_is_refused(text, message):
    assert message in refusal(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("game,player,winner\n1,a,no\n1,b,yes\n", ["b > a"]),
        ("game,player,result\n1,a,L\n1,b,W\n2,a,draw\n2,b,draw\n", ["b > a", "a = b"]),
        ("game,player,seat,winner\n1,a,0,1\n1,b,1,1\n2,a,0,0\n2,b,1,0\n", ["b > a", "a > b"]),
        ("game,player,team,place\n1,a,x,1\n1,b,x,3\n1,c,y,2\n", ["a > c > b"]),
        ("game,player,rank,points\n1,a,1,2\n1,b,1,3\n2,a,1,5\n2,b,1,4\n", ["b > a", "a > b"]),
        ("model_a,model_b,winner\nb,a,a\nb,c,c\n", ["a > b", "c > b"]),
        ("model_a,model_b,winner\nb,a,a\nc,d,b\n", ["b > a", "d > c"]),
        ("white,black,result\na,b,1-0\na,b,½-½\na,b,*\n", ["a > b", "a = b", ""]),
        ("home,away,result\nx,y,H\nx,y,A\nx,y,D\n", ["x > y", "y > x", "x = y"]),
        ("home,away,home_score,away_score,winner\nx,y,1,1,y\n", ["y > x"]),
        ("home,away,score\nx,y,2-10\nx,y,1:1\n", ["y > x", "x = y"]),
        ("winner,loser,draw\nx,y,false\nx,y,true\n", ["x > y", "x = y"]),
        ("1st,2nd,3rd\nc,a,b\nb,a,\n", ["c > a > b", "b > a"]),
        (
            "model_a,model_b,winner_model_a,winner_model_b,winner_tie\nx,y,0,1,0\nx,y,0,0,1\n",
            ["y > x", "x = y"],
        ),
        ('[["game", "player", "place"], [1, "a", 2], [1, "b", 1]]', ["b > a"]),
        ('{"players": ["a", "b", "c"], "winners": ["c", "b"]}', ["b = c > a"]),
        ('{"players": ["a", "b", "c"], "ranking": ["c", "a", "b"]}', ["c > a > b"]),
        ('{"players": {"a": {"score": 1}, "b": {"score": 2}}}', ["b > a"]),
        ('{"results": [{"name": "a", "rank": 2}, {"name": "b", "rank": 1}]}', ["b > a"]),
    ],
)
def test_near_misses_are_read_rightly(text, expected):
    assert orders(read(text)) == expected


def test_totals_are_neither_players_nor_games():
    text = "Game,ash,elm,Total\n1,10,20,30\n2,4,3,7\nTotal,14,23,37\n"
    assert orders(read(text, fields={"score": "{player}"})) == ["elm > ash", "ash > elm"]


def test_a_result_from_one_players_side():
    text = "player,opponent,result\na,b,win\na,b,L\na,b,draw\n"
    assert orders(read(text, fields={"player": ["player", "opponent"]})) == [
        "a > b",
        "b > a",
        "a = b",
    ]


def test_scores_that_run_the_other_way_ask():
    text = "game,player,score,winner\n" + "".join(f"{g},{p},{p},1\n" for g in "xyz" for p in "123")
    assert "lower_is_better: true" in refusal(text)
    assert orders(read(text, lower_is_better=True), lower_is_better=True)[0] == "1 > 2 > 3"


def test_a_column_named_place_is_used_with_a_warning():
    games = read("game,player,place,score\n1,a,1,1\n1,b,2,9\n", report := Report())
    assert orders(games) == ["a > b"]
    assert "disagrees with `score`" in report.warnings[0]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Date,ash,elm,oak\n2026-01-01,1,20,\n", {"score": "{player}"}),
        ("table,who,got\n7,ash,10\n7,elm,30\n", {"id": "table", "player": "who", "score": "got"}),
        ("one,two,g1,g2\nash,elm,0,3\n", {"player": ["one", "two"], "score": ["g1", "g2"]}),
        (
            '{"r": {"all": [{"by": {"tag": "ash"}, "n": 2}, {"by": {"tag": "elm"}, "n": 1}]}}',
            {"player": "r.all.{n}.by.tag", "place": "r.all.{n}.n"},
        ),
    ],
)
def test_headers_that_point_nowhere_get_no_suggestion_and_can_be_told(text, fields):
    assert advice(refusal(text)) is None
    assert orders(read(text, fields=fields)) == ["elm > ash"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"chips": {"ash": 10, "elm": 30}}', "elm > ash"),
        ('{"who": ["ash", "elm"], "chips": [10, 30]}', "elm > ash"),
    ],
)
def test_the_suggested_fields_read_the_file(text, expected):
    suggested = advice(refusal(text))
    assert orders(read(text, **suggested))[0] == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fields": {"score": "pnts"}}, "the file has no 'pnts'\n  Fix: Did you mean `points`?"),
        ({"fields": {"void": "abandoned"}}, "the file has no 'abandoned'"),
        ({"fields": {"points": "score"}}, "Our name comes first: `score: points`"),
        ({"player_pattern": "(["}, "player_pattern: "),
    ],
)
def test_slips_in_the_settings(settings, message):
    assert message in refusal("game,player,points\n1,a,1\n1,b,2\n", **settings)


def test_unknown_fields_are_named_once_and_dropped():
    games = read(line('"place": 1, "prompt": "secret"', '"host": "h", ') * 2, report := Report())
    assert report.notes == ["Not read, and not published: 'host', 'prompt'."]
    assert "secret" not in repr(list(games))


def test_limits(monkeypatch):
    crowd = [f"p{n}" for n in range(limits.SEATS_PER_GAME + 1)]
    assert "501 seats is past the limit" in refusal(json.dumps(crowd))
    assert "501 seats" in refusal("game,player,place\n" + "".join(f"1,{p},1\n" for p in crowd))
    with pytest.raises(placings.PlacingsError, match="pairs of seats"):
        placings.load([crowd[1:]] * 900)
    monkeypatch.setattr(limits, "GAMES", 10)
    with pytest.raises(placings.PlacingsError, match="limit of 10 games"):
        placings.load(iter(lambda: ["a", "b"], None))
    assert len(read(line(game=f'"log": {"[" * 199}{"]" * 199}, ') * 2)) == 2
    monkeypatch.setattr(limits, "LINE", 500)
    assert "line 2: is past the limit of 500" in refusal(line() + line(game=" " * 500) + line())
    monkeypatch.setattr(limits, "SMALL", 1024**2)
    assert "200 times its size" in refusal(gzip.compress(b"\n" * 60 * 1024**2, 9, mtime=0)[:-100])
    monkeypatch.setattr(limits, "BYTES", 5000)
    assert "limit of 5,000 bytes, unpacked" in refusal(gzip.compress(b" " * 5001, mtime=0))
