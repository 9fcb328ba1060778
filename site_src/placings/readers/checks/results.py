"""The columns that a reading takes for results must mean what it takes them to."""

from dataclasses import replace

import numpy as np

from placings.games.ids import SEAT_AS_WRITTEN
from placings.games.table import Games
from placings.readers.checks.trial import Trial
from placings.readers.draft import Draft
from placings.readers.file import Change, naming
from placings.readers.reading import Layout, Reading
from placings.readers.vocabulary import FIXED_SEATS, RESULTS, may_be_turn_order, plain
from placings.support.arrays import Bools, Floats
from placings.support.wording import counted

_BEYOND_CHANCE = 12  # games in a row that one seat wins


def require_results(draft: Draft, reading: Reading) -> None:
    """Drop guessed results that never vary, and stop if nothing is left to order seats by."""
    constant = []
    for field in ("place", "score"):
        if reading.is_guess(field) and field in draft.columns and len(draft.sizes) > 1:
            cells = draft.columns[field].merged()
            if (cells.codes == cells.codes[0]).all() and cells[0] is not None:
                del draft.columns[field]
                constant.append(
                    f"`{reading.label(field)}` is always {cells[0]:g}, which is no result"
                )
                reading.report.note(f"{reading.faults.name}: {constant[-1]}.")
    scored = ("stats", "history") if reading.settings.scoring else ()
    # Our own format may list games that have no result yet, unless it is under another name.
    is_pending = reading.is_own and all(plain(key) in reading.settled for key in reading.unread)
    if is_pending or not draft.columns.keys().isdisjoint([*RESULTS, "winner", "wins", *scored]):
        return
    if not draft.column("void").given().all():
        message = "; ".join([*constant, "cannot tell which field holds the result"])
        fix = "Give each game a place, a score or a winner, and name that column under `fields`."
        reading.lacks("place", message, fix)


def clear_never(draft: Draft, reading: Reading) -> None:
    """Where every seat has a turn on which it left, 0 is how the engine writes "never"."""
    for field in draft.columns.keys() & {"eliminated_turn", "dropped_turn"}:
        cells = draft.columns[field]
        if cells.given().all() and 0 in cells.values and not reading.is_published:
            draft.columns[field] = cells.map(lambda turn: turn or None)
            label = reading.label(field)
            reading.report.note(
                f"{reading.faults.name}: a `{label}` of 0 means that it did not happen."
            )


def check_results(trial: Trial) -> None:
    reading = trial.reading
    if reading.on_trial and not (trial.is_decided.any() or trial.is_out.any()):
        reading.reject(None, None, "no game has a winner", "Name the result under `fields`.")
    if reading.is_guess("place") and "place" in trial.games.columns:
        _check_zero_places(trial)
    if len(reading.sources.keys() & {"place", "order", "score", "won", "winner"}) > 1:
        _check_agreement(trial)
    if reading.is_guess("place") and "place" in trial.games.columns:
        _check_seeding(trial)
    _check_gaps(trial)
    is_unsaid = reading.is_guess("score") and not reading.settings.lower_is_better
    if reading.has_times and is_unsaid and "place" not in reading.sources:
        remedies = {"lower_is_better": True}, naming("score", reading.sources["score"])
        message, fix = "holds times, and the longest would win", "Say which is better."
        reading.reject(None, reading.label("score"), message, fix, *remedies)


def _check_agreement(trial: Trial) -> None:
    """A place outranks a winner, and a winner a score. To outrank another, a guess must agree."""
    reading, games = trial.reading, trial.games
    order = next((field for field in ("order", "place") if field in reading.sources), None)
    winner = next((field for field in ("winner", "won") if field in reading.sources), None)
    has_scores = "score" in games.columns and not trial.is_personal(games.columns["score"])
    lower = {"score": trial.score} if has_scores else {}
    if order and "place" in games.columns:
        if winner and "round_wins" not in games.columns:
            lower[winner] = np.where(trial.is_out, np.nan, trial.won)
        _check_against(order, -games.column("place"), lower, trial)
    elif winner and lower:
        _check_against(winner, trial.standing, lower, trial)
    top = order or winner
    if top and "score" in lower and reading.is_guess(top) and plain(reading.label(top)) != "place":
        low, high = (games.per_game(end, trial.score) for end in (np.minimum, np.maximum))
        pairs = (games.sizes == 2) & trial.is_played
        if (drawn := pairs & ~trial.is_decided & (low < high)).any() and top == "winner":
            _overrule(top, {"score": drawn}, False, trial)
        if (level := pairs & trial.is_decided & (low == high)).any():
            reading.report.warn(
                f"{trial.where(level)}: the scores are equal in {trial.share(level)} that have a"
                f" winner, who is credited. If those were draws, mark them so; if not, name"
                f" `{reading.label(top)}` as `{top}` under `fields`."
            )


