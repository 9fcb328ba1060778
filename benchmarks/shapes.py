"""Awkward arenas through Python: the default ratings, then history and its changes."""

import numpy as np

import placings
from benchmarks import simulation as sim
from benchmarks.measuring import best_of, duration, header, isolated, row


def _played(rng, players, games, seats):
    tables = sim.random_tables(rng, players, games, seats)
    return tables, sim.finish(rng, sim.true_ratings(rng, players)[tables])


def field(rng, players, games, seats):
    tables, places = _played(rng, players, games, seats)
    return sim.as_games(tables, place=places), {}


def ladder(rng, players, games):
    lower = rng.permutation(np.arange(games) % (players - 1))
    orders = sim.play(rng, 100.0 * np.arange(players), np.column_stack([lower, lower + 1]))
    return sim.as_orders(orders), {"anchor": sim.name(0)}


def ties(rng, players, games):
    tables, places = _played(rng, players, games, 8)
    return sim.as_games(tables, place=np.array([0, 1, 1, 1, 4, 4, 4, 4, 8])[places]), {}


def half_tied(rng, seats, games):
    tables, places = _played(rng, seats, games, seats)
    return sim.as_games(tables, place=np.where(places <= seats // 2, 1, places)), {}


def forfeits(rng, players, games):
    tables, places = _played(rng, players, games, 4)
    dropped = np.where(rng.random(tables.shape) < 0.3, rng.integers(300, size=tables.shape), None)
    games = sim.as_games(tables, place=places, dropped_turn=dropped)
    return [game | {"turns": 300} for game in games], {}


def adjusted(rng, players, games):
    tables, places = _played(rng, players, games, 4)
    values = {
        "seat": np.broadcast_to(list("1234"), tables.shape),
        "faction": rng.integers(16, size=tables.shape).astype(str),
    }
    return sim.as_games(tables, place=places, **values), {"adjust_for": list(values)}


def auto_prior(rng, players, games):
    return field(rng, players, games, 4)[0], {"prior": "auto"}


def doubles(rng, players, games):
    tables = sim.random_tables(rng, players, games, 4)
    ratings = sim.true_ratings(rng, players)[tables]
    return sim.as_team_games(rng, tables, ratings, ["red", "red", "blue", "blue"]), {}


def drifting(rng, players, games):
    by_day = sim.wandering(rng, sim.true_ratings(rng, players), 300)
    return sim.dated_games(rng, by_day, games, 4), {"drift": "auto"}


ARENAS = {
    "100 seats, 200 players, 50 games": (field, 200, 50, 100),
    "100 seats, 1,000 players, 1,000 games": (field, 1000, 1000, 100),
    **{
        f"{seats} seats{label}, 20 games": arena
        for seats in (200, 400)
        for label, arena in (
            ("", (field, seats, 20, seats)),
            (", half tied", (half_tied, seats, 20)),
        )
    },
    "5,000 players, 50,000 games": (field, 5000, 50_000, 4),
    "Ladder of 1,000, 20,000 games": (ladder, 1000, 20_000),
    "Ties of 3 and 4 in 8 seats, 400 games": (ties, 25, 400),
    "Ties of 3 and 4 in 8 seats, 20,000 games": (ties, 200, 20_000),
    "30% of seats forfeit, 400 games": (forfeits, 25, 400),
    "30% of seats forfeit, 20,000 games": (forfeits, 200, 20_000),
    "`adjust_for` seat and faction, 400 games": (adjusted, 25, 400),
    "`adjust_for` seat and faction, 20,000 games": (adjusted, 200, 20_000),
    "`prior: auto`, 400 games": (auto_prior, 25, 400),
    "`prior: auto`, 20,000 games": (auto_prior, 200, 20_000),
    "Doubles, 400 games": (doubles, 25, 400),
    "Doubles, 20,000 games": (doubles, 200, 20_000),
    "Players who drift, 400 games": (drifting, 25, 400),
    "Players who drift, 20,000 games": (drifting, 200, 20_000),
}


def rate(make, *size):
    games, settings = make(np.random.default_rng(11), *size)
    placings.rate([["a", "b"]])
    seconds, board = best_of(1, lambda: placings.rate(games, **settings))
    return seconds, best_of(1, lambda: (board.history, board.movements))[0]


def main():
    header("Arena", "`rate`", "Peak memory", "History and changes")
    for label, arena in ARENAS.items():
        measured, history = isolated(rate, *arena)
        row(label, measured, duration(history))
