import copy
import json
import random
import re
from datetime import date, timedelta
from itertools import cycle

import pytest

import placings
from placings.arena import Arena
from placings.publish.built_site import GAMES, BuiltSite
from placings.publish.lost_games import refuse_lost_games
from placings.site.api import figure_files
from placings.support.report import Report
from tests.arenas import games, lines, refused, run, swap_places
from tests.folders import fill

SETTINGS = "bootstrap: 0\ngame_pages: 0\n"


def played(ids, dated, count=70):
    records = games(count)
    for number, game in enumerate(records):
        if not ids:
            del game["id"]
        if dated:
            game["finished_at"] = str(date(2026, 1, 1) + timedelta(number))
    return records


KINDS = {
    "ids and dates": (True, True),
    "ids": (True, False),
    "dates": (False, True),
    "neither": (False, False),
}
each_kind = pytest.mark.parametrize(("ids", "dated"), list(KINDS.values()), ids=list(KINDS))


def publish(folder, records, settings=""):
    fill(folder, {"placings.yml": SETTINGS + settings, "games.jsonl": lines(records)})
    result = run(folder, "build")
    assert result.exit_code == 0, result.stderr
    return folder


def loss(folder, records):
    return refused(fill(folder, {"games.jsonl": lines(records)}))


def published(site):
    return len((site / "api/games.jsonl").read_text().splitlines())


def games_file(folder, records):
    """The `api/games.jsonl` that a build would write, with no page drawn."""
    arena = Arena.open(fill(folder, {"placings.yml": SETTINGS, "games.jsonl": lines(records)}))
    report = Report()
    (board,) = arena.boards(arena.read_games(report), report)
    return b"".join(dict(figure_files(board))[GAMES])


def guard(before, after):
    refuse_lost_games(BuiltSite("_site"), before, after, aliases={}, may_be_another=False)


def refusal(folder, before, records):
    """What the guard says when `records` would replace the games file `before`."""
    after = games_file(folder, records)
    with pytest.raises(placings.PlacingsError) as error:
        guard(before, after)
    return str(error.value)


@each_kind
@pytest.mark.parametrize("step", [1, 3, 30])
def test_a_window_that_moves_on_loses_games(tmp_path, ids, dated, step):
    records = played(ids, dated)
    message = refusal(tmp_path, games_file(tmp_path, records[:40]), records[step : step + 40])
    if ids or dated:
        assert re.search(rf"lacks {step} games? of the 40", message)


@pytest.mark.parametrize("dated", [True, False])
def test_other_games_under_the_same_ids_are_a_loss(tmp_path, dated):
    records = played(True, dated)
    later = [game | {"id": f"g{n}"} for n, game in enumerate(records[30:], 1)]
    assert "game 'g1'" in loss(publish(tmp_path, records[:40]), later)


@each_kind
@pytest.mark.parametrize("count", [1, 40])
def test_results_that_vanish_are_a_loss(tmp_path, ids, dated, count):
    before = games_file(tmp_path, records := played(ids, dated, 40))
    for seat in (seat for game in records[:count] for seat in game["seats"]):
        del seat["place"]
    assert refusal(tmp_path, before, records).count("Its result is gone") == min(count, 20)


@each_kind
@pytest.mark.parametrize("count", [4, 40])
def test_results_that_all_turn_into_draws_are_a_loss(tmp_path, ids, dated, count):
    before = games_file(tmp_path, records := played(ids, dated, count))
    for seat in (seat for game in records for seat in game["seats"]):
        seat["place"] = 1
    assert f"lacks {count} games" in refusal(tmp_path, before, records)


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("timed", [True, False])
def test_a_window_on_two_players_loses_games(tmp_path, ids, timed):
    chance = random.Random(1)
    records = [
        dict(zip(("winner", "loser"), chance.sample("ab", 2), strict=True)) for _ in range(70)
    ]
    for number, game in enumerate(records if timed else ()):
        game["finished_at"] = f"2026-01-01T10:{number // 2:02}:{number % 2}1Z"
    before, after = (
        [game | ({"id": row} if ids else {}) for row, game in enumerate(window, 1)]
        for window in (records[:40], records[30:])
    )
    assert "lacks" in refusal(tmp_path, games_file(tmp_path, before), after)


def rename(records):
    for seat in (seat for game in records for seat in game["seats"]):
        seat["player"] = seat["player"].replace("atlas", "atlas-1")


def renumber(records):
    for number, game in enumerate(records):
        game["id"] = f"season 1/{number}"


