import json
import re
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner

import placings
from benchmarks import simulation as sim
from benchmarks.matchmaking import compare
from placings.cli import main
from tests.rating.strategies import orders, team_games
from tests.rating.test_drift import dated


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def next_games(games, *options):
        (tmp_path / "games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games))
        return CliRunner().invoke(main, ["next", *options], catch_exceptions=False)

    return next_games


@pytest.fixture
def tables(run):
    return lambda games, *options: json.loads(run(games, "--json", *options).stdout)["tables"]


def field(players=12, games=200, **per_seat):
    rng = np.random.default_rng(1)
    seated = sim.random_tables(rng, players, games, 3)
    places = sim.finish(rng, sim.true_ratings(rng, players)[seated])
    columns = {name: np.broadcast_to(values, seated.shape) for name, values in per_seat.items()}
    return sim.as_games(seated, place=places, **columns)


def test_it_picks_the_pair_whose_order_is_in_doubt(tables):
    games = orders(*["a b", "a c", "b d", "c d"] * 20, "b a", "c a", "d b", "d c")
    (table,) = tables(games, "-n", "1")
    assert sorted(table["players"]) == ["b", "c"]
    assert "0 points apart" in table["why"]


@pytest.mark.parametrize("seats", [None, 2, 12])
def test_tables_are_full_and_seat_nobody_twice(tables, seats):
    planned = tables(field(), "-n", "9", *(["--seats", str(seats)] if seats else []))
    assert [len(set(table["players"])) for table in planned] == [seats or 3] * 9


def test_following_it_ranks_the_provisional_the_unlinked_and_the_new(tables):
    games = field() + orders(f"fresh {sim.name(1)} {sim.name(2)}", *["x y z"] * 6)
    planned = tables(games, "-n", "12", "--add", "new")
    assert any("Links" in table["why"] for table in planned)
    board = placings.rate(games + orders(*(" ".join(t["players"]) for t in planned)), bootstrap=0)
    assert [row.status for row in board.players] == ["ranked"] * 17


def test_a_hopeless_anchor_keeps_playing(tables):
    games = orders(*[f"{sim.name(1)} {sim.name(2)} zero"] * 100) + field(30, 300)
    planned = tables(games, "-n", "30", "--anchor", "zero")
    seated = ["zero" in table["players"] for table in planned]
    assert seated[0]
    assert all(any(seated[start : start + 10]) for start in range(21))


def test_seats_rotate(tables):
    games = [
        {"seats": [s | {"seat": str(s["place"])} for s in g["seats"]]} for g in orders("a b c")
    ]
    planned = tables(games, "-n", "8")
    assert {tuple(table["seats"]) for table in planned} == {("1", "2", "3")}
    held = Counter(pair for t in [{"players": "abc"}, *planned] for pair in enumerate(t["players"]))
    assert set(held.values()) == {3}
    unlabelled = Counter(
        pair for t in tables(orders("a b c"), "-n", "6") for pair in enumerate(t["players"])
    )
    assert set(unlabelled.values()) == {2}


def test_only_available_players_are_seated(tables):
    only = [option for player in range(5) for option in ("--only", sim.name(player).upper())]
    planned = tables(field(), *only, "--without", sim.name(0))
    assert {p for table in planned for p in table["players"]} == set(map(sim.name, range(1, 5)))


def test_expected_cost_says_whom_it_leaves_out(run, tables):
    games = field(cost=[0.5, 0.5, 0.5])
    (table,) = tables(games, "-n", "1", "--add", "new")
    assert (table["cost"], table["unpriced"]) == (1, ["new"])
    assert "About $1.00, not counting new." in run(games, "-n", "1", "--add", "new").stdout
    assert tables(field(), "-n", "1")[0]["cost"] is None


def test_an_arena_with_no_games_can_be_started(tables):
    planned = tables([], "-n", "2", "--seats", "2", "--add", "a", "--add", "b", "--add", "c")
    assert {player for table in planned for player in table["players"]} == set("abc")


@pytest.mark.parametrize(
    ("options", "said"),
    [(["--seats", "13"], "12 players cannot fill 13 seats"), (["--without", "p0001"], "'p00001'")],
)
def test_an_impossible_request_is_refused(run, options, said):
    result = run(field(), *options)
    assert result.exit_code == 1
    assert said in result.stderr


@pytest.mark.statistical
def test_newcomers_are_placed_in_fewer_games_than_at_random():
    at_random, with_next, _ = compare(16, 1, earlier_games=200, games=20, arenas=12, seed=3)
    assert with_next[2] > at_random[4]


def test_spellings_of_a_seat_are_one_seat(tables):
    seats = [("White", "Black")] * 3 + [("white", "black ")] * 2 + [("white", "BLACK")] * 2
    games = [
        {"seats": [{"player": "a", "seat": a, "place": 1}, {"player": "b", "seat": b, "place": 2}]}
        for a, b in seats
    ]
    (table,) = tables(games, "-n", "1")
    assert (table["seats"], table["players"]) == (["Black", "White"], ["a", "b"])


def doubles(games=300, sides=("red", "red", "blue", "blue"), players=10):
    rng = np.random.default_rng(1)
    ratings = sim.true_ratings(rng, players, 300)
    seated = rng.permuted(sim.random_tables(rng, players, games, len(sides)), axis=1)
    return sim.as_team_games(rng, seated, ratings[seated], list(sides))


def lineups(table):
    return {side["team"]: side["players"] for side in table["sides"]}


def test_it_balances_sides_except_in_mixing_games(tables):
    games = doubles()
    rating = {row.player: row.rating for row in placings.rate(games, bootstrap=0).players}
    for table in tables(games, "-n", "24"):
        red, blue = (lineups(table)[team] for team in ("red", "blue"))
        assert len({*red, *blue}) == 4 and sorted(table["players"]) == sorted(red + blue)
        half = sum(map(rating.get, red + blue)) / 2
        leads = [abs(rating[red[0]] + rating[partner] - half) for partner in red[1:] + blue]
        assert leads[0] <= min(leads) + 30.5 or "ixes" in table["why"]


def test_it_parts_partners_who_have_never_parted(tables):
    for table in tables(team_games(*["a+b c+d", "c+d a+b"] * 10), "-n", "6"):
        assert sorted(table["sides"][0]["players"]) not in (["a", "b"], ["c", "d"])


def test_uneven_sides_keep_their_shape_and_go_round(tables):
    splits = [["a+b", "c+d+e+f+g"], ["c+d", "a+b+e+f+g"]]
    games = [
        team_games(" ".join(sides[::step]), labels=("wolves", "village")[::step])[0]
        for sides in splits
        for step in (1, -1)
    ]
    planned = list(map(lineups, tables(games, "-n", "17")))
    assert {(len(own["wolves"]), len(own["village"])) for own in planned} == {(2, 5)}
    as_wolf = Counter(name for own in planned for name in own["wolves"])
    as_wolf.update("aabbccdd")
    assert len(as_wolf) == 7 and max(as_wolf.values()) - min(as_wolf.values()) <= 2


def test_newcomers_among_regulars_are_parted_and_get_each_side(tables):
    games = doubles(500, ("wolves",) * 2 + ("village",) * 5, players=12)
    planned = map(lineups, tables(games, "-n", "28", "--add", "x", "--add", "y"))
    as_wolf = Counter("".join(sorted({*own["wolves"]} & {"x", "y"})) for own in planned)
    assert min(as_wolf["x"], as_wolf["y"]) >= 4


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        (["--sides", "3v3"], [3, 3]),
        (["--sides", "1, 2, 2"], [1, 2, 2]),
        (["--seats", "5"], [3, 2]),
        (["--only", sim.name(1), "--only", sim.name(2), "--only", sim.name(3)], [1, 2]),
    ],
)
def test_the_shape_of_a_game_can_be_chosen(tables, options, sizes):
    (table,) = tables(doubles(), "-n", "1", *options)
    assert [len(side["players"]) for side in table["sides"]] == sizes
    assert len(set(table["players"])) == sum(sizes)


