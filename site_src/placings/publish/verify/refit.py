"""Refit a published site from its own games, and compare every figure that it shows."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import floor, log10
from typing import Any

import msgspec

from placings.board.board import Board
from placings.board.build import make_board
from placings.board.covariates import STATS
from placings.board.schema import METHOD, SCHEMA, DriftReason, RatingsDocument
from placings.errors import PlacingsError, Problem
from placings.games.selection import select
from placings.games.table import Games
from placings.publish.built_site import GAMES, RATINGS, BuiltSite, Method
from placings.publish.verify.differences import (
    POINTS,
    SHARES,
    Difference,
    Mismatch,
    differences,
    first_faulty_game,
)
from placings.publish.verify.files import FileCheck, PublishedReplays
from placings.readers import games_from_bytes
from placings.settings import Settings, with_overrides
from placings.site.api import BoardEntry, SiteDocument, board_path
from placings.support.report import Report
from placings.support.version import __version__
from placings.support.wording import counted, listed, quoted

_BOARDS, _SITE = "api/boards.json", "api/site.json"


class _Version(msgspec.Struct):
    schema: int
    run: Method


@dataclass(frozen=True)
class Verified:
    """One board that has passed."""

    name: str | None  # None for the main board
    files: FileCheck
    rounded: int  # how many figures were off by no more than rounding

    def __str__(self) -> str:
        board, files = self.files.board, self.files
        run, players = board.document.run, counted(len(board.players), "player")
        what = "the board" if self.name is None else quoted(self.name)
        pages = f"{counted(files.pages, 'page')} and " if files.pages else ""
        text = (
            f"Verified {what}: {counted(run.games, 'rated game')} (hash {run.input_hash}) and "
            f"{players} give the figures in {pages}{counted(2 + files.api_files, 'API file')}."
        )
        if self.rounded:
            text += f" Off by rounding alone: {counted(self.rounded, 'figure')}."
        return text


def verify(address: str, report: Report) -> list[Verified]:
    """Check each board of the site at `address`. Raises an error that lists what differs."""
    site = _whole_site(BuiltSite.at(address))
    verified, absent = [_verify_board(site, None)], []
    version = verified[0].files.board.document.run.version
    same_version = version == __version__
    if not same_version:
        built_by = f"placings {version} built the site, and this is {__version__}"
        report.warn(f"{built_by}, so only ratings.json and games.jsonl were compared.")
    data = site.find(_SITE) if same_version else None
    layout = site.decode(data, _SITE, SiteDocument) if data else None
    game_pages = _page_settings(Settings(), layout).game_pages if layout else None
    replays = set(layout.replays if layout else ())
    card_limit = (_page_settings(Settings(), layout) if layout else Settings()).cards
    if same_version:
        verified[0].files.compare_api(game_pages, card_limit, replays)
    entries = site.decode(site.find(_BOARDS) or b"[]", _BOARDS, list[BoardEntry])
    for entry in entries:
        # The path comes from the name, so that a site cannot send us elsewhere.
        folder = board_path(entry.name)
        inner = site.inside(folder)
        if inner.find(RATINGS) is None:
            absent.append(folder)
            continue
        verified.append(_verify_board(inner, entry.name))
        if same_version:
            verified[-1].files.compare_api(game_pages, card_limit, replays)
        _check_selection(inner, entry, verified[0].files.board, verified[-1].files.board)

    if same_version and site.find("index.html") is None:
        absent.append("the pages")
    elif layout:
        _compare_pages(verified, [None, *(entry.name for entry in entries)], layout, report)
    elif same_version:
        fix = "Give the address of the whole site, or a folder with just its `api` files."
        message = f"has pages, which cannot be checked without the site's {_SITE}"
        raise PlacingsError(Problem(message, site.name(), fix=fix))
    absent_files = [path for one in verified for path in one.files.absent]
    if absent := [*_by_folder(absent_files), *absent]:
        report.warn(f"Not there to check: {', '.join(absent)}.")
    return verified


def _whole_site(site: BuiltSite) -> BuiltSite:
    """A season's pages and games follow from the site around it, so that is what is checked."""
    around, folder = site.outside(levels=2)
    if not folder.startswith("boards/") or (data := around.find(_BOARDS)) is None:
        return site
    entries = around.decode(data, _BOARDS, list[BoardEntry])
    return around if folder in (board_path(entry.name) for entry in entries) else site


def _verify_board(site: BuiltSite, name: str | None) -> Verified:
    """Refit one board, and compare its `ratings.json` and `games.jsonl`."""
    data = site.read(RATINGS)
    version = site.decode(data, RATINGS, _Version)
    if (version.schema, version.run.method) != (SCHEMA, METHOD):
        raise _other_method(site, version)
    document, lines = site.decode(data, RATINGS, RatingsDocument), site.read(GAMES)
    settings = with_overrides(Settings(), msgspec.to_builtins(document.run.settings))
    board = _refit(site, lines, settings)
    refit = board.to_dict()
    refit["run"] |= {
        "refit_at": msgspec.to_builtins(document.run.refit_at),
        "version": document.run.version,
        "drift_reason": _drift_reason(document, board),
    }
    found = list(differences(site.decode(data, RATINGS, dict), refit))
    problems = first_faulty_game(site, lines, board.download)
    for difference in found:
        if not difference.within(_tolerances(difference, board.document)):
            problems.append(difference.in_file(site.name(RATINGS)))
    if problems:
        raise Mismatch(site, problems)
    # The other files repeat the published figures, and must do so exactly.
    board = replace(board, name=name, document=document, previous=site.previous())
    return Verified(name, FileCheck(site, board), len(found))


