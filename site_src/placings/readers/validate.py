"""That each game is whole. Only the row that is wrong can stop a build."""

from collections.abc import Iterator

import numpy as np

from placings.games.names import name_key
from placings.readers.file import File
from placings.readers.mapping.draft import POSITION, Draft
from placings.readers.mapping.sides import marked_winners, standing
from placings.readers.values.text import ERRORS
from placings.support.arrays import Bools, Floats
from placings.support.wording import counted, quoted

_NOBODY = {"?", "tbd", "tba", *ERRORS}


def validate(draft: Draft, file: File) -> None:
    if not file.is_own:
        _refuse_nobody(draft, file)
    _check_gaps(draft, file)
    file.faults.stop_if_any()


def is_played(draft: Draft) -> Bools:
    """The games that have a result and are not void."""
    return draft.any_seat(~np.isnan(standing(draft, False))) & ~draft.column("void").where(bool)


def left_early(draft: Draft) -> Bools:
    """The seats that were knocked out or quit, and so are not placed by their scores."""
    return draft.column("eliminated_turn").given() | draft.column("dropped_turn").given()


def _refuse_nobody(draft: Draft, file: File) -> None:
    dealt_with = set(map(name_key, file.settings.without))
    players = draft.columns["player"]
    for name in dict.fromkeys(players.values):
        if name and name.strip().lower() in _NOBODY and name_key(name) not in dealt_with:
            games = draft.any_seat(players.equal_to(name)) & is_played(draft)
            message, fix = f"{quoted(name)} is nobody in particular", "Leave those games out."
            if games.any():
                line = draft.lines[games][0]
                file.faults.add(line, file.label("player"), message, fix, {"without": [name]})


def _check_gaps(draft: Draft, file: File) -> None:
    """An empty cell may be a slip, and it costs its player the game."""
    fields = file.settings.fields
    field = "place" if "place" in draft.columns else "score"
    if field not in draft.columns or None not in draft.columns[field].values:
        return
    label, given = file.label(field), draft.columns[field].given()
    empty = ~given & draft.in_game(given) & ~left_early(draft) & ~draft.column("dnf").where(bool)
    if not empty.any():
        return
    gapped = draft.any_seat(empty) & is_played(draft) & ~draft.any_seat(marked_winners(draft) == 1)
    if field == "place":
        faulty = gapped & (draft.per_game(np.fmin, draft.numbers("place")) > 1)
        if file.is_own:  # where leaving a place out has a stated meaning
            score = draft.numbers("score") * (-1 if file.settings.lower_is_better else 1)
            unplaced, placed = (np.where(seats, score, np.nan) for seats in (empty, ~empty))
            faulty &= draft.per_game(np.fmax, unplaced) > draft.per_game(np.fmax, placed)
        problem = "some seats have none, and none is first", "Give every seat its place."
    else:
        is_the_result = not (file.is_own or fields.get("winner") or fields.get("won"))
        has_two_sides = draft.per_game(np.maximum, draft.columns[POSITION].array(np.int64)) == 1
        faulty = gapped & has_two_sides & is_the_result
        fix = "Fill it in, or write DNF for a player who lost without one."
        problem = "one of the two scores is empty", fix
    file.faults.add_where(faulty, draft.lines, label, lambda _: problem)
    if not file.is_own:
        where = file.faults.where(draft.lines[draft.any_seat(empty).argmax()])
        seats = counted(int(empty.sum()), "seat")
        file.report.note(f"{seats} with no `{label}` finished below the rest, first at {where}.")


def contradictions(draft: Draft, merit: Floats, other: Floats) -> Bools:
    """The played games in which two measures put some seats in opposite orders."""
    seats = np.flatnonzero(~np.isnan(merit) & ~np.isnan(other))
    seats = seats[np.lexsort((other[seats], merit[seats], draft.game_of_seat[seats]))]
    game = draft.game_of_seat[seats]
    falls = (np.diff(game) == 0) & (np.diff(merit[seats]) > 0) & (np.diff(other[seats]) < 0)
    return (np.bincount(game[1:][falls], minlength=len(draft)) > 0) & is_played(draft)


def differs_within_sides(draft: Draft, values: Floats) -> bool:
    """Whether team-mates differ in a measure, which then is not their side's result."""
    if "team" not in draft.columns:
        return False
    side = draft.sides()
    seats = np.argsort(side, kind="stable")
    return bool((np.abs(np.diff(values[seats]))[np.diff(side[seats]) == 0] > 0).any())


def disagreements(draft: Draft, file: File) -> Iterator[tuple[str, str, Bools]]:
    """A field that decides, one that it outranks, and the games in which the two disagree.

    A place outranks a winner, and a winner a score.
    """
    fields, lower_is_better = file.settings.fields, file.settings.lower_is_better
    order = next((field for field in ("order", "place") if fields.get(field)), None)
    order = order or ("player" if "{place}" in draft.columns else None)
    winner = next((field for field in ("winner", "won") if fields.get(field)), None)
    top, is_out = order or winner, left_early(draft)
    others = {}
    if order and winner and "round_wins" not in draft.columns:
        others[winner] = np.where(is_out, np.nan, marked_winners(draft))
    if top and "score" in draft.columns and not differs_within_sides(draft, draft.numbers("score")):
        others["score"] = np.where(is_out, np.nan, draft.numbers("score"))
        others["score"] *= -1 if lower_is_better else 1
    for other, values in others.items():
        games = contradictions(draft, standing(draft, lower_is_better), values)
        if top and games.any():
            yield top, other, games


def warn_of_disagreements(draft: Draft, file: File) -> None:
    for top, other, games in disagreements(draft, file):
        where = file.faults.where(draft.lines[games.argmax()])
        what = f"`{file.label(top)}` disagrees with `{file.label(other)}`"
        if other != "score":
            what = "the winner is not in first place"
        file.report.warn(
            f"{where}: {what} in {games.sum():,} of {len(games):,} games, and `{file.label(top)}`"
            f" gives the ratings. Correct the file, or stop reading `{other}` under `fields`."
        )
