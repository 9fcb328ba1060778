"""In a table with a row per seat: signs that the rows with one id are not one game."""

import numpy as np

from placings.readers.cells import occurrences
from placings.readers.draft import Draft
from placings.readers.file import naming
from placings.readers.layouts import seat_rows
from placings.readers.layouts.game_fields import holds_titles
from placings.readers.reading import Reading, Spare
from placings.readers.values import text
from placings.readers.values.versions import player_codes
from placings.readers.vocabulary import MOMENTS, OPPONENTS, is_part_of_id, is_side, mentions, plain
from placings.support.arrays import Bools, Floats, Ints, distinct_rows
from placings.support.wording import quoted

_RARE = 0.1
_FIX = "Remove the extra row. If these are different games, give each its own id."
_REMATCHES = {"rematches": True}, {"rematches": False}


def checked_games(rows: Draft, reading: Reading) -> Draft:
    """The games that parsed rows make."""
    game = seat_rows.game_of_row(rows, reading)
    by_game = np.argsort(game, kind="stable")
    seat_rows.settle_winner_column(rows, game, reading)
    kept = by_game[seat_rows.first_copies(rows, game, reading)[by_game]]
    for spare in reading.spares(rows):
        if plain(spare.name) in MOMENTS:
            _check_snapshots(spare, rows, game, reading)
        if plain(spare.name) in OPPONENTS:
            _check_opponents(spare, rows, game, reading)
        elif reading.is_guess("id") and not (is_side(spare.name) or mentions(spare.name, "team")):
            _check_split(spare, rows, game, kept, reading)
    # A title or a date is not made to tell games apart, so even identical rows may be a rematch.
    dates = set(reading.sources.get("finished_at", ()))
    is_label = not dates.isdisjoint(reading.sources["id"]) or holds_titles(rows.columns["id"])
    if is_label and reading.settings.rematches is None:
        _check_players(rows, game[by_game], by_game, True, reading)
    _check_seats(rows, game[kept], kept, reading)
    if not is_label and reading.settings.rematches is None:
        _check_players(rows, game[kept], kept, False, reading)
    _check_lone_rows(rows, game, reading)
    return seat_rows.gathered(rows, game, kept, reading)


def _check_opponents(spare: Spare, rows: Draft, game: Ints, reading: Reading) -> None:
    """Rows that each name an opponent are games of two."""
    names = set(map(text.as_text, spare.load().values))
    if (is_crowded := np.bincount(game)[game] > 2).any() and names & {
        *rows.columns["player"].values
    }:
        message = "pairs the players off within one game"
        remedies = naming("player", reading.sources["player"] + spare.keys), {"ignore": spare.keys}
        fix = "Read each row as a game of two, or list the column under `ignore`."
        reading.reject(rows.lines[is_crowded.argmax()], spare.name, message, fix, *remedies)


def _check_snapshots(spare: Spare, rows: Draft, game: Ints, reading: Reading) -> None:
    """The same players at several turns of a game are its progress, and not several results."""
    moment, players = spare.load().codes, player_codes(rows)
    visit = distinct_rows(np.column_stack([game, moment]))[1]
    again = _repeats(game, players) & ~_repeats(visit, players) & (np.bincount(visit)[visit] > 1)
    if 3 * again.sum() > len(game):
        fix = "Keep only the rows of each game's end, in the file or with `rows`."
        reading.reject(
            rows.lines[again.argmax()], spare.name, "lists a game at several moments", fix
        )


def _check_split(spare: Spare, rows: Draft, game: Ints, kept: Ints, reading: Reading) -> None:
    """An unread column that cuts games into parts, nearly all with seats enough for a game."""
    cells, place = spare.load(), rows.column("place").array(float)
    if is_part_of_id(spare.name):
        cells = cells.map(text.as_text).merged()
        given = np.flatnonzero(cells.given())
        part = distinct_rows(np.column_stack([game[given], cells.codes[given]]))[1]
    elif len(cells.values) < len(game):
        # Under any other name, it must cut between rows, and not just part winners from losers.
        given = kept
        steps = (np.diff(codes[given], prepend=-1) != 0 for codes in (game, cells.codes))
        part = np.cumsum(np.logical_or(*steps)) - 1
    else:
        return
    whole = np.zeros(part.max(initial=-1) + 1, np.int64)
    whole[part] = game[given]
    is_cut = np.bincount(whole)[whole] > 1
    if not is_cut.any() or (np.bincount(part)[is_cut] == 1).mean() > _RARE:
        return
    if not is_part_of_id(spare.name):
        has_first = np.bincount(part, place[given] <= 1) > 0
        is_flag = len(cells.values) == 2 and is_cut.all()
        if is_flag or not (np.isnan(place).all() or has_first[is_cut].all()):
            return
    first = given[np.argmax(is_cut[part])]
    message = f"differs among the rows of game {quoted(rows.columns['id'][first])}"
    fix = "If these are different games, name every column of the id. If not, `ignore` it."
    remedies = naming("id", reading.sources["id"] + spare.keys), {"ignore": spare.keys}
    reading.reject(rows.lines[first], spare.name, message, fix, *remedies)


