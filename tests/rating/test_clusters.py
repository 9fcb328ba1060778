"""Games that share a prompt or a seed."""

import numpy as np
import pytest

import placings
from benchmarks import simulation as sim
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


def test_one_seed_or_ones_that_never_repeat_change_nothing():
    for prompts, times in ((1, 40), (40, 1)):
        assert reach(repeated("seed", prompts, times)) == reach(repeated("tags", prompts, times))


@pytest.mark.parametrize("seeds", [1, 2, 3, 5, 9, 10])
@pytest.mark.parametrize("result", ["a b", "b a"])
def test_the_first_game_of_one_more_seed_hardly_changes_a_range(seeds, result):
    games = repeated("seed", seeds, 20) + [g | {"seed": "s0"} for g in orders("a b", "b a") * 5]
    more = [*games, *(game | {"seed": "new"} for game in orders(result))]
    assert reach(more) == pytest.approx(reach(games), rel=0.2)


def test_three_prompts_give_a_range_about_as_wide_as_their_spread_implies():
    rng, widths = np.random.default_rng(1), []
    for _ in range(10):
        tables, prompt = sim.random_tables(rng, 8, 300, 4), np.arange(300) % 3
        games = sim.as_games(
            tables, place=sim.finish(rng, rng.normal(0, 200, (3, 8))[prompt[:, None], tables])
        )
        games = [game | {"map": str(own)} for game, own in zip(games, prompt, strict=True)]
        widths += [row.high - row.low for row in placings.rate(games, resample_by="map").players]
    if_spread_were_known = 2 * 1.96 * 200 / 3**0.5
    assert 0.5 * if_spread_were_known < np.median(widths) < max(widths) < 1.5 * if_spread_were_known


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
    assert {game.tags["prompt"] for game in built.boards[0].games} == {
        f"held-{n + 1}" for n in range(40)
    }
    placings.verify(built)
