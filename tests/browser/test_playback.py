import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import placings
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
    expect(page.locator(".clock")).to_have_text(re.compile(f"Round {round_number}, turn {turn}$"))
    page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")
    assert page.evaluate(ON_SCREEN) == raw_position(round_number, turn)


def step_number(page):
    return int(page.locator("[aria-current=step] .number").inner_text())


def test_playing_reaches_the_position_in_the_raw_events(visit, site):
    page = visit(site, f"{PAGE}?round=2&turn=3")
    assert_shows(page, 2, 3)
    start = step_number(page)
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    page.get_by_role("button", name="Play", exact=True).click()
    page.clock.run_for(1100)  # one step at once, and one more after a second
    assert step_number(page) == start + 2
    page.get_by_label("Speed").select_option("4")
    page.clock.run_for(1100)
    page.get_by_role("button", name="Pause").click()
    page.clock.run_for(5000)
    assert step_number(page) == start + 6
    assert page.url.endswith(f"/#step-{start + 6}")
    page.get_by_role("button", name="Play", exact=True).click()
    page.clock.run_for(40_000)
    assert_shows(page, 3, 12)
    expect(page.locator(".play")).to_have_text("Play")


def test_stepping_scrubbing_and_the_keyboard(visit, site):
    page = visit(site, PAGE)
    assert_shows(page, 1, 0)
    page.get_by_label("Next step").click()
    assert step_number(page) == 2
    second_round = page.locator('li:has([data-frame="13"]) .number').inner_text()
    page.get_by_role("slider").fill(str(int(second_round) - 1))
    assert_shows(page, 2, 0)
    page.keyboard.press("ArrowLeft")
    assert_shows(page, 1, 12)
    page.locator("#playback").press("End")
    assert_shows(page, 3, 12)
    page.get_by_label("Previous step").click()
    assert step_number(page) == page.locator(".steps > li").count() - 1
    page.locator("#playback").press("Home")
    page.keyboard.press("Space")
    expect(page.locator(".play")).to_have_text("Pause")


def test_plans_and_messages_are_steps(visit, site):
    page = visit(site, PAGE)
    for kind, part in [("plan", ".thought .text"), ("message", ".said")]:
        texts = [event["text"] for event in EVENTS if event["type"] == kind]
        expect(page.locator(f".steps {part}")).to_have_text(texts)


def test_players_text_stays_text_under_final_names(visit, site):
    page = visit(site, "games/odd/?turn=1")
    expect(page.locator("[aria-current=step]")).to_contain_text(
        f"{HOSTILE} hit Robert 2 times for 5"
    )
    expect(page.locator(".thought")).to_contain_text(f"{HOSTILE} plan")
    assert page.locator("img[src=x]").count() == 0


def test_all_but_the_playback_works_without_javascript(visit, site):
    page = visit(site, PAGE, javascript=False)
    expect(page.locator(".controls")).to_be_hidden()
    expect(page.get_by_role("img", name="Points in play")).to_be_visible()
    told = page.locator(".steps").inner_text()
    assert told.count(" destroyed ") == sum(event["type"] == "kill" for event in EVENTS)


@pytest.mark.parametrize(("width", "theme"), [(1280, "light"), (375, "dark")])
def test_the_replay_is_accessible_and_fits(visit, site, width, theme):
    page = visit(site, f"{PAGE}?round=1&turn=7", width=width, theme=theme)
    assert_shows(page, 1, 7)
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") == width


def unit(name, seat, x, hp=9):
    return {"id": name, "seat": seat, "x": x, "y": 0, "hp": hp}


def duel(game_id, before, events, after, seats=("ann", "bob")):
    start = {"match_id": game_id, "seats": list(seats), "map": {"width": 6, "height": 2}}
    return [
        {"type": "match_start", **start},
        {"type": "turn", "turn": 0, "units": before},
        *events,
        {"type": "turn", "turn": 1, "units": after},
        {"type": "round_end", "winner": 0},
        {"type": "match_end"},
    ]


