"""What the pages say of the forecaster, and of a rating with no past."""

import re

import pytest

from tests.site.built import Page, build, finish, read_json

ARENAS = {
    "few": ([finish("a", "b")] * 5, "It takes 20 held-out games to compare them."),
    "close": (
        [finish("a", "b")] * 24 + [finish("b", "a")] * 16,
        "cannot be told from a coin toss.",
    ),
    # Without its own wins, each is the underdog.
    "dead level": (
        [finish(*pair) for pair in ("ab", "ba", "bc", "cb", "ca", "ac")] * 20,
        "does worse than a coin toss.",
    ),
    # Elo forgets, and is fooled by the last few games.
    "lopsided": (
        [finish("a", "b")] * 400 + [finish("b", "a")] * 40,
        "does better than Elo, and does better than a coin toss.",
    ),
    "counted": (
        [finish("a", "b", count=90), finish("b", "a", count=10)],
        "The forecaster does better than a coin toss.",
    ),
}


@pytest.mark.parametrize("kind", ARENAS)
def test_the_calibration_page_compares_the_forecaster(tmp_path, kind):
    games, sentence = ARENAS[kind]
    assert sentence in Page(build(tmp_path, games, game_pages=0) / "calibration").text


def test_a_site_of_one_game_has_no_favourite(tmp_path):
    site = build(tmp_path, [finish("a", "b", id="only")])
    assert (
        "a wins. The other games put the chance of first place at 50%"
        in Page(site / "games/only").text
    )
    (row,) = read_json(site / "api/players/a.json")["movement"]["rows"]
    assert row["results"] == [{"game": "only", "expected": 1.5}]


def test_whoever_forfeits_does_not_win(tmp_path):
    quitters = [{"player": "a", "dropped_turn": 50}, {"player": "b", "dropped_turn": 60}]
    rounds = [
        {"player": "a", "round_wins": 2, "score": 5, "dropped_turn": 90},
        {"player": "b", "round_wins": 1, "score": 4},
        {"player": "c", "round_wins": 0, "score": 6},
    ]
    games = [{"id": name, "turns": 100, "seats": s} for name, s in (("x", quitters), ("w", rounds))]
    site = build(tmp_path, games)
    assert "Nobody wins outright." in Page(site / "games/x").text
    assert re.search(r"b wins\. .* for c\. Ratings use the places", Page(site / "games/w").text)
