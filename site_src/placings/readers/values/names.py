"""Players' names as cells write them, and seats' labels as headers write them."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from placings.errors import PlacingsError, Problem
from placings.games.names import by_pattern
from placings.readers.fields import AND, PLACEHOLDER, plain, words_in
from placings.readers.values import text
from placings.readers.values.text import word_of

SEAT_NAMES = (
    ("home", "away"),
    ("white", "black"),
    ("left", "right"),
    ("red", "blue"),
    ("east", "south", "west", "north"),
    tuple("abcdefgh"),
    tuple(map(str, range(101))),
    tuple(map(str, range(1, 101))),
)
_AROUND = re.compile(
    r"^(the|team|side|pair|player|model|agent|bot|were)(?=.)|^[pt](?=\d)|(?<=.)(team|side|wins?|won)$"
)
_PLURALS = (("ves$", "f"), ("ies$", "y"), ("(?<=...)s$", ""), ("(?<=...)er?$", ""))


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


def side_key(label: Any) -> str:
    """Equal for `Werewolves win` and `wolf`, for `village` and `villagers`, or `Team 1` and `1`."""
    word = word_of(label)
    if re.match(r"[-−]\d|\d+[-–:.]\d", word):  # -1 is not side 1, and 1-0 is not side 10
        return word
    word = _AROUND.sub("", plain(word))
    for plural, one in _PLURALS:
        word = re.sub(plural, one, word)
    return word


def seat_labels(columns: Sequence[str]) -> list[str]:
    """What tells the columns apart: `home` and `away` for `home_team` and `away_team`."""
    words = [_common_words(PLACEHOLDER.sub("", column)) for column in columns]
    names = [plain("".join(header)) for header in words]
    for usual in SEAT_NAMES:
        pairs = list(zip(usual, names, strict=False))
        has_labels = len(pairs) == len(names) and all(label in name for label, name in pairs)
        if has_labels and len({_without(label, name) for label, name in pairs}) == 1:
            return list(usual[: len(names)])
    shared = set.intersection(*({word.lower() for word in header} for header in words))
    labels = [" ".join(word for word in header if word.lower() not in shared) for header in words]
    if all(labels) and len(set(labels)) == len(labels):
        return labels
    if any(AND in column for column in columns):
        return [str(number) for number in range(1, len(columns) + 1)]
    return list(columns)


def _common_words(column: str) -> list[str]:
    """`red` for `red_1 + red_2`."""
    members = zip(*map(words_in, column.split(AND)), strict=False)
    return [words[0] for words in members if len(set(words)) == 1]


def _without(label: str, name: str) -> str:
    return name.removesuffix(label) if name.endswith(label) else name.replace(label, "", 1)
