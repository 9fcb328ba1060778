"""The columns that hold the players of sides: `red_1, red_2`, `winner_partner`, `home_players`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from placings.readers.cells import Cells
from placings.readers.reading import Reading
from placings.readers.table import Table
from placings.readers.values import text
from placings.readers.vocabulary import (
    AND,
    GAME_OF_ROW,
    ONLOOKERS,
    OPPONENTS,
    OPPOSING,
    PARTNER,
    ROSTER,
    SIDES,
    is_usual,
    members_of,
    mentions,
    plain,
    words_in,
)

_COLOURS = "red|blue|yellow|green|orange|purple|white|black|radiant|dire"
_SIDE = rf"(?:team|side|pair|t)([1-9a-d])|(?:team)?(home|away|left|right|{_COLOURS})|(winn|los)"
_SIDE += "(?:er|ing)"
_MEMBER = r"(?:team|side|pair)?(?:(?:player|p|name|member)?\d\d?|(?:player|p)?[a-e])(?:name)?"
_POSITION = "def(en[cs]e|ender)?|off(en[cs]e)?|att(ack(er)?)?|(goal)?keeper|goalie|striker|forward"
_POSITION += "|front|back|spymaster|cluegiver|guesser|operative|top|jungle|mid|adc|support"
POSITION = re.compile(rf"(team)?({_POSITION})s?\d?(name|player)?")
# Each finds a side, and leaves what the column says about it.
_FORMS = [
    re.compile(form)
    for form in (
        rf"^(?:{_SIDE})",
        rf"(?:{_SIDE})$",
        r"^([wlab])(?=p|\d)|^(?:player|p)([a-d])(?=\d$)",
        rf"^(?:player|p)(\d)(?=[a-e]?$|{PARTNER})|(?<=^partner)(\d)$",
        r"(?:(?<=^player\d)|(?<=^p\d))([a-d])$",
    )
]
_ELSEWHEN = "|".join([*OPPONENTS, "next", "prev", "previous", "last"])
_RESULTS = {"winn": "winners", "w": "winners", "los": "losers", "l": "losers"}


def columns_of_sides(table: Table, reading: Reading) -> list[str]:
    """A column for each side, such as `red_1 + red_2`; or none, if there are not several sides."""
    free = [key for key in table.keys if plain(key) not in reading.spoken_for]
    free = [key for key in free if not mentions(key, ONLOOKERS)]
    winds = [table.named({wind}) for wind in ("north", "south", "east", "west")]
    if all(winds) and any(mentions(key, "ns") for key in table.keys):  # as at bridge
        return [AND.join(winds[0] + winds[1]), AND.join(winds[2] + winds[3])]
    ways = list(_groupings(free, table))
    if not all(re.fullmatch(r"(player|p)\d[a-d]", plain(key)) for key in _columns_of(ways[:1])):
        return ways[0]
    # In `player1a`, either mark may be the side. Partners are more often next to each other.
    ways.sort(key=lambda way: _columns_of([way]) != sorted(_columns_of([way]), key=free.index))
    return reading.choose("sides", ways) if ways else []


def _columns_of(ways: list[list[str]]) -> list[str]:
    return [key for way in ways for side in way for key in members_of(side)]


def names_side(key: str) -> bool:
    return bool(_side_in(_FORMS[0], key))


def _groupings(free: list[str], table: Table) -> Iterator[list[str]]:
    for form in _FORMS:
        by_side: dict[str, dict[str, str]] = {}
        for key in free:
            if side := _side_in(form, key):
                by_side.setdefault(side, {})[key] = form.sub("", plain(key), 1)
        if len(by_side) < 2:
            continue
        members = {side: _members(rests, table) for side, rests in by_side.items()}
        sides = [side for side, keys in members.items() if keys]
        # `winner` may only say which of the others won.
        named = [side for side in sides if side not in _RESULTS.values()]
        sides = named if named[1:] else [side for side in sides if side not in named]
        teams = [s for s in sides if members[s][1:] or ROSTER.fullmatch(by_side[s][members[s][0]])]
        if teams and sides[1:]:
            yield [AND.join(members[side]) for side in _in_order(teams if teams[1:] else sides)]


def labels_of(keys: Sequence[str]) -> list[str] | None:
    """What the columns of each side call it, if they all agree."""
    if list(map(plain, keys)) == ["northsouth", "eastwest"]:
        return ["NS", "EW"]
    ways: list[Callable[[str], str]] = [partial(_side_in, form) for form in _FORMS]
    for label in [*ways, _first_word]:
        labels = [set(map(label, members_of(key))) for key in keys]
        if sum(map(len, labels)) == len(set[str]().union(*labels) - {""}) == len(keys):
            return [side.pop() for side in labels]
    return None


def _side_in(form: re.Pattern[str], key: str) -> str:
    found = form.search(plain(key))
    side = next(filter(None, found.groups())) if found else ""
    return _RESULTS.get(side, side)


def _first_word(key: str) -> str:
    return "".join(words_in(key)[:1])


def with_partners(key: str, table: Table, reading: Reading) -> str:
    """A player's column, and those beside it such as `partner`."""
    free = (one for one in table.keys if plain(one) not in reading.spoken_for)
    mates = [one for one in free if re.fullmatch(rf"(my)?{PARTNER}\d?", plain(one))]
    if reading.settings.teams is False or "player" in reading.mapped:
        return key
    mates = [one for one in mates if holds_names(table.glimpse(one))]
    is_sure = reading.settings.teams or opposing_side(table, reading)
    own = table.column(key)
    return AND.join([key, *(one for one in mates if is_sure or are_mates(own, table.column(one)))])


