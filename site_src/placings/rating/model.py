"""The model of an arena, and its fit: the one result from which a board takes every figure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Literal

import numpy as np
from scipy import sparse

from placings.rating import history
from placings.rating.data import Results
from placings.rating.design import PLAYERS, Block, player_block
from placings.rating.drift import shows_change, with_estimated_drift, with_likeliest_step
from placings.rating.effects import Category, Covariate, is_clear, with_effects
from placings.rating.forecast import POINTS
from placings.rating.forecaster import Forecaster
from placings.rating.history import Snapshot, Stage
from placings.rating.matchmaking import Matchmaker
from placings.rating.paths import Paths, paths
from placings.rating.posterior import Posterior
from placings.rating.prior import estimated_prior
from placings.rating.resampling import Clusters
from placings.rating.sandwich import Sandwich, sandwich
from placings.rating.solvers.batch import Refitter
from placings.rating.solvers.newton import Estimate, estimate
from placings.rating.splits import SplitRatings, split_ratings
from placings.rating.uncertainty import (
    USUAL_REFITS,
    Allowance,
    Gaps,
    Ranges,
    allowance,
    bootstrap,
    is_large,
    ranges,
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
    ) -> None:
        self.names, self.covariates, self.timeline = names, covariates, timeline or Timeline()
        self.anchor, self.anchor_rating, self.clusters = anchor, anchor_rating, clusters
        self.results, self.effects = with_effects(results, covariates)

    def blocks(self, walk: Walk | None = None) -> list[Block]:
        players = walk.block(self.names) if walk else player_block(self.names)
        return [players, *(own.block for own in self.effects.values() if own.block)]

    def with_covariates(self, covariates: Sequence[Covariate]) -> "Model":
        bare = replace(self.results, levels=self.results.levels[:, :0])
        return Model(
            bare,
            self.names,
            covariates,
            self.anchor,
            self.anchor_rating,
            self.timeline,
            self.clusters,
        )

    @single_threaded_blas()
    def fit(self, prior: float | Auto, refits: int | Auto = 0, drift: float | Auto = 0) -> "Fit":
        """A drift needs the timeline's days, and has no bootstrap: resampling cannot see a walk."""
        day, by_version = self.timeline.day, self._by_version()
        posterior = self._posterior(by_version)
        if prior == "auto":
            prior = estimated_prior(posterior)
        full = estimate(posterior, prior)
        if by_version:
            full = with_likeliest_step(full, self._refit)
        if not drift or day is None:
            usual = 0 if is_large(full) else USUAL_REFITS
            return Fit.of(self, full, usual if refits == "auto" else refits)
        if not self.can_drift:
            return Fit.of(self, full)
        walk = replace(self.by_day, step=(full.posterior.walk or self.by_day).step)
        if drift == "auto":
            return Fit.of(self, with_estimated_drift(full, walk, self.results, self._refit))
        walk = replace(walk, drift=drift)
        return Fit.of(self, self._refit(walk, full, full.optimum.parameters))

    @cached_property
    def by_day(self) -> Walk:
        """The walk that a drift would take."""
        return Walk.of(self.results, self.timeline, self.anchor)

    @property
    def can_drift(self) -> bool:
        """Whether the games have dates, and a drift would have some time and player to act on."""
        return self.timeline.day is not None and len(self.by_day.aged) > 0

    def _by_version(self) -> Walk | None:
        """None while nobody has two versions, as that is a fixed strength for each player."""
        if self.timeline.version is None:
            return None
        walk = Walk.of(self.results, Timeline(None, self.timeline.version), self.anchor)
        return walk if len(walk.rebuilt) else None

    def _posterior(self, walk: Walk | None) -> Posterior:
        return Posterior(self.results, self.blocks(walk), self.anchor, self.anchor_rating, walk)

    def _refit(self, walk: Walk, start: Estimate, parameters: Floats) -> Estimate:
        before = start.posterior
        if before.walk and before.walk.node is walk.node:
            return estimate(before.with_walk(walk), start.prior, start=parameters)
        # Each new node starts from the one that its games had, or else from its player's last.
        earlier = start.scale.readout.matrix.indices[walk.owner]
        earlier[walk.node] = before.walk.node if before.walk else self.results.player
        parameters = np.concatenate([parameters[earlier], parameters[len(before.owner) :]])
        return estimate(self._posterior(walk), start.prior, start=parameters)


