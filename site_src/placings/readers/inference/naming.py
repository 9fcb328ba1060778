"""A column for each field: the one that the hints name, or else one with a usual name."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from placings.readers.fields import (
    AND,
    DECIDING,
    OR,
    PER_GAME,
    PER_SEAT,
    RESULTS,
    Theirs,
    as_list,
    is_of_members,
    is_per_game,
    paths_in,
    placeholders_in,
    plain,
)
from placings.readers.file import Change, naming
from placings.readers.inference.proposal import (
    Column,
    Layout,
    Proposal,
    is_collection,
    is_number,
    parses,
)
from placings.readers.mapping.paths import Paths
from placings.readers.mapping.seats import refuse_missing
from placings.readers.values import dates, numbers, text
from placings.readers.vocabulary import DATE_OF_PLAY, USUAL, is_usual, mentions
from placings.support.wording import as_yaml, listed, quoted

# These have rules of their own.
_ELSEWHERE = ("id", "team", "version", "winner", "won")
_DECIMALS = (*RESULTS, "weight", "cost", "reported_cost", "turns")
_MAY_BE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def follow_hints(proposal: Proposal) -> None:
    """Spell out the entries of `fields`. One that fits nothing leaves our own name to be read."""
    needed = ["player", "order", "winner", "place", "score"]
    if proposal.layout is Layout.SEAT_ROWS:
        needed.append("id")
    for field, theirs in proposal.hints.fields.items():
        if theirs is None or field == "seats" or (field == "team" and _describes_teams(theirs)):
            continue
        if found := proposal.fields.get(field) or _spelled_out(field, theirs, proposal):
            proposal.map(field, found)
            proposal.named.add(field)
            continue
        names = {plain(field), "game"} if field == "id" else {plain(field)}
        columns = proposal.per_game if is_per_game(field) else proposal.per_seat
        if named := [column for column in columns if plain(column.word) in names]:
            proposal.map(field, named[0].theirs)
        elif proposal.is_own:
            continue
        elif field in needed:
            refuse_missing(field, Paths(proposal.table, proposal.file), proposal.file)
        else:
            proposal.map(field, theirs)


def _describes_teams(theirs: Theirs) -> bool:
    """As `{player} & {player}` and `village = seer, villager` do."""
    return any(entry.count("{player}") > 1 or " = " in entry for entry in as_list(theirs))


def _spelled_out(field: str, theirs: Theirs, proposal: Proposal) -> Theirs | None:
    def is_there(path: Theirs) -> bool:
        paths = Paths(proposal.table, proposal.file.on_trial(proposal.hints))
        return paths.matches(path) is not None

    if isinstance(theirs, list) and len(theirs) == 1:
        theirs = theirs[0]
    if isinstance(theirs, str) and not placeholders_in(theirs):
        if not is_per_game(field) and field != "order":
            for column in proposal.per_seat:
                if placeholders_in(column.theirs) and plain(str(column)) == plain(theirs):
                    return column.theirs
            for path in (f"{seat}.{theirs}" for seat in proposal.seat_objects):
                if is_there(path):
                    return path
            return _by_seat(theirs, field, proposal) or proposal.table.resolve(theirs)
        return proposal.table.resolve(theirs)
    if not is_there(theirs):
        return None
    if isinstance(theirs, list) and not placeholders_in(theirs):
        theirs = [proposal.table.resolve(path) or path for path in theirs]
        seats = proposal.seating
        if isinstance(seats, list) and not is_per_game(field) and len(theirs) != len(seats):
            message = f"needs a column for each of {as_yaml(seats)}"
            proposal.ask(None, f"fields.{field}", message, "List them in the same order.")
    return theirs


def _by_seat(name: str, field: str, proposal: Proposal) -> str | None:
    """A list or an object, at any depth, that has a value for each seat or side."""
    key = proposal.table.resolve(name)
    if key is None or not is_collection(sample := proposal.table.sample(key)):
        return None
    if proposal.layout is Layout.SEAT_ROWS:
        return None
    if text.is_list(sample):
        return key + ".{n}"
    outer = next(iter(placeholders_in(proposal.fields.get("player"))), None)
    names = proposal.words(proposal.fields.get("player"))
    if not names.isdisjoint(map(text.word_of, sample)) or not names:
        return key + ".{player}"
    return key + (".{seat}" if outer == "seat" else ".{team}")


def usual_column(
    field: str, columns: list[Column], proposal: Proposal, tiers: list[frozenset[str]] | None = None
) -> Column | None:
    """The free column with the most usual name for a field. `tiers` are such names, best first."""

    def fits(column: Column) -> bool:
        if field not in _FITS or (proposal.is_own and column.word == field):
            return True
        return _FITS[field](proposal.values(column.theirs))

    if field in proposal.fields or field in proposal.hints.fields:
        return None
    if tiers is None:
        tiers = USUAL[field][:-1] if proposal.is_own and field == "score" else USUAL[field]
    free = proposal.free(columns, field)
    for tier in tiers:
        # A side's own field comes before its players' fields of the same name.
        found = {plain(c.word): c for c in reversed(free) if plain(c.word) in tier}
        found |= {str(c): c for c in free if str(c).endswith("]") and plain(c.word) in tier}
        named = list(filter(fits, sorted(found.values(), key=str)))
        if len(named) > 1 and field in DECIDING:
            named = _one_result(field, named, proposal)
        if named:
            return named[0]
    return None


def _one_result(field: str, columns: list[Column], proposal: Proposal) -> list[Column]:
    def cells(column: Column) -> list[Any]:
        found = Paths(proposal.table, proposal.file).matches(column.theirs)
        return found.cells.tolist() if found else []

    if field in ("place", "score"):
        columns = [c for c in columns if any(map(is_number, proposal.values(c.theirs)))] or columns
    if any(cells(column) != cells(columns[0]) for column in columns[1:]):
        columns.sort(key=lambda column: not mentions(column.word, "total|final"))
        message = f"both `{columns[0]}` and `{columns[1]}` look like the {field}"
        answers = (naming(field, column.name) for column in columns)
        proposal.ask(None, field, message, "Name one.", *answers)
    return columns


def _is_verdict(value: Any) -> bool:
    """A `result` that holds objects is the seats or their scores, unless it is one player."""
    if isinstance(value, Mapping):
        return isinstance(value.get("name"), str)
    return not (text.is_list(value) and any(isinstance(item, Mapping) for item in value))


def _first(test: Callable[[Any], bool]) -> Callable[[list[Any]], bool]:
    return lambda values: not values or test(values[0])


_FITS: dict[str, Callable[[list[Any]], bool]] = {
    "winner": _first(_is_verdict),
    "finished_at": _first(
        lambda v: text.word_of(v) not in ("true", "false", "yes", "no", "0", "1")
    ),
    "neutral": lambda values: parses(text.neutral, values),
    "role": _first(lambda value: isinstance(value, str)),
    "place": _first(lambda value: not is_collection(value)),
    "score": _first(lambda value: not is_collection(value)),
}


def name_usual_fields(proposal: Proposal) -> None:
    is_order = bool(proposal.fields.get("order"))
    for field in (*PER_SEAT, *PER_GAME):
        # Where the columns are the places, a `winner_rank` is a seeding. A `weight` may be a
        # boxer's, and a `count` the players'.
        if field in _ELSEWHERE or (field == "place" and is_order):
            continue
        if field == "weight" and not proposal.is_own:
            continue
        if field == "count" and not (proposal.is_own or _may_count(proposal)):
            continue
        columns = proposal.per_game if is_per_game(field) else proposal.per_seat
        if field in RESULTS and _sides_have_results(proposal):
            columns = [column for column in columns if not is_of_members(column.theirs)]
        if column := usual_column(field, columns, proposal):
            _check_length(field, column, proposal)
            proposal.map(field, _with_later_names(field, column, proposal))
    for prefix, columns in (("tags.", proposal.per_game), ("stats.", proposal.per_seat)):
        for column in proposal.free(columns):
            is_header = prefix == "stats." or column.word in proposal.table.keys
            if is_header and column.word.startswith(prefix) and column.word not in proposal.fields:
                proposal.map(column.word, column.theirs)
    _infer_date(proposal)


def _sides_have_results(proposal: Proposal) -> bool:
    of_sides = [c for c in proposal.per_seat if placeholders_in(c.theirs) == ["team"]]
    return any(is_usual(field, c.word) for c in of_sides for field in ("place", "score", "won"))


def _with_later_names(field: str, column: Column, proposal: Proposal) -> Theirs:
    """An engine may rename a result part of the way through its log."""
    theirs = column.theirs
    if field not in ("place", "score") or proposal.table.is_grid or isinstance(theirs, list):
        return theirs
    for other in proposal.free(proposal.per_seat):
        is_sibling = other.theirs == theirs.removesuffix(column.word) + other.word
        if is_sibling and other != column and is_usual(field, other.word):
            one, two = proposal.matches(theirs), proposal.matches(other.theirs)
            if not (one and two and two.cells.given().any()):
                continue
            if not (one.cells.given() & two.cells.given()).any():
                return theirs + OR + other.word
    return theirs


def _may_count(proposal: Proposal) -> bool:
    has_id = any(proposal.table.named(tier) for tier in USUAL["id"])
    return proposal.layout is Layout.SEAT_COLUMNS and not has_id


def _check_length(field: str, column: Column, proposal: Proposal) -> None:
    seats, columns = proposal.seating, column.theirs
    if isinstance(seats, list) and isinstance(columns, list) and len(columns) < len(seats):
        message = f"{as_yaml(columns)} lacks a column for some of {as_yaml(seats)}"
        is_even = len(columns) == 2 and len(seats) % 2 == 0  # `p1, p2, p3, p4, s1, s2`
        answers = as_two_sides(seats) if is_even else []
        fix = "List one for each seat under `fields`, or join each side's players as `a + b`."
        proposal.ask(None, field, message, fix, *answers)


def as_two_sides(seats: list[str]) -> list[Change]:
    half = len(seats) // 2
    ways = [seats[:half], seats[half:]], [seats[::2], seats[1::2]]
    return [naming("player", list(map(AND.join, sides))) for sides in ways]


def keep_ids_of_stats_and_tags(proposal: Proposal) -> None:
    """A column that is a stat or a tag also keeps its own meaning, but decides nothing by it."""
    fields = proposal.fields
    extras = [
        theirs for field, theirs in fields.items() if "." in field and field in proposal.named
    ]
    doubled = [f for f, theirs in fields.items() if "." not in f and theirs in extras]
    doubled = [field for field in doubled if field not in proposal.named]
    is_decided = any(fields.get(field) for field in DECIDING if field not in doubled)
    for field in doubled:
        if field in DECIDING and field != "score" and is_decided:
            del fields[field]
        elif field not in ("id", "player") and (is_decided or field not in RESULTS):
            proposal.adopt(id_ignores=[field])
            proposal.named.add(field)


def _infer_date(proposal: Proposal) -> None:
    """Where the usual column has no date, take it from one such as `tourney_date` or `UTCDate`."""
    if "finished_at" in proposal.hints.fields:
        return
    usual = proposal.fields.get("finished_at")
    keys = [key for key in proposal.free_keys() if DATE_OF_PLAY.fullmatch(plain(key))]
    for key in sorted(keys, key=lambda key: plain(key) != "utcdate"):
        is_numeric = mentions(key, "date|timestamp|ts")
        if not dates.looks_like_date(proposal.table.sample(key), is_numeric):
            continue
        if not usual:
            proposal.adopt(id_ignores=["finished_at"])
        if not usual or plain(key) in ("utcdate", "date"):
            proposal.map("finished_at", f"{usual}{OR}{key}" if usual else key)
            return


def find_date_order(proposal: Proposal) -> None:
    """The one order of day, month and year that reads every date that any order reads."""
    theirs = as_list(proposal.fields.get("finished_at"))
    if proposal.hints.date_order or not theirs:
        return
    cells = proposal.table.column(theirs[0])
    if dates.plain_days(cells):
        return
    by_order = {cell: dates.days_by_order(cell) for cell in cells.values if isinstance(cell, str)}
    found = {
        cell: by_order_of_cell
        for cell, by_order_of_cell in by_order.items()
        if by_order_of_cell and any(by_order_of_cell.values())
    }
    if not found:
        return
    days = {
        order: [by_order_of_cell[order] for by_order_of_cell in found.values()]
        for order in ("dmy", "mdy", "ymd")
    }
    orders = [order for order in days if all(days[order])]
    if orders and all(days[order] == days[orders[0]] for order in orders):
        # Dates such as 03/03 fit several orders, and settle nothing about the next.
        if len(orders) == 1:
            proposal.adopt(date_order=orders[0])
        return
    message = f"no one order of day, month and year fits all of {listed(found, 4)}"
    if orders:
        for cell, by_order_of_cell in found.items():
            if len(readings := dict.fromkeys(str(by_order_of_cell[order]) for order in orders)) > 1:
                message = f"{quoted(cell)} could be {' or '.join(readings)}"
                break
    # Read the wrong way round, a few weeks of games spread over a year or more.
    known = {order: list(filter(None, days[order])) for order in orders or days}
    spans = {
        order: max(by_order_of_cell) - min(by_order_of_cell)
        for order, by_order_of_cell in known.items()
        if by_order_of_cell
    }
    likeliest = sorted(spans, key=lambda order: (-len(known[order]), spans[order]))
    answers = ({"date_order": order} for order in likeliest)
    proposal.ask(None, proposal.label("finished_at"), message, "Set `date_order`.", *answers)


def find_decimal_mark(proposal: Proposal) -> None:
    """`9,75` proves the comma. Between semicolons, `1.234` alone may be a thousand."""
    if proposal.hints.decimal or proposal.is_own:
        return
    found = {
        field: proposal.matches(theirs if placeholders_in(theirs) else paths_in(theirs))
        for field, theirs in proposal.fields.items()
        if theirs and (field in _DECIMALS or field.startswith("stats."))
    }
    numeric = {field: matches for field, matches in found.items() if matches}
    written = [c for matches in numeric.values() for c in matches.cells.values if type(c) is str]
    if not proposal.file.prefers_comma and "," not in "".join(written):
        return
    marks = numbers.decimal_marks(written)
    if len(marks) == 1:
        proposal.adopt(decimal=marks.pop())
        return
    for field, matches in numeric.items():
        unclear = matches.cells.where(lambda c: type(c) is str and _MAY_BE_THOUSANDS.fullmatch(c))
        if unclear.any():
            first = unclear.argmax()
            cell, line = matches.cells[first], proposal.table.lines[matches.rows[first]]
            message = f"{quoted(cell)} could be {float(cell):g} or {cell.replace('.', '')}"
            answers = {"decimal": ","}, {"decimal": "."}
            proposal.ask(line, proposal.label(field), message, "Set `decimal`.", *answers)
