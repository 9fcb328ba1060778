"""The remedies that a check names, put in order by what the file holds."""

from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from placings.readers.cells import Cells
from placings.readers.file import Change
from placings.readers.guesses.results import LOSER_FLAGS, with_strokes
from placings.readers.guesses.samples import is_number, mostly, some
from placings.readers.layouts.game_fields import holds_titles
from placings.readers.reading import Layout, Reading
from placings.readers.table import Table
from placings.readers.values import numbers, text
from placings.readers.vocabulary import mentions, plain
from placings.support.arrays import Floats, factorize

_GAMES_LOOKED_AT = 1000
_CLEAR_LEAD = 2  # in chi-square. Places seldom count from 0, so they need the clearer sign.


def remedies(reading: Reading) -> list[Change]:
    changes = [one for change in reading.faults.remedies for one in with_strokes(change, reading)]
    return sorted(changes, key=lambda change: _is_doubted(change, reading))


def _is_doubted(change: Change, reading: Reading) -> bool:
    fields, table = change.get("fields", {}), reading.table
    if isinstance(key := fields.get("weight"), str):
        return _is_complexity(table.column(key), table)
    if isinstance(key := fields.get("place"), str) and reading.layout is Layout.LISTS:
        return _are_indices(key, reading)
    if change.get("teams") and plain(key := reading.label("score")) in LOSER_FLAGS:
        # Where a game has one loser, the others have only not lost.
        losers = table.column(key).where(lambda cell: is_number(cell) and numbers.score(cell, "."))
        return bool(3 * losers.sum() <= len(table))
    return False


def _is_complexity(weights: Cells, table: Table) -> bool:
    """A board game's weight is from 1 to 5, and goes with its title."""
    amounts = [numbers.score(cell, ".") or 0 for cell in filter(is_number, some(weights))]
    titles = (table.column(key) for key in table.keys if mentions(key, "(board)?game|title"))
    return mostly(lambda amount: 1 <= amount <= 5, amounts) and any(
        holds_titles(title) and len(Cells.zipped([title, weights]).values) == len(title.values)
        for title in titles
    )


def _are_indices(key: str, reading: Reading) -> bool:
    """Whether lists such as `[2, 0, 1]` hold the players' indices, and not their places from 0.

    The wrong reading shuffles each game's places, which then follow neither scores nor players.
    """

    def lists(key: str) -> list[Any]:
        return reading.table.column(key).tolist()[:_GAMES_LOOKED_AT]

    def lead(figure: Callable[[Floats], float]) -> float:
        """Of the reading as places."""
        return figure(as_places) - figure(as_indices)

    rankings, rosters = lists(key), lists(reading.label("player"))
    for ranking, roster in zip(rankings, rosters, strict=True):
        if not (text.is_list(ranking) and text.is_list(roster)):
            return False
        if sorted(map(str, ranking)) != sorted(map(str, range(len(roster)))):
            return False
    games = [np.array(ranking, float) - (len(ranking) - 1) / 2 for ranking in rankings]
    as_places = np.concatenate(games)
    as_indices = np.concatenate([np.argsort(game) + game.min() for game in games])
    with suppress(TypeError, ValueError):  # there may be no score for each seat
        scores = np.array([*chain.from_iterable(lists(reading.label("score")))], float)
        if abs(by_score := lead(lambda places: abs(places @ scores))) > 0:
            return bool(by_score < 0)
    player = factorize([str(name) for roster in rosters for name in roster])[0]
    spread = lead(lambda places: (np.bincount(player, places) ** 2 / np.bincount(player)).sum())
    return bool(spread <= _CLEAR_LEAD * as_places.var())
