"""The reading that agrees with a site's games, where new rows have changed what is guessed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import msgspec

from placings.arena import Arena
from placings.board.build import prepared
from placings.errors import PlacingsError
from placings.games.ids import with_ids
from placings.games.names import name_key
from placings.games.rules import outcomes_of
from placings.readers.file import Change, changed
from placings.readers.reading import Reading
from placings.readers.saving import earlier_mappings
from placings.support.report import Report


class _Seat(msgspec.Struct):
    player: str
    place: float | None = None


class _Game(msgspec.Struct):
    id: str
    seats: list[_Seat]


def agreeing_reading(arena: Arena, published: bytes, first: Iterable[Change]) -> Change | None:
    """One of the `first` changes, or else a mapping that fewer rows gave, that keeps every game."""

    def candidates() -> Iterator[Change]:
        yield from first
        readings: list[Reading] = []
        with suppress(PlacingsError):
            arena.read_games(Report(), readings)
        yield from earlier_mappings(readings, arena.settings)

    try:
        games = msgspec.json.Decoder(_Game).decode_lines(published)
    except msgspec.DecodeError:
        return None
    kept = {(g.id, name_key(s.player), s.place or 0) for g in games for s in g.seats}
    return next((change for change in candidates() if kept <= _results(arena, change)), None)


def _results(arena: Arena, change: Change) -> set[tuple[str, str, float]]:
    """Each seat's game, player and place."""
    arena = replace(arena, settings=changed(arena.settings, change))
    try:
        games = prepared(with_ids(arena.read_games(Report())), arena.settings, Report(), None)
        places = outcomes_of(games, arena.settings).place
    except PlacingsError:
        return set()
    keys = list(map(name_key, games.names))
    ids, players = games.column("id")[games.game_of_seat], (keys[code] for code in games.player)
    return set(zip(ids.tolist(), players, places.tolist(), strict=True))
