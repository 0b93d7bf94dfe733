"""Huber's loss: r² within δ, and 2δ·|r| − δ² beyond it (Huber, 1964)."""

from dataclasses import dataclass, replace

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.model.likelihood.likelihood import LossWords, NoiseWords
from regviz.model.losses.loss import Derivatives, Loss
from regviz.model.losses.observations import Observations
from regviz.model.losses.reweighting import ReweightedPath
from regviz.model.problem import Problem
from regviz.model.settings import Penalization

# So many SDs keep 95% of the efficiency of least squares, if the noise is Gaussian.
_SDS = 1.345
_MEDIAN_OVER_SD = 0.6745
_MOST_ROUNDS, _SETTLED = 200, 1e-10


@dataclass(frozen=True, eq=False)
class Huber(Loss):
    title = "Huber"
    idea = "Squared error near the curve and absolute error beyond δ, so outliers pull less."
    knob, options, path_type, takes_parameters = "threshold", ("threshold",), ReweightedPath, True
    loss = LossWords(total="Huber loss", mean="loss", mean_in_full="mean Huber loss")
    words = NoiseWords(
        spread="even spread",
        source="sandwich",
        assumptions="the model is right and the rows independent",
    )

    def each(self, y: Floats, eta: Floats) -> Floats:
        distance = np.abs(y - eta)
        within = np.minimum(distance, self.setting)
        return np.asarray(within * (2 * distance - within))

    def derivatives(self, y: Floats, eta: Floats) -> Derivatives:
        r, delta = y - eta, self.setting
        weight = delta / np.maximum(np.abs(r), delta)
        return Derivatives(r * weight, np.floor(weight), weight)

    def log_likelihood(self, deviance: Floats, can_interpolate: Mask | bool = False) -> Floats:
        return np.full(np.shape(deviance), np.nan)

    def usual_setting(self, problem: Problem) -> float:
        rows, delta = problem.training, np.inf
        assert isinstance(rows, Observations)
        fit = problem.unpenalized
        for _ in range(_MOST_ROUNDS):
            residuals = rows.y - rows.predict(problem, fit)[0]
            before, delta = delta, _SDS * float(np.median(np.abs(residuals))) / _MEDIAN_OVER_SD
            if abs(delta - before) <= _SETTLED * delta:
                break
            path = ReweightedPath(problem, Penalization(), replace(self, setting=delta))
            fit = path.at(np.zeros(1))
        return delta
