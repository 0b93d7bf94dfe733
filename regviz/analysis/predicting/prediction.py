"""A fit applied to other rows, with notes on how far to trust it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from regviz.analysis.estimates.inference import Intervals
from regviz.analysis.predicting.intervals import IntervalMethod, interval_method
from regviz.analysis.predicting.new_rows import (
    as_in_training,
    exposures,
    matched_columns,
    model_columns,
    precision_column,
    with_formulas,
)
from regviz.base.arrays import Floats, Mask
from regviz.base.errors import NotApplicable, RegvizError
from regviz.base.notes import WarningNote, warnings_in
from regviz.base.tasks import checkpoint, stage
from regviz.base.words import counted, listed
from regviz.data.table import Column, Table
from regviz.features.indicators import Indicators
from regviz.features.interactions import interacting_pairs
from regviz.model.fits.fit import FittedModel

_BLOCK_CELLS = 2**18


@dataclass(frozen=True, eq=False)
class Prediction:
    """NaN for a row with a missing input or a new level, or on which a term is undefined."""

    values: Floats
    extrapolated: Mask
    notes: tuple[str, ...]
    intervals: Intervals | None = None


def predict(fit: FittedModel, table: Table, intervals: bool = False) -> Prediction:
    """If `intervals` are asked for, the notes say how they were made or why there are none."""
    if not fit.sample.train_count:
        raise RegvizError("There is no fit to predict with yet. Add some points first.")
    table = as_in_training(fit, table)
    sample, matched = fit.sample, matched_columns(fit, table)
    table = with_formulas(fit, table)
    columns = model_columns(fit, matched.columns)
    method, precisions, on_intervals = None, np.ones(table.rows), list[str]()
    if intervals:
        method, precisions, on_intervals = intervals_for(fit, table)
    with stage("Predicting"):
        values, ends = _evaluated(fit, columns, method, precisions)
    notes = [*warnings_in(table.notes), *unit_notes(fit, table, sample.sources), *matched.notes]
    outside = np.zeros(table.rows, bool)
    for these, cause in _extrapolations(fit, columns, values):
        if count := int(np.count_nonzero(these)):
            outside |= these
            notes.append(WarningNote(f"An extrapolation for {counted(count, 'row')}{cause}"))
    if fit.design.pooled and (unseen := int(np.count_nonzero(columns[sample.data.by or ""] == -1))):
        rows = counted(unseen, "row")
        spread = " Its intervals include the spread between groups." if method else ""
        notes.append(f"The shared curve predicts {rows} whose “{sample.data.by}” is new.{spread}")
    notes += fit.likelihood.prediction_notes(values)
    to_response = fit.likelihood.to_response
    values, ends = to_response(values), ends and ends.mapped(to_response)
    if blank := int(np.count_nonzero(np.isnan(values) & ~matched.unseen)):
        rows = counted(blank, "row")
        notes.append(f"No prediction for {rows} with a missing input or an undefined term.")
    if link := fit.likelihood.link:
        sizes, on_sizes = exposures(fit, table)
        values, ends = _as_counts(values, ends, sizes)
        notes += on_sizes or [f"Predictions are the {link.response} of “{fit.likelihood.event}”."]
    if method:
        on_intervals.append(_on_intervals(fit, method))
    return Prediction(values, outside, (*notes, *on_intervals), ends)


def _as_counts(
    values: Floats, ends: Intervals | None, sizes: Floats | None
) -> tuple[Floats, Intervals | None]:
    """Multiply rates by the exposures. The ends for a new count are whole but for rounding."""
    factor = 1.0 if sizes is None else sizes
    if ends:
        ends = ends.mapped(lambda rates: rates * factor)
        low, high = (np.where(factor == 0, values * 0, np.round(end)) for end in ends.prediction)
        ends = replace(ends, prediction=(low, high))
    return values * factor, ends


def _extrapolations(
    fit: FittedModel, columns: dict[str, Floats], values: Floats
) -> Iterator[tuple[Mask, str]]:
    """Yield rows that are unlike the training rows, and the end of a sentence that says how."""
    spans = [fit.sample.span(x) for x, c in fit.sample.columns.items() if c.kind != "category"]
    beyond = {s.name: (columns[s.name] < s.low) | (columns[s.name] > s.high) for s in spans}
    if names := [name for name, rows in beyond.items() if rows.any()]:
        advice = "Use such a prediction only if you know that the model holds there."
        rows = np.any([beyond[name] for name in names], axis=0)
        yield rows, f": outside the training range of {listed(names)}. {advice}"
    advice = "The data do not determine such a prediction."
    loose = _depend_on_left_out(fit, columns, len(values)) & ~np.isnan(values)
    for (a, b), rows in _in_empty_cells(fit, columns):
        loose &= ~rows
        yield rows, f": no training row has that pair of “{a}” and “{b}”. {advice}"
    yield loose, f" of a group that has too few rows for its own curve. {advice}"


def _depend_on_left_out(fit: FittedModel, columns: dict[str, Floats], rows: int) -> Mask:
    loose = np.zeros(rows, bool)
    if fit.left_out.any():
        design = fit.linearized.design
        for part in np.array_split(np.arange(rows), rows * len(design.names) // _BLOCK_CELLS + 1):
            terms = design.evaluate({n: column[part] for n, column in columns.items()}, len(part))
            with np.errstate(over="ignore", invalid="ignore"):
                loose[part] = ~fit.is_determined(np.insert(terms, 0, 1.0, axis=1))
    return loose


def _in_empty_cells(
    fit: FittedModel, columns: dict[str, Floats]
) -> Iterator[tuple[tuple[str, str], Mask]]:
    """Yield two categories that multiply, and the rows whose pair of levels was not trained on."""
    sample, features, pairs = fit.sample, fit.features, interacting_pairs(fit.features)
    if sample.data.by and features.curves == "separate" and not fit.design.pooled:
        pairs += [(name, sample.data.by) for name in features.inputs]
    for pair in pairs:
        a, b = map(sample.inputs.get, pair)
        if isinstance(a, Indicators) and isinstance(b, Indicators):
            known = np.isin(columns[a.input], a.codes) & np.isin(columns[b.input], b.codes)
            i, j = (np.searchsorted(c.codes, columns[c.input][known]) for c in (a, b))
            known[known] = ~sample.seen_pairs(a, b)[i, j]
            yield pair, known


def intervals_for(
    fit: FittedModel, table: Table
) -> tuple[IntervalMethod | None, Floats, list[str]]:
    """The method, each row's precision, and notes on those or on why there is no method."""
    try:
        with stage("Preparing the intervals"):
            method = interval_method(fit)
    except NotApplicable as reason:
        return None, np.ones(table.rows), [f"There are no intervals. {reason}"]
    return method, *_precisions(method, table)


