"""Each seat's Elo before and after its game, and a check of the engine's own standings."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from placings.board.build import prepared
from placings.board.rated import rated_games
from placings.errors import PlacingsError
from placings.games.chronology import in_time_order
from placings.games.names import name_key
from placings.games.rules import outcomes_of
from placings.games.table import Games
from placings.harvest.engine import Engine, Matches
from placings.readers.cells import Cells
from placings.readers.values.names import name_splitter
from placings.replays.stored import player_key
from placings.settings import Settings
from placings.support.arrays import Floats
from placings.support.files import json_errors, read_text
from placings.support.report import Report
from placings.support.wording import quoted

TOLERANCE = 0.05


class EngineStanding(msgspec.Struct):
    """A player's entry in the engine's standings.json."""

    elo: float


@dataclass(frozen=True, eq=False)
class Stamps:
    before: Floats  # per seat; NaN in games that are not rated
    after: Floats
    final: dict[str, float]  # by final name


def elo_stamps(games: Games, settings: Settings, report: Report) -> Stamps:
    """Work out the Elo that the main board would have, without fitting its ratings."""
    before, after = np.full((2, len(games.player)), np.nan)
    games = prepared(games, settings, report, None)
    # The seats' positions ride along in a column, because the games may be put in another order.
    games, order = in_time_order(games.with_columns(position=np.arange(len(before))), report)
    rated = rated_games(games, outcomes_of(games, settings))
    elo = rated.elo(settings.elo, order)
    seats = games.column("position")[rated.seats]
    before[seats], after[seats] = elo.before, elo.after
    return Stamps(before, after, dict(zip(rated.names, elo.final.tolist(), strict=True)))


def cross_check(engine: Engine, matches: Matches) -> int | None:
    """Warn where `standings.json` differs from a replay of the matches. Count those that agree."""
    if (path := engine.file(engine.folder / "standings.json")) is None:
        return None
    try:
        with json_errors(str(path), "not standings", 'Write it like {"name": {"elo": 1012.0}}.'):
            standings = msgspec.json.decode(
                read_text(path), type=dict[str, EngineStanding], strict=False
            )
        games, keys = _as_the_engine_names(matches, list(standings))
        ours = _engine_elo(games, matches.settings, "file")
    except PlacingsError as error:
        engine.report.warn(f"Could not check {path.name}. {error}")
        return None
    is_by_date = matches.settings.elo.order == "date"
    if is_by_date and ours != _engine_elo(games, matches.settings, "date"):
        engine.report.note(
            f"{matches.name} is not in order of date, so the board's Elo differs from the engine's."
            " To follow the engine, set `elo: {order: file}`."
        )
    agreeing = 0
    for (name, theirs), key in zip(standings.items(), keys, strict=True):
        elo = ours.get(key, matches.settings.elo.start)
        if round(abs(theirs.elo - elo), 6) <= TOLERANCE:
            agreeing += 1
        else:
            engine.report.warn(
                f"{path} gives {quoted(name)} an Elo of {theirs.elo}, "
                f"but replaying {matches.name} gives {elo}."
            )
    return agreeing


def _as_the_engine_names(matches: Matches, names: list[str]) -> tuple[Games, list[str]]:
    """The games, and each name's key in them. An engine that lists `bot-v2` rates it apart."""
    games, split = matches.games, name_splitter(matches.settings.player_pattern)
    keys = [player_key(name, matches.settings) for name in names]
    versions = [split(name)[1] if key else None for name, key in zip(names, keys, strict=True)]
    if not any(versions):
        return games, keys

    def versioned_key(seat: tuple[str, str | None]) -> str:
        return name_key("\0".join(filter(None, seat)))

    seats = [Cells(games.player, games.names), Cells.of(games.column("version").tolist())]
    players = Cells.zipped(seats).map(versioned_key).merged()
    games = replace(games, player=players.codes, names=players.values)
    return games, list(map(versioned_key, zip(keys, versions, strict=True)))


def _engine_elo(games: Games, settings: Settings, order: str) -> dict[str, float]:
    """Each player's final Elo as an engine has it: with no game left out, and no alias."""
    columns = {name: column for name, column in games.columns.items() if name != "void"}
    columns["turn_cap"] = np.nan_to_num(games.column("turn_cap"))  # Elo needs no forfeit's weight
    elo = msgspec.structs.replace(settings.elo, order=order)
    settings = msgspec.structs.replace(
        settings, void={}, since=None, where={}, without=[], aliases={}, elo=elo
    )
    final = elo_stamps(replace(games, columns=columns), settings, Report()).final
    return {name_key(name): elo for name, elo in final.items()}
