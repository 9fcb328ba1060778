"""The files under `archive/`, from which a browser finds any game and shows its result.

Shards hold runs of games, column by column. An inverted index, hashed into buckets, lists the games
of each title, map, id and status, and the sides of each player. Games are counted from 0, in the
board's order. A side is numbered by its game times `sides_per_game`, plus its index in that game.
`templates/archive/archive.js` reads these files.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime, time
from math import ceil
from typing import Any, NamedTuple
from zlib import crc32
from zoneinfo import ZoneInfo

import numpy as np
from msgspec.json import encode

from placings.board.board import Board
from placings.board.games import side_names
from placings.games.names import coded_labels, name_slug, slug
from placings.games.rules import EXCLUSIONS
from placings.games.table import Column
from placings.games.types import EXCLUSION_WORDS
from placings.site import formats
from placings.site.api import File
from placings.site.facts import Facts
from placings.support.arrays import Bools, Ints, nulled, offsets_of, spans
from placings.support.progress import track

_LINKS_PER_FILE = 64
_SEATS_PER_SHARD = 1_000
_ENTRIES_PER_BUCKET = 4_096
_LABELS_OFFERED = 1_000
_EPOCH = date(1970, 1, 1).toordinal()


class Paged(NamedTuple):
    slugs: dict[int, str]  # by index, of the games that have a page, newest first
    replayed: Bools  # per game


class _Facet(NamedTuple):
    """One way to look games up, such as by map: game `game[i]` has the key `keys[key[i]]`.

    For players, `game` has sides.
    """

    keys: Sequence[str]
    key: Ints
    game: Ints


def paged_games(board: Board, newest: int, has_replay: Callable[[str], bool]) -> Paged:
    """Which games have a page: the `newest` ones, and each one with a replay."""
    ids = board.games.column("id")
    replayed = np.fromiter(map(has_replay, ids), bool, len(ids))
    is_newest = np.arange(len(ids))[::-1] < newest
    chosen = np.flatnonzero(replayed | is_newest)[::-1]
    return Paged({game: slug(ids[game]) for game in chosen.tolist()}, replayed)


class Archive:
    def __init__(self, board: Board, paged: Paged) -> None:
        games, run = board.games, board.document.run
        self._board, self._paged = board, paged
        # A cache can serve files of two builds, whose games and players are numbered differently.
        self._run = f"{run.refit_at:%Y%m%d%H%M%S}-{run.input_hash}"
        # The archive numbers the players by name.
        present = sorted(np.unique(games.player).tolist(), key=games.names.__getitem__)
        self._names = [games.names[player] for player in present]
        numbers = np.zeros(len(games.names), np.int64)
        numbers[present] = np.arange(len(present))
        self._player_of_seat = numbers[games.player]
        self._days, self._scores = _local_days(board), formats.Scores(games)
        self._side_names, self._titles = side_names(board), Facts(board).titles
        self._sides_per_game = int(board.sides.sizes.max(initial=1))
        self._is_void = board.outcomes.exclusion == EXCLUSIONS.index("void") + 1

    def files(self, name_of: Callable[[str], str] = str) -> Iterator[File]:
        """All the files that follow from the board. `name_of` gives display names."""
        games, facets = self._board.games, self._facets()
        bucket_counts = {}
        for name, facet in facets.items():
            bucket_counts[name] = 0
            for number, lists in enumerate(_buckets(facet)):
                yield self._file(f"{name}-{number}", {"lists": lists})
                bucket_counts[name] += 1
        day_starts = np.flatnonzero(np.diff(self._days, prepend=-1))
        days = [date.fromordinal(day) if day else None for day in self._days[day_starts].tolist()]
        yield self._file("days", {"days": days, "starts": day_starts.tolist()})
        per_shard = max(1, _SEATS_PER_SHARD * len(games) // max(1, len(games.player)))
        index = {
            "games": len(games),
            "per_shard": per_shard,
            "links_per_file": _LINKS_PER_FILE,
            "buckets": bucket_counts,
            "names": self._names,
            "slugs": list(map(name_slug, self._names)),
            "sides_per_game": self._sides_per_game,
            "maps": facets["map"].keys[:_LABELS_OFFERED],
            "titles": facets["title"].keys[:_LABELS_OFFERED],
        }
        renamed = [(name, name_of(name)) for name in self._names if name_of(name) != name]
        if renamed:
            index["display_names"] = renamed
        yield self._file("index", index)
        starts = range(0, len(games), per_shard)
        for number, start in enumerate(track(starts, "Writing the archive", len(starts))):
            stop = min(start + per_shard, len(games))
            shard = {"games": self._games(start, stop), "seats": self._seats(start, stop)}
            yield self._file(f"games-{number}", {"shard": shard})

    def link_files(self, link_of: Callable[[str], str]) -> Iterator[File]:
        """The markup of each player's picture and link, in the order of the index's names."""
        links = [str(link_of(name)) for name in self._names]
        for number, start in enumerate(range(0, len(links), _LINKS_PER_FILE)):
            yield self._file(f"links-{number}", {"links": links[start : start + _LINKS_PER_FILE]})

    def _file(self, name: str, content: dict[str, Any]) -> File:
        return f"archive/{name}.json", encode({"run": self._run, **content})

    def _facets(self) -> dict[str, _Facet]:
        games = self._board.games
        every_game = np.arange(len(games))
        game = games.game_of_seat
        side_in_game = self._board.outcomes.side - self._board.sides.offsets[game]
        statuses = {
            "unrated": self._board.outcomes.exclusion > 0,
            "void": self._is_void,
            "replay": self._paged.replayed,
        }
        status, game_with_status = np.nonzero(np.array(list(statuses.values())))
        return {
            "player": _Facet(
                self._names, self._player_of_seat, game * self._sides_per_game + side_in_game
            ),
            "map": _labelled(games.column("map")),
            "title": _labelled(self._titles),
            "id": _Facet(games.column("id").tolist(), every_game, every_game),
            "status": _Facet(list(statuses), status, game_with_status),
        }

    def _games(self, start: int, stop: int) -> dict[str, list[Any]]:
        """The columns that have a value for each game, for the games from `start` up to `stop`."""
        games, run = self._board.games, slice(start, stop)
        ids, days = games.column("id")[run].tolist(), self._days[run].tolist()
        day_in_words = {day: _day_in_words(day) for day in set(days)}
        reasons = games.column("excluded")[run]
        columns = {
            "id": ids,
            "id_is_given": [int(formats.is_given_id(game_id)) for game_id in ids],
            "id_is_readable": list(map(int, map(formats.is_readable_id, ids, self._titles[run]))),
            "title": self._titles[run].tolist(),
            "day": [day_in_words[day] for day in days],
            "seats": games.sizes[run].tolist(),
            "excluded": [reason and EXCLUSION_WORDS[reason].label for reason in reasons],
            "draw": self._board.outcomes.draw[run].astype(int).tolist(),
            "page": [self._paged.slugs.get(game) for game in range(start, stop)],
            "replay": self._paged.replayed[run].astype(int).tolist(),
            "timed": self._scores.are_times[run].astype(int).tolist(),
        }
        return _without_empty(columns)

    def _seats(self, start: int, stop: int) -> dict[str, list[Any]]:
        """The same for their seats: each game's in finishing order, with each side's together."""
        board, games, outcomes = self._board, self._board.games, self._board.outcomes
        seats = np.arange(games.offsets[start], games.offsets[stop])
        game = games.game_of_seat[seats]
        seats = seats[np.lexsort((outcomes.side[seats], outcomes.place[seats], game))]
        side = outcomes.side[seats]
        joins_side = np.diff(side, prepend=-1) == 0  # it is on the side of the seat before it

        def written(scores: Column) -> list[str | None]:
            writers = map(self._scores.writer, range(start, stop))
            of_seat = np.repeat(np.array(list(writers), object), games.sizes[start:stop]).tolist()
            pairs = zip(of_seat, nulled(scores), strict=True)
            return [None if score is None else write(score) for write, score in pairs]

        columns = {
            "player": self._player_of_seat[seats].tolist(),
            "version": games.column("version")[seats].tolist(),
            "place": outcomes.place[seats].tolist(),
            "score": written(games.column("score")[seats]),
            "forfeited": outcomes.forfeited[seats].astype(int).tolist(),
            "dnf": board.unfinished[seats].astype(int).tolist(),
            "won": (outcomes.winner[seats] & ~self._is_void[game]).astype(int).tolist(),
            "joins_side": joins_side.astype(int).tolist(),
            "side_name": self._side_names[side].tolist(),
            "side_score": written(board.sides.column("score")[side]) if joins_side.any() else [],
        }
        return _without_empty(columns)


def _labelled(by_game: Column) -> _Facet:
    codes, labels = coded_labels(by_game)
    return _Facet(labels, codes[codes > 0] - 1, np.flatnonzero(codes))


def _buckets(facet: _Facet) -> Iterator[dict[str, list[Any]]]:
    """Split a facet's keys into buckets: a key is in bucket `crc32(key) % count`.

    A bucket has its `keys`, the `sizes` of their lists of games, and those lists end to end as
    `gaps`: a list's first game, and then the step from each game to the next.
    """
    if not len(facet.game):
        return
    # Sort by key and then by game, and drop the repeats that several seats of one player make.
    span = int(facet.game.max()) + 1
    pairs = np.sort(facet.key * span + facet.game)
    key, game = np.divmod(pairs[np.diff(pairs, prepend=-1) != 0], span)
    starts_list = np.diff(key, prepend=-1) != 0
    gaps = np.where(starts_list, game, np.diff(game, prepend=0))
    sizes = np.bincount(key, minlength=len(facet.keys))
    starts = offsets_of(sizes)

    count = min(ceil(len(game) / _ENTRIES_PER_BUCKET), len(facet.keys))
    bucket = np.array([crc32(text.encode()) % count for text in facet.keys], np.int64)
    stops = np.cumsum(np.bincount(bucket, minlength=count))
    for members in np.split(np.argsort(bucket, kind="stable"), stops[:-1]):
        yield {
            "keys": [facet.keys[member] for member in members.tolist()],
            "sizes": sizes[members].tolist(),
            "gaps": gaps[spans(starts[members], sizes[members])].tolist(),
        }


def _local_days(board: Board) -> Ints:
    """Each game's day in the arena's time zone, as an ordinal; 0 for a game with no date."""
    times = board.games.column("finished_at")
    dated, zone = ~np.isnat(times), board.document.run.settings.timezone
    days = np.zeros(len(times), np.int64)
    days[dated] = times[dated].astype("datetime64[D]").astype(np.int64) + _EPOCH
    if zone and dated.any():
        # A local day is within one of the UTC day. Take the last local midnight before each game.
        neighbours = np.unique(days[dated])[:, None] + [-1, 0, 1]
        candidates = np.unique(neighbours).clip(1, date.max.toordinal())
        midnights = [
            datetime.combine(date.fromordinal(day), time(), ZoneInfo(zone)).timestamp()
            for day in candidates.tolist()
        ]
        seconds = times[dated].astype("datetime64[s]").astype(np.int64)
        days[dated] = candidates[np.searchsorted(midnights, seconds, "right") - 1]
    return days


def _day_in_words(day: int) -> str | None:
    return formats.day(datetime.combine(date.fromordinal(day), time(), UTC)) if day else None


def _without_empty(columns: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """The browser takes a column that is left out for all zeros or nulls."""
    return {name: values for name, values in columns.items() if any(values)}
