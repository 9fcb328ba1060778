"""Time order, time zones, and the games that the settings leave out, weigh or count."""

import json

import pytest
from click.testing import CliRunner

import placings
from placings.cli import main
from tests.folders import fill

LATE = "game,date,winner,loser\na,2026-01-01,ash,elm\nc,2026-01-03,ash,elm\nd,2026-01-04,ash,oak\n"
LATE += "b,2026-01-02,elm,ash\n"


@pytest.fixture
def build(tmp_path):
    """The board, once `verify` has accepted its site."""

    def run(text, **settings):
        fill(tmp_path, {"results.csv": text})
        built = placings.build(tmp_path, games=tmp_path / "results.csv", bootstrap=0, **settings)
        result = CliRunner().invoke(main, ["verify", str(tmp_path / "_site")])
        assert result.exit_code == 0, result.output
        return built.boards[0]

    return run


def page(folder, path=""):
    return (folder / "_site" / path / "index.html").read_text(encoding="utf-8")


def elo(board):
    return {player.player: player.elo for player in board.players}


def test_a_game_entered_late_takes_its_place_by_date(build, tmp_path):
    board = build(LATE)
    assert [game.id for game in board.games] == list("abcd")
    in_order = [["ash", "elm"], ["elm", "ash"], ["ash", "elm"], ["ash", "oak"]]
    assert elo(board) == elo(placings.rate(in_order, bootstrap=0))
    card = json.loads((tmp_path / "_site/api/players/ash.json").read_text())
    assert [result["game"] for result in card["recent"]] == list("dcba")
    assert "Latest games" in page(tmp_path)


def test_elo_may_keep_the_order_of_the_file(build, tmp_path):
    board = build(LATE, elo={"order": "file"})
    assert [game.id for game in board.games] == list("abcd")
    as_listed = [["ash", "elm"], ["ash", "elm"], ["ash", "oak"], ["elm", "ash"]]
    assert elo(board) == elo(placings.rate(as_listed, bootstrap=0))
    assert [game.id for game in placings.load(tmp_path / "_site/api/games.jsonl")] == list("acdb")


def test_an_undated_game_keeps_its_place_and_none_is_called_latest(build, tmp_path):
    assert [game.id for game in build(LATE + "e,,oak,elm\n").games] == list("abcde")
    for path in ("", "games", "players/ash"):
        assert "atest games" not in page(tmp_path, path)
        assert "newest" not in page(tmp_path, path).lower()


def test_a_time_zone_is_for_dates_since_and_pages(build, tmp_path):
    text = "game,date,winner,loser\na,2026-01-01 23:30,ash,elm\nb,2026-01-02T04:00Z,ash,elm\n"
    text += "c,2026-01-02 22:00,elm,ash\n"
    board = build(text, timezone="America/New_York", since="2026-01-02")
    assert [(game.id, f"{game.finished_at:%d %H:%M}", game.excluded) for game in board.games] == [
        ("b", "02 04:00", "before_since"),
        ("a", "02 04:30", "before_since"),
        ("c", "03 03:00", None),
    ]
    assert "· 2 Jan 2026" in page(tmp_path, "games/c")
    with pytest.raises(placings.PlacingsError, match="Expected a time zone"):
        placings.rate([], timezone="Mars/Olympus")


MODES = "mode,winner,loser\nranked,ash,elm\ncasual,elm,ash\nranked,P1,ash\ntest,elm,oak\n"


@pytest.mark.parametrize(
    ("settings", "rated"),
    [
        ({"where": {"tags.mode": "ranked"}}, [0, 2]),
        ({"where": {"mode": {"not": ["test", "Casual"]}}}, [0, 2]),
        ({"without": ["p1"]}, [0, 1, 3]),
        ({"without": ["P1"], "aliases": {"guest": ["P1"]}, "where": {"mode": "ranked"}}, [0]),
    ],
)
def test_games_that_are_left_out_are_published_and_counted(build, settings, rated):
    board = build(MODES, fields={"tags.mode": "mode"}, **settings)
    assert [n for n, game in enumerate(board.games) if not game.excluded] == rated
    assert board.document.excluded == {"filtered": 4 - len(rated)}


def test_where_cannot_select_on_a_column_that_is_not_read(build):
    for field in ("mode", "tags.mode"):
        with pytest.raises(placings.PlacingsError, match=r"fields: \{tags.mode: mode\}"):
            build(MODES, where={field: "ranked"})


def test_a_board_may_lack_the_tag_that_where_selects_on(build):
    games = "winner,loser,map,mode\nash,elm,isles,\nelm,oak,hills,test\noak,ash,hills,ranked\n"
    isles = [{"name": "Isles", "where": {"map": "isles"}}]
    board = build(
        games, fields={"tags.mode": "mode"}, where={"mode": {"not": "test"}}, boards=isles
    )
    assert board.document.run.games == 2


def ratings(board):
    return {player.player: player.rating for player in board.players}


def test_a_count_is_that_many_games_with_no_order_of_play(build, tmp_path):
    board = build("winner,loser,count\nash,elm,3\nelm,ash,1\nelm,oak,0\n")
    one_by_one = placings.rate([["ash", "elm"]] * 3 + [["elm", "ash"]], bootstrap=0)
    assert ratings(board) == ratings(one_by_one)
    assert {seat.elo_after for game in board.games for seat in game.seats} == {None}
    card = json.loads((tmp_path / "_site/api/players/ash.json").read_text())
    assert (card["recent"], card["history"]) == ([], [])
    assert card["standing"]["elo"] is None
    assert ">Form<" not in page(tmp_path) + page(tmp_path, "players/ash")
    with pytest.raises(placings.PlacingsError, match="Elo cannot rank"):
        placings.rate(tmp_path / "results.csv", rating="elo")


@pytest.mark.parametrize(
    ("count", "message"), [("1.5", "not a number of games"), ("-1", "negative"), ("1e9", "limit")]
)
def test_a_bad_count(build, count, message):
    with pytest.raises(placings.PlacingsError, match=message):
        build(f"winner,loser,count\nash,elm,{count}\n")


def test_a_weight_multiplies_a_games_evidence(build):
    board = build("winner,loser,w\nash,elm,3\nelm,ash,1\n", fields={"weight": "w"}, prior=0)
    assert ratings(board)["ash"] - ratings(board)["elm"] == pytest.approx(190.8, abs=0.2)  # 3 to 1
