"""Ids for games that came without one."""

import re
from collections import Counter
from dataclasses import replace
from hashlib import sha256

import msgspec
import numpy as np

from placings.games.table import Games

CONTENT_ID = re.compile(r"[0-9a-f]{14}(-\d+)?")
_ENCODER = msgspec.json.Encoder(order="sorted")
# An id is a page's address, so it must not move when the readers learn to infer more. These
# columns, a value per seat, let the hash see a game without what was inferred about it.
DATE_IS_INFERRED = "date_is_inferred"
SEAT_AS_WRITTEN = "seat_as_written"
_UNHASHED = ("weight", "count", "neutral", "team", "role", "version", "scores_are_times")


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
    columns = {f: column for f, column in games.columns.items() if f not in _UNHASHED}
    if DATE_IS_INFERRED in columns:
        inferred = columns[DATE_IS_INFERRED][games.offsets[:-1]].astype(bool)
        dates = games.column("finished_at")
        columns["finished_at"] = np.where(inferred, np.datetime64("NaT", "us"), dates)
    if (written := columns.get(SEAT_AS_WRITTEN)) is not None:
        columns["seat"] = np.where(written.astype(bool), written, games.column("seat"))
    return replace(games, columns=columns)
