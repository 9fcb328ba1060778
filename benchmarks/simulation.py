"""Simulated arenas whose true ratings are known. The benchmarks and the tests share them."""

from math import log

import numpy as np

POINTS = 400 / log(10)


def name(player):
    return f"p{player:05}"


def true_ratings(rng, players, spread=200):
    """Player 0 is average, and serves as the anchor."""
    ratings = rng.normal(1500, spread, players)
    ratings[0] = 1500
    return ratings


def random_tables(rng, players, games, seats, activity=None):
    """(games, seats) of different players, drawn in proportion to their `activity`."""
    if activity is not None or seats**2 > players:
        weights = np.zeros(players) if activity is None else np.log(activity)
        return np.argsort(-weights - rng.gumbel(size=(games, players)))[:, :seats]
    tables = rng.integers(players, size=(games, seats))
    while (clash := (np.diff(np.sort(tables)) == 0).any(axis=1)).any():
        tables[clash] = rng.integers(players, size=(clash.sum(), seats))
    return tables


def skill_tables(rng, ratings, games, seats, activity, window=100):
    """Tables of players whose true ratings are near to that of a randomly drawn host."""
    hosts = rng.choice(len(ratings), games, p=activity / activity.sum())
    closeness = -(((ratings - ratings[hosts, None]) / window) ** 2) / 2
    priority = closeness + np.log(activity) + rng.gumbel(size=closeness.shape)
    priority[np.arange(games), hosts] = np.inf
    return np.argsort(-priority)[:, :seats]


def finish(rng, seat_ratings):
    """(games, seats): each seat's place under Plackett-Luce."""
    performance = seat_ratings / POINTS + rng.gumbel(size=seat_ratings.shape)
    return np.argsort(np.argsort(-performance)) + 1


def play(rng, ratings, tables):
    """(games, seats): the tables in finishing order."""
    return np.take_along_axis(tables, np.argsort(finish(rng, ratings[tables])), axis=1)


def habitual_tables(rng, players, games, habit):
    """(games, 4) of doubles. In a `habit` share of them, players 2k and 2k + 1 are partners."""
    usual = 2 * np.repeat(random_tables(rng, players // 2, games, 2), 2, axis=1) + [0, 1, 0, 1]
    return np.where(rng.random((games, 1)) < habit, usual, random_tables(rng, players, games, 4))


def as_team_games(rng, tables, seat_ratings, sides, bonus=0):
    """Two sides, each the mean of its seats, which `sides` labels. The first gets the `bonus`."""
    is_first = np.array(sides) == sides[0]
    means = [
        seat_ratings[:, is_first].mean(axis=1) + bonus,
        seat_ratings[:, ~is_first].mean(axis=1),
    ]
    places = finish(rng, np.column_stack(means))[:, 1 - is_first]
    return as_games(tables, team=np.broadcast_to(sides, tables.shape), place=places)


def as_orders(orders):
    names = np.array([name(player) for player in range(orders.max() + 1)], object)
    return names[orders].tolist()


def as_games(tables, **seat_fields):
    """Games in the placings format. Each keyword is an array of the same shape as `tables`."""
    fields = {"player": as_orders(tables)} | {k: v.tolist() for k, v in seat_fields.items()}
    return [
        {"seats": [dict(zip(fields, seat, strict=True)) for seat in zip(*game, strict=True)]}
        for game in zip(*fields.values(), strict=True)
    ]
