"""Tukey's bisquare: δ²/3·(1 − (1 − r²/δ²)³) within δ, and δ²/3 beyond it."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.model.likelihood.likelihood import LossWords
from regviz.model.losses.huber import Huber
from regviz.model.losses.loss import Derivatives
from regviz.model.losses.robust import Robust, Scale
from regviz.model.problem import Problem

# A row beyond δ keeps this working weight, which holds a term that has only such rows in place.
_LEAST_WEIGHT = 1e-8


@dataclass(frozen=True, eq=False)
class Bisquare(Robust):
    title = "Bisquare"
    idea = "Squared error near the curve. A row beyond δ does not pull at all."
    loss = LossWords(total="bisquare loss", mean="loss", mean_in_full="mean bisquare loss")
    usual_scales, low_end, reach = 4.685, (1.548, "strict"), 10.0

    def _share(self, r: Floats) -> Floats:
        return np.asarray(np.square(np.minimum(np.abs(r), self.setting) / self.setting))

    def each(self, y: Floats, eta: Floats) -> Floats:
        u = self._share(y - eta)
        return np.asarray(self.setting**2 * u * (1 - u + u * u / 3))

    def derivatives(self, y: Floats, eta: Floats) -> Derivatives:
        u = self._share(r := y - eta)
        weight, curvature = np.square(1 - u), np.maximum((1 - u) * (1 - 5 * u), 0.0)
        return Derivatives(r * weight, curvature, np.maximum(weight, _LEAST_WEIGHT))

    def robustness(self, rows: Ints, fitted: Floats) -> Floats:
        return np.asarray(np.square(1 - self._share(self.residuals(rows, fitted))))

    def estimate_scale(self, problem: Problem, counts: Floats, least: float) -> Scale:
        return Huber(self.response, self.weights, self.name).estimate_scale(problem, counts, least)
