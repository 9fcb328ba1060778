"""The simulated arena that version 0.1.0 stored still harvests and builds, and loses nothing."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from tests.arenas import run
from tests.folders import contents
from tests.site.built import Page, read_json

V1 = Path(__file__).parent / "v1"
# Ranges are left out: they depend on the random stream, which a release may change.
EXACT = (
    *("player", "slug", "status", "group", "rank", "games", "wins", "elo"),
    *("priced_games", "cost", "cost_per_game", "cost_per_win"),
)
HASHED_ASSET = re.compile(r"assets/.*-[0-9a-f]{10}\.\w+")


def succeed(arena, *arguments):
    result = run(arena, *arguments)
    assert result.exit_code == 0, result.output


def build(arena):
    succeed(arena, "build", "--previous", V1 / "site")
    return arena / "_site"


def documents(file):
    lines = file.read_bytes().splitlines() if file.suffix == ".jsonl" else [file.read_bytes()]
    return list(map(json.loads, lines))


def key_paths(value, path=""):
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, f"{path}[]")}
    if isinstance(value, dict):
        return {path}.union(*(key_paths(item, f"{path}.{key}") for key, item in value.items()))
    return {path}


def assert_same_board(file, released):
    now, then = read_json(file), read_json(released)
    assert (now["run"]["games"], now["excluded"]) == (then["run"]["games"], then["excluded"])
    for new, old in zip(now["players"], then["players"], strict=True):
        assert {key: new[key] for key in EXACT} == {key: old[key] for key in EXACT}
        # In tenths, as they are published.
        assert abs(round(10 * new["rating"]) - round(10 * old["rating"])) <= 1


def lost_addresses(site):
    """A hashed asset's name follows its content, so it is no address to keep."""
    paths = (V1 / "addresses.txt").read_text("utf-8").splitlines()
    return [p for p in paths if not HASHED_ASSET.fullmatch(p) and not (site / p).is_file()]


@pytest.fixture
def arena(tmp_path):
    return shutil.copytree(V1 / "arena", tmp_path / "arena")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Today's build of the arena, over the release's own output."""
    arena = shutil.copytree(V1 / "arena", tmp_path_factory.mktemp("v1") / "arena")
    shutil.copytree(V1 / "site", arena / "_site")
    return build(arena)


def test_every_address_is_kept(site):
    assert lost_addresses(site) == []
    assert not (site / "method/limitations").exists()


def test_every_json_key_and_csv_column_is_kept(site):
    files = [path for path in (V1 / "site").rglob("[!.]*.json*") if path.parent.name != "schema"]
    assert len(files) > 50
    of_some_card = set().union(*map(key_paths, map(documents, site.glob("api/players/*.json"))))
    for file in files:
        path = file.relative_to(V1 / "site")
        # A card may now have no game that lowered its rating, or none that raised it.
        lost = key_paths(documents(file)) - key_paths(documents(site / path))
        assert lost <= {key for key in of_some_card if re.search(r"(lifted|lowered)\[", key)}, path
    then, now = (
        next(csv.reader((folder / "api/ratings.csv").read_text("utf-8-sig").splitlines()))
        for folder in (V1 / "site", site)
    )
    assert set(then) <= set(now)


@pytest.mark.parametrize("path", ["api/ratings.json", "boards/season_1/api/ratings.json"])
def test_ratings_records_and_costs_are_the_same(site, path):
    assert_same_board(site / path, V1 / "site" / path)


def test_games_keep_their_ids_places_tags_and_costs(site):
    def essentials(folder):
        return [
            [game.get(key) for key in ("id", "tags", "void", "excluded", "url")]
            + [[seat.get(key) for key in ("player", "place", "cost")] for seat in game["seats"]]
            for game in documents(folder / "api/games.jsonl")
        ]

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
    succeed(arena, "harvest", V1 / "engine")
    after = contents(arena)
    old, new = before.pop("data/games.jsonl"), after["data/games.jsonl"]
    assert new.startswith(old)
    assert len(new.splitlines()) == len(old.splitlines()) + 4
    # A stored replay may note its source afresh, but must hold all that it held.
    old_replay, new_replay = (json.loads(f.pop("data/replays/m12.json")) for f in (before, after))
    assert new_replay | {"source": None} == old_replay | {"source": None}
    assert {path: after[path] for path in before} == before

    site = build(arena)
    assert lost_addresses(site) == []
    assert (site / "api/replays/m17.json").is_file()
    assert_same_board(site / "api/ratings.json", V1 / "later/ratings.json")


def test_the_released_site_guards_against_lost_games(arena):
    games = arena / "data/games.jsonl"
    games.write_bytes(b"".join(games.read_bytes().splitlines(keepends=True)[:-1]))
    result = run(arena, "build", "--previous", V1 / "site")
    assert result.exit_code == 1
    assert "--allow-shrink" in result.stderr
