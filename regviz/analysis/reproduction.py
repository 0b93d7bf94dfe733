"""What another program needs to know of a fit, in order to repeat or to evaluate it."""

from collections.abc import Iterator
from fractions import Fraction

from regviz.base.arrays import Floats
from regviz.model.fits.fit import FittedModel
from regviz.model.nonlinear.parameters import scales_of


def needs_penalty(fit: FittedModel) -> bool:
    """Return whether a script applies the penalty. It has no effect if there is nothing to fit."""
    if is_told_its_terms(fit):
        return False
    return not fit.is_unpenalized and bool(fit.problem.target.any())


def is_told_its_terms(fit: FittedModel) -> bool:
    """Return whether a script only refits the terms that the penalty chose."""
    return fit.refits and fit.is_reweighted and not fit.is_unpenalized


def start_of_steps(fit: FittedModel) -> tuple[float, Floats]:
    """Return the fit at the centre of the terms, and its coefficients before standardising."""
    level = fit.predict_terms(fit.problem.centre[None, :-1])
    return float(level[0]), fit.scaled_coefficients / fit.problem.scale


def exempt_terms(fit: FittedModel) -> list[int]:
    """Return the positions of the terms that must be kept out of the penalty."""
    return fit.problem.free if needs_penalty(fit) else []


def exact_intercept(fit: FittedModel) -> Fraction:
    """Return the intercept of the stable terms, with no rounding."""
    means = map(Fraction, fit.problem.centre[:-1].tolist())
    level = Fraction(start_of_steps(fit)[0])
    return level - sum(m * Fraction(b) for m, b in zip(means, fit.stable_coefficients, strict=True))


def search_steps(fit: FittedModel) -> Iterator[float]:
    """Yield about a standard error for each parameter, but no more than a tenth of its size."""
    names = fit.fitted_parameters
    for name, likely in zip(names, scales_of(fit.reduced, names), strict=True):
        size = min(abs(fit.parameters[name]) or likely.typical, likely.typical)
        yield min(size / 10, max(size / 1e6, fit.parameter_errors[name] or 0.0))
