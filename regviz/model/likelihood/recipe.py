"""How a script fits a loss other than squared error."""

from typing import NamedTuple


class Reweighting(NamedTuple):
    """These are formulas for both R and Python. They may call exp, log, abs, sum, min and max.

    `observed` is the response, `eta` the sum of the terms, and `mu` its mean on the response's
    scale. `setting` is δ.
    """

    weight: str
    target: str = "observed"
    """The working target. It may use the `weight`."""
    start: str = "observed"
    """The first `eta`."""
    skew: str = ""
    """The derivative of the log of the `weight`, for Firth's correction."""
    root: str = ""
    """The square root of the loss of the residual `r`, for a search of parameters."""


class LibraryCall(NamedTuple):
    """Code that sets the coefficients `b` of the columns `D`, for a target `y` and weights `w`."""

    code: str
    library: str = ""
    """The line that loads what it needs."""


class Recipe(NamedTuple):
    """`calls` fit without a penalty, by the language's name. `reweighting` serves every other fit.

    A loss with no `reweighting` must be linear on each side of 0, so that a lasso is further rows.
    """

    reweighting: Reweighting | None
    calls: dict[str, LibraryCall] | None = None
    family: str = ""
    """Its name in glmnet."""


def by_glm(family: str) -> LibraryCall:
    """The quasi family gives the same coefficients, and takes shares and rates."""
    return LibraryCall(
        "effort <- glm.control(epsilon = 1e-13, maxit = 200)\n"
        f"b <- unname(coef(glm(y ~ 0 + D, quasi{family}, weights = w, control = effort)))"
    )


def by_scikit_learn(model: str, no_penalty: str, rows: str = "D, y, w") -> LibraryCall:
    options = f'{no_penalty}, fit_intercept=False, solver="newton-cholesky", tol=1e-12'
    return LibraryCall(
        f"model = {model}({options})\nb = model.fit({rows}).coef_.ravel()",
        f"from sklearn.linear_model import {model}",
    )
