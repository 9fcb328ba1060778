"""A table with a row of facts for each player, in any format that games may have."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from placings.errors import PlacingsError, Problem
from placings.readers.file import Faults, File
from placings.readers.formats import tables_in
from placings.readers.paths import split_sheet
from placings.readers.vocabulary import plain
from placings.settings import Settings
from placings.support.files import unpacked
from placings.support.report import Report
from placings.support.urls import is_url
from placings.support.wording import listed

# Each fact's plain names. No other column is read, so none can be published by mistake.
FACTS = {
    "name": ("name", "displayname"),
    "organisation": ("organisation", "organization", "org"),
    "licence": ("licence", "license"),
    "released": ("released", "releasedate"),
}
_PLAYER = ("player", "model", "team", "id", "name")


class Row(NamedTuple):
    file: str
    line: int
    player: str
    facts: dict[str, Any]


def fact_rows(source: str, folder: Path, noun: str, report: Report) -> Iterator[Row]:
    """`source` is a path from `folder`, with `#SHEET` if the file has several."""
    fix = "Give the path of a file, from the settings file's folder."
    if is_url(source):
        raise PlacingsError(Problem("is an address", field="profiles", fix=fix))
    path, sheet = split_sheet(source)
    name = str(folder / path)
    try:
        data = (folder / path).read_bytes()
    except OSError as error:
        problem = Problem(f"cannot be read ({error.strerror})", name, field="profiles", fix=fix)
        raise PlacingsError(problem) from None
    words = [word for own in FACTS.values() for word in own]
    # A header is told from a title by the columns that the settings mention.
    file = File(Faults(name), Settings(ignore=[*_PLAYER, noun, *words]), report)
    tables = tables_in(unpacked(data, name), file, sheet)
    file.faults.stop_if_any()
    if not tables:
        report.warn(f"profiles: {name} has no rows.")
    for table in tables:
        keys = [key for word in ("player", plain(noun), *_PLAYER) for key in table.named([word])]
        found = {
            fact: key
            for fact, own in FACTS.items()
            for key in table.named(own)
            if [key] != keys[:1]
        }
        if not (keys and found):
            message = (
                f"has no column of {'facts' if keys else 'players'}, only {listed(table.keys)}"
            )
            fix = f"Give it a `player` column, and any of {', '.join(FACTS)}."
            raise PlacingsError(Problem(message, name, fix=fix))
        columns = (table.column(key).tolist() for key in (keys[0], *found.values()))
        for line, *cells in zip(table.lines.tolist(), *columns, strict=True):
            player, *values = map(_text, cells)
            yield Row(name, line, str(player or ""), dict(zip(found, values, strict=True)))


def _text(cell: Any) -> Any:
    """A spreadsheet holds the name 7 as the number 7.0."""
    return f"{cell:.15g}" if type(cell) in (int, float) else cell
