"""A row per game, with a group of columns for each seat: `home_team, home_score, away_team, ...`"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from placings.games.flags import YES
from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.draft import Draft
from placings.readers.file import BadCellError
from placings.readers.layouts.column_groups import (
    STEMS,
    by_words,
    grouped_fields,
    interleaved,
    looser_marks,
    marks_of,
    repeated_header,
    sides_of,
)
from placings.readers.layouts.game_fields import game_fields
from placings.readers.layouts.partners import (
    are_winners_a_side,
    columns_of_sides,
    labels_of,
    names_side,
    opposing_side,
    players_of_row,
    with_partners,
)
from placings.readers.reading import Layout, Reading, Spare
from placings.readers.table import Table
from placings.readers.values import text
from placings.readers.values.winners import side_labels
from placings.readers.vocabulary import (
    AND,
    GAME_OF_ROW,
    OPPONENTS,
    RESULTS,
    SIDES,
    USUAL,
    is_seat_label,
    is_sided,
    is_usual,
    members_of,
    plain,
)
from placings.support.arrays import Bools

_FORMS = [form for stem in STEMS for form in (f"{stem}{{}}", f"{{}}{stem}", f"{stem}{{}}name")]
_ORDINALS = ["1st", "2nd", "3rd", *(f"{n}th" for n in range(4, 21))]
_WORDS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]
_PLACES = [
    _ORDINALS,
    _WORDS,
    [f"{word}place" for word in _ORDINALS],
    [f"{word}place" for word in _WORDS],
    ["winner", *_ORDINALS[1:]],
    ["winner", *_WORDS[1:]],
    ["winner", "runnerup", *_WORDS[2:]],
    ["winner", "loser"],
    ["winnername", "losername"],
    ["winners", "losers"],
    ["winningteam", "losingteam"],
]
_OTHER_COLOUR = {"white": "black", "black": "white"}
_DRAWN = text.TIES | text.CHESS_DRAWS | {"d"}
_FIRST_COLUMNS = [
    (form.format(sides[0]), form, sides)
    for sides in SIDES
    for form in [*_FORMS, *(["{}"] if len(sides[0]) > 1 else [])]
]


def seat_columns(reading: Reading) -> Draft | None:
    """Columns named for sides (`model_a`, `home`) or for places (`1st`, `winner` and `loser`)."""
    table = reading.table
    for field in ("player", "order"):
        if keys := reading.mapping(field, table):
            return _grouped(_with_siblings(keys, table), field, keys, reading) if keys[1:] else None
    # Where `player` is spelled out, columns such as `home` and `away` are about something else.
    if len(table.named(["player"])) == 1 and table.named(GAME_OF_ROW[0]):
        return None
    if players_of_row(table, reading):
        return None
    table = _opened(table)
    present = table.by_plain_name
    sided = [list(map(f.format, sides)) for first, f, sides in _FIRST_COLUMNS if first in present]
    if ["white", "black"] in sided:  # `WhiteTeam` is then the player's club
        sided = [names for names in sided if names != ["whiteteam", "blackteam"]]
    is_free = reading.settings.fields.keys().isdisjoint(["player", "order"])
    teams = columns_of_sides(table, reading) if is_free else []
    is_order = bool(teams) and (labels_of(teams) or [""])[0] == "winners"
    teams = teams if is_order or reading.settings.teams is not False else []
    members = {member for key in teams for member in members_of(key)}
    has_losers = "losers" in present and are_winners_a_side(table, reading)
    for field, runs in (
        ("player", sided),
        ("order", _PLACES + [["winner", "losers"]] * has_losers),
    ):
        found = [keys for names in runs if len(keys := _present(names, table, reading)) > 1]
        # Beside the players of its sides, a file may name clubs, which are then what is rated.
        found = [keys for keys in found if not teams or _are_clubs(keys, members, table, reading)]
        # `player1, player2` is only the tail of `player0, player1, player2`.
        found = [keys for keys in found if not any(set(keys) < set(other) for other in found)]
        if found and field not in reading.settings.fields:
            last = table.named({"last", "lastplace"} - reading.spoken_for) * (field == "order")
            return _grouped(table, field, reading.choose(field, found) + last[:1], reading)
    if teams:
        return _grouped(table, "order" if is_order else "player", teams, reading)
    # `Player, Score, Player, Score`
    repeated = repeated_header(USUAL["player"][0] | USUAL["player"][1], table, reading)
    return _grouped(table, "player", repeated, reading) if repeated else None


def _are_clubs(keys: list[str], members: set[str], table: Table, reading: Reading) -> bool:
    names = (name for key in keys for name in table.column(key).values)
    is_named = members.isdisjoint(keys) and not all(map(is_seat_label, names))
    return is_named and not reading.settings.teams


def opponents(reading: Reading) -> Draft | None:
    """`player, opponent, result`: each row tells a game from one player's side."""
    table = reading.table
    rivals = table.named(OPPONENTS - reading.spoken_for)
    side = opposing_side(table, reading)
    if not (rivals or side) or not (player := reading.find("player", table, _is_text)):
        return None
    if (pair := with_partners(player, table, reading)) != player and side:
        return _grouped(table, "player", [pair, side], reading)
    return _grouped(table, "player", [player, rivals[0]], reading) if rivals else None


