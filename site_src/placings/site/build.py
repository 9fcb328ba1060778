"""Every file of a site, one at a time."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from posixpath import normpath
from urllib.parse import urlsplit

import msgspec

from placings.arena import SETTINGS_FILE, Arena
from placings.board.board import Board
from placings.games.names import alias_targets, name_key
from placings.games.transcripts import STORED_FILES
from placings.replays.in_arena import ArenaReplays
from placings.settings.types import TAB_NAMES
from placings.site.api import File, SiteDocument, board_entry, figure_files, schema_files
from placings.site.avatars import read_people
from placings.site.feeds import feed, sitemap
from placings.site.navigation import listed_tabs
from placings.site.pages.analysis import analysis_pages
from placings.site.pages.context import Pages
from placings.site.pages.games import game_files
from placings.site.pages.leaderboard import leaderboard_pages
from placings.site.pages.method import method_pages
from placings.site.pages.players import player_files, preview_files
from placings.site.pictures.drawings import Drawings
from placings.site.theme import Theme
from placings.support.report import Report
from placings.support.wording import counted, in_words, quoted


def site_files(arena: Arena, boards: Sequence[Board], report: Report) -> Iterator[File]:
    """Each file's path from the site's root, and its content. The main board comes first."""
    _note_unused_folders(arena, report)
    if _some_lack_a_card(boards[0]):
        report.note(
            f"Cards stop at {counted(arena.settings.cards, 'player')} of "
            f"{len(boards[0].players):,}. To give more a card, raise `cards`."
        )
    theme, paths = Theme(arena.settings, report, arena), set[str]()
    for path, content in _files(arena, boards, theme, report):
        paths.add(path)
        yield path, content
    theme.links.report_broken(paths)
    _warn_of_broken_tabs(arena, paths, report)


def page_files(pages: Pages) -> Iterator[File]:
    """One board's pages, the JSON that goes with each, its feed and its pictures."""
    yield from leaderboard_pages(pages)
    yield from method_pages(pages)
    yield from analysis_pages(pages)
    yield from player_files(pages)
    yield from game_files(pages)
    yield "feed.xml", feed(pages)
    yield from Drawings(pages.board, pages.title, pages.name_of).board_files()


def _files(arena: Arena, boards: Sequence[Board], theme: Theme, report: Report) -> Iterator[File]:
    replays = ArenaReplays(arena, boards[0].entries, report)
    people = read_people(arena, boards[0], theme.publish, report)
    theme.set_aside += [problem.line for problem in report.set_aside]
    board_names = [board.name for board in boards]
    addresses, replayed_ids = [], set[str]()
    for board in boards:
        pages = Pages(board, board_names, theme, people, replays)
        # The games first, so that a build which has lost some stops before any page is drawn.
        for path, content in chain(figure_files(board), page_files(pages), preview_files(pages)):
            yield pages.path + path, content
        addresses += pages.addresses
        replayed_ids.update(board.games.column("id")[pages.paged.replayed])
        if board is boards[0]:
            yield "404.html", _not_found_page(pages)
    replays.report_faults()
    document = _site_document(arena, boards[0], theme, sorted(replayed_ids))
    yield "api/site.json", msgspec.json.encode(document, enc_hook=str)
    yield "api/boards.json", msgspec.json.encode(list(map(board_entry, arena.settings.boards)))
    yield from schema_files()
    yield "favicon.svg", theme.render("favicon.svg", {})
    if pages.url:
        yield "sitemap.xml", sitemap(pages.url, addresses)
    yield from theme.files()


def _site_document(arena: Arena, main: Board, theme: Theme, replays: list[str]) -> SiteDocument:
    settings = arena.settings
    shown = {key: getattr(settings, key) for key in SiteDocument.SETTINGS}
    if settings.anchor:  # it may be given by an alias, which must not be published
        targets = alias_targets(settings.aliases)
        shown["anchor"] = targets.get(name_key(settings.anchor), settings.anchor)
    return SiteDocument(
        settings=shown,
        templates=theme.digest("templates"),
        content=theme.digest("content"),
        replays=replays,
        navigation=theme.navigation,
        set_aside=theme.set_aside,
        most_cards=settings.cards if _some_lack_a_card(main) else None,
    )


def _warn_of_broken_tabs(arena: Arena, paths: set[str], report: Report) -> None:
    for tab in listed_tabs(arena.settings, {}):
        path = normpath(re.split("[?#]", tab.address)[0])
        is_elsewhere = tab.leaves_site or path.startswith("..")
        is_built_in = path in (".", *TAB_NAMES)  # it is hidden where a board lacks the page
        if not (is_elsewhere or is_built_in or paths & {path, f"{path}/index.html"}):
            report.warn(
                f"nav: {quoted(tab.address)} is not in the site. A page from content/rules.md "
                "is at method/rules/, and an outside address starts with https://."
            )


def _some_lack_a_card(board: Board) -> bool:
    return len(board.with_card) < len(board.players)


def _note_unused_folders(arena: Arena, report: Report) -> None:
    found = [f"{folder.name}/" for folder in arena.input_folders if _has_own_inputs(folder)]
    if found and not arena.owns_folder:
        report.note(
            f"Passed over {in_words(found)}, because this folder is not an arena. "
            f"To publish from it, add a {SETTINGS_FILE}, even an empty one."
        )


def _has_own_inputs(folder: Path) -> bool:
    """A stored transcript is none: it is read wherever a game names it."""
    paths = folder.iterdir() if folder.is_dir() else ()
    return not all(path.match(STORED_FILES) for path in paths)


def _not_found_page(pages: Pages) -> bytes:
    """Draw the 404 page. It is served at any depth, so its links start from the host's root."""
    root = urlsplit(pages.url or "/").path
    return pages.theme.render("404.html", {**pages.context(0), "root": root, "base": root})
