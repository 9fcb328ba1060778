"""Each player's mean score with its range, for games in which the amount matters."""

import numpy as np

from placings.board.rated import Rated
from placings.games.table import Games
from placings.rating import Clusters
from placings.support.arrays import distinct_rows, nulled


def mean_scores(
    games: Games, rated: Rated, clusters: Clusters | None
) -> list[dict[str, float | None]]:
    """By player, the fields of its row. The range is Student's, between games or their clusters.

    So two games of one deal, with the seats swapped, cancel each other's luck as they should.
    """
    from scipy.special import stdtrit  # slow to import

    results = rated.results
    scores = games.column("score")[rated.seats]
    has_score = ~np.isnan(scores)
    scores, player, unit = scores[has_score], results.player[has_score], results.game[has_score]
    if clusters:
        unit = np.where(clusters.codes[unit] > 0, len(results) + clusters.codes[unit], unit)
    example, cell = distinct_rows(np.column_stack([player, unit]))
    seats = np.bincount(player, minlength=results.players)
    units = np.bincount(player[example], minlength=results.players)
    with np.errstate(divide="ignore", invalid="ignore"):  # too few scores give NaN
        mean = np.bincount(player, scores, results.players) / seats
        residuals = np.bincount(cell, scores - mean[player])
        squares = np.bincount(player[example], residuals**2, results.players)
        margin = stdtrit(units - 1, 0.975) * np.sqrt(squares * units / (units - 1)) / seats
    figures = (nulled(np.round(values, 6)) for values in (mean, mean - margin, mean + margin))
    fields = ("mean_score", "mean_score_low", "mean_score_high")
    return [dict(zip(fields, row, strict=True)) for row in zip(*figures, strict=True)]
