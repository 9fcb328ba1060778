"""The leaderboard's columns after the rating."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from html import escape, unescape
from itertools import zip_longest
from typing import Any

from markupsafe import Markup

from placings.board.covariates import STATS
from placings.board.schema import Result, Standing
from placings.board.stats import game_means
from placings.settings.types import ColumnSettings
from placings.site import formats
from placings.site.pages.context import Pages

FORM_GAMES = 5
_ROOM_FOR_COLUMNS = 28  # rem, in the widest layout
_LETTER_WIDTH = 0.58  # rem


@dataclass(frozen=True)
class Column:
    key: str  # as in `?sort=`
    heading: str
    texts: Sequence[str]  # safe as HTML, for each of the board's players
    values: Sequence[float | None]  # to sort by
    highest_first: bool = True
    margins: Sequence[float | None] = ()

    @cached_property
    def width(self) -> float:
        """The column's width in rem, to fit its longest text and its heading's longest word."""
        if self.key == "form":
            return 7.75
        words = self.heading.split() if len(self.heading) > 8 else [self.heading]
        longest_word = min(max(map(len, words), default=0), 14)
        lines = (line for text in self.texts for line in text.split(" <small>"))
        longest_text = max(len(unescape(line.removesuffix("</small>"))) for line in lines)
        return round(max(4, 1.4 + 0.45 * longest_word, 1 + _LETTER_WIDTH * longest_text), 1)


class Columns:
    """The standings' columns: those of `columns` that say something here."""

    def __init__(self, pages: Pages) -> None:
        wanted = pages.facts.columns.values() if pages.board.players else ()
        columns = [_worded(column, pages) for column in wanted]
        self.shown = [column for column in columns if column]
        self.tier = _tiers([column.key for column in self.shown])
        self.width = round(sum(column.width for column in self.shown), 1)
        self.has_stats = any(column.key.startswith(STATS) for column in self.shown)
        self.has_game_means = any(key.startswith(("turns", "tags.")) for key in self.tier)
        self.crowded = self.width > _ROOM_FOR_COLUMNS
        self.cells = {
            standing.player: Markup("".join(self._cell(column, row) for column in self.shown))
            for row, standing in enumerate(pages.board.players)
        }

    def classes(self, column: Column) -> str:
        return f"{'form' if column.key == 'form' else 'n'} {self.tier[column.key]}"

    def _cell(self, column: Column, row: int) -> str:
        value = column.values[row]
        is_as_shown = value is None or f"{value:.8g}" == column.texts[row]
        exact = "" if is_as_shown else f' data-v="{value:.8g}"'
        return f'<td class="{self.classes(column)}"{exact}>{column.texts[row]}</td>'


def form(newest_first: Sequence[Result], duels: bool) -> Markup:
    """Results as marks, oldest first: places, or W, D and L on a board of duels. A win is bold."""
    marks = []
    for result in reversed(newest_first):
        if result.draw:
            mark = "D"
        elif result.dnf:
            mark = "DNF"
        elif duels:
            mark = "W" if result.won else "L"
        else:
            mark = str(result.place)
        kind = ' class="dnf"' if mark == "DNF" else ""
        marks.append(f"<b>{mark}</b>" if result.won else f"<i{kind}>{mark}</i>")
    return Markup("".join(marks))


def _tiers(keys: list[str]) -> dict[str, str]:
    """For each column, the CSS class that says which screens show it.

    Every screen shows the first (`count`), middling ones two more (`roomy`), and wide ones the
    rest. Form and Elo are the first to go.
    """
    by_importance = keys[:1] + sorted(keys[1:], key=lambda key: (key == "form", key == "elo"))
    tiers = dict.fromkeys(keys, "wide")
    tiers.update(zip(by_importance, ("count", "roomy", "roomy"), strict=False))
    return tiers


