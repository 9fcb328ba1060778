"""Where no usual name gives a field: the columns that could hold it by their content, best first.

These only ever become suggestions, and only after they have been tried.
"""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, islice
from operator import eq

import numpy as np

from placings.readers.cells import Cells
from placings.readers.file import Change, naming
from placings.readers.guesses.players import WHO, players
from placings.readers.guesses.remedies import remedies
from placings.readers.guesses.results import results, signed_results
from placings.readers.guesses.samples import is_number, samples_of
from placings.readers.guesses.sides import sides
from placings.readers.layouts.player_columns import opposing_rows
from placings.readers.reading import Reading
from placings.readers.rows import has_own_field
from placings.readers.values import text
from placings.readers.values.dates import looks_like_date
from placings.readers.values.winners import SCORELINE
from placings.readers.vocabulary import (
    EVENT,
    OPPONENTS,
    OUTTURN,
    PLACEHOLDER,
    is_final_event,
    mentions,
)

__all__ = ["beyond_settings", "missing_field", "remedies", "rows", "signed_results"]

_MOST = 8


def beyond_settings(reading: Reading) -> tuple[str, str] | None:
    """What is wrong, and its fix, with a table that no naming of columns could make results of."""
    table = reading.table
    alike = (k in table.column(k).values or is_number(k) or looks_like_date(k) for k in table.keys)
    if table.is_grid and 2 * sum(alike) > len(table.keys):
        return "there is no header row", "Add a first row of names, such as game,player,place."
    is_tally = table.named({"w", "wins"}) and table.named({"p", "played", "games", "gp", "mp"})
    if reading.lacking == "id" and is_tally and not table.named(OPPONENTS):
        return "holds standings, which do not say who met whom", "Give the games themselves."
    return None


def rows(reading: Reading) -> Iterator[Change]:
    """In a log of events, each kind that has fields which no other has."""
    table = reading.table
    for key in table.named(EVENT - reading.settled):
        cells = table.column(key)
        kinds = [kind for kind in cells.values[:30] if isinstance(kind, str)]
        for kind in sorted(kinds, key=lambda kind: not is_final_event(kind)) if kinds[1:] else ():
            if is_final_event(kind) or has_own_field(cells.where(partial(eq, kind)), table):
                yield {"rows": {key: kind}}


def missing_field(reading: Reading) -> Iterator[Change]:
    if reading.lacking and (found := opposing_rows(reading.table)):
        cells = (cell for key in found[1].values() for cell in reading.table.column(key).values)
        has_scores = any(SCORELINE.fullmatch(str(cell)) for cell in cells)
        yield naming("winner" if has_scores else "wins", PLACEHOLDER)
    elif reading.lacking:
        guess = {"player": players, "id": _ids, "place": results}[reading.lacking]
        yield from sides(reading)
        yield from islice(guess(reading), _MOST)


def _ids(reading: Reading) -> Iterator[Change]:
    """First those under which the fewest rows are alone, apart, or repeat a player."""

    def faults(keys: list[str]) -> tuple[bool, float, int, int]:
        parts = map(table.column, keys)
        game = Cells.zipped([part.filled_down(~part.where(text.is_blank)) for part in parts])
        alone = (np.bincount(game.codes) == 1).sum()
        apart = np.count_nonzero(np.diff(game.codes)) + 1 - len(game.values)
        again = len(table) - len(Cells.zipped([game, player]).values)
        is_named_so = len(keys) == 1 and mentions(keys[0], "game|match|play|race|id") and not alone
        share = round((alone + apart + again) / len(table), 1)
        return not is_named_so, share, len(keys), -len(game.values)

    table = reading.table
    player = table.column(reading.sources["player"][0])
    taken = reading.used - set(reading.sources.get("finished_at", []))
    free = [key for key in samples_of(table, reading) if key not in taken]
    free = [k for k in free if len(table.column(k).values) < len(table)]
    free = [key for key in free if not mentions(key, f"{WHO}|{OUTTURN}|scores?|points")]
    best = sorted(([key] for key in free), key=faults)[:6]
    pairs = [sorted(a + b, key=free.index) for a, b in combinations(best, 2)]
    for keys in sorted(best + pairs, key=faults)[: _MOST // 2]:
        yield naming("id", keys)
