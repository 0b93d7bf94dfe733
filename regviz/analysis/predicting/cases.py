"""The curve and the band of each case to read back, as functions of the unknown input."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from regviz.analysis.predicting.intervals import IntervalMethod
from regviz.analysis.predicting.spread import Sums
from regviz.base.arrays import Floats, Ints, Mask
from regviz.features.block import Columns
from regviz.model.fits.fit import FittedModel

Inputs: TypeAlias = Callable[[Floats, Ints], Columns]
"""The model's columns, from values of the input that is solved for and the case of each."""

_BLOCK_CELLS, _LEAST_ROWS = 2**18, 256


class Moving(NamedTuple):
    """These change with the unknown input. Cases of one kind have the same values of them."""

    columns: Collection[str]
    terms: Mask
    kinds: Ints


def find_moving(fit: FittedModel, name: str, given: Columns, rows: int) -> Moving:
    """Cases are of one kind if they agree in every input that shares a term with the unknown."""
    sample, design = fit.sample, fit.design
    sources = {c: set(f.inputs) for c, f in sample.derived.items() if c in sample.columns}
    columns = {name} | {column for column, inputs in sources.items() if name in inputs}
    used = [set(design.joined.inputs_of(j)) for j in range(len(design.names))]
    terms = np.array([bool(inputs & columns) for inputs in used], bool)
    beside = columns.union(*(inputs for inputs in used if inputs & columns))
    partners = set[str]().union(*(sources.get(column, {column}) for column in beside))
    keys = [values for other, values in given.items() if other in partners]
    if design.pooled:
        # A new group has a wider band.
        keys.append(np.minimum(given[sample.data.by or ""], 0))
    return Moving(columns, terms, number_alike([np.zeros(rows), *keys]))


def number_alike(columns: list[Floats]) -> Ints:
    """Return a number for each row, which is the same for rows with the same values."""
    rows = np.ascontiguousarray(np.transpose(columns))
    whole = rows.view((np.void, rows.itemsize * len(columns))).ravel()
    return np.unique(whole, return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Cases:
    """Cases with the same number in `alike` have the same curve and band."""

    fit: FittedModel
    method: IntervalMethod | None
    inputs: Inputs
    precisions: Floats
    alike: Ints
    moving: Moving | None

    def curve(self, x: Floats, cases: Ints) -> Floats:
        """Return the curve of each case at its own value of x."""
        values = np.empty(len(x))
        for part in self._parts(len(x)):
            values[part] = self.fit.predict_terms(self._terms(self.fit, x[part], cases[part])[0])
        return values

    def band(self, x: Floats, cases: Ints) -> Floats:
        """Return the lower and the upper end, as two rows."""
        assert self.method is not None
        ends = np.empty((2, len(x)))
        for part in self._parts(len(x)):
            terms, columns = self._terms(self.fit.linearized, x[part], cases[part])
            if self.fit.likelihood.has_gaussian_noise:
                precisions = self.precisions[cases[part]]
                ends[:, part] = self.method.at(terms, columns, precisions).prediction
            else:
                ends[:, part] = self.method.compute(terms, columns, 1.0).confidence
        return ends

    def survey(self, grid: Floats, cases: Ints) -> tuple[Floats, Ints]:
        """Return the distinct curves on the grid, and the number of the curve of each case.

        The first axis has the curve, and then the two ends of the band if there is one.
        """
        _, firsts, which = np.unique(self.alike[cases], return_index=True, return_inverse=True)
        cases = cases[firsts]
        values = np.empty((3 if self.method else 1, len(cases), len(grid)))
        lacks_curve, lacks_band = np.ones((2, len(cases)), bool)
        for these in self._of_one_kind(cases):
            sums, columns = self._sums(grid, cases[these])
            values[0, these] = curves = sums.apply(self.fit.predict_terms)
            lacks_curve[these] = False
            if ends := self._band_of_sums(sums, columns, curves, cases[these]):
                (values[1, these], values[2, these]), lacks_band[these] = ends, False

        def on_grid(function: Callable[[Floats, Ints], Floats], some: Ints) -> Floats:
            flat = function(np.tile(grid, len(some)), some.repeat(len(grid)))
            return flat.reshape(*flat.shape[:-1], len(some), len(grid))

        values[0, lacks_curve] = on_grid(self.curve, cases[lacks_curve])
        if self.method:
            values[1:, lacks_band] = on_grid(self.band, cases[lacks_band])
        return values, which

    def _of_one_kind(self, cases: Ints) -> Iterator[Ints]:
        """Yield the positions of each set of several cases that are of one kind."""
        if self.moving:
            kinds, counts = np.unique(self.moving.kinds[cases], return_counts=True)
            for kind in kinds[counts > 2]:
                yield np.flatnonzero(self.moving.kinds[cases] == kind)

    def _sums(self, grid: Floats, cases: Ints) -> tuple[Sums, Columns]:
        """Evaluate the moving terms once on the grid, and the other terms once for each case."""
        assert self.moving is not None
        fit, (names, moves, _), origin = self.fit, self.moving, self.fit.problem.centre[:-1]
        along, on_grid = self._terms(fit, grid, cases[:1].repeat(len(grid)), names)
        steady = on_grid.keys() - names
        rows, by_case = self._terms(fit, np.full(len(cases), grid[0]), cases, steady)
        columns = {c: on_grid[c] if c in names else by_case[c][:, None] for c in on_grid}
        return Sums(np.where(moves, origin, rows), np.where(moves, along, origin), origin), columns

    def _band_of_sums(
        self, sums: Sums, columns: Columns, curves: Floats, cases: Ints
    ) -> tuple[Floats, Floats] | None:
        fit, method = self.fit, self.method
        if not (method and method.band):
            return None
        if fit.design.pooled and (columns[fit.sample.data.by or ""] < 0).any():
            return None
        if not fit.likelihood.has_gaussian_noise:
            return method.band.at(sums, 1.0).confidence
        precisions = method.completed(self.precisions[cases, None], columns, lambda: curves)
        return method.band.at(sums, precisions).prediction

    def _parts(self, rows: int) -> Iterator[slice]:
        step = max(_BLOCK_CELLS // (len(self.fit.design.names) + 4), _LEAST_ROWS)
        return (slice(start, start + step) for start in range(0, rows, step))

    def _terms(
        self, fit: FittedModel, x: Floats, cases: Ints, needed: Collection[str] | None = None
    ) -> tuple[Floats, Columns]:
        """A row is NaN if a column that is `needed` is undefined. By default all are needed."""
        columns, undefined = dict(self.inputs(x, cases)), np.zeros(len(x), bool)
        for name, values in columns.items():
            if not (is_finite := np.isfinite(values)).all():
                columns[name] = np.where(is_finite, values, 0.0)
                undefined |= ~is_finite if needed is None or name in needed else False
        terms = fit.design.evaluate(columns, len(x))
        terms[undefined] = np.nan
        return terms, columns
