"""Tables, the board and the schedule as plain text."""

import sys
from collections.abc import Callable, Container

from rich.cells import cell_len

from placings.board.board import Board
from placings.board.schedule import Schedule, Table
from placings.board.schema import Standing
from placings.cli.terminal import harmless
from placings.site.formats import money

_WIDEST_PADDED = 40


def aligned(columns: dict[str, list[str]], left: Container[str], widest: int = sys.maxsize) -> str:
    """A table without its empty columns. A cell wider than `widest` overflows its column."""
    padded = []
    for head, raw in columns.items():
        if any(raw):
            cells = [head, *map(harmless, raw)]
            width = min(max(map(cell_len, cells)), widest)
            gaps = [(cell, " " * (width - cell_len(cell))) for cell in cells]
            padded.append([cell + gap if head in left else gap + cell for cell, gap in gaps])
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def board_text(board: Board) -> str:
    if not board.players:
        return "No rated games yet."
    cells: dict[str, Callable[[Standing], str]] = {
        "Rank": lambda row: str(row.rank or row.status),
        "Could be": _rank_range,
        "Player": lambda row: row.player,
        "Rating": lambda row: f"{row.rating:.1f}",
        "95% range": lambda row: f"{row.low:.0f} to {row.high:.0f}",
        "Games": lambda row: f"{row.games:,}",
        "Wins": lambda row: f"{row.wins:,}",
        "Elo": lambda row: "" if row.elo is None else f"{row.elo:.1f}",
        "Cost a game": lambda row: "" if row.cost_per_game is None else money(row.cost_per_game),
        "Group": lambda row: str(row.group or ""),
    }
    columns = {head: list(map(cell, board.players)) for head, cell in cells.items()}
    blocks = [aligned(columns, left={"Player"}, widest=_WIDEST_PADDED)]
    for attribute, effects in board.document.effects.items():
        head = attribute.capitalize()
        columns = {
            head: list(effects),
            "Effect": [f"{e.effect:+.1f}" for e in effects.values()],
            "95% range": [f"{e.low:+.0f} to {e.high:+.0f}" for e in effects.values()],
        }
        blocks.append(aligned(columns, left={head}, widest=_WIDEST_PADDED))
    return "\n\n".join(blocks)


def schedule_text(schedule: Schedule) -> str:
    width = len(str(len(schedule.tables)))
    return "\n".join(
        f"{number:>{width}}. {_seating(table)}\n{'':{width}}  {harmless(table.why)}{_cost(table)}"
        for number, table in enumerate(schedule.tables, 1)
    )


def _seating(table: Table) -> str:
    if table.sides:
        teams = (f" ({side.team})" if side.team else "" for side in table.sides)
        sides = zip(table.sides, teams, strict=True)
        return harmless(" against ".join(" & ".join(side.players) + team for side, team in sides))
    if table.seats is None:
        return harmless(", ".join(table.players))
    seated = zip(table.seats, table.players, strict=True)
    return harmless(", ".join(f"{player} ({seat})" for seat, player in seated))


def _cost(table: Table) -> str:
    if table.cost is None:
        return ""
    unknown = f", not counting {harmless(', '.join(table.unpriced))}" if table.unpriced else ""
    return f" About {money(table.cost)}{unknown}."


def _rank_range(row: Standing) -> str:
    if row.rank_low == row.rank_high:
        return str(row.rank_low or "")
    return f"{row.rank_low}-{row.rank_high}"
