"""Which seats played together. A label makes them a side only if they share a result."""

import re
from typing import NoReturn

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.checks.mates import (
    ALONE,
    SET_TEAMS,
    TOGETHER,
    Mates,
    camps_of,
    has_stated_result,
    mates_by,
    sides_by_result,
)
from placings.readers.checks.side_results import unread_side_results
from placings.readers.checks.trial import Trial
from placings.readers.file import Change, naming
from placings.readers.layouts.orders import is_order
from placings.readers.layouts.partners import holds_names
from placings.readers.reading import Reading
from placings.readers.values import text
from placings.readers.values.lineups import MEMBERS
from placings.readers.values.sides import SideColumn, side_columns
from placings.readers.vocabulary import AND, MARKS, PARTNER, is_seat_label, mentions, plain
from placings.support.arrays import Bools, distinct_rows
from placings.support.wording import listed, quoted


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
        _check_side_results(column, mates, trial)
        column = _with_roles_joined(column, mates, trial)
        if _is_side(column, mates, trial):
            reading.use("team", column.keys)
            return column.labels
    if (by_result := sides_by_result(trial)) is not None:
        return by_result
    _check_unread_players(trial)
    if reading.settings.teams and not reading.is_own and draft.sizes.max() > 2:
        reading.report.note(
            f"{reading.faults.name}: nothing says who played together, so each plays alone."
            " If a column does, name it as `team` under `fields`."
        )
    labels = draft.columns.get("team")
    # An engine's file is stored for good before its team games have come.
    is_stored = reading.is_published or reading.batch is not None
    is_wanted = is_stored or "team" in (*reading.settings.ratings_by, *reading.settings.adjust_for)
    return labels if labels and is_wanted and not mates_by(labels, trial).met.any() else None


def _without_free_for_alls(column: SideColumn, trial: Trial) -> tuple[SideColumn, Mates]:
    """Among team games, one whose seats all have one label and a place each had no teams."""
    mates, labels = mates_by(column.labels, trial), column.labels
    if not (_are_sides_elsewhere(mates, trial) and mates.apart.any()):
        return column, mates
    free = mates.apart & has_stated_result(trial) & ~trial.varies(labels.codes, trial.player >= 0)
    labels = labels.without(free[trial.games.game_of_seat]).merged()
    return column._replace(labels=labels), mates_by(labels, trial)


def _are_sides_elsewhere(mates: Mates, trial: Trial) -> bool:
    """Whether team-mates have won together, in this file or in the arena that it adds to."""
    return bool(mates.ahead.any() or trial.reading.known_sides)


def _has_known_labels(column: SideColumn, reading: Reading) -> bool:
    labels = {name_key(label) for label in column.labels.values if label}
    return not reading.is_own and labels <= reading.known_sides


def _check_side_results(column: SideColumn, mates: Mates, trial: Trial) -> None:
    """Neither a sum of scores nor a free-for-all stands in for what the file says of the sides."""
    reading = trial.reading
    if not mates.apart.any():
        return
    is_stated = has_stated_result(trial)
    are_two = len(np.unique(column.labels.codes)) == 2 and not is_stated.any()
    are_slips = mates.apart.sum() <= (mates.ahead & is_stated).sum()
    if are_slips or not (column.is_said or reading.settings.teams or are_two):
        return
    for keys, field in unread_side_results(trial.with_sides(column.labels)):
        own = [one for one in ("place", "won", "winner") if one in reading.sources]
        change = naming(field, keys) if field else naming("score", None)
        remedies = [{"fields": dict.fromkeys(own) | change["fields"]}]
        if not (reading.settings.teams or _look_like_sides(column.labels, mates, trial)):
            remedies.insert(0, ALONE)  # as in racing, where teams have points too
        reading.is_of_teams = True
        message = "is not read, but gives each side a result, where its seats have their own"
        fix = "Say which decides under `fields`, list it under `ignore`, or set `teams: false`."
        trial.reject(mates.apart, ", ".join(keys), message, fix, *remedies)


def _with_roles_joined(column: SideColumn, mates: Mates, trial: Trial) -> SideColumn:
    """Roles that always share a result, as a seer and the villagers do, are one side."""
    if column.is_said or mates.apart.any() or not mates.ahead.any():
        return column
    if not (trial.varies(column.labels.codes, trial.is_first) & trial.is_decided).any():
        return column
    camps = camps_of(column.labels, trial)
    sides = {side: [role for role in camps if camps[role] == side] for side in camps.values()}
    if len(sides) == len(camps):
        return column
    if not trial.reading.settings.teams:
        entries = [f"{side} = {', '.join(roles)}" for side, roles in sides.items()]
        change = naming("team", entries)
        if column.keys != trial.reading.sources.get("role"):
            change["fields"] |= naming("role", column.keys)["fields"]
        _ask(column, mates.ahead, "win together with other roles", trial, change, ALONE)
    labels = column.labels.map(lambda role: camps.get(role, role)).merged()
    return column._replace(labels=labels, is_said=True)


