"""`placings build` on 1,000 players, as the four-seat games grow tenfold."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.files import write_games
from benchmarks.measuring import PLACINGS, command, header, row


def main():
    header("Games", "Time", "Peak memory", "Site", "Time step", "Memory step")
    smaller = None
    for games in (10_000, 100_000, 1_000_000):
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write_games(folder / "games.jsonl", games, 1000)
            built = command(PLACINGS, "build", "--url=https://example.org/", folder=folder)
            size = sum(
                path.stat().st_size for path in (folder / "_site").rglob("*") if path.is_file()
            )
        steps = (
            [f"{a / b:.1f}×" for a, b in zip(built, smaller, strict=True)] if smaller else ["", ""]
        )
        row(f"{games:,}", built, f"{size / 1e6:,.0f} MB", *steps)
        smaller = built
