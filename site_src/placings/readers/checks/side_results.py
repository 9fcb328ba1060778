"""Where team-mates have results of their own, one that the file states for their side is read."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial

import numpy as np

from placings.readers.checks.trial import Trial
from placings.readers.file import BadCellError
from placings.readers.layouts.side_results import WINNING_SIDES, beside, result_named, result_within
from placings.readers.reading import Spare
from placings.readers.values import numbers, text
from placings.readers.vocabulary import is_side, is_usual, mentions, plain

_WINS = "winn(er|ers|ing)|won|victor"


def unread_side_results(trial: Trial) -> Iterator[tuple[list[str], str | None]]:
    """Their columns, and the field to name them as. With none, they are read if no other is."""
    reading = trial.reading
    labels = {plain(label) for label in set(trial.games.column("team")) if label}
    by_label: dict[str, list[str]] = {}
    for spare in trial.spares:
        name, key = plain(spare.name), spare.keys[0]
        sample, field = reading.table.sample(key), result_named(name)
        rests = {beside(label, name) for label in labels} - {None}
        paths = {f"{key}.{k}": v for k, v in sample.items()} if isinstance(sample, Mapping) else {}
        named = [
            k for k, one in {key: sample, **paths}.items() if plain(text.as_text(one)) in labels
        ]
        named = named if named and trial.is_per_game(spare.load()) else []
        if winners := [k for k in named if is_usual("winner", k) or mentions(k, _WINS)]:
            yield winners[:1], "winner"
        elif losers := [k for k in named if mentions(k, "los(er|ers|ing|t)")]:
            yield losers, None
        elif name in WINNING_SIDES and not field:
            yield spare.keys, "winner"
        elif (is_side(name) or rests & {"", "team"}) and result_within(sample):
            yield spare.keys, None
        elif field and isinstance(sample, Mapping) and labels & {*map(plain, sample)}:
            yield spare.keys, field
        elif field and not is_usual(field, name):  # `team_score`, and not `score`
            if text.is_list(sample) or _decides_otherwise(field, spare, trial):
                yield spare.keys, field
        else:
            for rest in filter(None, map(result_named, filter(None, rests))):
                by_label.setdefault(rest, []).extend(spare.keys)
    for field, keys in by_label.items():
        yield keys, field if field == "score" else None


def _decides_otherwise(field: str, spare: Spare, trial: Trial) -> bool:
    """Whether team-mates share it, and it does more than repeat the sum that is rated."""
    parse = partial(numbers.place if field == "place" else numbers.score, mark=".")
    with suppress(BadCellError):
        values = spare.load().map(_is_win if field == "won" else parse).array(float)
        is_seeding = field == "place" and (trial.games.per_game(np.fmin, values) > 1).mean() > 0.5
        if trial.is_personal(values) or trial.is_per_game(spare.load()) or is_seeding:
            return False
        if trial.reading.settings.teams and not trial.is_personal(trial.standing):
            is_lower = field == "score" and trial.reading.settings.lower_is_better
            merit = -values if field == "place" or is_lower else values
            best = trial.games.per_game(np.fmax, merit)[trial.games.game_of_seat]
            has_other_winners = trial.any_seat((merit == best) != trial.is_first) & trial.is_played
            return bool((has_other_winners | trial.contradictions(trial.standing, merit)[0]).any())
    return True


def _is_win(cell: object) -> bool:
    return text.outcome(cell) is True
