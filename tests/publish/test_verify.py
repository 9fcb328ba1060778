import json
import re
import shutil
from pathlib import Path

import pytest

from tests.arenas import ROOT, edit, games, lines, run, swap_places
from tests.folders import fill

SETTINGS = """
anchor: dune
bootstrap: 50
game_pages: 5
adjust_for: [faction]
void: {g3: outage}
boards: [{name: Odd, where: {map: "1"}}]
"""


def build(folder, count, epoch):
    records = games(count)
    for number, game in enumerate(records):
        game["map"] = str(number % 2)
        for index, seat in enumerate(game["seats"]):
            seat["faction"] = "xyz"[(number + index) % 3]
    fill(folder, {"placings.yml": SETTINGS, "games.jsonl": lines(records)})
    assert run(folder, "build", env={"SOURCE_DATE_EPOCH": str(epoch)}).exit_code == 0
    return folder / "_site"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("built"), 40, 1_000)


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    return build(tmp_path_factory.mktemp("later"), 43, 2_000)


@pytest.fixture
def site(built, tmp_path):
    return shutil.copytree(built, tmp_path / "site", ignore=shutil.ignore_patterns("*.html"))


def failure(site):
    result = run(site, "verify", ".")
    assert (result.exit_code, result.stdout) == (1, "")
    return result.stderr


def add(document, path, amount):
    for step in path[:-1]:
        document = document[step]
    document[path[-1]] += amount


@pytest.mark.parametrize("ending", ["", "/index.html?sort=elo#top", "/api/ratings.json"])
def test_a_site_verifies_at_its_address(built, host, ending):
    shutil.copytree(built, host.folder / "sub")
    result = run(built, "verify", f"{host.url}/sub{ending}")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "the board: 39 rated games" in result.stdout
    assert "'Odd': 20 rated games" in result.stdout
    # Only the main board has a game that is not rated, and so a file that lists it.
    assert "in 28 pages and 28 API files.\nVerified 'Odd'" in result.stdout
    assert "in 28 pages and 27 API files." in result.stdout


@pytest.mark.large
@pytest.mark.parametrize("arena", [pytest.param(".", marks=pytest.mark.smoke), "examples/civ"])
def test_the_examples_verify(tmp_path, arena):
    assert run(ROOT, "build", "-c", arena, "-o", tmp_path, "--bootstrap", "50").exit_code == 0
    result = run(tmp_path, "verify", ".")
    assert (result.exit_code, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("file", "path", "amount", "named"),
    [
        ("api/ratings.json", ("players", 0, "rating"), 1, "players.atlas.rating"),
        ("api/ratings.json", ("players", 0, "rating"), 0.1, "standing.rating"),
        ("api/ratings.json", ("players", 0, "low"), 1, "players.atlas.low"),
        ("api/ratings.json", ("players", 1, "rank"), -1, ".rank: is 1, but the games give 2"),
        ("api/ratings.json", ("players", 1, "rank_high"), -1, "rank_high"),
        ("api/ratings.json", ("players", 1, "elo"), 0.1, ".elo"),
        ("api/ratings.json", ("players", 1, "wins"), 1, ".wins"),
        ("api/ratings.json", ("excluded", "void"), 1, "excluded.void"),
        ("api/ratings.json", ("effects", "faction", "x", "effect"), 1, "faction.x.effect"),
        ("api/ratings.json", ("calibration", 1, "held_out", "actual"), 0.01, "held_out.actual"),
        ("api/ratings.json", ("run", "input_hash"), "0", "input_hash"),
        ("api/ratings.json", ("run", "settings", "prior"), 1, "players.atlas.rating"),
        ("api/games.jsonl", (9, "seats", 0, "elo_after"), 0.1, "line 10: seats."),
        ("api/games.jsonl", (9, "seats", 2, "place"), 1, "place: is 4"),
        ("api/games.jsonl", (39, "map"), "x", "record.map"),
        ("api/standings.json", ("players", 0, "elo"), 0.1, "standings.json"),
        ("api/calibration.json", ("calibration", 0, "pairs"), 1, "calibration[0].pairs"),
        ("api/players/atlas.json", ("history", -1, "rating"), 5, "atlas.json: history"),
        ("api/badges/atlas.json", ("message",), "0", "badges/atlas.json"),
        ("api/games/g40.json", ("order", 0, "place"), 1, "g40.json"),
        ("boards/odd/api/ratings.json", ("players", 0, "high"), 9, "boards/odd/api/ratings.json"),
    ],
)
def test_an_altered_figure_is_named(site, file, path, amount, named):
    edit(site / file, lambda document: add(document, path, amount))
    assert named in failure(site)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda played: swap_places(played[0]), "game 'g1'"),
        (lambda played: swap_places(played[-1]), "game 'g40'"),
        (lambda played: played.pop(20), "game 'g22'"),
        (lambda played: played[7].update(void=True), "game 'g8'"),
        (lambda played: played[2].pop("excluded"), "game 'g3'"),
        (lambda played: played.append(played[0]), "line 41"),
    ],
)
def test_an_altered_game_is_named(site, change, named):
    edit(site / "api/games.jsonl", change)
    assert named in failure(site).splitlines()[1]


