"""The players of one side: in columns such as `red_1, red_2`, or in one cell as `ash & elm`."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.fields import AND, as_list, plain
from placings.readers.file import naming
from placings.readers.inference.proposal import Layout, Proposal, holds_names
from placings.readers.table import Table
from placings.readers.values import text
from placings.readers.values.lists import splitter
from placings.readers.values.names import SEAT_NAMES
from placings.readers.vocabulary import ONLOOKERS, PARTNER, POSITION, ROSTER, is_usual, mentions
from placings.support.wording import quoted

_COLOURS = "red|blue|yellow|green|orange|purple|white|black|radiant|dire"
_SIDE = rf"(?:team|side|pair|t)([1-9a-d])|(?:team)?(home|away|left|right|{_COLOURS})"
_SIDE += "|(winn|los)(?:er|ing)"
_MEMBER = r"(?:team|side|pair)?(?:(?:player|p|name|member)?\d\d?|(?:player|p)?[a-e])(?:name)?"
# Each finds a side, and leaves what the column says about it.
_FORMS = [
    re.compile(rf"^(?:{_SIDE})"),
    re.compile(rf"(?:{_SIDE})$"),
    re.compile(r"^([wlab])(?=p|\d)|^(?:player|p)([a-d])(?=\d$)"),
    re.compile(rf"^(?:player|p)(\d)(?=[a-e]?$|{PARTNER})|(?<=^partner)(\d)$"),
]
_RESULTS = {"winn": "winners", "w": "winners", "los": "losers", "l": "losers"}
_PLAIN_MARKS = (" & ", " + ", " and ")  # which seldom stand inside a name
_MARKS = (*_PLAIN_MARKS, " / ", "&", "+", "/", ";", "|", ",", " - ", " – ", " ")


def columns_of_sides(keys: list[str], table: Table) -> dict[str, str]:
    """Each side's columns, such as `red_1 + red_2`; or none, if there are not several sides."""
    keys = [key for key in keys if not mentions(key, ONLOOKERS)]
    winds = [table.named({wind}) for wind in ("north", "south", "east", "west")]
    if all(winds) and any(mentions(key, "ns") for key in table.keys):  # as at bridge
        return {"ns": AND.join(winds[0] + winds[1]), "ew": AND.join(winds[2] + winds[3])}
    if {"player1a", "scorea"} <= table.by_plain_name.keys():  # the letter or the number is the side
        return {}
    for form in _FORMS:
        by_side: dict[str, dict[str, str]] = {}
        for key in keys:
            if found := form.search(plain(key)):
                side = next(filter(None, found.groups()))
                by_side.setdefault(_RESULTS.get(side, side), {})[key] = form.sub("", plain(key), 1)
        if len(by_side) < 2:
            continue
        members = {side: _members(rests, table) for side, rests in by_side.items()}
        sides = [side for side, members_of_side in members.items() if members_of_side]
        # `winner` may only say which of the others won.
        named = [side for side in sides if side not in _RESULTS.values()]
        sides = named if len(named) > 1 else [side for side in sides if side not in named]
        teams = [
            side
            for side in sides
            if len(members[side]) > 1 or ROSTER.fullmatch(by_side[side][members[side][0]])
        ]
        if teams and len(sides) > 1:
            sides = teams if len(teams) > 1 else sides
            usual = (one for one in [("winners", "losers"), *SEAT_NAMES] if set(sides) <= set(one))
            return {s: AND.join(members[s]) for s in sorted(sides, key=next(usual, sides).index)}
    return {}


def _members(rests: dict[str, str], table: Table) -> list[str]:
    """Of one side's columns, those that name its players."""

    def like(pattern: str) -> list[str]:
        return [key for key in names if re.fullmatch(pattern, rests[key])]

    names = [key for key in rests if holds_names(table.first_values(key))]
    if names:  # the column of a partner who has yet to play
        names = [key for key in rests if key in names or not table.first_values(key)]
    if rosters := like(ROSTER.pattern):
        return [rosters[0]]
    for members in (like(_MEMBER), like(POSITION.pattern)):
        if len(members) > 1:
            return members
    # Beside `team1_player1`, a bare `team1` is the side's own name.
    first = [key for key in names if not rests[key] or is_usual("player", rests[key])][:1]
    return first + like(rf"{PARTNER}\d?|2") or like(_MEMBER)


def share_names(one: Cells, other: Cells) -> bool:
    """Whether two columns draw on the same names, but never have the same in one row."""
    pairs = Cells.zipped([one, other]).values
    pairs = [pair for pair in pairs if all(name and isinstance(name, str) for name in pair)]
    firsts, seconds = ({pair[n] for pair in pairs} for n in (0, 1))
    return 3 * len(firsts & seconds) >= len(seconds) > 0 and all(a != b for a, b in pairs)


