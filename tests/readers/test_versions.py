import json

import pytest

import placings
from placings.support.report import Report
from tests.arenas import lines
from tests.folders import fill
from tests.readers.files import advice, read, refusal, sides
from tests.version_games import PATTERN, game, told


def results(content, **settings):
    return told(placings.rate(read(content, **settings), bootstrap=0).games)


def versions(content, **settings):
    return [seat.version for one in read(content, **settings) for seat in one.seats]


ITS_OWN = {
    "own": lines([game("g", "bot@1.10", "bot@1.1")]),
    "nested": '{"version": 7, "players": [{"name": "bot", "checkpoint": "1.10", "rank": 1},'
    ' {"name": "bot", "checkpoint": "1.1", "rank": 2}]}',
    "lists": '{"players": ["bot", "bot"], "versions": ["1.1", "1.10"], "scores": [0, 3]}',
    "pairs": "model_a,model_b,version_a,version_b,winner\nbot,bot,1.1,1.10,model_b",
    "colours": "white,black,white_build,black_build,result\nbot,bot,1.10,1.1,1-0",
    "objects": '{"white": {"name": "bot", "version": "1.10"},'
    ' "black": {"name": "bot", "version": "1.1"}, "result": "1-0"}',
    "places": "winner,loser,winner_version,loser_version\nbot,bot,1.10,1.1",
    "opponent": "player,version,opponent,opponent_version,result\nbot,1.1,bot,1.10,L",
    "mirrored": "player,version,opponent,opponent_version,result\n"
    "bot,1.1,bot,1.10,L\nbot,1.10,bot,1.1,W",
    "rows": "game,player,version,place\n1,bot,1.10,1\n1,bot,1.1,2",
    "rows with a patch": "game,player,version,model_version,place\n1,bot,9,1.10,1\n1,bot,9,1.1,2",
    "a vague winner": "game,player,version,score,winner\n1,bot,1.1,0,bot\n1,bot,1.10,5,bot",
}


@pytest.mark.parametrize("layout", ITS_OWN)
def test_a_seat_s_version_is_read_as_written(layout):
    report = Report()
    board = placings.rate(read(ITS_OWN[layout], report), bootstrap=0)
    assert told(board.games) == ["bot@1.10 > bot@1.1"]
    assert [seat.place for seat in board.games[0].seats] in ([1, 2], [2, 1])
    assert not report.warnings


THE_GAME_S = {
    "own": lines([game("g", "ash", "elm", version="3")]),
    "rows": "game,player,version,place\n1,ash,3,1\n1,elm,3,2\n2,ash,4,1\n2,elm,4,2",
    "first rows": "game,player,version,place\n1,ash,3,1\n1,elm,,2\n2,ash,4,1\n2,elm,,2",
    "pairs": "white,black,version,result\nash,elm,3,1-0",
    "one column": "white,black,white_version,result\nash,elm,3,1-0",
    "a dotted number": '{"players": ["ash", "elm"], "version": [1, 4], "scores": [3, 0]}',
    "components": '{"players": ["ash", "elm"], "versions": {"rules": 1}, "scores": [3, 0]}',
    "a loadout": "game,player,build,place\n1,ash,tank,1\n1,elm,rush,2",
    "no label": '{"seats": [{"player": "ash", "place": 1, "version": {"major": 1}},'
    ' {"player": "elm", "place": 2}]}',
}


@pytest.mark.parametrize("layout", THE_GAME_S)
def test_any_other_is_left_unread(layout):
    report = Report()
    assert {seat.version for one in read(THE_GAME_S[layout], report) for seat in one.seats} == {
        None
    }
    assert "Not read" in " ".join(report.notes)


def test_games_of_two_patches_under_one_id_are_still_asked_about():
    rows = "game,player,version,place\n1,ash,3,1\n1,elm,3,2\n1,elm,4,1\n1,ash,4,2"
    assert results(rows, **advice(refusal(rows))) == ["ash > elm", "elm > ash"]


