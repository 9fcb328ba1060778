"""Layouts whose players are inside a cell: nested seats, lists, keyed objects, finishing orders."""

import re
from collections.abc import Mapping
from itertools import chain
from typing import Any

import msgspec

from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.fields import AND, PLACEHOLDER, as_list, placeholders_in, plain
from placings.readers.file import naming
from placings.readers.inference.proposal import (
    Column,
    Layout,
    Proposal,
    holds_names,
    is_collection,
)
from placings.readers.table import ITSELF, Table
from placings.readers.values import text
from placings.readers.values.lists import printed, splitter
from placings.readers.vocabulary import (
    LOSERS,
    POSITION,
    ROSTER,
    USUAL,
    is_seat_label,
    is_sided,
    is_usual,
    mentions,
)
from placings.support.wording import listed

_LISTING = "teams?|side|winn(ers?|ing)|los(ers?|ing)|players|members"


def find_lists_in_cells(proposal: Proposal) -> None:
    """`"['ash', 'elm']"` as pandas writes it, or `ash, elm and oak` beside the winner."""
    table, hinted = proposal.table, proposal.file.spoken_for
    if table.is_grid:
        for key in table.keys:
            is_usual_list = any(
                is_usual(f, key) for f in ("seats", "player", "order", "place", "score")
            )
            if is_usual_list or is_sided(key) or mentions(key, _LISTING) or plain(key) in hinted:
                cells = [cell for cell in table.first_values(key) if isinstance(cell, str)]
                if cells and all(map(printed, cells[:5])) and re.search("[,'\"]", "".join(cells)):
                    proposal.adopt(split={key: ","})
    table = proposal.table
    winner_keys = table.named({"winner", "winners"})
    if not winner_keys:
        return
    winner = winner_keys[0]
    for key in table.named({"players", "participants", *LOSERS}):
        if not isinstance(table.sample(key), str):
            continue
        marks = _marks_between_names(table.first_values(key), table.first_values(winner))
        split = splitter(marks)
        rows = Cells.zipped([table.column(key), table.column(winner)]).values[:200]
        lists = [(split(names), split(won)) for names, won in rows]
        lists = [pair for pair in lists if all(map(text.is_list, pair))]
        if plain(key) in LOSERS and plain(winner) == "winner":
            proposal.adopt(split={key: marks})
        elif any(set() < {*map(str, won)} < {*map(str, names)} for names, won in lists):
            proposal.adopt(split=dict.fromkeys([key, winner], marks))


def _marks_between_names(rosters: list[Any], winners: list[Any]) -> list[str]:
    """The separators between names in these cells.

    They include `and` and `&`, unless those stand inside a name such as `Rook & Ruin`.
    """
    cells = [cell for cell in (*rosters, *winners) if isinstance(cell, str)]
    marks = [mark for mark in ",;|" if mark == "," or mark in "".join(cells)]
    parts = [name_key(part) for cell in cells for part in as_list(splitter(marks)(cell))]
    for word in (" and ", " & "):
        joined = [part.split(word) for part in parts if word in part]
        if not joined or any(name in parts for names in joined for name in names):
            marks.append(word)
    return marks


def find_players_inside(proposal: Proposal) -> bool:
    """Whether some column holds each game's players. If so, it is mapped."""
    table, hints = proposal.table, proposal.hints.fields
    if [*table.keys] == ["order"] and table.is_grid:
        return _as_order("order", proposal)
    player, order = (_hinted_key(field, proposal) for field in ("player", "order"))
    if order and not player and is_collection(table.sample(order)):
        return _as_order(order, proposal)
    if player and is_collection(table.sample(player)) and AND not in player:
        return _as_seats(player, proposal, is_named=True)
    seats = [key] if (key := _hinted_key("seats", proposal)) else []
    if hints.get("seats", "") is not None:
        seats = seats or _usual("seats", proposal, _holds_objects)
    if seats:
        return _as_seats(seats[0], proposal)
    if player or order:
        return False
    for key in _usual("player", proposal, is_collection):
        if plain(key) == "teams" and _gives_sides(table.sample(key)):
            proposal.map("team", key + ".{player}")
            proposal.layout = Layout.LISTS
            return True
        if _as_seats(key, proposal):
            return True
    for field in ("place", "score", "team", "role"):
        hinted = _hinted_key(field, proposal)
        for key in [hinted] if hinted else _usual(field, proposal, is_collection):
            sample = table.sample(key)
            if isinstance(sample, Mapping) and not _is_by_side(sample, table):
                proposal.map(field, key + ".{player}")
                proposal.layout = Layout.LISTS
                return True
    orders = _usual("order", proposal, text.is_list)
    return len(orders) > 0 and _as_order(orders[0], proposal)


