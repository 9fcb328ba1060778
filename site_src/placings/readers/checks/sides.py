"""Which seats played together. A label makes them a side only if they share a result."""

import re
from collections import Counter
from typing import NamedTuple, NoReturn

import numpy as np

from placings.games.rules import forfeits, full_order
from placings.readers.cells import Cells
from placings.readers.checks.trial import Trial
from placings.readers.file import Change, naming
from placings.readers.layouts.partners import holds_names
from placings.readers.reading import Reading
from placings.readers.values import text
from placings.readers.values.lineups import MEMBERS, labels_by_place
from placings.readers.values.sides import SideColumn, side_columns
from placings.readers.vocabulary import AND, PARTNER, is_seat_label, mentions, plain
from placings.support.arrays import Bools, Floats, distinct_rows, places_within
from placings.support.wording import listed, quoted

_YES: Change = {"teams": True}
_NO: Change = {"teams": False}
_SET_TEAMS = "Set `teams` to true if they play together, or to false if each plays alone."


class _Mates(NamedTuple):
    """Of each game: what became of the seats that have one label."""

    met: Bools  # there are such seats
    together: Bools  # the game has a winner, and they all share their results
    apart: Bools
    ahead: Bools  # they are together, and some of them won


def check_columns(reading: Reading) -> None:
    """Before any cell is parsed: players who are read one by one, and whose columns say not to."""
    table, read = reading.table, reading.sources.get("player", [])
    if reading.settings.teams is False or reading.is_own or "team" in reading.sources:
        return
    free = [key for key in table.keys if key not in reading.settings.ignore]
    scores = [key for key in free if mentions(key, "scores?|goals|points|pts")]
    is_even = len(read) > 3 and len(read) % 2 == 0 and not any(AND in key for key in read)
    if is_even and (len(scores) == 2 or (not scores and _two_sides_win(reading))):
        half = len(read) // 2
        ways = [read[:half], read[half:]], [read[::2], read[1::2]]
        remedies = [naming("player", list(map(AND.join, sides))) for sides in ways]
        reading.is_of_teams = True
        reading.faults.remedies.clear()
        message = f"{listed(read)} seem to be two sides"
        fix = "Under `fields`, list each side's columns as `a + b`."
        reading.reject(None, "player", message, fix, *remedies)


def _two_sides_win(reading: Reading) -> bool:
    """Whether the winner is only ever `1` or `2`, or is called a team."""
    keys = reading.sources.get("winner", [])
    cells = (cell for key in keys for cell in reading.table.glimpse(key))
    words = {plain(str(cell)) for cell in cells if not text.is_nothing(cell)} - text.TIES
    is_said = any(re.search("team|side", word) for word in [*words, *map(plain, keys)])
    are_two = bool(words) and all(re.fullmatch("(team|side|t)?[12ab]", word) for word in words)
    return are_two and bool(is_said or reading.settings.teams or len(reading.table) > 7)


def settled(trial: Trial) -> Cells | None:
    """Each seat's side, or None if they all play alone."""
    reading, draft = trial.reading, trial.draft
    if reading.settings.teams is False:
        return None
    if MEMBERS in draft.columns:
        return draft.columns.get("team")
    for column in side_columns(draft, reading):
        column, mates = _without_free_for_alls(column, trial)
        if _is_side(column, mates, trial):
            reading.has_sides = True
            reading.use("team", column.keys)
            return column.labels
    if (by_result := _by_result(trial)) is not None:
        reading.has_sides = True
        return by_result
    _check_unread_players(trial)
    labels = draft.columns.get("team")
    is_wanted = "team" in reading.settings.ratings_by or reading.is_published
    return labels if labels and is_wanted and not _mates(labels, trial).met.any() else None


def _results(trial: Trial) -> tuple[Floats, Bools]:
    """Each seat's own result, and the games where that is a place or a win, as a side's can be."""
    games = trial.games
    is_stated = trial.in_game(~np.isnan(games.column("place")) | (trial.won == 1))
    order = full_order(games, forfeits(games), trial.reading.settings.lower_is_better)
    results = np.where(is_stated, np.nan_to_num(trial.standing, nan=-np.inf), -order)
    return results, trial.any_seat(is_stated)


def _mates(labels: Cells, trial: Trial) -> _Mates:
    games = trial.games
    seats = np.flatnonzero(labels.given())
    seats = seats[
        np.lexsort((forfeits(games)[seats], labels.codes[seats], games.game_of_seat[seats]))
    ]
    mates = (np.diff(games.game_of_seat[seats]) == 0) & (np.diff(labels.codes[seats]) == 0)
    one, other = seats[:-1][mates], seats[1:][mates]
    if not len(one):
        return _Mates(*[np.zeros(len(games), np.bool_)] * 4)
    results = _results(trial)[0]
    differ = (results[one] != results[other]) & ~forfeits(games)[other]
    met, apart, ahead = (
        np.bincount(games.game_of_seat[one], which, len(games)) > 0
        for which in (None, differ, trial.is_first[one])
    )
    apart &= ~trial.draft.column("void").where(bool)
    together = met & ~apart & trial.is_decided
    return _Mates(met, together, apart, together & ahead)


