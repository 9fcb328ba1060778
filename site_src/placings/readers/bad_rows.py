"""Bad rows: those with a name that is not on the `roster`, and setting aside any with a fault."""

from dataclasses import replace

import numpy as np

from placings.errors import MOST_PROBLEMS, PlacingsError, Problem
from placings.games.chronology import in_the_future
from placings.games.names import alias_targets, final_key, name_key, name_slug
from placings.games.privacy import is_address
from placings.games.rules import outcomes_of
from placings.games.table import Games
from placings.readers.fields import as_list, short_name
from placings.readers.file import Faults, File
from placings.readers.mapping.winners import is_by_row
from placings.readers.reading import Reading, read_table
from placings.readers.table import Table
from placings.readers.values.text import is_blank, word_of
from placings.settings import Settings
from placings.support.arrays import Bools
from placings.support.report import Report
from placings.support.wording import counted, nearest, quoted

# One person may get a form wrong a few times running. This many is more likely a new format.
MOST_BAD_IN_A_ROW = 5

BadRows = dict[int, Problem]  # by line, or by the index of a game


def read_sound_rows(reading: Reading) -> Games:
    """As `read_table`, but each row with a fault of its own is set aside, with its whole game."""
    table, file = reading.table, reading.file
    bad: BadRows = {}
    if not file.faults.is_of_file:  # lines that the format could not read
        bad, file.faults = file.faults.rows, Faults(file.faults.name, file.faults.pooled)
    is_left_out = np.isin(table.lines, list(bad))
    while True:
        reading.table = table.take(np.flatnonzero(~is_left_out)) if bad else table
        try:
            games = read_table(reading)
        except PlacingsError:
            faults = reading.stopped.faults if reading.stopped else file.faults
            is_faulty = np.isin(table.lines, list(faults.rows)) & ~is_left_out
            if faults.is_of_file or not is_faulty.any() or (is_faulty | is_left_out).all():
                raise
            bad |= faults.rows
            is_left_out |= is_faulty
            reading.stopped = None
            continue
        if not (bad and reading.mapping):
            break
        reading.stopped = file.on_trial(reading.mapping)  # in case the next line raises
        in_bad_games = _rows_of_their_games(bad, table, reading.stopped)
        reading.stopped = None
        if not (in_bad_games & ~is_left_out).any():
            break
        is_left_out |= in_bad_games
    file.report.set_aside += [bad[line] for line in sorted(bad)]
    return games


def _rows_of_their_games(bad: BadRows, table: Table, file: File) -> Bools:
    """The rows that share a game with a bad one. Raises if there is no telling which those are."""
    is_bad = np.isin(table.lines, list(bad))
    if file.settings.fill_down:
        raise _cannot_skip(bad, "with `fill_down`, other rows may depend on it")
    if not is_by_row(file):
        return is_bad
    columns = as_list(file.settings.fields["id"])
    ids = list(zip(*(table.column(table.resolve(c) or c).tolist() for c in columns), strict=True))
    bad_ids = [ids[row] for row in np.flatnonzero(is_bad)]
    is_id_in_doubt = (
        not set(bad) <= set(table.lines.tolist())
        or any(is_blank(cell) for cells in bad_ids for cell in cells)
        or any(short_name(c) in (p.field or "").split(", ") for c in columns for p in bad.values())
    )
    if is_id_in_doubt:
        raise _cannot_skip(bad, "it is a seat, and its game is not known")

    def key(cells: tuple[object, ...]) -> tuple[str, ...]:
        return tuple(name_key(word_of(cell)) for cell in cells)

    bad_keys = set(map(key, bad_ids))
    return np.array([key(cells) in bad_keys for cells in ids])


def _cannot_skip(bad: BadRows, why: str) -> PlacingsError:
    return PlacingsError(f"A bad row cannot be set aside: {why}.", *bad.values())


