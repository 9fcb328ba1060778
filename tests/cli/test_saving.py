"""`check --write` and `init` save the whole mapping, and in a terminal they ask for it."""

import json
import os
import subprocess

import pytest
import yaml

import placings
from tests.arenas import PLACINGS, refused, run
from tests.folders import fill
from tests.platforms import posix
from tests.readers.files import checked, sides

pytestmark = pytest.mark.filterwarnings("ignore")
FORM = """Timestamp,Which game?,Who came 1st?,Who came 2nd?,Who came 3rd?
1/15/2026 20:01:02,Fen,ash,elm,oak
1/16/2026 21:01:02,Fen,elm,ash,
"""
CLUB = """Date,Game,Player 1,Player 2,Score
2026-01-01,Table tennis,ash,elm,10-6
,Darts,elm,oak,2-3
"""


def settings(folder):
    return yaml.safe_load((folder / "placings.yml").read_text())


def published(folder):
    assert run(folder, "build").exit_code == 0
    return list(map(json.loads, (folder / "_site/api/games.jsonl").read_text().splitlines()))


def results(folder, source="r.csv"):
    saved = settings(folder)
    mapping = {key: saved[key] for key in saved.keys() - {"games", "title", "drift"}}
    return sides(placings.load(folder / source, **mapping), saved.get("lower_is_better", False))


def in_a_terminal(folder, arguments, answers):
    keyboard, terminal = os.openpty()
    os.write(keyboard, "".join(f"{answer}\n" for answer in answers.split("/")).encode())
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    try:
        return subprocess.run([*PLACINGS, *arguments], cwd=folder, timeout=20, **streams).returncode
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_a_file_that_needs_no_question_is_saved_too_and_the_build_says_so_until_then(tmp_path):
    fill(tmp_path, {"r.csv": CLUB, "placings.yml": "games: r.csv\n"})
    assert "check --write" in run(tmp_path, "build").stderr
    before = published(tmp_path)
    assert run(tmp_path, "check", "--write").exit_code == 0
    assert settings(tmp_path)["guess"] is False
    assert "check --write" not in run(tmp_path, "build").stderr
    assert published(tmp_path) == before


def test_our_own_format_has_nothing_to_save(tmp_path):
    game = {"seats": [{"player": "ash", "place": 1}, {"player": "elm", "place": 2}]}
    fill(tmp_path, {"games.jsonl": json.dumps(game)})
    assert run(tmp_path, "check", "--write").exit_code == 0
    assert not (tmp_path / "placings.yml").exists()


def test_init_saves_it(tmp_path):
    fill(tmp_path, {"r.csv": CLUB})
    assert run(tmp_path, "init", "--games", "r.csv").exit_code == 0
    assert settings(tmp_path)["guess"] is False
    assert results(tmp_path) == ["ash > elm", "oak > elm"]


def test_sources_of_two_layouts_get_a_mapping_each(tmp_path):
    files = {"a.csv": "winner,loser\nash,elm\n", "b.csv": "game,player,pts\n1,elm,2\n1,oak,5\n"}
    fill(tmp_path, files | {"placings.yml": "games: [a.csv, b.csv]\n"})
    before = published(tmp_path)
    assert run(tmp_path, "check", "--write").exit_code == 0
    entries = settings(tmp_path)["games"]
    assert [(one["source"], one["guess"]) for one in entries] == [(name, False) for name in files]
    assert published(tmp_path) == before


def test_a_changed_guess_stops_the_build_and_write_keeps_the_published_reading(tmp_path):
    first = "winner,loser\ngpt + search,elm\ngpt + tools,elm\nelm,oak\n"
    fill(tmp_path, {"r.csv": first, "placings.yml": "games: r.csv\n"})
    before = published(tmp_path)
    fill(tmp_path, {"r.csv": first + "gpt,search\nsearch,tools\n"})
    assert "read differently" in refused(tmp_path)
    assert run(tmp_path, "check", "--write").exit_code == 0
    after = published(tmp_path)
    assert len(after) == 5
    assert [(game["id"], game["seats"]) for game in after[:3]] == [
        (game["id"], game["seats"]) for game in before
    ]


