"""Rows about two sides: a score or colour in one cell, a game told twice, or a tally of games."""

from dataclasses import replace
from itertools import combinations, permutations
from typing import Any

import msgspec
import numpy as np

from placings.games.names import name_key
from placings.games.types import YES
from placings.readers.cells import Cells, occurrences
from placings.readers.fields import as_list, plain
from placings.readers.file import File
from placings.readers.mapping.draft import POSITION, Draft
from placings.readers.mapping.seats import PLAYER
from placings.readers.mapping.winners import SCORELINE, score_starts_with_second
from placings.readers.table import Table
from placings.readers.values import text
from placings.support.arrays import Ints, distinct_rows, scrambled
from placings.support.wording import counted, quoted

_OTHER_COLOUR = {"white": "black", "black": "white"}


def share_colours(draft: Draft, column: str) -> None:
    """Give both seats a colour, from a cell with the first player's or with who had it."""

    def colour(cell: Any, name: Any, position: int) -> str | None:
        word, first = text.word_of(cell), None
        if word and plain(column) in _OTHER_COLOUR:
            has_it = name_key(word) == name_key(text.word_of(name)) or word in YES
            first = plain(column) if has_it else _OTHER_COLOUR[plain(column)]
        elif word:
            first = next((one for one in _OTHER_COLOUR if word in (one, one[0])), None)
        return _OTHER_COLOUR.get(first or "") if position else first

    names = draft.columns["player"].take(draft.offsets[:-1][draft.game_of_seat])
    seats = Cells.zipped([draft.columns["seat"], names, draft.columns[POSITION]])
    draft.columns["seat"] = seats.map(lambda seat: colour(*seat)).merged()


def share_scores(draft: Draft, file: File) -> None:
    """One cell has both scores, as `10-6`, or else the first player's alone."""
    fields = file.settings.fields
    is_lenient = fields.get("winner") or fields.get("order")

    def score_of(cell: Any, position: int) -> Any:
        if both := SCORELINE.fullmatch(text.word_of(cell)):
            return both[position + 1] if position < 2 else None
        return None if position or is_lenient else cell

    position = draft.columns[POSITION].array(np.int64)
    position ^= score_starts_with_second(draft, file)[draft.game_of_seat]
    seats = Cells.zipped([draft.columns["score"], Cells.counting(position)])
    draft.columns["score"] = seats.map(lambda seat: score_of(*seat))


def mirror_images(draft: Draft, by_result: bool = True) -> tuple[Ints, Ints]:
    """The earlier and the later of each two games that mirror each other on one day."""
    position = draft.columns[POSITION].array(np.int64)
    pairs = np.flatnonzero(draft.per_game(np.maximum, position) == 1)
    hashes = scrambled(draft.contestants())
    lineups = [draft.per_game(np.add, hashes * (position == end))[pairs] for end in (0, 1)]
    is_turned = lineups[0] > lineups[1]
    ends = [np.unique(lineups, return_inverse=True)[1].reshape(2, -1)]
    if by_result:
        for field in draft.columns.keys() & {"place", "score", "won", "wins"}:
            codes = draft.columns[field].merged().codes
            ends.append(codes[np.array([draft.offsets[pairs], draft.offsets[pairs + 1] - 1])])
    days = draft.column("finished_at").array("M8[us]").astype("M8[D]")[pairs]
    key = [np.unique(days, return_inverse=True)[1]]
    key += [np.where(is_turned ^ end, pair[1], pair[0]) for pair in ends for end in (False, True)]
    kind = distinct_rows(np.column_stack(key)).which
    # Two rows with one id belong together. The others may have ids that only number the rows.
    ids = draft.column("id").merged().codes[pairs]
    earlier, later = _opposites(distinct_rows(np.column_stack([kind, ids])).which, is_turned)
    rest = np.delete(np.arange(len(pairs)), [*earlier, *later])
    more_earlier, more_later = _opposites(kind[rest], is_turned[rest])
    return pairs[np.append(earlier, rest[more_earlier])], pairs[np.append(later, rest[more_later])]


def _opposites(kind: Ints, is_turned: Any) -> tuple[Ints, Ints]:
    """Each kind's first row with its first turned one, the second with the second, and so on."""
    if not len(kind):
        return kind, kind
    game = distinct_rows(np.column_stack([kind, occurrences(2 * kind + is_turned)])).which
    order = np.argsort(game, kind="stable")
    matches = np.flatnonzero(np.diff(game[order]) == 0)
    return order[matches], order[matches + 1]


def has_only_first_scores(draft: Draft) -> bool:
    if "score" not in draft.columns:
        return False
    return not (
        draft.columns["score"].given() & (draft.columns[POSITION].array(np.int64) > 0)
    ).any()


