"""A guessed mapping must account for the file: no column that it leaves may change the results."""

import re
from typing import Any

import numpy as np

from placings.errors import PlacingsError
from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.fields import as_list, plain
from placings.readers.file import Change, naming
from placings.readers.inference.proposal import Column, Layout, is_collection
from placings.readers.inference.results import is_pair
from placings.readers.inference.trial import Trial
from placings.readers.mapping.winners import SCORELINE, winning_seats
from placings.readers.validate import contradictions, differs_within_sides
from placings.readers.values import numbers, text
from placings.readers.values.dates import looks_like_date
from placings.readers.vocabulary import (
    EVENT,
    NOT_THE_OUTCOME,
    ONLOOKERS,
    OUTTURN,
    PARTNER,
    STATUS,
    is_final_event,
    is_usual,
    may_be_turn_order,
    mentions,
)
from placings.support.arrays import Bools, Floats
from placings.support.wording import listed, quoted

_ELSEWHERE = f"{ONLOOKERS}|by|host|venue|country|city|location|next|prev(ious)?"
_COUNT = re.compile("count|n|times|freq(uency)?|occurrences|(n|num)?(games|battles|matches)")
_LEFT = r"forfeit\w*|drop(ped|out)?|quit|disconnect\w*|crash\w*|left"
_MISHAP = re.compile(
    rf"(is|was|has|by)?({text.BROKEN})(ed|ied|ure)?|quit|dropped"
    "|(is|was)?(deleted|removed|ignored?|excluded?|duplicate|retracted|annulled)(at|on)?"
)
_SOUNDNESS = re.compile(f"(is)?({text.SOUND}|ranked)")
_NOT_OF_PLAY = r"birth\w*|dob|born|release\w*|expir\w*|join\w*|update\w*|modif\w*|export\w*"
_OUTTURN = re.compile(f"({OUTTURN}){{1,2}}(scores?|points|pts|vp)?")
_COLOUR = re.compile("(my)?colou?r|side|pieces|playedas|white|black")
# Each field, and those that outrank it.
_DECIDERS = {
    "place": ["order"],
    "won": ["winner", "place", "order"],
    "winner": ["won", "place", "order"],
    "score": ["won", "winner", "place", "order"],
}


def check_unread(trial: Trial) -> None:
    checks = [_events, _draws, _status, _mishaps, _turns_of_leaving]
    _check_wanted(trial)
    # Beside our own names, `result`, `n` and `started` are likely to mean something else.
    if not trial.proposal.is_own:
        checks = [_more_players, *checks, _colours, _other_result, _tie_breaks, _repeats, _dates]
        checks.append(_namesakes)
    for column in trial.unread:
        values = trial.proposal.values(column.theirs)
        if values:
            for check in checks:
                check(column, values, trial)


def _check_wanted(trial: Trial) -> None:
    """A tag or a stat that the ratings need is read only if `fields` names it."""
    proposal, settings = trial.proposal, trial.file.settings
    for field in (*settings.adjust_for, *settings.ratings_by):
        kind, _, name = field.partition(".")
        if not name or any(name in (given or ()) for given in trial.draft.column(kind).values):
            continue
        if field in settings.fields:
            continue
        for column in (*proposal.per_seat, *proposal.per_game):
            if plain(column.word) == plain(name):
                message = f"is not read as `{field}`, which the ratings need"
                proposal.ask(None, str(column), message, "Name it so.", naming(field, column.name))


def _ask(column: Column, games: Bools, message: str, trial: Trial, *answers: Change) -> None:
    """The last answer is always to pass the column over."""
    if games.any():
        fix = "Say what it is under `fields`, or list it under `ignore`."
        message = f"is not read, but {message}"
        trial.ask(games, str(column), message, fix, *answers, _ignoring(column))


def _ignoring(column: Column) -> Change:
    return {"ignore": as_list(column.name)}


