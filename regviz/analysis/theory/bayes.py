"""Penalties as priors, with noise N(0, σ²).

The intercept and any exempt terms have flat priors.
"""

import math

import numpy as np

from regviz.analysis.resampling.refits import generator_of
from regviz.analysis.theory.geometry import SmallModel
from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.notes import Remedy
from regviz.data.sampling import stream
from regviz.model import streams
from regviz.model.fits.fit import FittedModel
from regviz.model.penalties.parts import Prior
from regviz.model.problem import Problem

DRAWS = 12
NINETY_FIVE = 1.959964
"""So many SDs either side of its mean hold 95% of a normal distribution."""


def default_sigma(fit: FittedModel, hide_truth: bool = False) -> float:
    """The true noise, or the least-squares estimate of it. It never depends on λ."""

    def estimate() -> float:
        problem = fit.problem
        rss = float(problem.squared_error(problem.rows, problem.unpenalized.stable)[0])
        spare = fit.sample.weights.observations - problem.least_squares.rank - problem.intercept
        spread = float(np.linalg.norm(problem.target)) / math.sqrt(problem.rows.weight)
        # A fit that all but interpolates says nothing of the noise, and σ = 0 has no posterior.
        sigma = math.sqrt(rss / spare) if spare >= 3 else spread / 2
        return max(sigma, 1e-3 * spread) or 1.0

    generator = None if hide_truth else generator_of(fit.sample)
    return (generator and generator.noise) or fit.problem.memo(default_sigma, estimate)


def prior_of(fit: FittedModel) -> Prior:
    if (prior := fit.penalty.prior) is None or not fit.lam or fit.path.refits:
        raise NotApplicable(
            "A fit is a MAP estimate under Ridge, Lasso or Smooth, with λ above 0 and no refit.",
            with_a_prior(fit, normal=False),
        )
    return prior


def with_a_prior(fit: FittedModel, normal: bool) -> Remedy:
    """The least change that gives the fit a prior, or a `normal` one."""
    prior = fit.penalty.prior
    if prior is None or (normal and prior.distribution != "normal"):
        return Remedy("Use ridge, a Gaussian prior", {"penalty": "ridge", "lam": None})
    if not fit.lam:
        return Remedy("Choose a λ above 0", {"lam": None, "refit": False})
    return Remedy("Turn the refit off", {"refit": False})


def is_conjugate(fit: FittedModel) -> bool:
    """Whether the posterior and the evidence are in closed form."""
    prior = fit.penalty.prior
    return prior is not None and prior.distribution == "normal" and bool(fit.problem.Z.any())


def log_likelihood(fit: FittedModel, sigma: float) -> float:
    n, rss = fit.sample.weights.observations, fit.deviance_unrefined
    return -n / 2 * math.log(2 * math.pi * sigma**2) - rss / (2 * sigma**2)


def densities(fit: FittedModel, j: int, sigma: float, b: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the prior, likelihood and posterior at values b, in the model of term j alone.

    j is a column of Z. Each density peaks at 1.
    """
    model = SmallModel(fit, (j,))
    penalty = 0 * b
    if fit.lam:
        penalty = fit.lam * fit.penalty.pen(model.padded(np.ones(1))) * prior_of(fit).pen(b)
    misfit = np.square(model.columns).sum() * (b - model.centre[0]) ** 2

    def density(cost: Floats) -> Floats:
        return np.asarray(np.exp((cost.min() - cost) / (2 * sigma**2)))

    return density(penalty), density(misfit), density(penalty + misfit)


def prior_draws(fit: FittedModel, sigma: float) -> Floats:
    """Stable coefficients. The same random numbers are rescaled, so the curves move smoothly."""
    prior = prior_of(fit)
    problem, form = fit.problem, fit.path.ridge_form
    noise = prior.width(sigma, fit.lam) * _noise(problem, prior.distribution)
    b = form.offset + form.moves(noise[:, : form.size]) if form else noise[:, : problem.Z.shape[1]]
    return problem.lift(b).stable


class RidgePosterior:
    """At some rows of stable terms, for every λ."""

    def __init__(self, fit: FittedModel, terms: Floats) -> None:
        problem, path = fit.problem, fit.path
        form = path.ridge_form
        assert form is not None and path.smoother is not None
        ridge, count = form.path, form.size
        directions = path.memo(
            RidgePosterior,
            lambda: problem.lift(form.moves(np.eye(count)), with_target=False).stable,
        )
        penalized = (terms - problem.centre[:-1]) @ directions.T
        seen = penalized @ ridge.Vt.T
        # Directions that the data say nothing about keep their prior.
        unseen = penalized - seen @ ridge.Vt if len(ridge.s) < count else np.zeros_like(penalized)
        unshrunk = problem.intercept + problem.exempt_rank + form.flat
        flat = path.smoother.coordinates(terms)[:, :unshrunk]
        self._parts, self._s, self._problem = (seen, unseen, flat), ridge.s, problem

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in self._parts)

    def root(self, lam: float) -> Floats:
        """σ²·root·rootᵀ is the posterior covariance of the curve at the rows."""
        seen, unseen, flat = self._parts
        return np.hstack([seen / np.sqrt(self._s**2 + lam), unseen / math.sqrt(lam), flat])

    def spread(self, sigma: float, lam: float) -> tuple[Floats, Floats]:
        """The posterior SD of the curve, and some draws' departures from its mean."""
        root = sigma * self.root(lam)
        noise = _noise(self._problem, "normal")[:, : root.shape[1]]
        return np.linalg.norm(root, axis=1), noise @ root.T


def log_evidence(fit: FittedModel, sigma: float, lams: Floats) -> Floats:
    """log p(y | σ, λ) under the ridge prior, up to the constant of the flat priors."""
    problem, form = fit.problem, fit.path.ridge_form
    assert form is not None
    ridge = form.path
    dimensions = (
        fit.sample.weights.observations - problem.intercept - problem.exempt_rank - form.flat
    )
    widening = 1 + ridge.s**2 / lams[:, None]
    outside = max(form.y @ form.y - ridge.projection @ ridge.projection, 0.0)
    misfit = outside + (ridge.projection**2 / widening).sum(axis=1)
    volume = dimensions * math.log(2 * math.pi * sigma**2) + np.log(widening).sum(axis=1)
    return np.asarray(-(volume + misfit / sigma**2) / 2)


def best_evidence(fit: FittedModel, sigma: float) -> float:
    """The λ of greatest evidence within the slider's range, to six digits."""

    def search() -> float:
        low, high = map(float, fit.path.extent(None))
        for _ in range(4):
            powers = np.linspace(low, high, 201)
            best = int(log_evidence(fit, sigma, 10**powers).argmax())
            low, high = powers[max(best - 1, 0)], powers[min(best + 1, 200)]
        return float(10 ** powers[best])

    return fit.path.memo((best_evidence, sigma), search)


def _noise(problem: Problem, kind: str) -> Floats:
    # Enough for a posterior: the seen and the unseen directions, and the intercept.
    shape = (DRAWS, 2 * len(problem.scale) + 1)
    return problem.memo(
        (_noise, kind), lambda: np.asarray(getattr(stream(streams.PRIORS), kind)(size=shape))
    )