def _check_against(field: str, merit: Floats, lower: dict[str, Floats], trial: Trial) -> None:
    reading = trial.reading
    found = {other: trial.contradictions(merit, values) for other, values in lower.items()}
    wrong = {other: games for other, (games, _) in found.items() if games.any()}
    if reading.is_guess(field) and wrong:
        is_reversed = False
        if "score" in wrong:
            backwards, compared = trial.contradictions(merit, -trial.score)[0], found["score"][1]
            is_reversed = (wrong["score"] & ~backwards).sum() > max(1, 0.8 * compared.sum())
        _overrule(field, wrong, is_reversed, trial)
        return
    # The winner is credited with the win, whatever its place.
    for winner in wrong.keys() - {"score"}:
        if reading.is_guess(winner):
            _overrule(winner, {field: wrong[winner]}, False, trial)
        elif not reading.is_named(winner):
            reading.report.warn(
                f"{trial.where(wrong[winner])}: the winner is not in first place in"
                f" {trial.share(wrong[winner])}. It gets the win, and the places give the ratings."
            )


def _overrule(field: str, wrong: dict[str, Bools], is_reversed: bool, trial: Trial) -> None:
    """Ask whether a guessed column may overrule the others, with the likeliest answer first."""
    reading, faulty = trial.reading, np.logical_or.reduce(list(wrong.values()))
    label, keys = reading.label(field), reading.sources[field]
    others = " and ".join(f"`{reading.label(other)}`" for other in wrong)
    message = f"disagrees with {others} in {trial.share(faulty)}"
    if field == "place" and plain(label) == "place" and not reading.on_trial:
        fix = "To confirm it, set `fields: {place: place}`."
        reading.report.warn(f"{trial.where(faulty)}: `{label}` {message}, and is used. {fix}")
        return
    remedies: list[Change] = [naming(field, keys), naming(field, None)]
    # A tie-break or a penalty is rare, but a seeding has games with no first place.
    best = trial.games.per_game(np.fmin, trial.games.column("place"))[trial.is_played]
    is_ranking = field != "place" or not (best > 1).any()
    is_doubted = not is_ranking or 3 * faulty.sum() > trial.is_played.sum()
    if is_doubted and field == "order" and keys[1:] and not may_be_turn_order(keys):
        remedies.insert(0, {"fields": dict.fromkeys(wrong)})
    elif is_doubted and field in ("place", "order"):
        remedies.reverse()
    if is_reversed:
        flipped = {"lower_is_better": not reading.settings.lower_is_better}
        remedies.insert(0, flipped if is_ranking else naming("score", keys))
    trial.reject(faulty, label, message, "Correct the file, or say which decides.", *remedies)


def _check_seeding(trial: Trial) -> None:
    """A `rank` can be a rating, or a standing in the world."""
    games, reading = trial.games, trial.reading
    place, keys = games.columns["place"], reading.sources["place"]
    best = games.per_game(np.fmin, place)
    if not (best > 1).any() or plain(keys[0]) == "place" or games.columns.keys() & {"score", "won"}:
        return
    usual = np.zeros(trial.contestant.max() + 1)
    usual[trial.contestant] = place
    if (high := best > games.sizes).mean() > 0.5:
        message = "in most games even the best is a larger number than there are seats"
    elif (high := best > 1).mean() > 0.5 or (usual[trial.contestant] == place).all():
        message = f"nobody is first in {trial.share(high)}, so it may be a seeding"
    else:
        return
    remedies = [naming("place", None), naming("place", keys)]
    remedies += [naming("score", keys)] if (best > games.sizes).any() else []
    trial.reject(high, reading.label("place"), message, "Say what it is.", *remedies)


