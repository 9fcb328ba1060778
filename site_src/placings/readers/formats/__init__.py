"""From a file to tables. Its content tells most formats, as URLs and pipes have no extension."""

import re
from io import BytesIO, TextIOWrapper

from placings.readers.file import File
from placings.readers.formats.delimited import delimited_tables
from placings.readers.formats.frames import PARQUET, parquet_tables
from placings.readers.formats.json_text import json_batches
from placings.readers.formats.pgn import TAG, pgn_tables
from placings.readers.formats.records import record_tables
from placings.readers.formats.sqlite import MAGIC, sqlite_tables
from placings.readers.formats.workbooks import WORKBOOK, workbook_tables
from placings.readers.formats.yaml_text import YAML_FILE, yaml_batches
from placings.readers.table import Table
from placings.support.files import encoding_of

_JSON = re.compile(r'\{\s*(["\'}]|$)|\[\s*([\[{"\]\d]|$)')
_COMMENTS = re.compile(r"(\s*(#|//|%|;|```).*+)*+\s*")


def tables_in(data: bytes, file: File, sheet: str | None = None) -> list[Table]:
    """Recognise a file's format, and read it as tables.

    There is none if the file is empty, and two if it mixes objects with plain finishing orders.
    """
    name = file.faults.name
    if data.startswith(WORKBOOK):
        return workbook_tables(data, sheet, file)
    if data.startswith(MAGIC):
        return sqlite_tables(data, sheet, file)
    if data.startswith(PARQUET):
        return parquet_tables(data, file)
    file.encoding = encoding_of(data, name, file.settings.encoding)
    text = TextIOWrapper(BytesIO(data), file.encoding)
    top = _COMMENTS.sub("", text.read(16_384), count=1)
    text.seek(0)
    if "\0" in top[:4]:
        message = "is not text, or is UTF-16 with no byte-order mark"
        file.faults.stop(None, None, message, "Save it as UTF-8.")
    if YAML_FILE.fullmatch(name) and top[:1] != "<":
        return record_tables(yaml_batches(text.read(), file), file)
    if re.match(TAG, top):
        return pgn_tables(text.read(), file)
    if _JSON.match(top) or (re.search(r"\.(jsonl?|ndjson)(\.gz)?$", name) and top[:1] != "<"):
        return record_tables(json_batches(text, file), file)
    if re.match(r"(?i)<(!doctype|!--|\?xml|html|head|body|meta|title|div|h1|p|script)\b", top):
        fix = "Use the address of the raw file, and check that it needs no signing in."
        file.faults.stop(None, None, "is a web page (HTML or XML), not a file of games", fix)
    if top.startswith("version https://git-lfs"):
        fix = "Run `git lfs pull`; in a workflow, check out with `lfs: true`."
        file.faults.stop(None, None, "is a Git LFS pointer, not the file itself", fix)
    return delimited_tables(text, not data.rstrip(b"\0 \x1a").endswith((b"\n", b"\r")), file)
