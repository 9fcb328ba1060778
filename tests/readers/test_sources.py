"""Folders, globs, workbooks, standard input and several sources at once."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas
import pytest

import placings
from placings.readers import local_files
from tests.folders import fill
from tests.readers.files import CASES, orders


def game(first, day):
    return json.dumps({"date": day, "ranking": [first, "z"]}, indent=1)


def test_a_folder_goes_by_date_then_path(tmp_path):
    files = {
        "1.json": game("c", "2026-01-03"),
        "2.json": game("d", "2026-01-03"),
        "deep/3.json": game("a", "2026-01-01"),
        "4.csv": "date,winner,loser\n2026-01-02,b,z\n",
    }
    others = [".git/x.json", "out/.placings-site.json", "out/api/games.json", "README.md"]
    fill(tmp_path, files | dict.fromkeys(others, "?"))
    assert [one.seats[0].player for one in placings.load(tmp_path)] == list("abcd")
    assert [one.seats[0].player for one in placings.load(tmp_path / "**/*.json")] == list("acd")
    assert local_files([".", "-", "https://example.org/g"], tmp_path) == sorted(
        tmp_path / f for f in files
    )


def test_an_error_names_the_one_game_file(tmp_path):
    fill(tmp_path, {"a.json": game("a", None), "b.json": game(None, None)})
    with pytest.raises(placings.PlacingsError, match=r"b\.json: .*no player"):
        placings.load(tmp_path)


def test_several_sources_with_one_mapping(tmp_path):
    own = '{"seats": [{"player": "c", "score": 2}, {"player": "a", "score": 1}]}'
    fill(tmp_path, {"theirs.csv": "game,who,got\n1,a,1\n1,b,2\n", "ours.jsonl": own})
    sources = [tmp_path / "theirs.csv", tmp_path / "ours.jsonl", tmp_path / "*.jsonl"]
    games = placings.load(sources, fields={"player": "who", "score": "got"})
    assert orders(games) == ["b > a", "c > a"]


def test_missing_files(tmp_path):
    fill(tmp_path, {"results.csv": ""})
    with pytest.raises(placings.PlacingsError, match=r"no such file\n.*results\.csv"):
        placings.load(tmp_path / "result.csv")
    with pytest.raises(placings.PlacingsError, match="no file matches"):
        placings.load(tmp_path / "*.jsonl")


def test_sheets(tmp_path):
    book, file = openpyxl.Workbook(), tmp_path / "league.xlsx"
    book.active.append(["Notes"])
    for title, row in {"Spring": ["a", "b"], "Season 2": ["b", "a"]}.items():
        sheet = book.create_sheet(title)
        sheet.append(["winner", "loser"])
        sheet.append(row)
    book.save(file)
    with pytest.raises(placings.PlacingsError, match="'Spring', 'Season 2' could each"):
        placings.load(file)
    assert orders([f"{file}#Season 2", f"{file}#Spring"]) == ["b > a", "a > b"]
    book["Spring"]["XFD1048576"] = "stray"
    book.save(file)
    with pytest.raises(placings.PlacingsError, match="past the limit of 50,000,000 cells"):
        placings.load(file)


def test_python_objects():
    assert orders(np.array([[2, 0, 1]])) == ["2 > 0 > 1"]
    assert orders(order for order in [("a", "b"), ("b", "a")]) == ["a > b", "b > a"]
    seats = [
        {"player": np.str_("a"), "score": np.float32(1)},
        {"player": "b", "score": np.int64(2)},
    ]
    assert orders([["a", "b"], {"seats": seats}]) == ["a > b", "b > a"]
    rows = {
        "game": 1,
        "player": ["a", "b"],
        "place": [np.nan, 1],
        "date": pandas.Timestamp(2026, 3, 1),
    }
    games = placings.load(pandas.DataFrame(rows).set_index("game"))
    assert (orders(games), games[0].finished_at.month) == (["b > a"], 3)


def test_standard_input_and_what_it_imports():
    heavy = {"requests", "dateutil", "python_calamine", "polars", "pandas"}
    code = f"import placings, sys; print(len(placings.load('-')), {heavy} & set(sys.modules))"
    data = Path(CASES / "excel-europe.csv").read_bytes()
    done = subprocess.run([sys.executable, "-c", code], input=data, capture_output=True, check=True)
    assert done.stdout.split() == [b"3", b"set()"]


@pytest.mark.parametrize(("date", "expected"), [("2026-03-01", "abcd"), ("", "cdab")])
def test_listed_sources_go_by_date_when_all_have_one(tmp_path, date, expected):
    for name, day in (("cd", date), ("ab", "2026-02-01")):
        rows = "".join(f"{game},{day},ash,elm\n" for game in name)
        (tmp_path / f"{name}.csv").write_text(f"game,date,winner,loser\n{rows}")
    board = placings.rate([tmp_path / "cd.csv", tmp_path / "ab.csv"], bootstrap=0)
    assert "".join(game.id for game in board.games) == expected


def test_a_folder_whose_files_cannot_be_read_is_an_error_and_an_empty_one_is_not(tmp_path):
    assert len(placings.load(fill(tmp_path, {"README.md": "Add games here", ".gitkeep": ""}))) == 0
    with pytest.raises(placings.PlacingsError, match=r"week-1\.md"):
        placings.load(fill(tmp_path, {"week-1.md": "ash beat elm"}))


def test_notes_that_say_the_same_of_many_files_are_summed_up(tmp_path, caplog):
    for number in range(1, 41):
        chat = '{"type": "chat"}\n' * number
        result = f'{{"type": "verdict", "id": {number}, "ranks": {{"ash": 1, "elm": 2}}}}\n'
        fill(tmp_path, {f"run-{number}.jsonl": chat + result})
    with caplog.at_level("INFO"):
        assert len(placings.load(tmp_path, rows={"type": "verdict"})) == 40
    assert len(caplog.messages) <= 2 and "39 more files" in caplog.text


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("windows-1250", ["Łucja", "Bořek"]),
        ("Shift_JIS", ["太郎", "花子"]),
        ("koi8-r", ["Яна", "Лев"]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_encoding_reads_a_file_that_is_not_unicode_and_leaves_one_that_is(
    tmp_path, encoding, names
):
    for codec in (encoding, "utf-8", "utf-16"):
        (file := tmp_path / "games.csv").write_text(f"winner,loser\n{','.join(names)}\n", codec)
        (game,) = placings.load(file, encoding=encoding)
        assert [seat.player for seat in game.seats] == names


def test_without_it_a_warning_shows_the_names_as_read(tmp_path):
    (file := tmp_path / "games.csv").write_text("winner,loser\nŁucja,ash\n", "cp1250")
    with pytest.warns(UserWarning, match="'£ucja'.*`encoding"):
        placings.load(file)
    with pytest.raises(placings.PlacingsError, match="encoding"):
        placings.load(file, encoding="klingon")
