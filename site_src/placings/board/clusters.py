"""`resample_by`: which games share a prompt, an opening or a deal."""

from placings.board.covariates import seat_labels
from placings.board.rated import Rated
from placings.games.names import coded_labels
from placings.games.table import Games
from placings.rating import Clusters
from placings.support.report import Report


def clusters(games: Games, rated: Rated, field: str | None, report: Report) -> Clusters | None:
    """With no `field`, by a seed that repeats."""
    if not (field or games.has("seed")):
        return None
    codes, labels = coded_labels(
        seat_labels(field or "seed", games, rated)[rated.results.offsets[:-1]]
    )
    if field and len(labels) < 2:
        report.warn(
            f"resample_by does nothing: the rated games have fewer than two values of {field}."
        )
    repeats = (codes > 0).sum() > len(labels) > 1
    return Clusters(codes, are_folded=bool(field)) if repeats else None
