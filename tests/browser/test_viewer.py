"""The viewer of a transcript. test_playback.py has the battle map."""

from base64 import b64decode

import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible, assert_fits
from tests.transcripts import STEPS, arena, built, duel

HOSTILE = (
    "<img src=x onerror=alert(1)> {{ 7*7 }} ![a](http://elsewhere.invalid/a.png) "
    "[b](javascript:alert(1)) </pre><script>alert(1)</script>"
)
HOSTILE_SVG = (
    '<svg viewBox="0 0 9 9" onload="alert(1)"><script>alert(1)</script>'
    '<image href="http://elsewhere.invalid/a.png" width="9" height="9"/></svg>'
)
VIEWER = """<p id="out"></p><script>
try { out.textContent = parent.document.title } catch { out.textContent = "kept apart" }
</script>"""
KINGS = "7k/8/8/8/8/8/8/K7 w - - 0 1"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    texts = dict.fromkeys(("saw", "thought", "said", "did", "error", "board", "turn"), HOSTILE)
    games = [
        duel(),
        duel([texts | {"by": 0}, {"board": {"svg": HOSTILE_SVG}}], "hostile"),
        duel([{"by": 0, "did": "Ka1", "board": {"fen": KINGS}}], "chess"),
        duel([{"board": "open"}, {"to": [1], "board": "secret"}, {"did": "x"}], "hands"),
        duel(None, "own", replay="viewer.html"),
    ]
    return built(arena(tmp_path_factory.mktemp("viewer"), *games, files={"viewer.html": VIEWER}))


def assert_at(page, number, board):
    expect(page.locator("[aria-current=step]")).to_have_id(f"step-{number}")
    assert page.locator(".position").inner_text().split() == board.split()


def showing(page):
    return page.locator(".steps > li:visible .number").all_inner_texts()


def test_the_board_and_the_points_follow_the_step(visit, site):
    page = visit(site, "games/g/#step-3")
    assert_at(page, 3, STEPS[1]["board"])
    expect(page.locator(".players td")).to_have_text(["1", "0"])
    page.keyboard.press("End")
    assert_at(page, 5, STEPS[4]["board"])
    expect(page.locator(".players td")).to_have_text(["2", "4"])
    assert page.url.endswith("#step-5")
    page.locator("#step-1 .number").click()
    assert_at(page, 1, STEPS[0]["board"])
    expect(page.locator("#step-2 strong")).to_be_hidden()
    page.get_by_label("Next step").click()
    expect(page.locator("#step-2 strong")).to_be_visible()


def test_following_a_player_and_hiding_what_was_private(visit, site):
    page = visit(site, "games/g/#step-2")
    page.get_by_label("Follow").select_option("0")
    assert showing(page) == ["1", "2", "4"]
    page.get_by_label("Hide what was private").check()
    assert showing(page) == ["1", "2"]
    expect(page.locator(".steps details:visible")).to_have_count(0)


def test_a_private_steps_board_is_hidden_with_it(visit, site):
    page = visit(site, "games/hands/#step-3")
    assert_at(page, 3, "secret")
    page.get_by_label("Hide what was private").check()
    assert_at(page, 3, "open")


def test_the_steps_can_be_read_without_javascript(visit, site):
    page = visit(site, "games/g/", javascript=False)
    expect(page.locator(".steps .board:visible")).to_have_count(3)
    expect(page.locator("#step-3")).to_contain_text(STEPS[2]["error"])
    page.get_by_text("Reasoning").click()
    expect(page.locator("#step-2 strong")).to_be_visible()


def test_a_models_text_and_svg_run_nothing_and_load_nothing(visit, site):
    page = visit(site, "games/hostile/#step-1")
    page.get_by_text("Prompt", exact=True).click()
    for part in ("saw", "thought", "said", "did", "error", "board", "turn"):
        expect(page.locator(f"#step-1 .{part}")).to_contain_text("<script>alert(1)</script>")
    expect(page.locator("#step-1 :is(img, script, [href^=javascript])")).to_have_count(0)
    page.get_by_label("Next step").click()
    picture = page.locator(".position img")
    picture.evaluate("(image) => image.decode()")
    assert b"viewBox" in b64decode(picture.get_attribute("src").partition(",")[2])


def test_a_fen_is_drawn_from_whites_side(visit, site):
    page = visit(site, "games/chess/#step-1")
    white, black = (page.locator(f"[data-piece={king}]").bounding_box() for king in "Kk")
    assert black["x"] - white["x"] == pytest.approx(white["y"] - black["y"])
    assert white["x"] < black["x"]


def test_an_engines_viewer_runs_apart_from_the_site(visit, site):
    page = visit(site, "games/own/")
    page.get_by_role("button", name="Open the viewer").click()
    expect(page.frame_locator("iframe").locator("#out")).to_have_text("kept apart")


@pytest.mark.parametrize(("width", "theme"), [(1280, "light"), (320, "dark")])
@pytest.mark.parametrize("game", ["g", "hostile", "chess"])
def test_the_viewer_is_accessible_and_fits(visit, site, game, width, theme):
    page = visit(site, f"games/{game}/#step-1", width=width, theme=theme)
    assert_accessible(page)
    assert_fits(page)
