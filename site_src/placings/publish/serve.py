"""A preview server for this machine alone, which rebuilds whenever an input changes."""

import mimetypes
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from secrets import token_hex
from threading import Thread
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from placings.arena import Arena
from placings.board.board import Board
from placings.errors import PlacingsError, Problem
from placings.publish.build import input_paths
from placings.site.build import site_files
from placings.support.report import Report
from placings.support.wording import counted

_HOST = "127.0.0.1"
_OWN = "/__placings__/"
_OWN_FILES = {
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
_PAUSE_SECONDS = 0.2
Snapshot = dict[Path, tuple[int, int, int]]  # each input's time of change, size and inode


@dataclass(frozen=True)
class Rebuild:
    """One attempt. It has a `board`, or the `error` that stopped it."""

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
                # Taken first, so that a change during the build starts another.
                before = _snapshot(arena)
                rebuild = _rebuild(open_arena, server)
                yield rebuild
                arena = _wait_for_change(open_arena, arena, before)
        finally:
            server.shutdown()


def _rebuild(open_arena: Callable[[], Arena], server: "PreviewServer") -> Rebuild:
    report, last = Report(), server.preview
    try:
        arena = open_arena()
        boards = arena.boards(arena.read_games(report), report)
        files = {
            path: content if isinstance(content, bytes) else b"".join(content)
            for path, content in site_files(arena, boards, report)
        }
        base = unquote(urlsplit(arena.settings.url or "").path).rstrip("/")
    except KeyboardInterrupt:
        raise
    except BaseException as cause:  # a panic in a Rust library is no Exception
        unexpected = PlacingsError(f"{type(cause).__name__}: {cause}")
        error = cause if isinstance(cause, PlacingsError) else unexpected
        server.preview = Preview(last.files, last.base, str(error))
        return Rebuild(server.url, report, None, error)
    server.preview = Preview(files, f"{base}/", warnings=tuple(report.warnings))
    return Rebuild(server.url, report, boards[0], None)


def _wait_for_change(open_arena: Callable[[], Arena], arena: Arena, before: Snapshot) -> Arena:
    """Inputs are polled: they lie anywhere, may not exist yet, and may be on a mounted folder."""
    last = before
    while True:
        started = time.process_time()
        now = _snapshot(arena)
        # A file that is still being written gets one more pause.
        if now != before and now == last:
            with suppress(Exception):  # the rebuild meets it again, and reports it
                return open_arena()
            return arena
        last = now
        time.sleep(max(_PAUSE_SECONDS, 5 * (time.process_time() - started)))


def _snapshot(arena: Arena) -> Snapshot:
    """Skips unreadable paths, which the rebuild reports. The settings file is always watched."""
    snapshot, paths = {}, [arena.settings_path]
    with suppress(OSError, ValueError):
        paths = input_paths(arena)
    for path in paths:
        with suppress(OSError):
            for file in path.rglob("*") if path.is_dir() else [path]:
                with suppress(OSError, ValueError):
                    status = file.stat()
                    snapshot[file] = status.st_mtime_ns, status.st_size, status.st_ino
    return snapshot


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
        own = {**_OWN_FILES, "build.txt": preview.build.encode()}
        name = path.removeprefix(preview.base) + ("index.html" if path.endswith("/") else "")
        # Another site can point its own name at this machine, to read the preview.
        if self.headers.get("Host", "").rsplit(":", 1)[0] not in (_HOST, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN, "Open the preview as 127.0.0.1 or localhost")
        elif (own_name := path.removeprefix(_OWN)) in own:
            self._send(HTTPStatus.OK, own_name, own[own_name])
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
        self._send(
            status, name, _with_reload_script(body, preview) if name.endswith(".html") else body
        )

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
    """The page with the reload script, and the build's error or warnings."""
    added = ""
    if preview.error:
        shown = " This is the last good site." if preview.files else ""
        added = (
            '<div id="build-error" class="build-panel" role="alert" tabindex="0">'
            f"<b>The build failed.</b>{shown}<pre>{escape(preview.error)}</pre></div>"
        )
    elif preview.warnings:
        added = (
            '<details id="build-warnings" class="build-panel" open>'
            f"<summary><b>{counted(len(preview.warnings), 'warning')}</b></summary>"
            f"{''.join(f'<pre>{escape(text)}</pre>' for text in preview.warnings)}</details>"
        )
    added = added and f'<link rel="stylesheet" href="{_OWN}panel.css">{added}'
    added += f'<script src="{_OWN}reload.js" data-build="{preview.build}"></script>'
    before, end, after = page.rpartition(b"</body>")
    extra = added.encode(errors="backslashreplace")
    return before + extra + end + after if end else page + extra
