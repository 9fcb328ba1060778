"""Each player's card, with its JSON, badge and preview."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from math import ceil
from urllib.parse import quote

import msgspec
from markupsafe import Markup

from placings.board.covariates import STATS
from placings.board.games import places_held
from placings.board.highlights import Facts
from placings.board.leaders import career
from placings.board.schema import Card, Expectation, Meeting, Partner, Standing, Stat
from placings.profiles import Profile
from placings.site.api import File, badge, player_json
from placings.site.charts.careers import elo_chart, lineage_chart, path_chart
from placings.site.charts.ratings import FieldStrip, history_chart
from placings.site.colours import on_light
from placings.site.formats import percent
from placings.site.pages.columns import FORM_GAMES, form
from placings.site.pages.context import Pages
from placings.site.pages.leaderboard import anchor_rating
from placings.site.pages.strengths import card_strengths
from placings.site.pictures.badges import badge_svg
from placings.site.pictures.drawings import AVATAR, Drawings, Preview
from placings.site.pictures.files import thumbnail
from placings.support.progress import track
from placings.support.wording import ordinal, plural, quoted

PLAYERS_WITH_PREVIEWS = 500
_OPPONENTS_SHOWN = 15
_SPREAD_ROWS = 10


def player_files(pages: Pages) -> Iterator[File]:
    board, settings, ranked = pages.board, pages.board.settings, pages.facts.ranked
    by_elo = pages.facts.by_elo
    strip = FieldStrip(ranked, plural(settings.noun), by_elo) if len(ranked) > 1 else None
    label, colour = pages.title + " (simulated)" * settings.simulated, on_light(settings.accent)
    position = {standing.player: index for index, standing in enumerate(board.players)}
    for card in track(pages.cards, "Drawing cards", len(pages.cards)):
        standing, name = card.standing, card.standing.player
        address, badge_path = f"players/{standing.slug}/", f"api/badges/{standing.slug}.json"
        profile = pages.people.profiles.get(name)
        is_apart = standing.status in ("inactive", "unlinked")
        own_badge = badge(board, standing, label, colour)
        yield f"api/players/{standing.slug}.json", player_json(card, profile)
        yield badge_path, msgspec.json.encode(own_badge)
        yield f"api/badges/{standing.slug}.svg", badge_svg(own_badge)
        yield pages.page(
            address,
            "player.html",
            card=card,
            player=standing,
            profile=profile or Profile(),
            model=pages.models.get(name),
            picture=pages.people.picture(name, pages.context(2)["root"]),
            strip=strip.draw(standing) if strip and not is_apart else None,
            history=_history(pages, card),
            elo_history=elo_chart(card.elo_history, settings.elo.start, settings.timezone)
            if card.elo_history and pages.facts.shows_elo
            else None,
            stats=_stats(pages, name),
            form=form(card.recent[:FORM_GAMES], pages.facts.duels),
            spread=_spread(card, pages.facts),
            opponents=_rivals(card, position),
            partners=_partners(card, position),
            strengths=card_strengths(standing),
            own_cells=partial(_own_cells, pages, pages.people.names(board).html(name)),
            place_in=partial(_place_in, pages, name),
            expected_in=partial(_expected_in, pages),
            outcome=partial(_outcome, pages.facts),
            has_preview=card.position < PLAYERS_WITH_PREVIEWS,
            badge=own_badge,
            badge_url=quote(pages.home + badge_path, safe=""),
        )


def preview_files(pages: Pages) -> Iterator[File]:
    board = pages.board
    drawings = Drawings(board, pages.title, pages.people.names(board))

    def draw(standing: Standing) -> Preview:
        path = pages.people.avatars.get(standing.player)
        avatar = thumbnail(pages.theme.assets[path], AVATAR) if path else None
        if path and not avatar:
            pages.theme.report.note(
                f"Left the avatar of {quoted(standing.player)} out of its preview: "
                "the file is damaged, or has over 25 million pixels."
            )
        return drawings.player(standing, avatar)

    players = islice(board.with_card.values(), PLAYERS_WITH_PREVIEWS)
    with ThreadPoolExecutor(2) as pool:
        while batch := list(islice(players, 16)):
            for standing, png in zip(batch, pool.map(Preview.png, map(draw, batch)), strict=True):
                yield f"players/{standing.slug}/preview.png", png


def _own_cells(pages: Pages, name: str, game_id: str) -> Markup:
    """A game's shared cells, with this player's name picked out."""
    return Markup(
        str.replace(pages.context(2)["game_cells"](game_id), name, f"<mark>{name}</mark>")
    )


def _place_in(pages: Pages, name: str, game_id: str) -> str:
    game = pages.lineup_of[game_id]
    places = places_held(pages.board, game, name)
    if pages.facts.duels and len(set(places)) > 1:
        return "Both"
    return _outcome(pages.facts, places[0], game.draw)


def _expected_in(pages: Pages, result: Expectation) -> str:
    """With two sides as the chance to win, and with more as a place."""
    if pages.lineup_of[result.game].side_count == 2:
        return f"{percent(2 - result.expected)} to win"
    return f"expected {result.expected:.1f}"


def _outcome(facts: Facts, place: int, draw: bool) -> str:
    if draw:
        return "Drew"
    return ("Won", "Lost")[place - 1] if facts.duels else ordinal(place)


def _history(pages: Pages, card: Card) -> str | None:
    """By version, by date or by refit. A strength that the model holds still has none."""
    board, name, zone = pages.board, card.standing.player, pages.board.settings.timezone
    guide = None if card.standing.group else anchor_rating(board)
    if name in pages.facts.lineages:
        return lineage_chart(card.versions, guide)
    history = career(board, card.standing)
    if pages.facts.by_elo or len(history) < 2 or name == board.document.run.settings.anchor:
        return None
    if not pages.facts.changes:
        return history_chart(history, guide, zone)
    if name in pages.facts.drifting and history[0].finished_at != history[-1].finished_at:
        return path_chart(history, card.peak, guide, zone)
    return None


def _stats(pages: Pages, name: str) -> list[tuple[str, Stat]]:
    """Those that the board has a column for come first."""
    columns, own = pages.board.settings.columns or (), pages.cards.stats[name]
    return sorted(own.items(), key=lambda item: STATS + item[0] not in columns)


def _rivals(card: Card, position: dict[str, int]) -> list[Meeting]:
    """The most often met, in the board's order."""
    compared = [meeting for meeting in card.opponents if meeting.actual is not None]
    return sorted(compared[:_OPPONENTS_SHOWN], key=lambda meeting: position[meeting.opponent])


def _partners(card: Card, position: dict[str, int]) -> list[Partner]:
    """The most frequent, in the board's order."""
    return sorted(card.partners[:_OPPONENTS_SHOWN], key=lambda row: position[row.partner])


def _spread(card: Card, facts: Facts) -> list[tuple[str, int]]:
    """Games by place, in bands where the field is large."""
    drawn = [("Drawn", card.draws)] if card.draws else []
    if facts.duels:
        return [("Won", card.places.get(1, 0)), *drawn, ("Lost", card.places.get(2, 0))]
    most_sides = facts.sides[1]
    width = ceil(most_sides / _SPREAD_ROWS)
    rows = []
    for first in range(1, most_sides + 1, width):
        last = min(first + width - 1, most_sides)
        label = ordinal(first) if first == last else f"{ordinal(first)}–{ordinal(last)}"
        rows.append((label, sum(card.places.get(place, 0) for place in range(first, last + 1))))
    return rows + drawn
