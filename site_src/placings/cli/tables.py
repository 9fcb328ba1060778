"""Tables, the board and the schedule as plain text."""

import sys
from collections.abc import Callable, Container
from decimal import Decimal

from rich.cells import cell_len

from placings.board.board import Board
from placings.board.covariates import STATS
from placings.board.schedule import Schedule, Table
from placings.board.schema import Effect, Standing
from placings.cli.terminal import harmless
from placings.settings.types import columns_of
from placings.site.formats import day, money
from placings.support.wording import counted

_WIDEST_PADDED = 40
_MOST_VERSIONS = 10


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
        "Version": lambda row: row.version or "",
        "Rating": lambda row: f"{row.rating:.1f}",
        "95% range": lambda row: f"{row.low:.0f} to {row.high:.0f}",
        "Games": lambda row: f"{row.games:,}",
        "Wins": lambda row: f"{row.wins:,}",
        "Elo": lambda row: "" if row.elo is None else f"{row.elo:.1f}",
        "Mean score": mean_score,
        "Cost a game": lambda row: "" if row.cost_per_game is None else money(row.cost_per_game),
        "Group": lambda row: str(row.group or ""),
    }

    if board.settings.rating != "elo" and "elo" not in columns_of(board.settings):
        del cells["Elo"]

    def table(rows: list[Standing], cells: dict[str, Callable[[Standing], str]]) -> str:
        columns = {head: list(map(cell, rows)) for head, cell in cells.items()}
        return aligned(columns, left={"Player", "Version"}, widest=_WIDEST_PADDED)

    def last_played(row: Standing) -> str:
        return day(row.last_played, board.settings.timezone) if row.last_played else ""

    blocks = [table([row for row in board.players if row.status != "inactive"], cells)]
    if inactive := [row for row in board.players if row.status == "inactive"]:
        del cells["Rank"]
        blocks.append("Inactive:\n" + table(inactive, cells | {"Last played": last_played}))
    blocks.append(_versions(board))
    blocks += (_ratings_by(name, board.players) for name in board.document.run.settings.ratings_by)
    blocks += (_effects(name, effects) for name, effects in board.document.effects.items())
    return "\n\n".join(filter(None, blocks))


def mean_score(row: Standing) -> str:
    """With the distance to either end of its 95% range."""
    if row.mean_score is None:
        return ""
    if row.mean_score_high is None:
        return f"{row.mean_score:,.2f}"
    return f"{row.mean_score:,.2f} ± {row.mean_score_high - row.mean_score:,.2f}"


def _versions(board: Board) -> str:
    """A table of the newest few versions of each player that has several."""
    lineages = {row.player: board.versions.get(row.player, []) for row in board.players}
    rows = [
        (player, entry)
        for player, lineage in lineages.items()
        if len(lineage) > 1
        for entry in lineage[-_MOST_VERSIONS:]
    ]
    steps = [entry.step for _, entry in rows]
    columns = {
        "Player": [player for player, _ in rows],
        "Version": [entry.version or "(none)" for _, entry in rows],
        "Rating": [f"{entry.rating:.1f}" for _, entry in rows],
        "95% range": [f"{entry.low:.0f} to {entry.high:.0f}" for _, entry in rows],
        "Games": [f"{entry.games:,}" for _, entry in rows],
        "Step": [f"{step.points:+z.1f}" if step else "" for step in steps],
        "Clear": [("yes" if step.clear else "no") if step else "" for step in steps],
    }
    text = aligned(columns, left={"Player", "Version"}, widest=_WIDEST_PADDED)
    earlier = sum(len(lineage[:-_MOST_VERSIONS]) for lineage in lineages.values())
    if earlier:
        text += f"\nNot shown: {counted(earlier, 'earlier version')}."
    return text


def _ratings_by(attribute: str, players: list[Standing]) -> str:
    """A table of the players' ratings at each value of the attribute in turn, best first."""
    rows = [
        (value, row.player, strength)
        for row in players
        for value, strength in (row.by or {}).get(attribute, {}).items()
    ]
    rows.sort(key=lambda row: (row[0], -row[2].rating))
    head = harmless(attribute if "." in attribute else attribute.capitalize())
    columns = {
        head: [value for value, _, _ in rows],
        "Player": [player for _, player, _ in rows],
        "Rating": [f"{entry.rating:.1f}" for *_, entry in rows],
        "95% range": [f"{entry.low:.0f} to {entry.high:.0f}" for *_, entry in rows],
        "Games": [f"{entry.games:,}" for *_, entry in rows],
    }
    return aligned(columns, left={head, "Player"}, widest=_WIDEST_PADDED)


def _effects(attribute: str, effects: dict[str, Effect]) -> str:
    if attribute.startswith(STATS):
        # With every digit, since a unit may be worth far less than a point.
        (per_unit,) = effects.values()
        figures = per_unit.effect, per_unit.low, per_unit.high
        effect, low, high = (f"{Decimal(str(figure)):+f}" for figure in figures)
        columns = {
            "Number": [attribute],
            "Points a unit": [effect],
            "95% range": [f"{low} to {high}"],
        }
    else:
        columns = {
            attribute.capitalize(): list(effects),
            "Effect": [f"{e.effect:+.1f}" for e in effects.values()],
            "95% range": [f"{e.low:+z.0f} to {e.high:+z.0f}" for e in effects.values()],
        }
    return aligned(columns, left=list(columns)[:1], widest=_WIDEST_PADDED)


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
