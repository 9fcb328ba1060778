"""The HTTP server of `serve`: a site from memory, which reloads and shows the build's messages."""

import mimetypes
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from secrets import token_hex
from threading import Condition
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from placings.errors import PlacingsError, Problem
from placings.publish.output import as_bytes
from placings.site.api import File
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


class Drawing:
    """A site's files, which can be served while the rest are still being drawn."""

    def __init__(self, has_ended: bool = False) -> None:
        self.files: dict[str, bytes] = {}
        self._has_ended, self._changed = has_ended, Condition()

    def fill(self, files: Iterable[File]) -> None:
        for path, content in files:
            self.files[path] = as_bytes(content)
            self._notify()

    def end(self) -> None:
        """No more files will come, whether or not the build went well."""
        self._has_ended = True
        self._notify()

    def first_of(self, *paths: str) -> str | None:
        """Wait until one of these is drawn. None if the site turns out to have none of them."""

        def drawn() -> str | None:
            return next((path for path in paths if path in self.files), None)

        with self._changed:
            self._changed.wait_for(lambda: self._has_ended or drawn())
        return drawn()

    def _notify(self) -> None:
        with self._changed:
            self._changed.notify_all()


@dataclass(frozen=True)
class Preview:
    """What is served. `base` is the site's path on its host, such as `/arena/`.

    An open page reloads when `build` changes.
    """

    drawing: Drawing = field(default_factory=lambda: Drawing(has_ended=True))
    base: str = "/"
    error: str | None = None
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()
    build: str = field(default_factory=token_hex)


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
        else:
            self._send_from_site(url.path, name, preview)

    def _send_from_site(self, address: str, name: str, preview: Preview) -> None:
        path, found = unquote(address), preview.drawing.first_of(name, f"{name}/index.html")
        if self.server.preview is not preview:  # as when the build failed while this waited
            self._send_from_site(address, name, self.server.preview)
        elif found == name:
            self._send_page(HTTPStatus.OK, name, preview)
        elif found:
            self._send(HTTPStatus.FOUND, name, b"", Location=f"{address}/")
        elif path != preview.base and path in ("/", preview.base[:-1]):
            self._send(HTTPStatus.FOUND, name, b"", Location=quote(preview.base))
        else:
            self._send_page(HTTPStatus.NOT_FOUND, "404.html", preview)

    do_HEAD = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """Requests would bury the build's messages."""

    def _send_page(self, status: HTTPStatus, name: str, preview: Preview) -> None:
        body = preview.drawing.files.get(name, _BLANK)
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
        shown = " This is the last good site." if preview.drawing.files else ""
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
