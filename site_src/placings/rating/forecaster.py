"""The fit behind every published chance.

A rating is shrunk little, so that an outstanding newcomer shows. A forecast should be shrunk as far
as the games support, and allow for what is still unknown.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from placings.rating.design import PLAYERS
from placings.rating.forecast import POINTS, Beliefs, LogOdds, first_place_chances, win_chance
from placings.rating.linalg.curvature import SumOfSquares
from placings.rating.matchups import Matchups, lone_players
from placings.rating.posterior import Posterior
from placings.rating.shrinkage import Penalty, Quadratic, Shrunk, shrunk
from placings.rating.solvers.batch import refits
from placings.rating.solvers.newton import FOR_VALUES, Estimate, Objective, estimate
from placings.rating.walk import YEAR, Walk
from placings.support.arrays import Floats, Ints
from placings.support.sparse import Sparse, diagonal, incidence

# A usual spread in points, and its weight: see `Penalty`.
_FROM_FIELD = (140, 1.5)  # between the players of an arena
_FROM_OPPONENTS = (120, 2)  # between a player and its usual opponents
_MOST_ROUNDS, _SETTLED = 3, 60 / POINTS
_FOLD_POINTS = 0.4

Side = Mapping[tuple[str, str], float]  # how much it has of each block's label


class Forecaster:
    """Players are pulled toward the middle of the field, and by virtual draws toward opponents.

    The first suits an arena where anyone meets anyone, and the second one with tiers or regions.
    """

    def __init__(self, full: Estimate) -> None:
        self._played, pulls = full.scale.played, _Pulls(full)
        self.estimate, found = full, None
        for _ in range(_MOST_ROUNDS):
            rest, before = pulls.near(self.estimate)
            found = shrunk(rest, pulls.penalties, found)
            start = self.estimate.optimum.parameters + pulls.spread(found.mode - before)
            self.estimate = pulls.fitted(found, start)
            if np.abs(found.mode - before)[: len(self._played)].max() < _SETTLED:
                break
        assert found
        self._damping = found.damping
        self._newcomer_variance = found.prior_variances[0] / len(self._played)
        # With the others held still, a player seems better known than it is. So all are scaled to
        # give the gaps between opponents their true variance, on average.
        held = pulls.penalties[1].squares.matrix.diagonal() @ (1 / found.precisions)
        self._inflation = max(found.variances[1] / held, 1) if held > 1e-9 else 1
        self._variances = self._inflation * self.estimate.optimum.hessian.conditional_variances()

    @cached_property
    def players(self) -> Beliefs:
        """Each player's strength today, with no effects."""
        return self._beliefs(self.estimate.posterior.design.readouts[PLAYERS])

    def fitted(self) -> Beliefs:
        """The strength of each side of the games, from all of them."""
        posterior = self.estimate.posterior
        return self._beliefs(posterior.design.matrix).take(posterior.tally.input_contestant)

    @cached_property
    def matchups(self) -> Matchups:
        posterior = self.estimate.posterior
        strengths = self._beliefs(posterior.design.matrix).take(posterior.tally.contestant)
        player = lone_players(posterior.games, posterior.owner)
        return Matchups(posterior.games, player, strengths, self.estimate.counts)

    def chances(self, players: Ints, others: Ints) -> Floats:
        """(players, others): the chance of finishing above the other today, with no effects."""
        first, second = np.repeat(players, len(others)), np.tile(others, len(players))
        log_odds = self.players.log_odds(first, second) + self.matchups.between(first, second)
        return win_chance(POINTS * log_odds).reshape(len(players), len(others))

    def of_games(self) -> LogOdds:
        """The forecasts between the sides of the games, from all of them."""
        return self._with_matchups(self.fitted(), self._lone_players)

    def held_out(self, seen: Floats, column: Ints) -> LogOdds:
        """The same, from only the counts in each game's `column` of `seen`."""
        beliefs = self._held_out_strengths(seen, column)
        if not self.matchups.spread:
            return beliefs.log_odds
        fitted, player = self.fitted(), self._lone_players
        of_side = column[self.estimate.posterior.tally.input.sides.game]

        def log_odds(first: Ints, second: Ints) -> Floats:
            by_strengths = beliefs.log_odds(first, second)
            moved = by_strengths - fitted.log_odds(first, second)
            pairs = player[first], player[second]
            return by_strengths + self.matchups.held_out(*pairs, seen, of_side[first], moved)

        return log_odds

    def _with_matchups(self, beliefs: Beliefs, player: Ints) -> LogOdds:
        def log_odds(first: Ints, second: Ints) -> Floats:
            matchup = self.matchups.between(player[first], player[second])
            return beliefs.log_odds(first, second) + matchup

        return log_odds

    @cached_property
    def _lone_players(self) -> Ints:
        posterior = self.estimate.posterior
        return lone_players(posterior.tally.input, posterior.owner)

    def _held_out_strengths(self, seen: Floats, column: Ints) -> Beliefs:
        """The strength of each side, from only the counts in its game's `column` of `seen`."""
        posterior, tally = self.estimate.posterior, self.estimate.posterior.tally
        parameters, variances = refits(self.estimate, seen, _FOLD_POINTS)
        if variances is not None:
            variances *= self._inflation
        else:
            # A player's precision falls with its games, down to that of a newcomer.
            share = np.ones_like(parameters)
            share[: len(self._played)] = posterior.attendance @ seen / self._played[:, None]
            variances = 1 / (
                share / self._variances[:, None] + (1 - share) / self._newcomer_variance
            )
        # To the nearest point, so that rounding alone makes nobody the favourite.
        mean = np.round(posterior.design.strengths(parameters) * POINTS) / POINTS
        beliefs = Beliefs(
            mean / self._damping, posterior.design.variances(variances) / self._damping
        )
        return beliefs.take((tally.input_contestant, column[tally.input.sides.game]))

    def first_place_chances(self, sides: Sequence[Side], day: float | None = None) -> Floats:
        """Each side's chance of first place in one game.

        An unknown player is a newcomer from the field. Another unknown label has no effect.
        `day` counts from that of the first game, and is by default that of the last.
        """
        keys = list(dict.fromkeys(key for side in sides for key in side))
        amounts = np.array([[side.get(key, 0.0) for key in keys] for side in sides])
        amounts -= amounts.min(axis=0)  # what every side has adds no doubt
        row_of, labels = self._labels
        walk = self.estimate.posterior.walk
        rows = np.array([row_of.get(key, -1) for key in keys])
        is_player = np.array([block == PLAYERS for block, _ in keys])
        mean, variance = labels.take(rows)
        if walk and walk.drift and day is not None:
            for at in np.flatnonzero(is_player & (rows >= 0) & walk.drifts.take(rows, mode="clip")):
                mean[at], variance[at] = self._on_day(walk, rows[at], day)
        amounts *= is_player | (rows >= 0)
        beliefs = Beliefs(amounts @ mean, amounts**2 @ variance)
        lineups = [[key for key in side if key[0] == PLAYERS] for side in sides]
        player = np.array([row_of.get(one[0], -1) if len(one) == 1 else -1 for one in lineups])
        return first_place_chances(self._with_matchups(beliefs, player), np.array([0, len(sides)]))

    def _on_day(self, walk: Walk, player: int, day: float) -> tuple[float, float]:
        """A player's mean and variance on its fitted path, with the drift beyond either end."""
        nodes = slice(*walk.offsets[player : player + 2])
        mean, variance = (
            float(np.interp(day, walk.day[nodes], values[nodes])) / self._damping
            for values in (self.estimate.optimum.parameters, self._variances)
        )
        years = max(walk.day[nodes][0] - day, day - walk.day[nodes][-1], 0) / YEAR
        return mean, variance + years * (walk.drift / POINTS) ** 2

    @cached_property
    def _labels(self) -> tuple[dict[tuple[str, str], int], Beliefs]:
        """Each label's row, and by row its strength. A newcomer's is last."""
        design = self.estimate.posterior.design
        labels = [(block.name, label) for block in design.blocks for label in block.labels]
        known = self._beliefs(sparse.vstack(list(design.readouts.values()), format="csr"))
        newcomer = self.players.mean.mean(), self._newcomer_variance / self._damping
        rows = {label: row for row, label in enumerate(labels)}
        return rows, Beliefs(*map(np.append, known, newcomer))

    def _beliefs(self, loads: Sparse) -> Beliefs:
        mean, variance = loads @ self.estimate.optimum.parameters, loads.power(2) @ self._variances
        return Beliefs(mean / self._damping, variance / self._damping)


