"""The statement of account under "Why the rating moved", against real refits."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import placings
from benchmarks import simulation as sim
from tests.rating import plain
from tests.rating.strategies import orders, ratings
from tests.rating.test_drift import NFL


def numbered(games):
    return [game | {"id": f"g{n}"} for n, game in enumerate(games)]


def simulated(players, games, seats, seed=5):
    rng = np.random.default_rng(seed)
    tables = sim.random_tables(rng, players, games, seats, rng.lognormal(0, 1, players))
    places = sim.finish(rng, sim.true_ratings(rng, players, 300)[tables])
    places[::5] = np.where(places[::5] < seats, 1, seats)
    labels = np.broadcast_to(list("nesw")[:seats], tables.shape)
    return numbered(sim.as_games(tables, place=places, seat=labels))


def drifting():
    rng = np.random.default_rng(1)
    return numbered(sim.dated_games(rng, sim.wandering(rng, sim.true_ratings(rng, 5), 100), 700))


def doubles():
    rng = np.random.default_rng(1)
    tables = sim.random_tables(rng, 8, 40, 4)
    return numbered(sim.as_team_games(rng, tables, sim.true_ratings(rng, 8)[tables], list("aabb")))


CLUBS = ["a b", "b a", "x y", "y x"] * 6
ARENAS = {
    "short records": (simulated(10, 19, 4), {}),
    "pairs": (simulated(10, 60, 2), {}),
    "an anchor": (simulated(8, 120, 4), {"anchor": sim.name(3)}),
    "effects": (simulated(6, 50, 4), {"adjust_for": ["seat"], "prior": 4}),
    "long records": (simulated(6, 900, 2), {}),
    "no prior": (simulated(4, 40, 4), {"prior": 0}),
    "a weak link": (numbered(orders(*CLUBS, "a x", "b y")), {}),
    "a link that one game less makes weak": (numbered(orders(*CLUBS, *["a x"] * 5)), {}),
    "doubles": (doubles(), {}),
    "a drift": (drifting(), {"drift": 100}),
}


def assert_adds_up(board):
    """On every card, and every ranked player has rows."""
    for standing in board.players:
        movement = board.movements[standing.player]
        assert movement.rows or standing.status == "inactive" or board.previous.ratings
        if change := movement.change:
            now = standing.elo if board.settings.rating == "elo" else standing.rating
            of_rows = sum(row.points for row in movement.rows)
            assert change.before + of_rows + change.others == pytest.approx(now, abs=1e-6)
            assert (change.own, change.total) == pytest.approx((of_rows, now - change.before))
            assert sum(s.points for s in movement.lifted + movement.lowered) == pytest.approx(
                of_rows
            )
            assert sum(row.own_games for row in movement.rows) == change.own_games


def refits_of(games, **settings):
    """A function from a number of games to the ratings after them, or 1500 for a newcomer."""

    @cache
    def after(count):
        return ratings(placings.rate(games[:count], bootstrap=0, **settings)) if count else {}

    return lambda count, player: after(count).get(player, 1500)


@pytest.mark.filterwarnings("ignore:The anchor")
@pytest.mark.parametrize("kind", ARENAS)
def test_each_row_is_the_refit_after_its_game_less_the_refit_before(kind):
    games, settings = ARENAS[kind]
    board, after = placings.rate(games, bootstrap=0, **settings), refits_of(games, **settings)
    assert_adds_up(board)
    for player, movement in board.movements.items():
        own = [n for n, game in enumerate(games) if player in plain.players_in(game)][-5:]
        assert [[r.game for r in row.results] for row in movement.rows] == [[f"g{n}"] for n in own]
        expected = [after(n + 1, player) - after(n, player) for n in own]
        assert [row.points for row in movement.rows] == pytest.approx(expected, abs=0.31)
        assert movement.change.before == pytest.approx(after(own[0], player), abs=0.21)


def test_what_was_expected_comes_from_the_ratings_before_the_game():
    games = simulated(6, 50, 4)
    after, (last,) = refits_of(games), games[-1:]
    board = placings.rate(games, bootstrap=0)
    for player in plain.players_in(last):
        gaps = [after(49, player) - after(49, other) for other in plain.players_in(last) - {player}]
        place = 1 + sum(1 / (1 + 10 ** (gap / 400)) for gap in gaps)
        (result,) = board.movements[player].rows[-1].results
        assert (result.game, result.expected) == ("g49", pytest.approx(place, abs=0.011))


def test_a_version_counts_only_from_its_first_game():
    games = numbered(orders(*["a b", "b a"] * 20, *["a b"] * 4))
    for number, game in enumerate(games):
        for seat in (seat for seat in game["seats"] if seat["player"] == "a"):
            seat["version"] = "v1" if number < 40 else "v2"
    board = placings.rate(games, anchor="b")
    assert_adds_up(board)
    loss, *wins = board.movements["a"].rows
    assert board.movements["a"].change.before + loss.points == pytest.approx(1500, abs=0.11)
    assert all(row.points > 10 for row in wins)


def test_the_row_that_links_a_group_says_so():
    board = placings.rate(numbered(orders(*CLUBS, "a b", "a x")))
    assert [row.joins for row in board.movements["x"].rows] == [False] * 4 + [True]
    assert not any(row.joins for row in board.movements["a"].rows)
    rescaled = {name for name, own in board.movements.items() if own.change.rescaled}
    assert rescaled == {"x", "y"}


def test_counted_results_are_a_part_of_the_rating_before():
    games = numbered(orders(*["a b", "b a"] * 3, "a c"))
    games[-1]["count"] = 5
    movements = placings.rate(games).movements
    assert (movements["c"].change, movements["a"].games) == (None, ["g5", "g4", "g3", "g2", "g1"])
    before = ratings(placings.rate([games[0], games[-1]]))["a"]
    assert movements["a"].change.before == pytest.approx(before, abs=0.11)


def test_a_board_too_large_to_refit_after_each_game_has_steps_that_say_what_they_cover():
    games = simulated(300, 6000, 4)
    board, after = placings.rate(games, bootstrap=0), refits_of(games)
    assert_adds_up(board)
    player = board.players[0].player
    change, rows = board.movements[player].change, board.movements[player].rows
    assert rows[0].other_games > 0
    start = len(games) - change.own_games - change.other_games
    stop = start + rows[0].own_games + rows[0].other_games
    assert sum(player in plain.players_in(game) for game in games[start:stop]) == rows[0].own_games
    assert rows[0].points == pytest.approx(after(stop, player) - after(start, player), abs=0.31)


def test_with_no_prior_a_past_with_no_finite_ratings_is_one_step():
    board = placings.rate(numbered(orders("a b", "a b", "b a", "a b")), prior=0)
    assert_adds_up(board)
    assert [row.own_games for row in board.movements["a"].rows] == [3, 1]


@pytest.mark.parametrize("order", ["date", "file"])
def test_on_an_elo_board_the_rows_are_elos(order):
    days = np.random.default_rng(1).permutation(28) + 1
    games = [
        g | {"finished_at": f"2025-02-{d:02}"}
        for g, d in zip(simulated(5, 28, 2), days, strict=True)
    ]
    board = placings.rate(games, rating="elo", elo={"order": order})
    assert_adds_up(board)
    taken = sorted(games, key=lambda game: game["finished_at"]) if order == "date" else games
    for player, movement in board.movements.items():
        own = [n for n, game in enumerate(taken) if player in plain.players_in(game)][-5:]
        moves = [
            plain.elo(taken[: n + 1])[player] - plain.elo(taken[:n]).get(player, 1000) for n in own
        ]
        assert [row.points for row in movement.rows] == pytest.approx(moves, abs=1e-6)
        assert movement.change.others == 0


@pytest.mark.parametrize("rating", ["plackett-luce", "elo"])
def test_since_the_previous_site(tmp_path, rating):
    games = simulated(8, 60, 4)
    old = games[:30] + games[33:40]
    new = [game for game in games if game not in old]
    shown = placings.build(tmp_path, games=old, rating=rating).boards[0].standing_of
    built = placings.build(tmp_path, games=games, rating=rating)
    assert_adds_up(built.boards[0])
    after = refits_of(old + new)
    for player, then in shown.items():
        movement = json.loads(Path(built.out, f"api/players/{player}.json").read_text())["movement"]
        change, own = movement["change"], [g for g in new if player in plain.players_in(g)]
        assert movement["games"] == [game["id"] for game in own[::-1][:10]]
        assert (change["own_games"], change["other_games"]) == (len(own), 23 - len(own))
        assert change["before"] == (then.elo if rating == "elo" else then.rating)
        if rating != "elo":
            numbers = [len(old) + new.index(game) for game in own]
            moves = [after(n + 1, player) - after(n, player) for n in numbers]
            assert change["own"] == pytest.approx(sum(moves), abs=0.5)
            assert not change["revised"]
    assert max(len(movement.rows) for movement in built.boards[0].movements.values()) == 11
    placings.verify(built)
    # A rebuild with nothing new still explains the move that its readers last saw.
    again = placings.build(tmp_path, games=games, rating=rating)
    assert again.boards[0].movements == built.boards[0].movements


@pytest.mark.parametrize("change", [{"void": {"g3": "x", "g4": "no"}}, {"prior": 16}])
@pytest.mark.parametrize("added", [0, 1])
def test_the_move_is_the_one_that_readers_saw_whatever_made_it(tmp_path, change, added):
    games = simulated(6, 30, 4)
    before = ratings(placings.build(tmp_path, games=games[: 30 - added]).boards[0])
    built = placings.build(tmp_path, games=games, allow_shrink=True, **change)
    assert_adds_up(built.boards[0])
    rest = [game for game in games[: 30 - added] if game["id"] not in change.get("void", ())]
    again = ratings(placings.rate(rest, prior=change.get("prior", 1)))
    for player, then in before.items():
        moved = built.boards[0].movements[player].change
        assert (moved.before, moved.revised) == (then, abs(again[player] - then) >= 1)
        assert moved.revision == pytest.approx((again[player] - then) * moved.revised, abs=0.11)
    placings.verify(built)


def test_a_newcomer_starts_from_the_anchors_rating():
    board = placings.rate(numbered(orders("a b", "b a", "a c")), anchor="a", anchor_rating=0)
    change, (row,) = board.movements["c"].change, board.movements["c"].rows
    assert (change.before, row.points, row.joins) == (0, board.standing_of["c"].rating, True)


@pytest.mark.statistical
def test_the_rows_of_real_arenas_add_up(real_data):
    nfl = placings.rate(real_data / "nfl/nfl_games.csv", ignore=["result1"], fields=NFL, drift=80)
    assert_adds_up(nfl)
    (volleyball,) = (real_data / "beach-volleyball").glob("*.csv")
    assert_adds_up(placings.rate(volleyball))
