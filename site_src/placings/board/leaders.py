"""Who led when, from the players' histories."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from placings.board.board import Board
from placings.board.history import elo_runs
from placings.board.schema import HistoryPoint, Standing
from placings.games.table import Column
from placings.settings.types import Period
from placings.support.arrays import Floats
from placings.support.times import from_timestamp

_MOMENTS = 120  # equal parts of the time, in each of which one player is ahead
_TODAYS_SHOWN, _FEWEST_SHOWN, _MOST_SHOWN = 3, 5, 7  # players
_FEWEST_YEARS = 3
_DAY = 86_400  # seconds


class Career(NamedTuple):
    """One player's line on the chart."""

    player: str
    times: Floats  # POSIX timestamps
    ratings: Floats


class Reign(NamedTuple):
    """A player was ahead at the end of each of these years, or months."""

    player: str
    first: date
    last: date


class Leaders(NamedTuple):
    dates: tuple[datetime, datetime]
    shown: list[Career]
    ahead: list[str | None]  # in each of the equal parts of that time
    by_month: bool  # whether `reigns` go by months, since the years are too few
    reigns: list[Reign]  # the newest first


def seconds(point: HistoryPoint) -> float:
    """The time of a point in a history, as a POSIX timestamp."""
    assert point.finished_at
    return point.finished_at.timestamp()


def career(board: Board, standing: Standing) -> list[HistoryPoint]:
    """A player's history, which for an inactive one stops at its last game."""
    history = board.history[standing.player]
    if standing.status != "inactive" or not history:
        return history
    return until_last_game(history)


def until_last_game(history: Sequence[HistoryPoint]) -> list[HistoryPoint]:
    """The points up to the first that counts all the player's games."""
    played = [point.played for point in history]
    return list(history[: played.index(played[-1]) + 1])


def leaders_over_time(board: Board) -> Leaders | None:
    """Today's leaders and those who led longest, or None if there is no history worth showing.

    Where strengths are fixed, a history is mostly an estimate settling down. So it counts only
    once a player has enough games, and is shown only if a past leader has clearly been overtaken.
    Elo is shown if the lead has changed hands.
    """
    if board.fit is None or board.careers.timeline.day is None:
        return None
    by_elo = board.document.run.settings.rating == "elo"
    found = _elo_careers(board) if by_elo else _rating_careers(board)
    careers = {line.player: line for line in found if line.times[-1] > line.times[0]}
    if len(careers) < 2:
        return None
    start = min(line.times[0] for line in careers.values())
    stop = max(line.times[-1] for line in careers.values())
    edges = np.linspace(start, stop, _MOMENTS + 1)
    ahead = _who_was_ahead(board, careers, (edges[1:] + edges[:-1]) / 2)
    past = [name for name, _ in Counter(filter(None, ahead)).most_common()]
    today = [row.player for row in board.players if row.rank and row.player in careers]
    if by_elo:
        ever_ahead = set(past)
        if today:
            ever_ahead.add(today[0])
        is_worth_showing = len(ever_ahead) > 1
    else:
        was_overtaken = any(board.standing_of[name].rank_low not in (1, None) for name in past)
        is_worth_showing = board.fit.changes or was_overtaken
    names = list(dict.fromkeys(today[:_TODAYS_SHOWN] + past))[:_MOST_SHOWN]
    names = list(dict.fromkeys(names + today))[: max(len(names), _FEWEST_SHOWN)]
    all_are_flat = not any(np.ptp(careers[name].ratings) for name in names)
    if not is_worth_showing or len(names) < 2 or all_are_flat:
        return None
    shown = [_thinned(careers[name], edges) for name in names]
    dates = from_timestamp(start), from_timestamp(stop)
    by_month = dates[1].year - dates[0].year < _FEWEST_YEARS
    return Leaders(dates, shown, ahead, by_month, _reigns(board, careers, dates, by_month))


