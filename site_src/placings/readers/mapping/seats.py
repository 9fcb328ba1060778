"""The one rule of a mapping.

The paths that match `player` are the seats. Every other field is looked up by the placeholders
that it shares with them.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Any, NoReturn

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells, occurrences
from placings.readers.fields import RESULTS, Theirs, as_list, paths_in, placeholders_in, short_name
from placings.readers.file import File
from placings.readers.mapping.draft import IN_LINEUP, POSITION
from placings.readers.mapping.paths import Matches, Paths
from placings.readers.table import Joined
from placings.readers.values import text
from placings.readers.values.names import side_key
from placings.support.arrays import Ints, distinct_rows, offsets_of, spans
from placings.support.wording import as_yaml, listed, nearest, quoted

PLAYER, MEMBER = "{player}", "{member}"


@dataclass
class Seats:
    paths: Paths
    rows: Ints
    players: Cells
    bound: dict[str, Cells]  # by placeholder, such as `{n}`
    member: Ints | None = None  # each one's index in the list of its side's players
    known: dict[str, Cells] = field(default_factory=dict)  # the fields that have been looked up

    def look_up(self, theirs: Theirs, file: File) -> Cells | None:
        """A cell for each seat. A placeholder may also stand for one of the `known` fields."""
        if (found := self.paths.matches(theirs)) is None:
            return None
        if MEMBER in found.bound:
            return self._by_membership(found, as_list(theirs)[0])
        of_seats = {"{n}": self.bound[POSITION], PLAYER: self.players}
        of_seats |= {f"{{{field}}}": cells for field, cells in self.known.items()} | self.bound
        shared = [f"{{{name}}}" for name in dict.fromkeys(placeholders_in(theirs))]
        shared += [POSITION] if isinstance(theirs, list) else []
        if strange := [name for name in shared if name not in of_seats or name not in found.bound]:
            fix = "Use a placeholder of `player`, or one that is named for a seat's field."
            file.faults.stop(None, as_yaml(theirs), f"nothing says what {strange[0]} is", fix)
        if not shared:
            cells = found.cells.take(self.rows)
        elif np.array_equal(found.rows, self.rows) and all(
            _are_equal(of_seats[name], found.bound[name]) for name in shared
        ):
            cells = found.cells
        else:
            cells = self._joined(found, {name: of_seats[name] for name in shared}, theirs, file)
        return cells

    def _joined(
        self, found: Matches, of_seats: dict[str, Cells], theirs: Theirs, file: File
    ) -> Cells:
        keys = [np.concatenate([self.rows, found.rows])]
        for name, cells in of_seats.items():
            both = Cells.joined([cells, found.bound[name]])
            keys.append(both.map(_player_key if name == PLAYER else side_key).merged().codes)
        codes = distinct_rows(np.column_stack(keys)).which
        wanted, given = codes[: len(self.rows)], codes[len(self.rows) :]
        match_of = np.full(len(codes), -1)
        match_of[given] = np.arange(len(given))
        match = match_of[wanted]
        if found.are_items:
            self._check_items(
                found, wanted, given, [*of_seats] == [PLAYER], short_name(theirs), file
            )
        if not len(given):
            return Cells.filled(None, len(match))
        return found.cells.take(match).without(match < 0)

    def _by_membership(self, found: Matches, path: str) -> Cells:
        """`teams.{team}.{member}` lists who has each label, by name or by index from 0."""
        labels = Cells.filled(path.partition(".{")[0], len(found.rows))
        for name in found.bound.keys() - {MEMBER}:
            labels = found.bound[name].map(lambda k: f"team{k}" if type(k) is int else k)
        members = zip(found.rows.tolist(), found.cells.map(_player_key).tolist(), strict=True)
        label_of = dict(zip(members, labels.tolist(), strict=True))
        names, indices = self.players.map(_player_key), self.bound[POSITION].map(str)
        seats = zip(self.rows.tolist(), names.tolist(), indices.tolist(), strict=True)
        return Cells.of([label_of.get((r, name)) or label_of.get((r, n)) for r, name, n in seats])

    def _check_items(
        self, found: Matches, wanted: Ints, given: Ints, by_name: bool, label: str, file: File
    ) -> None:
        """A list has a value for each seat. An object has one for some seat, and names nobody else.

        `wanted` has a code for each seat, and `given` has the same code for each item that is its.
        """
        lines, fix = self.paths.table.lines, "Give one value for each of the game's players."
        keys = next(iter(found.bound.values()))
        is_index = keys.where(lambda key: isinstance(key, int))
        is_used = np.isin(given, wanted)
        is_in_use = np.isin(found.rows, found.rows[is_used])
        must_be_used = is_index | (found.cells.given() & (by_name | ~is_in_use))
        is_stray = must_be_used & ~is_used
        is_short = ~np.isin(wanted, given) & np.isin(self.rows, found.rows[is_index])
        faulty = np.isin(np.arange(len(lines)), [*found.rows[is_stray], *self.rows[is_short]])

        def describe(row: int) -> tuple[str, str]:
            values, seats = found.rows == row, self.rows == row
            if is_index[values].any():
                count = len(np.unique(wanted[seats]))
                return f"expected {count} values, found {values.sum()}", fix
            strays = listed(keys.take(values & is_stray).tolist())
            if not by_name:
                return f"{strays} is not one of the game's seats or sides", fix
            players = listed(self.players.take(seats).array())
            return f"{strays} is not among the players {players}", fix

        file.faults.add_where(faulty, lines, label, describe)
        if by_name:
            again = (occurrences(wanted) > 0) & np.isin(wanted, given)
            problem = "a player holds several seats, so a value by name fits no one seat", fix
            file.faults.add_where(again, lines[self.rows], label, lambda _: problem)

    def shared_out(self, cells: Cells) -> Cells:
        """Give each of a side's players its own part of a cell that was read from `a + b`."""
        if self.member is None or Joined not in set(map(type, cells.values)):
            return cells
        pairs = Cells.zipped([cells, Cells.counting(self.member)])
        return pairs.map(lambda pair: _nth(*pair))

    def joined_by_side(self, cells: Cells) -> Cells:
        """For each seat, the cells of all its side's players, as `a + b` would give them."""
        side = distinct_rows(np.column_stack([self.rows, self.bound[POSITION].codes])).which
        of_sides: list[list[Any]] = [[] for _ in range(side.max(initial=-1) + 1)]
        for code, cell in zip(side.tolist(), cells.tolist(), strict=True):
            of_sides[code].append(cell)
        return Cells(side, list(map(Joined, of_sides)))


