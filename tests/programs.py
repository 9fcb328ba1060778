"""Programs that some tests need, and that a plain Python install lacks."""

import os
import shutil

import pytest


def program(*names):
    """The path of the first of these on PATH. Without one, the test skips; in CI it fails."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    stop = pytest.fail if os.environ.get("PLACINGS_REQUIRE_TOOLS") == "1" else pytest.skip
    return stop(f"{names[0]} is not on PATH")
