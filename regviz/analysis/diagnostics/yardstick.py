"""The size of a coefficient that is ordinary, in the units in which it is shown."""

import math

import numpy as np

from regviz.base.arrays import Floats
from regviz.features.block import Form
from regviz.model.problem import Problem

SDS = 2
"""With uncorrelated terms no standardised coefficient exceeds 1 SD of the target, so a coefficient
beyond 2 SD is being cancelled by others."""


def ordinary_sizes(problem: Problem, original: bool) -> Floats:
    """Return 2·SD(target) / SD(term) for each term, or 0 for a term that is constant.

    The SDs are about 0 in a model with no intercept.
    """

    def compute() -> Floats:
        terms, design = problem.scaled_terms, problem.design
        with np.errstate(all="ignore"):
            if original:
                terms = terms * problem.scale
            if original and (design.maps_inputs or design.converted):
                each = np.eye(len(design.names) + 1)
                terms = terms @ design.convert_columns(each, Form.ORIGINAL, Form.PENALIZED)[1:, 1:]
            sizes = SDS * math.hypot(*problem.target) / np.linalg.norm(terms, axis=0)
        return np.where(np.isfinite(sizes), sizes, 0.0)

    return problem.memo((ordinary_sizes, original), compute)