def test_a_clubs_sheet_comes_out_as_typed(tmp_path):
    races = "Date,Game,Player,Place\n2026-01-01,Karts,ash,1\n2026-01-01,Karts,elm,DNF\n"
    fill(tmp_path, {"r.csv": CLUB, "s.csv": races, "placings.yml": "games: [r.csv, s.csv]\n"})
    tennis, darts, karts = published(tmp_path)
    assert [game["tags"]["game"] for game in (tennis, darts, karts)] == [
        "Table tennis",
        "Darts",
        "Karts",
    ]
    assert darts["finished_at"] == tennis["finished_at"]
    assert [seat["score"] for seat in tennis["seats"]] == [10, 6]
    assert [seat.get("dnf") for seat in karts["seats"]] == [None, True]
    pages = "".join(page.read_text() for page in tmp_path.glob("_site/games/*/index.html"))
    assert "Table tennis" in pages and "DNF" in pages


def test_a_column_that_is_a_stat_keeps_its_own_meaning(tmp_path):
    fill(tmp_path, {"r.csv": "game,turns,player,place\n1,30,ash,1\n1,30,elm,2\n"})
    (game,) = placings.load(tmp_path / "r.csv", fields={"stats.turns": "turns"})
    assert (game.turns, game.seats[0].stats) == (30, {"turns": 30})


@posix
@pytest.mark.parametrize(
    ("text", "answers", "expected"),
    [
        (FORM, "2/3 4 5/2/y/y", ["ash > elm > oak", "elm > ash"]),
        ("table,who,got\n7,ash,10\n7,elm,30\n", "2/1/1/3/2/y/y", ["ash > elm"]),
        ("p1,p2,result\nash,elm,fouled\nash,oak,level\n", "2/3/y/y", ["elm > ash", "ash = oak"]),
        (
            "game,player,role,winner\n1,ash,seer,town\n1,elm,wolf,town\n1,oak,cop,town\n",
            "town/town/wolves/y/y",
            ["ash & oak > elm"],
        ),
        ("Player,Opponent,how\nash,elm,W\nash,oak,L\n", "3/4/3/5/y/y", ["ash > elm", "oak > ash"]),
        ("p1,p2,score1,score2\nash,elm,W,DQ\n", "3/2/y/y", ["ash > elm"]),
        (
            'Who played?,Who won?\n"ash, elm",elm\n"elm, oak, ash","elm, oak"\n',
            "1/2/,/1/y/y",
            ["elm > ash", "elm = oak > ash"],
        ),
        (
            "ash,elm,oak\n9,40,\n,7,30\n12,,50\n",
            "1/n/y/y/y",
            ["ash > elm", "elm > oak", "ash > oak"],
        ),
        (
            'Fecha,Ganador,Jugadores\n03/01/25,elm,"ash, elm"\n10/01/25,empate,"elm, oak"\n',
            "3/2/,/2/5/1/3/y/y",
            ["elm > ash", "elm = oak"],
        ),
    ],
    ids=[
        *("a form", "unusual headers", "own words", "roles", "one flag", "walkover", "tick boxes"),
        *("lowest wins", "two questions"),
    ],
)
def test_the_answers_in_a_terminal_are_saved(tmp_path, text, answers, expected):
    fill(tmp_path, {"r.csv": text})
    assert in_a_terminal(tmp_path, ["check", "r.csv"], answers) == 0
    assert settings(tmp_path)["guess"] is False
    assert results(tmp_path) == expected


@posix
def test_nothing_is_saved_if_the_totals_are_not_right(tmp_path):
    fill(tmp_path, {"r.csv": FORM})
    assert in_a_terminal(tmp_path, ["check", "r.csv"], "1/n/n") == 1
    assert not (tmp_path / "placings.yml").exists()


