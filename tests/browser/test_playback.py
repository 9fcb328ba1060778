import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible
from tests.harvest.yards import Yard, lines, match, skirmish

ENGINE = Path(__file__).parents[2] / "examples/tanks/engine"
GAME = "match-160"
PAGE = f"games/{GAME}/"
HOSTILE = "<img src=x onerror=alert(1)> {{ 7*7 }}"
EVENTS = [json.loads(line) for line in (ENGINE / f"replays/{GAME}.jsonl").read_bytes().splitlines()]
PLAYERS = EVENTS[0]["seats"]

# Where each piece really is on the screen, in tiles, and the colour that it really has.
ON_SCREEN = """() => {
  const toTiles = document.querySelector(".field").getScreenCTM().inverse();
  const seatOf = (node) => [...document.querySelectorAll("#playback tbody .seat")].findIndex(
    (badge) => getComputedStyle(badge).getPropertyValue("--series")
      === getComputedStyle(node).getPropertyValue("--series"));
  const units = [...document.querySelectorAll(".unit")].map((unit) => {
    const box = unit.querySelector(".hull").getBoundingClientRect();
    const at = new DOMPoint(box.x + box.width / 2, box.y + box.height / 2).matrixTransform(toTiles);
    const title = unit.querySelector("title").textContent;
    return [title, seatOf(unit), Math.floor(at.x), Math.floor(at.y)];
  });
  const held = [...document.querySelectorAll(".objective")].filter((node) => seatOf(node) >= 0);
  const owners = held.map((node) => [node.dataset.objective, seatOf(node)]);
  return [units.sort(), Object.fromEntries(owners)];
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    yard = Yard(tmp_path_factory.mktemp("playback"))
    last = json.loads((ENGINE / "matches.jsonl").read_bytes().splitlines()[-1])
    yard.matches(last, match("odd", HOSTILE, "bob"))
    odd = lines(*skirmish("odd")).replace("ann", HOSTILE).replace("hill", HOSTILE)
    yard.replay("odd", map(json.loads, odd.replace("xyzzy", HOSTILE).splitlines()))
    shutil.copy(ENGINE / f"replays/{GAME}.jsonl", yard.engine / "replays")
    yard.settings("harvest: {publish: all}\naliases: {Robert: [bob]}")
    yard.harvest()
    return yard.build()


def raw_position(wanted_round, wanted_turn):
    for event in EVENTS:
        if event["type"] == "round_start":
            current = event["round"]
        if event["type"] == "turn" and (current, event["turn"]) == (wanted_round, wanted_turn):
            units = [
                [f"{PLAYERS[u['seat']]}, {u['id']}, {u['hp']} hp", u["seat"], u["x"], u["y"]]
                for u in event["units"]
            ]
            return [sorted(units), event["owners"]]
    raise LookupError


def assert_shows(page, round_number, turn):
    expect(page.locator(".clock")).to_have_text(f"Round {round_number}, turn {turn}")
    page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")
    assert page.evaluate(ON_SCREEN) == raw_position(round_number, turn)


def test_playing_reaches_the_position_in_the_raw_events(visit, site):
    page = visit(site, f"{PAGE}?round=2&turn=3")
    assert_shows(page, 2, 3)
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    page.get_by_role("button", name="Play", exact=True).click()
    page.clock.run_for(900)  # one step at once, and one more after 800 ms
    assert_shows(page, 2, 5)
    page.get_by_label("Speed").select_option("4")
    page.clock.run_for(850)
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(5000)
    assert_shows(page, 2, 9)
    assert page.url.endswith("?round=2&turn=9#playback")
    page.get_by_role("button", name="Play", exact=True).click()
    page.clock.run_for(20_000)
    assert_shows(page, 3, 12)
    expect(page.locator(".play")).to_have_text("Play")


def test_stepping_scrubbing_and_the_keyboard(visit, site):
    page = visit(site, PAGE)
    assert_shows(page, 1, 0)
    page.get_by_label("Next turn").click()
    assert_shows(page, 1, 1)
    page.get_by_role("slider").fill("13")
    assert_shows(page, 2, 0)
    page.keyboard.press("ArrowLeft")
    assert_shows(page, 1, 12)
    page.locator(".field").press("End")
    page.get_by_label("Previous turn").click()
    assert_shows(page, 3, 11)
    page.locator(".field").press("Home")
    page.keyboard.press("Space")
    expect(page.locator(".play")).to_have_text("Pause")


def test_the_war_room_links_to_its_turn(visit, site):
    page = visit(site, PAGE)
    assert_shows(page, 1, 0)
    page.locator("#war-room").get_by_role("link", name="Turn 7").click()
    assert_shows(page, 1, 7)
    plans = [event["text"] for event in EVENTS if event["type"] == "plan"]
    expect(page.locator(".happenings")).to_contain_text(plans[len(PLAYERS)])


def test_players_text_stays_text_under_final_names(visit, site):
    page = visit(site, "games/odd/?turn=1")
    expect(page.locator(".happenings")).to_contain_text(f"{HOSTILE} hit Robert 2 times for 5")
    expect(page.locator("#war-room")).to_contain_text(f"{HOSTILE} plan")
    assert page.locator("img[src=x]").count() == 0


def test_all_but_the_playback_works_without_javascript(visit, site):
    page = visit(site, PAGE, javascript=False)
    expect(page.locator("#playback")).to_be_hidden()
    expect(page.get_by_role("img", name="Score, by turn")).to_be_visible()
    assert page.locator("#battle-log .kill").count() == sum(e["type"] == "kill" for e in EVENTS)


@pytest.mark.parametrize(("width", "theme"), [(1280, "light"), (375, "dark")])
def test_the_replay_is_accessible_and_fits(visit, site, width, theme):
    page = visit(site, f"{PAGE}?round=1&turn=7", width=width, theme=theme)
    assert_shows(page, 1, 7)
    page.locator("#battle-log summary").first.click()
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") == width
