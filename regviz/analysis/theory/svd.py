"""The singular value decomposition A = USVᵀ of the terms as penalised, cut off at the rank."""

from typing import NamedTuple

import numpy as np

from regviz.base.arrays import Floats, Ints
from regviz.model.fit import FittedModel
from regviz.solvers.decompositions import svd


class SingularFactors(NamedTuple):
    """A and U hold only some of the rows. Each row is multiplied by the root of its weight."""

    A: Floats
    U: Floats
    s: Floats
    Vt: Floats


def decompose(fit: FittedModel, rows: Ints) -> SingularFactors:
    """Return the factors, reading only these training rows.

    U = AVS⁻¹ would lose every digit where s is small. So U comes from the orthonormal basis that
    least squares has for the stable terms. The largest entry of each row of Vᵀ is positive.
    """
    problem, weights = fit.problem, fit.sample.weights.values
    plain = problem.least_squares
    coordinates = plain.U.T @ problem.scaled_terms
    turn, s, Vt = svd(coordinates)
    signs = np.sign(np.take_along_axis(Vt, np.abs(Vt).argmax(axis=1)[:, None], axis=1))
    basis = (fit.reduced.terms(rows) - problem.centre[:-1]) @ plain.root
    if weights is not None:
        basis *= np.sqrt(weights[rows])[:, None]
    return SingularFactors(basis @ coordinates, basis @ turn * signs.T, s, Vt * signs)
