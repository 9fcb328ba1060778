"""Where published figures differ from a refit's."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec
import numpy as np

from placings.errors import MOST_PROBLEMS, PlacingsError, Problem
from placings.games.table import Games
from placings.publish.built_site import GAMES, BuiltSite
from placings.support.arrays import nulled
from placings.support.wording import quoted

# Processors round differently, so a figure may be off by its last digit, and a bootstrap's by the
# half point to which each refit converges. Counts, ranks and Elo must be exact.
# Each table gives the tolerance for a JSON key.
POINTS = {"rating": 0.1, "effect": 0.1, "low": 0.6, "high": 0.6}
SHARES = dict.fromkeys(["predicted", "actual", "low", "high"], 0.001)
DETAILS = {
    **POINTS,
    **dict.fromkeys(["expected", "chances"], 0.01),
    **dict.fromkeys(["ratings", "points", "gap_errors", "strength", "error"], 0.2),
    **dict.fromkeys(["before", "revision", "total", "own", "others"], 0.2),
    **{"margin": 0.4, "p": 0.002, "chance": 0.002},
    **dict.fromkeys(["whole_ratings", "percents"], 1),
}

_ABSENT = object()


class Mismatch(PlacingsError):
    """A site that fails to verify, with a problem for each thing that differs."""

    def __init__(self, site: BuiltSite, problems: list[Problem]) -> None:
        fix = "If it has just been deployed, try again: Pages caches each file for 10 minutes."
        message = "The site does not follow from its published games."
        heading = Problem(message, fix=fix if site.is_remote else None)
        super().__init__(heading, *problems[:MOST_PROBLEMS], total=1 + len(problems))


class Difference(NamedTuple):
    """One value that is not as the refit gives it. `path` leads to it in its JSON document."""

    path: tuple[str | int, ...]
    published: Any
    refit: Any

    @property
    def field(self) -> str:
        """The path to the value that differs, such as `players['atlas'].rating`."""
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

    def in_file(self, file: str, line: int | None = None) -> Problem:
        return Problem(str(self), file, line, self.field)

    def within(self, tolerances: Mapping[str, float]) -> bool:
        """Whether it is a number that is off by no more than its name's tolerance."""
        if not all(type(value) in (int, float) for value in (self.published, self.refit)):
            return False
        keys = [step for step in self.path if isinstance(step, str)]
        margin = tolerances.get(keys[-1], 0) * 1.001  # as 1500.2 - 1500.1 is a shade over 0.1
        return bool(self.refit - margin < self.published < self.refit + margin)


def differences(published: Any, refit: Any, *path: str | int) -> Iterator[Difference]:
    """Compare two JSON values. Lists of players are matched by name, then checked for order."""
    if published == refit:
        return
    if isinstance(published, dict) and isinstance(refit, dict):
        for key in refit | published:
            yield from differences(published.get(key, _ABSENT), refit.get(key, _ABSENT), *path, key)
    elif (theirs := _by_player(published)) and (ours := _by_player(refit)):
        yield from differences(theirs, ours, *path)
        if theirs.keys() == ours.keys():
            for index, (name, expected) in enumerate(zip(theirs, ours, strict=True)):
                if name != expected:
                    yield Difference((*path, index), name, expected)
                    break
    elif isinstance(published, list) and isinstance(refit, list):
        for index, pair in enumerate(zip_longest(published, refit, fillvalue=_ABSENT)):
            yield from differences(*pair, *path, index)
    else:
        yield Difference(path, published, refit)


def _by_player(rows: Any) -> dict[str, Any] | None:
    """The rows by name, if this is a list with one row for each player."""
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


def first_faulty_game(site: BuiltSite, lines: bytes, refit: Games) -> list[Problem]:
    """What differs in the first game whose id, places or Elo are not those that the refit gives.

    Each Elo stamp follows from the ones before, so later games would only repeat the fault.
    """
    games = site.decode_lines(lines, GAMES, _Stamps)
    found = list(_stamp_differences(games, refit))
    if not found:
        return []
    first = min(index for index, _ in found)
    name = f" (game {quoted(games[first].id)})" if first < len(games) else ""
    return [
        Problem(f"{difference}{name}", site.name(GAMES), first + 1, difference.field)
        for index, difference in found
        if index == first
    ]


def _stamp_differences(games: list[_Stamps], refit: Games) -> Iterator[tuple[int, Difference]]:
    """The first differences in each field that a build adds, with their games' indices."""
    for field in ("id", "excluded", "places_stated"):
        theirs, ours = map(attrgetter(field), games), refit.column(field).tolist()
        for index, (published, expected) in enumerate(zip_longest(theirs, ours, fillvalue=_ABSENT)):
            if published != expected:
                yield index, Difference((field,), published, expected)
                if field == "id":
                    return  # the games are out of step, so nothing else can be compared
                break
    seats = [seat for game in games for seat in game.seats]
    for field in _SeatStamps.__struct_fields__:
        stamps = np.fromiter(map(attrgetter(field), seats), float, len(seats))
        values = np.column_stack([stamps, refit.column(field)])
        is_equal = np.isclose(values[:, 0], values[:, 1], rtol=0, atol=0, equal_nan=True)
        for seat in np.flatnonzero(~is_equal)[:MOST_PROBLEMS].tolist():
            path = "seats", refit.names[refit.player[seat]], field
            yield int(refit.game_of_seat[seat]), Difference(path, *nulled(values[seat]))
