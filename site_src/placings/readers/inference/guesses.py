"""Where no usual name gives the players: what the headers and the shape point to, if anything."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NoReturn

import numpy as np

from placings.readers.cells import Cells
from placings.readers.fields import AND, plain, words_in
from placings.readers.file import Change, naming
from placings.readers.inference.proposal import (
    Column,
    Layout,
    Proposal,
    holds_names,
    is_name,
    is_number,
    mostly,
)
from placings.readers.inference.results import measure
from placings.readers.inference.tables import opposing_rows, templates_of, with_paths
from placings.readers.mapping.winners import SCORELINE
from placings.readers.table import ITSELF, Table
from placings.readers.values import text
from placings.readers.values.dates import looks_like_date
from placings.readers.values.lists import splitter
from placings.readers.vocabulary import (
    ONLOOKERS,
    OPPONENTS,
    PLAYER_WORDS,
    SUMS,
    is_heading,
    is_seat_label,
    is_sided,
    may_be_turn_order,
    mentions,
)

_WHO = "|".join([*PLAYER_WORDS, "who", "club", "person", "athlete", "member", "llm", "lineup"])
_WHO += "|golfer|runner|rider|racer"
_FIRST = "gold|winn.*|won|victor.*|champion|first|1|chosen"
_SPLIT_NAMES = splitter([",", "&", "+", "/", " and "])
_LAST = "los.*|defeated|beaten|rejected"


def refuse_other_tables(proposal: Proposal) -> None:
    """Some tables hold no games, whatever their columns are named as."""
    table = proposal.table

    def is_like_its_cells(key: str) -> bool:
        cells = table.first_values(key)
        return key in cells or looks_like_date(key) or (is_number(key) and mostly(is_number, cells))

    if table.is_grid and 2 * sum(map(is_like_its_cells, table.keys)) > len(table.keys):
        fix = "Add a first row of names, such as game,player,place."
        proposal.ask(None, None, "there is no header row", fix)
    is_tally = table.named({"w", "wins"}) and table.named({"p", "played", "games", "gp", "mp"})
    if is_tally and not table.named(OPPONENTS):
        message = "holds standings, which do not say who met whom"
        proposal.ask(None, None, message, "Give the games themselves.")


def ask_for_players(proposal: Proposal) -> NoReturn:
    fix = "Name it as `player` under `fields`. docs/reading.md has each layout."
    proposal.lacks("player", "cannot tell which field names the players", fix, _guesses(proposal))


def _guesses(proposal: Proposal) -> Iterator[Change]:
    if proposal.layout is Layout.NESTED:
        columns = [
            c for c in proposal.free(proposal.per_seat) if holds_names(proposal.values(c.theirs))
        ]
        yield from _named_for_players([str(column) for column in columns])
        return
    table = with_paths(proposal.table)
    if opposing_rows(table):
        has_scores = any(map(SCORELINE.fullmatch, proposal.words(list(table.keys))))
        yield naming("winner" if has_scores else "wins", "{player}")
        return
    free = [column.word for column in proposal.free(Column(key, key) for key in table.keys)]
    free = [key for key in free[:200] if not mentions(key, f"{ONLOOKERS}|status")]
    names = [key for key in free if holds_names(table.first_values(key))]
    if answer := _side_under_each_name(free, table):
        yield answer
        return
    groups = _seat_columns(names, table)
    yield from (_as_seats(group, table) for group in groups if _are_opponents(group, table))
    if groups:
        return
    yield from _collections(free, table)
    if _one_row_for_each_seat(names, table):
        alone = [key for key in names if not is_sided(key) and plain(key) not in OPPONENTS]
        yield from _named_for_players(alone)
    yield from _player_columns(free, table)


def _side_under_each_name(keys: list[str], table: Table) -> Change | None:
    """Columns that share fewer words than there are columns hold no players' names."""
    free = [key for key in keys if not is_heading(key) and holds_names(table.first_values(key))]
    words = {text.word_of(cell) for key in free for cell in table.first_values(key)}
    if table.is_grid and 1 < len(words) < len(free):
        return naming("team", "{player}") | _ignoring([k for k in keys if not is_heading(k)], free)
    return None


def _one_row_for_each_seat(names: list[str], table: Table) -> bool:
    return not any(text.is_list(table.sample(key)) for key in names)


def _named_for_players(keys: list[str]) -> Iterator[Change]:
    keys = [key for key in keys if mentions(key, _WHO) and not mentions(key, "id")]
    for key in sorted(keys, key=lambda key: not mentions(key, "name")):
        yield naming("player", key)


def _collections(keys: list[str], table: Table) -> Iterator[Change]:
    """A list of seats or of names, or an object of results that is keyed by player."""
    ends = Counter(key.partition(".")[2] for key in keys if "." in key)
    # Of `us.players` and `them.players`, neither holds all of a game's seats.
    for key in (key for key in keys if ends[key.partition(".")[2]] < 2):
        sample = table.sample(key)
        if not (text.is_list(sample) or isinstance(sample, Mapping)):
            continue
        items = table.items(key)
        values = items.table.first_values(ITSELF)
        if items.table.has_fields:
            if any(mentions(name, _WHO) for name in items.table.keys):
                yield naming("seats", key)
        elif mostly(is_name, values) and mentions(key, "order|finish.*|rank.*|standings?|podium"):
            yield naming("order", key)
        elif mostly(is_name, values) and mentions(key, f"({_WHO})s?|seats?"):
            yield naming("player", key)
        elif isinstance(sample, Mapping) and mostly(is_number, values):
            are_names = mostly(is_name, items.keys.values) and not any(map(is_seat_label, sample))
            if are_names:
                yield from measure(Column(key, key))


