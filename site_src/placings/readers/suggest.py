"""When no one reading survives: settings under which one does, each tried before it is offered."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from placings.errors import PlacingsError, Problem
from placings.games.names import name_key
from placings.games.rules import Outcomes, outcomes_of
from placings.games.table import Games, concatenate
from placings.readers import guesses
from placings.readers.checks.repeats import fingerprints, without_repeats
from placings.readers.example import result_in_words
from placings.readers.file import Change, File, Suggestion, as_list
from placings.readers.judge import Verdict, judged
from placings.readers.table import Table
from placings.settings import Settings, with_overrides
from placings.support.arrays import Ints
from placings.support.report import Report
from placings.support.wording import as_yaml

_HEADING = (
    "Each of these reads the file. Add one to placings.yml, or run `placings check --write N`:"
)
_MOST = 3
_DEEPEST = 8  # changes in one suggestion
_TRIES, _FEWEST_TRIES, _ROWS_TO_TRY = 150, 8, 1_000_000


def explained(
    tables: list[tuple[Table, File]], verdict: Verdict
) -> tuple[PlacingsError, list[Suggestion]]:
    """The first table's error, with the suggestions under which all of them pass, best first."""
    file, rows = tables[0][1], sum(len(table) for table, _ in tables)
    error = verdict.outcome
    assert isinstance(error, PlacingsError)
    if verdict.reading.lacking and (fault := guesses.beyond_settings(verdict.reading)):
        message, fix = fault
        return PlacingsError(Problem(message, file.faults.name, fix=fix)), []
    search = _Search(tables, min(_TRIES, max(_FEWEST_TRIES, _ROWS_TO_TRY // rows)))
    results = list(islice(search.results(verdict), _MOST))
    if not (found := [_suggestion(result, results, file.settings) for result in results]):
        if search.obstacle and not search.refusal:
            error = PlacingsError(*error.problems, *search.obstacle, total=error.total + 2)
        return search.refusal or error, []
    lines = [f"{error.problems[-1].fix}\n  {_HEADING}"]
    for number, suggestion in enumerate(found, 1):
        lines.append(f"{number}. {suggestion}")
        lines += [f"     {key}: {as_yaml(value)}" for key, value in suggestion.settings.items()]
    *others, last = error.problems
    others = [one._replace(fix=None) if one.fix == last.fix else one for one in others]
    last = last._replace(fix="\n    ".join(lines))
    return PlacingsError(*others, last, total=error.total), found


def merged(settings: Change, change: Change) -> Change:
    """Entries are added to a mapping and items to a list. Any other value is replaced."""
    both = dict(settings)
    for key, value in change.items():
        if isinstance(value, dict):
            value = {**both.get(key, {}), **value}
        elif isinstance(value, list):
            value = list(dict.fromkeys([*both.get(key, []), *value]))
        both[key] = value
    return both


class _Result(NamedTuple):
    change: Change
    games: Games
    outcomes: Outcomes
    marks: Ints  # equal for games that count the same


@dataclass
class _Search:
    """Depth first: a failure names its remedies, and a missing field has its guesses."""

    tables: list[tuple[Table, File]]
    tries: int
    refusal: PlacingsError | None = None  # about sides, which was behind another problem
    obstacle: tuple[str, Problem] | None = None  # in another file, once the first could be read

    def results(self, verdict: Verdict) -> Iterator[_Result]:
        """One for each way of answering the first question, unless they come to the same."""
        seen = set()
        for step in self._next_steps(verdict, {}, frozenset()):
            if (result := self._completed(*step, 1)) and result.marks.tobytes() not in seen:
                seen.add(result.marks.tobytes())
                yield result

    def _next_steps(
        self, verdict: Verdict, so_far: Change, on_trial: frozenset[str]
    ) -> Iterator[tuple[Change, frozenset[str]]]:
        """A guess stays on trial: it faces the checks that a named column is spared."""
        steps = [(change, True) for change in guesses.rows(verdict.reading)]
        steps += [(change, True) for change in guesses.missing_field(verdict.reading)]
        steps += [(change, True) for change in guesses.signed_results(verdict.reading)]
        ids = verdict.reading.sources.get("id", [])
        for change in guesses.remedies(verdict.reading):  # of which a wider id is a guess too
            steps.append((change, len(as_list(change.get("fields", {}).get("id"))) > len(ids)))
        for change, is_guess in steps:
            if (wider := merged(so_far, change)) != so_far:
                yield wider, on_trial.union(change.get("fields", ()) if is_guess else ())

    def _completed(
        self, change: Change, on_trial: frozenset[str], depth: int, stopped: int = 0
    ) -> _Result | None:
        """A guess faces its trial in the table that `stopped`, and then goes to all of them."""
        if self.tries <= 0 or self.refusal or depth > _DEEPEST:
            return None
        self.tries -= 1
        settings, parts = self._settings(change), []
        for index in [stopped] if on_trial else range(len(self.tables)):
            table, file = self.tables[index]
            verdict = judged(table, replace(file, settings=settings), on_trial)
            if not isinstance(verdict.outcome, Games):
                break
            if on_trial:
                return self._completed(change, frozenset(), depth)
            parts.append(verdict.outcome)
        else:
            return _rated(change, concatenate(parts), settings)
        if parts and not self.obstacle:
            tried = f"With `{as_yaml(change)}` that file can be read, but then another cannot:"
            self.obstacle = tried, verdict.outcome.problems[0]
        if verdict.reading.is_of_teams and not verdict.reading.faults.remedies:
            self.refusal = verdict.outcome
        steps = self._next_steps(verdict, change, on_trial)
        results = (self._completed(*step, depth + 1, index) for step in steps)
        return next(filter(None, results), None)

    def _settings(self, change: Change) -> Settings:
        own = self.tables[0][1].settings
        return with_overrides(own, merged({key: getattr(own, key) for key in change}, change))


def _rated(change: Change, games: Games, settings: Settings) -> _Result | None:
    """None if the games cannot be rated, or none is."""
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
