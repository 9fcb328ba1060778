"""`compare`, match-ups, `equal_weight` and `mean_score`, against independent answers."""

import json
from statistics import NormalDist

import numpy as np
import pytest
from scipy import stats

import placings
from benchmarks import comparisons as simulated
from tests.site.built import Page, build, finish, read_json


def duels(**records):
    """`a_b=(3, 1)` is three wins of a over b, and one loss."""
    games = []
    for pair, (wins, losses) in records.items():
        names = pair.split("_")
        games += [names] * wins + [names[::-1]] * losses
    return games


CYCLE = duels(a_b=(54, 6), b_c=(54, 6), c_a=(54, 6))


def test_two_players_are_compared_as_a_logistic_regression_would():
    board = placings.rate([*duels(a_b=(60, 40)), [["a", "b"]], [["a", "b"]]], prior=0, bootstrap=0)
    found, points = board.compare("A", "b"), 400 / np.log(10)
    share = 61 / 102
    gap, error = points * np.log(share / (1 - share)), points / np.sqrt(102 * share * (1 - share))
    assert (found.gap, found.low, found.high) == pytest.approx(
        (gap, gap - 1.96 * error, gap + 1.96 * error), abs=0.15
    )
    assert found.p == pytest.approx(2 * NormalDist().cdf(-gap / error), abs=2e-4)
    assert (found.record.wins, found.record.losses, found.record.draws) == (60, 40, 2)
    assert found.chance == pytest.approx(board.predict(["a", "b"])[0], abs=5e-4)
    mirrored = board.compare("b", "a")
    assert (mirrored.gap, mirrored.low, mirrored.p) == (-found.gap, -found.high, found.p)


def test_games_needed_settles_a_binomial_gap_four_times_in_five():
    more = placings.rate(duels(a_b=(55, 45)), prior=0, bootstrap=0).compare("a", "b").games_needed
    wins = np.arange(more + 1)
    is_settled = (2 * (55 + wins) - (100 + more)) / np.sqrt(100 + more) > 1.96
    assert stats.binom.pmf(wins, more, 0.55)[is_settled].sum() == pytest.approx(0.8, abs=0.03)
    assert placings.rate(duels(a_b=(70, 30))).compare("a", "b").games_needed == 0
    assert placings.rate(duels(a_b=(5, 5))).compare("a", "b").games_needed is None


@pytest.mark.parametrize(("pair", "named"), [("a a", "both"), ("a x", "links"), ("a bbb", "'b'")])
def test_what_cannot_be_compared_is_an_error(pair, named):
    with pytest.raises(placings.PlacingsError, match=named):
        placings.rate(duels(a_b=(2, 1), x_y=(1, 1))).compare(*pair.split())


def test_a_cycle_changes_the_chances_and_not_the_ratings():
    board = placings.rate(CYCLE)
    assert {row.rating for row in board.players} == {1500}
    assert board.compare("b", "a").chance == pytest.approx(0.1, abs=0.05)
    assert board.predict(["c", "a"])[0] == pytest.approx(0.9, abs=0.05)
    assert board.predict([["c", "b"], ["a"]])[0] == pytest.approx(0.5, abs=0.01)
    assert [link["winner"] + link["loser"] for link in board.to_dict()["cycle"]] == [
        "ab",
        "bc",
        "ca",
    ]
    assert board.forecast_scores.log_loss < 0.4


def test_a_games_own_result_is_not_in_its_match_up():
    board = placings.rate(CYCLE)
    after_a_win, after_a_loss = board.seat_chances[0], 1 - board.seat_chances[2 * 54]
    assert after_a_win < board.predict(["a", "b"])[0] < after_a_loss


def test_the_site_names_a_cycle_and_verifies(tmp_path):
    site = build(tmp_path, CYCLE, game_pages=3)
    assert all("54–6" in Page(site / page).text for page in ("", "compare"))
    assert placings.verify(site)
    assert placings.rate(duels(a_b=(54, 6), b_c=(54, 6), a_c=(31, 29))).document.cycle == []


def titled(title, wins, losses):
    return [finish(*order, tags={"game": title}) for order in duels(a_b=(wins, losses))]


SUITE = titled("chess", 800, 200) + titled("go", 2, 18) + titled("poker", 2, 18)


@pytest.mark.parametrize("bootstrap", [0, 1000])
def test_each_title_can_count_the_same(bootstrap):
    assert placings.rate(SUITE).players[0].player == "a"
    found = placings.rate(SUITE, equal_weight="tags.game", prior=0, bootstrap=bootstrap)
    share, points = (0.8 + 0.1 + 0.1) / 3, 400 / np.log(10)
    variance = (1 / 1000 + 1 / 20 + 1 / 20) / 9 / (share * (1 - share))
    compared = found.compare("a", "b")
    assert compared.gap == pytest.approx(points * np.log(share / (1 - share)), abs=0.15)
    assert compared.high - compared.gap == pytest.approx(1.96 * points * variance**0.5, rel=0.1)


def test_an_equally_weighted_site_verifies(tmp_path):
    assert placings.verify(build(tmp_path, SUITE[780:], equal_weight="tags.game", game_pages=2))


def hand(amount, seed=None):
    seats = [{"player": "a", "score": amount}, {"player": "b", "score": -amount}]
    return {"seats": seats, "seed": seed}


def test_a_mean_score_has_students_range_and_does_not_rank(tmp_path):
    amounts = [1, 2, 1, 3, -40, 2]
    site = build(tmp_path, list(map(hand, amounts)), columns=["mean_score"])
    first = read_json(site / "api/ratings.json")["players"][0]
    interval = stats.t.interval(0.95, 5, np.mean(amounts), stats.sem(amounts))
    assert first["player"] == "a"
    assert (first["mean_score_low"], first["mean_score_high"]) == pytest.approx(interval)
    assert "−5.17 ± 17.9" in Page(site).text
    assert "mean_score_low" in (site / "api/ratings.csv").read_text("utf-8")
    assert placings.verify(site)
    assert "mean_score" not in json.dumps(placings.rate(list(map(hand, amounts))).to_dict())


def test_two_games_of_one_deal_cancel_their_luck():
    games = [hand(sign * luck + 1, str(luck)) for luck in (50, 70, 90) for sign in (1, -1)]
    row = placings.rate(games, columns=["mean_score"]).standing_of["a"]
    assert (row.mean_score_low, row.mean_score_high) == pytest.approx((1, 1))


def test_a_runs_id_follows_the_games_and_the_settings():
    def run(games=CYCLE[50:70], **settings):
        return placings.rate(games, **settings).document.run

    assert run().id == run(CYCLE[50:70][::-1], title="Another", columns=["mean_score"]).id
    others = [run(prior=2), run(anchor="a"), run(CYCLE[50:71]), run(rating="elo")]
    others.append(run(CYCLE[50:70][::-1], rating="elo"))
    assert len({one.id for one in (run(), *others)}) == 6
    assert run(prior=2).input_hash == run().input_hash


@pytest.mark.statistical
@pytest.mark.parametrize(
    "kind", ["200 four-seat games", "300 doubles games", "40 prompts, with `resample_by`"]
)
def test_equal_players_seldom_differ(kind):
    assert 0.01 <= np.mean(simulated.false_positives(kind, 400, bootstrap=0)) <= 0.06


@pytest.mark.statistical
def test_a_cycle_is_seldom_named_where_there_is_none():
    assert np.mean(simulated.false_cycles("3 equals, 150 games", 300)) <= 0.02
