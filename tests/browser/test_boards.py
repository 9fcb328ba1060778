"""The board switcher keeps the reader's place."""

import pytest
from playwright.sync_api import expect

from tests.site.built import build, finish, simulated

GAMES = [*simulated(130, 6, details=True), finish("newcomer", "p3", id="debut", map="Ridge")]
BOARDS = [{"name": "Games", "where": {"map": "Delta"}}, {"name": "Next", "since": "2030-01-01"}]
DELTA = "boards/games/"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    games = [{"finished_at": "2026-12-02T12:00:00Z", **game} for game in GAMES]
    return build(tmp_path_factory.mktemp("boards"), games, boards=BOARDS, game_pages=1)


def tab(page, name):
    return page.get_by_label("Boards").get_by_role("link", name=name)


@pytest.mark.parametrize(
    ("start", "board", "end"),
    [
        ("?sort=-wins&q=p1", "Games", f"{DELTA}?sort=-wins&q=p1"),
        (f"{DELTA}compare/?a=p2&b=p4", "Overall", "compare/?a=p2&b=p4"),
        ("players/p1/#share", "Games", f"{DELTA}players/p1/#share"),
        (f"{DELTA}method/elo/", "Next", "boards/next/method/elo/"),
        ("balance/", "Games", f"{DELTA}balance/"),
        ("players/newcomer/#share", "Games", DELTA),
        ("games/debut/", "Games", f"{DELTA}games/"),
        ("games/page-2.html", "Next", "boards/next/games/"),
        ("method/effects/", "Next", "boards/next/method/"),
        ("compare/?a=p2&b=p4", "Next", "boards/next/"),
    ],
)
def test_it_leads_to_the_same_view_or_the_nearest(visit, home_of, site, start, board, end):
    page = visit(site, start)
    tab(page, board).click()
    expect(page).to_have_url(home_of(site) + end)
    expect(tab(page, board)).to_have_attribute("aria-current", "true")


def test_a_choice_made_on_the_page_is_kept_also_for_a_new_tab(visit, home_of, site):
    page = visit(site)
    page.get_by_role("searchbox").fill("p2")
    tab(page, "Games").hover()
    expect(tab(page, "Games")).to_have_attribute("href", f"{home_of(site)}{DELTA}?q=p2")
    tab(page, "Games").press("Enter")
    expect(page.locator("#ranked tbody tr:visible")).to_have_count(1)
    expect(page).to_have_url(f"{home_of(site)}{DELTA}?q=p2")


def test_without_javascript_it_keeps_the_section(visit, home_of, site):
    page = visit(site, "games/page-2.html", javascript=False)
    tab(page, "Next").click()
    expect(page).to_have_url(f"{home_of(site)}boards/next/games/")