@posix
def test_the_answers_about_one_source_leave_another_alone(tmp_path):
    files = {"a.csv": "winner,loser\nash,elm\n", "b.csv": "us,them,end\nelm,oak,0-1\n"}
    fill(tmp_path, files | {"placings.yml": "games: [a.csv, b.csv]\n"})
    assert in_a_terminal(tmp_path, ["check"], "1 2/1/3/5/y/y") == 0
    assert [entry["guess"] for entry in settings(tmp_path)["games"]] == [False, False]
    winners = [min(game["seats"], key=lambda seat: seat["place"]) for game in published(tmp_path)]
    assert [seat["player"] for seat in winners] == ["ash", "oak"]


def test_in_a_new_arena_a_forgotten_game_takes_no_other_games_id(tmp_path):
    header, first = "Datum,home,away,score\n", "2026-03-18,ash,elm,6:1\n"
    fill(tmp_path, {"r.csv": header + first})
    assert run(tmp_path, "init", "--games", "r.csv").exit_code == 0
    (before,) = published(tmp_path)
    fill(tmp_path, {"r.csv": header + "2026-03-13,ash,elm,6:2\n" + first})
    assert published(tmp_path)[1]["id"] == before["id"]


def test_a_rematch_on_the_day_that_names_a_game_is_another_game(tmp_path):
    rows = "Datum,who,pos\n21.03.2025,ash,1\n21.03.2025,elm,2\n"
    given = "games: r.csv\nfields: {id: Datum, player: who, place: pos}\n"
    fill(tmp_path, {"r.csv": rows, "placings.yml": given})
    assert run(tmp_path, "check", "--write").exit_code == 0
    fill(tmp_path, {"r.csv": rows + "21.03.2025,elm,1\n21.03.2025,ash,2\n"})
    assert results(tmp_path) == ["ash > elm", "elm > ash"]


@pytest.mark.parametrize(
    ("score", "gap", "games", "warnings"), [(9, "", 1, 1), (9, ",,,,\n", 2, 0), (8, "", 1, 0)]
)
def test_two_tables_of_one_title_are_parted_by_a_blank_row(tmp_path, score, gap, games, warnings):
    night = "2025-02-07,Azul"
    rows = f"Date,Game,Player,Score,Won\n{night},ash,8,Y\n{night},elm,5,\n"
    fill(tmp_path, {"r.csv": f"{rows}{gap}{night},oak,{score},Y\n{night},yew,4,\n"})
    fill(tmp_path, {"placings.yml": "games: r.csv\nrematches: true\n"})
    document = json.loads(run(tmp_path, "check", "--json").stdout)
    assert (document["games"], len(document["warnings"])) == (games, warnings)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.csv", "Helm,R1,R2,R3\nash,1,2,3\nelm,2,3,1\noak,3,1,2\n"),
        (
            "r.json",
            '[{"results": [{"name": "ash", "m": {"x": 9}}, {"name": "elm", "m": {"x": 1}}]}]',
        ),
    ],
    ids=["races as columns", "seats with numbers that are not read"],
)
def test_nothing_is_suggested_where_the_headers_point_to_nothing(tmp_path, name, text):
    fill(tmp_path, {name: text})
    document = checked(tmp_path / name)
    assert (document["ok"], document["suggestions"]) == (False, [])


def test_a_label_applies_in_a_column_that_is_split(tmp_path):
    fill(tmp_path, {"r.csv": "who,winner\nash & elm,by dagger\nash & oak,ash & oak\n"})
    games = placings.load(
        tmp_path / "r.csv",
        fields={"player": "who.{n}", "winner": "winner"},
        split={"who": "&", "winner": "&"},
        labels={"winner": {"by dagger": 2}},
    )
    assert sides(games) == ["elm > ash", "ash = oak"]
