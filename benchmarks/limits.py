"""Each stated limit, met and just passed, through the command line and under a memory cap.

`python -m benchmarks.limits NAME...` runs only some. The games are simulated. Linux only.
"""

import gzip
import json
import os
import resource
import subprocess
import sys
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from math import isqrt
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import NamedTuple

from benchmarks.measuring import PLACINGS, duration, header, row
from placings.harvest.profiles import LARGEST_FILE
from placings.replays import events
from placings.replays.types import LONGEST_SIDE
from placings.support import limits

CAP = 16 * 1024**3  # bytes of address space
PATIENCE = 900  # seconds of CPU time
SERVED = "SERVED"  # in a command, stands for the address of its folder
_GAME = '{"seats":[{"player":"a","place":1},{"player":"b","place":2}],"log":%s}\n'


class Case(NamedTuple):
    limit: int
    write: Callable[[Path, int], list[str]]  # an arena of that size, and the command's words
    step: int = 1  # to the first size that must be refused


def orders(players, games, seats):
    """Random games, the winner first, in which everyone plays if there are seats enough."""
    import numpy as np

    from benchmarks import simulation as sim

    rng = np.random.default_rng(games)
    tables = sim.random_tables(rng, players, games, seats)
    filled = min(games, -(-players // seats))
    tables[:filled] = np.arange(filled * seats).reshape(-1, seats) % players
    return sim.as_orders(sim.play(rng, sim.true_ratings(rng, players), tables))


def rated(folder, games, settings=""):
    with (folder / "games.jsonl").open("w") as file:
        file.writelines(json.dumps(game) + "\n" for game in games)
    (folder / "placings.yml").write_text(settings)
    return ["rate"]


def rated_text(folder, name, text):
    (folder / name).write_text(text)
    return ["rate", name]


def duels(games, **fields):
    """Among 50 players. Each keyword gives a seat's field from the seat's number."""

    def seat(number, name):
        own = {field: value(number) for field, value in fields.items()}
        return {"player": name, "place": 1 + number % 2, **own}

    pairs = enumerate(orders(50, games, 2))
    return [{"seats": [seat(2 * n, a), seat(2 * n + 1, b)]} for n, (a, b) in pairs]


def text(folder, size):
    return rated(folder, [["a" * size, "b"], ["b", "c"]])


def weight(folder, size):
    first, *rest = duels(500)
    return rated(folder, [first | {"weight": size}, *rest])


def nesting(folder, size):
    return rated_text(folder, "games.jsonl", _GAME % ("[" * (size - 1) + "]" * (size - 1)))


def drift(folder, size):
    games = [
        game | {"finished_at": f"2026-{1 + n // 40:02}-{1 + n % 40 // 2:02}"}
        for n, game in enumerate(duels(480))
    ]
    return rated(folder, games, f"drift: {size}")


def bootstrap(folder, size):
    return rated(folder, orders(100, 2000, 4), f"bootstrap: {size}")


def tables(folder, size):
    rated(folder, orders(400, 1000, 4))
    return ["next", "-n", str(size)]


def seats_per_game(folder, size):
    return rated(folder, orders(1000, 20, size))


def ratings_by_values(folder, size):
    return rated(folder, duels(10_000, role=lambda n: f"r{n % size}"), "ratings_by: [role]")


def effect_values(folder, size):
    games = duels(20_000, faction=lambda n: f"f{(n + n // size * (n % 2) * 2) % size}")
    return rated(folder, games, "adjust_for: [faction]")


def versions(folder, size):
    """Each of 50 players is rebuilt every ten games."""
    games = duels(5 * size)
    played = {}
    for seat in (seat for game in games for seat in game["seats"]):
        played[seat["player"]] = count = played.get(seat["player"], -1) + 1
        most = size // 50 + (seat["player"] == "p00000") * (size % 50)
        seat["version"] = f"v{min(count // 8, most - 1)}"
    return rated(folder, games)


def _line_of(length):
    return _GAME % f'"{"x" * (length - len(_GAME) + 1)}"'


def line(folder, size):
    return rated_text(folder, "games.jsonl", _line_of(100) + _line_of(size) + _line_of(101))


def cell(folder, size):
    return rated_text(folder, "games.csv", f"winner,loser,log\na,b,x\nb,a,{'x' * size}\n")


def _padded(size, noise=0):
    """Lines of about a megabyte that come to `size` bytes, each with `noise` random bytes."""
    import numpy as np

    rng, count = np.random.default_rng(0), size // 2**20
    for n in range(count):
        length = size // count + (n < size % count)
        filler = f"{n:05}{rng.bytes(noise).hex()}"
        yield _line_of(length - 1).replace("x" * len(filler), filler, 1).encode()


def small_gzip(folder, size):
    (folder / "games.jsonl.gz").write_bytes(gzip.compress(b"".join(_padded(size))))
    return ["rate", "games.jsonl.gz"]


def swelling(folder, times):
    """Twice the size up to which any swelling is allowed, packed to within 1% of that ratio."""
    noise, size = 2**20 // times, 2 * limits.SMALL
    for _ in range(5):
        packed = gzip.compress(b"".join(_padded(size, noise)), 6)
        if 0.99 * times < size / len(packed) <= times:
            (folder / "games.jsonl.gz").write_bytes(packed)
            return ["rate", "games.jsonl.gz"]
        noise += round((size / (0.995 * times) - len(packed)) / (size // 2**20) / 1.15)
    raise SystemExit(f"could not pack a file {times} times")


def file_bytes(folder, size):
    with (folder / "games.jsonl").open("wb") as file:
        file.writelines(_padded(size))
    return ["rate"]


def sheet_cells(folder, size):
    """A thousand columns, of which the last has a note and most are empty."""
    from openpyxl import Workbook

    book, rows = Workbook(), -(-size // 1000)
    for cells in [["winner", "loser"], *orders(50, rows - 1, 2)]:
        book.active.append(cells)
    book.active.cell(1, 1000, "note")
    book.save(folder / "games.xlsx")
    with zipfile.ZipFile(folder / "games.xlsx") as archive:
        assert f"ALL{rows}".encode() in archive.read("xl/worksheets/sheet1.xml")[:4096]
    return ["rate", "games.xlsx"]


def site_bytes(folder, size):
    """A small arena, with a static file that brings its site to that size."""
    rated(folder, orders(10, 50, 4))
    (padding := folder / "templates" / "static" / "film.bin").parent.mkdir(parents=True)
    padding.touch()
    subprocess.run([PLACINGS, "build", "-o", "trial"], cwd=folder, capture_output=True, check=True)
    files = (path for path in (folder / "trial").rglob("[!.]*") if path.is_file())
    os.truncate(padding, size - sum(path.stat().st_size for path in files))
    return ["build"]


def download(folder, size):
    file_bytes(folder, size)
    return ["rate", f"{SERVED}/games.jsonl"]


def _replayed(folder, start=None, turn=None):
    """An engine's folder with one match, and a replay with those fields."""
    seats = ["a", "b"]
    happened = [
        {"type": "match_start", "match_id": "m", "seats": seats, **(start or {})},
        {"type": "turn", "turn": 0, **(turn or {})},
        {"type": "match_end"},
    ]
    (folder / "engine/replays").mkdir(parents=True)
    match = {"id": "m", "seats": [{"player": name, "place": n} for n, name in enumerate(seats, 1)]}
    (folder / "engine/matches.jsonl").write_text(json.dumps(match) + "\n")
    (folder / "engine/replays/m.jsonl").write_text("".join(f"{json.dumps(e)}\n" for e in happened))
    return ["harvest", "engine"]


def replay_line(folder, size):
    bare = len(json.dumps({"type": "turn", "turn": 0, "log": ""}))
    return _replayed(folder, turn={"log": "x" * (size - bare)})


def units(folder, size):
    placed = [{"id": n, "seat": n % 2, "x": n % 100, "y": n // 100} for n in range(size)]
    return _replayed(folder, turn={"units": placed})


def objectives(folder, size):
    return _replayed(folder, {"objectives": [{"id": n, "x": n, "y": 0} for n in range(size)]})


def map_side(folder, size):
    return _replayed(
        folder, {"map": {"width": size, "height": size, "terrain": ["#" * size] * size}}
    )


def commander_file(folder, size):
    (folder / "engine/commanders/a").mkdir(parents=True)
    (folder / "engine/commanders/a/soul.md").write_text("x" * size)
    (folder / "placings.yml").write_text("harvest: {publish: all}")
    return _replayed(folder)


def players(folder, size):
    return rated(folder, orders(size, size * 10 // 4, 4))


def games(folder, size):
    lines = map(",".join, orders(1000, size, 2))
    return rated_text(folder, "games.csv", "winner,loser\n" + "\n".join(lines) + "\n")


def seat_pairs(folder, size):
    """In games as large as are allowed."""
    count, rest = divmod(size, limits.SEATS_PER_GAME * (limits.SEATS_PER_GAME - 1) // 2)
    played = orders(2000, count, limits.SEATS_PER_GAME)
    while rest:
        seats = (1 + isqrt(1 + 8 * rest)) // 2
        played.append(played[0][:seats])
        rest -= seats * (seats - 1) // 2
    return rated(folder, played)


def seats(folder, size):
    played = orders(1000, size // 4, 4)
    played[-1] += [f"extra{n}" for n in range(size % 4)]
    return rated(folder, played)


CASES = {  # the cheapest first
    case.write.__name__: case
    for case in [
        Case(limits.TEXT, text),
        Case(limits.WEIGHT, weight),
        Case(limits.NESTING, nesting, 10 * limits.NESTING),
        Case(limits.DRIFT, drift),
        Case(events.MOST_UNITS, units),
        Case(events.MOST_OBJECTIVES, objectives),
        Case(LONGEST_SIDE, map_side),
        Case(LARGEST_FILE, commander_file),
        Case(events.LONGEST_LINE, replay_line),
        Case(limits.LINE, line),
        Case(limits.LINE, cell),
        Case(limits.SMALL, small_gzip),
        Case(limits.SWELLING, swelling, 5),
        Case(limits.TABLES, tables),
        Case(limits.BOOTSTRAP, bootstrap),
        Case(limits.SEATS_PER_GAME, seats_per_game),
        Case(limits.RATINGS_BY_VALUES, ratings_by_values),
        Case(limits.EFFECT_VALUES, effect_values),
        Case(limits.VERSIONS, versions),
        Case(limits.SITE_BYTES, site_bytes),
        Case(limits.SHEET_CELLS, sheet_cells, 1000),
        Case(limits.BYTES, file_bytes),
        Case(limits.BYTES, download),
        Case(limits.PLAYERS, players),
        Case(limits.GAMES, games),
        Case(limits.SEAT_PAIRS, seat_pairs),
        Case(limits.SEATS, seats),
    ]
}


def _capped():
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (PATIENCE, PATIENCE))


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def copyfile(self, source, output):
        with suppress(ConnectionError):  # a refusal hangs up
            super().copyfile(source, output)


@contextmanager
def _serving(folder):
    with HTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def run(case, size):
    """The outcome, and its cost. A refusal must name the limit."""
    with TemporaryDirectory() as scratch, _serving(scratch) as url:
        # Written by another process, since a child's peak memory counts its parent's size.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            words = pool.submit(case.write, Path(scratch), size).result()
        child = subprocess.Popen(
            [PLACINGS, *(word.replace(SERVED, url) for word in words)],
            cwd=scratch,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=_capped,
        )
        said = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
    in_units = f"{case.limit / 1e9:g} GB", f"{case.limit / 2**20:g} MiB", "times its size"
    names = (f"{case.limit:,}", str(case.limit), *in_units)
    # A harvest refuses a replay or a profile alone, and goes on.
    if status == 0 and "Skipped a" not in said:
        outcome = "works"
    elif os.WIFEXITED(status) and "Traceback" not in said and any(name in said for name in names):
        outcome = "refused"
    else:
        outcome = "FAILS"
        print(
            f"{case.write.__name__} at {size:,}, status {status}:\n{said[-3000:]}", file=sys.stderr
        )
    cost = f"{duration(usage.ru_utime + usage.ru_stime)}, {usage.ru_maxrss / 1024:,.0f} MB"
    return outcome, cost


def main(names=()):
    header("Limit", "At", "Outcome", "CPU time, memory", "Past", "Outcome", "CPU time, memory")
    wrong = []
    for name in names or CASES:
        case = CASES[name]
        at, past = run(case, case.limit), run(case, case.limit + case.step)
        row(name.replace("_", " "), f"{case.limit:,}", *at, f"{case.limit + case.step:,}", *past)
        if (at[0], past[0]) != ("works", "refused"):
            wrong.append(name)
    if wrong:
        raise SystemExit(f"Not as stated: {', '.join(wrong)}")


if __name__ == "__main__":
    main(sys.argv[1:])
