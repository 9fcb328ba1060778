"""Each kind of page works in Firefox too. Selenium drives it: Playwright needs its own build."""

import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

import placings
from tests.programs import program

# An address, and an element that is there only once the page, with its scripts, has worked.
PAGES = {
    "full": {
        "": "[data-sort] button",
        "?sort=-games&q=p1": "[aria-sort=descending]",
        "players/p0/": ".copy",
        "games/": ".results tr",
        "games/?player=p1&map=Delta": "#found .results mark",
        "game/?id=g3": ".finish .who",
        "games/g109/": ".finish tr",
        "compare/?a=p1&b=p2": ".duel tbody tr",
        "calibration/": ".chart",
        "balance/": ".effects tr",
        "method/elo/": ".prose h1",
        "data/": ".copy",
        "share/": ".copy",
        "boards/next/": "h1",
        "404.html": "h1",
    },
    "tanks": {
        "games/match-160/": ".unit",
        "strengths/": "[data-sort] button",
    },
}
ROOT = Path(__file__).parents[2]
# Nothing but the test's own server, which has no name, can be reached.
PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0}
UNLOADED = """return [
  ...[...document.images].filter((image) => !image.naturalWidth).map((image) => image.src),
  ...performance.getEntriesByType("resource").filter((file) => file.responseStatus >= 400)
    .map((file) => file.name),
]"""


@pytest.fixture(scope="module")
def firefox():
    """The browser, with the script errors that it has met in `errors`."""
    binary, geckodriver = program("firefox-esr", "firefox"), program("geckodriver")
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = binary, True
    options.add_argument("-headless")
    for name, value in PREFERENCES.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        driver.errors = []
        driver.script.add_javascript_error_handler(lambda entry: driver.errors.append(entry.text))
        driver.implicitly_wait(10)
        yield driver


@pytest.fixture(scope="module")
def tanks(tmp_path_factory):
    site = tmp_path_factory.mktemp("tanks") / "site"
    placings.build(ROOT, site, bootstrap=0, game_pages=1, ratings_by=["map"])
    return site


def faults(firefox, url, sign):
    firefox.errors.clear()
    firefox.get(url)
    firefox.find_element("css selector", sign)
    # Errors arrive in order, so this one's arrival shows that none is still on its way.
    firefox.execute_script("setTimeout(() => { throw new Error('the last') })")
    WebDriverWait(firefox, 10, 0.02).until(lambda _: "Error: the last" in firefox.errors)
    found = [text for text in firefox.errors if text != "Error: the last"]
    if firefox.execute_script("return document.documentElement.scrollWidth > innerWidth"):
        found.append("the page is wider than the window")
    return found + firefox.execute_script(UNLOADED)


@pytest.mark.parametrize(("site", "address"), [(s, a) for s in PAGES for a in PAGES[s]])
def test_a_page_works(firefox, home_of, request, site, address):
    home = home_of(request.getfixturevalue(site))
    assert faults(firefox, home + address, PAGES[site][address]) == []


@pytest.mark.parametrize("script", ["nonsense()", "let = = 1", "Promise.reject(new Error())"])
def test_a_broken_script_would_be_caught(firefox, home_of, full, tmp_path, script):
    shutil.copy(full / "404.html", tmp_path)
    page = f'<link rel="icon" href="data:,"><script type="module">{script}</script><h1>Broken</h1>'
    (tmp_path / "index.html").write_text(page)
    assert len(faults(firefox, home_of(tmp_path), "h1")) == 1
