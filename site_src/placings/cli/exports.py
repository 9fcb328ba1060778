"""The board as a table for a README or a paper, and a comparison in words."""

import re

from placings.board.board import Board
from placings.board.schema import Comparison, Standing
from placings.cli.tables import aligned, mean_score
from placings.cli.terminal import harmless
from placings.site.formats import capital
from placings.support.latex import latex
from placings.support.wording import counted

_NAMES = 1  # the index of their column
_MARKDOWN_MARK = re.compile(r"[\\`*_\[\]<>|&~$#@:]")


def markdown_table(board: Board) -> str:
    def line(cells: list[str]) -> str:
        escaped = (_MARKDOWN_MARK.sub(r"\\\g<0>", " ".join(cell.split())) for cell in cells)
        return f"| {' | '.join(escaped)} |"

    heads, *rows = _cells(board)
    rule = "".join("|:--" if at == _NAMES else "|--:" for at in range(len(heads)))
    return "\n".join([line(heads), f"{rule}|", *map(line, rows)])


def latex_table(board: Board) -> str:
    """A `tabular` that needs no package."""

    def line(cells: list[str]) -> str:
        return (
            " & ".join(latex(cell).replace("−", "$-$").replace("±", r"$\pm$") for cell in cells)
            + r" \\"
        )

    heads, *rows = _cells(board)
    columns = "".join("l" if at == _NAMES else "r" for at in range(len(heads)))
    run = board.document.run
    return "\n".join(
        [
            f"% placings {run.version}, run {run.id}, {counted(run.games, 'rated game')}",
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"\hline", line(heads), r"\hline", *map(line, rows), r"\hline"),
            r"\end{tabular}",
        ]
    )


def _cells(board: Board) -> list[list[str]]:
    """The headings, and then a row for each player."""
    has_elo = board.settings.rating == "elo"
    has_scores = any(row.mean_score is not None for row in board.players)

    def cells(row: Standing) -> dict[str, str]:
        found = {"Rank": str(row.rank or row.status), "Player": row.player}
        if has_elo:
            found["Elo"] = "" if row.elo is None else _whole(row.elo)
        found |= {
            "Rating": _whole(row.rating),
            "95% CI": f"[{_whole(row.low)}, {_whole(row.high)}]",
        }
        if has_scores:
            found["Mean score"] = mean_score(row).replace("-", "−")
        return found | {"Games": f"{row.games:,}", "Wins": f"{row.wins:,}"}

    rows = list(map(cells, board.players))
    heads = list(rows[0]) if rows else ["Rank", "Player", "Rating"]
    heads[_NAMES] = capital(board.settings.noun)
    return [heads, *(list(row.values()) for row in rows)]


def _whole(value: float) -> str:
    return f"{value:z.0f}".replace("-", "−")


def comparison_text(found: Comparison, board: Board) -> str:
    a, b = harmless(found.a), harmless(found.b)
    leader, other = (a, b) if found.gap >= 0 else (b, a)
    if found.games_needed == 0:
        verdict = f"{leader} is stronger than {other}. The difference is statistically significant."
    else:
        verdict = f"The games do not settle whether {a} or {b} is stronger."
    wins, losses, draws = found.record.wins, found.record.losses, found.record.draws
    as_side = "a side as strong as " if board.rated.results.has_teams else ""
    rows = {
        "Rating gap": f"{found.gap:+.1f} for {a}",
        "95% confidence interval": f"{found.low:+.1f} to {found.high:+.1f}",
        "p-value": f"{found.p:.4f}" if found.p else "under 0.0001",
        "Head to head": f"{wins:,} won, {losses:,} lost, {draws:,} drawn",
        "Next game": f"{found.chance:.0%} that {as_side}{a} finishes above {as_side}{b}",
    }
    if found.games_needed:
        rows["To settle it"] = (
            f"about {counted(found.games_needed, 'more game')} between them, four times in five,"
            " if the gap is as it seems"
        )
    table = aligned({"": list(rows), " ": list(rows.values())}, left={"", " "})
    caveat = "This is one two-sided test, not corrected for comparing many pairs."
    return f"{verdict}\n{table}\n\n{caveat}"
