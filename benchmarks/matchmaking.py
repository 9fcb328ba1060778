"""The games that `placings next` needs to match the ranking accuracy of random matchmaking."""

import numpy as np

import placings
from benchmarks import simulation as sim
from benchmarks.coverage import held
from benchmarks.measuring import header, row
from placings.board.schedule import schedule

SEATS, BATCH = 4, 5


def accuracy(board, ratings, judged):
    """The share in the right order, of the pairs that include one of the `judged` players."""
    found = np.full(len(ratings), 1500.0)
    for standing in board.players:
        found[int(standing.player[1:])] = standing.rating
    agreement = np.sign(found[judged, None] - found) * np.sign(ratings[judged, None] - ratings)
    different = judged[:, None] != np.arange(len(ratings))
    return (agreement[different].mean() + 1) / 2


def run(rng, ratings, earlier, judged, games, follow_next):
    """Accuracy after each batch, and all the games."""
    orders, curve = list(earlier), []
    names = [sim.name(player) for player in range(len(ratings))]
    for _ in range(games // BATCH + 1):
        seen = any(names[0] in order for order in orders)
        board = placings.rate(orders, bootstrap=0, anchor=names[0] if seen else None)
        curve.append(accuracy(board, ratings, judged))
        if follow_next:
            planned = schedule(board, BATCH, SEATS, newcomers=names).tables
            tables = np.array([[int(name[1:]) for name in table.players] for table in planned])
        else:
            tables = sim.random_tables(rng, len(ratings), BATCH, SEATS)
        orders += sim.as_orders(sim.play(rng, ratings, tables))
    return curve, orders


def compare(established, newcomers, earlier_games, games, arenas, seed):
    """Mean accuracy curves at random and following `next`, and the coverage after following it."""
    rng, curves, hits = np.random.default_rng(seed), {False: [], True: []}, []
    for _ in range(arenas):
        ratings = sim.true_ratings(rng, established + newcomers)
        judged, earlier = np.arange(established, len(ratings)), []
        if established:
            tables = sim.random_tables(rng, established, earlier_games, SEATS)
            earlier = sim.as_orders(sim.play(rng, ratings, tables))
        for follow_next, found in curves.items():
            curve, orders = run(rng, ratings, earlier, judged, games, follow_next)
            found.append(curve)
        hits += [hit for _, hit in held(placings.rate(orders, anchor=sim.name(0)), ratings)]
    return np.mean(curves[False], axis=0), np.mean(curves[True], axis=0), np.mean(hits)


def main(arenas=150):
    scenarios = {
        "Fresh field of 24": (0, 24, 0, 400),
        "3 newcomers join 24 with 600 games": (24, 3, 600, 200),
    }
    header("Arena", "Random games", "Pairs in order", "Games with `next`", "Share", "Coverage")
    for label, scenario in scenarios.items():
        at_random, with_next, coverage = compare(*scenario, arenas, seed=1)
        games = BATCH * np.arange(len(at_random))
        for budget in (games[-1] // 4, games[-1] // 2, games[-1]):
            target = at_random[budget // BATCH]
            needed = np.interp(target, np.maximum.accumulate(with_next), games, right=np.nan)
            covered = f"{coverage:.1%}" if budget == games[-1] else ""
            row(label, budget, f"{target:.1%}", f"{needed:.0f}", f"{needed / budget:.0%}", covered)
