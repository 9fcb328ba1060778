"""A preview server for this machine alone, which rebuilds whenever an input changes."""

import mimetypes
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import filterfalse
from os.path import isdir, realpath
from pathlib import Path
from secrets import token_hex
from threading import Thread
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from watchfiles import Change, watch

from placings.arena import Arena
from placings.board.board import Board
from placings.errors import PlacingsError, Problem
from placings.publish.build import input_paths
from placings.publish.output import as_bytes
from placings.readers.paths import matches
from placings.site.build import site_files
from placings.support.report import Report
from placings.support.urls import is_url
from placings.support.wording import counted

_HOST = "127.0.0.1"
_PREVIEW_PATH = "/__placings__/"
_PREVIEW_FILES = {
    "reload.js": b"""const { src, dataset } = document.currentScript;
setInterval(async () => {
  const answer = await fetch(new URL("build.txt", src)).catch(() => null);
  if (answer?.ok && (await answer.text()) !== dataset.build) location.reload();
}, 400);
// Once folded, the warnings stay so from page to page, until they change.
const warnings = document.getElementById("build-warnings");
if (warnings) {
  warnings.open = sessionStorage.foldedWarnings !== warnings.textContent;
  warnings.ontoggle = () => {
    sessionStorage.foldedWarnings = warnings.open ? "" : warnings.textContent;
  };
}
""",
    "panel.css": b""".build-panel { position: fixed; inset: auto 0 0; z-index: 1000;
  max-height: 50vh; overflow: auto; padding: 1rem 1.5rem; border-top: 4px solid #ff7b72;
  background: #2d0f0f; color: #fff; font: 15px/1.5 system-ui, sans-serif }
.build-panel pre { margin: .5rem 0 0; padding: 0; border: 0; background: none; color: inherit;
  white-space: pre-wrap; overflow-wrap: anywhere; font: 14px/1.5 ui-monospace, monospace }
#build-warnings { padding: 0 1.5rem; border-color: #e6b34a; background: #2b2108 }
#build-warnings pre { margin: 0 0 .75rem }
#build-warnings:not([open]) { left: auto }
""",
}
_BLANK = b'<!doctype html><html lang="en"><title>placings</title><body></body></html>'
# The built-in table, because a system's own can be wrong about scripts.
_TYPES = mimetypes.MimeTypes()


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


@dataclass(frozen=True)
class Preview:
    """What is served. `base` is the site's path on its host, such as `/arena/`."""

    files: Mapping[str, bytes] = field(default_factory=dict)
    base: str = "/"
    error: str | None = None
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()
    build: str = field(default_factory=token_hex)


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


def _rebuild(open_arena: Callable[[], Arena], server: "PreviewServer") -> Rebuild:
    """Give the server a new preview; or, if the build fails, the last one with the error."""
    report, last = Report(), server.preview
    try:
        arena = open_arena()
        boards = arena.boards(arena.read_games(report), report)
        files = {path: as_bytes(content) for path, content in site_files(arena, boards, report)}
        base = unquote(urlsplit(arena.settings.url or "").path).rstrip("/")
    except KeyboardInterrupt:
        raise
    except BaseException as cause:  # a panic in a Rust library is no Exception
        unexpected = PlacingsError(f"{type(cause).__name__}: {cause}")
        error = cause if isinstance(cause, PlacingsError) else unexpected
        server.preview = Preview(last.files, last.base, str(error))
        return Rebuild(server.url, report, None, error)
    server.preview = Preview(files, f"{base}/", warnings=report.warnings, notes=report.notes)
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


class PreviewServer(ThreadingHTTPServer):
    preview = Preview()
    request_queue_size = 128  # past the default of 5, a connection waits a second

    def __init__(self, port: int) -> None:
        try:
            super().__init__((_HOST, port), _Handler)
        except OSError as error:
            message = f"Port {port} cannot be used ({error.strerror})"
            fix = "Choose another with --port; 0 takes any that is free."
            raise PlacingsError(Problem(message, fix=fix)) from None

    @property
    def url(self) -> str:
        return f"http://{_HOST}:{self.server_port}{quote(self.preview.base)}"


class _Handler(BaseHTTPRequestHandler):
    server: PreviewServer

    def handle(self) -> None:
        with suppress(ConnectionError):  # the browser has moved on
            super().handle()

    def do_GET(self) -> None:
        preview, url = self.server.preview, urlsplit(self.path)
        path = unquote(url.path)
        extras = {**_PREVIEW_FILES, "build.txt": preview.build.encode()}
        extra = path.removeprefix(_PREVIEW_PATH)
        name = path.removeprefix(preview.base) + ("index.html" if path.endswith("/") else "")
        # Another site can point its own name at this machine, to read the preview.
        if self.headers.get("Host", "").rsplit(":", 1)[0] not in (_HOST, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN, "Open the preview as 127.0.0.1 or localhost")
        elif extra in extras:
            self._send(HTTPStatus.OK, extra, extras[extra])
        elif name in preview.files:
            self._send_page(HTTPStatus.OK, name, preview)
        elif f"{name}/index.html" in preview.files:
            self._send(HTTPStatus.FOUND, name, b"", Location=f"{url.path}/")
        elif path != preview.base and path in ("/", preview.base[:-1]):
            self._send(HTTPStatus.FOUND, name, b"", Location=quote(preview.base))
        else:
            self._send_page(HTTPStatus.NOT_FOUND, "404.html", preview)

    do_HEAD = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """Requests would bury the build's messages."""

    def _send_page(self, status: HTTPStatus, name: str, preview: Preview) -> None:
        body = preview.files.get(name, _BLANK)
        if name.endswith(".html"):
            body = _with_reload_script(body, preview)
        self._send(status, name, body)

    def _send(self, status: HTTPStatus, name: str, body: bytes, **headers: str) -> None:
        kind = _TYPES.guess_type(name)[0] or "application/octet-stream"
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8" if "text/" in kind else kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        for header, value in headers.items():
            self.send_header(header, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)


def _with_reload_script(page: bytes, preview: Preview) -> bytes:
    """The page with the reload script, and the build's error, or its warnings and notes."""
    added = ""
    if preview.error:
        shown = " This is the last good site." if preview.files else ""
        added = (
            '<div id="build-error" class="build-panel" role="alert" tabindex="0">'
            f"<b>The build failed.</b>{shown}<pre>{escape(preview.error)}</pre></div>"
        )
    elif preview.warnings or preview.notes:
        kinds = {"warning": preview.warnings, "note": preview.notes}
        counts = " and ".join(counted(len(texts), kind) for kind, texts in kinds.items() if texts)
        lines = "".join(f"<pre>{escape(text)}</pre>" for texts in kinds.values() for text in texts)
        added = (
            '<details id="build-warnings" class="build-panel" open>'
            f"<summary><b>{counts}</b></summary>{lines}</details>"
        )
    if added:
        added = f'<link rel="stylesheet" href="{_PREVIEW_PATH}panel.css">{added}'
    added += f'<script src="{_PREVIEW_PATH}reload.js" data-build="{preview.build}"></script>'
    before, end, after = page.rpartition(b"</body>")
    extra = added.encode(errors="backslashreplace")
    return before + extra + end + after if end else page + extra
