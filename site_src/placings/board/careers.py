"""When each rated game was played, in which version, and who is still active."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from placings.board.rated import Rated
from placings.errors import PlacingsError, Problem
from placings.games.chronology import dates_of
from placings.games.names import alias_targets, coded_labels, final_key, name_key
from placings.games.table import Column, Games
from placings.rating import Timeline
from placings.settings import Settings
from placings.support import limits
from placings.support.arrays import Bools, Ints, distinct_rows
from placings.support.report import Report
from placings.support.wording import counted, listed, quoted

_GAMES_A_STRAY, _MOST_STRAYS, _FAR = 20, 3, np.timedelta64(2 * 365, "D")
_NUMBER = re.compile(r"(\d+(?:\.\d+)*)")


class Careers(NamedTuple):
    """By rated player."""

    timeline: Timeline
    versions: list[list[str | None]]  # oldest first, or none. None is that of seats that give none.
    last_played: Column  # NaT unless every game has a date
    inactive: Bools


def careers(games: Games, rated: Rated, settings: Settings, report: Report) -> Careers:
    results, dates = rated.results, _dates(games, rated, settings, report)
    inactive = _retired(rated, settings, report)
    if dates is None:
        version, versions = _lineages(games, rated, None, report)
        never = np.full(results.players, np.datetime64("NaT", "us"))
        return Careers(Timeline(None, version), versions, never, inactive)
    trusted = _without_strays(games, rated, dates, report)
    version, versions = _lineages(
        games, rated, np.where(trusted == dates, dates, trusted[-1]), report
    )
    last_game = np.zeros(results.players, np.int64)
    last_game[results.player] = results.game
    idle = (trusted[-1] - trusted[last_game]) / np.timedelta64(1, "D")
    inactive |= idle > settings.inactive_after.days()
    return Careers(Timeline(_days(trusted), version), versions, dates[last_game], inactive)


def _without_strays(games: Games, rated: Rated, dates: Column, report: Report) -> Column:
    """One mistyped year must not make everyone inactive, or stretch every walk."""
    few = min(len(dates) // _GAMES_A_STRAY, _MOST_STRAYS)
    reach = max(dates[-1 - few] - dates[few], _FAR)
    near = dates[(dates >= dates[few] - reach) & (dates <= dates[-1 - few] + reach)]
    trusted: Column = np.clip(dates, near[0], near[-1])
    for game in np.flatnonzero(trusted != dates).tolist():
        report.warn(
            f"{_where(games, rated.games[game])}: {dates[game].astype('M8[D]')} is far from"
            f" the other games' dates, so it counts as {trusted[game].astype('M8[D]')}."
            " Correct it if it is mistyped."
        )
    return trusted


def _where(games: Games, game: int) -> str:
    return games.problem(game, None, "", "").place


def _dates(games: Games, rated: Rated, settings: Settings, report: Report) -> Column | None:
    """Of the rated games, if they all have one."""
    needed = np.zeros(len(games), bool)
    needed[rated.games] = settings.drift not in ("auto", 0)
    dates = dates_of(games, needed, "drift")[rated.games]
    undated = np.isnat(dates)
    if undated.any() and not undated.all():
        report.note(
            f"{counted(int(undated.sum()), 'rated game')} of {len(dates):,} without a date "
            f"({_where(games, rated.games[undated.argmax()])}), so strengths are taken as "
            "fixed and nobody is inactive. Give every game a `finished_at` to follow change."
        )
    return None if undated.any() or len(dates) == 0 else dates


def _days(dates: Column) -> Ints:
    return dates.astype("datetime64[D]").astype(np.int64)


def _lineages(
    games: Games, rated: Rated, dates: Column | None, report: Report
) -> tuple[Ints | None, list[list[str | None]]]:
    """Each rated seat's place in its player's lineage, and each lineage's labels."""
    results = rated.results
    lineages: list[list[str | None]] = [[] for _ in rated.names]
    if "version" not in games.columns:
        return None, lineages
    codes, labels = coded_labels(games.column("version")[rated.seats])
    build = distinct_rows(np.column_stack([results.player, codes]))[1]
    by_time = np.argsort(results.game if dates is None else dates[results.game], kind="stable")
    first_seat = by_time[np.unique(build[by_time], return_index=True)[1]]
    if (versions := int(np.count_nonzero(codes[first_seat]))) > limits.VERSIONS:
        message = f"{versions:,} versions is past the limit of {limits.VERSIONS:,} in all"
        raise PlacingsError(
            Problem(message, field="version", fix="Check that it is the right field.")
        )
    game = results.game[first_seat]
    days, moments = (0 * game, game) if dates is None else (_days(dates[game]), dates[game])
    debuts = defaultdict(list)
    columns = (results.player[first_seat], days, moments, codes[first_seat])
    for own, (player, day, moment, code) in enumerate(
        zip(*(c.tolist() for c in columns), strict=True)
    ):
        debuts[player].append(_Debut(day, moment, labels[code - 1] if code else "", own))

    rank = np.zeros(len(first_seat), np.int64)
    for player, found in debuts.items():
        if any(debut.label for debut in found):
            found, is_doubtful = _in_order(found)
            if is_doubtful:
                report.note(
                    f"The versions of {quoted(rated.names[player])} did not first play in order of"
                    f" number. The newest is taken to be {quoted(found[-1].label)}."
                )
            rank[[debut.build for debut in found]] = 1 + np.arange(len(found))
            lineages[player] = [debut.label or None for debut in found]
    return rank[build] if any(own[1:] for own in lineages) else None, lineages


class _Debut(NamedTuple):
    day: int
    moment: object
    label: str
    build: int


def _in_order(debuts: list[_Debut]) -> tuple[list[_Debut], bool]:
    """By first appearance. Within a day, labels that differ only in their numbers go by those.

    Also says whether the two orders disagree. Seats with no label come first, so that a stray
    blank is never the newest.
    """
    blank, labelled = ([d for d in sorted(debuts) if bool(d.label) == has] for has in (False, True))
    parts = {debut.label: _NUMBER.split(debut.label) for debut in labelled}
    if len({tuple(own[::2]) for own in parts.values()}) > 1:
        return blank + labelled, False

    def number(debut: _Debut) -> list[list[int]]:
        return [[int(n) for n in own.split(".")] for own in parts[debut.label][1::2]]

    ordered = sorted(labelled, key=lambda debut: (debut.day, number(debut), debut.label))
    return blank + ordered, labelled != sorted(labelled, key=number)


def _retired(rated: Rated, settings: Settings, report: Report) -> Bools:
    if not settings.retired:
        return np.zeros(len(rated.names), bool)
    keys, targets = list(map(name_key, rated.names)), alias_targets(settings.aliases)
    retired = {final_key(name, targets): name for name in settings.retired}
    if unseen := [name for key, name in retired.items() if key not in keys]:
        report.warn(f"retired: no rated game has {listed(unseen)}.")
    return np.array([key in retired for key in keys], bool)
