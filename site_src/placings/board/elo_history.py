"""Each player's sequential Elo, game by game."""

from datetime import UTC
from typing import NamedTuple

import numpy as np

from placings.board.board import Board
from placings.board.schema import EloPoint
from placings.games.table import Column
from placings.support.arrays import Floats, distinct_rows

MOST_POINTS = 120


class EloRun(NamedTuple):
    """After each of a player's games, in the order in which Elo takes them."""

    dates: Column
    elo: Floats

    def points(self) -> list[EloPoint]:
        """Evenly spread over the games, with the first, the last and the highest."""
        spread = np.linspace(0, len(self.elo) - 1, MOST_POINTS - 1).round().astype(np.int64)
        kept = np.union1d(spread, [self.elo.argmax()])
        dates = [date and date.replace(tzinfo=UTC) for date in self.dates[kept].tolist()]
        return list(map(EloPoint, (kept + 1).tolist(), dates, self.elo[kept].tolist()))


def elo_runs(board: Board) -> dict[str, EloRun]:
    """For a board that Elo ranks, where every rated game has a place in the sequence."""
    run, rated = board.elo.run, board.rated
    visits = distinct_rows(np.column_stack([run.player, run.game]))[0]
    games = rated.games[rated.results.game[board.elo.seats[visits]]]
    ends = np.bincount(run.player[visits]).cumsum()
    columns = (board.entries.column("finished_at")[games], run.after[visits])
    runs = map(EloRun, *(np.split(column, ends) for column in columns))
    return dict(zip(rated.names, runs, strict=False))
