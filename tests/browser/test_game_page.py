"""Each result explains itself, on a phone too."""

import pytest
from playwright.sync_api import expect

import placings
from tests.browser.checks import assert_fits
from tests.site.built import build, finish, simulated


def game(name, *seats, **fields):
    named = [{"player": player, **seat} for player, seat in zip("abc", seats, strict=False)]
    return {"id": name, "seats": named, **fields}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    stats = {f"a_long_stat_{n}": n for n in range(9)} | {"score": 4}
    games = [
        *simulated(20, list("abcd")),
        game("tied", *({"score": s, "round_wins": r} for s, r in [(9, 2), (5, 2), (1, 0)])),
        game("void", {"score": 2}, {"score": 1}, void="outage"),
        game(
            "quit",
            {"score": 9, "dropped_turn": 5},
            {"score": 3},
            {"score": 1, "eliminated_turn": 2},
            turns=10,
        ),
        game("wide", {"score": 2, "stats": stats}, {"score": 1, "stats": stats}),
        finish("a", "b", id="1737176407082826"),
        finish("a", "b", finished_at="2026-05-04T10:00:00Z"),
    ]
    return build(tmp_path_factory.mktemp("results"), games, columns="elo")


def test_with_tied_rounds_nobody_wins(visit, site):
    lede = visit(site, "games/tied/").locator(".lede")
    expect(lede).to_contain_text("Nobody wins outright.")
    expect(lede).to_contain_text("for a. Ratings use the places")


def test_a_void_game_has_no_winner(visit, site):
    page = visit(site, "games/void/")
    expect(page.locator(".lede")).to_contain_text("This game is not rated.")
    expect(page.locator(".finish")).not_to_contain_text("Winner")
    page.goto("games/")
    expect(page.locator("tr", has_text="void").locator(".won")).to_have_count(0)
    expect(page.locator("tr", has_text="wide").locator(".won")).to_have_count(1)


def test_a_forfeits_place_is_explained(visit, site):
    page = visit(site, "games/quit/")
    expect(page.locator(".finish .who")).to_have_text(["b", "a", "c"])
    expect(page.locator(".notice")).to_contain_text(
        "still playing, whatever the score, and above any that were already out"
    )


def test_only_one_column_is_called_score(visit, site):
    page = visit(site, "games/wide/")
    expect(page.get_by_role("columnheader", name="Score", exact=True)).to_have_count(1)


def test_a_game_goes_by_its_number_and_date_and_keeps_an_id_of_its_own(visit, site):
    page = visit(site, "games/")
    assert page.locator(".id a").all_inner_texts()[:3] == ["Game 26", "Game 25", "wide"]
    page.get_by_role("link", name="Game 26").click()
    assert page.title().startswith("Game 26, 4 May 2026 · ")
    expect(page.locator(".lede .label")).to_have_text("Game 26 · 4 May 2026")
    page.goto("games/1737176407082826/")
    expect(page.locator(".lede .label")).to_have_text("Game 25 · id 1737176407082826")


def test_an_even_game_is_no_upset(visit, tmp_path):
    games = [finish("a", "b", id="first"), *[finish("a", "b"), finish("b", "a")] * 150]
    lede = visit(build(tmp_path, games, game_pages=301), "games/first/").locator(".lede")
    expect(lede.locator("h1")).to_have_text("a wins.")
    expect(lede).to_contain_text("chance of first place at 50%")


def test_times_are_shown_as_times(visit, tmp_path):
    rows = ["1,a,1:48.56", "1,b,1:02:03.5", "2,a,0:59.99", "2,b,2:00"]
    (tmp_path / "laps.csv").write_text("\n".join(["game,player,score", *rows]))
    settings = {"lower_is_better": True, "game_pages": 1}
    placings.build(tmp_path, tmp_path / "site", games=tmp_path / "laps.csv", **settings)
    page = visit(tmp_path / "site", "games/")
    times = {"2": ["0:59.99", "2:00.00"], "1": ["1:48.56", "1:02:03.50"]}
    expect(page.locator(".versus b")).to_have_text([" – ".join(own) for own in times.values()])
    for game_id, own in times.items():
        page.goto(f"game/?id={game_id}")
        expect(page.locator(".finish tr > :nth-child(3)")).to_have_text(["Time", *own])


@pytest.mark.parametrize("width", [320, 768])
def test_names_stay_in_sight_as_seat_by_seat_scrolls(visit, site, width):
    page = visit(site, "games/wide/", width=width)
    name = page.locator(".details .who").first
    before = name.bounding_box()
    assert page.locator("#seats .scroll").evaluate("box => (box.scrollLeft = 999, box.scrollLeft)")
    assert name.bounding_box() == before
    assert_fits(page)


def test_a_cards_elo_change_keeps_its_label_on_a_phone(visit, site):
    cell = visit(site, "players/a/", width=320).locator("#games td.last").first
    assert "Elo" in cell.inner_text()
    assert cell.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    assert_fits(cell.page)
