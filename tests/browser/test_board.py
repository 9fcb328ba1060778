"""The board's columns, facts, names and charts, and a paged board's sorting and filtering."""

import csv
import io
from itertools import combinations
from statistics import fmean

import pytest
from playwright.sync_api import expect

from placings.site.pages import paging
from tests.browser.checks import assert_fits, assert_usable_on_desktop_and_phone, tick
from tests.site.built import AWKWARD_NAMES, build, finish, read_json, simulated

TWINS = [f"a-vendor/{'very-long-' * 3}{size}-{'and-so-on-' * 3}end" for size in ("16k", "32k")]
NAMES = ["Søren", "Łukasz", "O’Neil", "Liechtenstein", *TWINS, *(f"p{n}" for n in range(14))]
COLUMNS = {
    "games": "Games",
    "wins": "Wins",
    "win_rate": "Win rate",
    "mean_place": "Mean place",
    "form": "Form",
    "elo": "Elo",
    "stats.kills": "Kills",
    "cost_per_game": "Cost/game",
    "cost_per_win": "Cost/win",
}
FACTS = [
    ("Søren", "", "Acme", "MIT", "2026-03-01"),
    ("O’Neil", "", "Globex", "MIT", "2025-02-01"),
    ("p0", "Zero <b>", "ACME", "Closed", "2026-06-01"),
    ("p12", "", "Globex", "MIT", "2024-01-01"),
]
GAMES = simulated(200, NAMES, details=True)
for seat in (seat for game in GAMES for seat in game["seats"]):
    seat["model"] = "maker/quill-7b" if seat["player"] == "p3" else None
    seat["cost"] = None if seat["player"] == "p1" else seat["cost"]


def table(rows):
    text = io.StringIO()
    csv.writer(text).writerows([("player", "name", "organisation", "licence", "released"), *rows])
    return {"facts.csv": text.getvalue()}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    settings = {"columns": list(COLUMNS), "profiles": "facts.csv", "game_pages": 0}
    return build(tmp_path_factory.mktemp("board"), GAMES, table(FACTS), **settings)


@pytest.fixture(scope="module")
def paged(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paging, "PLAYERS_PER_PAGE", 5)
        return build(
            tmp_path_factory.mktemp("paged"),
            simulated(300, 60),
            game_pages=0,
            columns="games, wins, form, elo",
        )


def players_of(site):
    return read_json(site / "api/ratings.json")["players"]


def expect_rows(page, players):
    slugs = "links => links.map(link => link.pathname.split('/').at(-2))"
    links = page.locator("#standings a.who:visible")
    expect(links).to_have_count(len(players))
    assert links.evaluate_all(slugs) == [player["slug"] for player in players]


def named(site, *names):
    return [player for player in players_of(site) if player["player"] in names]


def test_the_operators_columns_are_there_without_javascript(visit, site):
    page = visit(site, javascript=False)
    expect(page.locator("#ranked thead th:visible").nth(4)).to_have_text("Games")
    assert page.locator("#ranked thead th:visible").all_inner_texts()[4:] == [*COLUMNS.values()]
    own = [seat for game in GAMES for seat in game["seats"] if seat["player"] == "Søren"]
    wins = sum(seat["place"] == 1 for seat in own)
    cells = page.locator("#ranked tr", has_text="Søren").locator("td").all_inner_texts()[3:]
    place, kills = fmean(s["place"] for s in own), fmean(s["stats"]["kills"] for s in own)
    assert cells[:4] == [str(len(own)), str(wins), f"{wins / len(own):.0%}", f"{place:.2f}"]
    assert cells[6:] == [f"{kills:.2f}", "$2.00", f"${2 * len(own) / wins:.2f}"]
    expect(page.locator("select:visible")).to_have_count(0)
    assert_fits(page)


@pytest.mark.parametrize("address", ["", "players/p0/"])
def test_the_new_parts_are_accessible(visit, site, address):
    assert_usable_on_desktop_and_phone(visit(site, address))


