"""`roster`, `bad_rows`, and the sheet of a form's responses."""

import json

import pytest

import placings
from tests.arenas import lines, refused, run
from tests.folders import contents, fill
from tests.site.built import Page

HEADER = "Timestamp,Email Address,Winner,Loser,Winner score,Loser score,Void\n"


def response(day, winner="ash", loser="elm", score="11", void=""):
    return f"2026-10-{day:02} 18:02:11,who@example.org,{winner},{loser},{score},7,{void}\n"


def sheet(*later):
    return HEADER + "".join([response(1), response(3, "oak"), response(5, "elm", "oak"), *later])


def rated(folder):
    return json.loads((folder / "_site/api/ratings.json").read_bytes())["run"]["games"]


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize(
    ("row", "cell"),
    [
        (response(7, score="eleven"), "eleven"),
        (response(7, "oakk"), "oakk"),
        (response(7, "oakk", void="x"), "oakk"),
        (response(7, "me@example.org"), "me@example"),
        (response(7).replace("2026", "2926"), "2926"),
        (response(7, void="a,stray,comma"), "stray"),
    ],
)
def test_a_bad_row_stops_a_build_or_is_set_aside(tmp_path, row, cell, is_saved):
    fill(tmp_path, {"s.csv": sheet(), "placings.yml": "games: s.csv\nroster: [Ash, elm, oak]\n"})
    if is_saved:
        run(tmp_path, "check", "--write")
    fill(tmp_path, {"s.csv": sheet(row, response(9))})
    if not row.endswith(",x\n"):
        assert "line 5" in refused(tmp_path)

    with (tmp_path / "placings.yml").open("a") as settings:
        settings.write("bad_rows: skip\n")
    assert run(tmp_path, "build", "--strict", "--summary", "summary.md").exit_code == 0
    assert rated(tmp_path) == 4
    assert "1 row" in Page(tmp_path / "_site/data").text
    summary = (tmp_path / "summary.md").read_text("utf-8")
    assert "1 bad row" in summary
    assert cell not in summary
    texts = (data for name, data in contents(tmp_path / "_site").items() if "." in name)
    assert cell == "2926" or not any(cell.encode() in data for data in texts)
    assert run(tmp_path, "verify", "_site").exit_code == 0


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_a_source_whose_newest_rows_are_all_bad_stops(tmp_path, step):
    good = [response(day) for day in (10, 11, 12)]
    bad = [response(day, score="eleven") for day in range(13, 18)]

    def load(rows):
        fill(tmp_path, {"s.csv": HEADER + "".join(rows[::step])})
        return placings.load(tmp_path / "s.csv", bad_rows="skip")

    assert len(load(good + bad[:4])) == len(load(bad + good)) == 3
    for rows in (good + bad, bad[:1]):
        with pytest.raises(placings.PlacingsError, match="eleven"):
            load(rows)


def test_the_summary_of_a_stopped_build_has_no_bad_rows_cells(tmp_path):
    rows = [response(day, score="eleven") for day in range(13, 18)]
    fill(tmp_path, {"s.csv": sheet(*rows), "placings.yml": "games: s.csv\nbad_rows: skip"})
    assert run(tmp_path, "build", "--summary", "s.md").exit_code == 1
    assert "line 9" in (tmp_path / "s.md").read_text("utf-8")
    assert "eleven" not in (tmp_path / "s.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("header", "first", "later", "places"),
    [
        ("Winner 1,Winner 2,Loser 1,Loser 2", "a,b,c,d", "a,c,b,d", [1, 1, 2, 2]),
        ("Player 1,Player 2,Score 1,Score 2", "a,b,3,1", "a,c,2,2", [1, 1]),
    ],
)
def test_the_manuals_forms(tmp_path, host, header, first, later, places):
    text, link = f"Timestamp,{header},Void\n1/15/2026 8:00:00,{first},\n", f"{host.url}/s.csv"
    fill(host.folder, {"s.csv": text})
    run(tmp_path, "init", "--form", link)
    fill(host.folder, {"s.csv": f"{text}2/1/2026 9:00:00,{later},\n"})
    assert run(tmp_path, "build", "--strict", env={"GAMES_URL": link}).exit_code == 0
    last = json.loads((tmp_path / "_site/api/games.jsonl").read_bytes().splitlines()[-1])
    assert [seat["place"] for seat in last["seats"]] == places


def test_a_sheet_with_no_response_yet_keeps_its_link_secret(tmp_path, host):
    fill(host.folder, {"unlisted.csv": HEADER})
    assert "check --write" in run(tmp_path, "init", "--form", f"{host.url}/unlisted.csv").stderr
    assert not any(b"unlisted" in content for content in contents(tmp_path).values())


