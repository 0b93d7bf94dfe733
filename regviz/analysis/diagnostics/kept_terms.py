"""A fit that selects terms, as the terms that it kept, and as their expansion in original units."""

from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.doubles import Doubles
from regviz.features.block import Form
from regviz.model.fit import FittedModel
from regviz.solvers.decompositions import column_norms

# A summand below this share of the target's size is only rounding.
_ROUNDING = 1e-14


class Sum(NamedTuple):
    """The intercept and a coefficient for every term. `used` are the terms to be listed."""

    intercept: float
    coefficients: Floats
    used: Ints


def is_sparse(fit: FittedModel) -> bool:
    return fit.penalty.selects and not fit.is_least_squares


def kept_terms(fit: FittedModel) -> Sum:
    """Return the coefficients of the terms as penalised, but not standardised."""
    problem, scaled, T = fit.problem, fit.scaled_coefficients, fit.design.to_stable
    used, beta = np.flatnonzero(scaled), scaled / problem.scale
    intercept = float(fit.stable_with_intercept[0] - (0.0 if T is None else T[0] @ beta))
    spreads = column_norms(problem.scaled_terms[:, used]) / np.sqrt(problem.rows.weight)
    beta[used[np.abs(scaled[used]) * spreads < _least(fit)]] = 0.0
    return Sum(0.0 if abs(intercept) < _least(fit) else intercept, beta, used)


def expansion(fit: FittedModel) -> Sum | None:
    """Return the same curve in powers of the inputs themselves, if the kept terms are not those."""
    design, kept = fit.design, kept_terms(fit)
    if not (design.maps_inputs and kept.used.size):
        return None
    whole = Doubles.of(np.append(kept.intercept, kept.coefficients))
    original = design.convert(whole, Form.PENALIZED, Form.ORIGINAL) + 0.0
    if np.array_equal(original, whole.high) and design.names == design.original_names:
        return None
    # Only the intercept and the dropped terms can be rounding: the expansion alone made them.
    made = np.flatnonzero((original != 0) & np.append(True, kept.coefficients == 0))
    units = np.zeros((len(original), len(made)))
    units[made, np.arange(len(made))] = original[made]
    with np.errstate(over="ignore", invalid="ignore"):
        # No mapped term is larger than 1, so this bounds each summand.
        sizes = np.abs(design.convert_columns(units, Form.ORIGINAL, Form.PENALIZED)).sum(axis=0)
    original[made[sizes < _least(fit)]] = 0.0
    return Sum(float(original[0]), original[1:], np.flatnonzero(original[1:]))


def _least(fit: FittedModel) -> float:
    return _ROUNDING * fit.sample.span(fit.likelihood.name).reach
