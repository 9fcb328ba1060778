"""The model of an arena, and its fit: the one result from which a board takes every figure."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from math import ceil
from typing import Literal

import numpy as np
from scipy import sparse

from placings.rating import history
from placings.rating.design import PLAYERS, Block, player_block
from placings.rating.effects import Category, Covariate, is_clear, with_effects
from placings.rating.forecast import POINTS, win_chance
from placings.rating.forecaster import Forecaster
from placings.rating.history import Paths, Snapshot, Stage
from placings.rating.hyperparameters import (
    estimated_prior,
    shows_change,
    with_estimated_drift,
    with_likeliest_step,
)
from placings.rating.likelihood.evaluate import Likelihood
from placings.rating.matchmaking import Matchmaker
from placings.rating.matchups import Beat
from placings.rating.posterior import Posterior
from placings.rating.resampling import Clusters, Sandwich, sandwich
from placings.rating.results import Results
from placings.rating.solvers.batch import Refitter
from placings.rating.solvers.newton import FOR_THE_BOARD, Estimate, estimate
from placings.rating.splits import SplitRatings, split_ratings
from placings.rating.uncertainty import (
    USUAL_REFITS,
    Gaps,
    Ranges,
    Widening,
    bootstrap,
    is_large,
    ranges,
    widening_of,
)
from placings.rating.validation import Validation
from placings.rating.walk import Timeline, Walk
from placings.support.arrays import Bools, Floats, Ints
from placings.support.parallel import single_threaded_blas
from placings.support.sparse import Sparse

_Z90_ONE_SIDED = 1.2816

Auto = Literal["auto"]


class Model:
    """Plackett-Luce, with a strength or a walk for each player and effects for each covariate."""

    @single_threaded_blas()
    def __init__(
        self,
        results: Results,
        names: Sequence[str],
        covariates: Sequence[Covariate] = (),
        anchor: int | None = None,
        anchor_rating: float = 1500,
        timeline: Timeline | None = None,
        clusters: Clusters | None = None,
        is_reweighted: bool = False,
    ) -> None:
        """If `is_reweighted`, a game of any weight still tells only as much as one game."""
        self.names = names
        self.covariates = covariates
        self.anchor, self.anchor_rating = anchor, anchor_rating
        self.timeline = timeline or Timeline()
        self.clusters, self.is_reweighted = clusters, is_reweighted
        self.results, self.effects = with_effects(results, covariates)

    @single_threaded_blas()
    def fit(self, prior: float | Auto, refits: int | Auto = 0, drift: float | Auto = 0) -> "Fit":
        """Fit the games, with `refits` for the bootstrap.

        A drift needs the timeline's days. It has no bootstrap, since resampling cannot see a walk.
        """
        by_version = self._walk_by_version()
        posterior = self.posterior(by_version)
        if prior == "auto":
            prior = estimated_prior(posterior)
        fixed = estimate(posterior, prior)
        if by_version:
            fixed = with_likeliest_step(fixed, self._refit)
        if not drift or self.timeline.day is None:
            if refits == "auto":
                refits = 0 if is_large(fixed) else USUAL_REFITS
            return Fit(self, fixed, refits)
        if not self.can_drift:
            return Fit(self, fixed)

        walk = self.walk_by_day
        if fixed.posterior.walk:
            walk = replace(walk, step=fixed.posterior.walk.step)
        if drift == "auto":
            return Fit(self, with_estimated_drift(fixed, walk, self.results, self._refit))
        return Fit(self, self._refit(replace(walk, drift=drift), fixed, fixed.optimum.parameters))

    def with_covariates(self, covariates: Sequence[Covariate]) -> "Model":
        """The same model, with these in place of its covariates."""
        without_levels = replace(self.results, levels=self.results.levels[:, :0])
        return Model(
            without_levels,
            self.names,
            covariates,
            self.anchor,
            self.anchor_rating,
            self.timeline,
            self.clusters,
            self.is_reweighted,
        )

    def blocks(self, walk: Walk | None = None) -> list[Block]:
        players = walk.block(self.names) if walk else player_block(self.names)
        return [players, *(effects.block for effects in self.effects.values() if effects.block)]

    def posterior(self, walk: Walk | None) -> Posterior:
        return Posterior(self.results, self.blocks(walk), self.anchor, self.anchor_rating, walk)

    @cached_property
    def walk_by_day(self) -> Walk:
        """The walk that a drift would take."""
        return Walk.of(self.results, self.timeline, self.anchor)

    @property
    def can_drift(self) -> bool:
        return self.timeline.day is not None and len(self.walk_by_day.aged) > 0

    def _walk_by_version(self) -> Walk | None:
        """A walk with a step for each new version; None while nobody has two versions."""
        if self.timeline.version is None:
            return None
        walk = Walk.of(self.results, Timeline(None, self.timeline.version), self.anchor)
        return walk if len(walk.upgraded) else None

    def _refit(
        self, walk: Walk, start: Estimate, parameters: Floats, last_step: float = FOR_THE_BOARD
    ) -> Estimate:
        """Fit `walk`, starting from `parameters`, which are laid out as those of `start`."""
        before = start.posterior
        if before.walk and before.walk.node is walk.node:
            return estimate(before.with_walk(walk), start.prior, None, parameters, last_step)
        # Each new node starts from the one that its games had, or else from its player's last.
        earlier = start.scale.readout.matrix.indices[walk.owner]
        earlier[walk.node] = before.walk.node if before.walk else self.results.player
        parameters = np.concatenate([parameters[earlier], parameters[len(before.owner) :]])
        return estimate(self.posterior(walk), start.prior, None, parameters, last_step)


class Fit:
    """All that a board may know of its fitted model.

    Every figure is in rating points, and is worked out when it is first asked for.
    """

    def __init__(self, model: Model, full: Estimate, refits: int = 0) -> None:
        self._model, self._estimate, self._walk = model, full, full.posterior.walk
        self._refitter = Refitter(full)
        self._resamples = bootstrap(self._refitter, refits)  # as moves from the estimate
        self.prior = full.prior
        self.refits = refits
        self.drift = self._walk.drift if self._walk else 0
        self.anchor = model.anchor
        self.played = full.scale.played  # by player: its games
        self.group = full.scale.group  # by player: 0 if it is linked to the main group
        self.effects = model.effects  # by covariate: what of it could be fitted

    # Ratings

    @property
    def values(self) -> Floats:
        """The ratings, without the work of their ranges."""
        return self._estimate.ratings

    @cached_property
    @single_threaded_blas()
    def ratings(self) -> Ranges:
        return ranges(self.values, self._estimate.errors, self.gaps.deviations, self._widening)

    @cached_property
    def gaps(self) -> Gaps:
        readout = self._estimate.scale.readout
        root, share = self._by_cluster
        deviations = POINTS * (readout @ self._resamples)
        by_cluster = Sandwich(POINTS * (readout @ root), share)
        return Gaps(self._estimate, deviations, by_cluster, readout.matrix @ self._dispersion)

    @cached_property
    def seat_ratings(self) -> Floats:
        """For each seat of the results: its side's rating at the time, with the effects."""
        return self._estimate.seat_ratings(self._estimate.shift)

    @single_threaded_blas()
    def ratings_by(self, category: Category) -> SplitRatings:
        """Each player's rating at each value, from a side fit that has the values' effects too."""
        covariates = list(self._model.covariates)
        if category.name not in self.effects:
            covariates.append(category)
        model = self._model.with_covariates(covariates)
        blocks = model.blocks(self._walk)
        return split_ratings(model.results, blocks, category.codes, self._estimate, self._widening)

    def tied_groups(self, games: int) -> Ints:
        """By player: equal for those who are not parted by weak links of fewer than that many."""
        return self._estimate.posterior.tied_groups(games)

    @single_threaded_blas()
    def games_to_separate(self, gap: float = 150) -> int | None:
        """How many games each put two players this far apart in order, nine times in ten."""
        posterior, likelihood = self._estimate.posterior, self._estimate.optimum.likelihood
        of_games = likelihood.hessian(posterior.by_game @ posterior.counts)
        information = posterior.design.information(of_games)[posterior.design.span[PLAYERS]]
        per_game = information.sum() / self.played.sum()
        needed = 2 * (_Z90_ONE_SIDED * POINTS / gap) ** 2
        return ceil(needed / per_game) if per_game > 1e-6 else None

    @single_threaded_blas()
    def precision_per_game(self, players: Ints, others: Ints) -> Floats:
        """(players, others): what one usual game between them tells of their gap."""
        posterior, sides = self._estimate.posterior, self._model.results.sides
        level = Likelihood(posterior.terms, np.zeros(posterior.terms.contestants))
        of_games = level.hessian(posterior.by_game @ posterior.counts)
        information = posterior.design.information(of_games)[posterior.design.span[PLAYERS]]
        rivals = sides.sizes.mean()
        between_equals = information.sum() / self.played.sum() * rivals / (2 * (rivals - 1))
        side_size = len(self._model.results.player) / len(sides.player)
        chance = win_chance((self.values[players, None] - self.values[others]) / side_size)
        effect = self.gaps.design_effect
        precision: Floats = between_equals * 4 * chance * (1 - chance) / POINTS**2
        return precision * 2 / np.add.outer(effect[players], effect[others])

    # Effects

    @single_threaded_blas()
    def effect_ranges(self, name: str) -> Ranges:
        """The effect of each of a covariate's labels.

        Where the stronger players get the better side, what the prior takes from their ratings
        goes to the side's effect. So a range also reaches to where it would be without the prior.
        """
        design = self._estimate.posterior.design
        readout = POINTS * design.readouts[name]
        variances = np.diag(self._covariance(readout))
        dispersion = self._dispersion[design.span[name]].max()
        by_cluster = self._by_cluster.of(readout).variances(variances)
        errors = np.sqrt(np.maximum(dispersion * variances, by_cluster))
        effects = readout @ self._estimate.optimum.parameters
        _, low, high = ranges(effects, errors, readout @ self._resamples)
        freed = readout @ self._estimate.without_prior
        return Ranges(effects, low + np.minimum(freed, 0), high + np.maximum(freed, 0))

    @single_threaded_blas()
    def is_clear(self, name: str) -> bool:
        """Whether a covariate's effects are clearly not all zero, with the prior and without."""
        design, fitted = self._estimate.posterior.design, self._estimate.optimum.parameters
        readout = sparse.eye_array(design.parameters, format="csr")[design.span[name]]
        covariance = self._covariance(readout)
        root, share = self._by_cluster.of(readout)
        covariance *= max(1, share + np.vdot(root, np.linalg.solve(covariance, root)) / len(root))
        freed = fitted + self._estimate.without_prior
        return is_clear(readout @ fitted, covariance) and is_clear(readout @ freed, covariance)

    @single_threaded_blas()
    def with_more_effects(self, covariates: Sequence[Covariate]) -> "Fit":
        """A side fit, with no bootstrap, that has these covariates after this one's."""
        model = self._model.with_covariates([*self._model.covariates, *covariates])
        posterior, known = model.posterior(self._walk), self._estimate.optimum.parameters
        if posterior.design.parameters == len(known):
            same = copy(self)
            same.effects = model.effects
            return same
        start = np.pad(known, (0, posterior.design.parameters - len(known)))
        # An arena with no prior may have no finite effects, and it did not ask for these.
        return Fit(model, estimate(posterior, self.prior or 1.0, start=start))

    # Change over time

    @property
    def changes(self) -> bool:
        """Whether strengths change, by a drift or by versions."""
        return self._walk is not None

    @property
    def has_versions(self) -> bool:
        """Whether some player has two."""
        return self._walk is not None and len(self._walk.upgraded) > 0

    @property
    def drifting(self) -> Bools:
        """By player: whether its strength drifts."""
        if self._walk and self.drift:
            return self._walk.drifts
        return np.zeros(len(self.played), bool)

    @property
    def can_drift(self) -> bool:
        """Whether the games have dates, and a drift would have some time and player to act on."""
        return self._model.can_drift

    @single_threaded_blas()
    def shows_change(self) -> bool:
        """Whether the results change with time, in a fit that has no drift to follow that."""
        if self.drift or not self.can_drift:
            return False
        return shows_change(self._estimate, self._model.walk_by_day, self._model.results)

    @cached_property
    @single_threaded_blas()
    def snapshots(self) -> list[Snapshot]:
        """The history of a fit in which strengths are fixed."""
        return history.snapshots(self._refitter, self.gaps.design_effect, self._widening)

    @cached_property
    @single_threaded_blas()
    def paths(self) -> Paths:
        """The history of a fit in which strengths change."""
        return Paths(self._estimate, self._model.results, self._resamples, self._widening)

    @single_threaded_blas()
    def stages(self, order: Ints, wanted: Ints) -> list[Stage]:
        """The ratings after each `wanted` number of the games in `order`, as far as time allows."""
        return history.stages(self._estimate, order, wanted)

    # Forecasts

    @cached_property
    @single_threaded_blas()
    def forecaster(self) -> Forecaster:
        return Forecaster(self._estimate)

    @cached_property
    def validation(self) -> Validation:
        """Forecasts of held-out games.

        With a drift they go forward in time, since folds would see the future.
        """
        day = self._model.timeline.day if self.drift else None
        return Validation(self._estimate, self.forecaster, self._model.clusters, day)

    def strongest_cycle(self) -> list[Beat]:
        return self.forecaster.matchups.strongest_cycle(self.gaps.design_effect)

    def matchmaker(self, available: Bools, seats: int, field: Ints | None = None) -> Matchmaker:
        return Matchmaker(self._estimate, available, seats, field)

    def canonical_columns(self) -> list[Ints]:
        """The fitted games as whole numbers, which no order of lines or seats affects.

        docs/method.md sets out the columns. Their hash is published.
        """
        tally = self._estimate.posterior.tally
        games = tally.games
        columns = [games.sizes, tally.count, np.rint(games.share_played * 1e6)]
        columns += [games.place, games.forfeited, games.player, *games.levels.T]
        if games.has_teams:
            columns.append(np.diff(games.side_offsets))
        if (games.weight != 1).any():
            columns.append(np.rint(games.weight * 1e6))
        if self._walk:
            columns += [self._walk.owner, self._walk.version, self._walk.day]
        return [column.astype(np.int64) for column in columns]

    @cached_property
    @single_threaded_blas()
    def _by_cluster(self) -> Sandwich:
        clusters, full = self._model.clusters, self._estimate
        return sandwich(full, clusters.numbered(full.posterior.tally) if clusters else None)

    @cached_property
    def _widening(self) -> Widening:
        return widening_of(self._estimate, self.gaps.design_effect)

    @cached_property
    def _dispersion(self) -> Floats:
        """By parameter: a factor on its variance, for a large arena's spread or for weights."""
        dispersion = np.ones(len(self._resamples))
        if not (self.drift or self.refits) and is_large(self._estimate):
            dispersion = np.maximum(dispersion, self._estimate.dispersion)
        if self._model.is_reweighted:
            dispersion = np.maximum(dispersion, self._estimate.mean_weights)
        return dispersion

    def _covariance(self, readout: Sparse) -> Floats:
        """The exact covariance of a few figures, with a solve for each."""
        covariance: Floats = readout @ self._estimate.optimum.hessian.solve(readout.T.toarray())
        return covariance