def _is_side(column: SideColumn, mates: Mates, trial: Trial) -> bool:
    if not mates.met.any():
        return False
    reading = trial.reading
    if not (column.is_said or _has_known_labels(column, reading)):
        return _is_side_by_another_name(column, mates, trial)
    is_stated, is_shown = has_stated_result(trial), _are_sides_elsewhere(mates, trial)
    if reading.settings.teams or (reading.is_own and not reading.seen.keys().isdisjoint(MARKS)):
        return True
    if not mates.apart.any():
        # Where only a winner is named, any two of the others share a result.
        if reading.is_own or is_shown or 2 * mates.together.sum() > trial.is_decided.sum():
            return True
        if trial.games.sizes.max() > 2 and not trial.is_per_game(column.labels):
            _ask(column, mates.met, "may be sides", trial, ALONE, TOGETHER)
    elif not (mates.apart & is_stated).any():
        if is_shown or _look_like_sides(column.labels, mates, trial):
            _ask(column, mates.apart, "have scores of their own", trial, TOGETHER, ALONE)
    elif is_shown:
        _refuse_mixed(column, mates, trial)
    elif "won" in trial.games.columns and _win_together(column.labels, trial):
        remedies = naming("place", None), ALONE
        _ask(column, mates.apart, "win together, but have places of their own", trial, *remedies)
    return False


def _is_side_by_another_name(column: SideColumn, mates: Mates, trial: Trial) -> bool:
    """A role is a side if it wins alone. A seer, who wins with the villagers, is not."""
    labels, decided = column.labels, trial.is_decided[trial.games.game_of_seat]
    is_split = trial.varies(labels.codes, trial.is_first) & trial.is_decided
    if mates.ahead.sum() <= (mates.apart | is_split).sum():
        return False
    winning = np.unique(labels.codes[trial.is_first & decided])
    if column.may_be_finer and len(np.unique(labels.codes)) > max(2, len(winning)):
        return False
    # Where roles win beside each other, only the results show the sides.
    is_finer = column.may_be_finer and bool((is_split & ~mates.apart).any())
    if trial.reading.settings.teams:
        return not is_finer
    if trial.reading.is_own or (mates.apart | is_split).any():  # our own word for it is `team`
        remedies = [TOGETHER if is_finer else naming("team", column.keys), ALONE]
        _ask(column, mates.ahead, "mostly win together", trial, *remedies)
    return True


def _look_like_sides(labels: Cells, mates: Mates, trial: Trial) -> bool:
    """Players change between them, or they meet two at a time. Racing teams do neither."""
    seats, game = labels.given(), trial.games.game_of_seat
    joined = len(distinct_rows(np.column_stack([trial.contestant, labels.codes])[seats])[0])
    sides = distinct_rows(np.column_stack([game, labels.codes]))[0]
    are_pairs = (np.bincount(game[sides]) == 2).all()
    is_usual = 2 * mates.met.sum() > len(trial.games) and not trial.is_per_game(labels)
    return bool(
        is_usual and (are_pairs or 2 * joined >= 3 * len(np.unique(trial.contestant[seats])))
    )


def _win_together(labels: Cells, trial: Trial) -> bool:
    sides = distinct_rows(np.column_stack([trial.games.game_of_seat, labels.codes]))[1]
    won, seats = np.bincount(sides, trial.won == 1), np.bincount(sides)
    return bool((won > 1).any() and ((won == 0) | (won == seats)).all())


def _refuse_mixed(column: SideColumn, mates: Mates, trial: Trial) -> NoReturn:
    """A few odd games among many are slips, which no setting would mend."""
    is_known = bool(trial.reading.known_sides)
    others = "the arena's games" if is_known else trial.share(mates.together)
    message = f"team-mates share a result in {others}, but not in this one"
    fix = "Give every seat its side's result. If these are not sides, set `teams: false`."
    trial.reading.is_of_teams = True
    remedies = [ALONE] * bool(not is_known and mates.ahead.sum() <= mates.apart.sum())
    trial.reject(mates.apart, ", ".join(column.keys), message, fix, *remedies)


def _ask(column: SideColumn, games: Bools, sign: str, trial: Trial, *remedies: Change) -> NoReturn:
    label = next(filter(None, column.labels.take(games[trial.games.game_of_seat]).tolist()))
    trial.reading.is_of_teams = True
    message = f"seats with one label, such as {quoted(label)}, {sign}"
    trial.reject(games, ", ".join(column.keys), message, SET_TEAMS, *remedies)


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
        elif are_labels and any(is_order(one) and len(one) for one in reading.glimpse(spare)):
            message, fix = "is not read, but lists each side's players", "Name it as `player`."
            # A side's object may name further players, such as its captain.
            inner = reading.seat_table.keys if reading.seat_table else ()
            named = [
                s.name for s in trial.spares if s.name in inner and holds_names(s.load().values)
            ]
            remedies = [naming("player", spare.keys)] * (not named[1:])
        else:
            continue
        reading.is_of_teams = True
        reading.reject(None, spare.name, message, f"{fix} Or list it under `ignore`.", *remedies)