def _check_lone_rows(rows: Draft, game: Ints, reading: Reading) -> None:
    """A guessed id should not leave most rows alone; one that we put together, not any."""
    alone = np.bincount(game)[game] == 1
    allowed = 0 if len(reading.sources["id"]) > 1 and "id" not in reading.mapped else 0.5
    if reading.is_guess("id") and len(game) > 1 and alone.mean() > allowed:
        message = f"{alone.sum():,} of {len(game):,} rows would be games with one seat"
        fix = "Name the columns that the rows of a game share."
        reading.lacking = "id"
        line = rows.lines[alone.argmax()]
        reading.reject(line, reading.label("id"), message, fix, naming("id", reading.sources["id"]))


def _repeats(game: Ints, codes: Ints) -> Bools:
    """True for each row whose code an earlier row of its game has."""
    repeated = np.ones(len(game), np.bool_)
    repeated[np.unique(game * (codes.max(initial=0) + 1) + codes, return_index=True)[1]] = False
    return repeated


def _check_seats(rows: Draft, game: Ints, kept: Ints, reading: Reading) -> None:
    if "seat" not in rows.columns:
        return
    ids, seats = rows.columns["id"].take(kept), rows.columns["seat"].merged().take(kept)
    reading.faults.add_where(
        _repeats(game, seats.codes) & seats.given(),
        rows.lines[kept],
        reading.label("seat"),
        lambda n: (
            f"seat {quoted(seats[n])} is repeated in game {quoted(ids[n])}",
            _FIX,
            _REMATCHES[0],
        ),
    )


def _check_players(rows: Draft, game: Ints, kept: Ints, is_label: bool, reading: Reading) -> None:
    """A player may hold several seats, but the same rows can be a slip, or two games."""

    def told(row: int) -> str:
        player, name = (quoted(rows.columns[field][kept[row]]) for field in ("player", "id"))
        if again[row]:
            return f"{player} has more than one row in game {name}"
        return f"the rows of {name} look like more than one game"

    players, sizes = player_codes(rows)[kept], np.bincount(game)
    again = _repeats(game, players) & ~rows.column("seat").given()[kept]
    repeaters = np.bincount(game[again][~_repeats(game[again], players[again])], None, len(sizes))
    place = rows.column("place").array(float)[kept]
    restarts = (np.bincount(game, place == 1) > 1) & (np.bincount(game, place == 2) > 1)
    strays = _strays(game, kept)
    if is_label:
        parted = seat_rows.after_blank_rows(rows, rows.columns["id"].codes, reading)[kept]
        strays |= np.bincount(game, parted & (np.diff(game, prepend=-1) == 0)) > 0
        is_several = (repeaters > 0) | strays | (restarts & _falls(game, place))
    else:
        is_several = (restarts & (repeaters > 1)) | (strays & (restarts | (repeaters > 0)))
        if again.any() and np.isnan(place).all():
            rounds = _in_rounds(game, players) & (repeaters > 1)
            is_several |= rounds & (2 * rounds.sum() > (repeaters > 0).sum())
    if is_several.any():
        faulty = is_several[game]
        row = int(np.argmax(faulty * (1 + again)))
        fix = f"{_FIX} If a player can hold several seats, add a `seat` column."
        # An id that we only guess at, and that seats players twice, is likelier to be wrong.
        remedies = _REMATCHES[: 1 if "id" in reading.on_trial else 2]
        reading.reject(rows.lines[kept[row]], reading.label("player"), told(row), fix, *remedies)
    is_odd = (repeaters > 1) & ((sizes > sizes.min()) | (len(sizes) == 1))
    doubtful = again & (is_odd | ((repeaters > 0).mean() < _RARE))[game]
    if doubtful.any() and not reading.is_named("id"):
        row = int(np.argmax(doubtful))
        reading.report.warn(
            f"{reading.faults.where(rows.lines[kept[row]])}: {told(row)}. {_FIX}"
            " If a player can hold several seats, set `rematches: false`."
        )


def _falls(game: Ints, place: Floats) -> Bools:
    """The games whose places do not only rise from row to row."""
    return np.bincount(game[1:], (np.diff(game) == 0) & (np.diff(place) < 0), game[-1] + 1) > 0


def _in_rounds(game: Ints, players: Ints) -> Bools:
    """The games where everyone has as many rows, and nobody a second before all have had one."""
    seat = distinct_rows(np.column_stack([game, players]))[1]
    steps = np.diff(game) == 0
    is_off = steps & ((np.diff(occurrences(seat)) < 0) | (np.diff(np.bincount(seat)[seat]) != 0))
    in_rounds: Bools = np.bincount(game[1:], is_off, game[-1] + 1) == 0
    return in_rounds


def _strays(game: Ints, kept: Ints) -> Bools:
    """The games whose rows are in more than one place, in a file that is mostly game by game."""
    position = np.cumsum(np.bincount(kept))[kept]
    within = np.diff(game) == 0
    jumps = within & (np.diff(position) > 1)
    is_by_game = 2 * jumps.sum() < within.sum()
    return np.bincount(game[1:], jumps & is_by_game, game[-1] + 1) > 0
