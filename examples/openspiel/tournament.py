"""Bots play the dice game Pig: `next` picks the tables, and `record` saves the games.

python examples/openspiel/tournament.py [FOLDER] [SEED]
"""

import random
import sys
from pathlib import Path

import pyspiel

import placings

GAME = pyspiel.load_game("pig", {"players": 3})
ROLL, HOLD = 0, 1
# One strategy, with each bot's chance of tossing a coin for a move instead.
BOTS = {f"noise-{percent}": percent / 100 for percent in (0, 25, 50, 75, 100)}
ROUNDS, TABLES = 30, 50


def move(state, noise, chance):
    """Roll until the turn is worth 20 points, or enough to win."""
    if ROLL not in state.legal_actions():
        return HOLD
    if chance.random() < noise:
        return chance.choice([ROLL, HOLD])
    return ROLL if int(str(state).partition("Turn total:")[2].split()[0]) < 20 else HOLD


def play(players, chance):
    state = GAME.new_initial_state()
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(chance.choice(state.legal_actions()))
        else:
            state.apply_action(move(state, BOTS[players[state.current_player()]], chance))
    results = enumerate(zip(players, state.returns(), strict=True), 1)
    return {"seats": [{"player": name, "seat": n, "won": gain > 0} for n, (name, gain) in results]}


def main(folder="pig-arena", seed=1):
    games, chance = Path(folder, "games.jsonl"), random.Random(int(seed))
    for _ in range(ROUNDS):
        board = placings.rate(games if games.exists() else [], bootstrap=0)
        for table in board.next(n=TABLES, seats=3, add=list(BOTS)):
            placings.record(games, play(table["players"], chance))
    built = placings.build(folder, games=games, title="Pig bots")
    for row in built.boards[0].players:
        print(f"{row.player:9} {row.rating:5.0f}  ({row.low:.0f} to {row.high:.0f})")
    print(placings.verify(built))


if __name__ == "__main__":
    main(*sys.argv[1:])
