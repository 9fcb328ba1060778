"""Pictures and badges as a browser shows them, and the snippets that name them."""

import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_usable_on_desktop_and_phone
from tests.site.built import AWKWARD_NAMES, build, read_json, simulated

BOXES = """[...document.querySelectorAll("text")].map((text) => {
  const { left, right } = text.getBoundingClientRect();
  return [text.getAttribute("y"), left, right];
})"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    games = simulated(60, AWKWARD_NAMES[1:] + AWKWARD_NAMES[:1])
    title = "</title><script>alert(1)</script> & a title that goes on for rather too long"
    return build(tmp_path_factory.mktemp("share"), games, title=title, simulated=True, game_pages=0)


@pytest.mark.parametrize("address", ["share/", "players/{slug}/"])
def test_each_snippet_is_copied_and_names_pictures_that_load(visit, site, address):
    address = address.format(**read_json(site / "api/ratings.json")["players"][0])
    page = visit(site, address)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == page.locator("pre").first.text_content()
    width = (
        "async (src) => { const i = new Image(); i.src = src; await i.decode(); return i.width }"
    )
    pictures = re.findall(r"http://[^\"()]+\.svg", copied)
    assert pictures
    assert all(page.evaluate(width, url) > 50 for url in pictures)
    assert_usable_on_desktop_and_phone(page)


def test_without_a_clipboard_the_snippet_is_selected(visit, site):
    page = visit(site, "share/")
    page.evaluate("delete Navigator.prototype.clipboard")
    page.get_by_role("button", name="Copy").last.click()
    expect(page.get_by_role("button", name="Selected")).to_be_visible()
    assert page.evaluate("String(getSelection())").startswith("[![Leaderboard](http")


def test_opened_alone_a_picture_runs_nothing_and_its_text_does_not_overlap(visit, site):
    page = visit(site, "share/")
    page.route("**/favicon.ico", lambda route: route.fulfill(status=204))
    badge = next(site.glob("api/badges/*.svg")).relative_to(site).as_posix()
    for address in ("board.svg", "board-dark.svg", badge):
        page.goto(address)
        assert page.evaluate("document.querySelectorAll('script, parsererror').length") == 0
        boxes = sorted(page.evaluate(BOXES))
        assert len(boxes) > 1
        for (row, _, right), (next_row, left, _) in pairwise(boxes):
            assert row != next_row or right < left
