"""Whether `compare`, match-ups and `equal_weight` mean what they say, in simulated arenas."""

import warnings

import numpy as np

import placings
from benchmarks import simulation as sim
from benchmarks.measuring import header, row

A, B = sim.name(0), sim.name(1)
PLAYERS = 8


def solo(rng, ratings, games, seats=2, tables=None):
    tables = sim.random_tables(rng, len(ratings), games, seats) if tables is None else tables
    return sim.as_games(tables, place=sim.finish(rng, ratings[tables]))


def doubles(rng, ratings, games, tables=None):
    tables = sim.random_tables(rng, len(ratings), games, 4) if tables is None else tables
    return sim.as_team_games(rng, tables, ratings[tables], ["a", "a", "b", "b"])


def on_prompts(rng, ratings, games, prompts):
    """Each prompt suits each player by about 250 points."""
    prompt = rng.integers(prompts, size=games)
    suits = rng.normal(0, 250, (prompts, len(ratings)))
    tables = sim.random_tables(rng, len(ratings), games, 2)
    places = sim.finish(rng, ratings[tables] + suits[prompt[:, None], tables])
    played = sim.as_games(tables, place=places)
    return [game | {"map": f"prompt {n}"} for game, n in zip(played, prompt, strict=True)]


def in_titles(rng, ratings, shares=(300, 40, 20), rare_only=()):
    """The players of `rare_only` do not play the first title."""
    games = []
    for title, count in enumerate(shares):
        tables = sim.random_tables(rng, len(ratings), count, 2)
        if title == 0:
            tables = tables[~np.isin(tables, rare_only).any(axis=1)]
        games += [game | {"map": f"title {title}"} for game in solo(rng, ratings, 0, tables=tables)]
    return games


EQUALS = {
    "40 two-seat games": (lambda rng, r: solo(rng, r, 40), {}),
    "400 two-seat games": (lambda rng, r: solo(rng, r, 400), {}),
    "200 four-seat games": (lambda rng, r: solo(rng, r, 200, 4), {}),
    "300 doubles games": (lambda rng, r: doubles(rng, r, 300), {}),
    "40 prompts, with `resample_by`": (
        lambda rng, r: on_prompts(rng, r, 400, 40),
        {"resample_by": "map"},
    ),
    "8 prompts, with `resample_by`": (
        lambda rng, r: on_prompts(rng, r, 400, 8),
        {"resample_by": "map"},
    ),
    "Titles of 300, 40 and 20 games, with `equal_weight`": (in_titles, {"equal_weight": "map"}),
    "The same, where the two play only the rare titles": (
        lambda rng, r: in_titles(rng, r, rare_only=(0, 1)),
        {"equal_weight": "map"},
    ),
}


def false_positives(kind, arenas, seed=1, **more):
    """Whether p is under 0.05 between two equal players, in each arena that links them."""
    rng, (play, settings), found = np.random.default_rng(seed), EQUALS[kind], []
    for _ in range(arenas):
        ratings = sim.true_ratings(rng, PLAYERS)
        ratings[1] = ratings[0]
        board = placings.rate(play(rng, ratings), **settings, **more)
        rows = [board.standing_of.get(name) for name in (A, B)]
        if all(rows) and rows[0].group == rows[1].group:
            found.append(board.compare(A, B).p < 0.05)
    return found


def settled(seats, arenas, seed=2, true_gap=None):
    """Whether `games_needed` more games settle an open gap: the true one, or else the one seen.

    With 0 seats the games are doubles.
    """
    rng, found = np.random.default_rng(seed), []

    def play(ratings, games, tables=None):
        if seats:
            return solo(rng, ratings, games, seats, tables)
        return doubles(rng, ratings, games, tables)

    while len(found) < arenas:
        ratings = sim.true_ratings(rng, PLAYERS)
        ratings[1] = ratings[0] - (true_gap or 80)
        games = play(ratings, 200)
        seen = placings.rate(games, bootstrap=0).compare(A, B)
        if not seen.games_needed or seen.games_needed > 20_000:
            continue
        if true_gap is None:
            ratings[1] = ratings[0] - seen.gap
        others = 2 + sim.random_tables(rng, PLAYERS - 2, seen.games_needed, 2)
        both = np.broadcast_to([0, 1], others.shape)
        tables = np.column_stack([both, others])[:, range(seats) if seats else [0, 2, 1, 3]]
        games += play(ratings, 0, tables)
        found.append(placings.rate(games, bootstrap=0).compare(A, B).p < 0.05)
    return found


def cyclic(rng, games, edge=0.9, players=5):
    """Each of the first three beats the next with the chance `edge`. Other games are even."""
    tables = sim.random_tables(rng, players, games, 2)
    first, second = tables.T
    in_cycle = (first < 3) & (second < 3)
    chance = np.where(in_cycle, np.where((second - first) % 3 == 1, edge, 1 - edge), 0.5)
    return sim.as_orders(np.where((rng.random(games) < chance)[:, None], tables, tables[:, ::-1]))


def in_a_cycle(games, edge, arenas, seed=3):
    """The chance that the first beats the second, and whether the cycle is named, in each arena."""
    rng = np.random.default_rng(seed)
    boards = (placings.rate(cyclic(rng, games, edge), bootstrap=0) for _ in range(arenas))
    return np.array([(b.compare(A, B).chance, bool(b.document.cycle)) for b in boards]).T


NO_CYCLE = {
    "3 equals, 150 games": lambda rng: solo(rng, np.zeros(3), 150),
    "10 equals, 2,000 games": lambda rng: solo(rng, np.zeros(10), 2000),
    "8 players, 500 four-seat games": lambda rng: solo(rng, sim.true_ratings(rng, 8, 50), 500, 4),
    "4 equals on 5 prompts, undeclared": lambda rng: on_prompts(rng, np.zeros(4), 600, 5),
    "5 players who drift, with no `drift`": lambda rng: sim.dated_games(
        rng, sim.wandering(rng, np.zeros(5), 200), 1000
    ),
}


def false_cycles(kind, arenas, seed=4):
    rng = np.random.default_rng(seed)
    boards = (placings.rate(NO_CYCLE[kind](rng), bootstrap=0) for _ in range(arenas))
    return [bool(board.document.cycle) for board in boards]


def main(arenas=1000):
    warnings.simplefilter("ignore")
    header("Two equal players among 8", "p under 0.05", "Arenas")
    for kind in EQUALS:
        found = false_positives(kind, arenas)
        row(kind, f"{np.mean(found):.1%}", f"{len(found):,}")
    print()
    header("Games", "Settled, if the gap is as it seemed", "If it is truly 80 points")
    for label, seats in (("Two seats", 2), ("Four seats", 4), ("Doubles", 0)):
        shares = (np.mean(settled(seats, arenas // 4, true_gap=gap)) for gap in (None, 80))
        row(label, *(f"{share:.0%}" for share in shares))
    print()
    header("Games a pair", "True chance", "Mean chance given", "Within ten points", "Cycle named")
    for games, edge in ((200, 0.9), (600, 0.9), (600, 0.7), (3000, 0.7)):
        chance, named = in_a_cycle(games, edge, arenas // 5)
        shares = edge, chance.mean(), np.mean(np.abs(chance - edge) <= 0.1), named.mean()
        row(str(games // 10), *(f"{share:.0%}" for share in shares))
    print()
    header("Arena with no cycle", "One is named")
    for kind in NO_CYCLE:
        row(kind, f"{np.mean(false_cycles(kind, arenas)):.1%}")
