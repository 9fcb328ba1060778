"""The published files: links, schemas, feeds, size and repeatability."""

import csv
import html
import json
import re
from functools import cache, partial
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt
from PIL import Image

import placings
from tests.arenas import ROOT
from tests.folders import contents
from tests.site.built import Page, build, build_full, finish, read_json, simulated

HOME = "https://arena.invalid/sub/path/"
ATOM = "{http://www.w3.org/2005/Atom}"
SCHEMA_OF = {"players": "player", "games": "game-page", "badges": "badge", "replays": "replay"}
ALL_DRAWN = [{"seats": [{"player": name, "place": 1} for name in "abc"]}]


def broken_links(site):
    page_at = cache(Page)
    for file in site.rglob("*.html"):
        for link in page_at(file).values("href", "src"):
            url = urljoin(HOME + file.relative_to(site).as_posix(), link)
            if not url.startswith("https://arena.invalid/"):
                continue
            address, _, anchor = url.removeprefix(HOME).partition("#")
            target = site / address.partition("?")[0]
            target = target / "index.html" if target.is_dir() else target
            if not target.is_file() or (anchor and anchor not in page_at(target).values("id")):
                yield file, link


def test_every_link_and_anchor_resolves(full):
    assert list(broken_links(full)) == []


@pytest.mark.parametrize(
    ("games", "finding"),
    [
        ([], "No games yet."),
        ([finish("a", "b", void=True)], "No game is rated."),
        ([finish("a", "b")], "No player is ranked."),
        (ALL_DRAWN, "No player is ranked."),
        (ALL_DRAWN * 5, "3 players share the lead."),
    ],
)
def test_the_smallest_arenas_make_whole_sites(tmp_path, games, finding):
    site = build(tmp_path, games, url=HOME)
    assert finding in Page(site).text
    assert list(broken_links(site)) == []
    for file in site.rglob("*.html"):
        assert not re.search(r"\b(None|nan|inf)\b", Page(file).text), file


def test_links_are_relative_except_on_the_404_page(full):
    rooted = {
        file.name
        for file in full.rglob("*.html")
        if any(link.startswith("/") for link in Page(file).values("href", "src"))
    }
    assert rooted == {"404.html"}
    assert "/sub/path/games/" in Page(full / "404.html").values("href")


def test_no_two_sentences_run_together(full):
    for file in full.rglob("*.html"):
        assert not re.findall(r"[a-z0-9%][.,][A-Z][a-z ]", Page(file).text), file


@cache
def schema(site, name):
    return jsonschema.Draft202012Validator(read_json(site / f"api/schema/{name}.json"))


def validated_files(site):
    files = [path for path in site.glob("**/api/**/*.json") if path.parent.name != "schema"]
    for path in files:
        schema(site, SCHEMA_OF.get(path.parent.name, path.stem)).validate(read_json(path))
    return files


def test_a_harvested_arenas_files_and_events_fit_their_schemas(tmp_path):
    site, repository = tmp_path / "site", Path(__file__).parents[2]
    placings.build(repository, site, bootstrap=0, game_pages=2)
    assert [path.parent.name for path in validated_files(site)].count("replays") == 20
    assert "shows 20 replays" in Page(site / "method/harvest").text
    events = (repository / "examples/tanks/engine/replays/match-160.jsonl").read_bytes()
    for line in events.splitlines():
        schema(site, "replay-event").validate(json.loads(line))
    assert not schema(site, "replay").is_valid({"frames": 1})


def test_every_json_file_fits_its_schema(full):
    validator, files = partial(schema, full), validated_files(full)
    for line in (full / "api/games.jsonl").read_text().splitlines():
        validator("game").validate(json.loads(line))
    validator("settings").validate(read_json(full / "api/ratings.json")["run"]["settings"])
    assert len(files) > 50
    assert not validator("game").is_valid({"id": "no seats"})
    assert not validator("settings").is_valid({"ancor": "p0"})


