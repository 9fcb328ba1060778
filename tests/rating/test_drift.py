import random
from datetime import date
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import placings
from benchmarks import simulation as sim
from benchmarks.change import drift_coverage
from placings.rating.linalg import chains
from tests.arenas import ROOT
from tests.rating import plain
from tests.rating.strategies import arenas, assert_ranges, orders, ratings, team_arenas
from tests.rating.test_properties import without_order_of_play

NFL = {"player": ["team1", "team2"], "score": ["score1", "score2"]}


def dated(games, days):
    first = date(2005, 1, 1).toordinal()
    dates = (date.fromordinal(first + day).isoformat() for day in days)
    return [game | {"finished_at": own} for game, own in zip(games, dates, strict=False)]


def changing(drift, seed=1, players=16, games=1200, seats=4):
    rng = np.random.default_rng(seed)
    by_day = sim.wandering(rng, sim.true_ratings(rng, players), drift)
    return sim.dated_games(rng, by_day, games, seats), by_day


@settings(max_examples=25)
@given(
    st.one_of(arenas(5), team_arenas(4)),
    st.lists(st.integers(0, 3), min_size=5, max_size=5),
    st.sampled_from([None, "ash"]),
    st.sampled_from([30, 300]),
)
def test_a_drifting_arena_agrees_with_the_plain_solver(games, gaps, anchor, drift):
    games = dated(games, np.cumsum(gaps) * 70)
    board = placings.rate(games, drift=drift, anchor=anchor, inactive_after="never")
    fitted = cache(lambda prior: plain.drifting_fit(games, drift, anchor, prior=prior))
    assert ratings(board) == pytest.approx(fitted(1)[0], abs=0.06)
    assert_ranges(board, plain.ranges(fitted))


def test_effects_and_a_drift_are_fitted_together():
    games = changing(300, players=3, games=12, seats=2)[0]
    for game in games:
        game["seats"] = [s | {"seat": own} for s, own in zip(game["seats"], "ha", strict=True)]
    board = placings.rate(games, drift=200, adjust_for="seat")
    assert ratings(board) == pytest.approx(
        plain.drifting_fit(games, 200, attribute="seat")[0], abs=0.06
    )


def test_the_iterative_solver_agrees_with_the_dense_one(monkeypatch):
    def figures():
        board = placings.rate(changing(200, games=500)[0], drift=200)
        rows = sorted(board.players, key=lambda row: row.player)
        points = [point for row in rows for point in board.history[row.player]]
        everyone = np.arange(len(rows))
        widths = [own.high - own.low for own in (*rows, *points)]
        gaps = board.fit.gaps.errors(everyone, everyone).ravel().tolist()
        return [own.rating for own in (*rows, *points)], widths + gaps

    values, widths = figures()
    monkeypatch.setattr(chains, "ITERATE_SOLVES_FROM", 10**9)
    monkeypatch.setattr(chains, "ITERATE_VARIANCES_FROM", 10**9)
    exact_values, exact_widths = figures()
    assert values == pytest.approx(exact_values, abs=0.11)
    assert widths != exact_widths and widths == pytest.approx(exact_widths, rel=0.12)
    assert np.median(np.abs(np.subtract(widths, exact_widths))) < 0.02 * np.median(widths)


