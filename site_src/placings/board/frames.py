"""A board's rows as a pandas frame, and as a table in a notebook."""

from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING

from placings.board.schema import RatingsDocument, Standing, Strength, table_fields
from placings.errors import PlacingsError, Problem
from placings.support.wording import counted

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_ROWS = 30
# By the field's type, so that a column's does not depend on whether any value is missing.
_DTYPES = {int: "int64", int | None: "Int64", float: "float64", float | None: "float64"}
_TEXT = ("Player", "Version")


def frame(players: list[Standing]) -> "DataFrame":
    try:
        import pandas
    except ImportError:
        fix = "Install it: pip install pandas. Or use `to_dict()`."
        raise PlacingsError(Problem("to_frame needs pandas", fix=fix)) from None

    kinds = Standing.__annotations__
    dtypes = {name: _DTYPES.get(kinds[name], "string") for name in table_fields(players)}
    dtypes["last_played"] = "datetime64[us, UTC]"
    columns = {
        name: pandas.Series([getattr(row, name) for row in players], dtype=dtype)
        for name, dtype in dtypes.items()
    }
    split = [
        {
            (name, value): strength
            for name, by in (row.by or {}).items()
            for value, strength in by.items()
        }
        for row in players
    ]
    for key in sorted(set().union(*split)):
        for field, kind in Strength.__annotations__.items():
            values = [getattr(row.get(key), field, None) for row in split]
            columns[".".join(["by", *key, field])] = pandas.Series(
                values, dtype=_DTYPES[kind | None]
            )
    return pandas.DataFrame(columns)


def html_table(document: RatingsDocument) -> str:
    cells: dict[str, Callable[[Standing], str]] = {
        "Rank": lambda row: str(row.rank or row.status),
        "Player": lambda row: row.player,
        "Version": lambda row: row.version or "",
        "Rating": lambda row: f"{row.rating:.1f}",
        "95% range": lambda row: f"{row.low:.0f} to {row.high:.0f}",
        "Elo": lambda row: f"{row.elo:.1f}" if document.run.settings.rating == "elo" else "",
        "Games": lambda row: f"{row.games:,}",
        "Wins": lambda row: f"{row.wins:,}",
        "Group": lambda row: str(row.group or ""),
    }
    shown = document.players[:MOST_ROWS]
    cells = {head: cell for head, cell in cells.items() if any(map(cell, shown))}

    def line(tag: str, texts: list[str]) -> str:
        sides = ("left" if head in _TEXT else "right" for head in cells)
        row = (
            f'<{tag} style="text-align: {side}">{_as_text(text)}</{tag}>'
            for side, text in zip(sides, texts, strict=True)
        )
        return f"<tr>{''.join(row)}</tr>"

    rows = "".join(line("td", [cell(row) for cell in cells.values()]) for row in shown)
    table = f"<table><thead>{line('th', list(cells))}</thead><tbody>{rows}</tbody></table>"
    note = (
        f"{counted(len(document.players), 'player')}, {counted(document.run.games, 'rated game')}."
    )
    if len(document.players) > len(shown):
        note += f" These are the first {len(shown)}; <code>to_frame()</code> has them all."
    return f"<div>{table if shown else ''}<p>{note}</p></div>"


def _as_text(text: str) -> str:
    """A notebook typesets what lies between `$` or `\\(` marks, unless a tag comes between them."""
    return escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