def _is_text(cell: Any) -> bool:
    return isinstance(cell, str)


def _opened(table: Table) -> Table:
    """With `home.team` and `score.home` as columns, in place of the objects that hold them."""
    keys: list[str] = []
    for key in [] if table.is_grid else table.keys:
        is_about_seats = is_sided(key) or names_side(key) or is_usual("score", key)
        inner = table.sample(key) if is_about_seats else None
        keys += [f"{key}.{name}" for name in inner] if isinstance(inner, Mapping) else [key]
    return Table(keys, table.column, table.lines, is_grid=False) if keys else table


def _with_siblings(paths: list[str], table: Table) -> Table:
    """With `us.goals` as a column, where `us.players` is read."""
    outers = (path.rpartition(".")[0] for path in paths if path not in table.keys)
    objects = {key: table.sample(key) for key in outers if key and AND not in key}
    inner = [
        f"{k}.{name}" for k, one in objects.items() if isinstance(one, Mapping) for name in one
    ]
    return Table([*table.keys, *inner], table.column, table.lines, False) if inner else table


def _present(names: Sequence[str], table: Table, reading: Reading) -> list[str]:
    """The columns of a run of names whose first two are here. Later ones may have gaps."""
    matches = [table.named({name} - reading.spoken_for) for name in names]
    return [keys[0] for keys in matches if keys] if all(matches[:2]) else []


def _grouped(table: Table, by: str, keys: list[str], reading: Reading) -> Draft:
    """`by` is `player` if the columns are seats, and `order` if they are places."""
    reading.layout = Layout.SEAT_COLUMNS
    reading.use(by, keys)
    sides = sides_of(keys)
    marks = [marks_of(key, side) for key, side in zip(keys, sides, strict=True)]
    # Where the columns are the places, a `winner_rank` is a seeding.
    fields = [field for field in reading.seat_fields(table) if (field, by) != ("place", "order")]
    columns = {"player": interleaved(table, keys)}
    if len(keys) == 2 and len(colour := reading.mapping("seat", table)) == 1:
        cells, names = reading.cells("seat", table, colour[0]), table.column(keys[0])
        columns["seat"] = pair_colours(colour[0], cells, names)
        fields.remove("seat")
    by_word = by_words(marks, keys, table, reading)
    columns |= grouped_fields(fields, keys, by_word, table, reading)
    _give_to_members(columns, reading)
    columns |= game_fields(reading, skip=["winner"] if by == "order" else [])
    position = np.tile(np.arange(len(keys)), len(table))
    if by == "player":
        reading.sides = side_labels(keys, sides)
        _add_result(columns, keys, marks, table, reading)
    seated = ~_empty_seats(columns) if len(keys) > 2 else None
    if by == "order":
        versions = {word: group for word, group in by_word.items() if is_usual("version", word)}
        _add_spares(versions, keys, table, reading)
        columns["place"] = Cells(position, list(range(1, len(keys) + 1)))
        if "draw" not in columns and "draw" not in reading.settings.fields:
            for key in table.named({"result", "outcome"} - reading.spoken_for)[:1]:
                verdicts = reading.cells("draw", table, key)
                columns["draw"] = verdicts.map(lambda cell: str(cell).strip().lower() in _DRAWN)
    elif "seat" not in reading.settings.fields:
        columns["seat"] = Cells(position, sides)
    draft = Draft.of(np.full(len(table), len(keys)), table.lines, columns)
    return draft if seated is None else without_empty_seats(draft, seated, reading)


