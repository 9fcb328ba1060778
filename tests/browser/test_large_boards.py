"""Finding, sorting and comparing on a board too long for one page, where few have a card."""

import pytest
from playwright.sync_api import expect

from tests.browser.checks import tick
from tests.site.built import build, finish, read_json
from tests.site.test_large_boards import CARDS, GAMES, scale_down


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    games = [*GAMES, finish("p3", "Céleste"), finish("p3", "p")]
    files = {f"players/p{n}.md": "---\norganisation: Acme\n---\n" for n in (0, 39)}
    with pytest.MonkeyPatch.context() as patch:
        scale_down(patch)
        folder = tmp_path_factory.mktemp("large")
        return build(folder, games, files, cards=CARDS, game_pages=0, ratings_by=["map"])


@pytest.fixture(scope="module")
def rows(site):
    return read_json(site / "api/ratings.json")["players"]


def names(page):
    return page.locator("#standings tbody tr:visible .who bdi")


def test_the_filter_finds_a_name_on_any_page_and_it_leads_to_its_games(visit, site):
    page = visit(site)
    page.get_by_role("searchbox").fill("celes")
    expect(names(page)).to_have_text(["Céleste"])
    expect(page.get_by_role("status")).to_have_text("1 name matches “celes”.")
    names(page).click()
    expect(page.get_by_role("status")).to_have_text("1 game matches.")


def test_of_too_many_matches_the_very_name_is_shown(visit, site):
    page = visit(site, "page-2.html?q=p")
    expect(page.get_by_role("status")).to_contain_text("41 names match “p”. This shows")
    assert "p" in names(page).all_inner_texts()
    page.get_by_role("searchbox").fill("nobody")
    expect(page.get_by_role("status")).to_contain_text("No names match")
    expect(names(page)).to_have_count(0)


def test_matches_are_sorted_and_the_whole_board_says_why_it_is_not(visit, site, rows):
    page = visit(site, "?sort=-name")
    expect(page.get_by_role("status")).to_contain_text("too long to sort")
    expect(names(page)).to_have_text([row["player"] for row in rows[:3]])
    tick(page, "Organisation", "Acme")
    expect(names(page)).to_have_text(["p39", "p0"])


def test_the_strengths_are_filtered_too(visit, site):
    expect(names(visit(site, "strengths/?q=p38"))).to_have_text(["p38"])


def test_compare_says_who_has_no_card(visit, site, rows):
    page = visit(site, f"compare/?a={rows[-1]['slug']}")
    expect(page.locator("#verdict")).to_contain_text(f"only the first {CARDS} players have one")
    page.get_by_label("First").select_option(rows[CARDS - 1]["slug"])
    expect(page.locator("#chance")).to_contain_text("%")
