import json

import pytest

import placings
from tests.arenas import run
from tests.folders import contents, fill
from tests.version_games import PATTERN, game, told


def lineage(yard):
    card = next((yard.build() / "api/players").glob("bot*.json"))
    return [(own["version"], own["games"]) for own in json.loads(card.read_bytes())["versions"]]


def standings(yard, **elo):
    rows = {name.replace("_", "-"): {"elo": value} for name, value in elo.items()}
    fill(yard.engine, {"standings.json": json.dumps(rows)})


@pytest.mark.parametrize("keeps_rows", [True, False], ids=["growing", "emptied"])
@pytest.mark.parametrize("form", ["bot@{}", "bot-v{}"])
def test_matches_with_no_id_are_told_apart_by_versions(yard, form, keeps_rows):
    yard.settings(f"player_pattern: '{PATTERN}'")
    rows = [game(None, *map(form.format, pair)) for pair in ("12", "21", "32")]
    for count in (1, 2, 3, 3):
        yard.matches(*rows[0 if keeps_rows else count - 1 : count])
        assert "Warning" not in yard.harvest().stderr
    assert lineage(yard) == [("1", 2), ("2", 3), ("3", 1)]


def test_a_pattern_is_applied_once(yard):
    yard.settings(f"player_pattern: '{PATTERN}'")
    yard.matches({"id": "m", "players": ["base", "bot-v1-v2"], "winner": "bot-v1"})
    yard.harvest()
    board = placings.rate(yard.arena / "games.jsonl", player_pattern=PATTERN)
    assert told(board.games) == ["bot-v1@2 > base"]


@pytest.mark.parametrize("seats", [("bot@3", "bot@1"), ("bot@1", "bot@2")])
def test_a_changed_version_is_noticed(yard, seats):
    yard.matches(game("m", "bot@2", "bot@1"))
    yard.harvest()
    before = contents(yard.arena)
    yard.matches(game("m", *seats))
    assert "`version`, `neutral` or `weight` for 'm'" in yard.harvest().stderr
    assert contents(yard.arena) == before


def test_versions_added_to_every_row_count_no_game_twice(yard):
    yard.matches(game(None, "bot", "a"), game(None, "a", "bot"))
    yard.harvest()
    yard.matches(game(None, "bot@1", "a"), game(None, "a", "bot@1"))
    yard.harvest()
    assert len(yard.games()) == 2


def test_the_cross_check_follows_the_engine_s_names(yard):
    yard.settings(f"player_pattern: '{PATTERN}'")
    # A win from 12 points ahead is worth 11.6, and from 24 ahead 11.2.
    for bot in ("bot@", "bot-v"):
        yard.matches(game(f"{bot}a", f"{bot}1", "base"), game(f"{bot}b", f"{bot}2", "base"))
        standings(yard, bot=1023.2, base=976.8)
        assert "agrees for 2 players" in yard.harvest().stderr
    standings(yard, bot_v1=1012, bot_v2=1011.6, base=976.4)
    assert "agrees for 3 players" in yard.harvest().stderr
    standings(yard, bot_v1=1012, bot_v2=1023.2, base=976.4)
    assert "gives 'bot-v2' an Elo of 1023.2" in yard.harvest().stderr


def test_held_back_versions_neither_merge_nor_split(yard):
    labels = [
        "/srv/xyzzy/a/model.pt",
        "/srv/xyzzy/b/model.pt",
        "xyzzy@a.example",
        "xyzzy@b.example",
    ]
    rows = [game(f"m{n}", f"bot@{label}", "base") for n, label in enumerate(labels * 2)]
    for row in rows:
        yard.matches(row)
        yard.harvest()
    found = lineage(yard)
    assert [(label.split()[0], games) for label, games in found] == [
        *[("model.pt", 2)] * 2,
        *[("Unnamed", 2)] * 2,
    ]
    assert "xyzzy" not in str(contents(yard.arena)) + str(contents(yard.folder / "site"))
    assert run(yard.folder, "verify", "site").exit_code == 0
    yard.matches(*(row | {"checked": True} for row in rows))
    assert "Warning" not in yard.harvest().stderr
