"""HC3 covariance, which allows each row its own noise (MacKinnon and White, 1985)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regviz.base.arrays import Floats
from regviz.model.reduced_design import ReducedDesign
from regviz.model.rows.sample import TEST
from regviz.model.smoother import FULL_LEVERAGE, Smoother
from regviz.solvers.decompositions import column_norms, triangular_factor

# A combination depends on a row when more than this share of its length lies along that row.
_DEPENDS = 1e-7


@dataclass(frozen=True, eq=False)
class Sandwich:
    """In coordinates where the design is orthonormal, the constant first if there is one.

    `meat`ᵀ·`meat` is the covariance there. A row of leverage 1 has no residual from which to tell
    its noise; `unknown` has the coordinates of each.
    """

    meat: Floats
    unknown: Floats

    def errors(self, combinations: Floats) -> Floats:
        """The standard error of each row. NaN for one that depends on a row of leverage 1."""
        along = column_norms(self.unknown @ combinations.T)
        errors = column_norms(self.meat @ combinations.T)
        return np.where(along > _DEPENDS * column_norms(combinations.T), np.nan, errors)


def sandwich(reduced: ReducedDesign, H: Smoother, predict: Callable[[Floats], Floats]) -> Sandwich:
    """One pass over the rows. A row with a count stands for that many equal observations."""
    sample, size = reduced.sample, H.root.shape[1] + H.problem.intercept
    meat = unknown = np.zeros((0, size))
    for role, rows, terms in reduced.blocks():
        if role == TEST:
            continue
        coordinates, precision = H.coordinates(terms), sample.precision_of(rows)
        leverage = precision * np.square(coordinates).sum(axis=1)
        full = leverage >= FULL_LEVERAGE
        residuals = sample.target_at(rows) - predict(terms)
        scores = precision * residuals / np.where(full, np.inf, 1 - leverage)
        if sample.counts is not None:
            scores *= np.sqrt(sample.counts[rows])
        meat = triangular_factor(np.vstack([meat, coordinates * scores[:, None]]))
        unknown = np.vstack([unknown, (coordinates * np.sqrt(precision * full)[:, None])[full]])
    return Sandwich(meat, unknown)
