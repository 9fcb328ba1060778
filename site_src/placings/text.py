"""Bytes as people save them, to text."""

from pathlib import Path

from placings.errors import PlacingsError, Problem

_CODECS = ["utf_8", "utf_16", "cp1252"]


def encoding_of(data: bytes, name: str) -> str:
    """The codec that reads `data` and drops its byte-order mark."""
    from charset_normalizer import from_bytes

    # The first that fits is taken: the library's own ranking reads some valid UTF-8 as another.
    matches = from_bytes(data, cp_isolation=_CODECS, threshold=10, preemptive_behaviour=False)
    fitting = [codec for match in matches for codec in match.could_be_from_charset]
    if not fitting:
        message = "is not text, or is damaged, cut off or in more than one encoding"
        raise PlacingsError(Problem(message, name, fix="Save it as UTF-8."))
    return min(fitting, key=_CODECS.index).replace("utf_8", "utf_8_sig")


def decode(data: bytes, name: str) -> str:
    return data.decode(encoding_of(data, name))


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        problem = Problem(f"cannot be read ({error.strerror})", str(path), fix="Check the path.")
        raise PlacingsError(problem) from None
