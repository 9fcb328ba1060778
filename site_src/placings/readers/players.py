"""A table with a row of facts for each player, in any format that games may have."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from placings.errors import PlacingsError, Problem
from placings.games.privacy import label
from placings.readers.fields import plain
from placings.readers.file import Faults, File
from placings.readers.formats import tables_in
from placings.readers.paths import split_sheet
from placings.readers.values.dates import day_in
from placings.readers.values.text import is_nothing
from placings.settings import Settings
from placings.support.files import unpacked
from placings.support.report import Report
from placings.support.urls import is_url
from placings.support.wording import listed

# Each fact's plain names. Only `filters` adds to them, so no column is published by mistake.
FACTS: dict[str, tuple[str, ...]] = {
    "name": ("name", "displayname"),
    "organisation": ("organisation", "organization", "org", "company", "developer"),
    "licence": ("licence", "license"),
    "released": ("released", "releasedate", "release"),
}
_PLAYER = ("player", "model", "team", "id", "name")


class Row(NamedTuple):
    file: str
    line: int
    player: str
    facts: dict[str, Any]


def fact_rows(
    source: str, folder: Path, settings: Settings, own_facts: list[str], report: Report
) -> Iterator[Row]:
    """`source` is a path from `folder`, with `#SHEET` if the file has several."""
    noun = settings.noun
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
    wanted = FACTS | {fact: (plain(fact),) for fact in own_facts}
    words = [word for names in wanted.values() for word in names]
    # A header is told from a title by the columns that the settings mention.
    file = File(Faults(name), Settings(ignore=[*_PLAYER, noun, *words]), report)
    tables = tables_in(unpacked(data, name), file, sheet)
    file.faults.stop_if_any()
    if not tables:
        report.warn(f"profiles: {name} has no rows.")
    for table in tables:
        keys = [key for word in ("player", plain(noun), *_PLAYER) for key in table.named([word])]
        player_key = keys[0] if keys else None
        found = {
            fact: key
            for fact, names in wanted.items()
            for key in table.named(names)
            if key != player_key
        }
        if not (keys and found):
            message = (
                f"has no column of {'facts' if keys else 'players'}, only {listed(table.keys)}"
            )
            fix = f"Give it a `player` column, and any of {', '.join(wanted)}."
            raise PlacingsError(Problem(message, name, fix=fix))
        if unread := [key for key in table.keys if key not in (keys[0], *found.values())]:
            report.note(f"Not read from {name}: {listed(unread)}.")
        columns = (table.column(key).tolist() for key in (keys[0], *found.values()))
        for line, *cells in zip(table.lines.tolist(), *columns, strict=True):
            player, *values = map(_text, cells)
            facts = dict(zip(found, values, strict=True))
            for fact in facts.keys() - {"name"}:
                if is_nothing(value := facts[fact]):
                    facts[fact] = None
                elif fact == "released":
                    facts[fact] = day_in(str(value), settings.date_order) or value
                elif isinstance(value, str) and label(value) != value:
                    report.note(
                        f"Held back the {fact} on line {line} of {name}: it may be private."
                    )
                    facts[fact] = None
            yield Row(name, line, str(player or ""), facts)


def _text(cell: Any) -> Any:
    """A spreadsheet holds the name 7 as the number 7.0, and a tick as true."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return f"{cell:.15g}" if type(cell) in (int, float) else cell
