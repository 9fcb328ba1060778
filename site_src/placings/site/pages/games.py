"""The archive of games, and a page for each of the newest."""

from collections.abc import Iterator
from functools import partial
from html import escape
from math import ceil
from statistics import fmean
from typing import Any

import msgspec
from markupsafe import Markup

from placings.board.games import game_views
from placings.board.schema import GameView
from placings.games.types import Game, Usage
from placings.games.usage import token_total
from placings.site.api import File
from placings.site.formats import MISSING, column, money_column, number
from placings.site.pages.context import Pages, page_name, pager
from placings.site.pages.replay import ReplayView
from placings.site.sides import Subject, sides_in_words
from placings.support.progress import track

GAMES_PER_PAGE = 100
_MOST_STATS = 30


def game_files(pages: Pages) -> Iterator[File]:
    archive = pages.archive
    count = max(1, ceil(len(archive) / GAMES_PER_PAGE))
    for page in range(1, count + 1):
        yield pages.page(
            f"games/{page_name(page)}",
            "games.html",
            games=archive[(page - 1) * GAMES_PER_PAGE : page * GAMES_PER_PAGE],
            listed=len(archive),
            page_number=page,
            pager=pager(page, count),
        )
    newest = pages.newest(pages.board.settings.game_pages)
    views = track(game_views(pages.board, newest), "Drawing games", len(newest))
    for index, game in enumerate(views):
        yield f"api/games/{game.slug}.json", msgspec.json.encode(game)
        if replay := (found := pages.replays.find(game.record)) and ReplayView(found):
            yield f"api/replays/{game.slug}.json", replay.json
        scores, by_side = (
            [seat.score for seat in game.record.seats],
            _by_side(pages, game, newest[index]),
        )
        yield pages.page(
            f"games/{game.slug}/",
            "game.html",
            game=game,
            replay=replay,
            winner=next((finish for finish in game.order if finish.won), None),
            forfeit=any(finish.forfeited for finish in game.order),
            scores=column(scores) if scores.count(None) < len(scores) else None,
            **by_side,
            about=_about(game.record),
            details=_details(game.record, roles=not by_side["sides"]),
            newer=archive[index - 1] if index else None,
            older=archive[index + 1] if index + 1 < len(newest) else None,
        )


def _by_side(pages: Pages, game: GameView, index: int) -> dict[str, Any]:
    """A game of single players with no labels has no `sides` on its page."""
    sides, seats = game.sides, game.record.seats
    if len(sides) == len(seats) and not any(side.name for side in sides):
        return {"sides": []}
    scores = [side.score for side in sides]
    ratings = pages.facts.own_ratings[pages.board.games.offsets[index] :][: len(seats)].tolist()
    is_draw = len(sides) > 1 and all(side.place == 1 for side in sides)
    return {
        "sides": sides,
        "subject": partial(Subject.of, rivals=sides),
        "own_ratings": ratings,
        "mean_rating": lambda side: fmean(ratings[seat] for seat in side.seats),
        "in_words": sides_in_words(sides[:4], len(sides), is_draw),
        "side_scores": column(scores) if scores.count(None) < len(scores) else None,
        "own_scores": any(seats[n].score not in (None, s.score) for s in sides for n in s.seats),
    }


def _about(game: Game) -> list[tuple[str, Any]]:
    turns = game.turns is not None and number(game.turns)
    if turns and game.turn_cap is not None:
        turns = f"{turns} of {number(game.turn_cap)}"
    known = {"Map": game.map, "Turns": turns, "Victory": game.victory, "Seed": game.seed}
    tags = [(_heading(key), value) for key, value in (game.tags or {}).items()]
    return [(label, value) for label, value in known.items() if value] + tags


def _details(game: Game, roles: bool) -> tuple[Markup, list[Markup]] | None:
    """The cells of the seat-by-seat table, for the columns that this game has."""
    seats = game.seats
    stats = list(dict.fromkeys(key for seat in seats for key in seat.stats or ()))[:_MOST_STATS]
    columns: list[tuple[str, list[Any], Any]] = [
        ("Seat", [seat.seat for seat in seats], _words),
        ("Faction", [seat.faction for seat in seats], _words),
        ("Role", [seat.role if roles else None for seat in seats], _words),
        ("Model", [seat.model for seat in seats], _words),
        ("Rounds won", [seat.round_wins for seat in seats], column),
        *((_heading(key), [(s.stats or {}).get(key) for s in seats], column) for key in stats),
        ("Tokens", [_tokens(seat.usage) for seat in seats], column),
        ("Cost", [seat.cost for seat in seats], money_column),
    ]
    headings, rows = "", [""] * len(seats)
    for label, values, write in columns:
        if values.count(None) < len(values):
            kind = "" if write is _words else ' class="n"'
            headings += f"<th{kind}>{escape(label)}</th>"
            cells = zip(rows, write(values), strict=True)
            rows = [f"{row}<td{kind}>{cell}</td>" for row, cell in cells]
    return (Markup(headings), list(map(Markup, rows))) if headings else None


def _words(values: list[str | None]) -> list[str]:
    return [escape(value or MISSING) for value in values]


def _tokens(usage: Usage | None) -> int | None:
    return (usage and token_total(usage)) or None


def _heading(key: str) -> str:
    return key[:1].upper() + key[1:].replace("_", " ")
