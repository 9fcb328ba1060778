"""Ids for games that came without one."""

import re
from collections import Counter
from dataclasses import replace
from hashlib import sha256
from typing import Any

import msgspec
import numpy as np

from placings.games.table import GAME_FIELDS, Column, Games
from placings.support.arrays import factorize

CONTENT_ID = re.compile(r"[0-9a-f]{14}(-\d+)?")
_ENCODER = msgspec.json.Encoder(order="sorted")
# An id is a page's address, so it must not move when more of a file comes to be read. Two
# columns, with a value per seat, let the hash see a game as it was before that.
ID_IGNORES = "id_ignores"  # a tuple of fields
SEAT_AS_WRITTEN = "seat_as_written"  # where `labels` has emptied the seat
_UNHASHED = ("weight", "count", "neutral", "team", "role", "version", "scores_are_times", "dnf")


def with_ids(games: Games) -> Games:
    """Give each game with no id a hash of its content, plus its count among identical games.

    Call it before aliases, scores or prices are applied, so that settings cannot move an id.
    """
    ids = games.column("id").copy()
    unnamed = np.flatnonzero(ids == None)  # noqa: E711
    seen: Counter[str] = Counter()
    for index, game in zip(unnamed.tolist(), _as_hashed(games).take(unnamed), strict=True):
        digest = sha256(_ENCODER.encode(game)).hexdigest()[:14]
        seen[digest] += 1
        ids[index] = digest if seen[digest] == 1 else f"{digest}-{seen[digest]}"
    return games.with_columns(id=ids)


def _as_hashed(games: Games) -> Games:
    """The games without the fields that an id does not depend on."""
    columns = {f: column for f, column in games.columns.items() if f not in _UNHASHED}
    codes, kinds = factorize(columns[ID_IGNORES].tolist() if ID_IGNORES in columns else [])
    for code, fields in enumerate(kinds):
        for field in fields or ():
            name, _, key = field.partition(".")
            if name in columns:
                chosen = (codes[games.offsets[:-1]] if name in GAME_FIELDS else codes) == code
                columns[name] = columns[name].copy()
                columns[name][chosen] = _without(key, columns[name][chosen]) if key else None
    written = columns.get(SEAT_AS_WRITTEN)
    if written is not None:
        columns["seat"] = np.where(written.astype(bool), written, games.column("seat"))
    return replace(games, columns=columns)


def _without(key: str, objects: Column) -> list[dict[str, Any] | None]:
    return [{k: v for k, v in (given or {}).items() if k != key} or None for given in objects]
