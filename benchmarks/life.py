"""Simulated arenas grown a game at a time: how far one game moves the players who were not in it.

Games count from the first after which everyone has ten. A move is measured against the field, which
is the median move of the absent players. A large move is tried again with next to no weight on the
game's result. One that came from that evidence then goes, and one that came from a switch stays.
"""

import warnings
from functools import partial
from typing import NamedTuple

import numpy as np

import placings
from benchmarks import simulation as sim
from benchmarks.measuring import header, row

PLAYERS, GAMES, ARENAS = 12, 260, 4
SETTLED_AFTER = 10  # games each
MOST_POINTS, MOST_WIDTH = 40, 0.25


class Shift(NamedTuple):
    """What one game did."""

    points: float  # the largest move of an absent player's rating
    width: float  # the largest change in the width of an absent player's range, as a share
    rewritten: int  # the seats of earlier games whose place changed

    @property
    def is_large(self):
        return self.points > MOST_POINTS or self.width > MOST_WIDTH


def solo(rng, seats=2, players=PLAYERS):
    tables = sim.random_tables(rng, players, GAMES, seats)
    return sim.as_games(tables, place=sim.finish(rng, sim.true_ratings(rng, players)[tables]))


def seeded(rng):
    """A new seed comes in every 20 games, and suits each player by about 150 points."""
    seed = np.arange(GAMES) // 20
    suits = rng.normal(0, 150, (seed[-1] + 1, PLAYERS))
    tables = sim.random_tables(rng, PLAYERS, GAMES, 4)
    strengths = sim.true_ratings(rng, PLAYERS)[tables] + suits[seed[:, None], tables]
    games = sim.as_games(tables, place=sim.finish(rng, strengths))
    return [game | {"seed": str(own)} for game, own in zip(games, seed, strict=True)]


def doubles(rng):
    tables = sim.random_tables(rng, PLAYERS, GAMES, 4)
    sides = ["red", "red", "blue", "blue"]
    return sim.as_team_games(rng, tables, sim.true_ratings(rng, PLAYERS)[tables], sides)


def hidden_roles(rng):
    """Two against three. Everyone keeps to one side at first, and then they are dealt at random."""
    wolves = sim.random_tables(rng, 5, 60, 2)
    village = 5 + sim.random_tables(rng, PLAYERS - 5, 60, 3)
    dealt = sim.random_tables(rng, PLAYERS, GAMES - 60, 5)
    tables = np.vstack([np.hstack([wolves, village]), dealt])
    sides = ["wolves"] * 2 + ["village"] * 3
    return sim.as_team_games(rng, tables, sim.true_ratings(rng, PLAYERS)[tables], sides, bonus=150)


def dated(rng, drift):
    by_day = sim.wandering(rng, sim.true_ratings(rng, PLAYERS), drift)
    return sim.dated_games(rng, by_day, GAMES)


def opening_day(rng):
    """Half of the games are played on one day, and then there is one a day."""
    days = np.datetime64("2025-01-01") + np.maximum(np.arange(GAMES) - GAMES // 2, 0)
    return [game | {"finished_at": str(day)} for game, day in zip(solo(rng), days, strict=True)]


def versioned(rng, games):
    """Half of the players label their builds from some time on, with a new one now and then."""
    first = rng.integers(GAMES // 3, GAMES, PLAYERS // 2)
    starts = {sim.name(player): int(start) for player, start in enumerate(first)}
    played = games(rng)
    for number, game in enumerate(played):
        for seat in game["seats"]:
            if number >= starts.get(seat["player"], GAMES):
                seat["version"] = f"v{(number - starts[seat['player']]) // 40}"
    return played


def two_clubs(rng):
    """They meet in the tenth game, and in every tenth from halfway on."""
    ratings = sim.true_ratings(rng, PLAYERS, spread=100) + np.repeat([0, 300], PLAYERS // 2)
    club = np.arange(GAMES) % 2
    tables = sim.random_tables(rng, PLAYERS // 2, GAMES, 2) + PLAYERS // 2 * club[:, None]
    between = [10, *range(GAMES // 2, GAMES, 10)]
    tables[between] = rng.integers([0, PLAYERS // 2], [PLAYERS // 2, PLAYERS], (len(between), 2))
    return sim.as_games(tables, place=sim.finish(rng, ratings[tables]))


KINDS = {
    "Two seats": (solo, {}),
    "Four seats": (partial(solo, seats=4), {}),
    "Two seats, `prior: auto`": (solo, {"prior": "auto"}),
    "Repeated seeds": (seeded, {}),
    "Doubles": (doubles, {}),
    "Hidden roles": (hidden_roles, {}),
    "Hidden roles, `adjust_for: [team]`": (hidden_roles, {"adjust_for": ["team"]}),
    "Dated, true drift 150": (partial(dated, drift=150), {}),
    "Dated, true drift 0, `drift: auto`": (partial(dated, drift=0), {"drift": "auto"}),
    "Dated, true drift 300, `drift: auto`": (partial(dated, drift=300), {"drift": "auto"}),
    "A long opening day, `drift: auto`": (opening_day, {"drift": "auto"}),
    "Versions": (partial(versioned, games=solo), {}),
    "Versions, `drift: auto`": (
        partial(versioned, games=partial(dated, drift=150)),
        {"drift": "auto"},
    ),
    "Two clubs": (two_clubs, {}),
}


def shift(before, after, game):
    """Between the boards without and with one more game."""
    present = {seat["player"] for seat in game["seats"]}
    absent = [name for name in before.standing_of if name not in present]
    old, new = ([board.standing_of[name] for name in absent] for board in (before, after))
    moves = np.array([b.rating - a.rating for a, b in zip(old, new, strict=True)])
    widths = np.array([(b.high - b.low) / (a.high - a.low) for a, b in zip(old, new, strict=True)])
    places = before.outcomes.place
    return Shift(
        float(np.abs(moves - np.median(moves)).max()),
        float(np.abs(widths - 1).max()),
        int((after.outcomes.place[: len(places)] != places).sum()),
    )


def shifts(games, first=0, **settings):
    """Each game's shift, and whether it came from a switch. It starts at the `first` game."""
    played = {seat["player"]: 0 for game in games for seat in game["seats"]}
    before = None
    for number, game in enumerate(games):
        for seat in game["seats"]:
            played[seat["player"]] += 1
        if min(played.values()) < SETTLED_AFTER or number < first:
            continue
        after = placings.rate([*games[:number], game], **settings)
        if before:
            found, is_switch = shift(before, after, game), False
            if found.is_large:
                muted = placings.rate([*games[:number], game | {"weight": 0.001}], **settings)
                is_switch = shift(before, muted, game).is_large
            yield found, is_switch
        before = after


def main():
    warnings.simplefilter("ignore")
    header(
        "Arena",
        "Games added",
        "Largest move",
        "Largest change of range",
        "Over 40 points or a quarter",
        "Of those, from a switch",
        "Earlier results changed",
    )
    for label, (simulate, settings) in KINDS.items():
        arenas = (simulate(np.random.default_rng(seed)) for seed in range(ARENAS))
        found, switches = zip(
            *(own for games in arenas for own in shifts(games, **settings)), strict=True
        )
        points, width, rewritten = np.array(found).T
        largest = f"{points.max():.0f}", f"{width.max():.0%}"
        large = sum(own.is_large for own in found)
        row(label, len(found), *largest, large, sum(switches), int(rewritten.sum()))
