"""The quick way to an optimum: Newton's method in coordinates that are found once for all λ.

The slopes are always exact, so the Hessian only has to be near: it is kept while the steps shrink
quickly. What this cannot finish is left to the general way, in `reweighting.py`.
"""

import copy
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.base.memo import lazy
from regviz.base.tasks import checkpoint
from regviz.model.losses.fitting.observations import Observations, cross_products
from regviz.model.losses.loss import Loss
from regviz.model.path import Path
from regviz.model.penalties.catalog import COORDINATEWISE
from regviz.model.problem import Coefficients, Problem
from regviz.solvers.active_set import QuadraticModel, Singular
from regviz.solvers.rounding import EPSILON

# These are shares of the objective: a squared step that is over, and a rise that is rounding.
CONVERGED, ROUNDING = 1e-26, 1e-13
LEAST_DAMPING = 1e-8
# Below this damping, the rows at which the loss curves downwards count in the Hessian.
_TRUSTED = 0.002
_MOST_STEPS, _MOST_HALVINGS = 60, 30
# Up to so many operations a Hessian costs less than another step.
_CHEAP_HESSIAN = 1e6
# A Hessian is kept so near the optimum, while each squared step is at most this share of the last.
_NEAR, _QUICK = 1e-5, 2e-2
_STALLED = 1e-20
_THINNING = 8
# Of many terms, only those that are pulled with this share of their bound are in the Hessian.
_FEW_TERMS, _NEAR_THE_BOUND = 64, 0.8


class UnitMoves(NamedTuple):
    """Each row of `scaled` and `stable` is the fit for one unit of a coordinate θ.

    pen(b) is Σ l1·|θ| + Σ l2·θ². None stands for the scaled terms themselves.
    """

    name: str
    """Those of one name have the same `scaled` and `stable` in one problem."""
    scaled: Floats | None
    stable: Floats | None
    l1: Floats
    l2: Floats


def plain_coordinates(problem: Problem) -> UnitMoves | None:
    """Return orthonormal coordinates, if the fit with no penalty is unique."""
    if problem.is_rank_deficient:
        return None
    stable = problem.least_squares.root.T
    return UnitMoves("orthonormal", None, stable, np.zeros(len(stable)), np.zeros(len(stable)))


def no_coordinates(problem: Problem) -> UnitMoves:
    """Return those of a constant fit."""
    none = np.zeros((0, len(problem.scale)))
    return UnitMoves("constant", none, none, np.zeros(0), np.zeros(0))


def penalized_coordinates(path: Path) -> UnitMoves | None:
    """Return coordinates in which the penalty of this least-squares path is a sum over them."""
    problem, penalty = path.problem, path.penalty
    if type(penalty) not in COORDINATEWISE:
        return None
    if share := penalty.l1_share:
        if problem.exempt_rank < np.count_nonzero(~problem.constant[problem.free]):
            return None
        return UnitMoves(
            "terms", None, None, share * problem.penalized, (1 - share) * problem.penalized
        )
    assert path.directions is not None
    shrunk = problem.lift(path.directions.coefficients, with_target=False).scaled
    free = np.zeros((problem.exempt_rank, len(problem.scale)))
    if problem.free:
        free[:, problem.free] = problem.exempt.root.T
    scaled = np.vstack([free, shrunk])
    l2 = np.append(np.zeros(len(free)), path.directions.s**-2.0)
    return UnitMoves(penalty.title, scaled, problem.to_stable(scaled), np.zeros(len(l2)), l2)


class _Measured(NamedTuple):
    """What the rows say at θ, whatever λ is. The `hessian` is of some `columns`, at or near θ."""

    theta: Floats
    loss: float
    pull: Floats
    hessian: Floats
    columns: Ints
    concave: Floats | float = 0.0
    """The true Hessian is smaller by this, where the loss is not convex."""

    def true_hessian(self, l2: Floats) -> Floats:
        """Return the true one if the objective curves upwards in every direction."""
        if isinstance(self.concave, float):
            return self.hessian
        try:
            np.linalg.cholesky((true := self.hessian - self.concave) + np.diag(l2))
        except np.linalg.LinAlgError:
            return self.hessian
        return true


class _Reached(NamedTuple):
    """A fit, with what its last step was taken from."""

    fit: Coefficients
    point: _Measured
    damping: float
    model: QuadraticModel