def _more_players(column: Column, values: list[Any], trial: Trial) -> None:
    def code(cell: Any) -> int:
        names = [cell, *re.split("[,;&|]", cell[:1000])] if isinstance(cell, str) else cell
        names = names if text.is_list(names) else ()
        keys = (name_key(name) for name in names if isinstance(name, str))
        return next((code_of[key] for key in keys if key in code_of), -1)

    proposal, draft = trial.proposal, trial.draft
    sample = [cell for cell in values[:50] if not re.fullmatch(r"[-\d.]+", str(cell))]
    if not sample or mentions(column.word, _ELSEWHERE):
        return
    fix = "List it with the other players under `fields`, or under `ignore`."
    if mentions(column.word, PARTNER) and proposal.hints.teams is not False:
        message = "is not read, but names each player's partner"
        proposal.ask(None, str(column), message, "Join it to its player's column, as `a + b`.")
    players = draft.columns["player"].map(lambda name: name_key(name or "")).merged()
    code_of = {key: code for code, key in enumerate(players.values)}
    if 2 * sum(code(cell) >= 0 for cell in sample) <= len(sample):
        return
    named = trial.cells(column).map(code).array(np.int64)
    start = draft.game_of_seat * len(players.values)
    outside = (named >= 0) & ~np.isin(start + named, start + players.codes)
    if 2 * outside.sum() > (named >= 0).sum():
        field, answers = "player" if proposal.fields.get("player") else "order", []
        has_columns = proposal.layout is Layout.SEAT_COLUMNS and "team" not in draft.columns
        is_one_name = 2 * sum(name_key(str(cell)) in code_of for cell in sample) > len(sample)
        is_a_seat = has_columns and is_one_name and isinstance(column.theirs, str)
        if is_a_seat and proposal.is_guess(field):
            answers = [naming(field, [*as_list(proposal.fields[field]), column.word])]
        if 3 < len({*named[named >= 0]}) == draft.any_seat(named >= 0).sum():
            answers = [_ignoring(column)]  # everyone once, as in standings beside the games
        message = "is not read, but names players who are not in the game"
        trial.ask(draft.any_seat(outside), str(column), message, fix, *answers)


def _namesakes(column: Column, values: list[Any], trial: Trial) -> None:
    """Two accounts under one name may be two people."""
    if not re.fullmatch("u(ser)?id|accountid", plain(column.word)):
        return
    pairs = Cells.zipped([trial.draft.columns["player"], trial.cells(column)]).values
    names = [name for name, account in pairs if account is not None]
    if len(set(names)) < len(names) and not trial.is_per_game(trial.cells(column)):
        name = next(name for name in names if names.count(name) > 1)
        trial.file.report.warn(
            f"{trial.file.faults.name}: {quoted(name)} has several values of `{column}`, and is"
            f" rated as one player. If they are different people, name `{column}` as `player`."
        )


def _colours(column: Column, values: list[Any], trial: Trial) -> None:
    """Ask about an unread column of colours: `0-1` starts with White, whoever is listed first."""
    proposal = trial.proposal
    if not (is_pair(proposal) and _COLOUR.fullmatch(plain(column.word))):
        return
    has_scores = any(map(SCORELINE.match, proposal.words(proposal.fields.get("winner"))))
    if isinstance(column.theirs, list) or is_collection(values[0]) or not has_scores:
        return
    if plain(column.word) in ("white", "black") or {*map(plain, values)} & {"b", "black"}:
        message = "may give White to the second player, and a score starts with White's"
        _ask(column, trial.is_decided, message, trial, naming("seat", column.name))


def _other_result(column: Column, values: list[Any], trial: Trial) -> None:
    proposal, draft = trial.proposal, trial.draft
    if (found := _as_result(column, values, trial)) is None:
        return
    field, merit = found
    if differs_within_sides(draft, merit) or (field == "score" and _is_running_total(merit, trial)):
        return
    deciders = [other for other in _DECIDERS[field] if proposal.fields.get(other)]
    settled = {field, *deciders}
    if field in ("won", "winner"):
        settled |= {"won", "winner"}
    wrong = contradictions(draft, trial.standing, merit)
    if settled & proposal.named or not wrong.any():
        return
    if mapped := proposal.fields.get(field):
        rivals = [Column("", mapped), column]
        rivals.sort(key=lambda rival: not mentions(str(rival), "total|final|overall|team|side"))
        message = f"both `{rivals[0]}` and `{rivals[1]}` look like the {field}, and they disagree"
        answers = [naming(field, rival.name) for rival in rivals]
        if mentions(str(column), "net"):  # a net score is a golfer's or a gambler's
            answers = []
        trial.ask(wrong, field, f"{message} in {trial.share(wrong)}", "Name one.", *answers)
    answers = [naming(field, column.name)]
    keys = as_list(proposal.fields.get("order"))
    if field == "winner" and may_be_turn_order(keys):
        answers = [{"fields": {"order": None, "player": keys}}]
    elif field == "score" and plain(proposal.label("place")) in ("position", "positions", "pos"):
        if 3 * wrong.sum() > trial.is_played.sum() and not mentions(column.word, "total|net"):
            answers = [{"fields": {"score": column.name, "place": None}}]  # a place at the table
        else:
            answers = [_ignoring(column)]
    elif deciders:
        answers = [_ignoring(column), *answers]
    _ask(column, wrong, f"disagrees with the result in {trial.share(wrong)}", trial, *answers)


