"""The board's columns after the rating: the `columns` setting, or the usual ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from markupsafe import Markup

from placings.board.covariates import STATS
from placings.board.schema import Result, Standing
from placings.site import formats
from placings.site.pages.context import Pages

T = TypeVar("T")

FORM_GAMES = 5
_USUAL = ("games", "wins", "form", "elo", "cost_per_game")
_ROOM = 28  # rem that the widest layout has for them
_LETTER = 0.58  # rem


@dataclass(frozen=True)
class Column:
    key: str  # as in `?sort=`
    heading: str
    texts: Sequence[str]  # safe as HTML, for each of the board's players
    values: Sequence[float | None] = ()  # to sort by, where the texts are rounded
    first: str = "-"  # a minus if it sorts the highest first

    @cached_property
    def width(self) -> float:
        """In rem. A heading may wrap."""
        if self.key == "form":
            return 7.75
        words = self.heading.split() if len(self.heading) > 8 else [self.heading]
        word = min(max(map(len, words), default=0), 14)
        return round(max(4, 1.4 + 0.45 * word, 1 + _LETTER * max(map(len, self.texts))), 1)


class Columns:
    """Narrow screens keep the first alone (`count`), and middling ones two more (`roomy`)."""

    def __init__(self, pages: Pages) -> None:
        chosen = pages.board.settings.columns
        names = dict.fromkeys(_USUAL if chosen is None else chosen) if pages.board.players else ()
        self.shown = [column for name in names if (column := _column(name, pages))]
        keys = [column.key for column in self.shown]
        keys[1:] = sorted(keys[1:], key=lambda key: (key == "form", key == "elo"))
        self.tier = dict.fromkeys(keys, "wide")
        self.tier.update(zip(keys, ("count", "roomy", "roomy"), strict=False))
        self.width = round(sum(column.width for column in self.shown), 1)
        self.has_stats = any(key.startswith(STATS) for key in keys)
        self.crowded = self.width > _ROOM
        self.cells = {
            standing.player: Markup("".join(self._cell(column, index) for column in self.shown))
            for index, standing in enumerate(pages.board.players)
        }

    def classes(self, column: Column) -> str:
        return f"{'form' if column.key == 'form' else 'n'} {self.tier[column.key]}"

    def _cell(self, column: Column, index: int) -> str:
        value = column.values[index] if column.values else None
        exact = "" if value is None else f' data-v="{value:.8g}"'
        return f'<td class="{self.classes(column)}"{exact}>{column.texts[index]}</td>'


def form(newest_first: Sequence[Result], duels: bool) -> Markup:
    """Oldest first: places, or W, D and L on a board of duels. A win is bold."""
    marks = []
    for result in reversed(newest_first):
        letter = "D" if result.draw else "W" if result.won else "L"
        mark = letter if result.draw or duels else result.place
        marks.append(f"<b>{mark}</b>" if result.won else f"<i>{mark}</i>")
    return Markup("".join(marks))


def _column(name: str, pages: Pages) -> Column | None:
    """None for one that says nothing on this board."""
    players, facts = pages.board.players, pages.facts

    def each(figure: Callable[[Standing], T]) -> list[T]:
        return list(map(figure, players))

    if name == "games":
        return Column(name, "Games", each(lambda s: formats.number(s.games)))
    if name.startswith(STATS):
        stats = each(lambda s: pages.cards.stats[s.player].get(name.removeprefix(STATS)))
        means = [stat.mean if stat else None for stat in stats]
        heading = formats.capital(pages.terms.one(name))
        return Column(name, heading, formats.column(means), means) if any(stats) else None
    if name.startswith("cost"):
        sums = each(lambda s: getattr(s, name))
        key, heading = ("cost", "Cost/game") if name == "cost_per_game" else (name, "Cost/win")
        is_priced = any(standing.cost is not None for standing in players)
        return Column(key, heading, formats.money_column(sums), sums, "") if is_priced else None
    if facts.self_play:
        return None
    if name == "wins":
        return Column(name, "Wins", each(lambda s: formats.number(s.wins)))
    if name == "win_rate":
        shares = each(lambda s: s.wins / s.games)
        return Column(name, "Win rate", list(map(formats.percent, shares)), shares)
    if name == "mean_place":
        places = each(lambda s: s.mean_place)
        return Column(name, "Mean place", [formats.points(p, 2) for p in places], places, "")
    if not facts.has_sequence:
        return None
    if name == "form":
        recent = each(lambda s: pages.cards.recent(s.player, FORM_GAMES))
        wins = [sum(r.won + r.draw / 2 for r in own) if own else None for own in recent]
        return Column(name, "Form", [form(own, facts.duels) for own in recent], wins)
    elo = each(lambda s: s.elo)
    return None if facts.by_elo else Column(name, "Elo", list(map(formats.points, elo)), elo)
