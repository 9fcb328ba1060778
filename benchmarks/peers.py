"""Ratings with ranges: `placings.rate` beside each peer's 1,000 refits, on its fastest route.

Our time includes reading the names, Elo, both calibration tables and the rank ranges. A peer's
starts from its own input form, and slow peers run fewer refits, scaled up to 1,000. Where our
default needs no refits, the ratio in brackets is for when we run them all the same.
"""

from itertools import combinations

import numpy as np

from benchmarks import simulation as sim
from benchmarks.measuring import best_of, header, isolated, row

REFITS = 1000
AGREEMENT_POINTS = 0.5
# (games, seats, players), and the refits that each peer runs.
JOBS = {
    (402, 4, 25): {"choix": 1000, "evalica": 1000, "arenakit": 1000},
    (20_000, 4, 200): {"choix": 40, "evalica": 200, "arenakit": 200},
    (100_000, 2, 200): {"choix": 1000, "evalica": 200, "arenakit": 200},
}


def arena(games, seats, players):
    rng = np.random.default_rng(games)
    return sim.play(
        rng, sim.true_ratings(rng, players), sim.random_tables(rng, players, games, seats)
    )


def implied_pairs(orders):
    """(winner, loser) for every two seats of every game."""
    return orders[:, list(combinations(range(orders.shape[1]), 2))].reshape(-1, 2)


def ours(orders, refits):
    import placings

    games = sim.as_orders(orders)
    seconds, board = best_of(9, lambda: placings.rate(games, bootstrap=refits))
    return seconds, board.document.run.settings.bootstrap


def choix(orders, refits):
    from choix import ilsr_pairwise_dense, ilsr_rankings

    players, rng = orders.max() + 1, np.random.default_rng(0)
    rankings, cells = orders.tolist(), orders[:, 0] * players + orders[:, 1]

    def fit(games, start):
        if orders.shape[1] > 2:
            data = [rankings[game] for game in games.tolist()]
            return ilsr_rankings(players, data, initial_params=start, tol=1e-4)
        wins = np.bincount(cells[games], minlength=players**2).reshape(players, players)
        return ilsr_pairwise_dense(wins.astype(float), initial_params=start, tol=1e-4)

    full = fit(np.arange(len(orders)), None)

    def resample():
        return [fit(rng.integers(len(orders), size=len(orders)), full) for _ in range(refits)]

    return best_of(2, resample)[0], full


def evalica(orders, refits):
    from evalica import Winner, bootstrap, bradley_terry

    winners, losers = implied_pairs(orders).T.tolist()
    results = [Winner.X] * len(winners)
    options = {"n_resamples": refits, "bootstrap_method": "percentile", "random_state": 0}
    seconds, found = best_of(
        2, lambda: bootstrap(bradley_terry, winners, losers, results, **options)
    )
    return seconds, np.log(found.result.scores.sort_index().to_numpy())


def arenakit(orders, refits):
    from arenakit import Arena, Battle, bootstrap, fit_bt

    pairs = implied_pairs(orders)
    games = np.arange(len(pairs)) // (len(pairs) // len(orders))
    battles = [
        Battle(model_a=a, model_b=b, winner="model_a", item_id=str(game))
        for (a, b), game in zip(sim.as_orders(pairs), games, strict=True)
    ]
    board = Arena(battles, [sim.name(player) for player in range(orders.max() + 1)])
    unit = "item" if orders.shape[1] > 2 else "battle"
    seconds, _ = best_of(2, lambda: bootstrap(board, n_resamples=refits, cluster=unit))
    return seconds, fit_bt(board.counts(), prior=0).scores


def disagreement(orders, log_strengths):
    """The largest difference in points from our fit of the same likelihood, with no prior."""
    import placings

    rows = sorted(
        placings.rate(sim.as_orders(orders), prior=0, bootstrap=0).players, key=lambda p: p.player
    )
    difference = np.array([p.rating for p in rows]) - log_strengths * sim.POINTS
    return np.abs(difference - difference.mean()).max()


def main():
    header("Work", "Tool", "Refits run", "Time", "Peak memory", "Ratio", "Ratings differ by")
    for (games, seats, players), peers in JOBS.items():
        orders, work = (
            arena(games, seats, players),
            f"{games:,} games of {seats}, {players} players",
        )
        our, refits = isolated(ours, orders, "auto")
        row(work, "placings", f"{refits:,}", our, "", "")
        refitting = our if refits else isolated(ours, orders, REFITS)[0]
        if not refits:
            row("", f"placings, `bootstrap: {REFITS}`", f"{REFITS:,}", refitting, "", "")
        for peer in (choix, evalica, arenakit):
            refits = peers[peer.__name__]
            their, strengths = isolated(peer, orders, refits)
            their = their._replace(seconds=their.seconds * REFITS / refits)
            # Only choix fits finishing orders: the others are held against our fit of the pairs.
            gap = disagreement(orders if peer is choix else implied_pairs(orders), strengths)
            ratio = f"{their.seconds / our.seconds:.1f}×"
            ratio += f" ({their.seconds / refitting.seconds:.1f}×)" * (refitting is not our)
            row("", peer.__name__, f"{refits:,}", their, ratio, f"{gap:.2f}")
            if gap > AGREEMENT_POINTS:
                raise SystemExit(f"{peer.__name__} disagrees by {gap:.2f} points")
