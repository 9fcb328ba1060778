"""What other programs write in PGN, BG Stats exports, workbooks and SQLite. All is invented."""

import json
import re
import sqlite3
import zipfile
from contextlib import closing
from io import BytesIO

import openpyxl
import pytest

import placings
from placings.games.ids import with_ids
from placings.support.report import Report
from tests.readers.files import orders, read, refusal, sides

DAY = {"Date": "2026.10.05"}
UTC_TAGS = {"UTCDate": "2026.10.05", "UTCTime": "21:10:07"}
UNDATED_ID = "9ceb571040be56"  # as version 0.2.0 gave it


def pgn(**tags):
    tags = {"White": "ash", "Black": "elm", "Result": "1-0"} | tags
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + "\n1. e4\n\n"


def dates(games):
    return [f"{game.finished_at:%F %T}" for game in games]


@pytest.mark.parametrize("clock", ["0:50:40 GMT+0000", "18:02:11 PST", "18:02:11", "6:02 PM"])
def test_a_clock_alone_does_not_hide_the_date(clock):
    assert dates(read(pgn(**DAY, EndTime=clock))) == ["2026-10-05 00:00:00"]


def test_an_end_time_with_its_day_is_the_date():
    games = read(pgn(**DAY, **UTC_TAGS, EndTime="2026-10-06T01:00:00Z"))
    assert dates(games) == ["2026-10-06 01:00:00"]


@pytest.mark.parametrize(
    "others", [{}, DAY, {"Date": "????.??.??"}, {**DAY, "EndTime": "21:30:00"}]
)
def test_utc_time_is_read_in_utc(others):
    games = read(pgn(**others, **UTC_TAGS), timezone="Asia/Tokyo")
    assert dates(games) == ["2026-10-05 21:10:07"]


def test_a_day_s_games_that_are_listed_newest_first_are_rated_oldest_first():
    later = pgn(**DAY, UTCDate="2026.10.05", UTCTime="22:00:00", Result="0-1")
    assert orders(read(later + pgn(**DAY, **UTC_TAGS))) == ["ash > elm", "elm > ash"]


@pytest.mark.parametrize(
    "tags",
    [
        {"Date": "????.??.??", **UTC_TAGS},
        {**DAY, "EndTime": "0:50:40"},
        {**DAY, **UTC_TAGS, "EndTime": "0:50:40"},
    ],
)
def test_a_date_that_was_no_part_of_an_id_does_not_move_it(tags):
    assert with_ids(read(pgn(**tags)))[0].id == UNDATED_ID


@pytest.mark.parametrize("named", ["Date", ["Date", "UTCDate"], ["UTCDate", "UTCTime"]])
def test_the_settings_can_name_the_date_s_tags(named):
    games = read(pgn(**DAY, **UTC_TAGS, EndTime="21:30:00"), fields={"finished_at": named})
    assert dates(games) == ["2026-10-05 21:10:07"]


def test_ignoring_utc_time_keeps_the_id_that_the_day_gave():
    games = read(pgn(**DAY, **UTC_TAGS), ignore=["UTCTime"])
    assert list(with_ids(games)) == list(with_ids(read(pgn(**DAY))))


@pytest.mark.parametrize(("forfeit", "result"), [("+/-", "1-0"), ("-/+", "0-1"), ("-/-", "0-0")])
def test_a_forfeit_is_read_as_its_result(forfeit, result):
    assert list(read(pgn(Result=forfeit))) == list(read(pgn(Result=result)))


ASH, ELM, OAK, GUEST = range(4)


def play(*seats, **more):
    """Each seat is a player, and then any of its score, rank and team."""
    keys = ("playerRefId", "score", "rank", "team")
    scores = [dict(zip(keys, seat, strict=False)) for seat in seats]
    return {"gameRefId": 1, "playerScores": scores, **more}


def export(*plays, highest_wins=True):
    players = [{"id": n, "name": name} for n, name in enumerate(["ash", "elm", "oak"])]
    players.append({"id": GUEST, "name": "Anonymous player", "isAnonymous": True})
    titles = [{"id": 1, "name": "Fen", "highestWins": highest_wins}]
    return json.dumps({"players": players, "games": titles, "plays": plays})


