import os
from functools import cache, partial
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import placings
from benchmarks import simulation as sim
from placings.rating.resampling import Resampler
from placings.rating.results import tally_of
from placings.rating.solvers import batch
from tests.rating import plain
from tests.rating.strategies import arenas, assert_ranges, orders, ratings


def assert_refits_match_the_plain_fit(games, refits, **chosen):
    board = placings.rate(games, bootstrap=refits, **chosen)
    tally = tally_of(board.rated.results)
    example = dict(zip(tally.which.tolist(), games, strict=True))
    counts = Resampler(tally.count, tally.nameless_order).bootstrap(range(refits)).astype(int)
    assert (counts.sum(axis=0) == len(games)).all()
    for count, draw in zip(counts.T, board.fit.gaps.deviations.T, strict=True):
        resample = [example[game] for game in np.repeat(np.arange(len(count)), count)]
        expected, _, _ = plain.fit(games, counted=resample, **chosen)
        found = dict(zip(board.rated.names, board.fit.ratings.value + draw, strict=True))
        assert found == pytest.approx(expected, abs=0.5)


@settings(max_examples=15)
@given(arenas())
def test_each_refit_is_within_half_a_point(games):
    assert_refits_match_the_plain_fit(games, 4)


@pytest.mark.parametrize("prior", [0.02, 1])
def test_refits_of_short_records_and_large_ties(prior):
    games = orders("a=b=c=d e f", "f=e=g a", "a b", "a b", "b c h", "g=h=c d=e", "i a", "c=d=e b")
    assert_refits_match_the_plain_fit(games, 12, prior=prior, anchor="a")


def test_refits_of_large_fields():
    rng = np.random.default_rng(4)
    games = orders("p00000 p00001", "p00002=p00001 p00000")
    for seats in (25, 31, 42):
        places = np.sort(rng.integers(1, seats, (1, seats)))
        (game,) = sim.as_games(rng.integers(12, size=(1, seats)), place=places)
        game["seats"][5]["dropped_turn"] = 70
        games.append(game | {"turns": 100})
    board, fitted = placings.rate(games, bootstrap=0), cache(partial(plain.fit, games))
    assert ratings(board) == pytest.approx(fitted(1)[0], abs=0.06)
    assert_ranges(board, plain.ranges(fitted))
    assert_refits_match_the_plain_fit(games, 2)


def test_the_range_of_a_long_record_is_the_binomial_one():
    board = placings.rate([["a", "b"]] * 600 + [["b", "a"]] * 400, anchor="b", anchor_rating=1000)
    a, b = board.players
    reach = 1.96 * plain.POINTS * (1 / 600 + 1 / 400) ** 0.5
    assert (a.rating - a.low, a.high - a.rating) == pytest.approx((reach, reach), rel=0.08)
    assert (b.low, b.rating, b.high) == (1000, 1000, 1000)


@given(arenas())
def test_a_reach_is_never_below_the_floor_or_above_twice_the_other(games):
    floor = placings.rate(games, bootstrap=0, prior=0.5).standing_of
    for row in placings.rate(games, bootstrap=200, prior=0.5).players:
        shorter, longer = sorted([row.rating - row.low, row.high - row.rating])
        assert shorter >= floor[row.player].high - row.rating - 0.21
        assert longer <= 2 * shorter + 0.31


@given(arenas(), st.sampled_from([1, 64]))
def test_a_range_contains_that_of_a_weak_prior(games, prior):
    weak = placings.rate(games, bootstrap=0, prior=0.5).standing_of
    for row in placings.rate(games, bootstrap=50, prior=prior).players:
        assert row.low <= weak[row.player].low + 0.11
        assert row.high >= weak[row.player].high - 0.11


def test_the_cap_cuts_the_long_side_of_a_nearly_perfect_record():
    a, _ = placings.rate([["a", "b"]] * 99 + [["b", "a"]], anchor="b", prior=0.01).players
    assert a.high - a.rating == pytest.approx(2 * (a.rating - a.low), abs=0.3)


