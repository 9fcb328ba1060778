"""The columns that could name the players."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, islice

import numpy as np

from placings.readers import vocabulary
from placings.readers.file import Change, naming
from placings.readers.guesses.results import NO_RESULT, PODIUM, RESULT, likeliest_results, measure
from placings.readers.guesses.samples import (
    Samples,
    is_name,
    is_number,
    items_in,
    mostly,
    samples_of,
)
from placings.readers.layouts.player_columns import SUMS, templates_of
from placings.readers.reading import Reading
from placings.readers.table import Table
from placings.readers.values import text
from placings.readers.vocabulary import PLACEHOLDER, is_heading, is_sided, is_usual, mentions, plain

WHO = "|".join([*vocabulary.PLAYER_WORDS, "who", "club", "person", "athlete", "member", "llm"])
_NO_PLAYER = f"{RESULT}|{NO_RESULT}|minutes|length|attendance|crowd|spectators|stake|fee|pot|column"


def players(reading: Reading) -> Iterator[Change]:
    table = reading.seat_table or reading.table
    samples = samples_of(table, reading)
    names = [key for key, values in samples.items() if mostly(is_name, values)]
    names = [key for key in names if not mentions(key, f"{vocabulary.ONLOOKERS}|status")]
    if reading.seat_table is None:
        yield from _collections(samples)
        groups = _seat_columns(names, table)
        yield from (_as_seats(group, table) for group in groups)
        if not (groups or any(mentions(key, WHO) for key in names) or _repeats_games(table)):
            yield from _player_columns(samples, table)
        # In a row per seat the player changes from row to row, which a venue or a title does not.
        names.sort(key=lambda key: (np.diff(table.column(key).codes) == 0).sum())
    # A column for one side of a game does not make each row a seat.
    alone = [key for key in names if not is_sided(key) and plain(key) not in vocabulary.OPPONENTS]
    alone = [key for key in alone if len(table) < 20 or len(table.column(key).values) < len(table)]
    numbered = [key for key in samples if plain(key) in ("playerid", "agentid", "userid", "botid")]
    yield from (naming("player", key) for key in _likeliest(alone)[:4] + numbered)
    if table.is_grid:
        yield from (naming("player", list(pair)) for pair in islice(combinations(names, 2), 2))


def _repeats_games(table: Table) -> bool:
    """Whether a game's number stands on several rows, which are then its seats."""
    ids = map(table.column, table.named(vocabulary.GAME_OF_ROW[0] | vocabulary.GAME_OF_ROW[1]))
    numbered = (cells for cells in ids if mostly(is_number, cells.values[:20]))
    return any(2 * np.count_nonzero(np.diff(cells.codes)) < len(table) - 1 for cells in numbered)


def _likeliest(keys: Iterable[str]) -> list[str]:
    def doubts(key: str) -> tuple[bool, ...]:
        signs = mentions(key, WHO), mentions(key, "name"), not is_heading(key)
        return *(not sign for sign in signs), mentions(key, "id")

    return sorted(keys, key=doubts)


def _collections(samples: Samples) -> Iterator[Change]:
    """Lists of seats or of names, and then objects keyed by player."""
    items = {key: found for key, values in samples.items() if (found := items_in(values))}
    ends = Counter(key.partition(".")[2] for key in items if "." in key)
    # Of `us.players` and `them.players`, neither holds all of a game's seats.
    for key in _likeliest(key for key in items if ends[key.partition(".")[2]] < 2):
        if all(isinstance(item, Mapping) for item in items[key]):
            yield naming("seats", key)
        elif mostly(is_name, items[key]) or all(map(text.is_list, items[key])):
            is_order = mentions(key, "order|finish.*|rank.*|standings?|podium")
            yield naming("order" if is_order else "player", key)
    keyed = [key for key in items if isinstance(samples[key][0], Mapping)]
    for key in likeliest_results(key for key in keyed if mostly(is_number, items[key])):
        yield measure([key], items[key], len(samples[key][0]))


def _seat_columns(names: list[str], table: Table) -> list[list[str]]:
    """Columns that draw on the same names are the seats of one game."""

    def overlap(a: str, b: str) -> bool:
        return 3 * len(pools[a] & pools[b]) >= min(len(pools[a]), len(pools[b]))

    pools = {key: set(map(str, table.column(key).values)) - {"", "None"} for key in names}
    groups = dict.fromkeys(tuple(key for key in names if overlap(key, one)) for one in names)
    several = (list(group) for group in groups if group[1:])
    return sorted(several, key=lambda g: (not mentions(g[0], WHO), -len(g), -len(pools[g[0]])))[:2]


def _as_seats(group: list[str], table: Table) -> Change:
    """A column that only repeats a name from the others is the winner, or no seat at all."""
    cells = {key: table.column(key).array()[:1000] for key in group}
    seats = [*group]
    for key in sorted(group, key=lambda key: (not is_usual("winner", key), -group.index(key))):
        echoes = np.any([cells[key] == cells[other] for other in seats if other != key], axis=0)
        if len(seats) > 2 and np.mean(echoes & cells[key].astype(bool)) > 0.5:
            seats.remove(key)
    is_turn_order = vocabulary.may_be_turn_order(seats)
    if seats == group and not is_turn_order and any(mentions(key, PODIUM) for key in seats):
        seats.sort(key=lambda key: mentions(key, "los.*|defeated|beaten|rejected"))
        return naming("order", seats)
    return naming("player", seats)


def _player_columns(samples: Samples, table: Table) -> Iterator[Change]:
    """Columns of numbers that are headed by names, bare or as in `ash Rank`."""
    free = [key for key in samples if not is_heading(key) and plain(key) not in SUMS]
    heads = [key for key in free if mostly(is_number, samples[key])]
    if fields := templates_of(heads):
        yield {"fields": fields}
        return
    heads = [k for k in heads if not mentions(k, _NO_PLAYER) and not vocabulary.is_part_of_id(k)]
    if heads[1:]:
        values = [value for key in heads for value in samples[key]]
        others = [key for key in free if key not in heads]
        change = measure([PLACEHOLDER], values, len(heads)) | ({"ignore": others} if others else {})
        zeros = [table.column(key).where(lambda cell: cell in (0, "0")) for key in heads]
        if np.mean(zeros) > 0.25 and len({*map(str, values)}) > 10:
            yield change | {"absent": ["0"]}
        yield change
