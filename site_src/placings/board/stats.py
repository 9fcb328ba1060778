"""Players' means of the numbers that come with games: a seat's stats, and a game's own."""

from collections import Counter
from itertools import chain
from math import isfinite, nan
from typing import Any

import numpy as np

from placings.board.covariates import STATS
from placings.board.fitted import FittedBoard
from placings.board.schema import Stat
from placings.errors import PlacingsError, Problem
from placings.games.table import Games
from placings.settings import Settings
from placings.settings.types import columns_of
from placings.support.arrays import Floats, distinct_rows, factorize
from placings.support.wording import listed, nearest, quoted

_TAGS = "tags."


def stat_summaries(board: FittedBoard) -> dict[str, dict[str, Stat]]:
    """By player, then by stat, the most often given first."""
    rated = board.rated
    found: dict[str, dict[str, Stat]] = {name: {} for name in rated.names}
    column = board.entries.column("stats")[rated.seats]
    has_stats = column.astype(bool)
    if not (given := column[has_stats].tolist()):
        return found
    stat, names = factorize(list(chain.from_iterable(given)))
    values = np.fromiter(chain.from_iterable(map(dict.values, given)), float, len(stat))
    player = rated.results.player[has_stats].repeat(list(map(len, given)))
    example, cell = distinct_rows(np.column_stack([player, stat]))
    seats = np.bincount(cell)
    lowest, highest = values[example], values[example]
    np.minimum.at(lowest, cell, values)
    np.maximum.at(highest, cell, values)
    overall = np.bincount(stat, values) / np.bincount(stat)
    columns = (player[example], stat[example], seats, np.bincount(cell, values) / seats)
    order = np.argsort(-seats, kind="stable")
    for index, code, count, mean, low, high in zip(
        *(column[order].tolist() for column in (*columns, lowest, highest)), strict=True
    ):
        summary = Stat(count, _tidy(mean), low, high, _tidy(overall[code]))
        found[rated.names[index]][names[code]] = summary
    return found


def game_means(board: FittedBoard, name: str) -> dict[str, float]:
    """By player, the mean of `turns` or of a tag, over its rated games that give a number."""
    rated, results = board.rated, board.rated.results
    values = _game_numbers(board.entries, name)[rated.games][results.game]
    counted = results.first_seats & ~np.isnan(values)
    games = np.bincount(results.player[counted])
    totals = np.bincount(results.player[counted], values[counted])
    return {rated.names[n]: _tidy(totals[n] / games[n]) for n in np.flatnonzero(games).tolist()}


def check_columns(games: Games, settings: Settings) -> None:
    """Stop if `columns` names a number that no game has. An arena with no games may name any."""
    for field, prefix, noun in (("stats", STATS, "stat"), ("tags", _TAGS, "tag")):
        wanted = [name for name in columns_of(settings) if name.startswith(prefix)]
        if not (wanted and len(games)):
            continue
        known = Counter(chain.from_iterable(filter(None, games.column(field).tolist())))
        for name in wanted:
            key = name.removeprefix(prefix)
            if key not in known:
                message = f"no game has the {noun} {quoted(key)}"
                raise PlacingsError(Problem(message, field="columns", fix=_fix(key, known, prefix)))
            if field == "tags" and np.isnan(_game_numbers(games, name)).all():
                message, fix = f"the tag {quoted(key)} is never a number", "Name one that is."
                raise PlacingsError(Problem(message, field="columns", fix=fix))


def _fix(key: str, known: Counter[str], prefix: str) -> str:
    if near := nearest(key, known):
        return f"Did you mean {quoted(prefix + near[0])}?"
    if known:
        return f"Use one of {listed(prefix + other for other, _ in known.most_common())}."
    return f"Read it from a column of the games, as in `fields: {{{prefix}NAME: COLUMN}}`."


def _game_numbers(games: Games, name: str) -> Floats:
    """By game, its `turns` or the number in a tag; NaN where it has none."""
    if not name.startswith(_TAGS):
        return games.column(name)
    key = name.removeprefix(_TAGS)
    return np.array([_number(tags.get(key)) if tags else nan for tags in games.column("tags")])


def _number(tag: Any) -> float:
    """A table's cell is still text once it is a tag."""
    try:
        return float(tag) if isfinite(float(tag)) else nan
    except (TypeError, ValueError):
        return nan


def _tidy(mean: float) -> float:
    """Round away the noise that summing leaves in a mean's last digits."""
    return float(f"{mean:.10g}")
