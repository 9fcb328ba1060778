"""Wall time and peak memory, each measured in a process of its own. Linux only."""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

PLACINGS = str(Path(sys.executable).with_name("placings"))

# A child's peak counts its parent's size, so commands start from a parent that holds nothing.
# A build forks, so the memory of all its processes together is sampled too.
_LAUNCHER = """
import os, subprocess, sys, threading, time
from pathlib import Path

def held(pid):
    try:
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
        return own + sum(map(held, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    except (OSError, IndexError):
        return 0

def sample():
    while True:
        time.sleep(0.5)
        totals.append(held(child.pid))

totals = []
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
threading.Thread(target=sample, daemon=True).start()
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, max([usage.ru_maxrss, *totals]) / 1024)
sys.exit(status != 0)
"""


class Measured(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{duration(self.seconds)} | {self.megabytes:,.0f} MB"


def duration(seconds):
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:,.{1 + (seconds < 10)}f} s"


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells):
    row(*cells)
    row(*["---"] * len(cells))


def best_of(runs, work):
    """The shortest time that `work` takes, and its result."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def isolated(job, *arguments):
    """Run `job`, which returns (seconds, result), in a new process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_peak, job, arguments).result()


def command(*words, runs=1, folder=None, before=None):
    """The best of `runs` whole processes. `before` is called, untimed, ahead of each."""
    results = []
    for _ in range(runs):
        if before:
            before()
        launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, words)]
        done = subprocess.run(launch, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{words} failed:\n{done.stderr}")
        results.append(Measured(*map(float, done.stdout.split())))
    return min(results)


def real_data():
    """The folder of public results that docs/accuracy.md describes, or None."""
    folder = os.environ.get("PLACINGS_REAL_DATA")
    return Path(folder).resolve() if folder else None


def _with_peak(job, arguments):
    seconds, result = job(*arguments)
    status = Path("/proc/self/status").read_text()
    return Measured(seconds, int(status.split("VmHWM:")[1].split()[0]) / 1024), result
