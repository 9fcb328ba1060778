import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from tests.harvest.yards import Yard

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


@pytest.fixture(scope="session")
def real_data():
    """The folder of public results, which is not part of this repository."""
    if REAL_DATA is None:
        pytest.skip("PLACINGS_REAL_DATA is not set")
    return REAL_DATA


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


@pytest.fixture(autouse=True, scope="session")
def _shared_cache(tmp_path_factory):
    """Keeps the tests out of the user's own cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    """An empty cache folder, for one test."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    return folder
