import json
from copy import deepcopy

import pytest

import placings
from tests.arenas import run
from tests.folders import contents, fill
from tests.harvest.yards import match, skirmish
from tests.team_games import game, hunts, relabelled, sides, without

STAMPS = ("elo_before", "elo_after")
OPENINGS = {
    "teams": [],
    "solo": [match("s1", "ann", "bob"), match("s2", "cy", "ann", "dee")],
    "draws": [game(f"d{n}", "ann bob", "cy dee", draw=True) for n in range(2)],
    "one a side": [game("o1", "ann", "bob"), game("o2", "bob", "cy")],
    "void": [game("v1", "ann bob", "cy dee", draw=True, void=True)],
    "co-operative": [game("c1", "ann bob cy", teams=["crew"])],
}


def as_given(stored):
    return [{k: v for k, v in g.items() if k != "harvested"} for g in without(stored, *STAMPS)]


def rated(yard):
    return json.loads(yard.run("rate", "--json", "--bootstrap", "0").stdout)


@pytest.mark.parametrize("keeps_rows", [True, False], ids=["growing", "emptied"])
@pytest.mark.parametrize("opening", OPENINGS)
def test_matches_land_whole_one_at_a_time(yard, opening, keeps_rows):
    rows = [*OPENINGS[opening], *hunts(4), game("n", "ann cy", "bob dee", neutral=True, weight=2.5)]
    for count in range(1, len(rows) + 1):
        yard.matches(*rows[0 if keeps_rows else count - 1 : count])
        assert "Warning" not in yard.harvest().stderr
    assert as_given(yard.games()) == rows
    direct = placings.rate(rows, bootstrap=0).to_dict()
    assert rated(yard)["players"] == direct["players"]
    assert rated(yard)["run"]["input_hash"] == direct["run"]["input_hash"]
    assert "No file changed" in yard.harvest().stderr


def test_a_side_s_scores_add_up_from_the_first_match(yard):
    yard.settings("teams: true")
    rows = without([game(n, "ann bob", "cy dee") for n in "ab"], "place")
    for row, scores in zip(rows, [(9, 1, 6, 5), (4, 4, 7, 0)], strict=True):
        for seat, score in zip(row["seats"], scores, strict=True):
            seat["score"] = score
        yard.matches(row)
        yard.harvest()
    gained = [[s["elo_after"] > s["elo_before"] for s in g["seats"]] for g in yard.games()]
    assert gained == [[False, False, True, True], [True, True, False, False]]


def with_results(game_id, field, *results):
    (row,) = without([game(game_id, "ann bob", "cy dee")], "place")
    for seat, result in zip(row["seats"], results, strict=True):
        seat[field] = result
    return row


@pytest.mark.parametrize(
    ("field", "message"), [("place", "but not in this one"), ("score", "scores of their own")]
)
def test_a_lone_match_is_judged_by_the_arena_s_sides(yard, field, message):
    yard.matches(with_results("a", field, 1, 1, 2, 2))
    yard.harvest()
    before = contents(yard.arena)
    yard.matches(with_results("b", field, 1, 2, 3, 4))
    assert message in yard.harvest(status=1).stderr
    assert contents(yard.arena) == before


def test_a_lone_free_for_all_stays_one_among_team_games(yard):
    free = match("b", "ann", "bob", "cy")
    for seat in free["seats"]:
        seat["team"] = "none of them"
    for row in (game("a", "ann bob", "cy dee"), free):
        yard.matches(row)
        yard.harvest()
    assert sides(yard.games()[1]) == [["ann"], ["bob"], ["cy"]]


def test_a_lone_draw_has_the_sides_that_its_factions_had_before(yard):
    for row in (game("a", "ann bob", "cy dee"), game("b", "ann cy", "bob dee", draw=True)):
        seats = [
            {"name": s["player"], "faction": s["team"], "place": s["place"]} for s in row["seats"]
        ]
        yard.matches({"id": row["id"], "players": seats})
        yard.harvest()
    assert sides(yard.games()[1]) == [["ann", "cy"], ["bob", "dee"]]


def test_elo_stamps_and_the_cross_check_follow_sides(yard):
    second = game("m2", "cy dee eve", "ann bob")
    second["seats"] = [second["seats"][n] for n in (0, 3, 1, 4, 2)]
    yard.matches(match("m1", "ann", "cy"), second)
    # The sides' means are 1006 and 996, and the weaker wins: 24 / (1 + 10 ** (-10 / 400)) is 12.3.
    # Each of the three gets two thirds of that.
    elo = {"cy": 996.2, "ann": 999.7, "dee": 1008.2, "bob": 987.7, "eve": 1008.2}

    def harvest():
        standings = {name: {"elo": value} for name, value in elo.items()}
        fill(yard.engine, {"standings.json": json.dumps(standings)})
        return yard.harvest().stderr

    assert "agrees for 5 players" in harvest()
    seats = yard.games()[1]["seats"]
    assert [seat["elo_before"] for seat in seats] == [988, 1012, 1000, 1000, 1000]
    assert {seat["player"]: seat["elo_after"] for seat in seats} == elo
    elo["eve"] = 1004.1
    assert "gives 'eve' an Elo of 1004.1" in harvest()


