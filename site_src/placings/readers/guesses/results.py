"""The columns that could hold the result."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from placings.readers.file import Change, as_list, naming
from placings.readers.guesses.samples import Samples, is_number, items_in, mostly, samples_of, some
from placings.readers.reading import Layout, Reading
from placings.readers.table import Table
from placings.readers.values import numbers, text
from placings.readers.values.winners import SCORELINE
from placings.readers.vocabulary import NOT_THE_OUTCOME, OUTTURN, is_usual, mentions, plain

_LESS_IS_MORE = "time|seconds|secs|duration|strokes|errors|penalt.*|laps?|faults|moves|guesses"
_LESS_IS_MORE += "|conceded|deaths|loss|error|mse"
RESULT = f"{OUTTURN}|scores?|scr|points|pts|goals|runs|fthg|ftag|frags|kills|wl"
RESULT += "|result|rank|rk|place|pos|finish|won|wins?|legs|votes|utilit.*|elim.*"
RESULT += f"|{_LESS_IS_MORE}"
NO_RESULT = "id|no|number|elo|rating|age|seed|year|season|round|week|table|seat|turns?"
NO_RESULT += "|tokens|cost|played|avg"
_NO_WINNER = f"{NOT_THE_OUTCOME}|dealer|start.*|serve.*|host|country|venue"
_PART_OF_GAME = re.compile(r"(set|leg|half|period|quarter|inning|hole|frame)\d")
_PARTIAL = "bonus|half|ht|extra|penalty|start.*|initial|before|running|cumulative"
LOSER_FLAGS = ("loser", "isloser", "lost")
PODIUM = "gold|silver|bronze|winn.*|los.*|runner|victor|defeated|beaten|champion|first|chosen"


def results(reading: Reading) -> Iterator[Change]:
    """A column of the players' own names, or of words such as W and L, is surer than numbers."""
    if reading.layout is Layout.NESTED and is_usual("order", reading.label("seats")):
        yield {"fields": {"seats": None, "order": reading.label("seats")}}
    samples = samples_of(reading.table, reading)
    samples = {key: values for key, values in samples.items() if key not in reading.used}
    parts = [key for key in samples if _PART_OF_GAME.search(plain(key))]
    sets = [key for key in parts if mostly(lambda one: SCORELINE.match(str(one)), samples[key])]
    if sets[1:] and all(mentions(key, "set") for key in sets):
        yield naming("winner", sets)
    samples = {key: values for key, values in samples.items() if key not in parts}
    yield from _winners(samples, reading)
    groups = _seat_values(samples, reading)
    # A list in finishing order holds the players' indices, and no value of theirs.
    for key in [
        key for key in groups if mentions(key, "order") and text.is_list(reading.table.sample(key))
    ]:
        del groups[key]
        if is_usual("order", key):
            yield {"fields": {"player": reading.label("player"), "order": key}}
    for key in sorted(groups, key=lambda key: not mentions(key, RESULT)):
        if {plain(str(value)) for value in groups[key][1]} & {"w", "win", "won", "true"}:
            yield naming("won", groups[key][0])
    for key in likeliest_results(key for key in groups if mostly(is_number, groups[key][1])):
        keys, values = groups[key]
        change = measure(keys, values, len(keys) if keys[1:] else len({*map(str, values)}))
        yield from with_strokes(change, reading)


def signed_results(reading: Reading) -> Iterator[Change]:
    """A seat's 1, 0 or -1 under `result` or `winner` is no flag and no name, but it is a score."""
    table = reading.seat_table or reading.table
    for field in ("won", "winner") if reading.layout is not Layout.SEAT_COLUMNS else ():
        if reading.is_guess(field) and (keys := reading.sources[field]):
            codes = {text.as_text(cell) for key in keys for cell in table.column(key).values}
            codes = {re.sub(r"^\+|\.0$", "", code.strip()) for code in codes if code}
            if {"1", "-1"} <= codes <= {"1", "0", "-1"}:
                yield naming("score", keys)


