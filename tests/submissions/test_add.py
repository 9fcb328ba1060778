"""`placings add`."""

import pytest

import placings
from tests.arenas import commit_all, games, lines, run, shell
from tests.folders import contents, fill


@pytest.fixture
def ladder(tmp_path):
    run(tmp_path, "init", "--ladder")
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "places", "scores"),
    [
        ("ash elm oak", [1, 2, 3], [None] * 3),
        ("ash elm --scores 10-6", [1, 2], [10, 6]),
        ("ash elm oak --scores 3,-1.5,-1.5", [1, 2, 2], [3, -1.5, -1.5]),
        ("ash elm --scores 5-5 --places 1,2", [1, 2], [5, 5]),
        ("ash elm oak --places 1,1,3", [1, 1, 3], [None] * 3),
        ("ash elm --draw", [1, 1], [None] * 2),
        ("ash elm oak yew --sides 2v2 --scores 21:15", [1, 1, 2, 2], [21, 21, 15, 15]),
    ],
)
def test_a_result_is_saved_as_it_was_given(ladder, arguments, places, scores):
    assert run(ladder, "add", *arguments.split(), "--date", "2026-10-01").exit_code == 0
    (game,) = placings.build(ladder).boards[0].games
    assert [seat.player for seat in game.seats] == arguments.split()[: len(places)]
    assert [seat.place for seat in game.seats] == places
    assert [seat.score for seat in game.seats] == scores
    assert len({seat.team for seat in game.seats}) == (2 if "--sides" in arguments else 1)
    assert str(game.finished_at.date()) == "2026-10-01"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("ash", "two"),
        ("ash ASH", "twice"),
        ("ash elm --scores eleven,3", "eleven"),
        ("ash elm --scores 6-10", "scores"),
        ("ash elm --scores 6-4,6-3", "4 numbers"),
        ("ash elm --scores 6-4 --draw", "scores"),
        ("ash elm --date 2999-01-01", "future"),
        ("ash elm --date soon", "soon"),
        ("ash elm --date 2020-01-01", "not be rated"),
        ("ash elmm", "'elm'"),
        ("ash me@example.org", "e-mail"),
        ("ash elm --sides 2v2", "--sides"),
    ],
)
def test_a_bad_result_changes_nothing(ladder, arguments, named):
    with (ladder / "placings.yml").open("a") as settings:
        settings.write("roster: [ash, elm, me@example.org]\nsince: 2026-01-01\n")
    before = contents(ladder)
    result = run(ladder, "add", *arguments.split())
    assert result.exit_code != 0
    assert named in result.stderr
    assert contents(ladder) == before


def test_two_branches_that_each_add_a_game_merge(ladder):
    start = commit_all(ladder)
    run(ladder, "add", "ash", "elm")
    first = commit_all(ladder)
    shell(ladder, "git", "checkout", "-q", start)
    run(ladder, "add", "ash", "elm")
    commit_all(ladder)
    shell(ladder, "git", "-c", "user.name=a", "-c", "user.email=a@example.org", "merge", first)
    assert len(placings.load(ladder / "games")) == 2


@pytest.mark.parametrize("earlier", [0, 3])
def test_a_games_file_gains_a_line(tmp_path, earlier):
    if earlier:
        fill(tmp_path, {"games.jsonl": lines(games(earlier))})
    assert run(tmp_path, "add", "atlas", "brook").exit_code == 0
    assert len(placings.load(tmp_path / "games.jsonl")) == earlier + 1


def test_a_sheet_needs_a_folder_beside_it(tmp_path):
    settings = "games: [r.csv]\nguess: false\nfields: {order: [W, L]}\nlower_is_better: true"
    fill(tmp_path, {"r.csv": "W,L\nash,elm\n", "placings.yml": settings})
    assert "folder" in run(tmp_path, "add", "elm", "ash").stderr
    fill(tmp_path, {"placings.yml": settings.replace("r.csv", "r.csv, new"), "new/README.md": ""})
    assert run(tmp_path, "add", "elm", "ash", "--scores", "71,74").exit_code == 0
    assert [row.wins for row in placings.build(tmp_path).boards[0].players] == [1, 1]


def test_a_look_alike_and_a_double_report_are_pointed_out(ladder):
    run(ladder, "add", "alice", "bob")
    assert "double report" in run(ladder, "add", "Alice", "bob", "--scores", "3-1").stderr
    note = run(ladder, "add", "bob", "alcie").stderr.splitlines()[0]
    assert "'alcie'" in note
    assert "'alice'" in note.lower()
