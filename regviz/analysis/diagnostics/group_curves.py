"""The curve of every group at once, without evaluating any group's terms on another's rows."""

from collections.abc import Mapping

import numpy as np

from regviz.analysis.diagnostics.effects import VaryingTerms
from regviz.base.arrays import Floats, Ints
from regviz.data.table import Column
from regviz.features.design import Design
from regviz.features.indicators import Indicators
from regviz.model.problem import Problem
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
        self._shared = VaryingTerms(Design(design.blocks[:-1]).evaluate(columns, at.size))
        own = Design(groups.curve).evaluate(columns, at.size)
        self._own = own.reshape(*at.shape, own.shape[1])
        self._ends = len(design.shared), len(design.shared) + len(groups.offsets.names)
        self._offset, self._sloped = _places(groups.offsets, codes), _places(groups.sloped, codes)
        self.nbytes = self._shared.nbytes + self._own.nbytes

    def predict(self, problem: Problem, stable: Floats) -> Floats:
        """A row for each group."""
        shared, offsets, products = np.split(stable, self._ends)
        centre, (groups, samples, terms) = problem.centre, self._own.shape
        first = self._ends[0]
        curves = self._shared.times(shared, centre[:first]).reshape(groups, samples)
        curves += (
            np.append(offsets, 0.0)[self._offset, None]
            + centre[-1]
            - centre[first:-1] @ stable[first:]
        )
        if terms:
            slopes = np.vstack([products.reshape(-1, terms), np.zeros(terms)])[self._sloped]
            curves += np.einsum("gst,gt->gs", self._own, slopes)
        return curves


def _places(indicators: Indicators, codes: Ints) -> Ints:
    """Among the levels that have a term; −1 for the others."""
    place = {code: index for index, code in enumerate(indicators.codes[indicators.first :])}
    return np.array([place.get(code, -1) for code in codes.tolist()], np.intp)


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