def with_strokes(change: Change, reading: Reading) -> list[Change]:
    """The change, after one with `lower_is_better` if it takes a golfer's strokes for the score."""
    table = reading.seat_table or reading.table
    keys = as_list(change.get("fields", {}).get("score"))
    if "lower_is_better" in change or not any(_are_strokes(key, table) for key in keys):
        return [change]
    return [change | {"lower_is_better": True}, change]


def _are_strokes(key: str, table: Table) -> bool:
    """Net winnings have losers, and a net round of golf is some tens of strokes for everyone."""
    if not mentions(key, "net|gross") or mentions(key, "points|pts|stableford"):
        return False
    amounts = [numbers.score(cell, ".") for cell in filter(is_number, some(table.column(key)))]
    is_golf = any(mentions(other, "handicap|hcp|par|strokes|putts|holes?") for other in table.keys)
    return is_golf or mostly(lambda amount: amount in range(20, 150), amounts)


def likeliest_results(keys: Iterable[str]) -> list[str]:
    def doubts(key: str) -> tuple[bool, ...]:
        unlike = (mentions(key, words) for words in (_LESS_IS_MORE, NO_RESULT, _PARTIAL))
        return not mentions(key, RESULT), *unlike

    possible = (key for key in keys if mentions(key, RESULT) or not mentions(key, NO_RESULT))
    return sorted(possible, key=doubts)


def measure(keys: list[str], values: list[Any], seats: int) -> Change:
    """The field that columns of numbers are most likely to be."""
    found = {text.label(value) for value in values if is_number(value)}
    are_places = "1" in found and found <= set(map(str, range(1, seats + 1)))
    if mentions(keys[0], "elim.*") or plain(keys[0]) == "out":
        return naming("eliminated_turn", keys)
    if are_places and not mentions(keys[0], "scores?|points|goals"):
        return naming("place", keys)
    is_bad = mentions(keys[0], _LESS_IS_MORE) or plain(keys[0]) in LOSER_FLAGS
    return naming("score", keys) | ({"lower_is_better": True} if is_bad else {})


def _winners(samples: Samples, reading: Reading) -> Iterator[Change]:
    table = reading.seat_table or reading.table
    names = [name for key in reading.sources.get("player", []) for name in table.column(key).values]
    known = {plain(str(name)) for name in items_in(names) or names} | {*reading.sides, *text.TIES}
    known |= {"yes", "no", "true", "false"} if reading.has_opponent else set()
    for key in sorted(samples, key=lambda key: not mentions(key, f"{RESULT}|{PODIUM}")):
        words = [str(one) for one in samples[key] if mentions(key, "win.*") or not is_number(one)]
        is_verdict = mostly(lambda word: plain(word) in known or SCORELINE.fullmatch(word), words)
        if is_verdict and not mentions(key, _NO_WINNER):
            yield naming("winner", key)


def _seat_values(samples: Samples, reading: Reading) -> dict[str, tuple[list[str], list[Any]]]:
    """Columns with a value for each seat, and some of their values, by their first column."""
    if reading.layout is Layout.SEAT_ROWS:
        return {key: ([key], values) for key, values in samples.items()}
    groups = {
        spare.keys[0]: (spare.keys, some(spare.load()))
        for spare in reading.seat_spares
        if reading.used.isdisjoint(spare.keys)
        and plain(spare.keys[0]) not in reading.settled
        and not _PART_OF_GAME.search(plain(spare.keys[0]))
    }
    if reading.layout is Layout.SEAT_COLUMNS:
        # Neighbours that are named alike. The final score comes before the half-time one.
        counts = [key for key, values in samples.items() if mostly(is_number, values)]
        seats = len(reading.sources["player"])
        for run in (counts[n : n + seats] for n in range(len(counts) - seats + 1)):
            if any(len({key[end] for key in run}) == 1 for end in (0, -1)) or run == counts:
                groups.setdefault(run[0], (run, [value for key in run for value in samples[key]]))
    return groups
