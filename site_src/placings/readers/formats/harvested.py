"""Lines that a harvest wrote. They are in our format, whatever the rest of the file is in."""

import re
from codecs import BOM_UTF8

MARKED = re.compile(rb'"harvested": ?"[0-9a-f]{16}"')
# At most one match to a line, since it runs to the line's end.
_OURS = re.compile(MARKED.pattern + rb"[^\r\n]*\}[^\S\r\n]*(?![^\r\n])")


def parted(data: bytes) -> tuple[bytes, bytes]:
    """The harvest's lines and the others. Each part has blanks for the other, to keep its count."""
    if not (count := len(_OURS.findall(data))):
        return b"", data
    lines = data.removeprefix(BOM_UTF8).splitlines()
    if count == sum(map(bool, map(bytes.strip, lines))):
        return data, b""
    ours = b"\n".join(line if _OURS.search(line) else b"" for line in lines)
    theirs = b"\n".join(b"" if _OURS.search(line) else line for line in lines)
    return ours.rstrip(), theirs.rstrip()
