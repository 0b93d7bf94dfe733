"""The design as a matrix: its columns, their correlations and its singular values."""

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.model.fit import FittedModel
from regviz.solvers.decompositions import column_norms, svd


def design_rows(fit: FittedModel, rows: Ints) -> Floats:
    """Return some rows of A, without their weights.

    A has the terms as penalised. With an intercept they are centred, and it has no column of ones.
    """
    problem, T = fit.problem, fit.design.to_stable
    A = fit.reduced.terms(rows) - problem.centre[:-1]
    return np.asarray((A if T is None else A @ T[1:]) / problem.scale * ~problem.constant)


def design_columns(fit: FittedModel, rows: Ints, most: int) -> Floats:
    """Return the first columns of A, each scaled to its own largest value."""
    A = design_rows(fit, rows)[:, :most]
    return _divided(A, np.abs(A).max(axis=0))


def basis_functions(fit: FittedModel, stable: Floats, terms: Ints) -> Floats:
    """Some terms as penalised, but not centred or standardised, from rows of the stable terms."""
    T = fit.design.to_stable
    return stable[:, terms] if T is None else np.asarray(T[0, terms] + stable @ T[1:, terms])


def correlations(fit: FittedModel, most: int) -> Floats:
    """Of the first terms. They are about zero if there is no intercept."""
    columns = fit.problem.scaled_terms[:, :most]
    unit = _divided(columns, column_norms(columns))
    return unit.T @ unit


def singular_values(fit: FittedModel) -> Floats:
    """Return one for each column of A, falling. Those past the rank are exactly zero."""
    problem = fit.problem
    if not fit.rank:
        raise NotApplicable("This needs a term that varies. Add terms or rows.")
    if problem.free:
        s = problem.memo(singular_values, lambda: svd(problem.scaled_terms).s)[: fit.rank]
    else:
        s = problem.ridge.s[: fit.rank]
    return np.pad(s, (0, len(problem.scale) - len(s)))


def penalized_singular_values(fit: FittedModel) -> Floats:
    """Return those of the directions that the penalty acts on. For plain ridge they are A's."""
    problem = fit.problem
    form = fit.path.ridge_form if problem.Z.any() else None
    if not problem.Z.any() or (form and not len(form.path.s)):
        raise NotApplicable("This needs a penalised term that varies. Add terms or rows.")
    if form and form.basis is not None:
        return np.pad(form.path.s, (0, form.size - len(form.path.s)))
    s = problem.ridge.s[: max(problem.least_squares.rank - problem.exempt.rank, 1)]
    return np.pad(s, (0, problem.Z.shape[1] - len(s)))


def condition_number(falling: Floats) -> float:
    return float(falling[0] / falling[-1]) if falling[-1] else np.inf


def shrinkage(fit: FittedModel) -> tuple[Floats, bool]:
    """The share kept of each direction, and whether by the fit's own penalty or else by ridge."""
    s, own = penalized_singular_values(fit), fit.path.directions if fit.lam else None
    if own is not None:
        # Directions that the ridge form has fitted already are not among its singular values.
        form = fit.path.ridge_form
        shrunk = own.s[form.flat if form else 0 :]
        s = np.pad(shrunk, (0, len(s) - len(shrunk)))
    kept = np.zeros(len(s))
    kept[s > 0] = 1 / (1 + (np.sqrt(fit.lam) / s[s > 0]) ** 2)
    return kept, own is not None


def _divided(A: Floats, sizes: Floats) -> Floats:
    return np.asarray(A / np.where(sizes > 0, sizes, 1.0))