class Newton:
    """θ starts with the intercept, if there is one. Threads may share it."""

    def __init__(self, problem: Problem, loss: Loss, coordinates: UnitMoves) -> None:
        assert isinstance(problem.training, Observations)
        self._problem, self._rows, self._loss = problem, problem.training, loss
        self._coordinates, self._first = coordinates, int(problem.intercept)
        self._l1, self._l2 = (np.pad(part, (self._first, 0)) for part in coordinates[-2:])
        # A constant term stays at 0, even if it is exempt.
        self._fixed = np.zeros(len(self._l1), bool)
        if coordinates.stable is None:
            self._fixed[self._first :] = problem.constant
        self._is_sparse = bool(self._l1.any() or self._fixed.any())
        self._last: _Reached | None = None

    def solve(
        self, lam: float, start: Coefficients | None, tolerance: float = CONVERGED
    ) -> Coefficients | None:
        """Return the optimum, or None if the steps do not lead to it."""
        try:
            with np.errstate(all="ignore"):
                return self._iterate(lam, start or self._from_some_rows(lam), tolerance)
        except Singular:
            return None

    def _from_some_rows(self, lam: float) -> Coefficients | None:
        """Return a start that saves the first few passes over many rows."""
        if len(self._kept) < 3 * _THINNING:
            return None
        some = copy.copy(self)
        some._kept = self._kept[::_THINNING]
        return some.solve(lam / _THINNING, self._fit_of(self._theta_of(None)), _NEAR)

    def _iterate(
        self, lam: float, start: Coefficients | None, tolerance: float
    ) -> Coefficients | None:
        l1, l2, model, last = lam / 2 * self._l1, lam * self._l2, None, math.inf

        def objective_at(point: _Measured) -> float:
            theta = point.theta
            return float(point.loss + 2 * l1 @ np.abs(theta) + l2 @ (theta * theta))

        known = self._last
        if is_warm := known is not None and known.fit is start:
            # The first step then follows the tangent of the path, and reads no rows.
            assert known is not None
            point, damping, model = known.point, known.damping, None if l2.any() else known.model
        else:
            theta, damping = self._theta_of(start), 1.0
            point = self._measure(theta, damping, self._candidates(theta, None, l1))
        objective = objective_at(point)
        for _ in range(_MOST_STEPS):
            checkpoint()
            theta, columns = point.theta, point.columns
            if len(columns) < len(theta) and self._misses_terms(point, l1):
                point = self._measure(theta, damping, self._candidates(theta, point.pull, l1))
                columns, model, last = point.columns, None, math.inf
            model = model or QuadraticModel(point.true_hessian(l2[columns]), l2[columns])
            pull, goal = point.pull - l2 * theta, np.zeros(len(theta))
            if self._is_sparse:
                goal[columns] = model.descend(pull[columns], theta[columns], l1[columns])
            else:
                goal = theta + model.solve(pull)
            step, share = (goal - theta)[columns], 1.0
            size = float(step @ model.matrix @ step) / (objective or 1.0)
            # The next step would be smaller by the same ratio, unless rounding has stopped that.
            ratio = min(size / last, 1.0) if 0 < last < math.inf else 1.0
            # The rounding of a large intercept is about this share of the residuals.
            level = float(abs(theta[: self._first].sum())) * math.sqrt(self._rows.weight)
            blur = 8 * EPSILON * level / math.sqrt(abs(objective) or 1.0)
            if size * ratio <= tolerance or last <= size <= _STALLED + blur**2:
                self._last = known = _Reached(self._fit_of(goal), point, damping, model)
                return known.fit
            if self._rows.rows * len(columns) ** 2 <= _CHEAP_HESSIAN:
                keeps = False
            elif is_warm:
                keeps = size <= _NEAR**0.5 and (ratio <= _QUICK or last == math.inf)
            else:
                keeps = size <= _NEAR and ratio <= _QUICK
            trial, damping = goal, max(damping / 10, LEAST_DAMPING)
            while True:
                wanted = None if keeps else self._candidates(trial, point.pull, l1)
                moved = self._measure(trial, damping, wanted, point)
                reached = objective_at(moved)
                if reached <= objective * (1 + ROUNDING + blur) or size <= ROUNDING:
                    break
                if (share := share / 2) < 0.5**_MOST_HALVINGS:
                    return None
                trial, damping, keeps = theta + share * (goal - theta), min(16 * damping, 1), False
            point, objective, model = moved, reached, model if keeps else None
            last = size if share == 1 else math.inf
        return None

    def count_df(self, lam: float, fit: Coefficients) -> float | None:
        """Return the trace of the hat matrix of the terms in use, without the intercept."""
        theta = self._theta_of(fit)
        columns = np.flatnonzero(((theta != 0) | (self._l1 == 0)) & ~self._fixed)
        hessian = self._measure(theta, LEAST_DAMPING, columns).hessian
        try:
            return QuadraticModel(hessian, lam * self._l2[columns]).count_df() - self._first
        except Singular:
            return None

    def _candidates(self, theta: Floats, pull: Floats | None, l1: Floats) -> Ints:
        """Return the coordinates that are not 0, and those that may soon not be."""
        if len(theta) <= _FEW_TERMS or not self._is_sparse:
            return self._every
        chosen = ((theta != 0) | (l1 == 0)) & ~self._fixed
        if pull is not None:
            near = np.flatnonzero(~chosen & (np.abs(pull) > _NEAR_THE_BOUND * l1))
            most = max(_FEW_TERMS, int(np.count_nonzero(chosen)))
            chosen[near[np.argsort(-np.abs(pull[near]))[:most]]] = True
        return np.flatnonzero(chosen)

    @lazy
    def _every(self) -> Ints:
        return np.flatnonzero(~self._fixed)

    def _misses_terms(self, point: _Measured, l1: Floats) -> bool:
        is_pulled = np.abs(point.pull) > l1
        is_pulled[point.columns] = False
        return bool(is_pulled.any())

    def _measure(
        self, theta: Floats, damping: float, columns: Ints | None, near: _Measured | None = None
    ) -> _Measured:
        """Read the rows once. With no `columns`, the Hessian is that of the `near` point."""
        rows, total, pull = self._rows, 0.0, np.zeros(len(theta))
        hessian: Floats | float = 0.0
        concave: Floats | float = 0.0
        for part, X in self._kept or self._blocks():
            y, weights, eta = rows.y[part], rows.weights[part], theta @ X
            total += float(self._loss.each(y, eta) @ weights)
            score, curvature, safe = self._loss.derivatives(y, eta)
            pull += X @ (score * weights)
            if columns is not None:
                if curvature is not safe:
                    curvature = curvature + damping * (safe - curvature)
                some = (X if len(columns) == len(X) else X[columns]) * np.sqrt(curvature * weights)
                hessian = hessian + cross_products(some)
                if damping <= _TRUSTED and (down := self._loss.concavity(y, eta)) is not None:
                    bent = np.flatnonzero(down)
                    some = X[columns[:, None], bent] * np.sqrt((down * weights)[bent])
                    concave = concave + cross_products(some)
        if columns is None:
            assert near is not None
            return _Measured(theta, total, pull, near.hessian, near.columns, near.concave)
        return _Measured(theta, total, pull, np.asarray(hessian), columns, concave)

    @lazy
    def _kept(self) -> list[tuple[slice, Floats]]:
        key = Newton, self._coordinates.name
        return self._problem.memo(key, lambda: list(self._blocks())) if self._rows.is_kept else []

    def _blocks(self) -> Iterator[tuple[slice, Floats]]:
        """Yield a few of the rows at a time, with a row for each coordinate."""
        problem, basis = self._problem, self._coordinates.stable
        if len(self._l1) == self._first:
            yield slice(None), np.ones((self._first, self._rows.rows))
            return
        T, offset = problem.design.to_stable, (self._rows.mean - problem.centre)[:-1]
        for part, centred in self._rows.blocks():
            terms = (centred if problem.intercept else centred + offset).T
            X = np.empty((len(self._l1), len(centred)))
            X[: self._first] = 1.0
            if basis is None:
                X[self._first :] = (terms if T is None else T[1:].T @ terms) / problem.scale[
                    :, None
                ]
                X[self._fixed] = 0.0
            else:
                np.matmul(basis, terms, out=X[self._first :])
            yield part, X

    def _theta_of(self, fit: Coefficients | None) -> Floats:
        problem, rows, basis = self._problem, self._rows, self._coordinates.stable
        theta = np.zeros(len(self._l1))
        if fit is None:
            level = np.average(self._loss.start(rows.y, rows.weights), weights=rows.weights)
        else:
            level = problem.predict(problem.centre[None, :-1], fit)[0, 0]
            terms = problem.stable_terms
            own = fit.scaled[0] if basis is None else basis @ (terms.T @ (terms @ fit.stable[0]))
            theta[self._first :] = own
        theta[: self._first] = level
        return theta

    def _fit_of(self, theta: Floats) -> Coefficients:
        problem, own = self._problem, theta[None, self._first :]
        shift = theta[:1] - problem.centre[-1] if problem.intercept else np.zeros(1)
        _, to_scaled, to_stable, _, _ = self._coordinates
        if to_stable is None or to_scaled is not None:
            scaled = own if to_scaled is None else own @ to_scaled
            return Coefficients(scaled, problem.to_stable(scaled), shift)
        return problem.from_stable(own[0] @ to_stable, shift)
