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
from placings.support.wording import listed, quoted

_HEXADECIMAL = re.compile(r"[0-9a-f]{7,}")
_NUMBER = re.compile(r"(\d+(?:\.\d+)*)")


class Careers(NamedTuple):
    """Each rated player's versions, when it last played, and whether it is inactive."""

    timeline: Timeline
    versions: list[list[str | None]]  # oldest first, or none. None is that of seats that give none.
    last_played: Column  # NaT if none of its games has a date
    inactive: Bools


def careers_of(games: Games, rated: Rated, settings: Settings, report: Report) -> Careers:
    results, dates = rated.results, _dates(games, rated, settings, report)
    version, versions = _lineages(games, rated, report)
    last_played = np.full(results.players, np.datetime64("NaT", "us"))
    dated = ~np.isnat(dates)[results.game]
    last_played[results.player[dated]] = dates[results.game[dated]]
    inactive, day = _retired(rated, settings, report), None
    if dated.any():
        idle = (np.nanmax(last_played) - last_played) / np.timedelta64(1, "D")
        inactive |= idle > settings.inactive_after.days()
        day = dates.astype("datetime64[D]").astype(np.int64) if dated.all() else None
    return Careers(Timeline(day, version), versions, last_played, inactive)


def _dates(games: Games, rated: Rated, settings: Settings, report: Report) -> Column:
    """The rated games' dates. A drift needs them all, unless it is `auto` and there are none."""
    dates = games.column("finished_at")[rated.games]
    if settings.drift == "auto" and len(dates) and np.isnat(dates).all():
        report.note("No rated game has a date, so `drift: auto` does nothing.")
    elif settings.drift:
        needed = np.zeros(len(games), bool)
        needed[rated.games] = True
        dates_of(games, needed, "drift")
    return dates


def _lineages(
    games: Games, rated: Rated, report: Report
) -> tuple[Ints | None, list[list[str | None]]]:
    """Each rated seat's place in its player's lineage, and each lineage's labels."""
    results = rated.results
    lineages: list[list[str | None]] = [[] for _ in rated.names]
    if "version" not in games.columns:
        return None, lineages
    codes, labels = coded_labels(games.column("version")[rated.seats])
    build = distinct_rows(np.column_stack([results.player, codes])).which
    _, first_seat = np.unique(build, return_index=True)
    versions = int(np.count_nonzero(codes[first_seat]))
    if versions > limits.VERSIONS:
        message = f"{versions:,} versions is past the limit of {limits.VERSIONS:,} in all"
        raise PlacingsError(
            Problem(message, field="version", fix="Check that it is the right field.")
        )
    debuts = defaultdict(list)
    columns = (results.player[first_seat], results.game[first_seat], codes[first_seat])
    for number, (player, game, code) in enumerate(zip(*(c.tolist() for c in columns), strict=True)):
        debuts[player].append(_Debut(game, labels[code - 1] if code else "", number))

    rank = np.zeros(len(first_seat), np.int64)
    for player, found in debuts.items():
        if any(debut.label for debut in found):
            ordered = _in_order(found)
            if ordered[-1].game < max(debut.game for debut in found if debut.label):
                report.note(
                    f"The newest version of {quoted(rated.names[player])} is taken to be"
                    f" {quoted(ordered[-1].label)}, though one with a lower number came later."
                    " If that is wrong, give them numbers that rise, such as 2026-01."
                )
            labelled = [debut.build for debut in ordered if debut.label]
            rank[labelled] = 1 + np.arange(len(labelled))
            lineages[player] = [debut.label or None for debut in ordered]
    return rank[build] if versions else None, lineages


class _Debut(NamedTuple):
    """The first game of one of a player's versions."""

    game: int
    label: str
    build: int


def _in_order(debuts: list[_Debut]) -> list[_Debut]:
    """Sort versions by first appearance, or by their numbers if they differ only in those.

    So a label that came late goes just before the next higher one of its kind. Seats with no label
    come first, so that a stray blank is never the newest.
    """
    earliest: dict[tuple[str, ...], int] = {}
    keys, hashes = {}, _commit_hashes([debut.label for debut in debuts])
    for debut in sorted(debuts, key=lambda debut: _numbers(debut.label), reverse=True):
        kind = (debut.label,) if debut.label in hashes else tuple(_NUMBER.split(debut.label)[::2])
        earliest[kind] = min(debut.game, earliest.get(kind, debut.game))
        keys[debut] = bool(debut.label), earliest[kind], kind, _numbers(debut.label), debut.label
    return sorted(debuts, key=keys.__getitem__)


def _commit_hashes(labels: list[str]) -> set[str]:
    """The labels that are commit hashes, whose digits do not give an order.

    One that has no letter is known by being as long as another that has.
    """
    hexadecimal = list(filter(_HEXADECIMAL.fullmatch, labels))
    lengths = {len(label) for label in hexadecimal if not label.isdecimal()}
    return {label for label in hexadecimal if len(label) in lengths}


def _numbers(label: str) -> list[list[int]]:
    return [[int(part) for part in number.split(".")] for number in _NUMBER.findall(label)]


def _retired(rated: Rated, settings: Settings, report: Report) -> Bools:
    if not settings.retired:
        return np.zeros(len(rated.names), bool)
    keys, targets = list(map(name_key, rated.names)), alias_targets(settings.aliases)
    retired = {final_key(name, targets): name for name in settings.retired}
    if unseen := [name for key, name in retired.items() if key not in keys]:
        report.warn(f"retired: no rated game has {listed(unseen)}.")
    return np.array([key in retired for key in keys], bool)
