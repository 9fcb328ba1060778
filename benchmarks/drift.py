"""Forward log-loss on public results where strength changes, beside Elo and the dynamic peers.

Every system predicts each of the last blocks of games from the days before it, knowing only who
played, when, and who won. A draw is half a win. Each peer has the setting that proves best.
"""

import csv
from collections import defaultdict
from datetime import date
from functools import partial
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

import placings
from benchmarks.measuring import header, real_data, row
from benchmarks.simulation import POINTS

ELO_KS = (16, 24, 32, 40, 48, 64)
PROBIT = 1.7 * POINTS  # points in one unit of a probit model


class Match(NamedTuple):
    day: int
    a: str
    b: str
    result: float
    published: float | None  # a forecast that came with the data


class Source(NamedTuple):
    path: str
    columns: tuple[str, ...]
    block: int
    blocks: int
    peers_blocks: int  # the peers are slow, so they get fewer blocks and a shorter past
    peers_past: int
    drifts: tuple[int, ...]


FOOTBALL = ("home_team", "away_team", "home_score", "away_score")
NFL = ("team1", "team2", "score1", "score2")
SOURCES = {
    "Football": Source("football/results.csv", FOOTBALL, 500, 12, 6, 12_000, (12, 24, 48)),
    "NFL": Source("nfl/nfl_games.csv", NFL, 64, 40, 12, 5_000, (50, 80, 125)),
}


def read(folder, source):
    with (folder / source.path).open(encoding="utf-8") as file:
        records = [own for own in csv.DictReader(file) if own[source.columns[2]].isdigit()]
    matches = []
    for record in records:
        a, b, ours, theirs = map(record.get, source.columns)
        result = (1 + np.sign(int(ours) - int(theirs))) / 2
        published = float(record["elo_prob1"]) if "elo_prob1" in record else None
        matches.append(
            Match(date.fromisoformat(record["date"]).toordinal(), a, b, result, published)
        )
    return sorted(matches, key=lambda match: match.day)


def as_game(match, played=True):
    scores = ({"score": match.result}, {"score": 1 - match.result}) if played else ({}, {})
    seats = [{"player": match.a} | scores[0], {"player": match.b} | scores[1]]
    return {"finished_at": date.fromordinal(match.day).isoformat(), "seats": seats}


def ours(matches, drift="auto"):
    board = placings.rate(list(map(as_game, matches)), bootstrap=0, drift=drift)
    return lambda match: board.predict(as_game(match, played=False))[0]


def by_points(rating):
    return lambda match: 1 / (1 + 10 ** ((rating[match.b] - rating[match.a]) / 400))


def elo(matches, k):
    rating = defaultdict(float)
    chance = by_points(rating)
    for match in matches:
        gain = k * (match.result - chance(match))
        rating[match.a] += gain
        rating[match.b] -= gain
    return chance


def whr(matches, drift):
    from whr import Base

    base = Base(w2=drift**2 / 365.25)
    for day, a, b, result, _ in matches:
        base.create_game(a, b, {1: "B", 0.5: "D", 0: "W"}[result], day - matches[0].day)
    base.iterate(200)
    return by_points(defaultdict(float, {n: own[-1][1] for n, own in base.get_ordered_ratings()}))


def draw_share(matches):
    return max(np.mean([match.result == 0.5 for match in matches]), 0.001)


def kickscore(matches, drift):
    from kickscore import TernaryModel, kernel

    model = TernaryModel(margin=1.6 * draw_share(matches))
    walk = kernel.Wiener((drift / PROBIT) ** 2 / 365.25, matches[0].day, (300 / PROBIT) ** 2)

    def known(*names):
        for name in set(names) - model.item.keys():
            model.add_item(name, walk)
        return ([name] for name in names)

    for day, a, b, result, _ in matches:
        model.observe(*known(*((a, b) if result else (b, a))), t=day, tie=result == 0.5)
    model.fit()

    def chance(match):
        sides = list(known(match.a, match.b))
        for (name,) in sides:
            if not model.item[name].fitter.is_fitted:
                model.item[name].fitter.allocate()
                model.item[name].fitter.fit()
        win, draw, _ = model.probabilities(*sides, t=match.day)
        return win + draw / 2

    return chance


