"""How many players get a card, where a card for each would take the site past its limit.

Every page links to cards, so this is settled before any is drawn, from generous estimates.
"""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from placings.board.board import Board
from placings.board.cards import MOST_OPPONENTS, RECENT_GAMES
from placings.board.history import MOST_ELO_POINTS as MOST_POINTS
from placings.support import limits
from placings.support.arrays import Floats

ALL_UP_TO = 10_000  # players
FEWEST = 500
# Of the limit. Most sites are well under their estimate; one that is not has what the estimates
# miss, such as profiles.
_SHARE, _SHARE_ONCE_OVER = 1.05, 0.8
_GAMES_SAMPLED = 200
# In bytes, without the names: a card with no games, and what each thing on it adds.
_CARD, _RESULT, _OPPONENT, _POINT = 20_000, 700, 130, 350
_TABLE, _SPLITS = 8_000, 2_000
_ROW, _GAME_PAGE, _SEAT_ON_A_PAGE, _LISTS_AND_PREVIEWS = 1_200, 8_000, 1_000, 25_000_000


def most_cards(
    boards: Sequence[Board], replays: Path | None = None, overflowed: bool = False
) -> int | None:
    """How many of each board's first players get one; None if everyone does.

    A smaller board loses no card on an estimate: only once its site has `overflowed`.
    """
    if (players := len(boards[0].players)) <= (FEWEST if overflowed else ALL_UP_TO):
        return None
    by_position = np.zeros(players)
    for sizes in map(_card_sizes, boards):
        by_position[: len(sizes)] += sizes[:players]
    stored = sum(file.stat().st_size for file in replays.glob("*.json")) if replays else 0
    # A replay is published whole, and its log again on the game's page.
    room = (_SHARE_ONCE_OVER if overflowed else _SHARE) * limits.SITE_BYTES
    room -= sum(2 * stored + _other_files(board) for board in boards)
    fitting = int(np.searchsorted(by_position.cumsum(), room, "right"))
    # A round number does not take cards away and give them back at each build.
    return None if fitting == players else max(FEWEST, fitting - fitting % FEWEST)


def _card_sizes(board: Board) -> Floats:
    """With its JSON and badges, in the board's order."""
    results, name = board.rated.results, _name_size(board)
    order = [board.rated.index_of[standing.player] for standing in board.players]
    games = np.bincount(results.player)[order]
    others = np.bincount(results.player, results.sizes[results.game] - 1)[order]
    charts = bool(board.fit and board.fit.changes) + (board.settings.rating == "elo")
    fields = board.entries.columns.keys()
    tables = results.has_teams + len(board.settings.ratings_by) + len(fields & {"stats", "version"})
    splits = len(fields & {"team", "role", "faction", "map"})
    sizes: Floats = (
        _CARD
        + 60 * name
        + tables * _TABLE
        + splits * _SPLITS
        + np.minimum(games, RECENT_GAMES) * (_RESULT + np.minimum(others / games + 1, 20) * name)
        + np.minimum(others, MOST_OPPONENTS) * (_OPPONENT + name)
        + np.minimum(games, MOST_POINTS) * _POINT * charts
    )
    return sizes


def _other_files(board: Board) -> float:
    games, encoder = board.games, msgspec.json.Encoder()
    if not len(games):
        return 0
    sample = games.take(np.arange(0, len(games), 1 + len(games) // _GAMES_SAMPLED))
    line = len(encoder.encode_lines(sample.records())) / len(sample)
    seats = len(games.player) / len(games)
    page = _GAME_PAGE + seats * _SEAT_ON_A_PAGE + 2 * line
    return (
        _LISTS_AND_PREVIEWS
        + 1.8 * line * len(games)  # games.jsonl and the archive
        + page * min(len(games), board.settings.game_pages)
        + (2 + 2 * bool(board.settings.ratings_by)) * len(encoder.encode(board.players))
        + len(board.players) * (_ROW + 8 * _name_size(board))
    )


def _name_size(board: Board) -> float:
    return len("".join(board.rated.names).encode()) / max(1, len(board.rated.names))
