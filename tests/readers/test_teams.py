"""Who played together: what the settings say, what is asked, and what the seats then hold."""

import json

import pytest
from click.testing import CliRunner

import placings
from placings.cli import main
from tests.readers.files import advice, checked, read, read_or_advised, refusal, sides

pytestmark = pytest.mark.filterwarnings("ignore")


def table(text):
    return text.replace(" / ", "\n") + "\n"


def log(*games):
    return "".join(json.dumps(game) + "\n" for game in games)


def seats(games, field):
    return [getattr(seat, field) for seat in games[0].seats]


SIDES = "game,player,side,result / 1,a,x,win / 1,b,x,win / 1,c,y,loss"
SIDES += " / 2,a,y,win / 2,c,y,win / 2,b,x,loss"
OWN_SCORES = "game,player,team,score / 1,a,x,1 / 1,b,x,5 / 1,c,y,4 / 1,d,y,0"


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("w,x,y,z,s,t / c,d,a,b,0,1", {"player": ["w + x", "y + z"], "score": ["s", "t"]}),
        ("w,x,y,z / a,b,c,d", {"order": ["w + x", "y + z"]}),
        ("x,y / a with b,c with d", {"order": ["x", "y"], "team": "{player} with {player}"}),
        ("game,x,y,place / 1,a,b,1 / 1,c,d,2", {"player": "x + y"}),
        ("game,name,k,won / 1,a,x,1 / 1,b,x,1 / 1,c,y,0 / 1,d,y,0", {"team": "k"}),
        (
            "game,name,role,winner / 1,a,p,sun / 1,b,q,sun / 1,c,r,sun / 1,d,r,sun",
            {"team": ["sun = p, q", "moon = r"]},
        ),
        (
            "w,x,y,z,s,t,u,v / a,b,c,d,2,2,3,0",
            {"player": ["w + x", "y + z"], "score": ["s + t", "u + v"]},
        ),
    ],
)
def test_it_can_be_said_by_hand(text, fields):
    assert sides(read(table(text), fields=fields)) == ["a & b > c & d"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SIDES.replace("side", "mystery"), ["a & b > c", "a & c > b"]),
        ("winner,loser / a,b / a+b,c / c,b", ["a > b", "a & b > c", "c > b"]),
        ("team1_p1,team1_p2,team2_p1,team2_p2,frags1,frags2 / a,b,c,d,1,0", ["a & b > c & d"]),
        ("p1,p2,p3,p4,score1,score2 / a,b,c,d,1,0", ["a & b > c & d"]),
        (OWN_SCORES, ["a & b > c & d"]),
    ],
)
def test_where_the_file_leaves_a_doubt_it_asks(text, expected):
    games, settings = read_or_advised(table(text))
    assert settings and sides(games) == expected


def test_own_scores_are_a_question_with_both_answers(tmp_path):
    (path := tmp_path / "games.csv").write_text(table(OWN_SCORES))
    found = [(one["settings"], one["example"]) for one in checked(path)["suggestions"]]
    assert found == [
        ({"teams": True}, "a & b beat c & d 6–4"),
        ({"teams": False}, "b beat d 5–0 in a game of 4"),
    ]


def test_a_side_with_mixed_results_is_named_and_not_rated_as_solo_players():
    text = table(SIDES + " / 3,a,x,win / 3,b,x,loss / 3,c,y,loss")
    assert "line 8: side: team-mates share a result in 2 of 3 games" in refusal(text)
    assert advice(refusal(text)) is None
    with pytest.raises(placings.PlacingsError, match=r"line 8: .* differs between seats"):
        sides(read(text, teams=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SIDES, ["a = b > c", "a = c > b"]),
        (OWN_SCORES, ["b > c > a > d"]),
        ("winner,loser / a & b,c & d / a & c,b & d / b & c,d & a", None),
    ],
)
def test_teams_false_says_that_they_play_alone(text, expected):
    games = read(table(text), teams=False)
    assert not games.has("team")
    assert sides(games) == expected if expected else len(games.names) == 6


