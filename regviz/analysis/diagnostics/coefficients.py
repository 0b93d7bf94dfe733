"""A fit's coefficients in either form, beside true and ordinary ones, and as sums of terms."""

import math

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.doubles import Doubles
from regviz.features.block import Form
from regviz.model.fit import FittedModel
from regviz.model.problem import Problem

SDS = 2
"""With uncorrelated terms no standardised coefficient exceeds 1 SD of the target, so a coefficient
beyond 2 SD is being cancelled by others."""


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

    The SDs are about 0 in a model with no intercept.
    """
    problem = fit.problem

    def compute() -> Floats:
        terms, design = problem.scaled_terms, problem.design
        with np.errstate(all="ignore"):
            if original:
                terms = terms * problem.scale
            if original and (design.maps_inputs or design.converted):
                each = np.eye(len(design.names) + 1)
                terms = terms @ design.convert_columns(each, Form.ORIGINAL, Form.PENALIZED)[1:, 1:]
            sizes = SDS * math.hypot(*problem.target) / np.linalg.norm(terms, axis=0)
        return np.where(np.isfinite(sizes), sizes, 0.0)

    return problem.memo((ordinary_sizes, original), compute)


def unpenalized_stable(fit: FittedModel) -> Floats:
    """Return the stable coefficients that these terms have with no penalty."""
    return np.asarray(fit.problem.unpenalized.stable[0])


def unstandardize(fit: FittedModel, scaled: Floats) -> Floats:
    """Undo the standardisation of coefficients, and leave them those of the penalised terms."""
    return scaled / fit.problem.scale
