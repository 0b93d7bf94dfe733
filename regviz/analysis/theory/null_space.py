"""A direction in which the coefficients can move without changing a single fitted value."""

from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats
from regviz.base.doubles import Doubles
from regviz.features.block import Form
from regviz.model.fit import FittedModel


class Vector(NamedTuple):
    """Coefficients as penalised, and in the stable terms."""

    scaled: Floats
    stable: Floats

    def times(self, size: float) -> "Vector":
        return Vector(size * self.scaled, size * self.stable)

    def plus(self, other: "Vector") -> "Vector":
        return Vector(self.scaled + other.scaled, self.stable + other.stable)


def minimum_norm(fit: FittedModel) -> Vector:
    """Return the least-squares fit of least norm, whatever the fit's penalty."""
    return Vector(fit.problem.unpenalized.scaled[0], fit.problem.unpenalized.stable[0])


def varying_count(fit: FittedModel) -> int:
    return int(np.count_nonzero(~fit.problem.constant))


def null_direction(fit: FittedModel) -> Vector | None:
    """Return None if the terms that vary are independent."""
    problem = fit.problem
    solver, terms = problem.least_squares, problem.stable_terms
    varies = terms.any(axis=0)
    if solver.rank >= varies.sum():
        return None
    # The diagonal of the projector on the row space says how well the data pin each term down.
    pinned = np.einsum("jr,rj->j", solver.root, solver.U.T @ terms)
    loosest = int(np.where(varies, pinned, 1.0).argmin())
    stable = -solver.solve(terms[:, loosest])
    stable[loosest] += 1
    penalized = problem.design.convert(
        Doubles.of(np.append(0.0, stable)), Form.STABLE, Form.PENALIZED
    )
    return Vector(penalized[1:] * problem.scale, stable)


def change_of_curve(fit: FittedModel, terms: Floats, step: Vector) -> Floats:
    """Return how far a step moves the curve at rows of stable terms."""
    return np.asarray((terms - fit.problem.centre[:-1]) @ step.stable)


def rss_of(fit: FittedModel, point: Vector) -> float:
    """Return 0 where the RSS is only rounding, whose digits would change along the walk."""
    problem = fit.problem
    rss = float(problem.squared_error(problem.rows, point.stable))
    return rss if rss > 1e-16 * float(problem.target @ problem.target) else 0.0
