"""Rows of two players that are not one game each: a game from both sides, or a tally of games."""

import numpy as np

from placings.games.names import name_key
from placings.readers.cells import Cells, occurrences
from placings.readers.draft import Draft
from placings.readers.layouts.seat_rows import numbered
from placings.readers.reading import Layout, Reading
from placings.readers.values.lineups import MEMBERS
from placings.readers.values.versions import player_codes
from placings.readers.vocabulary import FIXED_SEATS, is_part_of_id
from placings.support.arrays import Ints, distinct_rows, offsets_of
from placings.support.wording import counted


def without_mirror_rows(draft: Draft, reading: Reading) -> Draft:
    """Keep one of two rows that tell the same game, each from one player's side."""
    is_set = reading.settings.mirrored
    if reading.layout is not Layout.SEAT_COLUMNS or "order" in reading.sources or is_set is False:
        return draft
    if not is_set and not FIXED_SEATS.isdisjoint(reading.sides):
        return draft
    if reading.has_opponent and MEMBERS in draft.columns:
        draft = _told_once_by_each_side(draft, reading)
    occasion = _occasion(draft)
    # Games that only have a winner often mirror each other by chance, but not to the last one.
    is_telling = reading.has_opponent or ("score" in draft.columns and bool(occasion))
    pairs = np.flatnonzero(draft.sizes == 2)
    first, players = offsets_of(draft.sizes)[pairs], player_codes(draft)
    left, right = (np.bincount(players[first + n], minlength=players.max() + 1) for n in (0, 1))
    if not (is_set or is_telling or np.array_equal(left, right)):
        return draft
    if not (is_set or reading.has_opponent or _often_repeated(occasion, pairs, first, players)):
        return draft
    is_one_sided = reading.has_opponent and len(reading.sources.get("score", ())) == 1
    kept, dropped = _mirror_images(draft, occasion, players, is_one_sided, reading)
    is_whole = 2 * len(kept) == len(pairs)
    if not len(kept):
        return draft
    if not (is_set or (is_whole and is_telling)):
        most = 4 * len(kept) > len(pairs)
        if not (reading.has_opponent or (len(kept) > 1 and (most if is_telling else is_whole))):
            return draft
        message = (
            f"{2 * len(kept):,} of {len(pairs):,} rows mirror another, as this one does line"
            f" {draft.lines[kept[0]]}, so games may be listed from both sides"
        )
        # A row can only be mirrored if its opponent has rows too.
        possible = np.isin(players[first + 1], players[first]).sum()
        answers = (True, False) if 2 * len(kept) > 0.8 * possible else (False, True)
        remedies = ({"mirrored": answer} for answer in answers)
        reading.reject(draft.lines[dropped[0]], None, message, "Set `mirrored`.", *remedies)
    if is_one_sided:
        start, scores = offsets_of(draft.sizes), draft.columns["score"]
        source = np.arange(len(players))
        source[start[kept] + 1] = start[dropped]
        draft.columns["score"] = scores.take(source)
    if "seat" not in reading.sources:
        draft.columns.pop("seat", None)
    rows = counted(len(kept), "game")
    reading.report.note(f"{reading.faults.name}: {rows} listed from both sides, counted once.")
    return draft.take(np.delete(np.arange(len(draft.sizes)), dropped))


def _told_once_by_each_side(draft: Draft, reading: Reading) -> Draft:
    """Where each of a side's players has a row for its every game, keep one player's rows."""
    if (draft.sizes != 2).any():
        return draft
    results = draft.columns.keys() & {"place", "score", "won"}
    seats = [player_codes(draft), *(draft.columns[field].merged().codes for field in results)]
    key = [*_occasion(draft), *(codes[end::2] for codes in seats for end in (0, 1))]
    example, game = distinct_rows(np.column_stack(key))
    own = draft.columns[MEMBERS].take(np.arange(0, len(draft.row), 2))
    teller = own.map(lambda names: name_key(names[0])).merged().codes
    tellers = np.bincount(game[distinct_rows(np.column_stack([game, teller]))[0]])
    if tellers.max() == 1 or (tellers != own.map(len).array(np.int64)[example]).any():
        return draft
    kept = np.flatnonzero(teller == teller[example][game])
    rows = counted(len(game) - len(kept), "row")
    reading.report.note(f"{reading.faults.name}: passed over {rows} that a partner also has.")
    return draft.take(kept)


