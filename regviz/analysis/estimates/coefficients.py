"""A fit's coefficients in each form: beside true and ordinary ones, and as the terms kept."""

import math
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.doubles import Doubles
from regviz.features.block import Form
from regviz.model.fits.fit import FittedModel
from regviz.model.grouped import GroupedProblem
from regviz.model.problem import Problem
from regviz.solvers.decompositions import column_norms

SDS = 2
"""With uncorrelated terms no standardised coefficient exceeds 1 SD of the target, so a coefficient
beyond 2 SD is being cancelled by others."""
# A summand below this share of the target's size is only rounding.
_ROUNDING = 1e-14


def in_original_units(problem: Problem, scaled: Floats) -> Floats:
    columns = np.vstack([np.zeros(len(scaled)), (scaled / problem.scale).T])
    return problem.design.convert_columns(columns, Form.PENALIZED, Form.ORIGINAL)[1:].T


def true_coefficients(fit: FittedModel, original: bool) -> Floats | None:
    """None unless the model's terms can be set beside the true ones."""
    truth, design = fit.sample.truth, fit.design
    if truth is None or not truth.coefficients:
        return None
    if not truth.coefficients.keys() & set(design.original_names):
        return None

    def convert() -> Floats:
        true = np.array(
            [0.0, *(truth.coefficients.get(name, 0.0) for name in design.original_names)]
        )
        if original:
            return true[1:]
        penalized = design.convert_columns(true[:, None], Form.ORIGINAL, Form.PENALIZED)
        return np.asarray(penalized[1:, 0] * fit.problem.scale)

    return fit.problem.memo((true_coefficients, original), convert)


def selection_score(fit: FittedModel) -> tuple[int, int] | None:
    """How many true and how many false terms were kept, if the truth is sparse in these terms."""
    true = true_coefficients(fit, original=False)
    if true is None or fit.design.names != fit.design.original_names:
        return None
    kept = fit.scaled_coefficients != 0
    return int(np.count_nonzero(kept & (true != 0))), int(np.count_nonzero(kept & (true == 0)))


def term_alone(fit: FittedModel, term: int) -> Floats:
    """Return the stable coefficients of the fit with every other penalised term set to 0."""
    beta, T = fit.scaled_coefficients[term] / fit.problem.scale[term], fit.design.to_stable
    column = np.arange(len(fit.design.names)) == term if T is None else T[1:, term]
    return np.asarray(beta * column)


def weighted_terms(fit: FittedModel, terms: Floats, chosen: Ints) -> Floats:
    """A row for each chosen term, on rows of stable `terms`: the intercept + β × the term."""
    problem, T = fit.problem, fit.design.to_stable
    beta = (fit.scaled_coefficients / problem.scale)[chosen]
    with np.errstate(over="ignore", invalid="ignore"):
        if T is None:
            values = terms[:, chosen]
        else:
            values = terms @ T[1:, chosen] + problem.intercept * T[0, chosen]
        whole = Doubles.of(fit.stable_with_intercept)
        intercept = fit.design.convert(whole, Form.STABLE, Form.PENALIZED)[0]
        return np.asarray((values * beta).T + intercept)


def ordinary_sizes(fit: FittedModel, original: bool) -> Floats:
    """Return 2·SD(target) / SD(term) for each term, or 0 for a term that is constant.

    The SDs are about 0 in a model with no intercept. A link has its own size for 2·SD(target).
    """
    problem = fit.problem

    def norms() -> Floats:
        if isinstance(problem, GroupedProblem):
            found = problem.term_norms(Form.ORIGINAL if original else Form.PENALIZED)
            return found if original else found / problem.scale
        terms, design = problem.scaled_terms, problem.design
        if original:
            terms = terms * problem.scale
        if original and (design.maps_inputs or design.converted or design.pooled):
            each = np.eye(len(design.names) + 1)
            terms = terms @ design.convert_columns(each, Form.ORIGINAL, Form.PENALIZED)[1:, 1:]
        return np.asarray(np.linalg.norm(terms, axis=0))

    def compute() -> Floats:
        with np.errstate(all="ignore"):
            target = (
                problem.total_squares**0.5 if fit.reduced.layout else math.hypot(*problem.target)
            )
            if law := fit.likelihood.law:
                target = law.ordinary_size / SDS * problem.rows.weight**0.5
            sizes = SDS * target / norms()
        return np.where(np.isfinite(sizes), sizes, 0.0)

    return problem.memo((ordinary_sizes, original), compute)


def unpenalized_stable(fit: FittedModel) -> Floats:
    """Return the stable coefficients that these terms have with no penalty."""
    return np.asarray(fit.problem.unpenalized.stable[0])


def unstandardize(fit: FittedModel, scaled: Floats) -> Floats:
    """Undo the standardisation of coefficients, and leave them those of the penalised terms."""
    return scaled / fit.problem.scale


class Sum(NamedTuple):
    """The intercept and a coefficient for every term. `used` are the terms to be listed."""

    intercept: float
    coefficients: Floats
    used: Ints


def is_sparse(fit: FittedModel) -> bool:
    return fit.penalty.selects and not fit.is_unpenalized


def kept_terms(fit: FittedModel) -> Sum:
    """Return the coefficients of the terms as penalised, but not standardised.

    Straight lines are in original units, since those have the same terms.
    """
    problem, scaled, T = fit.problem, fit.scaled_coefficients, fit.design.to_stable
    used, beta = np.flatnonzero(scaled), scaled / problem.scale
    intercept = float(fit.stable_with_intercept[0] - (0.0 if T is None else T[0] @ beta))
    spreads = column_norms(problem.scaled_terms[:, used]) / np.sqrt(problem.rows.weight)
    beta[used[np.abs(scaled[used]) * spreads < _least(fit)]] = 0.0
    if fit.design.maps_inputs and not fit.design.mixes_terms:
        whole = Doubles.of(np.append(intercept, beta))
        original = fit.design.convert(whole, Form.PENALIZED, Form.ORIGINAL) + 0.0
        intercept, beta = float(original[0]), original[1:]
    return Sum(0.0 if abs(intercept) < _least(fit) else intercept, beta, used)


def expansion(fit: FittedModel) -> Sum | None:
    """Return the same curve in powers of the inputs themselves, if the kept terms are not those."""
    design, kept = fit.design, kept_terms(fit)
    if not (design.mixes_terms and kept.used.size):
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
