"""The leaderboard's table: its columns after the rating, and the menus that filter its rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from placings.board.covariates import STATS
from placings.board.schema import Result, Standing
from placings.games.names import name_key
from placings.profiles import Profile
from placings.site import formats
from placings.site.names import IN_A_TABLE, breakable, shorten, title_attribute
from placings.site.pages.context import Pages

FORM_GAMES = 5
_DEFAULT_COLUMNS = ("games", "wins", "form", "elo", "cost_per_game")
_ROOM_FOR_COLUMNS = 28  # rem, in the widest layout
_LETTER_WIDTH = 0.58  # rem
# Each menu's key, with its name in words.
_MENUS = {"organisation": "organisation", "licence": "licence", "released": "release year"}
_MOST_CHOICES = 100


@dataclass(frozen=True)
class Column:
    key: str  # as in `?sort=`
    heading: str
    texts: Sequence[str]  # safe as HTML, for each of the board's players
    values: Sequence[float | None] = ()  # to sort by, where the texts are rounded
    highest_first: bool = True

    @cached_property
    def width(self) -> float:
        """The column's width in rem, to fit its longest text and its heading's longest word."""
        if self.key == "form":
            return 7.75
        words = self.heading.split() if len(self.heading) > 8 else [self.heading]
        longest_word = min(max(map(len, words), default=0), 14)
        longest_text = max(
            len(text.replace("<small>", "").replace("</small>", "")) for text in self.texts
        )
        return round(max(4, 1.4 + 0.45 * longest_word, 1 + _LETTER_WIDTH * longest_text), 1)


class Columns:
    """The standings' columns: those of `columns`, or the default ones, that say something here."""

    def __init__(self, pages: Pages) -> None:
        names = pages.board.settings.columns
        if names is None:
            names = list(_DEFAULT_COLUMNS)
        columns = [_column(name, pages) for name in dict.fromkeys(names) if pages.board.players]
        self.shown = [column for column in columns if column]
        self.tier = _tiers([column.key for column in self.shown])
        self.width = round(sum(column.width for column in self.shown), 1)
        self.has_stats = any(column.key.startswith(STATS) for column in self.shown)
        self.crowded = self.width > _ROOM_FOR_COLUMNS
        self.cells = {
            standing.player: Markup("".join(self._cell(column, row) for column in self.shown))
            for row, standing in enumerate(pages.board.players)
        }

    def classes(self, column: Column) -> str:
        return f"{'form' if column.key == 'form' else 'n'} {self.tier[column.key]}"

    def _cell(self, column: Column, row: int) -> str:
        value = column.values[row] if column.values else None
        exact = "" if value is None else f' data-v="{value:.8g}"'
        return f'<td class="{self.classes(column)}"{exact}>{column.texts[row]}</td>'


def form(newest_first: Sequence[Result], duels: bool) -> Markup:
    """Results as marks, oldest first: places, or W, D and L on a board of duels. A win is bold."""
    marks = []
    for result in reversed(newest_first):
        if result.draw:
            mark = "D"
        elif duels:
            mark = "W" if result.won else "L"
        else:
            mark = str(result.place)
        marks.append(f"<b>{mark}</b>" if result.won else f"<i>{mark}</i>")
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


def _column(name: str, pages: Pages) -> Column | None:
    """The column of that name, or None if it would say nothing on this board."""
    players, facts = pages.board.players, pages.facts
    if name == "games":
        return Column(name, "Games", [formats.number(row.games) for row in players])
    if name.startswith(STATS):
        stats = [pages.cards.stats[row.player].get(name.removeprefix(STATS)) for row in players]
        means = [stat.mean if stat else None for stat in stats]
        heading = formats.capital(pages.terms.one(name))
        return Column(name, heading, formats.column(means), means) if any(stats) else None
    if name == "mean_score":
        return _mean_scores(players)
    if name.startswith("cost"):
        if not facts.has_costs:
            return None
        costs = [getattr(row, name) for row in players]
        key, heading = ("cost", "Cost/game") if name == "cost_per_game" else (name, "Cost/win")
        return Column(key, heading, formats.money_column(costs), costs, highest_first=False)
    if facts.self_play:
        return None
    if name == "wins":
        return Column(name, "Wins", [formats.number(row.wins) for row in players])
    if name == "win_rate":
        shares = [row.wins / row.games for row in players]
        return Column(name, "Win rate", list(map(formats.percent, shares)), shares)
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
    elo = [row.elo for row in players]
    return None if facts.by_elo else Column(name, "Elo", list(map(formats.points, elo)), elo)


