"""The model of one or two terms alone. Its squared error does not depend on λ."""

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.base.memo import lazy
from regviz.features.design import Design
from regviz.model.fits.fit import FittedModel
from regviz.model.penalties.catalog import USE_RIDGE
from regviz.model.penalties.norms import CIRCLE, curvatures
from regviz.model.penalties.parts import Geometric, Pair
from regviz.model.penalties.penalty import Penalty
from regviz.model.problem import Problem
from regviz.solvers.decompositions import column_norms
from regviz.solvers.reduction import ReducedRows

# A column with less than this share of its length outside another only repeats that one.
_REPEATS = 1e-6
DIAMOND = np.array([[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0], [1.0, 0.0]])
_HALVINGS = 60


class SmallModel:
    """Some columns of `problem.Z` under the fit's penalty. The intercept and exempt terms stay."""

    def __init__(self, fit: FittedModel, terms: tuple[int, ...]) -> None:
        self._fit, self.terms = fit, terms
        self.columns, self.target = fit.problem.Z[:, list(terms)], fit.problem.y
        self.centre: Floats = np.linalg.lstsq(self.columns, self.target)[0]

    @lazy
    def solution(self) -> Floats:
        """The solver's own answer, before any refit."""
        fit = self._fit
        if len(self.terms) == fit.problem.Z.shape[1]:
            return fit.before_refit[list(self.terms)]
        if not fit.lam and (fit.is_least_squares or fit.path.ridge_form):
            return self.centre
        if fit.path.ridge_form:
            matrix = fit.path.memo((SmallModel, self.terms), self._penalty_matrix)
            gram = self.columns.T @ self.columns + fit.lam * matrix
            return np.asarray(np.linalg.lstsq(gram, self.columns.T @ self.target)[0])
        penalty = fit.path.memo((SmallModel, self.terms), self._own_penalty)
        return np.asarray(penalty.solve(fit.position)[0])

    def padded(self, point: Floats) -> Floats:
        """Return a coefficient for every column of Z, with 0 for the other terms."""
        b = np.zeros(self._fit.problem.Z.shape[1])
        b[list(self.terms)] = point
        return b

    def with_exempt_terms(self, points: Floats) -> Floats:
        """Return a row with every coefficient for each point. The exempt terms are fitted."""
        return self._fit.problem.lift(np.array([self.padded(point) for point in points])).scaled

    def rss(self, points: Floats) -> Floats:
        return np.asarray(np.square(points @ self.columns.T - self.target).sum(axis=-1))

    def _penalty_matrix(self) -> Floats:
        """Return the Q for which a quadratic penalty is bᵀQb."""
        units, pen = np.eye(len(self.terms)), self._fit.penalty.pen
        rises = [[pen(self.padded(a + b)) - pen(self.padded(a - b)) for b in units] for a in units]
        return np.asarray(np.array(rises) / 4)

    def _own_penalty(self) -> Penalty:
        rows, factor = self._fit.problem.rows, np.column_stack([self.columns, self.target])
        own = ReducedRows(rows.rows, rows.weight, np.zeros(factor.shape[1]), factor)
        problem = Problem(own, Design(()), intercept=False, standardize=False, free=[])
        return type(self._fit.penalty)(problem, self._fit.path.penalization)


class Plane(SmallModel):
    """The model of two terms, with the ellipses of its RSS and the shape of its penalty."""

    def __init__(self, fit: FittedModel, terms: tuple[int, int]) -> None:
        if not isinstance(fit.penalty, Geometric):
            raise NotApplicable(f"{fit.penalty.title} has no such picture.", USE_RIDGE)
        super().__init__(fit, terms)
        pair = Pair(self.columns, self.target, self.solution, terms, self.padded(self.solution))
        self.geometry = fit.penalty.geometry(float(fit.position[0]), pair)
        squares, self._axes = curvatures(self.columns)
        self._steepness = np.sqrt(squares)

    def depth(self, point: Floats) -> float:
        """The square root of how far the RSS there is above its least."""
        return float(np.linalg.norm(self.columns @ (point - self.centre)))

    def contour(self, depth: float) -> Floats:
        return np.asarray(self.centre + (depth * CIRCLE / self._steepness) @ self._axes.T)


def penalized_terms(fit: FittedModel) -> list[int]:
    """Return the penalised terms that vary. The two that explain most come first."""
    problem = fit.problem
    first = problem.memo(strongest_pair, lambda: strongest_pair(problem))
    usable = np.flatnonzero(problem.penalized & ~problem.constant).tolist()
    return list(dict.fromkeys([*first, *usable]))


def among_penalized(fit: FittedModel, term: int) -> int:
    """Return the place of a term among the penalised ones."""
    return int(fit.problem.penalized[:term].sum())


def strongest_pair(problem: Problem) -> list[int]:
    """Return the first two terms of forward selection, in the model's order, or fewer if stuck."""
    Z, lengths, chosen = problem.Z, column_norms(problem.Z), list[int]()
    Z = Z / np.where(lengths > 0, lengths, 1.0)
    for _ in range(2):
        lengths = column_norms(Z)
        if not (usable := lengths > _REPEATS).any():
            break
        gains = np.abs(problem.y @ Z) / np.maximum(lengths, _REPEATS)
        chosen.append(best := int(np.where(usable, gains, -1.0).argmax()))
        unit = Z[:, best] / lengths[best]
        Z = Z - np.outer(unit, unit @ Z)
    return sorted(np.flatnonzero(problem.penalized)[chosen].tolist())


def best_on_an_axis(plane: Plane) -> Floats:
    """Return least squares with ‖b‖₀ ≤ 1."""
    points = np.array([_step_to_best(plane, np.zeros(2), axis) * axis for axis in np.eye(2)])
    return np.asarray(points[plane.rss(points).argmin()])


def best_in_diamond(plane: Plane, radius: float) -> Floats:
    """Return least squares with ‖b‖₁ ≤ radius."""
    if np.abs(plane.centre).sum() <= radius:
        return plane.centre
    corners = radius * DIAMOND
    points = np.array(
        [
            start + np.clip(_step_to_best(plane, start, side), 0, 1) * side
            for start, side in zip(corners, np.diff(corners, axis=0), strict=False)
        ]
    )
    return np.asarray(points[plane.rss(points).argmin()])


def best_in_disc(plane: Plane, radius: float) -> Floats:
    """Return least squares with ‖b‖₂ ≤ radius. That is ridge, at a λ found by bisection."""
    if np.linalg.norm(plane.centre) <= radius:
        return plane.centre
    if not radius:
        return np.zeros(2)
    squares, axes = np.linalg.eigh(plane.columns.T @ plane.columns)
    squares = np.maximum(squares, 0.0)
    pull = squares * (plane.centre @ axes)
    low, high = 0.0, float(np.linalg.norm(pull)) / radius
    for _ in range(_HALVINGS):
        lam = (low + high) / 2
        low, high = (lam, high) if np.hypot(*pull / (squares + lam)) > radius else (low, lam)
    return np.asarray(axes @ (pull / (squares + high)))


def _step_to_best(plane: Plane, start: Floats, direction: Floats) -> float:
    """The t for which start + t·direction has the smallest RSS."""
    along = plane.columns @ direction
    return float(along @ plane.columns @ (plane.centre - start) / (along @ along or 1.0))