class _Pulls:
    """The two pulls as penalties on one strength for each player: with a walk, its mean."""

    def __init__(self, full: Estimate) -> None:
        self._full, posterior = full, full.posterior
        design, games, players = posterior.design, posterior.games, posterior.players
        effects = np.arange(design.span[PLAYERS].stop, design.parameters)
        size = players + len(effects)
        seats = np.bincount(
            games.player, np.maximum(full.counts, 1e-9)[games.game], len(posterior.owner)
        )
        self._shares = seats / np.bincount(posterior.owner, seats)[posterior.owner]
        self._collapse: Sparse = None
        if posterior.walk:
            rows = np.append(np.arange(len(seats)), effects)
            columns = np.append(posterior.owner, np.arange(players, size))
            self._collapse = incidence(rows, columns, (design.parameters, size))
            weights = np.append(self._shares, np.ones(len(effects)))
            self._means = incidence(columns, rows, (size, design.parameters), weights)

        # A side is a mean, so a player who is to matter as much there needs a wider rating.
        side = np.average(games.sizes / games.sides.sizes, weights=full.counts)
        gaps = np.sqrt(posterior.draws_by_pair(full.counts, 1) / 4)[:, None] * [1, -1]
        ends, pair = posterior.owner[posterior.pairs].ravel(), np.arange(gaps.size) // 2
        roots = (
            diagonal(np.ones(players), size),
            incidence(pair, ends, (len(gaps), size), gaps.ravel()),
        )
        self.penalties = [
            Penalty(SumOfSquares(root), spread * side, weight)
            for root, (spread, weight) in zip(roots, (_FROM_FIELD, _FROM_OPPONENTS), strict=True)
        ]
        bare = self._with_players_root(sparse.csr_array((0, design.span[PLAYERS].stop)))
        self._bare = Objective.of(bare, posterior.by_game @ full.counts, 1, full.scale)

    def near(self, fit: Estimate) -> tuple[Quadratic, Floats]:
        """The log posterior without the pulls, as a quadratic around a fit; and where it is."""
        parameters = fit.optimum.parameters
        matrix, gradient, information = self._bare.expansion(fit.optimum)
        if self._collapse is not None:
            matrix, gradient = self._collapse.T @ matrix @ self._collapse, gradient @ self._collapse
            parameters = self._means @ parameters
        pull = matrix @ parameters + gradient
        return Quadratic(matrix, pull, self._bare.group, information), parameters

    def spread(self, moves: Floats) -> Floats:
        """Moves of those single strengths, as moves of all the parameters."""
        return moves if self._collapse is None else self._collapse @ moves

    def fitted(self, found: Shrunk, start: Floats) -> Estimate:
        """The fit with the two pulls at the weights that were found."""
        to_field, to_opponents = found.weights
        of_walk = self._full.posterior.design.blocks[0].penalty_root
        root = diagonal(np.sqrt(to_field * self._shares), of_walk.shape[1])
        if of_walk.shape[0]:
            root = sparse.vstack([of_walk, root], "csr")
        posterior, full = self._with_players_root(root), self._full
        return estimate(posterior, to_opponents, full.counts, start, FOR_VALUES, full.scale)

    def _with_players_root(self, root: Sparse) -> Posterior:
        """No penalty grows with the draws, and the pull to the middle stops a group's slide."""
        players, *effects = self._full.posterior.design.blocks
        blocks = players._replace(penalty_root=root, slides=False), *effects
        return self._full.posterior.with_penalties(
            [block._replace(scales=False) for block in blocks]
        )
