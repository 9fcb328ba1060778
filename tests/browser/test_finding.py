"""What a fan looks for: the games of two players, a title, a year's leader, and an order."""

import random
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_usable_on_desktop_and_phone
from tests.site.built import Page, build, finish, read_json, simulated

NAMES = ["ash", "elm", "oak", "yew", "fir"]
TABLES = [random.Random(n).sample(NAMES, 4) for n in range(24)]


@pytest.fixture(scope="module")
def doubles(tmp_path_factory):
    games = [
        {
            "id": f"g{number}",
            "seats": [
                {"player": name, "team": "ab"[n // 2], "place": 1 + n // 2}
                for n, name in enumerate(table)
            ],
        }
        for number, table in enumerate(TABLES)
    ]
    return build(tmp_path_factory.mktemp("doubles"), games)


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """Whoever is last in a game of Azul did not finish. Only the newest games have pages."""
    rows = ["date,game,player,place"]
    for number, table in enumerate(TABLES):
        title = "Azul" if number % 3 == 0 else "Catan"
        places = [1, 2, 3, "DNF" if title == "Azul" else 4]
        day = date(2026, 3, 1 + number)
        rows += [f"{day},{title},{p},{place}" for p, place in zip(table, places, strict=True)]
    facts = "player,org,open weights\nash,A,yes\nelm,B,no\noak,C,yes\nyew,A,no\n"
    files = {"club.csv": "\n".join(rows), "facts.csv": facts}
    settings = {"profiles": "facts.csv", "filters": "org, open weights", "game_pages": 5}
    files["placings.yml"] = "games: club.csv"
    return build(tmp_path_factory.mktemp("club"), [], files, **settings)


def found(page):
    page.wait_for_selector("#found table")
    return page.locator("#found .id a").all_inner_texts()


def games_of_ash_and_elm(together):
    def fits(table):
        both = {"ash", "elm"} <= set(table)
        return both and (table.index("ash") // 2 == table.index("elm") // 2) == together

    return [f"g{number}" for number, table in enumerate(TABLES) if fits(table)][::-1]


@pytest.mark.parametrize(
    ("address", "link", "together"),
    [
        ("compare/?a=ash&b=elm", "#their-games a >> nth=0", False),
        ("compare/?a=ash&b=elm", "#their-games a >> nth=1", True),
        ("players/ash/", "#opponents tr:has-text('elm') td a", False),
        ("players/ash/", "#partners tr:has-text('elm') td a", True),
    ],
)
def test_the_games_of_two_rivals_or_partners(visit, doubles, address, link, together):
    page = visit(doubles, address)
    page.click(link)
    assert found(page) == games_of_ash_and_elm(together) != []


def test_partners_can_be_sorted(visit, doubles):
    page = visit(doubles, "players/ash/")
    counts = page.locator("#partners tbody td:nth-child(2)")
    page.click("#partners [data-sort=games] button")
    most_first = list(map(int, counts.all_inner_texts()))
    page.click("#partners [data-sort=games] button")
    assert list(map(int, counts.all_inner_texts())) == sorted(most_first) == most_first[::-1]
    assert most_first[0] > most_first[-1]
    assert_usable_on_desktop_and_phone(page)


def test_a_title_is_found_and_dnf_is_shown(visit, club):
    page = visit(club, "games/?title=azul")
    assert found(page) == [f"Game {number}" for number in range(22, 0, -3)]
    assert page.locator("#found .played").all_inner_texts() == ["Azul"] * 8
    assert page.locator("#found .place").all_inner_texts() == ["1", "2", "3", "DNF"] * 8
    assert_usable_on_desktop_and_phone(page)
    for number in (22, 1):  # on its own page, and in the viewer
        page.goto(f"game/?n={number}")
        page.wait_for_selector(".finish")
        assert page.locator(".finish td.rank").all_inner_texts() == ["1", "2", "3", "DNF"]


def test_a_card_and_the_lists_count_dnf_apart_from_last_place(club):
    last = [number % 3 == 0 for number, table in enumerate(TABLES) if table[3] == "ash"]
    assert f"4th {last.count(False)} DNF {last.count(True)} " in Page(club / "players/ash").text
    listing = Page(club / "games").text
    assert (listing.count("Azul"), listing.count("DNF"), listing.count("Catan")) == (8, 8, 16)


@pytest.mark.parametrize("words", ["Game 7", "game #7", "7"])
def test_a_game_is_found_as_lists_call_it(visit, club, words):
    page = visit(club, "games/")
    page.fill("[name=game]", words)
    page.keyboard.press("Enter")
    assert found(page) == ["Game 7"]


def test_several_values_of_several_facts(visit, club):
    page = visit(club, "?organisation=a")
    names = page.locator("#standings tbody tr:visible .who")
    page.click("summary:has-text('Org')")
    page.check("label:has-text('B') input")
    assert sorted(names.all_inner_texts()) == ["ash", "elm", "yew"]
    assert_usable_on_desktop_and_phone(page)
    page.keyboard.press("Escape")
    page.click("summary:has-text('Open weights')")
    page.check("input[value=no]")
    page.reload()
    assert sorted(names.all_inner_texts()) == ["elm", "yew"]


def test_each_years_leader_is_named_even_if_it_is_not_drawn(tmp_path):
    champions = [f"c{n}" for n in range(10)]
    games = [
        finish(champion, other, finished_at=str(date(2000 + year, 1, 1) + timedelta(day)))
        for year, champion in enumerate(champions)
        for day in range(10, 360, 20)
        for other in champions
        if other != champion
    ]
    text = Page(build(tmp_path, games, rating="elo", game_pages=0)).text
    assert " ".join(f"{2000 + n} c{n}" for n in range(9, -1, -1)) in text


def test_sorting_keeps_the_table_that_is_being_read(visit, tmp_path):
    games = simulated(500, 70, details=True)
    site = build(tmp_path, games, retired=[f"p{n}" for n in range(25)], game_pages=0, cards=1)
    page = visit(site, "page-2.html")
    page.click("#inactive summary")
    heading = page.locator("#inactive [data-sort=games]")
    heading.scroll_into_view_if_needed()
    before = heading.bounding_box()["y"]
    heading.locator("button").click()
    page.wait_for_selector("#inactive [aria-sort]")
    counts = list(map(int, page.locator("#inactive td.count:visible").all_inner_texts()))
    assert (len(counts), counts) == (25, sorted(counts, reverse=True))
    assert heading.bounding_box()["y"] == pytest.approx(before, abs=3)


def test_strengths_sorts_by_a_value_wherever_its_column_is(visit, tmp_path):
    games = simulated(140, details=True)
    for number, game in enumerate(games):
        game["map"] = f"map {number % 7}" if number < 100 else "map 6"
    seasons = [{"name": "Early", "until": "2026-06-01"}]
    site = build(tmp_path, games, ratings_by="map", boards=seasons, game_pages=0)
    for board in ("", "boards/early/"):
        page = visit(site, f"{board}strengths/?sort=-by:map 6", width=390)
        heading = page.locator("[aria-sort]")
        assert heading.inner_text().strip() == "map 6"
        box = heading.bounding_box()
        assert 0 < box["x"] < box["x"] + box["width"] <= 390


def test_each_label_on_the_cost_chart_is_nearest_to_its_own_point(visit, tmp_path):
    games = simulated(300, 14, details=True)
    for seat in (seat for game in games for seat in game["seats"]):
        seat["cost"] = 1 + random.Random(seat["player"]).random() / 3
    page = visit(build(tmp_path, games, game_pages=0))
    pairs = page.evaluate("""() => {
      const points = [...document.querySelectorAll("#value .point")];
      const labels = document.querySelectorAll("#value g.roomy > text:not(svg + text)");
      return [...labels].map((label) => {
        const box = label.getBoundingClientRect();
        const distance = (point) => {
          const { x, y } = point.getBoundingClientRect();
          const across = Math.max(box.left - x - 5, 0, x + 5 - box.right);
          return Math.hypot(across, Math.max(box.top - y - 5, 0, y + 5 - box.bottom));
        };
        const [nearest] = points.toSorted((a, b) => distance(a) - distance(b));
        return [label.textContent, nearest.textContent.split(":")[0]];
      });
    }""")
    named = [pair for pair in pairs if len(pair[0]) > 1]
    assert len(named) > 5
    assert [label for label, _ in named] == [nearest for _, nearest in named]


def test_a_long_sorted_board_shows_its_rows_in_parts(visit, tmp_path):
    site = build(tmp_path, simulated(900, 130), game_pages=0, cards=1, bootstrap=0)
    players = read_json(site / "api/ratings.json")["players"]
    most_first = [str(count) for count in sorted((p["games"] for p in players), reverse=True)]
    page = visit(site, "?sort=-games")
    expect(page.locator("#ranked td.count")).to_have_text(most_first[:100])
    page.click(".more-rows")
    page.reload()
    expect(page.locator("#ranked td.count")).to_have_text(most_first)
    expect(page.locator(".more-rows")).to_have_count(0)
