"""Groups that few games join: how far apart they are put, and who is ranked."""

from collections import Counter
from itertools import permutations
from math import log10

import numpy as np
import pytest

import placings
from benchmarks import simulation as sim
from tests.rating import plain
from tests.rating.strategies import orders, ratings


def club(names, rounds=10):
    """Equals, who have each beaten each other that many times."""
    return [list(pair) for pair in permutations(names, 2)] * rounds


def statuses(board):
    return {row.player: row.status for row in board.players}


def gap_across(wins, draws):
    """Where one group has won that many of the link's games, and that many more are drawn."""
    return 400 * log10((wins + draws / 2) / (draws / 2))


@pytest.mark.parametrize("wins", [1, 2, 4, 5, 10])
@pytest.mark.parametrize("prior", [0.5, 1, 4])
def test_a_link_has_the_draws_of_two_newcomers_less_their_share_of_its_games(wins, prior):
    found = ratings(placings.rate(club("abcd") + club("xyz") + [["a", "x"]] * wins, prior=prior))
    draws = 2 * prior * (1 - wins / (60 + wins) - wins / (40 + wins))
    assert found["b"] - found["y"] == pytest.approx(gap_across(wins, draws), abs=0.11)


def test_no_number_of_games_is_a_cliff():
    pairs = [[a, x] for a, x in zip("abcd" * 10, "xyz" * 10, strict=False)]
    boards = (ratings(placings.rate(club("abcd") + club("xyz") + pairs[:n])) for n in range(1, 31))
    steps = np.diff([found["a"] - found["x"] for found in boards])
    assert steps.min() > 0 and steps.max() < 80


@pytest.mark.parametrize("link", ["abxy", "abcx", "axyz"])
def test_a_link_of_four_seats_agrees_with_the_plain_solver(link):
    games = orders(*map(" ".join, [*club("abcd", 3), *club("xyz", 3), link]))
    assert ratings(placings.rate(games)) == pytest.approx(plain.fit(games)[0], abs=0.06)


def test_a_regular_who_meets_only_visitors_is_a_group():
    visits = [["x", f"v{n}"][:: (-1) ** n] for n in range(50)]
    board = placings.rate(club("abc", 50) + visits + [["a", "x"]])
    draws = 2 * (1 - 1 / 201 - 1 / 51)
    assert ratings(board)["a"] - ratings(board)["x"] == pytest.approx(
        gap_across(1, draws), abs=0.11
    )
    assert statuses(board)["x"] == "provisional"


def test_an_anchor_in_a_quieter_group_is_warned_of():
    with pytest.warns(UserWarning, match="tied by no game to a group of 3 players"):
        placings.rate(club("abc", 20) + club("xyz", 3), anchor="x")


def test_names_do_not_decide_between_groups_that_are_as_busy():
    for link in ("ax", "xa"):
        board = placings.rate(club("abc") + club("xyz") + [list(link)])
        assert statuses(board)[link[0]] == "ranked"


def test_the_history_has_the_links_of_its_own_time():
    games = [*club("ab", 3), *club("xy", 3), ["a", "x"], *club("by", 4)]
    (point,) = (p for p in placings.rate(games, anchor="x").history["a"] if p.games == 13)
    assert point.rating == pytest.approx(1500 + gap_across(1, 2 * (1 - 2 / 7)), abs=0.06)


def test_a_group_is_provisional_until_enough_games_tie_it():
    games, link = club("abcd") + club("xyz"), [["a", "x"], ["y", "b"], ["c", "z"], ["x", "d"]]
    apart = dict.fromkeys("abcd", "ranked") | dict.fromkeys("xyz", "provisional")
    assert statuses(placings.rate(games + link)) == apart
    assert set(statuses(placings.rate(games + link + link[:1])).values()) == {"ranked"}
    assert set(statuses(placings.rate(games + link, provisional_below=4)).values()) == {"ranked"}
    # A go-between with many games on one side does not make its one game on the other count twice.
    assert statuses(placings.rate(games + club("am") + [["m", "x"]])) == apart | {"m": "ranked"}


@pytest.mark.parametrize(("link", "status"), [([], "unlinked"), ([["a", "x"]], "provisional")])
def test_an_anchor_in_a_small_group_of_its_own_is_warned_of(link, status):
    with pytest.warns(UserWarning, match="group of 5 players, so none of them can be ranked"):
        board = placings.rate(club("abcde") + club("xy") + link, anchor="x")
    assert {board.standing_of[name].status for name in "abcde"} == {status}


@pytest.mark.filterwarnings("error")
def test_a_young_arena_is_not_warned_of():
    placings.rate(orders("a b c", "b c d", "a d"), anchor="a")


def test_large_sparse_fields_are_told_apart():
    rng = np.random.default_rng(1)
    tables = sim.random_tables(rng, 400, 12_000, 2) + 400 * (np.arange(12_000) % 3 == 0)[:, None]
    orders = sim.as_orders(np.vstack([tables, [[0, 400], [401, 1], [2, 402]]]))
    found = statuses(placings.rate(orders, bootstrap=0))
    assert {name for name in found if found[name] == "ranked"} == set(map(sim.name, range(400)))


def ring_of_clubs(count):
    """Each club's first player has beaten the second of the club before it."""
    clubs = [[f"c{n:03}{seat}" for seat in "abcd"] for n in range(count)]
    games = [game for names in clubs for game in club(names, 3)]
    return games, [[clubs[n][0], clubs[n - 1][1]] for n in range(count)]


def test_many_loosely_linked_clubs_are_each_a_group():
    games, ring = ring_of_clubs(40)
    assert Counter(statuses(placings.rate(games + ring, bootstrap=0)).values())["ranked"] == 4
    assert set(statuses(placings.rate(games + 5 * ring, bootstrap=0)).values()) == {"ranked"}


def test_a_field_too_large_to_invert_has_the_same_links():
    games, ring = ring_of_clubs(400)
    found = ratings(placings.rate(games + ring[1:], bootstrap=0))
    gaps = [found[a] - found[b] for a, b in ring[1:]]
    assert gaps == pytest.approx([gap_across(1, 2 * (1 - 2 / 19))] * 399, abs=0.21)