def _nth(cell: Any, index: int) -> Any:
    if not isinstance(cell, Joined):
        return cell
    return cell[index] if index < len(cell) else None


def _are_equal(one: Cells, other: Cells) -> bool:
    return one.values == other.values and np.array_equal(one.codes, other.codes)


def _player_key(name: Any) -> str:
    return name_key(text.word_of(name))


def seating_field(file: File) -> str | None:
    """The field whose path says who played: `player`, `order`, or one that holds `{player}`."""
    fields = file.settings.fields
    by_player = [field for field, theirs in fields.items() if "player" in placeholders_in(theirs)]
    by_player.sort(key=lambda field: RESULTS.index(field) if field in RESULTS else len(RESULTS))
    return next((field for field in ("player", "order", *by_player) if fields.get(field)), None)


def find_seats(paths: Paths, file: File) -> Seats:
    if (field := seating_field(file)) is None:
        file.faults.lacking = "player"
        fix = "Name it under `fields`. docs/reading.md has each layout."
        file.faults.stop(None, "fields", "nothing names the `player`", fix)
    theirs = file.settings.fields[field]
    assert theirs
    if field == "order" and isinstance(theirs, str) and not placeholders_in(theirs):
        theirs += ".{place}"
    if (found := paths.matches(theirs)) is None:
        refuse_missing(field, paths, file)
    players = found.cells if field in ("player", "order") else found.bound[PLAYER]
    bound = dict(found.bound)
    if POSITION not in bound:
        bound[POSITION] = _positions(found.rows, bound.get("{team}"))
    return _with_lineups(Seats(paths, found.rows, players, bound))


