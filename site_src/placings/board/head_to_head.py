"""Records against each opponent and beside each partner, with what the strengths expect."""

import numpy as np

from placings.board.fitted import FittedBoard
from placings.board.schema import Meeting, Partner
from placings.games.table import Column
from placings.rating import Results
from placings.rating.forecast import Beliefs
from placings.support.arrays import Floats, Ints, distinct_rows, offsets_of


class _Pairs:
    """Totals for each two players who have met, as rivals or as partners.

    A pair has two rows, one from each player's point of view. Players who never met have none, so
    this stays small however large the board. By row, `other` is the other player, `met` counts
    their meetings, and `sums` has one total for each quantity.
    """

    def __init__(
        self, board: FittedBoard, seats: tuple[Ints, Ints], *quantities: tuple[Column, Column]
    ) -> None:
        """Add up `quantities` by pair of players.

        `seats` has the first and the second seat of each meeting. Each quantity has a value for
        each meeting, twice: as it counts for the first seat, and as it counts for the second.
        """
        results, self.names = board.rated.results, board.rated.names
        one, other = (results.player[seat] for seat in seats)
        swap = one > other
        keys = np.minimum(one, other) * results.players + np.maximum(one, other)
        example, pair = distinct_rows(keys[:, None])
        keys = keys[example]
        one, other = np.divmod(keys, max(1, results.players))
        player, self.other = np.concatenate([one, other]), np.concatenate([other, one])
        first_row = np.where(swap, len(keys), 0) + pair
        second_row = np.where(swap, 0, len(keys)) + pair

        def total(first: Column | None, second: Column | None) -> Column:
            for_first = np.bincount(first_row, first, len(player))
            return for_first + np.bincount(second_row, second, len(player))

        self.met = total(None, None)
        self.sums = np.array([total(first, second) for first, second in quantities])
        self._rows = np.lexsort((self.other, -self.met, player))
        self._offsets = offsets_of(np.bincount(player, minlength=results.players))

    def of(self, player: int) -> Ints:
        """A player's rows, starting with the player that it met most often."""
        return self._rows[self._offsets[player] : self._offsets[player + 1]]

    def others(self, rows: Ints) -> list[str]:
        return [self.names[other] for other in self.other[rows].tolist()]


class Meetings:
    """Each player's record against each of its opponents."""

    def __init__(self, board: FittedBoard) -> None:
        results = board.rated.results
        quantities = _compared(results, board.forecasts.take(results.side))
        self._pairs = _Pairs(board, results.rivals, *quantities)

    def opponents_met(self, player: int) -> int:
        return len(self._pairs.of(player))

    def most_met(self, player: int, most: int) -> list[Meeting]:
        return self._meetings(self._pairs.of(player)[:most])

    def among(self, player: int, opponents: Ints) -> list[Meeting]:
        rows = self._pairs.of(player)
        return self._meetings(rows[np.isin(self._pairs.other[rows], opponents)])

    def _meetings(self, rows: Ints) -> list[Meeting]:
        above, below, drawn, expected_margin = self._pairs.sums[:, rows]
        tied = self._pairs.met[rows] - (above + below + drawn)
        counts = np.array([above, below, drawn, tied], np.int64).tolist()
        shares = _shares(above, below, drawn, expected_margin)
        return list(map(Meeting, self._pairs.others(rows), *counts, *shares))


class Partners:
    """Each player's record on one side with each of its partners."""

    def __init__(self, board: FittedBoard) -> None:
        results, sides = board.rated.results, board.rated.results.sides
        seats = board.rated.seats[results.side_offsets[:-1]]
        both = np.concatenate(sides.rivals)
        by_side = [
            np.bincount(both, np.concatenate(quantity), len(seats))
            for quantity in _compared(sides, board.forecasts)
        ]
        first_partner, _ = results.partners
        side = results.side[first_partner]
        # Partners are on one side, so each quantity counts the same for both.
        sums = (values[side] for values in (board.outcomes.winner[seats], *by_side))
        self._pairs = _Pairs(board, results.partners, *((values, values) for values in sums))

    def partners_met(self, player: int) -> int:
        return len(self._pairs.of(player))

    def most_met(self, player: int, most: int) -> list[Partner]:
        rows = self._pairs.of(player)[:most]
        wins, *sums = self._pairs.sums[:, rows]
        counts = (column.astype(np.int64).tolist() for column in (self._pairs.met[rows], wins))
        return list(map(Partner, self._pairs.others(rows), *counts, *_shares(*sums)))


def _compared(results: Results, beliefs: Beliefs) -> list[tuple[Column, Column]]:
    """Compare each two rivals. Gives four quantities, each for the first rival and the second.

    They are whether it finished above, whether below, whether they drew, and its expected margin:
    its chance of finishing above, less its chance of finishing below.
    """
    first, second = results.rivals
    lead, drawn = results.place[second] - results.place[first], results.draw[results.game[first]]
    above, below = lead > 0, lead < 0
    # If p is the chance of finishing above, tanh(log-odds / 2) equals p - (1 - p).
    # Rivals who tied in a game that was not a draw say nothing, so their margin is 0.
    expected_margin = np.tanh(beliefs.log_odds(first, second) / 2) * (above | below | drawn)
    return [(above, below), (below, above), (drawn, drawn), (expected_margin, -expected_margin)]


def _shares(
    above: Floats, below: Floats, drawn: Floats, expected_margin: Floats
) -> list[list[float | None]]:
    """The share finished above, and the share expected. Tied pairs say nothing."""
    compared = above + below + drawn
    margins = np.array([above - below, expected_margin])
    shares = np.round(0.5 + margins / (2 * np.maximum(compared, 1)), 4)
    return list(np.where(compared > 0, shares, np.array(None)).tolist())
