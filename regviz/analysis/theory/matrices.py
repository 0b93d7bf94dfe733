"""The design as a matrix: its columns, their correlations and its singular values."""

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.model.fit import FittedModel
from regviz.solvers.decompositions import column_norms


def design_columns(fit: FittedModel, rows: Ints, most: int) -> Floats:
    """The first terms as penalised, centred, and each scaled to its own largest value."""
    problem, T = fit.problem, fit.design.to_stable
    A = fit.reduced.terms(rows) - problem.centre[:-1]
    A = (A if T is None else A @ T[1:])[:, :most]
    return np.asarray(_divided(A, np.abs(A).max(axis=0)) * ~problem.constant[:most])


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
    """One for each penalised term, falling; those past the rank are exactly zero."""
    problem = fit.problem
    form = fit.penalty.ridge_form() if problem.Z.any() else None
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
    s, own = singular_values(fit), fit.penalty.directions() if fit.lam else None
    if own is not None:
        # Directions that the ridge form has fitted already are not among its singular values.
        form = fit.penalty.ridge_form()
        shrunk = own.s[form.flat if form else 0 :]
        s = np.pad(shrunk, (0, len(s) - len(shrunk)))
    kept = np.zeros(len(s))
    kept[s > 0] = 1 / (1 + (np.sqrt(fit.lam) / s[s > 0]) ** 2)
    return kept, own is not None


def _divided(A: Floats, sizes: Floats) -> Floats:
    return np.asarray(A / np.where(sizes > 0, sizes, 1.0))
