"""Columns for each player: a row per game, as in `"{player} Placement"`, or a cross-table."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import combinations, permutations, product

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells
from placings.readers.draft import Draft
from placings.readers.layouts.game_fields import game_fields
from placings.readers.layouts.seat_columns import without_empty_seats
from placings.readers.reading import Layout, Reading
from placings.readers.table import Table
from placings.readers.values import text
from placings.readers.vocabulary import (
    KNOWN,
    PLACEHOLDER,
    RESULTS,
    is_seat_label,
    is_sided,
    is_usual,
    mentions,
    plain,
)
from placings.support.wording import quoted

_PARTS = "round|r|game|g|set|hole|leg|heat|week|day|period|half|q|judge|player|p|team"
SUMS = frozenset({"total", "totals", "sum", "average", "avg", "mean", "notes", "comments"})


def opposing_rows(table: Table) -> tuple[str, dict[int, str]] | None:
    """The column that lists the players who also head columns, and each such row's own column."""
    heads = {name_key(key): key for key in table.keys if plain(key) not in SUMS}
    for key in table.keys[:2] if table.is_grid and len(table) <= len(table.keys) + 2 else ():
        names = (name_key(text.as_text(cell) or "") for cell in table.column(key).tolist())
        own = {row: heads[n] for row, n in enumerate(names) if heads.get(n, key) != key}
        if len(set(own.values())) == len(own) > max(1, len(table) / 2):
            return key, own
    return None


def cross_table(reading: Reading) -> Draft | None:
    """Each cell holds its row's wins against its column, or their score such as `2-1`."""
    table, fields = reading.table, reading.settings.fields
    field = next((f for f in ("wins", "winner") if fields.get(f) == PLACEHOLDER), None)
    if field is None or (found := opposing_rows(table)) is None:
        return None
    key, own = found
    reading.layout = Layout.CROSS_TABLE
    reading.mapped.add(field)
    # Rows and columns may be matched by number, with the names in a column of their own.
    names = reading.find("player", table) or key
    reading.use("player", list(dict.fromkeys([names, key])))
    reading.use(field, list(own.values()))
    for row, name in enumerate(table.column(key).tolist()):
        if row not in own and not text.is_nothing(name) and plain(name) not in SUMS:
            fix = "Spell each name the same in its row and its column."
            reading.faults.add(table.lines[row], key, f"{quoted(name)} has no column", fix)

    def cell(row: int, other: int) -> object:
        return table.column(own[other])[row]

    if field == "winner":
        pairs = [pair for pair in permutations(own, 2) if not text.is_nothing(cell(*pair))]
        columns = {"winner": Cells.of([cell(*pair) for pair in pairs])}
    else:
        pairs = list(combinations(own, 2))
        wins = [(cell(a, b), cell(b, a)) for a, b in pairs]
        # As in chess, a half each is one draw.
        draws = [int({*map(text.as_text, both)} <= text.HALVES) for both in wins]
        wins = [(0, 0) if drawn else both for both, drawn in zip(wins, draws, strict=True)]
        columns = {"wins": Cells.of([n for both in wins for n in both]), "draws": Cells.of(draws)}
    rows = np.array(pairs, np.int64).reshape(-1, 2)
    columns["player"] = table.column(names).take(rows.ravel()).compact()
    sizes, seats = np.full(len(rows), 2), np.arange(rows.size)
    return Draft(sizes, table.lines[rows[:, 0]], columns, np.repeat(rows[:, 0], 2), seats)


def player_columns(reading: Reading) -> Draft | None:
    table = reading.table
    templates = {
        field: theirs
        for field, theirs in reading.settings.fields.items()
        if isinstance(theirs, str)
        and theirs.count(PLACEHOLDER) == 1
        and field not in ("wins", "winner")
    }
    is_mapped = bool(templates)
    if not (templates := templates or _usual_templates(reading)) or "seats" in table.keys:
        return None
    keys: dict[str, dict[str, str]] = {}
    free = [key for key in table.keys if plain(key) not in reading.spoken_for | KNOWN]
    free = [key for key in free if not re.fullmatch(r"column \d+", key)]  # it has no header
    # The longest first, so that a bare `{player}` gets only the columns that are left.
    for field in sorted(templates, key=lambda field: -len(templates[field])):
        if found := _matching(templates[field], free):
            keys[field] = found
            free = [key for key in free if key not in found.values()]
    players = list(dict.fromkeys(player for found in keys.values() for player in found))
    if not players:
        return None
    reading.layout = Layout.PLAYER_COLUMNS
    games, columns = len(table.lines), {}
    for field, found in keys.items():
        reading.mapped |= {field} if is_mapped else set()
        reading.use(field, list(found.values()))
        blank = Cells.filled(None, games)
        columns[field] = Cells.interleaved(
            [table.column(found[p]) if p in found else blank for p in players]
        )
    deciding = columns.keys() & RESULTS or columns.keys()
    seated = np.logical_or.reduce([~columns[field].where(text.is_nothing) for field in deciding])
    is_sum = table.column(table.keys[0]).where(lambda cell: plain(str(cell)) in SUMS)
    for line in table.lines[is_sum].tolist():
        reading.report.note(f"{reading.faults.where(line)} sums up the games and is passed over.")
    columns["player"] = Cells(np.tile(np.arange(len(players)), games), players)
    draft = Draft.of(np.full(games, len(players)), table.lines, columns | game_fields(reading))
    is_game = ~np.repeat(is_sum, len(players))
    return without_empty_seats(draft.with_seats(is_game), seated[is_game], reading)


def templates_of(keys: Iterable[str]) -> dict[str, str]:
    """The forms of headers that end or start with a field's name, such as `ash Rank`."""
    forms: dict[str, Counter[str]] = {"place": Counter(), "score": Counter()}
    for key, field in product(keys, forms):
        if (end := re.search(r"(?<=.)[ _.-][^ _.-]+$", key)) and is_usual(field, end[0]):
            forms[field][PLACEHOLDER + end[0]] += 1
        elif (start := re.match(r"[^ _.-]+[ _.-](?=.)", key)) and is_usual(field, start[0]):
            forms[field][start[0] + PLACEHOLDER] += 1
    return {field: form for field in forms for form, n in forms[field].most_common(1) if n > 1}


def _usual_templates(reading: Reading) -> dict[str, str]:
    """`ash score` is a player's, as `art score` is not, if it has gaps where ash sat out."""
    table = reading.table
    if not table.is_grid or not reading.settings.fields.keys().isdisjoint([*RESULTS, "player"]):
        return {}
    templates = templates_of(table.keys)
    found = [_matching(template, [*table.keys]) for template in templates.values()]
    names = {name for columns in found for name in columns}
    if len(names) < 3 or any(is_seat_label(name) or mentions(name, _PARTS) for name in names):
        return {}
    gaps = sum(table.column(key).where(text.is_nothing).any() for key in found[0].values())
    has_roster = any(is_sided(key) or is_usual("player", key) for key in table.keys)
    return templates if 2 * gaps > len(names) and not has_roster else {}


def _matching(template: str, keys: list[str]) -> dict[str, str]:
    """Each player's column."""
    before, _, after = (
        r"\s*".join(map(re.escape, part.split(" "))) for part in template.partition(PLACEHOLDER)
    )
    pattern = re.compile(f"{before}(.+?){after}", re.IGNORECASE)
    matches = {found[1].strip(): key for key in keys if (found := pattern.fullmatch(key))}
    return {player: key for player, key in matches.items() if plain(player) not in SUMS}