def trueskill_through_time(matches, drift):
    from trueskillthroughtime import Gaussian, History

    unit = PROBIT / sqrt(2)
    sigma, gamma = 300 / unit, drift / unit / sqrt(365.25)
    p_draw = max(1.25 * draw_share(matches), 0.05)  # below this, a draw can make it fail
    pairs = [[[match.a], [match.b]] for match in matches]
    results = [[match.result, 1 - match.result] for match in matches]
    days = [match.day for match in matches]
    history = History(pairs, results, days, sigma=sigma, gamma=gamma, p_draw=p_draw)
    history.convergence(epsilon=0.01, iterations=10, verbose=False)
    latest = {name: curve[-1] for name, curve in history.learning_curves().items()}
    margin = sqrt(2) * NormalDist().inv_cdf((1 + p_draw) / 2)

    def chance(match):
        both = [latest.get(name, (match.day, Gaussian(0, sigma))) for name in (match.a, match.b)]
        variance = sum(1 + own.sigma**2 + gamma**2 * (match.day - day) for day, own in both)
        gap = NormalDist(both[0][1].mu - both[1][1].mu, sqrt(variance))
        return 1 - (gap.cdf(margin) + gap.cdf(-margin)) / 2

    return chance


PEERS = {"whr": whr, "kickscore": kickscore, "trueskillthroughtime": trueskill_through_time}


def losses(system, matches, block, blocks, past=None):
    """On each game of the last blocks. A block starts with a day."""
    days = [match.day for match in matches]
    cuts = [days.index(days[-block * back]) for back in range(blocks, 0, -1)]
    found = []
    for cut, stop in zip(cuts, [*cuts[1:], len(matches)], strict=True):
        chance = system(matches[max(cut - (past or cut), 0) : cut])
        found += [(chance(match), match.result) for match in matches[cut:stop]]
    chances, results = np.array(found).T
    return -results * np.log(chances) - (1 - results) * np.log1p(-chances)


def tuned(system, settings, *arguments):
    """The best setting, and its losses."""
    found = {own: losses(lambda m, own=own: system(m, own), *arguments) for own in settings}
    return min(found.items(), key=lambda item: item[1].mean())


def report(label, name, setting, theirs, own):
    lead = theirs - own
    margin = f"{lead.mean():+.4f} ± {1.96 * lead.std() / sqrt(len(lead)):.4f}" * (theirs is not own)
    row(label, f"{len(own):,}", name, setting, f"{theirs.mean():.4f}", margin)


def main():
    if (data := real_data()) is None:
        raise SystemExit("Set PLACINGS_REAL_DATA to the folder of public results.")
    header("Data", "Predicted", "System", "Setting", "Log-loss", "Our lead")
    for label, source in SOURCES.items():
        matches = read(data, source)
        cuts = matches, source.block, source.blocks
        own = losses(ours, *cuts)
        report(label, "placings", "`drift: auto`", own, own)
        report(label, "placings", "`drift: 0`", losses(partial(ours, drift=0), *cuts), own)
        k, theirs = tuned(elo, ELO_KS, *cuts)
        report(label, "Elo", f"K = {k}", theirs, own)
        if matches[-1].published:
            theirs = losses(lambda _: lambda match: match.published, *cuts)
            report(label, "FiveThirtyEight", "", theirs, own)

        cuts = matches, source.block, source.peers_blocks, source.peers_past
        own, label = losses(ours, *cuts), f"{label}, from the last {source.peers_past:,}"
        report(label, "placings", "`drift: auto`", own, own)
        for name, peer in PEERS.items():
            drift, theirs = tuned(peer, source.drifts, *cuts)
            report(label, name, f"drift {drift}", theirs, own)
