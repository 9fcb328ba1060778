"""How often the 95% ranges hold the true value, in simulated arenas."""

import warnings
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


def rating_coverage(matchmaking, arenas, seed, size=(40, 150), **settings):
    """By length of record: 40 players of very different activity in 150 four-seat games."""
    rng, hits = np.random.default_rng(seed), defaultdict(list)
    for _ in range(arenas):
        ratings, activity = sim.true_ratings(rng, size[0]), rng.lognormal(0, 1.2, size[0])
        activity[0] = activity.max()
        if matchmaking == "random":
            tables = sim.random_tables(rng, *size, 4, activity)
        else:
            tables = sim.skill_tables(rng, ratings, size[1], 4, activity)
        board = placings.rate(
            sim.as_orders(sim.play(rng, ratings, tables)), anchor=sim.name(0), **settings
        )
        for games, hit in held(board, ratings):
            hits[next(label for label, span in RECORDS.items() if games in span)].append(hit)
    return {label: hits[label] for label in RECORDS}


def large_coverage(matchmaking, arenas, seed):
    """1,500 players of very different activity in 4,000 games: too many for the bootstrap."""
    by_record = rating_coverage(matchmaking, arenas // 10, seed, size=(1500, 4000))
    return {f"players with {label}": hits for label, hits in by_record.items()}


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
    settings = {"anchor": sim.name(0), "adjust_for": "team"}
    for _ in range(arenas):
        ratings, bonus = sim.true_ratings(rng, 12), rng.normal(0, 150)
        on_side = {side: ratings + rng.normal(0, split, 12) for side in ("wolves", "village")}
        tables = sim.random_tables(rng, 12, 300, 7)
        taste = (ratings[tables] - 1500) / 200 + rng.gumbel(size=tables.shape)
        tables = np.take_along_axis(tables, np.argsort(-taste), axis=1)
        seats = np.column_stack([on_side[side][tables[:, n]] for n, side in enumerate(sides)])
        games = sim.as_team_games(rng, tables, seats, sides, bonus)
        if split:
            board = placings.rate(games, **settings, ratings_by="team", bootstrap=0)
            # The zero is the anchor's mean over the sides that it had.
            zero = seats[tables == 0].mean() - 1500
            hits["players by side"] += [
                own.low <= on_side[side][int(row.player[1:])] - zero <= own.high
                for row in board.players
                for side, own in row.by["team"].items()
            ]
            continue
        board = placings.rate(games, **settings)
        hits["players"] += [hit for _, hit in held(board, ratings)]
        wolves = board.document.effects["team"]["wolves"]
        hits["side"].append(wolves.low <= bonus / 2 <= wolves.high)
    return dict(hits)


TEAM_ARENAS = {
    "changing partners": partial(doubles_coverage, 0),
    "habitual partners": partial(doubles_coverage, 0.9),
    "partners who never part": partial(doubles_coverage, 1),
    "uneven sides dealt unevenly": hidden_role_coverage,
    "players who differ by side": partial(hidden_role_coverage, split=100),
}


def tiny_coverage(seats, arenas, seed, **settings):
    """8 players with a spread of 400 points, in 19 games."""
    rng, hits = np.random.default_rng(seed), []
    for _ in range(arenas):
        ratings = sim.true_ratings(rng, 8, spread=400)
        tables = sim.random_tables(rng, 8, 19, seats)
        tables[0] = np.arange(seats)  # the anchor must play
        board = placings.rate(
            sim.as_orders(sim.play(rng, ratings, tables)), anchor=sim.name(0), **settings
        )
        hits += [hit for _, hit in held(board, ratings)]
    return {"players": hits}


def prior_coverage(prior, arenas, seed):
    """Under skill matchmaking, where a strong prior squeezes the scale most."""
    by_record = rating_coverage("skill", arenas, seed, prior=prior)
    return {"players": [hit for hits in by_record.values() for hit in hits]}


def outlier_coverage(prior, arenas, seed):
    """One player is 500 points ahead of 19 who are close, in 100 four-seat games."""
    rng, hits = np.random.default_rng(seed), []
    for _ in range(arenas):
        ratings = np.append(sim.true_ratings(rng, 19, spread=50), 2000)
        orders = sim.as_orders(sim.play(rng, ratings, sim.random_tables(rng, 20, 100, 4)))
        row = placings.rate(orders, anchor=sim.name(0), prior=prior).standing_of[sim.name(19)]
        hits.append(row.low <= 2000 <= row.high)
    return {"that player": hits}


def prompt_coverage(field, arenas, seed, prompts=40):
    """8 players in 400 four-seat games. A prompt suits each player by about 250 points."""
    rng, hits = np.random.default_rng(seed), []
    prompt = np.arange(400) % prompts
    for _ in range(arenas):
        ratings, suits = sim.true_ratings(rng, 8), rng.normal(0, 250, (prompts, 8))
        tables = sim.random_tables(rng, 8, 400, 4)
        games = sim.as_games(
            tables, place=sim.finish(rng, ratings[tables] + suits[prompt[:, None], tables])
        )
        for game, own in zip(games, map(str, prompt.tolist()), strict=True):
            game |= {"seed": own} if field == "seed" else {"tags": {"prompt": own}}
        settings = {"resample_by": field} if field == "tags.prompt" else {}
        board = placings.rate(games, anchor=sim.name(0), **settings)
        hits += [hit for _, hit in held(board, _over_all_prompts(rng, ratings))]
    return {"players": hits}


def _over_all_prompts(rng, ratings):
    """The true ratings are those of very many games, each with a new prompt."""
    tables = sim.random_tables(rng, 8, 10_000, 4)
    places = sim.finish(rng, ratings[tables] + rng.normal(0, 250, tables.shape))
    orders = sim.as_orders(np.take_along_axis(tables, np.argsort(places), axis=1))
    rows = placings.rate(orders, anchor=sim.name(0), bootstrap=0).standing_of
    return [rows[sim.name(player)].rating for player in range(8)]


def link_coverage(games, arenas, seed):
    """Two groups of 8, about 200 points apart, each with 150 two-seat games and a few between."""
    rng, hits = np.random.default_rng(seed), []
    for _ in range(arenas):
        ratings = sim.true_ratings(rng, 16, spread=150) + np.repeat([0, rng.normal(0, 200)], 8)
        tables = sim.random_tables(rng, 8, 300, 2) + 8 * (np.arange(300) % 2)[:, None]
        tables = np.vstack([tables, rng.integers([0, 8], [8, 16], (games, 2))])
        board = placings.rate(sim.as_orders(sim.play(rng, ratings, tables)), anchor=sim.name(0))
        rows = (board.standing_of[sim.name(player)] for player in range(8, 16))
        hits += [row.low <= truth <= row.high for row, truth in zip(rows, ratings[8:], strict=True)]
    return {"the other group": hits}


HARD_ARENAS = {
    "19 two-seat games": partial(tiny_coverage, 2),
    "19 four-seat games": partial(tiny_coverage, 4),
    **{
        f"19 four-seat games, `prior: {p}`": partial(tiny_coverage, 4, prior=p)
        for p in (0.01, 0.5, "auto")
    },
    **{
        f"skill matchmaking, `prior: {p}`": partial(prior_coverage, p)
        for p in (0.01, 0.25, 4, 64, "auto")
    },
    **{f"one far ahead, `prior: {p}`": partial(outlier_coverage, p) for p in (1, "auto")},
    "40 prompts, with `resample_by`": partial(prompt_coverage, "tags.prompt"),
    "3 prompts, with `resample_by`": partial(prompt_coverage, "tags.prompt", prompts=3),
    "40 seeds": partial(prompt_coverage, "seed"),
    "10 seeds": partial(prompt_coverage, "seed", prompts=10),
    **{f"1,500 players, {m} matchmaking": partial(large_coverage, m) for m in ("random", "skill")},
    "groups joined by one game": partial(link_coverage, 1),
    "groups joined by three games": partial(link_coverage, 3),
}


def main():
    warnings.simplefilter("ignore")  # of the odd arena whose anchor is loosely tied
    results = {f"{kind} matchmaking": rating_coverage(kind, 500, 1) for kind in ("random", "skill")}
    results["seat and faction effects"] = effect_coverage(500, 1)
    results |= {kind: coverage(500, 1) for kind, coverage in TEAM_ARENAS.items()}
    results |= {kind: coverage(300, 1) for kind, coverage in HARD_ARENAS.items()}
    results["40 prompts, without it"] = prompt_coverage(None, 100, 1)
    header("Arena", "Ranges of", "Hold the truth", "Ranges checked")
    for arena, groups in results.items():
        for label, hits in groups.items():
            row(arena, label, f"{np.mean(hits):.1%}", f"{len(hits):,}")
