"""The files under `api/`: a board's figures, and JSON Schemas made from the types."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, Literal

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from placings.board.board import Board
from placings.board.schema import (
    SCHEMA,
    Bucket,
    Card,
    GameView,
    Previous,
    RatingsDocument,
    Run,
    Standing,
    table_fields,
)
from placings.games.names import name_slug
from placings.games.pricing import PriceEntry
from placings.games.transcripts import Step
from placings.games.types import Game
from placings.profiles import Profile
from placings.replays.events import Event
from placings.replays.types import Replay
from placings.settings import BoardSettings, Settings
from placings.settings.types import Wanted
from placings.site.formats import points
from placings.support.progress import track

STEPS_SUFFIX = ".steps.json.gz"

File = tuple[str, bytes | Iterable[bytes]]  # a path, and its content whole or in pieces

_LINES_AT_ONCE = 10_000


class CalibrationDocument(Struct):
    """`api/calibration.json`."""

    schema: int
    run: Run
    calibration: list[Bucket]


class EloStanding(Struct):
    player: str
    slug: str
    elo: float
    games: int
    wins: int


class StandingsDocument(Struct):
    """`api/standings.json`: sequential Elo, highest first."""

    schema: int
    run: Run
    players: list[EloStanding]


class PlayerDocument(Card, frozen=True):
    """`api/players/<slug>.json`.

    `position` is the player's index in `ratings.json`, and `gap_errors[i]` is the standard error
    of its gap to the player at index `i`. The profile is untrusted Markdown, not sanitised.
    """

    profile: Profile | None


class Badge(Struct, rename="camel"):
    """`api/badges/<slug>.json`: a shields.io endpoint."""

    schema_version: Literal[1]
    label: str
    message: str
    color: str


class BoardEntry(Struct):
    """An entry of `api/boards.json`. `path` is from the site's root."""

    name: str
    slug: str
    path: str
    since: str | None
    until: str | None
    where: dict[str, Wanted]


class SiteDocument(Struct):
    """`api/site.json`: what else the pages are drawn from, so that `verify` can draw them too.

    `templates` and `content` are digests of the page templates and of the method pages.
    """

    SETTINGS: ClassVar = (
        *("title", "description", "url", "noun", "simulated", "game_pages", "cards", "boards"),
        *("anchor", "prior", "scoring", "install_from", "timezone", "columns", "words"),
        *("submit_url", "nav", "filters"),
    )

    settings: dict[str, Any]
    templates: str
    content: str
    replays: list[str]  # the games that have one
    navigation: dict[str, str] = {}  # the tabs of the arena's own pages, by address
    most_cards: int | None = None  # the `cards` setting, if it leaves some players without one
    set_aside: list[int | None] = []  # the line of each bad row; null for a game's own file


SCHEMAS: dict[str, Any] = {
    "ratings": RatingsDocument,
    "game": Game,
    "calibration": CalibrationDocument,
    "standings": StandingsDocument,
    "player": PlayerDocument,
    "game-page": GameView,
    "badge": Badge,
    "boards": list[BoardEntry],
    "site": SiteDocument,
    "previous": Previous,
    "settings": Settings,
    "pricing": dict[str, PriceEntry | None],
    "replay": Replay,
    "replay-steps": list[Step],
    "replay-event": Event,
}


def schema_files() -> Iterator[File]:
    for name, kind in SCHEMAS.items():
        # The one type of our own, a date as the operator wrote it, is text.
        schema = msgspec.json.schema(kind, schema_hook=lambda _: {"type": "string"})
        if name == "game":
            # The record has a default only so that `seats` can come last in a line.
            schema["$defs"]["Game"]["required"] = ["seats"]
        document = {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
        yield f"api/schema/{name}.json", msgspec.json.format(msgspec.json.encode(document))


def figure_files(board: Board) -> Iterator[File]:
    """The files that follow from the board alone, with paths from the board's root."""
    run, encode = board.document.run, msgspec.json.encode
    standings = [
        EloStanding(row.player, row.slug, row.elo, row.games, row.wins)
        for row in board.players
        if row.elo is not None
    ]
    standings.sort(key=lambda standing: (-standing.elo, standing.player))
    calibration = CalibrationDocument(SCHEMA, run, board.document.calibration)
    yield "api/ratings.json", encode(board.document)
    yield "api/ratings.csv", ratings_csv(board.players)
    yield "api/calibration.json", encode(calibration)
    yield "api/standings.json", encode(StandingsDocument(SCHEMA, run, standings))
    yield "api/previous.json", encode(board.previous)
    yield "api/games.jsonl", _game_lines(board)


def player_json(card: Card, profile: Profile | None) -> bytes:
    return msgspec.json.encode(PlayerDocument(**asdict(card), profile=profile))


def badge(board: Board, standing: Standing, label: str, colour: str) -> Badge:
    figure = points(standing.elo if board.settings.rating == "elo" else standing.rating)
    if standing.rank is None:
        return Badge(1, label, f"{figure} · {standing.status}", "lightgrey")
    return Badge(1, label, f"#{standing.rank} · {figure}", colour.removeprefix("#"))


def board_path(name: str | None) -> str:
    """A board's folder, from the site's root. The main board has no name."""
    return "" if name is None else f"boards/{name_slug(name)}/"


def board_entry(rule: BoardSettings) -> BoardEntry:
    since = str(rule.since) if rule.since else None
    until = str(rule.until) if rule.until else None
    return BoardEntry(
        rule.name, name_slug(rule.name), board_path(rule.name), since, until, rule.where
    )


def _game_lines(board: Board) -> Iterator[bytes]:
    encoder, count = msgspec.json.Encoder(), len(board.games)
    starts = range(0, count, _LINES_AT_ONCE)
    for start in track(starts, "Writing games", len(starts)):
        part = board.download.take(np.arange(start, min(start + _LINES_AT_ONCE, count)))
        yield encoder.encode_lines(part.records())


def ratings_csv(players: list[Standing]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    # Excel needs a byte-order mark to show accents. A reader that does not expect one glues it to
    # the first heading, so the first column is one that nobody needs.
    columns = table_fields(players)
    writer.writerow(["row", *columns])
    for row, standing in enumerate(players, 1):
        cells = msgspec.to_builtins(standing)
        for field in ("player", "version"):
            cells[field] = cells[field] and _formula_escaped(cells[field])
        writer.writerow([row, *map(cells.get, columns)])
    return text.getvalue().encode("utf-8-sig")


def _formula_escaped(name: str) -> str:
    """Text that no spreadsheet runs, even one that splits cells at semicolons."""
    return ";".join(
        f"'{part}" if part.lstrip(' "').startswith(tuple("=+-@＝＋－＠")) else part
        for part in name.split(";")
    )
