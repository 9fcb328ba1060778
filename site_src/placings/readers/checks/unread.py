"""A reading must account for the file: no column that it leaves unread may change the results."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from placings.errors import PlacingsError
from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.checks.trial import Trial
from placings.readers.file import BadCellError, Change, naming
from placings.readers.layouts.seat_columns import pair_colours
from placings.readers.reading import Layout, Spare
from placings.readers.values import numbers, text
from placings.readers.values.dates import looks_like_date
from placings.readers.values.winners import SCORELINE, winning_seats
from placings.readers.vocabulary import (
    BROKEN,
    EVENT,
    NOT_THE_OUTCOME,
    ONLOOKERS,
    OUTTURN,
    STATUS,
    is_final_event,
    is_usual,
    may_be_turn_order,
    mentions,
    plain,
)
from placings.support.arrays import Bools, Floats
from placings.support.wording import listed

_ELSEWHERE = f"{ONLOOKERS}|by|host|venue|country|city|location|next|prev(ious)?"
_COUNT = re.compile("count|n|times|freq(uency)?|occurrences|(n|num)?(games|battles|matches)")
_LEFT = r"forfeit\w*|drop(ped|out)?|quit|disconnect\w*|crash\w*|left"
_MISHAP = re.compile(rf"(is|was|has|by)?({BROKEN})(ed|ied|ure)?|quit|dropped")
_SOUNDNESS = re.compile(f"(is)?({text.SOUND})")
_WITHDRAWN = re.compile(
    "(is|was)?(deleted|removed|ignored?|excluded?|duplicate|retracted|annulled)(at|on)?"
)
_NOT_OF_PLAY = r"birth\w*|dob|born|release\w*|expir\w*|join\w*|update\w*|modif\w*|export\w*"
_OUTTURN = re.compile(f"({OUTTURN}){{1,2}}(scores?|points|pts|vp)?")
_COLOUR = re.compile("(my)?colou?r|side|pieces|playedas|white|black")
_ALSO_SEATS = ("position", "positions", "pos")  # at the table, as well as at the finish
# Each field, and those that outrank it.
_DECIDERS = {
    "place": ["order"],
    "won": ["winner", "place", "order"],
    "winner": ["won", "place", "order"],
    "score": ["won", "winner", "place", "order"],
}


def check_unread(trial: Trial, seated: Trial) -> None:
    """`seated` has a seat for each player, where `trial` may have one for a whole side."""
    checks = [_events, _draws, _status, _mishaps, _turns_of_leaving]
    _check_wanted(trial)
    # Beside our own names, `result`, `n` and `started` are likely to mean something else.
    if not trial.reading.is_own:
        checks += [_colours, _other_result, _tie_breaks, _repeats, _dates]
        for spare in seated.spares:
            _more_players(spare, seated)
    for spare in trial.spares:
        for check in checks:
            check(spare, trial)


def _check_wanted(trial: Trial) -> None:
    """A tag or a stat that the ratings need is read only if `fields` names it."""
    reading, settings = trial.reading, trial.reading.settings
    for field in (*settings.adjust_for, *settings.ratings_by):
        kind, _, name = field.partition(".")
        if not name or field in settings.fields or field in reading.sources:
            continue
        if any(name in (own or ()) for own in trial.draft.column(kind).values):
            continue
        columns = [spare.keys for spare in trial.spares if plain(spare.name) == plain(name)]
        for keys in columns or [[key] for key in reading.table.named({plain(name)})]:
            message, fix = f"is not read as `{field}`, which the ratings need", "Name it so."
            reading.reject(None, ", ".join(keys), message, fix, naming(field, keys))


def _ask(spare: Spare, games: Bools, message: str, trial: Trial, *remedies: Change) -> None:
    """The last remedy is always to pass the column over."""
    if games.any():
        fix = "Say what it is under `fields`, or list it under `ignore`."
        label, message = ", ".join(spare.keys), f"is not read, but {message}"
        trial.reject(games, label, message, fix, *remedies, _ignoring(spare))


def _ignoring(spare: Spare) -> Change:
    return {"ignore": spare.keys}


def _words(spare: Spare, trial: Trial, most: int = 1000) -> list[str]:
    values = trial.reading.glimpse(spare)[:most]
    return [cell for cell in values if isinstance(cell, str) and not text.is_nothing(cell)]


def _parsed(cells: Cells, parse: Any) -> Floats | None:
    """The column as numbers, if all of it can be."""
    with suppress(BadCellError):
        return cells.map(parse).array(float)
    return None


def _colours(spare: Spare, trial: Trial) -> None:
    """In chess, `0-1` starts with White's score, whoever is listed first."""
    reading, table = trial.reading, trial.reading.table
    is_pairs = reading.layout is Layout.SEAT_COLUMNS and len(reading.sources.get("player", ())) == 2
    if not is_pairs or not _COLOUR.fullmatch(plain(spare.name)) or "winner" not in reading.sources:
        return
    names = table.column(reading.sources["player"][0])
    seats = pair_colours(spare.name, table.column(spare.keys[0]), names).where(
        lambda c: c == "white"
    )
    scored = table.column(reading.sources["winner"][0]).where(lambda r: SCORELINE.match(str(r)))
    games = trial.any_seat((seats[1::2] & scored)[trial.draft.row]) & trial.is_decided
    message = f"gives White to the second player in {trial.share(games)} that have a score"
    _ask(spare, games, message, trial, naming("seat", spare.keys))


