"""An arena's own tab, pictures and logos, and the preview's warnings."""

import pytest
from playwright.sync_api import expect

from tests.arenas import games, lines, serving
from tests.browser.checks import assert_usable_on_desktop_and_phone
from tests.folders import fill
from tests.site.built import build, simulated
from tests.site.pictures import png, svg

FILES = {
    "content/rules.md": "---\nnav: House <rules>\n---\n# The rules\n\n![Map](maps/the%20map.png)",
    "content/maps/the map.png": png("red", (900, 300)),
    "light.svg": svg("black"),
    "night.svg": svg("white"),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    boards = [{"name": "Duels", "where": {"seats": "2"}}]
    settings = {"logo": "light.svg", "logo_dark": "night.svg", "boards": boards}
    settings["url"] = "https://arena.invalid/sub/path/"
    return build(tmp_path_factory.mktemp("themed"), simulated(9, 4, 2), FILES, **settings)


@pytest.mark.parametrize("board", ["", "boards/duels/"])
def test_an_own_page_has_a_tab_and_its_picture(visit, site, board):
    page = visit(site, f"{board}players/p0/")
    page.get_by_label("Sections").get_by_text("House <rules>").click()
    expect(page.locator("h1")).to_have_text("The rules")
    assert page.url.endswith(f"{board}method/rules/")
    expect(page.get_by_label("Sections").locator("[aria-current]")).to_have_text("House <rules>")
    expect(page.get_by_alt_text("Map")).to_have_js_property("naturalWidth", 900)
    assert_usable_on_desktop_and_phone(page)


@pytest.mark.parametrize("address", ["", "404.html"])
def test_the_logo_follows_the_theme(visit, site, address):
    def shown():
        (logo,) = page.locator(".brand :is(img, svg):visible").all()
        return logo.get_attribute("src").split("assets/")[1][:5]

    page = visit(site, address, theme="dark")
    assert shown() == "night"
    page.emulate_media(media="print")
    assert shown() == "light"
    page.emulate_media(media="screen", color_scheme="light")
    assert shown() == "light"
    page.goto("./")
    page.get_by_role("button", name="themes").click()
    page.goto(address or "./")
    assert shown() == "night"


def test_the_preview_shows_warnings_until_they_are_mended(browser, tmp_path):
    files = {
        "games.jsonl": lines(games(6)),
        "placings.yml": "bootstrap: 0\nlogo_dark: logo.png",
        "logo.png": "<b>not a picture</b>",
        "content/a.md": "[Home](example.org/<b>) ![Map](map.png)",
    }
    with serving(fill(tmp_path, files)) as built, browser.new_context() as context:
        page = context.new_page()
        page.goto(built())
        panel = page.locator("#build-warnings")
        expect(panel.locator("pre")).to_contain_text(["logo_dark", "https://", "'map.png'"])
        expect(panel.locator("pre").first).to_be_in_viewport()
        page.get_by_text("3 warnings").click()
        page.wait_for_function("sessionStorage.foldedWarnings")
        page.get_by_role("link", name="Method").first.click()
        expect(panel.locator("pre").first).to_be_hidden()
        fill(tmp_path, {"logo.png": png("blue")})
        expect(panel.locator("pre:visible")).to_have_count(2, timeout=30_000)
        fill(tmp_path, {"content/a.md": "Mended."})
        expect(panel).to_have_count(0, timeout=30_000)
        fill(tmp_path, {"players/atlas.md": "---\navatar: missing.png\n---\n"})
        expect(panel.locator("pre:visible")).to_contain_text("missing.png", timeout=30_000)