def without_mirror_rows(draft: Draft, file: File) -> Draft:
    """Keep one of two rows that tell the same game, each from one player's side."""
    is_one_sided = has_only_first_scores(draft)
    kept, dropped = mirror_images(draft, by_result=not is_one_sided)
    if is_one_sided:
        twin = np.arange(len(draft))
        twin[kept] = dropped
        is_second = draft.columns[POSITION].array(np.int64) > 0
        is_filled = is_second & np.isin(draft.game_of_seat, kept)
        source = np.where(
            is_filled, draft.offsets[twin][draft.game_of_seat], np.arange(len(is_second))
        )
        draft.columns["score"] = draft.columns["score"].take(source)
    if len(kept):
        games = counted(len(kept), "game")
        file.report.note(f"{file.faults.name}: {games} listed from both sides, counted once.")
    return draft.take(np.delete(np.arange(len(draft)), dropped))


def from_totals(draft: Draft, file: File) -> Draft:
    """Each pair's wins, losses and draws as three games, each with its `count`."""
    position = draft.columns[POSITION].array(np.int64)
    problem = "counts the wins of more than two sides", "Give each pair a row."
    is_crowded = draft.per_game(np.maximum, position) > 1
    file.faults.add_where(is_crowded, draft.lines, file.label("wins"), lambda _: problem)
    draft = draft.take(
        np.flatnonzero(draft.any_seat(position == 0) & draft.any_seat(position == 1))
    )
    wins = draft.columns.pop("wins").array(float)
    wins = np.column_stack([wins[draft.offsets[:-1]], wins[draft.offsets[1:] - 1]])
    if (empty := np.isnan(wins).any(1) & ~np.isnan(wins).all(1)).any():
        where = file.faults.where(draft.lines[empty.argmax()])
        file.report.note(f"An empty cell counts as no wins, first at {where}.")
    counts = np.nan_to_num(np.column_stack([wins, draft.numbers("draws")]))
    draft.columns.pop("draws", None)
    if unplayed := int((counts.sum(1) == 0).sum()):
        file.report.note(f"{file.faults.name}: {counted(unplayed, 'pair')} with no games.")
    pair, result = np.nonzero(counts)
    games = draft.take(pair)
    loser = np.array([1, 0, -1])[result][games.game_of_seat]
    games.columns["place"] = Cells((games.columns[POSITION].array(np.int64) == loser) * 1, [1, 2])
    games.columns["count"] = Cells.of(counts[pair, result].tolist())
    return games


def is_cross_table(file: File) -> bool:
    return any(file.settings.fields.get(field) == PLAYER for field in ("wins", "winner"))


def cross_table_as_pairs(table: Table, file: File) -> tuple[Table, File]:
    """A row for each pair, and its mapping. A cell is its row's wins, or a score such as `2-1`."""
    fields = file.settings.fields
    key = table.resolve("".join(as_list(fields.get("player")))) or table.keys[0]
    heads = {name_key(head): head for head in table.keys if head != key}
    names, column_of = table.column(key), {}
    # Rows and columns may be matched by a number, with the names in a column of their own.
    labels = table.column(table.resolve("".join(as_list(fields.get("seat")))) or key)
    for row, name in enumerate(labels.tolist()):
        if head := heads.get(name_key(text.word_of(name))):
            column_of[row] = table.column(head)
        elif not text.is_nothing(name):
            fix = "Spell each name the same in its row and its column."
            file.faults.add(table.lines[row], key, f"{quoted(name)} has no column", fix)
    file.faults.stop_if_any()
    records = []
    if fields.get("winner") == PLAYER:
        mapping: dict[str, Any] = {"winner": "score"}
        for a, b in permutations(column_of, 2):
            if not text.is_nothing(column_of[b][a]):
                records.append({"row": a, "a": names[a], "b": names[b], "score": column_of[b][a]})
    else:
        mapping = {"wins": ["wins", "losses"], "draws": "draws"}
        for a, b in combinations(column_of, 2):
            both = {"wins": column_of[b][a], "losses": column_of[a][b], "draws": 0}
            if {text.word_of(both["wins"]), text.word_of(both["losses"])} <= text.HALVES:
                both = {"wins": 0, "losses": 0, "draws": 1}
            records.append({"row": a, "a": names[a], "b": names[b], **both})
    lines = table.lines[[record.pop("row") for record in records]]
    read = {key, *(heads.get(name_key(text.word_of(name))) for name in labels.values)}
    file.report.unpublished.update({*table.keys} - read)
    mapping |= {"player": ["a", "b"], "seat": None}
    settings = msgspec.structs.replace(file.settings, fields=mapping)
    return Table.of_records(records, lines), replace(file, settings=settings)