def test_players_cannot_be_dropped_or_reordered(site):
    edit(site / "api/ratings.json", lambda document: document["players"].reverse())
    assert "players[0]: is " in failure(site)
    edit(site / "api/ratings.json", lambda document: document["players"].pop())
    assert "players.atlas: is missing" in failure(site)


def test_the_spreadsheet_is_compared(site):
    table = site / "api/ratings.csv"
    table.write_bytes(table.read_bytes().replace(b"atlas,atlas", b"other,atlas"))
    assert "ratings.csv: line[2]" in failure(site)


def test_a_board_must_hold_the_games_that_its_rule_picks(site, later):
    shutil.rmtree(site / "boards")
    shutil.copytree(later / "boards", site / "boards")
    assert "differs from the main board's games in 'g42'" in failure(site)


@pytest.mark.parametrize("file", ["games.jsonl", "ratings.json", "calibration.json"])
@pytest.mark.parametrize("stale", [False, True])
def test_files_of_two_builds_do_not_verify(site, built, later, file, stale):
    if stale:
        shutil.copytree(later / "api", site / "api", dirs_exist_ok=True)
    shutil.copy((built if stale else later) / "api" / file, site / "api")
    assert ("calibration.json" if file == "calibration.json" else "ratings.json") in failure(site)


def test_another_method_is_named(site):
    future = {"schema": 1, "run": {"method": "plackett-luce-99", "version": "9.0", "games": 1}}
    message = failure(fill(site, {"api/ratings.json": json.dumps(future)}))
    assert "different method version, 'plackett-luce-99'" in message


@pytest.mark.parametrize("file", ["ratings.json", "games.jsonl", "boards.json", "standings.json"])
@pytest.mark.parametrize("content", ["<html>", "[1]", b"\xff\x00"])
def test_a_broken_file_is_named(site, file, content):
    assert file in failure(fill(site, {f"api/{file}": content}))


def test_a_folder_that_is_no_site(tmp_path):
    assert "api/ratings.json: not found" in failure(tmp_path)


@pytest.mark.parametrize("lower_is_better", [False, True])
@pytest.mark.parametrize("field", ["score", "eliminated_turn"])
def test_places_must_follow_from_the_other_results(tmp_path, field, lower_is_better):
    records = games(20)
    for seat in (seat for game in records for seat in game["seats"]):
        seat[field] = 10 * seat.pop("place")
    # A referee's ruling: here the places stand against the scores.
    for seat, place in zip(records[5]["seats"], (2, 1, 3), strict=True):
        seat["place"] = place
    settings = f"bootstrap: 0\ngame_pages: 2\nlower_is_better: {lower_is_better}"
    run(fill(tmp_path, {"placings.yml": settings, "games.jsonl": lines(records)}), "build")
    assert run(tmp_path, "verify", "_site").exit_code == 0

    def reverse(played):
        first, second, _ = played[2]["seats"]
        first[field], second[field] = second[field], first[field]

    edit(tmp_path / "_site/api/games.jsonl", reverse)
    message = failure(tmp_path / "_site")
    assert "game 'g3'" in message
    assert "do not follow from the scores" in message


@pytest.fixture
def whole(built, tmp_path):
    return shutil.copytree(built, tmp_path / "whole")


def rewrite(page, pattern, new):
    text, count = re.subn(pattern, new, page.read_text("utf-8"), count=1)
    assert count == 1
    page.write_text(text, "utf-8")


