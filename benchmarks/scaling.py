"""Whole commands as CI runs them, with no cache and no earlier site, on arenas of every size.

Set PLACINGS_BASELINE to another release's `placings` command to time that in the same run.
"""

import os
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import simulation as sim
from benchmarks.files import write_games, write_lines
from benchmarks.measuring import PLACINGS, command, header, row


def plain(games, players):
    return partial(write_games, games=games, players=players)


def drifting_doubles(path, games=200_000, players=2000):
    rng = np.random.default_rng(1)
    by_day = sim.wandering(rng, sim.true_ratings(rng, players), 150)
    days = np.sort(rng.integers(365, size=games))
    tables = sim.random_tables(rng, players, games, 4)
    played = sim.as_team_games(rng, tables, by_day[days[:, None], tables], list("aabb"))
    dates = (np.datetime64("2025-01-01") + days).astype(str).tolist()
    write_lines(path, (g | {"finished_at": day} for g, day in zip(played, dates, strict=True)))
    path.with_name("placings.yml").write_text("drift: auto")


def large_ties(path):
    """After the first ten places come ties of 20, 30 and 40 seats."""
    rng = np.random.default_rng(1)
    tables = sim.random_tables(rng, 300, 300, 100)
    places = sim.finish(rng, sim.true_ratings(rng, 300)[tables])
    tied = np.select([places > 60, places > 30, places > 10], [61, 31, 11], places)
    write_lines(path, sim.as_games(tables, place=tied))


def clubs(path, games=200_000, players=40_000):
    """Clubs of 40 players. Three games in a hundred are between any two players."""
    rng = np.random.default_rng(1)
    tables = 40 * rng.integers(players // 40, size=(games, 1))
    tables = tables + sim.random_tables(rng, 40, games, 2)
    away = rng.random(games) < 0.03
    tables[away] = sim.random_tables(rng, players, away.sum(), 2)
    places = sim.finish(rng, sim.true_ratings(rng, players)[tables])
    write_lines(path, sim.as_games(tables, place=places))


# How to write the games, the command, and the number of runs.
ARENAS = {
    "402 games, 25 players": (plain(402, 25), "build", 7),
    "10,000 games, 1,000 players": (plain(10_000, 1000), "build", 2),
    "200,000 games, 300 players": (plain(200_000, 300), "build", 2),
    "1,000,000 games, 1,000 players": (plain(1_000_000, 1000), "build", 1),
    "250,000 games, 100,000 players": (plain(250_000, 100_000), "build", 1),
    "300 games of 100 seats, with large ties": (large_ties, "build", 1),
    "200,000 doubles games, with `drift: auto`": (drifting_doubles, "rate", 1),
    "200,000 games, 40,000 players in clubs": (clubs, "rate", 1),
}


def main(arenas=ARENAS):
    baseline = os.environ.get("PLACINGS_BASELINE")
    more = ["Baseline", "Its memory", "Ratio"] if baseline else []
    header("Arena", "Command", "Time", "Peak memory", *more)
    for label, (write, verb, runs) in arenas.items():
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write(folder / "games.jsonl")
            no_site = partial(shutil.rmtree, folder / "_site", ignore_errors=True)
            timed = partial(command, runs=runs, folder=folder, before=no_site)
            cells = [ours := timed(PLACINGS, verb)]
            if baseline:
                theirs = timed(baseline, verb)
                cells += [theirs, f"{theirs.seconds / ours.seconds:.1f}×"]
            row(label, f"`{verb}`", *cells)