@pytest.mark.parametrize(
    ("typed", "score"), [("86+84+", 170), ("6.+8", 14), ("-3 + .5 -", -2.5), ("1,5", 1.5)]
)
def test_a_score_is_added_up_as_it_was_typed(typed, score):
    (game,) = read(export(play((ASH, typed), (ELM, "1"))))
    assert game.seats[0].score == score


def test_a_score_that_cannot_be_read_costs_at_most_its_own_play():
    ranked = play((ASH, "3*(4", 2), (ELM, "20", 1))
    games = read(export(ranked, play((ASH, "1.2.3"), (ELM, "20")), play((ASH, "2"), (ELM, "1"))))
    assert [game.void for game in games] == [None, "unreadable score", None]
    assert [seat.score for seat in games[0].seats] == [None, None]
    assert sides(games)[::2] == ["elm > ash", "ash > elm"]


def test_the_anonymous_player_is_not_rated():
    plays = [
        play((GUEST, "9", 1), (ASH, "7", 2), (GUEST, "5", 3), (ELM, "3", 4)),
        play((GUEST, "9", 1), (OAK, "7", 2)),
        play((GUEST, "9", 1), (GUEST, "7", 2)),
    ]
    games = read(export(*plays))
    board = placings.rate(games, bootstrap=0)
    assert {seat.player for game in board.games for seat in game.seats} == {"ash", "elm", "oak"}
    assert [bool(game.excluded) for game in board.games] == [False, True]
    assert sides(games)[0] == "ash > elm"


def test_a_team_is_not_rated_without_its_anonymous_member():
    seats = [(ASH, "", 1, "0"), (GUEST, "", 1, "0"), (ELM, "", 2, "1"), (OAK, "", 2, "1")]
    (game,) = read(export(play(*seats, usesTeams=True)))
    assert game.void == "anonymous team-mate"


@pytest.mark.parametrize(
    ("highest_wins", "setting", "order"),
    [(True, 2, "elm > ash"), (False, 1, "ash > elm"), (False, 0, "elm > ash")],
)
def test_a_play_s_own_scoring_overrides_its_title_s(highest_wins, setting, order):
    one = play((ASH, "70"), (ELM, "68"), scoringSetting=setting)
    assert orders(read(export(one, highest_wins=highest_wins))) == [order]


def cell(value, attributes=""):
    kind = "string" if isinstance(value, str) else "float"
    typed = f'office:value-type="{kind}"' + (f' office:value="{value}"' if kind == "float" else "")
    return f"<table:table-cell {typed} {attributes}><text:p>{value}</text:p></table:table-cell>"


def row(*cells, attributes=""):
    """Each cell is a value, or its XML."""
    inside = "".join(one if str(one).startswith("<") else cell(one) for one in cells)
    return f"<table:table-row {attributes}>{inside}</table:table-row>"


def ods(**sheets):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    tables = "".join(
        f'<table:table table:name="{name}">{"".join(rows)}</table:table>'
        for name, rows in sheets.items()
    )
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(data := BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml", f"<office:document-content {spaces}>{body}</office:document-content>"
        )
    return data.getvalue()


def xlsx(*rows, edit=("", "")):
    """The results are on the second sheet. `edit` is a pattern in the XML, and its replacement."""
    book = openpyxl.Workbook()
    book.active.append(["Notes", "=1+1"])
    sheet = book.create_sheet("Results")
    for one in rows:
        sheet.append(one)
    book.save(saved := BytesIO())
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(data := BytesIO(), "w") as archive:
        for name in source.namelist():
            archive.writestr(name, re.sub(*edit, source.read(name).decode()))
    return data.getvalue()


def test_a_tie_that_is_merged_down_in_an_ods_file():
    gap = '<table:table-cell table:number-columns-repeated="2"/>'
    covered = "<table:covered-table-cell/>"
    tie = cell(1, 'table:number-rows-spanned="2"')
    rows = [
        row(gap, attributes='table:number-rows-repeated="3"'),
        row(gap, "game", "player", "place"),
        row(gap, cell(1, 'table:number-rows-spanned="3"'), "ash", tie),
        row(gap, covered, "elm", covered),
        row(gap, covered, "oak", 3),
    ]
    assert orders(read(ods(Notes=[row("Club night")], Results=rows))) == ["ash = elm > oak"]


