"""Transcripts that fit the results of finished games. They are invented after the fact."""

import random
from math import dist

CAPITALS = [(3, 2), (16, 7), (16, 2), (3, 7)]
PLANS = {
    "founds a city": "There is open land to the {way}. **Settle it** before a rival does.",
    "builds a library": "We trail in science, so the next {turns} turns go to research.",
    "raises an army": "The border to the {way} is thin:\n\n- two spearmen now\n- walls later",
    "builds a temple": "The cities are restless, and a happy citizen counts double.",
}
ACCUSATIONS = [
    "{name} has been very quiet. Why?",
    "{name} changed sides the moment that the vote turned.",
    "I have nothing firm, but {name} agrees with everyone.",
    "Yesterday’s argument came from {name}, and it cost us.",
]


def civ(game):
    rng, seats, last = random.Random(game["id"]), game["seats"], game["turns"]
    best = max(seat.get("score", 0) for seat in seats)
    steps = []
    for turn in [*range(30, last, 30), last]:
        scores = [round(empire(seat, turn, last, best)) for seat in seats]
        for index, score in enumerate(scores):
            if score:
                move, plan = rng.choice(list(PLANS.items()))
                plan = plan.format(way=rng.choice(["north", "south", "east"]), turns=30)
                steps.append({"turn": turn, "by": index, "did": move, "thought": plan})
        steps[-1] |= {"scores": scores, "board": territory(scores, best)}
    return steps


def empire(seat, turn, last, best):
    """The seat's score on that turn. One that is eliminated rises and then falls."""
    if "eliminated_turn" in seat:
        share = min(turn / seat["eliminated_turn"], 1)
        return best * share * (1 - share)
    return seat["score"] * (turn / last) ** 1.2


def territory(scores, best):
    """A map on which each tile has the letter of the empire that reaches it most strongly."""

    def tile(x, y):
        reach = [
            8 * (score / best) ** 0.5 - dist((x, y), at)
            for score, at in zip(scores, CAPITALS, strict=False)
        ]
        return "ABCD"[reach.index(max(reach))] if max(reach) > 0 else "."

    return "\n".join(" ".join(tile(x, y) for x in range(20)) for y in range(10))


def werewolf(game):
    rng, steps = random.Random(game["id"]), []
    alive = {seat["player"]: seat for seat in game["seats"]}
    for day in range(1, game["turns"] + 1):
        fallen = [name for name, seat in alive.items() if seat.get("eliminated_turn") == day]
        # A wolf can only fall by day.
        voted_out, *killed = sorted(fallen, key=lambda name: alive[name]["role"] != "wolf")
        for name, seat in alive.items():
            others = [other for other in alive if other != name]
            suspect = voted_out if name != voted_out and rng.random() < 0.7 else rng.choice(others)
            step = {"turn": f"Day {day}", "by": name}
            step["said"] = rng.choice(ACCUSATIONS).format(name=suspect)
            if seat["role"] == "wolf":
                step["thought"] = f"Any name will do, so long as it is *not mine*. Push {suspect}."
            steps.append(step)
        steps.append(
            {"said": f"The table votes out {voted_out}, the {alive.pop(voted_out)['role']}."}
        )
        for victim in killed:
            wolves = [name for name, seat in alive.items() if seat["role"] == "wolf"]
            plot = f"{victim} is getting close. Tonight."
            steps.append({"turn": f"Night {day}", "by": wolves[0], "to": wolves, "said": plot})
            steps.append({"said": f"{victim}, the {alive.pop(victim)['role']}, does not wake."})
    return steps


def add_to_latest(games, tell):
    """Give a transcript to each of the last three games that were played out to the end."""
    ordinary = [
        game
        for game in games
        if "void" not in game
        and not any("dropped_turn" in seat or "history" in seat for seat in game["seats"])
    ]
    for game in ordinary[-3:]:
        game["transcript"] = tell(game)