def find_joined_names(proposal: Proposal) -> None:
    """`ash & elm` is two players if they also play apart, or with others."""
    fields, table = proposal.fields, proposal.table
    columns = as_list(proposal.seating)
    template = proposal.hints.fields.get("team")
    marks = template.split("{player}")[1:-1] if isinstance(template, str) else []
    is_text = all(key in table.keys and not text.is_list(table.sample(key)) for key in columns)
    if columns and is_text and proposal.hints.teams is not False:
        marks = marks or _marks_in(columns, proposal)
    if marks:
        winner = [
            key for key in as_list(fields.get("winner")) if holds_names(table.first_values(key))
        ]
        proposal.adopt(split=dict.fromkeys([*columns, *winner], marks))


def _marks_in(columns: list[str], proposal: Proposal) -> list[str]:
    cells = chain.from_iterable(proposal.table.column(key).values for key in columns)
    names = sorted({name_key(cell) for cell in cells if isinstance(cell, str)} - {""})
    for marks in _likeliest_marks(names):
        parts = _parts(names, marks)
        if (is_sure := _are_players(parts, marks[0], columns, proposal)) is None:
            continue
        if not is_sure:
            example = next(name for name, its_parts in parts.items() if len(its_parts) > 1)
            template = "{player}" + "".join(mark + "{player}" for mark in marks)
            proposal.ask(
                None,
                ", ".join(columns),
                f"{quoted(example)} may be several players",
                "Say how a team is written, under `split`, or set `teams: false`.",
                naming("team", template),
                {"teams": False},
            )
        return marks
    return []


def _parts(names: list[str], marks: list[str]) -> dict[str, list[str]]:
    split = splitter(marks)
    return {name: as_list(split(name)) or [name] for name in names}


def _likeliest_marks(names: list[str]) -> Iterator[list[str]]:
    """Each mark that occurs, with any others that leave fewer players. The fewest come first."""

    def players(marks: list[str]) -> int:
        return len(set().union(*_parts(names, marks).values()))

    everything = "\n".join(names)
    present = [mark for mark in _MARKS[:-1] if mark in everything]
    options = [[mark] for mark in present]
    for marks in options:
        for other in present:
            if other not in marks and players([*marks, other]) < players(marks):
                marks.append(other)
    yield from sorted(options, key=players)
    if " " in everything:
        yield [" "]


def _are_players(
    parts: dict[str, list[str]], mark: str, columns: list[str], proposal: Proposal
) -> bool | None:
    """True if the parts are surely players, False if they may be, and None if there is no sign."""
    if not (joined := [found for found in parts.values() if len(found) > 1]):
        return None
    counts = Counter(part for found in parts.values() for part in set(found))
    firsts, lasts = ({found[end] for found in joined} for end in (0, -1))
    alone = sum(all(part in parts for part in found) for found in joined)
    swapping = sum(found[0] in lasts or found[-1] in firsts for found in joined)
    recurring = sum(all(counts[part] > 1 for part in found) for found in joined)
    shared = sum(any(counts[part] > 1 for part in found) for found in joined)
    is_usual_form = 2 * len(joined) > len(parts)
    they_mix = (2 * alone > len(joined) > 1) or (2 * swapping > len(parts) > 2)
    if mark == " ":
        return False if they_mix and not _on_both_sides(parts, columns, proposal) else None
    is_plural = any(ROSTER.fullmatch(plain(k)) or mentions(k, "winners|pair") for k in columns)
    is_said = bool(proposal.hints.teams) and not proposal.fields.get("team")
    if they_mix or (is_usual_form and is_plural and shared) or (is_said and mark in _PLAIN_MARKS):
        return True
    # The parts of `acme/big` and `acme/small` recur too, but on both sides of a game.
    is_plain = mark in _PLAIN_MARKS or any(mentions(key, "team|side") for key in columns)
    recur = is_usual_form and 2 * (shared if is_plain else recurring) > len(joined)
    if recur and not _on_both_sides(parts, columns, proposal):
        return is_said or (mark in _PLAIN_MARKS and 2 * recurring > len(joined))
    is_doubted = (alone and mark != " and ") or (shared and mark == " & ")
    return is_said if is_doubted or (is_usual_form and is_plural and len(columns) > 1) else None


def _on_both_sides(parts: dict[str, list[str]], columns: list[str], proposal: Proposal) -> bool:
    """Whether a part is in two seats of a game, more often than a slip would put it there."""
    table = proposal.table
    games = rows = np.arange(min(len(table), 2000))
    if proposal.layout is Layout.SEAT_ROWS:
        ids = [table.column(key).take(rows) for key in as_list(proposal.fields.get("id"))]
        games = Cells.zipped(ids).codes if ids else rows
    counts = Counter(
        (game, part)
        for key in columns
        for game, name in zip(games.tolist(), table.column(key).take(rows).tolist(), strict=True)
        for part in set(parts.get(name_key(str(name)), ()))
    )
    return 50 * len({game for (game, _), count in counts.items() if count > 1}) > len(set(games))
