"""The whole build: pull the games, refit, render and write."""

import os
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from placings.arena import PRICING_FILE, Arena
from placings.board.board import Board
from placings.errors import PlacingsError, Problem
from placings.games.diff import Diff
from placings.publish.built_site import GAMES, BuiltSite, Outline
from placings.publish.install_source import public_source
from placings.publish.lost_games import refuse_lost_games
from placings.publish.output import Files, as_bytes, claim, read_manifest
from placings.publish.previous import (
    LastBuild,
    agreeing_reading,
    changes_since,
    read_last_build,
    read_named_build,
    with_previous,
)
from placings.readers import local_files
from placings.readers.sources import IN_MEMORY
from placings.site.build import site_files
from placings.support.files import is_inside, path_from
from placings.support.report import NOT_SAVED, Report
from placings.support.urls import is_url, shown
from placings.support.wording import as_yaml, counted

OUT = "_site"


@dataclass(frozen=True)
class Built:
    """What a build wrote, and where."""

    out: Path
    boards: list[Board]  # the main board first
    previous: Outline | None  # the board that this one replaces, if it is known
    changes: Diff | None = None  # to that board's games, if they were asked for


def build_arena(
    arena: Arena,
    out: Path | None,
    report: Report,
    *,
    strict: bool = False,
    allow_shrink: bool = False,
    previous: str | None = None,
    with_changes: bool = False,
) -> Built:
    """Write the arena's site to `out`, by default `_site` in its folder; or change nothing.

    It stops if games of the `previous` site, or else of the site in `out`, are lost.
    """
    out = out or arena.folder / OUT
    if arena.settings.install_from is None:
        arena = arena.with_settings(install_from=public_source())
    _refuse_input_folders(arena, out)
    source = _source_digest(arena)
    with claim(out, [arena.folder, arena.data, *input_paths(arena)]) as write:
        games = arena.read_games(report)
        if report.is_guessed and arena.in_memory is None:
            report.note(NOT_SAVED)
        manifest = read_manifest(out)
        last = None
        if previous:
            last = read_named_build(previous, arena.settings.url, out, allow_shrink, report)
        if manifest and not last:
            last = read_last_build(BuiltSite(str(out)), allow_shrink, report)
        # The folder's site came from other sources, so it may be another arena's.
        may_be_another = bool(not previous and manifest and manifest.source != source)
        boards = arena.boards(games, report)
        if last:
            boards = with_previous(boards, last)
        files: Files = site_files(arena, boards, report)
        if last and with_changes:
            files = _noting_changes(files, last, arena)
        if last and not allow_shrink:
            files = _without_losses(files, last, arena, may_be_another, report)
        write(_without_warnings(files, report) if strict else files, source)
    return Built(out, boards, last.outline if last else None, last.changes if last else None)


def input_paths(arena: Arena) -> list[Path]:
    """The files and folders that a build reads, or would read if they were there."""
    settings = arena.settings
    theme_files = settings.logo, settings.logo_dark, settings.css
    return [
        arena.settings_path,
        arena.data / PRICING_FILE,
        *(arena.folder / name for name in theme_files if name),
        *([Path(settings.read_with)] if settings.read_with else []),
        *local_files(settings.profiles, arena.folder),
        *arena.input_folders,
        *local_files(arena.source, arena.games_folder),
    ]


def _refuse_input_folders(arena: Arena, out: Path) -> None:
    for folder in arena.input_folders:
        if is_inside(out, folder):
            fix = f"Give the site a folder of its own, such as `-o {OUT}`."
            message = f"would be read as the arena's {folder.name}"
            raise PlacingsError(Problem(message, str(out), fix=fix))


def _source_digest(arena: Arena) -> str:
    """A hash of the games' sources that ignores the current folder and any token in a URL."""
    sources = [
        shown(source)
        if is_url(source)
        else str(path_from(arena.folder, arena.games_folder / source))
        for source in arena.sources
        if source != IN_MEMORY
    ]
    return sha256(os.fsencode("\n".join(sorted(sources)))).hexdigest()[:16]


def _noting_changes(files: Files, last: LastBuild, arena: Arena) -> Files:
    """Pass the files on, and tell `last` how the new games file differs from its own."""
    for path, content in files:
        if path == GAMES:
            content = as_bytes(content)
            with suppress(PlacingsError):  # the guard says so if the last games cannot be read
                last.changes = changes_since(last, content, arena.settings.aliases)
        yield path, content


def _without_losses(
    files: Files, last: LastBuild, arena: Arena, may_be_another: bool, report: Report
) -> Files:
    """Pass the files on, but raise at the new games file if it has lost any of the last build's."""
    for path, content in files:
        if path == GAMES:
            content = as_bytes(content)
            try:
                refuse_lost_games(
                    last.site, last.games, content, arena.settings.aliases, may_be_another
                )
            except PlacingsError:
                mapping = agreeing_reading(arena, last.games, []) if report.is_guessed else None
                if mapping:
                    raise _read_differently(last, mapping) from None
                raise
            last.games = b""
        yield path, content


def _read_differently(last: LastBuild, mapping: dict[str, Any]) -> PlacingsError:
    message = (
        "New rows have changed how the games are guessed to be read, so those of"
        f" {last.site.name()} would now be read differently. None is missing."
    )
    fix = "Run `placings check --write`, or add the earlier reading to the settings yourself:"
    fix += "".join(f"\n    {key}: {as_yaml(value)}" for key, value in mapping.items())
    return PlacingsError(Problem(message, fix=fix))


def _without_warnings(files: Files, report: Report) -> Files:
    """Pass the files on, but raise if there is a warning before them, or from drawing them."""
    _refuse_warnings(report)
    yield from files
    _refuse_warnings(report)


def _refuse_warnings(report: Report) -> None:
    """The warnings become the error, and so leave the report."""
    if warnings := report.warnings:
        report.warnings = []
        raise PlacingsError(f"--strict stops on {counted(len(warnings), 'warning')}:", *warnings)
