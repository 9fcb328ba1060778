"""The columns that could hold whole sides, or the scores of their players."""

from collections.abc import Iterator
from itertools import groupby

from placings.readers.file import Change, naming
from placings.readers.guesses.samples import is_name, is_number, items_in, mostly, samples_of
from placings.readers.layouts.partners import are_mates
from placings.readers.reading import Layout, Reading
from placings.readers.values import text
from placings.readers.vocabulary import AND, ONLOOKERS, members_of, mentions, plain, words_in

_SCORES = "scores?|points|pts|goals|kills|frags"


def sides(reading: Reading) -> Iterator[Change]:
    if reading.settings.teams is not False and reading.seat_table is None:
        yield from _players(reading) if reading.lacking == "player" else _scores(reading)


def _players(reading: Reading) -> Iterator[Change]:
    """Lists that share out the same names, or columns whose own names fall into groups."""
    table, samples = reading.table, samples_of(reading.table, reading)
    samples = {key: values for key, values in samples.items() if not mentions(key, ONLOOKERS)}
    lists = [key for key, values in samples.items() if all(map(text.is_list, values))]
    lists = [key for key in lists if mostly(is_name, items_in(samples[key]))]
    firsts = [str(name) for key in lists for name in table.sample(key)]
    if lists[1:] and len(set(firsts)) == len(firsts):
        is_order = mentions(lists[0], "win.*|won|victor.*")
        yield naming("order" if is_order else "player", lists)
    names = [key for key, values in samples.items() if mostly(is_name, values)][:24]
    names = [a for a in names if any(are_mates(*map(table.column, (a, b))) for b in names)]
    for end in (0, -1) if len(names) > 2 else ():
        words = {key: (words_in(key) or [key])[end] for key in names}
        groups = [[*keys] for _, keys in groupby(names, words.get)]
        if 1 < len(groups) == len({*words.values()}) and all(group[1:] for group in groups):
            is_order = mentions(groups[0][0], "win.*|won|victor.*|gold|first|1st")
            yield naming("order" if is_order else "player", list(map(AND.join, groups)))


def _scores(reading: Reading) -> Iterator[Change]:
    """A score for each player of the sides, in the order of the players' own columns."""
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