def _without_free_for_alls(column: SideColumn, trial: Trial) -> tuple[SideColumn, _Mates]:
    """Among team games, one whose seats all have one label and a place each had no teams."""
    mates, labels = _mates(column.labels, trial), column.labels
    if not (mates.ahead.any() and mates.apart.any()):
        return column, mates
    free = mates.apart & _results(trial)[1] & ~trial.varies(labels.codes, trial.player >= 0)
    codes = np.where(free[trial.games.game_of_seat], len(labels.values), labels.codes)
    labels = Cells(codes, [*labels.values, None]).merged()
    return column._replace(labels=labels), _mates(labels, trial)


def _is_side(column: SideColumn, mates: _Mates, trial: Trial) -> bool:
    if not mates.met.any():
        return False
    if not column.is_said:
        return _is_side_by_another_name(column, mates, trial)
    reading, is_stated = trial.reading, _results(trial)[1]
    if reading.settings.teams or ("harvested" in reading.seen and reading.is_own):
        return True
    if not mates.apart.any():
        # Where only a winner is named, any two of the others share a result.
        if reading.is_own or mates.ahead.any() or 2 * mates.together.sum() > trial.is_decided.sum():
            return True
        if trial.games.sizes.max() > 2 and not trial.is_per_game(column.labels):
            _ask(column, mates.met, "may be sides", trial, _NO, _YES)
    elif not (mates.apart & is_stated).any():
        if mates.ahead.any() or _look_like_sides(column.labels, mates, trial):
            _ask(column, mates.apart, "have scores of their own", trial, _YES, _NO)
    elif mates.ahead.any():
        _refuse_mixed(column, mates, trial)
    elif "won" in trial.games.columns and _win_together(column.labels, trial):
        remedies = naming("place", None), _NO
        _ask(column, mates.apart, "win together, but have places of their own", trial, *remedies)
    return False


def _is_side_by_another_name(column: SideColumn, mates: _Mates, trial: Trial) -> bool:
    """A role is a side if it wins alone. A seer, who wins with the villagers, is not."""
    labels, decided = column.labels, trial.is_decided[trial.games.game_of_seat]
    is_split = trial.varies(labels.codes, trial.is_first) & trial.is_decided
    if mates.ahead.sum() <= (mates.apart | is_split).sum():
        return False
    if len(np.unique(labels.codes)) > max(
        2, len(np.unique(labels.codes[trial.is_first & decided]))
    ):
        return False
    if (mates.apart | is_split).any() or (
        trial.reading.is_own and not trial.reading.settings.teams
    ):
        remedies = [naming("team", column.keys), _NO]
        _ask(column, mates.ahead, "mostly win together", trial, *remedies)
    return True


def _look_like_sides(labels: Cells, mates: _Mates, trial: Trial) -> bool:
    """Players change between them, or they meet two at a time. Racing teams do neither."""
    seats, game = labels.given(), trial.games.game_of_seat
    joined = len(distinct_rows(np.column_stack([trial.player, labels.codes])[seats])[0])
    sides = distinct_rows(np.column_stack([game, labels.codes]))[0]
    are_pairs = (np.bincount(game[sides]) == 2).all()
    is_usual = 2 * mates.met.sum() > len(trial.games) and not trial.is_per_game(labels)
    return bool(is_usual and (are_pairs or 2 * joined >= 3 * len(np.unique(trial.player[seats]))))


def _win_together(labels: Cells, trial: Trial) -> bool:
    sides = distinct_rows(np.column_stack([trial.games.game_of_seat, labels.codes]))[1]
    won, seats = np.bincount(sides, trial.won == 1), np.bincount(sides)
    return bool((won > 1).any() and ((won == 0) | (won == seats)).all())


def _refuse_mixed(column: SideColumn, mates: _Mates, trial: Trial) -> NoReturn:
    """A few odd games among many are slips, which no setting would mend."""
    message = f"team-mates share a result in {trial.share(mates.together)}, but not in this one"
    fix = "Give every seat its side's result. If these are not sides, set `teams: false`."
    trial.reading.is_of_teams = True
    remedies = [_NO] * bool(mates.ahead.sum() <= mates.apart.sum())
    trial.reject(mates.apart, ", ".join(column.keys), message, fix, *remedies)


def _ask(column: SideColumn, games: Bools, sign: str, trial: Trial, *remedies: Change) -> NoReturn:
    label = next(filter(None, column.labels.take(games[trial.games.game_of_seat]).tolist()))
    trial.reading.is_of_teams = True
    message = f"seats with one label, such as {quoted(label)}, {sign}"
    trial.reject(games, ", ".join(column.keys), message, _SET_TEAMS, *remedies)


