"""Bots play the dice game Pig, at tables that `next` picks: python tournament.py [FOLDER] [SEED]"""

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
    state, steps = GAME.new_initial_state(), []
    while not state.is_terminal():
        if state.is_chance_node():
            die = chance.choice(state.legal_actions())
            state.apply_action(die)
            steps[-1]["did"] = f"rolls a {die + 1}"
        else:
            seat = state.current_player()
            state.apply_action(move(state, BOTS[players[seat]], chance))
            steps.append({"by": seat, "did": "holds"})
        steps[-1]["scores"] = str(state).removeprefix("Scores:").partition(",")[0].split()
    results = enumerate(zip(players, state.returns(), strict=True), 1)
    seats = [{"player": name, "seat": n, "won": gain > 0} for n, (name, gain) in results]
    return {"seats": seats, "transcript": steps}


def main(folder="pig-arena", seed=1):
    games, chance = Path(folder, "games.jsonl"), random.Random(int(seed))
    for rounds_left in reversed(range(ROUNDS)):
        board = placings.rate(games if games.exists() else [], bootstrap=0)
        for table in board.next(n=TABLES, seats=3, add=list(BOTS)):
            game = play(table["players"], chance)
            # The last round is enough to watch.
            placings.record(games, {"seats": game["seats"]} if rounds_left else game)
    built = placings.build(folder, games=games, title="Pig bots", transcripts="all")
    for row in built.boards[0].players:
        print(f"{row.player:9} {row.rating:5.0f}  ({row.low:.0f} to {row.high:.0f})")
    print(placings.verify(built))


if __name__ == "__main__":
    main(*sys.argv[1:])