SCORES = [["game", "player", "score"], [1, "ash", "=40+50"], [1, "elm", 60], [1, "oak", 30]]


def ods_scores(formula):
    rows = [row(*(formula if one == "=40+50" else one for one in cells)) for cells in SCORES]
    return ods(Results=rows)


@pytest.mark.parametrize(
    "data",
    [xlsx(*SCORES), ods_scores('<table:table-cell table:formula="of:=40+50"/>')],
    ids=["xlsx", "ods"],
)
def test_a_formula_with_no_saved_value_is_an_error(data):
    with pytest.raises(placings.PlacingsError, match="formula") as error:
        read(data)
    assert [(problem.line, problem.field) for problem in error.value.problems] == [(2, "score")]


def test_such_a_formula_may_be_in_a_title_or_an_ignored_column():
    rows = [["=TODAY()"], ["winner", "loser", "check"], ["ash", "elm", "=1+1"]]
    assert "line 3: check" in refusal(xlsx(*rows))
    assert orders(read(xlsx(*rows), ignore=["Check"])) == ["ash > elm"]


@pytest.mark.parametrize(
    ("data", "score"),
    [
        (xlsx(*SCORES, edit=("50</f>.*?</c>", "50</f><v>90</v></c>")), 90),
        (xlsx(*SCORES, edit=('r="C2"', 'r="C2" t="str"')), None),
        (ods_scores(cell(90, 'table:formula="of:=40+50"')), 90),
        (ods_scores('<table:table-cell table:formula="of:=D1"><text:p/></table:table-cell>'), None),
    ],
    ids=["xlsx", "xlsx, empty text", "ods", "ods, empty text"],
)
def test_a_formula_is_read_as_its_saved_value(data, score):
    assert read(data)[0].seats[0].score == score


GAMES = "CREATE TABLE games (winner, loser); INSERT INTO games VALUES ('ash', 'elm');"


def test_a_database_that_its_writer_holds_exclusively_is_an_error(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "arena.db")) as writer:
        writer.executescript(f"PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; {GAMES}")
        with pytest.raises(placings.PlacingsError, match="locked"):
            placings.load(file)
        writer.execute("VACUUM INTO ?", [str(tmp_path / "copy.db")])
        assert orders(tmp_path / "copy.db") == ["ash > elm"]
    assert orders(file) == ["ash > elm"]


def test_a_virtual_table_is_read_only_when_it_is_named(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "arena.db")) as writer:
        # As a writer with an extension that we lack would leave it.
        writer.executescript(
            f"""{GAMES} PRAGMA writable_schema = ON;
            INSERT INTO sqlite_master VALUES
                ('table', 'near', 'near', 0, 'CREATE VIRTUAL TABLE near USING vectors(x)');
            """
        )
    assert orders(read(file.read_bytes(), report := Report())) == ["ash > elm"]
    assert "near" in report.unpublished
    with pytest.raises(placings.PlacingsError, match="vectors"):
        placings.load(f"{file}#near")


def test_what_a_writer_has_not_committed_is_never_read(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "arena.db")) as writer:
        writer.executescript(GAMES + "INSERT INTO games SELECT * FROM games;" * 14)
        # With so small a cache, the changed pages reach the file before the commit.
        writer.executescript("PRAGMA cache_size = 5; BEGIN; UPDATE games SET winner = 'oak';")
        assert b"oak" in file.read_bytes()
        with pytest.raises(placings.PlacingsError, match="locked"):
            placings.load(file)


def test_a_pgn_game_with_no_end_time_keeps_its_date_beside_one_that_has():
    game = '[Date "2026.03.04"]\n{}[White "ash"]\n[Black "elm"]\n[Result "1-0"]\n\n1. e4 1-0\n\n'
    games = read(game.format("") + game.format('[EndTime "2026.03.09 10:00:00 GMT+0000"]\n'))
    assert [one.finished_at.day for one in games] == [4, 9]
