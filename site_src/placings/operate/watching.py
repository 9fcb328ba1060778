"""Rebuild an arena's preview whenever something that it is made from changes."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urlsplit

from placings.arena import Arena
from placings.board.board import Board
from placings.building import game_sources, input_paths
from placings.errors import PlacingsError, Problem
from placings.operate.serving import Preview, PreviewServer
from placings.report import Report
from placings.site.rendering import site_files

_PAUSE_SECONDS = 0.2
Stamps = dict[Path, tuple[int, int, int]]


@dataclass(frozen=True)
class Rebuild:
    """One attempt. It has a `board`, or the `error` that stopped it."""

    url: str
    report: Report
    board: Board | None
    error: PlacingsError | None


def serve(open_arena: Callable[[], Arena], port: int) -> Iterator[Rebuild]:
    """Serve the arena from memory, for as long as the caller takes rebuilds."""
    arena = open_arena()
    if "-" in game_sources(arena):
        fix = "Save the games to a file, and serve that."
        raise PlacingsError(Problem("Standard input cannot be read again to rebuild", fix=fix))
    with PreviewServer(port) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            while True:
                # Taken first, so that a change during the build starts another.
                before = _stamps(arena)
                rebuild = _rebuild(open_arena, server)
                yield rebuild
                arena = _wait_for_change(open_arena, arena, before)
        finally:
            server.shutdown()


def _rebuild(open_arena: Callable[[], Arena], server: PreviewServer) -> Rebuild:
    report, last = Report(), server.preview
    try:
        arena = open_arena()
        boards = arena.boards(arena.read_games(report), report)
        files = {
            path: content if isinstance(content, bytes) else b"".join(content)
            for path, content in site_files(arena, boards, report)
        }
    except (PlacingsError, OSError) as cause:
        error = cause if isinstance(cause, PlacingsError) else PlacingsError(str(cause))
        server.preview = Preview(last.files, last.base, str(error))
        return Rebuild(server.url, report, None, error)
    base = unquote(urlsplit(arena.settings.url or "").path).rstrip("/")
    server.preview = Preview(files, f"{base}/")
    return Rebuild(server.url, report, boards[0], None)


def _wait_for_change(open_arena: Callable[[], Arena], arena: Arena, before: Stamps) -> Arena:
    """Inputs are polled: they lie anywhere, may not exist yet, and may be on a mounted folder."""
    last = before
    while True:
        started = time.process_time()
        now = _stamps(arena)
        # A file that is still being written gets one more pause.
        if now != before and now == last:
            with suppress(PlacingsError):
                return open_arena()
            return arena
        last = now
        time.sleep(max(_PAUSE_SECONDS, 5 * (time.process_time() - started)))


def _stamps(arena: Arena) -> Stamps:
    stamps = {}
    for path in input_paths(arena):
        with suppress(OSError):
            for file in path.rglob("*") if path.is_dir() else [path]:
                with suppress(OSError):
                    status = file.stat()
                    stamps[file] = status.st_mtime_ns, status.st_size, status.st_ino
    return stamps
