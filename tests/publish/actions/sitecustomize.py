"""Loaded by each Python that a workflow's step starts."""

import atexit
import functools
import os
import sys
import time
from importlib import _bootstrap_external as loading
from importlib.util import source_hash
from pathlib import Path

BYTECODE = Path(__file__).with_name("__pycache__")


@functools.cache
def bytecode_of(source, *details, **options):
    """act gives each job a new folder. Named by its text, a library is still compiled only once."""
    text = Path(source).read_bytes() if Path(source).is_file() else b""
    return str(BYTECODE / f"{source_hash(text).hex()}.{sys.implementation.cache_tag}.pyc")


loading.cache_from_source = bytecode_of
loading.SourceFileLoader.path_stats = lambda _, path: {
    "mtime": 0,
    "size": Path(path).stat().st_size,
}

if "STAND_IN_CLOCK" in os.environ:
    clock, monotonic = Path(os.environ["STAND_IN_CLOCK"]), time.monotonic

    def sleep(seconds):
        """Move the Pages host's clock, in one step because another run may be reading it."""
        moved = clock.with_suffix(f".{os.getpid()}")
        moved.write_text(str(float(clock.read_text()) + seconds))
        moved.replace(clock)

    time.sleep, time.monotonic = sleep, lambda: monotonic() + float(clock.read_text())


@atexit.register
def record_versions():
    if "placings.cli" in sys.modules:
        import json
        from importlib.metadata import distributions

        versions = {package.name: package.version for package in distributions()}
        Path(os.environ["STAND_IN_VERSIONS"]).write_text(json.dumps(versions))
