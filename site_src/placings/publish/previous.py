"""The site that a build replaces: finding it, and what its boards and games showed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import msgspec

from placings.arena import Arena
from placings.board.board import Board
from placings.board.build import prepared
from placings.board.schema import Previous, Standing
from placings.errors import PlacingsError, Problem
from placings.games.diff import Diff, diff
from placings.games.ids import with_ids
from placings.games.names import alias_targets, final_key, name_key
from placings.games.rules import outcomes_of
from placings.games.types import Game
from placings.publish.built_site import GAMES, RATINGS, BuiltSite, Outline, Row
from placings.readers.file import Change, changed
from placings.readers.reading import Reading
from placings.readers.saving import earlier_mappings
from placings.site.api import board_path
from placings.support.report import Report


@dataclass
class LastBuild:
    site: BuiltSite
    outline: Outline
    games: bytes  # its games.jsonl; emptied once compared, as it can be hundreds of megabytes
    changes: Diff | None = None  # from its games to the new build's, if those were asked for


class _GameId(msgspec.Struct, gc=False):
    id: str


def read_last_build(site: BuiltSite, optional: bool, report: Report) -> LastBuild | None:
    """Read the ratings and games that a site published; None if there is no site.

    One that cannot be read is an error, unless it is `optional`.
    """
    try:
        if (data := site.find(RATINGS)) is None:
            return None
        outline = site.decode(data, RATINGS, Outline)
        games = site.find(GAMES) if optional else site.read(GAMES)
        return LastBuild(site, outline, games or b"")
    except PlacingsError as error:
        message = f"the previous site cannot be checked for lost games: {error.problems[0].message}"
        problem = error.problems[0]._replace(message=message, fix=None)
        if not optional:
            fix = "Try again. A private site needs a login, so skip this check: --allow-shrink."
            raise PlacingsError(problem._replace(fix=fix)) from None
        report.note(str(problem))
        return None


def read_named_build(
    address: str, url: str | None, out: Path, optional: bool, report: Report
) -> LastBuild | None:
    """Read the site that `--previous` names.

    If there is none, this is a first deploy where `address` is the new site's `url`, its `out`
    folder or an empty folder. Any other address is taken for a mistake.
    """
    site = BuiltSite.at(address)
    if last := read_last_build(site, optional, report):
        return last
    if site.is_remote:
        is_first_deploy = site.name().lower() == BuiltSite.at(url or "").name().lower()
    else:
        folder = Path(site.root)
        is_empty = folder.is_dir() and not any(folder.iterdir())
        is_first_deploy = is_empty or folder.resolve() == out.resolve()
    if not (is_first_deploy or optional):
        fix = "Check --previous. For a first deploy, give the same address to --url."
        raise PlacingsError(Problem("there is no site here to compare with", site.name(), fix=fix))
    report.note(f"There is no site at {site.name()} yet to compare the games with.")
    return None


def changes_since(last: LastBuild, lines: bytes, aliases: Mapping[str, list[str]]) -> Diff:
    """What the `lines` of a new games.jsonl add to the last build's games, change and remove."""
    old = last.games
    if lines.startswith(old):
        old, lines = b"", lines[len(old) :]
    before, after = (last.site.decode_lines(data, GAMES, Game) for data in (old, lines))
    targets = alias_targets(aliases)
    return diff(before, after, cache(lambda name: final_key(name, targets)))


def with_previous(boards: list[Board], last: LastBuild) -> list[Board]:
    """Give each board its last ratings, so that cards can explain the move that readers saw.

    If the last site cannot be read, the boards stay as they are.
    """
    with suppress(PlacingsError):
        known = {game.id for game in last.site.decode_lines(last.games, GAMES, _GameId)}
        return [replace(board, previous=_previous(board, last.site, known)) for board in boards]
    return boards


def _previous(board: Board, whole_site: BuiltSite, known_ids: set[str]) -> Previous:
    site = whole_site.inside(board_path(board.name)) if board.name else whole_site
    ids = board.entries.column("id")[board.rated.games].tolist()
    new = [game for game in ids if game not in known_ids]
    if len(new) == len(ids) or (data := site.find(RATINGS)) is None:
        return Previous()
    rows = site.decode(data, RATINGS, Outline).players
    by_elo = board.settings.rating == "elo"
    if not new and _figures(rows, by_elo) == _figures(board.players, by_elo):
        return site.previous()  # its readers have seen nothing since that move
    rows = [row for row in rows if row.player in board.standing_of]
    ratings = {row.player: row.rating for row in rows if row.status != "unlinked"}
    elo = {row.player: row.elo for row in rows if row.elo is not None}
    return Previous(ratings, new, elo if by_elo else {})


def _figures(rows: Sequence[Row | Standing], by_elo: bool) -> dict[str, float | None]:
    return {row.player: row.elo if by_elo else row.rating for row in rows}


def agreeing_reading(arena: Arena, published: bytes, first: Iterable[Change]) -> Change | None:
    """Find settings under which the arena's source still gives every `published` result.

    New rows can change how a file is guessed to be read. This tries the `first` changes, and then
    the mappings that fewer rows gave.
    """

    def candidates() -> Iterator[Change]:
        yield from first
        readings: list[Reading] = []
        with suppress(PlacingsError):
            arena.read_games(Report(), readings)
        yield from earlier_mappings(readings, arena.settings)

    try:
        games = msgspec.json.Decoder(Game).decode_lines(published)
    except msgspec.DecodeError:
        return None
    results = {
        (game.id, name_key(seat.player), seat.place or 0) for game in games for seat in game.seats
    }
    return next((change for change in candidates() if results <= _results(arena, change)), None)


def _results(arena: Arena, change: Change) -> set[tuple[str, str, float]]:
    """Each seat's game, player and place, when the games are read with `change` to the settings."""
    arena = replace(arena, settings=changed(arena.settings, change))
    try:
        games = prepared(with_ids(arena.read_games(Report())), arena.settings, Report(), None)
        places = outcomes_of(games, arena.settings).place
    except PlacingsError:
        return set()
    keys = list(map(name_key, games.names))
    ids, players = games.column("id")[games.game_of_seat], (keys[code] for code in games.player)
    return set(zip(ids.tolist(), players, places.tolist(), strict=True))
