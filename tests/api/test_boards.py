"""A board as a frame, in a notebook, and as a planner."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas
import pytest

import placings
from placings import PlacingsError
from tests.arenas import PLAYERS, games, lines, run
from tests.team_games import hunts


def test_the_frame_has_the_rows_of_ratings_json():
    newcomer = {"seats": [{"player": "007", "place": 1}, {"player": "atlas", "place": 2}]}
    dated = [one | {"finished_at": "2026-01-02T03:00:00Z"} for one in [*games(60), newcomer]]
    board = placings.rate(dated, bootstrap=0)
    frame = board.to_frame()
    rows = json.loads(frame.to_json(orient="records", date_format="iso", date_unit="s"))
    assert rows == board.to_dict()["players"]
    assert frame["rank"].isna().sum() == 1
    assert (frame["rank"].dtype, frame["cost"].dtype) == ("Int64", "float64")
    assert placings.rate([]).to_frame().dtypes.equals(frame.dtypes)


def test_ratings_by_an_attribute_become_columns():
    mapped = [one | {"map": "delta" if n % 2 else "ridge"} for n, one in enumerate(games(60))]
    board = placings.rate(mapped, ratings_by=["map"], bootstrap=0)
    expected = [row.by["map"]["delta"].rating for row in board.players]
    assert board.to_frame()["by.map.delta.rating"].tolist() == expected


def test_a_frame_without_pandas(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(PlacingsError, match="pip install pandas"):
        placings.rate(games(5)).to_frame()


def test_imports_wait_until_they_are_needed():
    code = (
        "import sys, placings; assert 'numpy' not in sys.modules; "
        "placings.rate([['a', 'b']])._repr_html_(); assert 'pandas' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def shown(board):
    page = ElementTree.fromstring(board._repr_html_())
    head, *rows = [["".join(cell.itertext()) for cell in row] for row in page.iter("tr")] or [[]]
    return page, [dict(zip(head, row, strict=True)) for row in rows]


def test_a_notebook_shows_names_as_text():
    names = ["<script>alert(1)</script>", 'a&b"', r"$x$ \(y\)"]
    board = placings.rate([names] * 3)
    page, rows = shown(board)
    assert [(row["Player"], row["Rating"]) for row in rows] == [
        (name, f"{board.standing_of[name].rating:.1f}") for name in names
    ]
    assert page.find(".//script") is None
    assert not any("$x" in text or r"\(" in text for text in page.itertext())


def test_a_notebook_cuts_a_long_board_and_shows_an_empty_one():
    page, rows = shown(placings.rate([[f"p{n}" for n in range(45)]], bootstrap=0))
    assert [row["Player"] for row in rows] == [f"p{n}" for n in range(30)]
    assert "45 players, 1 rated game. These are the first 30" in "".join(page.itertext())
    assert "0 players" in "".join(shown(placings.rate([]))[0].itertext())


@pytest.mark.parametrize(
    ("played", "keywords", "options"),
    [
        (games(40), {}, ""),
        (games(40), {"n": np.int64(7), "seats": 4, "add": "new"}, "-n 7 --seats 4 --add new"),
        (games(40), {"without": {"atlas"}, "sides": [2, 2]}, "--without atlas --sides 2v2"),
        (
            games(40),
            {"only": pandas.Series(["dune", "ember"]), "add": ["new"], "sides": "1v2"},
            "--only dune --only ember --add new --sides 1v2",
        ),
        (hunts(30), {"n": 3}, "-n 3"),
        ([], {"seats": 2, "add": ["a", "b"]}, "--seats 2 --add a --add b"),
    ],
)
def test_next_gives_the_commands_tables(tmp_path, played, keywords, options):
    (tmp_path / "games.jsonl").write_text(lines(played))
    printed = json.loads(run(tmp_path, "next", "--json", *options.split()).stdout)["tables"]
    board = placings.rate(played)
    assert board.next(**keywords) == printed == board.next(**keywords)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"n": 0}, "n: expected a whole number from 1 to 1,000"),
        ({"seats": 2.5}, "seats: expected a whole number"),
        ({"seats": len(PLAYERS) + 1}, "with `add`"),
        ({"sides": [4]}, "as in 2v2"),
        ({"sides": "2v2", "seats": 5}, "makes 4 seats"),
        ({"only": []}, "only: expected some players"),
        ({"only": [], "add": ["new"], "seats": 2}, "1 player cannot fill"),
        ({"without": "atlass"}, "Did you mean 'atlas'"),
    ],
)
def test_next_explains_a_bad_argument(keywords, message):
    with pytest.raises(PlacingsError, match=message):
        placings.rate(games(20), bootstrap=0).next(**keywords)
