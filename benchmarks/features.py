"""Every other command as a whole process, on a small arena and a large one."""

import re
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

from benchmarks.files import write_games
from benchmarks.measuring import PLACINGS, command, duration, header, row

ARENAS = ((400, 25), (50_000, 300))


def serve_rebuild(folder):
    """Seconds from adding a game until the preview serves a front page that has it."""
    serving = [PLACINGS, "serve", "--port=0"]
    with subprocess.Popen(serving, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stderr)
            url, opener = next(filter(None, found))[0], build_opener(ProxyHandler({}))

            def next_build(last):
                for _ in range(20_000):
                    with opener.open(f"{url}/__placings__/build.txt") as answer:
                        if (build := answer.read()) != last:
                            return build
                    time.sleep(0.02)
                raise SystemExit("the preview was not rebuilt")

            first, start = next_build(None), time.perf_counter()
            with (folder / "games.jsonl").open("a") as games:
                games.write('{"seats": [{"player": "p00001", "won": true}, {"player": "new"}]}\n')
            next_build(first)
            opener.open(url).close()
            return time.perf_counter() - start
        finally:
            server.terminate()


def timings(folder, games, players):
    (folder / "engine").mkdir()
    write_games(folder / "engine" / "matches.jsonl", games, players)
    steps = {
        "`harvest`, all new": ["harvest", "engine"],
        "`check`": ["check"],
        "`rate`": ["rate"],
        "`compare`": ["compare", "p00001", "p00002"],
        "`next`": ["next"],
        "`build`": ["build"],
        "`build` over the last site": ["build"],
        "`verify`": ["verify", "_site"],
        "`add`": ["add", "p00001", "p00002"],
    }
    for label, words in steps.items():
        yield label, command(PLACINGS, *words, folder=folder)
    yield "`serve`, from a new game to the board", f"{duration(serve_rebuild(folder))} | "


def main():
    cells = {}
    for arena in ARENAS:
        with TemporaryDirectory() as scratch:
            for label, measured in timings(Path(scratch), *arena):
                cells.setdefault(label, []).append(measured)
    sizes = (f"{games:,} games, {players} players | Peak memory" for games, players in ARENAS)
    header("Command", *" | ".join(sizes).split(" | "))
    for label, measured in cells.items():
        row(label, *measured)