CHANGES = {
    "a result": lambda records: swap_places(records[7]),
    "the last result": lambda records: swap_places(records[39]),
    "a name": lambda records: records[7]["seats"][1].update(player="fern"),
    "a seat too many": lambda records: records[7]["seats"].pop(),
    "a date": lambda records: records[7].update(finished_at="2026-01-09"),
    "a void": lambda records: records[7].update(void="outage"),
    "a new field": lambda records: [game.update(map="ford") for game in records],
    "a late game": lambda records: records.insert(5, {"seats": copy.deepcopy(records[9]["seats"])}),
    "another order": lambda records: records.reverse(),
    "a new name": rename,
    "new ids": renumber,
    "a new name, newest first": lambda records: [rename(records), records.insert(0, records.pop())],
}


@each_kind
@pytest.mark.parametrize("change", CHANGES)
def test_corrections_pass_beside_new_games(tmp_path, ids, dated, change):
    records = played(ids, dated, 45)
    before = games_file(tmp_path, records[:40])
    CHANGES[change](records)
    after = games_file(tmp_path, records)
    guard(before, after)
    assert len(after.splitlines()) >= 45


@pytest.mark.parametrize(("change", "kind"), list(zip(CHANGES, cycle(KINDS))))
def test_each_correction_builds_over_the_last_site(tmp_path, change, kind):
    records = played(*KINDS[kind], 45)
    publish(tmp_path, records[:40])
    CHANGES[change](records)
    assert published(publish(tmp_path, records) / "_site") >= 45


@each_kind
def test_settings_that_change_names_and_places_pass(tmp_path, ids, dated):
    records = played(ids, dated, 40)
    for seat in (seat for game in records for seat in game["seats"]):
        seat["score"] = seat.pop("place")
    site = publish(tmp_path, records) / "_site"
    first = json.loads((site / "api/games.jsonl").read_text().splitlines()[0])
    for settings in [
        "aliases: {atlas: [brook]}",
        "aliases: {Titan: [atlas, brook]}",
        "lower_is_better: true",
        f"void: {{{first['id']}: outage}}",
    ]:
        publish(tmp_path, records, settings)


def test_lost_games_are_named_and_can_be_allowed(tmp_path, monkeypatch):
    message = loss(publish(tmp_path, games(12)), games(3) + games(11)[4:])
    assert "lacks 2 games of the 12 that the last build, _site, has" in message
    assert [line.split("'")[1] for line in message.splitlines()[1:-1]] == ["g4", "g12"]
    monkeypatch.chdir(tmp_path.parent)
    with pytest.raises(placings.PlacingsError, match="g12"):
        placings.build(tmp_path, games=tmp_path / "games.jsonl")
    assert run(tmp_path, "build", "--allow-shrink").exit_code == 0
    assert published(tmp_path / "_site") == 10


def test_lost_games_without_ids_are_named_by_their_players(tmp_path):
    message = loss(publish(tmp_path, [["a", "b"], ["c", "a"]]), [["a", "b"]])
    assert message.count("Missing") == 1
    assert "with 'c', 'a'" in message


def test_a_renamed_source_is_still_compared_but_another_arena_is_not(tmp_path):
    others = lines(games(4, ["ash", "elm", "oak"]))
    files = {"few.jsonl": lines(games(2)), "none.jsonl": "", "others.jsonl": others}
    fill(publish(tmp_path, games(12)), files)
    assert "lacks 10 games" in refused(tmp_path, "few.jsonl")
    assert "lacks 12 games" in refused(tmp_path, "none.jsonl")
    assert "lacks 12 games" in refused(tmp_path, "others.jsonl", "--previous", "_site")
    assert run(tmp_path, "build", "others.jsonl").exit_code == 0


def test_only_the_site_s_own_address_can_be_a_first_deploy(tmp_path, host):
    fill(tmp_path, {"placings.yml": SETTINGS, "games.jsonl": lines(games(12))})
    url = f"{host.url}/board"
    first = run(tmp_path, "build", "-o", host.folder / "board", "--url", url, "--previous", url)
    assert first.exit_code == 0
    assert f"no site at {url}/ yet" in first.stderr
    fill(tmp_path, {"games.jsonl": lines(games(11))})
    assert "Missing: game 'g12'" in refused(tmp_path, "--previous", url)
    for mistyped in (f"{host.url}/baord", host.folder / "baord", host.folder):
        assert "no site here" in refused(tmp_path, "--url", url, "--previous", mistyped)


def test_an_unreadable_previous_site_is_not_a_first_deploy(tmp_path, host):
    fill(host.folder, {"api/ratings.json": "<html>Sign in</html>"})
    publish(tmp_path, games(3))
    assert "cannot be checked for lost games" in refused(tmp_path, "--previous", host.url)
    assert run(tmp_path, "build", "--previous", host.url, "--allow-shrink").exit_code == 0
