"""A plain finishing order: `["ash", "elm", "oak"]`. An inner list is a tie."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from placings.readers.cells import Cells
from placings.readers.draft import Draft
from placings.readers.layouts.game_fields import game_fields
from placings.readers.layouts.partners import are_winners_a_side
from placings.readers.reading import Layout, Reading
from placings.readers.table import Table
from placings.readers.values import text
from placings.readers.vocabulary import LOSERS
from placings.support.arrays import spans
from placings.support.wording import quoted

_VERDICTS = text.TIES | {"model_a", "model_b", "left", "right", "home", "away", "1-0", "0-1"}
_AS_OBJECTS = 'Name the parts of each game, as in {"model_a": ..., "model_b": ..., "winner": ...}.'


def is_order(value: Any) -> bool:
    """Whether a value lists names. Beside a list of players, numbers are more likely places."""
    if not text.is_list(value):
        return False
    names = [name for name, _ in _placed(value)]
    return all(isinstance(name, str) for name in names) and not all(n[:1].isdigit() for n in names)


def _is_tie(entry: Any) -> bool:
    return text.is_list(entry) and len(entry) > 0


def _placed(order: Sequence[Any]) -> list[tuple[Any, int]]:
    seats: list[tuple[Any, int]] = []
    for entry in order:
        place = len(seats) + 1
        seats += [(name, place) for name in (entry if _is_tie(entry) else [entry])]
    return seats


def places_by_name(order: Any, roster: Any) -> Any:
    """An order names the players of its roster, or counts them from 0 or from 1."""
    if not text.is_list(order):
        return order
    places = {str(name): place for name, place in _placed(order)}
    for first in (0, 1) if text.is_list(roster) and places.keys() != {*map(str, roster)} else ():
        if places.keys() == {*(indices := [str(first + n) for n in range(len(roster))])}:
            return [places[index] for index in indices]
    return places


def unread_beside_order(table: Table, reading: Reading) -> list[str]:
    """An order names its winner. Only a guessed one needs `winner`, to be checked against."""
    is_check = reading.is_guess("order") and {*table.named({"winner"})} - reading.used
    return ["winner"] if "order" in reading.sources and not is_check else []


def finishing_orders(table: Table, reading: Reading) -> Draft | None:
    key = "order" if [*table.keys] == ["order"] else reading.find("order", table, text.is_list)
    if key is not None:
        reading.use("order", [key])
    orders = table.column(key).tolist() if key else _winner_and_losers(table, reading)
    if orders is None:
        return None
    reading.layout = Layout.ORDER
    if not set(map(type, orders)) <= {list, tuple} or not all(orders):
        for line, order in zip(table.lines.tolist(), orders, strict=True):
            if not text.is_list(order) or not len(order):
                message = f"expected a list of names, found {quoted(order)}"
                reading.faults.add(
                    line, reading.label("order"), message, "List the players, best first."
                )
        reading.faults.stop_if_any()
    sizes = np.fromiter(map(len, orders), np.int64, len(orders))
    players = Cells.of(list(chain.from_iterable(orders)))
    places = Cells(spans(np.ones_like(sizes), sizes), list(range(sizes.max() + 1)))
    if any(map(text.is_list, players.values)):
        games = list(map(_placed, orders))
        sizes = np.fromiter(map(len, games), np.int64, len(games))
        players, places = map(Cells.of, zip(*chain.from_iterable(games), strict=True))
    columns = {"player": players, "place": places}
    columns |= game_fields(reading, skip=unread_beside_order(table, reading))
    draft = Draft.of(sizes, table.lines, columns)
    _refuse_other_lists(draft, orders, reading)
    return draft


def _winner_and_losers(table: Table, reading: Reading) -> list[Any] | None:
    """`winner` beside a list of `losers`, who tie."""
    keys = [
        *table.named({"winner"} - reading.spoken_for),
        *table.named(LOSERS - reading.spoken_for),
    ]
    if (
        len(keys) != 2
        or "order" in reading.settings.fields
        or not text.is_list(table.sample(keys[1]))
    ):
        return None
    if are_winners_a_side(table, reading):
        return None
    reading.use("order", keys)
    return Cells.zipped(list(map(table.column, keys))).tolist()


def _refuse_other_lists(draft: Draft, orders: Sequence[Any], reading: Reading) -> None:
    """`("ash", "elm", 1)` and `("ash", "elm", "tie")` are results, but not finishing orders."""
    players = draft.columns["player"]
    is_text = [isinstance(name, str) for name in players.values if name is not None]
    suspect = np.zeros(len(draft.sizes), np.bool_)
    if any(is_text) and not all(is_text):
        suspect = draft.count(players.where(lambda name: not isinstance(name, str | None))) > 0
    elif (draft.sizes == 3).all():
        first, second, third = players.codes.reshape(-1, 3).T
        is_verdict = players.where(lambda name: str(name).lower() in _VERDICTS)[2::3]
        if (is_verdict | (third == first) | (third == second)).all():
            suspect = is_verdict | (len(orders) > 2)
    reading.faults.add_where(
        suspect,
        draft.lines,
        "order",
        lambda n: (f"{quoted(orders[n])} is not just names, best first", _AS_OBJECTS),
    )
