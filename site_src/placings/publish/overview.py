"""A board in a few lines: how many games and players it has, and its scale."""

import numpy as np

from placings.board.board import Board
from placings.games.types import EXCLUSION_WORDS
from placings.support.arrays import distinct_ragged_rows, sorted_within
from placings.support.wording import counted, listed, quoted

_MOST_SIDES = 4


def board_lines(board: Board) -> str:
    """The counts of games and players, and the scale, for the terminal."""
    settings = board.document.run.settings
    players = counted(len(board.players), "player")
    ranked = sum(player.rank is not None for player in board.players)
    scale = "no anchor, so ratings average 1500"
    if settings.anchor is not None:
        scale = f"the anchor is {quoted(settings.anchor)} at {settings.anchor_rating:g}"
    lines = [games_line(board), f"{players}, {ranked:,} ranked; {scale}.", drift_line(board)]
    if inactive := inactive_names(board):
        lines.append(f"{len(inactive):,} inactive, and so not ranked: {listed(inactive)}.")
    return "\n".join(filter(None, lines))


def drift_line(board: Board) -> str | None:
    run = board.document.run
    if run.drift_reason in ("undated", "nothing_to_drift"):
        return None
    if not run.settings.drift:
        return "No drift: the ratings cover all the games, old and new alike."
    why = "as estimated from the games" if run.drift_reason == "evidence" else "as `drift` is set"
    return f"Strengths drift by {run.settings.drift:g} points a year, {why}."


def inactive_names(board: Board) -> list[str]:
    return [player.player for player in board.players if player.status == "inactive"]


def games_line(board: Board) -> str:
    run, excluded = board.document.run, board.document.excluded
    reasons = ", ".join(
        f"{n:,} {EXCLUSION_WORDS[why].after_a_count}" for why, n in excluded.items()
    )
    left_out = f"{sum(excluded.values()):,} left out ({reasons})" if excluded else "none left out"
    read = f"Read {counted(len(board.entries), 'game')}: {run.games:,} rated, {left_out}."
    return f"{read} {_teams(board)}" if board.rated.results.has_teams else read


def _teams(board: Board) -> str:
    """Say how many games had teams, and of what sizes, to show how the seats were read."""
    results = board.rated.results
    offsets = results.sides.offsets
    sizes = sorted_within(np.diff(results.side_offsets), offsets)
    examples, shape = distinct_ragged_rows(sizes, offsets)
    has_team = results.sizes > results.sides.sizes
    games = np.bincount(shape, has_team).astype(int)  # the team games of each shape
    usual = examples[games.argmax()]
    sides = sizes[offsets[usual] : offsets[usual + 1]].tolist()
    words = " against ".join(map(str, sides))
    if len(sides) > _MOST_SIDES:
        words = f"{len(sides)} sides"
    how_often = "" if games.max() == games.sum() else "most often "
    return f"Teams played in {counted(int(games.sum()), 'game')}: {how_often}{words}."
