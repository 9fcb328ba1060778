"""Comparisons of today's build with a release's. `release` has `site/` and `addresses.txt`."""

import csv
import json
import re
import shutil

from tests.arenas import run
from tests.site.built import read_json

# Ranges are left out: they depend on the random stream, which a release may change.
RECORD = (
    *("player", "slug", "status", "group", "rank", "games", "wins"),
    *("priced_games", "cost", "cost_per_game", "cost_per_win"),
)
# A hashed asset's name follows its content, and the archive's files may change in any release.
NO_ADDRESS = re.compile(r"assets/.*-[0-9a-f]{10}\.\w+|(boards/[^/]+/)?archive/.*")


def copy_arena(release, folder):
    return shutil.copytree(release / "arena", folder / "arena")


def succeed(arena, *arguments):
    result = run(arena, *arguments)
    assert result.exit_code == 0, result.output
    return result


def build(arena, release):
    succeed(arena, "build", "--previous", release / "site")
    return arena / "_site"


def build_over(arena, release):
    """Today's build of the arena, over the release's own output."""
    shutil.copytree(release / "site", arena / "_site")
    return build(arena, release)


def documents(file):
    lines = file.read_bytes().splitlines() if file.suffix == ".jsonl" else [file.read_bytes()]
    return list(map(json.loads, lines))


def key_paths(value, path=""):
    if isinstance(value, list):
        return {path}.union(*(key_paths(item, f"{path}[]") for item in value))
    if isinstance(value, dict):
        return {path}.union(*(key_paths(item, f"{path}.{key}") for key, item in value.items()))
    return {path}


def pick(rows, keys):
    return [{key: row[key] for key in keys} for row in rows]


def json_files(release):
    files = (release / "site").rglob("[!.]*.json*")
    return [file for file in files if file.parent.name != "schema"]


def lost_addresses(site, release):
    paths = (release / "addresses.txt").read_text("utf-8").splitlines()
    return [p for p in paths if not NO_ADDRESS.fullmatch(p) and not (site / p).is_file()]


def assert_keys_and_columns_are_kept(site, release):
    of_some_card = set().union(*map(key_paths, map(documents, site.glob("api/players/*.json"))))
    for file in json_files(release):
        path = file.relative_to(release / "site")
        # A card may now have no game that lowered its rating, or none that raised it.
        lost = key_paths(documents(file)) - key_paths(documents(site / path))
        assert lost <= {key for key in of_some_card if re.search(r"(lifted|lowered)\[", key)}, path
    then, now = (
        next(csv.reader((folder / "api/ratings.csv").read_text("utf-8-sig").splitlines()))
        for folder in (release / "site", site)
    )
    assert set(then) <= set(now)


def assert_same_points(now, then, key="rating"):
    for new, old in zip(now, then, strict=True):
        # In tenths, as they are published.
        assert abs(round(10 * new[key]) - round(10 * old[key])) <= 1, (new, old)


def assert_same_board(file, released, exact):
    now, then = read_json(file), read_json(released)
    assert (now["run"]["games"], now["excluded"]) == (then["run"]["games"], then["excluded"])
    assert pick(now["players"], exact) == pick(then["players"], exact)
    assert_same_points(now["players"], then["players"])


def game_fields(site, of_game, of_seat):
    return [
        [game.get(key) for key in of_game]
        + [[seat.get(key) for key in of_seat] for seat in game["seats"]]
        for game in documents(site / "api/games.jsonl")
    ]


def drop_last_lines(file, count=1):
    file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:-count]))


def assert_lost_games_are_refused(arena, release):
    result = run(arena, "build", "--previous", release / "site")
    assert result.exit_code == 1
    assert "--allow-shrink" in result.stderr
