"""Whether a board's order is in doubt for lack of games."""

from typing import NamedTuple

import numpy as np

from placings.board.highlights import Facts

_SMALL_BOARD = 30  # games
_PLENTY_EACH = 100
_SETTLED = 2 / 3  # of pairs
_MOST_COMPARED = 400


class Doubt(NamedTuple):
    """Of the ranked players, or of all the active ones if fewer than two are ranked."""

    of_ranked: bool
    typical_games: int | None  # None if the board is small, though each has played enough
    pairs: int
    clear: int  # pairs in which one is clear of the other
    is_sample: bool


def doubt(facts: Facts) -> Doubt | None:
    """Few games alone are no doubt, if they are one-sided; nor are many close ones a lack."""
    board, of_ranked = facts.board, len(facts.ranked) > 1
    players = facts.ranked if of_ranked else facts.active
    if board.fit is None or len(players) < 2:
        return None
    typical = sorted(standing.games for standing in players)[len(players) // 2]
    # One-sided games carry little information, which makes the number that is needed look vast.
    few_each = typical < min(board.games_to_separate or _PLENTY_EACH, _PLENTY_EACH)
    if not few_each and board.document.run.games >= _SMALL_BOARD:
        return None
    sample = players[:: 1 + (len(players) - 1) // _MOST_COMPARED]
    indices = np.array([board.rated.index_of[standing.player] for standing in sample])
    clear = int(board.fit.gaps.clearly_ahead(indices, indices).sum())
    pairs = len(sample) * (len(sample) - 1) // 2
    if clear >= _SETTLED * pairs:
        return None
    return Doubt(of_ranked, typical if few_each else None, pairs, clear, len(sample) < len(players))
