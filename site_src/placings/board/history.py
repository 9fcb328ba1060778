"""Each player's rating history."""

from datetime import UTC

import numpy as np

from placings.board.rated import Rated
from placings.board.schema import HistoryPoint
from placings.board.standings import tenths
from placings.games.table import Games
from placings.rating import Fit, Snapshot
from placings.support.arrays import Bools


def histories(games: Games, rated: Rated, fit: Fit) -> dict[str, list[HistoryPoint]]:
    points: dict[str, list[HistoryPoint]] = {name: [] for name in rated.names}
    dates = games.column("finished_at")[rated.games]
    for snapshot in fit.history if rated.in_sequence.all() else ():
        date = dates[snapshot.games - 1].item()
        date = date and date.replace(tzinfo=UTC)
        figures = tenths(np.column_stack(snapshot.ratings)).tolist()
        for player in np.flatnonzero(_comparable(snapshot, fit)).tolist():
            played = round(snapshot.played[player])
            point = HistoryPoint(snapshot.games, date, played, *figures[player])
            points[rated.names[player]].append(point)
    return points


def _comparable(snapshot: Snapshot, fit: Fit) -> Bools:
    """The players whose figure at that time is on the scale that they have now."""
    on_main_scale = (snapshot.group == 0) | (fit.group != 0)
    comparable: Bools = (snapshot.played > 0) & on_main_scale
    return comparable
