"""Layouts whose players are in columns: for each seat, for each player, or a row per seat."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.fields import AND, as_list, paths_in, plain
from placings.readers.file import naming
from placings.readers.inference.partners import columns_of_sides, share_names
from placings.readers.inference.proposal import (
    Column,
    Layout,
    Proposal,
    holds_names,
    is_collection,
)
from placings.readers.inference.records import one_name_column
from placings.readers.mapping.draft import HEADER
from placings.readers.mapping.paths import Paths
from placings.readers.table import Table
from placings.readers.values import text
from placings.readers.values.names import SEAT_NAMES, seat_labels
from placings.readers.vocabulary import (
    GAME_OF_ROW,
    KNOWN,
    LOSERS,
    OPPONENTS,
    OPPOSING,
    PARTNER,
    PLAYER_WORDS,
    SUMS,
    USUAL,
    is_seat_label,
    is_sided,
    is_usual,
    mentions,
)

_STEMS = [*PLAYER_WORDS, "p", "seat"]
_FORMS = [form for stem in _STEMS for form in (f"{stem}{{}}", f"{{}}{stem}", f"{stem}{{}}name")]
_SEAT_RUNS = [
    (form.format(seats[0]), form, seats)
    for seats in SEAT_NAMES
    for form in [*_FORMS, *(["{}"] if len(seats[0]) > 1 else [])]
]
_ORDINALS = ["1st", "2nd", "3rd", *(f"{n}th" for n in range(4, 21))]
_WORDS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]
_PLACE_RUNS = [
    _ORDINALS,
    _WORDS,
    [f"{word}place" for word in _ORDINALS],
    [f"{word}place" for word in _WORDS],
    ["winner", *_ORDINALS[1:]],
    ["winner", *_WORDS[1:]],
    ["winner", "runnerup", *_WORDS[2:]],
    ["winner", "loser"],
    ["winnername", "losername"],
    ["winners", "losers"],
    ["winningteam", "losingteam"],
    *(["winner", losers] for losers in sorted(LOSERS)),
]
_PARTS = "round|r|game|g|set|hole|leg|heat|week|day|period|half|q|judge|player|p|team"


def with_paths(table: Table) -> Table:
    """The table with paths such as `home.team` as columns, beside the objects that hold them."""
    keys = list(table.keys)
    if not table.is_grid:
        for key in table.keys:
            if key not in table.inner and isinstance(sample := table.sample(key), Mapping):
                keys += [f"{key}.{name}" for name in list(sample)[:50]]
    return Table(keys, table.column, table.lines, table.is_grid, table.inner, table.measures)


def find_seat_columns(proposal: Proposal) -> bool:
    """Columns named for seats (`model_a`, `home`) or for places (`1st`, `winner` and `loser`)."""
    table, hints = with_paths(proposal.table), proposal.hints
    if len(table.named(["player"])) == 1 and table.named(GAME_OF_ROW[0]):
        return False  # `home` and `away` are then about something else
    if _members_of_row(proposal):
        return False
    free = [column.word for column in proposal.free(Column(key, key) for key in table.keys)]
    free = [key for key in free if not isinstance(table.sample(key), Mapping)]
    present = {plain(key) for key in free}
    seats = [list(map(form.format, run)) for first, form, run in _SEAT_RUNS if first in present]
    if ["white", "black"] in seats:  # `WhiteTeam` is then the player's club
        seats = [names for names in seats if names != ["whiteteam", "blackteam"]]
    sides = columns_of_sides(free, table)
    is_order = "winners" in sides
    if hints.teams is False and not is_order:
        sides = {}
    for field, runs in (("player", seats), ("order", _PLACE_RUNS)):
        found = [keys for names in runs if len(keys := _run(names, free, table)) > 1]
        # Beside the players of its sides, a file may name clubs, which are then what is rated.
        found = [keys for keys in found if not sides or _are_clubs(keys, sides, table, proposal)]
        # `player1, player2` is only the tail of `player0, player1, player2`.
        found = [keys for keys in found if not any(set(keys) < set(other) for other in found)]
        if found and field not in hints.fields:
            keys = _one_group(field, found, table, proposal)
            if field == "order":
                lasts = [key for key in table.named({"last", "lastplace"}) if key in free]
                if lasts:
                    keys.append(lasts[0])
            return as_seat_columns(field, keys, proposal)
    if sides:
        return as_seat_columns("order" if is_order else "player", [*sides.values()], proposal)
    for name in sorted(USUAL["player"][0] | USUAL["player"][1]):  # `Player, Score, Player, Score`
        if len(keys := table.by_plain_name.get(name, [])) > 1 and keys[1] == f"{keys[0]} [2]":
            return as_seat_columns("player", keys, proposal)
    return False


def _run(names: Sequence[str], free: list[str], table: Table) -> list[str]:
    """The columns of a run of names whose first two are here. Later ones may have gaps."""
    matches = [[key for key in table.by_plain_name.get(name, ()) if key in free] for name in names]
    return [keys[0] for keys in matches if keys] if all(matches[:2]) else []


def _are_clubs(keys: list[str], sides: dict[str, str], table: Table, proposal: Proposal) -> bool:
    names = (name for key in keys for name in table.first_values(key))
    is_apart = set(paths_in([*sides.values()])).isdisjoint(keys)
    return is_apart and not all(map(is_seat_label, names)) and not proposal.hints.teams


def _one_group(field: str, groups: list[list[str]], table: Table, proposal: Proposal) -> list[str]:
    """Of several groups, the one that holds names; or a question."""
    named = [keys for keys in groups if holds_names(proposal.values(keys))] or groups
    if len(named) > 1:  # `team1, team2, team3, team4` beside the players has each label twice
        named = [
            keys for keys in named if len({str(table.sample(k)) for k in keys}) == len(keys)
        ] or named
    cells = [[table.column(key).tolist() for key in keys] for keys in named if len(named) > 1]
    if any(other != cells[0] for other in cells):
        first, second = (", ".join(keys) for keys in named[:2])
        message = f"both `{first}` and `{second}` look like the player columns"
        proposal.ask(None, field, message, "Name one.", *(naming(field, keys) for keys in named))
    return named[0]


def as_seat_columns(field: str, keys: list[str], proposal: Proposal) -> bool:
    """Map the players' columns, and group the others by seat: `home_score` goes with `home`."""
    proposal.layout = Layout.SEAT_COLUMNS
    proposal.map(field, keys)
    table, taken = with_paths(proposal.table), set(paths_in(keys))
    free = [key for key in table.keys if key not in taken]
    groups: dict[str, list[str]] = {}
    for marks in _marks(field, keys):
        words = {_without(mark, plain(key)): key for key in free for mark in sorted(marks)}
        for word, key in words.items():
            if word and key not in groups.get(word, []):
                groups.setdefault(word, []).append(key)
    if any(AND in key for key in keys):  # beside `score3`, `score1` is a player's and no side's
        extra = {_without(f"{s}{len(keys) + 1}", plain(key)) for key in free for s in ("", "p")}
        groups = {word: group for word, group in groups.items() if word not in extra}
    for name, repeated in table.by_plain_name.items():
        if len(repeated) == len(keys) and taken.isdisjoint(repeated):
            groups[name] = repeated
    if len(keys) == 2:
        for wins, losses in (("w", "l"), ("wins", "losses")):
            if len(tally := table.named({wins}) + table.named({losses})) == 2:
                groups["wins"] = tally
    proposal.per_seat = [Column(word, group) for word, group in groups.items() if len(group) > 1]
    for key in free:
        sample: Any = None if key in table.inner else table.sample(key)
        if text.is_list(sample) and len(sample) == len(keys) and not is_usual("winner", key):
            proposal.per_seat.append(Column(key, key + ".{n}"))
    return True


