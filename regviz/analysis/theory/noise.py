"""The density of noise that makes a loss ρ the maximum likelihood: exp(−ρ(r)/s), normalised."""

import numpy as np

from regviz.base.arrays import Floats
from regviz.model.likelihood.likelihood import Likelihood
from regviz.model.losses.loss import Loss

_SIDE = np.geomspace(1e-7, 1e4, 800)
_PLACES = np.concatenate([-_SIDE[::-1], _SIDE])
_WIDTHS = np.gradient(_PLACES)
_SCALES = np.geomspace(0.25, 8, 41)


def row_losses(likelihood: Likelihood, residuals: Floats) -> Floats:
    """Return ρ(r), for a loss that depends only on the residual."""
    if isinstance(likelihood, Loss) and not likelihood.is_sum_of_squares:
        return likelihood.each(residuals, np.zeros(len(residuals)))
    return residuals**2


def noise_density(
    likelihood: Likelihood, residuals: Floats, counts: Floats | None, at: Floats
) -> Floats:
    """Its s is the most likely for these residuals, at which ρ has the same mean as in them."""
    mean, reach = np.average(row_losses(likelihood, residuals), weights=counts), max(abs(residuals))
    losses = row_losses(likelihood, reach * _PLACES) / mean
    masses = np.exp(-losses / _SCALES[:, None]) * _WIDTHS
    expected = masses @ losses / masses.sum(axis=1)
    s = np.exp(np.interp(0.0, np.log(expected), np.log(_SCALES)))
    total = reach * np.exp(-losses / s) @ _WIDTHS
    return np.asarray(np.exp(-row_losses(likelihood, at) / (mean * s)) / total)


def count_curves(likelihood: Likelihood, count: float, eta: Floats) -> tuple[Floats, Floats]:
    """Return the loss and the probability of this count at each η, for a size of 1."""
    law, counts, ones = likelihood.law, np.full(len(eta), count), np.ones(len(eta))
    assert law is not None and isinstance(likelihood, Loss)
    mean = likelihood.to_response(eta)
    below = law.at_most(counts - 1, ones, mean) if count else 0.0
    return likelihood.each(counts, eta), law.at_most(counts, ones, mean) - below
