"""Inverse prediction: an input read back from the targets in a table."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from regviz.analysis.predicting.cases import Inputs, find_moving, number_alike
from regviz.analysis.predicting.inversion import Crossing, Inversion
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
from regviz.base.tasks import stage
from regviz.base.words import counted, listed
from regviz.data.dates import date_text
from regviz.data.table import Table
from regviz.model.fits.fit import FittedModel

NO_CROSSING, SEVERAL, _INCOMPLETE = "no crossing", "several crossings", "missing value"
_UNSEEN = "new level"
_OPEN, _ELSEWHERE = "open", "other inputs fit too"
_MOST_LISTED = 8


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
    alike = number_alike([precisions, *given.values()])
    span, dated = sample.span(name), sample.sources[name].kind == "date"
    inversion = Inversion(fit, method, span, dated)
    inputs, moving = _inputs(fit, name, given), find_moving(fit, name, given, table.rows)
    with stage("Reading back"):
        targets = np.where(missing, np.nan, targets)
        by_row = inversion.crossings(targets, precisions, inputs, alike, moving)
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
