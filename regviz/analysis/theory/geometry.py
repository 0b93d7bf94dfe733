"""The objective as a function of two coefficients, with the others held at their fitted values."""

import numpy as np

from regviz.base.arrays import Floats
from regviz.model.fit import FittedModel
from regviz.solvers.elastic_net.path import elastic_net_path
from regviz.solvers.lasso.path import lasso_path
from regviz.solvers.ridge import RidgePath

_TURN = np.linspace(0, 2 * np.pi, 161)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


class Plane:
    """`pair` indexes the penalised terms. The solution is the solver's own, before any refit."""

    def __init__(self, fit: FittedModel, pair: tuple[int, int]) -> None:
        problem, self._fit = fit.problem, fit
        b = fit.before_refit
        self.solution, self._columns = b[list(pair)], problem.Z[:, list(pair)]
        self._target = problem.y - problem.Z @ b + self._columns @ self.solution
        self.centre: Floats = np.linalg.lstsq(self._columns, self._target)[0]
        self.l1, self.l2 = fit.l1, fit.l2
        others = np.count_nonzero(b) - np.count_nonzero(self.solution)
        self.spare: int | None = None
        """For best subset, how many of the two may be non-zero."""
        if fit.path.penalty.knob == "size":
            self.spare = int(min(fit.position[0] - others, 2))
        squares, self._axes = np.linalg.eigh(self._columns.T @ self._columns)
        # Two collinear terms give a valley, drawn as a very long ellipse.
        self._steepness = np.sqrt(np.maximum(squares, 1e-8 * squares[-1] or 1.0))

    def rss(self, points: Floats) -> Floats:
        return np.asarray(np.square(points @ self._columns.T - self._target).sum(axis=-1))

    def penalty(self, points: Floats) -> Floats:
        return np.asarray(
            self.l1 * np.abs(points).sum(axis=-1) + self.l2 * np.square(points).sum(axis=-1)
        )

    def depth(self, point: Floats) -> float:
        """The square root of how far the RSS there is above its least."""
        return float(np.linalg.norm(self._columns @ (point - self.centre)))

    def contour(self, depth: float) -> Floats:
        return np.asarray(self.centre + (depth * _CIRCLE / self._steepness) @ self._axes.T)

    def level_set(self) -> Floats:
        """Where the penalty equals the solution's: l2·r² + l1·r·(|cos| + |sin|) = that value."""
        cost, slope = self.penalty(self.solution), self.l1 * np.abs(_CIRCLE).sum(axis=1)
        if not cost:
            return np.zeros((1, 2))
        radius = 2 * cost / (slope + np.sqrt(slope**2 + 4 * self.l2 * cost))
        return np.asarray(radius[:, None] * _CIRCLE)

    def path(self) -> Floats:
        """The best pair at each λ, from 0 to the least-squares point."""
        A, y, share, lam = self._columns, self._target, self._fit.path.l1_share, self._fit.lam
        if share == 1:
            lasso = lasso_path(A, y)
            return lasso.at(np.append(lasso.knots, 0.0))
        low, high = self._steepness**2
        own = max(lam, low / 300)
        lams = np.sort(np.append(np.geomspace(300 * high, low / 300, 40), own))[::-1]
        points = elastic_net_path(A, y, share, lams) if share else RidgePath.of(A, y).at(lams)
        return np.vstack([np.zeros(2), points, self.centre])
