"""The simulated arena that version 0.1.0 stored still harvests and builds, and loses nothing."""

import json
import re
from pathlib import Path

import pytest

from tests.folders import contents
from tests.releases import kept
from tests.site.built import Page

V1 = Path(__file__).parent / "v1"
EXACT = (*kept.RECORD, "elo")


@pytest.fixture
def arena(tmp_path):
    return kept.copy_arena(V1, tmp_path)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return kept.build_over(kept.copy_arena(V1, tmp_path_factory.mktemp("v1")), V1)


def test_every_address_is_kept(site):
    assert kept.lost_addresses(site, V1) == []
    assert not (site / "method/limitations").exists()


def test_every_json_key_and_csv_column_is_kept(site):
    assert len(kept.json_files(V1)) > 50
    kept.assert_keys_and_columns_are_kept(site, V1)


@pytest.mark.parametrize("path", ["api/ratings.json", "boards/season_1/api/ratings.json"])
def test_ratings_records_and_costs_are_the_same(site, path):
    kept.assert_same_board(site / path, V1 / "site" / path, EXACT)


def test_games_keep_their_ids_places_tags_and_costs(site):
    def essentials(folder):
        of_game = ("id", "tags", "void", "excluded", "url")
        return kept.game_fields(folder, of_game, ("player", "place", "cost"))

    # Version 1 published them in the order of their files, and not by date.
    assert sorted(essentials(site)) == sorted(essentials(V1 / "site"))


def test_profiles_and_replays_are_still_shown(site):
    card, game = Page(site / "players/alder").text, Page(site / "games/m12").text
    for words in ("The Alder team", "Expands early", "slow to trust", "Flanking", "Fewer rushes"):
        assert words in card
    assert "A truce until turn two?" in game


def test_own_templates_and_pages_say_what_they_said(site):
    def history(folder):
        return re.search(
            r"Grove Arena has rated.*the rules", Page(folder / "method/our_history").text
        )

    assert history(site)[0] == history(V1 / "site")[0]
    assert "No rematches." in Page(site / "method/results").text
    data = Page(site / "data")
    for words in ("Mirror the ratings freely.", "grove club, for 5 commanders.", "House footer."):
        assert words in data.text
    html = (site / "data/index.html").read_text("utf-8")
    for markup in ("<title>Grove: ", 'content="Simulated. ', '"house" content="Grove Arena"'):
        assert markup in html
    links = [link for link in data.values("href", "src") if link.endswith((".css", ".svg"))]
    linked = {(site / "data" / link).read_bytes() for link in links}
    for path in ("templates/static/house.css", "extra.css", "art/logo.svg"):
        assert (V1 / "arena" / path).read_bytes() in linked


def test_a_harvest_adds_the_later_matches_and_changes_nothing_old(arena):
    before = contents(arena)
    kept.succeed(arena, "harvest", V1 / "engine")
    after = contents(arena)
    old, new = before.pop("data/games.jsonl"), after["data/games.jsonl"]
    assert new.startswith(old)
    assert len(new.splitlines()) == len(old.splitlines()) + 4
    # A stored replay may note its source afresh, but must hold all that it held.
    old_replay, new_replay = (json.loads(f.pop("data/replays/m12.json")) for f in (before, after))
    assert new_replay | {"source": None} == old_replay | {"source": None}
    assert {path: after[path] for path in before} == before

    site = kept.build(arena, V1)
    assert kept.lost_addresses(site, V1) == []
    assert (site / "api/replays/m17.json").is_file()
    kept.assert_same_board(site / "api/ratings.json", V1 / "later/ratings.json", EXACT)


def test_the_released_site_guards_against_lost_games(arena):
    kept.drop_last_lines(arena / "data/games.jsonl")
    kept.assert_lost_games_are_refused(arena, V1)
