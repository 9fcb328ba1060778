"""What a reviewer should know of the games that changed, in sentences."""

from collections.abc import Callable, Collection, Hashable, Iterator
from datetime import timedelta
from itertools import groupby

import numpy as np

from placings.board.board import Board
from placings.games.diff import Diff, sides
from placings.games.names import name_key
from placings.games.types import Game, Seat
from placings.support.wording import counted, in_words, nearest

# Shows users' text so that it stays text: in quotes for a terminal, or as code for Markdown.
Show = Callable[[str], str]

_MOST_LISTED = 20
_MOST_SEATS = 12
_REPORTED_WITHIN = timedelta(days=1)


def described(game: Game, show: Show) -> str:
    """A published game, such as `g7, 2026-10-01: ash (10) > elm (6) = oak (6)`."""
    in_order = sorted(game.seats, key=lambda seat: (seat.place or np.inf, seat.team or ""))
    places = []
    for _, tied in groupby(in_order[:_MOST_SEATS], lambda seat: seat.place):
        teams = groupby(tied, lambda seat: seat.team or id(seat))
        places.append(" = ".join(" & ".join(_seat(s, show) for s in team) for _, team in teams))
    result = " > ".join(places) + (" …" if len(in_order) > _MOST_SEATS else "")
    day = f", {game.finished_at.date()}" if game.finished_at else ""
    unrated = ", void" if game.void else ", not rated" if game.excluded else ""
    weight = "" if game.weight in (None, 1) else f", weight {game.weight:g}"
    return f"{show(game.id or '')}{day}{unrated}{weight}: {result}"


def _seat(seat: Seat, show: Show) -> str:
    return show(seat.player) + ("" if seat.score is None else f" ({seat.score:g})")


def cautions(changes: Diff, board: Board, known: Collection[str], show: Show) -> list[str]:
    """What may be a slip. `known` are the names that the board had before."""
    return [
        *_closed_seasons(changes, board, show),
        *_new_names(changes, known, show),
        *_repeated_names(changes.added, board, show),
        *_double_reports(changes.added, board, show),
    ]


def _closed_seasons(changes: Diff, board: Board, show: Show) -> Iterator[str]:
    versions = [[game] for game in (*changes.added, *changes.removed)]
    versions += [[change.old, change.new] for change in changes.changed]
    dates = [[g.finished_at.replace(tzinfo=None) for g in one if g.finished_at] for one in versions]
    zone, now = board.settings.timezone, board.document.run.refit_at.replace(tzinfo=None)
    for season in board.settings.boards:
        if season.until is None or season.until.utc(zone) > now:
            continue
        start, end = season.since and season.since.utc(zone), season.until.utc(zone)
        count = sum(any(day < end and not (start and day < start) for day in one) for one in dates)
        if count:
            yield (
                f"Closed season: {show(season.name)} ended at {season.until}, and this changes"
                f" {counted(count, 'game')} dated in it."
            )


def _new_names(changes: Diff, known: Collection[str], show: Show) -> Iterator[str]:
    keys = set(map(name_key, known))
    games = [*changes.added, *(change.new for change in changes.changed)]
    names = dict.fromkeys(seat.player for game in games for seat in game.seats)
    new = [name for name in names if name_key(name) not in keys]
    for name in new[:_MOST_LISTED]:
        alike = in_words(list(map(show, nearest(name, known))))
        yield f"New name: {show(name)}" + (f", which looks like {alike}." if alike else ".")
    if len(new) > _MOST_LISTED:
        yield f"And {counted(len(new) - _MOST_LISTED, 'more new name')}."


def _repeated_names(added: list[Game], board: Board, show: Show) -> Iterator[str]:
    """A model may well hold two seats. Where there is a roster, that is more often a wrong tap."""
    if board.settings.roster is not None:
        odd = [
            game for game in added if len({seat.player for seat in game.seats}) < len(game.seats)
        ]
        for game in odd[:_MOST_LISTED]:
            yield f"A name is there twice: {described(game, show)}."


def _double_reports(added: list[Game], board: Board, show: Show) -> Iterator[str]:
    """New games with the result of another within a day of it, or else next to it in the file."""
    ids, games = {game.id for game in added}, board.games
    is_near = np.array([one in ids for one in games.column("id").tolist()], bool)
    is_near |= np.roll(is_near, 1) | np.roll(is_near, -1)
    dates = games.column("finished_at")
    if len(near_dates := dates[is_near & ~np.isnat(dates)]):
        margin = np.timedelta64(_REPORTED_WITHIN)
        is_near |= (dates >= near_dates.min() - margin) & (dates <= near_dates.max() + margin)

    latest: dict[Hashable, tuple[int, Game]] = {}
    doubles = []
    positions = np.flatnonzero(is_near)
    for position, game in zip(positions.tolist(), games.take(positions), strict=True):
        if game.excluded:
            continue
        earlier_position, earlier = latest.get(_result(game), (0, None))
        latest[_result(game)] = position, game
        if earlier is None or ids.isdisjoint((game.id, earlier.id)):
            continue
        if game.finished_at and earlier.finished_at:
            is_close = game.finished_at - earlier.finished_at <= _REPORTED_WITHIN
        else:
            is_close = position == earlier_position + 1
        # One of two reports may leave the scores out.
        if is_close and (_scores(game) <= _scores(earlier) or _scores(earlier) <= _scores(game)):
            doubles.append((game, earlier))
    for game, earlier in doubles[:_MOST_LISTED]:
        yield f"Probable double report: {described(game, show)} repeats {show(earlier.id or '')}."
    if len(doubles) > _MOST_LISTED:
        yield f"And {counted(len(doubles) - _MOST_LISTED, 'more probable double report')}."


def _result(game: Game) -> Hashable:
    places = sorted((name_key(seat.player), seat.place or 0) for seat in game.seats)
    setting = game.seed, game.map, game.turns, frozenset((game.tags or {}).items())
    return *places, sides(game, name_key), setting


def _scores(game: Game) -> set[tuple[str, float]]:
    return {(name_key(seat.player), seat.score) for seat in game.seats if seat.score is not None}