def seat_edit(**changes):
    def change(row):
        for seat in row["seats"]:
            seat.update(changes.get(seat["player"], {}))

    return change


CORRECTIONS = {
    "partners": seat_edit(bob={"team": "blue"}, cy={"team": "red"}),
    "labels": seat_edit(ann={"team": "gold"}, bob={"team": "gold"}),
    "role": seat_edit(ann={"role": "keeper"}),
    "neutral": lambda row: row.update(neutral=True),
    "weight": lambda row: row.update(weight=3),
}


@pytest.mark.parametrize("when", [{}, {"finished_at": "2026-10-01T12:30:00Z"}], ids=["", "timed"])
@pytest.mark.parametrize("change", CORRECTIONS)
def test_a_correction_is_noticed(yard, change, when):
    rows = [game("m0", "ann cy", "bob dee"), game("m1", "ann bob", "cy dee", draw=True, **when)]
    yard.matches(*rows)
    yard.harvest()
    before = contents(yard.arena)
    CORRECTIONS[change](rows[1])
    yard.matches(*rows)
    message = yard.harvest().stderr
    assert "now gives another `team`, `role`, `version`, `neutral` or `weight` for 'm1'." in message
    assert contents(yard.arena) == before


def test_the_same_sides_written_otherwise_are_no_correction(yard):
    yard.matches(game("m1", "ann bob", "cy dee"))
    yard.harvest()
    row = game("m1", "bob ann", "dee cy", teams=["Red", "BLUE"], neutral=False, weight=1)
    yard.matches(row)
    assert "Warning" not in yard.harvest().stderr
    assert yard.ids() == ["m1"]


@pytest.mark.parametrize("ids", [True, False])
def test_roles_added_to_every_row_count_no_game_twice(yard, ids):
    yard.matches(*without(hunts(8, ids), "role"))
    yard.harvest()
    yard.matches(*hunts(9, ids))
    assert "1 new" in yard.harvest().stderr
    assert len(yard.games()) == 9


@pytest.mark.parametrize("keeps_rows", [True, False], ids=["growing", "emptied"])
def test_matches_with_no_id_are_told_apart_by_sides_and_roles(yard, keeps_rows):
    rows = hunts(1, ids=False)
    rows += relabelled(rows, wolves="village", village="wolves") + deepcopy(rows)
    rows[2]["seats"][2]["role"], rows[2]["seats"][3]["role"] = "villager", "seer"
    for count in (1, 2, 3, 3):
        yard.matches(*rows[0 if keeps_rows else count - 1 : count])
        assert "Warning" not in yard.harvest().stderr
    assert [g["seats"] for g in as_given(yard.games())] == [row["seats"] for row in rows]
    assert rated(yard)["run"]["games"] == 3


def test_a_running_match_takes_its_result(yard):
    first, row = hunts(2)
    yard.matches(first, *without([row], "won", "stats"))
    yard.harvest()
    yard.matches(first, row)
    assert "Gave a result to 1 match" in yard.harvest().stderr
    assert as_given(yard.games()) == [first, row]


def test_held_back_labels_keep_their_sides_from_harvest_to_harvest(yard):
    rows = relabelled(hunts(6), wolves="xyzzy@wolves.example", village="xyzzy@village.example")
    for row in rows[::2]:
        row["seats"].reverse()
    for row in rows:
        yard.matches(row)
        yard.harvest()
    assert "xyzzy" not in (yard.arena / "games.jsonl").read_text()
    assert list(map(sides, yard.games())) == list(map(sides, rows))
    seats = [seat for stored in yard.games() for seat in stored["seats"]]
    assert len({seat["team"] for seat in seats if seat["role"] == "wolf"}) == 1
    yard.matches(*(row | {"checked": True} for row in rows))
    assert "Warning" not in yard.harvest().stderr


def test_a_game_counts_once_in_the_cost_of_a_win(yard):
    rows = [game("m1", "ann ann bob", "cy dee"), game("m2", "cy bob", "ann dee")]
    for seat in (seat for row in rows for seat in row["seats"]):
        seat |= {"model": "vendor/big", "usage": {"input_tokens": 10**6, "output_tokens": 0}}
    yard.prices({"vendor/big": {"input": 3, "output": 15}})
    yard.matches(*rows)
    yard.harvest()
    figures = ("games", "wins", "cost", "cost_per_game", "cost_per_win")
    assert {p["player"]: tuple(map(p.get, figures)) for p in rated(yard)["players"]} == {
        "ann": (2, 1, 9, 4.5, 9),
        "bob": (2, 2, 6, 3, 3),
        "cy": (2, 1, 6, 3, 6),
        "dee": (2, 0, 6, 3, None),
    }


def test_a_team_game_has_its_replay(yard):
    yard.matches(game("m1", "ann cy", "bob dee"))
    events = skirmish("m1", seats=["ann", "bob", "cy", "dee"])
    yard.replay("m1", [e | {"scores": e["scores"] * 2} if "scores" in e else e for e in events])
    assert "Replays: 1 distilled." in yard.harvest().stderr
    site = yard.build()
    assert 'id="playback"' in (site / "games/m1/index.html").read_text("utf-8")
    assert run(site, "verify", ".").exit_code == 0
