"""Groups that few games join: how far apart they are put, and who is ranked."""

from itertools import combinations, permutations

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


@pytest.mark.parametrize("wins", [1, 2, 4])
@pytest.mark.parametrize("prior", [0.5, 1, 4])
def test_a_link_parts_two_groups_as_it_would_two_newcomers(wins, prior):
    link = [["a", "x"]] * wins
    alone = ratings(placings.rate(link, prior=prior))
    found = ratings(placings.rate(club("abcd") + club("xyz") + link, prior=prior))
    assert found["b"] - found["y"] == pytest.approx(alone["a"] - alone["x"], abs=0.11)


@pytest.mark.parametrize("link", ["abxy", "abcx", "axyz"])
def test_so_does_a_game_of_four_at_most(link):
    alone = ratings(placings.rate([list(link)]))
    found = ratings(placings.rate([*club("abcd"), *club("xyz"), list(link)]))
    first, last = ([alone[name] for name in link if name in side] for side in ("abc", "xyz"))
    assert 0 < found["d"] - found["z"] <= np.mean(first) - np.mean(last)


def test_a_regular_who_meets_only_visitors_is_a_group():
    visits = [["x", f"v{n}"][:: (-1) ** n] for n in range(50)]
    found = ratings(placings.rate(club("abc", 50) + visits + [["a", "x"]]))
    assert found["a"] - found["x"] == pytest.approx(120.4, abs=0.11)


def test_an_anchor_in_a_quieter_group_is_warned_of():
    with pytest.warns(UserWarning, match="tied by no game to a group of 3 players"):
        placings.rate(club("abc", 20) + club("xyz", 3), anchor="x")


def test_names_do_not_decide_between_groups_that_are_as_busy():
    for link in ("ax", "xa"):
        board = placings.rate(club("abc") + club("xyz") + [list(link)])
        assert statuses(board)[link[0]] == "ranked"


def test_small_groups_and_a_chain_of_them():
    games = club("ab", 1) + club("mn", 1) + club("xy", 1) + [["a", "m"], ["n", "x"]]
    found = ratings(placings.rate(games))
    assert (found["b"] - found["n"], found["m"] - found["y"]) == pytest.approx(
        (120.4,) * 2, abs=0.11
    )


def test_the_history_has_the_links_of_its_own_time():
    games = [*club("ab", 3), *club("xy", 3), ["a", "x"], *club("by", 4)]
    (point,) = (p for p in placings.rate(games, anchor="x").history["a"] if p.games == 13)
    assert point.rating == 1620.4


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


@pytest.mark.parametrize("seed", range(40))
def test_groups_agree_with_trying_every_cut(seed):
    rng = np.random.default_rng(seed)
    tables = [
        (rng.permutation(4)[:seats] + 4 * rng.integers(2))
        if rng.random() < 0.85
        else rng.permutation(8)[:seats]
        for seats in rng.choice([2, 2, 3], rng.integers(8, 30))
    ]
    games = orders(*(" ".join(map(sim.name, table)) for table in tables))
    board = placings.rate(games, bootstrap=0)
    between = {
        (a, b): plain.games_between(games, board.rated.names[a], board.rated.names[b])
        for a, b in combinations(range(len(board.players)), 2)
    }
    for k in (1, 2, 3, 5):
        group = board.fit.knit_groups(k)
        busiest = (
            np.argmax(board.fit.played)
            if (board.fit.played == board.fit.played.max()).sum() == 1
            else None
        )
        for (a, b), games_between in between.items():
            if group[a] == group[b] or k < 3 or busiest in (a, b):
                assert (group[a] == group[b]) == (games_between >= k)


def test_large_sparse_fields_are_told_apart():
    rng = np.random.default_rng(1)
    tables = sim.random_tables(rng, 400, 12_000, 2) + 400 * (np.arange(12_000) % 3 == 0)[:, None]
    orders = sim.as_orders(np.vstack([tables, [[0, 400], [401, 1], [2, 402]]]))
    found = statuses(placings.rate(orders, bootstrap=0))
    assert {name for name in found if found[name] == "ranked"} == set(map(sim.name, range(400)))


def test_many_loosely_linked_clubs_are_each_a_group():
    clubs = [[f"c{n:02}{seat}" for seat in "abcd"] for n in range(40)]
    games = [game for names in clubs for game in club(names, 1)]
    # A ring, and across it games in which two of one club meet one of another.
    games += [[clubs[n][0], clubs[n - 1][1]] for n in range(40)]
    games += [[*clubs[n][2:], clubs[n + 20][3]] for n in range(20)]
    fit = placings.rate(games, bootstrap=0).fit
    groups = fit.knit_groups(5).reshape(40, 4)
    assert (groups == groups[:, :1]).all()
    assert len(set(groups[:, 0])) == 40
    assert len(set(fit.knit_groups(3))) == 1
