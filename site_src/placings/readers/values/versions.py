"""Which build of its player a seat had: from a column that is plainly that, or from the name."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from placings.errors import PlacingsError, Problem
from placings.games.names import by_pattern, name_key
from placings.games.table import Games
from placings.readers.cells import Cells
from placings.readers.draft import Draft
from placings.readers.file import BadCellError
from placings.readers.reading import Layout, Reading, Spare
from placings.readers.values import text
from placings.readers.vocabulary import USUAL, plain
from placings.support.arrays import Bools, Ints, distinct_rows

Splitter = Callable[[Any], tuple[str, str | None]]


def version_label(cell: Any) -> str | None:
    """As written, since `1.0` is not `1`."""
    found = None if text.is_nothing(cell) else text.text(cell)
    return found and found.strip()


def name_splitter(player_pattern: str | None) -> Splitter:
    """From a cell to the player's name and the version in it."""
    if player_pattern is None:
        return lambda cell: (text.name(cell), None)
    pattern = _compiled(player_pattern)

    def split(cell: Any) -> tuple[str, str | None]:
        name, version = by_pattern(text.name(cell), pattern)
        return text.name(name), version_label(version)

    return split


def gives_versions(player_pattern: str | None) -> bool:
    return player_pattern is not None and _compiled(player_pattern).groups == 2


def _compiled(player_pattern: str) -> re.Pattern[str]:
    try:
        pattern = re.compile(player_pattern)
        if pattern.groups != 1 and (pattern.groups != 2 or "version" not in pattern.groupindex):
            raise re.error("it needs exactly one group, besides any that is named `version`")
    except re.error as error:
        fix = r"Write a regular expression whose group is the name, such as 'Seat\d+_(.+)'."
        raise PlacingsError(Problem(str(error), field="player_pattern", fix=fix)) from None
    return pattern


def with_versions_of_names(games: Games, player_pattern: str | None) -> Games:
    """The last step of a reading, so that to every check `bot-v1` is not `bot-v2`."""
    if not gives_versions(player_pattern):
        return games
    seats = Cells(games.player, games.names).compact().map(name_splitter(player_pattern))
    names = seats.map(lambda seat: seat[0]).merged()
    games = replace(games, player=names.codes, names=names.values)
    versions = Cells.of(games.column("version").tolist()).otherwise(seats.map(lambda s: s[1]))
    return games.with_columns(version=versions.array()) if versions.given().any() else games


def player_codes(draft: Draft) -> Ints:
    """A code for each player, and one for each of its versions, since those can be opponents."""
    players = _keys(draft.columns["player"])
    if "version" not in draft.columns:
        return players
    return distinct_rows(np.column_stack([players, _keys(draft.columns["version"])]))[1]


def _keys(labels: Cells) -> Ints:
    return labels.map(lambda label: label and name_key(label)).merged().codes


def find_versions(draft: Draft, reading: Reading) -> None:
    """A `version` is as likely to be the game's, so it is read only where it is a seat's own."""

    def is_of_seats(spare: Spare, labels: Cells) -> bool:
        if reading.layout is Layout.SEAT_ROWS:
            return _tells_sides_apart(labels, draft)
        if any(spare.keys == own.keys for own in reading.seat_spares):
            return not _is_one_number(spare, reading)
        return False

    def by_slot(spare: Spare) -> Spare:
        return spare._replace(load=lambda: spare.load().take(draft.slot))

    if "version" in reading.settings.fields:
        return
    # `white.version` is inside a column that is read, so it is not among the unread ones.
    inner = [
        by_slot(own)
        for own in reading.seat_spares
        if reading.seen.keys().isdisjoint(own.keys)
        and reading.settled.isdisjoint(map(plain, [own.name, *own.keys]))
    ]
    take_versions([*reading.spares(draft), *inner], is_of_seats, draft, reading)


def take_versions(
    spares: Sequence[Spare], fits: Callable[[Spare, Cells], bool], draft: Draft, reading: Reading
) -> None:
    """Read the first of the spares, by its name, that holds labels and fits."""
    for spare in (one for tier in USUAL["version"] for one in spares if plain(one.name) in tier):
        try:
            labels = spare.load().map(version_label)
        except BadCellError:
            continue
        is_loadout = plain(spare.name).startswith("build") and not _are_numbered(labels.values)
        if labels.given().any() and not is_loadout and fits(spare, labels):
            reading.use("version", spare.keys)
            draft.columns["version"] = labels
            if not plain(spare.name).startswith("version"):
                reading.report.note(
                    f"{reading.faults.name}: `{reading.label('version')}` is read as each player's"
                    " version. If it is not, list it under `ignore`."
                )
            return


def _are_numbered(labels: Iterable[str | None]) -> bool:
    """A `build` may also be what a player chose to play, such as `tank` or `rush`."""
    given = set(filter(None, labels))
    return 2 * sum(any(map(str.isdigit, label)) for label in given) > len(given)


def _is_one_number(spare: Spare, reading: Reading) -> bool:
    """`"version": [1, 4]` has an entry for each of two players only by chance."""
    if reading.seat_table and spare.keys[0] in reading.seat_table.keys:
        return False
    return text.is_list(reading.table.sample(spare.keys[0])) and plain(spare.name)[-1] != "s"


def _tells_sides_apart(labels: Cells, rows: Draft) -> bool:
    """Whether games, and not just a slip in a few, have a version that only one side has.

    Games of two patches that share an id have none. Nor has one with its patch on its first row.
    """
    game, given = rows.columns["id"].merged().codes, labels.given()
    if not (given & _is_later(game)).any():
        return False
    team = rows.column("team").map(text.as_text).merged()
    side = np.where(team.given(), team.codes, len(team.values) + np.arange(len(game)))
    example, part = distinct_rows(np.column_stack([game, _keys(labels)]))
    sides = np.bincount(part[distinct_rows(np.column_stack([part, side]))[0]])
    is_one_of_several = np.bincount(game[example])[game[example]] > 1
    apart = np.unique(game[example][given[example] & is_one_of_several & (sides == 1)])
    return 10 * len(apart) > len(np.unique(game[given]))


def _is_later(game: Ints) -> Bools:
    later = np.ones(len(game), np.bool_)
    later[np.unique(game, return_index=True)[1]] = False
    return later