def _occasion(draft: Draft) -> list[Ints]:
    """What the two rows of a game share: the day, and an id unless it numbers the rows."""
    dates, ids = draft.column("finished_at"), draft.column("id").merged()
    days = np.array(dates.values, "M8[us]").astype("M8[D]")
    shared = [np.unique(days, return_inverse=True)[1][dates.codes]] * (not np.isnat(days).all())
    return shared + [ids.codes] * (len(ids.values) < len(ids.codes) and bool(ids.given().any()))


def _often_repeated(occasion: list[Ints], pairs: Ints, first: Ints, players: Ints) -> bool:
    """Whether two players meet again on one occasion often enough to be worth a closer look."""
    ends = players[first], players[first + 1]
    key = [*(codes[pairs] for codes in occasion), np.minimum(*ends), np.maximum(*ends)]
    return 4 * len(distinct_rows(np.column_stack(key))[0]) < 3 * len(pairs)


def _mirror_images(
    draft: Draft, occasion: list[Ints], players: Ints, is_one_sided: bool, reading: Reading
) -> tuple[Ints, Ints]:
    """The earlier and the later game of each two that mirror each other."""
    pairs = np.flatnonzero(draft.sizes == 2)
    first = offsets_of(draft.sizes)[pairs]
    is_turned = players[first] > players[first + 1]
    key = [codes[pairs] for codes in occasion]
    seat_codes = [players]
    if is_one_sided:
        parts = (spare.load() for spare in reading.spares(draft) if is_part_of_id(spare.name))
        key += [cells.codes[first] for cells in parts]
    else:
        results = draft.columns.keys() & {"place", "score", "won", "wins"}
        seat_codes += [draft.columns[field].merged().codes for field in results]
    key += [codes[first + (is_turned ^ end)] for codes in seat_codes for end in (False, True)]
    kind = distinct_rows(np.column_stack(key))[1]
    game = distinct_rows(np.column_stack([kind, occurrences(2 * kind + is_turned)]))[1]
    order = np.argsort(game, kind="stable")
    matches = np.flatnonzero(np.diff(game[order]) == 0)
    return pairs[order[matches]], pairs[order[matches + 1]]


def from_totals(draft: Draft, reading: Reading) -> Draft:
    """Each pair's wins, losses and draws as three games, each with its `count`."""
    draft = draft.take(np.flatnonzero(draft.sizes == 2))
    wins = draft.columns.pop("wins").array(float).reshape(-1, 2)
    if (empty := np.isnan(wins).any(1) & ~np.isnan(wins).all(1)).any():
        where = reading.faults.where(draft.lines[empty.argmax()])
        reading.report.note(f"An empty cell counts as no wins, first at {where}.")
    counts = np.nan_to_num(np.column_stack([wins, draft.column("draws").array(float)]))
    draft.columns.pop("draws", None)
    if unplayed := int((counts.sum(1) == 0).sum()):
        reading.report.note(f"{reading.faults.name}: {counted(unplayed, 'pair')} with no games.")
    pair, result = np.nonzero(counts)
    games = draft.take(pair)
    games.columns["place"] = Cells(np.array([[0, 1], [1, 0], [0, 0]])[result].ravel(), [1, 2])
    if (counts.sum(1) > 1).any() or (counts % 1).any():
        games.columns["count"] = Cells.of(counts[pair, result].tolist())
        reading.sources["count"] = reading.sources["wins"]
    if "id" in games.columns:
        games.columns["id"] = numbered(games.columns["id"], occurrences(pair))
    return games
