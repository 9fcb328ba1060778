"""What results show of who played together: seats that always share one."""

from typing import NamedTuple

import numpy as np

from placings.games.rules import forfeits, full_order
from placings.readers.cells import Cells
from placings.readers.checks.trial import Trial
from placings.readers.file import Change, naming
from placings.readers.values.lineups import labels_by_place
from placings.support.arrays import Bools, Floats, Ints, distinct_rows

TOGETHER: Change = {"teams": True}
ALONE: Change = {"teams": False}
SET_TEAMS = "Set `teams` to true if they play together, or to false if each plays alone."


class Mates(NamedTuple):
    """Of each game: what became of the seats that have one label."""

    met: Bools  # there are such seats
    together: Bools  # the game has a winner, and they all share their results
    apart: Bools
    ahead: Bools  # they are together, and some of them won


def has_stated_result(trial: Trial) -> Bools:
    """The games with places or a winner, which a side's seats must share. Scores they need not."""
    return trial.any_seat(~np.isnan(trial.games.column("place")) | (trial.won == 1))


def _results(trial: Trial) -> Floats:
    """Each seat's own, with the best highest. A seat that fell still has its side's score."""
    games = trial.games
    if games.has("score") and "eliminated_turn" in games.columns:
        is_scored = trial.any_seat(~np.isnan(games.column("score")))[games.game_of_seat]
        fell = np.where(is_scored, np.nan, games.column("eliminated_turn"))
        games = games.with_columns(eliminated_turn=fell)
    order = full_order(games, forfeits(games), trial.reading.settings.lower_is_better)
    is_stated = has_stated_result(trial)[games.game_of_seat]
    return np.where(is_stated, np.nan_to_num(trial.standing, nan=-np.inf), -order)


def mates_by(labels: Cells, trial: Trial) -> Mates:
    """A seat that quit may have a result of its own."""
    game, quit = trial.games.game_of_seat, forfeits(trial.games)
    seats = np.flatnonzero(labels.given())
    seats = seats[np.lexsort((quit[seats], labels.codes[seats], game[seats]))]
    mates = (np.diff(game[seats]) == 0) & (np.diff(labels.codes[seats]) == 0)
    one, other = seats[:-1][mates], seats[1:][mates]
    if not len(one):
        return Mates(*[np.zeros(len(trial.games), np.bool_)] * 4)
    results = _results(trial)
    met, apart, ahead = (
        np.bincount(game[one], which, len(trial.games)) > 0
        for which in (None, (results[one] != results[other]) & ~quit[other], trial.is_first[one])
    )
    apart &= ~trial.draft.column("void").where(bool)
    together = met & ~apart & trial.is_decided
    return Mates(met, together, apart, together & ahead)


def camps_of(roles: Cells, trial: Trial) -> dict[str, str]:
    """For each role, the commonest one whose result it always shares. Empty if they mix."""
    game = trial.games.game_of_seat
    seats = roles.given() & trial.is_decided[game] & ~forfeits(trial.games)
    results, counts = _results(trial), np.bincount(roles.codes[seats])
    heads: dict[str, Floats] = {}
    camps = {}
    for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        role, own = roles.values[code], seats & (roles.codes == code)
        beside = ((head, theirs[game[own]]) for head, theirs in heads.items())
        shared = ((head, (its == results[own])[~np.isnan(its)]) for head, its in beside)
        camps[role] = next((head for head, same in shared if same.any() and same.all()), role)
        if camps[role] == role:
            heads[role] = np.full(len(trial.games), np.nan)
            heads[role][game[own]] = results[own]
    sides = roles.map(camps.get).merged()
    return {} if trial.varies(sides.codes, trial.is_first & seats).any() else camps


def sides_by_result(trial: Trial) -> Cells | None:
    """Sides that no column names still show, as games of several winners and then the rest."""
    games, reading, is_said = trial.games, trial.reading, trial.reading.settings.teams
    is_labelled = reading.is_own or (is_said and trial.draft.column("team").given().any())
    if games.sizes.max() < 3 or is_labelled:
        return None
    larger = trial.is_decided & (games.sizes > 2)
    several = larger & (games.per_game(np.add, trial.is_first.astype(np.int64)) > 1)
    if not several.any():
        return None
    results = _results(trial)
    side = _pairs(games.game_of_seat, np.unique(-results, return_inverse=True)[1])
    # Places and scores do tie by chance, though seldom in camps of several each.
    camps = several & ~trial.any_seat(np.bincount(side)[side] == 1)
    shared = camps | (several & ~trial.varies(side, ~trial.is_first))
    is_marked = reading.sources.keys().isdisjoint(["place", "order", "score"])
    is_likely = is_said or (is_marked and (shared.sum() > 3 or _roles_hold_together(trial)))
    is_beyond_chance = is_likely or shared.sum() > (1 if is_marked else 7) or camps.sum() > 3
    is_beyond_chance = is_beyond_chance or 1 < camps.sum() == larger.sum()
    if not is_beyond_chance or shared.sum() <= (0.2 if is_likely else 0.5) * larger.sum():
        return None
    if not is_said:
        reading.is_of_teams = True
        named = [
            naming("team", one.keys) for one in trial.spares if _follows(one.load(), side, trial)
        ]
        message = f"several players win together in {trial.share(shared)}"
        trial.reject(shared, "teams", message, SET_TEAMS, *named[:1], TOGETHER, ALONE)
    labels = _by_role(side, trial) or _by_place(side, trial)
    # A draw does not show who was with whom.
    return labels.without(~trial.is_decided[games.game_of_seat])


def _pairs(one: Ints, other: Ints) -> Ints:
    """A code for each distinct pair, in sorted order."""
    return distinct_rows(np.column_stack([one, other]))[1]


def _roles_hold_together(trial: Trial) -> bool:
    mates = mates_by(trial.draft.column("role").merged(), trial)
    return bool(mates.ahead.any() and not mates.apart.any())


def _follows(labels: Cells, side: Ints, trial: Trial) -> bool:
    """Whether a column parts each game's seats as its results do, and is not itself the result."""
    game = trial.games.game_of_seat
    decided = trial.is_decided[game]
    parts = side, _pairs(game, labels.codes), _pairs(side, labels.codes)
    is_same = len({len(np.unique(part[decided])) for part in parts}) == 1
    return is_same and len(np.unique(labels.codes[trial.is_first & decided])) > 1


def _by_role(side: Ints, trial: Trial) -> Cells | None:
    """Each side under the name of its commonest role, if that tells the sides apart."""
    roles = trial.draft.column("role").merged()
    seats = np.lexsort((roles.codes, -np.bincount(roles.codes)[roles.codes], side))
    labels = roles.take(seats[np.unique(side[seats], return_index=True)[1]][side])
    are_apart = _pairs(trial.games.game_of_seat, labels.codes).max() == side.max()
    return labels if are_apart and labels.given().all() else None


def _by_place(side: Ints, trial: Trial) -> Cells:
    first = trial.games.per_game(np.minimum, side)[trial.games.game_of_seat]
    return labels_by_place(Cells.of((side - first + 1).tolist()))
