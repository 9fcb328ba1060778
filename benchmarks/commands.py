"""Whole processes, each beside the least that Python needs for the same start or the same file."""

import csv
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.files import write_battles, write_games
from benchmarks.measuring import (
    PLACINGS,
    best_of,
    command,
    duration,
    header,
    isolated,
    real_data,
    row,
)

IMPORTS = "import numpy, scipy.sparse, scipy.linalg, jinja2"


def read_csv(path):
    with path.open(newline="") as file:
        return best_of(1, lambda: list(csv.reader(file)))[0], None


def compare(work, ours, yardstick, seconds):
    row(work, ours, yardstick, duration(seconds), f"{ours.seconds / seconds:.1f}×")


def main():
    header("Command", "Time", "Peak memory", "Yardstick", "Its time", "Ratio")
    bare = command(sys.executable, "-c", "pass", runs=20)
    compare("`placings --help`", command(PLACINGS, "--help", runs=20), "bare Python", bare.seconds)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_games(folder / "games.jsonl", 402, 25)
        built = command(
            PLACINGS,
            "build",
            "--url=https://example.org/",
            runs=7,
            folder=folder,
            before=lambda: shutil.rmtree(folder / "_site", ignore_errors=True),
        )
        imports = command(sys.executable, "-c", IMPORTS, runs=7)
        compare("`placings build`, 402 games", built, "importing the libraries", imports.seconds)

        if (data := real_data()) is None:
            row("Chatbot Arena: skipped, as PLACINGS_REAL_DATA is not set")
            return
        counts = data / "chatbot-arena" / "chatbotarena_20240814.json"
        battles = write_battles(folder / "battles.csv", counts)
        rated = command(PLACINGS, "rate", battles, runs=3, folder=folder)
        reading = min(isolated(read_csv, battles)[0] for _ in range(3))
        compare("`placings rate`, 1.67M battles", rated, "`list(csv.reader(f))`", reading.seconds)
