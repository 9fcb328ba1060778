"""What a person is shown of a file: the paths that a mapping could name, and one game as read."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from placings.games.rules import Outcomes, forfeits
from placings.games.sides import Sides
from placings.games.table import Games
from placings.games.types import Seat
from placings.readers.table import ITSELF, Table
from placings.readers.values.text import is_list
from placings.settings import Settings

_DEEPEST = 4

_MOST_NAMES = 5


def outline(table: Table, path: str = "", depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    """Every path that a mapping could name in a table, with some of its values."""
    for key in (key for key in table.keys if key != ITSELF):
        yield from _inside(table, key, f"{path}.{key}" if path else key, depth)


def _inside(table: Table, key: str, path: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    values = table.first_values(key)
    if (
        not values
        or depth == _DEEPEST
        or not (is_list(values[0]) or isinstance(values[0], Mapping))
    ):
        yield path, values
        return
    if isinstance(values[0], Mapping):
        objects = [one for one in values if isinstance(one, Mapping)]
        if all(one.keys() == objects[0].keys() for one in objects):
            fields = Table.of_items(table.column(key).tolist(), table.lines)
            yield from outline(fields, path, depth + 1)
            if len(set(map(type, objects[0].values()))) > 1:
                return
    items = table.items(key).table
    first = (items.first_values(ITSELF) or [None])[0]
    if is_list(first) or (items.has_fields and any(is_list(items.sample(k)) for k in items.keys)):
        placeholder = "k" if "{team}" in path else "team"
    elif is_list(values[0]) or all(str(name).isdecimal() for name in values[0]):
        placeholder = "k" if "{n}" in path else "n"
    else:
        placeholder = "seat" if isinstance(first, str) else "player"
    path += f".{{{placeholder}}}"
    if items.has_fields:
        yield from outline(items, path, depth + 1)
    else:
        yield from _inside(items, ITSELF, path, depth + 1)


class Side(NamedTuple):
    place: int
    players: list[str]
    versions: list[str | None]
    label: str | None
    result: Seat

    def __str__(self) -> str:
        names = self.names()[:_MOST_NAMES]
        if len(self.players) > _MOST_NAMES:
            names.append(f"{len(self.players) - _MOST_NAMES} more")
        return " & ".join(names)

    def names(self, shown: Callable[[str], str] = str) -> list[str]:
        return [
            shown(player) + (f" version {shown(version)}" if version else "")
            for player, version in zip(self.players, self.versions, strict=True)
        ]


def sides_in_order(games: Games, outcomes: Outcomes, index: int, settings: Settings) -> list[Side]:
    """Best first."""
    table = Sides(games, outcomes.side).table(forfeits(games), settings).take(np.array([index]))
    results = replace(table, player=np.zeros_like(table.player)).records()[0].seats
    span, seats = slice(*games.offsets[index : index + 2]), games[index].seats
    side, place = outcomes.side[span] - outcomes.side[span].min(), outcomes.place[span]
    sides = []
    for number, result in enumerate(results):
        members = np.flatnonzero(side == number).tolist()
        players = [seats[n].player for n in members]
        versions = [seats[n].version for n in members]
        sides.append(
            Side(int(place[members[0]]), players, versions, seats[members[0]].team, result)
        )
    return sorted(sides, key=lambda one: one.place)


def result_in_words(games: Games, outcomes: Outcomes, index: int) -> str:
    """A game's result as a phrase, such as `ash & elm beat oak & yew 10–4`."""
    first, *between, last = sides_in_order(games, outcomes, index, Settings())
    words = f"{first} {'drew with' if outcomes.draw[index] else 'beat'} {last}"
    ours, theirs = first.result.score, last.result.score
    if ours is not None and theirs is not None:
        words += f" {ours:,.10g}{'–' if min(ours, theirs) >= 0 else ' to '}{theirs:,.10g}"
    return f"{words} in a game of {len(between) + 2}" if between else words