def _give_to_members(columns: dict[str, Cells], reading: Reading) -> None:
    """A field that is named as `a + b` has a value for each of a side's players."""

    def records(side: tuple[Any, ...]) -> list[dict[str, Any]] | None:
        parts = (cell if isinstance(cell, tuple) else (cell,) for cell in side)
        members = (dict(zip(["player", *own], one, strict=True)) for one in zip_longest(*parts))
        return [member for member in members if not text.is_nothing(member["player"])] or None

    own = [f for f in columns if f not in ("player", "score") and AND in reading.label(f)]
    if own and AND in reading.label("order" if "order" in reading.sources else "player"):
        columns["player"] = Cells.zipped([columns.pop(f) for f in ("player", *own)]).map(records)


def pair_colours(key: str, cells: Cells, first_names: Cells) -> Cells:
    """Both seats, from a column with the first player's colour, or one that names who had it."""

    def colour(row: tuple[Any, Any]) -> str | None:
        cell, name = (text.as_text(one) or "" for one in row)
        if cell and (own := plain(key)) in _OTHER_COLOUR:
            is_first = name_key(cell) == name_key(name) or cell.lower() in YES
            return own if is_first else _OTHER_COLOUR[own]
        return next((one for one in _OTHER_COLOUR if plain(cell) in (one, one[0])), None)

    first = Cells.zipped([cells, first_names]).map(colour)
    return Cells.interleaved([first, first.map(_OTHER_COLOUR.get)]).merged()


def _add_spares(
    by_word: dict[str, list[str]], keys: list[str], table: Table, reading: Reading
) -> None:
    for word, group in by_word.items():
        if len(group) == len(keys):
            reading.seat_spares.append(Spare(group, word, partial(interleaved, table, group)))


def _add_result(
    columns: dict[str, Cells],
    keys: list[str],
    marks: list[set[str]],
    table: Table,
    reading: Reading,
) -> None:
    """A looser match of names gives the result if nothing else has, and otherwise the spares."""
    by_word = by_words(looser_marks(marks, sides_of(keys), reading), keys, table, reading)
    _add_spares(by_word, keys, table, reading)
    if not columns.keys().isdisjoint([*RESULTS, "winner"]) and not reading.mapping("wins", table):
        return
    columns |= grouped_fields(["place", "score", "won"], keys, by_word, table, reading)
    if len(keys) == 2 and columns.keys().isdisjoint(RESULTS):
        totals = grouped_fields(["wins"], keys, by_word, table, reading)
        if totals:  # beside them, `drawn` is a number of games and no flag
            columns.pop("draw", None)
            keys = reading.candidates("draws", table) or reading.sources.pop("draw", [])
            for key in (keys or table.named({"d", "t"} - reading.spoken_for))[:1]:
                totals["draws"] = reading.cells("draws", table, key)
        columns |= totals or _pair_result(marks[0], table, reading)


def _pair_result(marks: set[str], table: Table, reading: Reading) -> dict[str, Cells]:
    """A pair's result from one column: `2-1`, a flag such as `home_win`, or one side's points."""
    nulled = {field for field, theirs in reading.settings.fields.items() if theirs is None}
    for key in reading.candidates("score", table, lambda cell: not isinstance(cell, Mapping))[:1]:
        if reading.has_opponent and not re.search(r"[\d½] ?[-–:] ?\d", str(table.sample(key))):
            own = reading.cells("score", table, key)
            return {"score": Cells.interleaved([own, Cells.filled(None, len(table))])}
        if plain(key) == "score" and "winner" not in nulled:
            return {"winner": reading.cells("winner", table, key)}
    marks = marks | ({""} if reading.has_opponent else set())
    flags = {mark + word for mark in marks for word in ("won", "win", "wins")} - reading.spoken_for
    for flag in table.named(flags) if nulled.isdisjoint(["winner", "won"]) else ():
        with suppress(BadCellError):
            won = table.column(flag).map(text.flag)
            reading.use("winner", [flag])
            return {"winner": won.map({True: "1-0", False: "0-1"}.get)}
    return {}


def _empty_seats(columns: dict[str, Cells]) -> Bools:
    empty = columns["player"].where(text.is_nothing)
    for field in columns.keys() & RESULTS:
        empty &= columns[field].where(text.is_nothing)
    return empty


def without_empty_seats(draft: Draft, seated: Bools, reading: Reading) -> Draft:
    for line in draft.lines[draft.count(seated) == 0].tolist():
        reading.report.warn(f"{reading.faults.where(line)} has no players and is passed over.")
    return draft.with_seats(seated)
