"""A seat with no score, whose own status says that it crashed or timed out, has lost."""

import re

from placings.readers.cells import Cells
from placings.readers.draft import Draft
from placings.readers.reading import Reading
from placings.readers.values.text import is_nothing
from placings.readers.vocabulary import BROKEN, STATUS, plain


def mark_crashed_seats(draft: Draft, reading: Reading) -> None:
    """Their scores become `DNF`. A status that this wholly explains counts as read."""
    if "score" not in draft.columns:
        return
    for spare in reading.spares(draft):
        if plain(spare.name).removesuffix("es") not in STATUS:
            continue
        scores = draft.columns["score"]
        broken = spare.load().where(
            lambda status: re.search(f"{BROKEN}|timeout", plain(str(status)))
        )
        # A status that every seat shares is the game's, and blames nobody.
        is_own = (draft.count(broken) < draft.sizes)[draft.game_of_seat]
        crashed = broken & is_own & scores.where(is_nothing)
        if crashed.any():
            losses = Cells.filled("DNF", len(crashed)).without(~crashed)
            draft.columns["score"] = losses.otherwise(scores)
            if (crashed == broken).all():
                reading.used.update(spare.keys)
