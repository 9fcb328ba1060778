"""Refits on the games up to a series of points in time."""

from dataclasses import dataclass

import numpy as np

from placings.arrays import Floats, Ints
from placings.progress import track
from placings.rating.curvature import NoFit
from placings.rating.fit import Fit, fit

MOST_POINTS = 30


@dataclass(frozen=True, eq=False)
class Snapshot:
    games: int
    played: Floats  # (players,)
    group: Ints  # (players,)
    strength: Floats  # (players,)
    errors: Floats  # (players,)


def history(full: Fit) -> list[Snapshot]:
    """Oldest first. A point that has no finite fit, as can happen with no prior, is left out."""
    model, latest = full.model, full
    snapshots = [_snapshot(full)]
    earlier = _points(full)[-2::-1]
    for games in track(earlier, "Rating history", len(earlier)):
        try:
            latest = fit(model, full.prior, counts_up_to(full, games), latest.parameters)
            snapshots.append(_snapshot(latest))
        except NoFit:
            continue
    return snapshots[::-1]


def counts_up_to(full: Fit, games: int) -> Floats:
    tally = full.model.tally
    return np.bincount(tally.which[:games], minlength=len(tally.count)).astype(float)


def _points(full: Fit) -> list[int]:
    model, first = full.model, 0
    if model.anchor is not None:
        with_anchor = model.attendance[[model.anchor]].toarray()[0] > 0
        first = int(np.argmax(with_anchor[model.tally.which]))
    spread = np.linspace(first + 1, len(model.tally.which), MOST_POINTS)
    return sorted(set(np.rint(spread).astype(int).tolist()))


def _snapshot(fitted: Fit) -> Snapshot:
    players, scale = fitted.model.players, fitted.scale
    strength, errors = fitted.parameters[:players], fitted.errors
    return Snapshot(round(fitted.counts.sum()), scale.played, scale.group, strength, errors)
