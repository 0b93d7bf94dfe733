"""The table of penalties. A new penalty is one solver and one line here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from regviz.base.arrays import Floats
from regviz.model.problem import Problem
from regviz.model.settings import Knob
from regviz.solvers.elastic_net.path import elastic_net_path
from regviz.solvers.lasso.path import LassoPath, lasso_path
from regviz.solvers.optimality import check_optimality

Solve: TypeAlias = Callable[[Floats], Floats]
"""Positive values of λ to coefficients, a row for each."""

# As a share of the least squared singular value. Its square is below rounding.
_NEAR_THE_LIMIT = 1e-8


@dataclass(frozen=True)
class Penalty:
    title: str
    short: str
    idea: str
    knob: Knob | None = None
    solver: Callable[[Problem, float], Solve] | None = None
    l1_share: Callable[[float], float] = lambda mix: 0.0
    """How much of λ falls on Σ|β|; the rest falls on Σβ²."""
    options: tuple[str, ...] = ()


class _Lasso:
    """Follows the path only as far down as it has been asked to."""

    def __init__(self, problem: Problem, mix: float) -> None:
        self._Z, self._y = problem.Z, problem.y
        self._known: tuple[float, LassoPath] | None = None

    def __call__(self, lams: Floats) -> Floats:
        known, lowest = self._known, float(lams.min())
        if known is None or lowest < known[0]:
            known = self._known = lowest, lasso_path(self._Z, self._y, lam_min=lowest)
        return known[1].at(lams)


class _ElasticNet:
    """Starts from the answer at the nearest λ of the longest list it has solved."""

    def __init__(self, problem: Problem, mix: float) -> None:
        self._problem, self._mix = problem, mix
        self._known: tuple[Floats, Floats] | None = None

    def __call__(self, lams: Floats) -> Floats:
        problem = self._problem
        # Finding the rank costs an SVD, and matters only when λ is small beside the terms.
        tiny = self._mix < 1 and problem.is_tiny(lams.min() * (1 - self._mix))
        if not (tiny and problem.is_rank_deficient and problem.spectrum.size):
            return self._solve(problem.Z, problem.y, lams)
        Z, y = problem.within_rank
        coefficients = self._solve(Z, y, lams)
        weakest = problem.spectrum[-1]
        floor = _NEAR_THE_LIMIT * weakest * min(weakest, float(np.linalg.norm(y)))
        if (below := np.flatnonzero(lams < floor)).size:
            # Here rounding hides which of the equally good fits has the least penalty. The path is
            # straight so near its limit, so it is continued from where that can still be seen.
            far, near = elastic_net_path(Z, y, self._mix, [2 * floor, floor])
            for i in below:
                beta = near + (near - far) * (1 - lams[i] / floor)
                l1 = lams[i] * self._mix
                if check_optimality(Z, y, beta, l1, lams[i] - l1).passed:
                    coefficients[i] = beta
        return coefficients

    def _solve(self, Z: Floats, y: Floats, lams: Floats) -> Floats:
        known, start = self._known, None
        if known is not None:
            start = known[1][np.abs(np.log(known[0] / lams.max())).argmin()]
        coefficients = elastic_net_path(Z, y, self._mix, lams, start)
        if known is None or len(lams) >= len(known[0]):
            self._known = lams, coefficients
        return coefficients


PENALTIES = {
    "none": Penalty("Least squares", "None", "The smallest squared error, at any price."),
    "ridge": Penalty(
        "Ridge",
        "Ridge",
        "Pays for Σβ², which shrinks every coefficient and zeroes none.",
        "lam",
        lambda problem, mix: problem.ridge.at,
    ),
    "lasso": Penalty(
        "Lasso",
        "Lasso",
        "Pays for Σ|β|, which sets some coefficients to exactly zero.",
        "lam",
        _Lasso,
        lambda mix: 1.0,
        ("refit",),
    ),
    "elastic-net": Penalty(
        "Elastic net",
        "Elastic",
        "A mix of ridge and lasso: sparse, yet keeps correlated terms together.",
        "lam",
        _ElasticNet,
        lambda mix: mix,
        ("mix", "refit"),
    ),
    "subset": Penalty(
        "Best subset", "Subset", "The best least-squares fit that uses only so many terms.", "size"
    ),
}
