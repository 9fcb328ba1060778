"""Forward log-loss on public team games, beside TrueSkill, openskill and Elo.

The later half of the games is cut into twenty blocks, and every system predicts each block from all
the games before it. The peers have their default settings; Elo has the K that proves best.
"""

from collections import defaultdict
from math import sqrt
from statistics import NormalDist, fmean

import numpy as np

import placings
from benchmarks.measuring import header, real_data, row

BLOCKS, ELO_KS = 20, (16, 24, 32, 48, 64, 96, 128, 192, 256)
SOURCES = {
    "Beach volleyball": "beach-volleyball/matches_2019.derived.csv",
    "Office foosball": "foosball/foosball.derived.csv",
}


def sides_of(game):
    """The winners' names, and the losers'."""
    return [[seat.player for seat in game.seats if seat.place == place] for place in (1, 2)]


def forecaster(games):
    board = placings.rate(games, bootstrap=0)
    # Names alone: a label such as `winners` must not reach the forecast.
    return lambda winners, losers: board.predict([winners, losers])[0]


def elo(games, k):
    rating = defaultdict(float)

    def chance(winners, losers):
        ours, theirs = (fmean(rating[name] for name in side) for side in (winners, losers))
        return 1 / (1 + 10 ** ((theirs - ours) / 400))

    for winners, losers in games:
        gain = k * (1 - chance(winners, losers))
        for side, change in ((winners, gain), (losers, -gain)):
            for name in side:
                rating[name] += change
    return chance


def beliefs(games, make, rate):
    rating = defaultdict(make)
    for sides in games:
        updated = rate([[rating[name] for name in side] for side in sides])
        for side, new in zip(sides, updated, strict=True):
            rating.update(zip(side, new, strict=True))
    return rating


def trueskill(games):
    from trueskill import TrueSkill

    model = TrueSkill(draw_probability=0)
    rating = beliefs(games, model.create_rating, model.rate)

    def chance(winners, losers):
        gap = sum(rating[name].mu for name in winners) - sum(rating[name].mu for name in losers)
        variance = sum(model.beta**2 + rating[name].sigma ** 2 for name in winners + losers)
        return NormalDist().cdf(gap / sqrt(variance))

    return chance


def openskill(games):
    from openskill.models import PlackettLuce

    model = PlackettLuce()
    rating = beliefs(games, model.rating, model.rate)
    return lambda *sides: model.predict_win([[rating[name] for name in own] for own in sides])[0]


def forward_losses(path):
    """For each system, its loss on each game of the later half."""
    games = placings.load(path)
    board = placings.rate(games, bootstrap=0)
    decided = np.flatnonzero(board.outcomes.rated & ~board.outcomes.draw)
    games, results = board.entries.take(decided), list(map(sides_of, board.games.take(decided)))
    losses = defaultdict(list)
    for block in np.array_split(np.arange(len(results) // 2, len(results)), BLOCKS):
        seen = results[: block[0]]
        systems = {"placings": forecaster(games.take(np.arange(block[0])))}
        systems |= {"TrueSkill": trueskill(seen), "openskill": openskill(seen)}
        for name, chance in (systems | {k: elo(seen, k) for k in ELO_KS}).items():
            losses[name] += [-np.log(max(chance(*results[game]), 1e-9)) for game in block]
    return {name: np.array(loss) for name, loss in losses.items()}


def main():
    if (data := real_data()) is None:
        raise SystemExit("Set PLACINGS_REAL_DATA to the folder of public results.")
    systems = ["placings", "TrueSkill", "openskill"]
    header("Data", "Predicted", *systems, "Elo", "Its K", "Lead over the best peer")
    for label, path in SOURCES.items():
        losses = forward_losses(data / path)
        k = min(ELO_KS, key=lambda k: losses[k].mean())
        ours, *peers = (losses[name] for name in (*systems, k))
        lead = min(peers, key=np.mean) - ours
        margin = f"{lead.mean():+.4f} ± {1.96 * lead.std() / sqrt(len(lead)):.4f}"
        row(label, f"{len(ours):,}", *(f"{own.mean():.4f}" for own in (ours, *peers)), k, margin)
