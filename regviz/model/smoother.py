"""Linear smoothers, such as least squares and ridge: their fitted values are H·y for a matrix H."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.model.penalties.parts import Directions
from regviz.model.problem import Problem

FULL_LEVERAGE = 1 - 1e-9
"""Nearer to 1 than this, a row fits itself and its residual is only rounding."""


@dataclass(frozen=True, eq=False)
class Smoother:
    """H = U·diag(shrinkage)·Uᵀ, where the rows of U are the `coordinates` of the training rows."""

    problem: Problem
    root: Floats
    s: Floats
    """The singular value of each direction; infinite for one that the penalty does not shrink."""

    def coordinates(self, terms: Floats) -> Floats:
        problem = self.problem
        constant = np.full((len(terms), int(problem.intercept)), problem.rows.weight**-0.5)
        return np.hstack([constant, (terms - problem.centre[:-1]) @ self.root])

    def shrinkage(self, lams: Floats) -> Floats:
        s = np.append(np.full(int(self.problem.intercept), np.inf), self.s)
        return np.asarray(1 / (1 + lams[:, None] / s**2))

    @property
    def df_range(self) -> tuple[int, int]:
        """At an infinite λ and at 0, not counting the intercept."""
        return int(np.count_nonzero(~np.isfinite(self.s))), len(self.s)

    def lambda_at(self, df: float) -> float:
        """Where the fit has these degrees of freedom, not counting the intercept."""
        from scipy.optimize import brentq
        from scipy.special import expit

        logs, (least, most) = 2 * np.log(self.s[np.isfinite(self.s)]), self.df_range
        if df == most:
            return 0.0
        if not least < df < most:
            raise RegvizError(
                f"The degrees of freedom must be above {least} and at most {most} for this model, "
                f"not {df:g}. The intercept is not counted."
            )

        def excess(log_lam: float) -> float:
            return float(expit(logs - log_lam).sum()) - (df - least)

        return float(np.exp(brentq(excess, logs.min() - 100, logs.max() + 100, xtol=1e-14)))


def smoother(problem: Problem, directions: Directions | None = None) -> Smoother:
    """With no directions, that of least squares."""
    if directions is None:
        root = problem.least_squares.root
        return Smoother(problem, root, np.full(root.shape[1], np.inf))
    exempt = problem.exempt
    shrunk = problem.lift(directions.coefficients, with_target=False).stable
    free = np.zeros((exempt.rank, len(problem.scale)))
    free[:, problem.free] = exempt.root.T
    root = np.vstack([problem.to_stable(free), shrunk]).T
    return Smoother(problem, root, np.append(np.full(exempt.rank, np.inf), directions.s))
