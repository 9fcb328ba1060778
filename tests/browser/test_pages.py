"""Each kind of page loads cleanly, is accessible in both themes, and fits a phone."""

from urllib.parse import quote

import pytest

from tests.browser.checks import assert_accessible, assert_fits, assert_usable_on_desktop_and_phone
from tests.site.built import AWKWARD_NAMES, build, read_json, simulated

KINDS = [
    "",
    "players/p0/",
    "games/page-2.html",
    "games/g109/",
    "compare/",
    "calibration/",
    "balance/",
    "method/elo/",
    "data/",
    "boards/next/",
    "404.html",
]


@pytest.mark.parametrize("address", KINDS)
def test_a_page_is_accessible_on_a_desktop_and_on_a_phone(visit, full, address):
    page = visit(full, address)
    assert_usable_on_desktop_and_phone(page)


def test_awkward_names_run_nothing_and_break_no_layout(visit, tmp_path):
    site = build(tmp_path, simulated(30, AWKWARD_NAMES, details=True), anchor="W" * 200)
    players = read_json(site / "api/ratings.json")["players"]
    page = visit(site, width=375)
    for player in players:
        page.goto(f"players/{player['slug']}/")
        assert page.inner_text("h1") == player["player"]
        assert_fits(page)
    long_name = next(player["slug"] for player in players if len(player["player"]) == 200)
    others = ["./", "games/", f"compare/?b={long_name}", "method/", "method/elo/", "method/refits/"]
    for address in others + [f"games/g{number}/" for number in range(6)]:
        page.goto(address)
        if address.startswith("compare"):
            page.wait_for_selector(".duel")
        assert_fits(page)


@pytest.mark.parametrize("accent", ["#ff0", "#001"])
def test_any_accent_is_made_readable_in_both_themes(visit, tmp_path, accent):
    page = visit(build(tmp_path, simulated(12, 4), accent=accent), "compare/")
    assert_accessible(page)
    page.emulate_media(color_scheme="dark")
    assert_accessible(page)


@pytest.mark.smoke
def test_the_chosen_theme_follows_the_reader(visit, full):
    page = visit(full)
    paper = "getComputedStyle(document.documentElement).backgroundColor"
    light = page.evaluate(paper)
    page.get_by_role("button", name="themes").press("Enter")
    dark = page.evaluate(paper)
    page.goto("method/")
    assert page.evaluate(paper) == dark != light


def test_a_site_built_without_its_address_works_it_out(visit, tmp_path):
    page = visit(build(tmp_path, simulated(6, 4, 2)), "players/gone/", missing=True)
    home = page.url.removesuffix("players/gone/")
    page.click(f'main a[href="{home}games/"]')
    assert page.inner_text("h1") == "6 games, 6 rated."
    assert_accessible(page)
    page.goto("players/p0/")
    badge = quote(f"{home}api/badges/p0.json", safe="")
    own, shields = page.locator("pre").all_text_contents()
    assert own == f"[![Rating]({home}api/badges/p0.svg)]({home}players/p0/)"
    assert shields.endswith(f"?url={badge})]({home}players/p0/)")
    page.goto("method/verify/")
    assert page.inner_text("pre") == f"placings verify {home}"


def test_a_sheet_of_paper_gets_the_whole_page_in_ink(visit, full):
    page = visit(full, width=718, theme="dark")
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(20, 23, 29)"
    assert page.locator("#ranked").get_by_text("Cost/game").is_visible()
    for address in KINDS:
        page.goto(address or "./")
        assert_fits(page)


def test_all_seven_sections_are_in_sight_on_a_phone(visit, full):
    tabs = visit(full, width=375).get_by_label("Sections")
    assert tabs.evaluate("nav => [nav.children.length, nav.scrollWidth - nav.clientWidth]") == [
        7,
        0,
    ]


def test_a_phone_shows_the_players_off_the_value_frontier(visit, full):
    marks = visit(full, width=375).locator(".chart .quiet:not(.whisker)")
    assert set(marks.evaluate_all("all => all.map(m => getComputedStyle(m).display)")) == {"inline"}


@pytest.mark.parametrize("width", [360, 390, 1280])
def test_a_statements_figures_stand_in_one_column(visit, full, width):
    cells = visit(full, "players/p0/", width=width).locator(".account .points")
    edges = cells.evaluate_all(
        "all => all.map(cell => Math.round(cell.getBoundingClientRect().right))"
    )
    assert len(edges) == 8 and len(set(edges)) == 1
