import copy

import msgspec
import pytest

import placings
from placings.games.diff import changed_fields, diff
from placings.games.ids import with_ids
from placings.games.types import Game
from tests.arenas import games, swap_places
from tests.team_games import game, without


def records(rows):
    return with_ids(placings.load(rows)).records()


def ids(found):
    return [one.id for one in found]


def test_games_are_added_changed_and_removed_by_id():
    old = games(5)
    new = copy.deepcopy(games(6))[1:]
    swap_places(new[1])
    new[2]["void"] = "outage"
    found = diff(records(old), records(new[::-1]))
    assert (ids(found.added), ids(found.removed)) == (["g6"], ["g1"])
    changes = [(change.old.id, change.new.id, change.fields) for change in found.changed]
    assert changes == [("g3", "g3", ["place"]), ("g4", "g4", ["void"])]
    assert msgspec.json.decode(msgspec.json.encode(found))[0][0]["id"] == "g6"


def test_a_game_with_no_id_is_known_by_its_content_or_its_line():
    old = [["a", "b"], ["c", "d"], ["e", "f"]]
    assert diff(records(old), records(old[::-1])) == ([], [], [])
    found = diff(records(old), records([old[0], ["d", "c"], old[2], ["g", "h"]]))
    assert [change.fields for change in found.changed] == [["id", "place"]]
    assert (len(found.added), found.removed) == (1, [])


def test_a_line_that_moves_up_does_not_pass_for_a_correction():
    old = [["a", "b"], ["c", "d"], ["e", "f"]]
    found = diff(records(old), records([old[0], old[2], ["g", "h"]]))
    assert ([seat.player for seat in found.removed[0].seats], found.changed) == (["c", "d"], [])


@pytest.mark.parametrize(
    ("other", "fields"),
    [
        (game("g", "Bob ann", "dee cy", weight=1, neutral=False), []),
        (game("g", "ann bob", "cy dee", teams=["x", "y"]), ["team"]),
        (game("g", "ann bob", "cy dee", weight=2), ["weight"]),
        (game("g", "ann bob", "cy eve"), ["players"]),
        (without([game("g", "ann bob", "cy dee")], "team")[0], ["team", "sides"]),
    ],
)
def test_what_differs_is_named(other, fields):
    old, new = msgspec.convert([game("g", "ann bob", "cy dee"), other], list[Game])
    assert changed_fields(old, new) == fields
