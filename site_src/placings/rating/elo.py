"""Sequential Elo: each game moves its players, in the order that the games were played."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np

from placings.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Elo:
    start: float
    player: Ints  # (seats,)
    after: Floats  # (seats,)
    final: Floats  # (players,)

    @cached_property
    def before(self) -> Floats:
        return self._before

    _before: Floats


def sequential_elo(
    offsets: Ints, player: Ints, place: Ints, players: int, start: float, k: float
) -> Elo:
    """Game `g` has the seats `offsets[g]:offsets[g + 1]`. A lower `place` is better."""
    rating = [start] * players
    seated, placed = player.tolist(), place.tolist()
    before: list[float] = []
    after: list[float] = []
    for first, stop in pairwise(offsets.tolist()):
        table = seated[first:stop]
        share = k / max(1, len(table) - 1)
        change = dict.fromkeys(table, 0.0)
        for (a, place_a), (b, place_b) in combinations(
            zip(table, placed[first:stop], strict=True), 2
        ):
            if a != b:
                result = 1 if place_a < place_b else 0 if place_a > place_b else 0.5
                gain = share * (result - 1 / (1 + 10 ** ((rating[b] - rating[a]) / 400)))
                change[a] += gain
                change[b] -= gain
        before += [rating[a] for a in table]
        for a, gain in change.items():
            rating[a] = round(rating[a] + gain, 1)
        after += [rating[a] for a in table]
    return Elo(start, player, np.array(after), np.array(rating), np.array(before))