def _is_running_total(merit: Floats, trial: Trial) -> bool:
    """Whether each player's figure mostly moves by its score, before the game or after it."""
    players = trial.draft.keys("player")
    seats = np.argsort(players, kind="stable")
    again, steps = np.diff(players[seats]) == 0, np.abs(np.diff(merit[seats]))
    scores = np.abs(trial.draft.numbers("score")[seats])
    moved = max(np.isclose(steps, part)[again].sum() for part in (scores[1:], scores[:-1]))
    return bool(2 * moved > again.sum())


def _as_result(column: Column, values: list[Any], trial: Trial) -> tuple[str, Floats] | None:
    """The field that a column looks like, and each seat's merit by it."""

    def points(cell: Any) -> float | None:
        won = text.outcome(cell)
        return 0.5 if isinstance(won, str) else won

    name = column.word
    if "team" in trial.draft.columns:
        name = re.sub("^(team|side)", "", plain(name))
    is_verdict = is_usual("won", name) or is_usual("winner", name)
    is_score = is_usual("score", name) or bool(_OUTTURN.fullmatch(plain(name)))
    is_seeding = trial.proposal.layout is Layout.SEAT_COLUMNS and trial.proposal.fields.get("order")
    sign = -1 if trial.file.settings.lower_is_better else 1
    for field, fits, parser, direction in (
        ("place", is_usual("place", name) and not is_seeding, lambda c: numbers.place(c, "."), -1),
        ("score", is_score, lambda cell: numbers.score(cell, "."), sign),
        ("won", is_verdict or {"w", "win", "won"} & {*map(text.word_of, values[:9])}, points, 1),
    ):
        if fits and not trial.is_per_game(trial.cells(column)):
            merit = trial.parsed(column, parser)
            return None if merit is None else (field, direction * merit)
    is_winner = mentions(name, "winner|victor|winning") and not mentions(name, NOT_THE_OUTCOME)
    if not (is_verdict or is_winner):
        return None
    labels = trial.cells(column).take(trial.draft.offsets[:-1]).map(text.as_text)
    try:
        aside = trial.file.on_trial(trial.file.settings)
        won = winning_seats(labels.map(lambda label: label and (label,)), trial.draft, aside)[0]
    except PlacingsError:
        return None
    return "winner", np.where(trial.draft.in_game(won), won, np.nan)


def _tie_breaks(column: Column, values: list[Any], trial: Trial) -> None:
    if not plain(column.word).startswith("tiebreak") or trial.proposal.fields.get("place"):
        return
    games = trial.varies(trial.cells(column).codes, trial.is_first)
    if games.any():
        message = f"is not read, but would break a tie for first in {trial.share(games)}"
        fix = "Add a column of places, or list it under `ignore` to keep the ties."
        trial.ask(games, str(column), message, fix)


def _repeats(column: Column, values: list[Any], trial: Trial) -> None:
    """A column that may say how much a game counts."""
    word, fields = plain(column.word), trial.proposal.fields
    field = "weight" if re.fullmatch("(sample|game)?weights?", word) else "count"
    if (field == "count" and not _COUNT.fullmatch(word)) or field in fields or fields.get("wins"):
        return
    if (amounts := trial.parsed(column, lambda cell: numbers.amount(cell, "."))) is None:
        return
    if not trial.is_per_game(trial.cells(column)):
        if field == "weight" and np.nanmax(amounts) <= 1:
            games = trial.varies(amounts, amounts >= 0)
            trial.warn(games, f"`{column}` differs among a game's seats, which all count in full.")
        return
    amounts = amounts[trial.draft.offsets[:-1]]
    is_numbering = len(amounts) > 2 and (np.diff(amounts) == 1).all()
    if not is_numbering and (amounts != trial.draft.sizes).any():
        # A game with an id of its own is one game, and a board game's weight is its complexity.
        is_other = fields.get("id")
        if field == "weight":
            titles = trial.cells(Column("", fields.get("tags.game") or ""))
            by_title = len(Cells.zipped([titles, trial.cells(column)]).values) == len(titles.values)
            is_other = fields.get("tags.game") if by_title and amounts.min() >= 1 else None
        answers = [naming(field, column.name)]
        if is_other:
            answers.insert(0, _ignoring(column))
        _ask(column, np.abs(amounts - 1) > 0, f"may be each game's {field}", trial, *answers)


