"""Sorting, filtering and comparing, and the table without JavaScript."""

from statistics import NormalDist

import numpy as np
import pytest
from playwright.sync_api import expect

import placings
from placings.board import cards
from placings.site.pages import paging
from tests.site.built import build, finish, read_json, simulated

GAMES = [*simulated(60, 12, details=True), finish("Céleste", "p3"), finish("far", "away")]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build(tmp_path_factory.mktemp("board"), GAMES, game_pages=0)


@pytest.fixture(scope="module")
def ranked(site):
    return [player for player in read_json(site / "api/ratings.json")["players"] if player["rank"]]


def expect_names(page, players, section="#ranked"):
    expect(page.locator(f"{section} tbody bdi:visible")).to_have_text(
        [p["player"] for p in players]
    )


def test_the_table_is_on_the_first_screen_without_javascript(visit, site, ranked):
    page = visit(site, javascript=False)
    expect_names(page, ranked)
    first = page.locator("#ranked tbody tr").first
    expect(first).to_be_in_viewport()
    for key in ("rating", "low", "high"):
        assert f"{ranked[0][key]:.0f}" in first.text_content()
    expect(page.locator("input:visible, button:visible")).to_have_count(0)


def test_sorting_is_kept_in_the_url(visit, site, ranked):
    page = visit(site)
    page.locator("#ranked").get_by_role("button", name="Games").press("Enter")
    expect_names(page, sorted(ranked, key=lambda p: -p["games"]))
    page.locator("#ranked").get_by_role("button", name="Games").click()
    assert page.url.endswith("?sort=games")
    page.reload()
    expect_names(page, sorted(ranked, key=lambda p: p["games"]))
    expect(page.locator("#ranked [aria-sort=ascending]")).to_have_text("Games")
    page.goto("?sort=cost")
    expect_names(page, sorted(ranked, key=lambda p: p["cost_per_game"]))


def test_filtering_ignores_accents_and_is_kept_in_the_url(visit, site):
    page = visit(site)
    page.get_by_role("searchbox").fill("cele")
    expect(page.get_by_role("status")).to_contain_text("1 name matches")
    page.reload()
    expect_names(page, [{"player": "Céleste"}], "#standings")


def test_a_paged_board_is_sorted_and_filtered_whole(visit, tmp_path, monkeypatch, ranked):
    monkeypatch.setattr(paging, "PLAYERS_PER_PAGE", 5)
    page = visit(build(tmp_path, GAMES, game_pages=0), "page-2.html")
    expect_names(page, ranked[5:10])
    page.get_by_role("button", name="Wins").press("Enter")
    expect_names(page, sorted(ranked, key=lambda p: -p["wins"]))
    expect(page.locator("#ranked").get_by_role("button", name="Wins")).to_be_focused()
    page.get_by_role("searchbox").fill("far")
    expect_names(page, [{"player": "far"}], "#standings")


def true_z(one, other):
    board = placings.rate(GAMES, bootstrap=50)
    gap = abs(board.standing_of[one].rating - board.standing_of[other].rating)
    ((error,),) = board.fit.gaps.errors(
        *(np.array([board.rated.index_of[p]]) for p in (one, other))
    )
    return gap / error, error


def test_comparing_two_players(visit, site):
    page = visit(site, "compare/")
    page.get_by_label("First").select_option("p4")
    page.get_by_label("Second").select_option("p2")
    assert page.url.endswith("?a=p4&b=p2")
    page.reload()
    expect(page.locator("#p")).to_be_visible()
    z, _ = true_z("p4", "p2")
    shown = float(page.inner_text("#p").removeprefix("<"))
    assert shown == pytest.approx(2 * NormalDist().cdf(-z), abs=0.002)
    places = [{seat["player"]: seat["place"] for seat in game["seats"]} for game in GAMES]
    above = [game["p4"] < game["p2"] for game in places if {"p4", "p2"} <= set(game)]
    record = page.locator(".duel tbody tr").first.locator("td")
    expect(record).to_have_text([str(sum(above)), str(len(above) - sum(above))])
    page.get_by_label("Second").select_option("far")
    expect(page.locator("#verdict")).to_contain_text("cannot be compared")


def test_far_down_a_large_board_the_interval_is_an_upper_bound(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(cards, "MOST_GAP_ERRORS", 2)
    page = visit(build(tmp_path, GAMES, game_pages=0), "compare/?a=p6&b=p9")
    expect(page.locator("#test")).to_contain_text("±")
    _, error = true_z("p6", "p9")
    assert 1.96 * error <= int(page.inner_text("#test").rpartition("±")[2]) < 6 * error
