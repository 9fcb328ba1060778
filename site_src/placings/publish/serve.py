"""`serve`: watching an arena, and rebuilding its preview whenever an input changes."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import filterfalse
from os.path import isdir, realpath
from pathlib import Path
from threading import Thread
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from watchfiles import Change, watch

from placings.arena import Arena
from placings.board.board import Board
from placings.errors import PlacingsError, Problem
from placings.publish.build import input_paths
from placings.publish.preview_server import Drawing, Preview, PreviewServer
from placings.readers.paths import matches
from placings.site.build import site_files
from placings.support.report import Report
from placings.support.urls import is_url


class _Inputs(NamedTuple):
    """What a build reads, and the folders to watch for changes to it. All paths are absolute."""

    files: set[Path]
    folders: set[Path]


@dataclass(frozen=True)
class Rebuild:
    """One attempt to build the preview. It has a `board`, or the `error` that stopped it."""

    url: str
    report: Report
    board: Board | None
    error: PlacingsError | None


def serve_arena(open_arena: Callable[[], Arena], port: int) -> Iterator[Rebuild]:
    """Serve the arena from memory, for as long as the caller takes rebuilds."""
    arena = open_arena()
    if "-" in arena.sources:
        fix = "Save the games to a file, and serve that."
        raise PlacingsError(Problem("Standard input cannot be read again to rebuild", fix=fix))
    with PreviewServer(port) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            while True:
                inputs = _inputs(arena)
                # If a folder has gone before it could be watched, look for the inputs again.
                with suppress(FileNotFoundError), closing(_watch(inputs)) as changes:
                    next(changes)  # before the build, so that a change during it starts another
                    yield _rebuild(open_arena, server)
                    for paths in changes:
                        is_input = paths & inputs.files or paths & inputs.folders
                        if is_input or (paths and _inputs(arena) != inputs):
                            break
                with suppress(Exception):  # the rebuild meets it again, and reports it
                    arena = open_arena()
        finally:
            server.shutdown()


def _rebuild(open_arena: Callable[[], Arena], server: PreviewServer) -> Rebuild:
    """Give the server a new preview; or, if the build fails, the last one with the error.

    The preview is served as soon as the games are rated, so a page need not wait for later ones.
    """
    report, last, drawing = Report(), server.preview, Drawing()
    try:
        arena = open_arena()
        boards = arena.boards(arena.read_games(report), report)
        base = unquote(urlsplit(arena.settings.url or "").path).rstrip("/")
        # Some messages come only from drawing, and most often they are the same as last time.
        early = server.preview = Preview(drawing, f"{base}/", None, last.warnings, last.notes)
        drawing.fill(site_files(arena, boards, report))
    except KeyboardInterrupt:
        raise
    except BaseException as cause:  # a panic in a Rust library is no Exception
        unexpected = PlacingsError(f"{type(cause).__name__}: {cause}")
        error = cause if isinstance(cause, PlacingsError) else unexpected
        server.preview = Preview(last.drawing, last.base, str(error))
        return Rebuild(server.url, report, None, error)
    finally:
        drawing.end()
    if [*report.warnings, *report.notes] != [*last.warnings, *last.notes]:
        server.preview = Preview(drawing, early.base, None, report.warnings, report.notes)
    return Rebuild(server.url, report, boards[0], None)


def _watch(inputs: _Inputs) -> Generator[set[Path], None, None]:
    """The paths that changed, or none, ten times a second. It starts at the first `next`."""
    # Not recursive: the games may lie in a huge folder, such as the user's home.
    for changes in watch(
        *inputs.folders,
        watch_filter=lambda change, path: not (change is Change.modified and Path(path).is_dir()),
        recursive=False,
        rust_timeout=100,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        yield {Path(path) for _, path in changes}


def _inputs(arena: Arena) -> _Inputs:
    """Find what to watch: at least the settings file. A bad path is for the build to report."""
    files, folders = [arena.settings_path], []
    with suppress(OSError, ValueError):
        files += input_paths(arena)
        for folder in arena.input_folders:
            files += matches("**", folder)
        for source in filterfalse(is_url, arena.sources):
            # The folders in which a new file would match a pattern, or join a folder of games.
            folders += matches(f"{source}/**/", arena.games_folder)
            for parent in Path(source).parents:
                folders += matches(str(parent), arena.games_folder)
    inputs = _Inputs(set(), set())
    for file in files:
        with suppress(OSError, ValueError):
            # Both a link and what it leads to can change.
            inputs.files.add(Path(realpath(file.parent), file.name))
            inputs.files.add(Path(realpath(file)))
    for path in (*inputs.files, *folders):
        # An input that does not exist yet will show up in the nearest folder that does.
        nearest = next(filter(isdir, [path, *path.parents]), Path())
        inputs.folders.add(nearest.resolve())
    return inputs
