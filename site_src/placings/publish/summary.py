"""What a build did, as Markdown for the reviewer of a pull request or of a reported result."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from placings.board.board import Board
from placings.board.schema import Standing
from placings.errors import PlacingsError, Problem
from placings.games.diff import Diff
from placings.publish.built_site import Outline, Row
from placings.publish.changes import cautions, described
from placings.publish.overview import drift_line, games_line, inactive_names
from placings.support.report import Report
from placings.support.wording import counted

_TOP = 10
_MOST_CHANGES = 50
_LONGEST_TEXT = 300


def append_summary(file: Path, blocks: Iterable[str], report: Report) -> None:
    """Add the Markdown to `file`. A failure is only a warning, as the build is over."""
    try:
        with file.open("a", encoding="utf-8", errors="replace") as summary:
            summary.write("\n\n".join(blocks) + "\n\n")
    except OSError as error:
        report.warn(f"{file}: the summary cannot be written ({error.strerror}).")


def build_blocks(
    board: Board, previous: Outline | None, changes: Diff | None, report: Report
) -> Iterator[str]:
    yield f"## {as_code(board.settings.title)}"
    yield games_line(board)
    if drift := drift_line(board):
        yield drift
    if active := [player for player in board.players if player.status != "inactive"]:
        yield _top(active)
    if inactive := inactive_names(board):
        more = f" and {len(inactive) - _TOP:,} more" if len(inactive) > _TOP else ""
        yield f"Inactive: {', '.join(map(as_code, inactive[:_TOP]))}{more}."
    if previous:
        yield f"The previous site has {counted(previous.all_games, 'game')}."
        yield from change_blocks(changes or Diff([], [], []), board, previous)
    if report.set_aside:
        yield f"### {counted(len(report.set_aside), 'bad row')} set aside"
        yield _bullets([as_code(_without_cells(problem)) for problem in report.set_aside])
    if report.warnings:
        yield "### Warnings"
        yield _bullets(list(map(as_code, report.warnings)))


def change_blocks(changes: Diff, board: Board, previous: Outline) -> Iterator[str]:
    """What may be a slip, the games that differ from the `previous` board's, and who moved."""
    if doubts := cautions(changes, board, [row.player for row in previous.players], as_code):
        yield "### Check these"
        yield _bullets(doubts)
    if changes.changed:
        yield f"### {counted(len(changes.changed), 'game')} changed"
        lines = [
            f"{described(old, as_code)}\n  - now {described(new, as_code)}"
            f" (differs in {', '.join(fields)})"
            for old, new, fields in changes.changed[:_MOST_CHANGES]
        ]
        yield _bullets(lines, len(changes.changed))
    for verb, games in (("removed", changes.removed), ("added", changes.added)):
        if games:
            yield f"### {counted(len(games), 'game')} {verb}"
            yield _bullets([described(game, as_code) for game in games[:_MOST_CHANGES]], len(games))
    played = [*changes.added, *(change.new for change in changes.changed)]
    yield "### Rank changes"
    yield from _rank_changes(board, previous, {s.player for game in played for s in game.seats})


def error_blocks(error: PlacingsError, set_aside: Collection[Problem] = ()) -> Iterator[str]:
    texts = (_without_cells(p) if p in set_aside else str(p) for p in error.problems)
    yield _bullets([as_code(line) for text in texts for line in text.splitlines()])


def _without_cells(bad_row: Problem) -> str:
    """Only where it is: what it holds is not for publishing."""
    return ": ".join(filter(None, [bad_row.location, bad_row.field]))


def _bullets(lines: Sequence[str], total: int = 0) -> str:
    """A list of the first lines, and a count of the rest of the `total`."""
    shown = list(lines[:_MOST_CHANGES])
    if more := max(total, len(lines)) - len(shown):
        shown.append(f"And {more:,} more.")
    return "\n".join(f"- {line}" for line in shown)


def _top(players: list[Standing]) -> str:
    rows = (
        [_rank(p), as_code(p.player), f"{p.rating:.0f}", _range(p), _elo(p), f"{p.games:,}"]
        for p in players[:_TOP]
    )
    return _table(["Rank", "Player", "Rating", "95% range", "Elo", "Games"], rows)


def _elo(row: Standing) -> str:
    return "" if row.elo is None else f"{row.elo:.0f}"


def _rank_changes(board: Board, previous: Outline, played: Collection[str]) -> Iterator[str]:
    """A table of the players whose rank has changed, and then of the others who `played`."""
    headline = "elo" if board.settings.rating == "elo" else "rating"
    before = {row.player: row for row in previous.players}
    rows, stayed = [], []
    for now in board.players:
        if (was := before.pop(now.player, None)) is None:
            rows.append([f"new → {_rank(now)}", as_code(now.player), ""])
            continue
        then, figure = getattr(was, headline), getattr(now, headline)
        points = "" if then is None or figure is None else f"{figure - then:+.1f}"
        if _rank(was) != _rank(now):
            move = f"{_rank(was)} → {_rank(now)}{_arrow(was, now)}"
            rows.append([move, as_code(now.player), points])
        elif now.player in played:
            stayed.append([_rank(now), as_code(now.player), points])
    rows = [[f"{_rank(was)} → gone", as_code(name), ""] for name, was in before.items()] + rows
    rows += stayed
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


def as_code(text: str) -> str:
    """Users' text as code, where GitHub makes no links, mentions, emoji or markup of it."""
    shown = " ".join(text[:_LONGEST_TEXT].split())
    coded = re.sub(r"[^\w .,-]|_", lambda match: f"&#{ord(match[0])};", shown)
    return f"<code>{coded}</code>"
