"""The objective as a function of two coefficients, with the others held at their fitted values."""

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.model.fit import FittedModel
from regviz.model.penalties.catalog import USE_RIDGE
from regviz.model.penalties.norms import CIRCLE, curvatures
from regviz.model.penalties.penalty import Pair


class Plane:
    """`terms` index the penalised terms. The solution is the solver's own, before any refit."""

    def __init__(self, fit: FittedModel, terms: tuple[int, int]) -> None:
        problem, b = fit.problem, fit.before_refit
        self.solution, self.columns = b[list(terms)], problem.Z[:, list(terms)]
        self._target = problem.y - problem.Z @ b + self.columns @ self.solution
        self.centre: Floats = np.linalg.lstsq(self.columns, self._target)[0]
        others = int(np.count_nonzero(b) - np.count_nonzero(self.solution))
        pair = Pair(self.columns, self._target, self.solution, others, terms, b)
        if (geometry := fit.penalty.geometry(float(fit.position[0]), pair)) is None:
            raise NotApplicable(f"{fit.penalty.title} has no such picture.", USE_RIDGE)
        self.geometry = geometry
        squares, self._axes = curvatures(self.columns)
        self._steepness = np.sqrt(squares)

    def rss(self, points: Floats) -> Floats:
        return np.asarray(np.square(points @ self.columns.T - self._target).sum(axis=-1))

    def depth(self, point: Floats) -> float:
        """The square root of how far the RSS there is above its least."""
        return float(np.linalg.norm(self.columns @ (point - self.centre)))

    def contour(self, depth: float) -> Floats:
        return np.asarray(self.centre + (depth * CIRCLE / self._steepness) @ self._axes.T)
