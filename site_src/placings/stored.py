"""The versioned JSON files that a harvest stores in an arena."""

from pathlib import Path
from typing import TypeVar

import msgspec

from placings.errors import PlacingsError, Problem

T = TypeVar("T")
FIX = "Restore it, or delete it and harvest again."


def read_stored(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(path.read_bytes().removeprefix(b"\xef\xbb\xbf"), type=kind)
    except (OSError, ValueError, RecursionError) as error:
        if "`$.version`" in str(error):
            message, fix = "was written by a newer release", "Upgrade placings."
        else:
            message, fix = f"cannot be read ({getattr(error, 'strerror', error)})", FIX
        raise PlacingsError(Problem(message, str(path), fix=fix)) from None
