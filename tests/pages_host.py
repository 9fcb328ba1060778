"""A loopback server that behaves as GitHub Pages does.

A test module gets the `pages_host` fixture with `pytest_plugins = ["tests.pages_host"]`.

PYTEST_DONT_REWRITE: helpers import this module before pytest loads it.
"""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

import pytest

from tests.folders import contents

BASE_PATH = "/My-Arena"
CACHE_SECONDS = 600
HTML = "text/html; charset=utf-8"
# Anything else, `.jsonl` included, is a download.
TYPES = {
    ".html": HTML,
    ".css": "text/css; charset=utf-8",
    ".csv": "text/csv; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".js": "application/javascript; charset=utf-8",
    ".json": "application/json; charset=utf-8",
    ".xml": "application/xml",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".woff2": "font/woff2",
}


def uploaded(folder):
    """The files that upload-pages-artifact takes: none with a dot at the start of a name."""
    return {path: data for path, data in contents(folder).items() if "/." not in f"/{path}"}


class PagesHost(ThreadingHTTPServer):
    """Serves `files` at `url`. Each answer, even a 404, is cached until `wait` moves the clock."""

    request_queue_size = 128

    def __init__(self, clock):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = self.origin + BASE_PATH  # with no slash at the end, as configure-pages gives it
        self.files, self.private, self._cache = {}, False, {}
        self.deploys = "work"  # or "fail", or "do nothing"
        self.clock = clock  # a file, so that another process can move it too
        clock.write_text("0")

    def deploy(self, folder):
        self.files = uploaded(folder)

    def now(self):
        return float(self.clock.read_text())

    def wait(self, seconds=CACHE_SECONDS):
        self.clock.write_text(str(self.now() + seconds))

    def answer(self, path):
        """The status, headers and body. The query is ignored, so it cannot get round the cache."""
        if self.private:
            if path == "/login":
                return 200, {"Content-Type": HTML}, b"<!DOCTYPE html><title>Sign in</title>"
            return 302, {"Location": f"{self.origin}/login?return_to={path}"}, b""
        if path not in self._cache or self._cache[path][0] <= self.now():
            self._cache[path] = self.now() + CACHE_SECONDS, self._from_origin(path)
        return self._cache[path][1]

    def _from_origin(self, path):
        files = {f"{BASE_PATH}/{name}": data for name, data in self.files.items()}
        name = unquote(path)
        for file in [f"{name}index.html"] if name.endswith("/") else [name, f"{name}.html"]:
            if file in files:
                kind = TYPES.get(PurePosixPath(file).suffix, "application/octet-stream")
                return 200, {"Content-Type": kind}, files[file]
        if f"{name}/index.html" in files:
            return 301, {"Location": f"{self.origin}{path}/"}, b""
        own = name.startswith(f"{BASE_PATH}/") and self.files.get("404.html")
        return 404, {"Content-Type": HTML}, own or b"<!DOCTYPE html><title>Site not found</title>"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.server.answer(urlsplit(self.path).path)
        shared = {"Access-Control-Allow-Origin": "*", "Cache-Control": f"max-age={CACHE_SECONDS}"}
        headers = headers | shared
        is_packed = headers.get("Content-Type") in (TYPES[".png"], TYPES[".woff2"])
        if body and not is_packed and "gzip" in self.headers.get("Accept-Encoding", ""):
            headers["Content-Encoding"], body = "gzip", gzip.compress(body, 1)
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def do_POST(self):
        """A workflow's deploy of the folder that the body names."""
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status = 404 if self.path != BASE_PATH else 500 if self.server.deploys == "fail" else 204
        if status == 204 and self.server.deploys == "work":
            self.server.deploy(Path(body.decode()))
        self.send_response(status)
        self.end_headers()

    def log_message(self, *details):
        pass


@pytest.fixture
def pages_host(tmp_path_factory):
    with PagesHost(tmp_path_factory.mktemp("pages") / "clock") as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
