"""Boards with more players than cards, and too many rows for one page."""

import csv

import pytest

import placings
from placings.site.pages import paging
from placings.support import limits
from tests.site.built import Page, build, read_json, simulated
from tests.site.test_published_files import HOME, broken_links

GAMES = simulated(150, 40, details=True)
CARDS = 6


def scale_down(patch):
    """Forty players then stand for a hundred thousand."""
    patch.setattr(paging, "MOST_ON_ONE_PAGE", 20)
    patch.setattr(paging, "PLAYERS_PER_PAGE", 3)


@pytest.fixture
def site(tmp_path, monkeypatch):
    scale_down(monkeypatch)
    boards = [{"name": "Delta", "where": {"map": "Delta"}}]
    return build(
        tmp_path, GAMES, cards=CARDS, game_pages=5, ratings_by=["map"], boards=boards, url=HOME
    )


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


def test_a_card_is_the_same_whoever_else_has_one(tmp_path):
    whole = build(tmp_path / "whole", GAMES, game_pages=0)
    part = build(tmp_path / "part", GAMES, cards=CARDS, game_pages=0)
    for slug in slugs(whole)[:CARDS]:
        full, own = (read_json(site / f"api/players/{slug}.json") for site in (whole, part))
        assert full == own | {"gap_errors": full["gap_errors"]}
        assert own["gap_errors"] == full["gap_errors"][:CARDS]


def test_the_build_and_site_json_say_when_cards_run_out(tmp_path, caplog):
    caplog.set_level("INFO", "placings")
    site = build(tmp_path / "all", GAMES, cards=40, game_pages=0)
    assert len(with_card(site)) == 40
    assert read_json(site / "api/site.json")["most_cards"] is None
    assert "`cards`" not in caplog.text
    site = build(tmp_path / "one", GAMES, cards=1, game_pages=3, url=HOME)
    assert len(with_card(site)) == read_json(site / "api/site.json")["most_cards"] == 1
    assert caplog.text.count("`cards`") == 1
    assert not list(broken_links(site))
    assert placings.verify(site).unchecked == []


def test_a_site_past_the_limit_leaves_the_last_one_and_names_the_setting(tmp_path, monkeypatch):
    site = build(tmp_path, GAMES, cards=CARDS, game_pages=0)
    size = sum(path.stat().st_size for path in site.rglob("[!.]*") if path.is_file())
    monkeypatch.setattr(limits, "SITE_BYTES", size + 50_000)
    with pytest.raises(placings.PlacingsError, match=r"(?s)limit of 1 GB.*`cards`"):
        build(tmp_path, GAMES, game_pages=0)
    assert len(with_card(site)) == CARDS
    placings.verify(site)
