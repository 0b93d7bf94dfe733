"""The lasso: pen(b) = Σ|b|. Its path is piecewise linear, and is followed exactly."""

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.words import tex_number
from regviz.model.penalties.norms import NormPenalty
from regviz.model.penalties.parts import KnobDisplay, Pair, Prior, ScriptWriter
from regviz.model.penalties.penalty import decades
from regviz.solvers.lasso.path import LassoPath, lasso_path


class Lasso(NormPenalty):
    title = short = "Lasso"
    idea = "Adds λ·Σ|β| to the loss, which sets some coefficients to exactly zero."
    options = ("refit",)
    l1_share = 1.0
    slider = KnobDisplay(main_decades=4)
    selects = quick = iterative = True
    prior = Prior(
        "Laplace",
        "laplace",
        "t",
        width=lambda sigma, lam: 2 * sigma**2 / lam,
        lam=lambda sigma, width: 2 * sigma**2 / width,
        pen=np.abs,
        formula=r"\frac{2σ^{2}}{t} = \frac{2·($sigma)^{2}}{$width}",
        effect="It has a sharp peak at 0, so the MAP can be exactly 0.",
    )

    _path: LassoPath | None = None

    def solve(self, values: Floats) -> Floats:
        """Follows the path only as far down as it has been asked to."""
        path, lowest = self._path, float(values.min())
        if path is None or lowest < path.lam_min:
            path = self._path = lasso_path(self.problem.Z, self.problem.y, lam_min=lowest)
        return path.at(values)

    def df(self, values: Floats, b: Floats) -> Floats:
        """Zou, Hastie and Tibshirani (2007)."""
        return np.asarray(np.count_nonzero(b, axis=1), float)

    def range(self) -> tuple[float, float]:
        """From where the first term enters, and further down for ill-conditioned terms."""
        s, largest = self.problem.extremes, self.problem.steepest_slope
        return largest * 1e-3 * s[-1] / s[0], largest

    def largest_lambda(self) -> float:
        return self.range()[1]

    def extent(self) -> tuple[int, int]:
        return decades(*self.range(), most=11)

    def path_of(self, pair: Pair, lam: float) -> Floats:
        path = lasso_path(pair.columns, pair.target)
        return path.at(np.append(path.knots, 0.0))

    def in_words(self, lam: float, pen: float) -> tuple[str, str]:
        return (
            rf"|β_{{1}}| + |β_{{2}}| = {tex_number(pen)}",
            "the lasso solution is the point of the diamond with the smallest RSS. That point is "
            "often a corner, where one coefficient is exactly 0.",
        )

    def python(self, value: float, b: Floats, to: ScriptWriter) -> list[str]:
        lam = f"lam = {value!r}  # in RSS + lam * sum(abs(b))"
        return [lam, *by_scikit_learn("Lasso", "alpha=lam / (2 * len(r))", to)]

    def r(self, value: float, b: Floats, to: ScriptWriter) -> list[str]:
        lam = f"lambda <- {value!r}  # in RSS + lambda * sum(abs(b))"
        return [lam, *by_glmnet("lambda = lambda / (2 * nrow(Z))", len(b), to)]


def by_scikit_learn(name: str, strength: str, to: ScriptWriter) -> list[str]:
    to.require(f"from sklearn.linear_model import {name}")
    arguments = [strength, "fit_intercept=False", "tol=1e-12", "max_iter=500_000"]
    return [to.listed(f"model = {name}(", arguments, ")"), "b = model.fit(Z, r).coef_"]


def by_glmnet(strength: str, terms: int, to: ScriptWriter) -> list[str]:
    to.require("library(glmnet)")
    # glmnet refuses a single column.
    data = ("Z" if terms > 1 else "cbind(Z, 0)", "r")
    plain = ("standardize = FALSE", "intercept = FALSE")
    return [
        "effort <- list(thresh = 1e-22, maxit = 1e7)",
        'if (packageVersion("glmnet") >= "5.0") effort <- list(control = effort)',
        to.listed("arguments <- list(", [*data, strength, *plain], ")"),
        "path <- do.call(glmnet, c(arguments, effort))",
        "b <- as.vector(path$beta)[seq_len(ncol(Z))]",
    ]
