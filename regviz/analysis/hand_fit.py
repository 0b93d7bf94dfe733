"""Coefficients that were set by hand, scored by the same objective as the fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.memo import lazy
from regviz.model.fits.fit import FittedModel
from regviz.solvers.decompositions import column_norms

Guess: TypeAlias = tuple[tuple[str, float], ...]
"""Coefficients as penalised, by term. Those that it lacks are 0, which gives the flat mean."""
LEVEL = ""
"""In a guess, the name of how far the curve is raised from the best intercept."""


@dataclass(frozen=True, eq=False)
class HandFit:
    fit: FittedModel
    scaled: Floats
    level: float

    @classmethod
    def of(cls, fit: FittedModel, guess: Guess) -> "HandFit":
        given = dict(guess)
        scaled = np.array([given.get(name, 0.0) for name in fit.design.names])
        return cls(fit, scaled * ~fit.problem.constant, given.get(LEVEL, 0.0) * fit.has_intercept)

    @lazy
    def stable(self) -> Floats:
        return self.fit.problem.to_stable(self.scaled)

    def predict_terms(self, terms: Floats) -> Floats:
        return self.fit.problem.through_mean(terms, self.stable) + self.level

    @property
    def size(self) -> int:
        """Return how many penalised terms are in use."""
        return int(np.count_nonzero(self.scaled[self.fit.problem.penalized]))

    @lazy
    def rss(self) -> float:
        # With the best intercept the residuals have mean 0, so raising the curve adds a square.
        problem = self.fit.problem
        about_mean = float(problem.squared_error(problem.rows, self.stable[None])[0])
        return about_mean + problem.rows.weight * self.level * self.level

    @property
    def penalty_cost(self) -> float:
        return self.fit.cost_of(self.scaled)

    def guess(self, step: Floats | None = None, others: Mapping[str, float] | None = None) -> Guess:
        """After a `step` of the level and the coefficients, or with `others` in place of some."""
        values = np.append(self.level, self.scaled) + (0 if step is None else step)
        by_name = dict(zip((LEVEL, *self.fit.design.names), values.tolist(), strict=True))
        return tuple(
            (name, value) for name, value in (by_name | dict(others or {})).items() if value
        )


def pulls(fit: FittedModel, terms: Floats) -> Floats:
    """For each row of stable terms, a step of the level and the coefficients.

    It raises the curve there by 1, and of all such steps it changes the fitted values about least.
    A straight line that is pulled at one end turns about a point on the other side.
    """
    problem = fit.problem
    columns = problem.to_stable(np.eye(len(problem.scale)))
    # At length 1, terms of any size can be squared.
    lengths = np.where(problem.constant, np.inf, column_norms(problem.scaled_terms))
    at = (terms - problem.centre[:-1]) @ columns.T / lengths
    Z, weight = problem.scaled_terms / lengths, problem.rows.weight
    # A slight ridge keeps the pull smooth, and the steps small, where terms are nearly collinear.
    steps = np.linalg.solve(Z.T @ Z + 0.01 * np.eye(len(lengths)), at.T).T
    level = np.full(len(terms), problem.intercept / weight)
    rise = level + (steps * at).sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.column_stack([level, steps / lengths]) / rise[:, None])
