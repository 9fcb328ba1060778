"""Facts from profiles that the leaderboard shows, and the menus that pick its rows by them."""

from collections import Counter
from typing import NamedTuple

from markupsafe import Markup

from placings.games.names import name_key, slug
from placings.profiles import Profile, fact_field
from placings.site.formats import capital
from placings.site.names import IN_A_TABLE, breakable, shorten, title_attribute
from placings.site.pages.context import Pages

_MOST_CHOICES = 100


class Menu(NamedTuple):
    key: str  # as in the address
    label: str
    options: dict[str, str]  # by key, as it is shown
    choice_of: dict[str, str]  # by player, the key of its option


class Filters:
    def __init__(self, pages: Pages) -> None:
        players, nobody = pages.board.standing_of, Profile()
        profiles = {player: pages.people.profiles.get(player, nobody) for player in players}
        self._bylines = {
            player: " · ".join(filter(None, [pages.models.get(player), profile.organisation]))
            for player, profile in profiles.items()
        }
        self._short_bylines = shorten(self._bylines.values(), 2 * IN_A_TABLE)
        menus = (_menu(fact, profiles, pages.models) for fact in pages.board.settings.filters)
        self._menus = list({menu.key: menu for menu in menus if menu.options}.values())
        html = pages.theme.render("parts/filters.html", {"menus": self._menus})
        self.menus = Markup(html.decode())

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
        return {
            menu.key: menu.choice_of[player] for menu in self._menus if player in menu.choice_of
        }

    def row_attributes(self, player: str) -> Markup:
        """A player's `choices`, as HTML attributes of its row."""
        choices = self.choices(player).items()
        return Markup().join(Markup(' data-{}="{}"').format(menu, key) for menu, key in choices)


def _menu(fact: str, profiles: dict[str, Profile], models: dict[str, str]) -> Menu:
    """A menu of the commonest values, without one that every player has."""
    field = fact_field(fact)
    values = {}
    for player, profile in profiles.items():
        value = getattr(profile, field) if field else profile.facts.get(fact)
        if field == "model":
            value = models.get(player)
        elif field == "released":
            value = profile.released and profile.released.year
        if value:
            values[player] = str(value)
    keys = {player: name_key(value) for player, value in values.items()}
    commonest = Counter(keys.values()).most_common(_MOST_CHOICES)
    offered = sorted(key for key, count in commonest if count < len(profiles))
    first_spelling = {keys[player]: values[player] for player in reversed(values)}
    short = shorten((first_spelling[key] for key in offered), IN_A_TABLE)
    options = {key: short[first_spelling[key]] for key in offered}
    return Menu(
        key=field or f"fact-{slug(name_key(fact))}",
        label="Release year" if field == "released" else capital(fact.replace("_", " ")),
        options=options,
        choice_of={player: key for player, key in keys.items() if key in options},
    )
