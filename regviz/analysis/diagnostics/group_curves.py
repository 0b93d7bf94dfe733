"""The curve of every group at once, without evaluating any group's terms on another's rows."""

from collections.abc import Mapping

import numpy as np

from regviz.analysis.diagnostics.effects import VaryingTerms
from regviz.base.arrays import Floats, Ints
from regviz.data.table import Column
from regviz.features.design import Design
from regviz.features.joined import NO_TERM
from regviz.model.fit import FittedModel
from regviz.model.rows.sample import TEST, Sample

SHARED = -1
"""The code of no group, which gives the curve that the groups share."""


class GroupCurves:
    """`at` has a row of values of the input `name` for each of the `codes`."""

    def __init__(
        self, design: Design, name: str, at: Floats, codes: Ints, held: Mapping[str, float]
    ) -> None:
        groups = design.groups
        assert groups is not None
        columns = {other: np.broadcast_to(value, at.size) for other, value in held.items()}
        columns |= {name: at.ravel(), groups.offsets.input: np.repeat(1.0 * codes, at.shape[1])}
        self._shared = VaryingTerms(design.shared_part.evaluate(columns, at.size))
        curve = design.group_curve.evaluate(columns, at.size)
        self._curve = curve.reshape(*at.shape, curve.shape[1])
        self._is_shared = np.isin(np.arange(len(design.names)), design.shared)
        of_code = dict(zip(groups.offsets.codes, groups.positions, strict=True))
        no_terms = np.full(groups.positions.shape[1], NO_TERM)
        rows = [of_code.get(code, no_terms) for code in codes.tolist()]
        self._positions = np.array(rows, np.intp).reshape(len(codes), len(no_terms))
        self.nbytes = self._shared.nbytes + self._curve.nbytes

    def predict(self, fit: FittedModel, stable: Floats) -> Floats:
        """Return a row for each group."""
        shared, means = self._is_shared, fit.problem.centre[:-1]
        departures = np.where(self._positions == NO_TERM, 0.0, stable[self._positions])
        curves = self._shared.times(stable[shared], means[shared]).reshape(self._curve.shape[:2])
        curves += departures[:, :1] + fit.problem.centre[-1] - means[~shared] @ stable[~shared]
        curves += np.einsum("gst,gt->gs", self._curve, departures[:, 1:])
        return curves


def group_means(sample: Sample, group: Column) -> Floats:
    """Of the target in its own units over the training rows, by code."""
    codes, levels = group.values[sample.training].astype(np.intp), len(group.levels)
    sums = np.bincount(codes, sample.response.values[sample.training], levels)
    return np.asarray(sums / np.maximum(np.bincount(codes, minlength=levels), 1))


def group_ranges(sample: Sample, group: Column, column: Column) -> tuple[Floats, Floats]:
    """The least and the greatest value of a column in each group's rows, by code."""
    used = sample.roles >= TEST
    codes, values = group.values[used].astype(np.intp), column.values[used]
    low, high = np.full(len(group.levels), np.inf), np.full(len(group.levels), -np.inf)
    np.minimum.at(low, codes, values)
    np.maximum.at(high, codes, values)
    return low, high
