"""Who is linked to whom, and where zero is in each linked group."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from placings.rating.connectivity import components
from placings.rating.design import PLAYERS
from placings.rating.linalg.curvature import Readout
from placings.rating.posterior import Posterior
from placings.support.arrays import Floats, Ints
from placings.support.sparse import incidence

UNANCHORED_MEAN = 1500.0


@dataclass(frozen=True, eq=False)
class Scale:
    """How ratings are read from the parameters."""

    played: Floats  # (players,) games
    group: Ints  # (players,) 0 is the anchor's or else the busiest; the others follow by games
    weights: Floats  # (players,) its share of its group's zero
    readout: Readout  # each player's log-strength, above the zero of its group
    origin: Floats  # (players,) the rating at that zero


def scale_of(posterior: Posterior, counts: Floats) -> Scale:
    """The scale for some counts of the games."""
    games = posterior.games
    played = posterior.attendance @ counts
    opponents = posterior.owner[posterior.pairs[posterior.shared_games(counts) > 0]]
    label = components(opponents, posterior.players)
    groups = int(label.max()) + 1

    busyness = np.bincount(label[posterior.owner[games.player[games.offsets[:-1]]]], counts, groups)
    if posterior.anchor is not None:
        busyness[label[posterior.anchor]] = np.inf
    group = np.argsort(np.lexsort((-np.bincount(label), -busyness)))[label]
    weights = _zero_weights(played, group, posterior.anchor)
    published = posterior.design.readouts[PLAYERS]
    zero_node = published.indices.copy()
    if posterior.walk and len(posterior.walk.upgraded):
        # A player is published in its newest version, but the anchor pins its oldest.
        oldest, zero_node = posterior.walk.played_span(games.player[counts[games.game] > 0])
        published = posterior.walk.picked(zero_node.copy(), published.shape[1])
        if posterior.anchor is not None:
            zero_node[posterior.anchor] = oldest[posterior.anchor]
    zero = incidence(group, zero_node, (groups, published.shape[1]), weights)
    return Scale(
        played, group, weights, Readout(published, zero, group), _origins(posterior, group)
    )


def _zero_weights(played: Floats, group: Ints, anchor: int | None) -> Floats:
    """Each player's share of its group's zero: the anchor, or else the mean."""
    weights = np.maximum(played, 1)
    if anchor is not None:
        weights[group == group[anchor]] = 0
        weights[anchor] = 1
    shares: Floats = weights / np.bincount(group, weights)[group]
    return shares


def _origins(posterior: Posterior, group: Ints) -> Floats:
    anchored = (group == 0) & (posterior.anchor is not None)
    return np.where(anchored, posterior.anchor_rating, UNANCHORED_MEAN)


def unbounded_players(posterior: Posterior, counts: Floats, scale: Scale) -> Ints:
    """The players who have no finite rating without a prior.

    A group has a finite fit when every player has beaten every other through some chain of results
    (Ford 1957; Hunter 2004, Annals of Statistics 32(1), assumption 1).
    """
    games, player = posterior.games, posterior.owner[posterior.games.player]
    upper, lower = games.rivals
    game = games.game[upper]
    in_full = games.forfeited[upper] | games.forfeited[lower]
    beat = (games.place[upper] < games.place[lower]) & (in_full | (games.share_played[game] > 0))
    counted = (counts * games.weight)[game] > 0
    beat, drew = beat & counted, games.draw[game] & counted
    winner = player[np.concatenate([upper[beat | drew], lower[drew]])]
    loser = player[np.concatenate([lower[beat | drew], upper[drew]])]
    results = incidence(winner, loser, (posterior.players, posterior.players))
    _, circle = connected_components(results, connection="strong")

    size = np.bincount(circle)[circle]
    by_size = np.lexsort((circle, size))
    largest = np.zeros(scale.group.max() + 1, np.int64)
    largest[scale.group[by_size]] = circle[by_size]
    alone = (size == 1) & (scale.played > 0) & (results.diagonal() == 0)
    return np.flatnonzero((circle != largest[scale.group]) | alone)
