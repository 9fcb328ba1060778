"""Who is tied to the main group by too few games to be ranked with it."""

import numpy as np

from placings.rating import Fit
from placings.support.arrays import Bools
from placings.support.report import Report
from placings.support.wording import counted, quoted


def loosely_tied(fit: Fit, enough: int, report: Report) -> Bools:
    """By player. The main group is the anchor's, unless the anchor has too few games for one."""
    group, anchor = fit.tied_groups(max(enough, 1)), fit.model.anchor
    # A player with too few games is tied to nobody.
    group = np.where(fit.played < enough, group.max() + 1 + np.arange(len(group)), group)
    sizes, games = np.bincount(group), np.bincount(group, fit.played)
    # A group of several comes before a lone player who has only met newcomers.
    by_rank = np.lexsort((fit.values, sizes[group], games[group], sizes[group] > 1))
    main = group[by_rank[fit.group[by_rank] == 0][-1]]
    if anchor is not None and sizes[group[anchor]] > 1:
        main = group[anchor]
    busiest = group[by_rank[-1]]
    if anchor is not None and sizes[busiest] > 2 and games[busiest] > 2 * games[group[anchor]]:
        is_linked = fit.group[by_rank[-1]] == 0
        tie = f"fewer than {counted(enough, 'game')}" if is_linked else "no game"
        harm = (
            "all their ratings hang on those" if main == busiest else "none of them can be ranked"
        )
        report.warn(
            f"The anchor {quoted(fit.model.names[anchor])} is tied by {tie} to a group of "
            f"{counted(int(sizes[busiest]), 'player')}, so {harm}. "
            "Play it against them, or choose another anchor."
        )
    outside: Bools = group != main
    return outside
