"""Inverse prediction: the inputs at which a curve, and its prediction band, cross a value."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from regviz.analysis.intervals import IntervalMethod
from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.tasks import checkpoint
from regviz.features.block import Columns
from regviz.features.spec import Span
from regviz.model.fit import FittedModel

Inputs: TypeAlias = Callable[[Floats, Ints], Columns]
"""The model's columns, from values of the input that is solved for and the case of each."""

# The search reaches this many times the training range beyond each end of it.
_REACH = 1e4
_YEARS = 2.0, 9998.0
_HALVINGS = 36
_GRID_CELLS = 2**21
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
        self, targets: Floats, precisions: Floats, inputs: Inputs, alike: Ints
    ) -> list[list[Crossing]]:
        """For each case. Cases with the same number in `alike` have the same curve and band."""
        fit, by_target = self._fit, [list[Crossing]() for _ in targets]
        targets = fit.likelihood.from_response(targets)
        step = max(1, _GRID_CELLS // len(self._grid) // (len(fit.design.names) + 4))
        order = np.argsort(alike, kind="stable")
        for start in range(0, len(order), step):
            checkpoint(start / len(order))
            cases = order[start : start + step]
            block = _Block(fit, self._method, inputs, cases, targets[cases], precisions[cases])
            for at, crossing in self._search(block, alike[cases]):
                by_target[cases[at]].append(crossing)
        return by_target

    def _search(self, block: "_Block", alike: Ints) -> list[tuple[int, Crossing]]:
        grid = self._grid
        _, firsts, which = np.unique(alike, return_index=True, return_inverse=True)
        everywhere = np.tile(grid, (len(firsts), 1))
        gaps = block.curve(everywhere, firsts)[which] - block.targets[:, None]
        at, cell = self._cells(gaps)
        before, after = gaps[at, cell], gaps[at, cell + 1]

        def gap(x: Floats) -> Floats:
            return block.curve(x, at) - block.targets[at, None]

        x = _edge(lambda x: (gap(x) > 0) == (before > 0)[:, None], grid[cell], grid[cell + 1])
        real = np.abs(gap(x[:, None])[:, 0]) <= _CLOSED * np.abs(after - before)
        at, cell, x = at[real], cell[real], x[real]
        if self._method is None or not len(x):
            return [(int(i), Crossing(float(value))) for i, value in zip(at, x, strict=True)]
        low, high = (end[which][at] for end in block.band(everywhere, firsts))
        target = block.targets[at, None]
        holds, undefined = (low <= target) & (target <= high), np.isnan(low + high)
        below, above = (self._end(block, at, x, cell, holds, undefined, way) for way in (-1, 1))
        inner = slice(self._first, self._last + 1)
        outside = (grid[inner] < below[:, None]) | (grid[inner] > above[:, None])
        elsewhere = np.asarray((holds[:, inner] & outside).any(axis=1))
        rows = zip(x.tolist(), below.tolist(), above.tolist(), elsewhere.tolist(), strict=True)
        return [(int(i), Crossing(*row)) for i, row in zip(at, rows, strict=True)]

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

    def _end(
        self,
        block: "_Block",
        at: Ints,
        x: Floats,
        cell: Ints,
        holds: Mask,
        undefined: Mask,
        way: int,
    ) -> Floats:
        """Where the band stops holding the target, going that `way` from each crossing."""
        grid, each = self._grid, np.arange(len(x))
        ahead = way * (np.arange(len(grid)) - cell[:, None] - 0.5) > 0
        stops = (ahead & ~holds)[:, ::way]
        stop = np.arange(len(grid))[::way][stops.argmax(axis=1)]
        last = np.clip(stop - way, 0, len(grid) - 1)

        def within(x: Floats) -> Mask:
            low, high = block.band(x, at)
            return (low <= block.targets[at, None]) & (block.targets[at, None] <= high)

        end = _edge(within, np.where(ahead[each, last], grid[last], x), grid[stop])
        end = np.where(stops.any(axis=1) & ~undefined[each, stop], end, way * np.inf)
        return np.where(np.isnan(block.band(x[:, None], at)[0][:, 0]), np.nan, end)


class _Block(NamedTuple):
    """Some of the cases. Each method takes a row of inputs for each of those that `at` picks."""

    fit: FittedModel
    method: IntervalMethod | None
    inputs: Inputs
    cases: Ints
    targets: Floats
    precisions: Floats

    def curve(self, x: Floats, at: Ints) -> Floats:
        terms, _ = self._terms(self.fit, x, at)
        return self.fit.predict_terms(terms).reshape(x.shape)

    def band(self, x: Floats, at: Ints) -> tuple[Floats, Floats]:
        assert self.method is not None
        precisions = self.precisions[at].repeat(x.shape[1])
        low, high = self.method.at(*self._terms(self.fit.linearized, x, at), precisions).prediction
        return low.reshape(x.shape), high.reshape(x.shape)

    def _terms(self, fit: FittedModel, x: Floats, at: Ints) -> tuple[Floats, Columns]:
        columns = self.inputs(x.ravel(), self.cases[at].repeat(x.shape[1]))
        undefined = ~np.asarray(np.isfinite(list(columns.values())).all(axis=0))
        defined = {name: np.where(undefined, 0.0, values) for name, values in columns.items()}
        return np.where(undefined[:, None], np.nan, fit.design.evaluate(defined, x.size)), defined


def _grid(span: Span) -> Floats:
    """Even within the range, ever wider beyond it, and by ratios towards 0 for a positive input."""
    beyond = span.length * np.geomspace(1 / 400, _REACH, 100)
    parts = [span.low - beyond, np.linspace(span.low, span.high, 401), span.high + beyond]
    if span.low >= 0 and span.high > 0:
        least = span.low or span.high * 1e-9
        parts += [np.geomspace(least, span.high, 150)[1:-1], least * np.geomspace(1e-9, 0.9, 50)]
    return np.unique(np.concatenate(parts))


def _edge(holds: Callable[[Floats], Mask], inside: Floats, outside: Floats) -> Floats:
    """Bisection for many brackets at once. With few of them, each step cuts into more parts."""
    if not len(inside):
        return inside
    parts, each = min(max(512 // len(inside), 2), 64), np.arange(len(inside))
    for _ in range(math.ceil(_HALVINGS / math.log2(parts))):
        x = np.linspace(inside, outside, parts + 1, axis=1)
        first = np.pad(holds(x[:, 1:-1]), ((0, 0), (0, 1))).argmin(axis=1)
        inside, outside = x[each, first], x[each, first + 1]
    return (inside + outside) / 2
