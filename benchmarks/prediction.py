"""Held-out log-loss of `board.predict` on public results, beside Elo, openskill and TrueSkill.

Every system has its default settings, and predicts the same pairs of seats: ties are skipped,
except that a draw is half a win. *Shuffled* holds out a random fifth of the games at a time.
*Forward* predicts each of the last five tenths from all the games before it. We are also given each
game's date, which the peers have no use for, and told that football teams can change.
"""

from collections import defaultdict
from functools import cache
from itertools import combinations
from math import log, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

import placings
from benchmarks.measuring import header, real_data, row

WINDOWS = {40: 60, 400: 12}  # of each size, in a file that has room for them
CIV_FIELDS = {"player": "player_type", "seat": "player_id", "won": "is_winner"}
SOURCES = {
    "step-game": ("step-game/games.derived.jsonl", {}),
    "Civilization V": ("civ5-vox-deorum/player_strength_panel.csv", {"fields": CIV_FIELDS}),
    "llmfao": ("llmfao/llmfao.csv", {"fields": {"id": None}}),
    "football": ("football/results.csv", {"drift": "auto"}),
}
PEERS = ("Elo", "openskill", "TrueSkill")


class Played(NamedTuple):
    seats: list  # of (player, place)
    date: object


def our_systems(games, drift):
    records = [
        {"finished_at": date, "seats": [{"player": p, "place": place} for p, place in seats]}
        for seats, date in games
    ]
    board = placings.rate(records, bootstrap=0, drift=drift)  # the refits are for the ranges alone
    elo = defaultdict(lambda: 1000, {p.player: p.elo for p in board.players})

    @cache
    def forecast(a, b, date):
        return board.predict({"finished_at": date, "seats": [{"player": a}, {"player": b}]})[0]

    return {
        "placings": forecast,
        "Elo": lambda a, b, _: 1 / (1 + 10 ** ((elo[b] - elo[a]) / 400)),
    }


def beliefs(games, make, rate):
    """Each player's rating after the games. One with several seats gets the evidence of all."""
    rating = defaultdict(make)
    for game, _ in games:
        players = [player for player, _ in game]
        updated = rate(
            [[make(rating[p].mu, rating[p].sigma)] for p in players], [r for _, r in game]
        )
        for player in set(players):
            own = [team[0] for p, team in zip(players, updated, strict=True) if p == player]
            old, repeats = rating[player], len(own) - 1
            precision = sum(r.sigma**-2 for r in own) - repeats * old.sigma**-2
            weighted = sum(r.mu * r.sigma**-2 for r in own) - repeats * old.mu * old.sigma**-2
            rating[player] = make(weighted / precision, precision**-0.5)
    return rating


def openskill(games):
    from openskill.models import PlackettLuce

    model = PlackettLuce()
    rating = beliefs(games, model.rating, lambda teams, places: model.rate(teams, ranks=places))
    return lambda a, b, _: model.predict_win([[rating[a]], [rating[b]]])[0]


def trueskill(games):
    from trueskill import TrueSkill

    model = TrueSkill()
    rating = beliefs(games, model.create_rating, model.rate)

    def chance(a, b, _):
        spread = sqrt(2 * model.beta**2 + rating[a].sigma ** 2 + rating[b].sigma ** 2)
        return NormalDist().cdf((rating[a].mu - rating[b].mu) / spread)

    return chance


def shuffled(games):
    fold = np.random.default_rng(0).permutation(len(games)) % 5
    for held in range(5):
        yield tuple(
            [g for g, f in zip(games, fold, strict=True) if (f == held) == side] for side in (0, 1)
        )


def forward(games):
    for tenth in range(5, 10):
        cut, stop = len(games) * tenth // 10, len(games) * (tenth + 1) // 10
        yield games[:cut], games[cut:stop]


def scored_pairs(game):
    draw = all(place == 1 for _, place in game)
    for (a, place_a), (b, place_b) in combinations(game, 2):
        if a != b and (draw or place_a != place_b):
            yield a, b, 0.5 if draw else float(place_a < place_b)


def losses(arenas, split, drift):
    """For each system, each held-out game's summed loss; and each such game's pairs."""
    found, pairs = defaultdict(list), []
    for seen, held_out in (halves for games in arenas for halves in split(games)):
        systems = our_systems(seen, drift)
        systems |= {"openskill": openskill(seen), "TrueSkill": trueskill(seen)}
        for game, date in held_out:
            scored = list(scored_pairs(game))
            pairs.append(len(scored))
            for name, chance in systems.items():
                chances = [
                    (min(max(chance(a, b, date), 1e-9), 1 - 1e-9), won) for a, b, won in scored
                ]
                found[name].append(-sum(w * log(p) + (1 - w) * log(1 - p) for p, w in chances))
    return {name: np.array(loss) for name, loss in found.items()}, sum(pairs)


def report(label, size, arenas, split, drift):
    found, pairs = losses(arenas, split, drift)
    lead = found[min(PEERS, key=lambda name: found[name].sum())] - found["placings"]
    margin = f"{lead.sum() / pairs:+.4f} ± {1.96 * lead.std() * sqrt(len(lead)) / pairs:.4f}"
    means = (f"{loss.sum() / pairs:.4f}" for loss in found.values())
    row(label, size, split.__name__, *means, margin)


def read(path, settings):
    board = placings.rate(path, bootstrap=0, **settings | {"drift": 0})
    rated = (game for game in board.games if not game.excluded)
    games = [Played([(s.player, s.place) for s in g.seats], g.finished_at) for g in rated]
    if games[0].date:
        return games, (shuffled, forward)
    # With no dates, the file's order is not the order of play.
    return [games[n] for n in np.random.default_rng(0).permutation(len(games))], (shuffled,)


def arenas_of(games):
    """Windows of each size, which do not overlap, and then all the games."""
    for size, most in WINDOWS.items():
        if (count := min(most, len(games) // size)) > 1:
            starts = np.linspace(0, len(games) - size, count).astype(int)
            yield f"{count} × {size}", [games[start : start + size] for start in starts]
    yield f"{len(games):,}", [games]


def main():
    if (data := real_data()) is None:
        raise SystemExit("Set PLACINGS_REAL_DATA to the folder of public results.")
    header("Data", "Games", "Held out", "placings", *PEERS, "Lead over the best peer")
    for label, (path, settings) in SOURCES.items():
        games, splits = read(data / path, settings)
        for size, arenas in arenas_of(games):
            for split in splits:
                report(label, size, arenas, split, settings.get("drift", 0))
