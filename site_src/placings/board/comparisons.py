"""Is one player better than another? The terminal, Python and the Compare page all ask here."""

from math import erfc, sqrt
from typing import NamedTuple

import numpy as np

from placings.board.fitted import FittedBoard
from placings.board.head_to_head import Meetings
from placings.board.schema import Comparison, Record, Standing
from placings.errors import PlacingsError, Problem
from placings.games.names import alias_targets, final_key, name_key
from placings.rating.forecast import Z95, tenths
from placings.support.arrays import Floats, Ints
from placings.support.wording import listed, nearest, quoted

_Z_FOUR_IN_FIVE = 0.8416
_P_BY_Z = np.linspace(0, 6, 6001)
_TWO_SIDED_P = np.array([erfc(z / sqrt(2)) for z in _P_BY_Z])


class Figures(NamedTuple):
    """Each is (players, others), rounded as it is published, and NaN where they are not linked."""

    error: Floats  # of the gap
    margin: Floats  # on each side of the gap, at 95%
    p: Floats
    chance: Floats
    games_needed: Floats  # also NaN where the ratings are equal


def figures(board: FittedBoard, players: Ints, others: Ints) -> Figures:
    fit = board.fit
    assert fit
    gap = np.abs(fit.values[players, None] - fit.values[others])
    error = fit.gaps.errors(players, others)
    with np.errstate(divide="ignore", invalid="ignore"):
        z = gap / error
        more = _more_precision_needed(z) / error**2
        games = np.ceil(more / fit.precision_per_game(players, others))
        digit = 10 ** np.maximum(np.floor(np.log10(games)) - 1, 0)  # keep two
        games = np.where(tenths(gap) > 0, np.ceil(games / digit) * digit, np.nan)
    chance = np.where(np.isnan(error), np.nan, fit.forecaster.chances(players, others))
    return Figures(
        error=np.round(error, 2),
        margin=tenths(Z95 * error),
        p=np.round(np.interp(z, _P_BY_Z, _TWO_SIDED_P), 4),
        chance=np.round(chance, 3),
        games_needed=np.where(np.isfinite(games), games, np.nan),
    )


def _more_precision_needed(z: Floats) -> Floats:
    """The precision to add, as a multiple of today's, to settle a gap four times in five.

    With `r` times more, and a gap that is truly as it seems, the new z is normal with mean
    z √(1 + r) and variance r / (1 + r). It must pass 1.96, which gives z for each r.
    """
    r = np.geomspace(1e12, 0.5, 2000)
    needed = np.interp(z, (Z95 * np.sqrt(1 + r) + _Z_FOUR_IN_FIVE * np.sqrt(r)) / (1 + r), r)
    return np.where(z > Z95, 0, needed)


def compare(board: FittedBoard, first: str, second: str) -> Comparison:
    a, b = _standing(board, first), _standing(board, second)
    if a is b:
        raise PlacingsError(Problem(f"both names are {quoted(a.player)}", fix="Name two players."))
    if a.group != b.group:
        message = f"no chain of games links {quoted(a.player)} and {quoted(b.player)}"
        raise PlacingsError(Problem(message, fix="Play them against each other."))
    one, other = (np.array([board.rated.index_of[row.player]]) for row in (a, b))
    _, margin, p, chance, games = (float(figure[0, 0]) for figure in figures(board, one, other))
    record = Record(0, 0, 0)
    for met in Meetings(board).among(int(one[0]), other):
        record = Record(wins=met.above, losses=met.below, draws=met.drawn + met.tied)
    gap = round(a.rating - b.rating, 1)
    return Comparison(
        a.player,
        b.player,
        gap=gap,
        low=round(gap - margin, 1),
        high=round(gap + margin, 1),
        p=p,
        chance=chance,
        record=record,
        games_needed=None if np.isnan(games) else int(games),
    )


def _standing(board: FittedBoard, name: str) -> Standing:
    key = final_key(str(name), alias_targets(board.settings.aliases))
    for standing in board.players:
        if name_key(standing.player) == key:
            return standing
    near = nearest(str(name), board.standing_of, 3)
    fix = f"Did you mean {listed(near)}?" if near else f"Name two of {listed(board.standing_of)}."
    raise PlacingsError(Problem(f"{quoted(name)} has no rated game", fix=fix))
