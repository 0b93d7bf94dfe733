"""The Poisson loss: the deviance of counts, with η the log of their rate."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import RegvizError
from regviz.data.table import Column, Table
from regviz.features.notation import Expression, Notation
from regviz.model.likelihood.distributions import LossPicture, PoissonLaw
from regviz.model.likelihood.recipe import Recipe, Reweighting, by_glm, by_scikit_learn
from regviz.model.likelihood.weights import Weights
from regviz.model.likelihood.wording import LinkWords, NoiseWords
from regviz.model.losses.families.exponential_family import (
    ExponentialFamily,
    checked_counts,
    per_size,
    x_log_x,
)
from regviz.model.losses.loss import Derivatives
from regviz.model.refusals import numeric, require
from regviz.model.settings import Data

# Beyond this, the exponential or a working target would overflow.
_FURTHEST_LOG = 300.0
# A negative binomial distribution needs a variance above its mean, by at least this share.
_LEAST_EXCESS = 1e-6
_IF_RATES = (
    "If these are rates, give the counts as the target and name the exposure (--exposure). If they "
    "are amounts, use squared error (--loss squared)."
)


@dataclass(frozen=True, eq=False)
class Poisson(ExponentialFamily):
    """`sizes` are the exposures."""

    title, law = "Poisson", PoissonLaw()
    idea = "For counts of events. The curve is a rate."
    options, link = ("exposure",), LinkWords("log rate", "rate", "rate ratio")
    recipe = Recipe(
        Reweighting(
            weight="max(mu, 1e-100)",
            target="eta + (observed - mu) / weight",
            start="log(observed + 0.1 * sum(observed * w) / sum(w))",
            skew="1",
        ),
        {"R": by_glm("poisson"), "Python": by_scikit_learn("PoissonRegressor", "alpha=0")},
        "poisson",
    )
    words = NoiseWords(
        spread="Poisson spread",
        source="z",
        assumptions="the model is right and the rows independent",
    )

    @property
    def picture(self) -> LossPicture:
        return LossPicture(
            r"ρ = 2 (y \mathrm{log} \frac{y}{μ} − y + μ) \quad μ = e^{η}",
            "Poisson",
            "No noise is added to the curve: each count is drawn from the Poisson distribution "
            "with the fitted mean μ. The loss is minus twice the log of its probability, measured "
            "from the best μ for that count.",
        )

    @classmethod
    def read(cls, table: Table, data: Data, used: Mask) -> tuple[Column, Floats | None]:
        counts = checked_counts(table[data.target], "counts", _IF_RATES, data, used)
        if not data.exposure:
            return counts, None
        exposure = numeric(table[data.exposure], "the exposure")
        require(exposure.values >= 0, "An exposure cannot be negative", exposure, data, used)
        is_possible = (exposure.values > 0) | (counts.values == 0)
        require(is_possible, "A row with events needs an exposure above 0", exposure, data, used)
        return per_size(counts, exposure.values), exposure.values

    @classmethod
    def assume(
        cls, response: Column, weights: Weights, sizes: Floats | None, data: Data
    ) -> "Poisson":
        if weights.training.any() and not response.values[weights.training].any():
            raise RegvizError(
                f"“{response.name}” is 0 in every training row, so there is nothing to explain. "
                "Use rows with some events, or choose another target."
            )
        return cls(response, weights, response.name, sizes=sizes)

    @property
    def exposure(self) -> Floats | None:
        return self.sizes

    @property
    def no_prediction(self) -> str:
        if self.weights.precisions is None:
            return ""
        return "A weighted count has no known distribution, so there is no prediction interval."

    @np.errstate(all="ignore")
    def predict_range(
        self, confidence: tuple[Floats, Floats], dispersion: float, sizes: Floats | float
    ) -> tuple[Floats, Floats]:
        """A new count is negative binomial, with the variance φ·μ plus that of the estimate μ."""
        from scipy.special import nbdtrik, ndtri

        least, most = (np.exp(end) * sizes for end in confidence)
        mean, error = np.sqrt(least * most), (confidence[1] - confidence[0]) / (2 * ndtri(0.975))
        excess = np.maximum(dispersion - 1 + mean * error**2, _LEAST_EXCESS)
        low, high = (np.ceil(nbdtrik(q, mean / excess, 1 / (1 + excess))) for q in (0.025, 0.975))
        # Far from the rows the estimate is less sure than its variance can say.
        low, high = np.fmin(low, np.ceil(least) - 1), np.fmax(high, np.floor(most))
        return np.log(np.maximum(low, 0) / sizes), np.log(high / sizes)

    def to_response(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(np.exp(values))

    def from_response(self, y: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.log(y))

    def write_from_response(self, to: Notation, y: Expression) -> Expression:
        return to.call("log", y)

    def write_to_response(self, to: Notation, value: Expression) -> Expression:
        return to.call("exp", value)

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