def _seat_columns(names: list[str], table: Table) -> list[list[str]]:
    """Columns that draw on the same names are the seats of one game. The likeliest such group."""

    def overlap(a: str, b: str) -> bool:
        return 3 * len(pools[a] & pools[b]) >= min(len(pools[a]), len(pools[b]))

    def doubt(group: list[str]) -> tuple[bool, int, int]:
        return not mentions(group[0], _WHO), -len(group), -len(pools[group[0]])

    pools = {key: set().union(*map(_names_in, table.first_values(key))) for key in names}
    groups = dict.fromkeys(tuple(key for key in names if overlap(key, one)) for one in names)
    several = [_without_echoes(list(group), table) for group in groups if len(group) > 1]
    return sorted((group for group in several if len(group) > 1), key=doubt)[:1]


def _names_in(cell: object) -> set[str]:
    names = _SPLIT_NAMES(cell)
    return set(map(str, names)) if text.is_list(names) else {str(cell)}


def _are_opponents(columns: list[str], table: Table) -> bool:
    """Columns of several names are plainly sides only if there are two, with no name in both."""

    def holds_lineups(key: str) -> bool:
        return mostly(lambda cell: len(_names_in(cell)) > 1, table.first_values(key))

    if not any(map(holds_lineups, columns)):
        return True
    if len(columns) > 2:
        return False
    rows = Cells.zipped(list(map(table.column, columns))).values[:200]
    return all(_names_in(one).isdisjoint(_names_in(other)) for one, other in rows if one)


def _without_echoes(group: list[str], table: Table) -> list[str]:
    """A column that only repeats a name from the others is the winner, or no seat at all."""
    rows = np.arange(min(len(table), 1000))
    cells = {key: table.column(key).take(rows).map(text.word_of).array() for key in group}
    seats = [*group]
    for key in sorted(group, key=lambda key: (not mentions(key, "winner"), -group.index(key))):
        echoes = np.any([cells[key] == cells[other] for other in seats if other != key], axis=0)
        share = np.mean(echoes & (cells[key] != ""))
        if len(seats) > 1 and share > (0.5 if len(seats) > 2 else 0.9):
            seats.remove(key)
    return seats


def _as_seats(seats: list[str], table: Table) -> Change:
    """Map these columns as players: as places if their headers say so, as sides if in groups."""
    is_order = any(mentions(key, _FIRST) for key in seats) and not may_be_turn_order(seats)
    is_order = is_order and not re.search(r"(?<!\d)1$", plain(seats[0]))
    if len(seats) > 2:
        for end in (0, -1):
            words = {key: (words_in(key) or [key])[end] for key in seats}
            groups = [[*keys] for _, keys in groupby(seats, words.get)]
            if 1 < len(groups) == len({*words.values()}) and all(
                len(group) > 1 for group in groups
            ):
                seats = list(map(AND.join, groups))
                break
    if is_order:
        return naming(
            "order",
            sorted(seats, key=lambda key: (mentions(key, _LAST), not mentions(key, _FIRST))),
        )
    return naming("player", seats)


def _player_columns(keys: list[str], table: Table) -> Iterator[Change]:
    """Columns that are headed by names. Measurements have no gaps, and are no ranking."""
    free = [key for key in keys if not is_heading(key) and plain(key) not in SUMS]
    heads = [key for key in free if table.is_grid and mostly(is_number, table.first_values(key))]
    if fields := templates_of(heads):
        names = (
            key.replace(form.replace("{player}", ""), "")
            for form in fields.values()
            for key in heads
        )
        if not any(name in keys and name not in heads for name in names):  # as `Bibs, Bibs goals`
            yield {"fields": fields}
        return
    if len({re.sub(r"\d+", "", key) for key in heads}) < len(heads) / 2:  # `R1`, `R2`: rounds
        return
    words = {key: set(map(text.word_of, table.first_values(key))) for key in free}
    if len(flags := [key for key in free if set() < words[key] <= {"w", "l", "d"}]) > 2:
        yield naming("won", "{player}") | _ignoring(free, flags)
        return
    has_gaps = [key for key in heads if table.column(key).where(text.is_nothing).any()]
    places = [key for key in heads if words[key] <= set(map(str, range(1, len(heads) + 1)))]
    winners = {
        text.word_of(name) for key in table.named({"winner"}) for name in table.first_values(key)
    }
    are_winners = winners and winners <= {*map(text.word_of, heads), *text.TIES}
    if len(places) > 2 and "1" in set().union(*(words[key] for key in places)):
        yield naming("place", "{player}") | _ignoring(free, places)
    elif len(heads) > 2 and (are_winners or has_gaps == heads):
        scores = naming("score", "{player}") | _ignoring(free, heads)
        yield scores
        if not are_winners:  # so nothing says which way round the scores are
            yield scores | {"lower_is_better": True}


def _ignoring(keys: list[str], players: list[str]) -> Change:
    others = [key for key in keys if key not in players]
    return {"ignore": others} if others else {}
