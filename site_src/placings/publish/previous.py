"""What the last site showed, so that a card can explain the move that its readers saw."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import msgspec

from placings.board.board import Board
from placings.board.schema import Previous, Standing
from placings.errors import PlacingsError
from placings.publish.built_site import GAMES, RATINGS, BuiltSite, Outline, Row
from placings.site.api import board_path


class _Game(msgspec.Struct, gc=False):
    id: str


def with_previous(boards: list[Board], site: BuiltSite, games: bytes) -> list[Board]:
    """`games` is the site's games.jsonl. A site that cannot be read is only not explained from."""
    with suppress(PlacingsError):
        known = {game.id for game in site.decode_lines(games, GAMES, _Game)}
        return [replace(board, previous=_previous(board, site, known)) for board in boards]
    return boards


def _previous(board: Board, site: BuiltSite, known: set[str]) -> Previous:
    own = site.inside(board_path(board.name)) if board.name else site
    ids = board.entries.column("id")[board.rated.games].tolist()
    new = [game for game in ids if game not in known]
    if len(new) == len(ids) or (data := own.find(RATINGS)) is None:
        return Previous()
    rows = own.decode(data, RATINGS, Outline).players
    by_elo = board.settings.rating == "elo"
    if not new and _figures(rows, by_elo) == _figures(board.players, by_elo):
        return own.previous()  # its readers have seen nothing since that move
    rows = [row for row in rows if row.player in board.standing_of]
    ratings = {row.player: row.rating for row in rows if row.status != "unlinked"}
    elo = {row.player: row.elo for row in rows if row.elo is not None}
    return Previous(ratings, new, elo if by_elo else {})


def _figures(rows: Sequence[Row | Standing], by_elo: bool) -> dict[str, float | None]:
    return {row.player: row.elo if by_elo else row.rating for row in rows}
