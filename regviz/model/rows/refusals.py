"""Values that a model cannot take. Each is refused with its row, and with a way to leave it out."""

import numpy as np

from regviz.base.arrays import Floats, Ints, Mask
from regviz.base.errors import RegvizError
from regviz.base.notes import Remedy
from regviz.base.words import counted
from regviz.data.formula_parser import quote
from regviz.data.table import Column, Table
from regviz.features.formulas import Formula
from regviz.features.spec import Span
from regviz.model.settings import Data, Settings, row_set

# Sums of squares of anything larger could overflow.
_LARGEST = 1e140


def check_magnitude(span: Span) -> Span:
    if max(-span.low, span.high) > _LARGEST:
        raise RegvizError(
            f"“{span.name}” has values beyond ±{_LARGEST:g}, too large to square. Rescale it."
        )
    return span


def numeric(column: Column, purpose: str) -> Column:
    if column.kind in ("category", "text") and column.valid:
        raise RegvizError(
            f"“{column.name}” holds words, so it cannot be {purpose}. Choose a column of numbers."
        )
    return column


def checked_weights(column: Column, data: Data, kept: Mask) -> Floats:
    """Only the rows that the filter has `kept` are checked."""
    values = numeric(column, "the weights").values
    if (negative := np.flatnonzero((values < 0) & kept)).size:
        row = int(negative[0])
        raise RegvizError(
            f"Weights cannot be negative, but “{column.name}” is {column.text(row)} "
            f"in row {row + 1:,}."
        )
    is_count = data.weights_are == "counts"
    if is_count and (broken := np.flatnonzero((np.floor(values) < values) & kept)).size:
        row = int(broken[0])
        raise RegvizError(
            f"Counts are whole numbers, but “{column.name}” is {column.text(row)} in row "
            f"{row + 1:,}. Use these weights as precisions."
        )
    return values


def checked_sigma(column: Column, data: Data, used: Mask) -> Floats:
    """Missing in the rows that are not `used`, if it could not be an SD there."""
    values = numeric(column, "the error bars").values
    if column.kind == "date":
        raise RegvizError(f"“{column.name}” holds dates, so it cannot be the error bars.")
    usable = (values > _LARGEST**-0.5) & (values < _LARGEST**0.5)
    if (rows := np.flatnonzero(~usable & used)).size:
        row = int(rows[0])
        wanted = "above 0" if values[row] <= 0 else "from 1e-70 to 1e70"
        more = f", and {counted(len(rows) - 1, 'other row')} cannot be used either"
        raise RegvizError(
            f"An error bar must be {wanted}, but “{column.name}” is {column.text(row)} in row "
            f"{row + 1:,}{more * (len(rows) > 1)}. Correct such rows, or leave them out.",
            excluding(rows, data),
        )
    return np.where(usable, values, np.nan)


def check_error_bars(settings: Settings) -> None:
    data = settings.data
    if not data.error_bars:
        return
    if data.weights:
        raise RegvizError(
            "Error bars already give the weights, 1/σ². Give weights or error bars, not both.",
            Remedy("Remove the weights", {"weights": None, "weights_are": None}),
        )
    if settings.robust_errors:
        raise RegvizError(
            "Robust errors come from the scatter of the rows, and error bars take the place of "
            "that. Use one or the other.",
            Remedy("Turn off robust errors", {"robust_errors": False}),
        )
    if data.power != 1:
        raise RegvizError(
            f"The error bars are in the units of “{data.target}”, so they do not hold for a power "
            "of it. Give the target and its SD as formulas, such as log(y) and sd/y.",
            Remedy("Fit the target as it is", {"power": 1.0}),
        )


def excluding(rows: Ints, data: Data) -> Remedy:
    excluded = row_set(np.union1d(data.excluded.rows, rows))
    return Remedy(f"Leave out {counted(len(rows), 'row')}", {"excluded": excluded})


def check_defined(name: str, formula: Formula, table: Table, data: Data, used: Mask) -> None:
    if table[name].missing and (rows := np.flatnonzero(np.isnan(table[name].values) & used)).size:
        row = int(rows[0])
        where = ", ".join(f"{x} = {table[x].text(row)}" for x in formula.inputs[:3])
        raise RegvizError(
            f"“{name}” is undefined or infinite in {counted(len(rows), 'row')}, first in row "
            f"{row + 1:,} ({where}). Change the formula, or leave out such rows with a filter.",
            excluding(rows, data),
        )


def not_positive(
    column: Column, is_formula: bool, data: Data, used: Mask, what: str, zero: bool
) -> RegvizError:
    """For a target that `what` cannot take. With `zero`, only negative values are at fault."""
    rows = np.flatnonzero((column.values < 0 if zero else column.values <= 0) & used)
    row, others = int(rows[0]), len(rows) - 1
    test = f"{column.name if is_formula else quote(column.name)} {'>=' if zero else '>'} 0"
    more = f", and {counted(others, 'other row')} cannot be used either" if others else ""
    return RegvizError(
        f"{what} needs a target {'of 0 or more' if zero else 'above 0'}, but “{column.name}” is "
        f"{column.text(row)} in row {row + 1:,}{more}. Leave out such rows with the filter "
        f"{test}.",
        Remedy(
            f"Leave out {counted(len(rows), 'row')}",
            {"where": f"({data.where}) and {test}" if data.where else test},
        ),
    )
