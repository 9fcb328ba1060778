"""`placings build` on four-seat games, as the games or the players grow tenfold."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.files import write_games
from benchmarks.measuring import PLACINGS, command, header, row

SERIES = [  # of (games, players); in the last two, each player has ten games
    [(10_000, 1000), (100_000, 1000), (1_000_000, 1000)],
    [(1000, 400), (10_000, 4000)],
    [(25_000, 10_000), (250_000, 100_000)],
]


def main(series=SERIES):
    header("Games", "Players", "Time", "Peak memory", "Site", "Cards", "Time step", "Memory step")
    for sizes in series:
        smaller = None
        for games, players in sizes:
            built, size, cards = build(games, players)
            steps = ["", ""]
            if smaller:
                steps = [f"{a / b:.1f}×" for a, b in zip(built, smaller, strict=True)]
            row(f"{games:,}", f"{players:,}", built, f"{size / 1e6:,.0f} MB", f"{cards:,}", *steps)
            smaller = built


def build(games, players):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_games(folder / "games.jsonl", games, players)
        built = command(PLACINGS, "build", "--url=https://example.org/", folder=folder)
        files = (path for path in (folder / "_site").rglob("*") if path.is_file())
        cards = len(list((folder / "_site" / "players").iterdir()))
        return built, sum(path.stat().st_size for path in files), cards
