"""Inverse prediction: the inputs at which a curve, and its band, cross a target."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from regviz.analysis.predicting.intervals import IntervalMethod
from regviz.analysis.predicting.new_rows import (
    as_in_training,
    exposures,
    matched_columns,
    model_columns,
    needed_columns,
    with_formulas,
)
from regviz.analysis.predicting.prediction import intervals_for, unit_notes
from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import RegvizError
from regviz.base.notes import WarningNote, warnings_in
from regviz.base.tasks import checkpoint
from regviz.base.words import counted, listed
from regviz.data.dates import date_text
from regviz.data.table import Table
from regviz.features.block import Columns
from regviz.features.spec import Span
from regviz.model.fit import FittedModel

NO_CROSSING, SEVERAL, _INCOMPLETE = "no crossing", "several crossings", "missing value"
_UNSEEN = "new level"
_OPEN, _ELSEWHERE = "open", "other inputs fit too"
_MOST_LISTED = 8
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
        terms, columns = self._terms(self.fit.linearized, x, at)
        if self.fit.likelihood.has_gaussian_noise:
            low, high = self.method.at(terms, columns, precisions).prediction
        else:
            low, high = self.method.compute(terms, columns, 1.0).confidence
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


@dataclass(frozen=True, eq=False)
class Solutions:
    """NaN unless there is exactly one crossing. An open end is infinite."""

    values: Floats
    low: Floats
    high: Floats
    remarks: list[str]
    """For each row, what is unusual about it. Mostly empty."""
    extrapolated: Mask
    notes: tuple[str, ...]


def solve(fit: FittedModel, table: Table, name: str) -> Solutions:
    """The table holds the target and the model's other inputs."""
    sample = fit.sample
    needed = needed_columns(fit, name)
    table = as_in_training(fit, table, name)
    given, unseen, on_inputs = matched_columns(fit, table, name)
    notes = [*warnings_in(table.notes), *unit_notes(fit, table, needed), *on_inputs]
    table = with_formulas(fit, table)
    targets = _targets(fit, table)
    sizes, on_sizes = exposures(fit, table)
    if sizes is not None:
        targets, notes = targets / np.where(sizes > 0, sizes, np.nan), notes + on_sizes
    if len(impossible := np.flatnonzero(is_impossible(fit, targets))):
        row, target = impossible[0], table[sample.response.name]
        raise RegvizError(
            f"“{target.name}” is {target.text(row)} in row {row + 1:,} of {table.name}. "
            f"{possible_targets(fit)}"
        )
    # An SD that is a formula of the unknown input cannot be known either.
    formula = sample.derived.get(sample.data.weighted_by or "")
    if formula and name in formula.inputs:
        others = tuple(c for c in table.columns if c.name != sample.data.weighted_by)
        table = replace(table, columns=others)
    method, precisions, on_intervals = intervals_for(fit, table)
    missing = np.asarray(np.isnan([targets, *given.values()]).any(axis=0))
    keys = np.nan_to_num(np.column_stack([precisions, *given.values()]), nan=-np.inf)
    alike = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
    span, dated = sample.span(name), sample.sources[name].kind == "date"
    inversion = Inversion(fit, method, span, dated)
    by_row = inversion.crossings(targets, precisions, _inputs(fit, name, given), alike)
    single = [own[0][:3] if len(own) == 1 else (math.nan,) * 3 for own in by_row]
    values, low, high = np.array(single, float).reshape(-1, 3).T
    remarks = [
        _UNSEEN if is_new else _INCOMPLETE if lacks else _remark(own, dated)
        for own, is_new, lacks in zip(by_row, unseen, missing, strict=True)
    ]
    beyond = (values < span.low) | (values > span.high)
    for other, column in given.items():
        if other in sample.sources and sample.sources[other].kind != "category":
            own = sample.span(other)
            beyond |= ((column < own.low) | (column > own.high)) & ~np.isnan(values)
    notes += [*_on_rows(name, remarks, beyond), *on_intervals]
    if method:
        is_new = fit.likelihood.has_gaussian_noise
        band = "prediction band for one new observation" if is_new else "curve's confidence band"
        notes.append(
            f"Each interval holds the values of “{name}” at which the {band} includes the target. "
            f"{method.basis}"
        )
    return Solutions(values, low, high, remarks, beyond, tuple(notes))


def is_impossible(fit: FittedModel, targets: Floats) -> Mask:
    """Return which targets lie outside all that a curve under this link can reach."""
    if fit.likelihood.link is None:
        return np.zeros(len(targets), bool)
    return ~np.isfinite(fit.likelihood.from_response(targets)) & ~np.isnan(targets)


def possible_targets(fit: FittedModel) -> str:
    """Return a sentence that says which targets can be read back under the link."""
    assert fit.likelihood.link is not None
    low, high = fit.likelihood.to_response(np.array([-np.inf, np.inf]))
    below = f" and below {high:g}" if np.isfinite(high) else ""
    return f"The target is a {fit.likelihood.link.response}, so it must be above {low:g}{below}."


def _targets(fit: FittedModel, table: Table) -> Floats:
    known = fit.sample.response
    if known.name not in table:
        raise RegvizError(
            f"Reading an input back needs values of the target, “{known.name}”, which "
            f"{table.name} does not have."
        )
    column = table[known.name]
    if column.valid and column.kind not in (known.kind, "number"):
        raise RegvizError(f"The target “{known.name}” must hold {known.kind}s in {table.name}.")
    return column.values


def _inputs(fit: FittedModel, name: str, given: dict[str, Floats]) -> Inputs:
    def columns(x: Floats, cases: Ints) -> dict[str, Floats]:
        sources = {other: values[cases] for other, values in given.items()} | {name: x}
        return model_columns(fit, sources)

    return columns


def _remark(crossings: list[Crossing], dated: bool) -> str:
    if not crossings:
        return NO_CROSSING
    if len(crossings) > 1:
        texts = [
            date_text(c.value) if dated else f"{c.value:.6g}" for c in crossings[:_MOST_LISTED]
        ]
        more = "; …" if len(crossings) > _MOST_LISTED else ""
        return f"{SEVERAL}: {'; '.join(texts)}{more}"
    (one,) = crossings
    sides = [side for side, end in (("below", one.low), ("above", one.high)) if math.isinf(end)]
    parts = [f"{_OPEN} {' and '.join(sides)}"] if sides else []
    return "; ".join([*parts, _ELSEWHERE] if one.elsewhere else parts)


def _on_rows(name: str, remarks: list[str], beyond: Mask) -> Iterator[str]:
    sentences = {
        NO_CROSSING: "No solution for {rows}: the curve does not reach the target.",
        SEVERAL: "No single solution for {rows}: the curve crosses the target several times. "
        "Fit only the range of {name} in which the curve rises or falls, with a filter.",
        _OPEN: "An open interval for {rows}: the data set no limit to {name} on at least one "
        "side. Such a solution says little.",
        _ELSEWHERE: "For {rows}, values of {name} outside the interval also agree with the "
        "target, because the curve turns back.",
    }
    for remark, sentence in sentences.items():
        if count := sum(remark in own for own in remarks):
            yield WarningNote(sentence.format(rows=counted(count, "row"), name=listed([name])))
    if count := int(beyond.sum()):
        yield WarningNote(
            f"An extrapolation for {counted(count, 'row')}: the solution or another input is "
            "outside its training range. Use it only if you know that the model holds there."
        )
    if count := remarks.count(_INCOMPLETE):
        yield f"No solution for {counted(count, 'row')} with a missing value."
