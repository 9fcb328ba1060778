"""Which column names a game, and for a row per seat, which rows belong together."""

import re
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from placings.readers.cells import Cells
from placings.readers.fields import as_list, paths_in, plain
from placings.readers.file import Change, naming
from placings.readers.inference.proposal import Column, Layout, Proposal, is_collection
from placings.readers.mapping.rows import NUMBER_THE_GAMES, filled_down, is_as_above
from placings.readers.values.dates import looks_like_date
from placings.readers.vocabulary import GAME_OF_ROW, USUAL, is_part_of_id, mentions

_TITLE = re.compile(r"(\d+ )?([^\W\d_][a-zà-ÿ']+|[A-Z]{2,})([ :].*)?")


def find_title(proposal: Proposal) -> str | None:
    """`Game` may be `Catan`, and not the number of a game."""
    for key in proposal.table.named({"game", "gametitle", "gamename", "boardgame"}):
        titles = proposal.table.first_values(key)
        if 2 * sum(isinstance(t, str) and bool(_TITLE.fullmatch(t)) for t in titles) > len(titles):
            return key
    return None


def _keep_as_tag(title: str, proposal: Proposal) -> None:
    """Read the column of titles as `tags.game`, unless the hints have another use for either."""
    hints = proposal.hints
    extras = [theirs for field, theirs in hints.fields.items() if "." in field]
    if title in extras or "tags.game" in hints.fields or plain(title) in map(plain, hints.ignore):
        return
    if title in proposal.free_keys() or title in as_list(proposal.fields.get("id")):
        proposal.map("tags.game", title)
        proposal.adopt(id_ignores=["tags.game"])


def find_id(proposal: Proposal) -> None:
    table, title = proposal.table, find_title(proposal)
    if title and not proposal.is_own:
        _keep_as_tag(title, proposal)
    if proposal.layout is Layout.SEAT_ROWS:
        _find_id_of_rows(title, proposal)
    elif "id" not in proposal.fields:
        tiers = USUAL["id"][: -1 if proposal.is_own else None]
        free = [key for key in proposal.free_keys() if key != title]
        keys = [key for tier in tiers for key in table.named(tier) if key in free]
        keys = [key for key in keys if key == "id" or not is_collection(table.sample(key))]
        if keys:
            proposal.map("id", keys[0])
    date = proposal.fields.get("finished_at")
    if title and table.is_grid and isinstance(date, str) and date in table.keys:
        _fill_down([date], proposal)  # a club's sheet has the date once an evening


def _find_id_of_rows(title: str | None, proposal: Proposal) -> None:
    """Map as `id` the columns that say which rows are one game.

    In a club's sheet, a game is a numbered `Play`, or a title on a date.
    """
    table = proposal.table
    date = as_list(proposal.fields.get("finished_at"))[:1]
    keys = as_list(proposal.fields.get("id"))
    if not keys:
        free = [column.word for column in proposal.free(proposal.per_game, "id")]
        usual = [key for tier in GAME_OF_ROW for key in table.named(tier) if key in free]
        if not usual or "id" in proposal.fields:
            message = "cannot tell which rows belong to the same game"
            proposal.lacks("id", message, NUMBER_THE_GAMES, _guesses(proposal))
        keys = [usual[0]]
        if keys == [title]:
            finer = [key for key in usual[1:] if _is_within(key, usual[0], proposal)]
            finer = [key for key in finer if len(table.column(key).values) < len(table)]
            keys = [finer[0]] if finer else [*date, *keys]
        elif date and not plain(keys[0]).endswith("id") and _cuts(date[0], keys[0], proposal):
            keys = [*date, *keys]
        proposal.map("id", keys[0] if len(keys) == 1 else keys)
    is_label = any(key in (title, *date) or looks_like_date(table.sample(key)) for key in keys)
    _fill_down([key for key in keys if _is_written_once(table.column(key))], proposal)
    ids = Cells.zipped([proposal.table.column(key) for key in keys])
    if 1 < len(table) == len({str(one).replace(".0", "") for one in ids.values}):
        message = "no two rows have the same value, so every game would have one seat"
        proposal.file.faults.lacking = "id"
        proposal.ask(None, proposal.label("id"), message, NUMBER_THE_GAMES, *_guesses(proposal))
    proposal.id_is_a_label = is_label


def _fill_down(keys: list[str], proposal: Proposal) -> None:
    keys = [key for key in keys if any(map(is_as_above, proposal.table.column(key).values))]
    if keys:
        proposal.adopt(fill_down=keys)


def _is_written_once(cells: Cells) -> bool:
    """Whether each value stands for the empty cells below it, as a merged one does."""
    repeated = np.unique(cells.codes[1:][np.diff(cells.codes) == 0])
    return all(is_as_above(cells.values[code]) for code in repeated) and not is_as_above(cells[0])


def _is_within(inner: str, outer: str, proposal: Proposal) -> bool:
    """Whether the rows that share a value of one column also share one of the other."""
    columns = [filled_down(proposal.table.column(key)) for key in (inner, outer)]
    return len(Cells.zipped(columns).values) == len(columns[0].values)


def _cuts(date: str, number: str, proposal: Proposal) -> bool:
    """Whether games are numbered afresh each day: one number has whole games on several dates."""
    if date not in proposal.table.keys:
        return False
    dates, numbers = map(proposal.table.column, (date, number))
    has_one_date_each = len(Cells.zipped([dates, numbers]).values) == len(numbers.values)
    if has_one_date_each or _is_within(number, date, proposal):
        return False
    parts = Cells.zipped([filled_down(dates), filled_down(numbers)])
    return bool(np.bincount(parts.codes).min() > 1)


def _guesses(proposal: Proposal) -> Iterator[Change]:
    """Columns named like a part of an id, under which no row is alone or repeats a player."""
    table = proposal.table
    dates = as_list(proposal.fields.get("finished_at"))
    player = table.column(paths_in(proposal.fields["player"])[0])
    columns: list[Column] = proposal.free(proposal.per_game, "id")
    keys = [
        key
        for key, _ in columns
        if key in dates or is_part_of_id(key) or mentions(key, "game|match|race|heat|event|episode")
    ][:8]
    for parts in [*combinations(keys, 1), *combinations(keys, 2)]:
        game = Cells.zipped([filled_down(table.column(key)) for key in parts])
        is_once_each = len(Cells.zipped([game, player]).values) == len(table)
        if is_once_each and np.bincount(game.codes).min() > 1:
            yield naming("id", list(parts))
            return
