"""Comparing the rest of a site, its API files and its pages, with what its board gives."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from html import unescape
from itertools import chain, islice, zip_longest
from math import isclose
from typing import Any

import msgspec
import numpy as np

from placings.board.board import Board
from placings.board.cards import Cards
from placings.board.games import game_views
from placings.errors import Problem
from placings.games.names import slug
from placings.games.transcripts import Step
from placings.games.types import Game
from placings.publish.built_site import GAMES, RATINGS, BuiltSite
from placings.publish.output import as_bytes
from placings.publish.verify.differences import DETAILS, Difference, Mismatch, differences
from placings.replays.stored import is_consistent
from placings.replays.types import Replay
from placings.site.api import STEPS_SUFFIX, File, PlayerDocument, badge, figure_files
from placings.site.archive import Archive, paged_games
from placings.support.files import unpacked
from placings.support.progress import track

_FILES_AT_ONCE = 64
_SCRIPT_STYLE_OR_COMMENT = re.compile(
    r"<(script|style)\b.*?</\1\s*>|<!--.*?-->", re.DOTALL | re.IGNORECASE
)
_TAG = re.compile(r'<meta [^<>]*?content="([^"]*)"[^<>]*>|<[^<>]*>')


@dataclass
class FileCheck:
    """Compares one board's files, and counts them. A file that is absent is only listed."""

    site: BuiltSite
    board: Board
    api_files: int = 0
    pages: int = 0
    absent: list[str] = field(default_factory=list)
    # By player: the published files that proved right, from which the pages are drawn again.
    player_documents: dict[str, PlayerDocument] = field(default_factory=dict)

    def compare_api(self, game_pages: int | None, card_limit: int, replays: set[str]) -> None:
        """Raise if an API file differs from what the board gives.

        `game_pages` and `card_limit` are the site's `game_pages` and `cards` settings, and
        `replays` has the ids of the games with a replay. If `game_pages` is not known, games are
        compared, newest first, until one has no file.
        """
        settings = msgspec.structs.replace(self.board.settings, cards=card_limit)
        self.board = board = replace(self.board, settings=settings)
        problems = []
        games_with_pages = len(board.games) if game_pages is None else game_pages
        paged = paged_games(board, games_with_pages, replays.__contains__)
        archive = () if game_pages is None else Archive(board, paged).files()
        games = (
            (f"api/games/{game.slug}.json", msgspec.json.encode(game))
            for game in game_views(board, np.array(list(paged.slugs), np.int64))
        )
        others = chain(_api_files(board), archive)
        for files, open_ended in ((others, False), (games, game_pages is None)):
            for path, data, expected in self._fetch_published(files, open_ended):
                found = self._api_differences(path, data, expected)
                if path.startswith("api/players/") and not found:
                    document = self.site.decode(data, path, PlayerDocument)
                    self.player_documents[document.standing.player] = document
                problems += [difference.in_file(self.site.name(path)) for difference in found]
                self.api_files += 1
        if problems:
            raise Mismatch(self.site, problems)

    def compare_pages(self, pages: Iterable[File]) -> None:
        """Raise if a page's text differs. Only text: a host may add scripts, and an arena CSS."""
        problems = []
        drawn = ((p, page) for p, page in pages if p.endswith((".html", ".xml", ".svg")))
        for path, data, expected in self._fetch_published(drawn):
            if self._lacks_source(path):
                continue
            if not path.endswith(".svg"):
                self.pages += 1
            if data != expected:
                changes = _changes(_words(data), _words(expected))
                problems += [Problem(text, self.site.name(path)) for text in changes]
        if problems:
            raise Mismatch(self.site, problems)

    def _lacks_source(self, page: str) -> bool:
        """Whether the API file is absent from which this page takes its profile or replay."""
        folder, _, name = page.removesuffix("/index.html").partition("/")
        source = {"players": "players", "games": "replays"}.get(folder)
        return f"api/{source}/{name}.json" in self.absent

    def _fetch_published(
        self, files: Iterable[File], open_ended: bool = False
    ) -> Iterator[tuple[str, bytes, bytes]]:
        """Fetch each of `files` from the site. Yields its path, published and expected content.

        A file that the site lacks is added to `absent`, or ends the list if `open_ended`.
        """
        files = iter(track(files, "Comparing files"))
        with ThreadPoolExecutor(8) as pool:
            while batch := dict(islice(files, _FILES_AT_ONCE)):
                found = (pool.map if self.site.is_remote else map)(self.site.find, batch)
                for (path, expected), data in zip(batch.items(), found, strict=True):
                    if data is not None:
                        yield path, data, as_bytes(expected)
                    elif open_ended:
                        return
                    else:
                        self.absent.append(path)

    def _api_differences(self, path: str, data: bytes, expected: bytes) -> list[Difference]:
        if data == expected:
            return []
        if path.endswith(".csv"):
            sides = (side.decode(errors="replace").splitlines() for side in (data, expected))
            rows = enumerate(zip_longest(*sides), 1)
            return [Difference(("line", n), a, b) for n, (a, b) in rows if a != b]
        published, recomputed = self.site.decode(data, path, dict), msgspec.json.decode(expected)
        # Profiles, and a badge's label and colour, do not come from the games.
        comparable = {key: published[key] for key in recomputed if key in published}
        found = differences(comparable, recomputed)
        return [d for d in found if not self._is_rounding(d, recomputed)]

    def _is_rounding(self, difference: Difference, file: dict[str, Any]) -> bool:
        part, name = difference.path[0], difference.path[-1]
        if (part, name) == ("movement", "game"):
            # Rounding may reorder games that moved a rating about equally.
            swings = file["movement"]["lifted"] + file["movement"]["lowered"]
            return difference.published in (swing["game"] for swing in swings)
        if difference.path[:2] == ("comparisons", "games_needed") and isinstance(name, int):
            return _is_about_as_many(difference, file["comparisons"]["p"][name : name + 1])
        exact = part in ("standing", "record", "calibration", "players")
        return not exact and difference.within(DETAILS)


