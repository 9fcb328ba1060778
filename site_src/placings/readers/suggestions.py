"""The answers to a question that inference asks, each tried on every table before it is offered."""

from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from placings.errors import PlacingsError
from placings.games.names import name_key
from placings.games.rules import Outcomes, outcomes_of
from placings.games.table import Games, concatenate
from placings.readers.file import Change, Suggestion, changed, merged
from placings.readers.preview import result_in_words
from placings.readers.reading import Reading, read_table
from placings.readers.repeats import fingerprints, without_repeats
from placings.settings import Settings
from placings.support.arrays import Ints
from placings.support.report import Report
from placings.support.wording import as_yaml

_HEADING = (
    "Each of these reads the file. Add one to placings.yml, or run `placings check --write N`:"
)
_MOST = 3
_MOST_QUESTIONS = 8  # that one suggestion answers


class _Result(NamedTuple):
    change: Change
    games: Games
    outcomes: Outcomes
    marks: Ints  # equal for games that count the same


def suggestions_for(stopped: Reading, others: list[Reading]) -> list[Suggestion]:
    """One for each answer to the question that stopped a table, unless they come to the same."""
    assert stopped.stopped
    results: dict[bytes, _Result] = {}
    for answer in stopped.stopped.faults.remedies[:_MOST]:
        if result := _completed(answer, [stopped, *others]):
            results.setdefault(result.marks.tobytes(), result)
        elif not results:  # the next would stand first only because the likeliest failed
            break
    rivals = list(results.values())
    return [_suggestion(result, rivals, stopped.file.settings) for result in rivals]


def with_suggestions(error: PlacingsError, suggestions: list[Suggestion]) -> PlacingsError:
    if not suggestions:
        return error
    lines = [f"{error.problems[-1].fix}\n  {_HEADING}"]
    for number, suggestion in enumerate(suggestions, 1):
        lines.append(f"{number}. {suggestion}")
        lines += [f"     {key}: {as_yaml(value)}" for key, value in suggestion.settings.items()]
    *others, last = error.problems
    others = [one._replace(fix=None) if one.fix == last.fix else one for one in others]
    return PlacingsError(*others, last._replace(fix="\n    ".join(lines)), total=error.total)


def _completed(change: Change, readings: list[Reading]) -> _Result | None:
    """Each further question gets its likeliest answer. No other is searched for."""
    for _ in range(_MOST_QUESTIONS):
        settings, parts = changed(readings[0].file.settings, change), []
        for reading in readings:
            again = Reading(reading.table, reading.file.on_trial(settings))
            try:
                parts.append(read_table(again))
            except PlacingsError:
                assert again.stopped
                answers = again.stopped.faults.remedies
                break
        else:
            return _rated(change, concatenate(parts), settings)
        if not answers or merged(change, answers[0]) == change:
            return None
        change = merged(change, answers[0])
    return None


def _rated(change: Change, games: Games, settings: Settings) -> _Result | None:
    """The outcomes of the games that a change gives; None if they are faulty, or none is rated."""
    rules = Settings(lower_is_better=settings.lower_is_better, without=settings.without)
    try:
        games = without_repeats(games, Report())
        outcomes = outcomes_of(games, rules)
    except PlacingsError:
        return None
    weight = outcomes.share_played * outcomes.weight
    marks = (fingerprints(games, outcomes.place) + weight.view(np.int64)) * outcomes.rated
    return _Result(change, games, outcomes, marks) if outcomes.rated.any() else None


def _suggestion(result: _Result, rivals: list[_Result], settings: Settings) -> Suggestion:
    """The example is a game that the other suggestions read differently, if there is one."""
    change, games, outcomes, marks = result
    is_own = sum(marks != rival.marks for rival in rivals if len(rival.marks) == len(marks))
    index = int(np.argmax(outcomes.rated * (2 + 2 * is_own - outcomes.draw)))
    example = result_in_words(games, outcomes, index)
    if day := games[index].finished_at:
        day = day.astimezone(ZoneInfo(settings.timezone)) if settings.timezone else day
        example += f" on {day.day} {day:%b %Y}"
    seated = np.unique(games.player[outcomes.rated[games.game_of_seat]])
    players = {name_key(games.names[code]) for code in seated}
    return Suggestion(change, int(outcomes.rated.sum()), len(players), example)
