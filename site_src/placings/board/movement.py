"""Why each rating moved: the games since the previous site, or else the player's latest."""

from collections.abc import Collection, Sequence

import numpy as np

from placings.board.rated import Rated
from placings.board.schema import Change, Movement, Swing
from placings.board.standings import tenths
from placings.games.table import Games
from placings.rating import Fit
from placings.support.arrays import Ints, distinct_rows, nulled, offsets_of

GAMES_NAMED = 5


def movements(
    games: Games, rated: Rated, fit: Fit, order: Sequence[int], new_ids: Collection[str]
) -> dict[str, Movement]:
    """Where not every figure can be afforded, the players first in `order` get theirs."""
    found = dict.fromkeys(rated.names, Movement(None, [], [], []))
    if not rated.in_sequence.all():
        return found
    ids, played = games.column("id")[rated.games], _games_by_player(rated)
    is_new = np.array([own in new_ids for own in ids]) if new_ids else np.zeros(len(ids), bool)
    new, total = np.flatnonzero(is_new), np.full(len(played), np.nan)
    if 0 < len(new) < len(ids):
        total = tenths(fit.ratings.value - fit.ratings_without(new))

    # A player who was not on the previous site's scale has only its own games to explain.
    windows = {
        p: played[p][1:][-GAMES_NAMED:] if np.isnan(total[p]) else played[p][is_new[played[p]]]
        for p in order
    }
    asked = [
        (player, part)
        for player, own in windows.items()
        for part in ([own, *own[-GAMES_NAMED:, None]] if len(own) else [])
    ]
    points = iter(nulled(tenths(fit.added_by(asked))))
    for player, window in windows.items():
        own, named = next(points) if len(window) else 0.0, ids[window[-GAMES_NAMED:]].tolist()
        swings = [Swing(game, moved) for game in named if (moved := next(points)) is not None]
        swings.sort(key=lambda swing: -abs(swing.points))
        change = None
        if not np.isnan(whole := float(total[player])):
            own = whole if len(window) == len(new) else own
            others = None if own is None else round(whole - own, 1) + 0.0
            change = Change(whole, own, len(window), others, len(new) - len(window), True)
        elif named and own is not None:
            change = Change(own, own, len(window), 0.0, 0, False)
        lifted, lowered = ([s for s in swings if (s.points >= 0) == up] for up in (True, False))
        found[rated.names[player]] = Movement(change, lifted, lowered, named[::-1])
    return found


def _games_by_player(rated: Rated) -> list[Ints]:
    results = rated.results
    seat = distinct_rows(np.column_stack([results.player, results.game]))[0]
    return np.split(results.game[seat], offsets_of(np.bincount(results.player[seat]))[1:-1])
