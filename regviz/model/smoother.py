"""Linear smoothers, such as least squares and ridge: their fitted values are H·y for a matrix H."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import RegvizError
from regviz.model.grouped import GroupedFits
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

    def leverage(self, terms: Floats, lams: Floats) -> Floats:
        """Return that of each row at each λ, for a weight of 1."""
        return np.asarray(self.coordinates(terms) ** 2 @ self.shrinkage(lams).T)

    def _df(self, log_lam: float) -> float:
        from scipy.special import expit

        return self.df_range[0] + float(expit(2 * np.log(self._spectrum) - log_lam).sum())

    @property
    def _spectrum(self) -> Floats:
        return np.asarray(self.s[np.isfinite(self.s)])

    @property
    def df_range(self) -> tuple[int, int]:
        """At an infinite λ and at 0, not counting the intercept."""
        return int(np.count_nonzero(~np.isfinite(self.s))), len(self.s)

    def lambda_at(self, df: float) -> float:
        """Where the fit has these degrees of freedom, not counting the intercept."""
        from scipy.optimize import brentq

        logs, (least, most) = 2 * np.log(self._spectrum), self.df_range
        if df == most:
            return 0.0
        if not least < df < most:
            raise RegvizError(
                f"The degrees of freedom must be above {least} and at most {most} for this model, "
                f"not {df:g}. The intercept is not counted."
            )

        def excess(log_lam: float) -> float:
            return self._df(log_lam) - df

        return float(np.exp(brentq(excess, logs.min() - 100, logs.max() + 100, xtol=1e-14)))


class GroupedSmoother(Smoother):
    """It makes the `whole` smoother only if its directions are asked for."""

    _fits: GroupedFits
    _whole: Callable[[], Smoother]

    def __init__(self, fits: GroupedFits, whole: Callable[[], Smoother]) -> None:
        vars(self).update(problem=fits.problem, _fits=fits, _whole=cache(whole))

    def __getattr__(self, name: str) -> Any:
        if name not in ("root", "s"):
            raise AttributeError(name)
        return getattr(self._whole(), name)

    def leverage(self, terms: Floats, lams: Floats) -> Floats:
        return self._fits.variances(terms, lams)

    def _df(self, log_lam: float) -> float:
        return float(self._fits.df(np.exp([log_lam]))[0])

    @property
    def _spectrum(self) -> Floats:
        return self._fits.spectrum

    @property
    def df_range(self) -> tuple[int, int]:
        return self._fits.df_range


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
