"""The design as a matrix: its columns, SVD, column space, null space and normal equations."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.doubles import Doubles
from regviz.base.errors import NotApplicable
from regviz.features.block import Form
from regviz.model.fits.fit import FittedModel
from regviz.model.penalties.catalog import USE_LEAST_SQUARES, USE_RIDGE
from regviz.solvers.decompositions import column_norms, svd

_NOTHING = 1e-9
# A product of two columns below this share of their lengths is only rounding.
_ROUNDING = 1e-12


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


class ProjectedVectors(NamedTuple):
    """The target and the fitted values in three dimensions, with every length and angle kept.

    The first two are in the column space. With an intercept, each vector has its mean subtracted.
    """

    target: Floats
    least_squares: Floats
    fit: Floats
    columns: Floats
    """A unit vector for each term. There are none if the terms do not fit in a plane."""


def projection(fit: FittedModel) -> ProjectedVectors:
    problem = fit.problem
    y, U = problem.target, problem.least_squares.U
    if not (length := float(np.linalg.norm(y))):
        raise NotApplicable("The target is constant, so there is nothing to project.")
    nearest, fitted = U @ (U.T @ y), problem.stable_terms @ fit.solution.stable[0]
    columns = problem.scaled_terms.T if len(problem.scale) <= 2 else np.empty((0, len(y)))
    columns = columns / np.maximum(np.linalg.norm(columns, axis=1, keepdims=True), 1e-300)
    fitted = nearest if fit.is_least_squares else fitted
    plane = _plane_through([nearest / length, fitted / length, *columns])
    lift = np.eye(2, 3)
    foot = plane @ nearest @ lift
    height = 0.0 if fit.is_exact and fit.is_least_squares else np.linalg.norm(y - nearest)
    top = foot + np.array([0.0, 0.0, height])
    return ProjectedVectors(top, foot, plane @ fitted @ lift, columns @ plane.T @ lift)


def _plane_through(vectors: list[Floats]) -> Floats:
    """Two orthonormal rows, by Gram–Schmidt. A row is 0 if the vectors do not need it."""
    plane, found = np.zeros((2, len(vectors[0]))), 0
    for vector in vectors:
        rest = vector - plane @ vector @ plane
        if found < 2 and (size := np.linalg.norm(rest)) > _NOTHING:
            plane[found], found = rest / size, found + 1
    return plane


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """(AᵀWA + λI)β = AᵀWy, at the first and the last of its rows and columns.

    A is that of `design_rows`, and y is centred as A is. I has a 0 for each column that
    is not penalised. No fit is made by solving these.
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


class Vector(NamedTuple):
    """Coefficients as penalised, and in the stable terms."""

    scaled: Floats
    stable: Floats

    def times(self, size: float) -> "Vector":
        return Vector(size * self.scaled, size * self.stable)

    def plus(self, other: "Vector") -> "Vector":
        return Vector(self.scaled + other.scaled, self.stable + other.stable)


def minimum_norm(fit: FittedModel) -> Vector:
    """Return the least-squares fit of least norm, whatever the fit's penalty."""
    return Vector(fit.problem.unpenalized.scaled[0], fit.problem.unpenalized.stable[0])


def varying_count(fit: FittedModel) -> int:
    return int(np.count_nonzero(~fit.problem.constant))


def null_direction(fit: FittedModel) -> Vector | None:
    """Return a direction that changes no fitted value, or None if there is none."""
    problem = fit.problem
    solver, terms = problem.least_squares, problem.stable_terms
    varies = terms.any(axis=0)
    if solver.rank >= varies.sum():
        return None
    # The diagonal of the projector on the row space says how well the data pin each term down.
    pinned = np.einsum("jr,rj->j", solver.root, solver.U.T @ terms)
    loosest = int(np.where(varies, pinned, 1.0).argmin())
    stable = -solver.solve(terms[:, loosest])
    stable[loosest] += 1
    penalized = problem.design.convert(
        Doubles.of(np.append(0.0, stable)), Form.STABLE, Form.PENALIZED
    )
    return Vector(penalized[1:] * problem.scale, stable)


def change_of_curve(fit: FittedModel, terms: Floats, step: Vector) -> Floats:
    """Return how far a step moves the curve at rows of stable terms."""
    return np.asarray((terms - fit.problem.centre[:-1]) @ step.stable)


def rss_of(fit: FittedModel, point: Vector) -> float:
    """Return 0 where the RSS is only rounding, whose digits would change along the walk."""
    problem = fit.problem
    rss = float(problem.squared_error(problem.rows, point.stable))
    return rss if rss > 1e-16 * float(problem.target @ problem.target) else 0.0
