"""The files under `archive/`, from which a browser finds and draws any game.

Shards hold runs of games, column by column. An inverted index, hashed into buckets, lists the games
of each player, map, id and status. Games are counted from 0, in the board's order.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime, time
from functools import cache, partial
from math import ceil
from typing import Any, NamedTuple
from zlib import crc32
from zoneinfo import ZoneInfo

import numpy as np
from msgspec.json import encode

from placings.board.board import Board
from placings.games.names import coded_labels, name_slug, slug
from placings.games.rules import EXCLUSIONS, forfeits
from placings.games.table import Column, Games
from placings.site import formats
from placings.site.api import File
from placings.site.game_details import Scores, game_facts, is_own_id, is_readable_id, seat_figures
from placings.site.safe_markdown import web_link
from placings.site.stories import Stories
from placings.support.arrays import Bools, Ints, nulled, offsets_of, spans
from placings.support.progress import track

FOLDER = "archive"
LINKS_PER_FILE = 64
_SEATS_PER_SHARD = 1_000
_ENTRIES_PER_BUCKET = 4_096
_MAPS_OFFERED = 1_000
_STATS_PER_SHARD = 100
_WRITERS: dict[str, Callable[[Any], str]] = {
    "words": str,
    "numbers": formats.number,
    "money": formats.money,
}
_EPOCH = date(1970, 1, 1).toordinal()


class Paged(NamedTuple):
    slugs: dict[int, str]  # of the games that have a page, newest first
    replayed: Bools  # per game


def paged_games(board: Board, newest: int, has_replay: Callable[[str], bool]) -> Paged:
    """The newest games have a page, and so does each game with a replay."""
    ids = board.games.column("id")
    replayed = np.fromiter(map(has_replay, ids), bool, len(ids))
    chosen = np.flatnonzero(replayed | (np.arange(len(ids))[::-1] < newest))[::-1]
    return Paged({game: slug(ids[game]) for game in chosen.tolist()}, replayed)


class Archive:
    def __init__(self, board: Board, paged: Paged) -> None:
        self._board, self.stories, (self._pages, self._replayed) = board, Stories(board), paged
        games, run = board.games, board.document.run
        # A cache can serve files of two builds, whose games and players are numbered differently.
        self.run = f"{run.refit_at:%Y%m%d%H%M%S}-{run.input_hash}"
        present = sorted(np.unique(games.player).tolist(), key=games.names.__getitem__)
        self.names = [games.names[player] for player in present]
        self._code = np.zeros(len(games.names), np.int64)
        self._code[present] = np.arange(len(present))
        self._days, self._scores = _local_days(board), Scores(board)

    def files(self, name_of: Callable[[str], str] = str) -> Iterator[File]:
        games, exclusion = self._board.games, self._board.outcomes.exclusion
        every, (map_codes, maps) = np.arange(len(games)), coded_labels(games.column("map"))
        statuses = {
            "unrated": exclusion > 0,
            "void": exclusion == EXCLUSIONS.index("void") + 1,
            "replay": self._replayed,
        }
        status, with_status = np.nonzero(np.array(list(statuses.values())))
        facets = {
            "player": (self.names, self._code[games.player], games.game_of_seat),
            "map": (maps, map_codes[map_codes > 0] - 1, every[map_codes > 0]),
            "id": (games.column("id").tolist(), every, every),
            "status": (list(statuses), status, with_status),
        }
        buckets = dict.fromkeys(facets, 0)
        for facet, postings in facets.items():
            for bucket in _buckets(*postings):
                yield f"{FOLDER}/{facet}-{buckets[facet]}.json", self._encoded(bucket)
                buckets[facet] += 1
        runs = np.flatnonzero(np.diff(self._days, prepend=-1))
        days = [date.fromordinal(day) if day else None for day in self._days[runs].tolist()]
        yield f"{FOLDER}/days.json", self._encoded({"days": days, "starts": runs.tolist()})
        size = max(1, _SEATS_PER_SHARD * len(games) // max(1, len(games.player)))
        index = {
            "games": len(games),
            "per_shard": size,
            "links_per_file": LINKS_PER_FILE,
            "buckets": buckets,
            "names": self.names,
            "slugs": list(map(name_slug, self.names)),
            "maps": maps[:_MAPS_OFFERED],
            "places": [formats.finishing_place(n + 1) for n in range(games.sizes.max(initial=0))],
            "stories": self.stories.told,
        }
        if renamed := [(name, name_of(name)) for name in self.names if name_of(name) != name]:
            index["display_names"] = renamed
        yield f"{FOLDER}/index.json", self._encoded(index)
        starts = range(0, len(games), size)
        for start in track(starts, "Writing the archive", len(starts)):
            # Made only if it is read: `verify` passes over these when it compares the pages.
            shard = map(self._shard, [every[start : start + size]])
            yield f"{FOLDER}/games-{start // size}.json", shard

    def _encoded(self, content: dict[str, Any]) -> bytes:
        return encode({"run": self.run, **content})

    def _shard(self, chosen: Ints) -> bytes:
        """Each game's seats are in finishing order, with each side's together."""
        board, found = self._board, self.stories.verdicts
        table, start = board.games.take(chosen), board.games.offsets[chosen[0]]
        seats = np.arange(start, start + len(table.player))
        keys = (board.outcomes.side[seats], board.outcomes.place[seats], table.game_of_seat)
        order = np.lexsort(keys)
        position = np.argsort(order) - table.offsets[table.game_of_seat]
        ids, share = table.column("id").tolist(), board.outcomes.share_played[chosen]
        games = {
            "id": ids,
            "id_is_own": list(map(int, map(is_own_id, ids))),
            "id_is_readable": list(map(int, map(is_readable_id, ids))),
            "day": list(map(_day_in_words, self._days[chosen].tolist())),
            "seats": table.sizes.tolist(),
            "story": self.stories.of_game[chosen].tolist(),
            "page": list(map(self._pages.get, chosen.tolist())),
            "replay": self._replayed[chosen].astype(int).tolist(),
            "timed": self._scores.are_times[chosen].astype(int).tolist(),
            "winner": position[found.winner[chosen] - start].tolist(),
            "favourite": position[found.favourite[chosen] - start].tolist(),
            "rounds": _written(found.most_rounds[chosen], formats.number),
            "weight": _written(table.column("weight"), formats.number),
            "share": _written(np.round(share, 4), formats.percent) if (share < 1).any() else [],
            "reason": table.column("void").tolist(),
            "url": [url if url and web_link(url) else None for url in table.column("url")],
            "tags": table.column("tags").tolist(),
        }
        details = seat_figures(partial(_values, table, order), _STATS_PER_SHARD)
        content = {
            "games": _with_values(games),
            "facts": game_facts(partial(_values, table, chosen - chosen[0])),
            "seats": _with_values(self._seats(table, seats[order], order)),
            "details": [
                (label, kind, [None if value is None else _WRITERS[kind](value) for value in own])
                for label, own, kind in details
            ],
        }
        return self._encoded({"shard": content})

    def _seats(self, table: Games, seats: Ints, order: Ints) -> dict[str, list[Any]]:
        """`seats` are indices into the board's seats, and `order` into the table's."""
        board, stories, outcomes = self._board, self.stories, self._board.outcomes
        timed = self._scores.are_times[board.games.game_of_seat[seats]]

        def scores(values: Column) -> list[str | None]:
            if not timed.any():
                return _written(values, formats.number)
            writers = [self._scores.time if is_time else formats.number for is_time in timed]
            pairs = zip(writers, nulled(values), strict=True)
            return [None if value is None else write(value) for write, value in pairs]

        side = outcomes.side[seats]
        joins_side = np.diff(side, prepend=-1) == 0
        dropped = np.where(forfeits(table), table.column("dropped_turn"), np.nan)
        return {
            "player": self._code[table.player[order]].tolist(),
            "version": table.column("version")[order].tolist(),
            "place": outcomes.place[seats].tolist(),
            "score": scores(table.column("score")[order]),
            "forfeited": outcomes.forfeited[seats].astype(int).tolist(),
            "quit": _written(dropped[order], formats.number),
            "out": _written(table.column("eliminated_turn")[order], formats.number),
            "joins_side": joins_side.astype(int).tolist(),
            "side_name": stories.side_name[seats].tolist(),
            "subject": stories.subject[seats].tolist(),
            "side_score": scores(board.sides.column("score")[side]) if joins_side.any() else [],
            "won": outcomes.winner[seats].astype(int).tolist(),
            "whole_ratings": _whole(stories.verdicts.ratings[seats]),
            "percents": _whole(stories.verdicts.chances[seats] * 100),
            "elo_before": nulled(table.column("elo_before")[order]),
            "elo_after": nulled(table.column("elo_after")[order]),
        }


def _buckets(keys: Sequence[str], key: Ints, game: Ints) -> Iterator[dict[str, Any]]:
    """A key is in bucket `crc32(key) % count`. Its games are given by the gaps between them."""
    if not len(game):
        return
    span = int(game.max()) + 1
    pairs = np.sort(key * span + game)
    key, game = np.divmod(pairs[np.diff(pairs, prepend=-1) != 0], span)
    gaps = np.where(np.diff(key, prepend=-1) != 0, game, np.diff(game, prepend=0))
    sizes, count = np.bincount(key, minlength=len(keys)), ceil(len(game) / _ENTRIES_PER_BUCKET)
    hashes = np.fromiter(map(crc32, map(str.encode, keys)), np.int64, len(keys))
    bucket, starts = hashes % (count := min(count, len(keys))), offsets_of(sizes)
    stops = np.cumsum(np.bincount(bucket, minlength=count))
    for own in np.split(np.argsort(bucket, kind="stable"), stops[:-1]):
        lists = {
            "keys": list(map(keys.__getitem__, own.tolist())),
            "sizes": sizes[own].tolist(),
            "gaps": gaps[spans(starts[own], sizes[own])].tolist(),
        }
        yield {"lists": lists}


def _local_days(board: Board) -> Ints:
    """Each game's day in the arena's time zone, as an ordinal; 0 for a game with no date."""
    times = board.games.column("finished_at")
    dated, zone = ~np.isnat(times), board.document.run.settings.timezone
    days = np.zeros(len(times), np.int64)
    days[dated] = times[dated].astype("datetime64[D]").astype(np.int64) + _EPOCH
    if zone and dated.any():
        near = np.unique(np.unique(days[dated])[:, None] + [-1, 0, 1]).clip(1, date.max.toordinal())
        midnights = [
            datetime.combine(date.fromordinal(day), time(), ZoneInfo(zone)).timestamp()
            for day in near.tolist()
        ]
        seconds = times[dated].astype("datetime64[s]").astype(np.int64)
        days[dated] = near[np.searchsorted(midnights, seconds, "right") - 1]
    return days


@cache
def _day_in_words(day: int) -> str | None:
    return formats.day(datetime.combine(date.fromordinal(day), time(), UTC)) if day else None


def _values(table: Games, order: Ints, field: str) -> list[Any]:
    if field not in table.columns:
        return [None] * len(order)
    column = table.columns[field][order]
    return list(column) if column.dtype == object else nulled(column)


def _written(values: Column, write: Callable[[float], str]) -> list[str | None]:
    known, texts = ~np.isnan(values), np.full(len(values), None)
    distinct, which = np.unique(values[known], return_inverse=True)
    texts[known] = np.array(list(map(write, distinct.tolist())), object)[which]
    return list(texts.tolist())


def _whole(values: Column) -> list[int | None]:
    whole = np.rint(np.nan_to_num(values)).astype(np.int64)
    return list(np.where(np.isnan(values), np.array(None), whole).tolist())


def _with_values(columns: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """A reader takes a column that is left out for all zeros or nulls."""
    return {name: values for name, values in columns.items() if any(values)}
