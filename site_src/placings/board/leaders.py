"""Who led when, from the players' histories."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

import numpy as np

from placings.board.board import Board
from placings.board.history import elo_runs
from placings.board.schema import HistoryPoint, Standing
from placings.games.table import Column
from placings.settings.types import Period
from placings.support.arrays import Floats
from placings.support.times import from_timestamp

_MOMENTS = 120
_TODAYS, _FEWEST, _MOST = 3, 5, 7  # players shown
_DAY = 86_400


class Career(NamedTuple):
    player: str
    times: Floats  # POSIX timestamps
    ratings: Floats


class Leaders(NamedTuple):
    dates: tuple[datetime, datetime]
    shown: list[Career]
    ahead: list[str | None]  # in each of some equal parts of that time

    @property
    def reigns(self) -> list[tuple[str, float]]:
        """Each player's share of the time in the lead, the longest first."""
        counts = Counter(name for name in self.ahead if name is not None)
        return [(name, count / len(self.ahead)) for name, count in counts.most_common()]


def seconds(point: HistoryPoint) -> float:
    assert point.finished_at
    return point.finished_at.timestamp()


def career(board: Board, standing: Standing) -> list[HistoryPoint]:
    """A player's history, which for an inactive one stops at its last game."""
    history = board.history[standing.player]
    if standing.status != "inactive" or not history:
        return history
    return history[: 1 + [point.played for point in history].index(history[-1].played)]


def leaders_over_time(board: Board) -> Leaders | None:
    """Today's leaders and those who led longest, or None if there is no history worth showing.

    Where strengths are fixed, a history is mostly an estimate settling down. So it counts only
    once a player has enough games, and is shown only if a past leader has clearly been overtaken.
    Elo is shown if the lead has changed hands.
    """
    if board.fit is None or board.careers.timeline.day is None:
        return None
    settings = board.document.run.settings
    by_elo = settings.rating == "elo"
    careers = _elo_careers(board) if by_elo else _rating_careers(board)
    careers = {name: own for name, own in careers.items() if own.times[-1] > own.times[0]}
    if len(careers) < 2:
        return None
    ends = [own.times[end] for own in careers.values() for end in (0, -1)]
    edges = np.linspace(min(ends), max(ends), _MOMENTS + 1)
    ahead = _ahead(board, careers, (edges[1:] + edges[:-1]) / 2)
    first, last = from_timestamp(edges[0]), from_timestamp(edges[-1])
    found = Leaders((first, last), [], ahead)
    past = [name for name, _ in found.reigns]
    today = [s.player for s in board.players if s.rank and s.player in careers]
    if by_elo:
        if len({*past, *today[:1]}) < 2:
            return None
    elif not board.fit.changes and all(board.standing_of[n].rank_low in (1, None) for n in past):
        return None
    names = list(dict.fromkeys(today[:_TODAYS] + past))[:_MOST]
    names = list(dict.fromkeys(names + today))[: max(len(names), _FEWEST)]
    if len(names) < 2 or not any(np.ptp(careers[name].ratings) for name in names):
        return None
    return found._replace(shown=[_thinned(careers[name], edges) for name in names])


def _rating_careers(board: Board) -> dict[str, Career]:
    is_fitted = bool(board.fit and board.fit.changes)
    enough = max(board.settings.provisional_below, 0 if is_fitted else board.games_to_separate or 0)
    rows = [s for s in board.players if not s.group and s.games >= enough]
    histories = {
        s.player: [p for p in career(board, s) if is_fitted or p.played >= enough] for s in rows
    }
    return {name: _line(board, name, own) for name, own in histories.items() if own}


def _elo_careers(board: Board) -> dict[str, Career]:
    """Empty unless Elo took the games in order of date. An Elo holds until the next game."""
    runs, careers = elo_runs(board.entries, board.rated, board.elo), {}
    if any((np.diff(run.dates) < np.timedelta64(0)).any() for run in runs.values()):
        return {}
    now = max(run.dates[-1] for run in runs.values())
    for standing in board.players:
        if not standing.group and standing.games >= board.settings.provisional_below:
            dates, elo = runs[standing.player]
            times = _timestamps(
                np.append(dates, dates[-1] if standing.status == "inactive" else now)
            )
            careers[standing.player] = Career(standing.player, times.repeat(2)[1:-1], elo.repeat(2))
    return careers


def _ahead(board: Board, careers: dict[str, Career], moments: Floats) -> list[str | None]:
    settings, results = board.document.run.settings, board.rated.results
    times = _timestamps(board.entries.column("finished_at")[board.rated.games])
    game = results.game[results.first_seats]
    player = results.player[results.first_seats]
    by_player = np.split(game[np.argsort(player, kind="stable")], np.bincount(player).cumsum())
    longest_break = Period(settings.inactive_after).days() * _DAY
    best, ahead = np.full(_MOMENTS, -np.inf), np.full(_MOMENTS, None, object)
    rivals = np.zeros(_MOMENTS, np.int64)
    for name, own in careers.items():
        rating = np.interp(moments, own.times, own.ratings, -np.inf, -np.inf)
        played = times[by_player[board.rated.index_of[name]]]
        games = np.searchsorted(played, moments, "right")
        is_active = (moments - played[games - 1] <= longest_break) | (name == settings.anchor)
        may_lead = np.isfinite(rating) & (games >= settings.provisional_below) & is_active
        rivals, leads = rivals + may_lead, may_lead & (rating > best)
        best[leads], ahead[leads] = rating[leads], name
    ahead[rivals < 2] = None
    return list(ahead)


def _thinned(own: Career, edges: Floats) -> Career:
    """With about as many corners as the chart has moments."""
    if len(own.times) <= len(edges):
        return own
    times = np.unique(np.clip(edges, own.times[0], own.times[-1]))
    return Career(own.player, times, np.interp(times, own.times, own.ratings))


def _timestamps(dates: Column) -> Floats:
    times: Floats = (dates - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return times


def _line(board: Board, name: str, history: list[HistoryPoint]) -> Career:
    times = np.array([seconds(point) for point in history])
    ratings = np.array([point.rating for point in history])
    if name in board.versions:  # a version's rating holds until the next one plays
        return Career(name, times.repeat(2)[1:], ratings.repeat(2)[:-1])
    return Career(name, times, ratings)
