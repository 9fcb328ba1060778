"""The simulated arenas that version 0.2.0 stored still record and build, and lose nothing."""

import json
from pathlib import Path

import pytest

import placings
from tests.folders import contents
from tests.rating import plain
from tests.releases import kept
from tests.site.built import Page, read_json

V2 = Path(__file__).parent / "v2"
UPGRADE = "adjust_for: [team]\n"  # the changelog's step, for an arena with fixed sides
ARENAS = ["bots", "club", "teams"]
SOLO_BOARDS = [("bots", "."), ("bots", "boards/season_1"), ("club", ".")]
RECORDED = [("bots", "data/games.jsonl"), ("teams", "games.jsonl")]
EXACT = (*kept.RECORD, "mean_place", "last_played", "version")
OF_GAME = ("id", "finished_at", "map", "tags", "void", "excluded")
OF_SEAT = (
    *("player", "place", "score", "won", "stats", "version", "team", "role"),
    *("model", "usage", "cost", "rates", "reported_cost"),
)


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """Today's build of each arena, by name."""
    arenas = {name: kept.copy_arena(V2 / name, tmp_path_factory.mktemp(name)) for name in ARENAS}
    with (arenas["teams"] / "placings.yml").open("a") as settings:
        settings.write(UPGRADE)
    return {name: kept.build_over(arena, V2 / name) for name, arena in arenas.items()}


def both(sites, name, path):
    """A path in today's site, and in the release's."""
    return sites[name] / path, V2 / name / "site" / path


def assert_same_elo(board, released):
    def elo(folder):
        players = read_json(folder / "api/ratings.json")["players"]
        games = kept.game_fields(folder, ["id"], ["elo_before", "elo_after"])
        return {row["player"]: row["elo"] for row in players}, games

    assert elo(board) == elo(released)


@pytest.mark.parametrize("name", ARENAS)
def test_every_address_is_kept(sites, name):
    assert kept.lost_addresses(sites[name], V2 / name) == []


@pytest.mark.parametrize("name", ARENAS)
def test_every_json_key_and_csv_column_is_kept(sites, name):
    assert len(kept.json_files(V2 / name)) > 15
    kept.assert_keys_and_columns_are_kept(sites[name], V2 / name)


@pytest.mark.parametrize(("name", "board"), [*SOLO_BOARDS, ("teams", ".")])
def test_games_keep_their_ids_places_versions_teams_voids_and_costs(sites, name, board):
    now, then = (kept.game_fields(site, OF_GAME, OF_SEAT) for site in both(sites, name, board))
    assert now == then


@pytest.mark.parametrize(("name", "board"), SOLO_BOARDS)
def test_solo_ratings_records_and_costs_are_the_same(sites, name, board):
    kept.assert_same_board(*both(sites, name, f"{board}/api/ratings.json"), EXACT)


@pytest.mark.parametrize(("name", "board"), SOLO_BOARDS)
def test_solo_elo_is_the_same(sites, name, board):
    assert_same_elo(*both(sites, name, board))


@pytest.mark.parametrize(
    ("player", "labels"), [("alder", ["1.8", "1.9", "1.10"]), ("birch", ["r1", "r2"])]
)
def test_versions_keep_their_order_games_and_ratings(sites, player, labels):
    cards = both(sites, "bots", f"api/players/{player}.json")
    now, then = (read_json(card)["versions"] for card in cards)
    assert [row["version"] for row in now] == labels
    exact = ("version", "first_played", "games")
    assert kept.pick(now, exact) == kept.pick(then, exact)
    kept.assert_same_points(now, then)


def test_team_ratings_records_and_effects_are_the_same(sites):
    files = both(sites, "teams", "api/ratings.json")
    kept.assert_same_board(*files, EXACT)
    boards = list(map(read_json, files))
    for attribute, values in {"team": ["wolves", "village"], "size": ["2", "3"]}.items():
        effects = ([board["effects"][attribute][value] for value in values] for board in boards)
        kept.assert_same_points(*effects, key="effect")
    for side in ("wolves", "village"):
        kept.assert_same_points(
            *([row["by"]["team"][side] for row in board["players"]] for board in boards)
        )