@pytest.mark.parametrize("width", [320, 768, 1100])
def test_any_column_can_be_chosen_on_a_narrow_screen(visit, site, width):
    page = visit(site, width=width)
    for heading in COLUMNS.values():
        page.get_by_label("Sort by").select_option(label=heading)
        sorted_by = page.locator("#ranked [aria-sort]:visible")
        expect(sorted_by).to_have_text(heading)
        index = sorted_by.evaluate("cell => cell.cellIndex")
        expect(page.locator("#ranked tbody tr").first.locator("> *").nth(index)).to_be_visible()
        assert_fits(page)
    page.goto("?sort=-wins")
    expect(page.locator("#ranked [aria-sort]:visible")).to_have_text("Wins")
    expect_rows(page, sorted(players_of(site), key=lambda player: -player["wins"]))


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("soren", ["Søren"]),
        ("LUKASZ", ["Łukasz"]),
        ("o'neil", ["O’Neil"]),
        ("oneil", ["O’Neil"]),
        ("quill 7b", ["p3"]),
        ("zero", ["p0"]),
        ("p0", ["p0"]),
        ("long-32k-and", TWINS[1:]),
        ("globex", ["O’Neil", "p12"]),
    ],
)
def test_the_filter_finds(visit, site, words, names):
    page = visit(site)
    page.get_by_role("searchbox").fill(words)
    expect_rows(page, named(site, *names))


def test_filtering_by_facts_is_kept_in_the_url(visit, site):
    page = visit(site, "?licence=unheard-of")
    expect_rows(page, players_of(site))
    tick(page, "Organisation", "Acme")
    expect_rows(page, named(site, "Søren", "p0"))
    tick(page, "Licence", "MIT")
    page.reload()
    expect_rows(page, named(site, "Søren"))
    expect(page.get_by_role("status")).to_have_text("1 name matches Acme, MIT.")
    page.goto("?released=2025")
    expect_rows(page, named(site, "O’Neil"))


def test_a_display_name_leaves_the_address_alone(visit, site):
    page = visit(site)
    page.locator("#ranked").get_by_role("link", name="Zero <b>").click()
    expect(page.locator("h1")).to_have_text("Zero <b>")
    assert page.url.endswith("/players/p0/")


def test_the_release_chart_has_its_frontier(visit, site):
    rating = {player["player"]: player["rating"] for player in players_of(site)}
    best = [
        shown or name
        for name, shown, *_, day in FACTS
        if all(rating[name] > rating[other[0]] for other in FACTS if other[-1] < day)
    ]
    chart = visit(site).locator("#releases")
    assert 1 < len(best) < len(FACTS) == chart.locator(".point").count()
    assert sorted(chart.locator(".strong:visible").all_text_contents()) == sorted(best)
    expect(chart).to_contain_text("4 of the 20 ranked")


@pytest.mark.parametrize("width", [320, 390, 768, 1000, 1280])
def test_every_dot_has_a_name_of_its_own(visit, site, width):
    chart = visit(site, width=width).locator("#value")
    labels = chart.locator("text.name:visible")
    entries = chart.locator(".chart-key:visible span").all_text_contents()
    key = dict(entry.split("\xa0") for entry in entries)
    names = [key[text] if len(text) == 1 else text for text in labels.all_text_contents()]
    assert len(set(names)) == chart.locator(".point:visible").count() == len(NAMES) - 1
    boxes = labels.evaluate_all("all => all.map(label => label.getBoundingClientRect())")
    for a, b in combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        assert across < 4 or abs(a["top"] - b["top"]) > 11


@pytest.mark.parametrize("address", ["", "players/p5/"])
@pytest.mark.parametrize("width", [320, 768, 1280])
def test_names_in_tables_are_whole_and_distinct(visit, site, address, width):
    page = visit(site, address, width=width)
    names = page.locator("table .who bdi")
    texts = names.all_inner_texts()
    assert len(set(texts)) == len(texts)
    assert address or [sum(size in text for text in texts) for size in ("16k", "32k")] == [1, 1]
    is_cut = "n => n.scrollWidth > n.clientWidth + 1 || n.scrollHeight > n.clientHeight + 2"
    assert not names.evaluate_all(f"all => all.some({is_cut})")
    assert names.filter(has_text="Liechtenstein").bounding_box()["height"] < 25
    assert_fits(page)


def test_a_card_has_stats_and_says_that_it_has_no_cost(visit, site):
    page = visit(site, "players/p1/", width=320)
    expect(page.locator(".summary div", has_text="Cost per game")).to_contain_text("—")
    kills = [s["stats"]["kills"] for game in GAMES for s in game["seats"] if s["player"] == "p1"]
    mean = page.locator("#stats tr", has_text="Kills").locator("td").first.inner_text()
    assert float(mean) == round(fmean(kills), 2)
    page.goto("./")
    expect(page.locator("#value")).to_contain_text("19 of the 20 ranked")


