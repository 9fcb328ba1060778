"""The Atom feed of results, and the sitemap."""

import re
from collections.abc import Iterable
from html import escape
from uuid import NAMESPACE_URL, uuid5

from msgspec.structs import replace

from placings.site.formats import version_name
from placings.site.pages.context import REASONS, Listed, Pages
from placings.site.sides import Subject, sides_in_words
from placings.support.wording import in_words

_ENTRIES = 50
_SITEMAP_LIMIT = 50_000
_PROLOGUE = '<?xml version="1.0" encoding="utf-8"?>\n'
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def feed(pages: Pages) -> bytes:
    """An entry for each of the board's newest games."""
    home = f"{pages.url}{pages.path}" if pages.url else "./"
    refit_at = pages.board.document.run.refit_at
    title = f"{pages.title} (simulated)" if pages.board.settings.simulated else pages.title
    entries = []
    for game in map(_with_display_names, pages.newest_games(_ENTRIES)):
        link = home + pages.game_address(game.index)
        entries.append(
            f"<entry><id>{uuid5(NAMESPACE_URL, f'{home}{pages.title}/{game.id}').urn}</id>"
            f'<title>{_text(_headline(game))}</title><link href="{_text(link)}"/>'
            f"<updated>{(game.finished_at or refit_at).isoformat()}</updated>"
            f"<summary>{_text(_summary(game))}</summary></entry>\n"
        )
    return (
        f'{_PROLOGUE}<feed xmlns="http://www.w3.org/2005/Atom">\n'
        f"<id>{uuid5(NAMESPACE_URL, home + pages.title).urn}</id><title>{_text(title)}</title>"
        f'<link href="{_text(home)}"/><link rel="self" href="{_text(home)}feed.xml"/>'
        f"<updated>{refit_at.isoformat()}</updated>"
        f"<author><name>{_text(pages.title)}</name></author>\n{''.join(entries)}</feed>\n"
    ).encode()


def sitemap(url: str, addresses: Iterable[str]) -> bytes:
    shallowest = sorted(addresses, key=lambda address: (address.count("/"), address))[
        :_SITEMAP_LIMIT
    ]
    urls = "".join(f"<url><loc>{_text(url + address)}</loc></url>\n" for address in shallowest)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'{_PROLOGUE}<urlset xmlns="{namespace}">\n{urls}</urlset>\n'.encode()


def _with_display_names(game: Listed) -> Listed:
    def named(player: str, seat: int) -> str:
        name = game.name_of(player)
        return f"{name} ({version_name(game.versions[seat])})" if seat in game.versions else name

    order = [replace(finish, player=named(finish.player, finish.seat)) for finish in game.order]
    sides = [
        replace(side, players=list(map(named, side.players, side.seats))) for side in game.sides
    ]
    title = f"{game.title}, {game.played}" if game.played else game.title
    return replace(game, order=order, sides=sides, title=title)


def _headline(game: Listed) -> str:
    if game.excluded:
        return f"{game.title}: not rated ({REASONS[game.excluded].lower()})"
    for side in game.sides:
        if side.won:
            return f"{game.title}: {Subject.of(side, game.sides, game.name_of).does('win')}"
    for finish in game.order:
        if finish.won:
            return f"{game.title}: {finish.player} wins"
    return f"{game.title}: {'a draw' if game.draw else 'no outright winner'}"


def _summary(game: Listed) -> str:
    if game.sides:
        return sides_in_words(game.sides, game.side_count, game.draw, game.score, game.name_of)
    entries = []
    for finish in game.order:
        if finish.seat in game.unfinished:
            entries.append(f"{finish.player} (DNF)")
        else:
            entries.append(f"{finish.place}. {finish.player}" if finish.place else finish.player)
    if game.seats > len(entries):
        entries.append(f"{game.seats - len(entries)} more")
    return in_words(entries)


def _text(words: str) -> str:
    """Anyone's words, as text that is safe in XML."""
    return escape(_NOT_XML.sub("\ufffd", words))
