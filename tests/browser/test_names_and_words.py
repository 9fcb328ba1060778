"""Display names and the arena's own words, on every kind of page."""

import re
from html import unescape

import pytest
from playwright.sync_api import expect

import placings
from tests.arenas import ROOT, run
from tests.browser.checks import assert_fits
from tests.folders import fill
from tests.site.built import Page, build, finish, read_json, simulated

SHOWN = ["Søren <b>", "Łukasz", "Cedar", "Dune"]
FACTS = "player,name\n" + "".join(f"raw{n},{name}\n" for n, name in enumerate(SHOWN))
WORDS = {"faction": "civilization", "map": "king's <realm>", "seat": "start"}


def simulated_arena(teams):
    games = simulated(60, [f"raw{n}" for n in range(4)], details=True)
    for number, game in enumerate(games):
        game["map"] = f"m{number % 9}"
        for seat in game["seats"] if teams else ():
            place = (seat["place"] + 1) // 2
            seat |= {"team": f"t{place}", "place": place, "score": 10 - place}
    return games


@pytest.fixture(scope="module", params=[False, True], ids=["solo", "teams"])
def site(tmp_path_factory, request):
    return build(
        tmp_path_factory.mktemp("words"),
        simulated_arena(request.param),
        {"facts.csv": FACTS},
        profiles="facts.csv",
        words=WORDS,
        anchor="raw3",
        game_pages=3,
        drift=0,
        ratings_by=["map"],
        adjust_for=["faction"],
        boards=[{"name": "One", "where": {"map": "m1"}}],
    )


def said(path):
    """Its text, with its title and descriptions, but without addresses."""
    text = Page(path).text + " ".join(Page(path).values("content", "alt", "aria-label"))
    text += " ".join(re.findall(r"<title>(.*?)</title>", path.read_text("utf-8")))
    return re.sub(r"\S*(/|%2F)\S*|Plays as raw\d", "", unescape(text))


def test_no_page_or_picture_has_a_raw_name_or_a_replaced_word(site):
    files = [path for kind in ("html", "xml", "svg") for path in site.rglob(f"*.{kind}")]
    assert {"feed.xml", "board.svg", "index.html"} <= {path.name for path in files}
    found = {
        str(path.relative_to(site)): words
        for path in files
        if (words := re.findall(r"(?i).{0,30}\b(?:raw\d|factions?|(?<!heat )maps?)\b", said(path)))
    }
    assert found == {}
    assert "8 most played king's <realm>s" in Page(site / "players/raw0").text
    assert read_json(site / "api/games/g59.json")["order"][0]["player"].startswith("raw")
    result = run(site, "verify", site)
    assert (result.exit_code, result.stderr) == (0, "")


def test_the_viewer_has_the_names(visit, site):
    page = visit(site, "game/?id=g3", width=320)
    expect(page.locator(".finish")).to_contain_text(re.compile("|".join(SHOWN)))
    expect(page.locator("main")).not_to_contain_text("raw")
    assert_fits(page)


def test_a_game_has_the_names_and_the_words(visit, site):
    page = visit(site, "games/g59/", width=320)
    expect(page.locator(".details thead th").nth(1)).to_have_text("Start")
    expect(page.locator(".details thead th").nth(2)).to_have_text("Civilization")
    expect(page.locator(".about dt")).to_have_text(["King's <realm>"])
    expect(page.locator("h1")).to_contain_text(re.compile("|".join(SHOWN)))
    expect(page.locator("main")).not_to_contain_text("raw")
    assert_fits(page)


@pytest.mark.parametrize("words", ["RAW0", "soren", "Søren <b>"])
def test_the_search_finds_either_name(visit, site, words):
    page = visit(site, "games/")
    page.get_by_label("King's <realm>").fill("m1")
    page.get_by_label("Player").fill(words)
    page.keyboard.press("Enter")
    expect(page.locator("#found mark")).to_have_text(["Søren <b>"] * 7)
    expect(page.get_by_label("Player")).to_have_value("Søren <b>")
    expect(page.locator("#found")).not_to_contain_text("raw")


@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.parametrize("address", ["games/", "games/?page=1"])
def test_a_list_shows_the_ends_of_long_names_on_a_phone(visit, tmp_path, seats, address):
    names = [f"vendor/a-long-family-name-instruct-{size}k" for size in (16, 32, 64, 128)][:seats]
    page = visit(build(tmp_path, [finish(*names)]), address, width=320)
    shown = page.locator(f"{'#found' if '?' in address else '#listing'} .order bdi")
    expect(shown).to_have_text(names)
    overflow = "(n) => n.getBoundingClientRect().right - n.parentNode.getBoundingClientRect().right"
    assert max(name.evaluate(overflow) for name in shown.all()) <= 1
    assert_fits(page)


def test_a_replay_has_the_display_names(visit, tmp_path):
    players = read_json(ROOT / "examples/tanks/replays/match-160.json")["players"]
    rows = "".join(f"{name},Commander of the {n}th\n" for n, name in enumerate(players, 4))
    table = fill(tmp_path, {"facts.csv": f"player,name\n{rows}"}) / "facts.csv"
    placings.build(ROOT, tmp_path / "site", bootstrap=0, game_pages=0, profiles=str(table))
    page = visit(tmp_path / "site", "games/match-160/")
    expect(page.locator(".unit title").first).to_contain_text("Commander of the")
    labels = page.locator("#series figure").first.locator(".name").all_text_contents()
    assert len(set(labels)) == len(players)
    names = page.locator("main bdi, main title").all_text_contents() + labels
    assert [text for text in names if any(player in text for player in players)] == []


@pytest.mark.parametrize("words", ["raw1", "lukasz"])
def test_compare_finds_either_name(visit, site, words):
    page = visit(site, "compare/?a=raw0&b=raw2")
    page.get_by_label("Search list 2 by name").fill(words)
    expect(page.locator(".duel thead a")).to_contain_text(SHOWN[:2])
