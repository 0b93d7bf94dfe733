"""The normal equations as a textbook writes them. No fit is made by solving these."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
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

    A is that of `matrices.design_rows`, and y is centred as A is. I has a 0 for each column that
    is not penalised.
    """

    columns: Ints
    rows: Ints
    """Of the table."""
    A: Floats
    y: Floats
    weights: Floats | None
    left: Floats
    beta: Floats
    right: Floats
    raised: Mask
    """Whether λ is added to the diagonal entry of each column."""


def normal_equations(
    fit: FittedModel, most_rows: int, most_columns: int, original: bool = False
) -> NormalEquations:
    """For least squares, the centred terms may be in `original` units."""
    if not (fit.is_least_squares or fit.penalty.l1_share == 0):
        raise NotApplicable(
            "These equations are those of least squares and of ridge, and not of this penalty.",
            USE_LEAST_SQUARES,
        )
    problem, sample = fit.problem, fit.sample
    columns = _ends(np.arange(len(fit.design.names)), most_columns)
    rows = problem.memo(
        (normal_equations, most_rows), lambda: _ends(np.flatnonzero(sample.training), most_rows)
    )
    M = _in_stable_terms(fit, columns, original)
    # These few rows have the same cross-products as all the weighted rows of A and y.
    A, y = problem.stable_terms @ M, problem.target
    lengths = column_norms(A)
    left = _cleaned(A.T @ A, np.outer(lengths, lengths))
    left += fit.lam * np.diag(problem.penalized[columns])
    beta = fit.original_unrefined[1:] if original else fit.scaled_coefficients
    return NormalEquations(
        columns,
        rows,
        (fit.reduced.terms(rows) - problem.centre[:-1]) @ M,
        sample.target_at(rows) - problem.centre[-1],
        sample.weights.of(rows),
        left,
        beta[columns],
        _cleaned(A.T @ y, lengths * np.linalg.norm(y)),
        problem.penalized[columns] & (not fit.is_least_squares),
    )


def _in_stable_terms(fit: FittedModel, columns: Ints, original: bool) -> Floats:
    """Return each of the columns as a combination of the centred stable terms."""
    units, problem = np.zeros((len(fit.design.names) + 1, len(columns))), fit.problem
    units[columns + 1, np.arange(len(columns))] = ~problem.constant[columns]
    if original:
        return fit.design.convert_columns(units, Form.ORIGINAL, Form.STABLE)[1:]
    M = fit.design.convert_columns(units, Form.PENALIZED, Form.STABLE)[1:]
    return np.asarray(M / problem.scale[columns])


def _ends(indices: Ints, most: int) -> Ints:
    return indices if len(indices) <= most else np.append(indices[: most - 1], indices[-1])


def _cleaned(products: Floats, sizes: Floats) -> Floats:
    return np.where(np.abs(products) < _ROUNDING * sizes, 0.0, products)
