"""Every file of a site, one at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from posixpath import normpath
from typing import Any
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
from placings.site.pages.games import game_lists, game_pages
from placings.site.pages.leaderboard import leaderboard_pages
from placings.site.pages.method import method_pages
from placings.site.pages.players import player_files, preview_files
from placings.site.pictures.drawings import Drawings
from placings.site.theme import Theme
from placings.support.parallel import cores
from placings.support.processes import merged
from placings.support.report import Report
from placings.support.wording import counted, in_words, quoted

_PAGES_A_PROCESS = 250  # fewer would not pay for compiling the templates again

# What a part of the work gives: files, figures for the board, and what it has to report.
Output = File | dict[str, Any] | Report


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
        if path not in paths:  # each part gives the assets that it used
            paths.add(path)
            yield path, content
    theme.links.report_broken(paths)
    _warn_of_broken_tabs(arena, paths, report)


def page_files(pages: Pages) -> Iterator[File]:
    """One board's pages, the JSON that goes with each, its feed and its pictures, for `verify`."""
    for files in (leaderboard_pages, method_pages, analysis_pages, game_lists, _feed_and_pictures):
        yield from files(pages)
    yield from player_files(pages, slice(None))
    yield from game_pages(pages, slice(None))


def _files(arena: Arena, boards: Sequence[Board], theme: Theme, report: Report) -> Iterator[File]:
    replays = ArenaReplays(arena, boards[0].entries, report)
    people = read_people(arena, boards[0], theme.publish, report)
    yield from list(theme.assets.items())
    theme.set_aside += [problem.line for problem in report.set_aside]
    board_names = [board.name for board in boards]
    addresses, replayed_ids = [], set[str]()
    for board in boards:
        pages = Pages(board, board_names, theme, people, replays)
        for path, content in _board_files(pages):
            if path.endswith(".html"):
                addresses.append(path.removesuffix("index.html"))
            yield path, content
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


def _board_files(pages: Pages) -> Iterator[File]:
    """The board's files, from parts that run at the same time, in two rounds.

    The second round needs the figures of the first. The games come before any other file, so that a
    build which has lost some stops early. The method pages are drawn in this process, which checks
    their links.
    """
    board = pages.board
    first_round = [
        _part(pages, leaderboard_pages(pages), "history"),
        _part(pages, (), "movements", "seat_chances"),
        _part(pages, game_lists(pages)),
        _part(pages, chain(_feed_and_pictures(pages), preview_files(pages))),
    ]
    second_round = [
        _part(pages, analysis_pages(pages)),
        *(_part(pages, player_files(pages, share)) for share in _shares(len(pages.cards))),
        *(_part(pages, game_pages(pages, share)) for share in _shares(len(pages.paged.slugs))),
    ]
    for here, forked in ((figure_files(board), first_round), (method_pages(pages), second_round)):
        for output in merged(_part(pages, here), forked):
            if isinstance(output, Report):
                pages.theme.report.include(output)
            elif isinstance(output, dict):
                board.adopt(output)
            else:
                yield output


def _part(pages: Pages, files: Iterable[File], *figures: str) -> Iterator[Output]:
    """The files and those figures of the board, and all else that a fork must hand back."""
    known_assets = set(pages.theme.assets)
    for path, content in files:
        yield pages.path + path, content
    yield from [asset for asset in pages.theme.assets.items() if asset[0] not in known_assets]
    yield {name: getattr(pages.board, name) for name in figures}
    yield pages.theme.report


def _shares(page_count: int) -> list[slice]:
    processes = max(1, min(cores(), page_count // _PAGES_A_PROCESS))
    return [slice(first, None, processes) for first in range(processes)]


def _feed_and_pictures(pages: Pages) -> Iterator[File]:
    yield "feed.xml", feed(pages)
    yield from Drawings(pages.board, pages.title, pages.name_of).board_files()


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
