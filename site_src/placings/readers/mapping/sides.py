"""Each seat's `team`, where the layout or the result shows it and no column does."""

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells, occurrences
from placings.readers.fields import AND, as_list
from placings.readers.file import File
from placings.readers.mapping.draft import HEADER, IN_LINEUP, POSITION, Draft
from placings.readers.values import text
from placings.support.arrays import Floats, Ints, distinct_rows, places_within
from placings.support.wording import counted, listed, ordinal

_SPENT = ("usage", "cost", "rates", "reported_cost")


def label_sides(draft: Draft, file: File) -> None:
    """Names in one cell or under one entry of a list are a side. In an order, they may tie."""
    settings, columns = file.settings, draft.columns
    _void_games_of_unlisted(draft, file)
    if IN_LINEUP in columns:
        in_lineups = draft.in_game(columns[IN_LINEUP].array(np.bool_))
        position = columns[POSITION].array(np.int64)
        order = [] if settings.fields.get("player") else as_list(settings.fields.get("order"))
        if order or "{place}" in columns:
            are_sides = settings.teams or any(AND in column for column in order)
            made = by_place(position + 1, draft).without(~in_lineups | (not are_sides))
        else:
            made = (
                draft.column("seat")
                .map(_as_side)
                .otherwise(columns[POSITION].map(lambda number: f"team{number + 1}"))
            )
            made = made.without(~in_lineups)
            if "seat" in columns and not settings.fields.get("seat"):
                columns["seat"] = columns["seat"].without(in_lineups)
        if "{team}" not in columns:
            columns["team"] = _told_apart(draft.column("team").otherwise(made), position, draft)
        _drop_costs_of_sides(draft, file)
    if settings.teams is False:
        columns.pop("team", None)


def _as_side(seat: str | None) -> str | None:
    """A bare `1` or `a` is `team1` or `team A`."""
    if seat is None or not (seat.isdecimal() or len(seat) == 1):
        return seat
    return f"team{seat}" if seat.isdecimal() else f"team {seat.upper()}"


def _told_apart(labels: Cells, position: Ints, draft: Draft) -> Cells:
    """Two pairs of one club are still two sides."""
    keys = labels.map(lambda label: label and name_key(label)).merged().codes
    first_seat, side = distinct_rows(np.column_stack([draft.game_of_seat, position]))
    clubs = distinct_rows(np.column_stack([draft.game_of_seat, keys])[first_seat]).which
    pairs = Cells.zipped([labels, Cells.counting(occurrences(clubs)[side])])

    def numbered(label: str | None, earlier: int) -> str | None:
        return f"{label} ({earlier + 1})" if label and earlier else label

    return pairs.map(lambda pair: numbered(*pair))


def _drop_costs_of_sides(draft: Draft, file: File) -> None:
    fields = file.settings.fields
    spent = [field for field in _SPENT if field in draft.columns and fields.get(field)]
    spent = [f for f in spent if AND not in str(fields[f]) and "{player}" not in str(fields[f])]
    sides = draft.sides()
    is_shared = np.bincount(sides)[sides] > 1
    if spent and is_shared.any():
        draft.columns |= {field: draft.columns[field].without(is_shared) for field in spent}
        file.report.warn(
            f"{file.faults.name}: {listed(spent)} of a whole side is left out."
            " Give each player its own."
        )


def _void_games_of_unlisted(draft: Draft, file: File) -> None:
    """Void the games that have a role to which `labels` gives no side.

    Only the game's rules say whom a new role wins with.
    """
    sides = {name_key(side) for side in file.settings.labels.get("team", {}).values() if side}
    if not sides:
        return
    is_unlisted = draft.column("team").where(lambda team: team and name_key(team) not in sides)
    if not is_unlisted.any():
        return
    games = draft.any_seat(is_unlisted)
    reasons = Cells(games * 1, [None, "a role has no side"])
    draft.columns["void"] = draft.column("void").otherwise(reasons)
    roles = listed(dict.fromkeys(draft.columns["team"].take(is_unlisted).tolist()))
    file.report.warn(
        f"{file.faults.where(draft.lines[games.argmax()])}: `labels.team` does not list {roles}, so"
        f" {counted(int(games.sum()), 'game')} cannot be rated. Add the side that each wins with."
    )


def by_place(places: Ints, draft: Draft) -> Cells:
    """`winners` and `losers` in a game of two sides, and otherwise `1st`, `2nd` and so on."""
    are_two = (draft.per_game(np.maximum, places) <= 2)[draft.game_of_seat]
    labels = ["winners", "losers", *map(ordinal, range(1, places.max(initial=0) + 1))]
    return Cells(np.where(are_two, places - 1, places + 1), labels)


def marked_winners(draft: Draft) -> Floats:
    """1 and 0 in the games that mark a winner."""
    won = draft.column("won").where(lambda won: won and won != text.DRAW)
    return np.where(draft.in_game(won), won, np.nan)


def standing(draft: Draft, lower_is_better: bool) -> Floats:
    """Each seat's result, with the best highest, by the field that decides its game."""
    place, won = draft.numbers("place"), marked_winners(draft)
    score = draft.numbers("score") * (-1 if lower_is_better else 1)
    return np.where(draft.in_game(~np.isnan(place)), -place, np.where(np.isnan(won), score, won))


def join_by_result(draft: Draft, file: File) -> None:
    """Make a side of the seats that share a result: for `teams: true` with no column of sides."""
    merit = np.nan_to_num(standing(draft, file.settings.lower_is_better), nan=-np.inf)
    place = places_within([-merit], draft.offsets)
    side = distinct_rows(np.column_stack([draft.game_of_seat, place])).which
    number = side - draft.per_game(np.minimum, side).astype(np.int64)[draft.game_of_seat]
    # A draw does not show who was with whom.
    shows_sides = draft.in_game(np.bincount(side)[side] > 1) & draft.in_game(number > 0)
    shows_sides &= ~draft.in_game(draft.column("team").given())
    labels = by_place(number + 1, draft).without(~shows_sides)
    draft.columns["team"] = draft.column("team").otherwise(labels)


def part_free_for_alls(draft: Draft) -> None:
    """A game whose seats all have one label, and different places, had no teams."""
    if "team" not in draft.columns or "place" not in draft.columns:
        return
    sides, place = draft.sides(), draft.numbers("place")
    has_one_side = draft.per_game(np.minimum, sides) == draft.per_game(np.maximum, sides)
    is_free = has_one_side & (draft.per_game(np.fmin, place) < draft.per_game(np.fmax, place))
    if is_free.any():
        draft.columns["team"] = draft.columns["team"].without(is_free[draft.game_of_seat])


def drop_seats_of_partners(draft: Draft, file: File) -> None:
    """The number of a partner's column does not say where anyone sat."""
    if {"seat", "team", HEADER} <= draft.columns.keys() and not file.settings.fields.get("seat"):
        sides = draft.sides()
        has_partners = draft.in_game(np.bincount(sides)[sides] > 1)
        draft.columns["seat"] = draft.columns["seat"].without(has_partners)
