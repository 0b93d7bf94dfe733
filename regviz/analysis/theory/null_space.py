"""A direction in which the coefficients can move without changing a single fitted value."""

import numpy as np

from regviz.base.doubles import Doubles
from regviz.features.block import Form
from regviz.model.problem import Coefficients, Problem


def null_direction(problem: Problem) -> Coefficients | None:
    """None if the terms that vary are independent."""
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
    return Coefficients((penalized[1:] * problem.scale)[None], stable[None])


def rss_of(problem: Problem, coefficients: Coefficients) -> float:
    """0 where it is only rounding, whose digits would change along the walk."""
    rss = float(problem.squared_error(problem.rows, coefficients.stable)[0])
    return rss * (rss > 1e-16 * float(problem.target @ problem.target))
