"""Least squares and ridge as linear smoothers: their fitted values are H·y for a matrix H."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.model.path import Path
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


def is_linear(path: Path, lam: float | None = None) -> bool:
    """Whether the fit at λ, or at every λ, is linear in the target."""
    ridge = path.penalty.knob == "lam" and path.l1_share == 0 and not path.refits
    return ridge or path.penalty.knob is None or (path.penalty.knob == "lam" and lam == 0)


def smoother(problem: Problem, shrinks: bool) -> Smoother:
    if not (shrinks and problem.Z.size):
        root = problem.least_squares.root
        return Smoother(problem, root, np.full(root.shape[1], np.inf))
    ridge, exempt, s = problem.ridge, problem.exempt, problem.spectrum
    shrunk = problem.lift(ridge.Vt[: len(s)] / s[:, None], with_target=False).stable
    free = np.zeros((exempt.rank, len(problem.scale)))
    free[:, problem.free] = exempt.root.T
    root = np.vstack([problem.to_stable(free), shrunk]).T
    return Smoother(problem, root, np.append(np.full(exempt.rank, np.inf), s))
