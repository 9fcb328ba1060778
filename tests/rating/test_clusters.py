"""Games that share a prompt or a seed."""

import numpy as np
import pytest

import placings
from tests.rating import plain
from tests.rating.strategies import orders


def repeated(field, prompts=40, times=10):
    """Each prompt has one winner every time, and a takes 60% of the prompts."""
    return [
        game | ({"seed": f"s{n}"} if field == "seed" else {"tags": {"prompt": f"s{n}"}})
        for n in range(prompts)
        for game in orders(*["a b" if n % 5 < 3 else "b a"] * times)
    ]


def reach(games, **settings):
    row = placings.rate(games, anchor="b", **settings).standing_of["a"]
    return (row.high - row.low) / 2


@pytest.mark.parametrize("bootstrap", [0, 1000])
@pytest.mark.parametrize(("field", "setting"), [("seed", None), ("tags.prompt", "tags.prompt")])
def test_the_range_is_that_of_the_prompts(field, setting, bootstrap):
    t_of_39 = 2.023
    binomial = t_of_39 * plain.POINTS * (40 / 39 * (1 / 24 + 1 / 16)) ** 0.5
    found = reach(repeated(field), resample_by=setting, bootstrap=bootstrap)
    assert found == pytest.approx(binomial, rel=0.02)


def test_many_prompts():
    binomial = 1.96 * plain.POINTS * (1 / 600 + 1 / 400) ** 0.5
    assert reach(repeated("seed", 1000, 4)) == pytest.approx(binomial, rel=0.1)


def test_a_lead_is_not_clear_for_being_repeated():
    ranks = [placings.rate(repeated(field)).players[0].rank_high for field in ("tags", "seed")]
    assert ranks == [1, 2]


def test_a_few_seeds_or_ones_that_never_repeat_change_nothing():
    assert reach(repeated("seed", 5)) == reach(repeated("tags", 5))
    assert reach(repeated("seed", 40, 1)) == reach(repeated("tags", 40, 1))


def test_the_order_of_lines_changes_nothing():
    games = repeated("seed", 500, 2) + orders(*["a c", "c b", "b a"] * 5)
    shuffled = [games[n] for n in np.random.default_rng(0).permutation(len(games))]
    one, other = (placings.rate(own, resample_by="seed").document for own in (games, shuffled))
    assert [(p.low, p.high) for p in one.players] == [(p.low, p.high) for p in other.players]
    assert one.calibration == other.calibration


def test_versions_and_the_history_allow_for_prompts_too():
    games = repeated("seed")
    board = placings.rate(games, anchor="b")
    assert board.history["a"][-1].high == board.standing_of["a"].high
    for n, game in enumerate(games):
        game["seats"] = [
            s | {"version": f"v{n // 10}" if n < 20 else "v1"} if s["player"] == "a" else s
            for s in game["seats"]
        ]
    board = placings.rate(games, anchor="b")
    assert board.versions["a"][-1].high - board.versions["a"][-1].rating > 100


def test_a_field_that_no_game_has_is_warned_of():
    with pytest.warns(UserWarning, match="fewer than two values of tags.promt"):
        placings.rate(repeated("tags"), resample_by="tags.promt")


def test_a_private_prompt_is_grouped_by_and_not_published(tmp_path):
    games = repeated("tags")
    for game in games:
        game["tags"] = {
            "prompt": f"You are a secret agent.\nYour task is {game['tags']['prompt']}."
        }
    built = placings.build(tmp_path, games=games, resample_by="tags.prompt", anchor="b")
    row = built.boards[0].standing_of["a"]
    assert (row.high - row.low) / 2 == pytest.approx(
        reach(games, resample_by="tags.prompt"), abs=0.11
    )
    assert not any(b"secret agent" in file.read_bytes() for file in built.out.rglob("*.*"))
    placings.verify(built)
