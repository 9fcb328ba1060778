"""Drift, versions and inactive players in a browser."""

import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible, assert_fits
from tests.site import careers
from tests.site.built import build, finish


@pytest.mark.parametrize(
    ("arena", "card"), [(careers.build_drifting, "comet"), (careers.build_versioned, "atlas")]
)
def test_the_charts_pages_are_accessible(visit, tmp_path, arena, card):
    site = arena(tmp_path)
    for address, width, theme in (("", 375, "light"), (f"players/{card}/", 375, "dark")):
        page = visit(site, address, width=width, theme=theme)
        assert_accessible(page)
        assert_fits(page)


def test_folded_inactive_players_are_filtered_and_sorted_by_date(visit, tmp_path):
    games = [finish(f"old{n}", "b", finished_at=f"{1960 + n}-01-{28 - n}") for n in range(12)]
    page = visit(build(tmp_path, [*games, finish("a", "b", finished_at="2026-01-01")], drift=0))
    names = page.locator("#inactive tbody bdi:visible")
    expect(names).to_have_count(0)
    page.fill(".find", "old1")
    page.get_by_role("button", name="Last game").click()
    expect(names).to_have_text(["old11", "old10", "old1"])


@pytest.mark.parametrize("arena", [careers.build_awkward_versions, careers.build_checkpoints])
def test_awkward_or_many_versions_break_no_layout(visit, tmp_path, arena):
    site = arena(tmp_path)
    page = visit(site, width=375)
    folders = [f for own in ("compare", "games", "games/g*", "players/*") for f in site.glob(own)]
    for folder in (site, *folders):
        page.goto(f"{folder.relative_to(site).as_posix()}/")
        assert_fits(page)