@dataclass(frozen=True, eq=False)
class Fit:
    """Every figure is in rating points, and is worked out when it is first asked for."""

    model: Model
    prior: float
    played: Floats  # by player: its games
    group: Ints  # by player: 0 if it is linked to the main group
    walk: Walk | None  # if strengths change
    _estimate: Estimate
    _refitter: Refitter
    _resamples: Floats  # (parameters, refits), as moves from the estimate

    @classmethod
    def of(cls, model: Model, full: Estimate, refits: int = 0) -> "Fit":
        walk, scale, refitter = full.posterior.walk, full.scale, Refitter(full)
        resamples = bootstrap(refitter, refits)
        return cls(model, full.prior, scale.played, scale.group, walk, full, refitter, resamples)

    @property
    def values(self) -> Floats:
        """The ratings, without the work of their ranges."""
        return self._estimate.ratings

    @property
    def refits(self) -> int:
        return int(self._resamples.shape[1])

    @property
    def drift(self) -> float:
        return self.walk.drift if self.walk else 0

    @single_threaded_blas()
    def shows_change(self) -> bool:
        """Whether the results change with time, in a fit that has no drift to follow that."""
        model = self.model
        if self.drift or not model.can_drift:
            return False
        return shows_change(self._estimate, model.by_day, model.results)

    @single_threaded_blas()
    def with_effects_of(self, model: Model) -> "Fit":
        """A side fit of a model that has this one's covariates and then others."""
        posterior, known = model._posterior(self.walk), self._estimate.optimum.parameters
        if posterior.design.parameters == len(known):
            return replace(self, model=model)
        start = np.pad(known, (0, posterior.design.parameters - len(known)))
        # An arena with no prior may have no finite effects, and it did not ask for these.
        return Fit.of(model, estimate(posterior, self.prior or 1.0, start=start))

    @cached_property
    @single_threaded_blas()
    def ratings(self) -> Ranges:
        return ranges(
            self._estimate.ratings, self._estimate.errors, self.gaps.deviations, self._allowance
        )

    @cached_property
    def gaps(self) -> Gaps:
        readout, (root, share) = self._estimate.scale.readout, self._by_cluster
        deviations = POINTS * (readout @ self._resamples)
        by_cluster = Sandwich(POINTS * (readout @ root), share)
        return Gaps(self._estimate, deviations, by_cluster, readout.matrix @ self._dispersion)

    @cached_property
    def seat_ratings(self) -> Floats:
        """For each seat of the results: its side's rating at the time, with the effects."""
        return self._estimate.seat_ratings(self._estimate.shift)

    @single_threaded_blas()
    def effects(self, name: str) -> Ranges:
        """For each label of a covariate's block.

        Where the stronger players get the better side, what the prior takes from their ratings
        goes to the side's effect. So a range also reaches to where it would be without the prior.
        """
        readout = POINTS * self._estimate.posterior.design.readouts[name]
        variances = np.diag(self._covariance(readout))
        dispersion = self._dispersion[self._estimate.posterior.design.span[name]].max()
        by_cluster = self._by_cluster.of(readout).variances(variances)
        errors = np.sqrt(np.maximum(dispersion * variances, by_cluster))
        effects = readout @ self._estimate.optimum.parameters
        _, low, high = ranges(effects, errors, readout @ self._resamples)
        freed = readout @ self._estimate.without_prior
        return Ranges(effects, low + np.minimum(freed, 0), high + np.maximum(freed, 0))

    @single_threaded_blas()
    def is_clear(self, name: str) -> bool:
        """Whether the games show that a covariate's effects are not all zero, prior or no."""
        design, fitted = self._estimate.posterior.design, self._estimate.optimum.parameters
        own = sparse.eye_array(design.parameters, format="csr")[design.span[name]]
        covariance, freed = self._covariance(own), fitted + self._estimate.without_prior
        root, share = self._by_cluster.of(own)
        covariance *= max(1, share + np.vdot(root, np.linalg.solve(covariance, root)) / len(root))
        return is_clear(own @ fitted, covariance) and is_clear(own @ freed, covariance)

    @cached_property
    def validation(self) -> Validation:
        """With a drift it goes forward in time, since folds would see the future."""
        day = self.model.timeline.day if self.drift else None
        return Validation(self._estimate, self.forecaster, self.model.clusters, day)

    def tied_groups(self, games: int) -> Ints:
        """By player: equal for those who are not parted by weak links of fewer than that many."""
        return self._estimate.posterior.tied_groups(games)

    @cached_property
    @single_threaded_blas()
    def history(self) -> list[Snapshot]:
        """For a fit with no walk. A walk's `paths` are its history."""
        return history.snapshots(self._refitter, self.gaps.design_effect, self._allowance)

    @cached_property
    @single_threaded_blas()
    def paths(self) -> Paths:
        assert self.walk
        return paths(self._estimate, self.walk, self._resamples, self._allowance)

    @single_threaded_blas()
    def stages(self, order: Ints, wanted: Ints) -> list[Stage]:
        """The ratings after each `wanted` number of the games in `order`, as far as time allows."""
        return history.stages(self._estimate, order, wanted)

    @single_threaded_blas()
    def games_to_separate(self, gap: float = 150) -> int | None:
        """The games each that put two players this far apart in order nine times in ten."""
        posterior, likelihood = self._estimate.posterior, self._estimate.optimum.likelihood
        of_games = likelihood.hessian(posterior.by_game @ posterior.counts)
        own = posterior.design.information(of_games)[posterior.design.span[PLAYERS]]
        per_game, needed = own.sum() / self.played.sum(), 2 * (_Z90_ONE_SIDED * POINTS / gap) ** 2
        return ceil(needed / per_game) if per_game > 1e-6 else None

    @cached_property
    @single_threaded_blas()
    def forecaster(self) -> Forecaster:
        return Forecaster(self._estimate)

    @single_threaded_blas()
    def ratings_by(self, category: Category) -> SplitRatings:
        """From a side fit, which also allows for what each value is worth to anyone."""
        model = self.model
        covariates = list(model.covariates)
        if category.name not in model.effects:
            covariates.append(category)
        full = model.with_covariates(covariates)
        return split_ratings(
            full.results, full.blocks(self.walk), category.codes, self._estimate, self._allowance
        )

    def matchmaker(self, available: Bools, seats: int, field: Ints | None = None) -> Matchmaker:
        return Matchmaker(self._estimate, available, seats, field)

    def distinct_games(self) -> tuple[Results, Ints]:
        """In an order that no order of lines or seats affects, and how often each occurs."""
        tally = self._estimate.posterior.tally
        return tally.games, tally.count

    @cached_property
    @single_threaded_blas()
    def _by_cluster(self) -> Sandwich:
        clusters, full = self.model.clusters, self._estimate
        return sandwich(full, clusters and clusters.numbered(full.posterior.tally))

    @cached_property
    def _allowance(self) -> Allowance:
        return allowance(self._estimate, self.gaps.design_effect)

    @cached_property
    def _dispersion(self) -> Floats:
        """By parameter, where it stands in for the bootstrap; else 1."""
        if self.drift or self.refits or not is_large(self._estimate):
            return np.ones(len(self._resamples))
        return np.maximum(self._estimate.dispersion, 1)

    def _covariance(self, readout: Sparse) -> Floats:
        """Exactly, with a solve for each of a few figures."""
        covariance: Floats = readout @ self._estimate.optimum.hessian.solve(readout.T.toarray())
        return covariance
