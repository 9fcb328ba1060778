"""Team arenas' pages, and the table of strengths, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_fits, assert_usable_on_desktop_and_phone
from tests.site.built import build, read_json
from tests.site.teams import build_awkward_teams, build_mixed, build_werewolf, matches


@pytest.fixture(scope="module")
def wolves(tmp_path_factory):
    return build_werewolf(tmp_path_factory.mktemp("wolves"))


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return build_mixed(tmp_path_factory.mktemp("mixed"))


@pytest.mark.parametrize(
    ("arena", "address"),
    [
        *(("wolves", address) for address in ("", "players/fox/", "games/g399/", "balance/")),
        *(("wolves", address) for address in ("strengths/", "strengths/role/")),
        *(("mixed", address) for address in ("", "games/g117/", "games/together/", "strengths/")),
    ],
)
def test_a_page_is_accessible_on_a_desktop_and_on_a_phone(request, visit, arena, address):
    page = visit(request.getfixturevalue(arena), address)
    assert_usable_on_desktop_and_phone(page)


def test_awkward_labels_run_nothing_and_break_no_layout(visit, tmp_path):
    site = build_awkward_teams(tmp_path)
    page = visit(site, width=375)
    patterns = ("strengths/**", "balance", "games", "games/g?", "players/*", "method/*")
    folders = [found for pattern in patterns for found in site.glob(pattern) if found.is_dir()]
    for width in (375, 1280):
        page.set_viewport_size({"width": width, "height": 700})
        for folder in (site, *folders):
            page.goto(f"{folder.relative_to(site).as_posix()}/")
            assert_fits(page)


def test_all_eight_sections_are_in_sight_on_a_phone(visit, wolves):
    tabs = visit(wolves, width=375).get_by_label("Sections")
    hidden = "nav => [nav.children.length, nav.scrollWidth - nav.clientWidth]"
    assert tabs.evaluate(hidden) == [8, 0]


def test_strengths_reads_without_javascript(visit, wolves):
    page = visit(wolves, "strengths/", javascript=False)
    assert page.locator(".values tbody tr:visible").count() == 6
    assert not page.locator(".find").is_visible()


def test_strengths_sorts_all_its_pages_by_a_value_and_filters(visit, tmp_path):
    games = matches(500, 230, [(2, 2)], labels=["red", "blue"])
    site = build(tmp_path, games, ratings_by=["team"], game_pages=0, bootstrap=0)
    players = [p for p in read_json(site / "api/ratings.json")["players"] if not p["group"]]
    as_red = {p["player"]: p["by"]["team"].get("red", {}).get("rating") for p in players}
    page = visit(site, "strengths/")
    names = page.locator(".values tbody tr:visible bdi")
    expect(names).to_have_count(40)
    page.get_by_role("button", name="red").click()
    for _ in range(2):
        page.click(".more-rows")
    expect(names).to_have_count(len(players))
    shown = [as_red[name] for name in names.all_inner_texts()]
    known = [round(rating) for rating in shown if rating]
    assert known == sorted(known, reverse=True)
    assert set(shown[len(known) :]) == {None}
    page.fill(".find", "p229")
    expect(names).to_have_text(["p229"])


def test_comparing_speaks_of_sides_and_of_games_together(visit, wolves):
    partners = read_json(wolves / "api/players/owl.json")["partners"]
    record = next(row for row in partners if row["partner"] == "wren")
    page = visit(wolves, "compare/?a=owl&b=wren")
    expect(page.locator("#test")).to_contain_text("a side as strong as")
    together = f"On the same side, they won {record['wins']} of {record['games']}."
    expect(page.locator("#record")).to_have_text(together)