def _hinted_key(field: str, proposal: Proposal) -> str | None:
    theirs = as_list(proposal.hints.fields.get(field))
    return proposal.table.resolve(theirs[0]) if len(theirs) == 1 else None


def _usual(field: str, proposal: Proposal, fits: Any) -> list[str]:
    table, free = proposal.table, proposal.free_keys()
    keys = (key for tier in USUAL[field] for key in table.named(tier) if key in free)
    if proposal.hints.fields.get(field, "") is None:
        return []
    return [key for key in keys if fits(table.sample(key))]


def _holds_objects(value: Any) -> bool:
    items = value.values() if isinstance(value, Mapping) else value if text.is_list(value) else ()
    return any(isinstance(item, Mapping | msgspec.Struct) for item in items)


def _gives_sides(teams: Any) -> bool:
    """`{"ash": "red", "elm": "red"}`, as against `{"home": "ash", "away": "elm"}`."""
    labels = list(teams.values()) if isinstance(teams, Mapping) else []
    return all(isinstance(one, str | int) for one in labels) and len({*labels}) < len(labels)


def _is_by_side(scores: Mapping[Any, Any], table: Table) -> bool:
    """`{"home": "ash", "away": "elm", "score": {"home": 1, "away": 2}}` is not keyed by player."""
    are_sides = all(is_seat_label(key) or key in table.keys for key in scores)
    return are_sides and any(map(is_sided, table.keys))


def _as_order(key: str, proposal: Proposal) -> bool:
    items = proposal.table.items(key).table
    name = name_column(items, proposal) if items.has_fields else None
    proposal.map("order", f"{key}.{{place}}.{name}" if name else key)
    proposal.layout = Layout.ORDER
    return True


def _as_seats(key: str, proposal: Proposal, is_named: bool = False) -> bool:
    """Map `player` to the path that leads from a list or an object to the names in it."""
    table = proposal.table
    items, is_keyed = table.items(key), isinstance(table.sample(key), Mapping)
    inner = [name for name in items.table.keys if name != ITSELF]
    if not inner:
        first = items.table.first_values(ITSELF)
        if is_keyed and not any(isinstance(item, str) or text.is_list(item) for item in first):
            return False
        path = "{team}.{n}" if any(map(text.is_list, first)) else "{seat}" if is_keyed else "{n}"
        proposal.map("player", f"{key}.{path}")
        proposal.layout = Layout.LISTS
        return True
    proposal.layout = Layout.NESTED
    proposal.per_seat = [Column(name, f"{key}.{{n}}.{name}") for name in inner]
    name = name_column(items.table, proposal)
    if roster := _roster(items.table, name, proposal):
        members = items.table.items(roster).table if AND not in roster else None
        path = f"{key}.{{team}}.{roster}" + (".{n}" if members else "")
        own_name = members and members.has_fields and name_column(members, proposal)
        if members and any(isinstance(one, str) for one in members.first_values(ITSELF)):
            own_name = None  # some are bare names, and the others have a `name`
        proposal.map("player", f"{path}.{own_name}" if own_name else path)
    elif is_keyed and not is_named and _are_players(key, name, proposal):
        proposal.seat_objects = [key + ".{player}"]
    elif name:
        proposal.map("player", f"{key}.{{{'seat' if is_keyed else 'n'}}}.{name}")
    else:
        proposal.seat_objects = [key + ".{n}"]
    return True


def _are_players(key: str, name: str | None, proposal: Proposal) -> bool:
    """An object's keys are the players, unless they are seats or each holds a name of its own."""
    items, hints = proposal.table.items(key), proposal.hints.fields
    keys = items.keys.merged().values
    if hints.get("player") or all(map(is_seat_label, keys)):
        return False
    if name is None or "player" in hints:
        return True
    if plain(name) not in USUAL["player"][-1]:
        return False
    # Seats have the same keys in every game, and more names pass through them.
    is_always_there = len(items.rows) == len(keys) * len(proposal.table)
    if is_always_there and len(items.table.first_values(name)) > len(keys):
        message = f"both its keys, {listed(keys, 4)}, and `{name}` look like the players"
        answers = naming("player", name), naming("player", None)
        proposal.ask(None, key, message, "Say which.", *answers)
    return True