@pytest.fixture(scope="module")
def duels(tmp_path_factory):
    yard, on_bob = Yard(tmp_path_factory.mktemp("duels")), {"seat": 0, "target_seat": 1}
    same_ids = [unit(1, 0, 0), unit(2, 0, 1), unit(1, 1, 4), unit(2, 1, 5)]
    shot = {"type": "attack", **on_bob, "unit": 1, "target": 2}
    answer = {"type": "attack", "seat": 1, "target_seat": 0, "unit": 2, "target": 2}
    pair = [unit("a", 0, 0, hp=4), unit("b", 1, 3)]
    replays = {
        "shared": (same_ids, [shot, answer], same_ids),
        "stored": (same_ids, [shot], same_ids),
        "named": (pair, [{"type": "kill", **on_bob, "target": "b"}], pair[:1]),
        "unnamed": (pair, [{"type": "kill", **on_bob}], pair[:1]),
    }
    teams = match("teams", "ann", "bob", "cy", "di")
    for seat, (team, place) in zip(
        teams["seats"], [("wolves", 1)] + [("owls", 2)] * 3, strict=True
    ):
        seat |= {"team": team, "place": place}
    yard.matches(*(match(name, "ann", "bob") for name in replays), teams)
    for name, parts in replays.items():
        yard.replay(name, duel(name, *parts))
    yard.replay("teams", duel("teams", pair, [], pair, seats=["bob", "ann", "cy", "di"]))
    yard.harvest()
    # As an earlier release stored it.
    stored = yard.json("replays/stored.json")
    del stored["frames"][1]["shot_seats"]
    (yard.arena / "replays/stored.json").write_text(json.dumps(stored))
    return yard.build()


@pytest.mark.parametrize(
    ("game", "shots"),
    [("shared", [["series-1", 0, 5], ["series-2", 5, 1]]), ("stored", [["series-1", 0, 5]])],
)
def test_shots_go_the_right_way_when_seats_share_ids(visit, duels, game, shots):
    page = visit(duels, f"games/{game}/?turn=1")
    expect(page.locator(".clock")).to_contain_text("Turn 1")
    ends = "all => all.map((l) => [l.classList[0], l.x1.baseVal.value, l.x2.baseVal.value])"
    assert page.locator(".shots line").evaluate_all(ends) == shots


@pytest.mark.parametrize("game", ["named", "unnamed"])
def test_a_kill_with_no_attack_has_a_cross(visit, duels, game):
    page = visit(duels, f"games/{game}/?turn=1")
    expect(page.locator(".loss title")).to_have_text(["bob, b, destroyed"])


def test_a_unit_at_full_health_has_a_whole_ring(visit, duels, site):
    gaps = "all => all.map((ring) => getComputedStyle(ring).strokeDasharray)"
    page = visit(duels, "games/named/")
    expect(page.locator(".clock")).to_contain_text("Turn 0")
    assert page.locator(".health").evaluate_all(gaps) == ["none", "none"]
    page = visit(site, "games/odd/?turn=1")
    expect(page.locator(".clock")).to_contain_text("Turn 1")
    assert [gap == "none" for gap in page.locator(".health").evaluate_all(gaps)] == [True, False]


def test_a_round_is_won_by_a_side(visit, duels):
    page = visit(duels, "games/teams/")
    expect(page.locator(".steps > li").last).to_contain_text("the owls")
    expect(page.locator(".situation tbody th").first).to_contain_text("the owls")


def test_crosses_show_beside_the_units_that_took_their_tiles(visit, tmp_path):
    placings.build(ENGINE.parents[2], tmp_path, bootstrap=0, game_pages=0)
    page = visit(tmp_path, "games/match-143/?round=1&turn=4#playback")
    expect(page.locator(".loss")).to_have_count(2)
    page.locator(".field").scroll_into_view_if_needed()
    on_top = """all => all.map((node) => {
      const { x, y, width, height } = node.getBoundingClientRect();
      return node.parentNode.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    })"""
    assert all(page.locator(".loss circle, .unit .hull").evaluate_all(on_top))


def test_space_plays_after_the_link_to_the_replay(visit, site):
    page = visit(site, PAGE)
    assert_shows(page, 1, 0)
    page.get_by_role("link", name="Watch the replay").click()
    top = page.evaluate("scrollY")
    page.keyboard.press("Space")
    expect(page.locator(".play")).to_have_text("Pause")
    assert page.evaluate("scrollY") == top


def test_the_scrubber_spans_a_phone(visit, site):
    assert visit(site, PAGE, width=320).get_by_role("slider").bounding_box()["width"] > 280


def test_score_is_only_the_games_result(visit, site):
    page = visit(site, PAGE)
    assert_shows(page, 1, 0)
    expect(page.locator(":is(#playback, #series) :text('Score'):not(p)")).to_have_count(0)
