"""Where published figures differ from a refit's."""

from collections.abc import Iterator, Mapping
from itertools import islice, zip_longest
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
import numpy as np

from placings.errors import MOST_PROBLEMS
from placings.games.table import Games
from placings.publish.built_site import GAMES, BuiltSite
from placings.support.wording import quoted

# Processors round differently, so a figure may be off by its last digit, and a bootstrap's by the
# half point to which each refit converges. Counts, ranks and Elo must be exact.
POINTS = {"rating": 0.1, "effect": 0.1, "low": 0.6, "high": 0.6}
SHARES = dict.fromkeys(["predicted", "actual", "low", "high"], 0.001)
DETAILS = POINTS | dict.fromkeys(["expected", "chances"], 0.01)
DETAILS |= dict.fromkeys(["ratings", "points", "gap_errors"], 0.2)
DETAILS |= dict.fromkeys(["before", "revision", "total", "own", "others"], 0.2)
DETAILS |= dict.fromkeys(["whole_ratings", "percents"], 1)
DETAILS |= dict.fromkeys(["strength", "error"], 0.2)

_ABSENT = object()


class Difference(NamedTuple):
    path: tuple[str | int, ...]
    published: Any
    refit: Any

    @property
    def field(self) -> str:
        """Such as `players['atlas'].rating`."""
        steps = (f".{s}" if str(s).isidentifier() else f"[{quoted(s)}]" for s in self.path)
        return "".join(steps).removeprefix(".")

    def __str__(self) -> str:
        if self.path == ("places_stated",) and self.refit:
            return "is not set, but the places do not follow from the scores and other results"
        if self.published is _ABSENT:
            return "is missing"
        if self.refit is _ABSENT:
            return "is published, but the games do not give it"
        return f"is {quoted(self.published)}, but the games give {quoted(self.refit)}"

    def within(self, tolerances: Mapping[str, float]) -> bool:
        """Whether it is a number that is off by no more than its name's tolerance."""
        if not all(type(value) in (int, float) for value in (self.published, self.refit)):
            return False
        tolerance = tolerances.get([step for step in self.path if isinstance(step, str)][-1], 0)
        return bool(
            self.refit - tolerance * 1.001 < self.published < self.refit + tolerance * 1.001
        )


def differences(published: Any, refit: Any, *path: str | int) -> Iterator[Difference]:
    """Between two JSON values. Lists of players are matched by name, then checked for order."""
    if published == refit:
        return
    if isinstance(published, dict) and isinstance(refit, dict):
        for key in refit | published:
            yield from differences(published.get(key, _ABSENT), refit.get(key, _ABSENT), *path, key)
    elif (theirs := _by_player(published)) and (ours := _by_player(refit)):
        yield from differences(theirs, ours, *path)
        if theirs.keys() == ours.keys():
            moved = (
                Difference((*path, n), *pair)
                for n, pair in enumerate(zip(theirs, ours, strict=True))
            )
            yield from [move for move in moved if move.published != move.refit][:1]
    elif isinstance(published, list) and isinstance(refit, list):
        for index, pair in enumerate(zip_longest(published, refit, fillvalue=_ABSENT)):
            yield from differences(*pair, *path, index)
    else:
        yield Difference(path, published, refit)


def _by_player(rows: Any) -> dict[str, Any] | None:
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        return None
    named = {row["player"]: row for row in rows if isinstance(row.get("player"), str)}
    return named if len(named) == len(rows) else None


class _SeatStamps(msgspec.Struct, gc=False):
    place: float | None = None
    elo_before: float | None = None
    elo_after: float | None = None


class _Stamps(msgspec.Struct, gc=False):
    seats: list[_SeatStamps]
    id: str | None = None
    excluded: str | None = None
    places_stated: bool | None = None


def stamp_differences(site: BuiltSite, lines: bytes, refit: Games) -> list[tuple[int, Difference]]:
    """What a build adds to each game, as published and as refit: the first few, by game.

    Each Elo stamp follows from the ones before, so the first difference is at the altered game.
    """
    games = site.decode_lines(lines, GAMES, _Stamps)
    ids = [game.id for game in games], refit.column("id").tolist()
    for index, pair in enumerate(zip_longest(*ids, fillvalue=_ABSENT)):
        if pair[0] != pair[1]:
            return [(index, Difference(("id",), *pair))]
    found: list[tuple[int, Difference]] = []
    for field in ("excluded", "places_stated"):
        pairs = zip(map(attrgetter(field), games), refit.column(field).tolist(), strict=True)
        odd = ((n, Difference((field,), a, b)) for n, (a, b) in enumerate(pairs) if a != b)
        found += islice(odd, MOST_PROBLEMS)
    seats = [seat for game in games for seat in game.seats]
    for field in _SeatStamps.__struct_fields__:
        theirs = np.fromiter(map(attrgetter(field), seats), float, len(seats))
        ours = refit.column(field)
        unequal = (theirs != ours) & ~(np.isnan(theirs) & np.isnan(ours))
        for seat in np.flatnonzero(unequal)[:MOST_PROBLEMS].tolist():
            values = (
                None if np.isnan(side[seat]) else float(side[seat]) for side in (theirs, ours)
            )
            path = "seats", refit.names[refit.player[seat]], field
            found.append((int(refit.game_of_seat[seat]), Difference(path, *values)))
    return sorted(found, key=lambda entry: entry[0])
