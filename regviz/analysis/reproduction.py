"""What another program needs to know of a fit, in order to repeat or to evaluate it."""

from collections.abc import Iterator
from fractions import Fraction

from regviz.model.fit import FittedModel
from regviz.model.nonlinear.parameters import scales_of


def needs_penalty(fit: FittedModel) -> bool:
    """Return whether the penalty has an effect. It has none if there is nothing to fit."""
    return not fit.is_least_squares and bool(fit.problem.target.any())


def exempt_terms(fit: FittedModel) -> list[int]:
    """Return the positions of the terms that must be kept out of the penalty."""
    return fit.problem.free if needs_penalty(fit) else []


def exact_intercept(fit: FittedModel) -> Fraction:
    """Return the intercept of the stable terms, with no rounding."""
    *means, level = map(Fraction, fit.problem.centre.tolist())
    return level - sum(m * Fraction(b) for m, b in zip(means, fit.stable_coefficients, strict=True))


def search_steps(fit: FittedModel) -> Iterator[float]:
    """Yield about a standard error for each parameter, but no more than a tenth of its size."""
    names = fit.fitted_parameters
    for name, likely in zip(names, scales_of(fit.reduced, names), strict=True):
        size = min(abs(fit.parameters[name]) or likely.typical, likely.typical)
        yield min(size / 10, max(size / 1e6, fit.parameter_errors[name] or 0.0))
