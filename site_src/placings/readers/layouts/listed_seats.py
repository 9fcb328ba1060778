"""A record per game, whose seats are a list of objects, parallel lists or objects keyed by name."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, pairwise
from typing import Any

import msgspec
import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.draft import Draft
from placings.readers.file import naming
from placings.readers.layouts.game_fields import game_fields
from placings.readers.layouts.orders import (
    finishing_orders,
    is_order,
    places_by_name,
    unread_beside_order,
)
from placings.readers.layouts.partners import POSITION, holds_names
from placings.readers.layouts.side_results import add_side_results, result_named
from placings.readers.reading import Layout, Reading, Spare
from placings.readers.table import Table
from placings.readers.values.crashes import mark_crashed_seats
from placings.readers.values.text import as_text, is_list
from placings.readers.vocabulary import (
    AND,
    FLAG_OF_SIDE,
    RESULTS,
    ROSTER,
    SEAT_ID,
    USUAL,
    is_seat_label,
    is_side,
    is_sided,
    is_usual,
    mentions,
    plain,
)
from placings.support.arrays import Ints, offsets_of
from placings.support.wording import listed, quoted

_SEAT_IDS = frozenset(
    {"id", "playerid", "agentid", "seatid", "slot", "index", "color", "colour", "side"}
)
_SIDE_NAMES = frozenset({"name", "side", "color", "colour", "teamname", "teamid", "id"})
NO_PLAYERS = (
    "cannot tell which field names the players",
    "Name it as `player` under `fields`. docs/reading.md has each layout.",
)


def _is_collection(value: Any) -> bool:
    return is_list(value) or isinstance(value, Mapping)


def _holds_objects(value: Any) -> bool:
    items = value.values() if isinstance(value, Mapping) else value if is_list(value) else ()
    return any(isinstance(item, Mapping | msgspec.Struct) for item in items)


def listed_seats(reading: Reading) -> Draft | None:
    table = reading.table
    players, order = reading.mapping("player", table), reading.mapping("order", table)
    if players[1:] or order[1:]:
        return None
    if order and not players:
        return finishing_orders(table, reading)
    key = reading.find("seats", table, _holds_objects)
    if (
        key is None
        and "seats" in table.keys
        and reading.settings.fields.get("seats", "") is not None
    ):
        key = "seats" if any(map(_holds_objects, table.column("seats").values)) else None
    if key is not None:
        return _nested(key, table, reading)
    return _listed_players(table, reading) or finishing_orders(table, reading)


def _nested(key: str, table: Table, reading: Reading) -> Draft:
    reading.layout = Layout.NESTED
    reading.use("seats", [key])
    if key in table.inner:
        (sizes, seats), keys = table.inner[key], None
    else:
        sizes, items, keys = _flattened(key, table, reading)
        lines = np.repeat(table.lines, sizes)
        seats = Table.of_records(_as_objects(items, key, lines, reading), lines)
    reading.see(seats)
    reading.seat_table = seats
    reading.seat_spares += [Spare([one], one, partial(seats.column, one)) for one in seats.keys]
    roster = _roster(seats, reading)
    player = roster or reading.find("player", seats)
    # An object's keys are the players, unless they are seats or each holds a `name` of its own.
    is_weak = player and "player" not in reading.mapped and plain(player) in USUAL["player"][-1]
    if keys and is_weak and not roster and not all(map(is_seat_label, set(keys))):
        player = None
    reading.layout = Layout.OWN if (key, player) == ("seats", "player") else Layout.NESTED
    columns = {}
    if player:
        columns["player"] = reading.cells("player", seats, player)
    if keys:
        columns["seat" if player else "player"] = Cells.of(keys)
    for field in reading.seat_fields(seats):
        inner = reading.find(field, seats)
        if inner and (inner != player or field in reading.mapped or field == "model"):
            columns[field] = reading.cells(field, seats, inner)
    if roster and "team" not in columns and "team" not in reading.settings.fields:
        for inner in seats.named(_SIDE_NAMES - reading.spoken_for)[:1]:
            columns["team"] = reading.cells("team", seats, inner)
    for inner in seats.keys if roster and columns.keys().isdisjoint(RESULTS) else ():
        is_free = inner not in reading.used and plain(inner) not in reading.spoken_for
        if is_free and mentions(inner, "team|side") and (result := result_named(inner)):
            columns[result] = reading.cells(result, seats, inner)
    draft = Draft.of(sizes, table.lines, columns)
    if "player" not in columns:
        reading.lacks("player", *NO_PLAYERS)
    scores = reading.find("score", table, lambda value: isinstance(value, Mapping))
    if scores and {*map(str, columns["player"].values)}.isdisjoint(table.sample(scores)):
        add_side_results(draft, reading)
    wanted = ("place", "score", *reading.settings.fields)
    outside = [f for f in reading.seat_fields(table) if f in wanted and f not in columns]
    _add_beside(draft, outside, keys, table, reading, key)
    columns |= game_fields(reading)
    if "winner" in columns:
        for inner in seats.named(_SEAT_IDS - reading.spoken_for):
            columns[SEAT_ID + inner] = seats.column(inner).map(as_text)
    elif columns.keys().isdisjoint(RESULTS) and "won" not in reading.settings.fields:
        for inner in seats.named(USUAL["won"][-1] - reading.spoken_for)[:1]:
            columns["won"] = reading.cells("won", seats, inner)
    return draft


def _roster(seats: Table, reading: Reading) -> str | None:
    """Where each seat is a side, its list of players. A side's own name is rated, if it has one."""
    if mapped := reading.mapping("player", seats):
        return mapped[0] if is_list(seats.sample(mapped[0])) else None
    lists = [
        key for key in seats.keys if ROSTER.fullmatch(plain(key)) and is_list(seats.sample(key))
    ]
    posts = [
        k for k in seats.keys if POSITION.fullmatch(plain(k)) and holds_names(seats.glimpse(k))
    ]
    lists = lists or [AND.join(posts)] * (len(posts) > 1)
    if not lists or reading.settings.teams is False or "player" in seats.keys:
        return None
    names = (
        name for key in reading.candidates("player", seats) for name in seats.column(key).values
    )
    is_sure = is_usual("player", lists[0]) or reading.settings.teams
    return lists[0] if is_sure or all(map(is_seat_label, names)) else None


