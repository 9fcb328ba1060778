"""A mapping while it is being worked out, and the columns that it could still use."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, NoReturn

from msgspec.structs import replace

from placings.errors import PlacingsError
from placings.readers.fields import (
    OWN_PLAYER,
    Theirs,
    as_list,
    paths_in,
    placeholders_in,
    plain,
    short_name,
)
from placings.readers.file import BadCellError, Change, File, merged
from placings.readers.mapping.paths import Matches, Paths
from placings.readers.mapping.rows import chosen_rows, with_cells_prepared
from placings.readers.table import Table, is_written_by_placings
from placings.readers.values import numbers, text
from placings.readers.values.dates import looks_like_date
from placings.settings import Settings
from placings.settings.types import Wanted
from placings.support.wording import listed

_VERDICTS = text.TIES | {"w", "win", "won", "l", "loss", "lost", "true", "false", "yes", "no"}
# A date can be a part of the id, and a model can be the player.
_MAY_SHARE = {"finished_at": "id", "id": "finished_at", "model": "player"}


class Layout(StrEnum):
    NESTED = "nested seats"
    LISTS = "lists or objects of players"
    ORDER = "finishing orders"
    SEAT_ROWS = "a row per seat"
    SEAT_COLUMNS = "a group of columns per seat"
    PLAYER_COLUMNS = "columns per player"
    CROSS_TABLE = "a cross-table"


class Column(NamedTuple):
    """Something in the file that could be one of our fields."""

    word: str  # its name without what tells the seat: `score` for `home_score, away_score`
    theirs: Theirs  # as a saved mapping would name it

    @property
    def name(self) -> Theirs:
        """The column as a person would name it: `rank` for `players.{n}.rank`."""
        if isinstance(self.theirs, str) and ".{" in self.theirs and "=" not in self.theirs:
            return short_name(self.theirs)
        return self.theirs

    def __str__(self) -> str:
        return ", ".join(as_list(self.name))


@dataclass
class Proposal:
    written: Table  # as the file has it
    file: File  # whose settings are the hints
    mapping: Change = field(default_factory=dict)  # what is added to them
    layout: Layout | None = None
    per_seat: list[Column] = field(default_factory=list)
    per_game: list[Column] = field(default_factory=list)
    seat_objects: list[str] = field(default_factory=list)  # paths such as `players.{n}`
    named: set[str] = field(default_factory=set)  # the fields that the hints settle
    set_aside: list[str] = field(default_factory=list)  # columns that proved to be something else
    no_players: list[str] = field(default_factory=list)  # columns that `{player}` must not match
    remarks: list[str] = field(default_factory=list)  # for notes
    id_is_a_label: bool = False  # such as a title or a date, which is not made to tell games apart
    table: Table = field(init=False)  # with the cells split and filled down

    def __post_init__(self) -> None:
        self.table = with_cells_prepared(self.written, self.file)
        fields = self.hints.fields
        self.named = {name for name, theirs in fields.items() if theirs is None}
        self.mapping = {"fields": dict.fromkeys(self.named)}

    @property
    def hints(self) -> Settings:
        return self.file.settings

    @property
    def fields(self) -> dict[str, Theirs | None]:
        found: dict[str, Theirs | None] = self.mapping["fields"]
        return found

    @property
    def settings(self) -> Settings:
        hints = {key: getattr(self.hints, key) for key in self.mapping if key != "fields"}
        return replace(self.hints, **merged(hints, self.mapping))

    @property
    def seating(self) -> Theirs | None:
        """The path or the columns that name the players."""
        return self.fields.get("player") or self.fields.get("order")

    @property
    def is_own(self) -> bool:
        return self.fields.get("player") == OWN_PLAYER

    @property
    def is_published(self) -> bool:
        return self.is_own and is_written_by_placings(self.table)

    def keep_only(self, key: str, wanted: Wanted) -> None:
        self.adopt(rows={key: wanted})
        file = dataclasses.replace(self.file, settings=Settings(rows={key: wanted}))
        self.written = chosen_rows(self.written, file)
        self.table = with_cells_prepared(self.written, self.file.on_trial(self.settings))

    def leave_out(self, key: str, words: list[str]) -> None:
        self.keep_only(key, {"not": words})

    def matches(self, theirs: Theirs | None) -> Matches | None:
        try:
            return Paths(self.table, self.file.on_trial(self.settings)).matches(theirs or [])
        except PlacingsError:  # of cells that are not what the path takes them for
            return None

    def adopt(self, **change: Any) -> None:
        self.mapping = merged(self.mapping, change)
        if "split" in change or "fill_down" in change:
            self.table = with_cells_prepared(self.written, self.file.on_trial(self.settings))

    def map(self, field: str, theirs: Theirs | None) -> None:
        self.fields[field] = theirs

    def key_items_by(self, items: str, key: str) -> None:
        """Turn `players.{n}` into `players.{n=id}`, in every path that leads through it."""
        keyed = f"{items.removesuffix('}')}={key}}}"

        def rekeyed(theirs: Theirs) -> Theirs:
            return theirs.replace(items, keyed) if isinstance(theirs, str) else theirs

        self.fields.update({name: path and rekeyed(path) for name, path in self.fields.items()})
        self.per_seat = [Column(word, rekeyed(theirs)) for word, theirs in self.per_seat]

    def is_guess(self, field: str) -> bool:
        """Whether it is read from a column that neither the hints nor our format name."""
        theirs = self.fields.get(field)
        if not theirs or field in self.named:
            return False
        return not (self.is_own and short_name(theirs) == field)

    def label(self, field: str) -> str:
        return short_name(self.fields.get(field) or field)

    def free(self, columns: Iterable[Column], field: str = "") -> list[Column]:
        """The columns that no other field reads, and that the hints do not set aside."""
        others = (f for f in self.fields if "." not in f and f != _MAY_SHARE.get(field))
        taken = {path for other in others for path in paths_in(self.fields[other])}
        taken |= {path.partition(".{")[0] for path in taken}
        hinted = (f for f in self.hints.fields if "." not in f and f != _MAY_SHARE.get(field))
        aside = [path for other in hinted for path in paths_in(self.hints.fields[other])]
        set_aside = set(map(plain, [*aside, *self.hints.ignore, *self.hints.rows, *self.set_aside]))
        return [
            column
            for column in columns
            if taken.isdisjoint(paths_in(column.theirs))
            and set_aside.isdisjoint(map(plain, paths_in(column.name)))
        ]

    def free_keys(self) -> list[str]:
        return [column.word for column in self.free(Column(key, key) for key in self.table.keys)]

    def values(self, theirs: Theirs | None) -> list[Any]:
        """Some of the distinct values that a path names, without the empty ones."""
        found = []
        for path in paths_in(theirs) if not placeholders_in(theirs) else as_list(theirs):
            if not placeholders_in(path):
                found += self.table.first_values(key) if (key := self.table.resolve(path)) else []
            elif matches := self.matches(path):
                found += [one for one in matches.cells.values[:200] if not text.is_nothing(one)]
        return found

    def words(self, theirs: Theirs | None) -> set[str]:
        return set(map(text.word_of, self.values(theirs)))

    def ask(
        self, line: int | None, label: str | None, message: str, fix: str, *answers: Change
    ) -> NoReturn:
        """Stop with a question. Each answer is a change of settings, the likeliest first."""
        self.file.faults.stop(line, label, message, fix, *answers)

    def lacks(self, field: str, message: str, fix: str, answers: Iterable[Change]) -> NoReturn:
        self.file.faults.lacking = field
        inner = [column.word for column in self.per_seat if self.layout is Layout.NESTED]
        names = listed(dict.fromkeys([*self.table.keys, *inner]), 40)
        self.ask(None, None, f"{message}, among {names}", fix, *answers)


def mostly(test: Callable[[Any], Any], values: list[Any]) -> bool:
    return 4 * sum(bool(test(value)) for value in values) > 3 * len(values)


def is_number(value: Any) -> bool:
    try:
        return (numbers.place if str(value)[:1] != "-" else numbers.score)(value, ".") is not None
    except BadCellError:
        return False


def is_name(value: Any) -> bool:
    if not isinstance(value, str) or plain(value) in _VERDICTS or not any(map(str.isalpha, value)):
        return False
    return not is_number(value) and not looks_like_date(value)


def holds_names(values: list[Any]) -> bool:
    """Whether cells hold names, alone or in lists."""
    names = [name for one in values[:20] for name in (one if text.is_list(one) else [one])]
    return mostly(is_name, [name for name in names if not text.is_nothing(name)])


def is_collection(value: Any) -> bool:
    return text.is_list(value) or isinstance(value, Mapping)


def parses(parser: Callable[[Any], Any], values: list[Any]) -> bool:
    try:
        list(map(parser, values))
    except BadCellError:
        return False
    return True
