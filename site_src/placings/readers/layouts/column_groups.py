"""Which columns belong to which seat: `home_score` goes with `home_team`."""

from collections.abc import Sequence

from placings.readers.cells import Cells
from placings.readers.file import naming
from placings.readers.layouts.partners import (
    labels_of,
)
from placings.readers.reading import Reading
from placings.readers.table import Table
from placings.readers.values import text
from placings.readers.vocabulary import (
    AND,
    OPPONENTS,
    PLAYER_WORDS,
    SIDES,
    USUAL,
    members_of,
    plain,
    words_in,
)
from placings.support.wording import as_yaml

STEMS = [*PLAYER_WORDS, "p", "seat"]


def sides_of(keys: Sequence[str]) -> list[str]:
    """What tells the columns apart: `home` and `away` for `home_team` and `away_team`."""
    if any(AND in key for key in keys):
        return labels_of(keys) or [str(number) for number in range(1, len(keys) + 1)]
    words = list(map(words_in, keys))
    shared = set.intersection(*({word.lower() for word in name} for name in words))
    sides = [" ".join(word for word in name if word.lower() not in shared) for name in words]
    for usual in SIDES:
        if all(side in plain(key) for side, key in zip(usual, keys, strict=False)):
            pairs = zip(usual, map(plain, keys), strict=False)
            rest = {_without(side, key) or key.replace(side, "", 1) for side, key in pairs}
            if len(rest) == 1 and len(keys) <= len(usual):
                return list(usual[: len(keys)])
    return sides if all(sides) and len(set(sides)) == len(keys) else list(keys)


def marks_of(key: str, side: str) -> set[str]:
    """What a column's name may hold, to be about this seat."""
    if side in ("winners", "losers"):
        return {plain(key), side, side[0], side[:-1], f"{side[:-3]}ing", f"{side[:-3]}ingteam"}
    stems = ("", "t", "team", "side", "pair") if AND in key else ("", "p", "player", "team")
    return {plain(key), *(stem + plain(side) for stem in stems)}


def looser_marks(marks: list[set[str]], sides: list[str], reading: Reading) -> list[set[str]]:
    """Also `bot1_result`, `score, opp_score` and `goals_for, goals_against`."""
    stems = [{stem + plain(side) for stem in STEMS} for side in sides]
    marks = list(map(set.union, marks, stems))
    if reading.has_opponent:
        return [marks[0] | {"", "for", "my", "own"}, marks[1] | OPPONENTS]
    return marks


def by_words(
    marks: list[set[str]], keys: list[str], table: Table, reading: Reading
) -> dict[str, list[str]]:
    """Columns by what is left of their names without a seat's mark: `score` for `home_score`."""
    taken = {*keys, *(member for key in keys for member in members_of(key))}
    free = [key for key in table.keys if key not in taken and plain(key) not in reading.spoken_for]
    groups: dict[str, list[str]] = {}
    for seat in marks:
        words = {_without(mark, plain(key)): key for key in free for mark in sorted(seat)}
        for word, key in words.items():
            if word and key not in groups.get(word, []):
                groups.setdefault(word, []).append(key)
    for wins, losses in (("w", "l"), ("wins", "losses")) if len(keys) == 2 else ():
        if len(tally := table.named({wins}) + table.named({losses})) == 2:
            groups["wins"] = tally
    if any(AND in key for key in keys):  # beside `score3`, `score1` is a player's and no side's
        extra = {
            _without(f"{stem}{len(keys) + 1}", plain(key)) for key in free for stem in ("", "p")
        }
        groups = {word: group for word, group in groups.items() if word not in extra}
    return {word: group for word, group in groups.items() if group[1:]}


def grouped_fields(
    fields: list[str],
    keys: list[str],
    by_word: dict[str, list[str]],
    table: Table,
    reading: Reading,
) -> dict[str, Cells]:
    columns = {}
    for field in fields:
        if group := _group(field, keys, by_word, table, reading):
            reading.use(field, group)
            columns[field] = interleaved(table, group)
    return columns


def _group(
    field: str, keys: list[str], by_word: dict[str, list[str]], table: Table, reading: Reading
) -> list[str]:
    """A field's column for each seat."""
    if field in reading.settings.fields or field not in USUAL:
        group = reading.mapping(field, table)
        if group and len(group) != len(keys):
            message = f"needs a column for each of {as_yaml(keys)}"
            reading.reject(None, f"fields.{field}", message, "List them in the same order.")
        return group
    for tier in USUAL[field]:
        for key in table.named(tier - reading.spoken_for) if not table.is_grid else ():
            is_list = text.is_list(cell := table.sample(key)) and len(cell) == len(keys)
            if is_list and not (plain(key) == "winner" and isinstance(cell[0], str)):
                return [f"{key}.{n}" for n in range(len(keys))]
        if len(repeated := repeated_header(tier, table, reading)) == len(keys) and repeated != keys:
            return repeated
        if groups := [by_word[word] for word in sorted(tier & by_word.keys())]:
            if len(group := reading.choose(field, groups)) < len(keys):
                message = f"{as_yaml(group)} lacks a column for some of {as_yaml(keys)}"
                fix = "List one for each seat under `fields`."
                reading.reject(None, field, message, fix, naming(field, None))
            return group
    return []


def repeated_header(names: frozenset[str], table: Table, reading: Reading) -> list[str]:
    runs = (table.by_plain_name[n] for n in names - reading.spoken_for & {*table.by_plain_name})
    return min((keys for keys in runs if keys[1:] and keys[1] == f"{keys[0]} [2]"), default=[])


def interleaved(table: Table, keys: Sequence[str]) -> Cells:
    return Cells.interleaved(list(map(table.column, keys)))


def _without(mark: str, name: str) -> str | None:
    if name.endswith(mark):
        return name.removesuffix(mark)
    return name.removeprefix(mark) if name.startswith(mark) else None
