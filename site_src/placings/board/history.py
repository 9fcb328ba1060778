"""How each player's rating came to be: its history, its versions and its run of Elo."""

from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from placings.board.careers import Careers
from placings.board.rated import EloStamps, Rated
from placings.board.schema import EloPoint, HistoryPoint, Step, Version
from placings.games.table import Column, Games
from placings.rating import Fit
from placings.rating.forecast import tenths
from placings.support.arrays import Floats, distinct_rows

MOST_ELO_POINTS = 120


def histories(games: Games, rated: Rated, fit: Fit) -> dict[str, list[HistoryPoint]]:
    """By player, oldest first: its fitted path if strengths change, or else a run of refits."""
    found: dict[str, list[HistoryPoint]] = {name: [] for name in rated.names}
    dates = games.column("finished_at")[rated.games]
    if fit.changes:
        player, game, played, ratings = fit.paths.points()
        figures = tenths(np.array(ratings)).tolist()
        points = map(
            HistoryPoint, (game + 1).tolist(), _utc(dates[game]), played.tolist(), *figures
        )
        for index, point in zip(player.tolist(), points, strict=True):
            found[rated.names[index]].append(point)
    elif rated.in_sequence.all():
        for snapshot in fit.snapshots:
            (date,) = _utc(dates[[snapshot.games - 1]])
            figures = tenths(np.column_stack(snapshot.ratings)).tolist()
            # A player who joined the main group later was on another scale until then.
            on_todays_scale = (snapshot.group == 0) | (fit.group != 0)
            for index in np.flatnonzero((snapshot.played > 0) & on_todays_scale).tolist():
                games_then = round(snapshot.played[index])
                point = HistoryPoint(snapshot.games, date, games_then, *figures[index])
                found[rated.names[index]].append(point)
    return found


def lineages(games: Games, rated: Rated, fit: Fit, careers: Careers) -> dict[str, list[Version]]:
    """The versions of each player that has any, oldest first."""
    versions = fit.paths.versions()
    rows = zip(
        versions.player.tolist(),
        _utc(games.column("finished_at")[rated.games[versions.first_game]]),
        versions.games.tolist(),
        tenths(np.column_stack(versions.ratings)).tolist(),
        tenths(np.column_stack(versions.steps)).tolist(),
        strict=True,
    )
    found: dict[str, list[Version]] = {}
    for player, debut, played, rating_and_range, (points, low, high) in rows:
        lineage = found.setdefault(rated.names[player], [])
        step = Step(points, low, high, low > 0 or high < 0) if lineage else None
        label = careers.versions[player][len(lineage)]
        rating, rating_low, rating_high = rating_and_range
        lineage.append(Version(label, debut, played, rating, rating_low, rating_high, step))
    return found


class EloRun(NamedTuple):
    """A player's Elo after each of its games, in the order in which Elo takes them."""

    dates: Column
    elo: Floats

    def points(self) -> list[EloPoint]:
        """Evenly spread over the games, with the first, the last and the highest."""
        spread = np.linspace(0, len(self.elo) - 1, MOST_ELO_POINTS - 1).round().astype(np.int64)
        kept = np.union1d(spread, [self.elo.argmax()])
        numbers = (kept + 1).tolist()
        return list(map(EloPoint, numbers, _utc(self.dates[kept]), self.elo[kept].tolist()))


def elo_runs(games: Games, rated: Rated, elo: EloStamps) -> dict[str, EloRun]:
    """By player, for a board that Elo ranks, where every rated game has a place in the sequence."""
    appearances = distinct_rows(np.column_stack([elo.run.player, elo.run.game])).example
    played = rated.games[rated.results.game[elo.seats[appearances]]]
    ends = np.bincount(elo.run.player[appearances]).cumsum()
    dates = np.split(games.column("finished_at")[played], ends)
    runs = map(EloRun, dates, np.split(elo.run.after[appearances], ends))
    return dict(zip(rated.names, runs, strict=False))


def _utc(dates: Column) -> list[datetime | None]:
    return [date and date.replace(tzinfo=UTC) for date in dates.tolist()]
