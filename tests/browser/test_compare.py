"""Choosing two players, and what their record counts."""

import pytest
from playwright.sync_api import expect

import placings
from tests.browser.checks import assert_usable_on_desktop_and_phone
from tests.site.built import build, finish, simulated

LONG = "vendor/" + "a-very-long-model-name-" * 3
NAMES = ["Atlas", "Søren", "Łukasz", "O’Neil", "Céleste", "C#", "C++", LONG + "16k", LONG + "32k"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = {"players/atlas.md": "---\nmodel: vendor/giant\n---"}
    return build(tmp_path_factory.mktemp("compare"), simulated(60, NAMES), files, game_pages=0)


def expect_pair(page, *names):
    expect(page.locator(".duel")).to_be_visible()
    expect(page.locator(".duel thead a")).to_have_text([f"\u2068{name}\u2069" for name in names])


def test_an_address_may_name_players_in_any_case_or_spelling(visit, site):
    page = visit(site, "compare/?a=ATLAS&b=soren")
    expect_pair(page, "Atlas", "Søren")
    page.goto("compare/?a=c%23&b=O'Neil")
    expect_pair(page, "C#", "O’Neil")


def test_an_unknown_name_is_said_to_be_and_no_other_pair_is_shown(visit, site):
    page = visit(site, "compare/?a=<b>nobody</b>&b=atlas")
    expect(page.locator("#verdict")).to_contain_text("is called “\u2068<b>nobody</b>\u2069”")
    expect(page.locator(".duel")).to_be_hidden()
    expect(page.locator("#test")).to_be_empty()
    page.get_by_label("First").select_option(label="Céleste")
    expect_pair(page, "Céleste", "Atlas")


def test_search_ignores_case_accents_and_marks(visit, site):
    page = visit(site, "compare/?b=c%2B%2B")
    search = page.get_by_role("searchbox").first
    wanted = {"SOREN": "Søren", "lukas": "Łukasz", "o'ne": "O’Neil", "cele": "Céleste"}
    wanted |= {"søren": "Søren", "oneil": "O’Neil", "c#": "C#", "giant": "Atlas"}
    for words, name in (wanted | {"-32k": LONG + "32k"}).items():
        search.fill(words)
        expect_pair(page, name, "C++")
    search.fill("very long")
    expect(page.get_by_text("2 names match.")).to_be_visible()
    expect(page.get_by_label("First").locator("option")).to_have_count(2)
    page.get_by_label("First").select_option(label=LONG + "16k")
    search.fill("zzz")
    expect(page.get_by_text("No names match.")).to_be_visible()
    assert_usable_on_desktop_and_phone(page)
    page.reload()
    expect_pair(page, LONG + "16k", "C++")


def test_the_record_says_whether_it_counts_games_or_pairs_of_seats(visit, site, tmp_path):
    expect(visit(site, "compare/").locator(".duel tbody th").first).to_contain_text("(games)")
    page = visit(build(tmp_path, [finish("a", "a", "b", "b")]), "compare/?a=a&b=b")
    row = page.locator(".duel tbody tr").first.locator("th, td")
    expect(row).to_have_text(["Finished above the other (pairs of seats)", "4", "0"])
    expect(page.locator("#leaders")).to_contain_text("counts pairs of seats, not games")


@pytest.mark.parametrize("step", [1, -1])
def test_the_page_has_pythons_figures(visit, site, step):
    board = placings.rate(site / "api/games.jsonl", bootstrap=50)
    first, second = board.players[0], board.players[2]
    page = visit(site, "compare/?a={}&b={}".format(*[first.slug, second.slug][::step]))
    found = board.compare(first.player, second.player)
    expect(page.locator("#chance")).to_have_text(f"{found.chance:.0%}")
    expect(page.locator("#p")).to_have_text(f"{found.p:.3f}")
    expect(page.locator("#needed")).to_contain_text(f"{found.games_needed:,}")
    interval = f"{found.low:.0f} to {found.high:.0f}".replace("-", "−")
    expect(page.locator("#test")).to_contain_text(interval)


def test_elo_is_left_out_with_its_column(visit, tmp_path):
    page = visit(build(tmp_path, simulated(20, 5), columns=["games"], game_pages=0), "compare/")
    expect(page.locator(".duel")).to_contain_text("Wins")
    expect(page.locator(".duel")).not_to_contain_text("Elo")
