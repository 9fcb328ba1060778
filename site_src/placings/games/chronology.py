"""The order in which games were played."""

import numpy as np

from placings.games.table import Column, Games
from placings.support.arrays import Bools, Ints
from placings.support.report import Report


def oldest_first(games: Games, report: Report) -> Games:
    """The games bottom-up if their dates fall more often than they rise; else as they are."""
    dates = games.column("finished_at")
    steps = np.diff(dates[~np.isnat(dates)].astype(np.int64))
    if np.sign(steps).sum() >= 0:
        return games
    report.note(f"{games.files[games.file[0]]} lists the newest games first: read bottom-up.")
    return games.take(np.arange(len(games))[::-1])


def in_time_order(games: Games, report: Report) -> tuple[Games, Ints]:
    """The games by date, and the index of each in the files' order.

    Games of one moment stay in the files' order, which is bottom-up where the newest come first.
    A game with no date keeps its place, and the others are sorted around it.
    """
    games = oldest_first(games, report)
    dates, order = games.column("finished_at"), np.arange(len(games))
    dated = np.flatnonzero(~np.isnat(dates))
    if (dates[dated[1:]] >= dates[dated[:-1]]).all():
        return games, order
    order[dated] = dated[np.argsort(dates[dated], kind="stable")]
    return games.take(order), order


def in_the_future(games: Games) -> Bools:
    """The games that are dated after tomorrow, which no time zone can explain."""
    return games.column("finished_at") > np.datetime64("now") + np.timedelta64(1, "D")


def refuse_future(games: Games, rated: Bools) -> None:
    """Stop at a result dated after tomorrow: one mistyped year would make all others inactive."""
    is_future = in_the_future(games) & rated
    fix = "Correct the date. If its day and month are swapped, set `date_order`."
    games.refuse(is_future, "finished_at", "is in the future, but the game has a result", fix)


def dates_of(games: Games, needed: Bools, setting: str) -> Column:
    """When each game finished, for a setting that cannot judge the `needed` ones without."""
    dates = games.column("finished_at")
    fix = f"Give every game a date, or remove `{setting}`."
    games.refuse(np.isnat(dates) & needed, "finished_at", f"missing, but `{setting}` is set", fix)
    return dates
