"""Built sites in a real browser, served from under a sub-path as GitHub Pages serves them."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

PREFIX = "/sub/path/"


class UnderPrefix(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        inside = path.removeprefix(PREFIX) if path.startswith(PREFIX) else "outside-the-site"
        return super().translate_path(f"/{inside}")

    def send_error(self, code, *_):
        page = (Path(self.directory) / "404.html").read_bytes()
        self.send_response(code)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(page * (self.command == "GET"))

    def log_message(self, *_):
        pass


@pytest.fixture
def home_of():
    """Serve a built site, and give its address."""
    servers = {}

    def home_of(site):
        if site not in servers:
            handler = partial(UnderPrefix, directory=site)
            servers[site] = ThreadingHTTPServer(("127.0.0.1", 0), handler)
            threading.Thread(target=servers[site].serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{servers[site].server_port}{PREFIX}"

    yield home_of
    for server in servers.values():
        server.shutdown()
        server.server_close()


@pytest.fixture
def visit(browser, home_of):
    """Open a page of a built site. The test fails on a console error or a request elsewhere."""
    contexts, faults, probed = [], [], set()

    def visit(site, address="", *, width=1280, theme="light", javascript=True, missing=False):
        home = home_of(site)
        context = browser.new_context(
            viewport={"width": width, "height": 800},
            color_scheme=theme,
            java_script_enabled=javascript,
            base_url=home,
        )
        contexts.append(context)
        context.route(lambda url: not url.startswith(home), refuse)
        page = context.new_page()
        if not missing:  # the browser logs each 404 as an error
            page.on("console", lambda line: is_fault(line) and faults.append(line.text))
            page.on("request", lambda sent: sent.method == "HEAD" and probed.add(sent.url))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append("a dialog opened"), dialog.dismiss()))
        assert page.goto(home + address).ok != missing
        return page

    def is_fault(line):
        """A script that asks whether a page exists may be told that it does not."""
        return line.type == "error" and line.location["url"] not in probed

    def refuse(route):
        faults.append(f"a request left the site: {route.request.url}")
        route.abort()

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