def _worded(wanted: ColumnSettings, pages: Pages) -> Column | None:
    """The column, with any label and format that the settings give it."""
    column = _column(wanted.name, pages)
    if column and wanted.label:
        column = replace(column, heading=wanted.label)
    if column and wanted.format and column.key != "form":
        write = partial(formats.like_example, example=wanted.format)
        column = replace(column, texts=_texts(column.values, column.margins, write))
    return column


def _column(name: str, pages: Pages) -> Column | None:
    """The column of that name, or None if it would say nothing on this board."""
    players, facts = pages.board.players, pages.facts

    def numbers(heading: str, values: list[Any], write: Callable[[Any], str]) -> Column:
        return Column(name, heading, list(map(write, values)), values)

    if name == "games":
        return numbers("Games", [row.games for row in players], formats.number)
    if name == "turns" or name.startswith((STATS, "tags.")):
        return _means(name, pages)
    if name == "mean_score":
        return _mean_scores(players)
    if name == "rating":
        return _refit_ratings(players) if facts.by_elo else None
    if name.startswith("cost"):
        if not facts.has_costs:
            return None
        costs = [getattr(row, name) for row in players]
        key, heading = ("cost", "Cost/game") if name == "cost_per_game" else (name, "Cost/win")
        return Column(key, heading, formats.money_column(costs), costs, highest_first=False)
    if facts.self_play:
        return None
    if name == "wins":
        return numbers("Wins", [row.wins for row in players], formats.number)
    if name == "win_rate":
        return numbers("Win rate", [row.wins / row.games for row in players], formats.percent)
    if name == "mean_place":
        places = [row.mean_place for row in players]
        texts = [formats.points(place, 2) for place in places]
        return Column(name, "Mean place", texts, places, highest_first=False)
    if not facts.has_sequence:
        return None
    if name == "form":
        recent = [pages.cards.recent(row.player, FORM_GAMES) for row in players]
        marks = [form(results, facts.duels) for results in recent]
        return Column(name, "Form", marks, list(map(_wins, recent)))
    return None if facts.by_elo else numbers("Elo", [row.elo for row in players], formats.points)


def _means(name: str, pages: Pages) -> Column | None:
    """Each player's mean of a stat, or of a number that its games have."""
    if name.startswith(STATS):
        key, stats = name.removeprefix(STATS), pages.cards.stats
        by_player = {player: found[key].mean for player, found in stats.items() if key in found}
    else:
        by_player = game_means(pages.board, name)
    if not by_player:
        return None
    means = [by_player.get(row.player) for row in pages.board.players]
    return Column(name, formats.capital(pages.terms.one(name)), formats.column(means), means)


def _mean_scores(players: Sequence[Standing]) -> Column | None:
    means = [row.mean_score for row in players]
    if all(mean is None for mean in means):
        return None
    margins = [
        None if row.mean_score_high is None else row.mean_score_high - (row.mean_score or 0)
        for row in players
    ]
    lined_up = dict(zip([*means, *margins], formats.column([*means, *margins]), strict=True))
    texts = _texts(means, margins, lined_up.__getitem__)
    return Column("mean_score", "Mean score", texts, means, margins=margins)


def _refit_ratings(players: Sequence[Standing]) -> Column:
    texts = []
    for row in players:
        rating, low, high = map(formats.points, (row.rating, row.low, row.high))
        texts.append(f"{rating} <small>{'fixed' if low == high else f'{low} to {high}'}</small>")
    return Column("rating", "Refit rating", texts, [row.rating for row in players])


def _texts(
    values: Sequence[float | None],
    margins: Sequence[float | None],
    write: Callable[[float | None], str],
) -> list[str]:
    """The cells' HTML: each value, above its margin if it has one."""
    texts = []
    for value, margin in zip_longest(values, margins):
        below = "" if margin is None else f" <small>± {escape(write(margin))}</small>"
        texts.append(escape(write(value)) + below)
    return texts


def _wins(results: Sequence[Result]) -> float | None:
    """A draw counts as half."""
    return sum(result.won + result.draw / 2 for result in results) if results else None
