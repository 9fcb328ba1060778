"""Sides in sentences: headlines, descriptions and the feed."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from placings.board.schema import Side
from placings.site.formats import capital
from placings.site.names import DisplayNames
from placings.support.wording import in_words, shortened

_PLURAL = re.compile(r"([^sui']s|men|people|folk)$", re.IGNORECASE)
_COLLECTIVE = ("village", "town", "mafia", "crew", "resistance")
_LONGEST_NAME = 40
_PLAYERS_IN_A_HEADLINE = 3
_PLAYERS_IN_A_SUMMARY = 5


class Subject(NamedTuple):
    """A side as the subject of a sentence: `the wolves`, `village`, `ash & elm`."""

    names: list[str]
    is_label: bool

    @classmethod
    def of(cls, side: Side, rivals: Sequence[Side], name_of: DisplayNames) -> "Subject":
        """Singles and doubles go by their players. Larger or uneven sides go by any label."""
        is_uneven = len({len(other.seats) for other in rivals}) > 1
        if side.name and (is_uneven or len(side.seats) > 2):
            return cls([shortened(side.name, _LONGEST_NAME)], is_label=True)
        players = _roster(side, _PLAYERS_IN_A_HEADLINE)
        return cls([name_of(name, _LONGEST_NAME) for name in players], is_label=False)

    @property
    def is_plural(self) -> bool:
        return bool(_PLURAL.search(self.names[0])) if self.is_label else len(self.names) > 1

    def verb(self, stem: str) -> str:
        """`win` or `wins`, as this subject needs."""
        return stem if self.is_plural else f"{stem}s"

    def does(self, stem: str) -> str:
        """The start of a sentence, as plain text."""
        return f"{in_words(self._words(opening=True), '&')} {self.verb(stem)}"

    def html(self, opening: bool = False) -> Markup:
        """The names as markup. `opening` is for the start of a sentence."""
        *others, last = map(Markup("<bdi>{}</bdi>").format, self._words(opening))
        return Markup(", ").join(others) + " & " + last if others else last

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
        verb = "drew with" if is_draw else "against"
        if first.won and first.place == 1:
            verb = "beat"
        words = f"{titles[0]} {verb} {titles[1]}"
        if second.forfeited:
            return f"{words}, by forfeit"
        if first.score is None or second.score is None:
            return words
        return f"{words}, {score(first.score)}–{score(second.score)}"
    entries = [
        f"{side.place}. {title}" if side.place and count > 1 else title
        for side, title in zip(sides, titles, strict=True)
    ]
    if count > len(sides):
        entries.append(f"and {count - len(sides):,} more")
    return "; ".join(entries)


def _title(side: Side, name_of: DisplayNames) -> str:
    """`red (ash & elm)`, or `ash & elm`."""
    players = in_words([name_of(name) for name in _roster(side, _PLAYERS_IN_A_SUMMARY)], "&")
    return f"{side.name} ({players})" if side.name else players


def _roster(side: Side, most: int) -> list[str]:
    """A side's players, each once, with a count in place of those that do not fit."""
    players = list(dict.fromkeys(side.players))
    if len(players) <= most:
        return players
    return [*players[: most - 1], f"{len(players) - most + 1:,} others"]
