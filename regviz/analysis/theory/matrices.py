"""The design as a matrix: its columns, their correlations and its SVD."""

from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.errors import NotApplicable
from regviz.model.fit import FittedModel
from regviz.model.penalties.catalog import USE_RIDGE
from regviz.solvers.decompositions import column_norms, svd


class SingularFactors(NamedTuple):
    """A and U hold only some of the rows. Each row is multiplied by the root of its weight."""

    A: Floats
    U: Floats
    s: Floats
    Vt: Floats


def decompose(fit: FittedModel, rows: Ints) -> SingularFactors:
    """Return the factors, reading only these training rows.

    U = AVS⁻¹ would lose every digit where s is small. So U comes from the orthonormal basis that
    least squares has for the stable terms. The largest entry of each row of Vᵀ is positive.
    """
    problem, weights = fit.problem, fit.sample.weights.values
    plain = problem.least_squares
    coordinates = plain.U.T @ problem.scaled_terms
    turn, s, Vt = svd(coordinates)
    signs = np.sign(np.take_along_axis(Vt, np.abs(Vt).argmax(axis=1)[:, None], axis=1))
    basis = (fit.reduced.terms(rows) - problem.centre[:-1]) @ plain.root
    if weights is not None:
        basis *= np.sqrt(weights[rows])[:, None]
    return SingularFactors(basis @ coordinates, basis @ turn * signs.T, s, Vt * signs)


def exempt_count(fit: FittedModel) -> int:
    return len(fit.problem.free)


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


def solved_condition(fit: FittedModel) -> float:
    """Return the condition number of the penalised terms, with any ridge part of the penalty."""
    problem = fit.problem
    rank = fit.rank - problem.exempt_rank
    if rank <= 0 or not problem.Z.size:
        return 1.0
    form = fit.path.ridge_form
    s = (form.path if form else problem.ridge).s[: kept_directions(fit) or rank]
    ridge = np.sqrt(fit.lam * (1 - (fit.penalty.l1_share or 0.0)))
    return float(s[0] / max(np.hypot(s[-1], ridge), 1e-16 * s[0])) if s.any() else 1.0


def kept_directions(fit: FittedModel) -> int | None:
    """Return k for a fit that keeps its first k directions and drops the others, or else None."""
    if fit.penalty.knob != "size" or not fit.problem.Z.size or fit.path.directions is None:
        return None
    return min(int(fit.position[0]), len(fit.path.directions.s))


def variance_share(s: Floats, count: int) -> float:
    """Return the share of Σs² that the first directions hold."""
    squares = (s / s[0]) ** 2
    return float(squares[:count].sum() / squares.sum())


def is_ridge(fit: FittedModel) -> bool:
    """Return whether the fit is ridge in some coordinates."""
    return fit.penalty.l1_share == 0 or fit.path.ridge_form is not None


def unpenalized_directions(fit: FittedModel) -> int:
    """Count the directions of the exempt terms, and others that cost nothing."""
    form = fit.path.ridge_form if fit.problem.Z.size else None
    return fit.problem.exempt_rank + (form.flat if form else 0)


def shrinkage(fit: FittedModel) -> tuple[Floats, bool]:
    """Return the share kept of each direction, and whether by the fit's penalty or by ridge."""
    s = penalized_singular_values(fit)
    if (k := kept_directions(fit)) is not None:
        return np.where(np.arange(len(s)) < k, 1.0, 0.0), True
    if fit.penalty.knob != "lam" and not fit.is_least_squares:
        raise NotApplicable(f"{fit.penalty.title} has no factor for each direction.", USE_RIDGE)
    directions = fit.path.directions if fit.lam else None
    if directions is not None:
        # Directions that the ridge form has fitted already are not among its singular values.
        form = fit.path.ridge_form
        shrunk = directions.s[form.flat if form else 0 :]
        s = np.pad(shrunk, (0, len(s) - len(shrunk)))
    kept = np.zeros(len(s))
    kept[s > 0] = 1 / (1 + (np.sqrt(fit.lam) / s[s > 0]) ** 2)
    return kept, directions is not None


def _divided(A: Floats, sizes: Floats) -> Floats:
    return np.asarray(A / np.where(sizes > 0, sizes, 1.0))
