"""The finishing order and the winner of every game, from whatever its seats record."""

import numpy as np

from placings.arrays import Bools, Ints, places_within, spans
from placings.games.table import Column, Games

_DECLARED_WINNER, _MEASURED, _UNMEASURED, _ELIMINATED, _FORFEITED = range(5)


def forfeits(games: Games) -> Bools:
    """Seats that dropped out while they were still in the game."""
    dropped = games.column("dropped_turn")
    return ~np.isnan(dropped) & ~(games.column("eliminated_turn") <= dropped)


def full_order(games: Games, forfeited: Bools, lower_is_better: bool) -> Ints:
    """Each seat's place (1, 1, 3 for a tie), with forfeits put back among those who played on."""
    played = _played_order(games, forfeited, lower_is_better)
    if not forfeited.any():
        return played
    quitters = np.flatnonzero(forfeited)
    game = games.game_of_seat[quitters]
    dropped = games.column("dropped_turn")
    rival = spans(games.offsets[game], games.sizes[game])
    quitter = np.repeat(quitters, games.sizes[game])
    still_in = ~forfeited[rival] & ~(games.column("eliminated_turn")[rival] < dropped[quitter])
    below = np.where(forfeited, 0, played)
    np.maximum.at(below, quitter[still_in], played[rival[still_in]])
    return places_within([below, forfeited, np.where(forfeited, -dropped, 0)], games.offsets)


def winners(games: Games, place: Ints, forfeited: Bools) -> Bools:
    """The seat credited with each game's win, if just one has the best claim."""
    claim = ~forfeited & (place == 1)
    if "round_wins" in games.columns:
        rounds = np.where(forfeited, np.nan, games.column("round_wins"))
        most = rounds == games.per_game(np.fmax, rounds)[games.game_of_seat]
        claim = np.where(_in_game(games, most), most, claim)
    if "won" in games.columns:
        marked = ~forfeited & marked_won(games)
        claim = np.where(_in_game(games, marked), marked, claim)
    claims = games.per_game(np.add, claim.astype(np.int64))
    winner: Bools = claim & (claims == 1)[games.game_of_seat]
    return winner


def marked_won(games: Games) -> Bools:
    if "won" not in games.columns:
        return np.zeros(len(games.player), bool)
    return games.column("won").astype(bool)


def _played_order(games: Games, forfeited: Bools, lower_is_better: bool) -> Ints:
    """Places among the seats that did not forfeit. Forfeits tie after them."""
    place, rounds = games.column("place"), games.column("round_wins")
    fell = games.column("eliminated_turn")
    score = games.column("score") if lower_is_better else -games.column("score")
    placed = ~np.isnan(place) & ~forfeited
    survived = np.isnan(fell) & ~forfeited

    measure = np.where(_in_game(games, survived & ~np.isnan(score)), score, -rounds)
    measure = np.where(_in_game(games, placed), place, measure)
    declared = marked_won(games) & ~_in_game(games, ~np.isnan(rounds))
    tier = np.select(
        [forfeited, placed, declared, ~survived, ~np.isnan(measure)],
        [_FORFEITED, _MEASURED, _DECLARED_WINNER, _ELIMINATED, _MEASURED],
        _UNMEASURED,
    )
    within_tier = np.select([tier == _MEASURED, tier == _ELIMINATED], [measure, -fell], 0)
    return places_within([tier, within_tier], games.offsets)


def _in_game(games: Games, seats: Bools) -> Column:
    """For each seat, whether its game has any of `seats`."""
    if seats.all() or not seats.any():
        return seats
    return games.per_game(np.logical_or, seats)[games.game_of_seat]
