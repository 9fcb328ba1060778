"""Bytes as people save them, to text."""

from pathlib import Path

from placings.errors import PlacingsError, Problem


def encoding_of(data: bytes, name: str) -> str:
    """The codec that reads `data` and drops its byte-order mark."""
    from charset_normalizer import from_bytes

    # Unrestricted, the detector takes short Western names for Chinese.
    encodings = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
    match = from_bytes(
        data, cp_isolation=encodings, threshold=10, preemptive_behaviour=False
    ).best()
    if match is None:
        raise PlacingsError(Problem("not a text file", name, fix="Save it as UTF-8."))
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def decode(data: bytes, name: str) -> str:
    return data.decode(encoding_of(data, name))


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        problem = Problem(f"cannot be read ({error.strerror})", str(path), fix="Check the path.")
        raise PlacingsError(problem) from None
