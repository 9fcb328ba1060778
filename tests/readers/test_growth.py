"""With its mapping saved, a file can grow: no row stops the build or changes an earlier game."""

import csv
import io
import json
from pathlib import Path

import pytest

import placings
from placings.games.ids import with_ids
from placings.readers import read_games
from placings.readers.file import changed
from placings.readers.saving import mapping_to_save
from placings.settings import Settings, with_overrides
from placings.support.report import Report
from tests.readers.files import read_or_advised, sides
from tests.readers.random_files import LAYOUTS, TABLES, Writer
from tests.readers.random_team_files import TEAM_LAYOUTS, TEAM_TABLES, TeamWriter

# A cross-table does not grow by rows: a new game changes a cell.
GROWING = [layout for layout in LAYOUTS + TEAM_LAYOUTS if layout != "cross_table"]


def saved_mapping(path, **hints):
    settings, readings = with_overrides(Settings(), hints), []
    read_games(path, settings, Path(), Report(), readings)
    return changed(settings, mapping_to_save(readings, settings))


def published(path, settings):
    """Each game by its id, with its result."""
    games = with_ids(read_games(path, settings, Path(), Report()))
    results = sides(games, settings.lower_is_better)
    return {game.id: (game, result) for game, result in zip(games, results, strict=True)}


def beginnings(path, settings):
    """The file's text up to the end of each game."""
    lines = path.read_text().splitlines(keepends=True)
    starts = sorted(set(read_games(path, settings, Path(), Report()).line.tolist()))
    return ["".join(lines[: start - 1]) for start in starts[1:]] + ["".join(lines)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("layout", GROWING)
def test_no_game_changes_an_earlier_one(tmp_path, layout, seed):
    writer = (TeamWriter if layout in TEAM_LAYOUTS else Writer)(f"grown {layout} {seed}")
    text = writer.written(layout, layout in TABLES + TEAM_TABLES, in_order=True)
    (path := tmp_path / "results").write_text(text)
    hints = read_or_advised(text, writer.told)[1]
    texts = beginnings(path, saved_mapping(path, **hints))
    path.write_text(texts[len(texts) // 2])  # so that half the games are new to the mapping
    settings, earlier = saved_mapping(path, **hints), {}
    assert not settings.guess
    for beginning in texts:
        path.write_text(beginning)
        now = published(path, settings)
        assert len(now) > len(earlier) and earlier == {id: now.get(id) for id in earlier}
        earlier = now


def rows(*lines):
    csv.writer(text := io.StringIO()).writerows(line.split(",") for line in lines)
    return text.getvalue()


def wolves(winner, **roles):
    players = [{"name": name, "role": role} for name, role in roles.items()]
    return json.dumps({"players": players, "winner": winner}) + "\n"


# The first games, the settings that they need, the rows that follow, and what those say.
LATER = {
    "a title played again": (
        rows("Date,Game,Player,Score", "2026-01-01,Fen,a,3", "2026-01-01,Fen,b,1"),
        {},
        rows(
            "2026-01-01,Fen,a,2", "2026-01-01,Fen,b,5", "2026-01-08,Fen,b,1", "2026-01-08,Fen,c,4"
        ),
        ["b > a", "c > b"],
    ),
    "the parts of a name meet": (
        rows("winner,loser", "gpt + search,elm", "elm,oak"),
        {},
        rows("gpt,search", "search,gpt", "search + gpt,oak"),
        ["gpt > search", "search > gpt", "search + gpt > oak"],
    ),
    "versions seldom differ": (
        rows("game,player,version,place", "1,a,2,1", "1,b,1,2"),
        {},
        rows(*(f"{n},{seat}" for n in range(2, 30) for seat in ("a,2,1", "b,2,2"))),
        ["a > b"] * 28,
    ),
    "a rematch": (
        rows("player,opponent,result", "a,b,W", "a,c,L"),
        {},
        rows("b,a,L"),
        ["a > b"],
    ),
    "the first seer": (
        wolves("wolves", a="wolf", b="villager", c="villager"),
        {
            "fields": {"team": "role"},
            "labels": {"team": {"wolf": "wolves", "villager": "village", "seer": "village"}},
        },
        wolves("village", a="wolf", b="seer", c="villager"),
        ["b & c > a"],
    ),
    "names that are usual headers": (
        rows("us,them,how", "ash,elm,ash"),
        {"fields": {"player": ["us", "them"], "winner": "how"}},
        rows("red,blue,red"),
        ["red > blue"],
    ),
}


@pytest.mark.parametrize(("first", "hints", "later", "results"), LATER.values(), ids=LATER)
def test_rows_that_would_change_a_guess(tmp_path, first, hints, later, results):
    (path := tmp_path / "results").write_text(first)
    settings = saved_mapping(path, **hints)
    before = list(published(path, settings).items())
    path.write_text(first + later)
    after = list(published(path, settings).items())
    assert after[: len(before)] == before
    assert [result for _, (_, result) in after[len(before) :]] == results


def test_only_the_wrong_row_stops_it_and_a_new_column_is_a_warning(tmp_path):
    (path := tmp_path / "results").write_text(rows("home,away,winner", "a,b,a"))
    settings = saved_mapping(path)
    path.write_text(rows("home,away,winner,forfeit", "a,b,a,", "b,c,c,yes"))
    read_games(path, settings, Path(), report := Report())
    assert len(report.warnings) == 1 and "'forfeit'" in report.warnings[0]
    path.write_text(rows("home,away,winner", "a,b,a", "b,c,z", "a,c,c"))
    with pytest.raises(placings.PlacingsError) as error:
        published(path, settings)
    assert [problem.line for problem in error.value.problems] == [3]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (("p1,pts1,p2,pts2", "a,5,b,3"), ("p1,pts1,p2,pts2,p3,pts3", "a,5,b,3,,", "a,5,b,3,c,9")),
        (("1st,2nd", "a,b"), ("1st,2nd,3rd", "a,b,", "a,b,c")),
    ],
)
def test_a_player_in_a_new_column_is_never_left_out(tmp_path, before, after):
    (path := tmp_path / "results").write_text(rows(*before))
    settings = saved_mapping(path)
    path.write_text(rows(*after))
    with pytest.raises(placings.PlacingsError) as error:
        published(path, settings)
    assert [problem.line for problem in error.value.problems] == [3]


def test_a_game_with_a_new_role_waits_for_its_side(tmp_path):
    first = wolves("wolf", a="wolf", b="villager", c="villager")
    (path := tmp_path / "results").write_text(first)
    settings = saved_mapping(path, fields={"team": "role"})
    path.write_text(first + wolves("villager", a="wolf", b="seer", c="villager"))
    games = read_games(path, settings, Path(), report := Report())
    assert [bool(game.void) for game in games] == [False, True]
    assert "line 2" in report.warnings[0] and "'seer'" in report.warnings[0]
