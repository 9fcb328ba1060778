"""What all the pages of one board share: their variables, their addresses and lists of games."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any
from urllib.parse import quote

import numpy as np
from markupsafe import Markup
from msgspec.structs import asdict, replace

from placings.board.board import Board
from placings.board.cards import Cards
from placings.board.games import lineups, unfinished_seats, versions_met
from placings.board.schema import Lineup, Standing
from placings.games.types import EXCLUSION_WORDS
from placings.replays.in_arena import Replays
from placings.site.api import File, board_path
from placings.site.archive import paged_games
from placings.site.avatars import People
from placings.site.facts import Facts
from placings.site.formats import Scores, Terms, capital, is_readable_id
from placings.site.names import IN_A_TABLE, DisplayNames, breakable, title_attribute
from placings.site.navigation import tabs
from placings.site.theme import Theme
from placings.support.arrays import Ints
from placings.support.wording import plural

SEATS_LISTED = 4
REASONS = {reason: words.label for reason, words in EXCLUSION_WORDS.items()}


class Listed(Lineup, frozen=True):
    """A game in a list, with all that is needed to write it. If it is void, nobody `won` it."""

    title: str  # its id, or else its number
    played: str | None  # the name of the game, such as Catan
    unfinished: set[int]  # the seats to mark DNF
    replay: bool
    versions: dict[int, str | None]  # by seat, where two versions of one player meet
    score: Callable[[float | None], str]
    name_of: DisplayNames


class Pages:
    """Renders one board's pages. Addresses and paths are from the board's root.

    `boards` are the names of all the site's boards, with None for the main one.
    """

    def __init__(
        self, board: Board, boards: list[str | None], theme: Theme, people: People, replays: Replays
    ) -> None:
        settings = board.settings
        self.board, self.theme, self.people, self.replays = board, theme, people, replays
        self.facts, self.cards = Facts(board), Cards(board)
        self.scores, self.terms = Scores(board.games), Terms(settings)
        self.name_of = DisplayNames(board.standing_of, people.profiles)
        self.paged = paged_games(board, settings.game_pages, replays.has)
        self.game_by_id: dict[str, Listed] = {}
        self.tabs = tabs(board, self.facts, theme.navigation)
        self.path = board_path(board.name)
        self.title = " · ".join(filter(None, [board.name, settings.title]))
        self.url = settings.url and settings.url.rstrip("/") + "/"
        # Without the setting, site.js puts the address that the reader sees in place of the word.
        self.home = (self.url or "SITE_URL/") + self.path
        self._variables = {
            "name_of": self.name_of,
            "player_address": self.player_address,
            "site": settings,
            "site_title": self.title,
            "board_url": self.url and self.url + self.path,
            "home": self.home,
            "boards": [(name, board_path(name)) for name in boards],
            "board": board,
            "run": board.document.run,
            "facts": self.facts,
            "noun": settings.noun,
            "nouns": plural(settings.noun),
            "unit": "side" if self.facts.teams else "seat",  # what takes a place in a game
            "by_elo": self.facts.by_elo,
            "term": self.terms.one,
            "terms": self.terms.several,
            "value_name": self.terms.value,
            "tabs": self.tabs,
            "capital": capital,
            "reasons": REASONS,
            "explanations": {
                reason: words.sentence.replace("player", settings.noun)
                for reason, words in EXCLUSION_WORDS.items()
            },
            "replay_count": int(self.paged.replayed.sum()),
        }
        self.context = cache(self._context)

    def page(self, address: str, template: str, **variables: Any) -> File:
        """Render `template` as the page at `address`."""
        context = {**self.context(address.count("/")), "address": address, **variables}
        path = address if address.endswith(".html") else f"{address}index.html"
        return path, self.theme.render(template, context)

    def player_address(self, standing: Standing) -> str:
        """The address of a player's card, or else of the search for its games."""
        if standing.player in self.board.with_card:
            return f"players/{standing.slug}/"
        return f"games/?player={standing.slug}"

    def game_address(self, game: int) -> str:
        """The address of a game's page, or else of the viewer, which draws it from the archive."""
        if game in self.paged.slugs:
            return f"games/{self.paged.slugs[game]}/"
        return f"game/?id={quote(self.board.games.column('id')[game], safe='')}"

    def newest_games(self, count: int) -> list[Listed]:
        return self.listed(np.arange(len(self.board.games))[::-1][:count])

    @cached_property
    def models(self) -> dict[str, str]:
        """By player, the model that its profile names, or else the last one that it played with."""
        games = self.board.games
        known = games.column("model").astype(bool)
        latest = dict(zip(games.player[known].tolist(), games.column("model")[known], strict=True))
        models = {games.names[player]: model for player, model in latest.items()}
        for name, profile in self.people.profiles.items():
            if profile.model:
                models[name] = profile.model
        return {name: model for name, model in models.items() if model != name}

    def listed(self, games: Ints) -> list[Listed]:
        """Those games as lists show them. From then on they are in `game_by_id`."""
        listed = []
        for game in lineups(self.board, games, SEATS_LISTED):
            fields, played = asdict(game), self.facts.titles[game.index]
            if game.excluded == "void":
                fields["order"] = [replace(finish, won=False) for finish in game.order]
                fields["sides"] = [replace(side, won=False) for side in game.sides]
            listed.append(
                Listed(
                    **fields,
                    title=game.id
                    if is_readable_id(game.id, played)
                    else f"Game {game.index + 1:,}",
                    played=played,
                    unfinished=unfinished_seats(self.board, game.index),
                    replay=bool(self.paged.replayed[game.index]),
                    versions=versions_met(self.board, game.index),
                    score=self.scores.writer(game.index),
                    name_of=self.name_of,
                )
            )
        self.game_by_id.update((game.id, game) for game in listed)
        return listed

    def _context(self, depth: int) -> dict[str, Any]:
        """The variables of every page that is `depth` folders below the board's root."""
        base, root = "../" * depth, "../" * (depth + self.path.count("/"))
        context = {**self._variables, "base": base, "root": root}

        def who(player: str) -> Markup:
            """A player's picture and name, as a link if it is on the board."""
            shown = self.name_of(player, IN_A_TABLE)
            title = title_attribute(shown, self.name_of(player), player)
            picture = self.people.picture(player, root)
            inside = picture + Markup("<bdi{}>{}</bdi>").format(title, breakable(shown))
            if player not in self.board.standing_of:
                return Markup(f'<span class="who">{inside}</span>')
            address = base + self.player_address(self.board.standing_of[player])
            return Markup(f'<a class="who" href="{address}">{inside}</a>')

        def part(name: str, **variables: Any) -> Markup:
            return Markup(self.theme.render(f"parts/{name}.html", context | variables).decode())

        def game_cells(game_id: str) -> Markup:
            """The cells of a game's row in a list."""
            macros: Any = self.theme.environment.get_template("parts/lists.html").module
            game = self.game_by_id[game_id]
            return Markup(macros.game_cells(game, base + self.game_address(game.index), self.facts))

        # These repeat from page to page, so each is rendered once.
        context.update(who=cache(who), part=cache(part), game_cells=cache(game_cells))
        return context