def has_opponent(proposal: Proposal) -> bool:
    """Whether each row tells a game from its first player's side."""
    keys = as_list(proposal.fields.get("player"))
    return len(keys) == 2 and bool(OPPOSING.fullmatch(plain(paths_in(keys[1])[0])))


def _marks(field: str, keys: list[str]) -> list[set[str]]:
    """For each seat, what a column's name may hold to be about it."""
    marks = []
    for key, label in zip(keys, seat_labels(keys), strict=True):
        stems = ("", "t", "side", "pair", *_STEMS)
        marks.append({plain(key), *(stem + plain(label) for stem in stems)})
    if field == "order" and len(keys) == 2 and re.match("w", plain(keys[0])):
        marks[0] |= {"w", "winner", "winners", "winning", "winningteam"}
        marks[1] |= {"l", "loser", "losers", "losing", "losingteam"}
    if len(keys) == 2 and OPPOSING.fullmatch(plain(paths_in(keys[1])[0])):
        marks[0] |= {"", "for", "my", "own"}
        marks[1] |= OPPONENTS
    return marks


def _without(mark: str, name: str) -> str | None:
    if name.endswith(mark):
        return name.removesuffix(mark)
    return name.removeprefix(mark) if name.startswith(mark) else None


def find_player_column(proposal: Proposal) -> bool:
    """One column of players: each row is a seat, or names an opponent too."""
    table, free = proposal.table, proposal.free_keys()
    hinted = as_list(proposal.hints.fields.get("player"))
    player = table.resolve(hinted[0]) if hinted else None
    player = player or _members_of_row(proposal)
    if not player:
        tiers = USUAL["player"]
        if hinted:
            tiers = [tiers[0]]  # only our own name for the field
        for tier in tiers:
            keys = [
                k for k in table.named(tier) if k in free and not is_collection(table.sample(k))
            ]
            # `team` names the player only if nothing else may.
            if keys and tier is USUAL["player"][-1]:
                keys = [*(key for key in free if plain(key).startswith("player")), *keys]
            if proposal.hints.teams and len(keys) > 1:
                keys = [key for key in keys if plain(key) != "team"]
            if keys and keys != ["seats"]:
                player = one_name_column(keys, table, proposal)
                break
    if player is None:
        return False
    rivals = [
        k for k in free if OPPOSING.fullmatch(plain(k)) and holds_names(table.first_values(k))
    ]
    side = player if hinted else _with_partners(player, bool(rivals), proposal)
    if rivals and not _are_seats(player, rivals[0], table):
        return as_seat_columns("player", [side, AND.join(rivals)], proposal)
    proposal.map("player", side)
    proposal.layout = Layout.SEAT_ROWS
    proposal.per_seat = [Column(key, key) for key in table.keys]
    return True