def name_column(seats: Table, proposal: Proposal) -> str | None:
    """The key of the seats' objects that holds their names."""
    hinted = as_list(proposal.hints.fields.get("player"))
    if hinted and (key := seats.resolve(hinted[0])):
        return key
    free = [column.word for column in proposal.free(Column(key, key) for key in seats.keys)]
    tiers = USUAL["player"]
    if hinted:
        tiers = [tiers[0]]  # only our own name for the field
    for tier in tiers:
        keys = [key for key in seats.named(tier) if key in free]
        keys = [key for key in keys if not text.is_list(seats.sample(key))]
        if proposal.hints.teams and len(keys) > 1:
            keys = [key for key in keys if plain(key) != "team"]
        if keys:
            return one_name_column(keys, seats, proposal)
    return None


def one_name_column(keys: list[str], table: Table, proposal: Proposal) -> str:
    first = table.column(keys[0]).tolist() if len(keys) > 1 else []
    if any(table.column(key).tolist() != first for key in keys[1:]):
        keys = sorted(keys, key=lambda key: not mentions(key, "player"))
        message = f"both `{keys[0]}` and `{keys[1]}` look like the player column"
        proposal.ask(None, "player", message, "Name one.", *(naming("player", k) for k in keys))
    return keys[0]


def _roster(seats: Table, name: str | None, proposal: Proposal) -> str | None:
    """Where each seat is a side, its list of players. A side's own name is rated, if it has one."""
    if name and proposal.hints.fields.get("player"):
        return name if text.is_list(seats.sample(name)) else None
    lists = [k for k in seats.keys if ROSTER.fullmatch(plain(k)) and text.is_list(seats.sample(k))]
    posts = [k for k in seats.keys if POSITION.fullmatch(plain(k))]
    if not lists and len(posts) > 1 and all(holds_names(seats.first_values(k)) for k in posts):
        lists = [AND.join(posts)]
    if not lists or proposal.hints.teams is False or "player" in seats.keys:
        return None
    is_sure = is_usual("player", lists[0]) or proposal.hints.teams or name is None
    return lists[0] if is_sure or all(map(is_seat_label, seats.first_values(name or ""))) else None


def list_columns_inside(proposal: Proposal) -> None:
    """What each seat has: the fields of its own object and its side's, and lists beside them."""
    table, fields = proposal.table, proposal.fields
    paths = [theirs for theirs in fields.values() if isinstance(theirs, str)]
    path = next(filter(placeholders_in, [*proposal.seat_objects, *paths]), "")
    if isinstance(fields.get("player"), str):
        path = str(fields["player"])
    proposal.per_seat, proposal.seat_objects = [], []
    level, start = table, 0
    for placeholder in PLACEHOLDER.finditer(path):
        key = level.resolve(path[start : placeholder.start()].strip("."))
        if key is None:
            break
        level, start = level.items(key).table, placeholder.end()
        proposal.seat_objects.insert(0, path[:start])
        names = (name for name in level.keys if name != ITSELF)
        proposal.per_seat += [Column(name, f"{path[:start]}.{name}") for name in names]
    for key in proposal.free_keys():
        if placeholder_of_key := _placeholder_beside(key, path, proposal):
            proposal.per_seat.append(Column(key, f"{key}.{{{placeholder_of_key}}}"))


def _placeholder_beside(key: str, path: str, proposal: Proposal) -> str | None:
    """By which of the placeholders in the players' `path` a list or an object beside them goes."""
    table, sample = proposal.table, proposal.table.sample(key)
    outer = next(iter(placeholders_in(path)), None)
    if not is_collection(sample) or _holds_objects(sample):
        return None
    if text.is_list(sample):
        return outer and ("team" if outer == "team" else "n")
    keys = set(map(text.word_of, chain.from_iterable(_objects(table.first_values(key)))))
    if not keys.isdisjoint(map(text.word_of, seat_names(proposal))):
        return "player"
    if outer in (None, "n", "player"):
        return None
    seat_keys = table.items(path.partition(".{")[0]).keys.values
    return None if keys.isdisjoint(map(text.word_of, seat_keys)) else outer


def _objects(values: list[Any]) -> list[Mapping[Any, Any]]:
    return [value for value in values if isinstance(value, Mapping)]


def seat_names(proposal: Proposal) -> list[Any]:
    """Some of the players' names, as they are written."""
    fields, table = proposal.fields, proposal.table
    values = proposal.values(proposal.seating)
    for path in (*fields.values(), *proposal.seat_objects):
        if not values and isinstance(path, str) and ".{player}" in path:
            key = table.resolve(path.partition(".{player}")[0])
            values = table.items(key).keys.values[:200] if key else []
    for _ in range(2):  # an order may hold ties
        values = [name for one in values for name in (one if text.is_list(one) else [one])]
    return values