def test_where_one_player_fills_a_side_it_still_does(tables):
    games = team_games("a+a b+b+b", "b+b c+c+c", "c+c+c a+a")
    for table in tables(games, "-n", "3"):
        sides = [side["players"] for side in table["sides"]]
        assert [(len(side), len(set(side))) for side in sides] == [(2, 1), (3, 1)]
        assert sides[0][0] != sides[1][0]


def test_sides_are_printed_and_bad_ones_refused(run):
    assert re.search(r"1\. \w+ & \w+ \(blue\) against \w+ & \w+ \(red\)", run(doubles()).stdout)
    assert "as in 2v2" in run(doubles(), "--sides", "2").stderr
    assert "makes 4 seats" in run(doubles(), "--sides", "2v2", "--seats", "5").stderr
    assert "10 players cannot fill 12 seats" in run(doubles(), "--sides", "6v6").stderr


@pytest.mark.parametrize("drift", [0, 200])
def test_inactive_players_are_seated_only_by_name(tables, tmp_path, drift):
    (tmp_path / "placings.yml").write_text(f"retired: [c]\ndrift: {drift}")
    games = dated(orders("old a", "a b", "b c", "c d"), [0, 800, 810, 820])
    assert {name for table in tables(games) for name in table["players"]} == {"a", "b", "d"}
    assert set(tables(games, "--only", "old", "--only", "c")[0]["players"]) == {"old", "c"}
