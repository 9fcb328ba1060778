import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tests.operate.arenas import ROOT, commit_all


class _Host(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        answer = self.server.script.pop(0) if self.server.script else None
        return answer(self) if answer else super().do_GET()

    def log_message(self, *details):
        pass


@pytest.fixture(autouse=True)
def cached_bytecode(monkeypatch):
    """Fresh installs have none, and would compile numpy for each command."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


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


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """This working tree, committed in a repository of its own."""
    folder = tmp_path_factory.mktemp("placings")
    for name in ("site_src", "templates", "content"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "constraints.txt", "action.yml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return SimpleNamespace(folder=folder, commit=commit_all(folder))
