"""Simulated arenas whose strengths change: by drift, by versions, and by players who leave."""

from datetime import date, timedelta

import numpy as np

from benchmarks import simulation as sim
from tests.site.built import AWKWARD_NAMES, build

START = date(2010, 1, 1)
YEARS = 12
# Each one's true rating after some years. `comet` leads early, and stops in its third year.
CAREERS = {
    "comet": lambda years: 2000,
    "riser": lambda years: 1200 + 75 * years,
    "hill": lambda years: 2000 - 20 * (years - 6) ** 2,
    "level": lambda years: 1500,
    "fader": lambda years: 1700 - 40 * years,
}
LINEAGES = {
    "atlas": {"v1.0": 1400, "v1.1": 1410, "v2.0": 1750, "v2.1": 1760},
    "borealis": {"spring": 1650, "autumn": 1350},
    "cinder": {"r7": 1550},
    "dune": {None: 1450},
}


def duel(rng, seats, ratings, day=None):
    (places,) = sim.finish(rng, np.array([ratings], float)).tolist()
    game = {"seats": [seat | {"place": place} for seat, place in zip(seats, places, strict=True)]}
    return game if day is None else game | {"finished_at": str(START + timedelta(day))}


def numbered(games):
    return [game | {"id": f"g{number}"} for number, game in enumerate(games)]


def drifting(count=1500):
    rng, games = np.random.default_rng(1), []
    for number in range(count):
        years = YEARS * number / count
        names = rng.choice(list(CAREERS)[years > 3 :], 2, replace=False).tolist()
        ratings = [CAREERS[name](years) for name in names]
        games.append(duel(rng, [{"player": name} for name in names], ratings, int(years * 365)))
    return numbered(games)


def versioned(count=800, lineages=LINEAGES):
    """Each player's versions follow each other. One game in ten is between two of the first's."""
    rng, games, names = np.random.default_rng(2), [], list(lineages)
    for number in range(count):
        builds = [(n, list(own)[len(own) * number // count]) for n, own in lineages.items()]
        pair = [builds[index] for index in rng.choice(len(names), 2, replace=False)]
        if number % 10 == 9 and builds[0][1] != (first := next(iter(lineages[names[0]]))):
            pair = [builds[0], (names[0], first)]
        seats = [{"player": name} | ({"version": own} if own else {}) for name, own in pair]
        games.append(duel(rng, seats, [lineages[name][own] for name, own in pair], number // 4))
    return numbered(games)


def build_drifting(folder, **settings):
    return build(
        folder, drifting(), **{"drift": "auto", "simulated": True, "game_pages": 5, **settings}
    )


def build_versioned(folder, **settings):
    return build(folder, versioned(), **{"simulated": True, "game_pages": 5, **settings})


def build_checkpoints(folder, count=200, games_each=20, **settings):
    curve = 1000 + 2500 * (1 - np.exp(-np.arange(count) / 60))
    games = sim.checkpoint_games(np.random.default_rng(3), curve, games_each)
    return build(folder, numbered(games), simulated=True, game_pages=5, **settings)


def build_awkward_versions(folder):
    labels = {label: 1300 + 60 * index for index, label in enumerate(AWKWARD_NAMES)}
    lineages = {name: {name: 1700} for name in AWKWARD_NAMES[:4]}
    return build(folder, versioned(220, {"W" * 200: labels, **lineages}), game_pages=3)
