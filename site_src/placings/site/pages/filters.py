"""The facts about players that a board's rows show, and can be filtered by."""

from collections import Counter

from markupsafe import Markup

from placings.games.names import name_key
from placings.profiles import Profile
from placings.site.names import IN_A_TABLE, breakable, shorten, tip
from placings.site.pages.context import Pages

_FACTS = {"organisation": "organisation", "licence": "licence", "released": "release year"}
_MOST_CHOICES = 100


class Filters:
    def __init__(self, pages: Pages) -> None:
        blank = Profile()
        profiles = {
            name: pages.people.profiles.get(name, blank) for name in pages.board.standing_of
        }
        self._facts = {name: _facts(profile) for name, profile in profiles.items()}
        self._words = {
            name: " · ".join(filter(None, [pages.models.get(name), own.organisation]))
            for name, own in profiles.items()
        }
        self._short = shorten(self._words.values(), 2 * IN_A_TABLE)
        choices = {fact: self._choices(fact, len(profiles)) for fact in _FACTS}
        self._offered = {fact: own for fact, own in choices.items() if own}
        self.menus = Markup().join(map(self._menu, self._offered))

    def words(self, player: str) -> str:
        """Its model and its organisation."""
        return self._words[player]

    def line(self, player: str) -> Markup:
        """The words, as they go under its name."""
        if not (whole := self._words[player]):
            return Markup()
        shown = self._short[whole]
        return Markup('<small class="model"{}>{}</small>').format(
            tip(shown, whole), breakable(shown)
        )

    def marks(self, player: str) -> Markup:
        """A row's attributes, which hold the values of its choices in the menus."""
        own = self.choices(player).items()
        return Markup().join(Markup(' data-{}="{}"').format(*choice) for choice in own)

    def choices(self, player: str) -> dict[str, str]:
        """By menu, the value that picks it."""
        keys = ((fact, name_key(value)) for fact, value in self._facts[player].items())
        return {fact: key for fact, key in keys if key in self._offered.get(fact, ())}

    def _choices(self, fact: str, players: int) -> dict[str, str]:
        """The commonest values by key, unless choosing one would leave everyone."""
        values = [own[fact] for own in self._facts.values() if fact in own]
        counts = Counter(map(name_key, values))
        spelling = {name_key(value): value for value in reversed(values)}
        keys = sorted(key for key, count in counts.most_common(_MOST_CHOICES) if count < players)
        return {key: spelling[key] for key in keys}

    def _menu(self, fact: str) -> Markup:
        short = shorten(self._offered[fact].values(), IN_A_TABLE)
        options = Markup().join(
            Markup('<option value="{}">{}</option>').format(key, short[value])
            for key, value in self._offered[fact].items()
        )
        return Markup(
            '<select name="{0}" aria-label="Filter by {1}"><option value="">{2}</option>{3}'
            "</select>"
        ).format(fact, _FACTS[fact], fact.capitalize(), options)


def _facts(profile: Profile) -> dict[str, str]:
    values = (profile.organisation, profile.licence, profile.released and profile.released.year)
    return {fact: str(value) for fact, value in zip(_FACTS, values, strict=True) if value}
