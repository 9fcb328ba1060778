"""One result as a person gives it, and the game in the placings format that it stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from placings.errors import PlacingsError, Problem
from placings.games.names import name_key, tidy
from placings.support.wording import counted, quoted

LONGEST_NAME = 100
# A dash after a digit parts two numbers, as in `10-6`. Any other is a minus sign.
_BETWEEN_NUMBERS = re.compile(r"(?<=\d)(?:\s+[-–]\s+|[-–])|[\s,;:/]+")
_NUMBER = re.compile(r"[-+]?\d{1,12}(\.\d{1,12})?")


@dataclass(frozen=True)
class Result:
    sides: Sequence[Sequence[str]]  # each side's players, the best side first
    date: str
    scores: str = ""  # as typed: a number for each side
    places: str = ""
    is_draw: bool = False

    def as_game(self, game_id: str, lower_is_better: bool) -> dict[str, Any]:
        self._check_names()
        scores = self._numbers("scores", self.scores)
        merits = [-score for score in scores] if lower_is_better else scores
        places = self._places(merits)
        _check_agreement(places, merits)
        has_teams = any(len(side) > 1 for side in self.sides)
        seats = []
        for index, side in enumerate(self.sides):
            result: dict[str, Any] = {"place": places[index]}
            if scores:
                result["score"] = scores[index]
            if has_teams:
                result["team"] = " & ".join(sorted(map(tidy, side)))
            seats += [{"player": tidy(name), **result} for name in side]
        return {"id": game_id, "finished_at": self.date, "seats": seats}

    def _check_names(self) -> None:
        if len(self.sides) < 2:
            raise _fault("players", "a game needs two sides", "Name the winner, then the others.")
        seen = set()
        for name in (name for side in self.sides for name in side):
            if not 0 < len(tidy(name)) <= LONGEST_NAME:
                fix = f"Give a name of up to {LONGEST_NAME} characters."
                raise _fault("players", f"{quoted(name)} cannot be a name", fix)
            if name_key(name) in seen:
                raise _fault("players", f"{quoted(name)} is there twice", "Name each player once.")
            seen.add(name_key(name))

    def _numbers(self, field: str, typed: str) -> list[float]:
        if re.search(r"\d\s+[-–]\d", typed):
            fix = "Write 10-8 for ten and eight, or 10, -8 for ten and minus eight."
            raise _fault(field, "has a dash that may be a minus sign", fix)
        words = [word for word in _BETWEEN_NUMBERS.split(typed.replace("−", "-")) if word]
        fix = "Write one number for each side, in order, as in 10-6. For sets, give the sets won."
        for word in words:
            if not _NUMBER.fullmatch(word):
                raise _fault(field, f"{quoted(word)} is not a number", fix)
        if words and len(words) != len(self.sides):
            message = f"{counted(len(words), 'number')} for {len(self.sides)} sides"
            raise _fault(field, message, fix)
        return [float(word) if "." in word else int(word) for word in words]

    def _places(self, merits: list[float]) -> list[float]:
        """The places that were given; or else by the order, in which equal scores tie."""
        if self.is_draw:
            return [1] * len(self.sides)
        if given := self._numbers("places", self.places):
            if given != sorted(given) or given[0] != 1:
                raise _fault("places", "must start at 1, and never fall", "Put the winner first.")
            return given
        places: list[float] = [1]
        for index in range(1, len(self.sides)):
            is_tied = bool(merits) and merits[index] == merits[index - 1]
            places.append(places[-1] if is_tied else index + 1)
        return places


def _check_agreement(places: list[float], merits: list[float]) -> None:
    for (place, merit), (next_place, next_merit) in pairwise(zip(places, merits, strict=False)):
        if place == next_place and merit != next_merit:
            raise _fault(
                "scores", "differ between sides that tied", "Correct the one or the other."
            )
        if next_merit > merit:
            fix = "Put the winner first, and its score first."
            raise _fault("scores", "a later side has the better score", fix)


def _fault(field: str, message: str, fix: str) -> PlacingsError:
    return PlacingsError(Problem(message, field=field, fix=fix))