def _evaluated(
    fit: FittedModel, columns: dict[str, Floats], method: IntervalMethod | None, precisions: Floats
) -> tuple[Floats, Intervals | None]:
    """Block by block, so that the design matrix is never held whole."""
    rows = len(precisions)
    values, ends = np.empty(rows), np.empty((4 if method else 0, rows))
    step = max(1, _BLOCK_CELLS // (len(fit.design.names) + 1))
    for start in range(0, rows, step):
        checkpoint(start / rows)
        part = slice(start, start + step)
        block = {name: np.nan_to_num(column[part]) for name, column in columns.items()}
        terms = (fit.linearized if method else fit).design.evaluate(block, len(values[part]))
        values[part] = fit.predict_terms(terms[:, : len(fit.design.names)])
        if method:
            intervals = method.at(terms, block, precisions[part])
            ends[:, part] = *intervals.confidence, *intervals.prediction
    blank = ~np.isfinite(values)
    for column in columns.values():
        blank |= np.isnan(column)
    values[blank] = ends[:, blank] = np.nan
    if not method:
        return values, None
    return values, Intervals((ends[0], ends[1]), (ends[2], ends[3]), method.name)


def _precisions(method: IntervalMethod, table: Table) -> tuple[Floats, list[str]]:
    """Return each new row's weight, as `IntervalMethod.at` takes it, and notes on its source."""
    weights, name = method.fit.sample.weights, precision_column(method.fit)
    if name is None:
        return np.ones(table.rows), []
    if (sizes := exposures(method.fit, table)[0]) is not None:
        return sizes, []
    what = weights.noun
    if name not in table or not table[name].valid:
        note = f"No “{name}” was given, so the prediction intervals use {method.unstated_noise}."
        return np.full(table.rows, np.nan), [note]
    if table[name].kind != "number":
        raise RegvizError(f"The {what}s “{name}” must be numbers in {table.name}.")
    given = table[name].values
    notes = [f"The prediction intervals use the {what}s given in “{name}”."]
    if absent := table[name].missing:
        rows = counted(absent, "row")
        notes.append(f"For {rows} with no “{name}”, they use {method.unstated_noise}.")
    if unusable := int(np.count_nonzero(given <= 0)):
        notes.append(f"No prediction interval for {counted(unusable, 'row')} of {what} 0 or less.")
    with np.errstate(over="ignore", divide="ignore"):
        return np.where(given <= 0, 0.0, weights.from_stated(given)), notes


def unit_notes(fit: FittedModel, table: Table, names: Iterable[str]) -> Iterator[str]:
    for name in (name for name in names if name in table):
        column, known = table[name], fit.sample.table[name]
        if known.kind == "date" and column.kind == "number" and column.valid:
            yield f"“{name}” holds numbers where the model has dates; they are taken as years."
        elif _are_fractions(column, known) or _are_fractions(known, column):
            yield WarningNote(
                f"“{name}” holds percentages in only one of the model and {table.name}, and the "
                "other seems to hold fractions. 15% is read as 15, not 0.15. Write both alike."
            )


def _are_fractions(column: Column, percentages: Column) -> bool:
    """Whether the column seems to hold 0.15 where the other holds 15%."""
    if percentages.unit != "%" or column.unit or column.kind != "number" or not column.valid:
        return False
    # Among percentages that are often below 1 themselves, a small number is no evidence.
    sizes = np.abs(percentages.values[~np.isnan(percentages.values)])
    return bool(sizes.size and np.nanmax(np.abs(column.values)) <= 1 < np.median(sizes))


def _on_intervals(fit: FittedModel, method: IntervalMethod) -> str:
    loss, label = fit.likelihood, fit.errors_label
    centre = loss.link.response if loss.link else loss.centre
    centre = "expected count" if fit.sample.data.exposure else centre
    if not loss.has_gaussian_noise:
        new = loss.no_prediction or "The prediction interval is for one new count."
        return f"{method.basis} The confidence interval is for the {centre}. {new}"
    robust = f" The first is {label}. The second still assumes even noise." if label else ""
    return (
        f"{method.basis} The confidence interval is for the {centre}, the prediction interval for "
        f"one new observation.{robust}"
    )
