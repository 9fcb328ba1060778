"""Lines that a harvest or `record` wrote. They are in our format, whatever the rest is in."""

import re
from codecs import BOM_UTF8

from placings.readers.fields import RECORDED

MARKED = re.compile(rb'"harvested": ?"[0-9a-f]{16}"')
_MARKS = MARKED, re.compile(rb'"%b": ?1\b' % RECORDED.encode())
# At most one match to a line, since it runs to the line's end.
_REST = rb"[^\r\n]*\}[^\S\r\n]*(?![^\r\n])"


def parted(data: bytes) -> tuple[bytes, bytes]:
    """The marked lines and the others. Each part has blanks for the other, to keep its count."""
    # A search for one mark is many times faster than a search for either.
    marks = b"|".join(mark.pattern for mark in _MARKS if mark.search(data))
    marked = re.compile(b"(?:%b)%b" % (marks, _REST))
    if not (marks and (count := len(marked.findall(data)))):
        return b"", data
    lines = data.removeprefix(BOM_UTF8).splitlines()
    if count == sum(map(bool, map(bytes.strip, lines))):
        return data, b""
    ours = b"\n".join(line if marked.search(line) else b"" for line in lines)
    theirs = b"\n".join(b"" if marked.search(line) else line for line in lines)
    return ours.rstrip(), theirs.rstrip()
