"""Randomised quantile residuals, which are standard normal if a model of counts is right.

They are those of Dunn and Smyth (1996).
"""

from functools import cache

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.data.sampling import stream
from regviz.model import streams
from regviz.model.fits.fit import FittedModel

_DRAWS = 65_521
_LEAST_TAIL = 1e-300


@cache
def _draws() -> Floats:
    return stream(0, streams.ROW_DRAWS).random_sample(_DRAWS)


def row_draws(rows: Ints) -> Floats:
    """Return a uniform random number for each row, which is the same every time."""
    return _draws()[rows % _DRAWS]


def quantile_residuals(fit: FittedModel, rows: Ints, fitted: Floats) -> Floats:
    """They are divided by √φ, where the counts vary more than their distribution allows."""
    from scipy.special import ndtri

    likelihood, law = fit.likelihood, fit.likelihood.law
    assert law is not None
    sizes = np.ones(len(rows)) if likelihood.sizes is None else likelihood.sizes[rows]
    counts, u = np.round(likelihood.response.values[rows] * sizes, 6), row_draws(rows)
    mean, before = likelihood.to_response(fitted), np.maximum(counts - 1, 0)
    lower = u * law.at_most(counts, sizes, mean)
    lower += (1 - u) * np.where(counts > 0, law.at_most(before, sizes, mean), 0.0)
    upper = u * law.above(counts, sizes, mean)
    upper += (1 - u) * np.where(counts > 0, law.above(before, sizes, mean), 1.0)
    z = ndtri(np.maximum(np.minimum(lower, upper), _LEAST_TAIL))
    return np.asarray(np.where(lower < upper, z, -z) / np.sqrt(fit.noise_variance))


def link_residuals(fit: FittedModel, rows: Ints, terms: Floats) -> Floats:
    """Return the distance from the fit on its own scale. For a count of 0 it is infinite."""
    observed = fit.likelihood.from_response(fit.sample.response.values[rows])
    return np.asarray(observed - fit.predict_terms(terms))
