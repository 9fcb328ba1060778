"""Each player's stats, summarised over its rated seats."""

from collections import Counter
from itertools import chain

import numpy as np

from placings.board.board import Board
from placings.board.covariates import STATS
from placings.board.schema import Stat
from placings.errors import PlacingsError, Problem
from placings.games.table import Games
from placings.settings import Settings
from placings.support.arrays import distinct_rows, factorize
from placings.support.wording import listed, nearest, quoted


def stat_summaries(board: Board) -> dict[str, dict[str, Stat]]:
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
    for own, code, count, mean, low, high in zip(
        *(column[order].tolist() for column in (*columns, lowest, highest)), strict=True
    ):
        summary = Stat(count, _tidy(mean), low, high, _tidy(overall[code]))
        found[rated.names[own]][names[code]] = summary
    return found


def check_columns(games: Games, settings: Settings) -> None:
    """An arena with no games yet may name any stat."""
    wanted = [name.removeprefix(STATS) for name in settings.columns or () if name.startswith(STATS)]
    if not (wanted and len(games)):
        return
    known = Counter(chain.from_iterable(filter(None, games.column("stats").tolist())))
    for name in (name for name in wanted if name not in known):
        if near := nearest(name, known):
            fix = f"Did you mean {quoted(STATS + near[0])}?"
        elif known:
            fix = f"Use one of {listed(STATS + stat for stat, _ in known.most_common())}."
        else:
            fix = f"Read it from a column of the games, as in `fields: {{{STATS}NAME: COLUMN}}`."
        message = f"no game has the stat {quoted(name)}"
        raise PlacingsError(Problem(message, field="columns", fix=fix))


def _tidy(mean: float) -> float:
    """Without the noise that summing leaves in the last digits."""
    return float(f"{mean:.10g}")
