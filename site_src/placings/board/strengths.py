"""`ratings_by`: each player's rating at each value of an attribute."""

from collections.abc import Iterable

import numpy as np

from placings.board.covariates import seat_labels
from placings.board.rated import Rated
from placings.board.schema import By, Strength
from placings.board.standings import tenths
from placings.errors import PlacingsError, Problem
from placings.games.names import coded_labels
from placings.games.table import Games
from placings.rating import Category, Fit
from placings.support import limits
from placings.support.report import Report


def strengths(
    games: Games, rated: Rated, fit: Fit, names: Iterable[str], report: Report
) -> dict[str, By]:
    """By player. An attribute with fewer than two values gives none."""
    found: dict[str, By] = {}
    for name in dict.fromkeys(names):
        codes, labels = coded_labels(seat_labels(name, games, rated))
        if len(labels) > limits.RATINGS_BY_VALUES:
            message = f"{name} has {len(labels):,} values, past the limit of"
            fix = "Choose an attribute that takes a few values."
            raise PlacingsError(
                Problem(f"{message} {limits.RATINGS_BY_VALUES}", field="ratings_by", fix=fix)
            )
        if len(labels) < 2:
            report.warn(f"No ratings by {name}: the rated games have fewer than two values of it.")
            continue
        cells = fit.ratings_by(Category(name, labels, codes))
        columns = (cells.player, cells.code, *tenths(np.array(cells.ratings)), cells.games)
        for player, code, *figures in zip(*(column.tolist() for column in columns), strict=True):
            if code:
                own = found.setdefault(rated.names[player], {}).setdefault(name, {})
                own[labels[code - 1]] = Strength(*figures)
    return found
