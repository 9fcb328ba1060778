"""The columns that could hold whole sides, or the scores of their players."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from placings.readers.file import Change, naming
from placings.readers.guesses.samples import (
    Samples,
    is_name,
    is_number,
    items_in,
    mostly,
    samples_of,
    some,
)
from placings.readers.layouts.partners import are_mates
from placings.readers.reading import Layout, Reading
from placings.readers.values import text
from placings.readers.vocabulary import (
    AND,
    ONLOOKERS,
    PLACEHOLDER,
    is_heading,
    members_of,
    mentions,
    plain,
    words_in,
)

_SCORES = "scores?|points|pts|goals|kills|frags"


def sides(reading: Reading) -> Iterator[Change]:
    if reading.settings.teams is not False and reading.seat_table is None:
        yield from _players(reading) if reading.lacking == "player" else _results(reading)


def _players(reading: Reading) -> Iterator[Change]:
    """Lists that share out the same names, or columns whose own names fall into groups."""
    table, samples = reading.table, samples_of(reading.table, reading)
    samples = {key: values for key, values in samples.items() if not mentions(key, ONLOOKERS)}
    rosters = {key: list(map(_names, values)) for key, values in samples.items()}
    lists = [key for key, cells in rosters.items() if mostly(is_name, items_in(cells))]
    lists = [
        key
        for key in lists
        if any(names[1:] for names in rosters[key]) or text.is_list(samples[key][0])
    ]
    firsts = [name for key in lists for name in rosters[key][0]]
    pools = [set(items_in(rosters[key])) for key in lists]
    if (
        lists[1:]
        and len(set(firsts)) == len(firsts)
        and 3 * len(set.intersection(*pools)) > min(map(len, pools))
    ):
        is_order = mentions(lists[0], "win.*|won|victor.*")
        yield naming("order" if is_order else "player", lists)
    yield from _under_each_name(samples)
    names = [key for key, values in samples.items() if mostly(is_name, values)][:24]
    names = [a for a in names if any(are_mates(*map(table.column, (a, b))) for b in names)]
    for end in (0, -1) if len(names) > 2 else ():
        words = {key: (words_in(key) or [key])[end] for key in names}
        groups = [[*keys] for _, keys in groupby(names, words.get)]
        if 1 < len(groups) == len({*words.values()}) and all(group[1:] for group in groups):
            is_order = mentions(groups[0][0], "win.*|won|victor.*|gold|first|1st")
            yield naming("order" if is_order else "player", list(map(AND.join, groups)))


def _under_each_name(samples: Samples) -> Iterator[Change]:
    """A column for each player, whose cells are a few words: its side, or `W` and `L`."""
    free = [key for key in samples if not is_heading(key)]
    words = {key: {plain(str(cell)) for cell in samples[key]} for key in free}
    counts = Counter(word for own in words.values() for word in own)
    few = {word for word, count in counts.most_common(4) if count > 2 and word.isalpha()}
    heads = [key for key in free if words[key] <= few]
    if len(heads) > max(2, len(few)) and len(few) > 1:
        field = "team" if few.isdisjoint(["w", "win", "won"]) else "won"
        others = [key for key in free if key not in heads and not mentions(key, "win.*|won")]
        yield naming(field, PLACEHOLDER) | ({"ignore": others} if others else {})


def _names(cell: object) -> list[str]:
    if text.is_list(cell):
        return [str(name) for name in items_in([cell])]
    return re.split(r"\s*(?:[,&+/]| and )\s*", cell) if isinstance(cell, str) else []


def _results(reading: Reading) -> Iterator[Change]:
    """A column for each winner, or a score for each player in the order of their own columns."""
    winners = [key for key in reading.table.keys if re.fullmatch(r"winner\d", plain(key))]
    if winners[1:] and all(mostly(is_name, some(reading.table.column(key))) for key in winners):
        yield naming("winner", AND.join(winners))
    keys, header = reading.sources.get("player", []), list(reading.table.keys)
    members = [key for key in header if any(key in members_of(side) for side in keys)]
    if reading.layout is Layout.SEAT_COLUMNS and len(members) > len(keys):
        samples = samples_of(reading.table, reading)
        scores = [k for k in samples if mentions(k, _SCORES) and mostly(is_number, samples[k])]
        scores = [key for key in scores if not plain(key).startswith("total")]
        if len(scores) == len(members) == len(members_of(AND.join(keys))):
            score_of = dict(zip(members, scores, strict=True))
            yield naming(
                "score", [AND.join(map(score_of.__getitem__, members_of(k))) for k in keys]
            )