def _listed_players(table: Table, reading: Reading) -> Draft | None:
    """Players in a list, as the values of an object keyed by seat, or as the keys of a result."""
    roster = reading.find("player", table, _is_collection)
    key: str | None
    if roster and plain(roster) == "teams" and _gives_sides(table.sample(roster)):
        key, roster = roster, None
    else:
        fields = ("place", "score", "team", "role")
        results = (reading.find(f, table, lambda v: isinstance(v, Mapping)) for f in fields)
        key = roster or next(filter(None, results), None)
    if key is None:
        return None
    # `{"home": "ash", "away": "elm", "score": {"home": 1, "away": 2}}` is not keyed by player.
    if (
        not roster
        and any(map(is_sided, table.keys))
        and _has_sides_as_keys(table.sample(key), table)
    ):
        return None
    reading.layout = Layout.LISTS if is_list(table.sample(key)) else Layout.KEYED
    sizes, items, keys = _flattened(key, table, reading)
    columns = {"player": Cells.of(items if roster else keys or [None] * len(items))}
    if roster:
        reading.use("player", [key])
        if keys:
            if not any(isinstance(item, str) or is_order(item) for item in items):
                return None
            columns["seat"] = Cells.of(keys)
    draft = Draft.of(sizes, table.lines, columns)
    _add_beside(draft, reading.seat_fields(table), keys, table, reading, roster)
    columns |= game_fields(reading, skip=unread_beside_order(table, reading))
    if roster or None not in items:
        return draft
    mark_crashed_seats(draft, reading)
    if (played := Cells.of(items).given() | draft.column("score").given()).all():
        return draft
    reading.report.note(f"{reading.faults.name}: a player whose `{key}` is null did not play.")
    return draft.with_seats(played)


