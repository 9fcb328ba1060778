import json

import pytest
from click.testing import CliRunner

import placings
from placings.cli import main
from tests.rating.strategies import orders


@pytest.fixture
def build(tmp_path):
    details = [
        {"finished_at": "2026-08-31T23:59:59Z", "map": "Pangaea"},
        {"finished_at": "2026-09-01T00:00:00Z", "map": "islands", "tags": {"ranked": True}},
        {"finished_at": "2026-09-30T12:00:00Z", "map": "pangaea", "tags": {"ranked": False}},
        {"finished_at": "2026-10-01T00:00:00Z"},
    ]
    results = orders("a b", "b c", "c b a", "a c")
    games = [r | d | {"id": n} for n, r, d in zip("wxyz", results, details, strict=True)]
    (tmp_path / "games.jsonl").write_text("\n".join(map(json.dumps, games)))
    return lambda **settings: placings.build(tmp_path, bootstrap=0, **settings).boards


@pytest.mark.parametrize(
    ("board", "ids"),
    [
        ({"since": "2026-09-01", "until": "2026-10-01"}, "xy"),
        ({"where": {"map": "pangaea"}}, "wy"),
        ({"where": {"map": ["islands", "pangaea"], "seats": 2}}, "wx"),
        ({"where": {"ranked": "true"}}, "x"),
        ({"where": {"ranked": "yes", "seats": "2.0"}}, "x"),
        ({"where": {"tags.league": "new"}}, ""),
    ],
)
def test_a_board_holds_only_its_own_games(build, board, ids):
    main, own = build(boards=[{"name": "Own", **board}])
    assert ("".join(game.id for game in own.games), len(main.games)) == (ids, 4)


def test_a_season_may_predate_the_main_board_and_lack_the_anchor(build):
    seasons = [{"name": "Old", "since": "2026-01-01", "until": "2026-09-02"}]
    main, old, islands = build(
        anchor="a",
        since="2026-09-01",
        boards=[*seasons, {"name": "I", "where": {"map": "islands"}}],
    )
    assert (main.document.run.games, old.document.run.games) == (3, 2)
    assert [b.document.run.settings.anchor for b in (main, old, islands)] == ["a", "a", None]


@pytest.mark.parametrize(
    ("boards", "said"),
    [
        ([{"name": "A", "where": {"mpa": "x"}}], "'mpa' is neither a game field nor a tag"),
        ([{"name": "Cup"}, {"name": "CUP"}], "two boards are named"),
        ([{"name": "A", "since": "2026-02-01", "until": "2026-01-01"}], "after `since`"),
    ],
)
def test_a_mistaken_board_is_refused(build, boards, said):
    with pytest.raises(placings.PlacingsError, match=said):
        build(boards=boards)


def test_a_value_that_no_game_has_is_a_warning(build):
    with pytest.warns(UserWarning, match="no game's map is 'pangea'; there is 'Pangaea'"):
        build(boards=[{"name": "A", "where": {"map": "pangea"}}])


def test_where_on_a_tag_that_no_game_has_stops_before_it_leaves_out_every_game(build):
    with pytest.raises(placings.PlacingsError, match=r"(?s)the tag 'rnaked', so none.*'ranked'"):
        build(where={"tags.rnaked": "true"})
    assert build(where={"tags.test": {"not": "true"}})[0].document.run.games == 4


def test_a_board_whose_games_all_lack_the_tag_of_where_builds_and_verifies(build, tmp_path):
    boards = build(where={"tags.ranked": "true"}, boards=[{"name": "Old", "until": "2026-09-01"}])
    assert [board.document.run.games for board in boards] == [1, 0]
    assert CliRunner().invoke(main, ["verify", str(tmp_path / "_site")]).exit_code == 0


def test_an_error_names_its_board(build):
    with pytest.raises(placings.PlacingsError, match=r"no finite rating .*Board 'Isles'"):
        build(prior=0, boards=[{"name": "Isles", "where": {"map": "islands"}}])
