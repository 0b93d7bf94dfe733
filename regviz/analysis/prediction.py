"""A fit applied to other rows, whose columns are matched by name."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np

from regviz.analysis.calls import is_plain_number
from regviz.analysis.fit import Fit
from regviz.analysis.inference import LEVEL, Intervals, classical_intervals, why_not_classical
from regviz.arrays import Floats, Mask
from regviz.data.dates import date_text, to_years
from regviz.data.reading.options import Origin, ReadOptions
from regviz.data.table import Column, Kind, Table, suggest
from regviz.errors import RegvizError
from regviz.features.indicators import Indicators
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


def typed_table(fit: Fit, typed: Mapping[str, str]) -> Table:
    """One row, from a text for each input. A bare year is its 1 January."""
    if unknown := [name for name in typed if name not in fit.sample.columns]:
        advice = suggest(unknown[0], list(fit.sample.columns))
        raise RegvizError(f"The model has no input “{unknown[0]}”. {advice}")
    columns, notes = [], []
    for name, described in fit.sample.inputs.items():
        given, known = typed.get(name, ""), fit.sample.columns[name]
        if not (text := given.strip()):
            raise RegvizError(f"Give a value for “{name}”.")
        if isinstance(described, Indicators):
            level = given if given in described.levels else text
            if level not in described.levels:
                advice = suggest(level, described.levels)
                raise RegvizError(f"No training row has “{level}” as its “{name}”. {advice}")
            columns.append(Column(name, "category", np.zeros(1), (level,)))
            continue
        value = _date(name, text) if known.kind == "date" else _number(name, text)
        if known.kind == "date" and len(text) < len("2024-01-01"):
            notes.append(f"“{text}” is taken as {date_text(value)}.")
        columns.append(Column(name, known.kind, np.array([value]), unit=known.unit))
    # A model with no inputs still has one prediction, and a table with no columns has no rows.
    columns = columns or [Column("row", "number", np.ones(1))]
    return Table("the typed values", tuple(columns), tuple(notes))


def read_rows(fit: Fit, origin: Origin, options: ReadOptions) -> Table:
    """Rows to predict for. Levels such as 01 stay words, even where no other level shows it."""
    from regviz.data.reading.reader import read

    table, chosen = read(origin, options), dict(options.kinds)
    kinds: dict[str, Kind] = {}
    for name, described in fit.sample.inputs.items():
        if isinstance(described, Indicators) and name in table and name not in chosen:
            column = table[name]
            if not column.levels and not set(column.as_category().levels) <= set(described.levels):
                kinds[name] = "category"
    if not kinds:
        return table
    return read(origin, replace(options, kinds=(*options.kinds, *kinds.items())))


def matched_columns(fit: Fit, table: Table) -> dict[str, Floats]:
    """The table's values for the model's inputs, with categories in the training table's codes."""
    if absent := [name for name in fit.sample.columns if name not in table]:
        raise RegvizError(f"The model needs {listed(absent)}, which {table.name} does not have.")
    matched = {}
    for name, described in fit.sample.inputs.items():
        column = table[name]
        if isinstance(described, Indicators):
            matched[name] = _recoded(column, described)
            continue
        wanted = fit.sample.columns[name].kind
        if column.valid and column.kind not in (wanted, "number"):
            held = "dates" if column.kind == "date" else "words"
            raise RegvizError(
                f"“{name}” holds {held} in {table.name}, but the model needs {wanted}s."
            )
        matched[name] = column.values
    return matched


def _recoded(column: Column, indicators: Indicators) -> Floats:
    column = column.as_category()
    known = dict(zip(indicators.levels, indicators.codes, strict=True))
    codes = np.array([*(known.get(level, -1) for level in column.levels), np.nan])
    values = codes[np.nan_to_num(column.values, nan=-1).astype(np.intp)]
    if (unseen := np.flatnonzero(values == -1)).size:
        raise RegvizError(
            f"“{column.name}” is “{column.text(int(unseen[0]))}” in row {unseen[0] + 1:,}, which "
            f"no training row is. The model knows {listed(indicators.levels, 8)}."
        )
    return np.asarray(values, dtype=np.float64)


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
        "interval is for "
        f"the mean, the prediction interval for one new observation{weight}."
    )


def _number(name: str, text: str) -> float:
    plain = text.replace("−", "-")
    # A comma could mark decimals or thousands, and a wrong guess would go unnoticed.
    if not (is_plain_number(plain) and math.isfinite(float(plain))):
        raise RegvizError(f"“{name}” needs a number such as 1250.5, not “{text}”.")
    return float(plain)


def _date(name: str, text: str) -> float:
    whole = text
    if re.fullmatch(r"[0-9]{4}(-[0-9]{2})?", text):
        whole = f"{text}-01-01"[: len("2024-01-01")]
    try:
        moment = datetime.fromisoformat(whole)
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        raise RegvizError(
            f"“{name}” needs a date such as 2024-03-31 or a year such as 2024, not “{text}”."
        ) from None
    return to_years(moment)