def test_where_players_come_and_go_a_slight_drift_keeps_the_fixed_fits_ranges():
    rng = np.random.default_rng(1)
    tables = np.repeat(np.arange(500), 12)[:, None] + sim.random_tables(rng, 8, 6000, 2)
    played = sim.as_orders(sim.play(rng, sim.true_ratings(rng, 507), tables))
    games = dated(orders(*map(" ".join, played)), (n // 12 for n in range(6000)))
    drifting, fixed = (
        {row.player: row.high - row.low for row in placings.rate(games, **own).players}
        for own in ({"drift": 1}, {"drift": 0, "bootstrap": 0})
    )
    # A long walk only estimates what a weaker prior would add, and errs wide for a few players.
    ratios = [drifting[name] / fixed[name] for name in fixed]
    assert min(ratios) > 0.95 and np.median(ratios) == pytest.approx(1, abs=0.02)


def test_shuffling_lines_changes_no_figure():
    games = changing(300)[0]
    boards = [
        placings.rate(own, drift="auto")
        for own in (games, random.Random(1).sample(games, len(games)))
    ]
    assert boards[0].document.run.settings.drift > 0
    assert without_order_of_play(boards[0]) == without_order_of_play(boards[1])


def is_noted(caplog, games, **settings):
    """Whether the build suggests a drift."""
    caplog.clear()
    with caplog.at_level("INFO"):
        placings.rate(games, bootstrap=0, **settings)
    return "`drift: auto`" in caplog.text


def test_by_default_dates_change_no_rating_and_change_is_only_noted(caplog):
    games = changing(300)[0]
    board, undated = placings.rate(games), placings.rate([{"seats": g["seats"]} for g in games])
    assert [(p.rating, p.low, p.high) for p in board.players] == [
        (p.rating, p.low, p.high) for p in undated.players
    ]
    assert (board.document.run.settings.drift, board.document.run.drift_reason) == (0, "set")
    assert is_noted(caplog, games) and not is_noted(caplog, games, drift=300)


def test_three_level_bots_in_a_cycle_are_rated_alike(caplog):
    file = ROOT / "tests/cases/frozen-cycle.csv"
    assert list(ratings(placings.rate(file)).values()) == [1500] * 3
    assert is_noted(caplog, file)


@pytest.mark.parametrize("drift", ["auto", 50])
@pytest.mark.parametrize("days", [[0, 0], [0, 1]])
def test_a_drift_has_no_bootstrap_from_its_first_day_and_says_so(drift, days):
    board = placings.rate(dated(orders("a b", "b a"), days), drift=drift, bootstrap=500)
    assert board.document.run.settings.bootstrap == 0


def test_auto_has_no_off():
    assert 0 < placings.rate(changing(0)[0], drift="auto").document.run.settings.drift < 60


@pytest.mark.parametrize("day", [1, -36_500])
def test_one_games_date_hardly_moves_the_estimated_drift(day):
    """It opens an arena's second day, or its year is mistyped."""
    games = changing(0, players=8, games=200, seats=2)[0]
    games = dated(games, [0] * 200 if day > 0 else range(200))
    boards = [
        placings.rate(own, drift="auto")
        for own in (games, games + dated(orders("x p00001"), [day]))
    ]
    for name, row in boards[0].standing_of.items():
        later = boards[1].standing_of[name]
        assert later.high - later.low == pytest.approx(row.high - row.low, rel=0.25)


def test_the_published_drift_gives_the_published_figures():
    games = changing(300)[0]
    auto = placings.rate(games, drift="auto")
    assert auto.document.run.drift_reason == "evidence"
    assert 200 < auto.document.run.settings.drift < 450
    again = placings.rate(games, **auto.to_dict()["run"]["settings"])
    assert ratings(again) == pytest.approx(ratings(auto), abs=0.11)


@pytest.mark.statistical
@pytest.mark.parametrize("true_drift", [60, 300])
def test_ranges_hold_todays_strength(true_drift):
    assert 0.92 <= drift_coverage(true_drift, 20, seed=7, seats=4, drift="auto")[1] < 0.99


@pytest.mark.statistical
@pytest.mark.parametrize("shape", [(16, 1200, 4), (2, 300, 2), (60, 300, 2), (5, 30, 3)])
def test_fixed_strengths_seldom_get_the_note(caplog, shape):
    assert sum(is_noted(caplog, changing(0, seed, *shape)[0]) for seed in range(60)) <= 3


@pytest.mark.statistical
def test_an_edge_in_one_pairing_feigns_little_drift():
    """Frozen players, in a round robin of one pairing a day for four weeks."""
    rng, drifts = np.random.default_rng(3), []
    for _ in range(10):
        truth, pairs = (
            sim.true_ratings(rng, 8),
            rng.permutation(np.transpose(np.triu_indices(8, 1))),
        )
        seats = np.repeat(truth[pairs] + rng.normal(0, 70, pairs.shape), 60, axis=0)
        games = sim.as_games(np.repeat(pairs, 60, axis=0), place=sim.finish(rng, seats))
        board = placings.rate(dated(games, np.repeat(range(28), 60)), drift="auto")
        drifts.append(board.document.run.settings.drift)
    assert np.median(drifts) * (28 / 365) ** 0.5 < 100  # the edge between two, in points


def test_heavy_weights_feign_no_change(caplog):
    games = [game | {"weight": 20} for game in changing(0)[0]]
    assert not is_noted(caplog, games)
    assert placings.rate(games, drift="auto").document.run.settings.drift < 60


def test_a_range_widens_while_its_player_is_away():
    def reach(days_away):
        games = dated(orders(*["a b", "b a"] * 5, "b c"), [0] * 10 + [days_away])
        own = placings.rate(games, drift=100, anchor="b", bootstrap=0).standing_of["a"]
        return (own.high - own.rating) / 1.96

    assert reach(1461) ** 2 - reach(0) ** 2 == pytest.approx(4 * 100**2, rel=0.002)


def test_the_path_follows_the_truth_and_ends_at_the_rating():
    games, by_day = changing(300)
    board, hits = placings.rate(games, anchor=sim.name(0), drift="auto"), []
    for row in board.players:
        path = board.history[row.player]
        days = [(point.finished_at.date() - date(2025, 1, 1)).days for point in path]
        truths = by_day[days, int(row.player[1:])]
        hits += [
            point.low <= truth <= point.high for point, truth in zip(path, truths, strict=True)
        ]
        assert days == sorted(days) and len(path) <= 120
        last = path[-1]
        assert (last.rating, last.low, last.games, last.played) == (
            row.rating,
            row.low,
            1200,
            row.games,
        )
    assert np.mean(hits) > 0.9
    assert {point.rating for point in board.history[sim.name(0)]} == {1500}


def test_calibration_never_sees_the_future():
    """Two players swap strengths every day, so the past always points the wrong way."""
    days = np.repeat(np.arange(20), 30)
    games = dated(orders(*("a b" if day % 2 else "b a" for day in days)), days * 30)
    table = placings.rate(games, drift=1000).document.calibration
    assert {row.held_out.actual for row in table if row.held_out.games} == {0}
    assert sum(row.held_out.games for row in table) == 300


def test_a_forecast_grows_less_sure_with_time():
    board = placings.rate(dated(orders(*["a b"] * 9), range(9)), drift=200)
    seats = [{"player": "a"}, {"player": "b"}]
    soon, later = (
        board.predict({"seats": seats, "finished_at": f"{year}-02-01"})[0] for year in (2005, 2015)
    )
    assert 0.5 < later < soon < board.predict(["a", "b"])[0]


def test_side_fits_keep_the_drift():
    games = changing(300, games=400)[0]
    for number, game in enumerate(games):
        game["map"] = "hl"[number % 2]
        game["seats"] = [s | {"seat": str((n + number) % 4)} for n, s in enumerate(game["seats"])]
    board = placings.rate(games, drift=300, ratings_by="map")
    for row in board.players:
        mean = sum(own.rating * own.games for own in row.by["map"].values()) / row.games
        assert mean == pytest.approx(row.rating, abs=15)
    adjusted = placings.rate(games, drift=300, adjust_for="seat").document.effects["seat"]
    assert board.balance[0].effects == adjusted


@pytest.mark.parametrize("drift", ["auto", 50])
def test_with_a_drift_an_undated_game_is_a_bad_row(drift):
    games = [*dated(orders("a b", "b a"), [0, 200]), *orders("a c")]
    with pytest.raises(placings.PlacingsError, match="line 3: finished_at: missing, but `drift`"):
        placings.rate(games, drift=drift)
    games[2]["void"] = True
    assert placings.rate(games, drift=drift).document.run.settings.drift > 0


def test_with_no_dates_at_all_auto_is_the_fixed_fit():
    games = orders("a b", "b a", "a c")
    assert placings.rate(games, drift="auto").players == placings.rate(games).players


@pytest.mark.statistical
def test_no_defunct_team_is_ranked(real_data):
    football = placings.rate(real_data / "football/results.csv")
    defunct = ("Czechoslovakia", "German DR", "Yugoslavia")
    assert {football.standing_of[team].status for team in defunct} == {"inactive"}
    nfl = placings.rate(real_data / "nfl/nfl_games.csv", ignore=["result1"], fields=NFL)
    ranked = [row for row in nfl.players if row.rank]
    assert len(ranked) == 32 and min(row.last_played.year for row in ranked) == 2021
