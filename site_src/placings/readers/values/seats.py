"""The words for seats and sides, as columns and winner cells have them."""

import re
from collections.abc import Sequence
from typing import Any

from placings.readers.headers import AND, PLACEHOLDER, plain, words_in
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
    names = [plain("".join(own)) for own in words]
    for usual in SEAT_NAMES:
        pairs = list(zip(usual, names, strict=False))
        has_labels = len(pairs) == len(names) and all(label in name for label, name in pairs)
        if has_labels and len({_without(label, name) for label, name in pairs}) == 1:
            return list(usual[: len(names)])
    shared = set.intersection(*({word.lower() for word in own} for own in words))
    labels = [" ".join(word for word in own if word.lower() not in shared) for own in words]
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
