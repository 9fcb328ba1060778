"""What all the pages of one board share."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import Any
from urllib.parse import quote

import numpy as np
from markupsafe import Markup
from msgspec.structs import astuple, replace

from placings.board.board import Board
from placings.board.cards import Cards
from placings.board.games import lineups, versions_met
from placings.board.highlights import Facts
from placings.board.schema import Lineup
from placings.games.types import EXCLUSION_WORDS
from placings.site.api import File, board_path
from placings.site.archive import paged_games
from placings.site.avatars import People, player_address
from placings.site.formats import Terms, capital
from placings.site.game_details import Scores, is_readable_id
from placings.site.names import DisplayNames
from placings.site.pages.replay import Replays
from placings.site.theme import Theme
from placings.support.arrays import Ints
from placings.support.wording import plural

ARCHIVED_GAMES = 10_000
SEATS_LISTED = 4
REASONS = {reason: words.label for reason, words in EXCLUSION_WORDS.items()}


class Listed(Lineup, frozen=True):
    """A game in a list. If it is void, nobody `won` it."""

    title: str
    replay: bool
    score: Callable[[float | None], str]
    name_of: DisplayNames


class Pages:
    """Addresses and paths are from the board's root. `boards` are the names of all the site's."""

    def __init__(
        self, board: Board, boards: list[str | None], theme: Theme, people: People, replays: Replays
    ) -> None:
        self.board, self.theme, self.people, self.replays = board, theme, people, replays
        self.facts, self.cards = Facts(board), Cards(board)
        self.scores, self.terms = Scores(board), Terms(board.settings.words)
        self.paged = paged_games(board, board.settings.game_pages, replays.has)
        self.path = board_path(board.name)
        self.addresses: list[str] = []
        settings = board.settings
        self.title = " · ".join(filter(None, [board.name, settings.title]))
        self.url = settings.url and settings.url.rstrip("/") + "/"
        # Without the setting, site.js puts the address that the reader sees in place of the word.
        self.home = (self.url or "SITE_URL/") + self.path
        self._shared = {
            "name_of": people.names(board),
            "player_address": partial(player_address, board),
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
            "by_elo": settings.rating == "elo",
            "term": self.terms.one,
            "terms": self.terms.several,
            "capital": capital,
            "reasons": REASONS,
            "explanations": {
                reason: words.sentence.replace("player", settings.noun)
                for reason, words in EXCLUSION_WORDS.items()
            },
            "replay_count": int(self.paged.replayed.sum()),
        }
        self.context = cache(self._context)

    def page(self, address: str, template: str, **own: Any) -> File:
        self.addresses.append(self.path + address)
        context = {**self.context(address.count("/")), "address": address, **own}
        path = address if address.endswith(".html") else f"{address}index.html"
        return path, self.theme.render(template, context)

    def newest(self, count: int) -> Ints:
        """Indices of the board's newest games, newest first."""
        return np.arange(len(self.board.games))[::-1][:count]

    def address_of(self, game: int) -> str:
        """Its page, or else the viewer, which draws it from the archive."""
        if slug := self.paged.slugs.get(game):
            return f"games/{slug}/"
        return f"game/?id={quote(self.board.games.column('id')[game], safe='')}"

    def listed(self, games: Ints) -> list[Listed]:
        def as_listed(game: Lineup) -> Listed:
            if game.excluded == "void":
                order = [replace(finish, won=False) for finish in game.order]
                game = replace(game, order=order, sides=[replace(s, won=False) for s in game.sides])
            title = game.id if is_readable_id(game.id) else f"Game {game.index + 1:,}"
            own = title, bool(self.paged.replayed[game.index]), self.scores.writer(game.index)
            return Listed(*astuple(game), *own, self.people.names(self.board))  # type: ignore[call-arg]

        return list(map(as_listed, lineups(self.board, games, SEATS_LISTED)))

    @cached_property
    def archive(self) -> list[Listed]:
        return self.listed(self.newest(max(ARCHIVED_GAMES, self.board.settings.game_pages)))

    @cached_property
    def lineup_of(self) -> dict[str, Listed]:
        """By id, each game that the archive or a card lists."""
        named = self.cards.games_named()
        older = named[named < len(self.board.games) - len(self.archive)]
        return {game.id: game for game in self.archive + self.listed(older)}

    @cached_property
    def models(self) -> dict[str, str]:
        """The model that a player's profile names, or else the last one that it played with."""
        games = self.board.games
        known = games.column("model").astype(bool)
        latest = dict(zip(games.player[known].tolist(), games.column("model")[known], strict=True))
        models = {games.names[player]: model for player, model in latest.items()}
        models |= {name: p.model for name, p in self.people.profiles.items() if p.model}
        return {name: model for name, model in models.items() if model != name}

    @cached_property
    def with_page(self) -> set[str]:
        return set(self.board.games.column("id")[list(self.paged.slugs)])

    def _context(self, depth: int) -> dict[str, Any]:
        base, root = "../" * depth, "../" * (depth + self.path.count("/"))
        context = {
            **self._shared,
            "base": base,
            "root": root,
            "who": self.people.links(self.board, root, base),
        }

        def part(name: str, **own: Any) -> Markup:
            return Markup(self.theme.render(f"parts/{name}.html", context | own).decode())

        def game_cells(game_id: str) -> Markup:
            macros: Any = self.theme.environment.get_template("parts/lists.html").module
            game = self.lineup_of[game_id]
            link = base + self.address_of(game.index)
            versions = filter(None, [versions_met(self.board, game)])
            return Markup(macros.game_cells(game, link, self.facts, *versions))

        # Pieces that repeat from page to page are rendered once.
        context.update(part=cache(part), game_cells=cache(game_cells))
        return context


def page_name(number: int) -> str:
    """A list's pages share a folder, so that one page's links are right on any other."""
    return "" if number == 1 else f"page-{number}.html"


def pager(current: int, count: int) -> list[tuple[int | None, str]]:
    """The first, last and nearby pages with their links; None where some are skipped."""
    links: list[tuple[int | None, str]] = []
    near = range(max(1, current - 2), min(count, current + 2) + 1)
    for before, number in pairwise([0, *sorted({1, *near, count})]):
        if number > before + 1:
            links.append((None, ""))
        links.append((number, page_name(number) or "./"))
    return links if count > 1 else []
