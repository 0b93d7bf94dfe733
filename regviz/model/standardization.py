"""The mean and SD of a curve's terms over all training rows, for pooled groups to depart in."""

import numpy as np

from regviz.features.design import Design
from regviz.features.groups import Standardization
from regviz.model.rows.sample import TEST, Sample
from regviz.solvers.decompositions import column_norms
from regviz.solvers.reduction import ReducedRows, join, reduce_rows
from regviz.solvers.rounding import EPSILON

_BLOCK_ROWS = 2**13


def measure_terms(sample: Sample, curve: Design) -> Standardization:
    """A term that is constant keeps its scale. One that is undefined is refused later."""
    plain = sample.untransformed
    return plain.memo((measure_terms, curve.blocks), lambda: _measured(plain, curve))


def _measured(sample: Sample, curve: Design) -> Standardization:
    count = len(curve.names)
    unchanged = Standardization((0.0,) * count, (1.0,) * count)
    if not (count and sample.train_count):
        return unchanged
    parts: list[ReducedRows] = []
    for role, rows in sample.blocks(by_fold=False, most=max(_BLOCK_ROWS, 4 * count)):
        if role != TEST:
            terms = curve.evaluate(sample.values(rows), len(rows))
            if not np.isfinite(terms).all():
                return unchanged
            weights = sample.weights.of(rows)
            parts = [join([*parts, reduce_rows(terms, np.zeros(len(rows)), weights)])]
    centres, factor = parts[0].mean[:-1], parts[0].factor[:, :-1]
    with np.errstate(over="ignore", invalid="ignore"):
        if (T := curve.to_stable) is not None:
            centres, factor = T[0] + centres @ T[1:], factor @ T[1:]
        scales = column_norms(factor) / np.sqrt(parts[0].weight)
        scales[~(scales > 4 * EPSILON * np.abs(centres))] = 1.0
    return Standardization(tuple(centres.tolist()), tuple(scales.tolist()))
