"""Simulated arenas written to disk, for the benchmarks of whole commands."""

import json
from pathlib import Path

import numpy as np

from benchmarks import simulation as sim


def write_games(path: Path, games, players, seats=4):
    """Dated games with ids and scores, as JSON Lines."""
    rng = np.random.default_rng(games)
    tables = sim.random_tables(rng, players, games, seats)
    scores = 100 - 10 * sim.finish(rng, sim.true_ratings(rng, players)[tables])
    times = (np.datetime64("2026-01-01T00:00:00") + 30 * np.arange(games)).astype(str)
    with path.open("w") as file:
        for n, (names, own) in enumerate(zip(sim.as_orders(tables), scores.tolist(), strict=True)):
            table = [
                {"player": name, "score": score} for name, score in zip(names, own, strict=True)
            ]
            game = {"id": f"g{n}", "finished_at": f"{times[n]}Z", "seats": table}
            file.write(json.dumps(game) + "\n")
    return path


def write_lines(path: Path, games):
    path.write_text("".join(json.dumps(game) + "\n" for game in games))


def write_battles(path: Path, counts: Path):
    """Chatbot Arena's published counts as a shuffled row for each battle."""
    data = json.loads(counts.read_text())
    labels = ["model_a", "model_b", "tie", "tie (bothbad)"]
    lines = [f"{data['models'][a]},{data['models'][b]},{w}\n" for a, b in data["X"] for w in labels]
    battles = np.repeat(np.array(lines, object), np.ravel(data["Y"]))
    path.write_text(
        "model_a,model_b,winner\n" + "".join(np.random.default_rng(0).permutation(battles))
    )
    return path
