"""Each player's row: rating, range, status, rank, record, costs and ratings by attribute."""

from collections.abc import Iterable, Iterator
from datetime import UTC
from typing import Any, get_args

import numpy as np

from placings.board.careers import Careers
from placings.board.covariates import seat_labels
from placings.board.rated import Rated
from placings.board.schema import By, Standing, Status, Strength
from placings.board.scores import mean_scores
from placings.errors import PlacingsError, Problem
from placings.games.names import coded_labels, name_slug
from placings.games.rules import Outcomes
from placings.games.table import Games
from placings.rating import Category, Clusters, Fit
from placings.rating.forecast import tenths
from placings.settings import Settings
from placings.settings.types import columns_of
from placings.support import limits
from placings.support.arrays import Bools, Floats, Ints, distinct_rows
from placings.support.report import Report
from placings.support.wording import counted, quoted

_STATUSES: tuple[Status, ...] = get_args(Status)


def standings(
    games: Games,
    outcomes: Outcomes,
    rated: Rated,
    fit: Fit,
    elo: Floats,
    careers: Careers,
    clusters: Clusters | None,
    settings: Settings,
    report: Report,
) -> list[Standing]:
    """Ranked, provisional and inactive players, then each unlinked group; best first in each."""
    by = _ratings_by(games, rated, fit, settings.ratings_by, report)
    is_provisional = fit.played < settings.provisional_below
    is_provisional |= _loosely_tied(fit, rated.names, settings.provisional_below, report)
    rating, low, high = map(tenths, fit.ratings)
    # As an index into `_STATUSES`.
    status = np.select([fit.group > 0, careers.inactive, is_provisional], [3, 2, 1], 0)
    ranked, last_played = np.flatnonzero(status == 0), careers.last_played.tolist()
    figure = elo if settings.rating == "elo" else rating
    ranks = _ranks(figure, ranked, fit if settings.rating == "plackett-luce" else None)
    winner = outcomes.winner[rated.seats] & rated.results.first_on_side
    wins = np.bincount(rated.results.player[winner], minlength=len(rated.names))
    seated = rated.results.player
    mean_place = np.bincount(seated, rated.results.place) / np.bincount(seated)
    costs = list(_costs(games, rated, winner))
    scores: list[dict[str, Any]] = [{}] * len(rated.names)
    if "mean_score" in columns_of(settings):
        scores = mean_scores(games, rated, clusters)

    def row(player: int) -> Standing:
        last, versions = last_played[player], careers.versions[player]
        rank, best, worst = ranks.get(player, (None, None, None))
        return Standing(
            rated.names[player],
            name_slug(rated.names[player]),
            _STATUSES[status[player]],
            int(fit.group[player]),
            rank=rank,
            rank_low=best,
            rank_high=worst,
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
            **scores[player],
        )

    return [row(player) for player in np.lexsort((-figure, status, fit.group)).tolist()]


def headline(standing: Standing, by_elo: bool) -> float:
    """The figure that ranks a player."""
    return standing.elo if by_elo and standing.elo is not None else standing.rating


def _ranks(
    figure: Floats, ranked: Ints, fit: Fit | None
) -> dict[int, tuple[int | None, int | None, int | None]]:
    """Each ranked player's rank, and with a `fit` the best and worst that it could hold."""
    rank = 1 + np.searchsorted(np.sort(-figure[ranked]), -figure[ranked])
    best = worst = [None] * len(ranked)
    if fit:
        best, worst = (side.tolist() for side in fit.gaps.rank_ranges(ranked))
    return dict(zip(ranked.tolist(), zip(rank.tolist(), best, worst, strict=True), strict=True))


def _costs(games: Games, rated: Rated, winner: Bools) -> Iterator[dict[str, Any]]:
    """Totals over each player's priced games: those in which all its seats have a cost."""
    results = rated.results
    totals = np.zeros((3, results.players))
    if "cost" in games.columns:
        example, appearance = distinct_rows(np.column_stack([results.game, results.player]))
        cost = np.bincount(appearance, games.column("cost")[rated.seats])
        won = np.bincount(appearance, winner)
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
    """Round an amount to a millionth, or to four significant figures where that is finer."""
    return round(amount, 6) if amount >= 0.001 else float(f"{amount:.4g}")


def _loosely_tied(fit: Fit, names: list[str], enough: int, report: Report) -> Bools:
    """By player: whether it is tied to the main group by fewer than `enough` games.

    The main group is the anchor's, unless the anchor has too few games for one.
    """
    group, anchor = fit.tied_groups(max(enough, 1)), fit.anchor
    # A player with too few games is tied to nobody.
    group = np.where(fit.played < enough, group.max() + 1 + np.arange(len(group)), group)
    sizes, games = np.bincount(group), np.bincount(group, fit.played)
    # A group of several comes before a lone player who has only met newcomers.
    by_rank = np.lexsort((fit.values, sizes[group], games[group], sizes[group] > 1))
    main = group[by_rank[fit.group[by_rank] == 0][-1]]
    if anchor is not None and sizes[group[anchor]] > 1:
        main = group[anchor]
    busiest = group[by_rank[-1]]
    if anchor is not None and sizes[busiest] > 2 and games[busiest] > 2 * games[group[anchor]]:
        is_linked = fit.group[by_rank[-1]] == 0
        tie = f"fewer than {counted(enough, 'game')}" if is_linked else "no game"
        harm = (
            "all their ratings hang on those" if main == busiest else "none of them can be ranked"
        )
        report.warn(
            f"The anchor {quoted(names[anchor])} is tied by {tie} to a group of "
            f"{counted(int(sizes[busiest]), 'player')}, so {harm}. "
            "Play it against them, or choose another anchor."
        )
    outside: Bools = group != main
    return outside


def _ratings_by(
    games: Games, rated: Rated, fit: Fit, names: Iterable[str], report: Report
) -> dict[str, By]:
    """For `ratings_by`: each player's rating at each value of each attribute in `names`."""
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
                by_value = found.setdefault(rated.names[player], {}).setdefault(name, {})
                by_value[labels[code - 1]] = Strength(*figures)
    return found
