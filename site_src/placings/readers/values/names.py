"""A player's name, and its version, as `player_pattern` finds them in a cell."""

import re
from collections.abc import Callable
from typing import Any

from placings.errors import PlacingsError, Problem
from placings.games.names import by_pattern
from placings.readers.values import text


def name_splitter(player_pattern: str | None) -> Callable[[Any], tuple[str, str | None]]:
    """From a cell to the player's name and the version in it."""
    if player_pattern is None:
        return lambda cell: (text.name(cell), None)
    pattern = _compiled(player_pattern)

    def split(cell: Any) -> tuple[str, str | None]:
        name, version = by_pattern(text.name(cell), pattern)
        return text.name(name), text.version(version)

    return split


def name_parser(player_pattern: str | None) -> Callable[[Any], str]:
    """From a cell to the name in it. A name with a version stays whole until its game is made."""
    if player_pattern is None or gives_versions(player_pattern):
        return text.name
    split = name_splitter(player_pattern)
    return lambda cell: split(cell)[0]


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
