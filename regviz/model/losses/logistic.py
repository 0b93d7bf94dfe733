"""The logistic loss: the binomial deviance, with η the log odds."""

from dataclasses import dataclass, replace

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.data.table import Column, Table
from regviz.features.notation import Expression, Notation
from regviz.model.likelihood.distributions import BinomialLaw, LossPicture
from regviz.model.likelihood.outcomes import one_outcome, read_events
from regviz.model.likelihood.recipe import Recipe, Reweighting, by_glm, by_scikit_learn
from regviz.model.likelihood.weights import Trials, Weights
from regviz.model.likelihood.wording import LinkWords, NoiseWords
from regviz.model.losses.families.exponential_family import (
    ExponentialFamily,
    checked_counts,
    per_size,
    x_log_x,
)
from regviz.model.losses.loss import Derivatives
from regviz.model.refusals import require
from regviz.model.settings import Data

# A smaller variance would make a working target overflow.
_LEAST_VARIANCE = 1e-16
_FURTHEST_LOG = 700.0
# scikit-learn takes a share as a row of successes and a row of failures.
_BOTH = "np.vstack([D, D]), np.repeat([1, 0], len(y)), np.append(w * y, w * (1 - y))"
_IF_SHARES = "If these are shares, give the number of successes as the target."


@dataclass(frozen=True, eq=False)
class Logistic(ExponentialFamily):
    """`sizes` are the trials."""

    title, law = "Logistic", BinomialLaw()
    idea = "For yes or no, or successes out of trials. The curve is a probability."
    options, link = ("trials",), LinkWords("log odds", "probability", "odds ratio")
    recipe = Recipe(
        Reweighting(
            weight="max(mu * (1 - mu), 1e-16)",
            target="eta + (observed - mu) / weight",
            start="log((observed + 0.5) / (1.5 - observed))",
            skew="1 - 2 * mu",
        ),
        {
            "R": by_glm("binomial"),
            "Python": by_scikit_learn("LogisticRegression", "C=np.inf", _BOTH),
        },
        "binomial",
    )
    words = NoiseWords(
        spread="binomial spread",
        source="z",
        assumptions="the model is right and the rows independent",
    )

    @property
    def picture(self) -> LossPicture:
        return LossPicture(
            r"ρ = −2 \mathrm{log} P(y) \quad P(\mathrm{event}) = \frac{1}{1 + e^{−η}}",
            "binomial",
            "No noise is added to the curve: each outcome is drawn with the fitted probability. "
            "The loss is minus twice the log of the probability of what happened, so a fit that is "
            "sure and wrong costs very much.",
        )

    @classmethod
    def read(cls, table: Table, data: Data, used: Mask) -> tuple[Column, Floats | None]:
        if not data.trials:
            return read_events(table[data.target], data, used), None
        successes = checked_counts(table[data.target], "the successes", _IF_SHARES, data, used)
        trials = checked_counts(table[data.trials], "the trials", "", data, used)
        rule = f"There cannot be more successes than trials, which “{trials.name}” gives"
        require(successes.values <= trials.values, rule, successes, data, used)
        return per_size(successes, trials.values), trials.values

    @classmethod
    def assume(
        cls, response: Column, weights: Weights, sizes: Floats | None, data: Data
    ) -> "Logistic":
        shares = response.values[weights.training]
        if len(shares) and (shares.max() == 0 or shares.min() == 1):
            which = "no event" if shares.max() == 0 else "only events"
            raise one_outcome(f"“{response.name}” has {which} in the training rows")
        logistic = cls(response, weights, response.name, sizes=sizes)
        return logistic if sizes is None else replace(logistic, weights=Trials(weights, sizes))

    @property
    def can_overdisperse(self) -> bool:
        return self.sizes is not None and bool((self.sizes[self.weights.training] > 1).any())

    @property
    def no_prediction(self) -> str:
        return "A new observation is yes or no, so there is no prediction interval."

    def to_response(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(1 / (1 + np.exp(-values)))

    def from_response(self, y: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.log(y) - np.log1p(-y))

    def write_from_response(self, to: Notation, y: Expression) -> Expression:
        return to.call("log", to.divide(y, to.add(to.number(1), y, "-")))

    def write_to_response(self, to: Notation, value: Expression) -> Expression:
        odds_against = to.call("exp", to.capped(to.negate(value), _FURTHEST_LOG))
        return to.divide(to.number(1), to.add(to.number(1), odds_against))

    def each(self, y: Floats, eta: Floats) -> Floats:
        # This form loses no digits where the fit is sure and right.
        losses = np.log1p(np.exp(-np.abs(eta))) + eta * ((eta > 0) - y)
        if self.sizes is not None:
            losses = np.maximum(losses + x_log_x(y) + x_log_x(1 - y), 0.0)
        return np.asarray(2 * losses)

    def derivatives(self, y: Floats, eta: Floats) -> Derivatives:
        odds = np.exp(-np.abs(eta))
        smaller = odds / (1 + odds)
        variance = np.maximum(smaller * (1 - smaller), _LEAST_VARIANCE)
        return Derivatives(np.where(eta > 0, y - 1 + smaller, y - smaller), variance, variance)

    def start(self, y: Floats, weights: Floats) -> Floats:
        return self.from_response((weights * y + 0.5) / (weights + 1))

    def saturated(self, rows: Ints) -> Floats:
        from scipy.special import gammaln

        if self.sizes is None:
            return np.zeros(len(rows))
        y, n = self.response.values[rows], self.sizes[rows]
        ways = gammaln(n + 1) - gammaln(n * y + 1) - gammaln(n * (1 - y) + 1)
        return np.asarray(ways + n * (x_log_x(y) + x_log_x(1 - y)))