def refuse_missing(field: str, paths: Paths, file: File) -> NoReturn:
    table = paths.table
    named = paths_in(file.settings.fields[field])
    lost = [path for path in named if not paths.matches(path)] or named
    near = nearest(short_name(lost[0]), paths.unread)
    fix = f"Did you mean `{as_yaml(near[0])}`?" if near else f"It has {listed(table.keys, 40)}."
    file.faults.stop(None, f"fields.{field}", f"the file has no {listed(lost)}", fix)


def _positions(rows: Ints, teams: Cells | None) -> Cells:
    """Each seat's index in its row, or its side's where the path has sides."""
    starts = np.diff(rows, prepend=-1) != 0
    is_next = np.ones(len(rows), np.bool_)
    if teams is not None:
        is_next = starts | (np.diff(teams.merged().codes, prepend=-1) != 0)
    number = np.cumsum(is_next)
    return Cells.counting(number - np.maximum.accumulate(np.where(starts, number, 0)))


def _with_lineups(seats: Seats) -> Seats:
    """Where a seat's cell lists several names, each of them gets a seat."""
    if not any(issubclass(kind, text.LISTS) for kind in set(map(type, seats.players.values))):
        return seats
    lineups = seats.players.map(_members)
    sizes = lineups.map(len).array(np.int64)
    side = np.repeat(np.arange(len(sizes)), sizes)
    starts = offsets_of(list(map(len, lineups.values)))
    members = Cells(spans(starts[lineups.codes], sizes), list(chain.from_iterable(lineups.values)))
    bound = {name: cells.take(side) for name, cells in seats.bound.items()}
    bound[IN_LINEUP] = seats.players.map(text.is_list).take(side)
    names = members.map(lambda member: member[1]).merged()
    member = members.map(lambda member: member[0]).array(np.int64)
    return Seats(seats.paths, seats.rows[side], names, bound, member)


def _members(cell: Any) -> list[tuple[int, Any]]:
    """The names with their indices. An empty one is nobody, but `?` is somebody unknown."""
    if not text.is_list(cell):
        return [(0, cell)]
    lists = (one if isinstance(cell, Joined) and text.is_list(one) else [one] for one in cell)
    entries = [(index, name) for index, names in enumerate(lists) for name in names]
    is_empty = text.is_nothing if isinstance(cell, Joined) else text.is_blank
    named = [(n, name) for n, name in entries if not is_empty(name) or name == "?"]
    return named or [(0, None)]


def places_by_order(seats: Seats, file: File) -> Cells | None:
    """Where `order` stands beside `player`, it lists their names or their indices, best first."""
    theirs = as_list(file.settings.fields["order"])
    if len(theirs) > 1:
        columns = [seats.paths.matches(column) for column in theirs]
        orders = (
            Cells.zipped([column.cells for column in columns if column]) if all(columns) else None
        )
    else:
        found = seats.paths.matches(theirs[0])
        orders = found.cells if found else None
    if not orders:
        return None
    names, lines = seats.players.map(_player_key).tolist(), seats.paths.table.lines
    ends = pairwise(offsets_of(np.bincount(seats.rows, minlength=len(lines))).tolist())
    places: list[int | None] = []
    for line, order, (start, stop) in zip(lines, orders.tolist(), ends, strict=True):

        def complain(message: str, line: int = line) -> None:
            file.faults.add(line, file.label("order"), message, "List the players, best first.")

        places += _places(order, names[start:stop], complain)
    return Cells.of(places)


def _places(order: Any, names: list[str], complain: Callable[[str], None]) -> list[int | None]:
    if not text.is_list(order):
        if not text.is_nothing(order):
            complain(f"expected a list of names, found {quoted(order)}")
        return [None] * len(names)
    place_of: dict[str, int] = {}
    for tie in order:
        tied = (_player_key(name) for _, name in _members(tie) if not text.is_blank(name))
        place_of |= dict.fromkeys(tied, len(place_of) + 1)
    if place_of.keys() != set(names):
        for first in (0, 1):
            indices = [str(first + n) for n in range(len(names))]
            if place_of.keys() == set(indices):
                return list(map(place_of.get, indices))
    if strangers := sorted(place_of.keys() - names):
        complain(f"{listed(strangers)} is not among the players {listed(names)}")
    return list(map(place_of.get, names))