def _reigns(
    board: Board, careers: dict[str, Career], dates: tuple[datetime, datetime], by_month: bool
) -> list[Reign]:
    """Who was ahead at the end of each calendar year or month. The last ends with the games."""
    unit = "datetime64[M]" if by_month else "datetime64[Y]"
    first, last = np.array([moment.date() for moment in dates], unit)
    periods = np.arange(first, last + 1)
    ends = np.minimum(_timestamps((periods + 1).astype("datetime64[s]")) - 1, dates[1].timestamp())
    leaders = zip(_who_was_ahead(board, careers, ends), periods.tolist(), strict=True)
    reigns = []
    for player, run in groupby(leaders, itemgetter(0)):
        starts = [start for _, start in run]
        if player is not None:
            reigns.append(Reign(player, starts[0], starts[-1]))
    return reigns[::-1]


def _rating_careers(board: Board) -> Iterator[Career]:
    """The ratings over time of the players on the main scale who have enough games."""
    enough, are_fixed = board.settings.provisional_below, not (board.fit and board.fit.changes)
    if are_fixed:
        enough = max(enough, board.games_to_separate or 0)
    for standing in board.players:
        if standing.group or standing.games < enough:
            continue
        history = career(board, standing)
        if are_fixed:
            history = [point for point in history if point.played >= enough]
        if not history:
            continue
        times = np.array([seconds(point) for point in history])
        ratings = np.array([point.rating for point in history])
        if standing.player in board.versions:  # a version's rating holds until the next one plays
            times, ratings = times.repeat(2)[1:], ratings.repeat(2)[:-1]
        yield Career(standing.player, times, ratings)


def _elo_careers(board: Board) -> Iterator[Career]:
    """The same by Elo. There are none unless Elo took the games in order of date."""
    runs = elo_runs(board.entries, board.rated, board.elo)
    if any((np.diff(run.dates) < np.timedelta64(0)).any() for run in runs.values()):
        return
    now = max(run.dates[-1] for run in runs.values())
    for standing in board.players:
        if standing.group or standing.games < board.settings.provisional_below:
            continue
        dates, elo = runs[standing.player]
        end = dates[-1] if standing.status == "inactive" else now
        times = _timestamps(np.append(dates, end))
        # An Elo holds until the next game, so the line goes in steps.
        yield Career(standing.player, times.repeat(2)[1:-1], elo.repeat(2))


def _who_was_ahead(board: Board, careers: dict[str, Career], moments: Floats) -> list[str | None]:
    """At each moment, the highest of those who would have been ranked, if there were two."""
    settings, results = board.document.run.settings, board.rated.results
    times = _timestamps(board.entries.column("finished_at")[board.rated.games])
    game, player = results.game[results.first_seats], results.player[results.first_seats]
    games_of = np.split(game[np.argsort(player, kind="stable")], np.bincount(player).cumsum())
    longest_break = Period(settings.inactive_after).days() * _DAY
    best, ahead = np.full(len(moments), -np.inf), np.full(len(moments), None, object)
    contenders = np.zeros(len(moments), np.int64)
    for name, line in careers.items():
        rating = np.interp(moments, line.times, line.ratings, -np.inf, -np.inf)
        played_at = times[games_of[board.rated.index_of[name]]]
        games = np.searchsorted(played_at, moments, "right")
        is_active = (moments - played_at[games - 1] <= longest_break) | (name == settings.anchor)
        may_lead = np.isfinite(rating) & (games >= settings.provisional_below) & is_active
        contenders += may_lead
        leads = may_lead & (rating > best)
        best[leads], ahead[leads] = rating[leads], name
    ahead[contenders < 2] = None
    return list(ahead)


def _thinned(line: Career, edges: Floats) -> Career:
    """The career with about as many corners as the chart has moments."""
    if len(line.times) <= len(edges):
        return line
    times = np.unique(np.clip(edges, line.times[0], line.times[-1]))
    return Career(line.player, times, np.interp(times, line.times, line.ratings))


def _timestamps(dates: Column) -> Floats:
    times: Floats = (dates - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return times
