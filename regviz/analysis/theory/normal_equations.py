"""The normal equations as a textbook writes them. No fit is made by solving these."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.features.block import Form
from regviz.model.fit import FittedModel
from regviz.model.penalties.catalog import USE_LEAST_SQUARES
from regviz.solvers.decompositions import column_norms

# A product of two columns below this share of their lengths is only rounding.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """(AᵀWA + λI)β = AᵀWy, at the first and the last of its rows and columns.

    For least squares the terms are in original units. For ridge they are as penalised, and I has a
    0 for each column that is not penalised.
    """

    columns: Ints
    """0 is the column of ones, and j is the j-th term."""
    rows: Ints
    """Of the table."""
    A: Floats
    y: Floats
    weights: Floats | None
    left: Floats
    beta: Floats
    right: Floats


def normal_equations(fit: FittedModel, most_rows: int, most_columns: int) -> NormalEquations:
    if not (fit.is_least_squares or fit.penalty.l1_share == 0):
        raise NotApplicable(
            "These equations are those of least squares and of ridge, and not of this penalty.",
            USE_LEAST_SQUARES,
        )
    problem, sample = fit.problem, fit.sample
    columns = _ends(np.arange(1 - problem.intercept, len(fit.design.names) + 1), most_columns)
    rows = problem.memo(
        (normal_equations, most_rows), lambda: _ends(np.flatnonzero(sample.training), most_rows)
    )
    M = _in_stable_terms(fit, columns)
    # These few rows have the same cross-products as all the weighted rows of [1, terms, y].
    means = np.sqrt(problem.rows.weight) * np.append(problem.intercept, problem.centre)
    A = np.vstack([means[:-1] @ M, problem.stable_terms @ M[1:]])
    y = np.append(means[-1], problem.target)
    lengths = column_norms(A)
    left = _cleaned(A.T @ A, np.outer(lengths, lengths))
    if fit.is_least_squares:
        beta = fit.original_unrefined
    else:
        beta = np.append(problem.centre[-1], fit.scaled_coefficients)
        left += fit.lam * np.diag(np.append(False, problem.penalized)[columns])
    return NormalEquations(
        columns,
        rows,
        M[0] + fit.reduced.terms(rows) @ M[1:],
        sample.target_at(rows),
        None if sample.weights is None else sample.weights[rows],
        left,
        beta[columns],
        _cleaned(A.T @ y, lengths * np.linalg.norm(y)),
    )


def _in_stable_terms(fit: FittedModel, columns: Ints) -> Floats:
    """Each of the columns as a combination of the constant and the stable terms."""
    units = np.zeros((len(fit.design.names) + 1, len(columns)))
    units[columns, np.arange(len(columns))] = 1.0
    if fit.is_least_squares:
        return fit.design.convert_columns(units, Form.ORIGINAL, Form.STABLE)
    problem = fit.problem
    M = fit.design.convert_columns(units, Form.PENALIZED, Form.STABLE)
    M[0] = units[0] - problem.centre[:-1] @ M[1:]
    return np.asarray(M / np.append(1.0, problem.scale)[columns])


def _ends(indices: Ints, most: int) -> Ints:
    return indices if len(indices) <= most else np.append(indices[: most - 1], indices[-1])


def _cleaned(products: Floats, sizes: Floats) -> Floats:
    return np.where(np.abs(products) < _ROUNDING * sizes, 0.0, products)