def screened(games: Games, settings: Settings, report: Report, earlier: int) -> Games:
    """One source's games, less the bad ones if `bad_rows` says so. Otherwise those are an error.

    `earlier` is how many rows had been set aside before this source was read.
    """
    bad = _off_the_roster(games, settings)
    if settings.bad_rows == "stop":
        if bad:
            raise PlacingsError(*bad.values())
        return games
    bad |= _in_the_future(games, settings) | _with_addresses(games, settings)
    report.set_aside += [bad[game] for game in sorted(bad)]
    if bad:
        games = _without_unseated(games.take(np.delete(np.arange(len(games)), list(bad))))
    if problems := report.set_aside[earlier:]:
        _refuse_new_format(games, problems)
        lines = [f"Set aside {counted(len(problems), 'bad row')}:", *problems[:MOST_PROBLEMS]]
        report.note("\n".join(map(str, lines)))
    return games


def _off_the_roster(games: Games, settings: Settings) -> BadRows:
    roster = settings.roster
    if roster is None:
        return {}
    if isinstance(roster, str):  # an arena has put a list in its place
        fix = "List the names, or use `build`, which reads the arena's profiles."
        raise PlacingsError(Problem("there are no profiles here", field="roster", fix=fix))
    targets = alias_targets(settings.aliases)
    allowed = {final_key(name, targets) for name in (*roster, *settings.without)}
    faults: dict[int, tuple[str, str]] = {}
    for code, name in enumerate(games.names):
        key = final_key(name, targets)
        # A profile's file may be named by its player's slug.
        if key not in allowed and name_slug(key) not in allowed:
            near = nearest(name, roster) if len(faults) < MOST_PROBLEMS else []
            fix = (
                f"Did you mean {quoted(near[0])}?" if near else "Correct it, or add it to `roster`."
            )
            faults[code] = f"{quoted(name)} is not on the roster", fix
    if settings.bad_rows == "skip":  # a void game is published, and so would the name be
        return _seating(games, faults)
    is_void = games.column("void").astype(bool)
    is_void |= np.array([one in settings.void for one in games.column("id").tolist()], bool)
    return {game: p for game, p in _seating(games, faults).items() if not is_void[game]}


def _with_addresses(games: Games, settings: Settings) -> BadRows:
    if "player" in settings.publish:
        return {}
    targets = alias_targets(settings.aliases)
    fault = "holds an e-mail address or a local link", "Write the player's name."
    names = (targets.get(name_key(name), name) for name in games.names)
    return _seating(games, {code: fault for code, name in enumerate(names) if is_address(name)})


def _seating(games: Games, faults: dict[int, tuple[str, str]]) -> BadRows:
    """The games that seat a player who has a message and a fix among `faults`."""
    seats = np.flatnonzero(np.isin(games.player, list(faults)))
    pairs = zip(games.game_of_seat[seats].tolist(), games.player[seats].tolist(), strict=True)
    return {game: games.problem(game, "player", *faults[player]) for game, player in pairs}


def _in_the_future(games: Games, settings: Settings) -> BadRows:
    is_future = in_the_future(games)
    if is_future.any():  # a fixture may be
        is_future &= outcomes_of(games, settings).rated
    fault = "finished_at", "is in the future", "Correct the date."
    return {game: games.problem(game, *fault) for game in np.flatnonzero(is_future).tolist()}


def _without_unseated(games: Games) -> Games:
    seated, player = np.unique(games.player, return_inverse=True)
    return replace(games, player=player, names=[games.names[code] for code in seated])


def _refuse_new_format(games: Games, problems: list[Problem]) -> None:
    """Stop if the newest rows are all bad. They are the last, unless a file lists them first."""
    direction = 1
    if len(games.files) == 1 and len(games) > 1 and games.line[0] > games.line[-1]:
        direction = -1
    files = (games.files[file] for file in games.file.tolist())
    newest_good = max(zip(files, (direction * games.line).tolist(), strict=True), default=("", 0))
    newest = [p for p in problems if (p.file or "", direction * (p.line or 0)) > newest_good]
    if len(newest) >= MOST_BAD_IN_A_ROW or not len(games):
        message = f"The newest {len(newest):,} rows are all bad, so the format may have changed."
        raise PlacingsError(message, *newest)
