"""Where strengths change: each player's fitted path, and its versions."""

from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from placings.board.careers import Careers
from placings.board.rated import Rated
from placings.board.schema import HistoryPoint, Step, Version
from placings.board.standings import tenths
from placings.games.table import Column, Games
from placings.rating import Fit, Walk
from placings.support.arrays import Bools, Ints, distinct_rows

MOST_POINTS = 120


class _Nodes(NamedTuple):
    """Games are indices into the rated ones. A node with no game has the arena's last."""

    games: Ints
    first_game: Ints
    last_game: Ints


def fitted_paths(games: Games, rated: Rated, fit: Fit, walk: Walk) -> dict[str, list[HistoryPoint]]:
    """A point after each of a player's days, or at each version's first game, and one for now."""
    nodes, results = _nodes(rated, walk), rated.results
    last = walk.offsets[1:] - 1
    game = np.where(walk.drifts[walk.owner], nodes.last_game, nodes.first_game)
    shown = np.flatnonzero(_worth_showing(walk, nodes, fit))
    points = np.column_stack(
        [np.append(shown, last), np.append(game[shown], 0 * last + len(results) - 1)]
    )
    # Of a player's nodes at one game, the later version stands.
    key = walk.owner[points[:, 0]] * len(results) + points[:, 1]
    order = np.lexsort((points[:, 0], key))
    order = order[np.diff(key[order], append=-1) != 0]
    (node, game), key = points[order].T, key[order]

    visits = np.sort((results.player * len(results) + results.game)[results.first_seats])
    played = np.searchsorted(visits, key, "right") - np.searchsorted(visits, key - game)
    dates = _dates(games.column("finished_at")[rated.games[game]])
    figures = tenths(np.array(fit.paths.ratings)[:, node]).tolist()
    found: dict[str, list[HistoryPoint]] = {name: [] for name in rated.names}
    rows = map(HistoryPoint, (game + 1).tolist(), dates, played.tolist(), *figures)
    for player, point in zip(walk.owner[node].tolist(), rows, strict=True):
        found[rated.names[player]].append(point)
    return found


def lineages(
    games: Games, rated: Rated, fit: Fit, walk: Walk, careers: Careers
) -> dict[str, list[Version]]:
    nodes, ratings = _nodes(rated, walk), tenths(np.array(fit.paths.ratings)).T
    steps = {
        node: Step(points, low, high, low > 0 or high < 0)
        for node, (points, low, high) in zip(
            walk.rebuilt.tolist(), tenths(np.array(fit.paths.steps)).T.tolist(), strict=True
        )
    }
    dates = games.column("finished_at")[rated.games]

    def version(label: str | None, node: int) -> Version:
        (debut,) = _dates(dates[nodes.first_game[[node]]])
        rating, low, high = ratings[node].tolist()
        return Version(label, debut, int(nodes.games[node]), rating, low, high, steps.get(node))

    return {
        name: [version(label, node) for node, label in enumerate(labels, end - len(labels))]
        for name, labels, end in zip(
            rated.names, careers.versions, walk.offsets[1:].tolist(), strict=True
        )
        if labels
    }


def _nodes(rated: Rated, walk: Walk) -> _Nodes:
    """The days before a player's first version are shown as one node: the last of them."""
    game, count, player = rated.results.game, len(walk.owner), rated.results.player
    last_day = np.where(walk.versions > 0, walk.offsets[1:] - 1 - walk.versions, 0)
    node = np.maximum(walk.node, last_day[player])
    first, last = np.full((2, count), game[-1])
    first[node[::-1]], last[node] = game[::-1], game
    visits = distinct_rows(np.column_stack([node, game]))[0]
    return _Nodes(np.bincount(node[visits], minlength=count), first, last)


def _worth_showing(walk: Walk, nodes: _Nodes, fit: Fit) -> Bools:
    """The first node in each of some equal parts of a career, its last game's, and its peak."""
    starts, played = walk.offsets[:-1], nodes.games > 0
    time = np.where(walk.drifts[walk.owner], walk.day, walk.version)
    time -= time[starts][walk.owner]
    length = np.maximum.reduceat(time * played, starts)[walk.owner]
    part = walk.owner * MOST_POINTS + time * (MOST_POINTS - 4) // np.maximum(length, 1)
    part[~played] = -2  # so that the first played node of a part counts as its first
    rating = np.where(played, tenths(fit.paths.ratings.value), -np.inf)
    is_peak = np.zeros(len(rating), bool)
    is_peak[np.lexsort((-rating, walk.owner))[starts]] = True  # the earliest of equals
    shown: Bools = played & ((np.diff(part, prepend=-1) != 0) | (time == length) | is_peak)
    return shown


def _dates(dates: Column) -> list[datetime | None]:
    return [date and date.replace(tzinfo=UTC) for date in dates.tolist()]