def test_a_fixed_pair_is_one_player_unless_teams_is_true():
    text = table("winner,loser / a & b,c & d")
    assert read(text).names == ["a & b", "c & d"]
    assert read(text, teams=True).names == ["a", "b", "c", "d"]


def test_an_inner_list_is_a_tie_unless_teams_is_true():
    text = log([["a", "b"], ["c", "d"]], ["a", "c"])
    assert sides(read(text)) == ["a = b > c = d", "a > c"]
    assert sides(read(text, teams=True)) == ["a & b > c & d", "a > c"]


def test_seats_that_tie_are_no_side_where_the_file_has_a_way_to_say_so():
    own = log({"seats": [{"player": p, "place": n} for p, n in zip("abc", [1, 1, 3], strict=True)]})
    labelled = table("game,player,team,place / 1,a,x,1 / 1,b,y,1 / 1,c,z,3")
    assert sides(read(own, teams=True)) == sides(read(labelled, teams=True)) == ["a = b > c"]


def test_a_team_that_is_no_side_is_dropped():
    racing = table("game,player,team,place / 1,a,x,1 / 1,b,x,3 / 1,c,y,2")
    alone = table("game,player,team,place / 1,a,x,1 / 1,b,y,2")
    assert not read(racing).has("team") and not read(alone).has("team")
    assert not read(racing, ratings_by=["team"]).has("team")
    assert seats(read(alone, ratings_by=["team"]), "team") == ["x", "y"]


def test_clubs_are_rated_unless_teams_is_true():
    text = table("home,away,home_1,home_2,away_1,away_2,score / Owls,Elks,a,b,c,d,1-0")
    assert sides(read(text)) == ["Owls > Elks"]
    assert sides(read(text, teams=True)) == ["a & b > c & d"]


def test_one_side_is_published_and_not_rated():
    both = [{"player": name, "team": "us", "won": True} for name in "ab"]
    assert placings.rate([{"seats": both}], bootstrap=0).document.excluded == {"one_side": 1}


def test_sides_have_the_files_labels_and_their_players_no_seats():
    games = read(table("home_1,home_2,away_1,away_2,winner / a,b,c,,away"))
    assert seats(games, "team") == ["home", "home", "away"]
    assert not games.has("seat")
    games = read(table("p1,p2,p3,p1_team,p2_team,p3_team,winner / a,b,c,x,y,x,x"))
    assert (seats(games, "team"), games.has("seat")) == (["x", "y", "x"], False)


def test_each_player_of_a_side_keeps_its_own_fields():
    team = [{"name": "a", "role": "seer", "cost": 2}, {"name": "b", "cost": 3}]
    games = read(log({"teams": [{"players": team, "score": 1}, {"players": ["c"], "score": 0}]}))
    assert (seats(games, "role"), seats(games, "cost")) == (["seer", None, None], [2, 3, None])
    fields = {"order": ["w + x", "y + z"], "stats.kills": ["k + l", "m + n"]}
    games = read(table("w,x,y,z,k,l,m,n / a,b,c,,1,2,3,"), fields=fields)
    assert seats(games, "stats") == [{"kills": 1}, {"kills": 2}, {"kills": 3}]


def test_a_role_stays_beside_the_side_that_a_flag_gives():
    roles = {"a": "merlin", "b": "evil", "c": "assassin"}
    players = [{"name": p, "role": role, "is_good": p == "a"} for p, role in roles.items()]
    games = read(log({"players": players, "winner": "evil"}))
    assert sides(games) == ["b & c > a"]
    assert seats(games, "team") == ["good", "evil", "evil"]
    assert seats(games, "role") == list(roles.values())


def test_published_games_read_back_as_the_same_sides(tmp_path):
    def game(*rows):
        keys = ("player", "team", "score", "dropped_turn")
        return {"turns": 9, "seats": [dict(zip(keys, row, strict=False)) for row in rows]}

    (tmp_path / "games.jsonl").write_text(
        log(
            game(("a", "x", 1), ("b", "x", 5), ("c", "y", 4), ("d", "y", 0)),
            game(("a", "x", 9, 2), ("c", "x", 1), ("b", "y", 3), ("d", None, 4)),
            game(("a", "x", 1), ("d", "y", 2)),
        )
    )
    (tmp_path / "placings.yml").write_text("teams: true\nbootstrap: 0\n")
    arguments = ["build", "-c", str(tmp_path), "--out", str(tmp_path / "site")]
    assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0
    games = placings.load(tmp_path / "site/api/games.jsonl")
    assert sides(games) == ["a & b > c & d", "a & c > d > b", "d > a"]


