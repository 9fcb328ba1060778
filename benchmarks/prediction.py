"""Held-out log-loss on public results, beside openskill, TrueSkill and sequential Elo.

Every system predicts the same pairs of seats: ties are skipped, except that a draw is half a win.
*Shuffled* holds out a random fifth of the games at a time. *Forward* predicts each of the last
five tenths from all the games before it. The peers run with their default settings.
"""

from collections import defaultdict
from itertools import combinations
from math import log, sqrt
from statistics import NormalDist

import numpy as np

import placings
from benchmarks.measuring import header, real_data, row

SMALL, WINDOWS = 400, 12
CIV_FIELDS = {"player": "player_type", "seat": "player_id", "won": "is_winner"}
SOURCES = {
    "step-game": ("step-game/games.derived.jsonl", {}),
    "Civilization V": ("civ5-vox-deorum/player_strength_panel.csv", {"fields": CIV_FIELDS}),
    "llmfao": ("llmfao/llmfao.csv", {"fields": {"id": None}}),
    "football": ("football/results.csv", {}),
}


def by_rating(rating, unseen):
    return lambda a, b: 1 / (1 + 10 ** ((rating.get(b, unseen) - rating.get(a, unseen)) / 400))


def our_systems(games):
    records = [{"seats": [{"player": p, "place": place} for p, place in game]} for game in games]
    auto, default = (placings.rate(records, bootstrap=0, prior=p).players for p in ("auto", 1))
    return {
        "`prior: auto`": by_rating({p.player: p.rating for p in auto}, 1500),
        "`prior: 1`": by_rating({p.player: p.rating for p in default}, 1500),
        "Elo": by_rating({p.player: p.elo for p in default}, 1000),
    }


def beliefs(games, make, rate):
    """Each player's rating after the games. One with several seats gets the evidence of all."""
    rating = defaultdict(make)
    for game in games:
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
    return lambda a, b: model.predict_win([[rating[a]], [rating[b]]])[0]


def trueskill(games):
    from trueskill import TrueSkill

    model = TrueSkill()
    rating = beliefs(games, model.create_rating, model.rate)

    def chance(a, b):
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


def losses(arenas, split):
    """For each system, each held-out game's summed loss; and each such game's pairs."""
    found, pairs = defaultdict(list), []
    for seen, held_out in (halves for games in arenas for halves in split(games)):
        systems = our_systems(seen) | {"openskill": openskill(seen), "TrueSkill": trueskill(seen)}
        for game in held_out:
            scored = list(scored_pairs(game))
            pairs.append(len(scored))
            for name, chance in systems.items():
                chances = [(min(max(chance(a, b), 1e-9), 1 - 1e-9), won) for a, b, won in scored]
                found[name].append(-sum(w * log(p) + (1 - w) * log(1 - p) for p, w in chances))
    return {name: np.array(loss) for name, loss in found.items()}, sum(pairs)


def report(label, size, arenas, split):
    found, pairs = losses(arenas, split)
    rival = min(("Elo", "openskill", "TrueSkill"), key=lambda name: found[name].sum())
    lead = found[rival] - found["`prior: auto`"]
    margin = f"{lead.sum() / pairs:+.4f} ± {1.96 * lead.std() * sqrt(len(lead)) / pairs:.4f}"
    row(
        label,
        size,
        split.__name__,
        *(f"{loss.sum() / pairs:.4f}" for loss in found.values()),
        margin,
    )


def read(path, settings):
    board = placings.rate(path, bootstrap=0, **settings)
    games = [[(s.player, s.place) for s in g.seats] for g in board.games if not g.excluded]
    if board.games[0].finished_at:
        return games, (shuffled, forward)
    # With no dates, the file's order is not the order of play.
    return [games[n] for n in np.random.default_rng(0).permutation(len(games))], (shuffled,)


def main():
    if (data := real_data()) is None:
        raise SystemExit("Set PLACINGS_REAL_DATA to the folder of public results.")
    systems = ["`prior: auto`", "`prior: 1`", "Elo", "openskill", "TrueSkill"]
    header("Data", "Games", "Held out", *systems, "Lead over the best peer")
    for label, (path, settings) in SOURCES.items():
        games, splits = read(data / path, settings)
        sizes = {f"{len(games):,}": [games]}
        if len(games) > 2 * SMALL:
            starts = np.linspace(0, len(games) - SMALL, WINDOWS).astype(int)
            sizes = {f"{WINDOWS} × {SMALL}": [games[n : n + SMALL] for n in starts]} | sizes
        for size, arenas in sizes.items():
            for split in splits:
                report(label, size, arenas, split)
