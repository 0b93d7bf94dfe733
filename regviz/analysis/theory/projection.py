"""The target and the fitted values as vectors, with one coordinate for each row."""

from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.errors import NotApplicable
from regviz.model.fit import FittedModel

_NOTHING = 1e-9


class ProjectedVectors(NamedTuple):
    """In three dimensions, with every length and angle kept. The first two are in the column space.

    With an intercept, each vector has its mean subtracted.
    """

    target: Floats
    least_squares: Floats
    fit: Floats
    columns: Floats
    """A unit vector for each term. There are none if the terms do not fit in a plane."""


def projection(fit: FittedModel) -> ProjectedVectors:
    problem = fit.problem
    y, U = problem.target, problem.least_squares.U
    if not (length := float(np.linalg.norm(y))):
        raise NotApplicable("The target is constant, so there is nothing to project.")
    nearest, fitted = U @ (U.T @ y), problem.stable_terms @ fit.solution.stable[0]
    columns = problem.scaled_terms.T if len(problem.scale) <= 2 else np.empty((0, len(y)))
    columns = columns / np.maximum(np.linalg.norm(columns, axis=1, keepdims=True), 1e-300)
    fitted = nearest if fit.is_least_squares else fitted
    plane = _plane_through([nearest / length, fitted / length, *columns])
    lift = np.eye(2, 3)
    foot = plane @ nearest @ lift
    height = 0.0 if fit.is_exact and fit.is_least_squares else np.linalg.norm(y - nearest)
    top = foot + np.array([0.0, 0.0, height])
    return ProjectedVectors(top, foot, plane @ fitted @ lift, columns @ plane.T @ lift)


def _plane_through(vectors: list[Floats]) -> Floats:
    """Two orthonormal rows, by Gram–Schmidt. A row is 0 if the vectors do not need it."""
    plane, found = np.zeros((2, len(vectors[0]))), 0
    for vector in vectors:
        rest = vector - plane @ vector @ plane
        if found < 2 and (size := np.linalg.norm(rest)) > _NOTHING:
            plane[found], found = rest / size, found + 1
    return plane
