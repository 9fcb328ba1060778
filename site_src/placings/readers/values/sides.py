"""The columns that may label each seat's side, and the side that a game's `winner` names."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.draft import Draft
from placings.readers.file import BadCellError, Columns, as_list, naming
from placings.readers.reading import Reading
from placings.readers.values import text
from placings.readers.vocabulary import FLAG_OF_SIDE, WINNING_SIDE, is_side, mentions, plain
from placings.support.wording import quoted

_OPPOSITES = {"good": "evil", "evil": "good", "wolf": "village"}
_OPPOSITES |= {"mafia": "town", "spy": "resistance", "impostor": "crew", "home": "away"}
_OPPOSITES |= {"radiant": "dire", "red": "blue", "blue": "red"}
_EVIL = re.compile(
    "evil|bad|wol[fv]|mafi|godfather|sp(y|ies)|impost[eo]r|traitor|saboteur|fascist|hitler|undercover"
    "|assassin|morgana|mordred|oberon|minion|demon|^imp$"
)
_GOOD = re.compile("good|vill?age|town|crew|resistance|liberal|civilian|innocent|human")
_LONER = re.compile("jester|tanner|serialkiller")


class SideColumn(NamedTuple):
    keys: list[str]
    labels: Cells
    is_said: bool  # its name says that it holds sides, as `team` does and `faction` does not
    is_flag: bool = False

    @property
    def may_be_finer(self) -> bool:
        """Whether one side may have several of its labels, as a village has a seer."""
        return not self.is_said and mentions(self.keys[0], "roles?")


def side_columns(draft: Draft, reading: Reading) -> Iterator[SideColumn]:
    """The likeliest first. Our own format has `team` for this, and a site publishes no other."""
    if (stated := stated_roles(reading.settings.fields.get("team"))) and "role" in draft.columns:
        reading.mapped.add("team")
        labels = draft.columns["role"].map(
            lambda role: role and stated.get(name_key(str(role)), role)
        )
        yield SideColumn(reading.sources["role"], _merged(labels), True)
    elif "team" in draft.columns:
        keys = reading.sources["team"]
        yield SideColumn(keys, _merged(draft.columns["team"]), True, _is_flag(keys[0]))
    if reading.is_named("team") or reading.is_published or draft.sizes.max() < 3:
        return
    spares = [spare for spare in reading.spares(draft) if is_side(spare.name)]
    for spare in sorted(spares, key=lambda spare: _doubt(spare.name)):
        labels = spare.load().map(text.as_text).map(partial(side_label, spare.name))
        yield SideColumn(spare.keys, _merged(labels), _doubt(spare.name) < 3, _is_flag(spare.name))
    for field in ("faction", "role"):
        if field in draft.columns:
            yield SideColumn(reading.sources[field], _merged(draft.columns[field]), False)


def stated_roles(theirs: Columns) -> dict[str, str]:
    """The side of each role, from entries such as `village = seer, villager`."""
    entries = [entry.split(" = ", 1) for entry in as_list(theirs) if " = " in entry]
    return {name_key(role): side.strip() for side, roles in entries for role in roles.split(",")}


def _is_flag(name: str) -> bool:
    return bool(FLAG_OF_SIDE.fullmatch(plain(name)))


def _doubt(name: str) -> int:
    """`side` has labels that last from game to game, where `team_name` may have a club's."""
    words = ["sides?", FLAG_OF_SIDE.pattern, "(team|squad|pair).*"]
    return next((n for n, word in enumerate(words) if re.fullmatch(word, plain(name))), len(words))


def side_label(column: str, cell: Any) -> str | None:
    """Under `is_good`, true is `good` and false is `evil`. A seat with `-` has no side."""
    if isinstance(cell, Mapping):
        cell = cell.get("name", cell.get("id", cell))
    if text.is_nothing(cell):
        return None
    if found := FLAG_OF_SIDE.fullmatch(plain(column)) or re.match(r"(?i)is[\W_](\w+)$", column):
        side = found[1].lower()
        with suppress(BadCellError):
            return side if text.flag(cell) else _OPPOSITES.get(_stem(side), f"not {side}")
    return str(cell).lower() if isinstance(cell, bool) else text.label(cell)


def _merged(labels: Cells) -> Cells:
    """One code, and one spelling, for labels that differ only as names may."""
    labels = labels.map(lambda label: label if isinstance(label, str) else text.as_text(label))
    spelling = {name_key(label): label for label in reversed(labels.values) if label}
    return labels.map(lambda label: spelling[name_key(label)] if label else None).merged()


