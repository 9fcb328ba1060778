"""Each player's card, with its JSON, badge and preview picture."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from math import ceil
from urllib.parse import quote

import msgspec
from markupsafe import Markup
from PIL.Image import Image

from placings.board.covariates import STATS
from placings.board.games import places_held
from placings.board.leaders import career
from placings.board.schema import Card, Expectation, Meeting, Partner, Stat
from placings.profiles import Profile
from placings.site.api import File, badge, player_json
from placings.site.charts.careers import elo_chart, history_chart, lineage_chart, path_chart
from placings.site.charts.ranges import FieldStrip
from placings.site.colours import on_light
from placings.site.facts import Facts
from placings.site.formats import percent
from placings.site.pages.context import Pages
from placings.site.pages.standings import FORM_GAMES, form
from placings.site.pages.strengths import card_strengths
from placings.site.pictures.drawings import AVATAR, Drawings, badge_svg
from placings.site.pictures.files import thumbnail
from placings.support.progress import track
from placings.support.wording import ordinal, plural, quoted

PLAYERS_WITH_PREVIEWS = 500
_OPPONENTS_SHOWN = 15
_PLACE_ROWS = 10


def player_files(pages: Pages, share: slice) -> Iterator[File]:
    """For a share of the players that have a card: that page, its JSON and its badges."""
    board, settings, facts = pages.board, pages.board.settings, pages.facts
    strip = None
    if len(facts.ranked) > 1:
        strip = FieldStrip(facts.ranked, plural(settings.noun), facts.by_elo)
    badge_label = f"{pages.title} (simulated)" if settings.simulated else pages.title
    badge_colour = on_light(settings.accent)
    position = {standing.player: index for index, standing in enumerate(board.players)}
    pages.listed(pages.cards.games_named(share))
    for card in track(pages.cards.each(share), "Drawing cards", len(pages.cards)):
        standing, name = card.standing, card.standing.player
        profile = pages.people.profiles.get(name)
        is_active = standing.status in ("ranked", "provisional")
        shield = badge(board, standing, badge_label, badge_colour)
        shield_path = f"api/badges/{standing.slug}.json"
        yield f"api/players/{standing.slug}.json", player_json(card, profile)
        yield shield_path, msgspec.json.encode(shield)
        yield f"api/badges/{standing.slug}.svg", badge_svg(shield)
        yield pages.page(
            f"players/{standing.slug}/",
            "player.html",
            card=card,
            player=standing,
            profile=profile or Profile(),
            model=pages.models.get(name),
            picture=pages.people.picture(name, pages.context(2)["root"]),
            strip=strip.draw(standing) if strip and is_active else None,
            history=_history_chart(pages, card),
            elo_history=_elo_chart(pages, card),
            stats=_stats(pages, name),
            form=form(card.recent[:FORM_GAMES], facts.duels),
            spread=_games_by_place(card, facts, pages.cards.dnf_places(name)),
            opponents=_opponents(card, position),
            partners=_partners(card, position),
            strengths=card_strengths(standing),
            marked_cells=partial(_marked_cells, pages, name),
            place_in=partial(_place_in, pages, name),
            expected_in=partial(_expected_in, pages),
            has_preview=card.position < PLAYERS_WITH_PREVIEWS,
            badge=shield,
            badge_url=quote(pages.home + shield_path, safe=""),
        )


def preview_files(pages: Pages) -> Iterator[File]:
    """The picture that a link to a card shows, for the first players on the board."""
    drawings = Drawings(pages.board, pages.title, pages.name_of)
    players = list(pages.board.with_card.values())[:PLAYERS_WITH_PREVIEWS]
    for standing in track(players, "Drawing previews"):
        png = drawings.player(standing, _avatar(pages, standing.player))
        yield f"players/{standing.slug}/preview.png", png


def _avatar(pages: Pages, name: str) -> Image | None:
    if name not in pages.people.avatars:
        return None
    avatar = thumbnail(pages.theme.assets[pages.people.avatars[name]], AVATAR)
    if avatar is None:
        pages.theme.report.note(
            f"Left the avatar of {quoted(name)} out of its preview: "
            "the file is damaged, or has over 25 million pixels."
        )
    return avatar


def _marked_cells(pages: Pages, name: str, game_id: str) -> Markup:
    """A game's cells in a list, with this player's name picked out."""
    cells, name_html = str(pages.context(2)["game_cells"](game_id)), pages.name_of.html(name)
    return Markup(cells.replace(name_html, f"<mark>{name_html}</mark>"))


def _place_in(pages: Pages, name: str, game_id: str) -> str:
    """How the player did in a game: `Won` or `3rd`, say."""
    game = pages.game_by_id[game_id]
    if game.draw:
        return "Drew"
    places = places_held(pages.board, game.index, name)
    if not places:
        return "DNF"
    if not pages.facts.duels:
        return ordinal(places[0])
    if len(places) > 1:
        return "Both"
    return "Won" if places == [1] else "Lost"


def _expected_in(pages: Pages, result: Expectation) -> str:
    """What was expected of the player: the chance to win with two sides, and else a place."""
    if pages.game_by_id[result.game].side_count == 2:
        return f"{percent(2 - result.expected)} to win"
    return f"expected {result.expected:.1f}"


def _history_chart(pages: Pages, card: Card) -> Markup | None:
    """The rating by version, by date or by refit. One that the model holds still has no chart."""
    board, facts, standing = pages.board, pages.facts, card.standing
    guide = None if standing.group else facts.anchor_rating
    if standing.player in facts.lineages:
        return lineage_chart(card.versions, guide)
    history = career(board, standing)
    if facts.by_elo or len(history) < 2 or standing.player == board.document.run.settings.anchor:
        return None
    if not facts.changes:
        return history_chart(history, guide, board.settings.timezone)
    drifts = facts.drift and standing.version is None
    if drifts and history[0].finished_at != history[-1].finished_at:
        return path_chart(history, card.peak, guide, board.settings.timezone)
    return None


def _elo_chart(pages: Pages, card: Card) -> Markup | None:
    if not (card.elo_history and pages.facts.shows_elo):
        return None
    settings = pages.board.settings
    return elo_chart(card.elo_history, settings.elo.start, settings.timezone)


def _stats(pages: Pages, name: str) -> list[tuple[str, Stat]]:
    """The player's stats. Those that the board has a column for come first."""
    columns, stats = pages.facts.columns, pages.cards.stats[name]
    return sorted(stats.items(), key=lambda item: STATS + item[0] not in columns)


