"""The folder that a tank game's engine leaves behind, for `placings harvest`."""

from datetime import datetime, timedelta

import placings
from examples.simulate.battle import ROUNDS, TURNS, Battle
from examples.simulate.battlefield import QUARTERS, battlefield
from examples.simulate.commanders import COMMANDERS, PRICES, write_notes
from examples.simulate.files import timestamp, write_json, write_lines

MATCHES = 160
REPLAYS_KEPT = 20
FIRST_DAY = datetime(2026, 10, 1)
SCORING = {"weights": {"round_points": 1, "damage": 0.1, "kills": 25, "objectives": 5}}


def write(folder, rng):
    engine, matches, time = folder / "engine", [], FIRST_DAY
    for number in range(MATCHES):
        time += timedelta(minutes=rng.randint(300, 1150))
        match, events = play(number, time, rng)
        matches.append(match)
        if number >= MATCHES - REPLAYS_KEPT:
            write_lines(engine / "replays" / f"{match['id']}.jsonl", events)
    write_lines(engine / "matches.jsonl", matches)
    write_json(engine / "standings.json", standings(matches))
    write_notes(engine / "commanders", FIRST_DAY, rng)
    write_json(folder / "pricing.json", PRICES)


def play(number, time, rng):
    present = [name for name, commander in COMMANDERS.items() if commander.joins <= number]
    players = rng.sample(present, rng.choice([2, 3, 4, 4, 4]))
    field = battlefield(rng.choice(list(QUARTERS)))
    battle = Battle(field, players, [COMMANDERS[name].skill for name in players], rng)
    match = {
        "id": f"match-{number + 1}",
        "finished_at": timestamp(time),
        "turns": ROUNDS * TURNS,
        "map": field.name,
        "seats": [
            {
                "player": name,
                "round_wins": battle.round_wins[seat],
                "stats": battle.stats[seat],
                "model": COMMANDERS[name].model,
                "usage": usage(COMMANDERS[name], len(players), rng),
            }
            for seat, name in enumerate(players)
        ],
    }
    ground = {"width": field.width, "height": field.height, "terrain": field.terrain}
    start = {
        "type": "match_start",
        "match_id": match["id"],
        "map": {"name": field.name, **ground},
        "seats": players,
        "objectives": field.objectives,
    }
    return match, [start, *battle.events, {"type": "match_end"}]


def usage(commander, seats, rng):
    """Totals in OpenRouter's shape. Stronger commanders think for longer."""
    prompt = round(ROUNDS * TURNS * (2200 + 450 * seats) * rng.uniform(0.85, 1.15))
    completion = round(ROUNDS * TURNS * (150 + 700 * commander.skill) * rng.uniform(0.7, 1.3))
    counts = {"prompt_tokens": prompt, "completion_tokens": completion}
    if "cache_read" in PRICES.get(commander.model, {}):
        counts["prompt_tokens_details"] = {"cached_tokens": round(prompt * rng.uniform(0.3, 0.5))}
    return counts


def standings(matches):
    board = placings.rate(matches, scoring=SCORING, rating="elo", bootstrap=0)
    return {standing.player: {"elo": standing.elo} for standing in board.players}
