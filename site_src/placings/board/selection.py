"""The games that belong to a season or category."""

from typing import Any

import numpy as np

from placings.arrays import Bools, factorize
from placings.errors import PlacingsError, Problem, listed, quoted
from placings.games.names import name_key
from placings.games.outcomes import dates_of
from placings.games.table import Games
from placings.settings import BoardSettings

_FIELDS = ("map", "victory", "seed", "turn_cap", "seats")


def select(games: Games, board: BoardSettings) -> Games:
    kept = np.ones(len(games), bool)
    for field, wanted in board.where.items():
        kept &= _matching(_values(games, field), [wanted] if isinstance(wanted, str) else wanted)
    needed = kept & ~games.column("void").astype(bool)
    if board.since:
        kept &= dates_of(games, needed, "since") >= np.datetime64(board.since.utc())
    if board.until:
        kept &= dates_of(games, needed, "until") < np.datetime64(board.until.utc())
    return games.take(np.flatnonzero(kept))


def _values(games: Games, field: str) -> list[Any]:
    if field == "seats":
        return list(games.sizes.tolist())
    if field in _FIELDS:
        return list(games.column(field).tolist())
    tags, tag = games.column("tags").tolist(), field.removeprefix("tags.")
    known = set().union(*filter(None, tags))
    if tag == field and tag not in known and len(games):
        message = f"{quoted(field)} is neither a game field nor a tag that any game has"
        fix = f"Use one of {listed([*_FIELDS, *sorted(known)], 12)}, or tags.{tag} for a new tag."
        raise PlacingsError(Problem(message, field="boards.where", fix=fix))
    return [game.get(tag) if game else None for game in tags]


def _matching(values: list[Any], wanted: list[str]) -> Bools:
    codes, distinct = factorize([_text(value) for value in values])
    keys = set(map(name_key, wanted))
    return np.array([name_key(value) in keys for value in distinct], bool)[codes]


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
