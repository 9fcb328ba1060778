"""SQLite databases."""

from contextlib import closing
from pathlib import Path

from placings.errors import PlacingsError, Problem
from placings.readers.file import File
from placings.readers.formats.grids import grid_table, results_sheet
from placings.readers.formats.records import batched
from placings.readers.table import Table
from placings.support.wording import listed

MAGIC = b"SQLite format 3\0"


def committed(path: Path, data: bytes) -> bytes:
    """The database as of its last commit, which the file's `data` alone may be ahead of or behind.

    One that keeps a write-ahead log and has none is whole, and to open it would start a log.
    """
    import sqlite3

    keeps_log = data[18:19] == b"\2"
    if keeps_log and not Path(f"{path}-wal").exists():
        return data
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            # A query says why it fails, which `serialize` does not.
            database.execute("SELECT count(*) FROM sqlite_master")
            return database.serialize()
    except sqlite3.Error as error:
        fix = "Get the whole file. If another program holds it, close that, or have it write a"
        fix += " copy with VACUUM INTO."
        raise PlacingsError(Problem(f"cannot be read ({error})", str(path), fix=fix)) from None


def sqlite_tables(data: bytes, name: str | None, file: File) -> list[Table]:
    """One table's rows. A view or a virtual table runs code, so it is read only when named."""
    import sqlite3

    def select(table: str, limit: int = -1) -> list[list[object]]:
        escaped = table.replace('"', '""')
        rows = database.execute(f'SELECT * FROM "{escaped}" LIMIT {limit}')
        return [[column[0] for column in rows.description], *map(list, rows)]

    try:
        with closing(sqlite3.connect(":memory:")) as database:
            # A database in memory cannot have a write-ahead log, which these two bytes ask for.
            database.deserialize(data[:18] + b"\1\1" + data[20:])
            query = "SELECT name, rootpage FROM sqlite_master WHERE type IN ('table', 'view')"
            root_pages = dict(database.execute(f"{query} AND name NOT GLOB 'sqlite_*'"))
            if name is not None and name not in root_pages:
                fix = f"Name one of {listed(root_pages)}."
                file.faults.stop(None, None, "the database has no such table", fix)
            file.report.unpublished.update(root_pages)
            stored = [table for table, page in root_pages.items() if page]
            names = [name] if name else stored
            name = results_sheet({one: select(one, 0) for one in names}, "table", file)
            file.report.unpublished.discard(name)
            rows = select(name) if name else []
    except sqlite3.Error as error:
        message = f"not a database that can be read ({error})"
        file.faults.stop(None, None, message, "Get the whole file.")
    file.format = f"SQLite (table {listed([name])})"
    return grid_table(batched(rows, first=0), file, has_titles=False)
