"""One game side by side, to show what a reading makes of a file."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from placings.games.rules import Outcomes, forfeits
from placings.games.sides import Sides
from placings.games.table import Games
from placings.games.types import Seat
from placings.settings import Settings

_MOST_NAMES = 5


class Side(NamedTuple):
    place: int
    players: list[str]
    versions: list[str | None]
    label: str | None
    result: Seat

    def __str__(self) -> str:
        rest = len(self.players) - _MOST_NAMES
        return " & ".join(self.names()[:_MOST_NAMES] + [f"{rest} more"] * (rest > 0))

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
        own = np.flatnonzero(side == number).tolist()
        players = [seats[n].player for n in own]
        versions = [seats[n].version for n in own]
        sides.append(Side(int(place[own[0]]), players, versions, seats[own[0]].team, result))
    return sorted(sides, key=lambda one: one.place)


def result_in_words(games: Games, outcomes: Outcomes, index: int) -> str:
    """Such as `ash & elm beat oak & yew 10–4`."""
    first, *between, last = sides_in_order(games, outcomes, index, Settings())
    words = f"{first} {'drew with' if outcomes.draw[index] else 'beat'} {last}"
    ours, theirs = first.result.score, last.result.score
    if ours is not None and theirs is not None:
        words += f" {ours:,.10g}{'–' if min(ours, theirs) >= 0 else ' to '}{theirs:,.10g}"
    return f"{words} in a game of {len(between) + 2}" if between else words