def _check_zero_places(trial: Trial) -> None:
    """Places may count from 0, but where most games count from 1, a 0 means something else."""
    games, reading = trial.games, trial.reading
    best = games.per_game(np.fmin, games.column("place"))
    if 0 < (best == 0).sum() <= (best == 1).sum():
        message = "a place of 0, though other games count from 1"
        fix = "Leave it empty for a player who finished last, or say what it means."
        remedies = {"absent": ["0"]}, naming("place", reading.sources["place"])
        trial.reject(best == 0, reading.label("place"), message, fix, *remedies)


def _check_gaps(trial: Trial) -> None:
    """An empty cell may be a slip, and it costs its player the game."""
    games, reading = trial.games, trial.reading
    field = "place" if "place" in reading.sources else "score"
    if field not in games.columns or not (empty := np.isnan(games.columns[field])).any():
        return
    label, empty = reading.label(field), empty & trial.in_game(~empty) & ~trial.is_out
    gapped = trial.any_seat(empty) & trial.is_played & ~trial.any_seat(trial.won == 1)
    if field == "place":
        headless = gapped & (games.per_game(np.fmin, games.columns["place"]) > 1)
        if reading.is_own:  # where leaving a place out has a stated meaning
            unplaced, placed = (np.where(seats, trial.score, np.nan) for seats in (empty, ~empty))
            headless &= games.per_game(np.fmax, unplaced) > games.per_game(np.fmax, placed)
        if headless.any():
            fix = "Give every seat its place."
            remedies = [naming("place", None)] * ("score" in games.columns)
            trial.reject(headless, label, "some seats have none, and none is first", fix, *remedies)
    elif not reading.is_own and reading.sources.keys().isdisjoint(["order", "winner", "won"]):
        blank = gapped & (games.sizes == 2) & trial.any_seat(~trial.draft.columns["score"].given())
        if blank.any():
            fix = "Fill it in, or write DNF for a player who lost without one."
            message = f"one of the two scores is empty in {trial.share(blank)}"
            trial.reject(blank, label, message, fix, {"absent": [""]})
    if empty.any() and not reading.is_own:
        reading.report.note(
            f"{counted(int(empty.sum()), 'seat')} with no `{label}` finished below"
            f" the rest, first at {trial.where(trial.any_seat(empty))}."
        )


def without_false_seats(trial: Trial) -> Games:
    """Columns that list the winner first say who won, and nothing of where anyone sat.

    Nor does the number of a partner's column.
    """
    games, reading = trial.games, trial.reading
    if "seat" not in games.columns or reading.is_own or reading.is_named("seat"):
        return games
    is_by_column = reading.layout is Layout.SEAT_COLUMNS and "seat" not in reading.sources
    if is_by_column and "team" in games.columns and not trial.sides.are_solo:
        return replace(games, columns={f: c for f, c in games.columns.items() if f != "seat"})
    labels = {plain(label) for label in trial.draft.columns["seat"].values}
    is_said = reading.layout is Layout.SEAT_COLUMNS and not labels.isdisjoint(["winner", "winning"])
    if not is_said and (labels & FIXED_SEATS or not _one_seat_wins(trial)):
        return games
    reading.report.note(
        f"{reading.faults.name}: the winner is always listed first, so there are no seats."
    )
    columns = {
        SEAT_AS_WRITTEN if field == "seat" else field: c for field, c in games.columns.items()
    }
    return replace(games, columns=columns)


def _one_seat_wins(whole: Trial) -> bool:
    """The first few games nearly always say no, which spares a large file the full look."""
    for trial in (whole.head(100), whole):
        winners = trial.is_first & trial.is_decided[trial.games.game_of_seat]
        wins = np.bincount(trial.draft.columns["seat"].merged().codes[winners], minlength=1).max()
        if wins < trial.is_decided.sum():
            return False
    return bool(wins >= _BEYOND_CHANCE and np.ptp(trial.contestant[winners]))
