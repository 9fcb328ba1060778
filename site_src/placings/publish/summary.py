"""What a build did: a few lines for the terminal, and Markdown for a pull request's reviewer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from placings.board.board import Board
from placings.board.schema import Standing
from placings.games.types import EXCLUSION_WORDS
from placings.publish.built_site import Outline, Row
from placings.support.arrays import distinct_ragged_rows, sorted_within
from placings.support.report import Report
from placings.support.wording import counted, listed, quoted

_TOP = 10
_MOST_SIDES = 4
_MOST_CHANGES = 50
_LONGEST_TEXT = 300


def board_lines(board: Board) -> str:
    """The counts of games and players, and the scale, for the terminal."""
    settings = board.document.run.settings
    players = counted(len(board.players), "player")
    ranked = sum(player.rank is not None for player in board.players)
    scale = "no anchor, so ratings average 1500"
    if settings.anchor is not None:
        scale = f"the anchor is {quoted(settings.anchor)} at {settings.anchor_rating:g}"
    lines = [_games_line(board), f"{players}, {ranked:,} ranked; {scale}.", _drift_line(board)]
    if inactive := _inactive(board):
        lines.append(f"{len(inactive):,} inactive, and so not ranked: {listed(inactive)}.")
    return "\n".join(filter(None, lines))


def _drift_line(board: Board) -> str | None:
    run = board.document.run
    if run.drift_reason in ("undated", "nothing_to_drift"):
        return None
    if not run.settings.drift:
        return "No drift: the ratings cover all the games, old and new alike."
    why = "as estimated from the games" if run.drift_reason == "evidence" else "as `drift` is set"
    return f"Strengths drift by {run.settings.drift:g} points a year, {why}."


def _inactive(board: Board) -> list[str]:
    return [player.player for player in board.players if player.status == "inactive"]


def append_summary(file: Path, board: Board, previous: Outline | None, report: Report) -> None:
    """Add the Markdown to `file`. A failure is only a warning, as the site is already written."""
    try:
        with file.open("a", encoding="utf-8", errors="replace") as summary:
            summary.write("\n\n".join(_blocks(board, previous, report)) + "\n\n")
    except OSError as error:
        report.warn(f"{file}: the summary cannot be written ({error.strerror}).")


def _games_line(board: Board) -> str:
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


def _blocks(board: Board, previous: Outline | None, report: Report) -> Iterator[str]:
    yield f"## {_literal(board.settings.title)}"
    yield _games_line(board)
    if drift := _drift_line(board):
        yield drift
    if active := [player for player in board.players if player.status != "inactive"]:
        yield _top(active)
    if inactive := _inactive(board):
        more = f" and {len(inactive) - _TOP:,} more" if len(inactive) > _TOP else ""
        yield f"Inactive: {', '.join(map(_literal, inactive[:_TOP]))}{more}."
    if previous:
        yield "### Rank changes"
        yield f"Against the previous site, which has {counted(previous.all_games, 'game')}."
        yield from _changes(board, previous)
    if report.warnings:
        yield "### Warnings"
        yield "\n".join(f"- {_literal(text)}" for text in report.warnings[:_MOST_CHANGES])


def _top(players: list[Standing]) -> str:
    rows = (
        [_rank(p), _literal(p.player), f"{p.rating:.0f}", _range(p), _elo(p), f"{p.games:,}"]
        for p in players[:_TOP]
    )
    return _table(["Rank", "Player", "Rating", "95% range", "Elo", "Games"], rows)


def _elo(row: Standing) -> str:
    return "" if row.elo is None else f"{row.elo:.0f}"


def _changes(board: Board, previous: Outline) -> Iterator[str]:
    """A table of the players whose rank differs from that on the previous site."""
    headline = "elo" if board.settings.rating == "elo" else "rating"
    before = {row.player: row for row in previous.players}
    rows = []
    for now in board.players:
        if (was := before.pop(now.player, None)) is None:
            rows.append([f"new → {_rank(now)}", _literal(now.player), ""])
        elif _rank(was) != _rank(now):
            then = getattr(was, headline)
            points = "" if then is None else f"{getattr(now, headline) - then:+.1f}"
            move = f"{_rank(was)} → {_rank(now)}{_arrow(was, now)}"
            rows.append([move, _literal(now.player), points])
    rows = [[f"{_rank(was)} → gone", _literal(name), ""] for name, was in before.items()] + rows
    yield _table(["Rank", "Player", "Points"], rows[:_MOST_CHANGES]) if rows else "No rank changed."
    if len(rows) > _MOST_CHANGES:
        yield f"And {len(rows) - _MOST_CHANGES:,} more."


def _rank(player: Standing | Row) -> str:
    if player.status == "inactive":
        return "inactive"
    return "unranked" if player.rank is None else str(player.rank)


def _arrow(was: Row, now: Standing) -> str:
    if was.rank is None or now.rank is None:
        return ""
    return " ▲" if now.rank < was.rank else " ▼"


def _range(player: Standing) -> str:
    return f"{player.low:.0f} to {player.high:.0f}"


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = [":--" if head == "Player" else "--:" for head in heads]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heads, rule, *rows))


def _literal(text: str) -> str:
    """Users' text as code, where GitHub makes no links, mentions, emoji or markup of it."""
    shown = " ".join(text[:_LONGEST_TEXT].split())
    coded = re.sub(r"[^\w .,-]|_", lambda match: f"&#{ord(match[0])};", shown)
    return f"<code>{coded}</code>"
