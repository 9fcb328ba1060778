"""Finding any game, and opening one that has no page of its own."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from placings.cli import main
from tests.browser.checks import assert_fits, assert_usable_on_desktop_and_phone
from tests.harvest.yards import Yard, match, skirmish
from tests.site.built import AWKWARD_NAMES, build, finish, read_json, simulated

ZONE = "America/New_York"
NAMES = ["Zoë Ash", *(f"p{n}" for n in range(1, 12))]
GAMES = simulated(1500, NAMES, details=True)
for number, game in enumerate(GAMES):
    game["finished_at"] = str(datetime(2026, 3, 1, tzinfo=UTC) + timedelta(minutes=50 * number))
    game["void"] = "outage" if number % 97 == 3 else None


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build(tmp_path_factory.mktemp("archive"), GAMES, game_pages=5, timezone=ZONE, drift=0)


def newest_first(wanted):
    return [game["id"] for game in reversed(GAMES) if wanted(game)]


def has(name):
    return lambda game: any(seat["player"] == name for seat in game["seats"])


def local_day(game):
    return str(datetime.fromisoformat(game["finished_at"]).astimezone(ZoneInfo(ZONE)).date())


def assert_finds(page, ids, start=0):
    expect(page.get_by_role("status")).to_contain_text(re.compile(f"^{len(ids):,} games? match"))
    expect(page.locator("#found .id a")).to_have_text(ids[start : start + 25])


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("player=p3", has("p3")),
        ("player=ZOE", has("Zoë Ash")),
        ("map=ridge", lambda game: game["map"] == "Ridge"),
        ("status=void", lambda game: game["void"]),
        ("status=rated", lambda game: not game["void"]),
        ("from=2026-03-08&to=2026-03-08", lambda game: local_day(game) == "2026-03-08"),
        ("to=2026-02-28", lambda game: local_day(game) <= "2026-02-28"),
        ("game=g700", lambda game: game["id"] == "g700"),
        ("game=1,001", lambda game: game["id"] == "g1000"),
        ("page=1", lambda game: True),
        (
            "player=p3&map=Delta&from=2026-04-01",
            lambda g: has("p3")(g) and g["map"] == "Delta" and local_day(g) >= "2026-04-01",
        ),
    ],
)
def test_a_search_finds_just_the_games_that_fit(visit, site, query, wanted):
    assert_finds(visit(site, f"games/?{query}"), newest_first(wanted))


def test_the_address_keeps_the_search_and_its_page(visit, site):
    page, ids = visit(site, "games/page-2.html"), newest_first(has("p3"))
    page.get_by_label("Player").fill("p3")
    page.keyboard.press("Enter")
    assert_finds(page, ids)
    page.locator("#found .pager").get_by_text("3", exact=True).click()
    page.reload()
    assert_finds(page, ids, 50)
    expect(page.get_by_label("Player")).to_have_value("p3")
    page.go_back()
    assert_finds(page, ids)
    assert_usable_on_desktop_and_phone(page)
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("#listing tbody tr:visible")).to_have_count(100)
    expect(page.get_by_role("status")).to_be_empty()


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("games/?player=<img src=x>", "Nobody here is called “<img src=x>”."),
        ("games/?player=p", "“p” could be p1, p10, p11, p2, p3 or others. Choose one."),
        ("games/?map=Moon", "No game matches."),
        ("game/?id=<b>x", "This board has no game “<b>x”."),
        ("game/?n=1501", "This board has no game “1501”."),
    ],
)
def test_what_is_not_there_is_said(visit, site, address, message):
    expect(visit(site, address).get_by_role("status")).to_have_text(message)


def test_a_search_fetches_only_the_shards_that_it_shows(visit, site):
    page, fetched = visit(site, "data/"), []
    page.on("request", lambda request: fetched.extend(re.findall(r"archive/([\w-]+)", request.url)))
    page.goto("games/", wait_until="networkidle")
    assert fetched == []
    page.goto("games/?to=2026-03-02")
    expect(page.locator("#found tbody tr")).to_have_count(25)
    assert sorted(fetched) == ["days", "games-0", "index"]
    assert len(list(site.glob("archive/games-*"))) == 6


def test_a_card_leads_to_all_its_games_and_each_that_it_cites_opens(visit, site):
    page = visit(site)
    page.locator("#ranked").get_by_role("link", name="Zoë Ash").click()
    page.wait_for_url("**/players/**")
    card = page.url
    links = page.locator(".results .id a").evaluate_all("all => all.map(a => [a.href, a.text])")
    assert len(links) == page.locator(".results tr:has(.seats)").count() > 30
    page.get_by_role("link", name="All games of Zoë Ash").click()
    assert_finds(page, newest_first(has("Zoë Ash")))
    for address, game_id in links[::4]:
        page.goto(address)
        expect(page.locator(".lede .label bdi")).to_have_text(game_id)
        own = page.locator(".finish").get_by_role("link", name="Zoë Ash")
        assert own.evaluate("link => link.href") == card


def test_one_can_step_between_the_viewer_and_the_pages(visit, site):
    page = visit(site, "games/g1495/")
    page.get_by_role("link", name="Previous game").click()
    expect(page).to_have_title(re.compile(r"^Game 1,495, 21 Apr 2026 \(g1494\)"))
    page.get_by_role("link", name="Previous game").click()
    expect(page).to_have_url(re.compile(r"game/\?id=g1493$"))
    assert_usable_on_desktop_and_phone(page)
    page.goto("game/?id=g1495")
    expect(page).to_have_url(re.compile("games/g1495/$"))


@pytest.mark.parametrize(
    ("address", "drawn"), [("games/?player=p3", "#found table"), ("game/?id=g7", ".finish")]
)
@pytest.mark.parametrize(
    ("body", "message"),
    [("cut o", "could not be loaded"), ('{"run": "another"}', "The site is being updated")],
)
def test_a_failed_fetch_gets_a_message_and_a_retry(visit, site, address, drawn, body, message):
    page = visit(site, "data/")
    page.route("**/archive/games-*", lambda route: route.fulfill(body=body))
    page.goto(address)
    expect(page.get_by_role("status")).to_contain_text(message)
    page.unroute("**/archive/games-*")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(drawn)).to_be_visible()
    expect(page.get_by_role("button", name="Try again")).to_be_hidden()


def test_the_lists_work_without_javascript(visit, site):
    page = visit(site, "games/page-15.html", javascript=False)
    expect(page.get_by_role("search")).to_be_hidden()
    page.get_by_role("link", name="g0", exact=True).click()
    expect(page.get_by_text("needs JavaScript")).to_be_visible()


def test_an_old_game_with_a_replay_is_marked_found_and_played(visit, tmp_path):
    yard = Yard(tmp_path)
    yard.matches(*(match(f"m{n}", "ann", "bob") for n in range(5)))
    yard.replay("m1", skirmish("m1"))
    yard.settings("game_pages: 1")
    yard.harvest()
    page = visit(yard.build(), "games/")
    marked = page.locator("tr:visible", has=page.get_by_role("img", name="Has a replay"))
    expect(marked.locator("a")).to_have_text(["m1"])
    page.get_by_label("With a replay").check()
    assert_finds(page, ["m1"])
    marked.locator("a").click()
    expect(page.locator(".clock")).to_contain_text("Turn 0")
    verified = CliRunner().invoke(main, ["verify", str(yard.folder / "site")])
    assert (verified.exit_code, verified.stderr) == (0, "")


def test_untrusted_text_stays_text(visit, tmp_path):
    hostile = "<img src=x onerror=alert(1)>{first}&#é"
    games = simulated(12, AWKWARD_NAMES, details=True)
    games[0] |= {"id": hostile, "map": hostile, "tags": {"<i>": hostile}, "void": hostile}
    games[0]["seats"][0] |= {"stats": {hostile: 1}, "faction": hostile}
    games[1]["seats"][0]["team"] = games[1]["seats"][1]["team"] = hostile
    games[1]["seats"][0]["place"] = games[1]["seats"][1]["place"] = 0
    page = visit(build(tmp_path, games, game_pages=0, teams=True), "games/?page=1", width=320)
    page.locator("#found").get_by_role("link", name="Game 1", exact=True).click()
    expect(page.locator(".lede .label bdi")).to_have_text(hostile)
    page.goto("game/?n=2")
    expect(page.locator(".finish .label")).to_have_text(hostile)
    for number in range(1, 13):
        page.goto(f"game/?n={number}")
        page.wait_for_selector(".finish")
        assert page.locator("main img").count() == 0
        assert_fits(page)


def seats(*rows, **fields):
    return {"seats": [{"player": name, **seat} for name, seat in rows], **fields}


def team_game(*sides, **fields):
    rows = [(name, {"team": team, **own}) for team, names, own in sides for name in names]
    return seats(*rows, **fields)


SOLO = [
    *({**game, "id": None} for game in simulated(14, list("abcde"), 3, details=True)),
    *[finish("a", "e")] * 8,
    finish("e", "a", weight=2, url="https://example.org/x", tags={"game_mode": "blitz"}),
    finish("a", "b", "a"),
    finish("a", "b", void="crash", turns=3, turn_cap=9),
    finish("a"),
    seats(("a", {"place": 1}), ("b", {"place": 1})),
    seats(("a", {"place": 1}), ("b", {"place": 1}), ("c", {"place": 3})),
    seats(("a", {"score": 9, "round_wins": 1}), ("b", {"score": -3, "round_wins": 1})),
    seats(("a", {"score": 9, "round_wins": 1}), ("b", {"score": 3, "round_wins": 2})),
    seats(
        ("a", {"score": 9, "dropped_turn": 5}),
        ("b", {"score": 3}),
        ("c", {"score": 1, "eliminated_turn": 2}),
        turns=10,
    ),
]
WIN, LOSS = {"score": 10}, {"score": 7}
TEAMS = [
    *[team_game(("red", "ab", WIN), ("blue", "cd", LOSS))] * 6,
    team_game(("1", "cd", WIN), ("2", "ab", LOSS)),
    team_game(("wolves", "ae", WIN), ("village", "bcd", LOSS)),
    team_game(("wolves", "ae", LOSS), ("village", "bcd", WIN)),
    team_game(("1", "abcd", WIN), ("2", "efgh", LOSS)),
    team_game(("red", "ab", WIN), ("blue", "cd", WIN)),
    team_game(("red", "ab", WIN), ("blue", "cd", LOSS), void=True),
    team_game(("red", "ab", {"score": 1}), ("blue", "cd", WIN), ("gold", "ef", LOSS)),
    team_game(("red", "ab", WIN | {"dropped_turn": 2}), ("blue", "cd", LOSS), turns=4),
    finish("a", "b"),
]


@pytest.mark.parametrize("games", [SOLO, TEAMS], ids=["solo", "teams"])
def test_the_search_says_what_the_lists_do_and_the_viewer_what_the_json_does(
    visit, tmp_path, games
):
    pages, viewer = (
        visit(build(tmp_path / str(count), games, game_pages=count), "games/")
        for count in (len(games), 0)
    )
    rows = "rows => rows.map((row) => row.textContent.replace(/\\s/g, ''))"
    listed = pages.locator("#listing tbody tr").evaluate_all(rows)
    addresses = pages.locator("#listing .id a").evaluate_all("all => all.map((a) => a.href)")
    viewer.goto("games/?page=1")
    viewer.wait_for_selector("#found table")
    assert viewer.locator("#found tbody tr").evaluate_all(rows) == listed[:25]
    for number, address in enumerate(reversed(addresses), 1):
        pages.goto(address)
        viewer.goto(f"game/?n={number}")
        viewer.wait_for_selector(".onward", state="attached")
        assert viewer.title() == pages.title()
        game = read_json(tmp_path / f"{len(games)}/_site/api/games/{address.split('/')[-2]}.json")
        excluded = game["record"].get("excluded")
        assert ("Not rated" in viewer.inner_text(".lede")) == bool(excluded)
        for row, side in zip(viewer.locator(".finish tbody tr").all(), game["sides"], strict=True):
            place, names, *score, outcome = row.locator("td, th").all_text_contents()
            assert place == str(side["place"] or "–")
            assert row.locator(".who").all_text_contents() == side["players"]
            assert names.startswith(side["name"] or side["players"][0])
            assert (outcome == "Winner") == (side["won"] and excluded != "void")
            assert (outcome == "Forfeit") == side["forfeited"]
            assert score == (
                [] if side["score"] is None else [f"{side['score']:g}".replace("-", "−")]
            )
