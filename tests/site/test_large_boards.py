"""Boards with more players than there is room for cards, or for one page of rows."""

import csv

import pytest

import placings
from placings.site import card_budget
from placings.site.pages import leaderboard, long_tables, strengths
from placings.support import limits
from tests.site.built import Page, build, read_json, simulated
from tests.site.test_published_files import HOME, broken_links

GAMES = simulated(150, 40, details=True)
CARDS = 6


def scale_down(patch):
    """Forty players then stand for a hundred thousand."""
    patch.setattr(card_budget, "ALL_UP_TO", 20)
    patch.setattr(card_budget, "FEWEST", CARDS)
    patch.setattr(long_tables, "MOST_ON_ONE_PAGE", 20)
    for module in (leaderboard, strengths):
        patch.setattr(module, "PLAYERS_PER_PAGE", 3)
    patch.setattr(limits, "SITE_BYTES", 20_000_000)


@pytest.fixture
def site(tmp_path, monkeypatch):
    scale_down(monkeypatch)
    boards = [{"name": "Delta", "where": {"map": "Delta"}}]
    return build(tmp_path, GAMES, game_pages=5, ratings_by=["map"], boards=boards, url=HOME)


def slugs(board):
    return [row["slug"] for row in read_json(board / "api/ratings.json")["players"]]


def with_card(board):
    return {folder.name for folder in (board / "players").iterdir()}


def test_the_first_have_cards_and_everyone_has_a_row_and_a_link(site):
    for board in (site, site / "boards/delta"):
        everyone = slugs(board)
        assert len(everyone) == 40
        assert with_card(board) == set(everyone[:CARDS])
        for folder in ("api/players", "api/badges"):
            assert {file.stem for file in (board / folder).iterdir()} == with_card(board)
        with (board / "api/ratings.csv").open(encoding="utf-8-sig") as file:
            assert [row["slug"] for row in csv.DictReader(file)] == everyone
        pages = [board / "index.html", *board.glob("page-*.html")]
        links = {link for page in pages for link in Page(page).values("href")}
        assert {f"games/?player={slug}" for slug in everyone[CARDS:]} <= links
        assert not (board / "all.html").exists()
    assert not list(broken_links(site))


def test_it_verifies_whole(site):
    assert placings.verify(site).unchecked == []
    page = site / "page-9.html"
    page.write_text(page.read_text("utf-8").replace(">p", ">q"), "utf-8")
    with pytest.raises(placings.PlacingsError, match="page-9"):
        placings.verify(site)


def test_a_card_is_the_same_whoever_else_has_one(tmp_path, monkeypatch):
    whole = build(tmp_path / "whole", GAMES, game_pages=0)
    scale_down(monkeypatch)
    part = build(tmp_path / "part", GAMES, game_pages=0)
    for slug in slugs(whole)[:CARDS]:
        full, own = (read_json(site / f"api/players/{slug}.json") for site in (whole, part))
        assert full == own | {"gap_errors": full["gap_errors"]}
        assert own["gap_errors"] == full["gap_errors"][:CARDS]


def test_more_room_gives_more_cards(tmp_path, monkeypatch):
    scale_down(monkeypatch)
    counts = []
    for room in (24_300_000, 25_100_000, 40_000_000):
        monkeypatch.setattr(limits, "SITE_BYTES", room)
        counts.append(len(with_card(build(tmp_path / str(room), GAMES, game_pages=0))))
    assert CARDS == counts[0] < counts[1] < counts[2] == 40


def test_a_smaller_board_keeps_every_card(tmp_path, monkeypatch):
    scale_down(monkeypatch)
    assert len(with_card(build(tmp_path, simulated(60, 20), game_pages=0))) == 20


def test_a_smaller_board_loses_cards_only_if_its_site_overflows(tmp_path, monkeypatch):
    def size(site):
        return sum(path.stat().st_size for path in site.rglob("[!.]*") if path.is_file())

    scale_down(monkeypatch)
    games = simulated(60, 20)
    whole = size(build(tmp_path, games, game_pages=0, url=HOME))
    monkeypatch.setattr(limits, "SITE_BYTES", whole - 50_000)
    site = build(tmp_path, games, game_pages=0, url=HOME)
    assert with_card(site) == set(slugs(site)[:CARDS])
    assert not list(broken_links(site))
    placings.verify(site)

    monkeypatch.setattr(limits, "SITE_BYTES", size(site) - 50_000)
    with pytest.raises(placings.PlacingsError, match="limit of 1 GB"):
        build(tmp_path, games, game_pages=0, url=HOME)
    placings.verify(site)


def test_a_site_that_is_drawn_again_reports_only_the_cards_it_has(tmp_path, monkeypatch, caplog):
    scale_down(monkeypatch)
    site = build(tmp_path / "few", GAMES, game_pages=0)
    size = sum(path.stat().st_size for path in site.rglob("[!.]*") if path.is_file())
    monkeypatch.setattr(limits, "SITE_BYTES", size + 50_000)
    monkeypatch.setattr(card_budget, "_SHARE", 26_100_000 / limits.SITE_BYTES)
    with caplog.at_level("INFO", "placings"):
        caplog.clear()
        build(tmp_path / "again", GAMES, game_pages=0)
    said = [text for text in caplog.messages if "have a card" in text]
    assert said == [f"Only the first {CARDS} players have a card, to keep the site within 1 GB."]