def _dates(column: Column, values: list[Any], trial: Trial) -> None:
    if "finished_at" in trial.proposal.fields or isinstance(column.theirs, list) or len(values) < 2:
        return
    is_numeric = mentions(column.word, "date|timestamp|ts")
    are_dates = all(looks_like_date(cell, is_numeric) for cell in values[:5])
    if not are_dates or mentions(column.word, _NOT_OF_PLAY):
        return
    if trial.is_per_game(trial.cells(column)):
        answer = naming("finished_at", column.name)
        _ask(column, trial.is_played, "may be when the games were played", trial, answer)


def _events(column: Column, values: list[Any], trial: Trial) -> None:
    if plain(column.word) not in EVENT:
        return
    finals = [kind for kind in values if isinstance(kind, str) and is_final_event(kind)]
    if finals:
        others = trial.draft.any_seat(~trial.cells(column).where(finals.__contains__))
        message = f"only some of the records are {listed(finals)}"
        _ask(column, others, message, trial, {"rows": {column.word: finals[0]}})


def _draws(column: Column, values: list[Any], trial: Trial) -> None:
    """An unread draw would be a game with no result, or a win for whoever is listed first."""
    says_so = any(isinstance(word, str) and word.lower() in text.TIES for word in values)
    if says_so and "draw" not in trial.proposal.named:
        draft, cells = trial.draft, trial.cells(column)
        drawn = draft.any_seat(cells.where(lambda cell: str(cell).lower() in text.TIES))
        is_listed = bool(trial.proposal.fields.get("order")) and trial.is_per_game(cells)
        games = drawn & (~draft.any_seat(trial.is_first) | (trial.is_decided & is_listed))
        message = f"marks a draw in {trial.share(games)} that would not count as one"
        _ask(column, games, message, trial, naming("draw", column.name))


def _status(column: Column, values: list[Any], trial: Trial) -> None:
    is_status = plain(column.word) in STATUS
    if not (is_status or _SOUNDNESS.fullmatch(plain(column.word))):
        return
    if not trial.is_per_game(cells := trial.cells(column).map(text.as_text).compact()):
        return
    words = list(dict.fromkeys(filter(None, cells.values)))
    others = [word for word in words if not text.is_sound(word)]
    if is_status:
        broken = [
            word
            for word in others
            if re.search(text.BROKEN, plain(word)) and plain(word) != "timeout"
        ]
    else:
        broken = [word for word in words if word.lower() in ("false", "no", "n", "0")]
    # Beside `finished`, any other word may be a mishap. Among `mate` and `resign`, it is not.
    doubted = others if others != words and is_status else broken
    games = trial.draft.any_seat(cells.where(doubted.__contains__)) & trial.is_played
    answers = [naming("void", column.name)] if doubted is others else []
    if not broken and 2 * games.sum() > trial.is_played.sum():
        answers.insert(0, _ignoring(column))
    if broken and broken != others:
        answers.insert(0, {"rows": {column.word: {"not": broken}}})
    _ask(column, games, f"is {listed(doubted, 4)} in {trial.share(games)}", trial, *answers)


def _mishaps(column: Column, values: list[Any], trial: Trial) -> None:
    """A flag such as `walkover` on a game, or `crashed` on a seat that did not come last."""
    if not _MISHAP.fullmatch(plain(column.word)) or plain(column.word) == "timeout":
        return
    marked = trial.cells(column).map(text.as_text).where(lambda cell: cell and text.void(cell))
    if marked.all():
        return
    if trial.is_per_game(trial.cells(column)):
        games, answers = trial.draft.any_seat(marked), [naming("void", column.name)]
    else:
        games, answers = contradictions(trial.draft, trial.standing, -marked.astype(float)), []
    games = games & trial.is_played
    _ask(column, games, f"may mark a forfeit or a fault in {trial.share(games)}", trial, *answers)


def _turns_of_leaving(column: Column, values: list[Any], trial: Trial) -> None:
    name, fields = column.word, trial.proposal.fields
    if mentions(name, "elim(inat.*)?") and not fields.get("place"):
        field = "eliminated_turn"
    elif mentions(name, _LEFT) and mentions(name, "turns?|rounds?|ticks?|steps?|at|on"):
        field = "dropped_turn"
    else:
        return
    turns = trial.parsed(column, lambda cell: numbers.number(cell, "."))
    if turns is not None and field not in fields:
        games = trial.draft.any_seat(turns > 1) & trial.draft.any_seat(~(turns > 0))
        _ask(column, games, f"may be each seat's `{field}`", trial, naming(field, column.name))