def test_the_settings_decide():
    assert versions(THE_GAME_S["rows"], fields={"version": "version"}) == ["3", "3", "4", "4"]
    assert versions(THE_GAME_S["a loadout"], fields={"version": "build"}) == ["tank", "rush"]
    for layout in ("own", "rows"):
        assert versions(ITS_OWN[layout], ignore=["version"]) == [None, None]
        assert versions(ITS_OWN[layout], fields={"version": None}) == [None, None]


def test_zeros_stay():
    rows = "game,player,version,place\n1,a,0613,1\n1,b,1.0,2\n1,c,1,3\n1,d,N/A,4"
    assert versions(rows) == ["0613", "1.0", "1", None]


def test_a_spreadsheet_keeps_text_as_it_is(tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    book.active.append(["game", "player", "version", "place"])
    for place, version in enumerate(["0613", "1.10", 200, 1.5], 1):
        book.active.append([1, "bot", version, place])
    book.save(tmp_path / "games.xlsx")
    assert versions((tmp_path / "games.xlsx").read_bytes()) == ["0613", "1.10", "200", "1.5"]


def test_tied_versions_are_no_repeated_rows():
    assert versions("game,player,version,score\n1,bot,1,5\n1,bot,2,5") == ["1", "2"]


def test_the_players_of_a_team_have_their_own():
    def side(rank, *builds):
        return {"rank": rank, "players": [{"name": n, "version": v} for n, v in builds]}

    row = {"teams": [side(1, "a2", "b1"), side(2, "a1", "b1")]}
    assert versions(json.dumps(row)) == ["2", "1", "1", "1"]


def test_a_pattern_tells_versions_apart_in_the_winner():
    rows = "p1,p2,winner\nbot-v1,bot-v02,bot-v02\nbot-v1,bot-v02,bot-v1\nbase,bot-v1,bot"
    expected = ["bot@02 > bot@1", "bot@1 > bot@02", "bot@1 > base"]
    assert results(rows, player_pattern=PATTERN) == expected
    seated = "p1,p2,winner\nS1_v1-bot,S2_v2-bot,v2-bot"
    assert results(seated, player_pattern=r"(?:S\d_)?v(?P<version>\d)-(.+)") == ["bot@2 > bot@1"]


def test_a_winner_that_could_be_either_version_is_refused():
    message = "could be any of its versions"
    assert message in refusal("p1,p2,winner\nbot-v1,bot-v2,bot", player_pattern=PATTERN)
    assert message in refusal("p1,p2,version1,version2,winner\nbot,bot,1,2,bot")


def test_a_pattern_applies_to_each_of_joined_names():
    rows = "team1,team2,winner\na-v1 & b-v2,a-v2 & c,a-v2 & c\na-v1 & c,a-v2 & b-v2,a-v1 & c"
    games = read(rows, player_pattern=PATTERN, teams=True)
    assert sides(games) == ["a & c > a & b"] * 2
    assert [seat.version for seat in games[0].seats] == ["1", "2", "2", None]


def test_a_second_group_must_be_the_version():
    assert "named `version`" in refusal("winner,loser\na,b", player_pattern="(.)(.)")


def test_files_that_differ_only_in_versions_are_no_copies(tmp_path):
    def run_of(bot):
        return lines([game(None, bot, "a"), game(None, "a", bot), game(None, bot, "b")])

    fill(tmp_path, {"1.jsonl": run_of("bot@1"), "2.jsonl": run_of("bot@2")})
    assert [own.games for own in placings.rate(tmp_path).versions["bot"]] == [3, 3]
    for copy in ("bot@1", "bot"):
        fill(tmp_path, {"2.jsonl": run_of(copy)})
        with pytest.raises(placings.PlacingsError, match="holds the same 3 games"):
            placings.rate(tmp_path)


def test_one_id_with_other_versions_is_another_game():
    assert "also a different game" in refusal(lines([game("g", f"bot@{n}", "a") for n in (1, 2)]))
