"""The lists of games, the games' own pages, and the viewer that opens any other game."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
import numpy as np
from markupsafe import Markup

from placings.board.games import game_views, player_ratings, unfinished_seats
from placings.board.schema import GameView, Side
from placings.games.types import Game
from placings.games.usage import token_total
from placings.site.api import File
from placings.site.archive import Archive
from placings.site.formats import MISSING, Terms, capital, column, is_given_id, money_column, number
from placings.site.pages.context import SEATS_LISTED, Pages
from placings.site.pages.paging import split_into_pages
from placings.site.pages.replay import ReplayView, history_chart
from placings.site.sides import Subject, sides_in_words
from placings.support.progress import track
from placings.support.wording import shortened

GAMES_LISTED = 10_000
GAMES_PER_PAGE = 100
_MOST_STATS = 30
_LONGEST_VERSION = 40


class SeatColumn(NamedTuple):
    """A column of a game's "Seat by seat" table."""

    heading: str
    texts: list[str]  # for each seat
    is_numeric: bool


def game_lists(pages: Pages) -> Iterator[File]:
    """The Games pages, and the viewer with the archive that it and the search read."""
    games = pages.newest_games(max(GAMES_LISTED, pages.board.settings.game_pages))
    for page in split_into_pages(games, GAMES_PER_PAGE):
        yield pages.page(
            f"games/{page.name}",
            "games.html",
            games=page.rows,
            listed=len(games),
            **page.variables,
        )
    yield pages.page("game/", "archive/viewer.html")
    archive = Archive(pages.board, pages.paged)
    yield from archive.files(pages.name_of)
    yield from archive.link_files(pages.context(1)["who"])


def game_pages(pages: Pages, share: slice) -> Iterator[File]:
    """For a share of the games that have a page: that page, the game's JSON and its replay."""
    board, indices = pages.board, list(pages.paged.slugs)[share]
    ratings, offsets = player_ratings(board), board.games.offsets
    views = track(game_views(board, np.array(indices, np.int64)), "Drawing games", len(indices))
    for index, game in zip(indices, views, strict=True):
        yield f"api/games/{game.slug}.json", msgspec.json.encode(game)
        found = pages.replays.find(game.record)
        replay = ReplayView(found, game, pages.name_of) if found else None
        if replay:
            yield from replay.files(game.slug)
        yield pages.page(
            f"games/{game.slug}/",
            "game.html",
            game=game,
            game_number=index + 1,
            has_given_id=is_given_id(game.record.id or ""),
            replay=replay,
            history=history_chart(game.record, pages.name_of),
            player_ratings=ratings[offsets[index] : offsets[index + 1]].tolist(),
            about=_about(game.record, pages.terms),
            previous_address=pages.game_address(index - 1) if index > 0 else None,
            next_address=pages.game_address(index + 1) if index + 1 < len(board.games) else None,
            **_result_variables(pages, game, index),
        )


def _result_variables(pages: Pages, game: GameView, index: int) -> dict[str, Any]:
    """What game.html needs to tell and tabulate the result."""
    sides, seats = game.sides, game.record.seats
    by_side = any(len(side.seats) > 1 or side.name for side in sides)
    is_draw = len(sides) > 1 and all(side.place == 1 for side in sides)

    def subject(side: Side, opening: bool = False) -> Markup:
        """The side's name within a sentence, or at its opening."""
        if by_side:
            return Subject.of(side, sides, pages.name_of).html(opening)
        seat = seats[side.seats[0]]
        words = [pages.name_of(seat.player), shortened(seat.version or "", _LONGEST_VERSION)]
        return Markup(" ").join(Markup("<bdi>{}</bdi>").format(word) for word in words if word)

    score = pages.scores.writer(index)
    return {
        "by_side": by_side,
        "is_draw": is_draw,
        "played": pages.facts.titles[index],
        "unfinished": unfinished_seats(pages.board, index),
        "subject": subject,
        "verb": lambda side, stem: Subject.of(side, sides, pages.name_of).verb(stem),
        "in_words": sides_in_words(sides[:SEATS_LISTED], len(sides), is_draw, score, pages.name_of),
        "scores": pages.scores.column(index, [seat.score for seat in seats]),
        "side_scores": pages.scores.column(index, [side.score for side in sides]),
        "seats_have_scores": any(
            seats[seat].score not in (None, side.score) for side in sides for seat in side.seats
        ),
        # A game that is shown by side has the roles beside the names.
        "details": _seat_columns(game.record, pages.terms, with_roles=not by_side),
    }


def _about(game: Game, terms: Terms) -> list[tuple[str, Any]]:
    """The game's map, length, tags and the like, each with its heading."""
    turns = None if game.turns is None else number(game.turns)
    if turns and game.turn_cap is not None:
        turns += f" of {number(game.turn_cap)}"
    fields = [
        (capital(terms.one("map")), game.map),
        ("Turns", turns),
        ("Victory", game.victory),
        ("Seed", game.seed),
    ]
    tags = [(capital(terms.one(f"tags.{key}")), value) for key, value in (game.tags or {}).items()]
    return [(heading, value) for heading, value in fields if value] + tags


def _seat_columns(game: Game, terms: Terms, with_roles: bool) -> list[SeatColumn]:
    """The columns in which some seat has a value."""
    seats, columns = game.seats, []
    for field in ("seat", "faction", "role", "model"):
        labels = [getattr(seat, field) for seat in seats]
        if any(labels) and (with_roles or field != "role"):
            texts = [label or MISSING for label in labels]
            columns.append(SeatColumn(capital(terms.one(field)), texts, is_numeric=False))

    def add_numbers(heading: str, texts: list[str]) -> None:
        if set(texts) != {MISSING}:
            columns.append(SeatColumn(heading, texts, is_numeric=True))

    add_numbers("Rounds won", column([seat.round_wins for seat in seats]))
    stats = [seat.stats or {} for seat in seats]
    keys = list(dict.fromkeys(key for seat_stats in stats for key in seat_stats))
    for key in keys[:_MOST_STATS]:
        # "Score" is kept for the figure that games are placed by.
        heading = "Score stat" if key.lower() == "score" else capital(terms.one(f"stats.{key}"))
        add_numbers(heading, column([seat_stats.get(key) for seat_stats in stats]))
    tokens = [token_total(seat.usage) if seat.usage else 0 for seat in seats]
    add_numbers("Tokens", column([count or None for count in tokens]))
    add_numbers("Cost", money_column([seat.cost for seat in seats]))
    return columns
