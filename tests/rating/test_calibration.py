from itertools import combinations

import pytest
from hypothesis import given

import placings
from tests.rating import plain
from tests.rating.strategies import arenas


@given(arenas())
def test_the_table_counts_every_pair_of_different_players(games):
    rating, _, _ = plain.fit(games)
    pairs = []
    for game in games:
        seats = list(zip(game["seats"], plain.places(game), strict=True))
        draw = all(place == 1 for _, place in seats)
        for (a, place_a), (b, place_b) in combinations(seats, 2):
            if a["player"] != b["player"] and (draw or place_a != place_b):
                gap = rating[a["player"]] - rating[b["player"]]
                result = 0.5 if draw or abs(gap) < 0.005 else (gap > 0) == (place_a < place_b)
                pairs.append((abs(gap), 1 / (1 + 10 ** (-abs(gap) / 400)), result))

    table = placings.rate(games, bootstrap=0).document.calibration
    assert [bucket.gap for bucket in table] == [(0, 50), (50, 150), (150, 300), (300, None)]
    for bucket in table:
        inside = [pair for pair in pairs if bucket.gap[0] <= pair[0] < (bucket.gap[1] or 1e9)]
        assert (bucket.pairs, bucket.verdict) == (len(inside), "too_few")
        if inside:
            _, predicted, actual = (
                sum(column) / len(inside) for column in zip(*inside, strict=True)
            )
            assert (bucket.predicted, bucket.actual) == pytest.approx((predicted, actual), abs=1e-4)


def test_a_held_out_game_is_predicted_without_itself():
    # Ten games make folds of one. Without a win, a leads 5-4; without a loss, 6-3.
    board = placings.rate([["a", "b"]] * 6 + [["b", "a"]] * 4)
    close, clear = (bucket.held_out for bucket in board.document.calibration[:2])
    assert (close.pairs, close.actual, clear.pairs, clear.actual) == (6, 1, 4, 0)
    a_wins, a_loses = board.seat_chances[0], board.seat_chances[-1]
    assert 0.5 < a_wins < board.predict(["a", "b"])[0] < a_loses < 6 / 9
    assert (close.predicted, clear.predicted) == pytest.approx((a_wins, a_loses), abs=2e-4)


def test_the_band_takes_games_as_its_unit():
    def widest_band(seats_each):
        a, b = ["a"] * seats_each, ["b"] * seats_each
        table = placings.rate([a + b] * 55 + [b + a] * 45, bootstrap=0).document.calibration
        bucket = max(table, key=lambda bucket: bucket.pairs)
        assert (bucket.pairs, bucket.games) == (100 * seats_each**2, 100)
        return bucket.low, bucket.high

    assert widest_band(3) == widest_band(1) == pytest.approx((0.452, 0.644), abs=0.002)
