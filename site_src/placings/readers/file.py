"""One file as it is being read: its problems, and the changes of settings that may mend them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

import msgspec
import numpy as np

from placings.errors import MOST_PROBLEMS, PlacingsError, Problem
from placings.readers.fields import OWN_PLAYER, Theirs, as_list, paths_in, plain, short_name
from placings.readers.paging import Paging
from placings.settings import Settings
from placings.support.arrays import Bools, Ints
from placings.support.report import Report
from placings.support.wording import counted

Change = dict[str, Any]  # settings to add to the user's own


class BadCellError(ValueError):
    """Raised with what is wrong with a value, how to fix it, and any changes that might."""


class Suggestion(NamedTuple):
    """A change that has been tried, and what came of it."""

    settings: Change
    games: int  # that would be rated
    players: int
    example: str

    def __str__(self) -> str:
        return f"{counted(self.games, 'game')}, {counted(self.players, 'player')}; {self.example}"


@dataclass
class Faults:
    """When one-game files are read as one, `pooled` names them and a line is an index into it."""

    name: str
    pooled: list[str] | None = None
    problems: list[Problem] = field(default_factory=list)
    total: int = 0
    remedies: list[Change] = field(default_factory=list)  # not yet tried; the likeliest first
    rows: dict[int, Problem] = field(default_factory=dict)  # by line: a fault of that row alone
    is_of_file: bool = False  # some fault is no one row's, so leaving rows out cannot mend it
    # What a person could be asked: the field that has no column, and words that mean nothing to us.
    lacking: str | None = None
    unknown_words: dict[str, list[str]] = field(default_factory=dict)

    def copy(self) -> "Faults":
        return replace(
            self, problems=[*self.problems], rows={**self.rows}, remedies=[], unknown_words={}
        )

    def where(self, line: int) -> str:
        return f"{self.name}, line {line}" if self.pooled is None else self.pooled[line]

    def add(
        self, line: int | None, field: str | None, message: str, fix: str, *remedies: Change
    ) -> None:
        self.total += 1
        self.remedies += [remedy for remedy in remedies if remedy not in self.remedies]
        self.problems.append(self._problem(line, field, message, fix))
        if line is None or any("date_order" in remedy for remedy in remedies):
            self.is_of_file = True
        else:
            self.rows.setdefault(int(line), self.problems[-1])
        if len(self.problems) >= 50 * MOST_PROBLEMS:
            self.stop_if_any()

    def add_where(
        self, faulty: Bools, lines: Ints, field: str, describe: Callable[[int], tuple[Any, ...]]
    ) -> None:
        """`describe` gives the message, the fix and any remedies for an index of `faulty`."""
        indices = np.flatnonzero(faulty)
        self.total += max(0, len(indices) - MOST_PROBLEMS)
        for index in indices[:MOST_PROBLEMS].tolist():
            self.add(lines[index], field, *describe(index))
        for line in lines[indices[MOST_PROBLEMS:]].tolist():
            self.rows.setdefault(line, self._problem(line, field, "has such a fault too", None))

    def stop(
        self, line: int | None, field: str | None, message: str, fix: str, *remedies: Change
    ) -> NoReturn:
        self.is_of_file = True
        self.add(line, field, message, fix, *remedies)
        raise self._error()

    def stop_if_any(self) -> None:
        if self.problems:
            raise self._error()

    def _problem(
        self, line: int | None, field: str | None, message: str, fix: str | None
    ) -> Problem:
        if self.pooled is not None and line is not None:
            return Problem(message, self.pooled[line], None, field, fix)
        return Problem(message, self.name, line and int(line), field, fix)

    def _error(self) -> PlacingsError:
        in_order = sorted(self.problems, key=lambda p: (p.line is None, p.line or 0))
        return PlacingsError(*in_order, total=self.total)


class Batch(NamedTuple):
    """An engine's file: a part of an arena's games, whose ids may repeat."""

    known_sides: frozenset[str]  # the name keys of the labels that the arena's team-mates have
    keeps_names: bool = False  # with any versions that are in them


@dataclass
class File:
    faults: Faults
    settings: Settings
    report: Report
    format: str = ""
    encoding: str = ""
    paging: Paging | None = None  # what the object around the games says of other pages
    batch: Batch | None = None
    prefers_comma: bool = False  # semicolons part the cells, so `1.234` may be a thousand
    blank_lines: set[int] = field(default_factory=set)

    def on_trial(self, settings: Settings) -> "File":
        """The file under other settings, with faults and a report of its own."""
        return replace(self, settings=settings, faults=self.faults.copy(), report=Report())

    @property
    def is_own(self) -> bool:
        """Whether the mapping is that of the placings format."""
        return self.settings.fields.get("player") == OWN_PLAYER

    @cached_property
    def spoken_for(self) -> set[str]:
        """The plain names of the columns that the settings mention."""
        mapped = self.settings.fields.values()
        names = [name for theirs in mapped for name in (*as_list(theirs), *paths_in(theirs))]
        return set(map(plain, [*names, *self.settings.ignore, *self.settings.split]))

    def label(self, field: str) -> str:
        """A field as the file names it."""
        fields = self.settings.fields
        theirs = fields.get(field) or (field in ("player", "place") and fields.get("order"))
        return short_name(theirs or field)


def naming(field: str, theirs: Theirs | None) -> Change:
    """The change that names a field's columns."""
    is_one = isinstance(theirs, list) and len(theirs) == 1
    return {"fields": {field: theirs[0] if theirs and is_one else theirs}}


def merged(settings: Change, change: Change) -> Change:
    """Entries are added to a mapping and items to a list. `games` and the rest are replaced."""
    both = dict(settings)
    for key, value in change.items():
        if key == "labels":
            value = merged(both.get(key, {}), value)
        elif isinstance(value, dict):
            value = {**both.get(key, {}), **value}
        elif isinstance(value, list) and key != "games":
            value = list(dict.fromkeys([*both.get(key, []), *value]))
        both[key] = value
    return both


def changed(settings: Settings, change: Change) -> Settings:
    current = {key: getattr(settings, key) for key in change}
    return msgspec.structs.replace(settings, **merged(current, change))