def test_the_csv_holds_the_rows_of_ratings_json(full):
    with (full / "api/ratings.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for row, player in zip(rows, read_json(full / "api/ratings.json")["players"], strict=True):
        assert {key: row[key] for key in player} == {
            key: "" if value is None else str(value) for key, value in player.items()
        }


def test_the_elo_standings_are_the_last_stamps(full):
    last = {}
    for line in (full / "api/games.jsonl").read_text().splitlines():
        last |= {s["player"]: s["elo_after"] for s in json.loads(line)["seats"] if "elo_after" in s}
    players = read_json(full / "api/standings.json")["players"]
    assert {player["player"]: player["elo"] for player in players} == last
    assert [player["elo"] for player in players] == sorted(last.values(), reverse=True)


def test_the_feed_has_the_newest_results(full):
    entries = ElementTree.parse(full / "feed.xml").findall(f"{ATOM}entry")
    titles = [entry.findtext(f"{ATOM}title") for entry in entries]
    assert titles[:3] == ["forfeit: p0 wins", "drawn: a draw", "broken: not rated (void)"]
    assert entries[0].find(f"{ATOM}link").get("href") == f"{HOME}games/forfeit/"
    assert len({entry.findtext(f"{ATOM}id") for entry in entries}) == 50


def test_the_sitemap_lists_every_page(full):
    listed = {url[0].text for url in ElementTree.parse(full / "sitemap.xml").getroot()}
    pages = {path.relative_to(full).as_posix() for path in full.rglob("*.html")} - {"404.html"}
    assert listed == {HOME + page.removesuffix("index.html") for page in pages}


def test_a_card_has_a_preview_and_a_badge(full):
    image = next(
        a["content"]
        for _, a in Page(full / "players/p0").elements
        if a.get("property") == "og:image"
    )
    with Image.open(full / image.removeprefix(HOME)) as preview:
        assert preview.size == (1200, 630)
    player = read_json(full / "api/players/p0.json")["standing"]
    badge = read_json(full / "api/badges/p0.json")
    assert list(badge) == ["schemaVersion", "label", "message", "color"]
    assert badge["message"] == f"#{player['rank']} · {player['rating']:.0f}"


def test_a_page_has_the_four_properties_that_open_graph_requires(full):
    found = {a.get("property"): a.get("content") for _, a in Page(full / "players/p0").elements}
    assert found.keys() >= {"og:title", "og:image"}
    assert (found["og:type"], found["og:url"]) == ("website", f"{HOME}players/p0/")


def test_markdown_keeps_the_readme_snippet_s_picture_whole(full):
    """A paragraph that ends inside `<picture>` closes it, and the dark source is then lost."""
    page = html.unescape((full / "share/index.html").read_text("utf-8"))
    manual = (ROOT / "docs/site.md").read_text("utf-8")
    for snippet in (
        re.search(r'(?s)<pre class="address">(<a .*?)</pre>', page)[1],
        re.search(r"(?s)```html\n(.*?)\n```", manual)[1],
    ):
        assert "<picture>" in snippet
        assert MarkdownIt().render(snippet) == snippet


def test_without_an_address_previews_and_snippets_still_name_their_own_board(tmp_path):
    site = build(tmp_path, [finish("a", "b")], boards=[{"name": "Duels", "where": {"seats": "2"}}])
    card = site / "boards/duels/players/a"
    image = next(value for value in Page(card).values("content") if value.endswith(".png"))
    assert (card / image).samefile(card / "preview.png")
    assert "(SITE_URL/boards/duels/players/a/)" in Page(card).text
    for address in ("data", "method/verify"):
        assert "verify SITE_URL/boards/duels/" in Page(site / "boards/duels" / address).text


def test_each_board_has_its_own_pages_and_api(full):
    assert [entry["path"] for entry in read_json(full / "api/boards.json")] == [
        "boards/delta/",
        "boards/next/",
    ]
    lines = (full / "boards/delta/api/games.jsonl").read_text().splitlines()
    assert {json.loads(line)["map"] for line in lines} == {"Delta"}
    assert f"{len(lines)} rated games between 8 players" in Page(full / "boards/delta").text
    assert "only games where “map” is Delta." in Page(full / "boards/delta/method/results").text
    assert "No games yet." in Page(full / "boards/next").text
    assert "../../../boards/next/games/" in Page(full / "boards/delta/games").values("href")
    assert "Finishing order: p0, p1, p2." in Page(full / "games/forfeit").values("content")
    assert "../../../../boards/next/" in Page(full / "boards/delta/players/p0").values("href")


def test_the_landing_page_is_under_100_kb_at_50_players(tmp_path):
    names = [f"vendor/a-typical-model-name-{n}" for n in range(50)]
    site = build(tmp_path, simulated(400, names, details=True), game_pages=6)
    assets = [link for link in Page(site).values("href", "src") if link.endswith((".css", ".js"))]
    assert len(assets) == 2
    assert not any(urlsplit(link).netloc for link in assets)
    assert sum((site / path).stat().st_size for path in ["index.html", *assets]) < 100_000


def test_the_same_input_gives_the_same_bytes(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1790000000")
    assert contents(build_full(tmp_path / "one")) == contents(build_full(tmp_path / "two"))
