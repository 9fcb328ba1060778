"""Fixed random streams over the games in their canonical order."""

import numpy as np

from placings.arrays import Floats, Ints

FOLDS = 10

_BOOTSTRAP_STREAM, _FOLD_STREAM = 1, 2
_PICKS_AT_ONCE = 1 << 15
# One binomial draw for each distinct game costs about as much as this many single picks.
_MULTINOMIAL_FROM = 16


class Resampler:
    def __init__(self, count: Ints) -> None:
        self.count, self.games = count, int(count.sum())
        self.distinct_game = np.repeat(np.arange(len(count)), count)

    def bootstrap(self, refits: range) -> Floats:
        """(distinct games, refits): how often each is drawn when as many games are drawn anew."""
        stream = np.random.PCG64([_BOOTSTRAP_STREAM, refits.start])
        distinct = len(self.count)
        counts = np.empty((len(refits), distinct), np.float32)
        if self.games > _MULTINOMIAL_FROM * distinct:
            draw = np.random.Generator(stream).multinomial
            counts[:] = draw(self.games, self.count / self.games, len(refits))
        else:
            rows = max(1, _PICKS_AT_ONCE // self.games)
            for start in range(0, len(refits), rows):
                self._pick(stream, counts[start : start + rows])
        return np.ascontiguousarray(counts.T)

    def folds(self) -> Floats:
        """(distinct games, folds): how many of each are held out in each fold."""
        shuffled = np.argsort(np.random.PCG64(_FOLD_STREAM).random_raw(self.games))
        cells = self.distinct_game[shuffled] * FOLDS + np.arange(self.games) % FOLDS
        return (
            np.bincount(cells, minlength=len(self.count) * FOLDS).reshape(-1, FOLDS).astype(float)
        )

    def _pick(self, stream: np.random.PCG64, counts: Floats) -> None:
        # Raw bits, because numpy promises that they stay the same from one version to the next.
        rows, distinct = counts.shape
        bits = stream.random_raw(-(-rows * self.games // 2)).view(np.uint32)[: rows * self.games]
        picks = np.multiply(bits, self.games, dtype=np.int64)
        picks >>= 32
        if distinct < self.games:
            picks = self.distinct_game.take(picks)
        if rows > 1:
            picks = (picks.reshape(rows, -1) + np.arange(rows)[:, None] * distinct).ravel()
        counts[:] = np.bincount(picks, minlength=counts.size).reshape(counts.shape)