def test_a_harvested_line_needs_no_setting():
    rows = [("a", "x", 1), ("b", "x", 5), ("c", "y", 4)]
    game = {"seats": [dict(zip(("player", "team", "score"), row, strict=True)) for row in rows]}
    assert sides(read(log(game | {"harvested": "0" * 16}))) == ["a & b > c"]


def test_bg_stats_teams():
    def play(uuid, title, *rows, teams=True):
        keys = ("playerRefId", "team", "score", "winner")
        scores = [dict(zip(keys, row, strict=False)) for row in rows]
        return {"uuid": uuid, "gameRefId": title, "usesTeams": teams, "playerScores": scores}

    export = {
        "players": [{"id": n, "name": name} for n, name in enumerate("abcd")],
        "games": [{"id": 1, "name": "Fen"}, {"id": 2, "name": "Golf", "highestWins": False}],
        "plays": [
            play("p", 1, (0, "0", "", True), (1, "0", "", True), (2, "1"), (3, "1")),
            play("q", 2, (0, "0", "9"), (1, "1", "1"), (2, "0", "1"), (3, "1", "7")),
            play("r", 1, (0, "0", "3"), (1, "0", "5"), teams=False),
        ],
    }
    assert sides(read(json.dumps(export))) == ["a & b > c & d", "b & d > a & c", "b > a"]


def test_check_shows_sides_as_sides(tmp_path):
    (path := tmp_path / "games.csv").write_text(
        table("red_1,red_2,blue_1,blue_2,red_score,blue_score / a,b,c,d,4,10")
    )
    said = CliRunner().invoke(main, ["check", str(path), "-c", str(tmp_path)]).output
    assert 'player: ["red_1 + red_2", "blue_1 + blue_2"]' in said
    assert "1st: 'c' & 'd' (as 'blue', score 10)\n  2nd: 'a' & 'b' (as 'red', score 4)" in said


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("neutral", ["TRUE", "0", "yes", ""], [True, False, True, None]),
        ("Neutral Site", ["Y", "N"], [True, False]),
        ("neutral", ["12", "3"], [None, None]),
    ],
)
def test_neutral(header, cells, expected):
    text = table(" / ".join([f"home,away,score,{header}", *(f"a,b,1-0,{one}" for one in cells)]))
    assert [game.neutral for game in read(text)] == expected


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("model_a,model_b,winner,length_a,length_b / a,b,a,120,80", ["length_a", "length_b"]),
        ("game,model,won,length / 1,a,1,120 / 1,b,0,80", "length"),
    ],
)
def test_a_stat_that_the_ratings_need_is_asked_for(text, columns):
    settings = {"adjust_for": ["stats.length"]}
    asked = advice(refusal(table(text), **settings))
    assert asked == {"fields": {"stats.length": columns}}
    games = read(table(text), **settings, **asked)
    assert seats(games, "stats") == [{"length": 120}, {"length": 80}]


def test_a_tag_that_the_ratings_need_is_asked_for():
    text = table("match,mode,player,place / 1,Fen,a,1 / 1,Fen,b,2 / 2,Golf,a,2 / 2,Golf,b,1")
    settings = {"ratings_by": ["tags.mode"]}
    games = read(text, **settings, **advice(refusal(text, **settings)))
    assert [game.tags for game in games] == [{"mode": "Fen"}, {"mode": "Golf"}]


def test_a_negative_weight_is_an_error():
    game = {"weight": -1, "seats": [{"player": "a", "place": 1}, {"player": "b", "place": 2}]}
    assert "line 1: weight: -1 is negative" in refusal(log(game))
    text = table("winner,loser,w / a,b,-0.5")
    assert "line 2: w: '-0.5' is negative" in refusal(text, fields={"weight": "w"})