def _by_result(trial: Trial) -> Cells | None:
    """Sides that no column names still show, as games of several winners and then the rest."""
    games, reading = trial.games, trial.reading
    if (
        games.sizes.max() < 3
        or reading.is_published
        or (reading.is_own and not reading.settings.teams)
    ):
        return None
    larger = trial.is_decided & (games.sizes > 2)
    several = larger & (games.per_game(np.add, trial.is_first.astype(np.int64)) > 1)
    if not several.any():
        return None
    results = _results(trial)[0]
    side = distinct_rows(
        np.column_stack([games.game_of_seat, places_within([-results], games.offsets)])
    )[1]
    # Places and scores do tie by chance, though seldom in camps of several each.
    camps = several & ~trial.any_seat(np.bincount(side)[side] == 1)
    shared = camps | (several & ~trial.varies(results, ~trial.is_first))
    is_marked = reading.sources.keys().isdisjoint(["place", "order", "score"])
    is_likely = reading.settings.teams or (
        is_marked and (shared.sum() > 3 or _roles_hold_together(trial))
    )
    is_beyond_chance = is_likely or shared.sum() > (1 if is_marked else 7) or camps.sum() > 3
    if not is_beyond_chance or shared.sum() <= (0.2 if is_likely else 0.5) * larger.sum():
        return None
    if not reading.settings.teams:
        reading.is_of_teams = True
        named = [naming("team", keys) for keys in _columns_that_follow(results, trial)]
        message = f"several players win together in {trial.share(shared)}"
        trial.reject(shared, "teams", message, _SET_TEAMS, *named[:1], _YES, _NO)
    # A draw does not show who was with whom.
    labels = _camps(side, trial)
    return Cells(
        np.where(trial.is_decided[games.game_of_seat], labels.codes + 1, 0), [None, *labels.values]
    )


def _roles_hold_together(trial: Trial) -> bool:
    mates = _mates(trial.draft.column("role").merged(), trial)
    return bool(mates.ahead.any() and not mates.apart.any())


def _columns_that_follow(results: Floats, trial: Trial) -> list[list[str]]:
    """Unread columns that part each game's seats just as its results do, under other names."""
    found, game = [], trial.games.game_of_seat
    decided = trial.is_decided[game]
    places = places_within([-results], trial.games.offsets)
    for spare in trial.spares:
        codes = spare.load().codes
        rows = ([game, codes], [game, places], [game, codes, places])
        counts = {len(distinct_rows(np.column_stack(parts)[decided])[0]) for parts in rows}
        if len(counts) == 1 and len(np.unique(codes[trial.is_first & decided])) > 1:
            found.append(spare.keys)
    return found


def _camps(side: np.ndarray, trial: Trial) -> Cells:
    """Each side is called by its commonest role, if that tells them apart, or else by its place."""
    game, roles = trial.games.game_of_seat, trial.draft.column("role").merged()
    counts = Counter(roles.codes.tolist())
    rank = np.argsort(
        np.argsort([-counts[code] for code in range(len(roles.values))], kind="stable")
    )
    commonest = np.full(side.max() + 1, len(rank))
    np.minimum.at(commonest, side, rank[roles.codes])
    labels = Cells(np.argsort(rank)[commonest[side]], roles.values)
    distinct = len(distinct_rows(np.column_stack([game, labels.codes]))[0])
    if labels.given().all() and distinct == len(commonest):
        return labels
    first = trial.games.per_game(np.minimum, side)[game]
    return labels_by_place(Cells.of((side - first + 1).tolist()))


def _check_unread_players(trial: Trial) -> None:
    """Columns that name the players' partners, or the players of sides that are only labels."""
    reading = trial.reading
    are_labels = all(map(is_seat_label, trial.games.names))
    for spare in trial.spares if not reading.is_own else ():
        if mentions(spare.name, PARTNER) and holds_names(reading.glimpse(spare)):
            message = "is not read, but names each player's partner"
            fix = "Under `fields`, join each player's column to its partner's, as `a + b`."
            field = "order" if "order" in reading.sources else "player"
            own, mates = reading.sources[field], [k for k in reading.unread if mentions(k, PARTNER)]
            pairs = [AND.join(pair) for pair in zip(own, mates, strict=False)]
            remedies = [naming(field, pairs), {"ignore": mates}] * (len(own) == len(mates))
        elif are_labels and any(
            text.is_list(cell) and cell[1:] for cell in spare.load().values[:20]
        ):
            message, fix = "is not read, but lists each side's players", "Name it as `player`."
            remedies = [naming("player", spare.keys)]
        else:
            continue
        reading.is_of_teams = True
        reading.reject(None, spare.name, message, f"{fix} Or list it under `ignore`.", *remedies)