def players_of_row(table: Table, reading: Reading) -> str | None:
    """`player1 + player2`, in a table with a row for each side of a game."""
    ids, sides = table.named(GAME_OF_ROW[0] | GAME_OF_ROW[1]), table.named({"team", "side"})
    keys = [key for key in table.keys if re.fullmatch(r"(player|p|member)\d", plain(key))]
    is_settled = reading.settings.teams is False or "player" in reading.settings.fields
    if is_settled or not (ids and sides and keys[1:]):
        return None
    games = table.column(ids[0])
    is_by_side = len(Cells.zipped([games, table.column(sides[0])]).values) >= 2 * len(games.values)
    return AND.join(keys) if is_by_side else None


def opposing_side(table: Table, reading: Reading) -> str | None:
    """`opponent`, or several such as `opponent_1` and `opponent_2`."""
    keys = [key for key in table.keys if plain(key) not in reading.spoken_for]
    keys = [k for k in keys if OPPOSING.fullmatch(plain(k)) and holds_names(table.glimpse(k))]
    return AND.join(keys) or None


def are_winners_a_side(table: Table, reading: Reading) -> bool:
    """Beside one `winner`, a list of `losers` is a tie. Beside several, it is the other side."""
    cells = (cell for key in table.named({"winner"}) for cell in table.column(key).values)
    return bool(reading.settings.teams) or any(text.is_list(one) and len(one) > 1 for one in cells)


def holds_names(cells: list[Any]) -> bool:
    given = [cell for cell in cells[:20] if not text.is_nothing(cell)]
    given = [
        one.get(text.name_field(one)) if isinstance(one, Mapping) else one
        for one in text.members(tuple(given))
    ]
    words = (isinstance(cell, str) and any(map(str.isalpha, cell)) for cell in given)
    return bool(given) and all(words)


def are_mates(one: Cells, other: Cells) -> bool:
    """Two columns that draw on the same names, but never have the same in one row."""
    pairs = Cells.zipped([one, other]).values
    pairs = [pair for pair in pairs if all(name and isinstance(name, str) for name in pair)]
    firsts, seconds = ({pair[n] for pair in pairs} for n in (0, 1))
    return 3 * len(firsts & seconds) >= len(seconds) > 0 and all(a != b for a, b in pairs)


def _members(rests: dict[str, str], table: Table) -> list[str]:
    """Of one side's columns, those that name its players."""

    def like(pattern: str) -> list[str]:
        return [key for key in names if re.fullmatch(pattern, rests[key])]

    for key in (key for key, rest in rests.items() if ROSTER.fullmatch(rest)):
        if text.is_list(table.sample(key)) or holds_names(table.glimpse(key)):
            return [key]
    names = [key for key in rests if holds_names(table.glimpse(key))]
    # Beside `team1_player1`, a bare `team1` is the side's own name.
    first = [key for key in names if not rests[key] or is_usual("player", rests[key])][:1]
    for members in (like(_MEMBER), like(POSITION.pattern)):
        if members[1:]:
            return members
    if mates := like(rf"{PARTNER}\d?|2"):
        return first + mates
    others = [key for key in names if first and not mentions(key, _ELSEWHEN)]
    mates = [key for key in others if are_mates(table.column(first[0]), table.column(key))]
    return first + mates or like(_MEMBER)


def _in_order(sides: list[str]) -> list[str]:
    """Winners before losers, and home before away. Others stay as the file has them."""
    usual = (one for one in [("winners", "losers"), *SIDES] if set(sides) <= set(one))
    return sorted(sides, key=next(usual, sides).index)