@pytest.mark.parametrize(
    ("page", "pattern"),
    [
        ("index.html", r'(?<=class="n score">)\d+'),
        ("index.html", r"(?<=<bdi>)atlas"),
        ("boards/odd/index.html", r'\d+(?=</td><td class="n roomy")'),
        ("players/atlas/index.html", r'(?<=class="headline"><b>)\d+'),
        ("players/atlas/index.html", r"(?<=Rated )\d+"),
        ("games/g40/index.html", r"\d+(?=%</td>)"),
        ("calibration/index.html", r"[\d.]+(?=%</td>)"),
        ("method/results/index.html", r"39"),
    ],
)
def test_an_edited_page_is_named(whole, page, pattern):
    rewrite(whole / page, pattern, "2999")
    message = failure(whole)
    assert f"{Path(page)}: after " in message
    assert "2999" in message


def test_a_page_of_another_build_is_named(whole, later):
    shutil.copy(later / "index.html", whole)
    assert "index.html: after " in failure(whole)


def test_a_host_s_script_and_another_processor_s_rounding_pass(whole):
    rewrite(whole / "index.html", "</body>", "<script>count(1)</script></body>")
    card = whole / "api/players/atlas.json"
    rows = json.loads(card.read_text())["movement"]["rows"]
    index, points = max(enumerate(row["points"] for row in rows), key=lambda item: item[1])
    edit(card, lambda document: add(document, ("movement", "rows", index, "points"), 0.1))
    pattern = rf'(?<=class="up">\+){points:.1f}(?=</b></td>)'
    rewrite(whole / "players/atlas/index.html", pattern, f"{points + 0.1:.1f}")
    result = run(whole, "verify", ".")
    assert (result.exit_code, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("own", "said"),
    [
        ({"templates/parts/footer.html": "Mine"}, "templates of its own"),
        ({"content/rules.md": "# Rules"}, "method pages of its own"),
        ({"placings.yml": "css: a.css\nprior: auto", "a.css": "p {}"}, ""),
        ({"players/atlas.md": "---\nmodel: big\n---\nA *bold* one."}, ""),
    ],
)
def test_an_arena_s_own_files_are_no_alteration(tmp_path, own, said):
    run(fill(tmp_path, {"games.jsonl": lines(games(6)), **own}), "build")
    result = run(tmp_path, "verify", "_site")
    assert result.exit_code == 0
    assert said in result.stderr if said else not result.stderr
    assert (" pages and " in result.stdout) == (said != "templates of its own")


@pytest.mark.parametrize("argument", [".", "ratings.json"])
@pytest.mark.parametrize("folder", ["", "api"])
def test_the_two_files_alone_verify(built, tmp_path, folder, argument):
    names = ("ratings.json", "games.jsonl")
    fill(tmp_path / folder, {name: (built / "api" / name).read_bytes() for name in names})
    result = run(tmp_path, "verify", Path(folder, argument) if argument != "." else ".")
    assert result.exit_code == 0
    assert "39 rated games" in result.stdout
    assert "Not there to check: api/ratings.csv, " in result.stderr
    assert "5 files in api/players/" in result.stderr
    edit(tmp_path / folder / "ratings.json", lambda doc: add(doc, ("players", 0, "rating"), 1))
    assert "players.atlas.rating" in failure(tmp_path)


def test_the_data_page_says_how_to_install(tmp_path, built):
    assert "pip install " in (built / "data/index.html").read_text("utf-8")
    source = "git+https://git.test/a/placings@v2"
    run(fill(tmp_path, {"games.jsonl": lines(games(2))}), "build", "--install-from", source)
    assert f"pip install {source}\n" in (tmp_path / "_site/data/index.html").read_text("utf-8")
    refusal = run(tmp_path, "build", "--install-from", "git+https://me:s3cr3t@git.test/a")
    assert (refusal.exit_code, "s3cr3t" in refusal.output) == (2, False)


def test_a_seasons_own_address_checks_its_pages(built, host):
    site = shutil.copytree(built, host.folder / "sub")
    addresses = [f"{host.url}/sub/boards/odd/", "."]
    for address in addresses:
        result = run(site / "boards/odd", "verify", address)
        assert (result.exit_code, result.stderr) == (0, "")
        assert re.search(r"'Odd'.* \d+ pages", result.stdout)
    leader = json.loads((site / "boards/odd/api/ratings.json").read_text())["players"][0]
    rewrite(site / "boards/odd/index.html", rf">{leader['rating']:.0f}<", ">2999<")
    for address in addresses:
        result = run(site / "boards/odd", "verify", address)
        assert (result.exit_code, result.stdout) == (1, "") and "2999" in result.stderr


def test_pages_that_cannot_be_checked_are_not_called_verified(built, tmp_path):
    assert "api/site.json" in failure(shutil.copytree(built / "boards/odd", tmp_path / "odd"))
