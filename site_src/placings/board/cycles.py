"""Three players who each beat the next, so that no one rating can put them in order."""

import numpy as np

from placings.board.rated import Rated
from placings.board.schema import Link
from placings.rating import Fit
from placings.support.wording import in_words, quoted


def strongest_cycle(rated: Rated, fit: Fit | None) -> list[Link]:
    """Empty unless the games clearly show one."""
    if fit is None:
        return []
    results, links = rated.results, []
    for winner, loser in fit.strongest_cycle():
        first, second = results.rivals
        lead = np.sign(results.place[second] - results.place[first])
        as_listed = (results.player[first] == winner) & (results.player[second] == loser)
        reversed_ = (results.player[first] == loser) & (results.player[second] == winner)
        leads = np.concatenate([lead[as_listed], -lead[reversed_]])
        wins, losses = int((leads > 0).sum()), int((leads < 0).sum())
        links.append(Link(rated.names[winner], rated.names[loser], wins, losses))
    return links


def cycle_note(cycle: list[Link]) -> str:
    beats = [f"{quoted(x.winner)} beats {quoted(x.loser)} {x.wins:,}–{x.losses:,}" for x in cycle]
    return f"The games show a cycle: {in_words(beats)}. One rating cannot tell the whole story."
