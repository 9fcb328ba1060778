"""One process at a time, through a lock file that is gone afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from placings.errors import PlacingsError, Problem

WAIT_SECONDS = 600


@contextmanager
def locked(path: Path, still_held: Problem) -> Iterator[None]:
    from filelock import FileLock, Timeout

    try:
        held = FileLock(path).acquire(WAIT_SECONDS)
    except Timeout:
        raise PlacingsError(still_held) from None
    with held:
        try:
            yield
        finally:
            # Before the release: a process that waits then sees that its file is gone, and retries.
            with suppress(OSError):
                path.unlink()
