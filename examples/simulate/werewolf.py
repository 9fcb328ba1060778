"""Werewolf among LLM agents: two wolves against a village of five or six."""

from datetime import datetime, timedelta
from statistics import fmean
from typing import NamedTuple

from examples.simulate import transcripts
from examples.simulate.files import timestamp, write_lines

GAMES = 720
FIRST_DAY = datetime(2026, 10, 5)


class Agent(NamedTuple):
    wolves: int  # its true rating on each side, which the board should recover
    village: int
    price: float  # USD for a thousand words
    quits: float = 0  # the chance that it stops answering
    joins: int = 0  # its first possible game


AGENTS = {
    "Sphinx": Agent(1950, 1950, 0.90),
    "Vixen": Agent(2100, 1400, 0.45),
    "Marlow": Agent(1750, 1750, 0.60),
    "Wren": Agent(1700, 1700, 0.15, joins=480),
    "Candor": Agent(1250, 1950, 0.50),
    "Mimic": Agent(1800, 1250, 0.12),
    "Tallow": Agent(1550, 1550, 0.20),
    "Ember": Agent(1450, 1450, 0.30),
    "Deacon": Agent(1050, 1600, 0.10),
    "Drowse": Agent(1300, 1300, 0.06, quits=0.08),
    "Burr": Agent(1200, 1200, 0.04),
    "Parrot": Agent(1000, 1000, 0.02),
}
WOLVES_EDGE = {5: 110, 6: 50}  # in points, by the size of the village
FAULTS = ["the moderator crashed", "a role was shown to the table"]


def write(folder, rng):
    games, time = [], FIRST_DAY
    for number in range(GAMES):
        time += timedelta(minutes=rng.randint(40, 280))
        games.append({"id": f"w-{number + 1}", "finished_at": timestamp(time), **play(number, rng)})
    transcripts.add_to_latest(games, transcripts.werewolf)
    write_lines(folder / "games.jsonl", games)


def play(number, rng):
    roles = ["wolf", "wolf", "seer", "villager", "villager", "villager", "villager"]
    roles += ["doctor"] * (rng.random() < 0.3)
    present = [name for name, agent in AGENTS.items() if agent.joins <= number]
    seats = [
        {"player": player, "team": "wolves" if role == "wolf" else "village", "role": role}
        for player, role in zip(rng.sample(present, len(roles)), roles, strict=True)
    ]
    rng.shuffle(seats)
    if rng.random() < 0.01:
        return {"void": rng.choice(FAULTS), "seats": seats}

    winner = "wolves" if rng.random() < chance_of_wolves(seats) else "village"
    # The ratings have decided the game, so the days are played until they end that way.
    while (story := play_days(seats, rng)).winner != winner:
        pass
    for seat in seats:
        record(seat, story, rng)
    return {"turns": story.days, "seats": seats}


def chance_of_wolves(seats):
    """A side is as strong as the mean of its seats."""
    wolves = [AGENTS[seat["player"]].wolves for seat in seats if seat["team"] == "wolves"]
    village = [AGENTS[seat["player"]].village for seat in seats if seat["team"] == "village"]
    lead = fmean(wolves) - fmean(village) + WOLVES_EDGE[len(village)]
    return 1 / (1 + 10 ** (-lead / 400))


class Story(NamedTuple):
    winner: str
    days: int
    fell: dict[str, int]  # the day on which each player was voted out or killed


def play_days(seats, rng):
    """By day the table votes one out. By night the wolves kill, unless the doctor guesses whom."""
    alive, fell = {seat["player"]: seat["role"] for seat in seats}, {}
    day = 0
    while True:
        day += 1
        for is_night in (False, True):
            prey = [name for name, role in alive.items() if not (is_night and role == "wolf")]
            victim = rng.choice(prey)
            if not (is_night and "doctor" in alive.values() and victim == rng.choice(list(alive))):
                fell[victim] = day
                del alive[victim]
            wolves = list(alive.values()).count("wolf")
            if not 0 < 2 * wolves < len(alive):
                return Story("wolves" if wolves else "village", day, fell)


def record(seat, story, rng):
    agent, days = AGENTS[seat["player"]], story.fell.get(seat["player"], story.days)
    if seat["team"] == story.winner:
        seat["won"] = True
    if seat["player"] in story.fell:
        seat["eliminated_turn"] = days
    if days > 1 and rng.random() < agent.quits:
        days = seat["dropped_turn"] = rng.randrange(1, days)
    words = round(days * rng.uniform(90, 260))
    seat["stats"] = {"words": words, "accused": rng.randint(0, 2 * days)}
    seat["cost"] = round(agent.price * words / 1000, 3)
