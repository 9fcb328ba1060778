"""The point estimate: damped Newton steps on a concave log posterior."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from placings.rating.forecast import POINTS
from placings.rating.likelihood.evaluate import Likelihood, laplacian_root
from placings.rating.linalg.chains import ChainedHessian, Coarse
from placings.rating.linalg.curvature import ROUGH_TOLERANCE, NotConverged
from placings.rating.linalg.hessian import Hessian
from placings.rating.posterior import Posterior
from placings.rating.scale import Scale, scale_of, unbounded_players
from placings.support.arrays import Floats, Ints
from placings.support.parallel import cached_property
from placings.support.sparse import Sparse

MOST_STEPS = 200
# A fit stops once a Newton step is this small. That step is still taken, so the error left in the
# parameters is about its square. The Hessian is from before the step, so the tolerance depends on
# what is read from that: the board's own ranges, the ranges of a side fit, or no range.
FOR_THE_BOARD = 0.002 / POINTS
FOR_RANGES = 0.03 / POINTS
FOR_VALUES = 2 / POINTS
_NEAR_THE_END = 4 / POINTS  # from a step this small, steps are solved for exactly
_FIRST_STRIDE = 4.0  # the most that a step may change the gap between two players who met
_FLAT_VARIANCE = 1e7  # a parameter with more has no finite estimate


class Unbounded(NotConverged):
    """Raised when there is no prior, and some `players` have no finite rating."""

    def __init__(self, players: Ints) -> None:
        self.players = players


class Optimum(NamedTuple):
    """Where Newton's method stopped. Each group's level is arbitrary until a `Scale` fixes it."""

    parameters: Floats
    likelihood: Likelihood
    hessian: Hessian


class Objective(NamedTuple):
    """The log posterior under one set of coefficients."""

    posterior: Posterior
    coefficients: Floats
    prior: float
    group: Ints  # of the parameters that slide

    @classmethod
    def of(
        cls, posterior: Posterior, coefficients: Floats, prior: float, scale: Scale
    ) -> "Objective":
        sliding = posterior.owner if posterior.design.blocks[0].slides else posterior.owner[:0]
        return cls(posterior, coefficients, prior, scale.group[sliding])

    def likelihood(self, parameters: Floats) -> Likelihood:
        return Likelihood(self.posterior.terms, self.posterior.design.strengths(parameters))

    def value(self, parameters: Floats, likelihood: Likelihood) -> float:
        penalty = self.posterior.design.penalty_at(parameters, self.prior)
        return float(self.coefficients @ likelihood.values) - penalty

    def hessian(self, likelihood: Likelihood, earlier: Hessian | None = None) -> Hessian:
        design, of_strengths = self.posterior.design, likelihood.hessian(self.coefficients)

        def root() -> Sparse:
            edges = laplacian_root(of_strengths) @ design.matrix
            return sparse.vstack([edges, design.penalty_root(self.prior)])

        hessian = Hessian(design.hessian(of_strengths, self.prior), self.group, root)
        walk = self.posterior.walk
        if not (walk and walk.drift):
            return hessian
        # The coarse solve hardly changes from one Newton step to the next.
        coarse = earlier.coarse if isinstance(earlier, ChainedHessian) else None
        return ChainedHessian(hessian, walk.offsets, coarse or Coarse(hessian, walk.era_shifts))

    def expansion(self, near: Optimum) -> tuple[Sparse | Floats, Floats, float]:
        """The Hessian and the gradient at some fit, and the information summed over all gaps."""
        design = self.posterior.design
        parameters, likelihood, _ = near
        of_strengths = likelihood.hessian(self.coefficients)
        gradient = design.gradient(likelihood.gradient(self.coefficients), parameters, self.prior)
        return design.hessian(of_strengths, self.prior), gradient, of_strengths.diagonal().sum() / 2

    def maximise(self, parameters: Floats, last_step: float = FOR_THE_BOARD) -> Optimum:
        """Take damped Newton steps from `parameters`, until one is smaller than `last_step`."""
        design, stride = self.posterior.design, _FIRST_STRIDE
        likelihood = self.likelihood(parameters)
        tolerance: float | None = ROUGH_TOLERANCE
        hessian: Hessian | None = None
        for _ in range(MOST_STEPS):
            hessian = self.hessian(likelihood, hessian)
            of_strengths = likelihood.gradient(self.coefficients)
            gradient = design.gradient(of_strengths, parameters, self.prior)
            step = self._step(hessian, gradient, tolerance)
            # Far from the end, a rough step serves as well as an exact one.
            if tolerance and last_step < FOR_VALUES and np.abs(step).max() < _NEAR_THE_END:
                tolerance = None
                if np.abs(step).max() < last_step and not hessian.is_small:
                    step = self._step(hessian, gradient, tolerance)
            if np.abs(step).max() < last_step:
                return Optimum(parameters + step, likelihood, hessian)
            slope = float(gradient @ step)
            parameters, likelihood, stride = self._damped(
                parameters, likelihood, step, slope, stride
            )
        raise NotConverged

    def _step(self, hessian: Hessian, gradient: Floats, tolerance: float | None) -> Floats:
        try:
            return hessian.solve(gradient, tolerance)
        except NotConverged:
            if not self.prior:
                raise
        # A player is so far out that rounding hides its curvature, so add a ridge (Levenberg).
        ridge = sparse.eye_array(len(gradient)) * 1e-9 * hessian.diagonal.max()
        return Hessian(hessian.matrix + ridge, self.group).solve(gradient)

    def _damped(
        self, parameters: Floats, likelihood: Likelihood, step: Floats, slope: float, stride: float
    ) -> tuple[Floats, Likelihood, float]:
        """Take the step, up to `stride`, and give the next stride too.

        It must gain a tenth of what its `slope` promises (Armijo), or else it could go on leaping
        from one side of the peak to the other.
        """
        pairs, moves = self.posterior.pairs, self.posterior.design.strengths(step)
        widest = max(np.abs(moves[pairs[:, 0]] - moves[pairs[:, 1]]).max(), FOR_THE_BOARD)
        floor = self.value(parameters, likelihood) - 1e-7 * np.abs(self.coefficients).sum()
        length = min(widest, stride)
        for _ in range(MOST_STEPS):
            moved = parameters + step * (length / widest)
            likelihood = self.likelihood(moved)
            if self.value(moved, likelihood) >= floor + slope * length / widest / 10:
                return moved, likelihood, max(_FIRST_STRIDE, 2 * length)
            length /= 2
        raise NotConverged


@dataclass(frozen=True, eq=False)
class Estimate:
    """The fitted parameters for some counts of the games, and the ratings that they give."""

    posterior: Posterior
    counts: Floats
    coefficients: Floats
    prior: float
    scale: Scale
    optimum: Optimum

    @cached_property
    def ratings(self) -> Floats:
        return self.scale.origin + POINTS * (self.scale.readout @ self.optimum.parameters)

    @cached_property
    def shift(self) -> Floats:
        """By player: what to add to a log-strength, in points, to make it a rating."""
        strengths: Floats = self.scale.readout.matrix @ self.optimum.parameters
        return self.ratings - POINTS * strengths

    def seat_ratings(self, shift: Floats) -> Floats:
        """For each seat of the input, its side's rating with the effects, given players' shifts."""
        tally = self.posterior.tally
        strengths = POINTS * self.posterior.design.strengths(self.optimum.parameters)
        by_seat = strengths[tally.input_entrant] + shift[self.posterior.owner[tally.input.player]]
        return tally.input.side_means(by_seat)[tally.input.side]

    def with_prior(self, prior: float, last_step: float) -> "Estimate":
        """The same games refitted under another prior. This fit's prior must be above 0."""
        of_games = self.posterior.by_game @ self.counts
        coefficients = of_games + (self.coefficients - of_games) * (prior / self.prior)
        objective = Objective.of(self.posterior, coefficients, prior, self.scale)
        # The first step can do with the Hessian in hand.
        parameters, likelihood, hessian = self.optimum
        pull = self.posterior.design.gradient(likelihood.gradient(coefficients), parameters, prior)
        optimum = objective.maximise(parameters + hessian.solve(pull, ROUGH_TOLERANCE), last_step)
        optimum.hessian.borrow_directions(hessian)
        return replace(self, coefficients=coefficients, prior=prior, optimum=optimum)

    @property
    def log_posterior(self) -> float:
        objective = Objective.of(self.posterior, self.coefficients, self.prior, self.scale)
        parameters = self.optimum.parameters
        return objective.value(parameters, objective.likelihood(parameters))

    @cached_property
    def game_gradients(self) -> Sparse:
        """(distinct games, parameters): the gradient of each game's log-likelihood."""
        by_contestant = self.posterior.by_game.T.tocsr() @ self.optimum.likelihood.term_gradients()
        return self.posterior.design.transposed(by_contestant.T).T.tocsr()

    @cached_property
    def dispersion(self) -> Floats:
        """By parameter: how much its games vary, over what the model implies.

        None is less than the figure for all the games together. Resampling many games would
        multiply a variance by about this.
        """
        seen = self.counts @ self.game_gradients.power(2)
        implied = self.optimum.hessian.diagonal
        dispersion: Floats = np.maximum(seen / implied, seen.sum() / implied.sum())
        return dispersion

    @cached_property
    def mean_weights(self) -> Floats:
        """By parameter: the mean weight of what the games tell of it.

        The Hessian takes a game of weight 3 for three games. Where it is one, that understates the
        variance by about this factor.
        """
        posterior, likelihood = self.posterior, self.optimum.likelihood
        once, twice = (
            posterior.design.information(likelihood.hessian(posterior.by_game @ counts))
            for counts in (self.counts, self.counts * posterior.games.weight)
        )
        weights: Floats = twice / np.maximum(once, 1e-12)
        return weights

    @cached_property
    def without_prior(self) -> Floats:
        """To first order, how far the parameters would move if the prior were taken away."""
        posterior = self.posterior
        parameters, likelihood, hessian = self.optimum
        of_games = likelihood.gradient(posterior.by_game @ self.counts)
        return hessian.solve(posterior.design.gradient(of_games, parameters, 0))

    @cached_property
    def errors(self) -> Floats:
        """The ratings' standard errors, from the Hessian."""
        return POINTS * np.sqrt(self.optimum.hessian.inverse.variances(self.scale.readout))


def estimate(
    posterior: Posterior,
    prior: float,
    counts: Floats | None = None,
    start: Floats | None = None,
    last_step: float = FOR_THE_BOARD,
    scale: Scale | None = None,
) -> Estimate:
    """Fit all the games, or each distinct game `counts` times. Pass `scale` to save finding it."""
    counts = posterior.counts if counts is None else counts
    scale, design = scale or scale_of(posterior, counts), posterior.design
    if prior == 0:
        players = unbounded_players(posterior, counts, scale)
        if len(players):
            raise Unbounded(players)
    coefficients = posterior.coefficients(counts, posterior.virtual_draws(counts, prior))
    start = np.zeros(design.parameters) if start is None else start
    objective = Objective.of(posterior, coefficients, prior, scale)
    optimum = objective.maximise(start, last_step)
    # With no penalty an effect can run off until rounding hides its gradient, as at an optimum.
    is_free = prior == 0 and not design.is_plain
    if is_free and optimum.hessian.inverse.looseness().max() > _FLAT_VARIANCE:
        raise NotConverged
    return Estimate(posterior, counts, coefficients, prior, scale, optimum)
