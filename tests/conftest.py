import gc
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from tests.harvest.yards import Yard
from tests.programs import program
from tests.site.built import build_full

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Resolved now, because tests change folder.
REAL_DATA = Path(folder).resolve() if (folder := os.environ.get("PLACINGS_REAL_DATA")) else None
SLOW_KINDS = {"browser", "packaging", "statistical", "large"}


def pytest_configure():
    """Set the environment of the workers, and of the commands that tests start."""
    # The workers fill the cores, so more threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Without cached bytecode, each command would compile placings, and a fresh install numpy too.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_itemcollected(item):
    if "browser" in item.fixturenames or "firefox" in item.fixturenames:
        item.add_marker("browser")
    marks = {mark.name for mark in item.iter_markers()}
    if marks & SLOW_KINDS and "smoke" not in marks:
        item.add_marker("slow")


def pytest_collection_finish():
    """Spare the garbage collector from looking through every library and test, again and again."""
    gc.freeze()


@pytest.fixture(scope="session")
def real_data():
    """The folder of public results, which is not part of this repository."""
    if REAL_DATA is None:
        pytest.skip("PLACINGS_REAL_DATA is not set")
    return REAL_DATA


@pytest.fixture(scope="session")
def browser():
    chromium = program("chromium", "chromium-browser", "google-chrome")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def full(tmp_path_factory):
    """A site with every kind of page. Tests share it, and so must not change it."""
    return build_full(tmp_path_factory.mktemp("full"))


@pytest.fixture
def yard(tmp_path):
    """An engine's folder and an arena to harvest it into."""
    return Yard(tmp_path)


class _Host(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        answer = self.server.script.pop(0) if self.server.script else None
        return answer(self) if answer else super().do_GET()

    def log_message(self, *details):
        pass


@pytest.fixture
def host(tmp_path_factory):
    """A loopback server of a folder. Functions put in `script` answer the next requests instead."""
    folder = tmp_path_factory.mktemp("host")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Host, directory=folder)) as server:
        server.socket.listen(128)
        server.script, server.requests = [], []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        yield SimpleNamespace(
            folder=folder, url=url, script=server.script, requests=server.requests
        )
        server.shutdown()
