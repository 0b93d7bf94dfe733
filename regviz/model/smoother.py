"""Linear smoothers, such as least squares and ridge: their fitted values are H·y for a matrix H."""

from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.model.penalties.penalty import Directions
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