def _more_players(spare: Spare, trial: Trial) -> None:
    def code(cell: Any) -> int:
        names = [cell, *re.split("[,;&|]", cell[:1000])] if isinstance(cell, str) else cell
        names = names if text.is_list(names) else ()
        keys = (name_key(name) for name in names if isinstance(name, str))
        return next((trial.player_keys[key] for key in keys if key in trial.player_keys), -1)

    sample = [cell for cell in trial.reading.glimpse(spare)[:50] if not text.is_nothing(cell)]
    sample = [cell for cell in sample if not re.fullmatch(r"[\d.]+", str(cell))]
    if 2 * sum(code(cell) >= 0 for cell in sample) <= len(sample) or mentions(
        spare.name, _ELSEWHERE
    ):
        return
    reading, named = trial.reading, spare.load().map(code).array(np.int64)
    start = trial.games.game_of_seat * len(trial.games.names)
    outside = (named >= 0) & ~np.isin(start + named, start + trial.player)
    if 2 * outside.sum() > (named >= 0).sum():
        field = "order" if "order" in reading.sources else "player"
        wider = naming(field, reading.sources.get(field, []) + spare.keys)
        remedies = [wider] * (reading.layout is Layout.SEAT_COLUMNS and trial.sides.are_solo)
        remedies += [_ignoring(spare)] * (field not in reading.on_trial)
        if 3 < len({*named[named >= 0]}) == trial.any_seat(named >= 0).sum():
            remedies.reverse()  # everyone once, as in standings that are kept beside the games
        message = "is not read, but names players who are not in the game"
        fix = "List it with the other players under `fields`, or under `ignore`."
        trial.reject(trial.any_seat(outside), ", ".join(spare.keys), message, fix, *remedies)


def _other_result(spare: Spare, trial: Trial) -> None:
    reading = trial.reading
    if (found := _as_result(spare, trial)) is None:
        return
    field, merit = found
    if trial.is_personal(merit) or (field == "score" and _is_running_total(merit, trial)):
        return
    deciders = [one for one in _DECIDERS[field] if one in reading.sources]
    if reading.is_named(field) or any(map(reading.is_named, deciders)):
        return
    if field in ("won", "winner") and (reading.is_named("won") or reading.is_named("winner")):
        return
    wrong, _ = trial.contradictions(trial.standing, merit)
    if field in reading.sources and wrong.any():
        rivals = [reading.sources[field], spare.keys]
        if not _is_unrelated(merit, trial):  # as a total is to its parts
            rivals.sort(key=lambda keys: not mentions(keys[0], f"{OUTTURN}|team|side"))
        names = " and ".join(sorted(f"`{', '.join(keys)}`" for keys in rivals))
        message = f"{names} could each be it, and they disagree in {trial.share(wrong)}"
        trial.reject(wrong, field, message, "Name one.", *(naming(field, keys) for keys in rivals))
    remedies = [_ignoring(spare)] * bool(deciders) + [naming(field, spare.keys)]
    if (
        field == "score"
        and plain(reading.label("place")) in _ALSO_SEATS
        and _is_unrelated(merit, trial)
    ):
        remedies.insert(0, {"fields": naming(field, spare.keys)["fields"] | {"place": None}})
    if field == "winner" and may_be_turn_order(keys := reading.sources.get("order", [])):
        remedies.insert(0, {"fields": {"order": None, "player": keys}})
    _ask(spare, wrong, f"disagrees with the result in {trial.share(wrong)}", trial, *remedies)


