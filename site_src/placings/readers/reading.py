"""One way to read a table: which of its columns holds which of our fields."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, cached_property
from typing import Any, NamedTuple, NoReturn, TypeVar

from placings.readers import vocabulary
from placings.readers.cells import Cells
from placings.readers.draft import Draft
from placings.readers.file import Change, Columns, File, Suggestion, as_list
from placings.readers.table import Table
from placings.readers.vocabulary import members_of, plain
from placings.support.arrays import Bools
from placings.support.report import Report
from placings.support.wording import as_yaml, listed, nearest

Option = TypeVar("Option", str, list[str])
# A date can be a part of the id, and a model can be the player.
_SHARES_WITH = {"finished_at": "id", "model": "player"}


class Layout(StrEnum):
    OWN = "the placings format"
    NESTED = "nested seats"
    LISTS = "parallel lists"
    KEYED = "objects keyed by player"
    ORDER = "finishing orders"
    SEAT_ROWS = "a row per seat"
    SEAT_COLUMNS = "a group of columns per seat"
    PLAYER_COLUMNS = "columns per player"
    CROSS_TABLE = "a cross-table"


class Fork(Exception):
    """Several columns could be one field, so each of them makes a reading of its own."""

    def __init__(self, field: str, options: Sequence[Columns]) -> None:
        self.field, self.options = field, options


class Spare(NamedTuple):
    """A value for each seat that the file has and the reading may not use."""

    keys: list[str]  # one column, or one for each seat
    name: str  # without the part that tells the seat: `rating` for `home_rating, away_rating`
    load: Callable[[], Cells]


@dataclass(kw_only=True)
class Reading(File):
    """It has faults and a report of its own, which become the file's only if it is chosen."""

    table: Table
    choices: Mapping[str, Columns] = field(default_factory=dict)  # made at forks
    on_trial: frozenset[str] = frozenset()  # entries of `fields` that are our own guesses

    layout: Layout | None = None
    sources: dict[str, list[str]] = field(default_factory=dict)  # our field: their columns
    mapped: set[str] = field(default_factory=set)  # the entries of `fields` that applied
    seen: dict[str, None] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)
    seat_table: Table | None = None  # of nested seats
    seat_spares: list[Spare] = field(default_factory=list)  # by `Draft.slot`
    sides: dict[str, str] = field(default_factory=dict)  # what a winner cell may call each seat
    has_times: bool = False  # as its scores
    inferred_dates: Bools | None = None  # by row

    is_ruled_out: bool = False  # by a check, and not by a bad cell
    has_games: bool = False  # it got as far as telling games apart
    is_of_teams: bool = False  # it stopped to ask who played together
    lacking: str | None = None  # the field that no column was found for
    suggestions: list[Suggestion] = field(default_factory=list)

    @classmethod
    def of(cls, file: File, table: Table, on_trial: frozenset[str], report: Report) -> "Reading":
        shared = {name: getattr(file, name) for name in File.__dataclass_fields__}
        shared |= {"faults": file.faults.copy(), "report": report}
        return cls(**shared, table=table, on_trial=on_trial)

    @property
    def is_own(self) -> bool:
        return self.layout is Layout.OWN

    @property
    def is_published(self) -> bool:
        """Whether a site, a harvest or `record` wrote it, so its results have passed the checks."""
        return self.is_own and not self.seen.keys().isdisjoint([*vocabulary.RECOMPUTED, "count"])

    @property
    def has_opponent(self) -> bool:
        """Whether each row tells a game from its first player's side."""
        keys = self.sources.get("player", [])
        return len(keys) == 2 and bool(vocabulary.OPPOSING.fullmatch(plain(members_of(keys[1])[0])))

    @property
    def unread(self) -> list[str]:
        return [key for key in self.seen if key not in self.used | set(vocabulary.RECOMPUTED)]

    @cached_property
    def settled(self) -> set[str]:
        """The plain names of the columns that the user has dealt with."""
        return self.spoken_for | set(map(plain, self.settings.rows))

    def is_named(self, field: str) -> bool:
        """Whether the user has settled a field, with a column or with null."""
        theirs = self.settings.fields.get(field, "")
        return field not in self.on_trial and (theirs is None or field in self.mapped)

    def is_guess(self, field: str) -> bool:
        """Whether a field was read from a column that neither the user nor our format names."""
        if self.is_named(field) or field not in self.sources:
            return False
        return not (self.is_own and self.sources[field] == [field])

    def label(self, field: str) -> str:
        """A field as the file names it."""
        return ", ".join(self.sources.get(field, [field]))

    def spares(self, draft: Draft) -> list[Spare]:
        """The columns that are neither read nor settled, with a cell for each seat of the draft."""

        def by_slot(spare: Spare) -> Spare:
            return spare._replace(load=cache(lambda: spare.load().take(draft.slot)))

        def by_row(key: str) -> Spare:
            return Spare([key], key, cache(lambda: self.table.column(key).take(draft.row)))

        free = {key for key in self.unread if plain(key) not in self.settled}
        spares = [by_slot(spare) for spare in self.seat_spares if free.issuperset(spare.keys)]
        free -= {key for spare in spares for key in spare.keys if spare.keys[1:]}
        return spares + [by_row(key) for key in self.table.keys if key in free]

    def glimpse(self, spare: Spare) -> list[Any]:
        """Some of a spare's values, which tell most checks that they need not load the rest."""
        if self.table.is_grid and self.layout in (Layout.SEAT_COLUMNS, Layout.SEAT_ROWS):
            return [value for key in spare.keys for value in self.table.glimpse(key)]
        return spare.load().values[:1000]

    def reject(
        self, line: int | None, field: str | None, message: str, fix: str, *remedies: Change
    ) -> NoReturn:
        self.is_ruled_out = not self.faults.problems
        self.faults.stop(line, field, message, fix, *remedies)

    def lacks(self, field: str, message: str, fix: str) -> NoReturn:
        self.faults.stop_if_any()
        for name in ("seats", "player", field, *vocabulary.RESULTS):
            if self.settings.fields.get(name) and name not in self.mapped:
                self.reject_mapping(name)
        self.lacking = field
        self.reject(None, None, f"{message}, among {listed(self.seen, 40)}", fix)

    def reject_mapping(self, field: str) -> NoReturn:
        names, known = as_list(self.settings.fields[field]), set(map(plain, self.seen))
        members = [member for name in names for member in members_of(name)]
        if not (lost := [name for name in members if plain(name) not in known]):
            message = f"{listed(names)} does not have the form that `{field}` needs in this file"
            self.reject(None, f"fields.{field}", message, "See docs/reading.md for each layout.")
        near = nearest(lost[0], self.seen)
        fix = f"Did you mean `{as_yaml(near[0])}`?" if near else f"It has {listed(self.seen, 40)}."
        self.reject(None, f"fields.{field}", f"the file has no {listed(lost)}", fix)

    def see(self, table: Table) -> None:
        """A misspelled field, left unread, would change results and nobody would notice."""
        for key in (key for key in table.keys if key not in self.seen):
            self.seen[key] = None
            if plain(key) not in self.spoken_for and (meant := vocabulary.misspelled(key)):
                line = table.lines[table.column(key).given().argmax()]
                fix = f"Did you mean `{meant}`? If not, list it under `ignore`."
                remedies = {"fields": {meant: key}}, {"ignore": [key]}
                self.faults.add(line, as_yaml(key), "unknown field", fix, *remedies)

    def use(self, field: str, keys: Sequence[str]) -> None:
        self.sources[field] = list(dict.fromkeys([*self.sources.get(field, []), *keys]))
        keys = [one for key in keys for one in ([key] if key in self.seen else members_of(key))]
        self.used.update(keys, (key.partition(".")[0] for key in keys))

    def cells(self, field: str, table: Table, key: str) -> Cells:
        self.use(field, [key])
        cells = table.column(key)
        if field in ("place", "score") and not table.is_grid:
            # An engine may rename the field part of the way through its log.
            usual = frozenset().union(*vocabulary.USUAL[field][:2]) - self.spoken_for
            for other in table.named(usual - {plain(key)}):
                more = table.column(other)
                if more.given().any() and not (more.given() & cells.given()).any():
                    self.use(field, [other])
                    cells = cells.otherwise(more)
        return cells

    def mapping(self, field: str, table: Table) -> list[str]:
        """The columns that `fields` gives for a field, if all of them are here."""
        keys = [table.resolve(name) for name in as_list(self.settings.fields.get(field))]
        if not keys or None in keys:
            return []
        self.mapped.add(field)
        return [key for key in keys if key is not None]

    def candidates(
        self,
        field: str,
        table: Table,
        fits: Callable[[Any], bool] | None = None,
        usual: Sequence[frozenset[str]] | None = None,
    ) -> list[str]:
        """The columns that could each be a field. `fits` tests a sample of their values."""
        usual = usual or vocabulary.USUAL.get(field) or [frozenset([plain(field)])]
        taken = self.spoken_for
        if field in _SHARES_WITH:
            taken = taken - set(map(plain, as_list(self.settings.fields.get(_SHARES_WITH[field]))))
        # Beside our own names, `game`, `result` and `reward` are likely to mean something else.
        if field in ("id", "winner", "won", "score") and self.is_own:
            usual = usual[:-1]
        if field in self.settings.fields:
            if self.settings.fields[field] is None:
                return []
            if len(keys := self.mapping(field, table)) == 1:
                return keys if fits is None or fits(table.sample(keys[0])) else []
            if field in vocabulary.RESULTS and self.mapping(field, self.table):
                return []  # it is given by side, or beside the seats
            # One arena may mix files that need the mapping with files that use our names.
            usual = [frozenset([plain(field), *(["game"] if field == "id" else [])])]
        for tier in usual:
            keys = [key for key in table.named(tier) if plain(key) not in taken]
            if field == "player" and self.settings.teams and keys[1:]:
                keys = [key for key in keys if plain(key) != "team"]
            if keys := [key for key in keys if fits is None or fits(table.sample(key))]:
                return keys
        return []

    def find(
        self, field: str, table: Table, fits: Callable[[Any], bool] | None = None
    ) -> str | None:
        keys = self.candidates(field, table, fits)
        return self.choose(field, keys) if keys else None

    def choose(self, field: str, options: Sequence[Option]) -> Option:
        if len(options) > 1 and field not in self.choices:
            raise Fork(field, options)
        return next((one for one in options if one == self.choices.get(field)), options[0])

    def extras(self, prefix: str, table: Table) -> list[str]:
        """The fields such as `tags.mode` that the settings or the columns name."""
        names = [*self.settings.fields, *table.keys]
        return list(dict.fromkeys(name for name in names if name.startswith(f"{prefix}.")))

    def seat_fields(self, table: Table) -> list[str]:
        """A `version` that the settings do not name needs proof, which `find_versions` seeks."""
        usual = (f for f in vocabulary.PER_SEAT if f != "version" or f in self.settings.fields)
        return [*usual, *self.extras("stats", table)]
