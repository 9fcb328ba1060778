"""Simulated arenas whose players change: whether the ranges of `drift: auto` keep up."""

from itertools import product

import numpy as np

import placings
from benchmarks import simulation as sim
from benchmarks.coverage import held
from benchmarks.measuring import header, row

PLAYERS, GAMES = 16, 1200
JUMP, JUMP_DAY = 300, 250


def drift_coverage(true_drift, arenas, seed, players=PLAYERS, games=GAMES, seats=2, **settings):
    """The median drift, how often a range holds the last day's strength, and the median width."""
    rng, drifts, hits, widths = np.random.default_rng(seed), [], [], []
    for _ in range(arenas):
        by_day = sim.wandering(rng, sim.true_ratings(rng, players), true_drift)
        played = sim.dated_games(rng, by_day, games, seats)
        board = placings.rate(played, anchor=sim.name(0), **settings)
        drifts.append(board.document.run.settings.drift)
        hits += [hit for _, hit in held(board, by_day[-1])]
        widths += [own.high - own.low for own in board.players]
    return np.median(drifts), np.mean(hits), np.median(widths)


def jump_caught(days_after, arenas, seed, drift):
    """One player of a fixed field jumps. How often its range holds the truth."""
    rng, hits = np.random.default_rng(seed), []
    for _ in range(arenas):
        by_day = sim.wandering(rng, sim.true_ratings(rng, PLAYERS), 0, JUMP_DAY + days_after)
        by_day[JUMP_DAY:, 1] += JUMP
        played = sim.dated_games(rng, by_day, GAMES * len(by_day) // 365)
        own = placings.rate(played, anchor=sim.name(0), drift=drift).standing_of[sim.name(1)]
        hits.append(own.low <= by_day[-1, 1] <= own.high)
    return np.mean(hits)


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


def shares(values):
    return (f"{value:.1%}" for value in values)


def drift_row(label, true_drift, arenas, **shape):
    found, held_by_auto, width = drift_coverage(true_drift, arenas, 1, drift="auto", **shape)
    _, held_by_fixed, fixed_width = drift_coverage(true_drift, arenas, 1, **shape)
    wider = f"{width / fixed_width:.2f}"
    row(label, true_drift, f"{found:.0f}", *shares([held_by_auto, held_by_fixed]), wider)


def main():
    header(
        "Seats",
        "True drift",
        "`auto` finds",
        "Its ranges hold today's strength",
        "With `drift: 0`",
        "Times as wide",
    )
    for seats, drift in product((4, 2), (0, 30, 60, 150, 300)):
        drift_row(seats, drift, 200, seats=seats)
    drift_row("2, with 30 games each", 300, 40, players=200, games=3_000)
    print()
    header("Days since the jump", "Its games since", "Its range holds", "With `drift: 150`")
    for days in (15, 30, 60, 120, 240):
        found = (jump_caught(days, 100, 1, drift) for drift in ("auto", 150))
        row(days, round(days * 2 * GAMES / PLAYERS / 365), *shares(found))
    print()
    header("Games between neighbours", "Steps held", "Gains on the first held")
    for games in (10, 40, 200):
        row(games, *shares(checkpoint_coverage(games, 100, 1)))
