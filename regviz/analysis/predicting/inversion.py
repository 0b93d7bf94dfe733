"""The inputs at which a curve, and its band, cross a target."""

import math
from typing import NamedTuple

import numpy as np

from regviz.analysis.predicting.brackets import narrow
from regviz.analysis.predicting.cases import Cases, Inputs, Moving
from regviz.analysis.predicting.intervals import IntervalMethod
from regviz.base.arrays import Floats, Ints
from regviz.base.tasks import checkpoint
from regviz.features.spec import Span
from regviz.model.fits.fit import FittedModel

# The search reaches this many times the training range beyond each end of it.
_REACH = 1e4
_YEARS = 2.0, 9998.0
_CASES_AT_ONCE = 1024
# At a crossing, the gap has shrunk below this share of what it was. At a pole or a jump it has not.
_CLOSED = 1e-3


class Crossing(NamedTuple):
    """An end is infinite where the interval is open, and NaN where there is no band."""

    value: float
    low: float = math.nan
    high: float = math.nan
    elsewhere: bool = False
    """Whether the band also holds the target at other inputs within the training range."""


class Inversion:
    """Crossings within the training range hide any beyond it, where the curve is a guess."""

    def __init__(
        self, fit: FittedModel, method: IntervalMethod | None, span: Span, dated: bool = False
    ) -> None:
        self._fit, self._method = fit, method
        grid = _grid(span)
        self._grid = grid[(grid >= _YEARS[0]) & (grid <= _YEARS[1])] if dated else grid
        self._first, self._last = self._grid.searchsorted([span.low, span.high]).tolist()

    @np.errstate(all="ignore")
    def crossings(
        self,
        targets: Floats,
        precisions: Floats,
        inputs: Inputs,
        alike: Ints,
        moving: Moving | None = None,
    ) -> list[list[Crossing]]:
        """For each case. Cases with the same number in `alike` have the same curve and band."""
        cases = Cases(self._fit, self._method, inputs, precisions, alike, moving)
        by_target = [list[Crossing]() for _ in targets]
        targets = self._fit.likelihood.from_response(targets)
        order = np.lexsort((alike, moving.kinds if moving else alike))
        order = order[~np.isnan(targets[order])]
        for start in range(0, len(order), _CASES_AT_ONCE):
            checkpoint(start / len(order))
            some = order[start : start + _CASES_AT_ONCE]
            for case, crossing in self._search(cases, some, targets):
                by_target[case].append(crossing)
        return by_target

    def _search(self, cases: Cases, some: Ints, targets: Floats) -> list[tuple[int, Crossing]]:
        grid = self._grid
        (curves, *band), which = cases.survey(grid, some)
        gaps = curves[which] - targets[some, None]
        at, cell = self._cells(gaps)
        before, after = gaps[at, cell], gaps[at, cell + 1]

        def gap(x: Floats, brackets: Ints) -> Floats:
            return cases.curve(x, some[at[brackets]]) - targets[some[at[brackets]]]

        x = narrow(gap, grid[cell], grid[cell + 1], before, after)
        real = np.abs(gap(x, np.arange(len(x)))) <= _CLOSED * np.abs(after - before)
        at, cell, x = at[real], cell[real], x[real]
        fields: list[Floats] = [x]
        if band and len(x):
            excess = _excess(band[0][which], band[1][which], targets[some, None])
            fields += self._intervals(cases, some[at], targets, x, cell, excess, at)
        rows = zip(*(field.tolist() for field in fields), strict=True)
        return [(case, Crossing(*row)) for case, row in zip(some[at].tolist(), rows, strict=True)]

    def _cells(self, gaps: Floats) -> tuple[Ints, Ints]:
        """The cases and the cells of the grid in which the gap changes its sign."""
        known, above = np.isfinite(gaps), gaps > 0
        broken = ~(known[:, 1:] & known[:, :-1])
        changes = (above[:, 1:] != above[:, :-1]) & ~broken
        none_within = ~changes[:, self._first : self._last].any(axis=1)
        # Beyond each end only the nearest counts, and only if the curve is unbroken up to it.
        for side in (np.arange(self._first)[::-1], np.arange(self._last, changes.shape[1])):
            events = np.cumsum((changes | broken)[:, side], axis=1)
            changes[:, side] &= (events == 1) & none_within[:, None]
        at, cell = np.nonzero(changes)
        return at, cell

    def _intervals(
        self,
        cases: Cases,
        some: Ints,
        targets: Floats,
        x: Floats,
        cell: Ints,
        excess: Floats,
        rows: Ints,
    ) -> list[Floats]:
        """Return the other fields of the crossings at x. Each has one of the `rows` of `excess`."""
        grid, each, holds = self._grid, np.arange(len(x)), (excess <= 0)[rows]

        def excess_at(x: Floats, crossings: Ints) -> Floats:
            low, high = cases.band(x, some[crossings])
            return _excess(low, high, targets[some[crossings]])

        # In each direction, the band stops holding the target between `last` and `stop`.
        is_above, at_x = np.arange(len(grid)) > cell[:, None], excess_at(x, each)
        downwards, upwards = (~holds & ~is_above)[:, ::-1], ~holds & is_above
        stop = np.array([len(grid) - 1 - downwards.argmax(axis=1), upwards.argmax(axis=1)])
        stops = np.array([downwards.any(axis=1), upwards.any(axis=1)])
        side, at = np.nonzero(stops & ~np.isnan(excess[rows, stop]) & ~np.isnan(at_x))
        stop = stop[side, at]
        last, is_next = stop + 1 - 2 * side, stop == cell[at] + side
        ends = np.where(np.isnan(at_x), np.nan, [[-np.inf], [np.inf]])
        ends[side, at] = narrow(
            lambda x, brackets: np.nan_to_num(excess_at(x, at[brackets]), nan=np.inf),
            np.where(is_next, x[at], grid[last]),
            grid[stop],
            np.where(is_next, np.minimum(at_x[at], 0), excess[rows[at], last]),
            excess[rows[at], stop],
        )
        inner = slice(self._first, self._last + 1)
        outside = (grid[inner] < ends[0, :, None]) | (grid[inner] > ends[1, :, None])
        return [*ends, np.asarray((holds[:, inner] & outside).any(axis=1))]


def _excess(low: Floats, high: Floats, targets: Floats) -> Floats:
    """Return how far each target lies outside its band. It is at most 0 within the band."""
    return np.maximum(low - targets, targets - high)


def _grid(span: Span) -> Floats:
    """Even within the range, ever wider beyond it, and by ratios towards 0 for a positive input."""
    beyond = span.length * np.geomspace(1 / 400, _REACH, 100)
    parts = [span.low - beyond, np.linspace(span.low, span.high, 401), span.high + beyond]
    if span.low >= 0 and span.high > 0:
        least = span.low or span.high * 1e-9
        parts += [np.geomspace(least, span.high, 150)[1:-1], least * np.geomspace(1e-9, 0.9, 50)]
    return np.unique(np.concatenate(parts))
