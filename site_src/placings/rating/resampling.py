"""Resampling the games: the bootstrap's draws, folds to hold out, and clusters of games.

The random streams are fixed, and go over the games in an order that neither lines nor names affect.
They use only the generator's raw bits, which numpy keeps the same from one version to the next.
"""

from math import ceil, log, pi, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from placings.rating.forecast import Z95
from placings.rating.linalg.curvature import random_sums
from placings.rating.results import Tally
from placings.rating.solvers.newton import Estimate
from placings.support.arrays import Bools, Floats, Ints, spans
from placings.support.sparse import Sparse, adder, incidence

FOLDS = 10

_BOOTSTRAP_STREAM, _FOLD_STREAM = 1, 2
_LARGEST_BLOCK = 200
_QUANTILES = 1 << 16
_DRAWS_AT_ONCE = 1 << 16

_MOST_COLUMNS = 400  # more clusters than this are mixed at random into this many
# In degrees of freedom: what all the players count for in one figure's variance, and what
# "clusters do not matter" counts for in theirs.
_POOLED_WEIGHT, _INDEPENDENT_WEIGHT = 10, 4


class Resampler:
    """Draws as many games as there are, with replacement.

    Poisson counts are such a draw of however many games they add up to, and are far cheaper than
    one pick for each game. So they are aimed a little short, and single picks make up the rest.
    One that overshoots starts afresh, from picks alone.
    """

    def __init__(self, count: Ints, order: Ints) -> None:
        self._distinct, self._games = len(count), int(count.sum())
        self._distinct_game = np.repeat(order, count[order])
        # This far short, the picks are fewest, counting those of a fresh start.
        rate = 1 - sqrt(log(max(self._games / (2 * pi), 1)) / self._games)
        # Poisson counts add, so a table for each hexadecimal digit serves every count.
        self._digits: list[tuple[Ints, Floats, int]] = []
        for shift in range(0, int(count.max()).bit_length(), 4):
            digits = count[order] >> shift & 15
            self._digits += [
                (order[digits == digit], _poisson_quantiles(rate * (digit << shift)), shift)
                for digit in np.unique(digits[digits > 0]).tolist()
            ]

    def bootstrap(self, refits: range) -> Floats:
        """(distinct games, refits): how often each is drawn. Only a refit's number decides that."""
        # A word of the stream serves one game in four refits, so every four have a stretch of it.
        first = refits.start // 4
        fours = ceil(refits.stop / 4) - first
        stretch = sum(len(games) for games, *_ in self._digits)
        stream = np.random.PCG64(_BOOTSTRAP_STREAM).advance(first * stretch)
        words = stream.random_raw((fours, stretch))
        width = len(refits)
        wanted = slice(refits.start % 4, refits.start % 4 + width)
        counts, done = np.zeros((self._distinct, width), np.float32), 0
        for games, quantiles, shift in self._digits:
            for part in np.array_split(games, 1 + len(games) * width // _DRAWS_AT_ONCE):
                bits = words[:, done : done + len(part)].T.copy().view(np.uint16)
                done += len(part)
                drawn = quantiles.take(bits[:, wanted])
                counts[part] = counts[part] + drawn if shift else drawn
        lacking = self._games - counts.sum(axis=0).astype(np.int64)
        overshot = lacking < 0
        counts[:, overshot] = 0
        lacking[overshot] = self._games
        numbers = spans(np.array(refits) * self._games, lacking)
        picks = self._distinct_game[_splitmix(numbers) % np.uint64(self._games)]
        cells = picks * width + np.repeat(np.arange(width), lacking)
        np.add.at(counts.reshape(-1), cells, np.ones(len(cells), np.float32))
        return counts


class Clusters(NamedTuple):
    """Games that share a prompt, an opening or a deal, and so are not independent."""

    codes: Ints  # by game: 0 for none, and the others from 1 with none skipped
    are_folded: bool  # whether a cluster is also held out whole

    def numbered(self, tally: Tally) -> Ints:
        """Each game's cluster, from 0. A game that has no code is a cluster by itself."""
        keys = np.where(self.codes > 0, self.codes - 1, self.codes.max() + tally.nameless_rank)
        return np.unique(keys, return_inverse=True)[1]


class Split(NamedTuple):
    """Games to hold out, each with those that its forecast may see."""

    seen: Floats  # (distinct games, columns) counts
    column: Ints  # by game of the input, or -1 if it is not held out
    is_forward: bool = False

    def sees(self, column: int) -> Bools:
        """Which games of the input the forecasts of that column may use."""
        return self.column < column if self.is_forward else self.column != column


def folds(tally: Tally, parts: int, clusters: Clusters | None) -> Split:
    """Divide the games into that many folds, each of which is forecast from all the others."""
    unit = clusters.numbered(tally) if clusters and clusters.are_folded else tally.nameless_rank
    units = int(unit.max()) + 1
    parts, fold = min(parts, units), np.empty(units, np.int64)
    # Sorting values is many times faster than sorting indices, so each index rides in the low bits.
    low, index = (1 << units.bit_length()) - 1, np.arange(units)
    keys = np.random.PCG64(_FOLD_STREAM).random_raw(units) & ~np.uint64(low) | index.view(np.uint64)
    fold[np.sort(keys).view(np.int64) & low] = index % parts
    unseen = np.bincount(tally.which * parts + fold[unit], minlength=len(tally.count) * parts)
    seen = np.subtract(tally.count[:, None], unseen.reshape(-1, parts), dtype=float)
    return Split(seen, fold[unit])


def latest_blocks(tally: Tally, day: Ints) -> Split:
    """Blocks of the latest games, each of which sees the days before it."""
    size = min(len(day) / 2 / FOLDS, _LARGEST_BLOCK)
    starts = len(day) - np.ceil(size * np.arange(FOLDS, 0, -1)).astype(np.int64)
    cuts = np.unique(np.searchsorted(day, day[starts]))
    cuts = cuts[cuts > 0] if cuts.any() else np.searchsorted(day, day[:1], "right")
    seen = np.column_stack([tally.counts_of(slice(cut)) for cut in cuts])
    return Split(seen, np.searchsorted(cuts, np.arange(len(day)), "right") - 1, is_forward=True)


def _splitmix(numbers: Ints) -> NDArray[np.uint64]:
    """Those words of the SplitMix64 generator, which needs none of the words before them."""
    words = (numbers + 1).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        words = (words ^ words >> np.uint64(shift)) * np.uint64(factor)
    return words


def _poisson_quantiles(mean: float) -> Floats:
    """A table in which a random 16-bit index gives a Poisson count."""
    reach = 6 * sqrt(mean) + 10
    values = np.arange(max(0, int(mean - reach)), int(mean + reach))
    log_chance = np.cumsum(np.log(mean / np.maximum(values, 1)))
    below = np.cumsum(np.exp(log_chance - log_chance.max()))
    edges = np.rint(below / below[-1] * _QUANTILES).astype(np.int64)
    return np.repeat(values.astype(np.float32), np.diff(edges, prepend=0))


class Sandwich(NamedTuple):
    """The covariance is `root` times its transpose, plus a `share` of the Hessian's."""

    root: Floats  # (figures, any)
    share: float

    def of(self, readout: Sparse) -> "Sandwich":
        return Sandwich(readout @ self.root, self.share)

    def variances(self, by_hessian: Floats) -> Floats:
        variances: Floats = self.share * by_hessian + np.square(self.root).sum(axis=1)
        return variances


def sandwich(full: Estimate, clusters: Ints | None) -> Sandwich:
    """The parameters' covariance, where the games of a cluster tend to go the same way.

    `clusters` numbers each game's from 0. This is resampling whole clusters, to first order: the
    sandwich of Liang and Zeger (1986). A few clusters show one figure's variance only roughly, so
    it is moderated by what they show of all the players, as in Smyth (2004), Statistical
    Applications in Genetics and Molecular Biology 3(1).
    """
    if clusters is None:
        return Sandwich(full.optimum.parameters[:, None][:, :0], 0)
    from scipy.special import stdtrit  # slow to import, and only clusters need it

    shares = np.bincount(clusters) / len(clusters)
    pulls = _pulls(full, clusters, shares)
    # Kish's effective number, to which a cluster with one game adds next to nothing.
    count, gaps = 1 / float(shares @ shares), max(full.posterior.players - 1, 1)
    pooled_freedom = gaps * (count - 1) + _INDEPENDENT_WEIGHT
    pooled = (gaps * count * _design_effect(full, pulls) + _INDEPENDENT_WEIGHT) / pooled_freedom
    freedom = count - 1 + _POOLED_WEIGHT
    # Student's t widens only what the clusters add, so that one cluster changes nothing.
    widening = (float(stdtrit(min(freedom, pooled_freedom), 0.975)) / Z95) ** 2
    root = sqrt(widening * count / freedom) * full.optimum.hessian.solve(pulls)
    return Sandwich(root, 1 + widening * (pooled * _POOLED_WEIGHT / freedom - 1))


def _pulls(full: Estimate, clusters: Ints, shares: Floats) -> Floats:
    """(parameters, columns): each cluster's gradient, less its share of that of all the games."""
    tally = full.posterior.tally
    members = incidence(tally.which, clusters, (len(tally.count), len(shares)))
    pulls: Sparse = full.game_gradients.T @ members
    total = pulls.sum(axis=1)[:, None]
    if len(shares) <= _MOST_COLUMNS:
        centred: Floats = pulls.toarray() - total * shares
        return centred
    columns = range(_MOST_COLUMNS)
    mixed: Floats = random_sums(pulls, columns) - total * random_sums(shares[None], columns)
    return mixed / sqrt(len(columns))


def _design_effect(full: Estimate, pulls: Floats) -> float:
    """How much the clusters pull on the players, over what independent games would."""
    posterior, owner = full.posterior, full.posterior.owner
    by_player = adder(owner, posterior.players) @ pulls[: len(owner)]
    information = posterior.precisions(full.optimum.likelihood, full.coefficients)
    return float(np.square(by_player).sum() / information.sum())
