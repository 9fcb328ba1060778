"""Records against each opponent and beside each partner, with what the forecaster expects."""

import numpy as np

from placings.board.board import Board
from placings.board.schema import Meeting, Partner
from placings.games.table import Column
from placings.rating import Results
from placings.rating.forecast import Beliefs
from placings.support.arrays import Floats, Ints, offsets_of


class _Pairs:
    """A row for each ordered pair of players who have met: sparse, however large the board."""

    def __init__(
        self, board: Board, seats: tuple[Ints, Ints], *sums: tuple[Column, Column]
    ) -> None:
        """Each of `sums` has a value for each two `seats`: the first's, and the second's."""
        results, self.names = board.rated.results, board.rated.names
        one, other = (results.player[seat] for seat in seats)
        swap = one > other
        keys = np.minimum(one, other) * results.players + np.maximum(one, other)
        keys, pair = np.unique(keys, return_inverse=True)
        one, other = np.divmod(keys, max(1, results.players))
        player, self.other = np.concatenate([one, other]), np.concatenate([other, one])
        rows = (np.where(swap, len(keys), 0) + pair, np.where(swap, 0, len(keys)) + pair)

        def total(first: Column | None, second: Column | None) -> Column:
            return np.bincount(rows[0], first, len(player)) + np.bincount(
                rows[1], second, len(player)
            )

        self.met, self.sums = total(None, None), np.array([total(*views) for views in sums])
        self._rows = np.lexsort((self.other, -self.met, player))
        self._offsets = offsets_of(np.bincount(player, minlength=results.players))

    def of(self, player: int) -> Ints:
        """Its rows, the most often met first."""
        return self._rows[self._offsets[player] : self._offsets[player + 1]]

    def others(self, rows: Ints) -> list[str]:
        return [self.names[other] for other in self.other[rows].tolist()]


class Meetings:
    def __init__(self, board: Board) -> None:
        results = board.rated.results
        above, below, drawn, edge = _compared(results, board.forecasts.take(results.side))
        views = (above, below), (below, above), (drawn, drawn), (edge, -edge)
        self._pairs = _Pairs(board, results.rivals, *views)

    def opponents_met(self, player: int) -> int:
        return len(self._pairs.of(player))

    def most_met(self, player: int, most: int) -> list[Meeting]:
        return self._meetings(self._pairs.of(player)[:most])

    def among(self, player: int, opponents: Ints) -> list[Meeting]:
        rows = self._pairs.of(player)
        return self._meetings(rows[np.isin(self._pairs.other[rows], opponents)])

    def _meetings(self, rows: Ints) -> list[Meeting]:
        sums = self._pairs.sums[:, rows]
        counts = np.vstack([sums[:3], self._pairs.met[rows] - sums[:3].sum(axis=0)])
        columns = (*counts.astype(np.int64).tolist(), *_shares(*sums))
        return list(map(Meeting, self._pairs.others(rows), *columns))


class Partners:
    def __init__(self, board: Board) -> None:
        results, sides = board.rated.results, board.rated.results.sides
        seats = board.rated.seats[results.side_offsets[:-1]]
        above, below, drawn, edge = _compared(sides, board.forecasts)
        both = np.concatenate(sides.rivals)
        views = (above, below), (below, above), (drawn, drawn), (edge, -edge)
        by_side = [np.bincount(both, np.concatenate(view), len(seats)) for view in views]
        side = results.side[results.partners[0]]
        sums = (values[side] for values in (board.outcomes.winner[seats], *by_side))
        self._pairs = _Pairs(board, results.partners, *((values, values) for values in sums))

    def partners_met(self, player: int) -> int:
        return len(self._pairs.of(player))

    def most_met(self, player: int, most: int) -> list[Partner]:
        rows = self._pairs.of(player)[:most]
        wins, *sums = self._pairs.sums[:, rows]
        counts = (column.astype(np.int64).tolist() for column in (self._pairs.met[rows], wins))
        return list(map(Partner, self._pairs.others(rows), *counts, *_shares(*sums)))


def _compared(results: Results, beliefs: Beliefs) -> tuple[Column, ...]:
    """For the first of each two rivals: above, below, drawn, and its expected wins less losses."""
    first, second = results.rivals
    lead, drawn = results.place[second] - results.place[first], results.draw[results.game[first]]
    edge = np.tanh(beliefs.log_odds(first, second) / 2) * ((lead != 0) | drawn)
    return lead > 0, lead < 0, drawn, edge


def _shares(above: Floats, below: Floats, drawn: Floats, edge: Floats) -> list[list[float | None]]:
    """The share finished above, and the share expected. Tied pairs say nothing."""
    compared = above + below + drawn
    shares = np.round(0.5 + np.array([above - below, edge]) / (2 * np.maximum(compared, 1)), 4)
    return list(np.where(compared > 0, shares, np.array(None)).tolist())
