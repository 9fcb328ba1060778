"""Sides in sentences: headlines, descriptions and the feed."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from placings.board.schema import Side
from placings.board.side_names import joined, roster
from placings.site.formats import capital
from placings.site.names import DisplayNames
from placings.support.wording import shortened

_PLURAL = re.compile(r"([^sui']s|men|people|folk)$", re.IGNORECASE)
_COLLECTIVE = ("village", "town", "mafia", "crew", "resistance")
_LONGEST_NAME = 40
_PLAYERS_LISTED = 5


class Subject(NamedTuple):
    """A side as the subject of a sentence: `the wolves`, `village`, `ash & elm`."""

    names: list[str]
    is_label: bool

    @classmethod
    def of(cls, side: Side, rivals: Sequence[Side], name_of: DisplayNames) -> "Subject":
        """Singles and doubles go by their players. Larger or uneven sides go by any label."""
        sizes = {len(other.seats) for other in rivals}
        if side.name and (len(sizes) > 1 or len(side.seats) > 2):
            return cls.labelled(side.name)
        return cls([name_of(name, _LONGEST_NAME) for name in roster(side)], False)

    @classmethod
    def labelled(cls, name: str) -> "Subject":
        return cls([shortened(name, _LONGEST_NAME)], True)

    @property
    def phrase(self) -> str:
        """Within a sentence, as plain text."""
        return joined(self._words(opening=False))

    @property
    def is_plural(self) -> bool:
        return bool(_PLURAL.search(self.names[0])) if self.is_label else len(self.names) > 1

    def verb(self, stem: str) -> str:
        return stem if self.is_plural else f"{stem}s"

    def does(self, stem: str) -> str:
        """The start of a sentence, as plain text."""
        return f"{joined(self._words(opening=True))} {self.verb(stem)}"

    def html(self, opening: bool = False) -> Markup:
        *others, last = map(Markup("<bdi>{}</bdi>").format, self._words(opening))
        return Markup(", ").join(others) + " & " * bool(others) + last

    def _words(self, opening: bool) -> list[str]:
        if not self.is_label:
            return self.names
        label = self.names[0]
        takes_article = self.is_plural or label in _COLLECTIVE
        if takes_article and label.islower() and not label.startswith("the "):
            label = f"the {label}"
        return [capital(label) if opening and label.islower() else label]


def sides_in_words(
    sides: Sequence[Side],
    count: int,
    is_draw: bool,
    score: Callable[[float | None], str],
    name_of: DisplayNames,
) -> str:
    """`red (ash & elm) beat blue (oak & yew), 10–7`, or the first of `count` sides by place."""
    titles = [_title(side, name_of) for side in sides]
    if count == 2:
        first, second = sides
        verb = "beat" if first.won and first.place == 1 else "drew with" if is_draw else "against"
        is_scored = first.score is not None and second.score is not None and not second.forfeited
        scores = f", {score(first.score)}–{score(second.score)}" * is_scored
        return f"{titles[0]} {verb} {titles[1]}{scores}{', by forfeit' * second.forfeited}"
    placed = (
        f"{side.place}. {title}" if side.place and count > 1 else title
        for side, title in zip(sides, titles, strict=True)
    )
    return "; ".join(placed) + f"; and {count - len(sides):,} more" * (count > len(sides))


def _title(side: Side, name_of: DisplayNames) -> str:
    players = name_of.joined(roster(side, _PLAYERS_LISTED))
    return f"{side.name} ({players})" if side.name else players