def _members_of_row(proposal: Proposal) -> str | None:
    """`player1 + player2`, in a table with a row for each side of a game."""
    table = proposal.table
    ids, sides = table.named(GAME_OF_ROW[0] | GAME_OF_ROW[1]), table.named({"team", "side"})
    keys = [key for key in table.keys if re.fullmatch(r"(player|p|member)\d", plain(key))]
    if proposal.hints.teams is False or not (ids and sides and len(keys) > 1):
        return None
    games = table.column(ids[0])
    is_by_side = len(Cells.zipped([games, table.column(sides[0])]).values) >= 2 * len(games.values)
    return AND.join(keys) if is_by_side else None


def _with_partners(player: str, has_rivals: bool, proposal: Proposal) -> str:
    table, teams = proposal.table, proposal.hints.teams
    mates = [k for k in proposal.free_keys() if re.fullmatch(rf"(my)?{PARTNER}\d?", plain(k))]
    mates = [key for key in mates if teams is not False and holds_names(table.first_values(key))]
    if not (teams or has_rivals):
        mates = [key for key in mates if share_names(table.column(player), table.column(key))]
    return AND.join([player, *mates])


def _are_seats(player: str, opponent: str, table: Table) -> bool:
    """Whether rows that name an opponent are a game's seats all the same, as in a box score."""
    ids = table.named(GAME_OF_ROW[0])
    if not ids or len(table.column(ids[0]).values) == len(table):
        return False
    names, rivals = ({*map(str, table.column(key).values)} for key in (player, opponent))
    return names.isdisjoint(rivals) or bool((np.bincount(table.column(ids[0]).codes) == 2).all())


def templates_of(keys: Iterable[str]) -> dict[str, str]:
    """The forms of headers that end or start with a field's name, such as `ash Rank`."""
    forms: dict[str, Counter[str]] = {"place": Counter(), "score": Counter()}
    for key, field in product(keys, forms):
        if (end := re.search(r"(?<=.)[ _.-][^ _.-]+$", key)) and is_usual(field, end[0]):
            forms[field]["{player}" + end[0]] += 1
        elif (start := re.match(r"[^ _.-]+[ _.-](?=.)", key)) and is_usual(field, start[0]):
            forms[field][start[0] + "{player}"] += 1
    return {field: form for field in forms for form, n in forms[field].most_common(1) if n > 1}


def find_player_headers(proposal: Proposal) -> bool:
    """`ash score` is a player's, as `art score` is not, if it has gaps where ash sat out."""
    table, templates = proposal.table, templates_of(proposal.table.keys)
    if not (table.is_grid and templates and proposal.hints.fields.keys().isdisjoint(templates)):
        return False
    if any(is_sided(key) or is_usual("player", key) for key in table.keys):
        return False
    found = Paths(table, proposal.file).matches(next(iter(templates.values())))
    names = found.bound["{player}"].merged() if found else Cells.of([])
    if not found or len(names.values) < 3:
        return False
    if any(is_seat_label(name) or mentions(name, _PARTS) for name in names.values):
        return False
    if 2 * len(np.unique(names.codes[found.cells.where(text.is_nothing)])) <= len(names.values):
        return False
    return as_player_columns(templates, proposal)


def as_player_columns(templates: dict[str, str], proposal: Proposal) -> bool:
    """Columns such as `Date` and `Total` are no players, and a `Total` row is no game."""
    table = proposal.table
    proposal.layout = Layout.PLAYER_COLUMNS
    proposal.fields.update(templates)
    for template in templates.values():
        if (found := Paths(table, proposal.file).matches(template)) is None:
            continue
        for name, key in Cells.zipped([found.bound["{player}"], found.bound[HEADER]]).values:
            if plain(name) in SUMS or plain(key) in KNOWN or re.fullmatch(r"column \d+", key):
                proposal.no_players.append(key)
    sums = [cell for cell in table.column(table.keys[0]).values if plain(str(cell)) in SUMS]
    if sums and table.is_grid:
        proposal.leave_out(table.keys[0], list(map(str, sums)))
    return True


def opposing_rows(table: Table) -> str | None:
    """The column that lists the players who also head columns, as in a cross-table."""
    if not table.is_grid or len(table) > len(table.keys) + 2:
        return None
    heads = {name_key(key) for key in table.keys if plain(key) not in SUMS}
    for key in table.keys[:3]:
        names = [name_key(text.word_of(cell)) for cell in table.column(key).tolist()]
        opponents = [name for name in names if name in heads - {name_key(key)}]
        if len(set(opponents)) == len(opponents) > max(1, len(table) / 2):
            return key
    return None
