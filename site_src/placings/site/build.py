"""Every file of a site, one at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from urllib.parse import urlsplit

import msgspec

from placings.arena import SETTINGS_FILE, Arena
from placings.board.board import Board
from placings.games.names import alias_targets, name_key
from placings.site.api import File, SiteDocument, board_entry, figure_files, schema_files
from placings.site.avatars import People, read_people
from placings.site.card_budget import most_cards
from placings.site.feeds import feed, sitemap
from placings.site.pages.analysis import analysis_pages
from placings.site.pages.context import Pages
from placings.site.pages.games import game_files
from placings.site.pages.leaderboard import leaderboard_pages
from placings.site.pages.method import method_pages
from placings.site.pages.players import player_files, preview_files
from placings.site.pages.replay import StoredReplays
from placings.site.pictures.drawings import Drawings
from placings.site.safe_markdown import dropped_links, web_link
from placings.site.theme import Theme
from placings.support.report import Report
from placings.support.wording import in_words, listed, quoted


def site_files(
    arena: Arena, boards: Sequence[Board], report: Report, cards: int | None
) -> Iterator[File]:
    """Each file's path from the site's root, and its content. The main board comes first."""
    _note_unused_folders(arena, report)
    theme, paths = Theme(arena.settings, report, arena), set[str]()
    for path, content in _files(arena, boards, cards, theme, report):
        paths.add(path)
        yield path, content
    theme.links.report_broken(paths)
    if cards:  # last, since a site that overflows is drawn again with another number
        report.note(f"Only the first {cards:,} players have a card, to keep the site within 1 GB.")


def cards_that_fit(arena: Arena, boards: Sequence[Board], overflowed: bool = False) -> int | None:
    return most_cards(boards, arena.data / "replays" if arena.owns_folder else None, overflowed)


def _files(
    arena: Arena, boards: Sequence[Board], cards: int | None, theme: Theme, report: Report
) -> Iterator[File]:
    settings, replays = arena.settings, StoredReplays(arena, report)
    if cards:
        boards = [replace(board, most_cards=cards) for board in boards]
    people = read_people(arena, boards[0], theme.publish, report)
    _note_dropped_links(people, report)
    addresses, replayed = [], set[str]()
    for board in boards:
        pages = Pages(board, [other.name for other in boards], theme, people, replays)
        # The games first, so that a build which has lost some stops before any page is drawn.
        for path, content in chain(figure_files(board), page_files(pages), preview_files(pages)):
            yield pages.path + path, content
        addresses += pages.addresses
        replayed.update(filter(replays.has, pages.with_page))
        if board is boards[0]:
            yield "404.html", _not_found(pages)
    shown = {key: getattr(settings, key) for key in SiteDocument.SETTINGS}
    if settings.anchor:  # by its public name
        targets = alias_targets(settings.aliases)
        shown["anchor"] = targets.get(name_key(settings.anchor), settings.anchor)
    layout = SiteDocument(
        shown,
        theme.digest("templates"),
        theme.digest("content"),
        sorted(replayed),
        theme.navigation,
        cards,
    )
    yield "api/site.json", msgspec.json.encode(layout, enc_hook=str)
    yield "api/boards.json", msgspec.json.encode(list(map(board_entry, settings.boards)))
    yield from schema_files()
    yield "favicon.svg", theme.render("favicon.svg", {})
    if pages.url:
        yield "sitemap.xml", sitemap(pages.url, addresses)
    yield from theme.files()


def _note_unused_folders(arena: Arena, report: Report) -> None:
    found = [f"{folder.name}/" for folder in arena.input_folders if folder.is_dir()]
    if found and not arena.owns_folder:
        report.note(
            f"Passed over {in_words(found)}, because this folder is not an arena. "
            f"To publish from it, add a {SETTINGS_FILE}, even an empty one."
        )


def _note_dropped_links(people: People, report: Report) -> None:
    """Notes, since an entrant's profile must not stop a strict build."""
    for name, profile in people.profiles.items():
        links, pictures = dropped_links(profile.about or "")
        if profile.link and not web_link(profile.link):
            links.insert(0, profile.link)
        where = f"from the profile of {quoted(name)}"
        if links:
            report.note(f"Left out {listed(links)} {where}: start a link with https://.")
        if pictures:
            report.note(f"Left out {listed(pictures)} {where}: its only picture is its `avatar`.")


def page_files(pages: Pages) -> Iterator[File]:
    """A board's pages, with the JSON that goes with each, and its own pictures."""
    yield from leaderboard_pages(pages)
    yield from method_pages(pages)
    yield from analysis_pages(pages)
    yield from player_files(pages)
    yield from game_files(pages)
    yield "feed.xml", feed(pages)
    yield from Drawings(pages.board, pages.title, pages.people.names(pages.board)).board_files()


def _not_found(pages: Pages) -> bytes:
    """It is served at any depth, so its links alone start from the host's root."""
    root = urlsplit(pages.url or "/").path
    return pages.theme.render("404.html", {**pages.context(0), "root": root, "base": root})
