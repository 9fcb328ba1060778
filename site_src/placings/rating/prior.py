"""`prior: auto`: the number of virtual draws that the games support (empirical Bayes)."""

import numpy as np

from placings.rating.posterior import Posterior
from placings.rating.solvers.newton import estimate

PRIORS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0)


def estimated_prior(posterior: Posterior) -> float:
    """The geometric mean of those tried, each weighed by how likely it makes the games.

    The likelihood is Laplace's, with each player integrated out while the others are held still.
    """
    start, evidence = None, []
    for prior in PRIORS:
        fit = estimate(posterior, prior, start=start)
        start, likelihood, _ = fit.optimum
        # A virtual draw is likeliest between level players, where its chance is a half.
        draws = posterior.draws_by_pair(posterior.counts, prior).sum()
        height = fit.coefficients @ likelihood.values + draws * np.log(2)
        after = np.bincount(posterior.owner, posterior.precisions(likelihood, fit.coefficients))
        before = np.bincount(posterior.owner, posterior.precisions_of_draws(prior))
        evidence.append(height - np.log(after / before).sum() / 2)
    weights = np.exp(np.array(evidence) - max(evidence))
    return float(f"{np.exp(np.average(np.log(PRIORS), weights=weights)):.3g}")
