import shutil
from types import SimpleNamespace

import pytest

from tests.arenas import ROOT, commit_all


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """This working tree, committed in a repository of its own."""
    folder = tmp_path_factory.mktemp("placings")
    for name in ("site_src", "templates", "content"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "constraints.txt", "action.yml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return SimpleNamespace(folder=folder, commit=commit_all(folder))
