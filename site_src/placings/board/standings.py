"""Each player's row: rating, range, status, rank, record and costs."""

from collections.abc import Iterator, Mapping
from datetime import UTC
from typing import Any, get_args

import numpy as np

from placings.board.careers import Careers
from placings.board.rated import Rated
from placings.board.schema import By, Standing, Status
from placings.games.rules import Outcomes
from placings.games.slugs import name_slug
from placings.games.table import Games
from placings.rating import Fit
from placings.settings import Settings
from placings.support.arrays import Bools, Floats, Ints, distinct_rows

_STATUSES: tuple[Status, ...] = get_args(Status)


def standings(
    games: Games,
    outcomes: Outcomes,
    rated: Rated,
    fit: Fit,
    elo: Floats,
    by: Mapping[str, By],
    careers: Careers,
    loosely_tied: Bools,
    settings: Settings,
) -> list[Standing]:
    """Ranked, provisional and inactive players, then each unlinked group; best first in each."""
    rating, low, high = map(tenths, fit.ratings)
    reasons = [
        fit.group > 0,
        careers.inactive,
        (fit.played < settings.provisional_below) | loosely_tied,
    ]
    status = np.select(reasons, [3, 2, 1], 0)
    ranked, last_played = np.flatnonzero(status == 0), careers.last_played.tolist()
    figure = elo if settings.rating == "elo" else rating
    ranks = _ranks(figure, ranked, fit if settings.rating == "plackett-luce" else None)
    winner = outcomes.winner[rated.seats] & rated.results.first_on_side
    wins = np.bincount(rated.results.player[winner], minlength=len(rated.names))
    seated = rated.results.player
    mean_place = np.bincount(seated, rated.results.place) / np.bincount(seated)
    costs = list(_costs(games, rated, winner))

    def row(player: int) -> Standing:
        last, versions = last_played[player], careers.versions[player]
        return Standing(
            rated.names[player],
            name_slug(rated.names[player]),
            _STATUSES[status[player]],
            int(fit.group[player]),
            *ranks.get(player, (None, None, None)),
            rating=float(rating[player]),
            low=float(low[player]),
            high=float(high[player]),
            games=round(fit.played[player]),
            wins=int(wins[player]),
            elo=None if np.isnan(elo[player]) else float(elo[player]),
            **costs[player],
            last_played=last and last.replace(tzinfo=UTC),
            version=versions[-1] if versions else None,
            mean_place=round(float(mean_place[player]), 8),
            by=by.get(rated.names[player]),
        )

    return [row(player) for player in np.lexsort((-figure, status, fit.group)).tolist()]


def headline(standing: Standing, by_elo: bool) -> float:
    """The figure that ranks it."""
    return standing.elo if by_elo and standing.elo is not None else standing.rating


def tenths(points: Floats) -> Floats:
    """To one decimal, with equal ratings kept equal and no negative zero."""
    return np.round(np.round(points, 6), 1) + 0.0


def _ranks(
    figure: Floats, ranked: Ints, fit: Fit | None
) -> dict[int, tuple[int | None, int | None, int | None]]:
    rank = 1 + np.searchsorted(np.sort(-figure[ranked]), -figure[ranked])
    best = worst = [None] * len(ranked)
    if fit:
        best, worst = (side.tolist() for side in fit.gaps.rank_ranges(ranked))
    return dict(zip(ranked.tolist(), zip(rank.tolist(), best, worst, strict=True), strict=True))


def _costs(games: Games, rated: Rated, winner: Any) -> Iterator[dict[str, Any]]:
    """Totals over each player's priced games: those in which all its seats have a cost."""
    results = rated.results
    totals = np.zeros((3, results.players))
    if "cost" in games.columns:
        example, visit = distinct_rows(np.column_stack([results.game, results.player]))
        cost, won = (
            np.bincount(visit, games.column("cost")[rated.seats]),
            np.bincount(visit, winner),
        )
        priced = ~np.isnan(cost)
        player = results.player[example][priced]
        for total, values in zip(totals, (None, cost[priced], won[priced]), strict=True):
            total += np.bincount(player, values, results.players)
    for priced_games, spent, wins in totals.T.tolist():
        yield {
            "priced_games": round(priced_games),
            "cost": _dollars(spent) if priced_games else None,
            "cost_per_game": _dollars(spent / priced_games) if priced_games else None,
            "cost_per_win": _dollars(spent / wins) if wins else None,
        }


def _dollars(amount: float) -> float:
    """To a millionth, or to four significant figures where that is finer."""
    return round(amount, 6) if amount >= 0.001 else float(f"{amount:.4g}")
