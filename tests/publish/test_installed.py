"""The README's walk-through, with placings installed from its wheel, far from the checkout."""

import ast
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
import requests
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from uv import find_uv_bin

from tests.arenas import ROOT, edit, serving, shell, swap_places
from tests.folders import fill
from tests.platforms import posix


@posix
@pytest.mark.packaging
@pytest.mark.smoke
def test_from_an_empty_folder_to_a_verified_site(tmp_path, repository):
    uv, programs = find_uv_bin(), tmp_path / "venv/bin"
    # The wheel is built from the source archive, which must therefore be complete too.
    shell(repository.folder, uv, "build", "--out-dir", tmp_path / "dist")
    shell(tmp_path, uv, "venv", "--python", sys.executable, "venv")
    shell(tmp_path, uv, "pip", "install", "--python", "venv", *tmp_path.glob("dist/*.whl"))
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    script = re.search(r"```sh\n(placings init .*?)```", readme, re.DOTALL)[1]
    (tmp_path / "empty").mkdir()
    env = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    output = shell(tmp_path / "empty", "bash", "-ec", script, env=env)
    assert output.startswith("Verified the board: 3 rated games")
    example = re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1]
    assert shell(tmp_path, programs / "python", "-c", example).startswith("atlas ")

    arena, placings = tmp_path / "empty/my-arena", programs / "placings"
    with serving(arena, "--url", "https://example.org/sub/path/", placings=[placings]) as built:
        url = built()
        assert url.endswith("/sub/path/")
        assert "atlas" in requests.get(url).text
        assert shell(tmp_path, placings, "verify", url) == output

    for file, change, named in [
        ("games.jsonl", lambda games: swap_places(games[1]), "games.jsonl, line 2"),
        ("ratings.json", lambda board: board["players"][0].update(rating=2000), "atlas.rating"),
    ]:
        original = (arena / "_site/api" / file).read_bytes()
        edit(arena / "_site/api" / file, change)
        done = subprocess.run([placings, "verify", arena / "_site"], capture_output=True, text=True)
        assert done.returncode == 1
        assert named in done.stderr
        fill(arena / "_site/api", {file: original})


def test_build_py_builds_and_explains_itself_to_python_m_build(tmp_path):
    games = fill(tmp_path, {"games.jsonl": '["a", "b"]'}) / "games.jsonl"
    shell(tmp_path, sys.executable, ROOT / "build.py", games, "-o", "site")
    assert (tmp_path / "site/index.html").exists()
    done = subprocess.run([sys.executable, "-m", "build"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 1
    assert "uv build" in done.stderr


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    wanted = project["dependencies"] + extras["parquet"] + extras["chess"]
    declared = {canonicalize_name(Requirement(one).name) for one in wanted}
    modules = set()
    for file in (ROOT / "site_src").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module.partition(".")[0])
    # These two are imported only for a caller who asks for a frame or a plot.
    libraries = modules - sys.stdlib_module_names - {"placings", "pandas", "matplotlib"}
    providers = packages_distributions()
    assert {canonicalize_name(providers[name][0]) for name in libraries} - declared == set()
