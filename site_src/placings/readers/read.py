"""Reading as a whole: what is checked before the first source and after the last."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from placings.errors import PlacingsError, Problem
from placings.games.privacy import without_secrets
from placings.games.table import Games
from placings.readers.fields import MAPPABLE
from placings.readers.file import Batch
from placings.readers.paging import check_saved
from placings.readers.reading import Reading
from placings.readers.repeats import without_repeats
from placings.readers.sources import Reader
from placings.readers.vocabulary import is_usual
from placings.settings import Settings
from placings.settings.types import every_mapping
from placings.support import limits
from placings.support.report import Report
from placings.support.secrets import Secrets
from placings.support.urls import is_url
from placings.support.wording import nearest


def read_games(
    source: Any,
    settings: Settings,
    folder: Path,
    report: Report,
    readings: list[Reading] | None = None,
) -> Games:
    """The games in a source. `readings`, if given, receives how each file was understood."""
    reader = Reader(settings, folder, report, readings=[] if readings is None else readings)
    if isinstance(source, Games):
        return reader.read(source)

    def read() -> Games:
        games = reader.read(source)
        check_saved(file.paging for file in reader.files if file.paging)
        return games

    sources = source if isinstance(source, list | tuple) else [source]
    urls = [text for text in sources if isinstance(text, str) and is_url(text)]
    if not (urls and (secrets := Secrets(urls, settings.headers))):
        return _checked(read, reader)
    try:
        with secrets.kept_out_of(report):
            games = _checked(read, reader)
    finally:
        for reading in readings or ():
            told = ((one, repr(one)) for one in reading.suggestions)
            reading.suggestions = [one for one, text in told if secrets.hidden(text) == text]
    return without_secrets(games, secrets, report)


def games_from_bytes(
    data: bytes, name: str, settings: Settings, report: Report, *, batch: Batch | None = None
) -> Games:
    reader = Reader(settings, Path(), report, batch=batch)
    return _checked(lambda: reader.from_bytes(data, name), reader)


def one_game(game: Any, settings: Settings, report: Report, batch: Batch) -> Games:
    reader = Reader(settings, Path(), report, batch=batch)
    return _checked(lambda: reader.from_objects([game]), reader)


@contextmanager
def uncollected() -> Iterator[None]:
    """Pause the garbage collector, for work that makes millions of objects and no cycles."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def _checked(read: Callable[[], Games], reader: Reader) -> Games:
    mappings = every_mapping(reader.settings)
    for mapping in mappings:
        _check_fields(mapping)
    try:
        # A script may make cycles, as trees of moves do.
        with nullcontext() if any(mapping.read_with for mapping in mappings) else uncollected():
            games = reader.whole(read)
            games = games if reader.batch else without_repeats(games, reader.report)
    except RecursionError:
        message = f"a value is nested past the limit of {limits.NESTING} levels"
        raise PlacingsError(Problem(message, fix="Leave out the nested field.")) from None
    pairs = int((games.sizes * (games.sizes - 1)).sum()) // 2
    for count, limit, what in (
        (len(games), limits.GAMES, "games"),
        (len(games.player), limits.SEATS, "seats"),
        (pairs, limits.SEAT_PAIRS, "pairs of seats that met"),
    ):
        if count > limit:
            message = f"{count:,} {what} is past the limit of {limit:,}"
            raise PlacingsError(Problem(message, fix="Rate a part of the games, such as a season."))
    return games


def _check_fields(settings: Settings) -> None:
    problems = []
    for field, theirs in settings.fields.items():
        if field not in MAPPABLE and not field.startswith(("tags.", "stats.")):
            near = [ours for ours in MAPPABLE if is_usual(ours, field)] or nearest(field, MAPPABLE)
            fix = f"Did you mean `{near[0]}`?" if near else f"Use one of: {', '.join(MAPPABLE)}."
            if theirs in MAPPABLE:
                fix = f"Our name comes first: `{theirs}: {field}`."
            problems.append(Problem("not one of our fields", field=f"fields.{field}", fix=fix))
    for setting in ("labels", "id_ignores"):
        for field in getattr(settings, setting):
            if field not in MAPPABLE and not field.startswith(("tags.", "stats.")):
                fix = "Name our field, such as `winner`, and not the file's column."
                problems.append(
                    Problem("not one of our fields", field=f"{setting}.{field}", fix=fix)
                )
    if settings.fields.get("seats") and not settings.guess:
        fix = "Write each path in full, as in `player: players.{n}.name`."
        problems.append(Problem("is only a hint for guessing", field="fields.seats", fix=fix))
    if problems:
        raise PlacingsError(*problems)
