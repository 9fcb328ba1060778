"""A preview server for this machine alone: the last good site, and what stopped the last build."""

import mimetypes
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from secrets import token_hex
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from placings.errors import PlacingsError, Problem

_HOST = "127.0.0.1"
_OWN = "/__placings__/"
_OWN_FILES = {
    "reload.js": b"""const { src, dataset } = document.currentScript;
setInterval(async () => {
  const answer = await fetch(new URL("build.txt", src)).catch(() => null);
  if (answer?.ok && (await answer.text()) !== dataset.build) location.reload();
}, 400);
""",
    "error.css": b"""#build-error { position: fixed; inset: auto 0 0; z-index: 1000;
  max-height: 50vh; overflow: auto; padding: 1rem 1.5rem; border-top: 4px solid #ff7b72;
  background: #2d0f0f; color: #fff; font: 15px/1.5 system-ui, sans-serif }
#build-error pre { margin: .5rem 0 0; padding: 0; border: 0; background: none; color: inherit;
  white-space: pre-wrap; overflow-wrap: anywhere; font: 14px/1.5 ui-monospace, monospace }
""",
}
_BLANK = b'<!doctype html><html lang="en"><title>placings</title><body></body></html>'
# The built-in table, because a system's own can be wrong about scripts.
_TYPES = mimetypes.MimeTypes()


@dataclass(frozen=True)
class Preview:
    """What is served. `base` is the site's path on its host, such as `/arena/`."""

    files: Mapping[str, bytes] = field(default_factory=dict)
    base: str = "/"
    error: str | None = None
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
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True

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
        self._send(status, name, _live(body, preview) if name.endswith(".html") else body)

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


def _live(page: bytes, preview: Preview) -> bytes:
    """The page with the reload script, and the error if there is one."""
    added = f'<script src="{_OWN}reload.js" data-build="{preview.build}"></script>'
    if preview.error:
        shown = " This is the last good site." if preview.files else ""
        added += (
            f'<link rel="stylesheet" href="{_OWN}error.css">'
            f'<div id="build-error" role="alert" tabindex="0"><b>The build failed.</b>{shown}'
            f"<pre>{escape(preview.error)}</pre></div>"
        )
    before, end, after = page.rpartition(b"</body>")
    extra = added.encode(errors="backslashreplace")
    return before + extra + end + after if end else page + extra