def test_team_elo_is_that_of_the_same_games_by_todays_rule(sites):
    games = kept.documents(V2 / "teams/site/api/games.jsonl")
    players = read_json(sites["teams"] / "api/ratings.json")["players"]
    expected = plain.elo([game for game in games if not game.get("excluded")])
    assert {row["player"]: row["elo"] for row in players} == pytest.approx(expected, abs=0.11)


def test_the_team_arena_opens_with_no_upgrade_step(tmp_path):
    site = kept.build_over(kept.copy_arena(V2 / "teams", tmp_path), V2 / "teams")
    assert kept.lost_addresses(site, V2 / "teams") == []
    now, then = (kept.game_fields(own, OF_GAME, OF_SEAT) for own in (site, V2 / "teams/site"))
    assert now == then


@pytest.mark.parametrize("game", ["w23", "w24"])
def test_sides_keep_their_players_and_scores(sites, game):
    exact = ("team", "players", "place", "score", "won")
    pages = both(sites, "teams", f"api/games/{game}.json")
    now, then = (kept.pick(read_json(page)["sides"], exact) for page in pages)
    assert now == then


@pytest.mark.parametrize(
    ("slug", "facts"),
    [
        ("alder", ["Alder Prime", "Riverbank Works", "BSD-3-Clause", "The Alder team"]),
        ("alder", ["Expands early", "slow to trust", "Scout first", "Flanking", "Fewer rushes"]),
        ("birch", ["Birch Mini", "Coppice Labs", "Apache-2.0"]),
        ("cedre--e1017b560082", ["Cédre Grand", "Atelier Sylve", "MIT"]),
    ],
)
def test_profiles_are_still_shown(sites, slug, facts):
    cards = both(sites, "bots", f"api/players/{slug}.json")
    now, then = (read_json(card)["profile"] for card in cards)
    assert {key: now[key] for key in then} == then
    text = Page(sites["bots"] / "players" / slug).text
    assert [fact for fact in facts if fact not in text] == []


def test_the_avatar_is_still_shown(sites):
    card = sites["bots"] / "players/alder"
    shown = {(card / src).read_bytes() for src in Page(card).values("src") if src.endswith(".png")}
    assert (V2 / "bots/arena/data/players/alder.png").read_bytes() in shown


def test_the_replay_is_still_shown(sites):
    now, then = map(read_json, both(sites, "bots", "api/replays/m7.json"))
    assert {key: now[key] for key in then} == then
    assert now["frames"][1]["shot_seats"] == [[0, 1]]
    assert "A truce until turn two?" in Page(sites["bots"] / "games/m7").text


@pytest.mark.parametrize(("name", "path"), RECORDED)
def test_record_appends_and_changes_nothing_old(tmp_path, name, path):
    arena = kept.copy_arena(V2 / name, tmp_path)
    before = contents(arena)
    game = kept.documents(arena / path)[-1]
    del game["placings_record"]
    assert placings.record(arena / path, game) is False
    assert contents(arena) == before

    assert placings.record(arena / path, game | {"id": "new", "finished_at": "2026-12-01"}) is True
    after = contents(arena)
    old, new = before.pop(path), after.pop(path)
    assert new.startswith(old)
    assert json.loads(new.removeprefix(old))["id"] == "new"
    assert after == before
    rated = json.loads(kept.succeed(arena, "check", "--json").stdout)["games"]
    assert rated == read_json(V2 / name / "site/api/ratings.json")["run"]["games"] + 1


@pytest.mark.parametrize("name", ARENAS)
def test_the_released_site_has_every_game_of_todays(sites, name):
    assert read_json(sites[name] / "api/previous.json")["new_games"] == []


@pytest.mark.parametrize(
    ("name", "path", "lines_of_last_game"),
    [("bots", "data/games.jsonl", 1), ("club", "results.csv", 4), ("teams", "games.jsonl", 1)],
)
def test_the_released_site_guards_against_lost_games(tmp_path, name, path, lines_of_last_game):
    arena = kept.copy_arena(V2 / name, tmp_path)
    kept.drop_last_lines(arena / path, lines_of_last_game)
    kept.assert_lost_games_are_refused(arena, V2 / name)
