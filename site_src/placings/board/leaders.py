"""Who led when, from the players' histories."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

import numpy as np

from placings.board.board import Board
from placings.board.schema import HistoryPoint, Standing
from placings.settings.types import Period
from placings.support.arrays import Floats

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
    """
    if board.fit is None or board.careers.timeline.day is None:
        return None
    settings, is_fitted = board.document.run.settings, board.fit.walk is not None
    enough = max(settings.provisional_below, 0 if is_fitted else board.games_to_separate or 0)
    rows = [s for s in board.players if not s.group and s.games >= enough]
    histories = {
        s.player: [p for p in career(board, s) if is_fitted or p.played >= enough] for s in rows
    }
    histories = {n: h for n, h in histories.items() if h and seconds(h[-1]) > seconds(h[0])}
    if len(histories) < 2:
        return None
    ends = [
        date for own in histories.values() for p in (own[0], own[-1]) if (date := p.finished_at)
    ]
    edges = np.linspace(min(ends).timestamp(), max(ends).timestamp(), _MOMENTS + 1)
    moments, results = (edges[1:] + edges[:-1]) / 2, board.rated.results
    dates = board.entries.column("finished_at")[board.rated.games]
    times = (dates - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    game = results.game[results.first_seats]
    player = results.player[results.first_seats]
    by_player = np.split(game[np.argsort(player, kind="stable")], np.bincount(player).cumsum())
    longest_break = Period(settings.inactive_after).days() * _DAY

    careers = {name: _line(board, name, own) for name, own in histories.items()}
    best, ahead = np.full(_MOMENTS, -np.inf), np.full(_MOMENTS, None, object)
    for name, own in careers.items():
        rating = np.interp(moments, own.times, own.ratings, -np.inf, -np.inf)
        played = times[by_player[board.rated.index_of[name]]]
        games = np.searchsorted(played, moments, "right")
        is_active = (moments - played[games - 1] <= longest_break) | (name == settings.anchor)
        leads = (rating > best) & (games >= settings.provisional_below) & is_active
        best[leads], ahead[leads] = rating[leads], name

    found = Leaders((min(ends), max(ends)), [], ahead.tolist())
    past = [name for name, _ in found.reigns]
    if not is_fitted and all(board.standing_of[name].rank_low in (1, None) for name in past):
        return None
    ranked = sorted((s for s in rows if s.rank and s.player in careers), key=lambda s: -s.rating)
    today = [standing.player for standing in ranked]
    names = list(dict.fromkeys(today[:_TODAYS] + past))[:_MOST]
    names = list(dict.fromkeys(names + today))[: max(len(names), _FEWEST)]
    if len(names) < 2 or not any(np.ptp(careers[name].ratings) for name in names):
        return None
    return found._replace(shown=[careers[name] for name in names])


def _line(board: Board, name: str, history: list[HistoryPoint]) -> Career:
    times = np.array([seconds(point) for point in history])
    ratings = np.array([point.rating for point in history])
    if name in board.versions:  # a version's rating holds until the next one plays
        return Career(name, times.repeat(2)[1:], ratings.repeat(2)[:-1])
    return Career(name, times, ratings)