def test_many_bad_rows_are_all_counted(tmp_path):
    rows = [response(1 + n % 28, score="eleven" if n % 2 == 0 else "11") for n in range(3000)]
    fill(tmp_path, {"s.csv": HEADER + "".join(rows)})
    placings.build(tmp_path, games=tmp_path / "s.csv", bad_rows="skip", game_pages=0)
    assert len(json.loads((tmp_path / "_site/api/site.json").read_bytes())["set_aside"]) == 1500


SEATS = (
    "game,player,score\n1,ash,3\n1,elm,2\n1,oak,1\n2,ash,9\n2,elm,2\n2,oak,1\n3,oak,3\n3,ash,1\n"
)


def test_a_bad_seat_takes_its_whole_game_with_it(tmp_path):
    fill(tmp_path, {"s.csv": SEATS.replace("9", "nine")})
    assert [game.id for game in placings.load(tmp_path / "s.csv", bad_rows="skip")] == ["1", "3"]


@pytest.mark.parametrize("row", [",ash,nine", "2,ash,9,9"])
def test_a_bad_seat_of_no_known_game_stops(tmp_path, row):
    fill(tmp_path, {"s.csv": SEATS.replace("2,ash,9", row)})
    mapping = {"guess": False, "fields": {"id": "game", "player": "player", "score": "score"}}
    with pytest.raises(placings.PlacingsError, match="line 5"):
        placings.load(tmp_path / "s.csv", bad_rows="skip", **mapping)


@pytest.mark.parametrize(
    "mapping",
    [{}, {"guess": False, "fields": {"order": ["winner", "loser"], "finished_at": "date"}}],
)
def test_a_question_is_never_taken_for_a_bad_row(tmp_path, mapping):
    fill(tmp_path, {"s.csv": "date,winner,loser\n1/2/2026,ash,elm\n2026-03-03,ash,oak\n"})
    with pytest.raises(placings.PlacingsError, match="date_order"):
        placings.load(tmp_path / "s.csv", bad_rows="skip", **mapping)


def test_a_line_that_is_no_json_is_set_aside(tmp_path):
    fill(tmp_path, {"g.jsonl": '["a", "b"]\n["a" "c"]\n["b", "a"]\n'})
    assert len(placings.load(tmp_path / "g.jsonl", bad_rows="skip")) == 2


def test_a_roster_goes_by_final_names_and_gives_the_nearest():
    settings = {"roster": ["Alice", "bob"], "aliases": {"Alice": ["al"]}, "without": ["guest"]}
    void = {"seats": [{"player": "bob", "won": True}, {"player": "nobody"}], "void": True}
    assert len(placings.rate([["AL", "bob"], ["bob", "guest"], void], **settings).players) == 2
    for games in ([["alcie", "bob"]], placings.load([["alcie", "bob"]])):
        with pytest.raises(placings.PlacingsError, match=r"(?s)alcie.*Alice"):
            placings.rate(games, **settings)


def test_the_profiles_can_be_the_roster(tmp_path):
    files = {"players/ash_tree.md": "Hello.", "people.csv": "player,organisation\nelm,Club\n"}
    fill(tmp_path, files | {"placings.yml": "roster: profiles\nprofiles: people.csv"})
    fill(tmp_path, {"games.jsonl": lines([["Ash Tree", "elm"]])})
    assert run(tmp_path, "build").exit_code == 0
    fill(tmp_path, {"games.jsonl": lines([["Ash Tree", "elm"], ["elm", "oak"]])})
    assert "'oak'" in refused(tmp_path)


def test_a_form_is_run_from_its_sheet_alone(tmp_path, host):
    link = f"{host.url}/unlisted-sheet.csv"

    def publish(*rows):
        fill(host.folder, {"unlisted-sheet.csv": sheet(*rows)})
        result = run(
            tmp_path, "build", "--submit-url", "https://forms.test/f", env={"GAMES_URL": link}
        )
        assert result.exit_code == 0, result.stderr
        return rated(tmp_path)

    fill(host.folder, {"unlisted-sheet.csv": sheet(response(7, score="eleven"))})
    assert run(tmp_path, "init", "--form", link).exit_code == 0
    assert not any(b"unlisted" in content for content in contents(tmp_path).values())
    assert "schedule:" in (tmp_path / ".github/workflows/leaderboard.yml").read_text()

    assert publish(response(7, score="eleven")) == 3
    assert publish(response(7), response(8, "ahs"), response(9, "oak", "emm")) == 6
    assert publish(response(7, "elm", "ash"), response(8), response(9, "oak")) == 6
    assert publish(response(7, void="x"), response(8, void="twice"), response(9, "oak")) == 4
    assert "https://forms.test/f" in Page(tmp_path / "_site").values("href")
    assert run(tmp_path, "verify", "_site").exit_code == 0
