"""Simulated arenas whose players change: whether `drift: auto` notices, and the ranges keep up."""

from functools import partial
from itertools import product

import numpy as np

import placings
from benchmarks import simulation as sim
from benchmarks.coverage import held
from benchmarks.measuring import best_of, header, row

PLAYERS, GAMES = 16, 1200
JUMP, JUMP_DAY = 300, 250


def drift_coverage(true_drift, arenas, seed, players=PLAYERS, games=GAMES, seats=2, **settings):
    """Whether each arena got a drift, and whether each range holds the strength on the last day."""
    rng, drifting, hits = np.random.default_rng(seed), [], []
    for _ in range(arenas):
        by_day = sim.wandering(rng, sim.true_ratings(rng, players), true_drift)
        played = sim.dated_games(rng, by_day, games, seats)
        board = placings.rate(played, anchor=sim.name(0), **settings)
        drifting.append(board.document.run.settings.drift > 0)
        hits += [hit for _, hit in held(board, by_day[-1])]
    return np.mean(drifting), np.mean(hits)


def jump_caught(days_after, arenas, seed, **settings):
    """One player of a fixed field jumps. Whether a drift is used, and its range holds the truth."""
    rng, found = np.random.default_rng(seed), []
    for _ in range(arenas):
        by_day = sim.wandering(rng, sim.true_ratings(rng, PLAYERS), 0, JUMP_DAY + days_after)
        by_day[JUMP_DAY:, 1] += JUMP
        played = sim.dated_games(rng, by_day, GAMES * len(by_day) // 365)
        board = placings.rate(played, anchor=sim.name(0), **settings)
        own = board.standing_of[sim.name(1)]
        found.append((board.document.run.settings.drift > 0, own.low <= by_day[-1, 1] <= own.high))
    return np.mean(found, axis=0)


def learning_curve(rng, checkpoints=200):
    """Fast gains that level off, with noise, and a collapse now and then."""
    steps = 60 * np.exp(-np.arange(checkpoints - 1) / 50) + rng.normal(0, 20, checkpoints - 1)
    steps -= 150 * (rng.random(checkpoints - 1) < 0.02)
    return 1500 + np.append(0, steps.cumsum())


def checkpoint_coverage(games_each, arenas, seed):
    """Whether the ranges hold each true step, and each checkpoint's gain on the first."""
    rng, steps, gains = np.random.default_rng(seed), [], []
    for _ in range(arenas):
        games = sim.checkpoint_games(rng, curve := learning_curve(rng), games_each)
        _, *later = placings.rate(games, anchor=sim.name(0)).versions[sim.name(0)]
        for version, truth, step in zip(later, curve[1:], np.diff(curve), strict=True):
            steps.append(version.step.low <= step <= version.step.high)
            gains.append(version.low <= truth <= version.high)
    return np.mean(steps), np.mean(gains)


def cost_of_auto(players, games, seats, arenas):
    """On fixed strengths, the time with `auto` over that with `drift: 0`, for each arena."""
    rng, ratios = np.random.default_rng(1), []
    for _ in range(arenas):
        by_day = sim.wandering(rng, sim.true_ratings(rng, players), 0)
        played = placings.load(sim.dated_games(rng, by_day, games, seats))
        runs = [partial(placings.rate, played, drift=drift) for drift in ("auto", 0)]
        auto, fixed = np.min([[best_of(1, run)[0] for run in runs] for _ in range(5)], axis=0)
        ratios.append(auto / fixed)
    return np.array(ratios)


def shares(values):
    return (f"{value:.1%}" for value in values)


def main():
    header(
        "Seats",
        "True drift",
        "`auto` turns it on",
        "Its ranges hold today's strength",
        "With `drift: 0`",
    )
    for seats, drift in product((4, 2), (0, 60, 150, 300)):
        fixed = drift_coverage(drift, 200, 1, seats=seats, drift=0)[1]
        row(seats, drift, *shares([*drift_coverage(drift, 200, 1, seats=seats), fixed]))
    few_each = partial(drift_coverage, 300, 40, 1, players=200, games=3_000)
    row("2, with 30 games each", 300, *shares([*few_each(), few_each(drift=0)[1]]))
    print()
    header(
        "Days since the jump",
        "Its games since",
        "`auto` turns drift on",
        "Its range holds",
        "With `drift: 150`",
    )
    for days in (15, 30, 60, 120, 240):
        found = [*jump_caught(days, 200, 1), jump_caught(days, 200, 1, drift=150)[1]]
        row(days, round(days * 2 * GAMES / PLAYERS / 365), *shares(found))
    print()
    header("Games between neighbours", "Steps held", "Gains on the first held")
    for games in (10, 40, 200):
        row(games, *shares(checkpoint_coverage(games, 100, 1)))
    print()
    header("Players", "Games", "Seats", "`auto` adds, in the median", "At most", "Arenas")
    for *shape, arenas in (
        (12, 402, 4, 40),
        (16, 1200, 2, 40),
        (50, 20_000, 4, 5),
        (300, 100_000, 2, 5),
    ):
        added = cost_of_auto(*shape, arenas) - 1
        row(*(f"{n:,}" for n in shape), f"{np.median(added):.0%}", f"{added.max():.0%}", arenas)
