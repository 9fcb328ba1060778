"""How often the 95% ranges hold the true value, in simulated arenas."""

from collections import defaultdict
from functools import partial

import numpy as np

import placings
from benchmarks import simulation as sim
from benchmarks.measuring import header, row

RECORDS = {"1-4 games": range(1, 5), "5-9 games": range(5, 10), "10+ games": range(10, 10**9)}


def held(board, ratings):
    """(games played, whether the range holds the truth) for each player linked to the anchor."""
    return [
        (p.games, p.low <= ratings[int(p.player[1:])] <= p.high)
        for p in board.players
        if p.status != "unlinked" and p.player != sim.name(0)
    ]


def rating_coverage(matchmaking, arenas, seed):
    """By length of record: 40 players of very different activity in 150 four-seat games."""
    rng, hits = np.random.default_rng(seed), defaultdict(list)
    for _ in range(arenas):
        ratings, activity = sim.true_ratings(rng, 40), rng.lognormal(0, 1.2, 40)
        activity[0] = activity.max()
        if matchmaking == "random":
            tables = sim.random_tables(rng, 40, 150, 4, activity)
        else:
            tables = sim.skill_tables(rng, ratings, 150, 4, activity)
        board = placings.rate(sim.as_orders(sim.play(rng, ratings, tables)), anchor=sim.name(0))
        for games, hit in held(board, ratings):
            hits[next(label for label, span in RECORDS.items() if games in span)].append(hit)
    return {label: hits[label] for label in RECORDS}


def effect_coverage(arenas, seed):
    """12 players in 200 four-seat games, where the stronger players favour the better factions."""
    rng, hits = np.random.default_rng(seed), defaultdict(list)
    for _ in range(arenas):
        ratings = sim.true_ratings(rng, 12)
        effects = {"seat": rng.normal(0, 50, 4), "faction": rng.normal(0, 80, 8)}
        effects = {attribute: values - values.mean() for attribute, values in effects.items()}
        tables = rng.permuted(sim.random_tables(rng, 12, 200, 4), axis=1)
        taste = (ratings[tables, None] - 1500) / 200 * effects["faction"] / 160
        values = {
            "seat": np.broadcast_to(np.arange(4), tables.shape),
            "faction": np.argmax(taste + rng.gumbel(size=taste.shape), axis=2),
        }
        places = sim.finish(rng, ratings[tables] + sum(effects[a][values[a]] for a in values))
        games = sim.as_games(tables, place=places, **{a: v.astype(str) for a, v in values.items()})
        board = placings.rate(games, anchor=sim.name(0), adjust_for=list(values))
        hits["players"] += [hit for _, hit in held(board, ratings)]
        for attribute, found in board.document.effects.items():
            hits[attribute] += [
                e.low <= effects[attribute][int(v)] <= e.high for v, e in found.items()
            ]
    return dict(hits)


def doubles_coverage(habit, arenas, seed):
    """20 players in 200 games, with their usual partner in a `habit` share of them."""
    rng, hits = np.random.default_rng(seed), []
    for _ in range(arenas):
        ratings, tables = sim.true_ratings(rng, 20), sim.habitual_tables(rng, 20, 200, habit)
        games = sim.as_team_games(rng, tables, ratings[tables], ["red"] * 2 + ["blue"] * 2)
        hits += [hit for _, hit in held(placings.rate(games, anchor=sim.name(0)), ratings)]
    return {"players": hits}


def hidden_role_coverage(arenas, seed, split=0):
    """12 players in 300 games of two against five, where the stronger are more often the two.

    With a `split`, each player's two sides differ by that much, and the ranges are by side.
    """
    rng, hits = np.random.default_rng(seed), defaultdict(list)
    sides = ["wolves"] * 2 + ["village"] * 5
    for _ in range(arenas):
        ratings, bonus = sim.true_ratings(rng, 12), rng.normal(0, 150)
        on_side = {side: ratings + rng.normal(0, split, 12) for side in ("wolves", "village")}
        tables = sim.random_tables(rng, 12, 300, 7)
        taste = (ratings[tables] - 1500) / 200 + rng.gumbel(size=tables.shape)
        tables = np.take_along_axis(tables, np.argsort(-taste), axis=1)
        seats = np.column_stack([on_side[side][tables[:, n]] for n, side in enumerate(sides)])
        games = sim.as_team_games(rng, tables, seats, sides, bonus)
        if split:
            board = placings.rate(games, anchor=sim.name(0), ratings_by="team", bootstrap=0)
            # The zero is the anchor's mean over the sides that it had.
            zero = seats[tables == 0].mean() - 1500
            hits["players by side"] += [
                own.low <= on_side[side][int(row.player[1:])] - zero <= own.high
                for row in board.players
                if row.by  # none, where one side nearly always won
                for side, own in row.by["team"].items()
            ]
            continue
        board = placings.rate(games, anchor=sim.name(0))
        hits["players"] += [hit for _, hit in held(board, ratings)]
        if wolves := board.document.effects.get("team", {}).get("wolves"):
            hits["side"].append(wolves.low <= bonus / 2 <= wolves.high)
    return dict(hits)


TEAM_ARENAS = {
    "changing partners": partial(doubles_coverage, 0),
    "habitual partners": partial(doubles_coverage, 0.9),
    "partners who never part": partial(doubles_coverage, 1),
    "uneven sides dealt unevenly": hidden_role_coverage,
    "players who differ by side": partial(hidden_role_coverage, split=100),
}


def main():
    results = {f"{kind} matchmaking": rating_coverage(kind, 500, 1) for kind in ("random", "skill")}
    results["seat and faction effects"] = effect_coverage(500, 1)
    results |= {kind: coverage(500, 1) for kind, coverage in TEAM_ARENAS.items()}
    header("Arena", "Ranges of", "Hold the truth", "Ranges checked")
    for arena, groups in results.items():
        for label, hits in groups.items():
            row(arena, label, f"{np.mean(hits):.1%}", f"{len(hits):,}")
