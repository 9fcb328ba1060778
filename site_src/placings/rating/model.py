"""The model of an arena, and its fit: the one result from which a board takes every figure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Literal

import numpy as np
from scipy import sparse

from placings.rating import calibration, history
from placings.rating.calibration import Reliability
from placings.rating.data import Results
from placings.rating.design import PLAYERS, player_block
from placings.rating.effects import Category, Covariate, is_clear, with_effects
from placings.rating.forecast import POINTS
from placings.rating.forecaster import Forecaster
from placings.rating.history import Snapshot
from placings.rating.matchmaking import Matchmaker
from placings.rating.posterior import Posterior
from placings.rating.solvers.batch import Refitter
from placings.rating.solvers.newton import Estimate, estimate
from placings.rating.splits import SplitRatings, split_ratings
from placings.rating.uncertainty import Gaps, Ranges, bootstrap, ranges
from placings.support.arrays import Bools, Floats, Ints
from placings.support.parallel import single_threaded_blas
from placings.support.sparse import Sparse

_Z90_ONE_SIDED = 1.2816


class Model:
    """Plackett-Luce, with a strength for each player and effects for each covariate."""

    @single_threaded_blas()
    def __init__(
        self,
        results: Results,
        names: Sequence[str],
        covariates: Sequence[Covariate] = (),
        anchor: int | None = None,
        anchor_rating: float = 1500,
    ) -> None:
        self.covariates, self.anchor, self.anchor_rating = covariates, anchor, anchor_rating
        self.results, self.effects = with_effects(results, covariates)
        self.blocks = [player_block(names), *(e.block for e in self.effects.values() if e.block)]

    @single_threaded_blas()
    def fit(
        self, prior: float | Literal["auto"], refits: int = 0, start: "Fit | None" = None
    ) -> "Fit":
        """`start` is a fit with the first of these blocks, from which this one converges sooner."""
        posterior = Posterior(self.results, self.blocks, self.anchor, self.anchor_rating)
        known = np.zeros(0) if start is None else start._estimate.optimum.parameters
        parameters = np.pad(known, (0, posterior.design.parameters - len(known)))
        prior = calibration.best_prior(posterior) if prior == "auto" else prior
        refitter = Refitter(full := estimate(posterior, prior, start=parameters))
        scale, resamples = full.scale, bootstrap(refitter, refits)
        return Fit(self, prior, scale.played, scale.group, full, refitter, resamples)


@dataclass(frozen=True, eq=False)
class Fit:
    """Every figure is in rating points, and is worked out when it is first asked for."""

    model: Model
    prior: float
    played: Floats  # by player: its games
    group: Ints  # by player: 0 if it is linked to the main group
    _estimate: Estimate
    _refitter: Refitter
    _resamples: Floats  # (parameters, refits), as moves from the estimate

    @cached_property
    @single_threaded_blas()
    def ratings(self) -> Ranges:
        return ranges(self._estimate.ratings, self._estimate.errors, self.gaps.deviations)

    @cached_property
    def gaps(self) -> Gaps:
        return Gaps(self._estimate, POINTS * (self._estimate.scale.readout @ self._resamples))

    @cached_property
    def seat_ratings(self) -> Floats:
        """For each seat of the results: its side's rating, with the effects."""
        posterior, estimate = self._estimate.posterior, self._estimate
        strengths = POINTS * posterior.design.strengths(estimate.optimum.parameters)
        shift: Floats = estimate.ratings - strengths[: posterior.players]
        ratings: Floats = strengths[posterior.tally.input_entrant]
        results = self.model.results
        return results.side_means(ratings + shift.take(results.player))[results.side]

    @single_threaded_blas()
    def effects(self, name: str) -> Ranges:
        """For each label of a covariate's block.

        Where the stronger players get the better side, what the prior takes from their ratings
        goes to the side's effect. So a range also reaches to where it would be without the prior.
        """
        readout = POINTS * self._estimate.posterior.design.readouts[name]
        errors = np.sqrt(np.diag(self._covariance(readout)))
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
        return is_clear(own @ fitted, covariance) and is_clear(own @ freed, covariance)

    @single_threaded_blas()
    def calibration(self) -> tuple[list[Reliability | None], list[Reliability | None]]:
        """By bucket of rating gap: on the games that were fitted, and on held-out ones."""
        own, unseen = (
            calibration.own_forecasts(self._estimate),
            calibration.held_out(self._refitter),
        )
        return calibration.reliability(own), calibration.reliability(unseen)

    @cached_property
    @single_threaded_blas()
    def history(self) -> list[Snapshot]:
        return history.snapshots(self._refitter)

    @single_threaded_blas()
    def own_moves(self, previous: Snapshot) -> Floats:
        return history.own_moves(self._refitter, previous)

    @single_threaded_blas()
    def influences(self) -> tuple[Ints, Ints, Floats]:
        return history.influences(self._estimate)

    def games_to_separate(self, gap: float = 150) -> int | None:
        """The games each that put two players this far apart in order nine times in ten."""
        posterior, likelihood = self._estimate.posterior, self._estimate.optimum.likelihood
        of_games = likelihood.hessian(posterior.by_game @ posterior.counts)
        own = posterior.design.hessian(of_games, 0).diagonal()[posterior.design.span[PLAYERS]]
        per_game, needed = own.sum() / self.played.sum(), 2 * (_Z90_ONE_SIDED * POINTS / gap) ** 2
        return ceil(needed / per_game) if per_game > 1e-6 else None

    @cached_property
    @single_threaded_blas()
    def forecaster(self) -> Forecaster:
        return Forecaster(self._estimate.posterior)

    @single_threaded_blas()
    def ratings_by(self, category: Category) -> SplitRatings:
        """From a side fit, which also allows for what each value is worth to anyone."""
        model = self.model
        covariates = list(model.covariates)
        if category.name not in model.effects:
            covariates.insert(0, category._replace(always=True))
        bare = replace(model.results, levels=model.results.levels[:, :0])
        full = Model(bare, model.blocks[0].labels, covariates)
        return split_ratings(full.results, full.blocks, category.codes, self._estimate)

    def matchmaker(self, available: Bools, seats: int) -> Matchmaker:
        return Matchmaker(self._estimate, available, seats)

    def distinct_games(self) -> tuple[Results, Ints]:
        """In an order that no order of lines or seats affects, and how often each occurs."""
        tally = self._estimate.posterior.tally
        return tally.games, tally.count

    def _covariance(self, readout: Sparse) -> Floats:
        """Exactly, with a solve for each of a few figures."""
        covariance: Floats = readout @ self._estimate.optimum.hessian.solve(readout.T.toarray())
        return covariance