def _gives_sides(teams: Any) -> bool:
    """`{"ash": "red", "elm": "red"}`, as against `{"home": "ash", "away": "elm"}`."""
    labels = list(teams.values()) if isinstance(teams, Mapping) else []
    return all(isinstance(one, str | int) for one in labels) and len({*labels}) < len(labels)


def _has_sides_as_keys(scores: Mapping[Any, Any], table: Table) -> bool:
    return all(is_seat_label(key) or key in table.keys for key in scores)


def _flattened(
    key: str, table: Table, reading: Reading
) -> tuple[Ints, list[Any], list[Any] | None]:
    """How many items each game has, all the items, and their keys if they are in objects."""
    games = table.column(key).tolist()
    keyed = False
    if set(map(type, games)) != {list} or not all(games):
        keyed = isinstance(next(filter(_is_collection, games), None), Mapping)
        for index, game in enumerate(games):
            if not (isinstance(game, Mapping) if keyed else is_list(game)) or not len(game):
                found = "nothing" if game is None else quoted(game)
                message = f"expected {'an object' if keyed else 'a list'} of seats, found {found}"
                reading.faults.add(table.lines[index], key, message, "Give every game its seats.")
                games[index] = {}
    sizes = np.fromiter(map(len, games), np.int64, len(games))
    if not keyed:
        return sizes, list(chain.from_iterable(games)), None
    return sizes, [item for game in games for item in game.values()], list(chain(*games))


def _as_objects(items: list[Any], key: str, lines: Ints, reading: Reading) -> list[dict[Any, Any]]:
    if set(map(type, items)) <= {dict}:
        return items
    for index, item in enumerate(items):
        if isinstance(item, msgspec.Struct):
            items[index] = msgspec.structs.asdict(item)
        elif isinstance(item, Mapping):
            items[index] = dict(item)
        else:
            message = f"expected an object for each seat, found {quoted(item)}"
            reading.faults.add(lines[index], key, message, 'Write {"player": "name", "place": 1}.')
    reading.faults.stop_if_any()
    return items


def _add_beside(
    draft: Draft,
    fields: Sequence[str],
    keys: list[Any] | None,
    table: Table,
    reading: Reading,
    roster: str | None,
) -> None:
    """Add the fields that a game holds beside its players, in lists or keyed objects."""

    def by_member(cells: Cells) -> Cells:
        """Sides count from 0 if their winners do."""
        winners = (table.glimpse(key) for key in table.keys if mentions(key, "winn.*"))
        first = int(not any(str(cell) == "0" for cells in winners for cell in cells))
        players = draft.columns["player"].values[:1000]
        has_indices = not any(str(name).isdecimal() for name in players)
        return cells.map(partial(_by_member, first=first, has_indices=has_indices))

    found = {}
    fits = is_list if "order" in reading.settings.fields else is_order
    order = reading.find("order", table, fits) if "place" in fields and roster else None
    for field in fields:
        key = reading.find(field, table, _is_collection)
        is_winner_list = field == "won" and field not in reading.mapped and key != "won"
        if key and not is_winner_list and (field in reading.mapped or key not in (roster, order)):
            reading.use(field, [key])
            cells = table.column(key)
            found[field] = (
                key,
                (by_member(cells) if field in ("team", "role") else cells).tolist(),
            )
    if order and roster and order != roster and "place" not in found:
        reading.use("order", [order])
        orders, rosters = table.column(order).tolist(), table.column(roster).tolist()
        found["place"] = order, list(map(places_by_name, orders, rosters))
    spare = [k for k in table.keys if k not in reading.used and _is_collection(table.sample(k))]
    if not found and not spare:
        return
    if "place" in found and reading.is_guess("place"):
        _refuse_indices(*found["place"], reading)
    names = keys or draft.columns["player"].tolist()
    for field, (key, games) in found.items():
        draft.columns[field] = Cells.of(_per_seat(games, names, draft, key, reading))
    for key in spare:
        cells = by_member(table.column(key)) if is_side(key) else table.column(key)
        sample = next(one for one in cells.values if one is not None)
        if is_order(sample) and FLAG_OF_SIDE.fullmatch(name := f"is{plain(key)}"):
            load = partial(_are_listed, cells, names, draft.game_of_seat)
            reading.seat_spares.append(Spare([key], name, load))
        elif is_list(sample) or not {*map(str, names[:1000])}.isdisjoint(sample):
            load = partial(_spare, cells, names, draft.sizes)
            reading.seat_spares.append(Spare([key], key, load))