def test_rank_ranges_stay_sharp_when_the_anchor_is_poorly_measured():
    games = orders(*["a b=c d"] * 40, *["a b c d", "a c b d", "b a d c", "c a d b"] * 10, "d z")
    with pytest.warns(
        UserWarning, match="anchor 'z' is tied by fewer than 5 games to a group of 4"
    ):
        board = placings.rate(games, anchor="z")
    a, b, c, d, z = board.players
    assert a.low < d.high
    assert [(p.rank, p.rank_low, p.rank_high) for p in (a, b, c, d, z)] == [
        (1, 1, 1),
        (2, 2, 3),
        (2, 2, 3),
        (4, 4, 4),
        (None, None, None),
    ]


def test_a_ladder_too_long_for_any_float_to_hold_its_strengths():
    rungs = [(f"p{n:04}", f"p{n + 1:04}") for n in range(400)]
    games = [order for low, high in rungs for order in [[high, low]] * 9 + [[low, high]]]
    found = ratings(placings.rate(games, anchor="p0000", prior=0, bootstrap=0))
    assert found["p0400"] == pytest.approx(1500 + 400 * 400 * np.log10(9), abs=0.06)


def field():
    rng = np.random.default_rng(3)
    return sim.as_orders(
        sim.play(rng, sim.true_ratings(rng, 150), sim.random_tables(rng, 150, 3000, 4))
    )


def test_results_do_not_depend_on_the_number_of_threads(monkeypatch):
    found = []
    for cores in (1, 3):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _, n=cores: range(n), raising=False)
        found.append(placings.rate(field()).fit.gaps.deviations)
    assert np.array_equal(*found)


def test_ranges_do_not_depend_on_the_size_of_a_batch(monkeypatch):
    ends = []
    for cells in (2_000_000, 1_000_000, 300_000):
        monkeypatch.setattr(batch, "BATCH_CELLS", cells)
        ends.append([(row.low, row.high) for row in placings.rate(field()).players])
    assert np.ptp(ends, axis=0).max() < 0.11


@pytest.mark.parametrize("count", [[1, 2, 3], [1] * 30, [1, 6, 37, 500, 20_000]])
def test_a_resample_depends_on_its_number_alone(count):
    resampler = Resampler(np.array(count), np.arange(len(count)))
    parts = [resampler.bootstrap(range(*ends)) for ends in pairwise([0, 1, 6, 8, 19, 100])]
    assert np.array_equal(np.hstack(parts), resampler.bootstrap(range(100)))


@pytest.mark.parametrize("count", [[1, 2, 3], [1] * 30, [1, 6, 37, 500, 20_000]])
def test_a_resample_is_a_draw_of_whole_games_with_replacement(count):
    count = np.array(count)
    drawn = Resampler(count, np.arange(len(count))[::-1]).bootstrap(range(40_000)).astype(float)
    assert (drawn.sum(axis=0) == count.sum()).all()
    multinomial = np.diag(count) - np.outer(count, count) / count.sum()
    spread = np.sqrt(np.diag(multinomial))
    assert np.abs((drawn.mean(axis=1) - count) / spread).max() < 0.02
    assert np.abs((np.cov(drawn) - multinomial) / np.outer(spread, spread)).max() < 0.04


@pytest.mark.parametrize("seed", range(6))
def test_renaming_changes_neither_ranges_nor_the_chosen_prior(seed):
    rng = np.random.default_rng(seed)
    games = sim.play(rng, sim.true_ratings(rng, 12), sim.random_tables(rng, 12, 60, 3))
    before, after = (placings.rate(sim.as_orders(g), prior="auto") for g in (games, 11 - games))
    assert before.document.run.settings.prior == after.document.run.settings.prior
    for one, other in zip(before.players, after.players, strict=True):
        assert one.rating == other.rating
        assert (one.low, one.high) == pytest.approx((other.low, other.high), abs=0.11)


@pytest.mark.statistical
def test_one_large_order_many_times_converges():
    order = [f"p{n:03}" for n in range(200)]
    assert [p.player for p in placings.rate([order] * 1500, bootstrap=0).players] == order