def _is_unrelated(merit: Floats, trial: Trial) -> bool:
    """Whether a measure agrees with the result about as often as chance would have it."""
    agreement = np.sign(np.diff(merit) * np.diff(trial.standing))
    agreement = agreement[(np.diff(trial.games.game_of_seat) == 0) & (np.abs(agreement) == 1)]
    return len(agreement) >= 10 and bool(3 * abs(agreement.sum()) < len(agreement))


def _is_running_total(merit: Floats, trial: Trial) -> bool:
    """Whether each player's figure mostly moves by its score, before the game or after it."""
    seats = np.argsort(trial.player, kind="stable")
    again, steps = np.diff(trial.player[seats]) == 0, np.abs(np.diff(merit[seats]))
    scores = np.abs(trial.score[seats])
    moved = max(np.isclose(steps, part)[again].sum() for part in (scores[1:], scores[:-1]))
    return bool(2 * moved > again.sum())


def _as_result(spare: Spare, trial: Trial) -> tuple[str, Floats] | None:
    """The field that a column looks like, and each seat's merit by it."""
    name = (
        re.sub("^(team|side)", "", plain(spare.name))
        if "team" in trial.games.columns
        else spare.name
    )
    is_verdict = is_usual("won", name) or is_usual("winner", name)
    is_score = is_usual("score", name) or bool(_OUTTURN.fullmatch(plain(name)))
    sign = -1 if trial.reading.settings.lower_is_better else 1
    for field, fits, parse, direction in (
        ("place", is_usual("place", name), partial(numbers.place, mark="."), -1),
        ("score", is_score, partial(numbers.score, mark="."), sign),
        (
            "won",
            is_verdict or {"w", "win", "won"} & {*map(plain, _words(spare, trial, 9))},
            _points,
            1,
        ),
    ):
        if fits and not trial.is_per_game(spare.load()):
            merit = _parsed(spare.load(), parse)
            return None if merit is None else (field, direction * merit)
    is_winner = mentions(spare.name, "winner|victor|winning")
    if is_verdict or is_score or (is_winner and not mentions(spare.name, NOT_THE_OUTCOME)):
        with suppress(PlacingsError):
            return "winner", _as_winners(spare, trial)
    return None


def _points(cell: Any) -> float | None:
    won = text.outcome(cell)
    return 0.5 if isinstance(won, str) else won


def _as_winners(spare: Spare, trial: Trial) -> Floats:
    reading, starts = trial.reading, trial.games.offsets[:-1]
    labels = spare.load().take(starts).map(text.as_text).map(lambda label: label and (label,))
    aside = replace(reading, faults=reading.faults.copy(), sources={"winner": spare.keys})
    won, drawn = winning_seats(labels, trial.draft, aside)
    if (level := drawn & trial.is_decided).any():
        reading.report.warn(
            f"{trial.where(level)}: `{spare.name}` is level in {trial.share(level)} that have a"
            " winner, who is credited. If those were draws, mark them so; if not, `ignore` it."
        )
    # A score that always starts with the larger number is the winner's first, and tells nothing.
    is_telling = np.delete(won, starts).any() or "-" not in "".join(_words(spare, trial, 9))
    return np.where(trial.in_game(won) & is_telling, won, np.nan)


def _tie_breaks(spare: Spare, trial: Trial) -> None:
    if not plain(spare.name).startswith("tiebreak") or "place" in trial.reading.sources:
        return
    if (games := trial.varies(spare.load().codes, trial.is_first)).any():
        message = f"is not read, but would break a tie for first in {trial.share(games)}"
        fix = "Add a column of places, or list it under `ignore` to keep the ties."
        trial.reject(games, ", ".join(spare.keys), message, fix)


def _repeats(spare: Spare, trial: Trial) -> None:
    name = plain(spare.name)
    field = "weight" if re.fullmatch("(sample|game)?weights?", name) else "count"
    if (field == "count" and not _COUNT.fullmatch(name)) or trial.reading.is_named(field):
        return
    amounts = _parsed(spare.load(), lambda cell: numbers.amount(cell, "."))
    if amounts is None or not trial.is_per_game(spare.load()) or field in trial.reading.sources:
        return
    amounts = amounts[trial.games.offsets[:-1]]
    is_numbering = len(amounts) > 2 and (np.diff(amounts) == 1).all()
    if not is_numbering and (amounts != trial.games.sizes).any():
        # A game with an id of its own is one game.
        remedies = [_ignoring(spare)] * (field == "count" and "id" in trial.reading.sources)
        message = f"may be each game's {field}"
        _ask(spare, np.abs(amounts - 1) > 0, message, trial, *remedies, naming(field, spare.keys))


