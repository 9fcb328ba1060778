"""A side's own result decides, and sides are neither made up nor cut apart."""

import pytest

from tests.readers.files import advice, read, read_or_advised, refusal, sides
from tests.readers.test_teams import log, table

pytestmark = pytest.mark.filterwarnings("ignore")

# The players of red, then of blue, and their goals. The losers score more for themselves.
GAMES = [("abcd", 3, 1), ("acbd", 0, 2), ("adbc", 2, 1), ("bcad", 1, 4)]
EXPECTED = ["a & b > c & d", "b & d > a & c", "a & d > b & c", "a & d > b & c"]
SIDES = ("red", "blue")


def winner(goals):
    return SIDES[goals[1] > goals[0]]


def players(names, goals, name="name"):
    own = [9, 8, 2, 1] if goals[1] > goals[0] else [1, 2, 8, 9]
    return [{name: names[n], "team": SIDES[n // 2], "score": own[n]} for n in range(4)]


def verdicts(goals):
    return [(side, side == winner(goals)) for side in SIDES]


@pytest.mark.parametrize("settings", [{}, {"teams": True}])
@pytest.mark.parametrize(("seats", "name"), [("seats", "player"), ("players", "name")])
@pytest.mark.parametrize(
    "stated",
    [
        lambda goals: {"winning_team": winner(goals)},
        lambda goals: {"result": {"winner": winner(goals), "turns": 9}},
        lambda goals: {"team_scores": dict(zip(SIDES, goals, strict=True))},
        lambda goals: {"red_score": goals[0], "blue_score": goals[1]},
        lambda goals: {"red_win": goals[0] > goals[1]},
        lambda goals: {"teams": [{"id": side, "win": won} for side, won in verdicts(goals)]},
        lambda goals: {"teams": {side: {"rank": 2 - won} for side, won in verdicts(goals)}},
    ],
)
def test_a_sides_result_outranks_the_sum_of_its_scores(stated, seats, name, settings):
    text = log(*({seats: players(names, goals, name)} | stated(goals) for names, *goals in GAMES))
    asked = advice(refusal(text, **settings))
    assert sides(read(text, **settings | asked)) == EXPECTED


def rows(header, cells):
    lines = (
        f"{game},{seat['name']},{seat['team']},{cells(seat, goals)}"
        for game, (names, *goals) in enumerate(GAMES)
        for seat in players(names, goals)
    )
    return table(" / ".join([f"game,player,team,{header}", *lines]))


def test_naming_the_seats_scores_does_not_hide_the_sides():
    text = rows("score,team_score", lambda s, g: f"{s['score']},{g[SIDES.index(s['team'])]}")
    settings = {"teams": True, "fields": {"score": "score"}}
    assert advice(refusal(text, **settings)) == {"fields": {"score": "team_score"}}
    assert sides(read(text, **settings, ignore=["team_score"]))[0] == "c & d > a & b"


def test_a_sides_score_that_is_the_sum_is_no_question():
    text = rows("score,team_score", lambda s, g: f"{s['score']},{3 if s['score'] < 3 else 17}")
    assert sides(read(text, teams=True))[0] == "c & d > a & b"


def test_places_of_their_own_beside_the_sides_are_a_question():
    place = {1: 1, 2: 2, 8: 3, 9: 4}
    text = rows("rank,team_rank", lambda s, g: f"{place[s['score']]},{1 + (s['score'] > 2)}")
    games, settings = read_or_advised(text)
    assert settings and sides(games) == EXPECTED
    assert sides(read(text, teams=False))[0] == "a > b > c > d"


def test_a_result_that_no_setting_reads_stops_with_no_suggestion():
    text = log(*({"players": players(names, g), "team_scores": g} for names, *g in GAMES))
    assert "team_scores: is not read" in (message := refusal(text, teams=True))
    assert advice(message) is None


@pytest.mark.parametrize(
    "text",
    [
        table("winner,loser1,loser2 / a,b,c / b,a,c"),
        table('winner,losers / a,"b, c" / b,"a, c"'),
        log({"winner": "a", "losers": ["b", "c"]}, {"winner": "b", "losers": ["a", "c"]}),
        log({"winners": ["a"], "losers": ["b", "c"]}, {"winners": ["b"], "losers": ["a", "c"]}),
    ],
)
def test_those_who_lose_to_a_lone_winner_tie(text):
    assert sides(read(text)) == sides(read(text, teams=False)) == ["a > b = c", "b > a = c"]
    assert sides(read(text, teams=True)) == ["a > b & c", "b > a & c"]


def test_a_rare_shared_win_is_a_question():
    alone = ({"winners": [one], "losers": sorted({*"abc"} - {one})} for one in "abcab")
    games, settings = read_or_advised(log({"winners": ["a", "b"], "losers": ["c"]}, *alone))
    assert (settings, sides(games)[:2]) == ({"teams": False}, ["a = b > c", "a > b = c"])


@pytest.mark.parametrize("column", ["role", "faction"])
def test_roles_that_always_share_a_result_are_one_side(column):
    roles = {"villager": "v", "seer": "v", "wolf": "w", "jester": "j"}
    cast = ["villager", "villager", "seer", "wolf", "wolf", "jester"]
    lines = (
        f"{game},{name},{role},{'W' if roles[role] == camp else 'L'}"
        for game, camp in enumerate("vwwjw")
        for name, role in zip(("abcdef" * 2)[game:], cast, strict=False)
    )
    text = table(" / ".join([f"game,player,{column},result", *lines]))
    for games in (read_or_advised(text)[0], read(text, teams=True)):
        assert sides(games)[:2] == ["a & b & c > d & e = f", "e & f > a = b & c & d"]


def codenames(names):
    pairs = zip(SIDES, (names[:2], names[2:]), strict=True)
    return {side: {"spymaster": a, "operatives": [b]} for side, (a, b) in pairs}


def scored(names, goals):
    return {"goals": goals, "players": [{"name": name, "score": 9 - goals} for name in names]}


@pytest.mark.parametrize(
    "game",
    [
        lambda n, g: {"teams": codenames(n), "winner": winner(g)},
        lambda n, g: (
            {f"{side}_team": one for side, one in codenames(n).items()} | {"winner": winner(g)}
        ),
        lambda n, g: {
            "teams": [
                {"name": side, "players": players(n, g)[2 * k : 2 * k + 2]}
                for k, side in enumerate(SIDES)
            ],
            "team_scores": dict(zip(SIDES, g, strict=True)),
        },
        lambda n, g: {
            "teams": [
                {"team_score": g[k], "players": players(n, g)[2 * k : 2 * k + 2]} for k in (0, 1)
            ]
        },
        lambda n, g: {"players": [*n], "teams": [[0, 1], [2, 3]], "winner": int(g[1] > g[0])},
        lambda n, g: {"players": [*n], "teams": [[*n[:2]], [*n[2:]]], "winner": int(g[1] > g[0])},
    ],
)
def test_sides_in_objects_and_lists(game):
    assert sides(read(log(*(game(names, goals) for names, *goals in GAMES)))) == EXPECTED


def test_sides_under_keys_of_their_own_are_told():
    text = log(*({"blue": scored(n[:2], a), "orange": scored(n[2:], b)} for n, a, b in GAMES))
    fields = {"player": "{team}.players.{n}.name", "score": "{team}.goals"}
    assert advice(refusal(text)) is None
    assert sides(read(text, guess=False, fields=fields)) == EXPECTED


def test_results_under_keys_that_no_side_has_are_refused():
    text = log({"teams": [["a", "b"], ["c", "d"]], "goals": {"red": 2, "blue": 1}})
    fields = {"player": "teams.{team}.{n}", "score": "goals.{team}"}
    assert "line 1: goals: 'red', 'blue'" in refusal(text, guess=False, fields=fields)


def test_no_suggestion_leaves_out_players():
    def captained(names):
        return {"captain": names[0], "crew": [names[1]]}

    for game in (
        lambda n, g: {
            "teams": {"red": captained(n), "blue": captained(n[2:])},
            "winner": winner(g),
        },
        lambda n, g: {
            f"{side}_team": {"spymaster": {"model": a}, "operatives": [{"model": b}]}
            for side, (a, b) in zip(SIDES, (n[:2], n[2:]), strict=True)
        },
        lambda n, g: {"us": scored(n[:2], g[0]), "them": scored(n[2:], g[1])},
    ):
        text = log(*(game(names, goals) for names, *goals in GAMES))
        asked = advice(refusal(text))
        assert asked is None or sides(read(text, **asked)) == EXPECTED


@pytest.mark.parametrize("cell", ["['{}' '{}']", "('{}', '{}')", "{{{},{}}}", "[{}, {}]"])
def test_lists_as_other_programs_write_them(cell):
    lines = (f'"{cell.format(*n[:2])}","{cell.format(*n[2:])}",{a},{b}' for n, a, b in GAMES)
    assert sides(read(table(" / ".join(["team1,team2,score1,score2", *lines])))) == EXPECTED


def test_the_scores_must_not_contradict_the_mark_that_is_taken_for_the_side():
    lines = [",".join(map(str, [*names, *goals])) for names, *goals in GAMES]
    lettered = table(" / ".join(["player1a,player2a,player1b,player2b,score_a,score_b", *lines]))
    assert "names the players" in refusal(lettered, fields={"score": ["score_a", "score_b"]})
    fields = {"player": ["player1a + player2a", "player1b + player2b"]}
    assert sides(read(lettered, fields=fields)) == EXPECTED
    header = "player1a,player1b,player2a,player2b,score1,score2"
    assert sides(read(table(" / ".join([header, *lines])))) == EXPECTED
