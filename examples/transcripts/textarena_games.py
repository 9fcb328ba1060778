"""Records TextArena games with their transcripts: python textarena_games.py [FOLDER]"""

import random
import re
import sys
from itertools import permutations

import textarena

import placings


def stand_in(observation):  # in place of a model, such as textarena.agents.OpenRouterAgent(NAME)
    free = re.findall(r"\[\d\]", observation.rpartition("Available Moves")[2])
    return random.choice([*free, "[4]"])


def play(names, agents):
    game, steps, done = textarena.make("TicTacToe-v0"), [], False
    game.reset(num_players=len(names))
    while not done:
        seat, observation = game.get_observation()
        move, logged = agents[names[seat]](observation), len(game.state.logs)
        done, _ = game.step(move)
        errors = [text for _, text in game.state.logs[logged:] if "invalid move" in text]
        step = {"by": seat, "saw": observation, "did": move, "board": game.get_board_str()}
        steps.append(step | {"error": errors[0] if errors else None})
    rewards, _ = game.close()
    seats = [{"player": name, "score": rewards[seat]} for seat, name in enumerate(names)]
    return {"seats": seats, "transcript": steps}


folder = sys.argv[1] if len(sys.argv) > 1 else "textarena-arena"
agents = {"ash": stand_in, "elm": stand_in, "oak": stand_in}
for names in 4 * list(permutations(agents, 2)):
    placings.record(f"{folder}/games.jsonl", play(names, agents))
placings.build(folder, transcripts="all", columns=["games", "stats.error_rate"], simulated=True)
