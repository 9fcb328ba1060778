"""The `columns` setting, stats, facts about players, and a board that Elo ranks."""

import json
import re
import sqlite3
from contextlib import closing
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

import placings
from placings import PlacingsError
from placings.site.names import shorten
from tests.arenas import run
from tests.site.built import AWKWARD_NAMES, Page, build, finish, read_json, simulated

GAMES = simulated(60, details=True)
TABLE = """Model,Display name,Organization,License,Release date,Email
P0,Zero,Acme,MIT,2026-03-01,ada@example.org
p1,One,Acme,,2025-01-15,
old-p2,,Globex,MIT,2025-06-01,
"""
FACTS = {"profiles": "facts.csv", "aliases": {"p2": ["old-p2"]}, "game_pages": 0}


def seats_of(player, games=GAMES):
    return [seat for game in games for seat in game["seats"] if seat["player"] == player]


def assert_verifies(site):
    result = run(site, "verify", site)
    assert (result.exit_code, result.stderr) == (0, "")
    assert " pages and " in result.stdout


def test_a_card_summarises_stats_and_leaves_out_an_elo_that_the_board_does(tmp_path):
    void = finish("p0", "p1", id="void", void=True, finished_at="2026-12-05")
    void["seats"][0]["stats"] = {"kills": 999}
    site = build(tmp_path, [*GAMES, void], columns=["stats.kills", "mean_place"], game_pages=0)
    kills = [seat["stats"]["kills"] for seat in seats_of("p0")]
    card = read_json(site / "api/players/p0.json")
    assert card["stats"]["kills"] == pytest.approx(
        {"seats": len(kills), "mean": fmean(kills), "lowest": 0, "highest": 3, "board_mean": 1.5}
    )
    assert card["standing"]["mean_place"] == pytest.approx(
        fmean(s["place"] for s in seats_of("p0"))
    )
    assert "<dt>Elo</dt>" not in (site / "players/p0/index.html").read_text("utf-8")
    assert "Elo" not in Page(site).text
    assert_verifies(site)


def test_stats_that_are_not_read_are_not_shown(tmp_path):
    site = build(tmp_path, GAMES, ignore=["stats"], game_pages=0)
    assert not any(b"kills" in path.read_bytes().lower() for path in site.glob("**/p0*/*.html"))
    assert read_json(site / "api/players/p0.json")["stats"] == {}


@pytest.mark.parametrize(
    ("games", "column", "message"),
    [
        (GAMES, "stats.kils", "no game has the stat 'kils'.*Did you mean 'stats.kills'"),
        (GAMES, "stats.zzz", "Use one of 'stats.kills'"),
        (simulated(3), "stats.kills", "Read it from a column"),
        (GAMES, "winrate", "Use games, wins, win_rate"),
    ],
)
def test_an_unknown_column_is_an_error(tmp_path, games, column, message):
    with pytest.raises(PlacingsError, match=f"(?s){message}"):
        build(tmp_path, games, columns=[column])
    (tmp_path / "placings.yml").write_text(f"columns: [{column}]")
    result = run(tmp_path, "check")
    assert result.exit_code
    assert re.search(message, " ".join(result.stderr.split()))


@pytest.mark.parametrize("words", [{"colour": "hue"}, {"map": " "}, "scenario"])
def test_wrong_words_are_an_error(tmp_path, words):
    with pytest.raises(PlacingsError, match="Give your word for faction, map, role or seat"):
        build(tmp_path, GAMES, words=words)


@pytest.mark.parametrize(("columns", "is_shown"), [(["games"], False), (["elo"], True)])
def test_cards_and_games_have_elo_only_if_the_board_does(tmp_path, columns, is_shown):
    site = build(tmp_path, GAMES, columns=columns, game_pages=1)
    for page in ("players/p0", "games/g59"):
        assert ("Elo" in Page(site / page).text) == is_shown


def test_a_board_with_no_games_may_name_any_stat(tmp_path):
    assert "No games yet." in Page(build(tmp_path / "new", [], columns=["stats.kills"])).text
    boards = [{"name": "Next", "since": "2030-01-01"}]
    build(tmp_path / "season", GAMES, columns=["stats.kills"], boards=boards, game_pages=0)


def test_facts_come_from_a_table_and_a_players_own_file_wins(tmp_path):
    files = {"facts.csv": TABLE, "players/p1.md": "---\nname: Uno\nlicense: GPL\n---\n"}
    site = build(tmp_path, GAMES, files, boards=[{"name": "D", "where": {"map": "Delta"}}], **FACTS)
    profiles = [read_json(site / f"api/players/p{n}.json")["profile"] for n in range(4)]
    assert profiles == [
        {"name": "Zero", "organisation": "Acme", "licence": "MIT", "released": "2026-03-01"},
        {"name": "Uno", "organisation": "Acme", "licence": "GPL", "released": "2025-01-15"},
        {"organisation": "Globex", "licence": "MIT", "released": "2025-06-01"},
        None,
    ]
    assert (
        "Zero Plays as p0 Acme Licence: MIT Released 1 Mar 2026" in Page(site / "players/p0").text
    )
    assert not any(b"ada@" in path.read_bytes() for path in site.rglob("*.*"))
    assert_verifies(site)