def _other_method(site: BuiltSite, version: _Version) -> PlacingsError:
    message = (
        f"has a different method version, {quoted(version.run.method)} with schema "
        f"{version.schema}; placings {__version__} has {METHOD!r} with schema {SCHEMA}. "
        "Nothing was compared."
    )
    fix = f"Verify it with the version of placings that built it, {quoted(version.run.version)}."
    return PlacingsError(Problem(message, site.name(RATINGS), fix=fix))


def _drift_reason(document: RatingsDocument, refit: Board) -> DriftReason:
    """The refit is given the drift, so it shows only whether `auto` could have had that reason."""
    reason = refit.document.run.drift_reason
    is_estimated = document.run.drift_reason == "evidence" and document.run.settings.drift > 0
    return "evidence" if reason == "set" and is_estimated else reason


def _tolerances(difference: Difference, refit: RatingsDocument) -> Mapping[str, float]:
    match difference.path:
        case ("calibration", *_):
            return SHARES
        case ("effects", str(name), str(value), _) if name.startswith(STATS):
            # A number's unit may be of any size, so the figures are held to the same digits of
            # their range's width as those of a range that is tens of points wide.
            effect = refit.effects[name][value]
            scale = 10.0 ** (floor(log10(effect.high - effect.low)) - 1)
            return {field: points * scale for field, points in POINTS.items()}
    return POINTS


def _refit(site: BuiltSite, lines: bytes, settings: Settings) -> Board:
    try:
        games = games_from_bytes(lines, site.name(GAMES), Settings(), Report())
        return make_board(games, settings, Report())
    except PlacingsError as error:
        # The fixes are for an arena's operator, not for its reader.
        problems = [problem._replace(fix=None) for problem in error.problems]
        reason = Problem("cannot be refit with the published settings", site.name(GAMES))
        raise Mismatch(site, [reason, *problems]) from None


def _compare_pages(
    verified: list[Verified], names: list[str | None], layout: SiteDocument, report: Report
) -> None:
    """Draw the pages again with the built-in templates. A site's own are never run here."""
    from placings.site.avatars import People
    from placings.site.build import page_files
    from placings.site.pages.context import Pages
    from placings.site.theme import Theme

    theme = Theme(_page_settings(Settings(), layout), report)
    theme.navigation.update(layout.navigation)
    theme.set_aside += layout.set_aside
    if theme.digest("templates") != layout.templates:
        report.warn("The site has templates of its own, so its pages were not compared.")
        return
    with_method = theme.digest("content") == layout.content
    if not with_method:
        report.warn("The site has method pages of its own, so those were not compared.")
    for files in (one.files for one in verified):
        cards = files.player_documents
        board = files.board.as_published(_page_settings(files.board.settings, layout), cards)
        people = People({name: card.profile for name, card in cards.items() if card.profile})
        pages = Pages(board, names, theme, people, PublishedReplays(files, set(layout.replays)))
        drawn = page_files(pages)
        files.compare_pages(f for f in drawn if with_method or not f[0].startswith("method/"))


def _page_settings(settings: Settings, layout: SiteDocument) -> Settings:
    """The settings of the fit are those of `ratings.json`, whatever `site.json` says."""
    shown = {key: layout.settings.get(key) for key in SiteDocument.SETTINGS}
    return with_overrides(settings, shown)


def _by_folder(paths: list[str]) -> Iterator[str]:
    """The paths in a few words, as in `feed.xml` and `5 files in api/players/`."""
    kinds: Counter[str] = Counter()
    for path in paths:
        depth = 2 if path.startswith("api/") else 1
        kinds["/".join(path.split("/")[:depth])] += 1
    for kind, count in kinds.items():
        yield kind if kind in paths else f"{counted(count, 'file')} in {kind}/"


def _check_selection(site: BuiltSite, entry: BoardEntry, main: Board, board: Board) -> None:
    """A season or category must hold just those games of the main board that its rule picks."""
    rule = {"name": entry.name, "since": entry.since, "until": entry.until, "where": entry.where}
    selection = with_overrides(Settings(), {"boards": [rule]}).boards[0]
    picked = select(main.entries, selection, main.settings)
    if odd := sorted({game_id for game_id, _ in _results(picked) ^ _results(board.entries)}):
        message = f"differs from the main board's games in {listed(odd)}"
        raise Mismatch(site, [Problem(message, site.name(GAMES))])


def _results(games: Games) -> set[tuple[Any, bytes]]:
    """Each game's id and JSON, without the fields that each board sets for itself."""
    per_board = ("excluded", "elo_before", "elo_after")
    shared = replace(games, columns={k: v for k, v in games.columns.items() if k not in per_board})
    return {(game.id, msgspec.json.encode(game)) for game in shared}