def test_a_mean_place_is_rounded_once(visit, tmp_path):
    games = [finish("a", "b", "c", map="x")] * 28 + [finish("b", "a", "c", map="x")] * 15
    page = visit(build(tmp_path, [*games, finish("a", "b", map="y")], game_pages=0), "players/a/")
    cell = page.locator("#record tr", has=page.get_by_text("x", exact=True)).locator("td").last
    expect(cell).to_have_text(f"{58 / 43:.2f}")


def test_awkward_facts_stay_text(visit, tmp_path):
    rows = [(f"p{n}", *[name] * 3, f"202{n % 6}-01-01") for n, name in enumerate(AWKWARD_NAMES)]
    games = simulated(40, len(rows), details=True)
    for seat in (seat for game in games for seat in game["seats"]):
        seat["stats"] = dict.fromkeys(AWKWARD_NAMES, 1)
    columns = [f"stats.{name}" for name in AWKWARD_NAMES]
    site = build(tmp_path, games, table(rows), profiles="facts.csv", columns=columns, game_pages=0)
    page = visit(site, width=320)
    for index in range(len(rows)):
        page.get_by_label("Sort by").select_option(index=4 + index)
        tick(page, "Licence", index)
        expect(page.locator("#standings a.who:visible")).to_have_count(1)
        assert_fits(page)
        tick(page, "Licence", index)
    for index, name in enumerate(AWKWARD_NAMES):
        page.goto(f"players/p{index}/")
        assert page.inner_text("h1") == name
        assert_fits(page)


def test_a_failed_fetch_is_said_and_can_be_tried_again(visit, paged):
    page = visit(paged)
    page.route("**/all.html", lambda route: route.fulfill(body="Please sign in"), times=1)
    page.get_by_role("searchbox").fill("p41")
    expect(page.get_by_role("status")).to_contain_text("did not load")
    expect_rows(page, players_of(paged)[:5])
    page.get_by_role("button", name="Try again").click()
    expect_rows(page, named(paged, "p41"))


def test_clearing_a_filter_returns_to_the_same_page(visit, paged):
    page = visit(paged, "page-2.html")
    page.get_by_role("searchbox").fill("p41")
    expect_rows(page, named(paged, "p41"))
    page.get_by_role("searchbox").fill("")
    expect_rows(page, players_of(paged)[5:10])
    expect(page.locator(".pager [aria-current]")).to_have_text("2")


def test_a_reload_keeps_the_place_in_a_sorted_board(visit, paged):
    page = visit(paged, "page-2.html?sort=-games")
    expect(page.locator("#standings a.who")).to_have_count(60)
    page.evaluate("scrollTo(0, 1700)")
    held = []
    page.route("**/all.html", lambda route: held.append(route))
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("Loading")
    page.evaluate("scrollTo(0, 0)")  # the browser's own attempt is over
    held[0].continue_()
    page.wait_for_function("scrollY === 1700", timeout=5000)


def test_sorting_uses_the_figures_before_rounding(visit, paged):
    players = players_of(paged)
    exact = sorted(players, key=lambda player: player["elo"])
    assert exact != sorted(players, key=lambda player: round(player["elo"]))
    expect_rows(visit(paged, "?sort=elo"), exact)


def test_an_elo_arena_is_elo_throughout(visit, tmp_path):
    settings = {"rating": "elo", "elo": {"start": 5000}, "profiles": "facts.csv", "game_pages": 0}
    site = build(tmp_path, GAMES, table(FACTS), **settings)
    first, second = players_of(site)[:2]
    page = visit(site)
    expect(page.locator("h1")).to_contain_text("leads on Elo, ahead of")
    named = page.locator("h1 a").evaluate_all("all => all.map(a => a.pathname.split('/').at(-2))")
    assert named == [first["slug"], second["slug"]]

    def assert_on_elos_scale(ticks):
        figures = [int(text) for text in page.locator(ticks).all_text_contents()]
        assert figures
        assert all(4500 < figure < 5500 for figure in figures)

    for chart in ("#value", "#releases", "#over-time"):
        assert_on_elos_scale(f"{chart} .tick.end")
    assert_on_elos_scale("#ranked thead .tick")
    assert_usable_on_desktop_and_phone(page)
    page.set_viewport_size({"width": 320, "height": 700})
    page.goto(f"players/{first['slug']}/")
    for figure in (".headline b", "#history .name"):
        expect(page.locator(figure)).to_have_text(f"{first['elo']:.0f}")
    assert_on_elos_scale("#history .tick.end")
    assert_on_elos_scale(".strip .tick")
    assert_fits(page)