@pytest.mark.parametrize("kind", ["json", "jsonl", "tsv", "db"])
def test_the_table_may_have_any_format(tmp_path, kind):
    rows = [{"player": "p0", "name": 7, "released": "2026-03-01"}, {"player": "p1", "name": "One"}]
    texts = {
        "json": json.dumps(rows),
        "jsonl": "\n".join(map(json.dumps, rows)),
        "tsv": "Our players\nplayer\tname\treleased\np0\t7\t2026-03-01\n",
    }
    with closing(sqlite3.connect(tmp_path / "facts.db")) as db:
        db.execute("create table t as select 'p0' player, 7 name, '2026-03-01' released")
    files = {f"facts.{own}": text for own, text in texts.items()}
    site = build(tmp_path, GAMES[:9], files, profiles=f"facts.{kind}", game_pages=0)
    profile = read_json(site / "api/players/p0.json")["profile"]
    assert profile == {"name": "7", "released": "2026-03-01"}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (None, "cannot be read"),
        ("player,released\np0,03/04/2026\n", "2.*'03/04/2026' is not a date"),
        ("who,licence\np0,MIT\n", "no column of players"),
        ("player,height\np0,tall\n", "no column of facts"),
        ("player,licence\np0,MIT\nP0,GPL\n", "differs from what line 2 gives for 'p0'"),
        ('[{"player": "p0", "licence": ["MIT"]}]', "expected text"),
    ],
)
def test_a_faulty_table_is_an_error(tmp_path, table, message):
    with pytest.raises(PlacingsError, match=message):
        build(tmp_path, GAMES[:9], table and {"facts.csv": table}, profiles="facts.csv")


def test_a_display_name_cannot_pass_for_another_player(tmp_path):
    table = "player,name\np0,Same\np1,same\np2,P3\np4,P4\n"
    text = Page(build(tmp_path, GAMES, {"facts.csv": table}, **FACTS)).text
    assert all(name in text for name in ("Same (p0)", "same (p1)", "P3 (p2)", " P4 "))


@given(st.lists(st.text("ab-… 2", min_size=1, max_size=40), max_size=30), st.integers(10, 24))
def test_shortened_names_fit_and_stay_distinct(parts, most):
    names = {*parts, *(f"a-long-start-{part}-and-a-long-end" for part in parts), *AWKWARD_NAMES}
    short = shorten(names, most)
    assert len(set(short.values())) == len(names)
    assert all(len(short[n]) <= most and (short[n] == n or len(n) > most) for n in names)


def test_a_shortened_name_keeps_the_part_that_differs():
    names = [f"vendor/some-model-{size}-instruct-preview" for size in ("16k", "32k")]
    assert [re.search(r"\d\dk", text)[0] for text in shorten(names, 14).values()] == ["16k", "32k"]


@pytest.mark.parametrize("order", ["date", "file"])
def test_an_elo_history_is_that_of_the_published_games(tmp_path, order):
    games = simulated(260, details=True)[::-1]
    site = build(tmp_path, games, rating="elo", elo={"order": order}, game_pages=0)
    published = map(json.loads, (site / "api/games.jsonl").read_text("utf-8").splitlines())
    stamps = [seat["elo_after"] for seat in seats_of("p2", published)]
    history = read_json(site / "api/players/p2.json")["elo_history"]
    assert len(history) <= 120 < len(stamps) == history[-1]["played"]
    assert [point["elo"] for point in history] == [stamps[p["played"] - 1] for p in history]
    assert f"The peak was {max(stamps):.0f}," in Page(site / "players/p2").text
    assert order == "date" or "Leaders over time" not in Page(site).text
    assert_verifies(site)


@pytest.mark.parametrize(("order", "fifth"), [("mdy", "2026-04-05"), ("dmy", "2026-05-04")])
def test_a_table_of_facts_as_a_spreadsheet_saves_it(tmp_path, caplog, order, fifth):
    table = "Player,Company,Licence,Release,Notes\na,Acme\0,n/a,14 March 2026,\n"
    table += "b,me@home.example,MIT,4/5/2026,x\n"
    games = [finish("a", "b")]
    with caplog.at_level("INFO", "placings"):
        site = build(tmp_path, games, {"facts.csv": table}, profiles="facts.csv", date_order=order)
    profiles = (read_json(site / f"api/players/{name}.json")["profile"] for name in "ab")
    found = [[own.get(key) for key in ("organisation", "licence", "released")] for own in profiles]
    assert found == [["Acme", None, "2026-03-14"], [None, "MIT", fifth]]
    assert "'Notes'" in caplog.text
    assert "Held back the organisation on line 3" in caplog.text
    with pytest.raises(placings.PlacingsError, match="'4/5/2026' is not a date"):
        build(tmp_path, games, profiles="facts.csv")
