"""The whole build: pull the games, refit, render and write."""

import os
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from placings.arena import PRICING_FILE, Arena
from placings.board.board import Board
from placings.errors import PlacingsError, Problem
from placings.publish.atomic_swap import read_manifest
from placings.publish.built_site import GAMES, RATINGS, BuiltSite, Outline
from placings.publish.lost_games import refuse_lost_games
from placings.publish.output import Files, claim
from placings.publish.previous import with_previous
from placings.publish.published_reading import agreeing_reading
from placings.publish.scaffold.install_source import public_source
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
    out: Path
    boards: list[Board]  # the main board first
    previous: Outline | None  # the board that this one replaces, if it is known


@dataclass
class _LastBuild:
    site: BuiltSite
    outline: Outline
    games: bytes  # let go once it is compared: it can be hundreds of megabytes


def build_arena(
    arena: Arena,
    out: Path | None,
    report: Report,
    *,
    strict: bool = False,
    allow_shrink: bool = False,
    previous: str | None = None,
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
        last = _previous_site(arena, out, previous, allow_shrink, report) if previous else None
        may_be_another = bool(not previous and manifest and manifest.source != source)
        last = last or (
            _last_build(BuiltSite(str(out)), allow_shrink, report) if manifest else None
        )
        boards = arena.boards(games, report)
        if last:
            boards = with_previous(boards, last.site, last.games)
        files: Files = site_files(arena, boards, report)
        if last and not allow_shrink:
            files = _without_losses(files, last, arena, may_be_another, report)
        write(_without_warnings(files, report) if strict else files, source)
    return Built(out, boards, last.outline if last else None)


def input_paths(arena: Arena) -> list[Path]:
    """The files and folders that a build reads, or would read if they were there."""
    settings = arena.settings
    return [
        arena.settings_path,
        arena.data / PRICING_FILE,
        *(
            arena.folder / name
            for name in (settings.logo, settings.logo_dark, settings.css)
            if name
        ),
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


def _previous_site(
    arena: Arena, out: Path, address: str, optional: bool, report: Report
) -> _LastBuild | None:
    """A missing site is a first deploy if it is this build's own address, and else a mistake."""
    site = BuiltSite.at(address)
    if last := _last_build(site, optional, report):
        return last
    if site.is_remote:
        is_own = site.name().lower() == BuiltSite.at(arena.settings.url or "").name().lower()
    else:
        folder = Path(site.root)
        is_own = folder.resolve() == out.resolve() or (
            folder.is_dir() and not any(folder.iterdir())
        )
    if not (is_own or optional):
        fix = "Check --previous. For a first deploy, give the same address to --url."
        raise PlacingsError(Problem("there is no site here to compare with", site.name(), fix=fix))
    report.note(f"There is no site at {site.name()} yet to compare the games with.")
    return None


def _last_build(site: BuiltSite, optional: bool, report: Report) -> _LastBuild | None:
    """None if there is no site. Any other failure must not pass for a first deploy."""
    try:
        if (data := site.find(RATINGS)) is None:
            return None
        outline = site.decode(data, RATINGS, Outline)
        return _LastBuild(
            site, outline, (site.find(GAMES) or b"") if optional else site.read(GAMES)
        )
    except PlacingsError as error:
        message = f"the previous site cannot be checked for lost games: {error.problems[0].message}"
        problem = error.problems[0]._replace(message=message, fix=None)
        if not optional:
            fix = "Try again. A private site needs a login, so skip this check: --allow-shrink."
            raise PlacingsError(problem._replace(fix=fix)) from None
        report.note(str(problem))
        return None


def _without_losses(
    files: Files, last: _LastBuild, arena: Arena, may_be_another: bool, report: Report
) -> Files:
    for path, content in files:
        if path == GAMES:
            content = content if isinstance(content, bytes) else b"".join(content)
            try:
                refuse_lost_games(
                    last.site, last.games, content, arena.settings.aliases, may_be_another
                )
            except PlacingsError:
                if report.is_guessed and (mapping := agreeing_reading(arena, last.games, [])):
                    raise _read_differently(last, mapping) from None
                raise
            last.games = b""
        yield path, content


def _read_differently(last: _LastBuild, mapping: dict[str, Any]) -> PlacingsError:
    message = (
        "New rows have changed how the games are guessed to be read, so those of"
        f" {last.site.name()} would now be read differently. None is missing."
    )
    fix = "Run `placings check --write`, or add the earlier reading to the settings yourself:"
    fix += "".join(f"\n    {key}: {as_yaml(value)}" for key, value in mapping.items())
    return PlacingsError(Problem(message, fix=fix))


def _without_warnings(files: Files, report: Report) -> Files:
    """Rendering can warn too, so the last check comes just before the site is put in place."""
    _refuse_warnings(report)
    yield from files
    _refuse_warnings(report)


def _refuse_warnings(report: Report) -> None:
    """The warnings become the error, and so leave the report."""
    if warnings := report.warnings:
        report.warnings = []
        raise PlacingsError(f"--strict stops on {counted(len(warnings), 'warning')}:", *warnings)
