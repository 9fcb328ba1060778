"""All of `placings.rate` on real games, beside one fit by each peer that follows change.

The peers run to their default convergence, at a drift that they are given. So is ours; with
`drift: auto` we also choose it.
"""

from math import sqrt

import placings
from benchmarks import drift, teams
from benchmarks.measuring import best_of, header, isolated, real_data, row

DRIFT = 80  # points a year


def ours(games, drift):
    placings.rate([["a", "b"]])
    return best_of(3, lambda: placings.rate(games, drift=drift).players)[0], None


def timed(system, matches):
    return best_of(1, lambda: system(matches, DRIFT))[0], None


def through_time(sides, results, days):
    from trueskillthroughtime import History

    unit = drift.PROBIT / sqrt(2)
    settings = {"sigma": 300 / unit, "gamma": DRIFT / unit / sqrt(365.25)}
    settings["p_draw"] = 0.05 * any(ours == theirs for ours, theirs in results)
    return best_of(1, lambda: History(sides, results, days, **settings).convergence(verbose=False))[
        0
    ], None


def report(label, games, peers):
    given, chosen = (isolated(ours, games, drift)[0] for drift in (DRIFT, "auto"))
    row(label, f"placings, `drift: {DRIFT}`", given, "", "")
    row("", "placings, `drift: auto`", chosen, "", "")
    for name, job in peers.items():
        theirs, _ = isolated(*job)
        row("", name, theirs, *(f"{theirs.seconds / own.seconds:.1f}×" for own in (given, chosen)))


def main():
    if (data := real_data()) is None:
        print("Skipped, as PLACINGS_REAL_DATA is not set.")
        return
    header("Games", "Tool", "Time", "Peak memory", "Ratio", "Ratio to `auto`")
    matches = drift.read(data, drift.SOURCES["NFL"])
    columns = zip(
        *(([[m.a], [m.b]], [m.result, 1 - m.result], m.day) for m in matches), strict=True
    )
    peers = {name: (timed, drift.PEERS[name], matches) for name in ("kickscore", "whr")}
    peers["trueskillthroughtime"] = through_time, *map(list, columns)
    report(f"NFL, {len(matches):,}", list(map(drift.as_game, matches)), peers)

    path = data / teams.SOURCES["Beach volleyball"]
    games = [game for game in placings.rate(path).games if not game.excluded]
    days = [game.finished_at.toordinal() for game in games]
    job = through_time, list(map(teams.sides_of, games)), [[1, 0]] * len(games), days
    report(f"Beach volleyball, {len(games):,}", path, {"trueskillthroughtime": job})
