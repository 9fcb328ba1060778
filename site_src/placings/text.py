"""Bytes as people save them, to text."""

import re
from pathlib import Path

from placings.errors import PlacingsError, Problem

_UTF8_LETTER = re.compile(rb"[\xc3-\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]")


def encoding_of(data: bytes, name: str) -> str:
    """The codec that reads `data` and drops its byte-order mark."""
    from charset_normalizer import from_bytes

    # The first that fits is taken: the library's own ranking reads some valid UTF-8 as another.
    wide = b"\0" in data[:4]
    codecs = ["utf_16", "utf_16_le", "utf_16_be"] if wide else ["utf_8", "utf_16", "cp1252"]
    if data[:1] == b"\0":
        codecs.reverse()
    matches = from_bytes(data, cp_isolation=codecs, threshold=10, preemptive_behaviour=False)
    fitting = [codec for match in matches for codec in match.could_be_from_charset]
    codec = next((codec for codec in codecs if codec in fitting), None)
    if codec is None or (codec == "cp1252" and _UTF8_LETTER.search(data)):
        message = "is not text, or is damaged, cut off or in more than one encoding"
        raise PlacingsError(Problem(message, name, fix="Save it as UTF-8."))
    return "utf_8_sig" if codec == "utf_8" else codec


def decode(data: bytes, name: str) -> str:
    return data.decode(encoding_of(data, name))


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        problem = Problem(f"cannot be read ({error.strerror})", str(path), fix="Check the path.")
        raise PlacingsError(problem) from None
