"""A board's ratings and ranges as a matplotlib figure."""

from typing import TYPE_CHECKING

from placings.board.schema import Standing
from placings.errors import PlacingsError, Problem
from placings.support.wording import shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PLOTTED = 30
_COLUMN_INCHES = 3.3  # of a two-column paper
_ROW_INCHES = 0.17
_FONT_POINTS = 8
_LONGEST_NAME = 28


def plot(players: list[Standing], ax: "Axes | None") -> "Axes":
    try:
        from matplotlib import pyplot
    except ImportError:
        fix = "Install it: pip install matplotlib."
        raise PlacingsError(Problem("plot needs matplotlib", fix=fix)) from None

    rows = [row for row in players if row.status in ("ranked", "provisional")][:MOST_PLOTTED]
    if ax is None:
        size = _COLUMN_INCHES, 0.55 + _ROW_INCHES * max(len(rows), 2)
        _, ax = pyplot.subplots(figsize=size, layout="constrained")
        ax.tick_params(labelsize=_FONT_POINTS)
        ax.xaxis.label.set_fontsize(_FONT_POINTS)
    positions = range(len(rows))
    lows, highs = [row.low for row in rows], [row.high for row in rows]
    ax.hlines(positions, lows, highs, color="black", linewidth=0.9)
    fills = ["black" if row.rank else "white" for row in rows]  # hollow while provisional
    ratings = [row.rating for row in rows]
    ax.scatter(ratings, positions, s=14, c=fills, edgecolors="black", linewidths=0.9, zorder=3)
    names = [shortened(row.player, _LONGEST_NAME) for row in rows]
    ax.set_yticks(positions, names, parse_math=False, usetex=False)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.set_xlabel("Rating, with 95% interval", usetex=False)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x", color="0.88", linewidth=0.6)
    ax.set_axisbelow(True)
    ax.spines[["top", "right", "left"]].set_visible(False)
    return ax