@dataclass
class PublishedReplays:
    """The replays of a site, as its pages need them."""

    check: FileCheck
    ids: set[str]

    def has(self, game_id: str) -> bool:
        return game_id in self.ids

    def find(self, game: Game) -> Replay | None:
        if game.id is None or game.id not in self.ids:
            return None
        site, path = self.check.site, f"api/replays/{slug(game.id)}.json"
        steps_path = path.removesuffix(".json") + STEPS_SUFFIX
        data, steps = site.find(path), site.find(steps_path)
        if data is None or steps is None:
            self.check.absent.append(path)
            return None
        replay = site.decode(data, path, Replay)
        replay.steps = site.decode(unpacked(steps, site.name(steps_path)), steps_path, list[Step])
        if not is_consistent(replay):
            problem = Problem("its seats, objectives and series do not agree", site.name(path))
            raise Mismatch(site, [problem])
        return replay


def _is_about_as_many(games_needed: Difference, p_values: list[float | None]) -> bool:
    """It has two digits. It leaps to 0 as p passes 0.05, and has no bound as the gap nears zero."""
    if any(p is not None and (p > 0.9 or abs(p - 0.05) < DETAILS["p"]) for p in p_values):
        return True
    counts = games_needed.published, games_needed.refit
    return all(type(count) is int for count in counts) and isclose(*counts, rel_tol=0.1, abs_tol=1)


def _api_files(board: Board) -> Iterator[File]:
    """The API files that a board gives, less the two that the refit has already compared."""
    for path, content in figure_files(board):
        if path not in (RATINGS, GAMES):
            yield path, content
    for card in Cards(board):
        slug, message = card.standing.slug, badge(board, card.standing, "", "").message
        yield f"api/players/{slug}.json", msgspec.json.encode(card)
        yield f"api/badges/{slug}.json", msgspec.json.encode({"message": message})


def _words(page: bytes) -> list[str]:
    """The words that a reader of the page sees, and those of its `meta` tags."""
    markup = _SCRIPT_STYLE_OR_COMMENT.sub("", page.decode(errors="replace"))
    return unescape(_TAG.sub(lambda tag: f" {tag[1] or ''} ", markup)).split()


def _changes(published: list[str], expected: list[str]) -> Iterator[str]:
    """Describe the first few changes between two lists of words. All could take minutes."""
    if published == expected:
        return
    first = next(index for index, (a, b) in enumerate(zip_longest(published, expected)) if a != b)
    start = max(0, first - 4)
    published, expected = published[start : start + 300], expected[start : start + 300]
    opcodes = SequenceMatcher(None, published, expected).get_opcodes()
    edits = [edit for edit in opcodes if edit[0] != "equal"]
    for _, published_start, published_end, expected_start, expected_end in edits[:3]:
        before = " ".join(published[:published_start][-4:])
        said = " ".join(published[published_start:published_end])
        meant = " ".join(expected[expected_start:expected_end])
        yield f"after {before!r}, {Difference((), said, meant)}"