def find_winning_side(draft: Draft, reading: Reading) -> None:
    """Where the winner is no player, put it in the words of the column whose labels it uses."""
    if "winner" not in draft.columns:
        return
    winners = draft.columns["winner"]
    words = {label[0] for label in winners.values if label and not label[1:]}
    words = {word for word in words if word.lower() not in text.TIES and not text.is_nothing(word)}
    names = (name_key(name or "") for name in draft.columns["player"].values)
    if 2 * len({*map(name_key, words)}.intersection(names)) >= len(words):
        return
    columns = side_columns(draft, reading)
    found = [(column, _meanings(words, reading.label("winner"), column)) for column in columns]
    options = [(column, winners.map(partial(_in_words, meant))) for column, meant in found if meant]
    if options:
        column, winners = max(options, key=lambda one: _games_named(one[0].labels, one[1], draft))
        draft.columns |= {WINNING_SIDE: column.labels, "winner": winners}
    elif "role" in draft.columns and len(words) < 5 and draft.sizes.max() > 2:
        _ask_for_sides_of_roles(words, draft, reading)


def _games_named(labels: Cells, winners: Cells, draft: Draft) -> int:
    """How many games have a seat with their winner's label."""
    named = winners.map(lambda label: label and label[0]).array()[draft.game_of_seat]
    return int(np.count_nonzero(draft.count((named == labels.array()) & labels.given())))


def _in_words(meant: dict[str, str], label: tuple[str, ...] | None) -> tuple[str, ...] | None:
    return label and tuple(meant.get(word, word) for word in label)


def _ask_for_sides_of_roles(words: set[str], draft: Draft, reading: Reading) -> None:
    """Only the game's rules say that a seer wins with the village, so this is never assumed."""
    roles = sorted(filter(None, _merged(draft.columns["role"]).values))
    named = {role: word for role in roles for word in words if _stem(word) == _stem(role)}
    evil = [word for word in words if _EVIL.search(plain(word))]
    good = [word for word in sorted(words) if word not in evil]
    good = [word for word in good if _GOOD.search(plain(word))] or good
    if reading.is_named("team") or reading.settings.teams is False or len(roles) < 2:
        return
    if not (named or evil or any(_EVIL.search(plain(role)) for role in roles)):
        return
    sides: dict[str, list[str]] = {}
    for role in roles:
        camp = [*evil, "evil"] if _EVIL.search(plain(role)) else [*good, "good"]
        sides.setdefault(
            named.get(role, role if _LONER.search(plain(role)) else camp[0]), []
        ).append(role)
    entries = [f"{side} = {', '.join(members)}" for side, members in sides.items()]
    reading.is_of_teams = True
    message = f"names a side, such as {quoted(min(words))}, but no column says who was on it"
    fix = 'Under `fields`, list each side\'s roles as `team: ["village = seer, villager", ...]`.'
    reading.reject(None, reading.label("winner"), message, fix, naming("team", entries))


def _meanings(words: set[str], winner: str, column: SideColumn) -> dict[str, str]:
    """The label for each word. A role that never wins may be on the side of another that does."""
    labels = {column.labels.values[code] for code in np.unique(column.labels.codes)} - {None}
    by_stem = {_stem(label): label for label in labels}
    by_key = {name_key(label): label for label in labels}
    found = {word: by_key.get(name_key(word)) or by_stem.get(_stem(word)) for word in words}
    meant = {word: label for word, label in found.items() if label}
    # Of the two sides that a flag tells apart, only one has its name in the file.
    others, rest = words - meant.keys(), labels - {*meant.values()}
    if column.is_flag and len(others) == len(rest) == len(meant) == 1:
        meant[others.pop()] = rest.pop()
    if plain(winner) in ("result", "outcome", "score") and all(map(str.isdecimal, meant)):
        return {}  # as likely a score as a side
    return {} if column.may_be_finer and len(labels) > 2 and rest else meant


def _stem(label: str) -> str:
    """Equal for `Werewolves win` and `wolf`, for `village` and `villagers`, or `Team 1` and `1`."""
    word = re.sub(r"^(the|team|side|were)(?=.)|(?<=.)(team|side|wins?|won)$", "", plain(label))
    for plural, one in (("ves$", "f"), ("ies$", "y"), ("(?<=...)s$", ""), ("(?<=...)er?$", "")):
        word = re.sub(plural, one, word)
    return word