def _opponents(card: Card, position: dict[str, int]) -> list[Meeting]:
    """The most often met, in the board's order."""
    compared = [meeting for meeting in card.opponents if meeting.actual is not None]
    return sorted(compared[:_OPPONENTS_SHOWN], key=lambda meeting: position[meeting.opponent])


def _partners(card: Card, position: dict[str, int]) -> list[Partner]:
    """The most frequent, in the board's order."""
    return sorted(card.partners[:_OPPONENTS_SHOWN], key=lambda row: position[row.partner])


def _games_by_place(card: Card, facts: Facts, dnf_places: Counter[int]) -> list[tuple[str, int]]:
    """Each place with its count of games. In a large field, places are grouped."""
    places = Counter(card.places) - dnf_places
    drawn = [("Drawn", card.draws)] if card.draws else []
    unfinished = [("DNF", dnf_places.total())] if dnf_places else []
    if facts.duels:
        return [("Won", places[1]), *drawn, ("Lost", places[2]), *unfinished]
    places_per_row = ceil(facts.most_sides / _PLACE_ROWS)
    rows = []
    for first in range(1, facts.most_sides + 1, places_per_row):
        last = min(first + places_per_row - 1, facts.most_sides)
        label = ordinal(first) if first == last else f"{ordinal(first)}–{ordinal(last)}"
        rows.append((label, sum(places[place] for place in range(first, last + 1))))
    return rows + drawn + unfinished
