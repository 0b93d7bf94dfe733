"""A fit applied to other rows, with notes on how far to trust it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regviz.analysis.fit import Fit
from regviz.analysis.inference import LEVEL, Intervals, classical_intervals, why_not_classical
from regviz.analysis.new_rows import matched_columns
from regviz.arrays import Floats, Mask
from regviz.data.table import Table
from regviz.errors import RegvizError
from regviz.tasks import checkpoint
from regviz.words import counted, figure, listed

_BLOCK_CELLS = 2**18


@dataclass(frozen=True, eq=False)
class Prediction:
    """NaN for a row with a missing input, or on which a term is undefined."""

    values: Floats
    extrapolated: Mask
    notes: tuple[str, ...]
    intervals: Intervals | None = None


def predict(fit: Fit, table: Table, intervals: bool = False) -> Prediction:
    """If `intervals` are asked for, the notes say how they were made or why there are none."""
    if not fit.sample.train_count:
        raise RegvizError("There is no fit to predict with yet. Add some points first.")
    columns = matched_columns(fit, table)
    classical = intervals and why_not_classical(fit) is None
    values, ends = _evaluated(fit, columns, table.rows, classical)
    outside, beyond = np.zeros(table.rows, bool), []
    for name, column in columns.items():
        if fit.sample.columns[name].kind != "category":
            span = fit.sample.span(name)
            if (these := (column < span.low) | (column > span.high)).any():
                outside |= these
                beyond.append(name)
    notes = list(_on_units(fit, table))
    if beyond:
        rows = counted(int(outside.sum()), "row")
        notes.append(
            f"An extrapolation for {rows}: outside the training range of {listed(beyond)}."
        )
    if blank := int(np.isnan(values).sum()):
        rows = counted(blank, "row")
        notes.append(f"No prediction for {rows} with a missing input or an undefined term.")
    if intervals:
        notes.append(_on_intervals(fit))
    return Prediction(values, outside, tuple(notes), ends)


def _evaluated(
    fit: Fit, columns: dict[str, Floats], rows: int, classical: bool
) -> tuple[Floats, Intervals | None]:
    """Block by block, so that the design matrix is never held whole."""
    values, ends, method = np.empty(rows), np.empty((4 if classical else 0, rows)), ""
    step = max(1, _BLOCK_CELLS // (len(fit.design.names) + 1))
    for start in range(0, rows, step):
        checkpoint(start / rows)
        part = slice(start, start + step)
        block = {name: np.nan_to_num(column[part]) for name, column in columns.items()}
        terms = fit.design.evaluate(block, len(values[part]))
        values[part] = fit.predict_terms(terms)
        if classical:
            found = classical_intervals(fit, terms)
            ends[:, part], method = (*found.confidence, *found.prediction), found.method
    blank = ~np.isfinite(values)
    for column in columns.values():
        blank |= np.isnan(column)
    values[blank] = ends[:, blank] = np.nan
    if not classical:
        return values, None
    return values, Intervals((ends[0], ends[1]), (ends[2], ends[3]), method)


def _on_units(fit: Fit, table: Table) -> Iterator[str]:
    for name, known in fit.sample.columns.items():
        column = table[name]
        if known.kind == "date" and column.kind == "number" and column.valid:
            yield f"“{name}” holds numbers where the model has dates; they are taken as years."
        elif known.unit and column.unit and known.unit != column.unit:
            yield f"“{name}” is in {column.unit}, but in {known.unit} in the model; not converted."


def _on_intervals(fit: Fit) -> str:
    if reason := why_not_classical(fit):
        return f"There are no intervals. {reason}"
    weight = " of weight 1" if fit.sample.weights is not None else ""
    return (
        f"The {LEVEL:.0%} intervals use t on {figure(fit.residual_df, 7)} degrees of freedom, and "
        "assume that the model is right and its noise independent and Gaussian. The confidence "
        f"interval is for the mean, the prediction interval for one new observation{weight}."
    )