def _by_member(sides: Any, first: int, has_indices: bool) -> Any:
    """`{"red": ["ash", "elm"]}`, or a list of such lists, as each player's side."""
    lists = sides if isinstance(sides, Mapping) else None
    if is_list(sides):
        lists = {f"team{number}": side for number, side in enumerate(sides, first)}
    if not lists or not all(map(is_list, lists.values())):
        return sides
    side_of = {str(name): side for side, names in lists.items() for name in names}
    for start in (0, 1) if has_indices else ():
        if side_of.keys() == {*(indices := [str(start + n) for n in range(len(side_of))])}:
            return [side_of[index] for index in indices]
    return side_of


def _are_listed(lists: Cells, names: list[Any], games: Ints) -> Cells:
    """Whether each seat is in its game's list, such as that of the `wolves`."""
    keys = lists.map(lambda one: {name_key(str(name)) for name in one} if is_list(one) else ())
    seats = zip(names, keys.take(games).tolist(), strict=True)
    return Cells.of([name_key(str(name)) in listed for name, listed in seats])


def _spare(games: Cells, names: list[Any], sizes: Ints) -> Cells:
    """No values, unless every game has one for each seat."""
    with suppress(ValueError):
        ends = pairwise(offsets_of(sizes).tolist())
        each = (
            _aligned(game, names[a:b]) for game, (a, b) in zip(games.tolist(), ends, strict=True)
        )
        return Cells.of(list(chain.from_iterable(each)))
    return Cells.filled(None, len(names))


def _refuse_indices(key: str, games: Sequence[Any], reading: Reading) -> None:
    if plain(key).startswith("ranking") and any(type(g) is list and 0 in g for g in games):
        message = "could be each player's place, or the players' indices from best to worst"
        fix = "For places, name it as `place`. For indices, name it as `order`."
        indices = {"fields": {"player": reading.label("player"), "order": key}}
        reading.reject(None, key, message, fix, naming("place", key), indices)


def _per_seat(
    games: Sequence[Any], names: list[Any], draft: Draft, key: str, reading: Reading
) -> list[Any]:
    sizes = draft.sizes.tolist()
    if set(map(type, games)) == {list} and list(map(len, games)) == sizes:
        return list(chain.from_iterable(games))
    cells: list[Any] = []
    for index, (game, start) in enumerate(zip(games, offsets_of(sizes).tolist(), strict=False)):
        try:
            cells += _aligned(game, names[start : start + sizes[index]])
        except ValueError as error:
            fix = "Give one value for each of the game's players."
            reading.faults.add(draft.lines[index], key, str(error), fix)
            cells += [None] * sizes[index]
    return cells


def _aligned(game: Any, names: list[Any]) -> list[Any]:
    """One game's values, in the order of its seats."""
    if game is None or not names or (_is_collection(game) and not len(game)):
        return [None] * len(names)
    if is_list(game) and len(game) == len(names):
        return list(game)
    if not isinstance(game, Mapping):
        raise ValueError(f"expected {len(names)} values, found {quoted(game)}")
    with suppress(KeyError, TypeError):
        if len(game) == len(set(names)) == len(names):
            return [game[name] for name in names]
    by_key = {name_key(str(name)): value for name, value in game.items() if value is not None}
    wanted = [name_key(str(name)) for name in names]
    if strangers := sorted(by_key.keys() - wanted):
        raise ValueError(f"{listed(strangers)} is not among the players {listed(names)}")
    if len(set(wanted)) < len(wanted):
        raise ValueError("a player holds several seats, so a value by name fits no one seat")
    return list(map(by_key.get, wanted))
