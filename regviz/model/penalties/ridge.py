"""Ridge: pen(b) = Σb². One SVD serves every λ."""

import math
from typing import ClassVar

import numpy as np

from regviz.base.arrays import Floats, Mask
from regviz.base.memo import lazy
from regviz.base.words import tex_number
from regviz.model.grouped import GroupedFits, ridge_groups
from regviz.model.penalties.norms import NormPenalty, lambdas_across, with_ends
from regviz.model.penalties.parts import (
    Directions,
    KnobDisplay,
    Pair,
    Prior,
    Quadratic,
    RidgeForm,
    ScriptWriter,
)
from regviz.model.penalties.penalty import decades
from regviz.solvers.ridge import RidgePath

GAUSSIAN = Prior(
    "Gaussian",
    "normal",
    "τ",
    width=lambda sigma, lam: sigma / math.sqrt(lam),
    lam=lambda sigma, width: (sigma / width) ** 2,
    pen=np.square,
    formula=r"\frac{σ^{2}}{τ^{2}} = \frac{($sigma)^{2}}{($width)^{2}}",
    effect="It moves the MAP towards 0, but never to exactly 0.",
)


class Ridge(NormPenalty, Quadratic):
    title = short = "Ridge"
    idea = "Adds λ·Σβ² to the loss, so coefficients shrink, but not to exactly 0."
    options: ClassVar[tuple[str, ...]] = ("df",)
    l1_share = 0.0
    slider = KnobDisplay(main_decades=10)
    quick = True
    prior: ClassVar[Prior | None] = GAUSSIAN

    @lazy
    def by_group(self) -> GroupedFits | None:
        """A subclass may solve another problem, so it does not inherit this."""
        return ridge_groups(self.problem) if type(self) is Ridge else None

    def solve(self, values: Floats) -> Floats:
        return self.problem.ridge.at(values)

    def df(self, values: Floats, b: Floats) -> Floats:
        return np.asarray(self.problem.ridge.shrinkage(values).sum(axis=1))

    def range(self) -> tuple[float, float]:
        return self.range_over((self.by_group or self.problem).spectrum)

    @staticmethod
    def range_over(s: Floats) -> tuple[float, float]:
        """λ acts between the extreme s² of these falling singular values."""
        return 0.01 * s[-1] ** 2, 30 * s[0] ** 2

    def largest_lambda(self) -> float:
        return self.range()[1]

    def extent(self) -> tuple[int, int]:
        return decades(*self.range())

    def ridge_form(self) -> RidgeForm:
        return RidgeForm(self.problem.ridge, self.problem.y)

    def directions(self) -> Directions:
        s = self.problem.spectrum
        return Directions(self.problem.ridge.Vt[: len(s)] / s[:, None], s)

    def path_of(self, pair: Pair, lam: float) -> Floats:
        path = RidgePath.of(pair.columns, pair.target)
        return with_ends(pair, path.at(lambdas_across(pair, lam)))

    def in_words(self, lam: float, pen: float) -> tuple[str, str]:
        return (
            rf"β_{{1}}^{{2}} + β_{{2}}^{{2}} = {tex_number(pen)}",
            "the ridge solution is the point of the disc with the smallest RSS. A disc has no "
            "corners, so the coefficients shrink but do not become exactly 0.",
        )

    def python(self, value: float, b: Floats, to: ScriptWriter) -> list[str]:
        to.require("from sklearn.linear_model import Ridge")
        return [
            f"lam = {value!r}  # in RSS + lam * sum(b**2)",
            'model = Ridge(alpha=lam, solver="svd", fit_intercept=False)',
            "b = model.fit(Z, r).coef_",
        ]

    def r(self, value: float, b: Floats, to: ScriptWriter) -> list[str]:
        return [
            f"lambda <- {value!r}  # in RSS + lambda * sum(b^2)",
            "# Ridge is least squares with one more row for each term, which is exact.",
            "rows <- rbind(Z, diag(sqrt(lambda), ncol(Z)))",
            "b <- lm.fit(rows, c(r, numeric(ncol(Z))), tol = 1e-13)$coefficients",
        ]


class NoPenalty(Ridge):
    """Least squares is ridge at λ = 0, and is drawn as that end of its path."""

    title, short = "Least squares", "None"
    idea = "The smallest loss, however large the coefficients."
    knob, prior, slider = None, None, KnobDisplay(main_decades=10, drawn_as="ridge")
    options, penalizes, quick = (), False, False

    def is_least_squares(self, values: Floats) -> Mask:
        return np.ones(len(values), bool)
