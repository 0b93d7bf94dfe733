"""The Poisson loss: the deviance of counts, with η the log of their rate."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.data.table import Column, Table
from regviz.model.likelihood.likelihood import NoiseWords
from regviz.model.losses.exponential_family import ExponentialFamily, x_log_x
from regviz.model.losses.loss import Derivatives
from regviz.model.refusals import numeric
from regviz.model.settings import Data

# Beyond this, the exponential or a working target would overflow.
_FURTHEST_LOG = 300.0


@dataclass(frozen=True, eq=False)
class Poisson(ExponentialFamily):
    """`sizes` are the exposures."""

    title = "Poisson"
    idea = "For counts of events. The curve is a rate."
    options = ("exposure",)
    words = NoiseWords(
        spread="Poisson spread",
        source="z",
        assumptions="the model is right and the rows independent",
    )

    @classmethod
    def read(cls, table: Table, data: Data, used: Mask) -> tuple[Column, Floats | None]:
        counts = numeric(table[data.target], "the target")
        if not data.exposure:
            return counts, None
        exposure = numeric(table[data.exposure], "the exposure").values
        with np.errstate(divide="ignore", invalid="ignore"):
            return Column(counts.name, "number", counts.values / exposure), exposure

    @property
    def exposure(self) -> Floats | None:
        return self.sizes

    def to_response(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(values))

    def from_response(self, y: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.log(y))

    def each(self, y: Floats, eta: Floats) -> Floats:
        return np.asarray(2 * np.maximum(x_log_x(y) - y * eta - y + self.to_response(eta), 0.0))

    def derivatives(self, y: Floats, eta: Floats) -> Derivatives:
        rate = np.exp(np.clip(eta, -_FURTHEST_LOG, _FURTHEST_LOG))
        return Derivatives(y - rate, rate, rate)

    def start(self, y: Floats, weights: Floats) -> Floats:
        return np.asarray(np.log(y + 0.1 * (np.average(y, weights=weights) or 1.0)))

    def saturated(self, rows: Ints) -> Floats:
        from scipy.special import gammaln

        counts = self.response.values[rows] * (1.0 if self.sizes is None else self.sizes[rows])
        return np.asarray(x_log_x(counts) - counts - gammaln(counts + 1))