def _dates(spare: Spare, trial: Trial) -> None:
    reading = trial.reading
    if "finished_at" in reading.sources or reading.is_named("finished_at") or spare.keys[1:]:
        return
    sample = [cell for cell in reading.glimpse(spare)[:5] if not text.is_nothing(cell)]
    are_dates = sample[1:] and all(looks_like_date(cell, spare.name) for cell in sample)
    if are_dates and trial.is_per_game(spare.load()) and not mentions(spare.name, _NOT_OF_PLAY):
        remedy = naming("finished_at", spare.keys)
        _ask(spare, trial.is_played, "may be when the games were played", trial, remedy)


def _events(spare: Spare, trial: Trial) -> None:
    if plain(spare.name) in EVENT and (
        finals := list(filter(is_final_event, _words(spare, trial)))
    ):
        others = trial.any_seat(~spare.load().where(finals.__contains__))
        message = f"only some of the records are {listed(finals)}"
        _ask(spare, others, message, trial, {"rows": {spare.name: finals[0]}})


def _draws(spare: Spare, trial: Trial) -> None:
    """An unread draw would be a game with no result, or a win for whoever is listed first."""
    says_so = any(word.lower() in text.TIES for word in _words(spare, trial))
    if says_so and not trial.reading.is_named("draw"):
        drawn = trial.any_seat(spare.load().where(lambda cell: str(cell).lower() in text.TIES))
        is_listed = "order" in trial.reading.sources and trial.is_per_game(spare.load())
        games = drawn & (~trial.any_seat(trial.is_first) | (trial.is_decided & is_listed))
        message = f"marks a draw in {trial.share(games)} that would not count as one"
        _ask(spare, games, message, trial, naming("draw", spare.keys))


def _status(spare: Spare, trial: Trial) -> None:
    if not (
        plain(spare.name) in STATUS or _SOUNDNESS.fullmatch(plain(spare.name))
    ) or not trial.is_per_game(spare.load()):
        return
    words = list(dict.fromkeys(filter(None, map(text.as_text, spare.load().values))))
    others = [word for word in words if not text.is_sound(word)]
    if plain(spare.name) in STATUS:
        broken = [word for word in others if re.search(BROKEN, plain(word))]
    else:
        broken = [word for word in words if word.lower() in ("false", "no", "n", "0")]
    # Beside `finished`, any other word may be a mishap. Among `mate` and `resign`, it is not.
    doubted = others if others != words and plain(spare.name) in STATUS else broken
    games = (
        trial.any_seat(spare.load().map(text.as_text).where(doubted.__contains__)) & trial.is_played
    )
    remedies: list[Change] = [naming("void", spare.keys)] * (doubted is others)
    if not broken and 2 * games.sum() > trial.is_played.sum():
        remedies.insert(0, _ignoring(spare))
    if broken and broken != others:
        remedies.insert(0, {"rows": {spare.name: {"not": broken}}})
    _ask(spare, games, f"is {listed(doubted, 4)} in {trial.share(games)}", trial, *remedies)


def _mishaps(spare: Spare, trial: Trial) -> None:
    """A flag such as `walkover` on a game, or `crashed` on a seat that did not come last."""
    if not (_MISHAP.fullmatch(plain(spare.name)) or _WITHDRAWN.fullmatch(plain(spare.name))):
        return
    marked = spare.load().map(text.as_text).where(lambda cell: cell and text.void(cell))
    if marked.all():
        return
    if trial.is_per_game(spare.load()):
        games, remedies = trial.any_seat(marked), [naming("void", spare.keys)]
    else:
        wrong = trial.contradictions(trial.standing, -marked.astype(float))[0]
        games, remedies = wrong, []
    games = games & trial.is_played
    _ask(spare, games, f"may mark a forfeit or a fault in {trial.share(games)}", trial, *remedies)


def _turns_of_leaving(spare: Spare, trial: Trial) -> None:
    name, reading = spare.name, trial.reading
    if mentions(name, "elim(inat.*)?") and "place" not in reading.sources:
        field = "eliminated_turn"
    elif mentions(name, _LEFT) and mentions(name, "turns?|rounds?|ticks?|steps?|at|on"):
        field = "dropped_turn"
    else:
        return
    turns = _parsed(spare.load(), lambda cell: numbers.number(cell, "."))
    if turns is not None and field not in reading.sources and not reading.is_named(field):
        games = trial.any_seat(turns > 1) & trial.any_seat(~(turns > 0))
        _ask(spare, games, f"may be each seat's `{field}`", trial, naming(field, spare.keys))
