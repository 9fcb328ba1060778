"""gzip, within the limit on unpacked size."""

import gzip
import zlib
from io import BytesIO

from placings.errors import PlacingsError, Problem
from placings.games.reading import limits


def unpacked(data: bytes, name: str) -> bytes:
    """`data` itself unless it is gzip."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    whole = BytesIO()
    try:
        with gzip.GzipFile(fileobj=BytesIO(data)) as file:
            while block := file.read(1024**2):
                if whole.tell() + len(block) > limits.BYTES:
                    raise limits.too_large(name)
                whole.write(block)
    except (OSError, EOFError, zlib.error):
        problem = Problem("the gzip data is cut off or damaged", name, fix="Get the whole file.")
        raise PlacingsError(problem) from None
    return whole.getvalue()
