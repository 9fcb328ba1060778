"""An open arena for Civilization-style agents: three or four seats, and a scripted baseline."""

import math
from datetime import datetime, timedelta
from typing import NamedTuple

from examples.simulate import transcripts
from examples.simulate.files import timestamp, weighted_sample, write_lines

GAMES = 420
FIRST_DAY = datetime(2026, 9, 18)


class Agent(NamedTuple):
    rating: int  # the truth, which the board should recover
    activity: float
    joins: int = 0  # its first possible game
    quits: float = 0.01  # the chance that it stops answering


AGENTS = {
    "baseline": Agent(1500, 3.0, quits=0),
    "Atlas": Agent(1840, 1.2),
    "Quill": Agent(1805, 1.1),
    "Granary First": Agent(1720, 1.0),
    "Meridian": Agent(1700, 0.9, joins=110),
    "Ziggurat": Agent(1660, 1.0),
    "tidewater-v2": Agent(1640, 0.8, joins=60),
    "Céleste": Agent(1600, 0.7),
    "Longbow": Agent(1570, 1.0, quits=0.06),
    "Obelisk": Agent(1545, 0.6),
    "wonder-rush": Agent(1490, 0.9),
    "Harrow": Agent(1460, 0.8, quits=0.15),
    "Paper Tiger": Agent(1410, 0.7),
    "settler-spam": Agent(1370, 0.8),
    "Lotus Eater": Agent(1290, 0.5, quits=0.08),
    "coin-flip": Agent(1130, 0.5, quits=0),
    "Vanguard": Agent(1780, 0.8, joins=350),
    "Saffron": Agent(1620, 1.0, joins=408),
    "night-owl": Agent(1450, 0.8, joins=412),
}
FACTIONS = {"Rome": 30, "Egypt": 10, "Persia": 45, "Greece": 0, "China": -10, "Aztecs": -35}
SEAT_EDGE = [25, 5, -10, -20]
MAPS = ["pangaea", "pangaea", "continents", "continents", "archipelago"]
FAULTS = ["the engine crashed", "turns were not delivered", "the save file was corrupt"]


def write(folder, rng):
    games, time = [], FIRST_DAY
    for number in range(GAMES):
        time += timedelta(minutes=rng.randint(60, 600))
        games.append({"id": f"g-{number + 1}", "finished_at": timestamp(time), **play(number, rng)})
    transcripts.add_to_latest(games, transcripts.civ)
    write_lines(folder / "games.jsonl", games)


def play(number, rng):
    present = {name: agent.activity for name, agent in AGENTS.items() if agent.joins <= number}
    players = weighted_sample(rng, present, rng.choice([3, 4, 4]))
    rng.shuffle(players)
    factions = rng.sample(list(FACTIONS), len(players))
    seats = [
        {"player": player, "seat": str(index + 1), "faction": faction}
        for index, (player, faction) in enumerate(zip(players, factions, strict=True))
    ]
    blitz = number % 35 == 34
    cap = 40 if blitz else 300
    game = {
        "turns": cap,
        "turn_cap": cap,
        "victory": "score",
        "map": rng.choice(MAPS),
        "seed": str(rng.randrange(10_000)),
        "tags": {"mode": "blitz" if blitz else "standard"},
        "seats": seats,
    }
    if rng.random() < 0.02:
        del game["victory"]
        return {**game, "turns": rng.randrange(1, cap // 2), "void": rng.choice(FAULTS)}

    order = sorted(seats, key=lambda seat: -performance(seat, rng))
    if blitz:
        record_histories(order, cap, rng)
    else:
        record_scores(game, order, rng)
        record_forfeit(game, rng)
    return game


def performance(seat, rng):
    """Strength plus Gumbel noise, which makes the order a Plackett-Luce draw."""
    edge = FACTIONS[seat["faction"]] + SEAT_EDGE[int(seat["seat"]) - 1]
    strength = (AGENTS[seat["player"]].rating + edge) * math.log(10) / 400
    return strength - math.log(-math.log(rng.random()))


def record_scores(game, order, rng):
    fallen = rng.choices([0, 1, 2, len(order) - 1], [55, 28, 7, 10])[0]
    survivors = order[: len(order) - fallen]
    if len(survivors) == 1 or rng.random() < 0.2:
        victory = "conquest" if len(survivors) == 1 else rng.choice(["space race", "culture"])
        game.update(turns=rng.randint(190, 290), victory=victory)
        order[0]["won"] = True
    score = rng.uniform(700, 1200)
    for seat in survivors:
        seat["score"] = round(score, 1)
        seat["stats"] = {
            "cities": round(score / 55 + rng.uniform(0, 3)),
            "techs": round(25 + score / 25 + rng.uniform(0, 8)),
        }
        score *= rng.uniform(0.6, 0.97)
    turns = sorted(rng.sample(range(60, game["turns"]), fallen), reverse=True)
    if game["victory"] == "conquest":
        turns[0] = game["turns"]
    for seat, turn in zip(order[len(survivors) :], turns, strict=True):
        seat["eliminated_turn"] = turn


def record_forfeit(game, rng):
    for seat in game["seats"]:
        if not seat.get("won") and rng.random() < AGENTS[seat["player"]].quits:
            seat["dropped_turn"] = rng.randrange(10, seat.get("eliminated_turn", game["turns"]))
            return


def record_histories(order, turns, rng):
    """Blitz games carry no score: `scoring: civ3` works it out from each turn's empire."""
    growth = rng.uniform(2.2, 2.8)
    for seat in order:
        seat["history"] = [
            {
                "land": round(9 + growth * turn),
                "happy": round(growth * turn / 9),
                "content": round(1 + growth * turn / 7),
                "specialists": round(growth * turn / 40),
            }
            for turn in range(turns)
        ]
        growth *= rng.uniform(0.7, 0.93)