def _mean_scores(players: Sequence[Standing]) -> Column | None:
    means = [row.mean_score for row in players]
    if all(mean is None for mean in means):
        return None
    margins = [
        None if row.mean_score_high is None else row.mean_score_high - (row.mean_score or 0)
        for row in players
    ]
    texts = formats.column([*means, *margins])
    cells = [
        mean if margin is None else f"{mean} <small>± {shown}</small>"
        for mean, shown, margin in zip(texts, texts[len(means) :], margins, strict=False)
    ]
    return Column("mean_score", "Mean score", cells, means)


def _wins(results: Sequence[Result]) -> float | None:
    """A draw counts as half."""
    return sum(result.won + result.draw / 2 for result in results) if results else None


class Filters:
    """The facts from profiles that the rows show, and the menus that pick rows by them."""

    def __init__(self, pages: Pages) -> None:
        self._facts: dict[str, dict[str, str]] = {}
        self._bylines: dict[str, str] = {}
        for player in pages.board.standing_of:
            profile = pages.people.profiles.get(player) or Profile()
            self._facts[player] = _menu_facts(profile)
            words = filter(None, [pages.models.get(player), profile.organisation])
            self._bylines[player] = " · ".join(words)
        self._short_bylines = shorten(self._bylines.values(), 2 * IN_A_TABLE)
        self._options = {menu: self._options_of(menu) for menu in _MENUS}
        self.menus = Markup().join(self._menu(menu) for menu in _MENUS if self._options[menu])

    def byline(self, player: str) -> str:
        """A player's model and organisation."""
        return self._bylines[player]

    def byline_html(self, player: str) -> Markup:
        """The byline as it goes under the player's name."""
        whole = self._bylines[player]
        if not whole:
            return Markup()
        shown = self._short_bylines[whole]
        return Markup('<small class="model"{}>{}</small>').format(
            title_attribute(shown, whole), breakable(shown)
        )

    def choices(self, player: str) -> dict[str, str]:
        """By menu, the value that picks this player."""
        keys = {menu: name_key(value) for menu, value in self._facts[player].items()}
        return {menu: key for menu, key in keys.items() if key in self._options[menu]}

    def row_attributes(self, player: str) -> Markup:
        """A player's `choices`, as HTML attributes of its row."""
        choices = self.choices(player).items()
        return Markup().join(Markup(' data-{}="{}"').format(menu, key) for menu, key in choices)

    def _options_of(self, menu: str) -> dict[str, str]:
        """The commonest values by key, without one that every player has."""
        values = [facts[menu] for facts in self._facts.values() if menu in facts]
        commonest = Counter(map(name_key, values)).most_common(_MOST_CHOICES)
        first_spelling = {name_key(value): value for value in reversed(values)}
        keys = sorted(key for key, count in commonest if count < len(self._facts))
        return {key: first_spelling[key] for key in keys}

    def _menu(self, menu: str) -> Markup:
        short = shorten(self._options[menu].values(), IN_A_TABLE)
        options = Markup().join(
            Markup('<option value="{}">{}</option>').format(key, short[value])
            for key, value in self._options[menu].items()
        )
        return Markup(
            '<select name="{0}" aria-label="Filter by {1}"><option value="">{2}</option>{3}'
            "</select>"
        ).format(menu, _MENUS[menu], menu.capitalize(), options)


def _menu_facts(profile: Profile) -> dict[str, str]:
    facts = {
        "organisation": profile.organisation,
        "licence": profile.licence,
        "released": profile.released and profile.released.year,
    }
    return {menu: str(value) for menu, value in facts.items() if value}
